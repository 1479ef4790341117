//! The `setkern` command. This file parses the command line, and [`commands`] does what it says.

mod commands;
mod context;
mod failure;
mod files;
mod input;
mod long_job;
mod output;
mod plan;
mod task;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use commands::Command;
use context::Context;
use failure::{Failure, Result};
use files::Files;
use input::config::Config;
use output::terminal::Terminal;

/// Kernels between sets of located features, to classify and search images, graphs and molecules or to predict numbers from them.
#[derive(Parser)]
#[command(
    name = "setkern",
    version,
    max_term_width = 100,
    args_override_self = true,
    after_help = "\
Examples:
  setkern demo
  setkern eval photos --auto --report report.html
  setkern train photos --auto --network facebook/dinov2-small -o photos.model
  setkern predict photos.model new-photos
  setkern search photos holiday.jpg --auto --report hits.html
  setkern eval MUTAG --kernel wl,cdk
  setkern eval molecules.xyz --regress --target energy

Results go to standard output, progress and warnings to standard error.
Exit status: 0 on success, 1 for bad input, 2 for bad usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Number of threads (default: all cores). Results do not depend on it
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(..=1024))]
    threads: Option<u16>,
    /// The most memory to use, such as 8G (default: what the machine and the job's limits leave)
    #[arg(long, global = true, value_name = "SIZE", help_heading = "General", value_parser = setkern_pipeline::parse_memory)]
    memory: Option<u64>,
    /// Print no progress and no notes, only results and warnings
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

/// Parses the command line, with what a configuration file adds to it.
fn parse() -> Result<(ArgMatches, Config)> {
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
    Ok((matches, config))
}

fn run() -> Result<()> {
    let (matches, config) = parse()?;
    let cli = Cli::from_arg_matches(&matches)?;
    let files = Files::named_in(matches.subcommand().map_or(&matches, |named| named.1))?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    pool.build_global()
        .map_err(|cause| Failure::input(format!("cannot start the threads: {cause}")))?;
    let terminal = Terminal::new(cli.quiet);
    let context =
        Context { config, files, data_sets: Default::default(), terminal, memory: cli.memory };
    cli.command.run(&context, Cli::command).map_err(|failure| context.data_sets.place(failure))
}

fn main() -> ExitCode {
    run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

#[test]
fn the_command_line_is_consistent() {
    Cli::command().debug_assert();
}

/// Otherwise [`Files`] would not know of it, and an output could replace it.
#[test]
fn every_path_is_an_input_an_output_or_a_cache() {
    let plain = [
        clap::value_parser!(std::path::PathBuf).type_id(),
        clap::value_parser!(OsString).type_id(),
    ];
    let root = Cli::command();
    for command in root.get_subcommands().chain([&root]) {
        for arg in command.get_arguments() {
            assert!(
                !plain.contains(&arg.get_value_parser().type_id()),
                "{command}: {}",
                arg.get_id()
            );
        }
    }
}
