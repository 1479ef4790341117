//! The same options on graphs, whose adjacency is given in place of a partition.

use setkern_kernels::{Block, FittedKernel, Gram, Graph, Pairs, SetKernel};

use crate::error::{Error, Result};
use crate::fitted::Fitted;
use crate::options::Unfitted;
use crate::{Fit, Fitting, Options, Run, assembly, estimate};

fn unsupported() -> Error {
    Error::options("graphs are compared by the exact cdk, cdk-paper, sum, match and pyramid only")
}

pub(crate) fn fit(kernel: &Unfitted, sets: &[Graph], run: Run<'_>) -> Result<Fitted> {
    let observer = run.monitor;
    Ok(match kernel {
        Unfitted::Cdk(kernel) => Fitted::Cdk(kernel.fit_observed(sets, observer)?),
        Unfitted::Sum(kernel) => Fitted::Sum(kernel.fit_observed(sets, observer)?),
        Unfitted::Match(kernel) => Fitted::Match(kernel.fit_observed(sets, observer)?),
        Unfitted::Pyramid(kernel) => Fitted::Pyramid(kernel.fit_observed(sets, observer)?),
        _ => return Err(unsupported()),
    })
}

impl Fit {
    /// Resolves `options` and fits their kernel to graphs. The options of features and of the
    /// partition have no effect.
    pub fn of_graphs(options: &Options, sets: &[Graph], run: Run<'_>) -> Result<Self> {
        let mut fitting = Fitting::of_graphs(options, sets, run)?;
        loop {
            if let Some(fit) = fitting.fit() {
                return Ok(fit);
            }
            fitting.advance([fitting.measure_graphs(sets, None, run)?]);
        }
    }

    /// The Gram matrix of `rows` among themselves or against `columns`, normalised as the options
    /// say.
    pub fn gram_of_graphs(
        &self,
        rows: &[Graph],
        columns: Option<&[Graph]>,
        run: Run<'_>,
    ) -> Result<Gram> {
        estimate::check_memory(rows.len(), columns.unwrap_or(rows).len())?;
        assembly::combine(self.options(), |index| {
            let pairs = columns.map_or(Pairs::within(rows), |others| Pairs::between(rows, others));
            Ok(match &self.kernels()[index] {
                Fitted::Cdk(kernel) => kernel.gram_observed(pairs, run.monitor),
                Fitted::Sum(kernel) => kernel.gram_observed(pairs, run.monitor),
                Fitted::Match(kernel) => kernel.gram_observed(pairs, run.monitor),
                Fitted::Pyramid(kernel) => kernel.gram_observed(pairs, run.monitor),
                _ => return Err(unsupported()),
            }?)
        })
    }
}

/// The kernel between the nodes of `a` (rows) and of `b` (columns), fitted to these two graphs.
pub fn node_block(options: &Options, a: &Graph, b: &Graph) -> Result<Block<f64>> {
    let fit = Fit::of_graphs(options, &[a.clone(), b.clone()], Run::default())?;
    match fit.kernels() {
        [Fitted::Cdk(kernel)] if options.parts.is_empty() => Ok(kernel.block(a, b)?),
        [Fitted::Sum(kernel)] if options.parts.is_empty() => Ok(kernel.block(a, b)?),
        _ => Err(Error::options("only cdk, cdk-paper and sum compare the nodes of graphs")),
    }
}
