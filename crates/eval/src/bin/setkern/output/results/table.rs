//! A comparison as aligned text.

use std::fmt;

use setkern_eval::Interval;
use setkern_eval::study::row_labels;
use setkern_pipeline::Options;

struct Column {
    /// The heading, then a cell for each row.
    cells: Vec<String>,
    is_text: bool,
}

pub struct Table {
    columns: Vec<Column>,
    notes: Vec<String>,
}

impl Table {
    /// Starts with the columns that tell the rows' options apart.
    pub fn new<'a>(rows: impl Iterator<Item = &'a Options>, varied: &[String]) -> Self {
        let (names, rows) = row_labels(&Vec::from_iter(rows), varied);
        let mut table = Self { columns: Vec::new(), notes: Vec::new() };
        for (k, name) in names.iter().enumerate() {
            table.words(name, rows.iter().map(|row| row[k].clone()));
        }
        table
    }

    pub fn words(&mut self, heading: &str, cells: impl Iterator<Item = String>) {
        self.push(heading, cells, true);
    }

    pub fn numbers(&mut self, heading: &str, cells: impl Iterator<Item = String>) {
        self.push(heading, cells, false);
    }

    fn push(&mut self, heading: &str, cells: impl Iterator<Item = String>, is_text: bool) {
        let cells = [heading.to_owned()].into_iter().chain(cells).collect();
        self.columns.push(Column { cells, is_text });
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Explains the column of differences in `metric`, and rows that were tuned.
    pub fn explain(&mut self, metric: &str, is_tuned: bool) {
        if self.columns[0].cells.len() > 2 {
            self.note(format!(
                "Δ {metric} is the difference from the first row, with its paired interval"
            ));
        }
        if is_tuned {
            self.note(
                "each split tuned on its own training part; rows show the options chosen most often",
            );
        }
    }
}

/// A difference of rates and its interval, in percentage points.
pub fn points(interval: Interval) -> String {
    let [estimate, low, high] = [interval.estimate, interval.low, interval.high].map(|x| 100.0 * x);
    format!("{estimate:+.2} [{low:+.2}, {high:+.2}]")
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![String::new(); self.columns[0].cells.len()];
        for Column { cells, is_text } in &self.columns {
            let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
            for (line, cell) in lines.iter_mut().zip(cells) {
                *line += &if *is_text {
                    format!("{cell:<width$}  ")
                } else {
                    format!("{cell:>width$}  ")
                };
            }
        }
        lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
        if self.notes.is_empty() { Ok(()) } else { writeln!(out, "\n{}", self.notes.join("\n")) }
    }
}
