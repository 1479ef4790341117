//! What the point kernels need from a set: descriptors, and who neighbours whom.

use std::sync::Arc;

use setkern_geometry::{Constellation, Neighbours, Partition};
use setkern_sparse::AdjacencyStack;

use crate::NodeSet;
use crate::error::{Error, Result, expect};

/// A borrowed matrix of raw descriptors, a row for each point.
#[derive(Debug, Clone, Copy)]
pub struct Descriptors<'a> {
    values: &'a [f32],
    len: usize,
    dim: usize,
}

impl<'a> Descriptors<'a> {
    /// `values` as consecutive rows of `dim`. Values after the last whole row are ignored.
    pub fn new(values: &'a [f32], dim: usize) -> Self {
        Self { values, len: values.len().checked_div(dim).unwrap_or(0), dim }
    }

    /// Unlike [`new`](Self::new), it keeps the number of points when `dim` is 0.
    pub(crate) fn of_points(len: usize, values: &'a [f32], dim: usize) -> Self {
        Self { values, len, dim }
    }

    /// Number of points.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Length of a descriptor.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// One descriptor. Panics if there is no such point.
    pub fn row(&self, point: usize) -> &'a [f32] {
        &self.values[point * self.dim..][..self.dim]
    }

    /// The descriptors in order.
    pub fn rows(self) -> impl ExactSizeIterator<Item = &'a [f32]> {
        (0..self.len).map(move |point| self.row(point))
    }

    /// An empty set fits any length.
    pub(crate) fn expect_dim(&self, dim: usize) -> Result<()> {
        if self.is_empty() { Ok(()) } else { expect("values in a descriptor", dim, self.dim) }
    }
}

/// A set of described points. Implement it to give the kernels your own notion of context.
pub trait PointSet: Sync {
    /// The points' raw descriptors.
    fn descriptors(&self) -> Descriptors<'_>;

    /// The adjacency matrices P_c. Sets that are compared must have equally many cells. A set
    /// without geometry ignores `partition`.
    fn adjacency(&self, partition: &Partition) -> Result<AdjacencyStack>;

    /// The encoded graph that this set stands for, if any. A type that wraps a [`NodeSet`] should
    /// pass it on, so that [`Cdk`](crate::Cdk) can take its exact and faster route.
    fn as_node_set(&self) -> Option<&NodeSet> {
        None
    }
}

impl PointSet for Constellation {
    fn descriptors(&self) -> Descriptors<'_> {
        Descriptors::of_points(self.len(), self.descriptors(), self.dim())
    }

    fn adjacency(&self, partition: &Partition) -> Result<AdjacencyStack> {
        let cells = partition.neighbours_by_cell(self).into_iter().map(Neighbours::into_csr);
        Ok(AdjacencyStack::from_csr(self.len(), cells)?)
    }
}

macro_rules! through {
    ($pointer:ty) => {
        impl<S: PointSet + Send + ?Sized> PointSet for $pointer {
            fn descriptors(&self) -> Descriptors<'_> {
                S::descriptors(self)
            }

            fn adjacency(&self, partition: &Partition) -> Result<AdjacencyStack> {
                S::adjacency(self, partition)
            }

            fn as_node_set(&self) -> Option<&NodeSet> {
                S::as_node_set(self)
            }
        }
    };
}
through!(&S);
through!(Arc<S>);

/// The descriptor length that all non-empty sets share. Fails if there are no points at all.
pub(crate) fn shared_dim<S: PointSet>(sets: &[S]) -> Result<usize> {
    let first = sets.iter().map(S::descriptors).find(|set| !set.is_empty() && set.dim > 0);
    let dim = first.ok_or(Error::Unsupported("there are no described points to fit to"))?.dim;
    for (index, set) in sets.iter().enumerate() {
        set.descriptors().expect_dim(dim).map_err(|cause| cause.in_set(index))?;
    }
    Ok(dim)
}
