//! `setkern gram`.

use std::path::{Path, PathBuf};

use setkern_io::MatrixFormat;
use setkern_pipeline::{Corpus, Estimate, Fit, Options, Shard};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Cache, Files, Input, Output};
use crate::input::data::{DATA, DataFlags};
use crate::input::flags::{Flags, SetKernels};
use crate::input::loaded::Loaded;
use crate::long_job::{CheckpointFlags, Job};
use crate::output::matrix;
use crate::plan::PlanFlags;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  setkern gram faces -o faces.npy
  setkern gram faces --auto -o faces.npy
  setkern gram train -o train.libsvm
  setkern gram test --against train -o test.libsvm
  setkern gram MUTAG --kernel wl -o mutag.npy
  setkern gram photos.npz --shard 3/16 -o part3.shard")]
pub struct Args {
    #[arg(help = DATA)]
    data: Input,
    /// The matrix: .npy, .csv or .libsvm. With --shard, a shard file of any name
    #[arg(short, long, value_name = "F")]
    output: Output,
    /// Compare DATA (rows) with this (columns), to which the kernel is fitted
    #[arg(long, value_name = "DATA")]
    against: Option<Input>,
    /// Compute only the I-th of N parts, counting from 1, for merge to join
    #[arg(long, value_name = "I/N", help_heading = "Long jobs")]
    shard: Option<Shard>,
    /// Read the fitted kernel from here, or save it here if the file does not exist (default for
    /// shards of a kernel that needs fitting: a .fit file beside the output)
    #[arg(long, value_name = "F", help_heading = "Long jobs")]
    fit: Option<Cache>,
    #[command(flatten)]
    source: DataFlags,
    #[command(flatten)]
    flags: Flags<SetKernels>,
    #[command(flatten)]
    plan: PlanFlags,
    #[command(flatten)]
    checkpoint: CheckpointFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let Context { config, terminal, .. } = context;
    let options = args.flags.single(config)?;
    if args.shard.is_none() {
        MatrixFormat::from_path(&args.output).map_err(Failure::usage)?;
    }
    let loaded = args.source.load(&args.data, &options, context)?;
    let kernels = std::slice::from_ref(&options);
    let load_other =
        |path| args.source.load_other(path, &args.source.other_options(), kernels, context);
    let against = args.against.as_deref().map(load_other).transpose()?;
    args.flags.warn_of_unread(terminal, kernels, &loaded.corpus());
    let trained = against.as_ref().and_then(|against| against.data.labels.as_ref());
    let labels = loaded
        .data
        .labels
        .as_ref()
        .map(|labels| labels.aligned_to(trained.unwrap_or(labels).classes()));

    let rows = loaded.corpus();
    let columns = against.as_ref().map(Loaded::corpus);
    let fitted = columns.as_ref().unwrap_or(&rows);
    let shards = args.shard.map_or(1, |shard| shard.count());
    let options = fitted.planned(&options)?;
    args.plan.tell(std::slice::from_ref(&options), false, Some(fitted), context)?;
    context.run().check_matrix(rows.len().div_ceil(shards), fitted.len())?;
    let pairs = columns
        .as_ref()
        .map_or(rows.len() * (rows.len() + 1) / 2, |columns| rows.len() * columns.len());
    let estimate = Some(Estimate::new(&options, fitted, (pairs / shards) as u64, context.run())?);
    let data: Vec<&Corpus> = [columns.as_ref(), Some(&rows)].into_iter().flatten().collect();
    let job = Job {
        estimate,
        output: Some(&args.output),
        options: std::slice::from_ref(&options),
        data: &data,
    };

    let fit_file = fit_file(args, &options, fitted, &context.files)?;
    args.checkpoint.guard(job, context, |run| {
        let fit = match fit_file {
            Some(path) => Fit::shared(&path, &options, fitted, run)?,
            None => Fit::new(&options, fitted, run)?,
        };
        if let Some(shard) = args.shard {
            let note = matrix::shard_note(labels.as_ref());
            shard.write(&args.output, &fit, &rows, columns.as_ref(), &note, run)?;
            terminal.confirm(&format!(
                "wrote shard {} to {}",
                String::from(shard),
                args.output.display()
            ));
            return Ok(());
        }
        let gram = columns.as_ref().map_or_else(
            || fit.gram(&rows, run),
            |columns| fit.gram_against(&rows, columns, run),
        )?;
        matrix::write(&args.output, &gram, labels.as_ref(), terminal)
    })
}

/// The file that `--fit` names, or else the one that the shards of a fitted kernel share.
fn fit_file(
    args: &Args,
    options: &Options,
    fitted: &Corpus,
    files: &Files,
) -> Result<Option<PathBuf>> {
    let resolved = fitted.resolve(options)?;
    if args.fit.is_some() || args.shard.is_none() || !resolved.learns_from_sets() {
        return Ok(args.fit.as_deref().map(Path::to_owned));
    }
    let beside = args.output.with_file_name(Fit::file_name(&resolved, fitted)?);
    files.caches(&beside)?;
    Ok(Some(beside))
}
