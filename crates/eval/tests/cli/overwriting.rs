//! No command writes over a file that it reads, however that file was found or spelt.

use crate::samples::QUICK;
use crate::sandbox::Sandbox;

/// Expects `line` to be refused for the sake of `input`, with nothing changed or left behind.
#[track_caller]
fn protects(sandbox: &Sandbox, input: &str, line: &str) {
    let before = (sandbox.bytes(input), sandbox.listing());
    sandbox.refuses(2, line, &["is an input", "would be overwritten"]);
    assert!((sandbox.bytes(input), sandbox.listing()) == before, "{line}");
}

/// Class folders in `data`, and in `flat` six pictures with a `labels.csv`.
fn with_folders() -> Sandbox {
    let sandbox = Sandbox::with_digits();
    sandbox.put_class("flat", 0, 0..3);
    sandbox.put_class("flat", 1, 3..6);
    let rows = String::from_iter((0..6).map(|index| format!("{index}.png,{}\n", index / 3)));
    sandbox.put("flat/labels.csv", format!("file,label\n{rows}"));
    sandbox
}

#[test]
fn labels_that_are_found_beside_the_data_are_kept() {
    let sandbox = with_folders();
    sandbox.ok(&format!("train flat {QUICK} -o model"));
    for line in [
        "eval flat --folds 2 --scores",
        "eval flat --folds 2 --report",
        "eval flat --folds 2 --checkpoint",
        "eval data --test flat --scores",
        "gram flat -o",
        "gram data --against flat -o",
        "train flat -o",
        "predict model flat -o",
        "extract flat -o",
        "extract flat --draw",
    ] {
        protects(&sandbox, "flat/labels.csv", &format!("{line} flat/labels.csv"));
    }

    let [count, one] = [4u32, 1].map(u32::to_be_bytes);
    let values = [0, 1, 0, 1];
    sandbox.put("images-idx3-ubyte", [[0, 0, 8, 3], count, one, one, values].concat());
    sandbox.put("labels-idx1-ubyte", [[0, 0, 8, 1], count, values].concat());
    protects(&sandbox, "labels-idx1-ubyte", "train images-idx3-ubyte -o labels-idx1-ubyte");
}

#[test]
fn items_inside_a_folder_are_kept_even_if_they_are_left_out() {
    let sandbox = Sandbox::with_digits();
    protects(&sandbox, "data/7/5.png", "train data -o data/7/5.png");
    for index in 0..6 {
        let picture = format!("data/7/{index}.png");
        protects(&sandbox, &picture, &format!("extract data --limit 3 -o {picture}"));
    }
    sandbox.put("data/0/bad.png", "no picture");
    protects(&sandbox, "data/0/bad.png", "train data --skip-bad -o data/0/bad.png");
    sandbox.put("points/a.sift", "1 1 1 0 7 8 9\n");
    protects(&sandbox, "points/a.sift", "extract points --format vlfeat -o points/a.sift");
}

#[test]
fn every_file_that_is_named_is_kept() {
    let sandbox = with_folders();
    sandbox.ok("extract flat --max-points 4 -o sets.npz");
    sandbox.ok("train sets.npz -o model");
    sandbox.ok("gram sets.npz --shard 1/1 --fit fit.npy -o shard.npy");
    sandbox.ok("gram sets.npz -o gram.csv");
    sandbox.put("lines", "0\n0\n0\n1\n1\n1\n");
    sandbox.put("options", "beta = 0.3");
    sandbox.put("labelling", "labels = 'lines'");
    sandbox.put("picture", sandbox.bytes("flat/0.png"));
    for (line, input) in [
        ("extract sets.npz -o", "sets.npz"),
        ("predict model sets.npz -o", "model"),
        ("merge shard.npy -o", "shard.npy"),
        ("gram sets.npz --fit fit.npy -o", "fit.npy"),
        ("gram flat --against sets.npz --shard 1/2 -o", "sets.npz"),
        ("eval gram.csv --labels lines --scores", "gram.csv"),
        ("eval gram.csv --labels lines --scores", "lines"),
        ("eval gram.csv --config labelling --scores", "lines"),
        ("eval flat --test sets.npz --test-labels lines --report", "lines"),
        ("train sets.npz --groups lines -o", "lines"),
        ("train sets.npz --config options -o", "options"),
        ("match flat/0.png flat/1.png --config options -o", "options"),
        ("match flat/1.png picture -o", "picture"),
    ] {
        protects(&sandbox, input, &format!("{line} {input}"));
    }
    sandbox.put("circular", "report = 'circular'");
    protects(&sandbox, "circular", "eval data --config circular");
}

