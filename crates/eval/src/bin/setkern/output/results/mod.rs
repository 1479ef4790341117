//! The results of an experiment as a table, JSON, a score file and a report.

mod classes;
mod pairs;
mod table;
mod values;
mod weights;

use serde_json::{Value, json};

pub use classes::Classes;
pub use pairs::Pairs;
use table::{Table, points};
pub use values::Values;
pub use weights::weight_lines;

use crate::failure::{Failure, Result};
use crate::files::Output;
use crate::output;
use crate::output::terminal::Terminal;

/// The rows of a finished experiment, in each form that can be asked for.
pub trait Results {
    fn description(&self) -> String;

    /// Tells of anything that casts doubt on them.
    fn warn(&self, _terminal: &Terminal) {}

    fn json(&self) -> Vec<Value>;

    /// `varied` names the options that tell the rows apart.
    fn table(&self, varied: &[String]) -> Table;

    /// The first row's results for each test item, as finished CSV cells under a header.
    fn scores(&self) -> Vec<Vec<String>>;

    fn report(&self, page: Page<'_>) -> Result<String>;
}

/// What a report says besides the results.
pub struct Page<'a> {
    title: &'a str,
    varied: &'a [String],
    command: String,
    warnings: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ResultFlags {
    /// Print JSON, with rates as fractions, instead of the table
    #[arg(long)]
    json: bool,
    /// Write each test item's name, fold and decision values, with --regress its truth and
    /// prediction, or with --pairs each pair's similarity; needs a single row
    #[arg(long, value_name = "F.csv")]
    scores: Option<Output>,
    /// Write one self-contained page with tables, curves, heat maps and mistakes
    #[arg(long, value_name = "F.html")]
    report: Option<Output>,
}

impl ResultFlags {
    pub fn prints_table(&self) -> bool {
        !self.json && !self.fills_stdout()
    }

    pub fn wants_report(&self) -> bool {
        self.report.is_some()
    }

    /// Whether the scores or the report go to standard output, in place of the table.
    fn fills_stdout(&self) -> bool {
        [&self.scores, &self.report].into_iter().flatten().any(|path| setkern_io::is_stdout(path))
    }

    pub fn check(&self, rows: usize) -> Result<()> {
        if self.json && self.fills_stdout() {
            return Err(Failure::usage("--json takes standard output; name a file for the rest"));
        }
        if self.scores.is_some() && rows > 1 {
            return Err(Failure::usage(format!(
                "--scores needs a single row, but the lists make {rows}"
            )));
        }
        Ok(())
    }

    pub fn present(
        &self,
        title: &str,
        results: &dyn Results,
        varied: &[String],
        terminal: &Terminal,
    ) -> Result<()> {
        terminal.clear();
        results.warn(terminal);
        let protocol = results.description();
        if self.json {
            output::print_json(&json!({ "protocol": protocol, "results": results.json() }))?;
        } else if self.prints_table() {
            output::print(|out| write!(out, "{protocol}\n\n{}", results.table(varied)))?;
        }
        if let Some(path) = &self.scores {
            output::write_csv(Some(path), results.scores())?;
        }
        if let Some(path) = &self.report {
            let warnings = terminal.warnings().clone();
            let page = Page { title, varied, command: output::command_line(), warnings };
            output::write_text(path, &results.report(page)?, terminal)?;
        }
        Ok(())
    }
}
