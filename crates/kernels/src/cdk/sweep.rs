//! Several context-dependent kernels at once, sharing what they have in common.

use std::sync::Arc;

use super::pair::Side;
use super::{FittedCdk, Levels, Rule};
use crate::error::{Error, Result};
use crate::gram::Job;
use crate::{FittedKernel, Gram, Observer, Pairs, PointSet, Scratch, TileStore};

/// Kernels with one partition, whose Gram matrices are computed together.
///
/// The partition of each set is built once. Kernels that differ only in α and β also share D and
/// the context, if they are [`Cdk`](crate::Cdk)s of one iteration from a K⁰ that has no β; each
/// further one then costs a single pass of exponentials.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{Cdk, Pairs, SetKernel, Sweep};
///
/// let row = |order: [usize; 3]| {
///     let points = (0..3).map(|i| Keypoint::new(f64::from(i), 0.0)).collect();
///     let colours = order.iter().flat_map(|&c| (0..3).map(move |k| f32::from(k == c))).collect();
///     Constellation::new(points, colours, 3)
/// };
/// let sets = [row([0, 1, 2])?, row([1, 0, 2])?];
/// let weak = Cdk::builder().alpha(0.1).build()?.fit(&sets)?;
/// let strong = Cdk::builder().alpha(1.0).build()?.fit(&sets)?;
///
/// let mut sweep = Sweep::default();
/// sweep.push(&weak)?;
/// sweep.push(&strong)?;
/// let grams = sweep.grams(Pairs::within(&sets), &())?;
/// assert!(grams[0][(0, 1)] > grams[1][(0, 1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses a kernel with another partition, and the sets that one of its kernels would refuse.
#[derive(Debug, Default)]
pub struct Sweep<'a> {
    kernels: Vec<&'a FittedCdk>,
    /// Indices of kernels that share a context. The first has the least β, so its D suits all.
    groups: Vec<Vec<usize>>,
}

impl FittedCdk {
    fn shares_context_with(&self, other: &Self) -> bool {
        let (a, b) = (&self.minor, &other.minor);
        [&self.rule, &other.rule]
            .iter()
            .all(|rule| matches!(rule, Rule::Unit { iterations: 1, levels: Levels::Last }))
            && (&a.base, a.distance, a.norm, &a.codebook)
                == (&b.base, b.distance, b.norm, &b.codebook)
            && !a.base.uses_beta()
    }
}

impl<'a> Sweep<'a> {
    /// Whether `kernel` has the partition of those already added.
    pub fn accepts(&self, kernel: &FittedCdk) -> bool {
        self.kernels.first().is_none_or(|first| first.partition == kernel.partition)
    }

    /// Adds a kernel that the sweep [`accepts`](Self::accepts).
    pub fn push(&mut self, kernel: &'a FittedCdk) -> Result<()> {
        if !self.accepts(kernel) {
            return Err(Error::Unsupported("the kernels of a sweep must have one partition"));
        }
        let index = self.kernels.len();
        self.kernels.push(kernel);
        match self
            .groups
            .iter_mut()
            .find(|group| self.kernels[group[0]].shares_context_with(kernel))
        {
            Some(group) if kernel.minor.beta < self.kernels[group[0]].minor.beta => {
                group.insert(0, index)
            }
            Some(group) => group.push(index),
            None => self.groups.push(vec![index]),
        }
        Ok(())
    }

    /// One Gram matrix for each kernel, in the order they were added.
    pub fn grams<S: PointSet>(
        &self,
        pairs: Pairs<'_, S>,
        observer: &dyn Observer,
    ) -> Result<Vec<Gram>> {
        self.job().map_or(Ok(Vec::new()), |job| job.grams(pairs, observer))
    }

    /// Like [`FittedKernel::tiles`], but each entry of a tile is one value for each kernel.
    pub fn tiles<S: PointSet>(
        &self,
        pairs: Pairs<'_, S>,
        store: &mut dyn TileStore,
        observer: &dyn Observer,
    ) -> Result<()> {
        self.job().map_or(Ok(()), |job| job.run("Gram matrix", &pairs, store, observer))
    }

    /// For each set, its value with itself under each kernel.
    pub fn own_values<S: PointSet>(&self, sets: &[S]) -> Result<Vec<f64>> {
        self.job().map_or(Ok(Vec::new()), |job| job.own_values(sets))
    }

    fn job<S: PointSet>(&self) -> Option<Job<'_, S, Vec<Side<f32>>>> {
        let first = *self.kernels.first()?;
        let leaders = || self.groups.iter().map(|group| self.kernels[group[0]]);
        let prepare = move |set: &S, scratch: &mut Scratch| {
            let plan = first.plan(set)?;
            let side = |leader: &FittedCdk| {
                leader.side_from(
                    leader.minor.prepare_fast(set.descriptors())?,
                    Arc::clone(&plan),
                    &mut scratch.single,
                )
            };
            leaders().map(side).collect::<Result<Vec<Side<f32>>>>()
        };
        let compare = move |a: &Vec<Side<f32>>,
                            b: &Vec<Side<f32>>,
                            scratch: &mut Scratch,
                            out: &mut [f64]| {
            for ((group, leader), (a, b)) in self.groups.iter().zip(leaders()).zip(a.iter().zip(b))
            {
                if let [only] = group[..] {
                    out[only] = leader.compare_sides(a, b, &mut scratch.single)?;
                    continue;
                }
                let mut pair = leader.context_after(a, b, 0, &mut scratch.single)?;
                for &member in group {
                    out[member] = pair.total(&self.kernels[member].step(0, a, b));
                }
            }
            Ok(())
        };
        let footprint = move |set: &S| {
            first.footprint(set)
                + leaders()
                    .skip(1)
                    .map(|leader| leader.minor.footprint(set.descriptors()))
                    .sum::<usize>()
        };
        Some(Job {
            width: self.kernels.len(),
            footprint: Box::new(footprint),
            prepare: Box::new(prepare),
            compare: Box::new(compare),
            batched: None,
        })
    }
}
