//! How well a weighted sum of kernels explains the targets.
//!
//! Take each column of the targets Y for a Gaussian process with the covariance
//! K = Σ wₚKₚ + w₀I + 11′, whose last term stands for the bias. Its log-likelihood is stationary where
//!
//! ```text
//! tr(Y′K⁻¹KₚK⁻¹Y) = c · tr(K⁻¹Kₚ)
//! ```
//!
//! for c independent columns. Multiplying wₚ by the ratio of the two sides moves it there, and
//! keeps it positive.

use faer::Mat;

use crate::Observer;
use crate::regression::cholesky::Symmetric;
use crate::study::error::Result;

/// Few enough that weak parts fade and do not vanish.
const ROUNDS: usize = 12;
/// w₀ at the start, and in the leave-one-out error: the least-squares SVM's at its default cost.
const NOISE: f64 = 0.1;
const LEAST_NOISE: f64 = 1e-6;

/// K⁻¹, if K is positive definite.
fn inverse(
    kernels: &[Mat<f64>],
    weights: &[f64],
    noise: f64,
    observer: &dyn Observer,
) -> Result<Option<Mat<f64>>> {
    let n = kernels[0].nrows();
    let mut sum = Symmetric::zeros(n);
    sum.for_each_column(|j, column| {
        column.fill(1.0);
        for (kernel, weight) in kernels.iter().zip(weights) {
            let values = &kernel.col_as_slice(j)[j..];
            column.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
        }
    });
    Ok(sum.factor(noise, observer)?.map(|factor| {
        let mut inverse = Mat::identity(n, n);
        factor.solve_in_place(inverse.as_mut());
        inverse
    }))
}

fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    let column =
        |j| a.col_as_slice(j).iter().zip(b.col_as_slice(j)).map(|(a, b)| a * b).sum::<f64>();
    (0..a.ncols()).map(column).sum()
}

/// The weights after some rounds from `start`. The targets' columns are centred.
///
/// If a part fits them exactly, w₀ falls below the rounding errors of its matrix, and the rounds end there.
pub(super) fn likeliest(
    kernels: &[Mat<f64>],
    start: &[f64],
    targets: &Mat<f64>,
    observer: &dyn Observer,
) -> Result<Vec<f64>> {
    // c cancels once the targets are scaled so that the mean of an item's squares is 1.
    let scale = targets.nrows() as f64 / inner(targets, targets);
    let mut weights = start.to_vec();
    let mut noise = NOISE;
    for _ in 0..ROUNDS {
        let Some(inverse) = inverse(kernels, &weights, noise, observer)? else { break };
        let solved = &inverse * targets;
        let fitted = &solved * solved.transpose();
        for (weight, kernel) in weights.iter_mut().zip(kernels).filter(|entry| *entry.0 > 0.0) {
            *weight *= (scale * inner(&fitted, kernel) / inner(&inverse, kernel)).max(0.0);
        }
        let ratio = scale * inner(&solved, &solved) / inverse.diagonal().column_vector().sum();
        noise = (noise * ratio).max(LEAST_NOISE);
    }
    Ok(weights)
}

/// Each item's squared error under a ridge regression on the other items.
pub(super) fn left_out_errors(
    kernels: &[Mat<f64>],
    weights: &[f64],
    targets: &Mat<f64>,
    observer: &dyn Observer,
) -> Result<Option<Vec<f64>>> {
    Ok(inverse(kernels, weights, NOISE, observer)?.map(|inverse| {
        let solved = &inverse * targets;
        let error = |i: usize| solved.row(i).squared_norm_l2() / inverse[(i, i)].powi(2);
        (0..targets.nrows()).map(error).collect()
    }))
}
