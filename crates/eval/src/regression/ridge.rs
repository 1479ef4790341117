//! Training, and testing on splits.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::dual::Dual;
use super::error::{Error, Result};
use super::inputs::{Centred, Form, Inputs, centred};
use super::lambda::{self, PILOT, Solved, System};
use super::primal::Primal;
use super::{Outcome, PredictedSplit, RidgeModel};
use crate::error::{in_range, length, positive};
use crate::{Observer, Split};

/// Sums of squared targets below this magnitude stay finite.
const LARGEST_TARGET: f64 = 1e100;

/// Kernel ridge regression with an unpenalised bias.
///
/// By default λ is chosen in steps of √10, up to 1,000 times the mean diagonal of the centred Gram
/// matrix and down to where rounding would show: 2 · 10⁻¹² √n times the mean diagonal, for n
/// training items. That whole range is scanned on at most 1,024 of them. From the best λ there, the
/// search walks up or down on all of them while the leave-one-out error, averaged over at most
/// 2,048, keeps falling. On an indefinite matrix it takes only a λ that outweighs the negative
/// eigenvalues.
///
/// A λ costs n³/3 operations, and three to five are usual. Training holds
/// about 8n² bytes. With vectors of d < n values, d takes the place of n, after n d² operations
/// for their covariance.
///
/// ```
/// use setkern_eval::regression::{Inputs, Ridge};
///
/// let x = [0.0, 1.0, 2.0, 3.0, 4.0];
/// let targets = [7.0, 9.0, 11.0, 13.0, 15.0];
/// let model = Ridge::default().train(Inputs::vectors(&x, 1)?, &targets, &[0, 1, 2, 3, 4])?;
/// assert!((model.predict(&[10.0])?[0] - 27.0).abs() < 1e-6);
/// # Ok::<(), setkern_eval::regression::Error>(())
/// ```
///
/// # Errors
/// Training refuses a list of targets of the wrong length, a training target that is not finite,
/// an item out of range and an empty training part. A given λ that leaves the matrix indefinite is
/// [`Error::Indefinite`].
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Ridge {
    lambda: Option<f64>,
}

fn check_targets(inputs: Inputs<'_>, targets: &[f64], items: &[usize]) -> Result<()> {
    length("targets, one for each item", inputs.items(), targets.len())?;
    in_range("item", items, targets.len())?;
    items.iter().try_for_each(|&item| check_target(item, targets[item]))
}

pub(crate) fn check_target(item: usize, value: f64) -> Result<()> {
    if value.abs() <= LARGEST_TARGET { Ok(()) } else { Err(Error::Target { item, value }) }
}

fn picked<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| values[index]).collect()
}

impl Ridge {
    /// Fixes λ, which is added to the diagonal of the Gram matrix as it stands.
    pub fn with_lambda(self, lambda: f64) -> Result<Self> {
        Ok(Self { lambda: Some(positive("lambda", lambda)?) })
    }

    /// Trains on the items `train`. There is a target for each item of `inputs`.
    pub fn train(
        &self,
        inputs: Inputs<'_>,
        targets: &[f64],
        train: &[usize],
    ) -> Result<RidgeModel> {
        self.train_observed(inputs, targets, train, &())
    }

    /// [`train`](Self::train), which stops within a fraction of a factorisation when cancelled.
    /// It reports no progress.
    pub fn train_observed(
        &self,
        inputs: Inputs<'_>,
        targets: &[f64],
        train: &[usize],
        observer: &dyn Observer,
    ) -> Result<RidgeModel> {
        check_targets(inputs, targets, train)?;
        if train.is_empty() {
            return Err(crate::Error::Empty("training items").into());
        }
        // In a shuffled order, both the first items and the last are a fair sample.
        let mut order: Vec<usize> = (0..train.len()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let items = picked(train, &order);
        let centred_targets = |items: &[usize]| centred(items.iter().map(|&item| targets[item]));
        let (mean, y) = centred_targets(&items);

        let solve = |system: &dyn System| match self.lambda {
            Some(lambda) => lambda::given(system, lambda, observer),
            None if items.len() <= PILOT => lambda::chosen(system, None, observer),
            None => {
                let few = &items[..PILOT];
                let (_, y) = centred_targets(few);
                let pilot = match inputs.0 {
                    Form::Gram(gram) => Dual::of_gram(&gram, few, &y).0,
                    Form::Vectors { values, dim } => {
                        Dual::of_vectors(&Centred::new(values, dim, few), &y, observer)?
                    }
                };
                lambda::chosen(system, Some(&pilot), observer)
            }
        };
        match inputs.0 {
            Form::Gram(gram) => {
                let (system, means) = Dual::of_gram(&gram, &items, &y);
                let Solved { lambda, solution, left_out } = solve(&system)?;
                // The αᵢ sum to 0 but for rounding, which large kernel values would magnify.
                let (_, alphas) = centred(solution.iter().copied());
                let mut back = vec![0; order.len()];
                order.iter().enumerate().for_each(|(shuffled, &given)| back[given] = shuffled);
                RidgeModel::through(
                    &picked(&means, &back),
                    mean,
                    picked(&alphas, &back),
                    lambda,
                    left_out,
                )
            }
            Form::Vectors { values, dim } => {
                let vectors = Centred::new(values, dim, &items);
                let primal = items.len() > dim;
                let Solved { lambda, solution, left_out } = if primal {
                    solve(&Primal::new(&vectors, &y, observer)?)?
                } else {
                    solve(&Dual::of_vectors(&vectors, &y, observer)?)?
                };
                let solution: Vec<f64> = solution.iter().copied().collect();
                let weights = if primal { solution } else { vectors.combination(&solution) };
                RidgeModel::through(&vectors.mean, mean, weights, lambda, left_out)
            }
        }
    }

    /// Trains and tests on each split, choosing λ anew on each training part.
    pub fn evaluate(
        &self,
        inputs: Inputs<'_>,
        targets: &[f64],
        splits: &[Split],
    ) -> Result<Outcome> {
        self.evaluate_observed(inputs, targets, splits, &())
    }

    /// [`evaluate`](Self::evaluate), reporting each finished split as a unit of progress.
    pub fn evaluate_observed(
        &self,
        inputs: Inputs<'_>,
        targets: &[f64],
        splits: &[Split],
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        if splits.is_empty() {
            return Err(crate::Error::Empty("splits").into());
        }
        for (index, split) in splits.iter().enumerate() {
            split.check(index, inputs.items())?;
            check_targets(inputs, targets, &split.test)?;
        }
        observer.start(splits.len() as u64);
        let tested = |Split { train, test }: &Split| {
            let model = self.train_observed(inputs, targets, train, observer)?;
            let predictions = model.predict_items(inputs, train, test)?;
            observer.advance(1);
            PredictedSplit::new(test, predictions, model.lambda(), targets)
        };
        // One split at a time, each on all threads, keeps the memory to that of one.
        Outcome::new(splits.iter().map(tested).collect::<Result<_>>()?)
    }
}
