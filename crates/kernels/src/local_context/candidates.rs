//! For each point of one set, the points of the other whose descriptors are nearest.

use faer::Accum;
use rayon::prelude::*;
use setkern_sparse::Block;

use crate::error::Result;
use crate::observer::{Observer, advance};
use crate::simd::multiply;

/// The rows and columns of one product, which is all that is held of the whole block.
const ROWS: usize = 128;
const COLUMNS: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub to: usize,
    /// The squared distance between the descriptors.
    pub distance: f32,
}

/// The `count` nearest rows of `b` for each row of `a` in turn, nearest first. `count` must be
/// from 1 to the number of rows of `b`.
pub(super) fn nearest(
    a: &Block<f32>,
    b: &Block<f32>,
    count: usize,
    observer: &dyn Observer,
) -> Result<Vec<Candidate>> {
    let squares = |block: &Block<f32>| {
        Vec::from_iter((0..block.rows()).map(|i| block.row(i).iter().map(|v| v * v).sum::<f32>()))
    };
    let [of_a, of_b] = [a, b].map(squares);
    let mut all = vec![Candidate { to: 0, distance: f32::INFINITY }; a.rows() * count];
    all.par_chunks_mut(ROWS * count).enumerate().try_for_each(|(strip, lists)| {
        let first = strip * ROWS;
        let rows = a.as_faer().subrows(first, lists.len() / count);
        let mut products = Block::zeros(0, 0);
        for start in (0..b.rows()).step_by(COLUMNS) {
            let columns = b.as_faer().subrows(start, COLUMNS.min(b.rows() - start));
            products.reshape(rows.nrows(), columns.nrows());
            multiply(products.as_faer_mut(), Accum::Replace, rows, columns.transpose());
            for (row, list) in lists.chunks_mut(count).enumerate() {
                for (to, product) in (start..).zip(products.row(row)) {
                    let distance = (of_a[first + row] + of_b[to] - 2.0 * product).max(0.0);
                    if distance < list[count - 1].distance {
                        let at = list.partition_point(|kept| kept.distance <= distance);
                        list[at..].rotate_right(1);
                        list[at] = Candidate { to, distance };
                    }
                }
            }
        }
        advance(observer, rows.nrows())
    })?;
    Ok(all)
}
