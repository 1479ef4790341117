//! The standardisation of the nodes' attributes.

use serde::{Deserialize, Serialize};
use setkern_geometry::LabelledGraph;

use crate::error::{Error, Result, expect};

/// Standardised values end here, far beyond where a Gaussian tells them apart, so that no square
/// overflows.
const LARGEST: f64 = 1e6;

/// For each attribute its mean, and the factor that standardises it: 0 if it is constant.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Standard(Vec<[f64; 2]>);

impl Standard {
    /// Gives the attributes that vary equal shares of a total variance of `weight`².
    pub(super) fn fit(graphs: &[&LabelledGraph], weight: f64) -> Result<Self> {
        let first = graphs.iter().find(|graph| !graph.is_empty());
        let width = first.map_or(0, |graph| graph.attribute_width());
        for (index, graph) in graphs.iter().enumerate() {
            expect_width(graph, width).map_err(|cause| cause.in_set(index))?;
        }
        // Welford's update, under which a constant has no variance at all.
        let mut moments = vec![[0.0; 2]; width];
        let mut count = 0.0;
        for row in graphs.iter().flat_map(|graph| graph.attributes().chunks(width.max(1))) {
            count += 1.0;
            for ([mean, squares], &value) in moments.iter_mut().zip(row) {
                let change = f64::from(value) - *mean;
                *mean += change / count;
                *squares += change * (f64::from(value) - *mean);
            }
        }
        let varying = moments.iter().filter(|[_, squares]| *squares > 0.0).count() as f64;
        let factor = |squares: f64| {
            if squares > 0.0 { weight * (count / squares / varying).sqrt() } else { 0.0 }
        };
        Ok(Self(moments.into_iter().map(|[mean, squares]| [mean, factor(squares)]).collect()))
    }

    /// How many attributes count.
    pub(super) fn width(&self) -> usize {
        self.0.iter().filter(|[_, factor]| *factor != 0.0).count()
    }

    /// The attributes that count, standardised, row after row.
    pub(super) fn apply(&self, graph: &LabelledGraph) -> Result<Vec<f32>> {
        expect_width(graph, self.0.len())?;
        let values = graph.attributes().iter().zip(self.0.iter().cycle());
        Ok(values
            .filter(|(_, [_, factor])| *factor != 0.0)
            .map(|(&value, [mean, factor])| {
                ((f64::from(value) - mean) * factor).clamp(-LARGEST, LARGEST) as f32
            })
            .collect())
    }
}

/// Attributes without names are taken for the `fitted` ones.
pub(super) fn expect_names(graph: &LabelledGraph, fitted: &[String]) -> Result<()> {
    match graph.attribute_names() {
        Some(own) if !fitted.is_empty() && own != fitted => {
            let cause = format!(
                "its nodes have the attributes {own:?}, but the fitted ones had {fitted:?}"
            );
            Err(Error::Other(cause.into()))
        }
        _ => Ok(()),
    }
}

/// A graph without nodes fits any width.
fn expect_width(graph: &LabelledGraph, width: usize) -> Result<()> {
    if graph.is_empty() {
        return Ok(());
    }
    expect("attributes of a node", width, graph.attribute_width())
}
