//! The stack of adjacency matrices: how it is stored, built and read.

use sprs::{CsMatI, CsMatViewI, TriMatI};

use crate::error::{Error, expect};

/// Which way edges are followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// P_c: from a node to those it points to.
    Out,
    /// P_c′: from a node to those that point to it.
    In,
}

/// One matrix. Without weights it costs four bytes an edge.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cell {
    Binary(CsMatI<(), u32>),
    Weighted(CsMatI<f64, u32>),
}

impl Cell {
    /// From the row, column and weight of distinct entries, which must lie inside the matrix.
    pub(crate) fn from_entries(
        nodes: usize,
        is_weighted: bool,
        entries: impl Iterator<Item = (usize, usize, f64)>,
    ) -> Self {
        let mut triplets = TriMatI::<f64, u32>::new((nodes, nodes));
        entries.for_each(|(from, to, weight)| triplets.add_triplet(from, to, weight));
        let matrix = triplets.to_csr();
        if is_weighted { Self::Weighted(matrix) } else { Self::Binary(matrix.map(|_| ())) }
    }

    pub(crate) fn weighted(&self) -> CsMatI<f64, u32> {
        match self {
            Self::Binary(matrix) => matrix.map(|()| 1.0),
            Self::Weighted(matrix) => matrix.clone(),
        }
    }

    pub(crate) fn transposed(&self) -> Self {
        match self {
            Self::Binary(matrix) => Self::Binary(matrix.transpose_view().to_other_storage()),
            Self::Weighted(matrix) => Self::Weighted(matrix.transpose_view().to_other_storage()),
        }
    }

    /// The columns of one row, and their weights; no weights for a binary cell.
    #[inline]
    pub(crate) fn row(&self, node: usize) -> (&[u32], &[f64]) {
        match self {
            Self::Binary(matrix) => (&matrix.indices()[matrix.indptr().outer_inds_sz(node)], &[]),
            Self::Weighted(matrix) => {
                let span = matrix.indptr().outer_inds_sz(node);
                (&matrix.indices()[span.clone()], &matrix.data()[span])
            }
        }
    }

    /// The row, column and weight of each stored entry, row after row.
    #[inline]
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        let nodes = match self {
            Self::Binary(matrix) => matrix.rows(),
            Self::Weighted(matrix) => matrix.rows(),
        };
        (0..nodes).flat_map(move |from| {
            let (columns, weights) = self.row(from);
            let weight = move |k: usize| weights.get(k).copied().unwrap_or(1.0);
            columns.iter().enumerate().map(move |(k, &to)| (from, to as usize, weight(k)))
        })
    }
}

/// Square sparse matrices P₁ … P_c on the same nodes, one for each *cell* or kind of edge.
///
/// Entries are 0 or 1, or carry weights. Nothing needs to be symmetric. Entry (i, j) of a cell is
/// the edge from node i to node j. The [crate's page](crate) lists the operations.
///
/// ```
/// use setkern_sparse::{AdjacencyStack, Error};
///
/// // Three nodes and two kinds of edge, as (cell, from, to).
/// let stack = AdjacencyStack::from_edges(3, 2, [(0, 0, 1), (0, 1, 2), (1, 2, 0)])?;
/// assert_eq!((stack.nodes(), stack.cells(), stack.edges()), (3, 2, 3));
/// assert_eq!(stack.transposed().weight(1, 0, 2), 1.0);
///
/// let astray = AdjacencyStack::from_edges(3, 2, [(0, 0, 3)]);
/// assert_eq!(astray, Err(Error::EdgeOutOfRange { cell: 0, from: 0, to: 3 }));
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// Building a stack refuses an edge that lies outside it, a weight that is not finite, and 2³¹
/// nodes or more. Each operation names what else it refuses.
///
/// # Cost
/// With c cells, n nodes and e edges, a stack takes 4 bytes for each node of each cell, and 4 bytes
/// an edge, or 12 with weights. Building it takes O(c n + e log e) time, and so does each operation
/// that states no cost of its own.
#[derive(Debug, Clone, PartialEq)]
pub struct AdjacencyStack {
    pub(crate) nodes: usize,
    pub(crate) cells: Vec<Cell>,
}

impl AdjacencyStack {
    /// A 0/1 stack from `(cell, from, to)` triples. An edge given twice counts once.
    pub fn from_edges(
        nodes: usize,
        cells: usize,
        edges: impl IntoIterator<Item = (usize, usize, usize)>,
    ) -> Result<Self, Error> {
        let weighted = edges.into_iter().map(|(cell, from, to)| (cell, from, to, 1.0));
        let stack = Self::from_weighted_edges(nodes, cells, weighted)?;
        Ok(stack.map(|cell| Cell::Binary(cell.weighted().map(|_| ()))))
    }

    /// A stack from `(cell, from, to, weight)`. The weights of an edge given twice add up.
    pub fn from_weighted_edges(
        nodes: usize,
        cells: usize,
        edges: impl IntoIterator<Item = (usize, usize, usize, f64)>,
    ) -> Result<Self, Error> {
        addressable(nodes)?;
        let mut triplets: Vec<_> =
            (0..cells).map(|_| TriMatI::<f64, u32>::new((nodes, nodes))).collect();
        for (cell, from, to, weight) in edges {
            if cell >= cells || from >= nodes || to >= nodes {
                return Err(Error::EdgeOutOfRange { cell, from, to });
            }
            triplets[cell].add_triplet(from, to, weight);
        }
        let matrices: Vec<CsMatI<f64, u32>> = triplets.iter().map(TriMatI::to_csr).collect();
        Self::from_matrices(nodes, matrices.iter().map(CsMatI::view))
    }

