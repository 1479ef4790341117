//! Results on standard output or in files, and messages on standard error.

pub mod matrix;
pub mod results;
pub mod scene;
pub mod terminal;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::failure::{Failure, Result};
use terminal::Terminal;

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

/// Writes a page, a figure or a configuration to `path`, atomically, and confirms it.
pub fn write_text(path: &Path, text: &str, terminal: &Terminal) -> Result<()> {
    written(setkern_io::write_atomically(path, |out| out.write_all(text.as_bytes())))?;
    terminal.confirm(&format!("wrote {}", path.display()));
    Ok(())
}

/// The outcome of writing a file, which like standard output may be a pipe.
fn written(outcome: std::result::Result<(), setkern_io::Error>) -> Result<()> {
    match outcome {
        Err(setkern_io::Error::Write { cause, .. })
            if cause.kind() == io::ErrorKind::BrokenPipe =>
        {
            Ok(())
        }
        other => Ok(other?),
    }
}

/// Writes rows of finished cells, see [`text`], to `path`, atomically, or else to standard output.
pub fn write_csv(path: Option<&Path>, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let write = |out: &mut dyn Write| {
        rows.into_iter().try_for_each(|row| writeln!(out, "{}", row.join(",")))
    };
    match path {
        Some(path) => written(setkern_io::write_atomically(path, write)),
        None => print(write),
    }
}

/// This run's command, quoted for bash.
pub fn command_line() -> String {
    let words = std::env::args_os().skip(1).map(|word| quoted(&word.to_string_lossy()));
    ["setkern".to_owned()].into_iter().chain(words).collect::<Vec<_>>().join(" ")
}

/// One word for bash, where commas and equals signs need no quotes.
fn quoted(word: &str) -> String {
    let plain = word.replace([',', '='], "_");
    let needs_quotes = shlex::try_quote(&plain).is_ok_and(|quoted| quoted != plain);
    if needs_quotes { shlex::try_quote(word).unwrap_or_default().into_owned() } else { word.into() }
}

/// What a page about this file or folder is called.
pub fn title(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_default();
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A name from a user's files, as a CSV cell that spreadsheets leave as text.
pub fn text(name: &str) -> String {
    setkern_io::csv_text_cell(name).into_owned()
}

/// A number with all its digits, and an exponent where that is shorter.
pub fn number(value: f64) -> String {
    format!("{value:?}")
}

/// A number to six significant digits, for people.
pub fn rounded(value: f64) -> String {
    number(format!("{value:.5e}").parse().unwrap_or(value)).trim_end_matches(".0").to_owned()
}

#[test]
fn words_are_quoted_only_where_bash_needs_it() {
    assert_eq!(["--beta=1,2", "my photos", ""].map(quoted), ["--beta=1,2", "'my photos'", "''"]);
}
