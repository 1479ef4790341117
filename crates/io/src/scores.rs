//! `label,score` files.

use std::path::Path;

use crate::Error;
use crate::error::quoted;
use crate::table::{Delimited, Numbers, Row, flag, heading, is_number};

const LABEL_HEADINGS: [&str; 11] = [
    "label",
    "labels",
    "ytrue",
    "truelabel",
    "truth",
    "groundtruth",
    "class",
    "target",
    "actual",
    "positive",
    "y",
];
const SCORE_HEADINGS: [&str; 11] = [
    "score",
    "scores",
    "yscore",
    "decision",
    "decisionvalue",
    "similarity",
    "probability",
    "prob",
    "confidence",
    "value",
    "prediction",
];

/// The trials of a two-class test, in the order of their file.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Scores {
    /// Whether each trial is a positive.
    pub positive: Vec<bool>,
    /// The score of each trial. All are finite.
    pub scores: Vec<f64>,
}

/// Reads a `label,score` table. With a header, the columns may be in any order and among others.
///
/// Labels are 1/0, +1/-1, true/false, yes/no, positive/negative, genuine/impostor or
/// target/nontarget. Any other label is an error, since it does not say which side is positive.
pub fn read_scores(path: impl AsRef<Path>) -> Result<Scores, Error> {
    let path = path.as_ref();
    let rows = Delimited::read(path)?
        .rows()
        .collect::<Result<Vec<_>, _>>()?;
    let named = rows.iter().take(20).enumerate().find_map(|(at, row)| {
        Some((
            at,
            row.column(&LABEL_HEADINGS)?,
            row.column(&SCORE_HEADINGS)?,
        ))
    });
    let is_trial = |row: &Row| !row.is_comment() && row.cells.iter().any(|cell| is_number(cell));
    let first_trial = rows.iter().position(is_trial).unwrap_or(rows.len());
    let (start, label_column, score_column, width) = match named {
        // numpy.savetxt puts `#` before the header, where spaces make it a cell of its own.
        Some((at, label, score)) if rows[at].cell(0) == "#" => {
            (at + 1, label - 1, score - 1, rows[at].cells.len() - 1)
        }
        Some((at, label, score)) => (at + 1, label, score, rows[at].cells.len()),
        None => (first_trial, 0, 1, 2),
    };
    let header = start.checked_sub(1).map(|at| &rows[at]);
    // A trial that lost its score is no header, and a table's header is not among its trials.
    let start = match named {
        None if header
            .is_some_and(|row| polarity(row.cell(0)).is_some() && row.cells.len() == 1) =>
        {
            start - 1
        }
        Some(_)
            if first_trial < start && polarity(rows[first_trial].cell(label_column)).is_some() =>
        {
            first_trial
        }
        _ => start,
    };

    let mut trials = Scores::default();
    let mut numbers = Numbers::new(path);
    let mut first_negative: Option<&Row> = None;
    for row in &rows[start..] {
        let is_header = row.repeats(header) && row.cells.len() > 1;
        if is_header || row.is_comment() && row.cell(0) != "#N/A" {
            continue;
        }
        let fail = |cause: String| Err(Error::at_line(path, row.line, cause));
        if row.cells.len() > width {
            return fail(format!(
                "has {} cells, not {width}; name the columns `label` and `score` in a header, and \
                 write numbers with a decimal point",
                row.cells.len()
            ));
        }
        let (label, score) = (row.cell(label_column), row.cell(score_column));
        let Some(positive) = polarity(label) else {
            return fail(format!(
                "the label {} is neither positive nor negative; write `label,score` with labels \
                 1/0, +1/-1 or true/false",
                quoted(label)
            ));
        };
        if !positive && is_number(label) {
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
            return fail(format!(
                "the score {} is not finite; mend or remove it",
                quoted(score)
            ));
        }
        trials.positive.push(positive);
        trials.scores.push(value);
    }
    numbers.finish()?;
    if trials.scores.is_empty() {
        return Err(Error::in_file(
            path,
            "has no rows of the form `label,score`",
        ));
    }
    Ok(trials)
}

fn polarity(label: &str) -> Option<bool> {
    flag(label).or_else(|| match heading(label).as_str() {
        "positive" | "pos" | "genuine" | "target" | "match" | "same" => Some(true),
        "negative" | "neg" | "impostor" | "imposter" | "nontarget" | "nonmatch" | "different" => {
            Some(false)
        }
        _ => None,
    })
}
