//! `--rank` and `--whiten`, wherever the exact kernels work.

use crate::sandbox::{Sandbox, assert_close, numbers, real, table};

const DATA: &str = "data --features dense-sift";

#[test]
fn rank_is_nearly_exact_positive_semidefinite_and_blind_to_threads() {
    let sandbox = Sandbox::with_digits();
    for kernel in ["cdk", "sum"] {
        let exact = sandbox.gram(&format!("{DATA} --kernel {kernel}"));
        let short = sandbox.gram(&format!("{DATA} --kernel {kernel} --rank 256 --threads 3"));
        assert_close(&short.values, &exact.values, 0.01);
        assert!(short != exact);
        assert_ne!(sandbox.json("check gram.npy")["verdict"], "indefinite");
        assert!(sandbox.gram(&format!("{DATA} --kernel {kernel} --rank 256 --threads 1")) == short);
    }
    assert!(sandbox.gram(&format!("{DATA} --rank 0")) == sandbox.gram(DATA));
}

#[test]
fn rank_says_what_it_needs() {
    let sandbox = Sandbox::with_digits();
    for (options, need) in [
        ("--kernel match", "only cdk and the gaussian sum"),
        ("--kernel cdk-paper", "only cdk and the gaussian sum"),
        ("--iterations 2", "one iteration"),
        ("--base poly", "linear base"),
        ("--kernel sum --base linear", "gaussian base"),
        ("--distance euclidean", "squared distance"),
        ("--codebook 8", "codebook"),
    ] {
        sandbox.refuses(2, &format!("eval {DATA} --rank 16 {options}"), &["rank", need]);
    }
}

#[test]
fn sweeps_tuning_and_combinations_take_rank_and_whitening() {
    let sandbox = Sandbox::with_digits();
    let data = format!("{DATA} --max-points 9 --folds 3");
    for option in ["--rank 64", "--whiten"] {
        let rows = sandbox.results(&format!("{data} {option} --alpha 0.3,2"));
        let alone = sandbox.results(&format!("{data} {option} --alpha 2"));
        assert_close(
            &[real(&rows[1]["svm"]["objective"])],
            &[real(&alone[0]["svm"]["objective"])],
            1e-3,
        );
        assert_ne!(rows[0]["svm"]["objective"], rows[1]["svm"]["objective"]);
        let tuned = sandbox.results(&format!("{data} {option} --kernel sum,cdk --tune --cost 10"));
        assert!(tuned.iter().all(|row| real(&row["accuracy"]) > 0.8), "{option}");
    }
    sandbox.put("both.toml", "[[parts]]\nrank = 16\n[[parts]]\nkernel = 'sum'\nwhiten = true");
    let parts =
        ["--rank 16", "--kernel sum --whiten"].map(|part| sandbox.gram(&format!("{DATA} {part}")));
    let sum = Vec::from_iter(parts[0].values.iter().zip(&parts[1].values).map(|(a, b)| a + b));
    assert_eq!(sandbox.gram(&format!("{DATA} --config both.toml")).values, sum);
}

#[test]
fn models_keep_the_short_or_whitened_sets_and_give_the_scores_of_eval() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("new", 6..9);
    let whitened = ["cdk", "cdk-paper", "sum", "match", "pyramid", "nested --codebook 16"];
    let whitened = whitened.map(|kernel| format!("--whiten --kernel {kernel}"));
    let short =
        ["--rank 32", "--rank 8 --whiten", "--landmarks 32 --whiten", "--landmarks 32 --rank 16"];
    for options in whitened.iter().map(String::as_str).chain(short) {
        sandbox.ok(&format!("train {DATA} {options} -o model"));
        let predicted = table(&sandbox.ok("predict model new").out);
        let scores = sandbox.scores(&format!("{DATA} {options} --test new"));
        assert_close(&numbers(&predicted[1..]), &numbers(&scores[1..]), 1e-5);
        let right = predicted[1..].iter().filter(|row| row[0].starts_with(&row[1])).count();
        assert!(right >= 7, "{options}: {right} of 9");
    }
    let size = |options: &str| {
        sandbox.ok(&format!("train {DATA} --kernel sum {options} -o model"));
        sandbox.bytes("model").len()
    };
    assert!(3 * size("--rank 32") < size(""));
    sandbox.refuses(2, &format!("eval {DATA} --whiten --base hi"), &["negative", "another base"]);
}
