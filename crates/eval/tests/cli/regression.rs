//! `--regress` in `eval`, `train` and `predict`.

use setkern_eval::{classifier, regressor};

use crate::sandbox::{Sandbox, assert_close, assert_mentions, real, table};
use crate::structures::{lines, paths_and_stars, waters};

const ENERGY: &str = "waters.xyz --regress --target energy";

/// `waters.xyz` holds 60 molecules, and `new.xyz` 10 more.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("waters.xyz", waters(0..60));
    sandbox.put("new.xyz", waters(60..70));
    sandbox
}

fn column(rows: &[Vec<String>], at: usize) -> Vec<f64> {
    rows[1..].iter().map(|row| row[at].parse().unwrap()).collect()
}

#[test]
fn the_table_the_json_and_the_scores_agree() {
    let sandbox = sandbox();
    let result = &sandbox.results(ENERGY)[0];
    assert!(real(&result["r2"]) > 0.99, "{result}");
    assert_eq!(result["splits"].as_array().unwrap().len(), 5);
    assert!(result["options"].get("cost").is_none());

    let scores = sandbox.scores(ENERGY);
    assert_eq!(scores[0], ["name", "fold", "truth", "prediction"]);
    assert_eq!([&scores[1][0], &scores[60][0]], ["w0", "w59"]);
    let pairs = column(&scores, 2).into_iter().zip(column(&scores, 3));
    let errors = Vec::from_iter(pairs.map(|(truth, value)| (truth - value).abs()));
    let mae = errors.iter().sum::<f64>() / 60.0;
    let rmse = (errors.iter().map(|error| error * error).sum::<f64>() / 60.0).sqrt();
    assert_close(&[mae, rmse], &[real(&result["mae"]), real(&result["rmse"])], 1e-12);

    let printed = sandbox.ok(&format!("eval {ENERGY} --report report.html"));
    assert_mentions(&printed.out, &["60 items, numeric targets", "MAE", "RMSE", "R²"]);
    let row = Vec::from_iter(printed.out.lines().last().unwrap().split_whitespace());
    assert_close(&[row[2].parse::<f64>().unwrap() / mae], &[1.0], 1e-3);
    assert_mentions(&sandbox.text("report.html"), &["MAE", "Worst mistakes", "<use href"]);
}

#[test]
fn a_model_predicts_what_eval_does_on_a_test_set() {
    let sandbox = sandbox();
    sandbox.ok(&format!("train {ENERGY} -o model"));
    let predicted = table(&sandbox.ok("predict model new.xyz --target energy").out);
    assert_eq!(predicted[0], ["name", "value"]);
    let scores = sandbox.scores(&format!("{ENERGY} --test new.xyz"));
    assert_close(&column(&predicted, 1), &column(&scores, 3), 1e-9);
    assert_close(&column(&predicted, 1), &column(&scores, 2), 0.05);

    // Alone and without any keys, a molecule gets the same value.
    let atoms = lines(waters(63..64).lines().skip(2));
    sandbox.put("one.xyz", format!("3\n\n{atoms}"));
    let alone = sandbox.ok("predict model one.xyz --regress");
    assert_eq!(table(&alone.out)[1][1], predicted[4][1]);
    assert_eq!(alone.err, "");
    assert_eq!(sandbox.ok("predict model new.xyz").err, "");
}

#[test]
fn a_precomputed_matrix_gives_the_errors_of_its_items() {
    let sandbox = sandbox();
    let scores = sandbox.scores(ENERGY);
    sandbox.gram("waters.xyz");
    sandbox.put("y.txt", lines(column(&scores, 2)));
    let rows = column(&scores, 2).into_iter().map(|y| format!("{y},{}", y > -75.8));
    sandbox.put("y.csv", format!("energy,high\n{}", lines(rows)));
    for labels in ["y.txt", "y.csv --target energy"] {
        let own = sandbox.scores(&format!("gram.npy --regress --labels {labels}"));
        assert_eq!(column(&own, 3), column(&scores, 3));
    }
    let few = sandbox.scores("gram.npy --regress --labels y.txt --limit 20");
    assert_eq!(column(&few, 2), column(&sandbox.scores(&format!("{ENERGY} --limit 20")), 2));
    assert_eq!(
        sandbox.results("gram.npy --labels y.csv --target high")[0]["classes"][1]["name"],
        "true"
    );
    sandbox.refuses(1, "eval gram.npy --labels y.txt", &["y.txt", "--regress"]);
}

