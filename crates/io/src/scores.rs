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
    let rows = Delimited::read(path)?.rows().collect::<Result<Vec<_>, _>>()?;
    let Layout { start, label_column, score_column, width } = Layout::of(&rows);
    let mut trials = Scores::default();
    let mut numbers = Numbers::new(path);
    let mut first_negative: Option<&Row> = None;
    for row in rows[start..].iter().filter(|row| !row.is_comment() && headed(row).is_none()) {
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
            return fail(format!("the score {} is not finite; mend or remove it", quoted(score)));
        }
        trials.positive.push(positive);
        trials.scores.push(value);
    }
    numbers.finish()?;
    if trials.scores.is_empty() {
        return Err(Error::in_file(path, "has no rows of the form `label,score`"));
    }
    Ok(trials)
}

struct Layout {
    /// The first row below any title and header.
    start: usize,
    label_column: usize,
    score_column: usize,
    width: usize,
}

impl Layout {
    fn of(rows: &[Row]) -> Self {
        let is_whole_trial = |row: &Row| polarity(row.cell(0)).is_some() && is_number(row.cell(1));
        let mut above = rows.iter().take(20).take_while(|row| !is_whole_trial(row)).enumerate();
        if let Some((at, (label, score))) = above.find_map(|(at, row)| Some((at, headed(row)?))) {
            // numpy.savetxt puts `#` before the header, where spaces make it a cell of its own.
            let shift = usize::from(rows[at].cell(0) == "#");
            let width = rows[at].cells.len() - shift;
            return Self {
                start: at + 1,
                label_column: label - shift,
                score_column: score - shift,
                width,
            };
        }
        // A first trial with a faulty label or score must not pass for a header.
        let is_trial = |row: &Row| {
            let has_label =
                polarity(row.cell(0)).is_some() && row.column(&LABEL_HEADINGS).is_none();
            !row.is_comment() && (has_label || row.cells.iter().any(|cell| is_number(cell)))
        };
        let start = rows.iter().position(is_trial).unwrap_or(rows.len());
        Self { start, label_column: 0, score_column: 1, width: 2 }
    }
}

/// The columns of the label and the score, if the row is a header that names both.
fn headed(row: &Row) -> Option<(usize, usize)> {
    Some((row.column(&LABEL_HEADINGS)?, row.column(&SCORE_HEADINGS)?))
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
