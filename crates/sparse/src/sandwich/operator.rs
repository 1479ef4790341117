//! The sandwich as a linear map from blocks to blocks.

use super::{Plan, Scratch};
use crate::error::{Error, expect};
use crate::{Block, Direction, Real};

/// The sandwich between two stacks, as a linear operator on n × m blocks.
///
/// | made by | takes K to | its adjoint |
/// |---|---|---|
/// | [`new`](Self::new) | Σ_c P_c K Q_c′ + P_c′ K Q_c | itself |
/// | [`one_way`](Self::one_way) with [`Direction::Out`] | Σ_c P_c K Q_c′ | the next row |
/// | [`one_way`](Self::one_way) with [`Direction::In`] | Σ_c P_c′ K Q_c | the row above |
///
/// The adjoint S* is that for the inner product ⟨A, B⟩ = Σ A(i, j) B(i, j), so S*(G) is the
/// gradient of ⟨G, S(K)⟩ with respect to K. On a block's entries, read row after row, the
/// outward operator is the matrix Σ_c P_c ⊗ Q_c, which is never formed.
///
/// ```
/// use setkern_sparse::{AdjacencyStack, Block, Direction, Plan, Sandwich};
///
/// let path = |n: usize| Plan::new(AdjacencyStack::from_edges(n, 1, (1..n).map(|i| (0, i - 1, i)))?);
/// let (p, q) = (path(3)?, path(4)?);
/// let forward = Sandwich::one_way(&p, &q, Direction::Out)?;
///
/// // Each entry takes the value of the next one down its diagonal.
/// let k = Block::from_fn(3, 4, |i, j| (10 * i + j) as f64);
/// assert_eq!(forward.apply(&k)?.row(0), [11.0, 12.0, 13.0, 0.0]);
///
/// let dot = |a: &Block<f64>, b: &Block<f64>| a.entries().zip(b.entries()).map(|(a, b)| a * b).sum::<f64>();
/// let g = Block::from_fn(3, 4, |i, j| (i * j + 1) as f64);
/// assert_eq!(dot(&g, &forward.apply(&k)?), dot(&forward.adjoint().apply(&g)?, &k));
/// # Ok::<(), setkern_sparse::Error>(())
/// ```
///
/// # Errors
/// It refuses stacks whose numbers of cells differ, and a block of another [`shape`](Self::shape).
///
/// # Cost
/// Making one or taking its adjoint is free. Applying it costs as much as [`Plan::sandwich`], and
/// one way is half the work of two, unless the stacks [mirror](Plan::mirrors) each other.
#[derive(Debug, Clone, Copy)]
pub struct Sandwich<'a> {
    p: &'a Plan,
    q: &'a Plan,
    only: Option<Direction>,
}

impl<'a> Sandwich<'a> {
    /// K ↦ Σ_c P_c K Q_c′ + P_c′ K Q_c.
    pub fn new(p: &'a Plan, q: &'a Plan) -> Result<Self, Error> {
        expect("cells", p.stack().cells(), q.stack().cells())?;
        Ok(Self { p, q, only: None })
    }

    /// K ↦ Σ_c P_c K Q_c′ for [`Direction::Out`], and K ↦ Σ_c P_c′ K Q_c for [`Direction::In`].
    pub fn one_way(p: &'a Plan, q: &'a Plan, direction: Direction) -> Result<Self, Error> {
        Ok(Self { only: Some(direction), ..Self::new(p, q)? })
    }

    /// The operator S* for which ⟨G, S(K)⟩ = ⟨S*(G), K⟩.
    pub fn adjoint(self) -> Self {
        let reversed = |direction| match direction {
            Direction::Out => Direction::In,
            Direction::In => Direction::Out,
        };
        Self { only: self.only.map(reversed), ..self }
    }

    /// The rows and columns of the blocks that it takes and gives: the nodes of each stack.
    pub fn shape(&self) -> (usize, usize) {
        (self.p.stack().nodes(), self.q.stack().nodes())
    }

    /// S(K), as a new block.
    pub fn apply<T: Real>(&self, k: &Block<T>) -> Result<Block<T>, Error> {
        let mut out = Block::default();
        self.apply_into(k, &mut out, &mut Scratch::default())?;
        Ok(out)
    }

    /// Sets `out` to S(K), reusing its memory and that of `scratch`.
    pub fn apply_into<T: Real>(
        &self,
        k: &Block<T>,
        out: &mut Block<T>,
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        T::dispatch(self.p.product(k, self.q, self.only, out, scratch)?);
        Ok(())
    }
}
