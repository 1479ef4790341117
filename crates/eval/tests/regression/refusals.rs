//! Bad input gets an error that says what is wrong.

use setkern_eval::Split;
use setkern_eval::regression::{Error, Inputs, Metrics, Ridge};

#[test]
fn bad_matrices_and_options_are_refused() {
    assert!(Inputs::gram(&[1.0, 0.5, 0.0, 1.0], 2).is_err());
    assert!(Inputs::gram(&[f64::NAN], 1).is_err());
    assert!(Inputs::vectors(&[1.0; 3], 2).is_err());
    assert!(Metrics::new(&[], &[]).is_err());
    for lambda in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Ridge::default().with_lambda(lambda).is_err());
    }
}

#[test]
fn bad_targets_and_items_are_named() {
    let inputs = Inputs::gram(&[1.0, 0.0, 0.0, 1.0], 2).unwrap();
    let train = |targets: &[f64], items: &[usize]| Ridge::default().train(inputs, targets, items);
    let value = f64::INFINITY;
    assert_eq!(train(&[0.0, value], &[0, 1]), Err(Error::Target { item: 1, value }));
    assert!(train(&[0.0, f64::NAN], &[0, 1]).is_err());
    assert!(train(&[0.0], &[0]).is_err());
    assert!(train(&[0.0, 1.0], &[2]).is_err());
    assert!(train(&[0.0, 1.0], &[]).is_err());

    let leaky = [Split { train: vec![0, 1], test: vec![1] }];
    let overlap = setkern_eval::Error::Overlap { split: 0, item: 1 };
    assert_eq!(Ridge::default().evaluate(inputs, &[0.0, 1.0], &leaky), Err(overlap.into()));
}

#[test]
fn a_given_lambda_must_outweigh_negative_eigenvalues() {
    let inputs = Inputs::gram(&[0.0, 1.0, 1.0, 0.0], 2).unwrap();
    let train = |lambda| Ridge::default().with_lambda(lambda)?.train(inputs, &[0.0, 1.0], &[0, 1]);
    assert_eq!(train(0.5), Err(Error::Indefinite { lambda: 0.5 }));
    assert_eq!(train(2.0).unwrap().lambda(), 2.0);
}

#[test]
fn an_overflow_is_an_error() {
    let inputs = Inputs::gram(&[f64::MAX; 9], 3).unwrap();
    assert_eq!(Ridge::default().train(inputs, &[0.0, 1.0, 2.0], &[0, 1, 2]), Err(Error::Overflow));
}
