//! `context-norm` and `levels` with the other options of `cdk`.

use serde_json::json;
use setkern_kernels::{
    Base, Cdk, ContextNorm, FittedCdk, FittedKernel, Graph, Levels, Pairs, SetKernel, Sweep,
};

use crate::samples::{RICH, assert_close, encoded, explicit, gram, graphs};

fn sets() -> Vec<Graph> {
    explicit(&encoded(&graphs(3, &[6, 0, 19, 11], RICH), 2))
}

#[test]
fn the_first_options_are_stored_without_the_variants() {
    let fitted = Cdk::default().fit(&sets()).unwrap();
    let stored = serde_json::to_value(&fitted).unwrap();
    assert_eq!(stored["rule"], json!({"unit": {"iterations": 1}}));
    assert_eq!(
        Vec::from_iter(stored.as_object().unwrap().keys()),
        ["minor", "alpha", "partition", "rule"]
    );
    assert_eq!(
        serde_json::to_value((ContextNorm::Mean, Levels::All)).unwrap(),
        json!(["mean", "all"])
    );
}

#[test]
fn all_levels_are_the_sum_of_the_iterations_for_sets_and_for_points() {
    let sets = sets();
    for norm in [ContextNorm::Point, ContextNorm::Mean] {
        for base in [Base::Linear, Base::Poly, Base::Ncc] {
            let options = Cdk::builder().context_norm(norm).base(base.clone());
            let single = (0..3).map(|t| gram(&options.clone().iterations(t), &sets));
            let sum = single.reduce(|a, b| a.plus(&b).unwrap()).unwrap();
            let all =
                options.iterations(2).levels(Levels::All).build().unwrap().fit(&sets).unwrap();
            let all: FittedCdk =
                serde_json::from_str(&serde_json::to_string(&all).unwrap()).unwrap();
            assert_close(all.gram(&sets).unwrap().values(), sum.values(), (norm, &base));
            let points = all.block::<f64>(&sets[2], &sets[3]).unwrap().entries().sum();
            assert_close(&[points], &[sum[(2, 3)]], (norm, &base));
        }
    }
}

#[test]
fn a_sweep_gives_each_variant_its_own_matrix() {
    let sets = sets();
    let mut kernels = Vec::new();
    for norm in [ContextNorm::Point, ContextNorm::Mean] {
        for (levels, alpha) in [(Levels::Last, 0.3), (Levels::All, 0.3), (Levels::Last, 0.9)] {
            let options = Cdk::builder().context_norm(norm).levels(levels).alpha(alpha);
            kernels.push(options.build().unwrap().fit(&sets).unwrap());
        }
    }
    let mut sweep = Sweep::default();
    kernels.iter().for_each(|kernel| sweep.push(kernel).unwrap());
    let alone = Vec::from_iter(kernels.iter().map(|kernel| kernel.gram(&sets).unwrap()));
    assert_eq!(sweep.grams(Pairs::within(&sets), &()).unwrap(), alone);
}

#[test]
fn a_tolerance_keeps_the_means_of_the_iterations_it_chooses() {
    let sets = sets();
    let options = Cdk::for_graphs().alpha(0.2);
    let fitted =
        options.clone().iterations(30).tolerance(1e-3).build().unwrap().fit(&sets).unwrap();
    assert!((2..30).contains(&fitted.iterations()));
    assert_eq!(fitted.gram(&sets).unwrap(), gram(&options.iterations(fitted.iterations()), &sets));
}

#[test]
fn extreme_options_give_finite_values() {
    let sets = encoded(&graphs(3, &[6, 0, 19, 11], RICH), 2);
    for (alpha, beta) in [(1e12, 1e-12), (0.0, 1e-12), (1e12, 1e12)] {
        let matrix = gram(&Cdk::for_graphs().alpha(alpha).beta(beta), &sets);
        assert!(matrix.values().iter().all(|value| value.is_finite()));
        assert!(matrix[(2, 2)] >= 4.0 * 19.0, "a node is no longer equal to itself");
    }
}
