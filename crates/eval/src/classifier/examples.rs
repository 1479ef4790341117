//! Labelled data.

use setkern_kernels::Gram;
use setkern_pipeline::Corpus;

use crate::study::design::most_folds;
use crate::study::error::{Result, one_each};
use crate::study::source::Source;
use crate::{Folds, Labels, Split, Splitter};

/// Items, or a precomputed Gram matrix, with labels and perhaps groups.
#[derive(Debug)]
pub struct Examples {
    pub(crate) source: Source,
    pub(super) labels: Labels,
    pub(crate) groups: Option<Vec<usize>>,
}

/// The labels of a data set, in the form that the SVMs take.
pub fn labels_from(labels: &setkern_io::Labels) -> Result<Labels> {
    let classes = labels.classes().to_vec();
    Ok(match labels.single() {
        Some(single) => Labels::single(classes, &single)?,
        None => Labels::multi(classes, labels.per_item().to_vec())?,
    })
}

impl Examples {
    /// Pictures, keypoint sets, graphs or molecules, with a label each.
    pub fn new(corpus: Corpus, labels: Labels) -> Result<Self> {
        one_each("labels", labels.len(), corpus.len())?;
        Ok(Self { source: Source::Items(corpus), labels, groups: None })
    }

    /// A square Gram matrix, with a label for each row.
    pub fn from_gram(gram: Gram, labels: Labels) -> Result<Self> {
        one_each("labels", labels.len(), gram.rows())?;
        one_each("columns", gram.columns(), gram.rows())?;
        Ok(Self { source: Source::Matrix(gram), labels, groups: None })
    }

    /// Gives each item a group. No split puts a group on both sides.
    pub fn with_groups(self, groups: Vec<usize>) -> Result<Self> {
        one_each("groups", groups.len(), self.labels.len())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    /// The labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The items, unless only their Gram matrix is known.
    pub fn corpus(&self) -> Option<&Corpus> {
        self.source.corpus()
    }

    /// Up to `most` stratified folds of some of the items, as many as their rarest class allows.
    /// The splits hold indices of the examples.
    pub(super) fn inner_folds(
        &self,
        items: &[usize],
        most: usize,
        seed: u64,
    ) -> std::result::Result<Vec<Split>, crate::Error> {
        let labels = self.labels.select(items)?;
        let attempt = |count| {
            let folds = Folds::stratified(count).with_seed(seed);
            match &self.groups {
                Some(groups) => folds.with_groups(items.iter().map(|&i| groups[i])).splits(&labels),
                None => folds.splits(&labels),
            }
        };
        let splits = most_folds(most, attempt)?;
        Ok(splits.iter().map(|split| split.renumbered(items)).collect())
    }
}
