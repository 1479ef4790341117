//! Earlier names, and calls that are short for one of the general ones.

use setkern_kernels::{Gram, Graph, Tally};

use crate::error::Result;
use crate::{Corpus, DistributedFit, Fit, Options, Run, Side, StoredSets};

pub use crate::{DistributedFit as Fitting, StoredSets as Reference};

fn corpus(graphs: &[Graph]) -> Corpus {
    Corpus::of_graphs(graphs.to_vec())
}

impl Fit {
    /// [`new`](Self::new) on a [corpus of graphs](Corpus::of_graphs).
    pub fn of_graphs(options: &Options, sets: &[Graph], run: Run<'_>) -> Result<Self> {
        Self::new(options, &corpus(sets), run)
    }

    /// [`gram`](Self::gram) or [`gram_against`](Self::gram_against) on corpora of graphs.
    pub fn gram_of_graphs(
        &self,
        rows: &[Graph],
        columns: Option<&[Graph]>,
        run: Run<'_>,
    ) -> Result<Gram> {
        self.matrix(Side::Items(&corpus(rows)), columns.map(corpus).as_ref().map(Side::Items), run)
    }
}

impl DistributedFit {
    /// [`new`](Self::new) on a corpus of graphs.
    pub fn of_graphs(options: &Options, sets: &[Graph], run: Run<'_>) -> Result<Self> {
        Self::new(options, &corpus(sets), run)
    }

    /// [`measure`](Self::measure) on corpora of graphs.
    pub fn measure_graphs(
        &self,
        group: &[Graph],
        earlier: Option<&[Graph]>,
        run: Run<'_>,
    ) -> Result<Tally> {
        self.measure(&corpus(group), earlier.map(corpus).as_ref(), run)
    }
}

impl StoredSets {
    /// The Gram matrix of `rows` against these items, under the fit that they were made with.
    pub fn gram(&self, fit: &Fit, rows: &Corpus, run: Run<'_>) -> Result<Gram> {
        fit.matrix(Side::Items(rows), Some(Side::Stored(self)), run)
    }

    /// The Gram matrix of these items among themselves or against `columns`, under the fit that
    /// both were made with. Its entries are those of the whole matrix, bit for bit, if `columns`
    /// come before these items in it.
    pub fn tile(&self, fit: &Fit, columns: Option<&Self>, run: Run<'_>) -> Result<Gram> {
        fit.matrix(Side::Stored(self), columns.map(Side::Stored), run)
    }
}
