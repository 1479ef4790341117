//! Cuturi and Fukumizu's kernel on nested histograms.
//!
//! An object is a histogram for each leaf of a tree of labels; a node T has the sum μ_T of its
//! leaves' histograms, normalised by the *whole* object. With k_T = exp(−ψ(μ_T, μ′_T)/λ),
//!
//! K_T = (1 − ε_T) k_T + ε_T Π_{U ∈ children(T)} K_U, and K_T = k_T at a leaf.
//!
//! The root's value is the mean of Π_{T ∈ P} k_T over all partitions P of the labels into nodes,
//! under the prior that splits each node T with probability ε_T.

mod histograms;
mod psi;
mod tree;
mod words;

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

pub use histograms::Histograms;
pub use psi::Psi;
pub use tree::{Grid, LabelTree};
pub use words::{FittedNestedWords, NestedWords};

use crate::error::{Error, Result, expect, within};
use crate::{FittedKernel, Observer, Scratch, SetKernel};

/// The nested-histogram kernel: Π_{T ∈ P} exp(−ψ(μ_T, μ′_T)/λ), averaged over all partitions P
/// that a [`LabelTree`] generates.
///
/// It is positive definite, has nothing to fit, and a pair takes time linear in the number of
/// occupied bins of all nodes.
///
/// ```
/// use setkern_kernels::{FittedKernel, Histograms, LabelTree, Nested, Psi};
///
/// // The same two colours, swapped between the two halves of a picture.
/// let a = Histograms::new([(0, 0, 1.0), (1, 1, 1.0)])?;
/// let b = Histograms::new([(0, 1, 1.0), (1, 0, 1.0)])?;
/// let kernel = Nested::new(LabelTree::uniform(2, 1, 0.5)?, Psi::Tv, 1.0)?;
/// assert!((kernel.value(&a, &b)? - (0.5 + 0.5 * (-2.0f64).exp())).abs() < 1e-12);
/// # Ok::<(), setkern_kernels::Error>(())
/// ```
///
/// # Errors
/// It refuses a λ outside 10⁻¹² to 10¹², and histograms with a label that the tree lacks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Nested {
    tree: LabelTree,
    psi: Psi,
    lambda: f64,
}

impl Nested {
    /// The kernel on `tree` with the divergence `psi` and the width `lambda`.
    pub fn new(tree: LabelTree, psi: Psi, lambda: f64) -> Result<Self> {
        within("lambda", lambda, 1e-12, 1e12)?;
        Ok(Self { tree, psi, lambda })
    }
}

impl<S: Borrow<Histograms>> SetKernel<S> for Nested {
    type Fitted = Self;

    fn fit_observed(&self, _: &[S], _: &dyn Observer) -> Result<Self> {
        Ok(self.clone())
    }
}

/// Every node's histogram, sparse.
#[derive(Debug)]
pub struct NodeHistograms {
    /// Node t owns `offsets[t]..offsets[t + 1]` of the bins and values.
    offsets: Vec<usize>,
    bins: Vec<u32>,
    values: Vec<f64>,
    /// Each node's ψ from an empty histogram.
    alone: Vec<f64>,
    bin_count: usize,
}

impl NodeHistograms {
    fn of(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        let span = self.offsets[node]..self.offsets[node + 1];
        self.bins[span.clone()]
            .iter()
            .map(|&bin| bin as usize)
            .zip(self.values[span].iter().copied())
    }
}

impl<S: Borrow<Histograms>> FittedKernel<S> for Nested {
    type Prepared = NodeHistograms;

    fn prepare(&self, set: &S, _: &mut Scratch) -> Result<NodeHistograms> {
        let mut by_node = vec![Vec::new(); self.tree.nodes()];
        let total: f64 = set.borrow().entries().map(|entry| entry.2).sum();
        for (label, bin, weight) in set.borrow().entries() {
            let missing = Error::Mismatch {
                what: "labels at most",
                expected: self.tree.labels(),
                found: label + 1,
            };
            by_node[self.tree.leaf(label).ok_or(missing)?].push((bin as u32, weight / total));
        }
        for node in (0..by_node.len()).rev() {
            by_node[node].sort_by_key(|entry| entry.0);
            let merge = |same: &[(u32, f64)]| (same[0].0, same.iter().map(|entry| entry.1).sum());
            let merged: Vec<_> = by_node[node].chunk_by(|a, b| a.0 == b.0).map(merge).collect();
            if let Some(parent) = self.tree.parent(node) {
                by_node[parent].extend(&merged);
            }
            by_node[node] = merged;
        }
        let bin_count = by_node[0].last().map_or(0, |entry| entry.0 as usize + 1);
        let mut nodes = NodeHistograms {
            offsets: vec![0],
            bins: Vec::new(),
            values: Vec::new(),
            alone: Vec::new(),
            bin_count,
        };
        for entries in by_node {
            nodes.bins.extend(entries.iter().map(|entry| entry.0));
            nodes.values.extend(entries.iter().map(|entry| self.psi.stored(entry.1)));
            nodes.alone.push(entries.iter().map(|entry| self.psi.alone(entry.1)).sum());
            nodes.offsets.push(nodes.bins.len());
        }
        Ok(nodes)
    }

    fn compare(
        &self,
        a: &NodeHistograms,
        b: &NodeHistograms,
        scratch: &mut Scratch,
    ) -> Result<f64> {
        expect("nodes", self.tree.nodes(), a.alone.len())?;
        expect("nodes", self.tree.nodes(), b.alone.len())?;
        let Scratch { bins, nodes: products, .. } = scratch;
        bins.resize(bins.len().max(a.bin_count).max(b.bin_count), 0.0);
        products.clear();
        products.resize(self.tree.nodes(), 1.0);
        let mut value = 1.0;
        for node in (0..self.tree.nodes()).rev() {
            let epsilon = self.tree.epsilon(node);
            value = epsilon * products[node];
            if epsilon < 1.0 {
                a.of(node).for_each(|(bin, x)| bins[bin] = x);
                let shared = self.psi.shared(b.of(node).map(|(bin, y)| (bins[bin], y)));
                a.of(node).for_each(|(bin, _)| bins[bin] = 0.0);
                let divergence = (a.alone[node] + b.alone[node] - shared).max(0.0);
                value += (1.0 - epsilon) * (-divergence / self.lambda).exp();
            }
            if let Some(parent) = self.tree.parent(node) {
                products[parent] *= value;
            }
        }
        Ok(value)
    }

    fn footprint(&self, set: &S) -> usize {
        24 * set.borrow().entries().len() + 16 * self.tree.nodes()
    }
}
