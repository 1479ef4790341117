//! The items that SMO still works on, packed side by side, and their kernel rows.

use super::scan::PADDING;
use crate::solvers::kernel::Kernel;

/// Rows are kept once at most this many items are active, which bounds them to 32 MiB.
const MOST_CACHED: usize = 2048;

/// The per-item state of the active items. The four float arrays are padded with items that can
/// neither rise nor fall.
#[derive(Default)]
pub(super) struct Active {
    /// Positions in the training list.
    pub members: Vec<usize>,
    /// The same items, as the kernel numbers them.
    pub items: Vec<usize>,
    pub residuals: Vec<f64>,
    pub diagonal: Vec<f64>,
    /// 0 where the coefficient can rise, else −∞.
    pub rise: Vec<f64>,
    /// 0 where the coefficient can fall, else +∞.
    pub fall: Vec<f64>,
}

impl Active {
    /// All training items, none of which can move until [`Active::set_freedom`] says so.
    pub fn new(train: &[usize], residuals: &[f64], diagonal: &[f64]) -> Self {
        let width = train.len().next_multiple_of(PADDING);
        let padded = |values: &[f64]| [values, &[0.0; PADDING][..width - train.len()]].concat();
        Self {
            members: (0..train.len()).collect(),
            items: train.to_vec(),
            residuals: padded(residuals),
            diagonal: padded(diagonal),
            rise: vec![f64::NEG_INFINITY; width],
            fall: vec![f64::INFINITY; width],
        }
    }

    /// Keeps the active items at these ascending places.
    pub fn retain(&mut self, kept: &[usize]) {
        fn pack<T: Copy>(values: &mut Vec<T>, kept: &[usize], width: usize, padding: T) {
            for (to, &from) in kept.iter().enumerate() {
                values[to] = values[from];
            }
            values.truncate(kept.len());
            values.resize(width, padding);
        }
        let width = kept.len().next_multiple_of(PADDING);
        pack(&mut self.members, kept, kept.len(), 0);
        pack(&mut self.items, kept, kept.len(), 0);
        pack(&mut self.residuals, kept, width, 0.0);
        pack(&mut self.diagonal, kept, width, 0.0);
        pack(&mut self.rise, kept, width, f64::NEG_INFINITY);
        pack(&mut self.fall, kept, width, f64::INFINITY);
    }

    #[inline]
    pub fn set_freedom(&mut self, k: usize, can_rise: bool, can_fall: bool) {
        self.rise[k] = if can_rise { 0.0 } else { f64::NEG_INFINITY };
        self.fall[k] = if can_fall { 0.0 } else { f64::INFINITY };
    }

    /// The places of those that form a violating pair with some other, given the ends of the KKT gap.
    pub fn unsettled(&self, top: f64, bottom: f64) -> Vec<usize> {
        let in_play = |k: usize| {
            self.residuals[k] + self.rise[k] >= bottom || self.residuals[k] + self.fall[k] <= top
        };
        (0..self.members.len()).filter(|&k| in_play(k)).collect()
    }
}

/// Kernel rows over the active items: all that were asked for if they fit, else the last pair.
#[derive(Default)]
pub(super) struct Rows {
    values: Vec<f64>,
    /// For each active item, the slot that holds its row. Empty while rows are not kept.
    slots: Vec<Option<usize>>,
    used: usize,
    width: usize,
}

impl Rows {
    /// Forgets all rows, for a new set of `len` active items.
    pub fn reset(&mut self, len: usize) {
        self.slots.clear();
        if len <= MOST_CACHED {
            self.slots.resize(len, None);
        }
        self.used = 0;
        self.width = len.next_multiple_of(PADDING);
    }

    /// Follows [`Active::retain`], packing the rows of the items that stay in place.
    pub fn retain(&mut self, kept: &[usize]) {
        let held = |(k, &old): (usize, &usize)| Some(((*self.slots.get(old)?)?, k));
        let mut held: Vec<(usize, usize)> = kept.iter().enumerate().filter_map(held).collect();
        // In the order of their slots, no row is written over before it is read.
        held.sort_unstable();
        let old_width = self.width;
        self.reset(kept.len());
        for (old_slot, k) in held {
            let (from, to) = (old_slot * old_width, self.used * self.width);
            for (column, &old_column) in kept.iter().enumerate() {
                self.values[to + column] = self.values[from + old_column];
            }
            self.values[to + kept.len()..to + self.width].fill(0.0);
            self.slots[k] = Some(self.used);
            self.used += 1;
        }
    }

    /// Makes the row of active item `k` available and returns its slot. `side` is 0 for the first
    /// item of a pair and 1 for the second.
    pub fn fetch(&mut self, kernel: &impl Kernel, items: &[usize], k: usize, side: usize) -> usize {
        let slot = match self.slots.get_mut(k) {
            Some(Some(slot)) => return *slot,
            Some(vacant) => {
                self.used += 1;
                *vacant.insert(self.used - 1)
            }
            None => side,
        };
        let (start, end) = (slot * self.width, (slot + 1) * self.width);
        if self.values.len() < end {
            self.values.resize(end, 0.0);
        }
        let (row, padding) = self.values[start..end].split_at_mut(items.len());
        kernel.row(items[k], items, row);
        padding.fill(0.0);
        slot
    }

    #[inline]
    pub fn get(&self, slot: usize) -> &[f64] {
        &self.values[slot * self.width..][..self.width]
    }
}
