//! Items as kernels take them.

use std::ops::Range;
use std::sync::Arc;

use setkern_geometry::{Constellation, LabelledGraph, Molecule};
use setkern_kernels::{Error, Graph, Histograms, NodeSet, Pairs, PointSet, ShortSet};

#[derive(Debug, Clone)]
pub(crate) enum Set {
    Constellation(Arc<Constellation>),
    Graph(Arc<Graph>),
    Histograms(Arc<Histograms>),
    Vector(Arc<[f32]>),
    Short(Arc<ShortSet>),
    Labelled(Arc<LabelledGraph>),
    /// An encoded graph, and its source, which is the smaller to store.
    Nodes(Arc<NodeSet>, Arc<LabelledGraph>),
    Molecule(Arc<Molecule>),
}

impl Set {
    /// Its number of points, occupied bins or values, and the numbers that each of those has.
    pub(crate) fn shape(&self) -> (usize, usize) {
        match self {
            Self::Constellation(set) => (set.len(), set.dim()),
            Self::Graph(graph) => (graph.descriptors().len(), graph.descriptors().dim()),
            Self::Histograms(set) => (set.entries().len(), 3),
            Self::Vector(vector) => (vector.len(), 1),
            Self::Short(set) => (set.len(), 0),
            Self::Labelled(graph) | Self::Nodes(_, graph) => {
                (graph.len(), 1 + graph.attribute_width())
            }
            Self::Molecule(molecule) => (molecule.len(), 3 + molecule.dim()),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.shape().0
    }

    pub(crate) fn bytes(&self) -> u64 {
        let (len, width) = self.shape();
        (match self {
            Self::Constellation(_) => len * (32 + 4 * width),
            Self::Short(set) => set.bytes(),
            Self::Labelled(graph) => graph.bytes(),
            Self::Nodes(nodes, _) => nodes.bytes(),
            Self::Molecule(molecule) => molecule.bytes(),
            _ => len * 4 * width,
        }) as u64
    }
}

/// A type that some kernel takes its sets in.
pub(crate) trait Typed: Sized + Sync {
    fn of(set: &Set) -> Option<Self>;
}

pub(crate) fn typed<S: Typed>(sets: &[Set]) -> Result<Vec<S>, Error> {
    let all = sets.iter().map(S::of).collect::<Option<_>>();
    all.ok_or(Error::Unsupported("the kernel does not take this kind of item"))
}

macro_rules! variants {
    ($($variant:ident: $inner:ty),*) => {$(
        impl Typed for Arc<$inner> {
            fn of(set: &Set) -> Option<Self> {
                if let Set::$variant(inner) = set { Some(Arc::clone(inner)) } else { None }
            }
        }
    )*};
}
variants!(Constellation: Constellation, Graph: Graph, Histograms: Histograms, Vector: [f32]);
variants!(Short: ShortSet, Labelled: LabelledGraph, Molecule: Molecule);

/// Described points that have neighbours: a constellation or a graph.
pub(crate) type Points = Arc<dyn PointSet + Send>;

impl Typed for Points {
    fn of(set: &Set) -> Option<Self> {
        match set {
            Set::Constellation(set) => Some(set.clone()),
            Set::Graph(graph) => Some(graph.clone()),
            Set::Nodes(nodes, _) => Some(nodes.clone()),
            _ => None,
        }
    }
}

/// The rows `range` of a matrix of sets: against `columns`, or else of its lower triangle.
pub(crate) struct Operands<'a> {
    pub(crate) rows: &'a [Set],
    pub(crate) columns: Option<&'a [Set]>,
    pub(crate) range: Range<usize>,
}

impl Operands<'_> {
    pub(crate) fn with_pairs<S: Typed>(
        self,
        work: impl FnOnce(Pairs<'_, S>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let rows = typed(self.rows)?;
        match self.columns.map(typed).transpose()? {
            Some(columns) => work(Pairs::between(&rows, &columns).only_rows(self.range)),
            None => work(Pairs::within(&rows).only_rows(self.range)),
        }
    }
}
