//! SMO against LIBSVM and against the optimality conditions.

use proptest::prelude::*;
use serde::Deserialize;
use serde_json::json;
use setkern_eval::{ClassWeights, Kernel, Labels, Precomputed, Stop, Svm, SvmModel};

use crate::clusters::Clusters;
use crate::{assert_close, assert_refused, on_threads, seeded};

#[derive(Deserialize)]
struct Case {
    gamma: f64,
    cost: f64,
    balanced: bool,
    train: usize,
    points: Vec<Vec<f64>>,
    labels: Vec<i64>,
    objectives: Vec<f64>,
    scores: Vec<f64>,
}

impl Kernel for Case {
    fn items(&self) -> usize {
        self.points.len()
    }

    fn value(&self, i: usize, j: usize) -> f64 {
        let squares = self.points[i].iter().zip(&self.points[j]).map(|(a, b)| (a - b).powi(2));
        (-self.gamma * squares.sum::<f64>()).exp()
    }
}

#[test]
fn agrees_with_libsvm() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("../fixtures/libsvm.json")).unwrap();
    assert_eq!(cases.len(), 4);
    for case in cases {
        let all = Vec::from_iter(0..case.items());
        let (train, test) = all.split_at(case.train);
        let weights = if case.balanced { ClassWeights::Balanced } else { ClassWeights::Equal };
        // LIBSVM rounds the kernel to single precision, which limits the agreement.
        for (tolerance, allowed) in [(1e-3, 3e-3), (1e-7, 5e-5)] {
            let svm = Svm::new(case.cost)
                .unwrap()
                .with_weights(weights)
                .unwrap()
                .with_tolerance(tolerance)
                .unwrap();
            let model = svm.train(&case, &Labels::from_ids(&case.labels), train).unwrap();
            assert_close(&model.score(&case, test).unwrap(), &case.scores, allowed);
            for (status, objective) in model.statuses().iter().zip(&case.objectives) {
                assert_close(&[status.objective / objective], &[1.0], 1e-4);
            }
        }
    }
}

