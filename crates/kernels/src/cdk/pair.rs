//! The block of two sets as it evolves.

use std::sync::Arc;

use faer::Accum;
use setkern_sparse::{Block, Direction, Plan, Scratch};

use crate::Base;
use crate::error::{Result, expect};
use crate::point::{Minor, Points};
use crate::simd::{self, Float, Update};

/// A squared context length below this counts as zero: its inverse root would overflow `f32`.
const NEGLIGIBLE: f64 = 1e-30;

#[derive(Debug, Default)]
pub struct Buffers<T> {
    pub(crate) kernel: Block<T>,
    pub(super) distance: Block<T>,
    /// The context; after an update, the kernel before it.
    pub(super) context: Block<T>,
    sums: [Block<T>; 2],
    sandwich: Scratch<T>,
}

/// One set, prepared.
#[derive(Debug)]
pub struct Side<T> {
    pub(super) points: Points<T>,
    pub(super) plan: Arc<Plan>,
    /// One for each iteration.
    pub(super) lengths: Vec<Lengths<T>>,
}

/// For each point, padded: 1/√C(x, x) or 0, and a flag that is 1 in the second case.
#[derive(Debug)]
pub(super) struct Lengths<T> {
    pub(super) scales: Vec<T>,
    pub(super) flags: Vec<T>,
}

impl<T: Float> Lengths<T> {
    pub(super) fn new(mut squares: Vec<f64>) -> Self {
        squares.resize(squares.len().next_multiple_of(16), 1.0);
        let split = |&square: &f64| {
            if square > NEGLIGIBLE { (1.0 / square.sqrt(), 0.0) } else { (0.0, 1.0) }
        };
        let (scales, flags) =
            squares.iter().map(split).map(|(s, f)| (T::from_f64(s), T::from_f64(f))).unzip();
        Self { scales, flags }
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
                simd::view_mut(context).transpose_mut(),
                Accum::Add,
                simd::view(v),
                simd::view(u).transpose(),
            );
        }
        if mirrored {
            context.padded_mut().iter_mut().for_each(|c| *c = *c + *c);
        }
        Ok(())
    }

    /// Applies the update to the context, and returns the sum of the new block.
    pub(super) fn update(&mut self, step: &Update<'_, T>) -> f64 {
        let Buffers { kernel, distance, context, .. } = self.buffers;
        let total = simd::update(step, distance, context, true);
        std::mem::swap(kernel, context);
        total
    }

    /// The sum of the block that the update would give. The context stays.
    pub(super) fn total(&mut self, step: &Update<'_, T>) -> f64 {
        simd::update(step, &self.buffers.distance, &mut self.buffers.context, false)
    }
}

fn terms(cells: usize, mirrored: bool) -> impl Iterator<Item = (usize, Direction)> {
    let directions = [Direction::Out, Direction::In].into_iter().take(if mirrored { 1 } else { 2 });
    directions.flat_map(move |direction| (0..cells).map(move |cell| (cell, direction)))
}

/// With a linear K⁰ = F G′, each term of the context is (P_c F)(Q_c G)′: a dense product whose
/// cost per entry does not grow with the sets. Returns F and G where that beats the sandwich.
fn explicit_route<'a, T: Float>(
    minor: &Minor,
    a: &'a Side<T>,
    b: &'a Side<T>,
) -> Option<[&'a Block<T>; 2]> {
    let (Base::Linear, Points::Vectors(f), Points::Vectors(g)) =
        (&minor.base, &a.points, &b.points)
    else {
        return None;
    };
    let (f, g, p, q) = (&f.normalized.rows, &g.normalized.rows, a.plan.stack(), b.plan.stack());
    let (n, m, dim) = (f.rows() as f64, g.rows() as f64, f.columns().next_multiple_of(16) as f64);
    let (edges_p, edges_q) = (p.edges() as f64, q.edges() as f64);
    // In units of one multiply-add of a dense product; an addition through an index costs more.
    let sparse = 2.5 * (edges_p * m + edges_q * n);
    let dense = p.cells() as f64 * n * m * dim + 2.5 * (edges_p + edges_q) * dim;
    (n * m > 0.0 && n.max(m) >= 256.0 && dense < sparse).then_some([f, g])
}

/// Each point's C(x, x) for K⁰, if the set is one for the explicit route.
pub(super) fn explicit_squares<T: Float>(
    minor: &Minor,
    side: &Side<T>,
    buffers: &mut Buffers<T>,
) -> Result<Option<Vec<f64>>> {
    let Some([f, _]) = explicit_route(minor, side, side) else { return Ok(None) };
    let (stack, sums, origin) =
        (side.plan.stack(), &mut buffers.sums[0], vec![T::default(); f.columns()]);
    let mut squares = vec![0.0; f.rows()];
    for (cell, direction) in terms(stack.cells(), false) {
        stack.multiply(cell, direction, f, sums)?;
        for (x, square) in squares.iter_mut().enumerate() {
            *square += simd::squared_distance(sums.row(x), &origin);
        }
    }
    Ok(Some(squares))
}