#[cfg(unix)]
#[test]
fn a_file_is_known_under_any_name() {
    let sandbox = with_folders();
    let links = "ln -s flat/labels.csv soft && ln flat/labels.csv hard && ln -s flat folder";
    assert!(sandbox.shell(links).status.success());
    let absolute = format!("'{}'", sandbox.path("flat/labels.csv").display());
    for name in ["soft", "hard", "folder/labels.csv", "data/../flat/./labels.csv", &absolute] {
        protects(&sandbox, "flat/labels.csv", &format!("train flat -o {name}"));
    }
    sandbox.refuses(2, "train flat -o hard", &["hard is an input (as flat/labels.csv)"]);

    // The data may hold the link, and the output name the file.
    assert!(sandbox.shell("mv flat/0.png kept && ln -s ../kept flat/0.png").status.success());
    protects(&sandbox, "kept", "train flat -o kept");

    let before = sandbox.bytes("hard");
    for line in ["-o /dev/stdout >> hard", "-o /dev/fd/3 3>> hard"] {
        assert_eq!(sandbox.shell(&format!("\"$0\" train flat {line}")).status.code(), Some(2));
    }
    assert_eq!(sandbox.bytes("hard"), before);
}

#[test]
fn the_default_checkpoint_and_fit_are_files_like_any_other() {
    let sandbox = Sandbox::with_digits();
    // An empty file would pass for a checkpoint with no work in it, and be deleted.
    sandbox.put("k.npy.checkpoint", "");
    protects(&sandbox, "k.npy.checkpoint", "gram data --config k.npy.checkpoint -o k.npy");

    let gram = "gram data --features dense-sift --kernel pyramid --shard 1/2";
    sandbox.ok(&format!("{gram} -o shard"));
    let fit = sandbox.listing().into_iter().find(|name| name.ends_with(".fit")).unwrap();
    protects(&sandbox, &fit, &format!("{gram} -o {fit}"));
    protects(&sandbox, &fit, &format!("{gram} -o shard --checkpoint {fit}"));
    std::fs::remove_file(sandbox.path(&fit)).unwrap();
    sandbox.refuses(2, &format!("{gram} -o {fit}"), &["two outputs"]);
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let sandbox = Sandbox::with_digits();
    for line in [
        "gram data -o k.npy --checkpoint ./k.npy",
        "gram data -o k.npy --fit k.npy",
        "train data -o model --checkpoint model",
        "eval data --scores out --report out",
        "demo --scores out --report out",
    ] {
        sandbox.refuses(2, line, &["two outputs"]);
    }
    #[cfg(unix)]
    {
        assert!(sandbox.shell("ln -s out dangling").status.success());
        sandbox.refuses(2, "eval data --scores out --report dangling", &["two outputs"]);
    }
}

#[test]
fn an_earlier_result_inside_the_data_folder_is_replaced() {
    let sandbox = with_folders();
    sandbox.put("flat/scores.csv", "older");
    sandbox.ok(&format!("eval flat {QUICK} --folds 2 --scores flat/scores.csv"));
    assert!(sandbox.text("flat/scores.csv").starts_with("name,fold,"));
}
