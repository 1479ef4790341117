//! `--network`, with a tiny random network in a folder.

use crate::sandbox::{Sandbox, assert_close, assert_mentions, numbers, real, table};

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../network/tests/fixtures/tiny");

fn with_network() -> Sandbox {
    let sandbox = Sandbox::with_digits();
    for file in ["config.json", "model.safetensors"] {
        sandbox.put(&format!("net, tiny/{file}"), std::fs::read(format!("{TINY}/{file}")).unwrap());
    }
    sandbox
}

#[test]
fn it_works_alone_in_auto_and_through_a_keypoint_file() {
    let sandbox = with_network();
    let alone = "data --features network --network 'net, tiny'";
    let gram = sandbox.gram(alone);
    assert!(gram.values[1] < 1.0 && sandbox.gram(&format!("{alone} --threads 1")) == gram);
    sandbox.ok(&format!("extract {alone} -o tokens.npz"));
    assert!(sandbox.gram("tokens.npz") == gram);

    let auto = "data --auto --max-points 16 --network 'net, tiny' --train-per-class 1";
    let row = &sandbox.results(&format!("{auto} --write-config a.toml"))[0];
    // One picture a class teaches nothing about the weights.
    assert_close(&[real(&row["weights"]["sum(network)"])], &[0.5], 1e-9);
    let again = &sandbox.results("data --config a.toml --train-per-class 1")[0];
    assert_eq!((&again["weights"], &again["eer"]), (&row["weights"], &row["eer"]));
    sandbox.refuses(1, "eval data --config a.toml --network ./gone", &["gone"]);
}

#[test]
fn a_model_names_its_weights_and_takes_no_others() {
    let sandbox = with_network();
    sandbox.ok("train data --features network --network 'net, tiny' -o model");
    let mut weights = sandbox.bytes("net, tiny/model.safetensors");
    assert!(sandbox.bytes("model").len() < weights.len());
    let scores = |printed: &str| numbers(&table(printed)[1..]);
    let expected = scores(&sandbox.ok("predict model data").out);
    let mut elsewhere = sandbox.command("predict ../model .");
    let output = elsewhere.current_dir(sandbox.path("data")).output().unwrap();
    assert_eq!(scores(std::str::from_utf8(&output.stdout).unwrap()), expected);

    std::fs::rename(sandbox.path("net, tiny"), sandbox.path("moved")).unwrap();
    sandbox.refuses(1, "predict model data", &["net, tiny", "--network FOLDER"]);
    assert_eq!(scores(&sandbox.ok("predict model data --network moved").out), expected);
    sandbox.refuses(2, "predict model data --network moved -o moved/config.json", &["is an input"]);

    let last = weights.len() - 4;
    weights[last] ^= 1;
    sandbox.put("moved/model.safetensors", &weights);
    sandbox.refuses(
        1,
        "predict model data --network moved",
        &["other weights", "--network FOLDER"],
    );
    sandbox.ok("extract data --features network --network moved -o other.npz");
    sandbox.refuses(1, "predict model other.npz", &["the same --network"]);
    sandbox.put("moved/model.safetensors", &weights[..last]);
    sandbox.refuses(1, "predict model data --network moved", &["damaged"]);
}

#[test]
fn a_network_that_cannot_be_used_is_refused() {
    let sandbox = with_network();
    sandbox.refuses(2, "eval data --network 'net, tiny'", &["--features network", "--auto"]);
    sandbox.ok("extract data --features dense-sift -o points.npz");
    sandbox.refuses(2, "eval points.npz --auto --network 'net, tiny'", &["describes pictures"]);
    sandbox.ok("train points.npz -o model");
    sandbox.refuses(2, "predict model points.npz --network 'net, tiny'", &["uses no network"]);

    let mut offline = sandbox.command("eval data --auto --network facebook/dinov2-small");
    offline.env("HF_HUB_CACHE", sandbox.path("cache")).env("HF_HUB_OFFLINE", "1");
    let output = offline.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(
        &String::from_utf8_lossy(&output.stderr),
        &["HF_HUB_OFFLINE", "--network FOLDER"],
    );
}

#[test]
#[ignore = "downloads facebook/dinov2-small"]
fn the_real_network_tells_digits_apart() {
    let sandbox = Sandbox::with_digits();
    let row = &sandbox.results("data --features network --folds 3")[0];
    assert!(real(&row["accuracy"]) > 0.85, "{row}");
    sandbox.put_digits("new", 6..9);
    sandbox.ok("train data --auto --network facebook/dinov2-small -o model");
    let predicted = table(&sandbox.ok("predict model new").out);
    assert!(predicted[1..].iter().all(|row| row[0].starts_with(&row[1])), "{predicted:?}");
}
