//! The linear SVM: its options, and one-versus-all training.

mod descent;
mod model;
mod vectors;

pub use model::LinearModel;
pub use vectors::Vectors;

use crate::error::{Error, positive};
use crate::labels::Labels;
use crate::solvers::margin::{ClassWeights, check_training, one_versus_all};
use crate::solvers::observer::{Observer, announce};
use vectors::Centred;

/// A linear C-SVM, trained by dual coordinate descent (Hsieh and others, 2008).
///
/// It solves the same problem as [`Svm`](crate::Svm) on the vectors' dot products, hinge loss and
/// unpenalised bias included, but needs no Gram matrix and no copy of the vectors. The defaults
/// are cost 10, tolerance 0.01, equal weights, shrinking and seed 0.
///
/// ```
/// use setkern_eval::{Labels, LinearSvm, Vectors};
///
/// let vectors = Vectors::new(&[0.0, 0.0, 0.0, 1.0, 2.0, 0.0, 2.0, 1.0], 2)?;
/// let model = LinearSvm::default().train(vectors, &Labels::from_ids(&[0, 0, 1, 1]), &[0, 1, 2, 3])?;
/// let scores = model.decision_values(&[3.0, 0.5])?;
/// assert!((scores[1] - 2.0).abs() < 0.1);
/// # Ok::<(), setkern_eval::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LinearSvm {
    cost: f64,
    tolerance: f64,
    weights: ClassWeights,
    max_iterations: Option<u64>,
    shrinking: bool,
    seed: u64,
}

impl Default for LinearSvm {
    fn default() -> Self {
        Self {
            cost: 10.0,
            tolerance: 1e-2,
            weights: ClassWeights::Equal,
            max_iterations: None,
            shrinking: true,
            seed: 0,
        }
    }
}

impl LinearSvm {
    /// The defaults with another cost C, the price of a unit of margin violation.
    pub fn new(cost: f64) -> Result<Self, Error> {
        Ok(Self { cost: positive("the cost", cost)?, ..Self::default() })
    }

    /// Sets the KKT gap at which the solver stops. Single precision limits it to about 10⁻⁵.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        Ok(Self { tolerance: positive("the tolerance", tolerance)?, ..self })
    }

    /// Sets the factors on the cost of a class and of the rest.
    pub fn with_weights(self, weights: ClassWeights) -> Result<Self, Error> {
        Ok(Self { weights: weights.checked()?, ..self })
    }

    /// Sets the number of visits to items after which a class's solver gives up at the end of its
    /// pass. The default is 1,000 for each training item, and at least ten million.
    #[must_use]
    pub fn with_max_iterations(self, max_iterations: u64) -> Self {
        Self { max_iterations: Some(max_iterations), ..self }
    }

    /// Sets whether items that look settled are set aside until a final check.
    #[must_use]
    pub fn with_shrinking(self, shrinking: bool) -> Self {
        Self { shrinking, ..self }
    }

    /// Seeds the order in which items are visited.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The cost C.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// Trains each class against the rest, in parallel, on the items listed in `train`.
    ///
    /// `labels` covers all the vectors. A visit to an item takes time linear in the dimension.
    pub fn train(
        &self,
        vectors: Vectors<'_>,
        labels: &Labels,
        train: &[usize],
    ) -> Result<LinearModel, Error> {
        self.train_observed(vectors, labels, train, &())
    }

    /// Like [`train`](Self::train), with progress and cancellation.
    pub fn train_observed(
        &self,
        vectors: Vectors<'_>,
        labels: &Labels,
        train: &[usize],
        observer: &dyn Observer,
    ) -> Result<LinearModel, Error> {
        announce(observer, labels.classes().len());
        self.solve(vectors, labels, train, observer)
    }

    /// Trains as a part of work that `observer` has been told of.
    pub(crate) fn solve(
        &self,
        vectors: Vectors<'_>,
        labels: &Labels,
        train: &[usize],
        observer: &dyn Observer,
    ) -> Result<LinearModel, Error> {
        check_training(labels, vectors.len(), train)?;
        let data = Centred::new(vectors, train);
        let solutions = one_versus_all(
            labels,
            train,
            self.cost,
            self.weights,
            vectors.dim(),
            observer,
            |problem, meter| descent::solve(self, &data, problem, meter),
        )?;
        LinearModel::from_parts(
            solutions.iter().flat_map(|s| &s.weights).copied().collect(),
            solutions.iter().map(|s| s.bias).collect(),
            solutions.iter().map(|s| s.status).collect(),
        )
    }
}
