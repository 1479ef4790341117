//! `setkern merge`.

use setkern_io::MatrixFormat;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Input, Output};
use crate::output::matrix;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  setkern merge part*.shard -o photos.npy")]
pub struct Args {
    /// The files that gram --shard wrote, in any order
    #[arg(required = true)]
    shards: Vec<Input>,
    /// The matrix: .npy, .csv or .libsvm
    #[arg(short, long, value_name = "F")]
    output: Output,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    MatrixFormat::from_path(&args.output).map_err(Failure::usage)?;
    let merged = setkern_pipeline::merge_within(&args.shards, context.run())?;
    let labels = matrix::labels_in(&merged.note);
    matrix::write(&args.output, &merged.gram, labels.as_ref(), &context.terminal)
}
