//! Coordinate descent against SMO on the same vectors' Gram matrix.

use proptest::prelude::*;
use setkern_eval::{ClassWeights, LinearModel, LinearSvm, Precomputed, Stop, Svm, Vectors};

use crate::clusters::Clusters;
use crate::{assert_close, assert_refused, on_threads, seeded};

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn reaches_the_objective_of_smo(
        (items, dim, seed) in (6..200_usize, 1..100_usize, any::<u64>()),
        exponent in -3.0..2.5,
        (shrinking, balanced) in any::<(bool, bool)>(),
    ) {
        let (data, cost) = (Clusters::new(items, dim, seed), 10_f64.powf(exponent));
        let weights = if balanced { ClassWeights::Balanced } else { ClassWeights::Equal };
        let (values, train) = (data.gram(), &data.all[1..]);
        let smo = Svm::new(cost)?.with_weights(weights)?.train(&Precomputed::new(&values, items)?, &data.labels, train)?;
        let svm = LinearSvm::new(cost)?.with_weights(weights)?.with_tolerance(1e-3)?.with_shrinking(shrinking);
        let model = svm.train(data.vectors(), &data.labels, train)?;
        for (ours, theirs) in model.statuses().iter().zip(smo.statuses()) {
            prop_assert!(ours.stop == Stop::Converged && ours.kkt_gap <= 1e-3, "{ours:?}");
            prop_assert!(ours.duality_gap <= -0.02 * ours.objective, "{ours:?}");
            assert_close(&[ours.objective / theirs.objective], &[1.0], 2e-3);
        }
    }
}

#[test]
fn gives_the_decision_values_of_smo() {
    let data = Clusters::new(700, 83, 2);
    let values = data.gram();
    let (gram, (train, test)) = (Precomputed::new(&values, 700).unwrap(), data.all.split_at(600));
    let exact =
        Svm::default().with_tolerance(1e-6).unwrap().train(&gram, &data.labels, train).unwrap();
    for (svm, allowed) in
        [(LinearSvm::default(), 0.02), (LinearSvm::default().with_tolerance(1e-4).unwrap(), 1e-3)]
    {
        let model = svm.train(data.vectors(), &data.labels, train).unwrap();
        assert_close(
            &model.score(data.vectors(), test).unwrap(),
            &exact.score(&gram, test).unwrap(),
            allowed,
        );
    }
}

#[test]
fn depends_on_the_seed_but_not_on_the_threads() {
    let data = Clusters::new(200, 20, 3);
    let train = |seed| {
        LinearSvm::default().with_seed(seed).train(data.vectors(), &data.labels, &data.all).unwrap()
    };
    assert_eq!(on_threads(1, || train(1)), on_threads(3, || train(1)));
    assert_ne!(train(1), train(2));
}

#[test]
fn reports_the_cap_and_refuses_bad_input() {
    let data = Clusters::new(60, 5, 0);
    let train = |svm: LinearSvm, vectors| svm.train(vectors, &data.labels, &data.all);
    let capped = train(LinearSvm::default().with_max_iterations(1), data.vectors()).unwrap();
    assert!(capped.statuses().iter().all(|status| status.stop == Stop::IterationCap));
    assert_refused(LinearSvm::new(f64::NAN), "the cost");
    assert_refused(Vectors::new(&[0.0, 1.0, f32::NAN, 2.0], 2), "entry (1, 0)");
    assert_refused(Vectors::new(&[0.0; 3], 2), "has 3 values");
    assert_refused(Vectors::new(&[], 0), "the dimension");
    assert_refused(
        train(LinearSvm::default(), Vectors::new(&[0.0; 4], 2).unwrap()),
        "expected 2 labels",
    );
}

#[test]
fn a_stored_model_scores_alike_and_a_damaged_one_is_refused() {
    let data = Clusters::new(60, 11, 0);
    let model = LinearSvm::default().train(data.vectors(), &data.labels, &data.all).unwrap();
    let stored = serde_json::to_value(&model).unwrap();
    let loaded: LinearModel = serde_json::from_value(stored.clone()).unwrap();
    let alone: Vec<f64> =
        data.values.chunks(11).flat_map(|x| loaded.decision_values(x).unwrap()).collect();
    assert_eq!(alone, model.decision_values_batch(data.vectors()).unwrap());
    assert_refused(loaded.decision_values(&[0.0; 22]), "expected 11");
    for field in ["weights", "biases", "statuses"] {
        let mut damaged = stored.clone();
        damaged[field].as_array_mut().unwrap().pop();
        assert!(serde_json::from_value::<LinearModel>(damaged).is_err(), "{field}");
    }
}