#[test]
fn tuning_chooses_on_each_training_part_alone() {
    let sandbox = sandbox();
    // Too short a cutoff sees no neighbours.
    let lists = format!("{ENERGY} --cutoff 0.5,3 --folds 3");
    let rows = sandbox.results(&lists);
    assert!(real(&rows[1]["difference"]["mae"]["high"]) < 0.0, "{}", rows[1]);

    sandbox.put("groups.txt", lines((0..60).map(|item| item / 6)));
    for groups in ["", "--groups groups.txt"] {
        let tuned = &sandbox.results(&format!("{lists} --tune {groups}"))[0];
        let chosen = tuned["chosen"].as_array().unwrap();
        assert_eq!(Vec::from_iter(chosen.iter().map(|options| real(&options["cutoff"]))), [3.0; 3]);
    }
    let folds = column(&sandbox.scores(&format!("{ENERGY} --groups groups.txt")), 1);
    assert!(folds.chunks(6).all(|group| group.iter().all(|&fold| fold == group[0])));
    let printed = sandbox.ok(&format!("train {ENERGY} --cutoff 0.5,3 --tune -o model"));
    assert_mentions(&printed.err, &["tuning chose", "--cutoff 3"]);

    sandbox.put("spoilt.xyz", waters(60..70).replace("energy=-", "energy="));
    let predictions = |test: &str| {
        column(&sandbox.scores(&format!("{ENERGY} --cutoff 0.5,3 --tune --test {test}")), 3)
    };
    assert_eq!(predictions("new.xyz"), predictions("spoilt.xyz"));
}

#[test]
fn graphs_regress_on_their_own_targets() {
    let sandbox = Sandbox::new();
    let graphs = paths_and_stars(40);
    sandbox.put_tu("tu", &graphs);
    let weight = |label: &&str| if *label == "N" { 14.007 } else { 12.011 };
    let weights = graphs.iter().map(|graph| graph.labels.iter().map(weight).sum::<f64>());
    sandbox.put("tu/X_graph_attributes.txt", lines(weights));
    // The weight is linear in the counts of the labels, which is all that this kernel sees.
    let result = &sandbox.results("tu --regress --kernel wl --iterations 0 --gram-norm none")[0];
    assert!(real(&result["mae"]) < 1e-4, "{result}");
}

#[test]
fn pictures_regress_exactly_and_on_landmarks() {
    let sandbox = Sandbox::new();
    for degrees in (0..90).step_by(3) {
        let (down, across) = f64::from(degrees).to_radians().sin_cos();
        let phase = |pixel: u32| across * f64::from(pixel % 32) + down * f64::from(pixel / 32);
        let pixels = (0..1024).map(|pixel| (128.0 + 100.0 * phase(pixel).sin()) as u8);
        let file = Vec::from_iter(b"P5 32 32 255\n".iter().copied().chain(pixels));
        sandbox.put(&format!("waves/{degrees}.pgm"), file);
    }
    let rows = (0..90).step_by(3).map(|degrees| format!("{degrees}.pgm,{degrees}.5"));
    sandbox.put("waves/labels.csv", format!("file,tilt\n{}", lines(rows)));
    sandbox.refuses(1, "eval waves --limit 10", &["--regress"]);
    for landmarks in [0, 16, 64] {
        let data = format!("waves --regress --features dense-sift --landmarks {landmarks}");
        assert!(real(&sandbox.results(&data)[0]["r2"]) > 0.9, "{landmarks}");
        sandbox.ok(&format!("train {data} -o model"));
        let predicted = table(&sandbox.ok("predict model waves/42.pgm").out);
        assert_close(&column(&predicted, 1), &[42.5], 5.0);
    }
    sandbox.ok("gram waves --features dense-sift -o waves.libsvm");
    assert!(sandbox.text("waves.libsvm").starts_with("0.5 0:1 "));
}

#[test]
fn a_configuration_may_ask_for_regression() {
    let sandbox = sandbox();
    sandbox.put("energy.toml", "regress = true\ntarget = 'energy'\ncost = [1, 10]");
    let results = sandbox.results("waters.xyz --config energy.toml");
    assert_eq!(results.len(), 1);
    assert_eq!(results[0]["mae"], sandbox.results(ENERGY)[0]["mae"]);
    sandbox.ok("train waters.xyz --config energy.toml -o model");
    assert_eq!(table(&sandbox.ok("predict model new.xyz --config energy.toml").out).len(), 11);
}

