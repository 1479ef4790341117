//! The soft-margin problem that both solvers solve, for one class against the rest.
//!
//! With targets yᵢ = ±1, costs Cᵢ and signed coefficients βᵢ = yᵢαᵢ, the dual of the C-SVM is
//!
//! ```text
//! minimise ½ βᵀKβ − yᵀβ   subject to   Σ βᵢ = 0,   0 ≤ yᵢβᵢ ≤ Cᵢ,
//! ```
//!
//! and the decision value is f(x) = Σ βᵢ k(xᵢ, x) + b. Call r = y − Kβ the residual. β is optimal
//! when no coefficient that can rise has a larger residual than one that can fall; the *KKT gap*
//! is the largest such excess, and the bias b lies between those two groups of residuals.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, in_range, length, positive};
use crate::labels::Labels;
use crate::solvers::observer::{Cancelled, Meter, Observer};

/// Factors on the cost of the two sides of each one-versus-all problem.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum ClassWeights {
    /// Every item has the same cost.
    #[default]
    Equal,
    /// A side with m of the n training items has weight n / 2m, so both sides weigh the same.
    Balanced,
    /// The given weights.
    Fixed {
        /// For items in the class.
        positive: f64,
        /// For the rest.
        negative: f64,
    },
}

impl ClassWeights {
    pub(crate) fn checked(self) -> Result<Self, Error> {
        if let Self::Fixed { positive: inside, negative: outside } = self {
            positive("a class weight", inside)?;
            positive("a class weight", outside)?;
        }
        Ok(self)
    }
}

/// Why a solver stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// The KKT conditions hold within the tolerance.
    Converged,
    /// It ran out of iterations. The model is usable, but not optimal.
    IterationCap,
    /// The training items were all in the class, or all outside it. Nothing was solved, and the
    /// decision value is the constant +1 or −1.
    OneSided,
}

/// How one class's solver ended.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// Why it stopped.
    pub stop: Stop,
    /// Pairs updated by SMO, or coordinates visited by the linear solver.
    pub iterations: u64,
    /// The dual objective ½ βᵀKβ − Σ |βᵢ|, which is minimised, so it is negative.
    pub objective: f64,
    /// The largest violation of the optimality conditions, in units of the decision value.
    pub kkt_gap: f64,
    /// The primal objective plus [`Status::objective`]: 0 at the optimum. It bounds the distance
    /// from the optimum if the kernel is positive semi-definite.
    pub duality_gap: f64,
}

/// One class against the rest: the target of each training item and the bounds on its β.
pub(crate) struct Problem {
    pub targets: Vec<f64>,
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

/// A trained class. The weights are over the training items for SMO, else over the coordinates.
pub(crate) struct Solution<T> {
    pub weights: Vec<T>,
    pub bias: f64,
    pub status: Status,
}

impl<T: Clone + Default> Solution<T> {
    /// The solution for training items that are all on one side.
    fn constant(bias: f64, width: usize) -> Self {
        let status = Status {
            stop: Stop::OneSided,
            iterations: 0,
            objective: 0.0,
            kkt_gap: 0.0,
            duality_gap: 0.0,
        };
        Self { weights: vec![T::default(); width], bias, status }
    }
}

impl Problem {
    fn new(members: &[bool], cost: f64, weights: ClassWeights) -> Self {
        let (all, inside) = (members.len() as f64, members.iter().filter(|&&m| m).count() as f64);
        let (positive, negative) = match weights {
            ClassWeights::Equal => (1.0, 1.0),
            ClassWeights::Balanced => (0.5 * all / inside, 0.5 * all / (all - inside)),
            ClassWeights::Fixed { positive, negative } => (positive, negative),
        };
        let by_side = |yes, no| members.iter().map(|&m| if m { yes } else { no }).collect();
        Self {
            targets: by_side(1.0, -1.0),
            lower: by_side(0.0, -cost * negative),
            upper: by_side(cost * positive, 0.0),
        }
    }

