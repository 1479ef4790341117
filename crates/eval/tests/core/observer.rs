//! Progress and cancellation, of both solvers.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use setkern_eval::{Error, Folds, Kernel, LinearSvm, Observer, Precomputed, Svm};

use crate::clusters::Clusters;
use crate::on_threads;

/// Records what it is told, and cancels once it has been asked `patience` times.
#[derive(Default)]
struct Log {
    totals: Mutex<Vec<u64>>,
    steps: Mutex<Vec<u64>>,
    asked: AtomicU64,
    patience: Option<u64>,
}

impl Observer for Log {
    fn start(&self, total: u64) {
        self.totals.lock().unwrap().push(total);
    }

    fn advance(&self, units: u64) {
        self.steps.lock().unwrap().push(units);
    }

    fn cancelled(&self) -> bool {
        let before = self.asked.fetch_add(1, Relaxed);
        self.patience.is_some_and(|patience| before >= patience)
    }
}

/// Runs `call`, and checks that it reported one total and reached it in at least so many steps.
#[track_caller]
fn watched<T>(steps: usize, call: impl FnOnce(&Log) -> Result<T, Error>) -> T {
    let log = Log::default();
    let result = call(&log).unwrap();
    let taken = log.steps.into_inner().unwrap();
    assert_eq!(log.totals.into_inner().unwrap(), [taken.iter().sum::<u64>()]);
    assert!(taken.len() >= steps, "{taken:?}");
    result
}

#[test]
fn progress_comes_within_a_class_adds_up_and_changes_no_result() {
    let data = Clusters::new(150, 8, 0);
    let Clusters { labels, all, .. } = &data;
    let gram = data.gram();
    let kernel = Precomputed::new(&gram, 150).unwrap();
    let vectors = data.vectors();
    let folds = || Folds::stratified(4);

    let svm = Svm::default();
    let model = watched(2 * 3, |log| svm.train_observed(&kernel, labels, all, log));
    assert_eq!(model, svm.train(&kernel, labels, all).unwrap());
    let outcome = watched(2 * 12, |log| svm.evaluate_observed(&kernel, labels, folds(), log));
    assert_eq!(outcome, svm.evaluate(&kernel, labels, folds()).unwrap());

    let svm = LinearSvm::default();
    let model = watched(2 * 3, |log| svm.train_observed(vectors, labels, all, log));
    assert_eq!(model, svm.train(vectors, labels, all).unwrap());
    let outcome = watched(2 * 12, |log| svm.evaluate_observed(vectors, labels, folds(), log));
    assert_eq!(outcome, svm.evaluate(vectors, labels, folds()).unwrap());
}

#[test]
fn capped_and_one_sided_classes_reach_the_total_too() {
    let data = Clusters::new(60, 8, 0);
    let gram = data.gram();
    let kernel = Precomputed::new(&gram, 60).unwrap();
    let two_classes = Vec::from_iter((0..60).filter(|item| item % 3 != 0));
    let svm = Svm::default().with_max_iterations(2);
    watched(3, |log| svm.train_observed(&kernel, &data.labels, &two_classes, log));
    let svm = LinearSvm::default().with_max_iterations(2);
    watched(3, |log| svm.train_observed(data.vectors(), &data.labels, &two_classes, log));
}

/// Counts the values that are read.
struct Counted<'a>(Precomputed<'a>, AtomicU64);

impl Kernel for Counted<'_> {
    fn items(&self) -> usize {
        self.0.items()
    }

    fn value(&self, i: usize, j: usize) -> f64 {
        self.1.fetch_add(1, Relaxed);
        self.0.value(i, j)
    }
}

/// With no cap, a huge cost and classes that overlap, neither solver would ever end by itself.
#[test]
fn cancelling_stops_a_solver_in_the_middle_of_a_class() {
    let data = Clusters::new(300, 2, 0);
    let Clusters { labels, all, .. } = &data;
    let gram = data.gram();
    let kernel = Counted(Precomputed::new(&gram, 300).unwrap(), AtomicU64::new(0));
    let smo = Svm::new(1e15).unwrap().with_max_iterations(u64::MAX);
    let linear = LinearSvm::new(1e15).unwrap().with_max_iterations(u64::MAX);
    let impatient = || Log { patience: Some(5), ..Log::default() };
    let stopped = Some(Error::Cancelled);

    let log = impatient();
    assert_eq!(on_threads(1, || smo.train_observed(&kernel, labels, all, &log)).err(), stopped);
    // At most 50 iterations, of two rows each, pass between questions.
    assert!(kernel.1.load(Relaxed) <= 5 * 50 * 2 * 300);
    assert_eq!(log.asked.load(Relaxed), 6);

    let folds = || Folds::stratified(3);
    let vectors = data.vectors();
    assert_eq!(smo.evaluate_observed(&kernel, labels, folds(), &impatient()).err(), stopped);
    assert_eq!(linear.train_observed(vectors, labels, all, &impatient()).err(), stopped);
    assert_eq!(linear.evaluate_observed(vectors, labels, folds(), &impatient()).err(), stopped);
}
