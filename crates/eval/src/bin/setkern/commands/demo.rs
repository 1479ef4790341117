//! `setkern demo`.

use setkern_eval::classifier::Experiment;
use setkern_io::Dataset;
use setkern_pipeline::Options;

use crate::context::Context;
use crate::failure::Result;
use crate::input::loaded::Loaded;
use crate::output;
use crate::output::results::{Classes, ResultFlags};
use crate::task::{Classification, Task};

const IMAGES: &[u8] = include_bytes!("../digits/images-idx3-ubyte.gz");
const LABELS: &[u8] = include_bytes!("../digits/labels-idx1-ubyte.gz");
const BETAS: [&str; 6] = ["0.05", "0.1", "0.2", "0.33", "0.5", "1"];

#[derive(clap::Args)]
#[command(after_help = "\
The digits are from MNIST, by LeCun, Cortes and Burges. The Gaussian sum is tried at six widths
and cdk at its defaults, both on dense SIFT.

Example:
  setkern demo --report demo.html")]
pub struct Args {
    #[command(flatten)]
    results: ResultFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let terminal = &context.terminal;
    let cdk = Options::default().with("features", "dense-sift")?;
    let sum = |beta| Ok(vec![cdk.clone().with("kernel", "sum")?.with("beta", beta)?]);
    let mut rows = BETAS.into_iter().map(sum).collect::<Result<Vec<_>>>()?;
    rows.insert(0, vec![cdk]);
    args.results.check(rows.len())?;

    let digits = Loaded::new("digits".as_ref(), Dataset::from_idx_bytes(IMAGES, Some(LABELS))?);
    let examples = Classification::examples(&digits)?;
    let experiment =
        Experiment::cross_validation(&examples, 5, 0)?.with_heat_maps(args.results.wants_report());
    let trials = experiment.run(&rows, context.run())?;
    args.results.present(
        "MNIST digits (LeCun, Cortes and Burges)",
        &Classes { experiment: &experiment, trials: &trials },
        &["beta".into()],
        terminal,
    )?;
    if !args.results.prints_table() {
        return Ok(());
    }
    let percent = |row: usize| 100.0 * trials[row].outcome.eer();
    let best = (1..trials.len())
        .fold(1, |best, row| if percent(row) < percent(best) { row } else { best });
    output::print(|out| {
        let without = percent(best);
        let with = percent(0);
        writeln!(
            out,
            "\nEER without context {without:.2}% (sum at its best beta, {}), with context {with:.2}% (cdk).",
            BETAS[best - 1]
        )?;
        writeln!(out, "The digits are from MNIST, by LeCun, Cortes and Burges.")
    })
}
