//! Comparing queries with a gallery, a block of the matrix at a time.

use std::ops::Range;

use rayon::prelude::*;
use setkern_kernels::{Gram, Observer};
use setkern_pipeline::{Corpus, Monitor, Run};

use super::ranking::{Relevance, keep_best};
use super::{Gallery, Hit, Precision};
use crate::Labels;
use crate::study::error::{Error, Result, one_each};
use crate::study::space::batch_size;

/// The most values in a block, unless the gallery is so large that [`LEAST_ROWS`] have more.
const BLOCK: usize = 1 << 22;
/// Each block prepares the gallery's sets again, which fewer rows would not repay.
const LEAST_ROWS: usize = 16;

/// What to look for in a gallery.
#[derive(Debug, Clone, Copy)]
pub struct Queries<'a> {
    pub(super) corpus: Option<&'a Corpus>,
    pub(super) labels: Option<&'a Labels>,
}

impl<'a> Queries<'a> {
    /// Each item of the gallery itself, among the others. That finds near-duplicates.
    pub const OWN: Self = Self { corpus: None, labels: None };

    /// New items.
    pub fn new(corpus: &'a Corpus) -> Self {
        Self { corpus: Some(corpus), labels: None }
    }

    /// New items whose classes are known, so that a gallery with labels can judge the search.
    pub fn labelled(corpus: &'a Corpus, labels: &'a Labels) -> Result<Self> {
        one_each("labels", labels.len(), corpus.len())?;
        Ok(Self { corpus: Some(corpus), labels: Some(labels) })
    }
}

/// The result of a search.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Each query's hits, best first.
    pub hits: Vec<Vec<Hit>>,
    /// If the queries and the gallery have classes in common.
    pub precision: Option<Precision>,
}

/// Keeps the stages of each block from restarting the progress of the whole search.
struct Within<'a>(&'a dyn Monitor);

impl Observer for Within<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

impl Monitor for Within<'_> {
    fn warn(&self, message: &str) {
        self.0.warn(message);
    }
}

fn blocks(count: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}

fn hits(values: impl Iterator<Item = f64>, first: usize) -> impl Iterator<Item = Hit> {
    values.zip(first..).map(|(similarity, item)| Hit { item, similarity })
}

impl Gallery {
    /// The `top` most similar items for each query. It holds about four million similarities at a
    /// time, and never the whole matrix of a large gallery.
    ///
    /// # Errors
    /// If `top` is 0, the queries are of another kind than the gallery, or the hits would not fit
    /// in memory.
    pub fn search(&self, queries: Queries<'_>, top: usize, run: Run<'_>) -> Result<Found> {
        if top == 0 {
            return Err(Error::Invalid("a search needs at least one hit for each query".into()));
        }
        self.search_in_blocks(queries, top.min(self.len()), BLOCK, run)
    }

