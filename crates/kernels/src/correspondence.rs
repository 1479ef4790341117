//! Point correspondences from a point-level block.

use setkern_sparse::Block;

use crate::Float;
use crate::error::{Error, Result};

/// A point of one set linked to a point of the other.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Correspondence {
    /// The point of the first set: a row of the block.
    pub from: usize,
    /// The point of the second set: a column.
    pub to: usize,
    /// The kernel's value between them.
    pub value: f64,
}

/// How correspondences are chosen.
///
/// ```
/// use setkern_kernels::{Assignment, Block};
///
/// // Both rows like column 0 best, but the first has a good second choice.
/// let block = Block::from_fn(2, 2, |i, j| [[0.9, 0.8], [0.7, 0.1]][i][j]);
/// let columns = |way: Assignment| {
///     way.correspondences::<f64>(&block).map(|links| Vec::from_iter(links.iter().map(|link| link.to)))
/// };
/// assert_eq!(columns(Assignment::Best)?, [0, 0]);
/// assert_eq!(columns(Assignment::OneToOne)?, [1, 0]);
/// # Ok::<(), setkern_kernels::Error>(())
/// ```
///
/// # Errors
/// It refuses a block with an entry that is not finite, and names that entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Assignment {
    /// Each point of the first set takes its best match, as in the paper's Fig. 1.
    #[default]
    Best,
    /// The one-to-one links with the largest sum, as many as the smaller set has points. O(n³).
    OneToOne,
}

impl Assignment {
    /// The correspondences in `block`, in the order of its rows.
    pub fn correspondences<T: Float>(self, block: &Block<T>) -> Result<Vec<Correspondence>> {
        let values: Vec<f64> = block.entries().map(Into::into).collect();
        let width = block.columns();
        if let Some(at) = values.iter().position(|value| !value.is_finite()) {
            return Err(Error::NotFinite {
                row: at / width,
                column: at % width,
                value: values[at],
            });
        }
        let links: Vec<(usize, usize)> = match self {
            Self::Best => {
                let best = |row: &[f64]| {
                    (0..width).fold(0, |best, j| if row[j] > row[best] { j } else { best })
                };
                values.chunks(width.max(1)).map(best).enumerate().collect()
            }
            Self::OneToOne => {
                let solved = lsap::solve(block.rows(), width, &values, true);
                let (rows, columns) =
                    solved.map_err(|_| Error::Unsupported("the block has no assignment"))?;
                rows.into_iter().zip(columns).collect()
            }
        };
        Ok(links
            .into_iter()
            .map(|(from, to)| Correspondence { from, to, value: values[from * width + to] })
            .collect())
    }
}