    /// A 0/1 stack from each cell's CSR row offsets and sorted column indices.
    pub fn from_csr(
        nodes: usize,
        cells: impl IntoIterator<Item = (Vec<usize>, Vec<u32>)>,
    ) -> Result<Self, Error> {
        addressable(nodes)?;
        let build = |(cell, (offsets, indices)): (usize, (Vec<usize>, Vec<u32>))| {
            let invalid = |cause: String| Error::Structure { cell, cause };
            if offsets.first() != Some(&0) {
                return Err(invalid("the offsets must start at 0".into()));
            }
            let offsets: Result<Vec<u32>, _> = offsets.into_iter().map(u32::try_from).collect();
            let offsets = offsets.map_err(|_| invalid("it has 2³² edges or more".into()))?;
            let ones = vec![(); indices.len()];
            let matrix = CsMatI::try_new((nodes, nodes), offsets, indices, ones);
            matrix.map(Cell::Binary).map_err(|failure| invalid(failure.3.to_string()))
        };
        Ok(Self {
            nodes,
            cells: cells.into_iter().enumerate().map(build).collect::<Result<_, _>>()?,
        })
    }

    /// A weighted stack from `sprs` matrices, CSR or CSC.
    pub fn from_matrices<'a>(
        nodes: usize,
        matrices: impl IntoIterator<Item = CsMatViewI<'a, f64, u32>>,
    ) -> Result<Self, Error> {
        let build = |(cell, matrix): (usize, CsMatViewI<f64, u32>)| {
            expect("rows", nodes, matrix.rows())?;
            expect("columns", nodes, matrix.cols())?;
            match matrix.iter().find(|(weight, _)| !weight.is_finite()) {
                Some((_, (i, j))) => {
                    Err(Error::NotFinite { cell, from: i as usize, to: j as usize })
                }
                None => Ok(Cell::Weighted(matrix.to_csr())),
            }
        };
        Ok(Self {
            nodes,
            cells: matrices.into_iter().enumerate().map(build).collect::<Result<_, _>>()?,
        })
    }

    /// Number of nodes.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// Number of cells.
    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    /// Number of stored entries in all cells.
    pub fn edges(&self) -> usize {
        let count = |cell: &Cell| match cell {
            Cell::Binary(matrix) => matrix.nnz(),
            Cell::Weighted(matrix) => matrix.nnz(),
        };
        self.cells.iter().map(count).sum()
    }

    /// Whether the edges carry weights.
    pub fn is_weighted(&self) -> bool {
        matches!(self.cells.first(), Some(Cell::Weighted(_)))
    }

    /// The entry (`from`, `to`) of one cell, in time logarithmic in that row's edges. It is 0 where
    /// there is no such edge, cell or node.
    pub fn weight(&self, cell: usize, from: usize, to: usize) -> f64 {
        let Some(cell) = self.cells.get(cell).filter(|_| from < self.nodes) else { return 0.0 };
        let (columns, weights) = cell.row(from);
        let place = columns.binary_search_by_key(&to, |&column| column as usize);
        place.map_or(0.0, |k| weights.get(k).copied().unwrap_or(1.0))
    }

    /// The stored entries as `(cell, from, to, weight)`, in that order. Nothing is copied.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let stack = AdjacencyStack::from_edges(2, 2, [(1, 0, 0), (0, 1, 0)])?;
    /// assert!(stack.entries().eq([(0, 1, 0, 1.0), (1, 0, 0, 1.0)]));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, usize, f64)> + Clone {
        self.cells.iter().enumerate().flat_map(|(index, cell)| {
            cell.entries().map(move |(from, to, weight)| (index, from, to, weight))
        })
    }

    /// Copies of the cells as `sprs` CSR matrices.
    pub fn matrices(&self) -> impl Iterator<Item = CsMatI<f64, u32>> + '_ {
        self.cells.iter().map(Cell::weighted)
    }

    /// The stack of the transposes P_c′.
    pub fn transposed(&self) -> Self {
        self.map(Cell::transposed)
    }

    pub(crate) fn map(&self, change: impl FnMut(&Cell) -> Cell) -> Self {
        self.with_cells(self.cells.iter().map(change))
    }

    /// Other cells on the same nodes. All of them must have weights, or none.
    pub(crate) fn with_cells(&self, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { nodes: self.nodes, cells: cells.into_iter().collect() }
    }

    /// The stack itself, unless a weight has overflowed.
    pub(crate) fn finite(self) -> Result<Self, Error> {
        let overflowed = self.entries().find(|entry| !entry.3.is_finite());
        overflowed.map_or(Ok(self), |(cell, from, to, _)| Err(Error::NotFinite { cell, from, to }))
    }
}

pub(crate) fn addressable(nodes: usize) -> Result<(), Error> {
    let limit = i32::MAX as usize;
    if nodes > limit { Err(Error::TooLarge { nodes, limit }) } else { Ok(()) }
}
