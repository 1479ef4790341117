//! Learning the weights of a sum's parts from the training items alone.
//!
//! Each part's matrix is centred on those items and divided by its spread, so that a weight is the
//! part's share of their variance. The weights start as the options give them. Then:
//!
//! 1. A part on which all items look the same gets 0.
//! 2. So does one whose alignment with the targets is what shuffled targets would give, while
//!    another's is far greater. If none stands out, the weights stay.
//! 3. The rest move halfway, and then all the way, to the weights under which the targets are
//!    [most likely](evidence). Each step is taken only if it lowers the leave-one-out error by more
//!    than twice the standard error of that gain.

mod evidence;
mod truth;

use faer::Mat;
use serde::{Deserialize, Serialize};
use setkern_kernels::Gram;
use setkern_pipeline::{Options, Run, Separate};

pub(crate) use truth::Truth;

use super::error::Result;
use crate::solvers::least_squares::spread;
use crate::{Observer, Relay};

/// A spread below this share of the own values is rounding noise.
const FLAT: f64 = 1e-6;
/// The standard deviations by which an alignment must exceed chance, and how many times greater
/// another's must be for a part to be dropped.
const CLEAR: f64 = 3.0;
/// The standard errors by which a step must lower the leave-one-out error.
const VISIBLE: f64 = 2.0;
/// A smaller share is not worth extracting the part's features for.
const LEAST_SHARE: f64 = 0.005;

/// One part of a kernel whose weights were learned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weight {
    /// The part, as [`Options::part_names`] has it.
    pub name: String,
    /// Its share of the training items' variance. The shares add up to 1.
    pub share: f64,
}

impl Weight {
    /// The mean of several splits' shares.
    pub(crate) fn means(options: &Options, shares: &[&[f64]]) -> Vec<Self> {
        let mean = |(part, name): (usize, String)| {
            let sum: f64 = shares.iter().map(|split| split[part]).sum();
            Self { name, share: sum / shares.len() as f64 }
        };
        let names = options.part_names().into_iter().filter(|_| !shares.is_empty());
        names.enumerate().map(mean).collect()
    }
}

/// What one training part chose, for each part of the kernel.
pub(crate) struct Weighing {
    pub(crate) shares: Vec<f64>,
    /// The factors of the parts' matrices that give those shares. They add up to 1.
    pub(crate) factors: Vec<f64>,
}

impl Weighing {
    /// `train` holds indices of `truth`, and `positions` says where each lies in `parts`.
    pub(crate) fn learn(
        options: &Options,
        parts: &Separate<'_>,
        truth: Truth<'_>,
        train: &[usize],
        positions: &[usize],
        run: Run<'_>,
    ) -> Result<Self> {
        let sample = truth.sample(train, options.seed.unwrap_or_default());
        let rows = Vec::from_iter(sample.iter().map(|&item| positions[item]));
        let grams = (0..options.parts.len()).map(|part| parts.among(part, &rows));
        let grams = grams.collect::<std::result::Result<Vec<_>, _>>()?;
        let given = Vec::from_iter(options.parts.iter().map(|part| part.weight.unwrap_or(1.0)));
        Self::of(&grams, &truth.targets(&sample), &given, &Relay::only_cancelling(run.monitor))
    }

    fn of(
        grams: &[Gram],
        targets: &Mat<f64>,
        given: &[f64],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (kernels, spreads): (Vec<_>, Vec<_>) = grams.iter().map(standardised).unzip();
        let useful = given
            .iter()
            .zip(&spreads)
            .map(|(&given, &spread)| if spread > 0.0 { given } else { 0.0 });
        let Some(mut shares) = normalised(useful) else {
            let shares = normalised(given.iter().copied()).unwrap_or_default();
            return Ok(Self { factors: shares.clone(), shares });
        };

        let alike = targets * targets.transpose();
        let score = |(kernel, &share)| if share > 0.0 { alignment(kernel, &alike) } else { 0.0 };
        let scores = Vec::from_iter(kernels.iter().zip(&shares).map(score));
        let best = scores.iter().copied().fold(0.0, f64::max);
        if best > CLEAR {
            let kept = |(&share, &score): (&f64, &f64)| {
                if score > CLEAR.min(best / CLEAR) { share } else { 0.0 }
            };
            shares = normalised(shares.iter().zip(&scores).map(kept)).unwrap_or(shares);
            if shares.iter().filter(|&&share| share > 0.0).count() > 1 {
                shares = improved(&kernels, targets, shares, observer)?;
            }
        }
        let factor =
            |(&share, &spread): (&f64, &f64)| if share > 0.0 { share / spread } else { 0.0 };
        let factors = normalised(shares.iter().zip(&spreads).map(factor)).unwrap_or_default();
        Ok(Self { shares, factors })
    }
}

