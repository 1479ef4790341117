//! `setkern search`.

use crate::samples::{QUICK, digit};
use crate::sandbox::{Sandbox, assert_close, assert_mentions, real, table};
use crate::structures::paths_and_stars;

#[test]
fn hits_and_precision_follow_from_the_matrix() {
    let sandbox = Sandbox::new();
    [3, 5, 8].iter().for_each(|&class| sandbox.put_class(&format!("data/{class}"), class, 0..4));
    let gram = sandbox.gram(&format!("data {QUICK} --gram-norm cosine-centred"));
    let name = |item: usize| format!("{}/{}.png", [3, 5, 8][item / 4], item % 4);
    let printed = sandbox.ok(&format!("search data {QUICK} --top 2"));
    let rows = table(&printed.out);
    assert_eq!((rows.len(), rows[0].join(",")), (25, "query,rank,name,similarity".into()));

    let mut precision = [0.0; 2];
    for query in 0..12 {
        let value = |item: usize| gram.values[12 * query + item];
        let mut order = Vec::from_iter((0..12).filter(|&item| item != query));
        order.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
        for (rank, row) in rows[1 + 2 * query..][..2].iter().enumerate() {
            assert_eq!(row[..3], [name(query), (rank + 1).to_string(), name(order[rank])]);
            assert_close(&[row[3].parse().unwrap()], &[value(order[rank])], 1e-12);
        }
        let ranks =
            (1..).zip(&order).filter(|hit| hit.1 / 4 == query / 4).map(|hit| f64::from(hit.0));
        precision[0] += ranks.zip(1..).map(|(rank, k)| f64::from(k) / rank).sum::<f64>() / 36.0;
        precision[1] += f64::from(order[0] / 4 == query / 4) / 12.0;
    }
    assert!(precision[0] < 0.99, "the digits should be hard enough to tell the formula");
    let json = sandbox.json(&format!("search data {QUICK} --top 2"));
    let found = ["mean_average_precision", "precision_at_1"].map(|key| real(&json[key]));
    assert_close(&found, &precision, 1e-12);
    assert_mentions(&printed.err, &[&format!("mean average precision {:.4}", precision[0])]);
}

#[test]
fn a_near_duplicate_stands_out() {
    let sandbox = Sandbox::new();
    (0..10).for_each(|class| {
        sandbox.put(&format!("data/{class}.png"), digit(class, 0).to_png().unwrap())
    });
    sandbox.put("data/copy.jpg", digit(4, 0).to_jpeg(95).unwrap());
    let printed = sandbox.ok(&format!("search data {QUICK} --above 0.7"));
    let pairs = Vec::from_iter(table(&printed.out)[1..].iter().map(|row| row[..3].join(" ")));
    assert_eq!(pairs, ["4.png 1 copy.jpg", "copy.jpg 1 4.png"]);
    assert_eq!(printed.err, "");
}

#[test]
fn a_saved_gallery_answers_without_its_items() {
    let sandbox = Sandbox::new();
    for kernel in [
        "--auto --max-points 16 --rank 16",
        QUICK,
        "--features dense-sift --landmarks 32",
        "--kernel cdk",
    ] {
        if kernel == "--kernel cdk" {
            std::fs::remove_dir_all(sandbox.path("new")).unwrap();
            sandbox.put_tu("data", &paths_and_stars(12));
            sandbox.put_tu("new", &paths_and_stars(16)[12..]);
        } else {
            sandbox.put_digits("data", 0..4);
            sandbox.put_digits("new", 4..5);
        }
        let fresh = sandbox.json(&format!("search data new {kernel}"));
        assert_eq!(sandbox.ok(&format!("search data {kernel} --save saved")).out, "");
        std::fs::remove_dir_all(sandbox.path("data")).unwrap();
        assert_eq!(sandbox.json("search saved new --report hits.html"), fresh, "{kernel}");
        assert!(real(&fresh["precision_at_1"]) > 0.6, "{kernel}: {fresh}");
        assert!(sandbox.text("hits.html").matches("<use href=\"#c").count() > 30);
    }
    assert_mentions(&sandbox.ok("search saved --beta 3").err, &["--beta has no effect"]);
}

#[test]
fn a_flag_that_matches_a_saved_gallery_or_one_of_its_parts_still_has_no_effect() {
    let sandbox = Sandbox::with_digits();
    sandbox.ok("search data --auto --max-points 16 --save saved");
    let plain = sandbox.ok("search saved data/7/0.png");
    for flag in ["--auto", "--kernel cdk", "--kernel sum"] {
        let printed = sandbox.ok(&format!("search saved data/7/0.png {flag}"));
        let name = flag.split(' ').next().unwrap();
        assert_mentions(&printed.err, &[&format!("{name} has no effect on a saved gallery")]);
        assert_eq!(printed.out, plain.out, "{flag}");
    }
}

#[test]
fn wrong_files_and_flags_are_refused() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_tu("tu", &paths_and_stars(4));
    sandbox.ok(&format!("train data {QUICK} -o model"));
    sandbox.ok(&format!("search data {QUICK} --save saved"));
    let bytes = sandbox.bytes("saved");
    sandbox.put("cut", &bytes[..bytes.len() - 9]);
    let at = bytes.windows(12).position(|text| text == br#"\"version\":"#).unwrap() + 12;
    sandbox.put("later", [&bytes[..at], b"9", &bytes[at + 1..]].concat());
    sandbox.refuses(1, "search model data", &["model", "expected a setkern gallery"]);
    sandbox.refuses(1, "search cut data", &["cut", "damaged"]);
    sandbox.refuses(1, "search later data", &["version 9", "Upgrade"]);
    sandbox.refuses(1, "search saved tu", &["graph"]);
    sandbox.refuses(1, "predict saved data", &["gallery"]);
    sandbox.refuses(2, "search saved --limit 3", &["--limit", "saved"]);
    sandbox.refuses(2, "search saved -o saved", &["would be overwritten"]);
    sandbox.refuses(2, "search data --top 0", &["--top"]);
}

#[test]
fn a_gallery_of_one_has_no_other_items() {
    let sandbox = Sandbox::with_digits();
    assert_eq!(table(&sandbox.ok(&format!("search data/0/0.png {QUICK}")).out).len(), 1);
    let rows = table(&sandbox.ok(&format!("search data/0/0.png data/0/1.png {QUICK}")).out);
    assert!(rows.len() == 2 && rows[1][3].parse::<f64>().unwrap() > 0.3, "{rows:?}");
}

#[test]
fn under_a_sum_of_kernels_an_item_has_similarity_1_with_itself() {
    let sandbox = Sandbox::with_digits();
    let rows = table(&sandbox.ok("search data data/7/0.png --auto --max-points 16 --top 1").out);
    assert_eq!(rows[1][2], "7/0.png");
    assert!((rows[1][3].parse::<f64>().unwrap() - 1.0).abs() < 1e-4, "{rows:?}");
}

#[test]
fn blank_items_are_named_and_flags_that_reach_the_parts_are_not() {
    let sandbox = Sandbox::with_digits();
    sandbox.put("data/7/blank.pgm", [&b"P5 28 28 255\n"[..], &[90; 784]].concat());
    let warned = sandbox.ok("search data --auto --max-points 16 --top 1").err;
    assert!(warned.contains("1 of 19 items") && warned.contains("7/blank.pgm"), "{warned}");
    assert!(!warned.contains("no effect"), "{warned}");
}
