//! Results on standard output or in files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::failure::{Failure, Result};

/// Writes to standard output. A reader that has gone away, like `head`, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot write the results: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    print(|out| writeln!(out, "{value:#}"))
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    Ok(setkern_io::write_atomically(path, |out| out.write_all(text.as_bytes()))?)
}

/// Writes CSV rows to `path`, atomically, or else to standard output.
pub fn write_csv(path: Option<&Path>, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let write = |out: &mut dyn Write| {
        let mut writer = csv::Writer::from_writer(out);
        for row in rows {
            writer.write_record(row).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            })?;
        }
        writer.flush()
    };
    match path {
        Some(path) => Ok(setkern_io::write_atomically(path, write)?),
        None => print(write),
    }
}

/// A name from a user's files, as a CSV cell that spreadsheets leave as text.
pub fn text(name: &str) -> String {
    setkern_io::csv_text_cell(name).into_owned()
}

/// A number with all its digits, and an exponent where that is shorter.
pub fn number(value: f64) -> String {
    format!("{value:?}")
}

/// Refuses, before any long work, outputs that cannot be written or that would replace an input.
pub fn check_writable<'a>(
    outputs: impl IntoIterator<Item = Option<&'a Path>>,
    inputs: &[&Path],
) -> Result<()> {
    for output in outputs.into_iter().flatten() {
        let target = output.canonicalize().ok().filter(|target| target.is_file());
        if target.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == target) {
            return Err(Failure::usage(format!(
                "{} is an input, and would be overwritten",
                output.display()
            )));
        }
        setkern_io::check_writable(output)?;
    }
    Ok(())
}
