//! The centred Gram norms, by every route to a matrix.

use crate::samples::QUICK;
use crate::sandbox::{Sandbox, assert_close, numbers, table};
use crate::structures::paths_and_stars;

fn cosine(values: &[f64], n: usize) -> Vec<f64> {
    let own = |i: usize| values[i * n + i];
    (0..n * n).map(|at| values[at] / (own(at / n) * own(at % n)).sqrt()).collect()
}

/// The definition, with the first `fitted` items as the references.
fn centred(values: &[f64], n: usize, fitted: usize) -> Vec<f64> {
    let mean = |i: usize| values[i * n..][..fitted].iter().sum::<f64>() / fitted as f64;
    let all = (0..fitted).map(mean).sum::<f64>() / fitted as f64;
    cosine(&Vec::from_iter((0..n * n).map(|at| values[at] - mean(at / n) - mean(at % n) + all)), n)
}

#[test]
fn a_matrix_is_centred_on_the_fitted_items() {
    let sandbox = Sandbox::new();
    for folder in ["old", "both/a"] {
        sandbox.put_class(folder, 3, 0..7);
    }
    for folder in ["new", "both/b"] {
        sandbox.put_class(folder, 5, 0..3);
    }
    for kernel in [QUICK, "--features shape-context --max-points 20"] {
        let raw = sandbox.gram(&format!("both {kernel} --gram-norm none")).values;
        for (norm, before) in [("centred", raw.clone()), ("cosine-centred", cosine(&raw, 10))] {
            let gram = |data: &str| sandbox.gram(&format!("{data} {kernel} --gram-norm {norm}"));
            assert_close(&gram("both").values, &centred(&before, 10, 10), 1e-9);
            let expected = centred(&before, 10, 7);
            let corner =
                Vec::from_iter(expected.chunks(10).skip(7).flat_map(|row| row[..7].to_vec()));
            assert_close(&gram("new --against old").values, &corner, 1e-4);
        }
    }
}

#[test]
fn shards_and_stored_fits_give_the_same_bits() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("new", 6..8);
    sandbox.put_tu("tu", &paths_and_stars(9));
    let pictures = format!("data {QUICK} --rank 16");
    for job in [pictures.clone(), format!("new --against {pictures} --centre-items 5"), "tu".into()]
    {
        let job = format!("{job} --gram-norm cosine-centred");
        let whole = sandbox.gram(&job);
        for shard in 1..=2 {
            sandbox.ok(&format!("gram {job} --shard {shard}/2 -o {shard}.shard"));
        }
        sandbox.ok("merge 1.shard 2.shard -o merged.npy");
        assert!(sandbox.matrix("merged.npy") == whole, "{job}");
    }
}

#[test]
fn a_centred_model_scores_as_eval_does() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("new", 6..9);
    for kernel in ["--centre-items 7", "--landmarks 64", "--auto --max-points 16"] {
        let kernel = format!("{QUICK} --gram-norm centred {kernel}");
        let expected = numbers(&sandbox.scores(&format!("data --test new {kernel}"))[1..]);
        sandbox.ok(&format!("train data {kernel} -o model"));
        assert_close(&numbers(&table(&sandbox.ok("predict model new").out)[1..]), &expected, 1e-4);
    }
}

#[test]
fn items_that_are_all_alike_have_no_direction() {
    let sandbox = Sandbox::new();
    (0..3).for_each(|copy| sandbox.put_class(&format!("data/{copy}"), 4, 0..1));
    assert_eq!(sandbox.gram(&format!("data {QUICK} --gram-norm centred")).values, [1.0; 9]);
}
