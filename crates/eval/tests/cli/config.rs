//! Configuration files and combined kernels.

use setkern_eval::classifier::Model;
use setkern_pipeline::{Fit, Run};

use crate::samples::QUICK;
use crate::sandbox::{Sandbox, assert_close, assert_mentions, real, table};

#[test]
fn keys_do_what_flags_do_and_flags_win() {
    let sandbox = Sandbox::with_digits();
    sandbox.put("c.toml", "features = 'dense-sift'\nmax_points = 9\nbeta = 0.5\nradius-px = 9\nupright = true\nfolds = 3\nthreads = 1\n");
    let flags = "data --features dense-sift --max-points 9 --upright";
    assert_eq!(
        sandbox.scores("data --config c.toml"),
        sandbox.scores(&format!("{flags} --beta 0.5 --radius-px 9 --folds 3"))
    );
    let overrides = "--beta 0.3 --radius 1 --folds 2";
    assert_eq!(
        sandbox.scores(&format!("data --config c.toml {overrides}")),
        sandbox.scores(&format!("{flags} {overrides}"))
    );
    // `gram` has no folds, and passes over them.
    assert_eq!(
        sandbox.gram("data --config c.toml"),
        sandbox.gram(&format!("{flags} --beta 0.5 --radius-px 9"))
    );
}

#[test]
fn a_protocol_on_the_command_line_replaces_the_files() {
    let sandbox = Sandbox::with_digits();
    let protocol = |flags: &str| {
        sandbox.json(&format!("eval data {QUICK} --config c.toml {flags}"))["protocol"].to_string()
    };
    sandbox.put("c.toml", "train-per-class = 2\nrepeats = 3\n");
    assert_mentions(&protocol(""), &["hold-out", "3 times"]);
    assert_mentions(&protocol("--repeats 4"), &["hold-out", "4 times"]);
    assert_mentions(&protocol("--folds 2"), &["2-fold"]);
    sandbox.put("c.toml", "folds = 3\n");
    assert_mentions(&protocol("--train-per-class 2"), &["hold-out"]);
}

#[test]
fn lists_in_a_file_give_rows() {
    let sandbox = Sandbox::with_digits();
    sandbox
        .put("c.toml", "\u{feff}features = 'dense-sift'\r\nkernel = 'sum'\r\nbeta = [1, 0.25]\r\n");
    let rows = sandbox.results("data --config c.toml");
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["options"]["beta"])), [1.0, 0.25]);
}

#[test]
fn faults_name_the_file_and_suggest_a_mend() {
    let sandbox = Sandbox::with_digits();
    let cases: &[(&str, &[&str])] = &[
        ("kernal = 'sum'", &["'kernal'", "did you mean 'kernel'"]),
        ("fold = 3", &["did you mean 'folds'"]),
        ("kernel = 'piramid'", &["did you mean 'pyramid'"]),
        ("[[parts]]\nbeat = 1", &["did you mean 'beta'"]),
        ("kernel = sum", &["line 1"]),
        ("beta = '0,2'", &["ambiguous"]),
        ("beta = []", &["empty"]),
        ("beta = nan", &["finite"]),
        ("max-points = 9\nmax_points = 8", &["twice"]),
        ("folds = 'many'", &["many", "folds"]),
        ("folds = 3\ntrain-per-class = 2", &["folds", "train-per-class"]),
        ("tune = 'please'", &["true or false"]),
        ("[kernel]\nbeta = 1", &["kernel", "table"]),
        ("[[parts]]\nbeta = [1, 2]", &["one value"]),
    ];
    for (text, phrases) in cases {
        sandbox.put("c.toml", text);
        sandbox.refuses(1, "eval data --config c.toml", &[&["c.toml"], *phrases].concat());
    }
}

const PARTS: &str = "
max-points = 9
[[parts]]
features = 'dense-sift'
kernel = 'cdk'
weight = 2
[[parts]]
features = 'colour'
kernel = 'nested'
weight = 3
";

