//! The report, `extract --draw` and `match`.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_eval::classifier::{Examples, Experiment, labels_from};
use setkern_io::Dataset;
use setkern_pipeline::{Corpus, Options, Run};

use crate::samples::DIGITS;
use crate::sandbox::{Sandbox, assert_mentions, table};

#[test]
fn the_report_has_every_section_and_needs_no_other_file() {
    let sandbox = Sandbox::new();
    let options =
        "--limit 50 --features dense-sift --max-points 9 --kernel sum,cdk --report r.html";
    sandbox.ok(&format!("eval {DIGITS} {options}"));
    let page = sandbox.text("r.html");
    let sections = [
        "Comparison",
        "EER per class",
        "DET",
        "Confusion",
        "Gram matrix",
        "mistakes",
        "Residual",
        "Options",
    ];
    assert_mentions(&page, &sections);
    assert_mentions(&page, &["data:image/png", options]);
    for link in page.split("href=\"").skip(1).chain(page.split("src=\"").skip(1)) {
        assert!(link.starts_with('#') || link.starts_with("data:"), "{link:.60}");
    }
}

#[test]
fn the_reports_curve_passes_through_the_tables_eer() {
    let digits = Dataset::open(DIGITS.trim_matches('\''), &Default::default()).unwrap();
    let few = digits.select(&Vec::from_iter(0..120)).unwrap();
    let examples =
        Examples::new(Corpus::new(few.items), labels_from(&few.labels.unwrap()).unwrap()).unwrap();
    let experiment = Experiment::cross_validation(&examples, 3, 0).unwrap();
    let options = Options::default().with("max-points", "4").unwrap();
    let trials = experiment.run(&[vec![options]], Run::default()).unwrap();
    let row = experiment.report("", &trials, &[]).unwrap().rows.remove(0);

    let equal = row.roc.iter().find(|(alarms, hits)| (alarms + hits - 1.0).abs() < 1e-12).unwrap();
    assert!(row.eer > 0.05 && (equal.0 - row.eer).abs() < 1e-12, "{equal:?} against {}", row.eer);
    assert_eq!([row.roc[0], row.roc[row.roc.len() - 1]], [(0.0, 0.0), (1.0, 1.0)]);
    assert!(row.roc.is_sorted_by(|a, b| a.0 <= b.0 + 1e-12 && a.1 <= b.1 + 1e-12));
}

#[test]
fn draw_finds_an_item_and_a_point_or_says_why_not() {
    let sandbox = Sandbox::with_digits();
    let line = "extract data --features dense-sift --max-points 9 --draw f.svg";
    let [first, last] = [0, 8].map(|point| {
        sandbox.ok(&format!("{line} --item 7/2.png --point {point}"));
        sandbox.text("f.svg")
    });
    assert_mentions(&first, &["<svg", "7/2.png", "data:image/png"]);
    assert_ne!(first, last);
    sandbox.refuses(1, &format!("{line} --item 7/2.pgn"), &["did you mean '7/2.png'"]);
    sandbox.refuses(1, &format!("{line} --point 9"), &["9 points"]);
}

/// Points with one of only three descriptors, and a moved copy in reverse order.
#[test]
fn context_links_points_that_look_alike() {
    let sandbox = Sandbox::new();
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let points = Vec::from_iter((0..24).map(|at| {
        (
            rng.random_range(0.0..99.0),
            rng.random_range(0.0..99.0),
            ["1 0 0", "0 1 0", "0 0 1"][at % 3],
        )
    }));
    let record = |shift: f64| {
        move |(x, y, colour): &(f64, f64, &str)| format!("{} {y} 1 0 {colour}\n", x + shift)
    };
    sandbox.put("a.sift", String::from_iter(points.iter().map(record(0.0))));
    sandbox.put("b.sift", String::from_iter(points.iter().rev().map(record(40.0))));
    let right = |options: &str| {
        let rows =
            table(&sandbox.ok(&format!("match a.sift b.sift --format vlfeat {options}")).out);
        assert_eq!(rows[0], ["a", "b", "xa", "ya", "xb", "yb", "score"]);
        (0..24).filter(|&at| rows[1 + at][..2] == [at.to_string(), (23 - at).to_string()]).count()
    };
    assert_eq!(
        (right("-o links.svg"), right("--assignment one-to-one"), right("--kernel sum")),
        (24, 24, 3)
    );
    assert_mentions(&sandbox.text("links.svg"), &["Context-free", "Context-dependent", "a.sift"]);
}

#[test]
fn a_flat_picture_is_drawn_without_links() {
    let sandbox = Sandbox::with_digits();
    sandbox.put("flat.pgm", [&b"P5 9 9 255\n"[..], &[7; 81]].concat());
    for line in [
        "match flat.pgm data/0/0.png -o f.svg",
        "match data/0/0.png flat.pgm -o f.svg",
        "extract flat.pgm --draw f.svg",
    ] {
        let printed = sandbox.ok(line);
        assert_mentions(&printed.err, &["no keypoints", "flat.pgm"]);
        assert!(
            printed.out.lines().count() <= 1 && !sandbox.text("f.svg").contains("NaN"),
            "{line}"
        );
    }
    sandbox.refuses(1, "match data flat.pgm", &["18 items"]);
}
