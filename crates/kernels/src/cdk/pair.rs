//! The block of two sets as it evolves.

use std::sync::Arc;

use faer::Accum;
use setkern_sparse::{Block, Direction, Plan, Scratch};

use super::packed::Blocks;
use crate::Base;
use crate::error::{Result, expect};
use crate::point::{Minor, Points};
use crate::simd::{self, Float, Update};

/// A squared context length below this counts as zero: its inverse root would overflow `f32`.
pub(super) const NEGLIGIBLE: f64 = 1e-30;

#[derive(Debug, Default)]
pub struct Buffers<T> {
    pub(crate) kernel: Block<T>,
    pub(super) distance: Block<T>,
    /// The context; after an update, the kernel before it.
    pub(super) context: Block<T>,
    sums: [Block<T>; 2],
    sandwich: Scratch<T>,
    pub(super) packed: Blocks,
}

/// One set, prepared.
#[derive(Debug)]
pub struct Side<T> {
    pub(super) points: Points<T>,
    pub(super) plan: Arc<Plan>,
    /// One for each iteration.
    pub(super) lengths: Vec<Lengths<T>>,
}

/// What the update needs of each point, padded. Two contexts fall short of agreeing by
/// half + half′ − C · scale · scale′ − flag · flag′.
#[derive(Debug)]
pub(super) struct Lengths<T> {
    pub(super) scales: Vec<T>,
    pub(super) flags: Vec<T>,
    pub(super) halves: Vec<T>,
}

impl<T: Float> Lengths<T> {
    /// The scale is 1/√C(x, x), or else 0 with a flag of 1.
    pub(super) fn divided_out(squares: Vec<f64>) -> Self {
        Self::new(&squares, |square| {
            if square > NEGLIGIBLE { [1.0 / square.sqrt(), 0.0, 0.5] } else { [0.0, 1.0, 0.5] }
        })
    }

    /// The half is C(x, x)/2.
    pub(super) fn kept(squares: Vec<f64>) -> Self {
        Self::new(&squares, |square| [1.0, 0.0, 0.5 * square])
    }

    fn new(squares: &[f64], split: impl Fn(f64) -> [f64; 3]) -> Self {
        let [scales, flags, halves] = [0, 1, 2].map(|k| {
            let mut values = vec![T::default(); squares.len().next_multiple_of(16)];
            for (value, &square) in values.iter_mut().zip(squares) {
                *value = T::from_f64(split(square)[k]);
            }
            values
        });
        Self { scales, flags, halves }
    }
}

/// One update. Any `halves`, by row and by column, are first taken from the context.
pub(super) struct Step<'a, T> {
    pub(super) update: Update<'a, T>,
    pub(super) halves: Option<[&'a [T]; 2]>,
}

impl<T: Float> Step<'_, T> {
    fn apply(&self, distance: &Block<T>, context: &mut Block<T>, keep: bool) -> f64 {
        if let Some([rows, columns]) = self.halves {
            for (i, &half) in rows[..context.rows()].iter().enumerate() {
                let entries = context.padded_row_mut(i).iter_mut().zip(columns);
                entries.for_each(|(entry, &other)| *entry -= half + other);
            }
        }
        simd::update(&self.update, distance, context, keep)
    }
}

pub(super) struct Pair<'a, T> {
    pub(super) minor: &'a Minor,
    pub(super) a: &'a Side<T>,
    pub(super) b: &'a Side<T>,
    pub(super) buffers: &'a mut Buffers<T>,
}

