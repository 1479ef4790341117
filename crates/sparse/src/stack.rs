//! The stack of adjacency matrices and its algebra.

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
    fn weighted(&self) -> CsMatI<f64, u32> {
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
}

/// Square sparse matrices P₁ … P_c on the same nodes, one for each *cell* or kind of edge.
///
/// Entries are 0 or 1, or carry weights. Nothing needs to be symmetric.
#[derive(Debug, Clone, PartialEq)]
pub struct AdjacencyStack {
    nodes: usize,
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

    /// Copies of the cells as `sprs` CSR matrices.
    pub fn matrices(&self) -> impl Iterator<Item = CsMatI<f64, u32>> + '_ {
        self.cells.iter().map(Cell::weighted)
    }

    /// The stack of the transposes P_c′.
    pub fn transposed(&self) -> Self {
        self.map(Cell::transposed)
    }

    /// The cell-by-cell sum P_c + Q_c.
    pub fn sum(&self, other: &Self) -> Result<Self, Error> {
        expect("nodes", self.nodes, other.nodes)?;
        expect("cells", self.cells(), other.cells())?;
        let cells = self.matrices().zip(other.matrices()).map(|(p, q)| Cell::Weighted(added(p, q)));
        Ok(Self { nodes: self.nodes, cells: cells.collect() })
    }

    /// The one-cell stack Σ_c P_c: the neighbourhood without its partition.
    pub fn merged(&self) -> Self {
        let total = self.matrices().fold(CsMatI::zero((self.nodes, self.nodes)), added);
        Self { nodes: self.nodes, cells: vec![Cell::Weighted(total)] }
    }

    /// Each row of each cell divided by the sum of its absolute values, which makes non-negative
    /// cells the transition matrices of random walks. Zero rows stay zero.
    pub fn row_normalized(&self) -> Self {
        self.map(|cell| {
            let mut matrix = cell.weighted();
            for mut row in matrix.outer_iterator_mut() {
                let total: f64 = row.data().iter().map(|weight| weight.abs()).sum();
                if total > 0.0 {
                    row.map_inplace(|weight| weight / total);
                }
            }
            Cell::Weighted(matrix)
        })
    }

    /// The stack of the powers P_cᵏ. Fails if an entry overflows.
    pub fn power(&self, k: usize) -> Result<Self, Error> {
        let raise = |mut square: CsMatI<f64, u32>| {
            let (mut result, mut left) = (CsMatI::<f64, u32>::eye(self.nodes), k);
            while left > 0 && self.nodes > 0 {
                if left % 2 == 1 {
                    result = &result * &square;
                }
                left /= 2;
                if left > 0 {
                    square = &square * &square;
                }
            }
            result
        };
        let powers: Vec<_> = self.matrices().map(raise).collect();
        Self::from_matrices(self.nodes, powers.iter().map(CsMatI::view))
    }

    /// For each cell, every node's out- or in-degree: the row or column sums of |P_c|.
    pub fn degrees(&self, direction: Direction) -> Vec<Vec<f64>> {
        let of_cell = |cell: &Cell| {
            let mut degrees = vec![0.0; self.nodes];
            for from in 0..self.nodes {
                let (columns, weights) = cell.row(from);
                for (k, &to) in columns.iter().enumerate() {
                    let node = if direction == Direction::Out { from } else { to as usize };
                    degrees[node] += weights.get(k).map_or(1.0, |weight| weight.abs());
                }
            }
            degrees
        };
        self.cells.iter().map(of_cell).collect()
    }

    fn map(&self, change: impl Fn(&Cell) -> Cell) -> Self {
        Self { nodes: self.nodes, cells: self.cells.iter().map(change).collect() }
    }
}

fn added(p: CsMatI<f64, u32>, q: CsMatI<f64, u32>) -> CsMatI<f64, u32> {
    sprs::binop::csmat_binop(p.view(), q.view(), |a, b| a + b)
}

fn addressable(nodes: usize) -> Result<(), Error> {
    let limit = i32::MAX as usize;
    if nodes > limit { Err(Error::TooLarge { nodes, limit }) } else { Ok(()) }
}
