//! How tuning judges a candidate by its inner folds.

use setkern_pipeline::Corpus;

use crate::Outcome;
use crate::study::candidate::Loss;
use crate::study::error::Result;

#[derive(Debug, Clone, Copy)]
pub(super) enum Criterion {
    Eer,
    /// The mean of max(0, 1 − y f)² over items and classes. On a few hundred items in two classes
    /// it is steadier than the EER, and it sees a cost that ranks well but puts 0 in the wrong place.
    SquaredHinge,
}

impl Criterion {
    /// For these items, or a precomputed matrix.
    pub(super) fn of(corpus: Option<&Corpus>) -> Self {
        use setkern_io::ItemKind::{Graphs, Molecules};
        match corpus.map(|corpus| corpus.items().kind()) {
            Some(Graphs | Molecules) => Self::SquaredHinge,
            _ => Self::Eer,
        }
    }

    pub(super) fn loss(self, outcome: &Outcome) -> Result<Loss> {
        let first = match self {
            Self::Eer => outcome.eer(),
            Self::SquaredHinge => {
                let (scores, truth) = outcome.pooled()?;
                let classes = truth.classes().len();
                let shortfall = |(at, score): (usize, &f64)| {
                    let sign = if truth.has(at / classes, at % classes) { 1.0 } else { -1.0 };
                    (1.0 - sign * score).max(0.0).powi(2)
                };
                scores.iter().enumerate().map(shortfall).sum::<f64>() / scores.len() as f64
            }
        };
        Ok([first, 1.0 - outcome.accuracy()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Labels, ScoredSplit, Split};

    #[test]
    fn only_the_squared_hinge_sees_a_misplaced_threshold() {
        let labels = Labels::from_ids(&[0, 1, 0, 1]);
        let losses = |shift: f64| {
            let scores = vec![2.0 + shift, -2.0 - shift, shift - 0.5, 0.5 - shift];
            let scored = ScoredSplit::new(Split::by(4, |item| item < 2), scores);
            let outcome = Outcome::new(&labels, vec![scored]).unwrap();
            [Criterion::Eer, Criterion::SquaredHinge].map(|by| by.loss(&outcome).unwrap()[0])
        };
        assert_eq!(losses(0.0), [0.0, 0.125]);
        assert_eq!(losses(1.5), [0.0, 2.0]);
    }
}
