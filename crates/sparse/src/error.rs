/// Why a stack could not be built or used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An edge names a cell or a node that does not exist.
    #[error("edge {from} → {to} of cell {cell} lies outside the stack")]
    EdgeOutOfRange {
        /// The edge's cell.
        cell: usize,
        /// Its row.
        from: usize,
        /// Its column.
        to: usize,
    },
    /// A weight is NaN or infinite.
    #[error("edge {from} → {to} of cell {cell} has a weight that is not finite")]
    NotFinite {
        /// The edge's cell.
        cell: usize,
        /// Its row.
        from: usize,
        /// Its column.
        to: usize,
    },
    /// CSR arrays do not describe a square matrix with sorted rows.
    #[error("cell {cell} is not a valid CSR matrix: {cause}")]
    Structure {
        /// The cell.
        cell: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// Two operands do not fit together.
    #[error("expected {expected} {what}, found {found}")]
    Mismatch {
        /// What was counted.
        what: &'static str,
        /// The count that fits.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// The stack has more nodes than its indices can address.
    #[error("{nodes} nodes are more than the limit of {limit}")]
    TooLarge {
        /// Number of nodes.
        nodes: usize,
        /// The most allowed.
        limit: usize,
    },
    /// A list names a node that does not exist.
    #[error("there is no node {node} in a stack of {nodes} nodes")]
    NoSuchNode {
        /// The node.
        node: usize,
        /// Number of nodes.
        nodes: usize,
    },
    /// A list names a node twice.
    #[error("node {node} is given twice")]
    RepeatedNode {
        /// The node.
        node: usize,
    },
    /// A list names a cell that does not exist.
    #[error("there is no cell {cell} in a stack of {cells} cells")]
    NoSuchCell {
        /// The cell.
        cell: usize,
        /// Number of cells.
        cells: usize,
    },
    /// A factor is NaN or infinite.
    #[error("number {index} of the {what} is not finite")]
    Factor {
        /// Which list of factors.
        what: &'static str,
        /// Its place in that list, from 0.
        index: usize,
    },
}

pub(crate) fn expect(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Mismatch { what, expected, found }) }
}
