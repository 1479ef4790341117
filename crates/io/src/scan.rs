//! Reading every item once, to find the bad ones before the long work starts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use sha2::{Digest as _, Sha256};

use crate::{Error, Item, Items};

/// The SHA-256 of an item's decoded pixels or points, whatever file they came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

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
}

impl Scan {
    /// The scan if every item is usable, and otherwise an error that names all that are not.
    pub fn all_good(self) -> Result<Self, Error> {
        if self.bad.is_empty() { Ok(self) } else { Err(Error::BadItems(self.bad)) }
    }
}

impl Item {
    /// Equal for equal content, on every platform.
    pub fn digest(&self) -> Digest {
        let mut hash = Sha256::new();
        let mut begin = |shape: [usize; 3]| {
            shape.iter().for_each(|&n| hash.update((n as u64).to_le_bytes()));
        };
        match self {
            Self::Picture(picture) => {
                begin([picture.channels(), picture.width(), picture.height()]);
                hash.update(picture.pixels());
            }
            Self::Points(set) => {
                begin([0, set.len(), set.dim()]);
                let places = set.keypoints().iter().flat_map(|k| [k.x, k.y, k.angle, k.scale]);
                let places = places.chain(set.image_size().unwrap_or_default());
                hash.update(places.flat_map(f64::to_le_bytes).collect::<Vec<_>>());
                hash.update(
                    set.descriptors().iter().flat_map(|v| v.to_le_bytes()).collect::<Vec<_>>(),
                );
            }
        }
        Digest(hash.finalize().into())
    }
}

impl Items {
    /// Decodes every item, in parallel, and keeps only its digest or its fault.
    ///
    /// A set whose descriptors differ in length from those of most sets is bad too. `progress`
    /// gets the number of items done, from any thread; [`Error::Cancelled`], the only error, comes
    /// back if it breaks.
    pub fn scan(&self, progress: impl Fn(usize) -> ControlFlow<()> + Sync) -> Result<Scan, Error> {
        let done = AtomicUsize::new(0);
        let examine = |index| {
            let outcome = self.load(index).map(|item| match &item {
                Item::Points(set) if !set.is_empty() => (item.digest(), Some(set.dim())),
                _ => (item.digest(), None),
            });
            progress(done.fetch_add(1, Ordering::Relaxed) + 1).is_continue().then_some(outcome)
        };
        let outcomes: Option<Vec<_>> = (0..self.len()).into_par_iter().map(examine).collect();
        let outcomes = outcomes.ok_or(Error::Cancelled)?;

        // For each descriptor length: how many sets have it, and the first of them.
        let mut lengths = BTreeMap::new();
        for (index, outcome) in outcomes.iter().enumerate() {
            if let Ok((_, Some(dim))) = outcome {
                lengths.entry(*dim).or_insert((0usize, Reverse(index))).0 += 1;
            }
        }
        let usual = lengths.into_iter().max_by_key(|&(_, votes)| votes);

        let mut scan = Scan::default();
        for ((index, outcome), name) in outcomes.into_iter().enumerate().zip(self.names()) {
            let error = match (outcome, usual) {
                (Ok((_, Some(dim))), Some((usual, (_, Reverse(other))))) if dim != usual => {
                    let other = &self.names()[other];
                    let cause = format!(
                        "has descriptors of length {dim}, but those of {other} have length {usual}; \
                         all sets must come from one extractor"
                    );
                    Error::invalid(format_args!("set {name}"), cause)
                }
                (Ok((digest, _)), _) => {
                    scan.good.push(index);
                    scan.digests.push(digest);
                    continue;
                }
                (Err(error), _) => error,
            };
            scan.bad.push(BadItem { index, name: name.clone(), error });
        }
        Ok(scan)
    }
}
