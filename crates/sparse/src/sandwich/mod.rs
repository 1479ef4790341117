//! The sandwich C = Σ_c P_c K Q_c′ + P_c′ K Q_c.
//!
//! Each of the 2c *terms* is A K B′ for a pair of sparse matrices, and is computed in two stages
//! that only ever add whole SIMD lines. For a strip of 16 rows of C, a panel of 16 columns of K
//! and a group of terms:
//!
//! 1. the panel's lines are added into a 16 × 16 tile of U = A K for each term;
//! 2. each tile is transposed, so that one line holds a column;
//! 3. those lines are added into the strip's columns.
//!
//! The tiles' size does not depend on the sets', so they stay in the first-level cache.

mod layout;
mod operator;
mod pairs;
mod sums;
mod twins;

use std::sync::OnceLock;

use crate::error::{Error, expect};
use crate::lanes::{LANES, Lanes, Line, Routine, Tile};
use crate::{AdjacencyStack, Block, Direction, Real};
use layout::{GROUP, Half};
pub use operator::Sandwich;
use twins::{Merge, Spread};

/// A stack rearranged for many sandwich products. Its layout is built on first use.
///
/// ```
/// use setkern_sparse::{AdjacencyStack, Block, Plan, Scratch};
///
/// let ring = Plan::new(AdjacencyStack::from_edges(5, 1, (0..5).map(|i| (0, i, (i + 1) % 5)))?)?;
/// let mut k = Block::from_fn(5, 5, |i, j| f32::from(i == j));
/// let mut out = Block::default();
/// let mut scratch = Scratch::default();
///
/// // Turning the ring either way leaves the identity as it is, so each product doubles it.
/// for _ in 0..3 {
///     ring.sandwich(&k, &ring, &mut out, &mut scratch)?;
///     std::mem::swap(&mut k, &mut out);
/// }
/// assert_eq!(k.row(0), [8.0, 0.0, 0.0, 0.0, 0.0]);
/// # Ok::<(), setkern_sparse::Error>(())
/// ```
///
/// # Errors
/// It refuses a stack of more than [`MAX_NODES`](Self::MAX_NODES) nodes. A product refuses stacks
/// whose numbers of cells differ, and a block that has not a row for each node of the first and a
/// column for each node of the second.
///
/// # Cost
/// [`sandwich`](Self::sandwich) gives the time of a product. Once the output and the scratch have
/// reached their size, further products allocate nothing. Threads may share a plan.
#[derive(Debug)]
pub struct Plan {
    stack: AdjacencyStack,
    halves: OnceLock<[Half; 2]>,
    mirrors: OnceLock<[bool; 2]>,
}

/// Buffers that [`Plan::sandwich`] reuses from call to call.
#[derive(Debug, Default)]
pub struct Scratch<T> {
    panels: Block<T>,
    tiles: Block<T>,
    sums: Block<T>,
    spare: Block<T>,
}

impl Plan {
    /// The most nodes that a plan's 16-bit indices allow.
    pub const MAX_NODES: usize = 60_000;

