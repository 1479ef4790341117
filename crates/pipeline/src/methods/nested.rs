//! `nested`: nested histograms of a picture's colours, or of its points' visual words.

use std::sync::Arc;

use setkern_features::Features;
use setkern_geometry::Constellation;
use setkern_kernels::{
    self as kernels, FittedKernel, FittedNestedWords, Grid, Histograms, Nested, NestedWords, Psi,
    Scratch,
};

use super::{Learner, Method, Part, among, points};
use crate::Options;
use crate::error::{Error, Result};
use crate::items::{Description, Kind, Set, Typed, each, typed};

pub(super) const METHOD: Method = Method {
    compares: &[Kind::Points],
    reads: |part, name| {
        matches!(name, "depth" | "branching" | "epsilon" | "lambda" | "psi")
            || !counts_colours(part) && (points::reads(part, name) || name == "codebook")
    },
    defaults: |part| Options {
        depth: Some(2),
        branching: Some(4),
        epsilon: Some(0.5),
        lambda: Some(1.0),
        psi: Some(Psi::H2),
        codebook: Some(256),
        cost: Some(100.0),
        ..points::defaults(part)
    },
    grid: |_, _| {
        let epsilons = among("epsilon", &["0.5", "0.25", "0.75"]);
        vec![epsilons, among("lambda", &["1", "0.5", "2"]), among("psi", &["h2", "chi2"])]
    },
    description: |part| match counts_colours(part) {
        true => Ok(Description::Colours { side: cells(part)?.side() }),
        false => Ok(Description::points(part)),
    },
    learner,
    ..points::METHOD
};

fn counts_colours(part: &Options) -> bool {
    part.features == Some(Features::Colour)
}

fn cells(part: &Options) -> Result<Grid> {
    Grid::new(part.branching.unwrap_or(0), part.depth.unwrap_or(0)).map_err(Error::options)
}

fn learner(part: &Options) -> Result<Learner> {
    let grid = cells(part)?;
    let epsilon = part.epsilon.unwrap_or_default();
    let psi = part.psi.unwrap_or_default();
    let lambda = part.lambda.unwrap_or_default();
    let refusal = match (counts_colours(part), part.words()) {
        (true, None) => return Ok(Learner::of(Nested::new(grid.tree(epsilon)?, psi, lambda)?)),
        (false, Some(words)) => {
            let kernel = NestedWords::new(grid, epsilon, psi, lambda, words)?
                .with_descriptor_norm(part.descriptor_norm.unwrap_or_default());
            let kernel = kernel.with_seed(part.seed.unwrap_or_default());
            return Ok(Learner::on::<Arc<Constellation>, _>(kernel));
        }
        (true, Some(_)) => "nested on colour counts 512 fixed colours and takes no codebook",
        (false, None) => "nested on descriptors counts visual words, so it needs a codebook",
    };
    Err(Error::options(refusal))
}

impl Part for Nested {
    const TAG: &str = "nested";
    type Set = Arc<Histograms>;
}

impl Part for FittedNestedWords {
    const TAG: &str = "nested-words";
    type Set = Counts;

    fn reduce(&self, sets: Vec<Set>) -> Result<Vec<Set>, kernels::Error> {
        let count = |set: &Arc<Constellation>| Ok(Set::Histograms(Arc::new(self.histograms(set)?)));
        each(&typed(&sets)?, count)
    }
}

/// A set's words, which take a fortieth of the room of its descriptors.
pub(crate) struct Counts(Arc<Histograms>);

impl Typed for Counts {
    fn of(set: &Set) -> Option<Self> {
        Typed::of(set).map(Self)
    }
}

type Prepared = <Nested as FittedKernel<Histograms>>::Prepared;

impl FittedKernel<Counts> for FittedNestedWords {
    type Prepared = Prepared;

    fn prepare(&self, set: &Counts, scratch: &mut Scratch) -> Result<Prepared, kernels::Error> {
        self.on_histograms().prepare(&set.0, scratch)
    }

    fn compare(
        &self,
        a: &Prepared,
        b: &Prepared,
        scratch: &mut Scratch,
    ) -> Result<f64, kernels::Error> {
        FittedKernel::<Histograms>::compare(self.on_histograms(), a, b, scratch)
    }

    fn footprint(&self, set: &Counts) -> usize {
        self.on_histograms().footprint(&set.0)
    }
}
