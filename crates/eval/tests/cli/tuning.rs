//! `--tune`.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use setkern_eval::classifier::tuning_rows;

use crate::samples::{DIGITS, QUICK};
use crate::sandbox::{Sandbox, assert_mentions, real};

#[test]
fn tuning_gives_a_row_for_each_kernel_and_avoids_a_bad_width() {
    let data = format!("{DIGITS} --limit 100 --folds 2 --features dense-sift --max-points 9");
    let rows = Sandbox::new().results(&format!("{data} --kernel sum,cdk --beta 0.0001,0.3 --tune"));
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["options"]["kernel"])), ["sum", "cdk"]);
    for row in rows {
        let chosen = row["chosen"].as_array().unwrap();
        assert_eq!(Vec::from_iter(chosen.iter().map(|options| real(&options["beta"]))), [0.3; 2]);
    }
}

/// Choosing by the test items would do at least as well as the best row, on every shuffle.
#[test]
fn tuning_on_shuffled_labels_is_at_chance() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!(
        "extract {DIGITS} --limit 60 --features dense-sift --max-points 9 -o sets.npz"
    ));
    let line =
        "sets.npz --labels y.txt --kernel sum --beta 0.02,0.05,0.1,0.3,1,3 --cost 0.1,10,1000";
    let (mut tuned, mut best) = (0.0, 0.0);
    const SHUFFLES: u64 = 12;
    for seed in 0..SHUFFLES {
        let mut labels = ["a\n", "b\n"].repeat(30);
        labels.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        sandbox.put("y.txt", labels.concat());
        tuned += real(&sandbox.results(&format!("{line} --tune"))[0]["eer"]) / SHUFFLES as f64;
        let rows = sandbox.results(line);
        best += rows.iter().map(|row| real(&row["eer"])).fold(1.0, f64::min) / SHUFFLES as f64;
    }
    assert!((tuned - 0.5).abs() < 0.06, "{tuned}");
    assert!(tuned > best + 0.03, "{tuned} against {best}");
}

#[test]
fn every_kernel_gets_an_equally_long_search() {
    for features in ["sift", "dense-sift"] {
        for kernel in ["cdk", "cdk-paper", "sum", "match", "pyramid", "nested"] {
            let options = setkern_pipeline::Options::default().with("features", features).unwrap();
            let options = options.with("kernel", kernel).unwrap();
            let [row] = &tuning_rows(std::slice::from_ref(&options), None).unwrap()[..] else {
                panic!()
            };
            assert_eq!(row.len(), 54, "{features} {kernel}");
            let mut resolved = row.iter().map(|options| options.resolved(true).unwrap());
            assert!(resolved.any(|tried| tried == options.resolved(true).unwrap()));
        }
    }
}

#[test]
fn only_the_winners_matrix_gets_a_warning() {
    let sandbox = Sandbox::with_digits();
    let line = "data --features dense-sift --kernel sum --tune";
    assert_eq!(sandbox.ok(&format!("eval {line} --beta 0.001,0.3")).err, "");
    assert!(
        !sandbox.ok(&format!("train {line} --beta 0.001,0.3 -o model")).err.contains("warning")
    );
    assert_mentions(
        &sandbox.ok(&format!("eval {line} --beta 0.001")).err,
        &["nearly the identity"],
    );
}

#[test]
fn a_keypoint_file_is_searched_like_its_pictures() {
    let sandbox = Sandbox::with_digits();
    let features = "--features dense-sift --max-points 9";
    sandbox.ok(&format!("extract data {features} -o sets.npz"));
    assert_mentions(&sandbox.ok("eval sets.npz --tune").out, &["radius"]);
    assert_eq!(
        sandbox.scores("sets.npz --tune"),
        sandbox.scores(&format!("data {features} --tune"))
    );
}

#[test]
fn training_tunes_on_as_many_folds_as_the_groups_allow() {
    let sandbox = Sandbox::with_digits();
    sandbox.put("groups.txt", String::from_iter((0..18).map(|item| format!("{}\n", item / 2))));
    let printed = sandbox.ok(&format!("train data {QUICK} --tune --groups groups.txt -o model"));
    assert_mentions(&printed.err, &["tuning chose"]);
}
