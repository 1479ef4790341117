//! Files of trials, each with a true label and a score.

mod layout;

use std::path::Path;

use crate::Error;
use crate::error::quoted;
use crate::numbers::{Numbers, flag, is_number};
use crate::table::{Delimited, Row, heading};
use layout::Layout;

/// The trials of a two-class test, in the order of their file.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Scores {
    /// Whether each trial is a positive.
    pub positive: Vec<bool>,
    /// The score of each trial, negated if [lower is better](ScoreOptions::lower_is_better). All
    /// are finite.
    pub scores: Vec<f64>,
    /// Which columns were used, if the file leaves that in doubt, and any trials that were left out
    /// as comments.
    pub warnings: Vec<String>,
}

/// What a score file does not say about itself.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// The column of the true labels: its heading, or its number counted from 1.
    pub label_column: Option<String>,
    /// The column of the scores: its heading, or its number counted from 1.
    pub score_column: Option<String>,
    /// The label of the positives. All others are then negatives.
    pub positive: Option<String>,
    /// Whether positives have the lower scores, as with distances.
    pub lower_is_better: bool,
}

impl ScoreOptions {
    /// Sets [`label_column`](Self::label_column).
    pub fn with_label_column(self, column: impl Into<String>) -> Self {
        Self { label_column: Some(column.into()), ..self }
    }

    /// Sets [`score_column`](Self::score_column).
    pub fn with_score_column(self, column: impl Into<String>) -> Self {
        Self { score_column: Some(column.into()), ..self }
    }

    /// Sets [`positive`](Self::positive).
    pub fn with_positive(self, label: impl Into<String>) -> Self {
        Self { positive: Some(label.into()), ..self }
    }

    /// Sets [`lower_is_better`](Self::lower_is_better).
    pub fn with_lower_is_better(self, lower_is_better: bool) -> Self {
        Self { lower_is_better, ..self }
    }

    fn polarity(&self, label: &str) -> Option<bool> {
        let plain = |label: &str| crate::class_name(label).to_lowercase();
        match &self.positive {
            Some(_) if crate::table::is_missing(label) && label != "-" => None,
            Some(positive) => Some(plain(positive) == plain(label)),
            None => polarity(label),
        }
    }
}

/// Reads a table with a column of labels and a column of scores, in any order and among others.
///
/// Labels are 1/0, +1/-1, true/false, yes/no, positive/negative, genuine/impostor or
/// target/nontarget. Any other label is an error, since it does not say which side is positive.
pub fn read_scores(path: impl AsRef<Path>) -> Result<Scores, Error> {
    read_scores_with(path, &ScoreOptions::default())
}

/// As [`read_scores`], with the columns, the positive label or the scores' direction given.
///
/// ```
/// use setkern_io::{ScoreOptions, read_scores_with};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("trials.csv");
/// std::fs::write(&path, "kind,l1,l2\nown,0.4,0.3\nother,2.5,1.5\n")?;
/// let options = ScoreOptions::default().with_positive("own").with_score_column("l2");
/// let trials = read_scores_with(&path, &options.with_lower_is_better(true))?;
/// assert_eq!((trials.positive, trials.scores), (vec![true, false], vec![-0.3, -1.5]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_scores_with(path: impl AsRef<Path>, options: &ScoreOptions) -> Result<Scores, Error> {
    let path = path.as_ref();
    let rows = Delimited::read(path)?.rows().collect::<Result<Vec<_>, _>>()?;
    let Layout { rows, label_column, score_column, width, doubts } =
        Layout::of(rows, options).map_err(|cause| Error::in_file(path, cause))?;
    let mut trials = Scores::default();
    trials.warnings.extend(doubts.iter().map(|doubt| format!("{}: {doubt}", path.display())));
    let mut numbers = Numbers::new(path);
    let mut first_negative: Option<&Row> = None;
    for row in &rows {
        let fail = |cause: String| Err(Error::at_line(path, row.line, cause));
        if row.cells.len() > width {
            return fail(format!(
                "has {} cells, not {width}; name the columns `label` and `score` in a header, and \
                 write numbers with a decimal point",
                row.cells.len()
            ));
        }
        let (label, score) = (row.cell(label_column), row.cell(score_column));
        let Some(positive) = options.polarity(label) else {
            return fail(format!(
                "the label {} is neither positive nor negative; use 1/0, +1/-1 or true/false, or \
                 name the positive label with --positive or the column with --label-column",
                quoted(label)
            ));
        };
        if !positive && is_number(label) && options.positive.is_none() {
            let first = first_negative.get_or_insert(row);
            let other = first.cell(label_column);
            if other.starts_with(['-', '−']) != label.starts_with(['-', '−']) {
                return fail(format!(
                    "the label is {label} but on line {} it is {other}; use either 1/0 or +1/-1",
                    first.line
                ));
            }
        }
        let value = numbers.parse(score, row.line)?;
        if !value.is_finite() {
            return fail(format!("the score {} is not finite; mend or remove it", quoted(score)));
        }
        trials.positive.push(positive);
        trials.scores.push(if options.lower_is_better { 0.0 - value } else { value });
    }
    numbers.finish()?;
    if let Some(label) = options.positive.as_ref().filter(|_| !trials.positive.contains(&true)) {
        return Err(Error::in_file(path, format_args!("no row has the label {}", quoted(label))));
    }
    Ok(trials)
}

/// Whether a label means a positive or a negative, if it says so by itself.
pub fn polarity(label: &str) -> Option<bool> {
    flag(label).or_else(|| match heading(label).as_str() {
        "positive" | "pos" | "genuine" | "target" | "tgt" | "match" | "mated" | "same"
        | "client" | "bonafide" => Some(true),
        "negative" | "neg" | "impostor" | "imposter" | "imp" | "nontarget" | "nonmatch"
        | "mismatch" | "nonmated" | "different" | "spoof" => Some(false),
        _ => None,
    })
}