    /// Takes over a stack of at most [`MAX_NODES`](Self::MAX_NODES) nodes.
    pub fn new(stack: AdjacencyStack) -> Result<Self, Error> {
        if stack.nodes() > Self::MAX_NODES {
            return Err(Error::TooLarge { nodes: stack.nodes(), limit: Self::MAX_NODES });
        }
        Ok(Self { stack, halves: OnceLock::new(), mirrors: OnceLock::new() })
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

    fn halves(&self) -> &[Half; 2] {
        self.halves.get_or_init(|| Half::both(&self.stack, &self.stack.transposed()))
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
        T::dispatch(self.product(k, q, None, out, scratch)?);
        Ok(())
    }

    /// Both halves of the sandwich, or `only` one.
    fn product<'a, T: Real>(
        &'a self,
        k: &'a Block<T>,
        q: &'a Self,
        only: Option<Direction>,
        out: &'a mut Block<T>,
        scratch: &'a mut Scratch<T>,
    ) -> Result<Product<'a, T>, Error> {
        expect("cells", self.stack.cells(), q.stack.cells())?;
        expect("rows", self.stack.nodes(), k.rows())?;
        expect("columns", q.stack.nodes(), k.columns())?;
        let mirrored = only.is_none() && self.mirrors(q);
        let taken = match only {
            None if !mirrored => 0..2,
            None | Some(Direction::Out) => 0..1,
            Some(Direction::In) => 1..2,
        };
        let halves = [self, q].map(|plan| &plan.halves()[taken.clone()]);
        Ok(Product { halves, cells: self.stack.cells(), mirrored, k, out, scratch })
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
    halves: [&'a [Half]; 2],
    cells: usize,
    /// Whether the one half given stands for both, and so counts twice.
    mirrored: bool,
    k: &'a Block<T>,
    out: &'a mut Block<T>,
    scratch: &'a mut Scratch<T>,
}

impl<T: Real> Routine<T> for Product<'_, T> {
    #[inline(always)]
    fn run<L: Lanes<T>>(self, lanes: L) {
        let Self { halves: [p, q], cells, mirrored, k, out, scratch } = self;
        out.reshape(k.rows(), k.columns());
        out.padded_mut().fill(T::default());
        if out.padded().is_empty() {
            return;
        }
        let (zero, groups) = ([T::default(); LANES], cells.div_ceil(GROUP));
        let tiles = lines(&mut scratch.tiles, (1 + (GROUP + 1) * LANES).next_power_of_two());
        let spare = lines(&mut scratch.spare, 2 * LANES + k.stride());
        tiles[0] = zero;

        for (a, b) in p.iter().zip(q) {
            let height = 1 + a.columns.len() + a.pairs.len();
            let (count, reach) = (b.columns.len().div_ceil(LANES), height.next_power_of_two());
            let panels = lines(&mut scratch.panels, height * count + reach);
            let sums = lines(&mut scratch.sums, 1 + b.rows.len());
            lanes.call(Merge {
                k,
                classes: [&a.columns, &b.columns],
                panels: &mut panels[..height * count],
                height,
                spare,
            });
            for panel in panels.chunks_exact_mut(height).take(count) {
                for (sum, pair) in (1 + a.columns.len()..).zip(&a.pairs) {
                    let [x, y] = pair.map(usize::from);
                    panel[sum] =
                        lanes.store(lanes.add(lanes.load(&panel[x]), lanes.load(&panel[y])));
                }
            }
            for strip in 0..a.rows.len().div_ceil(LANES) {
                sums.fill(zero);
                for at in 0..count {
                    let panel = &panels[at * height..][..reach];
                    for group in 0..groups {
                        let terms = GROUP.min(cells - group * GROUP);
                        a.left.multiply::<T, false>(lanes, strip * groups + group, panel, tiles);
                        lanes.call(Transpose(&mut tiles[1..].as_chunks_mut().0[..=terms]));
                        b.right.multiply::<T, true>(lanes, at * groups + group, tiles, sums);
                    }
                }
                if mirrored {
                    for line in sums.iter_mut() {
                        *line = lanes.store(lanes.add(lanes.load(line), lanes.load(line)));
                    }
                }
                lanes.call(Spread { strip, sums, classes: [&a.rows, &b.rows], out, spare });
            }
        }
    }
}

fn lines<T: Real>(buffer: &mut Block<T>, count: usize) -> &mut [Line<T>] {
    buffer.reshape(count, LANES);
    buffer.lines_mut()
}

/// Transposes each tile but the first into the place before it.
struct Transpose<'a, T>(&'a mut [Tile<T>]);

impl<T: Real> Routine<T> for Transpose<'_, T> {
    #[inline(always)]
    fn run<L: Lanes<T>>(self, lanes: L) {
        let mut tiles = self.0.iter_mut();
        let Some(mut target) = tiles.next() else { return };
        for tile in tiles {
            lanes.transpose(tile, target);
            target = tile;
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
        lanes.call(plan(n).product(&k, &plan(m), None, &mut out, &mut Scratch::default()).unwrap());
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
