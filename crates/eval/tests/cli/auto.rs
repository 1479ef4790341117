//! `--auto`: the parts that it picks, and the weights that it learns.

use serde_json::Value;
use setkern_io::Picture;

use crate::samples::{DIGITS, digit};
use crate::sandbox::{Sandbox, assert_close, assert_mentions, numbers, real, table};

const QUICK: &str = "--auto --max-points 16";

fn weights(row: &Value) -> Vec<(&str, f64)> {
    let all = row["weights"].as_object().unwrap();
    all.iter().map(|(name, weight)| (name.as_str(), real(weight))).collect()
}

fn hash(a: usize, b: usize) -> usize {
    let mixed = (a as u64 * 0x9E37_79B9 + b as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    ((mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 40) as usize
}

/// A digit in any colour, which says nothing of its class.
fn tinted(class: usize, index: usize) -> Picture {
    let tint = [0, 1, 2].map(|channel| 96 + hash(100 * class + index, channel) % 160);
    let grey = digit(class, index).into_pixels().into_iter();
    let pixels = grey.flat_map(|level| tint.map(|share| (usize::from(level) * share / 255) as u8));
    Picture::rgb(28, 28, pixels.collect()).unwrap()
}

#[test]
fn it_beats_the_default_and_shows_its_parts_everywhere() {
    let sandbox = Sandbox::new();
    let data = format!("{DIGITS} --limit 150 --train-per-class 4 --repeats 2 --max-points 25");
    let rows = sandbox.results(&format!("{data} --auto=false,true --report report.html"));
    let errors = Vec::from_iter(rows.iter().map(|row| 1.0 - real(&row["accuracy"])));
    assert!(errors[1] < 0.6 * errors[0], "{errors:?}");
    assert!(rows[0].get("weights").is_none());
    let weights = weights(&rows[1]);
    assert_close(&[weights.iter().map(|weight| weight.1).sum()], &[1.0], 1e-9);
    let names = Vec::from_iter(weights.iter().map(|weight| weight.0));
    assert_eq!(names[..3], ["cdk(sift)", "sum(dense-sift)", "nested(dense-sift)"]);
    assert!(names.len() == 5 && names[3..].iter().all(|name| name.contains("shape-context")));
    assert_mentions(&sandbox.text("report.html"), &["EER alone", "nested(dense-sift)", "together"]);

    let plain = sandbox.ok(&format!("eval {data}"));
    assert_mentions(&plain.err, &["--auto", "--network"]);
    assert_eq!(sandbox.ok(&format!("eval {data} --quiet")).err.matches("--auto").count(), 0);
}

#[test]
fn shuffled_labels_give_chance_and_leave_the_weights_alone() {
    let sandbox = Sandbox::new();
    for (class, index) in (0..4).flat_map(|class| (0..30).map(move |index| (class, index))) {
        let name = format!("data/{}/{class}-{index}.png", hash(class, index) % 4);
        sandbox.put(&name, digit(class, index).to_png().unwrap());
    }
    let row = &sandbox.results(&format!("data {QUICK}"))[0];
    assert!((0.4..0.6).contains(&real(&row["eer"])), "{}", row["eer"]);
    assert!(real(&row["accuracy"]) < 0.36, "{}", row["accuracy"]);
    assert_close(&Vec::from_iter(weights(row).iter().map(|weight| weight.1)), &[0.2; 5], 1e-9);
}

#[test]
fn a_part_of_noise_gets_almost_no_weight() {
    let sandbox = Sandbox::new();
    for (class, index) in (0..5).flat_map(|class| (0..8).map(move |index| (class, index))) {
        sandbox.put(&format!("data/{class}/{index}.png"), tinted(class, index).to_png().unwrap());
    }
    // One tile keeps only the mean colour, and its norm takes the amount of ink away.
    let noise = "features = 'colour'\nkernel = 'sum'\nmax-points = 1\ndescriptor-norm = 'l2'";
    sandbox.put("own.toml", format!("[[parts]]\n{noise}\n[[parts]]\nfeatures = 'dense-sift'"));
    let printed = sandbox.ok("eval data --auto --config own.toml --train-per-class 5 --repeats 3");
    assert_mentions(&printed.out, &["auto", "0.00  sum(colour)", "1.00  cdk(dense-sift)"]);
    assert_mentions(&sandbox.ok(&format!("eval data {QUICK}")).err, &["nested(colour)"]);
}

#[test]
fn the_labels_of_test_items_change_neither_weights_nor_scores() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("new", 6..9);
    for (folder, class) in [(0, 1), (1, 7), (7, 0)] {
        sandbox.put_class(&format!("wrong/{folder}"), class, 6..9);
    }
    let [right, wrong] = ["new", "wrong"].map(|test| {
        let row = sandbox.results(&format!("data {QUICK} --test {test} --scores s.csv")).remove(0);
        let mut scores = numbers(&table(&sandbox.text("s.csv"))[1..]);
        scores.sort_by(f64::total_cmp);
        (row["weights"].clone(), scores)
    });
    assert_eq!(right, wrong);
}

#[test]
fn a_model_gives_the_scores_of_eval_on_matrices_and_on_landmarks() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("new", 6..9);
    for options in ["", "--rank 16", "--landmarks 32", "--balanced", "--loss hinge --cost 3"] {
        let trained = sandbox.ok(&format!("train data {QUICK} {options} -o model"));
        assert_mentions(&trained.err, &["auto combines cdk(sift) + ", "learned these weights"]);
        let predicted = table(&sandbox.ok("predict model new").out);
        let scores = sandbox.scores(&format!("data {QUICK} {options} --test new --threads 1"));
        assert_close(&numbers(&predicted[1..]), &numbers(&scores[1..]), 1e-4);
        let right = predicted[1..].iter().filter(|row| row[0].starts_with(&row[1])).count();
        assert!(right >= 8, "{options}: {right} of 9");
    }
}

