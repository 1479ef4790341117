//! The subcommands. Each has its arguments and its work in one module, and calls the libraries.

mod check;
mod demo;
mod eer;
mod eval;
mod extract;
mod gram;
mod matching;
mod merge;
mod predict;
mod search;
mod train;

use clap::Subcommand;

use crate::context::Context;
use crate::failure::Result;
use crate::output;

#[derive(Subcommand)]
pub enum Command {
    /// Compare sum and cdk on 1,000 embedded MNIST digits
    Demo(demo::Args),
    /// Cross-validate or hold out, and print a table of equal error rates or regression errors
    Eval(eval::Args),
    /// Train a classifier or a regressor and store it in one file
    Train(train::Args),
    /// Predict the classes or values of new items with a stored model
    Predict(predict::Args),
    /// List the items most like each query, or find near-duplicates
    Search(search::Args),
    /// Write the keypoint sets of images, or draw one set or graph
    Extract(extract::Args),
    /// Write a Gram matrix, or one shard of it
    Gram(gram::Args),
    /// Join the shards of a Gram matrix
    Merge(merge::Args),
    /// Tell whether a Gram matrix is positive definite
    Check(check::Args),
    /// Find the equal error rate of a label,score file
    Eer(eer::Args),
    /// Link the points of two images or keypoint files, or the nodes of two graphs
    Match(matching::Args),
    /// Print shell completions
    #[command(
        after_help = "Example:\n  setkern completions bash > ~/.local/share/bash-completion/completions/setkern"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// `parser` describes the whole command line, for completions.
    pub fn run(&self, context: &Context, parser: fn() -> clap::Command) -> Result<()> {
        match self {
            Self::Demo(args) => demo::run(args, context),
            Self::Eval(args) => eval::run(args, context),
            Self::Train(args) => train::run(args, context),
            Self::Predict(args) => predict::run(args, context),
            Self::Search(args) => search::run(args, context),
            Self::Extract(args) => extract::run(args, context),
            Self::Gram(args) => gram::run(args, context),
            Self::Merge(args) => merge::run(args, context),
            Self::Check(args) => check::run(args, context),
            Self::Eer(args) => eer::run(args, context),
            Self::Match(args) => matching::run(args, context),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut parser(), "setkern", &mut script);
                output::print(|out| out.write_all(&script))
            }
        }
    }
}
