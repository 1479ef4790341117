//! The least-squares SVM, for all classes at once.
//!
//! With targets y = ±1, it minimises ½ β′Kβ + Σᵢ (yᵢ − f(xᵢ))² / 2λ, where f(x) = Σ βᵢ k(xᵢ, x) + b. So
//!
//! ```text
//! (K + λI) β + b = y,   Σ βᵢ = 0,
//! ```
//!
//! and one Cholesky factor serves every class. λ is the training items' [`spread`] over the cost,
//! so that neither the kernel's scale nor a constant added to it changes what a cost means.

use faer::Mat;
use setkern_kernels::Gram;

use crate::regression::Error;
use crate::regression::cholesky::Symmetric;
use crate::{Labels, Observer, Status, Stop, SvmModel};

/// The mean squared distance of some items from their centroid, in the kernel's feature space.
pub(crate) fn spread(gram: &Gram, items: &[usize]) -> f64 {
    let count = items.len() as f64;
    let excess =
        |&i: &usize| gram[(i, i)] - items.iter().map(|&j| gram[(i, j)]).sum::<f64>() / count;
    items.iter().map(excess).sum::<f64>() / count
}

/// Trains on the items `train` of a square matrix. `None` if that is too far from positive
/// semidefinite.
pub(crate) fn solve(
    gram: &Gram,
    cost: f64,
    labels: &Labels,
    train: &[usize],
    observer: &dyn Observer,
) -> Result<Option<SvmModel>, Error> {
    let n = train.len();
    let classes = labels.classes().len();
    let own = train.iter().map(|&i| gram[(i, i)].abs()).sum::<f64>() / n as f64;
    // The floor keeps a constant kernel, and rounding errors, from making the equations singular.
    let lambda = if own > 0.0 { (spread(gram, train) / cost).max(1e-6 * own) } else { 1.0 };
    let mut matrix = Symmetric::zeros(n);
    matrix.for_each_column(|j, column| {
        column.iter_mut().zip(&train[j..]).for_each(|(entry, &i)| *entry = gram[(train[j], i)]);
    });
    let Some(factor) = matrix.factor(lambda, observer)? else { return Ok(None) };

    // The last column is all ones, for the bias.
    let target = |t: usize, class: usize| {
        if class == classes || labels.has(train[t], class) { 1.0 } else { -1.0 }
    };
    let mut solved = Mat::from_fn(n, classes + 1, target);
    factor.solve_in_place(solved.as_mut());
    let ones = solved.col_as_slice(classes);
    let mut coefficients = Vec::new();
    let mut biases = Vec::new();
    let mut statuses = Vec::new();
    for class in 0..classes {
        let column = solved.col_as_slice(class);
        let bias = column.iter().sum::<f64>() / ones.iter().sum::<f64>();
        coefficients.extend(column.iter().zip(ones).map(|(value, one)| value - bias * one));
        let gain: f64 = (0..n).map(|t| target(t, class) * coefficients[class * n + t]).sum();
        let is_one_sided = (1..n).all(|t| target(t, class) == target(0, class));
        biases.push(bias);
        statuses.push(Status {
            stop: if is_one_sided { Stop::OneSided } else { Stop::Converged },
            iterations: 0,
            objective: -gain / 2.0,
            kkt_gap: 0.0,
            duality_gap: 0.0,
        });
    }
    Ok(Some(SvmModel::from_parts(train.to_vec(), coefficients, biases, statuses)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solution_meets_its_equations_whatever_the_scale_and_offset() {
        let place = |i: usize| (i * i % 17) as f64 / 4.0;
        let gram = |scale: f64, offset: f64| {
            let value =
                |at: usize| offset + scale * (-(place(at / 20) - place(at % 20)).powi(2)).exp();
            Gram::from_square(20, (0..400).map(value).collect()).unwrap()
        };
        let labels = Labels::from_ids(&Vec::from_iter((0..20).map(|i| i % 3)));
        let train = Vec::from_iter((3..20).rev());
        let scores = |gram: &Gram| {
            let model = solve(gram, 10.0, &labels, &train, &()).unwrap().unwrap();
            let scores = model.decision_values_batch(gram.select(&train, &train).values(), 17);
            (scores.unwrap(), model)
        };
        let plain = gram(1.0, 0.0);
        let (values, model) = scores(&plain);
        let lambda = spread(&plain, &train) / 10.0;
        for (class, betas) in model.coefficients().chunks(17).enumerate() {
            assert!(betas.iter().sum::<f64>().abs() < 1e-9);
            for (t, beta) in betas.iter().enumerate() {
                let target = if labels.has(train[t], class) { 1.0 } else { -1.0 };
                assert!((target - values[3 * t + class] - lambda * beta).abs() < 1e-9);
            }
        }
        let moved = scores(&gram(50.0, 7.0)).0;
        assert!(values.iter().zip(moved).all(|(a, b)| (a - b).abs() < 1e-8));
    }
}