#[test]
fn the_written_configuration_gives_the_same_numbers() {
    let sandbox = Sandbox::with_digits();
    let first = sandbox.scores(&format!("data {QUICK} --rank 16 --cost 5 --write-config a.toml"));
    assert_mentions(&sandbox.text("a.toml"), &["auto = true", "[[parts]]", "shape-context"]);
    assert_eq!(sandbox.scores("data --config a.toml"), first);
    let idle = sandbox.ok("gram data --config a.toml --max-points 9 -o gram.npy");
    assert_mentions(&idle.err, &["--max-points has no effect"]);
    sandbox.refuses(2, "eval data --config a.toml --write-config a.toml", &["is an input"]);
    sandbox.refuses(2, "eval data --auto --cost 1,2 --write-config b.toml", &["single kernel"]);
}

#[test]
fn a_matrix_has_fixed_weights_whatever_the_labels() {
    let sandbox = Sandbox::with_digits();
    let whole = sandbox.gram(&format!("data {QUICK} --write-config a.toml"));
    sandbox.put("plain.toml", sandbox.text("a.toml").replace("auto = true", ""));
    assert!(sandbox.gram("data --config plain.toml") == whole);
    for shard in 1..=2 {
        sandbox.ok(&format!("gram data {QUICK} --shard {shard}/2 -o {shard}.shard"));
    }
    sandbox.ok("merge 1.shard 2.shard -o merged.npy");
    assert!(sandbox.matrix("merged.npy") == whole);
}

#[test]
fn one_flat_picture_a_class_works_and_useless_parts_get_no_weight() {
    let sandbox = Sandbox::new();
    for (class, index) in (0..3).flat_map(|class| (0..15).map(move |index| (class, index))) {
        let colour = [0, 1, 2].map(|channel| if channel == class { 200 + index } else { 9 });
        let flat = Picture::rgb(40, 40, colour.repeat(1600)).unwrap();
        sandbox.put(&format!("data/{class}/{index}.png"), flat.to_png().unwrap());
    }
    for options in ["--train-per-class 1", "--limit 9 --folds 3", "--landmarks 16"] {
        let row = &sandbox.results(&format!("data --auto {options}"))[0];
        assert_eq!(real(&row["accuracy"]), 1.0, "{options}");
        for (name, weight) in weights(row) {
            assert_close(&[weight], &[f64::from(name.contains("colour"))], 1e-9);
        }
    }
}

#[test]
fn keypoint_files_and_numeric_targets_get_parts_too() {
    let sandbox = Sandbox::with_digits();
    sandbox.ok("extract data --features shape-context --max-points 20 -o points.npz");
    let row = &sandbox.results("points.npz --auto --folds 3")[0];
    assert!(weights(row).len() >= 3 && real(&row["accuracy"]) > 0.8, "{row}");

    let line = |(class, index)| format!("{class}/{index}.png,{class}.5\n");
    let lines = [0, 1, 7].into_iter().flat_map(|class| (0..6).map(move |index| (class, index)));
    sandbox.put("values.csv", "file,value\n".to_owned() + &lines.map(line).collect::<String>());
    let data = format!("data {QUICK} --regress --labels values.csv");
    let row = &sandbox.results(&format!("{data} --report report.html"))[0];
    assert!(weights(row).len() == 5 && real(&row["r2"]) > 0.5, "{row}");
    assert_mentions(&sandbox.text("report.html"), &["MAE alone"]);
    sandbox.ok(&format!("train {data} -o model"));
    assert_eq!(table(&sandbox.ok("predict model data").out).len(), 19);
}

#[test]
fn options_narrow_the_choice_or_are_refused() {
    let sandbox = Sandbox::with_digits();
    let names = |options: &str| {
        let row = sandbox.results(&format!("data {QUICK} --folds 2 {options}")).remove(0);
        Vec::from_iter(weights(&row).iter().map(|weight| weight.0.to_owned()))
    };
    assert_eq!(names("--features dense-sift --tune"), ["sum(dense-sift)", "nested(dense-sift)"]);
    assert_eq!(names("--features self-similarity"), ["cdk(self-similarity)"]);
    assert_eq!(names("--kernel nested"), ["nested(dense-sift)"]);

    let printed = sandbox.ok(&format!("eval data {QUICK} --folds 2 --kernel sum,nested --tune"));
    assert_mentions(&printed.out, &["auto: sum(dense-sift)", "auto: nested(dense-sift)"]);
    sandbox.refuses(2, "eval data --auto --features colour --rank 16", &["rank approximates only"]);

    sandbox.gram("data --features dense-sift");
    sandbox.put("labels.txt", "a\nb\n".repeat(9));
    sandbox.put("product.toml", "combine = 'product'\n[[parts]]\n[[parts]]\nkernel = 'sum'");
    sandbox.refuses(1, "eval gram.npy --labels labels.txt --auto", &["auto needs the items"]);
    sandbox.refuses(2, "eval data --auto --config product.toml", &["sum, not of a product"]);
    sandbox.refuses(2, "eval data --loss squared --balanced", &["balanced needs the hinge"]);
    sandbox.refuses(2, "eval data --loss squared --landmarks 8", &["landmarks needs the hinge"]);
}
