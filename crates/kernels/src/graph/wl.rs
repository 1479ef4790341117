//! The Weisfeiler-Lehman subtree kernel of Shervashidze and others (2011), and the optimal
//! assignment kernel that Kriege, Giscard and Wilson (2016) build on it.
//!
//! A node's first colour is its label, and each next one stands for its last together with the
//! multiset of its neighbours'. With n_c(G) the number of nodes of colour c, over iterations 0 to T,
//!
//! K_wl(G, H) = Σ_c n_c(G) n_c(H) and K_oa(G, H) = Σ_c min(n_c(G), n_c(H)).
//!
//! A colour is a 64-bit hash, not a number from a shared table, so nothing is fitted and a pair's
//! value depends on no third graph.

use std::borrow::Borrow;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use setkern_geometry::LabelledGraph;

use super::keys;
use crate::error::{Result, within};
use crate::gram::{Batched, batched_matrices};
use crate::splitmix::mix;
use crate::{FittedKernel, Observer, Scratch, SetKernel};

const MOST_ITERATIONS: usize = 100;
const MOST_NODES: usize = 1 << 24;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Refinement {
    iterations: u8,
}

/// A graph's colours in order, each with its number of nodes.
#[derive(Debug)]
pub struct Colours(Vec<(u64, f64)>);

impl Refinement {
    fn colours(&self, graph: &LabelledGraph) -> Result<Colours> {
        within("the number of nodes", graph.len() as f64, 0.0, MOST_NODES as f64)?;
        let links = keys::links(graph, false);
        let mut colours = keys::of_nodes(graph);
        for _ in 0..self.iterations {
            let start = colours.len() - graph.len();
            colours.extend_from_within(start..);
            let (last, next) = colours[start..].split_at_mut(graph.len());
            // A sum of hashes is a hash of the multiset, and needs no sorting.
            for link in &links {
                let sum = &mut next[link.from as usize];
                *sum = sum.wrapping_add(mix(last[link.to as usize] ^ link.label));
            }
            next.iter_mut().for_each(|colour| *colour = mix(*colour));
        }
        colours.sort_unstable();
        Ok(Colours(colours.chunk_by(u64::eq).map(|same| (same[0], same.len() as f64)).collect()))
    }
}

/// The sum of `term` over the colours that both graphs have.
fn overlap(a: &Colours, b: &Colours, term: impl Fn(f64, f64) -> f64) -> f64 {
    let (mut i, mut j) = (0, 0);
    let mut total = 0.0;
    while let (Some(x), Some(y)) = (a.0.get(i), b.0.get(j)) {
        total += f64::from(x.0 == y.0) * term(x.1, y.1);
        i += usize::from(x.0 <= y.0);
        j += usize::from(y.0 <= x.0);
    }
    total
}

/// [`overlap`] for many pairs, through an index from each colour to the columns that have it, so
/// that only shared colours cost anything. The sums are of whole numbers, and exact in any order.
fn overlaps(
    rows: &[Colours],
    columns: &[Colours],
    out: &mut [&mut [f64]],
    term: impl Fn(f64, f64) -> f64,
) {
    let entries = || {
        columns
            .iter()
            .enumerate()
            .flat_map(|(j, graph)| graph.0.iter().map(move |entry| (j, entry)))
    };
    let count = columns.iter().map(|graph| graph.0.len()).sum();
    let mut numbers = FxHashMap::with_capacity_and_hasher(count, Default::default());
    let mut lists = Vec::with_capacity(count);
    let mut bounds = vec![0; count + 2];
    for (_, &(colour, _)) in entries() {
        let next = numbers.len();
        let list = *numbers.entry(colour).or_insert(next);
        lists.push(list);
        bounds[list + 2] += 1;
    }
    (1..bounds.len()).for_each(|list| bounds[list] += bounds[list - 1]);
    let mut holders = vec![(0, 0.0); count];
    for ((j, &(_, nodes)), list) in entries().zip(lists) {
        holders[bounds[list + 1]] = (j, nodes);
        bounds[list + 1] += 1;
    }
    // A colour that many graphs have is quicker as a whole row of counts. Both terms are 0 with 0.
    let spread = |list: usize| {
        let holders = &holders[bounds[list]..bounds[list + 1]];
        let mut counts =
            vec![0.0; if 4 * holders.len() > columns.len() { columns.len() } else { 0 }];
        if !counts.is_empty() {
            holders.iter().for_each(|&(j, nodes)| counts[j] = nodes);
        }
        counts
    };
    let common = Vec::from_iter((0..numbers.len()).map(spread));

    for (row, out) in rows.iter().zip(out) {
        out.fill(0.0);
        for (colour, nodes) in &row.0 {
            let Some(&list) = numbers.get(colour) else { continue };
            if !common[list].is_empty() {
                let totals = out.iter_mut().zip(&common[list]);
                totals.for_each(|(total, &others)| *total += term(*nodes, others));
                continue;
            }
            for &(j, others) in &holders[bounds[list]..bounds[list + 1]] {
                let Some(total) = out.get_mut(j) else { break };
                *total += term(*nodes, others);
            }
        }
    }
}

