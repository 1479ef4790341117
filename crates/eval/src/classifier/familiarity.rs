//! How well a new item fits the class that it is given, beside items that were held out in training.
//!
//! Two signs are used, since each misses what the other sees. The best decision value is low for an
//! item between classes, but an item far from everything gets only the biases, which may be high.
//! The cosine with the nearest member of the winning class is low for that one.
//!
//! Each sign becomes its rank among the held-out items, and the two ranks are multiplied. An item's
//! familiarity is the share of held-out items whose product is smaller. So it is about uniform on
//! items of the known classes, and 0 for one that is below all held-out items in either sign.

use serde::{Deserialize, Serialize};

use super::machine::Machine;
use crate::study::space::Space;
use crate::{Labels, best_class};

/// An item's best decision value, and its cosine with the nearest member of that class.
pub(super) type Signs = [f64; 2];

/// What a machine knows of its training items besides their coefficients.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Members {
    /// Which training item each support set is, and its classes.
    Support { items: Vec<usize>, classes: Vec<Vec<usize>> },
    /// A linear machine keeps no items, so each class's mean vector stands for them, at length 1.
    Centroids(Vec<f32>),
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

fn length(vector: &[f32]) -> f64 {
    dot(vector, vector).sqrt().max(f64::MIN_POSITIVE)
}

impl Members {
    pub(super) fn of(
        machine: &Machine,
        space: &Space<'_>,
        labels: &Labels,
        train: &[usize],
    ) -> Self {
        let Space::Vectors(values, dim) = space else {
            let items = machine.support().to_vec();
            let classes = items.iter().map(|&item| labels.of(item).to_vec()).collect();
            return Self::Support { items, classes };
        };
        let mut sums = vec![0.0; labels.classes().len() * dim];
        for &item in train {
            for &class in labels.of(item) {
                let terms = sums[class * dim..][..*dim].iter_mut().zip(&values[item * dim..]);
                terms.for_each(|(sum, value)| *sum += value);
            }
        }
        for sum in sums.chunks_mut(*dim) {
            let length = length(sum);
            sum.iter_mut().for_each(|value| *value = (f64::from(*value) / length) as f32);
        }
        Self::Centroids(sums)
    }

    /// Whether they can belong to `machine`.
    pub(super) fn suit(&self, machine: &Machine) -> bool {
        let count = machine.statuses().len();
        match (self, machine) {
            (Self::Support { items, classes }, Machine::Kernel(svm)) => {
                [items.len(), classes.len()] == [svm.support().len(); 2]
                    && classes.iter().flatten().all(|&class| class < count)
            }
            (Self::Centroids(means), Machine::Linear(svm)) => means.len() == svm.weights().len(),
            _ => false,
        }
    }

    /// The signs of the `items` of `space`, which have these `scores`. In a matrix, the support sets
    /// are the `columns`.
    pub(super) fn signs(
        &self,
        space: &Space<'_>,
        items: &[usize],
        columns: &[usize],
        scores: &[f64],
    ) -> Vec<Signs> {
        let nearest = |item: usize, class: usize| match (self, space) {
            (Self::Support { classes, .. }, Space::Gram(gram, _)) => {
                let members = columns.iter().zip(classes).filter(|entry| entry.1.contains(&class));
                let members = Vec::from_iter(members.map(|entry| *entry.0));
                gram.select(&[item], &members)
                    .normalized()
                    .row(0)
                    .iter()
                    .fold(-1.0, |a, &b| b.max(a))
            }
            (Self::Centroids(means), Space::Vectors(values, dim)) => {
                let vector = &values[item * dim..][..*dim];
                dot(vector, &means[class * dim..]) / length(vector)
            }
            _ => unreachable!("members and their test items come from one fit"),
        };
        let signs = |(&item, row): (&usize, &[f64])| {
            let class = best_class(row).unwrap_or_default();
            [row[class], nearest(item, class)]
        };
        items
            .iter()
            .zip(scores.chunks((scores.len() / items.len().max(1)).max(1)))
            .map(signs)
            .collect()
    }
}

/// The familiarity of each item with these `signs`, from 0 to 1.
pub(super) fn familiarity(held_out: &[Signs], signs: &[Signs]) -> Vec<f64> {
    let sorted = [0, 1].map(|sign| {
        let mut values = Vec::from_iter(held_out.iter().map(|signs| signs[sign]));
        values.sort_by(f64::total_cmp);
        values
    });
    let product = |signs: &Signs, itself: usize| {
        let rank = |sign: usize| sorted[sign].partition_point(|&value| value <= signs[sign]);
        rank(0).saturating_sub(itself) as u64 * rank(1).saturating_sub(itself) as u64
    };
    let mut products = Vec::from_iter(held_out.iter().map(|signs| product(signs, 1)));
    products.sort_unstable();
    let share = |signs: &Signs| {
        let own = product(signs, 0);
        products.partition_point(|&other| other < own) as f64 / products.len() as f64
    };
    signs.iter().map(share).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn items_like_the_held_out_ones_are_refused_at_the_rate() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let mut draw = |count: usize| {
            let signs = (0..count).map(|_| rng.random::<[f64; 2]>()).map(|[a, b]| [a, a + b]);
            Vec::from_iter(signs)
        };
        let held_out = draw(2000);
        let found = familiarity(&held_out, &draw(5000));
        for rate in [0.05, 0.3] {
            let refused = found.iter().filter(|&&share| share < rate).count() as f64 / 5000.0;
            assert!((refused - rate).abs() < 0.02, "{refused} at {rate}");
        }
        assert_eq!(
            familiarity(&held_out, &[[9.0, -1.0], [-1.0, 9.0], [9.0, 9.0]]),
            [0.0, 0.0, 1.0]
        );
    }

    #[test]
    fn signs_that_are_all_equal_refuse_nothing_like_them() {
        assert_eq!(familiarity(&[[1.0; 2]; 5], &[[1.0; 2], [1.0, 0.9]]), [1.0, 0.0]);
    }
}
