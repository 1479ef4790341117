//! Trees of labels, and the grids that give them for images.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, expect, within};

const MOST_LEAVES: f64 = 1_048_576.0;

/// A hierarchy of labels with a splitting probability ε at each inner node.
///
/// Node 0 is the root and every node comes after its parent. The leaves are the labels.
///
/// ```
/// use setkern_kernels::LabelTree;
///
/// // The root has the leaf 1 and the inner node 2, which has the leaves 3 and 4.
/// let tree = LabelTree::new(vec![0, 0, 2, 2], vec![0.5; 5])?;
/// assert_eq!([0, 1, 2].map(|label| tree.leaf(label)), [Some(1), Some(3), Some(4)]);
/// assert_eq!(LabelTree::uniform(2, 3, 0.5)?.labels(), 8);
/// # Ok::<(), setkern_kernels::Error>(())
/// ```
///
/// Building one takes time linear in its nodes. It refuses a node that does not come after its
/// parent, and an ε outside 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct LabelTree {
    /// The parent of node i + 1.
    parents: Vec<usize>,
    /// 0 at the leaves.
    epsilons: Vec<f64>,
    /// The node of each label.
    leaves: Vec<usize>,
}

#[derive(Deserialize)]
struct Unchecked {
    parents: Vec<usize>,
    epsilons: Vec<f64>,
    leaves: Vec<usize>,
}

impl TryFrom<Unchecked> for LabelTree {
    type Error = Error;

    fn try_from(raw: Unchecked) -> Result<Self> {
        let tree = Self::new(raw.parents, raw.epsilons)?;
        let mut sorted = raw.leaves.clone();
        sorted.sort_unstable();
        if sorted != tree.leaves {
            return Err(Error::Unsupported("the labels are not the leaves of the tree"));
        }
        Ok(Self { leaves: raw.leaves, ..tree })
    }
}

impl LabelTree {
    /// Any tree. `parents[i]` is the parent of node i + 1, and `epsilons` has a value for every
    /// node, which is ignored at a leaf. Labels number the leaves in the order of their nodes.
    pub fn new(parents: Vec<usize>, mut epsilons: Vec<f64>) -> Result<Self> {
        expect("epsilons, one for each node", parents.len() + 1, epsilons.len())?;
        epsilons.iter().try_for_each(|&epsilon| within("epsilon", epsilon, 0.0, 1.0))?;
        let mut inner = vec![false; epsilons.len()];
        for (before, &parent) in parents.iter().enumerate() {
            within("a parent", parent as f64, 0.0, before as f64)?;
            inner[parent] = true;
        }
        let leaves: Vec<usize> = (0..inner.len()).filter(|&node| !inner[node]).collect();
        leaves.iter().for_each(|&leaf| epsilons[leaf] = 0.0);
        Ok(Self { parents, epsilons, leaves })
    }

    /// A full tree with one ε. Its branchingᵈᵉᵖᵗʰ labels run from left to right, as along a sequence.
    pub fn uniform(branching: usize, depth: usize, epsilon: f64) -> Result<Self> {
        within("branching", branching as f64, 2.0, MOST_LEAVES)?;
        within("the number of leaves", (branching as f64).powf(depth as f64), 1.0, MOST_LEAVES)?;
        let nodes = (0..=depth).map(|level| branching.pow(level as u32)).sum();
        Self::new((0..nodes - 1).map(|before| before / branching).collect(), vec![epsilon; nodes])
    }

    /// The same tree with all its weight on one partition, which gives the paper's
    /// single-partition kernel Π_{T ∈ P} k_T. Each label must lie under exactly one of `nodes`.
    pub fn with_partition(mut self, nodes: &[usize]) -> Result<Self> {
        let mut covers = vec![0; self.nodes()];
        for &node in nodes {
            within("a node", node as f64, 0.0, (self.nodes() - 1) as f64)?;
            covers[node] += 1;
        }
        for (before, &parent) in self.parents.iter().enumerate() {
            covers[before + 1] += covers[parent];
        }
        if self.leaves.iter().any(|&leaf| covers[leaf] != 1) {
            return Err(Error::Unsupported(
                "the nodes of a partition must cover each label exactly once",
            ));
        }
        self.epsilons = covers.iter().map(|&count| f64::from(count == 0)).collect();
        Ok(self)
    }

    /// Number of nodes.
    pub fn nodes(&self) -> usize {
        self.epsilons.len()
    }

    /// Number of labels.
    pub fn labels(&self) -> usize {
        self.leaves.len()
    }

    /// The parent of a node other than the root.
    pub fn parent(&self, node: usize) -> Option<usize> {
        self.parents.get(node.checked_sub(1)?).copied()
    }

    /// The node of a label.
    pub fn leaf(&self, label: usize) -> Option<usize> {
        self.leaves.get(label).copied()
    }

    pub(super) fn epsilon(&self, node: usize) -> f64 {
        self.epsilons[node]
    }
}

/// A picture cut again and again into 2 × 2 or 3 × 3 cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    cuts: usize,
    depth: usize,
}

impl Grid {
    /// `branching` is 4, with a depth of at most 6, or 9, with a depth of at most 4.
    pub fn new(branching: usize, depth: usize) -> Result<Self> {
        let (cuts, deepest) = match branching {
            4 => (2, 6.0),
            9 => (3, 4.0),
            _ => {
                return Err(Error::Parameter {
                    name: "branching",
                    expected: "4 or 9".into(),
                    value: branching as f64,
                });
            }
        };
        within("depth", depth as f64, 0.0, deepest)?;
        Ok(Self { cuts, depth })
    }

    /// How many of the finest cells lie along a side.
    pub fn side(&self) -> usize {
        self.cuts.pow(self.depth as u32)
    }

    /// The tree of cells. Its labels are the finest cells, row after row.
    pub fn tree(&self, epsilon: f64) -> Result<LabelTree> {
        let (cuts, side) = (self.cuts, self.side());
        let mut tree = LabelTree::uniform(cuts * cuts, self.depth, epsilon)?;
        let node = |label: usize| {
            let (row, column) = (label / side, label % side);
            let spans = (0..self.depth).rev().map(|below| cuts.pow(below as u32));
            spans.fold(0, |node, span| {
                node * cuts * cuts + 1 + row / span % cuts * cuts + column / span % cuts
            })
        };
        tree.leaves = (0..side * side).map(node).collect();
        Ok(tree)
    }
}