#[test]
fn sums_and_products_join_their_parts_entry_by_entry() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("new", 6..8);
    sandbox.put("sum.toml", PARTS);
    sandbox.put("product.toml", format!("combine = 'product'{PARTS}"));
    for data in ["data", "new --against data"] {
        let cdk =
            sandbox.gram(&format!("{data} --features dense-sift --kernel cdk --max-points 9"));
        let nested = sandbox.gram(&format!("{data} --features colour --kernel nested"));
        let joined = |join: fn(f64, f64) -> f64| {
            Vec::from_iter(cdk.values.iter().zip(&nested.values).map(|(&a, &b)| join(a, b)))
        };
        let found = |config| sandbox.gram(&format!("{data} --config {config}")).values;
        assert_close(&found("sum.toml"), &joined(|a, b| 2.0 * a + 3.0 * b), 1e-12);
        assert_close(&found("product.toml"), &joined(|a, b| a.powi(2) * b.powi(3)), 1e-12);
    }
    assert_mentions(
        &sandbox.ok("eval data --config product.toml").out,
        &["cdk(dense-sift) × nested(colour)"],
    );
    sandbox.ok("train data --config sum.toml -o model");
    let predicted = table(&sandbox.ok("predict model new").out);
    assert!(predicted[1..].iter().all(|row| row[0].starts_with(&row[1])), "{predicted:?}");
}

#[test]
fn weights_that_would_break_definiteness_are_refused() {
    let sandbox = Sandbox::with_digits();
    sandbox.put("c.toml", PARTS.replace("weight = 2", "weight = -1"));
    sandbox.refuses(2, "eval data --config c.toml", &["weight", "-1"]);
    sandbox.put(
        "c.toml",
        format!("combine = 'product'{}", PARTS.replace("weight = 2", "weight = 0.5")),
    );
    sandbox.refuses(2, "eval data --config c.toml", &["whole number", "0.5"]);
}

#[test]
fn a_sum_on_landmarks_is_one_vector_and_trains_a_linear_model() {
    let sandbox = Sandbox::with_digits();
    let parts = "landmarks = 24\nmax-points = 16\n[[parts]]\nfeatures = 'dense-sift'\nweight = 3\n\
                 [[parts]]\nfeatures = 'shape-context'\nweight = 0.5\n";
    sandbox.put("c.toml", parts);
    sandbox.ok("train data --config c.toml -o model");
    let model = Model::load(sandbox.path("model")).unwrap();
    assert_eq!(model.support_sets(), 0);

    let corpus = sandbox.corpus("data");
    let fit = Fit::new(model.options(), &corpus, Run::default()).unwrap();
    let (vectors, dim) = fit.embed(&corpus, Run::default()).unwrap();
    assert_eq!(dim, 48);
    let products = vectors.chunks(dim).flat_map(|a| {
        vectors.chunks(dim).map(move |b| a.iter().zip(b).map(|(x, y)| f64::from(x * y)).sum())
    });
    assert_close(&Vec::from_iter(products), &sandbox.gram("data --config c.toml").values, 1e-5);

    sandbox.put("c.toml", format!("combine = 'product'\n{}", parts.replace("0.5", "1")));
    sandbox.ok("train data --config c.toml -o model");
    assert!(Model::load(sandbox.path("model")).unwrap().support_sets() > 0);
}

#[test]
fn extracted_keypoints_keep_their_descriptors_defaults() {
    let sandbox = Sandbox::with_digits();
    for features in ["shape-context", "self-similarity", "colour"] {
        let flags = format!("--features {features} --max-points 16");
        sandbox.ok(&format!("extract data {flags} -o sets.npz"));
        let direct = sandbox.gram(&format!("data {flags}"));
        assert_eq!(sandbox.gram("sets.npz"), direct);
        assert_ne!(sandbox.gram("sets.npz --features sift"), direct);
        sandbox.gram("sets.npz --kernel nested --codebook 4");
    }
}

#[test]
fn the_published_experiments_run() {
    let sandbox = Sandbox::with_digits();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/experiments");
    for name in ["olivetti", "mnist", "swedish-leaf", "miml-scenes", "corel-1000"] {
        let flags = if name == "mnist" { "--landmarks 64" } else { "" };
        let rows =
            sandbox.results(&format!("data --config '{folder}/{name}.toml' --folds 2 {flags}"));
        assert!(rows.len() == 1 && real(&rows[0]["auc"]) > 0.8, "{name}: {}", rows[0]["auc"]);
    }
}

#[test]
fn a_flag_that_every_part_overrides_gets_a_warning() {
    let sandbox = Sandbox::with_digits();
    sandbox.put("c.toml", "features = 'dense-sift'\n[[parts]]\nkernel = 'sum'\nbeta = 1\n[[parts]]\nkernel = 'match'\n");
    let warned = sandbox.ok("eval data --config c.toml --kernel sum --beta 0.3").err;
    assert!(warned.contains("--kernel has no effect") && !warned.contains("--beta"), "{warned}");
}
