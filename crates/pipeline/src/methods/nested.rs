//! `nested`: nested histograms of a picture's colours, or of its points' visual words.

use std::sync::Arc;

use setkern_features::Features;
use setkern_geometry::Constellation;
use setkern_kernels::{FittedNestedWords, Grid, Histograms, Nested, NestedWords, Psi};

use super::{Learner, Method, Part, among, points};
use crate::Options;
use crate::error::{Error, Result};
use crate::items::{Description, Kind};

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
            return Ok(Learner::of(kernel.with_seed(part.seed.unwrap_or_default())));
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
    type Set = Arc<Constellation>;
}
