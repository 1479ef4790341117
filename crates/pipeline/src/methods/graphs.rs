//! What the kernels on a graph's nodes have in common.

use setkern_kernels::{Base, DescriptorNorm, Distance, Nodes};

use super::{Axis, among};
use crate::error::{Error, Result};
use crate::{Corpus, Options};

/// The options that every kernel on the nodes' descriptors reads.
pub(super) const OPTIONS: &[&str] = &["hops", "attribute_weight", "descriptor_norm"];

/// The defaults without context.
pub(super) fn defaults() -> Options {
    Options {
        base: Some(Base::Gaussian),
        beta: Some(0.5),
        distance: Some(Distance::Squared),
        descriptor_norm: Some(DescriptorNorm::None),
        hops: Some(2),
        attribute_weight: Some(1.0),
        ..Options::default()
    }
}

/// Whether a graph's size tells its class differs from one task to the next.
pub(super) fn norms() -> Axis {
    among("gram_norm", &["cosine", "brownian"])
}

/// What the nodes of a corpus have, which decides what is worth tuning.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Traits {
    pub(super) labels: bool,
    pub(crate) attributes: bool,
}

impl Traits {
    pub(crate) fn of(corpus: &Corpus) -> Self {
        let mut graphs = (0..corpus.len()).map_while(|index| corpus.items().graph(index).ok());
        graphs.find(|graph| !graph.is_empty()).map_or_else(Self::default, |graph| Self {
            labels: graph.node_labels().is_some(),
            attributes: graph.attribute_width() > 0,
        })
    }
}

impl Options {
    /// How one resolved part encodes graphs, if it does.
    pub(crate) fn nodes(&self) -> Result<Option<Nodes>> {
        let Some(hops) = self.hops.filter(|_| self.reads("hops")) else { return Ok(None) };
        let weight = self.attribute_weight.unwrap_or(1.0);
        let nodes = Nodes::new(hops).and_then(|nodes| nodes.with_attribute_weight(weight));
        let nodes = nodes.map_err(Error::options)?;
        let is_placed = self.reads("sectors") && self.sets_partition();
        Ok(Some(if is_placed { nodes.with_partition(self.partition()?) } else { nodes }))
    }
}
