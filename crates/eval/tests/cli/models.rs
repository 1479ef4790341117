//! `train` and `predict`.

use serde_json::Value;
use setkern_io::Archive;

use crate::samples::{DIGITS, QUICK};
use crate::sandbox::{Sandbox, assert_close, assert_mentions, numbers, table};

fn trained(options: &str) -> Sandbox {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("new", 6..10);
    sandbox.ok(&format!("train data -o model {options}"));
    sandbox
}

#[test]
fn every_kernel_names_new_pictures_the_same_alone_and_in_a_batch() {
    for options in [
        "--kernel cdk",
        "--kernel cdk --tolerance 0.01",
        "--kernel cdk --codebook 64",
        "--kernel cdk --landmarks 128",
        "--kernel cdk-paper --iterations 2 --beta 0.3",
        "--kernel sum --gram-norm none",
        "--kernel sum --landmarks 128",
        "--kernel match",
        "--kernel match --repair shift",
        "--kernel pyramid",
        "--kernel nested --codebook 32",
        "--kernel nested --features colour",
    ] {
        let sandbox = trained(&format!("--features dense-sift {options}"));
        std::fs::remove_dir_all(sandbox.path("data")).unwrap();
        let batch = table(&sandbox.ok("predict model new").out);
        assert_eq!(batch[0], ["name", "label", "0", "1", "7"]);
        let right = batch[1..].iter().filter(|row| row[0].starts_with(&row[1])).count();
        assert!(batch.len() == 13 && right >= 10, "{options}: {right} right");
        for row in [&batch[1], &batch[7], &batch[12]] {
            let alone = table(&sandbox.ok(&format!("predict model new/{}", row[0])).out);
            assert_eq!(alone[1][1..], row[1..], "{options}");
        }
    }
}

/// Without the cosine, the values scale with the normalisers, which depend on the fitted sets.
#[test]
fn cdk_paper_keeps_the_normalisers_of_its_training_sets() {
    let options = "--features dense-sift --kernel cdk-paper --beta 0.3 --gram-norm none";
    let sandbox = trained(options);
    let alone = sandbox.gram(&format!("data/0 {options}")).values[0];
    let among_all = sandbox.gram(&format!("data {options}")).values[0];
    assert!(alone > 2.0 * among_all);
    let against = sandbox.gram(&format!("data/0 --against data {options}")).values[0];
    assert_close(&[against / among_all], &[1.0], 1e-6);

    let predicted = table(&sandbox.ok("predict model new/7").out);
    let held_out = sandbox.scores(&format!("data --test new {options}"));
    assert_close(&numbers(&predicted[1..]), &numbers(&held_out[9..]), 1e-9);
}

#[test]
fn probabilities_sum_to_one_and_top_ranks_them() {
    let sandbox = trained(QUICK);
    let all = table(&sandbox.ok("predict model new --probabilities").out);
    sandbox.ok("predict model new --probabilities --top 2 -o top.csv");
    let top = table(&sandbox.text("top.csv"));
    assert_eq!(top[0], ["name", "label", "label_1", "probability_1", "label_2", "probability_2"]);
    for (row, probabilities) in top[1..].iter().zip(numbers(&all[1..]).chunks(3)) {
        assert_close(&[probabilities.iter().sum()], &[1.0], 1e-12);
        let mut ranked = Vec::from_iter(probabilities.iter().copied().zip(&all[0][2..]));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        assert_eq!([&row[1], &row[2], &row[4]], [ranked[0].1, ranked[0].1, ranked[1].1]);
        assert_eq!(
            [&row[3], &row[5]].map(|cell| cell.parse::<f64>().unwrap()),
            [ranked[0].0, ranked[1].0]
        );
        assert!(row[0].starts_with(ranked[0].1) && ranked[2].0 > 0.0);
    }
    // All 12 are named rightly, so most should be named with confidence.
    assert!(top[1..].iter().map(|row| row[3].parse::<f64>().unwrap()).sum::<f64>() > 0.75 * 12.0);
    assert_eq!(table(&sandbox.ok("predict model new --top 99").out)[0].len(), 2 + 2 * 3);
}

#[test]
fn tuning_stores_and_states_its_choice() {
    let sandbox = Sandbox::with_digits();
    let options = "data --features dense-sift --kernel sum --distance squared --cost 10";
    let printed = sandbox.ok(&format!("train {options} --beta 0.00001,0.3 --tune -o tuned"));
    assert_mentions(&printed.err, &["tuning chose --beta 0.3"]);
    sandbox.ok(&format!("train {options} --beta 0.3 -o plain"));
    assert!(sandbox.bytes("tuned") == sandbox.bytes("plain"));
}

#[test]
fn a_damaged_model_is_refused() {
    let sandbox = trained(QUICK);
    let good = sandbox.bytes("model");
    let mut flipped = good.clone();
    flipped[good.len() - 100] ^= 1;
    let mut retuned = good.clone();
    retuned[good.windows(4).position(|text| text == b":0.3").unwrap() + 3] = b'4';
    for bytes in [&good[..good.len() / 2], &good[..20], b"", b"a,b\n1,2\n", &flipped, &retuned] {
        sandbox.put("bad", bytes);
        sandbox.refuses(1, "predict bad new", &["bad: ", "damaged"]);
    }
    sandbox.ok("gram data --shard 1/2 -o part");
    sandbox.refuses(1, "predict part new", &["expected a setkern model", "shard"]);
}

#[test]
fn a_later_format_or_extractor_is_refused_as_such() {
    let sandbox = trained(QUICK);
    let mut archive = Archive::read(sandbox.path("model"), "model", 1).unwrap();
    archive.write(sandbox.path("later"), "model", 99).unwrap();
    sandbox.refuses(1, "predict later new", &["version 99", "Upgrade"]);

    let mut fit: Value = archive.get("fit").unwrap();
    fit["extractor_version"] = 99.into();
    archive.put("fit", &fit).unwrap();
    archive.write(sandbox.path("later"), "model", 1).unwrap();
    let message = sandbox.exits(1, "predict later new").err;
    assert_mentions(&message, &["later", "version 99 of the feature extractor"]);
    assert!(!message.contains("damaged"), "{message}");
}

/// See `fixtures/models/README.md`.
#[test]
fn version_1_models_give_their_recorded_scores() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/models");
    for name in ["kernels", "landmarks"] {
        let found = Sandbox::new().ok(&format!("predict '{folder}/{name}-v1.model' {DIGITS}")).out;
        let expected = std::fs::read_to_string(format!("{folder}/{name}-v1.csv")).unwrap();
        let (found, expected) = (table(&found), table(&expected));
        assert_eq!((&found[0], expected.len()), (&expected[0], 11));
        assert_close(&numbers(&found[1..11]), &numbers(&expected[1..]), 1e-3);
    }
}