/// The Weisfeiler-Lehman subtree kernel: the number of pairs of nodes whose neighbourhoods unfold
/// to the same labelled tree, summed over the depths 0 to `iterations`.
///
/// It ignores attributes, positions and edge labels. A repeated edge counts once,
/// and in a directed graph a node's neighbours are those it points to. There is nothing to fit.
/// Besides sorting its edges and colours once, a graph takes O(edges + nodes) time an iteration,
/// and a pair at most O(nodes). A graph of more than 2²⁴ nodes is an error.
///
/// ```
/// use setkern_geometry::LabelledGraph;
/// use setkern_kernels::{FittedKernel, Wl};
///
/// let path = LabelledGraph::new(4, vec![[0, 1], [1, 2], [2, 3]])?;
/// let star = LabelledGraph::new(4, vec![[0, 1], [0, 2], [0, 3]])?;
/// // All 4 × 4 pairs agree at first, and then the path's 2 ends with the star's 3.
/// assert_eq!(Wl::new(1)?.value(&path, &star)?, 16.0 + 6.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Wl(Refinement);

/// The Weisfeiler-Lehman optimal assignment kernel: like [`Wl`], with the same rules and costs, but
/// each node is paired with at most one other, in the way that gives the most. It is positive
/// semidefinite.
///
/// ```
/// use setkern_geometry::LabelledGraph;
/// use setkern_kernels::{FittedKernel, WlOa};
///
/// let path = LabelledGraph::new(4, vec![[0, 1], [1, 2], [2, 3]])?;
/// let star = LabelledGraph::new(4, vec![[0, 1], [0, 2], [0, 3]])?;
/// assert_eq!(WlOa::new(1)?.value(&path, &star)?, 4.0 + 2.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct WlOa(Refinement);

/// Makes a kernel of a wrapper of [`Refinement`], given what two counts of one colour are worth.
macro_rules! counting {
    ($kernel:ident, $term:expr) => {
        impl $kernel {
            /// Refines the colours `iterations` times, at most 100.
            pub fn new(iterations: usize) -> Result<Self> {
                within("iterations", iterations as f64, 0.0, MOST_ITERATIONS as f64)?;
                Ok(Self(Refinement { iterations: iterations as u8 }))
            }
        }

        impl<S: Borrow<LabelledGraph>> SetKernel<S> for $kernel {
            type Fitted = Self;

            fn fit_observed(&self, _: &[S], _: &dyn Observer) -> Result<Self> {
                Ok(*self)
            }
        }

        impl<S: Borrow<LabelledGraph>> FittedKernel<S> for $kernel {
            type Prepared = Colours;

            fn prepare(&self, graph: &S, _: &mut Scratch) -> Result<Colours> {
                self.0.colours(graph.borrow())
            }

            fn compare(&self, a: &Colours, b: &Colours, _: &mut Scratch) -> Result<f64> {
                Ok(overlap(a, b, $term))
            }

            fn footprint(&self, graph: &S) -> usize {
                16 * graph.borrow().len() * (usize::from(self.0.iterations) + 1)
            }

            batched_matrices!(S);
        }

        impl Batched<Colours> for $kernel {
            fn compare_all(
                &self,
                rows: &[Colours],
                columns: &[Colours],
                _: &mut Scratch,
                out: &mut [&mut [f64]],
            ) -> Result<()> {
                overlaps(rows, columns, out, $term);
                Ok(())
            }
        }
    };
}
counting!(Wl, |a, b| a * b);
counting!(WlOa, f64::min);
