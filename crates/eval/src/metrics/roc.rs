//! The receiver operating characteristic, and the figures read from it.
//!
//! An item is accepted when its score is at least the threshold. The curve has a vertex for each
//! distinct score, so tied items enter together, and is linear between vertices.

use crate::error::{Error, length};

/// A vertex of a ROC curve.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct RocPoint {
    /// The lowest score accepted; +∞ at the first vertex, which accepts nothing.
    pub threshold: f64,
    /// The share of negatives accepted.
    pub false_positive_rate: f64,
    /// The share of positives accepted.
    pub true_positive_rate: f64,
}

/// The point of a ROC curve where the false positive and false negative rates are equal.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Eer {
    /// The equal error rate, from 0 to 1.
    pub rate: f64,
    /// The threshold, interpolated like the rate between two scores. If the point is a vertex,
    /// it is midway between that vertex's score and the next lower one.
    pub threshold: f64,
}

/// A ROC curve.
///
/// ```
/// let roc = setkern_eval::Roc::new(&[3.0, 0.0, 1.0, 2.0, 4.0], &[true, false, false, false, false])?;
/// assert_eq!(roc.eer().rate, 0.25);
/// assert_eq!(roc.auc(), 0.75);
/// # Ok::<(), setkern_eval::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Roc {
    vertices: Vec<Vertex>,
    positives: f64,
    negatives: f64,
}

/// The numbers of positives and negatives accepted. Whole numbers keep the comparisons exact.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Vertex {
    threshold: f64,
    hits: f64,
    alarms: f64,
}

impl Roc {
    /// Builds the curve in O(n log n). NaN is refused, and so are items all on one side.
    pub fn new(scores: &[f64], is_positive: &[bool]) -> Result<Self, Error> {
        length("labels", scores.len(), is_positive.len())?;
        if let Some(item) = scores.iter().position(|score| score.is_nan()) {
            return Err(Error::NanScore { item });
        }
        let positives = is_positive.iter().filter(|&&positive| positive).count();
        let negatives = scores.len() - positives;
        if positives == 0 || negatives == 0 {
            return Err(Error::OneSided { positives, negatives });
        }
        let mut ranked: Vec<_> =
            (0..scores.len()).map(|item| (scores[item], is_positive[item], item)).collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Ok(Self::of_ranked(&ranked, |_| 1.0))
    }

    /// From (score, is positive, item), highest score first, with items on both sides and a
    /// positive weight for each.
    pub(crate) fn of_ranked(ranked: &[(f64, bool, usize)], weight: impl Fn(usize) -> f64) -> Self {
        let mut vertex = Vertex { threshold: f64::INFINITY, hits: 0.0, alarms: 0.0 };
        let mut vertices = Vec::with_capacity(ranked.len() + 1);
        vertices.push(vertex);
        for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
            vertex.threshold = tied[0].0;
            for &(_, positive, item) in tied {
                *(if positive { &mut vertex.hits } else { &mut vertex.alarms }) += weight(item);
            }
            vertices.push(vertex);
        }
        Self { vertices, positives: vertex.hits, negatives: vertex.alarms }
    }

    /// The vertices, from (0, 0) to (1, 1).
    pub fn points(&self) -> impl ExactSizeIterator<Item = RocPoint> + '_ {
        self.vertices.iter().map(|vertex| RocPoint {
            threshold: vertex.threshold,
            false_positive_rate: vertex.alarms / self.negatives,
            true_positive_rate: vertex.hits / self.positives,
        })
    }

    /// The equal error rate and its threshold.
    pub fn eer(&self) -> Eer {
        // (FNR − FPR) × positives × negatives: positive at the first vertex, negative at the last.
        let lead =
            |v: &Vertex| (self.positives - v.hits) * self.negatives - v.alarms * self.positives;
        let crossed = self.vertices.partition_point(|vertex| lead(vertex) >= 0.0);
        let (a, b) = (self.vertices[crossed - 1], self.vertices[crossed]);
        let share = lead(&a) / (lead(&a) - lead(&b));
        let weight = if share == 0.0 { 0.5 } else { share };
        let threshold = match (a.threshold.is_finite(), b.threshold.is_finite()) {
            (true, true) => (1.0 - weight) * a.threshold + weight * b.threshold,
            (true, false) => a.threshold,
            (false, true) => b.threshold,
            (false, false) => 0.0,
        };
        Eer { rate: (a.alarms + share * (b.alarms - a.alarms)) / self.negatives, threshold }
    }

    /// The area under the curve: the chance that a positive outscores a negative, ties counting ½.
    pub fn auc(&self) -> f64 {
        let area: f64 = self.edges().map(|(a, b)| (b.alarms - a.alarms) * (a.hits + b.hits)).sum();
        area / (2.0 * self.positives * self.negatives)
    }

    /// The mean, over positives, of the precision at their score, with no interpolation.
    pub fn average_precision(&self) -> f64 {
        let sum: f64 =
            self.edges().map(|(a, b)| (b.hits - a.hits) * b.hits / (b.hits + b.alarms)).sum();
        sum / self.positives
    }

    fn edges(&self) -> impl Iterator<Item = (&Vertex, &Vertex)> {
        self.vertices.iter().zip(&self.vertices[1..])
    }
}