/// Checks feasibility, the margins and the reported objective, from the model alone.
fn assert_kkt(
    model: &SvmModel,
    gram: &Precomputed,
    labels: &Labels,
    train: &[usize],
    costs: [f64; 2],
) {
    let scores = model.score(gram, train).unwrap();
    for (class, betas) in model.coefficients().chunks(model.support().len()).enumerate() {
        let (status, mut objective) = (model.statuses()[class], 0.0);
        assert!(status.stop == Stop::Converged && status.kkt_gap <= 1e-3, "{status:?}");
        assert_close(&[betas.iter().sum()], &[0.0], 1e-8);
        for (&item, scores) in train.iter().zip(scores.chunks(model.classes())) {
            let (y, cost) =
                if labels.has(item, class) { (1.0, costs[0]) } else { (-1.0, costs[1]) };
            let alpha =
                model.support().iter().position(|&s| s == item).map_or(0.0, |s| y * betas[s]);
            assert!((0.0..=cost).contains(&alpha));
            assert!(alpha == cost || y * scores[class] >= 1.0 - 1.001e-3);
            assert!(alpha == 0.0 || y * scores[class] <= 1.0 + 1.001e-3);
            objective += 0.5 * alpha * y * (scores[class] - model.biases()[class]) - alpha;
        }
        assert_close(&[status.objective / objective], &[1.0], 1e-8);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn meets_the_kkt_conditions(
        (items, dim, seed) in (6..200_usize, 2..12_usize, any::<u64>()),
        (exponent, positive) in (-2.0..2.5, 0.2..5.0),
        (shrinking, indefinite) in any::<(bool, bool)>(),
    ) {
        let data = Clusters::new(items, dim, seed);
        let values: Vec<f64> = data.gram().iter().map(|&k| if indefinite { (9.0 * k).sin() } else { k }).collect();
        let (gram, cost) = (Precomputed::new(&values, items).unwrap(), 10_f64.powf(exponent));
        let train: Vec<usize> = (0..items).rev().filter(|item| item % 5 != 4).collect();
        let weights = ClassWeights::Fixed { positive, negative: 1.0 };
        let svm = Svm::new(cost).unwrap().with_weights(weights).unwrap().with_shrinking(shrinking);
        let model = svm.train(&gram, &data.labels, &train).unwrap();
        assert_kkt(&model, &gram, &data.labels, &train, [cost * positive, cost]);
    }
}

#[test]
fn solves_a_large_problem_with_the_same_bits_on_any_threads() {
    let data = Clusters::new(2200, 8, 1);
    let values = data.gram();
    let gram = Precomputed::new(&values, 2200).unwrap();
    let train = |svm: Svm| svm.train(&gram, &data.labels, &data.all).unwrap();
    for svm in [Svm::default(), Svm::default().with_shrinking(false)] {
        let model = on_threads(1, || train(svm));
        assert_kkt(&model, &gram, &data.labels, &data.all, [10.0; 2]);
        assert!(
            model.statuses().iter().all(|s| (0.0..-1e-3 * s.objective).contains(&s.duality_gap))
        );
        assert_eq!(model, on_threads(3, || train(svm)));
    }
}

#[test]
fn ends_on_constant_matrices() {
    let data = Clusters::new(30, 3, 0);
    for values in [[1.0; 900], [0.0; 900], [-1.0; 900]] {
        let gram = Precomputed::new(&values, 30).unwrap().rescaled();
        let model = Svm::default().train(&gram, &data.labels, &data.all).unwrap();
        assert_kkt(&model, &gram, &data.labels, &data.all, [10.0; 2]);
    }
}

#[test]
fn reports_the_cap_and_one_sided_classes() {
    let data = Clusters::new(60, 4, 0);
    let values = data.gram();
    let gram = Precomputed::new(&values, 60).unwrap();
    let train: Vec<usize> = (0..60).filter(|item| item % 3 != 2).collect();
    let model = Svm::default().with_max_iterations(3).train(&gram, &data.labels, &train).unwrap();
    let [first, _, absent] = model.statuses() else { panic!("not three classes") };
    assert_eq!(
        (first.stop, first.iterations, absent.stop),
        (Stop::IterationCap, 3, Stop::OneSided)
    );
    assert!(first.kkt_gap > 1e-3);
    assert_eq!(model.score(&gram, &[2]).unwrap()[2], -1.0);

    let constant = Svm::default().train(&gram, &data.labels, &[0, 3]).unwrap();
    assert_eq!(constant.decision_values(&[]).unwrap(), [1.0, -1.0, -1.0]);
}

#[test]
fn a_stored_model_scores_alike_and_a_damaged_one_is_refused() {
    let data = Clusters::new(60, 4, 0);
    let values = data.gram();
    let gram = Precomputed::new(&values, 60).unwrap();
    let model = Svm::default().train(&gram, &data.labels, &data.all[10..]).unwrap();
    let stored = serde_json::to_value(&model).unwrap();
    let loaded: SvmModel = serde_json::from_value(stored.clone()).unwrap();
    let rows: Vec<f64> =
        (0..10).flat_map(|i| loaded.support().iter().map(move |&s| gram.value(i, s))).collect();
    let alone: Vec<f64> =
        rows.chunks(rows.len() / 10).flat_map(|row| loaded.decision_values(row).unwrap()).collect();
    assert_eq!(alone, model.score(&gram, &data.all[..10]).unwrap());
    assert_eq!(alone, loaded.decision_values_batch(&rows, 10).unwrap());
    assert_refused(loaded.decision_values(&[1.0]), "must be 1 ×");
    assert_refused(loaded.score(&Precomputed::new(&[1.0], 1).unwrap(), &[0]), "no support item");
    for field in ["support", "coefficients", "biases", "statuses"] {
        let mut damaged = stored.clone();
        damaged[field].as_array_mut().unwrap().pop();
        assert!(serde_json::from_value::<SvmModel>(damaged.clone()).is_err(), "{field}");
        damaged[field] = json!([]);
        assert!(serde_json::from_value::<SvmModel>(damaged).is_err(), "{field}");
    }
}

#[test]
fn refuses_bad_options_and_kernels() {
    for bad in [f64::NAN, f64::INFINITY, 0.0, -1.0] {
        assert_refused(Svm::new(bad), "the cost");
        assert_refused(Svm::default().with_tolerance(bad), "the tolerance");
        assert_refused(
            Svm::default().with_weights(ClassWeights::Fixed { positive: 1.0, negative: bad }),
            "weight",
        );
    }
    struct Constant(f64);
    impl Kernel for Constant {
        fn items(&self) -> usize {
            3
        }
        fn value(&self, _: usize, _: usize) -> f64 {
            self.0
        }
    }
    let labels = Labels::from_ids(&[0, 1, 1]);
    for bad in [f64::NAN, f64::INFINITY] {
        assert_refused(
            Svm::default().train(&Constant(bad), &labels, &[0, 1, 2]),
            "NaN or overflowed",
        );
    }
    assert_refused(Svm::default().train(&Constant(1.0), &labels, &[0, 3]), "no item 3");
    assert_refused(Svm::default().train(&Constant(1.0), &labels, &[]), "no training items");
}
