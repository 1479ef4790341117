//! Items in which a kernel finds nothing to compare.
//!
//! Grids and networks describe even a picture of one colour, so an empty set is not the only sign.
//! Each item is judged as it is described, which saves decoding it again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use setkern_features::Features;
use setkern_io::{Picture, listed};

use super::{Description, Set};
use crate::error::Result;
use crate::{Corpus, Options, Run};

/// Values this close are one shade, up to the noise of compression.
const TOLERANCE: u8 = 3;

/// What an item shows under one description.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Blank {
    Nothing,
    /// One colour that is no grey.
    OneColour,
}

impl Blank {
    pub(super) fn of_picture(picture: &Picture) -> Option<Self> {
        let mut pixels = picture.pixels().chunks_exact(picture.channels());
        let first = pixels.next()?;
        let is_near = |a: &u8, b: &u8| a.abs_diff(*b) <= TOLERANCE;
        let is_flat = pixels.all(|pixel| pixel.iter().zip(first).all(|(a, b)| is_near(a, b)));
        let is_grey = first.iter().all(|channel| is_near(channel, &first[0]));
        is_flat.then_some(if is_grey { Self::Nothing } else { Self::OneColour })
    }

    /// `is_extracted` says that the descriptors are setkern's, whose zeros mean a flat patch.
    pub(super) fn of_set(set: &Set, is_extracted: bool) -> Option<Self> {
        let is_zero = matches!(set, Set::Constellation(set) if is_extracted && set.descriptors().iter().all(|&v| v == 0.0));
        (set.len() == 0 || is_zero).then_some(Self::Nothing)
    }
}

type Found = HashMap<usize, Vec<(Description, Blank)>>;

/// The blank items among those described so far. Clones share them.
#[derive(Debug, Default, Clone)]
pub(super) struct Blanks(Arc<Mutex<Found>>);

impl Blanks {
    fn found(&self) -> MutexGuard<'_, Found> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn record(&self, item: usize, description: &Description, blank: Blank) {
        self.found().entry(item).or_default().push((description.clone(), blank));
    }

    pub(super) fn select(&self, indices: &[usize]) -> Self {
        let found = self.found();
        let kept =
            indices.iter().enumerate().filter_map(|(at, i)| Some((at, found.get(i)?.clone())));
        Self(Arc::new(Mutex::new(kept.collect())))
    }
}

impl Corpus {
    /// Whether each item is without features in every part of a kernel that has just compared it.
    /// A picture of one colour is, unless that is no grey and the kernel reads only colours.
    #[doc(hidden)]
    pub fn featureless(&self, resolved: &Options) -> Result<Vec<bool>> {
        let parts = resolved.components();
        let reads_only_colours = parts.iter().all(|part| part.features == Some(Features::Colour));
        let wanted = parts.iter().map(Options::description).collect::<Result<Vec<_>>>()?;
        let found = self.blanks.found();
        let lacks = |item: usize, wanted: &Description| match &self.graphs {
            Some(graphs) if *wanted != Description::Vectors => graphs[item].len() == 0,
            _ => found.get(&item).into_iter().flatten().any(|(description, blank)| {
                description == wanted && !(reads_only_colours && *blank == Blank::OneColour)
            }),
        };
        Ok((0..self.len()).map(|item| wanted.iter().all(|wanted| lacks(item, wanted))).collect())
    }

    /// Warns of the items that are [`featureless`](Self::featureless), and says what `follows`.
    #[doc(hidden)]
    pub fn warn_of_featureless(&self, featureless: &[bool], follows: &str, run: Run<'_>) {
        let named = self.items().names().iter().zip(featureless);
        let names = Vec::from_iter(named.filter(|entry| *entry.1).map(|entry| entry.0));
        if !names.is_empty() {
            let share = format!("{} of {} items", names.len(), self.len());
            run.monitor.warn(&format!("no features in {share}, so {follows}: {}", listed(&names)));
        }
    }
}
