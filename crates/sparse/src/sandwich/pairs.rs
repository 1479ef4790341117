//! Sums that many rows have in common.
//!
//! Points that lie close together mostly fall in one cell of a third point, so many rows add the
//! same two lines. Adding each frequent pair once, and then pairs of those, saves over a third of the
//! first stage's additions.

use std::cmp::Reverse;

use super::sums::Rows;

/// A pair costs two loads and a store, so it must save more additions than that.
const LEAST_USES: u16 = 6;
const ROUNDS: usize = 2;
/// With more lines than this, the table of counts would be too large.
const MOST_LINES: usize = 1024;

/// Rewrites the unweighted `matrices`, which read lines 1 to `lines`, to read further lines too.
/// Returns the two earlier lines that each further line is the sum of.
pub(super) fn share(matrices: &mut [Rows], lines: usize) -> Vec<[u16; 2]> {
    let most = if lines <= MOST_LINES { lines * 3 / 4 } else { 0 };
    let mut pairs = Vec::new();
    for _ in 0..ROUNDS {
        if pairs.len() == most {
            break;
        }
        let side = 1 + lines + pairs.len();
        // Each line's partner and the line of their sum; line 0 is in no row.
        let mut partners = vec![(0, 0); side];
        for (_, a, b) in frequent(matrices, side) {
            if pairs.len() < most && [a, b].iter().all(|&line| partners[usize::from(line)].0 == 0) {
                pairs.push([a, b]);
                let sum = (lines + pairs.len()) as u16;
                (partners[usize::from(a)], partners[usize::from(b)]) = ((b, sum), (a, sum));
            }
        }
        if side == 1 + lines + pairs.len() {
            break;
        }
        let mut present = vec![false; side];
        let mut old = Vec::new();
        for matrix in matrices.iter_mut() {
            matrix.shorten(|row| {
                old.clear();
                old.extend_from_slice(row);
                old.iter().for_each(|&line| present[usize::from(line)] = true);
                let mut length = 0;
                for &line in &old {
                    let (partner, sum) = partners[usize::from(line)];
                    let paired = present[usize::from(partner)];
                    if !paired || line < partner {
                        row[length] = if paired { sum } else { line };
                        length += 1;
                    }
                }
                old.iter().for_each(|&line| present[usize::from(line)] = false);
                length
            });
        }
    }
    pairs
}

/// The pairs of lines that are worth sharing, the most used first.
fn frequent(matrices: &[Rows], side: usize) -> Vec<(Reverse<u16>, u16, u16)> {
    let mut uses = vec![0_u16; side * side];
    for row in matrices.iter().flat_map(Rows::rows) {
        for (k, &a) in row.iter().enumerate() {
            let counts = &mut uses[usize::from(a) * side..][..side];
            for &b in &row[..k] {
                counts[usize::from(b)] = counts[usize::from(b)].saturating_add(1);
            }
        }
    }
    // Each line offers only its best few partners, which keeps the sort short.
    let mut found = Vec::new();
    for a in 0..side {
        let total = |b: usize| uses[a * side + b].saturating_add(uses[b * side + a]);
        let first = found.len();
        let best = (0..side).map(total).max().unwrap_or(0);
        let worthy = (0..side).filter(|&b| total(b) >= LEAST_USES.max(best - best / 4));
        found.extend(worthy.map(|b| (Reverse(total(b)), a as u16, b as u16)));
        found[first..].sort_unstable();
        found.truncate(first + 4);
    }
    found.sort_unstable();
    found
}
