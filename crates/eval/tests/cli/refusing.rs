//! `predict --reject`, and items without features.

use setkern_io::Picture;

use crate::samples::QUICK;
use crate::sandbox::{Sandbox, assert_close, assert_mentions, numbers, table};

fn refused_share(sandbox: &Sandbox, data: &str, rate: f64) -> f64 {
    let rows = table(&sandbox.ok(&format!("predict model {data} --reject {rate}")).out);
    rows[1..].iter().filter(|row| row[1].is_empty()).count() as f64 / (rows.len() - 1) as f64
}

#[test]
fn known_items_are_refused_at_about_the_rate_and_strangers_far_more() {
    let sandbox = Sandbox::new();
    sandbox.put_digits("data", 0..40);
    sandbox.put_digits("known", 40..100);
    for k in 1..21 {
        let pixels = (0..784).map(|p| ((p % 28 * k + p / 28 * (k % 5)) * 37 % 256) as u8);
        sandbox.put(
            &format!("other/{k}.png"),
            Picture::grey(28, 28, pixels.collect()).unwrap().to_png().unwrap(),
        );
    }
    // A model on landmarks keeps only the classes' means to compare with, and so refuses fewer.
    for (kernel, strangers) in [
        (QUICK.into(), 0.95),
        (format!("{QUICK} --landmarks 128"), 0.75),
        ("--auto --max-points 16".into(), 0.95),
    ] {
        sandbox.ok(&format!("train data {kernel} -o model"));
        let shares = [("known", 0.0), ("known", 0.05), ("known", 0.4), ("other", 0.05)];
        let shares = shares.map(|(data, rate)| refused_share(&sandbox, data, rate));
        assert!(
            shares[0] == 0.0 && shares[1] <= 0.12 && shares[3] >= strangers,
            "{kernel}: {shares:?}"
        );
        assert!((0.25..0.55).contains(&shares[2]), "{kernel}: {shares:?}");
    }
    let scores = |flags: &str| {
        numbers(&table(&sandbox.ok(&format!("predict model other {flags}")).out)[1..])
    };
    assert_eq!(scores("--reject 0.05"), scores(""));
}

#[test]
fn a_blank_picture_is_named_and_gets_even_probabilities() {
    let sandbox = Sandbox::with_digits();
    sandbox.put("new/blank.png", Picture::grey(28, 28, vec![255; 784]).unwrap().to_png().unwrap());
    sandbox.put(
        "new/blue.jpg",
        Picture::rgb(28, 28, [40, 90, 200].repeat(784)).unwrap().to_jpeg(90).unwrap(),
    );
    sandbox.put_class("new", 7, 9..10);
    for kernel in [
        "--features shape-context",
        QUICK,
        "--auto --max-points 16",
        "--features dense-sift --landmarks 32",
        "--features colour",
    ] {
        sandbox.ok(&format!("train data {kernel} -o model"));
        let printed = sandbox.ok("predict model new --probabilities");
        let warning = printed.err.lines().find(|line| line.contains("no features")).unwrap();
        // To a kernel on colours alone, blue is a feature.
        let count = if kernel == "--features colour" { 1 } else { 2 };
        assert_mentions(warning, &[&format!("{count} of 3"), "blank.png"]);
        let rows = table(&printed.out);
        assert_close(&numbers(&rows[2..2 + count]), &vec![1.0 / 3.0; 3 * count], 1e-12);
        assert!(numbers(&rows[1..2]).iter().any(|&p| p != 1.0 / 3.0));
        assert_eq!(table(&sandbox.ok("predict model new/blank.png --reject 0").out)[1][1], "");
    }
}

#[test]
fn a_model_without_a_threshold_says_what_to_do() {
    let sandbox = Sandbox::with_digits();
    let released =
        concat!("'", env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/models/kernels-v1.model'");
    sandbox.refuses(
        1,
        &format!("predict {released} data --reject 0.05"),
        &["kernels-v1.model", "train it again"],
    );
    assert_eq!(
        table(&sandbox.ok(&format!("predict {released} data/0 --explain why.html")).out).len(),
        7
    );
    sandbox.put_digits("lone", 0..1);
    sandbox.ok(&format!("train lone {QUICK} -o model"));
    sandbox.refuses(1, "predict model data --reject 0.05", &["two in every class"]);
    sandbox.ok(&format!("train data {QUICK} -o model"));
    assert_mentions(&sandbox.ok("predict model data --reject 0.001").err, &["only 18 held-out"]);
    sandbox.refuses(2, "predict model data --reject 5", &["such as 0.05"]);
}
