//! Looking inside a kernel: its values between points, and how its iteration settles.

use std::sync::Arc;

use setkern_features::Features;
use setkern_geometry::{Constellation, LabelledGraph};
use setkern_kernels::{Block, Diagnostics, FittedCdk, Graph};

use crate::error::{Error, Result};
use crate::items::{Points, Set, typed};
use crate::part::FittedPart;
use crate::{Corpus, Fit, Options, Run};

/// The kernel between the points of `a` (rows) and of `b` (columns), fitted to these two sets.
/// For `sum` and `match` that is the base kernel.
pub fn point_block(options: &Options, a: &Constellation, b: &Constellation) -> Result<Block<f64>> {
    point_block_within(options, a, b, Run::default())
}

/// [`point_block`], under the memory limit of `run`.
pub fn point_block_within(
    options: &Options,
    a: &Constellation,
    b: &Constellation,
    run: Run<'_>,
) -> Result<Block<f64>> {
    block(options, [a, b].map(|set| Set::Constellation(Arc::new(set.clone()))).into(), run)
}

/// The kernel between the nodes of `a` (rows) and of `b` (columns), fitted to these two graphs.
pub fn node_block(options: &Options, a: &Graph, b: &Graph) -> Result<Block<f64>> {
    block(options, [a, b].map(|graph| Set::Graph(Arc::new(graph.clone()))).into(), Run::default())
}

/// [`node_block`] for graphs with labels or attributes, which have the defaults of `features = nodes`.
pub fn graph_block(
    options: &Options,
    a: &Arc<LabelledGraph>,
    b: &Arc<LabelledGraph>,
    run: Run<'_>,
) -> Result<Block<f64>> {
    let options = Options { features: Some(Features::Nodes), ..options.clone() };
    block(&options, [a, b].map(|graph| Set::Labelled(Arc::clone(graph))).into(), run)
}

fn block(options: &Options, pair: Vec<Set>, run: Run<'_>) -> Result<Block<f64>> {
    if !options.parts.is_empty() || options.is_approximate() || !options.reads("base") {
        return Err(Error::options(
            "only cdk, cdk-paper, sum and match compare single points; the other kernels, rank, landmarks and combinations compare whole sets",
        ));
    }
    FittedPart::block(&options.resolved(false)?, pair, run)
}

impl Fit {
    /// ζ, conditions 4 and 5 and the residuals on `corpus`, if the kernel is one exact
    /// context-dependent kernel. It costs about one Gram matrix.
    pub fn diagnostics(&self, corpus: &Corpus, run: Run<'_>) -> Result<Option<Diagnostics>> {
        let Some(kernel) = self.only_cdk() else { return Ok(None) };
        let sets = typed::<Points>(&self.sets(0, corpus, run)?)?;
        let found = kernel.diagnostics::<f32>(&sets, run.monitor);
        found.map(Some).map_err(Error::within(corpus.items().names()))
    }

    /// The [energy](FittedCdk::energy) of the paper's equation 3 over all points of `corpus`, if the
    /// kernel is one exact context-dependent kernel. It costs about two Gram matrices.
    pub fn energy(&self, corpus: &Corpus, run: Run<'_>) -> Result<Option<f64>> {
        let Some(kernel) = self.only_cdk() else { return Ok(None) };
        let sets = typed::<Points>(&self.sets(0, corpus, run)?)?;
        kernel.energy(&sets).map(Some).map_err(Error::within(corpus.items().names()))
    }

    fn only_cdk(&self) -> Option<&FittedCdk> {
        self.parts[0].kernel::<FittedCdk>().filter(|_| self.parts.len() == 1)
    }
}

/// The residuals of `iterations` updates on `corpus`; none unless `options` name one exact
/// context-dependent kernel.
pub fn residuals(options: &Options, corpus: &Corpus, iterations: usize) -> Result<Vec<f64>> {
    if !options.parts.is_empty() || options.is_approximate() || !options.reads("iterations") {
        return Ok(Vec::new());
    }
    let options = Options { iterations: Some(iterations), tolerance: None, ..options.clone() };
    let found = Fit::new(&options, corpus, Run::default())?.diagnostics(corpus, Run::default())?;
    Ok(found.map(|found| found.residuals).unwrap_or_default())
}