impl<T: Float> Pair<'_, T> {
    /// Computes K⁰ and D.
    pub(super) fn start(&mut self) -> Result<()> {
        let Buffers { kernel, distance, .. } = self.buffers;
        self.minor.blocks(&self.a.points, &self.b.points, Some(kernel), distance)
    }

    /// Computes C(K).
    pub(super) fn context(&mut self) -> Result<()> {
        let Buffers { kernel, context, sandwich, .. } = self.buffers;
        Ok(self.a.plan.sandwich(kernel, &self.b.plan, context, sandwich)?)
    }

    /// Computes D and C(K⁰), by whichever route is cheaper. K⁰ itself may be left out.
    pub(super) fn start_with_context(&mut self) -> Result<()> {
        let Some([f, g]) = explicit_route(self.minor, self.a, self.b) else {
            self.start()?;
            return self.context();
        };
        let Buffers { distance, context, sums: [u, v], .. } = self.buffers;
        self.minor.blocks(&self.a.points, &self.b.points, None, distance)?;
        let (p, q) = (self.a.plan.stack(), self.b.plan.stack());
        expect("cells", p.cells(), q.cells())?;
        context.reshape(f.rows(), g.rows());
        context.padded_mut().fill(T::default());
        let mirrored = self.a.plan.mirrors(&self.b.plan);
        for (cell, direction) in terms(p.cells(), mirrored) {
            p.multiply(cell, direction, f, u)?;
            q.multiply(cell, direction, g, v)?;
            simd::multiply(
                context.as_faer_mut().transpose_mut(),
                Accum::Add,
                v.as_faer(),
                u.as_faer().transpose(),
            );
        }
        if mirrored {
            context.padded_mut().iter_mut().for_each(|c| *c = *c + *c);
        }
        Ok(())
    }

    /// Applies the update to the context, and returns the sum of the new block.
    pub(super) fn update(&mut self, step: &Step<'_, T>) -> f64 {
        let Buffers { kernel, distance, context, .. } = self.buffers;
        let total = step.apply(distance, context, true);
        std::mem::swap(kernel, context);
        total
    }

    /// The sum of the block that the update would give. The context stays, less any halves.
    pub(super) fn total(&mut self, step: &Step<'_, T>) -> f64 {
        step.apply(&self.buffers.distance, &mut self.buffers.context, false)
    }
}

fn terms(cells: usize, mirrored: bool) -> impl Iterator<Item = (usize, Direction)> {
    let directions = [Direction::Out, Direction::In].into_iter().take(if mirrored { 1 } else { 2 });
    directions.flat_map(move |direction| (0..cells).map(move |cell| (cell, direction)))
}

/// The set's F, if K⁰ = F G′.
fn linear_factor<'a, T>(minor: &Minor, side: &'a Side<T>) -> Option<&'a Block<T>> {
    match (&minor.base, &side.points) {
        (Base::Linear, Points::Vectors(f)) => Some(&f.normalized.rows),
        _ => None,
    }
}

/// With a linear K⁰ = F G′, each term of the context is (P_c F)(Q_c G)′: a dense product whose
/// cost per entry does not grow with the sets. Returns F and G where that beats the sandwich.
fn explicit_route<'a, T: Float>(
    minor: &Minor,
    a: &'a Side<T>,
    b: &'a Side<T>,
) -> Option<[&'a Block<T>; 2]> {
    let [f, g] = [linear_factor(minor, a)?, linear_factor(minor, b)?];
    let (p, q) = (a.plan.stack(), b.plan.stack());
    let (n, m, dim) = (f.rows() as f64, g.rows() as f64, f.columns().next_multiple_of(16) as f64);
    let (edges_p, edges_q) = (p.edges() as f64, q.edges() as f64);
    // In units of one multiply-add of a dense product; an addition through an index costs more.
    let sparse = 2.5 * (edges_p * m + edges_q * n);
    let dense = p.cells() as f64 * n * m * dim + 2.5 * (edges_p + edges_q) * dim;
    (n * m > 0.0 && n.max(m) >= 256.0 && dense < sparse).then_some([f, g])
}

/// Each point's C(x, x) for K⁰, if the set is one for the explicit route, or so large that its
/// block with itself would dwarf that with a small set.
pub(super) fn explicit_squares<T: Float>(
    minor: &Minor,
    side: &Side<T>,
    buffers: &mut Buffers<T>,
) -> Result<Option<Vec<f64>>> {
    let suits = side.points.len() >= 2048 || explicit_route(minor, side, side).is_some();
    let Some(f) = linear_factor(minor, side).filter(|_| suits) else { return Ok(None) };
    let stack = side.plan.stack();
    let sums = &mut buffers.sums[0];
    let origin = vec![T::default(); f.columns()];
    let mut squares = vec![0.0; f.rows()];
    for (cell, direction) in terms(stack.cells(), false) {
        stack.multiply(cell, direction, f, sums)?;
        for (x, square) in squares.iter_mut().enumerate() {
            *square += simd::squared_distance(sums.row(x), &origin);
        }
    }
    Ok(Some(squares))
}
