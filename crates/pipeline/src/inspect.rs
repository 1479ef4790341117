//! Looking inside a kernel: its values between points, and how its iteration settles.

use std::sync::Arc;

use setkern_geometry::Constellation;
use setkern_kernels::Block;

use crate::error::{Error, Result};
use crate::fitted::Fitted;
use crate::sets::Sets;
use crate::{Corpus, Fit, KernelKind, Options, Run, estimate};

/// The kernel between the points of `a` (rows) and of `b` (columns), fitted to these two sets.
/// For `sum` and `match` that is the base kernel.
pub fn point_block(options: &Options, a: &Constellation, b: &Constellation) -> Result<Block<f64>> {
    let kernel = options
        .kernel
        .map(|kernel| if kernel == KernelKind::Match { KernelKind::Sum } else { kernel });
    if !options.parts.is_empty()
        || options.is_embedded()
        || matches!(kernel, Some(KernelKind::Pyramid | KernelKind::Nested))
    {
        return Err(Error::options(
            "only cdk, cdk-paper, sum and match compare single points; histograms, landmarks and combinations compare whole sets",
        ));
    }
    let options = Options { kernel, ..options.clone() }.resolved(false)?;
    let (sets, names) = (
        Sets::Points(vec![Arc::new(a.clone()), Arc::new(b.clone())]),
        ["the first set", "the second set"].map(String::from),
    );
    estimate::check_blocks(&options, &sets, &names)?;
    let block = Fitted::new(&options.unfitted()?, &sets, &()).and_then(|fitted| match fitted {
        Fitted::Cdk(kernel) => kernel.block(a, b),
        Fitted::Sum(kernel) => kernel.block(a, b),
        _ => Err(setkern_kernels::Error::Unsupported("this kernel does not compare single points")),
    });
    block.map_err(|error| Error::named(error, &names, &names))
}

/// The residuals of `iterations` updates on `corpus`; none unless `options` name one exact
/// context-dependent kernel.
pub fn residuals(options: &Options, corpus: &Corpus, iterations: usize) -> Result<Vec<f64>> {
    if !options.parts.is_empty() || options.is_embedded() || !options.reads("iterations") {
        return Ok(Vec::new());
    }
    let (options, run) = (
        Options { iterations: Some(iterations), tolerance: None, ..options.clone() },
        Run::default(),
    );
    Ok(Fit::new(&options, corpus, run)?
        .diagnostics(corpus, run)?
        .map(|found| found.residuals)
        .unwrap_or_default())
}
