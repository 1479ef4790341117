//! `predict --explain`, and the sums behind it.

use setkern_eval::classifier::{Decision, Model};
use setkern_pipeline::Run;

use crate::samples::QUICK;
use crate::sandbox::{Sandbox, assert_close, assert_mentions};
use crate::structures::paths_and_stars;

/// Checks the explanations of `data`, and returns how many points the first item's parts have.
fn check(sandbox: &Sandbox, kernel: &str, data: &str) -> Vec<usize> {
    sandbox.ok(&format!("train data {kernel} -o model"));
    let model = Model::load(sandbox.path("model")).unwrap();
    let corpus = sandbox.corpus(data);
    let scores = model.decision_values(&corpus, Run::default()).unwrap();
    let explanations = model.explain(&corpus, Run::default()).unwrap();
    assert_eq!(explanations.len(), corpus.len());
    for (explanation, row) in explanations.iter().zip(scores.chunks(model.classes().len())) {
        assert_eq!(model.decide(row), [explanation.winner.class]);
        for Decision { class, value, bias, parts, .. } in
            [&explanation.winner, &explanation.runner_up]
        {
            let by_part = bias + parts.iter().map(|part| part.total).sum::<f64>();
            let points = parts.iter().flat_map(|part| part.points.iter().chain([&part.rest]));
            let sums = [*value, by_part, bias + points.sum::<f64>()];
            assert!(sums.iter().all(|sum| (sum - row[*class]).abs() < 2e-4), "{kernel}: {sums:?}");
        }
    }
    explanations[0].winner.parts.iter().map(|part| part.points.len()).collect()
}

#[test]
fn the_terms_of_the_points_add_up_to_the_decision_value() {
    let sandbox = Sandbox::with_digits();
    // The last of `data` is in `new` too, which `--rank` treats apart.
    sandbox.put_digits("new", 5..8);
    sandbox.put(
        "product.toml",
        "combine = 'product'\n[[parts]]\nkernel = 'sum'\n[[parts]]\nkernel = 'cdk'",
    );
    let shape = "--features shape-context --max-points 12";
    for (kernel, points) in [
        ("", 12),
        ("--kernel cdk-paper", 12),
        ("--kernel sum --gram-norm none", 12),
        ("--kernel match", 12),
        ("--iterations 2 --levels all --gram-norm brownian", 12),
        ("--rank 16", 12),
        ("--whiten --gram-norm centred", 12),
        ("--rank 16 --gram-norm cosine-centred --centre-items 5", 12),
        ("--kernel pyramid", 0),
        ("--landmarks 32", 0),
        ("--config product.toml", 0),
    ] {
        assert_eq!(check(&sandbox, &format!("{shape} {kernel}"), "new"), [points], "{kernel}");
    }
    let parts = check(&sandbox, "--auto --max-points 16 --rank 16", "new");
    assert!(parts.len() > 2 && parts.contains(&16), "{parts:?}");
}

#[test]
fn so_do_those_of_a_graphs_nodes() {
    let sandbox = Sandbox::new();
    let graphs = paths_and_stars(24);
    sandbox.put_tu("data", &graphs[..20]);
    sandbox.put_tu("new", &graphs[20..]);
    for kernel in ["", "--auto", "--gram-norm centred"] {
        assert_eq!(check(&sandbox, kernel, "new")[0], graphs[20].labels.len(), "{kernel}");
    }
    sandbox.ok("train data --thumbnails -o model");
    sandbox.ok("predict model new --explain why.html");
    assert_mentions(&sandbox.text("why.html"), &["<circle", "<use href=\"#c0\"", "Against"]);
}

#[test]
fn a_model_holds_names_and_pictures_only_on_request() {
    let sandbox = Sandbox::new();
    for (class, name) in ["zero", "one"].iter().enumerate() {
        sandbox.put_class(&format!("data/{name}/secret"), class, 0..4);
    }
    for (flag, is_kept) in [("", false), ("--thumbnails", true)] {
        sandbox.ok(&format!("train data {QUICK} --loss squared {flag} -o model"));
        let model = sandbox.bytes("model");
        let holds = |text: &[u8]| model.windows(text.len()).any(|bytes| bytes == text);
        assert_eq!([holds(b"secret"), holds(b"\x89PNG")], [is_kept; 2]);
        let plain = sandbox.ok("predict model data/one/secret/2.png").out;
        assert_eq!(sandbox.ok("predict model data/one/secret/2.png --explain why.html").out, plain);
        let nearest = if is_kept { "one/<wbr/>secret/<wbr/>2.png" } else { "training item 2" };
        assert_mentions(&sandbox.text("why.html"), &[&format!("1.00 ✓</p><p><bdi>{nearest}")]);
    }
    let model = Model::load(sandbox.path("model")).unwrap();
    let corpus = sandbox.corpus("data");
    let first = model.explain(&corpus, Run::default()).unwrap().remove(5).nearest.remove(0);
    assert_eq!((first.item, first.name.as_deref()), (Some(5), Some("zero/secret/1.png")));
    assert_close(&[first.similarity], &[1.0], 1e-5);
}

#[test]
#[cfg(unix)]
fn names_stay_text_in_the_pages_and_the_hits() {
    let sandbox = Sandbox::new();
    for (class, name) in ["<script>", "=1+1", "\"><b>", "a&b"].iter().enumerate() {
        sandbox.put_class(&format!("data/{name}/<img src=x>"), class, 0..3);
    }
    sandbox.ok(&format!("train data {QUICK} --thumbnails -o model"));
    sandbox.ok("predict model data --explain why.html");
    let hits = sandbox.ok(&format!("search data {QUICK} --report hits.html")).out;
    sandbox.ok(&format!("eval data {QUICK} --pairs --report pairs.html --scores pairs.csv"));
    for name in ["why.html", "hits.html", "pairs.html"] {
        let page = sandbox.text(name);
        assert!(
            !["<script", "<img", "\"><b>/"].iter().any(|markup| page.contains(markup)),
            "{name}"
        );
    }
    assert_mentions(&sandbox.text("why.html"), &["&lt;script&gt;", "&lt;img src=x&gt;", "a&amp;b"]);
    for text in [hits, sandbox.text("pairs.csv")] {
        assert!(text.contains("'=1+1/") && !text.contains(",=") && !text.contains("\n="));
    }
}
