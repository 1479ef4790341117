//! Hard decisions from decision values, and how often they are right.
//!
//! A single-label item is given the class with the highest value. A multi-label item is given
//! every class whose value is above 0.

use crate::error::{Error, finite_matrix};
use crate::labels::Labels;

/// The index of an item's highest decision value, the first of equals. NaN never wins.
pub fn best_class(scores: &[f64]) -> Option<usize> {
    let candidates = (0..scores.len()).filter(|&class| !scores[class].is_nan());
    candidates.reduce(|best, class| if scores[class] > scores[best] { class } else { best })
}

/// The accuracy of row-major items × classes decision values.
///
/// For single-label data it is the share of items whose best class is theirs. For multi-label data
/// it is the share of (item, class) pairs decided rightly: one minus the Hamming loss.
pub fn accuracy(scores: &[f64], labels: &Labels) -> Result<f64, Error> {
    let (right, all) =
        tally(scores, labels)?.iter().fold((0, 0), |sum, t| (sum.0 + t.0, sum.1 + t.1));
    Ok(right as f64 / all as f64)
}

/// For each class, the right decisions and all decisions that [`accuracy`] counts.
pub(crate) fn tally(scores: &[f64], labels: &Labels) -> Result<Vec<(usize, usize)>, Error> {
    let mut tally = vec![(0, 0); labels.classes().len()];
    for (item, row) in rows(scores, labels)?.enumerate() {
        for (class, is_right) in decisions(row, labels, item) {
            tally[class].0 += usize::from(is_right);
            tally[class].1 += 1;
        }
    }
    Ok(tally)
}

/// The decisions about one item that [`accuracy`] counts: each one's class, and whether it is right.
pub(crate) fn decisions(
    row: &[f64],
    labels: &Labels,
    item: usize,
) -> impl Iterator<Item = (usize, bool)> {
    (0..row.len()).filter_map(move |class| {
        let has = labels.has(item, class);
        if labels.is_multi_label() {
            Some((class, (row[class] > 0.0) == has))
        } else {
            has.then(|| (class, best_class(row) == Some(class)))
        }
    })
}

/// Each item's decision values, once they are known to be finite and to match the labels.
pub(crate) fn rows<'a>(
    scores: &'a [f64],
    labels: &Labels,
) -> Result<std::slice::Chunks<'a, f64>, Error> {
    finite_matrix("the decision values", scores, labels.len(), labels.classes().len())?;
    if scores.is_empty() {
        return Err(Error::Empty("decision values"));
    }
    Ok(scores.chunks(labels.classes().len()))
}

/// How often items of each class were given each class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Confusion {
    classes: usize,
    counts: Vec<usize>,
}

impl Confusion {
    /// Counts row-major items × classes decision values against single-label data.
    pub fn new(scores: &[f64], labels: &Labels) -> Result<Self, Error> {
        if labels.is_multi_label() {
            return Err(Error::MultiLabel("a confusion matrix"));
        }
        let rows = rows(scores, labels)?;
        let classes = labels.classes().len();
        let mut counts = vec![0; classes * classes];
        for (item, row) in rows.enumerate() {
            if let (&[truth], Some(given)) = (labels.of(item), best_class(row)) {
                counts[truth * classes + given] += 1;
            }
        }
        Ok(Self { classes, counts })
    }

    /// Number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The counts, row-major: a row for each true class and a column for each class given.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }
}
