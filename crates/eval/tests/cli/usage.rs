//! Help, exit statuses, suggestions and the standard streams.

use std::process::Stdio;

use crate::samples::{DIGITS, QUICK};
use crate::sandbox::{Sandbox, assert_mentions, real};

const COMMANDS: [&str; 12] = [
    "demo",
    "eval",
    "train",
    "predict",
    "search",
    "extract",
    "gram",
    "merge",
    "check",
    "eer",
    "match",
    "completions",
];

#[test]
fn every_command_has_help_with_an_example() {
    let sandbox = Sandbox::new();
    assert_mentions(&sandbox.ok("--help").out, &COMMANDS);
    assert_mentions(&sandbox.ok("--version").out, &[env!("CARGO_PKG_VERSION")]);
    for command in COMMANDS {
        let help = sandbox.ok(&format!("{command} --help")).out;
        let (_, examples) = help.split_once("\nExample").unwrap();
        assert_mentions(examples, &[&format!("setkern {command}")]);
    }
    assert_mentions(&sandbox.ok("eval --help").out, &["Protocol:", "Kernel:", "(default: 5)"]);
}

#[test]
fn bad_usage_exits_with_2() {
    let sandbox = Sandbox::with_digits();
    let cases: &[(&str, &[&str])] = &[
        ("", &["Usage"]),
        ("evl data", &["'eval'"]),
        ("eval", &["<DATA>"]),
        ("gram data", &["--output"]),
        ("eval data --kernal sum", &["'--kernel'"]),
        ("eval data --kernel cdk-papre", &["'cdk-paper'"]),
        ("eval data --beta 0", &["beta", "0"]),
        ("eval data --beta -1", &["beta", "-1"]),
        ("eval data --beta nan", &["beta", "finite"]),
        ("eval data --beta 0.1,", &["beta"]),
        ("eval data --sectors 2.5", &["sectors", "whole"]),
        ("eval data --sectors 0", &["sectors"]),
        ("eval data --cost 0", &["cost", "positive"]),
        ("eval data --kernel nested --epsilon 2", &["epsilon"]),
        ("eval data --radius 1 --radius-px 9", &["radius-px"]),
        ("eval data --folds 1", &["--folds"]),
        ("eval data --folds 3 --test data", &["--folds", "--test"]),
        ("eval data --repeats 3", &["--train-per-class"]),
        ("eval data --seed 1,2", &["--seed", "one value"]),
        ("eval data --beta 0.1,0.2 --scores s.csv", &["single row"]),
        ("gram data -o k.npy --beta 0.1,0.2", &["--beta", "one value"]),
        ("gram data -o k.xlsx", &[".npy", ".libsvm"]),
        ("gram data -o k.shard --shard 0/4", &["1/N"]),
        ("match data/0/0.png data/0/1.png -o links.png", &[".svg"]),
        ("check k.npy --tolerance 2", &["tolerance"]),
    ];
    for (line, phrases) in cases {
        sandbox.refuses(2, line, phrases);
    }
    assert_eq!(sandbox.listing(), ["data"]);
}

#[test]
fn a_missing_file_is_named_and_exits_with_1() {
    let sandbox = Sandbox::with_digits();
    for line in [
        "eval absent",
        "eval data --labels absent",
        "eval data --groups absent",
        "eval data --config absent",
        "eval data --test absent",
        "eval data --report absent/report.html",
        "extract absent -o k.npz",
        "gram data -o absent/k.npy",
        "train data -o absent/model",
        "predict absent data",
        "merge absent -o k.npy",
        "check absent.npy",
        "eer absent",
        "match data/0/0.png absent",
    ] {
        sandbox.refuses(1, line, &["absent"]);
    }
}

#[test]
fn nothing_but_results_is_printed_when_piped() {
    let sandbox = Sandbox::with_digits();
    for line in ["extract data -o k.npz", "gram data -o k.npy", "train data -o model"] {
        let printed = sandbox.ok(&format!("{line} --features dense-sift"));
        assert_eq!((printed.out.as_str(), printed.err.as_str()), ("", ""), "{line}");
    }
    for line in [&format!("eval data {QUICK}"), "predict model data", "check k.npy"] {
        let printed = sandbox.ok(line);
        assert_eq!(printed.err, "", "{line}");
        assert!(printed.out.lines().count() > 2 && !printed.out.contains('\x1b'), "{line}");
    }
}

#[test]
fn a_reader_that_goes_away_is_no_error() {
    let sandbox = Sandbox::with_digits();
    sandbox.ok(&format!("train data -o model {QUICK}"));
    for line in
        [format!("predict model {DIGITS}"), format!("gram {DIGITS} --limit 200 {QUICK} -o -")]
    {
        let mut command = sandbox.command(&line);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stderr).unwrap()),
            (Some(0), String::new())
        );
    }
}

#[test]
fn an_option_without_effect_gets_a_warning() {
    let sandbox = Sandbox::with_digits();
    let printed = sandbox.ok(&format!("eval data {QUICK} --alpha 2"));
    assert_mentions(&printed.err, &["warning", "--alpha has no effect"]);
}

#[test]
fn completions_know_the_options_and_their_values() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = sandbox.ok(&format!("completions {shell}")).out;
        assert_mentions(&script, &["predict", "train-per-class", "cdk-paper"]);
    }
}

#[test]
fn in_the_demo_context_beats_the_best_gaussian() {
    let json = Sandbox::new().json("demo");
    let (cdk, sums) = json["results"].as_array().unwrap().split_first().unwrap();
    assert_eq!(cdk["options"]["kernel"], "cdk");
    assert!(sums.len() >= 3);
    for sum in sums {
        assert_eq!(sum["options"]["kernel"], "sum");
        assert!(real(&cdk["eer"]) < real(&sum["eer"]), "{} against {}", cdk["eer"], sum["eer"]);
    }
}
