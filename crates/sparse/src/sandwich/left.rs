//! The first stage: a strip of U = A K, transposed.
//!
//! K is copied into column panels, each followed by a zero row and 16 spare rows. A row of U that
//! sums several rows of K is built in registers and stored in a spare row; an empty or one-entry
//! row costs nothing, because the transposition reads the zero row or K itself.

use std::ops::Range;

use crate::lanes::{LANES, Lanes, Line, Routine};
use crate::stack::Cell;
use crate::{Block, Real};

/// What one strip of one term takes.
#[derive(Debug)]
struct Strip {
    /// For each row of the strip, the panel row that holds it.
    sources: [u16; LANES],
    /// How many rows each spare row sums. Sorted, which keeps the loop's branches predictable.
    lengths: [u16; LANES],
    sums: usize,
    first_edge: usize,
}

/// A stack laid out as the left factor.
#[derive(Debug)]
pub(super) struct Left {
    nodes: usize,
    terms: usize,
    /// Strip after strip, and term after term within each.
    strips: Vec<Strip>,
    edges: Vec<u16>,
    weights: Vec<f64>,
}

impl Left {
    pub(super) fn new(nodes: usize, terms: &[&Cell]) -> Self {
        let (mut strips, mut edges, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let mut rows = Vec::with_capacity(LANES);
        for first in (0..nodes).step_by(LANES) {
            for term in terms {
                let mut strip = Strip {
                    sources: [nodes as u16; LANES],
                    lengths: [0; LANES],
                    sums: 0,
                    first_edge: edges.len(),
                };
                rows.clear();
                for lane in 0..LANES.min(nodes - first) {
                    match term.row(first + lane) {
                        ([], _) => {}
                        (&[only], []) => strip.sources[lane] = only as u16,
                        row => rows.push((lane, row)),
                    }
                }
                rows.sort_by_key(|(_, (columns, _))| columns.len());
                for &(lane, (columns, row_weights)) in &rows {
                    strip.sources[lane] = (nodes + 1 + strip.sums) as u16;
                    strip.lengths[strip.sums] = columns.len() as u16;
                    strip.sums += 1;
                    edges.extend(columns.iter().map(|&column| column as u16));
                    weights.extend(row_weights);
                }
                strips.push(strip);
            }
        }
        edges.shrink_to_fit();
        Self { nodes, terms: terms.len(), strips, edges, weights }
    }

    fn panel_rows(&self) -> usize {
        self.nodes + 1 + LANES
    }
}

/// K, cut into panels as wide as the registers allow.
pub(super) struct Panels<'a, T> {
    left: &'a Left,
    lines: &'a mut [Line<T>],
    /// Lines in a row of K.
    width: usize,
    /// Lines in a row of a panel; the last panel may be narrower.
    step: usize,
}

impl<'a, T: Real> Panels<'a, T> {
    #[inline(always)]
    pub(super) fn new<L: Lanes<T>>(
        _: L,
        left: &'a Left,
        k: &Block<T>,
        buffer: &'a mut Block<T>,
    ) -> Self {
        let width = k.stride() / LANES;
        let step = width.div_ceil(width.div_ceil(L::ACCUMULATORS));
        buffer.reshape(left.panel_rows(), k.columns());
        let lines = buffer.lines_mut();
        for (at, panel) in lines.chunks_mut(left.panel_rows() * step).enumerate() {
            let wide = panel.len() / left.panel_rows();
            for (target, row) in panel.chunks_exact_mut(wide).zip(k.lines().chunks_exact(width)) {
                target.copy_from_slice(&row[at * step..][..wide]);
            }
            panel[left.nodes * wide..][..wide].fill([T::default(); LANES]);
        }
        Self { left, lines, width, step }
    }

    /// Writes the transposed strips of `terms` to `turned`, one after the other, a line for each
    /// padded column of K.
    #[inline(always)]
    pub(super) fn multiply<L: Lanes<T>>(
        &mut self,
        lanes: L,
        strip: usize,
        terms: Range<usize>,
        turned: &mut [Line<T>],
    ) {
        let (left, width) = (self.left, self.width);
        let strips = &left.strips[strip * left.terms..][terms];
        for (at, panel) in self.lines.chunks_mut(left.panel_rows() * self.step).enumerate() {
            let tiles = &mut turned.as_chunks_mut().0[at * self.step..];
            macro_rules! by_width {
                ($($w:literal)*) => {
                    match panel.len() / left.panel_rows() {
                        $($w => lanes.call(Multiply::<T, $w> { left, strips, panel: panel.as_chunks_mut().0, tiles, width }),)*
                        _ => unreachable!("no instruction set has more than 8 accumulators"),
                    }
                };
            }
            by_width!(1 2 3 4 5 6 7 8);
        }
    }
}

struct Multiply<'a, T, const W: usize> {
    left: &'a Left,
    strips: &'a [Strip],
    panel: &'a mut [[Line<T>; W]],
    tiles: &'a mut [[Line<T>; LANES]],
    width: usize,
}

impl<T: Real, const W: usize> Routine<T> for Multiply<'_, T, W> {
    #[inline(always)]
    fn run<L: Lanes<T>>(self, lanes: L) {
        let Self { left, strips, panel, tiles, width } = self;
        for (at, strip) in strips.iter().enumerate() {
            let (k, spare) = panel.split_at_mut(left.nodes + 1);
            let mut edge = strip.first_edge;
            for (target, &length) in spare.iter_mut().zip(&strip.lengths[..strip.sums]) {
                let span = edge..edge + usize::from(length);
                edge = span.end;
                let mut sums = [lanes.zero(); W];
                if left.weights.is_empty() {
                    for &row in &left.edges[span] {
                        let row = &k[usize::from(row)];
                        for w in 0..W {
                            sums[w] = lanes.add(sums[w], lanes.load(&row[w]));
                        }
                    }
                } else {
                    for (&row, &weight) in left.edges[span.clone()].iter().zip(&left.weights[span])
                    {
                        let row = &k[usize::from(row)];
                        for w in 0..W {
                            sums[w] = lanes.add(
                                sums[w],
                                lanes.scale(lanes.load(&row[w]), T::from_f64(weight)),
                            );
                        }
                    }
                }
                for w in 0..W {
                    target[w] = lanes.store(sums[w]);
                }
            }
            let mut rows = [&panel[0]; LANES];
            for (row, &source) in rows.iter_mut().zip(&strip.sources) {
                *row = &panel[usize::from(source)];
            }
            for (w, tile) in tiles[at * width..][..W].iter_mut().enumerate() {
                let mut lines = [&rows[0][w]; LANES];
                for (line, row) in lines.iter_mut().zip(rows) {
                    *line = &row[w];
                }
                lanes.transpose(lines, tile);
            }
        }
    }
}
