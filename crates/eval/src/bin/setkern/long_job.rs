//! Announcing a long job, and keeping its checkpoint.

use std::path::{Path, PathBuf};

use setkern_pipeline::{Checkpoint, Corpus, Estimate, Monitor, Options, Run};

use crate::context::Context;
use crate::failure::Result;
use crate::files::Output;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Long jobs")]
pub struct CheckpointFlags {
    /// Keep finished tiles here, resume from them, and delete the file at the end (default for a
    /// long gram or train: OUTPUT.checkpoint)
    #[arg(long, value_name = "F")]
    checkpoint: Option<Output>,
    /// Keep no checkpoint
    #[arg(long, conflicts_with = "checkpoint")]
    no_checkpoint: bool,
}

pub struct Job<'a> {
    pub estimate: Option<Estimate>,
    pub output: Option<&'a Path>,
    pub options: &'a [Options],
    pub data: &'a [&'a Corpus],
}

impl CheckpointFlags {
    /// Runs `work`, which must save its result. If it fails, finished tiles are kept.
    pub fn guard<T>(
        &self,
        job: Job<'_>,
        context: &Context,
        work: impl FnOnce(Run<'_>) -> Result<T>,
    ) -> Result<T> {
        let Context { files, terminal, .. } = context;
        let long = job.estimate.filter(Estimate::is_long);
        // A device or a pipe has no folder of the user's to keep a checkpoint in.
        let output = job.output.filter(|output| {
            !self.no_checkpoint
                && (output.is_file() || !output.exists())
                && !output.starts_with("/dev")
        });
        let beside = output.map(|output| {
            let mut name = output.as_os_str().to_owned();
            name.push(".checkpoint");
            PathBuf::from(name)
        });
        let path = match (&self.checkpoint, beside) {
            (Some(named), _) => Some(named.to_path_buf()),
            (None, Some(beside)) if long.is_some() || beside.exists() => {
                files.writes(&beside)?;
                Some(beside)
            }
            (None, _) => None,
        };
        let checkpoint =
            path.map(|path| Checkpoint::open(path, job.options, job.data)).transpose()?;
        if let Some(estimate) = long {
            terminal.note(&estimate.to_string());
            match &checkpoint {
                Some(checkpoint) => terminal.note(&format!(
                    "finished work goes to {}; the same command resumes from it",
                    checkpoint.path().display()
                )),
                None if estimate.seconds > 300.0 && !self.no_checkpoint => {
                    terminal.note("--checkpoint F would let this job resume after a kill")
                }
                None => {}
            }
        }
        let result = work(context.run().with_checkpoint(checkpoint.as_ref()));
        terminal.clear();
        if let Some(checkpoint) =
            checkpoint.filter(|checkpoint| result.is_ok() || checkpoint.is_empty())
        {
            checkpoint.remove().unwrap_or_else(|cause| terminal.warn(&cause.to_string()));
        }
        result
    }
}
