//! `setkern eval --pairs`.

use std::collections::HashMap;

use crate::samples::QUICK;
use crate::sandbox::{Sandbox, assert_close, assert_mentions, real};

/// `data` has four pictures of each of the digits 0 to 5.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    (0..6).for_each(|class| sandbox.put_class(&format!("data/{class}"), class, 0..4));
    sandbox
}

#[test]
fn folds_divide_the_classes_and_one_threshold_gives_the_eer() {
    let sandbox = sandbox();
    let job = format!("data --pairs {QUICK}");
    let rows = &sandbox.scores(&job)[1..];
    // Six classes allow three folds, each with eight items.
    assert_eq!(rows.len(), 3 * 28);
    let mut fold_of = HashMap::new();
    for row in rows {
        let classes = [&row[0][..1], &row[1][..1]];
        assert_eq!(row[3] == "1", classes[0] == classes[1]);
        assert!(classes.iter().all(|&class| *fold_of.entry(class).or_insert(&row[2]) == &row[2]));
    }
    let result = &sandbox.results(&format!("{job} --report pairs.html"))[0];
    let reread = sandbox.json("eer scores.csv");
    for key in ["eer", "threshold"] {
        assert_close(&[real(&result[key])], &[real(&reread[key])], 1e-12);
    }
    assert!((0.01..0.35).contains(&real(&result["eer"])), "{result}");
    let det = result["det"].as_array().unwrap();
    let rate = |point: &serde_json::Value, is_same: bool| {
        let own = Vec::from_iter(rows.iter().filter(|row| (row[3] == "1") == is_same));
        let reaches =
            |row: &&&Vec<String>| row[4].parse::<f64>().unwrap() >= real(&point["threshold"]);
        own.iter().filter(reaches).count() as f64 / own.len() as f64
    };
    assert!(det.len() > 20);
    for point in det {
        let expected = [rate(point, false), 1.0 - rate(point, true)];
        assert_close(&[real(&point["far"]), real(&point["frr"])], &expected, 1e-12);
    }
    assert_mentions(&sandbox.text("pairs.html"), &["DET", "threshold", "Worst mistakes"]);
}

#[test]
fn a_pair_does_not_depend_on_other_test_items() {
    let sandbox = sandbox();
    for class in [7, 8, 9] {
        sandbox.put_class(&format!("many/{class}"), class, 0..3);
    }
    for class in [7, 8] {
        sandbox.put_class(&format!("few/{class}"), class, 0..2);
    }
    let job = |test| format!("data --pairs --test {test} --auto --max-points 16 --rank 16");
    let many = sandbox.scores(&job("many"));
    let few = sandbox.scores(&job("few"));
    assert!(few.len() == 7 && few.iter().all(|row| many.contains(row)), "{few:?}");
    assert!(sandbox.results(&job("few"))[0]["weights"].as_object().unwrap().len() > 2);
    sandbox.refuses(1, "eval many --pairs --test few", &["\"7\" is in both"]);
}

#[test]
fn a_precomputed_matrix_is_centred_on_each_training_part() {
    let sandbox = sandbox();
    sandbox.gram(&format!("data {QUICK} --gram-norm none"));
    sandbox.put("labels.txt", (0..24).map(|item| format!("{}\n", item / 4)).collect::<String>());
    let norms = "--pairs --gram-norm cosine,centred,cosine-centred";
    let given = sandbox.results(&format!("gram.npy --labels labels.txt {norms}"));
    let computed = sandbox.results(&format!("data {QUICK} {norms}"));
    for (given, computed) in given.iter().zip(&computed) {
        assert_close(&[real(&given["threshold"])], &[real(&computed["threshold"])], 1e-4);
    }
    let difference = &computed[2]["difference"]["eer"];
    let estimate = real(&computed[2]["eer"]) - real(&computed[0]["eer"]);
    assert_eq!(real(&difference["estimate"]), estimate);
    assert!(real(&difference["low"]) < estimate);
}

#[test]
fn tuning_chooses_on_the_training_classes() {
    let tuned = &sandbox()
        .results("data --pairs --features dense-sift --kernel sum --beta 0.001,0.3 --tune")[0];
    let chosen =
        Vec::from_iter(tuned["chosen"].as_array().unwrap().iter().map(|one| real(&one["beta"])));
    assert_eq!(chosen, [0.3; 3]);
}

#[test]
fn flat_pictures_are_named() {
    let sandbox = sandbox();
    let job = format!("eval data --pairs {QUICK}");
    assert!(!sandbox.ok(&job).err.contains("no features"));
    sandbox.put("data/3/flat.pgm", [&b"P5 28 28 255\n"[..], &[90; 784]].concat());
    let warned = sandbox.ok(&format!("{job} --report pairs.html")).err;
    for text in [warned, sandbox.text("pairs.html")] {
        assert_mentions(&text, &["no features in 1 of 25 items", "3/flat.pgm"]);
    }
}

#[test]
fn too_few_classes_or_pairs_are_refused() {
    let sandbox = Sandbox::with_digits();
    sandbox.refuses(1, "eval data --pairs", &["at least 4 classes", "there are 3"]);
    (0..4).for_each(|class| sandbox.put_class(&format!("lone/{class}"), class, 0..1));
    sandbox.refuses(1, "eval lone --pairs", &["no two test items have the same class"]);
    sandbox.refuses(1, "eval lone --pairs --folds 3", &["at least 6 classes"]);
    sandbox.refuses(2, "eval data --pairs --regress", &["--regress"]);
}
