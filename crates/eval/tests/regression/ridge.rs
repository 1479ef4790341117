//! What the models predict, and which λ they choose.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use setkern_eval::Observer;
use setkern_eval::regression::{Error, Inputs, Metrics, PlainFolds, Ridge, RidgeModel};

use crate::literal::Problem;

fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}

#[test]
fn every_form_agrees_with_the_definition() {
    for (items, dim) in [(4, 9), (40, 3), (330, 600), (600, 280)] {
        let problem = Problem::new(items, dim, 0.1);
        let train: Vec<usize> = (3..items).rev().collect();
        let expected = problem.predictions(0.01, &train, &[0, 1, 2]);
        let ridge = Ridge::default().with_lambda(0.01).unwrap();
        for inputs in [problem.as_gram(), problem.as_vectors()] {
            let model = ridge.train(inputs, &problem.targets, &train).unwrap();
            assert_close(
                &model.predict_items(inputs, &train, &[0, 1, 2]).unwrap(),
                &expected,
                1e-6,
            );
        }
    }
}

#[test]
fn the_chosen_lambda_is_best_when_items_are_really_left_out() {
    for (dim, noise) in [(12, 0.02), (25, 0.4), (50, 0.1)] {
        let problem = Problem::new(36, dim, noise);
        let all: Vec<usize> = (0..36).collect();
        let [of_gram, of_vectors] = [problem.as_gram(), problem.as_vectors()]
            .map(|inputs| Ridge::default().train(inputs, &problem.targets, &all).unwrap().lambda());
        assert_close(&[of_vectors / of_gram], &[1.0], 1e-9);
        let error = problem.left_out_error(of_gram);
        for step in -10..6 {
            let other = problem.left_out_error(of_gram * 10f64.sqrt().powi(step));
            assert!(error < 1.005 * other, "{error} against {other}, {step} steps away");
        }
    }
}

#[test]
fn many_items_get_the_same_bits_on_any_number_of_threads() {
    let problem = Problem::new(2400, 40, 0.3);
    let train: Vec<usize> = (200..2400).collect();
    let test: Vec<usize> = (0..200).collect();
    for inputs in [problem.as_gram(), problem.as_vectors()] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Ridge::default().train(inputs, &problem.targets, &train).unwrap())
        });
        assert_eq!(one, three);
        let predictions = one.predict_items(inputs, &train, &test).unwrap();
        // The noise alone accounts for 0.15.
        assert!(Metrics::new(&problem.targets[..200], &predictions).unwrap().mae < 0.17);
    }
}

fn mae(gram: &[f64], targets: &[f64]) -> f64 {
    let inputs = Inputs::gram(gram, targets.len()).unwrap();
    let splits = PlainFolds::new(4).splits(targets.len()).unwrap();
    Ridge::default().evaluate(inputs, targets, &splits).unwrap().metrics.mae
}

#[test]
fn the_scale_of_the_matrix_does_not_matter() {
    let Problem { gram, targets, .. } = Problem::new(80, 10, 0.1);
    for scale in [1e-150, 1e150] {
        let scaled: Vec<f64> = gram.iter().map(|k| scale * k).collect();
        assert_close(&[mae(&scaled, &targets)], &[mae(&gram, &targets)], 1e-6);
    }
}

#[test]
fn singular_and_indefinite_matrices_give_sane_predictions() {
    let Problem { gram, targets, .. } = Problem::new(80, 4, 0.0);
    let changed = |change: fn(usize, usize, f64) -> f64| {
        let matrix: Vec<f64> = (0..6400).map(|at| change(at / 80, at % 80, gram[at])).collect();
        mae(&matrix, &targets)
    };
    let of_mean = changed(|_, _, _| 0.0);
    assert!((0.3..3.0).contains(&of_mean));
    assert_close(&[changed(|_, _, _| 0.1)], &[of_mean], 1e-6);
    assert!(changed(|_, _, k| k) < 1e-6);
    assert!(changed(|_, _, k| f64::from(k as f32)) < 1e-3);
    assert!(changed(|i, j, k| k + 0.01 * ((i * j) as f64).sin()) < 0.2 * of_mean);
    assert!(changed(|_, _, k| -k) < 1.05 * of_mean);
}

#[test]
fn one_training_item_predicts_its_own_target() {
    let problem = Problem::new(3, 2, 0.1);
    for inputs in [problem.as_gram(), problem.as_vectors()] {
        let model = Ridge::default().train(inputs, &problem.targets, &[1]).unwrap();
        assert_eq!(model.predict_items(inputs, &[1], &[0]).unwrap(), [problem.targets[1]]);
    }
}

#[test]
fn a_stored_model_predicts_from_rows() {
    let problem = Problem::new(20, 5, 0.1);
    let train: Vec<usize> = (0..15).collect();
    let rows = [
        problem.gram[17 * 20..][..15].to_vec(),
        Vec::from_iter(problem.vectors[17 * 5..][..5].iter().map(|&v| f64::from(v))),
    ];
    for (inputs, row) in [problem.as_gram(), problem.as_vectors()].into_iter().zip(rows) {
        let model = Ridge::default().train(inputs, &problem.targets, &train).unwrap();
        let stored: RidgeModel = serde_json::from_value(serde_json::json!(model)).unwrap();
        assert_eq!(stored.predict(&row), model.predict_items(inputs, &train, &[17]));
        assert!(stored.predict(&row[1..]).is_err());
    }
}

#[test]
fn metrics_match_a_worked_example() {
    let metrics = Metrics::new(&[1.0, 2.0, 6.0], &[2.0, 2.0, 4.0]).unwrap();
    let expected = [1.0, (5f64 / 3.0).sqrt(), 1.0 - 5.0 / 14.0];
    assert_close(&[metrics.mae, metrics.rmse, metrics.r2], &expected, 1e-15);
    assert_eq!(Metrics::new(&[0.1; 3], &[0.1; 3]).unwrap().r2, 1.0);
    assert_eq!(Metrics::new(&[0.1; 3], &[0.2; 3]).unwrap().r2, 0.0);
}

#[test]
fn an_observer_sees_each_split_and_can_stop_the_rest() {
    struct TwoSplits(AtomicU64);
    impl Observer for TwoSplits {
        fn advance(&self, units: u64) {
            self.0.fetch_add(units, Relaxed);
        }
        fn cancelled(&self) -> bool {
            self.0.load(Relaxed) == 2
        }
    }
    let problem = Problem::new(20, 5, 0.1);
    let splits = PlainFolds::new(5).splits(20).unwrap();
    let observer = TwoSplits(0.into());
    let outcome =
        Ridge::default().evaluate_observed(problem.as_gram(), &problem.targets, &splits, &observer);
    assert_eq!(outcome, Err(Error::Cancelled));
    assert_eq!(observer.0.into_inner(), 2);
}
