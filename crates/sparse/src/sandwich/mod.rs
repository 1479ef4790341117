//! The sandwich C = Σ_c P_c K Q_c′ + P_c′ K Q_c.
//!
//! Each of the 2c *terms* is A K B′ for a pair of sparse matrices, and is computed in two stages
//! that only ever add whole SIMD lines. For a strip of 16 rows of C:
//!
//! 1. [`left`] adds rows of K into U = A K and transposes the strip of U, so that one line holds
//!    a column;
//! 2. [`right`] adds those lines into the columns of C, several terms at a time.
//!
//! A strip's working set fits the first-level cache for sets of about a hundred nodes.

mod left;
mod right;

use std::sync::OnceLock;

use crate::error::{Error, expect};
use crate::lanes::{LANES, Lanes, Routine};
use crate::stack::Cell;
use crate::{AdjacencyStack, Block, Real};
use left::{Left, Panels};
use right::Right;

/// A stack rearranged for many sandwich products. Each side's layout is built on first use.
#[derive(Debug)]
pub struct Plan {
    stack: AdjacencyStack,
    left: OnceLock<Left>,
    right: OnceLock<Right>,
    mirrors: OnceLock<[bool; 2]>,
}

/// Buffers that [`Plan::sandwich`] reuses from call to call.
#[derive(Debug, Default)]
pub struct Scratch<T> {
    panels: Block<T>,
    turned: Block<T>,
    sums: Block<T>,
}

impl Plan {
    /// The most nodes that a plan's 16-bit indices allow.
    pub const MAX_NODES: usize = 60_000;

    /// Takes over a stack of at most [`MAX_NODES`](Self::MAX_NODES) nodes.
    pub fn new(stack: AdjacencyStack) -> Result<Self, Error> {
        if stack.nodes() > Self::MAX_NODES {
            return Err(Error::TooLarge { nodes: stack.nodes(), limit: Self::MAX_NODES });
        }
        Ok(Self { stack, left: OnceLock::new(), right: OnceLock::new(), mirrors: OnceLock::new() })
    }

    /// The stack.
    pub fn stack(&self) -> &AdjacencyStack {
        &self.stack
    }

    /// Whether Σ_c P_c′ K Q_c is known to equal Σ_c P_c K Q_c′, which halves the work.
    ///
    /// That is so when both stacks are symmetric, or when in both the transpose of each cell is
    /// the cell half the stack further on, as with opposite sectors in an upright frame.
    pub fn mirrors(&self, other: &Self) -> bool {
        let (own, others) = (self.own_mirrors(), other.own_mirrors());
        own[0] && others[0] || own[1] && others[1]
    }

    fn own_mirrors(&self) -> &[bool; 2] {
        self.mirrors.get_or_init(|| {
            let cells = &self.stack.cells;
            [0, cells.len() / 2].map(|shift| {
                (0..cells.len()).all(|c| cells[c].transposed() == cells[(c + shift) % cells.len()])
            })
        })
    }

    /// Calls `lay_out` with the terms: every P_c, then every P_c′.
    fn with_terms<R>(&self, lay_out: impl FnOnce(usize, &[&Cell]) -> R) -> R {
        let transposed = self.stack.transposed();
        let terms: Vec<&Cell> = self.stack.cells.iter().chain(&transposed.cells).collect();
        lay_out(self.stack.nodes(), &terms)
    }

    /// Sets `out` to Σ_c P_c K Q_c′ + P_c′ K Q_c, where `self` holds the P_c.
    ///
    /// For an n × m block it takes O(e_P · m + e_Q · n + c · n · m) time, e being the number of
    /// edges. The result has the same bits on every instruction set.
    pub fn sandwich<T: Real>(
        &self,
        k: &Block<T>,
        q: &Self,
        out: &mut Block<T>,
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        T::dispatch(self.product(k, q, out, scratch)?);
        Ok(())
    }

