//! Gram matrices, written and read.

use crate::samples::{QUICK, array, doubles};
use crate::sandbox::{Sandbox, assert_close, assert_mentions, numbers, real};

/// `k.npy` with twelve rows, and labels `y.txt` that alternate.
fn precomputed(entry: impl Fn(usize, usize) -> f64) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("k.npy", doubles(&[12, 12], (0..144).map(|at| entry(at / 12, at % 12))));
    sandbox.put("y.txt", "a\nb\n".repeat(6));
    sandbox
}

fn by_class(i: usize, j: usize) -> f64 {
    if i == j {
        1.0
    } else if i % 2 == j % 2 {
        0.5
    } else {
        0.1
    }
}

#[test]
fn the_three_formats_hold_the_same_values() {
    let sandbox = Sandbox::with_digits();
    let expected = sandbox.gram(&format!("data {QUICK}"));
    for name in ["k.csv", "k.libsvm"] {
        sandbox.ok(&format!("gram data {QUICK} -o {name}"));
    }
    assert_eq!(sandbox.matrix("k.csv"), expected);
    let text = sandbox.text("k.libsvm");
    assert_eq!(text.lines().count(), 18);
    for (row, line) in text.lines().enumerate() {
        let values = line.strip_prefix(&format!("{} 0:{} ", [0, 1, 7][row / 6], row + 1)).unwrap();
        let value = |(cell, column): (&str, usize)| {
            cell.strip_prefix(&format!("{column}:")).unwrap().parse::<f64>().unwrap()
        };
        assert_eq!(
            Vec::from_iter(values.split(' ').zip(1..).map(value)),
            expected.values[18 * row..][..18]
        );
    }
}

#[test]
fn libsvm_numbers_a_test_sets_classes_as_in_training() {
    let sandbox = Sandbox::new();
    for (folder, class) in [("train/one", 1), ("train/zero", 0), ("test/zero", 0)] {
        sandbox.put_class(folder, class, 0..1);
    }
    sandbox.ok("gram test --against train -o k.libsvm");
    assert!(sandbox.text("k.libsvm").starts_with("2 0:1 1:"));
}

#[test]
fn a_written_matrix_evaluates_like_its_pictures() {
    let sandbox = Sandbox::with_digits();
    sandbox.gram(&format!("data {QUICK}"));
    sandbox.put("y.txt", ["0\n", "1\n", "7\n"].map(|line| line.repeat(6)).concat());
    let [matrix, pictures] = ["gram.npy --labels y.txt".into(), format!("data {QUICK}")]
        .map(|data| sandbox.scores(&data));
    assert_eq!(numbers(&matrix[1..]), numbers(&pictures[1..]));
    sandbox.ok("eval gram.npy --labels y.txt --cost 1,10 --tune --report r.html");
    assert_mentions(&sandbox.text("r.html"), &["precomputed", "Gram matrix"]);
    sandbox.refuses(2, "eval gram.npy", &["--labels"]);
    sandbox.put("y.txt", "0\n1\n");
    sandbox.refuses(1, "eval gram.npy --labels y.txt", &["y.txt", "2", "18"]);
}

#[test]
fn check_gives_the_verdict_and_the_eigenvalues() {
    let sandbox = Sandbox::new();
    let cases = [
        ([2, 1, 1, 2], "positive-definite", [1.0, 3.0, 2.0]),
        ([1, 1, 1, 1], "positive-semidefinite", [0.0, 2.0, 1.0]),
        ([1, 2, 2, 1], "indefinite", [-1.0, 3.0, 2.0]),
    ];
    for (entries, verdict, expected) in cases {
        sandbox
            .put("k.npy", array(">i4F", &[2, 2], entries.into_iter().flat_map(i32::to_be_bytes)));
        let found = sandbox.json("check k.npy");
        assert_eq!(found["verdict"], verdict);
        assert_close(
            &["min_eigenvalue", "max_eigenvalue", "rank"].map(|key| real(&found[key])),
            &expected,
            1e-12,
        );
        assert_mentions(&sandbox.ok("check k.npy").out, &[verdict]);
    }
}

#[test]
fn a_faulty_matrix_is_refused_and_rounding_noise_is_not() {
    let spoilt = |change: f64| {
        precomputed(|i, j| by_class(i, j) + if (i, j) == (5, 2) { change } else { 0.0 })
    };
    for command in ["check k.npy", "eval k.npy --labels y.txt"] {
        spoilt(0.2).refuses(1, command, &["k.npy", "not symmetric", "(5, 2)"]);
        spoilt(f64::NAN).refuses(1, command, &["k.npy", "(5, 2)", "NaN"]);
        let sandbox = spoilt(1e-7);
        assert_eq!(sandbox.ok(command).err, "");
        let cases: [(Vec<u8>, &[&str]); 4] = [
            (doubles(&[2, 3], [1.0; 6]), &["square", "2 × 3"]),
            (array("|O", &[1, 1], [0x80]), &["pickled"]),
            (doubles(&[50_000, 50_000], [1.0]), &["promises"]),
            (doubles(&[900_000, 900_000], [1.0]), &["limit", "8589934592"]),
        ];
        for (bytes, phrases) in cases {
            sandbox.put("k.npy", bytes);
            sandbox.refuses(1, command, phrases);
        }
    }
}

#[test]
fn an_all_ones_matrix_ends_at_chance_with_a_warning() {
    let sandbox = precomputed(|_, _| 1.0);
    assert_mentions(&sandbox.ok("eval k.npy --labels y.txt --folds 3").err, &["nearly constant"]);
    let row = &sandbox.results("k.npy --labels y.txt --folds 3")[0];
    assert_eq!((real(&row["eer"]), row["svm"]["status"].as_str()), (0.5, Some("converged")));
}

#[test]
fn an_indefinite_matrix_is_repaired_only_on_request() {
    let sandbox = precomputed(|i, j| if i == j { 0.3 } else { by_class(i, j) });
    assert_eq!(sandbox.json("check k.npy")["verdict"], "indefinite");
    let plain = &sandbox.results("k.npy --labels y.txt --folds 3")[0];
    assert_eq!(
        (plain["options"].get("repair"), plain["svm"]["status"].as_str()),
        (None, Some("converged"))
    );
    // With s the sum of each class's multipliers, the dual is q s²/2 − 2s, least at −2/q. Repairing
    // all twelve rows, not the eight training ones, would give clip another q.
    let repaired = sandbox.results("k.npy --labels y.txt --folds 3 --repair clip,shift");
    for (row, q) in [(plain, 0.4), (&repaired[0], 0.7), (&repaired[1], 0.8)] {
        let objective = real(&row["svm"]["objective"]) / real(&row["svm"]["solvers"]);
        assert_close(&[objective, real(&row["eer"])], &[-2.0 / q, 0.0], 1e-3);
    }
}
