//! Making the sets of a corpus, each kind once.

use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::prelude::*;
use setkern_geometry::Constellation;
use setkern_io::listed;

use super::{Corpus, Description, Kind, Set, typed};
use crate::error::Result;
use crate::{Options, Run};

/// With more items than this, a few are described first to see whether all will fit in memory.
const PROBE_ABOVE: usize = 2000;
const PROBE: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Extracted {
    pub(super) description: Description,
    pub(super) sets: Vec<Set>,
    pub(super) seconds: f64,
}

pub(super) fn pick(sets: &[Set], indices: &[usize]) -> Vec<Set> {
    indices.iter().map(|&index| sets[index].clone()).collect()
}

impl Corpus {
    /// Extracts what `options` need unless it is there already, and returns the seconds that took
    /// the first time. Kernels on landmarks stream their features, so nothing is kept for them
    /// but a network's tokens.
    pub fn extract(&self, options: &Options, run: Run<'_>) -> Result<f64> {
        self.extract_resolved(&self.pin(options, run)?, run)
    }

    pub(crate) fn extract_resolved(&self, options: &Options, run: Run<'_>) -> Result<f64> {
        let is_kept = |part: &&Options| !part.is_embedded() || part.is_whole();
        self.extract_parts(options.components().iter().filter(is_kept), run)
    }

    /// One pass over the items serves all parts.
    fn extract_parts<'a>(
        &self,
        parts: impl IntoIterator<Item = &'a Options>,
        run: Run<'_>,
    ) -> Result<f64> {
        let mut wanted = Vec::new();
        for part in parts {
            self.network(part, run)?;
            let description = part.description()?;
            wanted.extend((!wanted.contains(&description)).then_some(description));
        }
        let missing = Vec::from_iter(wanted.iter().filter(|wanted| !self.has(wanted)));
        if !missing.is_empty() {
            self.check_room(&missing, run)?;
            let start = Instant::now();
            run.monitor.start("features", self.len() as u64);
            let all = self.describe(&missing, &Vec::from_iter(0..self.len()), run)?;
            let seconds = start.elapsed().as_secs_f64() / missing.len() as f64;
            for (&description, sets) in missing.iter().zip(all) {
                self.warn_of_empty(&Vec::from_iter(sets.iter().map(Set::len)), run);
                self.cache().push(Extracted { description: description.clone(), sets, seconds });
            }
        }
        Ok(wanted.iter().filter_map(|wanted| self.cached(wanted)).map(|known| known.seconds).sum())
    }

    fn check_room(&self, wanted: &[&Description], run: Run<'_>) -> Result<()> {
        if self.len() <= PROBE_ABOVE {
            return Ok(());
        }
        // A token takes long, and next to no memory.
        let is_bulky = |wanted: &&Description| !matches!(wanted, Description::Network(_));
        let bulky = Vec::from_iter(wanted.iter().copied().filter(is_bulky));
        let probe = Vec::from_iter((0..PROBE).map(|k| k * self.len() / PROBE));
        let sets = self.describe(&bulky, &probe, Run::default())?;
        let bytes: u64 = sets.iter().flatten().map(Set::bytes).sum();
        let what = format!("holding the features of {} items", self.len());
        let advice = "use --landmarks, --max-points or --limit";
        run.require(bytes / PROBE as u64 * self.len() as u64, what, advice)
    }

    /// The items as constellations with raw descriptors.
    pub fn constellations(
        &self,
        options: &Options,
        run: Run<'_>,
    ) -> Result<Vec<Arc<Constellation>>> {
        let Options { features, max_points, upright, network, network_digest, .. } =
            options.clone();
        let options = Options {
            features,
            max_points,
            upright,
            network,
            network_digest,
            ..Options::default()
        };
        Ok(typed(&self.sets(&options.resolved(self.items().are_pictures())?, run)?)?)
    }

    /// The items as a resolved part describes them.
    pub(crate) fn sets(&self, part: &Options, run: Run<'_>) -> Result<Vec<Set>> {
        self.extract_parts([part], run)?;
        Ok(self.cached(&part.description()?).map(|known| known.sets).unwrap_or_default())
    }

    /// Whether it holds these sets already.
    pub(crate) fn has(&self, description: &Description) -> bool {
        self.cache().iter().any(|known| known.description == *description)
    }

    pub(super) fn cache(&self) -> MutexGuard<'_, Vec<Extracted>> {
        self.extracted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn cached(&self, description: &Description) -> Option<Extracted> {
        self.cache().iter().find(|known| known.description == *description).cloned()
    }

    /// For each description, the sets of some items, without keeping them.
    pub(crate) fn describe(
        &self,
        wanted: &[&Description],
        indices: &[usize],
        run: Run<'_>,
    ) -> Result<Vec<Vec<Set>>> {
        let held = |wanted: &Description| {
            let given = self.graphs.as_ref().filter(|_| *wanted != Description::Vectors);
            let cached = self.cached(wanted).map(|known| known.sets);
            given.or(cached.as_ref()).map(|sets| pick(sets, indices))
        };
        let mut missing = Vec::new();
        for &description in wanted {
            let is_new = !missing.contains(&description) && held(description).is_none();
            missing.extend(is_new.then_some(description));
        }
        let one =
            |&index: &usize| run.advance(1).and_then(|()| self.describe_item(index, &missing));
        let made: Vec<Vec<Set>> = match missing.is_empty() {
            true => Vec::new(),
            false => indices.par_iter().with_max_len(8).map(one).collect::<Result<_>>()?,
        };
        let sets =
            |description: &&Description| match missing.iter().position(|own| own == description) {
                Some(at) => made.iter().map(|sets| sets[at].clone()).collect(),
                None => held(description).unwrap_or_default(),
            };
        Ok(wanted.iter().map(sets).collect())
    }

    /// Warns of the items whose size is 0.
    pub(crate) fn warn_of_empty(&self, sizes: &[usize], run: Run<'_>) {
        let named = self.items().names().iter().zip(sizes);
        let empty = Vec::from_iter(named.filter(|entry| *entry.1 == 0).map(|entry| entry.0));
        if !empty.is_empty() && self.graphs.is_none() {
            let share = format!("{} of {} items", empty.len(), self.len());
            let names = listed(&empty);
            let what = match Kind::of(self.items().kind()) {
                Kind::Points => "keypoints",
                Kind::Graphs => "nodes",
                Kind::Molecules => "atoms",
            };
            run.monitor.warn(&format!("no {what} in {share}, kept as empty sets: {names}"));
        }
    }
}
