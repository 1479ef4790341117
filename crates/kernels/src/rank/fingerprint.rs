//! Recognising a set when it is met again.

use crate::lift::Ingredients;
use crate::splitmix::mix;

fn sum(words: impl Iterator<Item = u64>) -> u64 {
    words.map(mix).fold(0, u64::wrapping_add)
}

/// A hash of each point's descriptor and, `with_context`, its neighbours' in each cell. It is made
/// of sums, so the order of the points does not matter, as it would to the rounding of their z.
pub(super) fn fingerprint(set: &Ingredients, with_context: bool) -> u64 {
    // Adding 0 turns −0 into 0.
    let entry = |(k, value): (usize, &f32)| (k as u64) << 32 | u64::from((value + 0.0).to_bits());
    let descriptor = |x| sum(set.f.row(x).iter().enumerate().map(entry));
    let descriptors = Vec::from_iter((0..set.f.rows()).map(descriptor));
    let mut points = descriptors.clone();
    if let Some(stack) = set.stack.as_ref().filter(|_| with_context) {
        let keys = Vec::from_iter((0..2 * stack.cells() as u64).map(mix));
        stack.entries().for_each(|(cell, from, to, weight)| {
            let edge = |key: u64, end: usize| mix(descriptors[end] ^ key ^ weight.to_bits());
            points[from] = points[from].wrapping_add(edge(keys[2 * cell], to));
            points[to] = points[to].wrapping_add(edge(keys[2 * cell + 1], from));
        });
    }
    sum(points.into_iter())
}