#[test]
fn what_suits_only_classes_is_refused_or_warned_of() {
    let sandbox = sandbox();
    let printed = sandbox.ok(&format!("train {ENERGY} --cost 1,2 --balanced -o values"));
    assert_mentions(&printed.err, &["--cost has no effect", "--balanced has no effect"]);
    sandbox.refuses(2, &format!("eval {ENERGY} --train-per-class 2"), &["--folds"]);
    for flag in ["--probabilities", "--top 2"] {
        sandbox.refuses(2, &format!("predict values new.xyz {flag}"), &["predicts numbers"]);
    }
    sandbox.ok("train waters.xyz --target shape -o classes");
    sandbox.refuses(2, "predict classes new.xyz --regress", &["is a classifier"]);

    let error = classifier::Model::load(sandbox.path("values")).unwrap_err();
    assert_mentions(&error.to_string(), &["holds a regressor"]);
    let error = regressor::Model::load(sandbox.path("classes")).unwrap_err();
    assert_mentions(&error.to_string(), &["holds a classifier"]);
}

#[test]
fn targets_that_cannot_be_used_are_explained() {
    let sandbox = sandbox();
    for command in ["eval", "train -o model"] {
        let line = |flags: &str| format!("{command} waters.xyz {flags}");
        sandbox.refuses(1, &line(""), &["--regress", "--target", "energy"]);
        sandbox.refuses(1, &line("--target energy"), &["add --regress"]);
        sandbox.refuses(1, &line("--regress"), &["energy, angle", "--target"]);
        sandbox.refuses(1, &line("--regress --target mass"), &["\"mass\"", "energy"]);
        sandbox.refuses(1, &line("--regress --target shape"), &["line 2", "narrow"]);
    }
    sandbox.refuses(1, &format!("eval {ENERGY} --limit 3"), &["too few for 5 folds"]);

    for (first, phrases) in [
        ("n/a", ["items without a target", "w0"]),
        ("about 1", ["line 1", "about 1"]),
        ("1,234", ["line 1", "1,234"]),
    ] {
        sandbox.put("y.txt", format!("{first}\n{}", "2.5\n".repeat(59)));
        sandbox.refuses(1, "eval waters.xyz --regress --labels y.txt", &phrases);
    }

    sandbox.put("waters.xyz", waters(0..60).replace("w7 energy=", "w7 other="));
    sandbox.refuses(1, &format!("eval {ENERGY}"), &["without a target: w7", "--skip-bad"]);
    assert_eq!(sandbox.scores(&format!("{ENERGY} --skip-bad")).len(), 1 + 59);
}

#[test]
fn a_damaged_regressor_is_refused() {
    let sandbox = sandbox();
    sandbox.ok(&format!("train {ENERGY} -o model"));
    let mut bytes = sandbox.bytes("model");
    *bytes.last_mut().unwrap() ^= 1;
    sandbox.put("flipped", &bytes);
    sandbox.put("short", &bytes[..bytes.len() / 2]);
    for model in ["flipped", "short"] {
        sandbox.refuses(1, &format!("predict {model} new.xyz"), &[model, "damaged"]);
    }
}

#[test]
fn a_regression_that_cannot_fit_is_refused_before_its_matrix() {
    let sandbox = Sandbox::new();
    // The matrix alone takes 200 MB.
    sandbox.put("waters.xyz", waters(0..5000));
    for command in ["eval", "train -o model"] {
        let line = format!("{command} {ENERGY} --memory 290M");
        sandbox.refuses(1, &line, &["a ridge regression with", "--limit"]);
    }
}

#[test]
fn test_targets_under_another_key_get_a_warning() {
    let sandbox = Sandbox::new();
    let only = |key: &str| lines((1..9).map(|k| format!("2\n{key}={k}.5\nH 0 0 0\nH 0 0 0.{k}")));
    sandbox.put("train.xyz", only("energy"));
    sandbox.put("test.xyz", only("gap"));
    let printed = sandbox.ok("eval train.xyz --regress --test test.xyz");
    assert_mentions(&printed.err, &["'energy'", "'gap'", "--target"]);
    assert!(!sandbox.ok("eval train.xyz --regress --test train.xyz").err.contains("--target"));
}

#[test]
fn atoms_without_neighbours_get_a_warning() {
    let sandbox = sandbox();
    let printed = sandbox.ok(&format!("eval {ENERGY} --cutoff 0.05"));
    assert_mentions(&printed.err, &["units", "--cutoff"]);
    assert!(!sandbox.ok(&format!("eval {ENERGY}")).err.contains("--cutoff"));
}