    fn product<'a, T: Real>(
        &'a self,
        k: &'a Block<T>,
        q: &'a Self,
        out: &'a mut Block<T>,
        scratch: &'a mut Scratch<T>,
    ) -> Result<Product<'a, T>, Error> {
        expect("cells", self.stack.cells(), q.stack.cells())?;
        expect("rows", self.stack.nodes(), k.rows())?;
        expect("columns", q.stack.nodes(), k.columns())?;
        let left = self.left.get_or_init(|| self.with_terms(Left::new));
        let right = q.right.get_or_init(|| q.with_terms(Right::new));
        Ok(Product { left, right, mirrored: self.mirrors(q), k, out, scratch })
    }
}

impl AdjacencyStack {
    /// Σ_c P_c K Q_c′ + P_c′ K Q_c, where `self` holds the P_c. For many products, use a [`Plan`].
    pub fn sandwich<T: Real>(&self, k: &Block<T>, q: &Self) -> Result<Block<T>, Error> {
        let mut out = Block::default();
        let (p, q) = (Plan::new(self.clone())?, Plan::new(q.clone())?);
        p.sandwich(k, &q, &mut out, &mut Scratch::default())?;
        Ok(out)
    }
}

struct Product<'a, T> {
    left: &'a Left,
    right: &'a Right,
    mirrored: bool,
    k: &'a Block<T>,
    out: &'a mut Block<T>,
    scratch: &'a mut Scratch<T>,
}

impl<T: Real> Routine<T> for Product<'_, T> {
    #[inline(always)]
    fn run<L: Lanes<T>>(self, lanes: L) {
        let Self { left, right, mirrored, k, out, scratch } = self;
        let (n, padded) = (k.rows(), k.stride());
        out.reshape(n, k.columns());
        if n == 0 || padded == 0 {
            return;
        }
        let mut panels = Panels::new(lanes, left, k, &mut scratch.panels);
        scratch.turned.reshape(right.lines(), LANES);
        scratch.sums.reshape(padded, LANES);
        let (turned, sums) = (scratch.turned.lines_mut(), scratch.sums.lines_mut());
        let zero = [T::default(); LANES];
        turned[0] = zero;

        for strip in 0..n.div_ceil(LANES) {
            sums.fill(zero);
            for group in right.groups(mirrored) {
                panels.multiply(lanes, strip, group.terms.clone(), &mut turned[1..]);
                lanes.call(right.accumulate(group, turned, sums));
            }
            if mirrored {
                for line in sums.iter_mut() {
                    *line = lanes.store(lanes.add(lanes.load(line), lanes.load(line)));
                }
            }
            let (width, mut tile) = (padded / LANES, [zero; LANES]);
            let rows = &mut out.lines_mut()[strip * LANES * width..];
            for (at, columns) in sums.as_chunks::<LANES>().0.iter().enumerate() {
                lanes.transpose(columns.each_ref(), &mut tile);
                for (row, line) in rows.chunks_exact_mut(width).zip(&tile) {
                    row[at] = *line;
                }
            }
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::lanes::Portable;

    fn product_on(lanes: impl Lanes<f32>, n: usize, m: usize) -> Block<f32> {
        let plan = |n: usize| {
            let edges = (0..n * n).map(|e| (e * e % 7 % 5, e / n, e % n));
            Plan::new(AdjacencyStack::from_edges(n, 5, edges).unwrap()).unwrap()
        };
        let k = Block::from_fn(n, m, |i, j| ((i * 31 + j) as f32).sin());
        let mut out = Block::default();
        lanes.call(plan(n).product(&k, &plan(m), &mut out, &mut Scratch::default()).unwrap());
        out
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        for (n, m) in [(5, 3), (37, 70), (20, 150)] {
            let portable = product_on(Portable, n, m);
            assert!(portable.entries().any(|value| value != 0.0));
            if let Some(avx2) = pulp::x86::V3::try_new() {
                assert_eq!(product_on(avx2, n, m), portable);
            }
            if let Some(avx512) = pulp::x86::V4::try_new() {
                assert_eq!(product_on(avx512, n, m), portable);
            }
        }
    }
}
