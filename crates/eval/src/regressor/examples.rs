//! Data with numeric targets.

use setkern_kernels::Gram;
use setkern_pipeline::Corpus;

use crate::Split;
use crate::regression::{self, PlainFolds, check_target};
use crate::study::error::{Result, one_each};
use crate::study::source::Source;

/// Items, or a precomputed Gram matrix, with a number each and perhaps groups.
#[derive(Debug)]
pub struct Examples {
    pub(super) source: Source,
    targets: Vec<f64>,
    pub(super) groups: Option<Vec<usize>>,
}

/// Refuses bad targets before any kernel is computed.
pub(super) fn check_targets(targets: &[f64], items: usize) -> Result<()> {
    one_each("targets", targets.len(), items)?;
    if items == 0 {
        return Err(crate::Error::Empty("items").into());
    }
    Ok(targets.iter().enumerate().try_for_each(|(item, &value)| check_target(item, value))?)
}

impl Examples {
    /// Pictures, keypoint sets, graphs or molecules, with a finite target each.
    pub fn new(corpus: Corpus, targets: Vec<f64>) -> Result<Self> {
        check_targets(&targets, corpus.len())?;
        Ok(Self { source: Source::Items(corpus), targets, groups: None })
    }

    /// A square Gram matrix, with a finite target for each row.
    pub fn from_gram(gram: Gram, targets: Vec<f64>) -> Result<Self> {
        check_targets(&targets, gram.rows())?;
        one_each("columns", gram.columns(), gram.rows())?;
        Ok(Self { source: Source::Matrix(gram), targets, groups: None })
    }

    /// Gives each item a group. No split puts a group on both sides.
    pub fn with_groups(self, groups: Vec<usize>) -> Result<Self> {
        one_each("groups", groups.len(), self.targets.len())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    /// The targets.
    pub fn targets(&self) -> &[f64] {
        &self.targets
    }

    /// The items, unless only their Gram matrix is known.
    pub fn corpus(&self) -> Option<&Corpus> {
        self.source.corpus()
    }

    /// Folds of some of the items. The splits hold indices of the examples.
    pub(super) fn folds(
        &self,
        items: &[usize],
        count: usize,
        seed: u64,
    ) -> std::result::Result<Vec<Split>, regression::Error> {
        let mut folds = PlainFolds::new(count).with_seed(seed);
        if let Some(groups) = &self.groups {
            folds = folds.with_groups(items.iter().map(|&item| groups[item]));
        }
        Ok(folds.splits(items.len())?.iter().map(|split| split.renumbered(items)).collect())
    }
}
