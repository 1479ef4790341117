//! The `setkern` command. Each subcommand parses, calls the libraries and prints.

mod check;
mod config;
mod data;
mod demo;
mod eer;
mod eval;
mod extract;
mod failure;
mod flags;
mod gram;
mod long_job;
mod matching;
mod output;
mod predict;
mod results;
mod scene;
mod terminal;
mod train;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use config::Config;
use failure::{Failure, Result};
use terminal::Terminal;

/// Kernels between sets of located features, from pixels to SVM to equal error rate.
#[derive(Parser)]
#[command(
    name = "setkern",
    version,
    max_term_width = 100,
    args_override_self = true,
    after_help = "\
Examples:
  setkern demo
  setkern eval photos --kernel sum,cdk --report report.html
  setkern train photos -o photos.model
  setkern predict photos.model new-photos

Results go to standard output, progress and warnings to standard error.
Exit status: 0 on success, 1 for bad input, 2 for bad usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Number of threads (default: all cores). Results do not depend on it
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(..=1024))]
    threads: Option<u16>,
    /// Print no progress and no notes, only results and warnings
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Compare sum and cdk on 1,000 embedded MNIST digits
    Demo(demo::Args),
    /// Cross-validate or hold out, and print a table of equal error rates
    Eval(eval::Args),
    /// Train a classifier and store it in one file
    Train(train::Args),
    /// Label new images or keypoints with a stored model
    Predict(predict::Args),
    /// Write the keypoint sets of images, or draw them
    Extract(extract::Args),
    /// Write a Gram matrix, or one shard of it
    Gram(gram::Args),
    /// Join the shards of a Gram matrix
    Merge(gram::MergeArgs),
    /// Tell whether a Gram matrix is positive definite
    Check(check::Args),
    /// Find the equal error rate of a label,score file
    Eer(eer::Args),
    /// Link the points of two images or keypoint files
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

/// Parses the command line, with what a configuration file adds to it.
fn parse() -> Result<(Cli, Config)> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let mut command = Cli::command();
    let given = match command.try_get_matches_from_mut(&words) {
        // The file may hold what is missing.
        Err(error) if error.kind() == ErrorKind::MissingRequiredArgument => {
            Cli::command().ignore_errors(true).try_get_matches_from(&words)
        }
        parsed => parsed,
    }?;
    let (config, extra) = Config::load(&command, &given)?;
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end..end, extra);
    let matches = command.try_get_matches_from_mut(&words).map_err(|error| config.blame(error))?;
    Ok((Cli::from_arg_matches(&matches)?, config))
}

fn run() -> Result<()> {
    let (cli, config) = parse()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    pool.build_global()
        .map_err(|cause| Failure::input(format!("cannot start the threads: {cause}")))?;
    let terminal = &Terminal::new(cli.quiet);
    match cli.command {
        Command::Demo(args) => demo::run(&args, terminal),
        Command::Eval(args) => eval::run(&args, &config, terminal),
        Command::Train(args) => train::run(&args, &config, terminal),
        Command::Predict(args) => predict::run(&args, terminal),
        Command::Extract(args) => extract::run(&args, &config, terminal),
        Command::Gram(args) => gram::run(&args, &config, terminal),
        Command::Merge(args) => gram::merge(&args, terminal),
        Command::Check(args) => check::run(&args),
        Command::Eer(args) => eer::run(&args),
        Command::Match(args) => matching::run(&args, &config, terminal),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "setkern", &mut script);
            output::print(|out| out.write_all(&script))
        }
    }
}

fn main() -> ExitCode {
    run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

#[test]
fn the_command_line_is_consistent() {
    Cli::command().debug_assert();
}
