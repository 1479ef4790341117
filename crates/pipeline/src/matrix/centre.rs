//! The centroid that a part's values are measured from under the centred Gram norms.
//!
//! It is known only through some of the fitted sets, the references, so a fit keeps those. Any set
//! then has a mean value with them that depends on no other set.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use setkern_io::{Archive, Digest};
use setkern_kernels::{Assembly, Gram, GramNorm};

use super::Matrix;
use crate::error::{Error, Result};
use crate::items::{Operands, Set};
use crate::part::FittedPart;
use crate::stored::{PartSets, pack};
use crate::{Corpus, Fit, Options, Run, Shard};

/// Sets that are compared with the references at once.
const ROWS: usize = 2048;

#[derive(Debug)]
pub(crate) struct Centre {
    pub(crate) references: PartSets,
    /// The references' mean value with each other.
    pub(crate) mean: f64,
    /// Their digests, by which they are recognised and not compared again.
    digests: OnceLock<Vec<Digest>>,
    /// Their unnormalised matrix, until the first caller who wants just that takes it.
    square: Mutex<Option<Gram>>,
}

/// What centring needs besides a matrix: each row's and column's mean value with the references.
#[derive(Debug, Clone, Default)]
pub(crate) struct Means {
    pub(crate) rows: Vec<f64>,
    /// Empty for a square matrix.
    pub(crate) columns: Vec<f64>,
    pub(crate) all: f64,
}

/// The values that a centred part takes means of.
fn before_centring(part: &Options, raw: Gram) -> Gram {
    if part.gram_norm == Some(GramNorm::CosineCentred) { raw.normalized() } else { raw }
}

/// One part's matrix under its Gram norm.
pub(crate) fn normalised(part: &Options, raw: Gram, means: Option<&Means>) -> Result<Gram> {
    if !part.is_centred() {
        return Ok(raw.with_norm(part.gram_norm.unwrap_or_default()));
    }
    let Means { rows, columns, all } =
        means.ok_or_else(|| Error::Mismatch("the fit has lost its centre".into()))?;
    let columns = if columns.is_empty() && raw.columns() > 0 { rows } else { columns };
    Ok(before_centring(part, raw).centred_on(rows, columns, *all)?)
}

fn digests(sets: &[Set]) -> Result<Vec<Digest>> {
    let digest = |set: &Set| {
        let mut archive = Archive::default();
        pack(std::slice::from_ref(set), "set", &mut archive).map(|_| archive.digest())
    };
    sets.par_iter().map(digest).collect()
}

impl Centre {
    pub(crate) fn of(references: PartSets) -> Self {
        let count = references.means.len().max(1) as f64;
        let mean = references.means.iter().sum::<f64>() / count;
        Self { references, mean, digests: OnceLock::new(), square: Mutex::default() }
    }

    fn digests(&self) -> Result<&[Digest]> {
        if let Some(known) = self.digests.get() {
            return Ok(known);
        }
        let found = digests(&self.references.sets)?;
        Ok(self.digests.get_or_init(|| found))
    }

    /// The unnormalised matrix of `sets`, if they are the references and it is still here.
    pub(super) fn take_square(&self, sets: &[Set]) -> Result<Option<Gram>> {
        let square = || self.square.lock().unwrap_or_else(PoisonError::into_inner);
        let may_be = sets.len() == self.references.sets.len() && square().is_some();
        Ok(if may_be && digests(sets)? == self.digests()? { square().take() } else { None })
    }

    /// Each set's mean value with the references.
    pub(crate) fn means(
        &self,
        fitted: &FittedPart,
        part: &Options,
        sets: &[Set],
        names: &[String],
        run: Run<'_>,
    ) -> Result<Vec<f64>> {
        let PartSets { own, means, .. } = &self.references;
        let references = &fitted.restore(self.references.sets.clone())?;
        let known: HashMap<_, _> = self.digests()?.iter().zip(means).collect();
        let found = Vec::from_iter(digests(sets)?.iter().map(|set| known.get(set).copied()));
        let mut all = Vec::from_iter(found.iter().map(|mean| mean.copied().unwrap_or_default()));
        let new = Vec::from_iter((0..sets.len()).filter(|&at| found[at].is_none()));
        for chunk in new.chunks(ROWS).filter(|_| !references.is_empty()) {
            let rows = Vec::from_iter(chunk.iter().map(|&at| sets[at].clone()));
            let names = Vec::from_iter(chunk.iter().filter_map(|&at| names.get(at).cloned()));
            let blame = Error::between([&names, &[]]);
            run.check_matrix(rows.len(), references.len())?;
            let mut matrix = Assembly::new(0..rows.len(), Some(references.len()), 1);
            let operands =
                Operands { rows: &rows, columns: Some(references), range: 0..rows.len() };
            fitted.kernel.tiles(operands, &mut matrix, run).map_err(&blame)?;
            matrix.own = Some([fitted.kernel.own_values(&rows).map_err(&blame)?, own.clone()]);
            let means = before_centring(part, matrix.into_grams()?.remove(0)).row_means();
            chunk.iter().zip(means).for_each(|(&at, mean)| all[at] = mean);
        }
        Ok(all)
    }
}

impl Fit {
    /// Finds the centres of the parts that need one, on the items that the fit was made from.
    pub(crate) fn centred_on(mut self, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let plain = [self.clone()];
        for (index, part) in plain[0].options.components().iter().enumerate() {
            if !part.is_centred() {
                continue;
            }
            let size = part.centre_size(corpus.len());
            let sample = corpus.sample(size, part.seed.unwrap_or_default())?;
            let stripe =
                Matrix::of_items(&sample, None).stripe(&plain, index, Shard::WHOLE, run)?;
            let raw = stripe.values.into_grams()?.remove(0);
            let own = raw.own_values().to_vec();
            let means = before_centring(part, raw.clone()).row_means();
            let square = Mutex::new((size == corpus.len()).then_some(raw));
            let centre = Centre::of(PartSets { sets: stripe.sets, own, means });
            self.parts[index].centre = Some(Arc::new(Centre { square, ..centre }));
        }
        Ok(self)
    }
}