    /// The largest residual of a coefficient that can rise, and the smallest of one that can fall.
    pub fn extremes(&self, beta: &[f64], residuals: &[f64]) -> (f64, f64) {
        let (mut top, mut bottom) = (f64::NEG_INFINITY, f64::INFINITY);
        for (t, (&beta, &residual)) in beta.iter().zip(residuals).enumerate() {
            if beta < self.upper[t] {
                top = top.max(residual);
            }
            if beta > self.lower[t] {
                bottom = bottom.min(residual);
            }
        }
        (top, bottom)
    }

    /// Measures a solution, given its up-to-date residuals.
    pub fn status(
        &self,
        stop: Stop,
        iterations: u64,
        beta: &[f64],
        residuals: &[f64],
        bias: f64,
    ) -> Status {
        let (mut objective, mut duality_gap) = (0.0, 0.0);
        for (t, (&beta, &residual)) in beta.iter().zip(residuals).enumerate() {
            objective -= 0.5 * beta * (self.targets[t] + residual);
            let excess = residual - bias;
            duality_gap +=
                excess * (if excess > 0.0 { self.upper[t] } else { self.lower[t] } - beta);
        }
        let (top, bottom) = self.extremes(beta, residuals);
        Status { stop, iterations, objective, kkt_gap: (top - bottom).max(0.0), duality_gap }
    }
}

/// Checks that `labels` describe `items` items, and that `train` picks some of them.
pub(crate) fn check_training(labels: &Labels, items: usize, train: &[usize]) -> Result<(), Error> {
    length("labels", items, labels.len())?;
    in_range("item", train, items)?;
    if train.is_empty() {
        return Err(Error::Empty("training items"));
    }
    labels.check_contrast()
}

/// Solves every class against the rest, in parallel. A solution has `width` weights.
pub(crate) fn one_versus_all<T: Clone + Default + Send>(
    labels: &Labels,
    train: &[usize],
    cost: f64,
    weights: ClassWeights,
    width: usize,
    observer: &dyn Observer,
    solve: impl Fn(&Problem, &mut Meter<'_>) -> Result<Solution<T>, Cancelled> + Sync,
) -> Result<Vec<Solution<T>>, Error> {
    let solve_class = |class: usize| {
        let mut meter = Meter::new(observer);
        meter.go_on()?;
        let members: Vec<bool> = train.iter().map(|&item| labels.has(item, class)).collect();
        let solution = if members.contains(&true) && members.contains(&false) {
            solve(&Problem::new(&members, cost, weights), &mut meter)?
        } else {
            Solution::constant(if members.contains(&true) { 1.0 } else { -1.0 }, width)
        };
        meter.finish();
        Ok(solution)
    };
    let classes = (0..labels.classes().len()).into_par_iter().with_max_len(1);
    let solutions: Result<Vec<_>, Cancelled> = classes.map(solve_class).collect();
    let solutions = solutions.map_err(|Cancelled| Error::Cancelled)?;
    match solutions
        .iter()
        .position(|s| !(s.bias + s.status.objective + s.status.duality_gap).is_finite())
    {
        Some(class) => Err(Error::Overflow { class: labels.classes()[class].clone() }),
        None => Ok(solutions),
    }
}

/// Checks a stored model's biases and statuses against each other.
pub(crate) fn check_classes(biases: &[f64], statuses: &[Status]) -> Result<(), Error> {
    if biases.is_empty() {
        return Err(Error::Empty("classes in the model"));
    }
    crate::error::finite_matrix("the biases", biases, biases.len(), 1)?;
    length("solver statuses", biases.len(), statuses.len())
}

/// The dot product in `f64`, summed in an order that is the same on every machine.
pub(crate) fn dot<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane].into() * b[lane].into();
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| a.into() * b.into());
    sums.into_iter().chain(rest).sum()
}