    pub(super) fn relevance(&self, queries: Queries<'_>) -> Option<Relevance<'_>> {
        let own = self.labels.as_ref()?;
        Relevance::new(own, if queries.corpus.is_some() { queries.labels? } else { own })
    }

    fn search_in_blocks(
        &self,
        queries: Queries<'_>,
        top: usize,
        block: usize,
        run: Run<'_>,
    ) -> Result<Found> {
        let count = queries.corpus.map_or(self.len(), Corpus::len);
        let what = format!("listing {top} hits for each of {count} queries");
        run.require((size_of::<Hit>() * top * count) as u64, what, "lower --top")?;
        let relevance = self.relevance(queries);
        let mut size = (block / self.len().max(1)).max(LEAST_ROWS);
        if queries.corpus.is_some() {
            size = size.min(batch_size(&self.fit));
        } else if relevance.is_none() && size < count {
            return Ok(Found { hits: self.among_own(top, block.isqrt(), run)?, precision: None });
        }

        let within = Within(run.monitor);
        let mut inner = run;
        if size < count {
            inner.monitor = &within;
            run.monitor.start("searching", count as u64);
        }
        let mut best = Vec::new();
        let mut judged = Vec::new();
        let mut featureless = Vec::new();
        for rows in blocks(count, size) {
            let gram = match queries.corpus {
                Some(corpus) => {
                    let batch = corpus.select(&Vec::from_iter(rows.clone()))?;
                    let gram = self.sets.gram(&self.fit, &batch, inner)?;
                    featureless.extend(batch.featureless(self.options())?);
                    gram
                }
                None => self.tile(rows.clone(), 0..count, inner)?,
            };
            let rank = |query: usize| {
                let is_other = |hit: &Hit| queries.corpus.is_some() || hit.item != query;
                let row = gram.row(query - rows.start).iter().copied();
                let all = Vec::from_iter(hits(row, 0).filter(is_other));
                let verdict = relevance.as_ref().and_then(|truth| truth.judge(query, &all));
                let mut best = Vec::new();
                keep_best(&mut best, all.into_iter(), top);
                (best, verdict)
            };
            for (hits, verdict) in rows.clone().into_par_iter().map(rank).collect::<Vec<_>>() {
                best.push(hits);
                judged.extend(verdict);
            }
            run.monitor.advance(if size < count { rows.len() as u64 } else { 0 });
        }
        if let Some(corpus) = queries.corpus {
            corpus.warn_of_featureless(&featureless, "their hits mean nothing", run);
        }
        Ok(Found { hits: best, precision: Precision::of(&judged) })
    }

    fn tile(&self, rows: Range<usize>, columns: Range<usize>, run: Run<'_>) -> Result<Gram> {
        let select = |items: Range<usize>| self.sets.select(&Vec::from_iter(items));
        let columns = (columns != rows).then(|| select(columns)).transpose()?;
        Ok(select(rows)?.tile(&self.fit, columns.as_ref(), run)?)
    }

    /// Where no ranking is judged, no row is needed whole, so each pair is computed once.
    fn among_own(&self, top: usize, side: usize, run: Run<'_>) -> Result<Vec<Vec<Hit>>> {
        let within = Within(run.monitor);
        let mut inner = run;
        inner.monitor = &within;
        run.monitor.start("searching", (self.len() as u64).pow(2));
        let mut best = vec![Vec::new(); self.len()];
        for rows in blocks(self.len(), side) {
            for columns in blocks(rows.end, side) {
                let gram = self.tile(rows.clone(), columns.clone(), inner)?;
                best[rows.clone()].par_iter_mut().enumerate().for_each(|(i, best)| {
                    let all = hits(gram.row(i).iter().copied(), columns.start);
                    keep_best(best, all.filter(|hit| hit.item != rows.start + i), top);
                });
                run.monitor.advance(gram.values().len() as u64);
                if columns != rows {
                    best[columns].par_iter_mut().enumerate().for_each(|(j, best)| {
                        keep_best(
                            best,
                            hits((0..rows.len()).map(|i| gram[(i, j)]), rows.start),
                            top,
                        );
                    });
                    run.monitor.advance(gram.values().len() as u64);
                }
            }
        }
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use setkern_geometry::{Constellation, Keypoint};
    use setkern_io::Items;
    use setkern_pipeline::Options;

    use super::*;

    #[test]
    fn small_blocks_find_what_one_block_does() {
        let set = |i: usize| {
            let points = (0..6).map(|k| Keypoint::new(f64::from(k), f64::from(k * k % 5)));
            let values = (0..24).map(|k| 1.0 + ((i * i + 3 * i * k + k * k) % 53) as f32);
            Constellation::new(points.collect(), values.collect(), 4).unwrap()
        };
        let corpus = Corpus::new(Items::from_sets((0..50).map(set).collect()));
        let labels = Labels::from_ids(&Vec::from_iter((0..50).map(|i| i % 4)));
        let run = Run::default();
        let options = Options::default().with("rank", "8").unwrap();
        let plain = Gallery::new(&options, &corpus, run).unwrap();
        let labelled = plain.clone().with_labels(labels.clone()).unwrap();
        let new = Queries::labelled(&corpus, &labels).unwrap();
        for (gallery, queries) in
            [(&plain, Queries::OWN), (&labelled, Queries::OWN), (&labelled, new)]
        {
            let whole = gallery.search(queries, 4, run).unwrap();
            assert_eq!(whole.precision.is_some(), gallery.labels().is_some());
            assert_eq!(gallery.search_in_blocks(queries, 4, 170, run).unwrap(), whole);
        }
    }
}
