//! The diffusion expansion: the paper's equation 10, corrected.

use setkern_sparse::Block;

use super::pair::Pair;
use super::{Buffers, FittedCdk, Rule};
use crate::PointSet;
use crate::error::{Error, Result};

impl FittedCdk {
    /// The first-order expansion of [`CdkPaper`](crate::CdkPaper)'s [`block`](Self::block), as a
    /// sum of random walks of every length.
    ///
    /// For one symmetric P, γ = 2α/β, the matrix of ones u and Z_t = ‖G‖₁ at step t,
    ///
    /// K⁽ᵗ⁾ ≈ Σ_{k<t} γᵏ Pᵏ (u − D/β) P′ᵏ / (Z_t ⋯ Z_{t−k}) + γᵗ Pᵗ K⁽⁰⁾ P′ᵗ / (Z_t ⋯ Z₁),
    ///
    /// with an error of second order in D/β and γ. Equation 10 as printed leaves out u and the Z,
    /// and comes out negative. The stacks must have one symmetric cell, as a partition of one
    /// sector and one band gives.
    pub fn diffusion(&self, a: &impl PointSet, b: &impl PointSet) -> Result<Block<f64>> {
        let Rule::Global { steps, .. } = &self.rule else {
            return Err(Error::Unsupported("the diffusion expansion is of cdk-paper, not of cdk"));
        };
        let mut buffers = Buffers::<f64>::default();
        let (a, b) = (self.side(a, &mut buffers)?, self.side(b, &mut buffers)?);
        let (p, q) = (a.plan.stack(), b.plan.stack());
        if p.cells() != 1 || !a.plan.mirrors(&b.plan) {
            return Err(Error::Unsupported(
                "the diffusion expansion needs one symmetric adjacency matrix",
            ));
        }
        Pair { minor: &self.minor, a: &a, b: &b, buffers: &mut buffers }.start()?;
        let (n, m, beta) = (p.nodes(), q.nodes(), self.minor.beta);
        let visual = Block::from_fn(n, m, |i, j| 1.0 - buffers.distance[(i, j)] / beta);

        let mut expansion = Block::zeros(n, m);
        let mut add_walks = |length: usize, start: &Block<f64>, weight: f64| -> Result<()> {
            // The sandwich of a symmetric cell is twice Pᵏ X P′ᵏ.
            let walks = p.power(length)?.sandwich(start, &q.power(length)?)?;
            expansion
                .padded_mut()
                .iter_mut()
                .zip(walks.padded())
                .for_each(|(sum, walk)| *sum += 0.5 * weight * walk);
            Ok(())
        };
        let mut weight = 1.0;
        for (length, t) in (0..steps.len()).rev().enumerate() {
            let step = self.step(t, &a, &b).update;
            weight *= self.scale(t + 1) * (-step.gain * step.centre).exp();
            add_walks(length, &visual, weight)?;
            weight *= 2.0 * self.alpha / beta;
        }
        add_walks(steps.len(), &buffers.kernel, weight * self.scale(0))?;
        Ok(expansion)
    }
}
