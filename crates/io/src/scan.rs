//! Reading every item once, to find the bad ones before the long work starts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::digest::{graph_digest, molecule_digest};
use crate::picture::Losses;
use crate::{Digest, Error, Item, ItemKind, Items};

/// An item that cannot be used.
#[derive(Debug)]
#[non_exhaustive]
pub struct BadItem {
    /// Its index among the scanned items.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// The cause. Its message names the item.
    pub error: Error,
}

/// What [`Items::scan`] found. All lists are in item order.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Scan {
    /// Indices of the usable items, ready for [`Items::select`].
    pub good: Vec<usize>,
    /// The digest of each item of `good`.
    pub digests: Vec<Digest>,
    /// All the other items.
    pub bad: Vec<BadItem>,
    /// The length of the usable items' descriptors or attributes, if any has points.
    pub dim: Option<usize>,
    /// Content that pictures may have lost, and the options that keep it, for the user to read.
    pub warnings: Vec<String>,
}

impl Scan {
    /// The scan if every item is usable, and otherwise an error that names all that are not.
    pub fn all_good(self) -> Result<Self, Error> {
        if self.bad.is_empty() { Ok(self) } else { Err(Error::BadItems(self.bad)) }
    }
}

/// What is kept of a readable item.
struct Summary {
    digest: Digest,
    /// The length of its descriptors, unless it is a picture or empty.
    dim: Option<usize>,
    losses: Losses,
}

impl Items {
    /// The digest of one item of any kind. That of an `.npz` file's graph covers its edges, and
    /// that of VLFeat's keypoints has their descriptors as it wrote them.
    pub fn digest(&self, index: usize) -> Result<Digest, Error> {
        self.examine(index).map(|summary| summary.digest)
    }

    fn examine(&self, index: usize) -> Result<Summary, Error> {
        let summary = |digest, points: usize, dim| Summary {
            digest,
            dim: (points > 0).then_some(dim),
            losses: Losses::default(),
        };
        Ok(match self.kind() {
            ItemKind::Graphs => {
                let graph = self.graph(index)?;
                summary(graph_digest(&graph), graph.len(), graph.attribute_width())
            }
            ItemKind::Molecules => {
                let molecule = self.molecule(index)?;
                summary(molecule_digest(&molecule), molecule.len(), molecule.dim())
            }
            // Stored fits, shards and checkpoints know their data by these digests.
            ItemKind::Pictures | ItemKind::Keypoints => {
                match &self.unconverted().load_with_losses(index)? {
                    (item @ Item::Points(set), _) => summary(item.digest(), set.len(), set.dim()),
                    (item, losses) => Summary { losses: *losses, ..summary(item.digest(), 0, 0) },
                }
            }
        })
    }

    /// Decodes every item, in parallel, and keeps only its digest or its fault.
    ///
    /// A set whose descriptors differ in length from those of most sets is bad too. `progress`
    /// gets the number of items done, from any thread; [`Error::Cancelled`], the only error, comes
    /// back if it breaks.
    pub fn scan(&self, progress: impl Fn(usize) -> ControlFlow<()> + Sync) -> Result<Scan, Error> {
        let done = AtomicUsize::new(0);
        let examine = |index| {
            let outcome = self.examine(index);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1).is_continue().then_some(outcome)
        };
        let outcomes: Option<Vec<_>> = (0..self.len()).into_par_iter().map(examine).collect();
        let outcomes = outcomes.ok_or(Error::Cancelled)?;

        // For each descriptor length: how many sets have it, and the first of them.
        let mut lengths = BTreeMap::new();
        for (index, outcome) in outcomes.iter().enumerate() {
            if let Ok(Summary { dim: Some(dim), .. }) = outcome {
                lengths.entry(*dim).or_insert((0usize, Reverse(index))).0 += 1;
            }
        }
        let usual = lengths.into_iter().max_by_key(|&(_, votes)| votes);

        let mut scan = Scan::default();
        let mut pictures = Vec::new();
        for ((index, outcome), name) in outcomes.into_iter().enumerate().zip(self.names()) {
            let error = match (outcome, usual) {
                (Ok(Summary { dim: Some(dim), .. }), Some((usual, (_, Reverse(other)))))
                    if dim != usual =>
                {
                    let other = &self.names()[other];
                    if self.kind() == ItemKind::Graphs {
                        let cause =
                            format!("has {dim} attributes a node, but graph {other} has {usual}");
                        Error::invalid(format_args!("graph {name}"), cause)
                    } else {
                        let cause = format!(
                            "has descriptors of length {dim}, but those of {other} have length \
                             {usual}; all sets must come from one extractor"
                        );
                        Error::invalid(format_args!("set {name}"), cause)
                    }
                }
                (Ok(Summary { digest, losses, .. }), _) => {
                    pictures.push((name.as_str(), losses));
                    scan.good.push(index);
                    scan.digests.push(digest);
                    continue;
                }
                (Err(error), _) => error,
            };
            scan.bad.push(BadItem { index, name: name.clone(), error });
        }
        Ok(Scan { dim: usual.map(|(dim, _)| dim), warnings: Losses::warnings(&pictures), ..scan })
    }
}
