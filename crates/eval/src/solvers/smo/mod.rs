//! The kernel SVM: its options, and one-versus-all training.

mod active;
mod model;
mod scan;
mod solver;

pub use model::SvmModel;

use crate::error::{Error, positive};
use crate::labels::Labels;
use crate::solvers::kernel::Kernel;
use crate::solvers::margin::{ClassWeights, check_training, one_versus_all};
use crate::solvers::observer::{Observer, announce};

/// A C-SVM, trained by sequential minimal optimisation with second-order working-set selection
/// (Fan, Chen and Lin, 2005).
///
/// The defaults are cost 10, tolerance 10⁻³, equal weights, shrinking, and at most ten million
/// iterations a class. On an indefinite kernel it ends at a stationary point.
///
/// ```
/// use setkern_eval::{Labels, Precomputed, Svm};
///
/// // The linear kernel of five points on a line. The last is left out of training.
/// let x = [-2.0, -1.0, 1.0, 2.0, 3.0];
/// let gram: Vec<f64> = x.iter().flat_map(|a| x.iter().map(move |b| a * b)).collect();
/// let kernel = Precomputed::new(&gram, 5)?;
/// let model = Svm::new(100.0)?.train(&kernel, &Labels::from_ids(&[0, 0, 1, 1, 1]), &[0, 1, 2, 3])?;
///
/// // The margin runs from −1 to 1, so the second class's decision value is x itself.
/// assert!((model.score(&kernel, &[4])?[1] - 3.0).abs() < 0.05);
/// # Ok::<(), setkern_eval::Error>(())
/// ```
///
/// # Errors
/// It refuses a cost or a tolerance that is not positive and finite, labels that do not cover the
/// kernel's items, and a training item that does not exist.
///
/// # Cost
/// An iteration takes time linear in the training items. The kernel is read as it is needed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Svm {
    cost: f64,
    tolerance: f64,
    weights: ClassWeights,
    max_iterations: u64,
    shrinking: bool,
}

impl Default for Svm {
    fn default() -> Self {
        Self {
            cost: 10.0,
            tolerance: 1e-3,
            weights: ClassWeights::Equal,
            max_iterations: 10_000_000,
            shrinking: true,
        }
    }
}

impl Svm {
    /// The defaults with another cost C, the price of a unit of margin violation.
    pub fn new(cost: f64) -> Result<Self, Error> {
        Ok(Self { cost: positive("the cost", cost)?, ..Self::default() })
    }

    /// Sets the KKT gap at which the solver stops.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        Ok(Self { tolerance: positive("the tolerance", tolerance)?, ..self })
    }

    /// Sets the factors on the cost of a class and of the rest.
    pub fn with_weights(self, weights: ClassWeights) -> Result<Self, Error> {
        Ok(Self { weights: weights.checked()?, ..self })
    }

    /// Sets the number of pair updates after which a class's solver gives up.
    #[must_use]
    pub fn with_max_iterations(self, max_iterations: u64) -> Self {
        Self { max_iterations, ..self }
    }

    /// Sets whether items that look settled are set aside until a final check.
    #[must_use]
    pub fn with_shrinking(self, shrinking: bool) -> Self {
        Self { shrinking, ..self }
    }

    /// The cost C.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// Trains each class against the rest, in parallel, on the items listed in `train`.
    ///
    /// `labels` covers all the kernel's items. An iteration takes time linear in `train.len()`.
    pub fn train(
        &self,
        kernel: &impl Kernel,
        labels: &Labels,
        train: &[usize],
    ) -> Result<SvmModel, Error> {
        self.train_observed(kernel, labels, train, &())
    }

    /// Like [`train`](Self::train), with progress and cancellation.
    pub fn train_observed(
        &self,
        kernel: &impl Kernel,
        labels: &Labels,
        train: &[usize],
        observer: &dyn Observer,
    ) -> Result<SvmModel, Error> {
        announce(observer, labels.classes().len());
        self.solve(kernel, labels, train, observer)
    }

    /// Trains as a part of work that `observer` has been told of.
    pub(crate) fn solve(
        &self,
        kernel: &impl Kernel,
        labels: &Labels,
        train: &[usize],
        observer: &dyn Observer,
    ) -> Result<SvmModel, Error> {
        check_training(labels, kernel.items(), train)?;
        // Scaling the kernel by s is scaling the cost, the coefficients and the objective by s.
        let scale = positive("the scale", kernel.scale())?;
        let cost = positive("the cost times the scale", self.cost * scale)?;
        let diagonal: Vec<f64> = train.iter().map(|&item| kernel.value(item, item)).collect();
        let solutions = one_versus_all(
            labels,
            train,
            cost,
            self.weights,
            train.len(),
            observer,
            |problem, meter| {
                let mut solution = solver::solve(self, kernel, train, &diagonal, problem, meter)?;
                solution.status.objective /= scale;
                solution.status.duality_gap /= scale;
                Ok(solution)
            },
        )?;
        SvmModel::from_solutions(train, &solutions)
    }
}
