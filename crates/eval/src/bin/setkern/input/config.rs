//! Configuration files: flags as TOML keys, and `[[parts]]` for combined kernels.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use setkern_pipeline::{Options, Spec, ValueKind, suggestion};
use toml::{Table, Value};

use crate::failure::{Failure, Result};
use crate::files::Input;

/// An option's name and its values.
pub type List = (&'static str, Vec<String>);

#[derive(Default)]
pub struct Config {
    path: Option<PathBuf>,
    pub lists: Vec<List>,
    pub parts: Vec<Options>,
}

/// `--config` itself, which [`Config::load`] looks for.
pub fn flag() -> Arg {
    Arg::new("config")
        .long("config")
        .value_name("F.toml")
        .value_parser(clap::value_parser!(Input))
        .help_heading("General")
        .help("Read options from a file, which may also combine kernels; flags override it")
}

/// `--config` for a subcommand that takes none of the kernel's options.
pub fn flag_without_kernel() -> Arg {
    flag().help("Read flags from a file; those given here override it")
}

/// A key's values as a flag would take them.
fn values(key: &str, value: &Value) -> std::result::Result<Vec<String>, String> {
    let scalar = |value: &Value| match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        // A count may be written `1e16`, and must then be spelt out.
        Value::Float(number) if (1.0..1e20).contains(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(setkern_io::brief(*number)),
        Value::Boolean(flag) => Ok(flag.to_string()),
        other => Err(format!(
            "{key} must be a word, a number or a list of them, not a {}",
            other.type_str()
        )),
    };
    match value {
        Value::Array(items) if items.is_empty() => Err(format!("the list of {key} is empty")),
        Value::Array(items) => items.iter().map(scalar).collect(),
        single => Ok(vec![scalar(single)?]),
    }
}

fn part(value: &Value) -> std::result::Result<Options, String> {
    let table =
        value.as_table().ok_or("write each kernel to combine under its own [[parts]] line")?;
    table.iter().try_fold(Options::default(), |options, (key, value)| {
        match &values(key, value)?[..] {
            [value] => options.with(key, value).map_err(|cause| cause.to_string()),
            _ => Err(format!("{key} takes one value in a part; put lists at the top of the file")),
        }
    })
}

fn fault(path: &Path, cause: &str) -> Failure {
    Failure::input(format!("{}: {}", path.display(), cause.trim_end()))
}

/// Whether the command line has this flag, or one that excludes it or what it needs.
fn is_overridden(arg: &Arg, command: &Command, matches: &ArgMatches) -> bool {
    let leader = match arg.get_id().as_str() {
        "repeats" => "train_per_class",
        "test_labels" => "test",
        own => own,
    };
    let leader = command.get_arguments().find(|other| other.get_id() == leader).unwrap_or(arg);
    let excludes = |a: &Arg, b: &Arg| command.get_arg_conflicts_with(a).contains(&b);
    command
        .get_arguments()
        .filter(|given| {
            matches.value_source(given.get_id().as_str()) == Some(ValueSource::CommandLine)
        })
        .any(|given| given == arg || excludes(given, leader) || excludes(leader, given))
}

impl Config {
    /// Reads the file that `--config` names, if any. Keys that are the subcommand's own flags, such
    /// as `folds`, come back as extra arguments; those of other subcommands are passed over.
    pub fn load(root: &Command, matches: &ArgMatches) -> Result<(Self, Vec<OsString>)> {
        let Some((name, matches)) = matches.subcommand() else { return Ok(Default::default()) };
        let (Ok(Some(path)), Some(command)) =
            (matches.try_get_one::<Input>("config"), root.find_subcommand(name))
        else {
            return Ok(Default::default());
        };
        let (config, extra) = Self::parse(&setkern_io::read_text(path)?, root, command, matches)
            .map_err(|cause| fault(path, &cause))?;
        Ok((Self { path: Some(path.to_path_buf()), ..config }, extra))
    }

    /// Where the file says that a stored `kernel`'s network is. A kernel without one gets nothing,
    /// so that it can share the file.
    pub fn network_for(&self, kernel: &Options) -> Option<&String> {
        let (_, names) = self.lists.iter().find(|list| list.0 == "network")?;
        names.first().filter(|_| kernel.reads("network"))
    }

    /// Lays at this file's door what the parser dislikes about its extra arguments.
    pub fn blame(&self, error: clap::Error) -> Failure {
        match &self.path {
            Some(path) if error.kind() != ErrorKind::MissingRequiredArgument => {
                let message = error.to_string();
                let first = message.split("\n\n").next().unwrap_or_default();
                fault(path, first.trim_start_matches("error: "))
            }
            _ => error.into(),
        }
    }

    fn parse(
        text: &str,
        root: &Command,
        command: &Command,
        matches: &ArgMatches,
    ) -> std::result::Result<(Self, Vec<OsString>), String> {
        let mut config = Self::default();
        let mut extra = Vec::new();
        let mut seen = Vec::new();
        let all = root
            .get_subcommands()
            .chain([root])
            .flat_map(Command::get_arguments)
            .filter_map(|arg| arg.get_long());
        let known: Vec<&str> = all
            .filter(|long| !matches!(*long, "config" | "help" | "version"))
            .chain(["parts", "combine"])
            .collect();
        for (key, value) in &text.parse::<Table>().map_err(|cause| cause.to_string())? {
            let long = key.replace('_', "-");
            if seen.contains(&long) {
                return Err(format!("{long} is given twice"));
            }
            if !known.contains(&long.as_str()) {
                return Err(format!(
                    "unknown key '{key}'{}",
                    suggestion(&long.to_lowercase(), known)
                ));
            }
            if long == "parts" {
                config.parts = value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice)
                    .iter()
                    .map(part)
                    .collect::<std::result::Result<_, _>>()?;
            } else if let Some(spec) = Spec::named(key) {
                let list: Vec<String> = values(key, value)?
                    .iter()
                    .flat_map(|text| text.split(|c| c == ',' && spec.kind != ValueKind::Text))
                    .map(|text| text.trim().to_owned())
                    .collect();
                if list.len() > 1 && value.is_str() && spec.kind == ValueKind::Real {
                    return Err(format!(
                        "{key} = {value} is ambiguous; write a decimal point, or a list in brackets"
                    ));
                }
                for text in &list {
                    Options::default().with(key, text).map_err(|cause| cause.to_string())?;
                }
                config.lists.push((spec.name, list));
            } else if let Some(arg) =
                command.get_arguments().find(|arg| arg.get_long() == Some(&long))
                && !is_overridden(arg, command, matches)
            {
                match (arg.get_action().takes_values(), value.as_bool()) {
                    (true, _) => {
                        extra.push(format!("--{long}={}", values(key, value)?.join(",")).into())
                    }
                    (false, Some(on)) => extra.extend(on.then(|| format!("--{long}").into())),
                    (false, None) => return Err(format!("{key} must be true or false")),
                }
            }
            seen.push(long);
        }
        Ok((config, extra))
    }
}
