//! [`FittedCdk`] as a kernel between sets, by the route that suits them.

use super::FittedCdk;
use super::packed::Member;
use super::pair::{Buffers, Lengths, Side};
use crate::error::{Error, Result};
use crate::gram::{Batched, Job, batched_matrices};
use crate::{FittedKernel, Float, Levels, PointSet, Scratch, simd};

const MIXED: Error =
    Error::Unsupported("an encoded graph cannot be compared with another kind of set");

/// One set, prepared.
#[derive(Debug)]
pub enum Prepared {
    Points(Side<f32>),
    Graph(Member),
}

impl Prepared {
    pub(super) fn lengths(&self) -> &[Lengths<f32>] {
        match self {
            Self::Points(side) => &side.lengths,
            Self::Graph(member) => &member.lengths,
        }
    }
}

impl FittedCdk {
    /// The job in which `measure` takes `width` numbers from each pair of sets, with blocks in `T`.
    pub(super) fn job<'a, T: Float, S: PointSet>(
        &'a self,
        width: usize,
        measure: impl Fn(&Side<T>, &Side<T>, &mut Buffers<T>, &mut [f64]) -> Result<()> + Sync + 'a,
    ) -> Job<'a, S, Side<T>> {
        Job {
            width,
            footprint: Box::new(|set| self.footprint(set) * size_of::<T>() / 4),
            prepare: Box::new(|set, scratch| self.side(set, T::buffers(scratch))),
            compare: Box::new(move |a, b, scratch, out| measure(a, b, T::buffers(scratch), out)),
            batched: None,
        }
    }

    pub(super) fn compare_sides(
        &self,
        a: &Side<f32>,
        b: &Side<f32>,
        buffers: &mut Buffers<f32>,
    ) -> Result<f64> {
        let total = match self.iterations().checked_sub(1) {
            _ if a.points.len() == 0 || b.points.len() == 0 => 0.0,
            Some(_) if self.levels() == Levels::All => {
                let mut total = 0.0;
                self.each_level(a, b, buffers, |_, sum| total += sum)?;
                total
            }
            Some(last) => self.context_after(a, b, last, buffers)?.total(&self.step(last, a, b)),
            None => {
                self.minor.base_block(&a.points, &b.points, &mut buffers.kernel)?;
                simd::total(&buffers.kernel, false)
            }
        };
        Ok(total * self.scale(self.iterations()))
    }
}

impl<S: PointSet> FittedKernel<S> for FittedCdk {
    type Prepared = Prepared;

    fn prepare(&self, set: &S, scratch: &mut Scratch) -> Result<Prepared> {
        let buffers = &mut scratch.single;
        if let Some(graph) = self.packable(set) {
            return Ok(Prepared::Graph(self.member(graph, &mut buffers.packed)));
        }
        let points = self.minor.prepare_fast(set.descriptors())?;
        self.side_from(points, self.plan(set)?, buffers).map(Prepared::Points)
    }

    fn compare(&self, a: &Prepared, b: &Prepared, scratch: &mut Scratch) -> Result<f64> {
        let buffers = &mut scratch.single;
        match (a, b) {
            (Prepared::Points(a), Prepared::Points(b)) => self.compare_sides(a, b, buffers),
            (Prepared::Graph(a), Prepared::Graph(b)) => {
                let mut value = [0.0];
                self.compare_members(&[a], &[b], &mut buffers.packed, &mut [&mut value])?;
                Ok(value[0])
            }
            _ => Err(MIXED),
        }
    }

    fn footprint(&self, set: &S) -> usize {
        if let Some(graph) = self.packable(set) {
            return graph.bytes() + 24 * graph.len() * self.iterations();
        }
        let n = set.descriptors().len();
        let edges = n * self.partition.neighbours().map_or(n, |k| n.min(2 * k));
        self.minor.footprint(set.descriptors())
            + 11 * edges
            + n * (20 * self.partition.cells() + 8 * self.iterations())
    }

    batched_matrices!(S);
}

impl Batched<Prepared> for FittedCdk {
    fn takes(&self, set: &Prepared) -> bool {
        matches!(set, Prepared::Graph(_))
    }

    fn compare_all(
        &self,
        rows: &[Prepared],
        columns: &[Prepared],
        scratch: &mut Scratch,
        out: &mut [&mut [f64]],
    ) -> Result<()> {
        let [rows, columns] = [rows, columns].map(|sets| {
            let members = sets.iter().map(|set| match set {
                Prepared::Graph(member) => Ok(member),
                Prepared::Points(_) => Err(MIXED),
            });
            members.collect::<Result<Vec<_>>>()
        });
        self.compare_members(&rows?, &columns?, &mut scratch.single.packed, out)
    }
}
