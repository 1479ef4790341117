//! The kinds of item that kernels tell apart.

use setkern_features::Features;
use setkern_io::ItemKind;

use crate::Options;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Pictures, keypoint sets, and graphs that come with their adjacency.
    Points,
    Graphs,
    Molecules,
}

impl Kind {
    pub(crate) fn of(items: ItemKind) -> Self {
        match items {
            ItemKind::Graphs => Self::Graphs,
            ItemKind::Molecules => Self::Molecules,
            _ => Self::Points,
        }
    }

    /// Its features, if it has only one sort.
    pub(crate) fn features(self) -> Option<Features> {
        match self {
            Self::Points => None,
            Self::Graphs => Some(Features::Nodes),
            Self::Molecules => Some(Features::Atoms),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Points => "pictures and keypoint sets",
            Self::Graphs => "graphs",
            Self::Molecules => "molecules",
        }
    }
}

impl Options {
    /// What one part takes its items for.
    pub(crate) fn kind(&self) -> Kind {
        match self.features {
            Some(Features::Nodes) => Kind::Graphs,
            Some(Features::Atoms) => Kind::Molecules,
            _ => Kind::Points,
        }
    }
}
