//! Outcomes and cross-validation.

use setkern_eval::{
    Folds, Labels, LinearSvm, Outcome, ScoredSplit, Split, Splitter, Svm, cross_validate,
    cross_validate_linear,
};

use crate::clusters::Clusters;
use crate::{assert_close, assert_refused, on_threads};

fn scored(test: &[usize], scores: &[f64]) -> ScoredSplit {
    ScoredSplit::new(Split { train: Vec::new(), test: test.to_vec() }, scores.to_vec())
}

#[test]
fn averages_over_splits_then_classes() {
    let labels = Labels::from_names(&["a", "b", "c", "a", "b"]);
    let right = scored(&[0, 1, 2], &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    let wrong = scored(&[3, 4], &[0.0, 1.0, 0.0, 2.0, 1.0, 0.0]);
    let outcome = Outcome::new(&labels, vec![right, wrong]).unwrap();
    let eers: Vec<_> = outcome.classes().iter().map(|class| class.split_eers.clone()).collect();
    assert_eq!(eers, [[Some(0.0), Some(1.0)], [Some(0.0), Some(0.5)], [Some(0.0), None]]);
    assert_close(&[outcome.eer(), outcome.eer_sd()], &[0.25, 0.25], 1e-12);
    assert_close(&[outcome.accuracy(), outcome.accuracy_sd()], &[0.5, 0.5_f64.sqrt()], 1e-12);
    assert_close(&[outcome.auc(), outcome.average_precision()], &[0.75, 2.5 / 3.0], 1e-12);
    assert_eq!(
        Vec::from_iter(outcome.classes().iter().map(|class| class.accuracy)),
        [0.5, 0.5, 1.0]
    );
    assert_eq!(outcome.confusion().unwrap().counts(), [1, 1, 0, 1, 1, 0, 0, 0, 1]);
    assert_eq!(outcome.pooled_roc(2).unwrap().auc(), 1.0);

    assert_refused(Outcome::new(&labels, vec![]), "no splits");
    assert_refused(Outcome::new(&labels, vec![scored(&[0, 1], &[0.0; 5])]), "2 × 3");
    assert_refused(
        Outcome::new(&labels, vec![scored(&[0], &[0.0; 3]), scored(&[1], &[0.0; 3])]),
        "both positives",
    );
}

#[test]
fn all_routes_give_one_outcome() {
    let Clusters { values, labels, .. } = &Clusters::new(150, 10, 0);
    let gram = Clusters::new(150, 10, 0).gram();
    let run = |gram: &[f64], svm| cross_validate(gram, labels, Folds::stratified(5), svm).unwrap();
    let outcome = on_threads(1, || run(&gram, Svm::default()));
    assert!(outcome.eer() < 0.1 && outcome.accuracy() > 0.9 && outcome.capped_solvers() == 0);
    let splits = Folds::stratified(5).splits(labels).unwrap();
    assert_eq!(
        outcome,
        on_threads(3, || cross_validate(&gram, labels, &splits, Svm::default()).unwrap())
    );
    assert_eq!(run(&gram, Svm::default().with_max_iterations(2)).capped_solvers(), 15);

    let linear = cross_validate_linear(values, labels, &splits, LinearSvm::default()).unwrap();
    assert_close(&linear.splits()[0].scores, &outcome.splits()[0].scores, 0.03);
    for scale in [1e-30, 1e30] {
        let scaled = run(&Vec::from_iter(gram.iter().map(|k| k * scale)), Svm::default());
        assert_close(&scaled.splits()[0].scores, &outcome.splits()[0].scores, 5e-3);
    }
}

#[test]
fn handles_several_labels() {
    let data = Clusters::new(150, 10, 0);
    let tags = |item: &usize| [vec!["sea", "sky"], vec!["sky"], vec![]][item % 3].clone();
    let labels = Labels::from_name_lists(&Vec::from_iter(data.all.iter().map(tags)));
    let outcome =
        cross_validate(data.gram(), &labels, Folds::stratified(5), Svm::default()).unwrap();
    assert!(outcome.eer() < 0.1 && outcome.accuracy() > 0.9 && outcome.confusion().is_none());
}

#[test]
fn names_what_is_wrong_with_a_gram_matrix_or_split() {
    let data = Clusters::new(150, 10, 0);
    let run =
        |gram: &[f64]| cross_validate(gram, &data.labels, Folds::stratified(2), Svm::default());
    let nudged = |by: f64| {
        let mut gram = data.gram();
        gram[140 * 150 + 3] += by;
        gram
    };
    assert!(run(&nudged(1e-6)).is_ok());
    assert_refused(run(&nudged(0.01)), "not symmetric: entry (3, 140)");
    assert_refused(run(&nudged(f64::NAN)), "entry (140, 3) of the Gram matrix is NaN");
    assert_refused(run(&[1.0; 4]), "must be 150 × 150");
    let leaky = Split { train: vec![0, 1, 2], test: vec![2, 3] };
    assert_refused(
        cross_validate(data.gram(), &data.labels, leaky, Svm::default()),
        "item 2 is in both",
    );
    let short = cross_validate_linear(
        &data.values[1..],
        &data.labels,
        Folds::stratified(2),
        LinearSvm::default(),
    );
    assert_refused(short, "must be 150 × 10");
}
