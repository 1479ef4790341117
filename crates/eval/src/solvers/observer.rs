//! Progress and cancellation of the solvers.
//!
//! How many iterations a class needs is not known beforehand, so its progress is the larger of
//!
//! ```text
//! ln(first gap / gap) / ln(first gap / tolerance)   and   iterations / cap,
//! ```
//!
//! since the solver stops when either reaches 1, and the KKT gap falls about geometrically.

/// Watches an SVM or a ridge regression being trained, and may stop it. `()` ignores everything.
///
/// For an SVM, each class of each split counts for the same number of units, which are reported as
/// its solver closes in on the tolerance. For a regression, a unit is a split. Watching changes no
/// result.
///
/// ```
/// use std::sync::atomic::{AtomicBool, Ordering};
///
/// use setkern_eval::{Error, Labels, Observer, Precomputed, Svm};
///
/// struct Switch(AtomicBool);
///
/// impl Observer for Switch {
///     fn cancelled(&self) -> bool {
///         self.0.load(Ordering::Relaxed)
///     }
/// }
///
/// let kernel = Precomputed::new(&[1.0, 0.0, 0.0, 1.0], 2)?;
/// let labels = Labels::from_ids(&[0, 1]);
/// let switch = Switch(AtomicBool::new(false));
/// assert!(Svm::default().train_observed(&kernel, &labels, &[0, 1], &switch).is_ok());
///
/// switch.0.store(true, Ordering::Relaxed);
/// let stopped = Svm::default().train_observed(&kernel, &labels, &[0, 1], &switch);
/// assert_eq!(stopped, Err(Error::Cancelled));
/// # Ok::<(), Error>(())
/// ```
pub trait Observer: Sync {
    /// Work of `total` units begins. It is called at most once in a call.
    fn start(&self, _total: u64) {}

    /// `units` more are done. Called from any thread. In a call that succeeds they add up to the
    /// total.
    fn advance(&self, _units: u64) {}

    /// Return `true` to end the call with [`Error::Cancelled`](crate::Error::Cancelled), or a
    /// regression's error of that name. It is asked often and from any thread, so it should be quick.
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// Lets the observer of a kernel's long call watch an SVM or a regression too.
#[cfg(feature = "classifier")]
#[derive(Clone, Copy)]
pub struct Relay<'a> {
    observer: &'a dyn setkern_kernels::Observer,
    stage: Option<&'a str>,
}

#[cfg(feature = "classifier")]
impl<'a> Relay<'a> {
    /// Reports the training as a stage of its own.
    pub fn as_stage(stage: &'a str, observer: &'a dyn setkern_kernels::Observer) -> Self {
        Self { observer, stage: Some(stage) }
    }

    /// Reports nothing, for training within a stage that counts something else.
    pub fn only_cancelling(observer: &'a dyn setkern_kernels::Observer) -> Self {
        Self { observer, stage: None }
    }
}

#[cfg(feature = "classifier")]
impl Observer for Relay<'_> {
    fn start(&self, total: u64) {
        if let Some(stage) = self.stage {
            self.observer.start(stage, total);
        }
    }

    fn advance(&self, units: u64) {
        if self.stage.is_some() {
            self.observer.advance(units);
        }
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled()
    }
}

const UNITS_PER_CLASS: u64 = 100;

/// Tells `observer` that so many two-sided problems are to be solved.
pub(crate) fn announce(observer: &dyn Observer, problems: usize) {
    observer.start(UNITS_PER_CLASS * problems as u64);
}

/// Tells `observer` that so many problems were solved in one step.
#[cfg(feature = "classifier")]
pub(crate) fn complete(observer: &dyn Observer, problems: usize) {
    observer.advance(UNITS_PER_CLASS * problems as u64);
}

/// The observer asked to stop.
pub(crate) struct Cancelled;

/// One class's share of the progress.
pub(crate) struct Meter<'a> {
    observer: &'a dyn Observer,
    first_gap: Option<f64>,
    reported: u64,
}

impl<'a> Meter<'a> {
    pub fn new(observer: &'a dyn Observer) -> Self {
        Self { observer, first_gap: None, reported: 0 }
    }

    pub fn go_on(&self) -> Result<(), Cancelled> {
        if self.observer.cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// Reports a solver that has yet to stop. `spent` is the share of its cap that it has used.
    pub fn report(&mut self, gap: f64, tolerance: f64, spent: f64) {
        let first = *self.first_gap.get_or_insert(gap);
        let share = ((first / gap).ln() / (first / tolerance).ln()).max(spent);
        self.reach(((share * UNITS_PER_CLASS as f64) as u64).min(UNITS_PER_CLASS - 1));
    }

    pub fn finish(mut self) {
        self.reach(UNITS_PER_CLASS);
    }

    /// The gap may widen again, but progress never goes back.
    fn reach(&mut self, units: u64) {
        if units > self.reported {
            self.observer.advance(units - self.reported);
            self.reported = units;
        }
    }
}