/// Step 3. An indefinite part may leave no likelihood to go by, and then the shares stay.
fn improved(
    kernels: &[Mat<f64>],
    targets: &Mat<f64>,
    start: Vec<f64>,
    observer: &dyn Observer,
) -> Result<Vec<f64>> {
    let errors = |shares: &[f64]| evidence::left_out_errors(kernels, shares, targets, observer);
    let likeliest = normalised(evidence::likeliest(kernels, &start, targets, observer)?);
    let Some((goal, mut least)) = likeliest.zip(errors(&start)?) else { return Ok(start) };
    let mut best = start.clone();
    for step in [0.5, 1.0] {
        let between = start.iter().zip(&goal).map(|(from, to)| from + step * (to - from));
        if let Some(shares) =
            normalised(between.map(|share| if share < LEAST_SHARE { 0.0 } else { share }))
            && let Some(errors) = errors(&shares)?
            && is_visibly_less(&errors, &least)
        {
            (best, least) = (shares, errors);
        }
    }
    Ok(best)
}

fn is_visibly_less(errors: &[f64], than: &[f64]) -> bool {
    let gains = Vec::from_iter(than.iter().zip(errors).map(|(old, new)| old - new));
    let count = gains.len() as f64;
    let mean = gains.iter().sum::<f64>() / count;
    let variance = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
    mean > VISIBLE * (variance / count).sqrt()
}

/// The values over their sum, unless that is 0.
fn normalised(values: impl IntoIterator<Item = f64>) -> Option<Vec<f64>> {
    let values = Vec::from_iter(values);
    let sum: f64 = values.iter().sum();
    (sum > 0.0 && sum.is_finite()).then(|| values.iter().map(|value| value / sum).collect())
}

/// The centred matrix over its spread, and that spread; zeros if the part is flat.
fn standardised(gram: &Gram) -> (Mat<f64>, f64) {
    let n = gram.rows();
    let spread = spread(gram, &Vec::from_iter(0..n));
    if spread <= FLAT * gram.own_values().iter().map(|own| own.abs()).sum::<f64>() / n as f64 {
        return (Mat::zeros(n, n), 0.0);
    }
    let means = Vec::from_iter((0..n).map(|i| gram.row(i).iter().sum::<f64>() / n as f64));
    let mean = means.iter().sum::<f64>() / n as f64;
    (Mat::from_fn(n, n, |i, j| (gram[(j, i)] - means[i] - means[j] + mean) / spread), spread)
}

/// The correlation of two matrices over pairs of different items, times the root of the number of
/// pairs. Under shuffled targets that has a mean of 0 and a standard deviation of about 1.
fn alignment(kernel: &Mat<f64>, alike: &Mat<f64>) -> f64 {
    let n = kernel.nrows();
    let pairs = || (0..n).flat_map(|j| (j + 1..n).map(move |i| [kernel[(i, j)], alike[(i, j)]]));
    let count = (n * (n - 1) / 2) as f64;
    let means = pairs().fold([0.0; 2], |[a, b], [x, y]| [a + x / count, b + y / count]);
    let centred = pairs().map(|[x, y]| [x - means[0], y - means[1]]);
    let [xx, yy, xy] =
        centred.fold([0.0; 3], |[xx, yy, xy], [x, y]| [xx + x * x, yy + y * y, xy + x * y]);
    // With one item a class, all pairs are equally unlike.
    if xx.min(yy) > 1e-18 * count { xy * (count / (xx * yy)).sqrt() } else { 0.0 }
}
