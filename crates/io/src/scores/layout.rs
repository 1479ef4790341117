//! Which columns of a score file hold the true labels and the scores.

use super::ScoreOptions;
use crate::error::{listed, quoted};
use crate::labels::{INDEX_HEADINGS, TRUTH_HEADINGS};
use crate::numbers::{flag, is_figure, is_number};
use crate::table::{Row, heading};

/// Headings that settle a column, and after them headings that may mean it, the likeliest first.
const LABELS: [&[&str]; 2] = [
    &TRUTH_HEADINGS,
    &[
        "label",
        "labels",
        "class",
        "target",
        "positive",
        "y",
        "istarget",
        "targettype",
        "isgenuine",
        "genuine",
        "issame",
        "same",
        "ismatch",
    ],
];
const SCORES: [&[&str]; 2] = [
    &["score", "scores", "yscore"],
    &[
        "decision",
        "decisionvalue",
        "similarity",
        "probability",
        "prob",
        "confidence",
        "value",
        "prediction",
        "proba",
        "yprob",
        "yproba",
        "llr",
        "logit",
        "distance",
        "dist",
        "ypred",
    ],
];

/// The columns that are searched where the headings do not help.
const WIDEST: usize = 100;

const ADVICE: &str = "choose with --label-column and --score-column";

pub(super) struct Layout {
    /// The trials.
    pub(super) rows: Vec<Row>,
    pub(super) label_column: usize,
    pub(super) score_column: usize,
    pub(super) width: usize,
    /// Of other columns that could have been meant, and of rows that were passed over.
    pub(super) doubts: Vec<String>,
}

struct Table {
    header: Option<Row>,
    rows: Vec<Row>,
    width: usize,
    /// The lines of the comments that look like trials.
    commented: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Choice {
    column: usize,
    /// Whether another column could have been meant.
    is_doubtful: bool,
}

impl Layout {
    pub(super) fn of(rows: Vec<Row>, options: &ScoreOptions) -> Result<Self, String> {
        let table = Table::of(rows, options).ok_or("has no rows of the form `label,score`")?;
        let given = |name: &Option<String>| name.as_ref().map(|name| table.find(name)).transpose();
        let mut label = given(&options.label_column)?;
        let mut score = given(&options.score_column)?;
        let is_label = |cell: &str| options.polarity(cell).is_some();
        label = label.or_else(|| table.headed(LABELS, score, |c| table.is_mostly(c, is_label)));
        // A column of zeros and ones holds decisions rather than scores.
        let is_graded = |c| table.is_mostly(c, is_figure) && !table.is_mostly(c, is_bit);
        score = score.or_else(|| {
            let headed = table.headed(SCORES, label, is_graded)?;
            Some(if is_graded(headed.column) {
                headed
            } else {
                table.graded(headed, label, is_graded)
            })
        });
        let label = label.map_or_else(|| table.label_by_content(score, options), Ok)?;
        let score = score.map_or_else(|| table.score_by_content(label), Ok)?;
        if label.column == score.column {
            return Err(format!("{} cannot be both label and score", table.title(label.column)));
        }
        let has_rival = options.label_column.is_none()
            && options.positive.is_none()
            && table.has_rival(label.column, score.column);
        let doubt = (label.is_doubtful || score.is_doubtful || has_rival).then(|| {
            let [label, score] = [label.column, score.column].map(|column| table.title(column));
            format!("the true labels are taken from {label} and the scores from {score}; {ADVICE}")
        });
        let Table { rows, width, commented, .. } = table;
        let passed_over = commented.first().map(|line| {
            let count = commented.len();
            format!("{count} trials start with #, as on line {line}, and are left out as comments")
        });
        let doubts = doubt.into_iter().chain(passed_over).collect();
        Ok(Self { rows, label_column: label.column, score_column: score.column, width, doubts })
    }
}

fn is_bit(cell: &str) -> bool {
    flag(cell).is_some()
}

impl Table {
    /// `None` if there are no trials.
    fn of(mut rows: Vec<Row>, options: &ScoreOptions) -> Option<Self> {
        let has = |row: &Row, given: &Option<String>, usual: [&[&str]; 2]| match given {
            Some(name) if !is_number(name) => row.column(&[&heading(name)]).is_some(),
            _ => usual.iter().any(|words| row.column(words).is_some()),
        };
        let is_header = |row: &Row| {
            has(row, &options.label_column, LABELS) && has(row, &options.score_column, SCORES)
        };
        let has_figure = |row: &Row| row.cells.iter().any(|cell| is_figure(cell));
        let is_whole_trial = |row: &Row| {
            has_figure(row) && row.cells.iter().any(|cell| super::polarity(cell).is_some())
        };
        // A first trial with a faulty label or score must not pass for a header.
        let is_trial = |row: &Row| {
            let has_label =
                super::polarity(row.cell(0)).is_some() && row.column(LABELS[1]).is_none();
            !row.is_comment() && (has_label || has_figure(row))
        };
        let mut above = rows.iter().take(20).take_while(|row| !is_whole_trial(row));
        let start = match above.position(is_header) {
            Some(at) => at + 1,
            None => rows.iter().position(is_trial)?,
        };
        let mut header = rows.drain(..start).next_back();
        // NumPy and MATLAB mark a header as a comment, where spaces make the mark a cell of its own.
        let widest =
            rows.iter().take(20).filter(|row| is_whole_trial(row)).map(|row| row.cells.len()).max();
        if let Some(header) = &mut header
            && ["#", "%"].contains(&header.cell(0))
            && Some(header.cells.len()) != widest
        {
            header.cells.remove(0);
        }
        let repeats =
            |row: &Row| row.repeats(header.as_ref()) || is_header(row) && !has_figure(row);
        rows.retain(|row| !repeats(row));
        let may_be_named = |row: &Row| {
            is_whole_trial(row)
                && header.as_ref().is_some_and(|own| own.cells.len() == row.cells.len())
        };
        let mut commented = Vec::new();
        if !rows.iter().all(|row| row.is_comment() && may_be_named(row)) {
            let comments = rows.extract_if(.., |row| row.is_comment());
            commented.extend(comments.filter(may_be_named).map(|row| row.line));
        }
        let first = rows.first()?.cells.len().max(2);
        let header = header.filter(|header| is_header(header) || header.cells.len() == first);
        let width = header.as_ref().map_or(first, |header| header.cells.len());
        Some(Self { header, rows, width, commented })
    }

    fn title(&self, column: usize) -> String {
        match self.header.as_ref().map(|header| header.cell(column)) {
            None | Some("") => format!("column {}", column + 1),
            Some(title) => quoted(title),
        }
    }

    fn titles(&self, columns: impl IntoIterator<Item = usize>) -> String {
        listed(&Vec::from_iter(columns.into_iter().map(|column| self.title(column))))
    }

    /// The column with this heading or number.
    fn find(&self, name: &str) -> Result<Choice, String> {
        let headed = self.header.as_ref().and_then(|header| {
            let exact = header.cells.iter().position(|cell| cell == name);
            exact.or_else(|| header.column(&[&heading(name)]))
        });
        let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&c| c < self.width);
        let column = headed.or_else(numbered).ok_or_else(|| {
            format!("has no column {}; it has {}", quoted(name), self.titles(0..self.width))
        })?;
        Ok(Choice { column, is_doubtful: false })
    }

    /// Of the first rows, how many have a cell in `column` that passes `test`.
    fn count(&self, column: usize, test: impl Fn(&str) -> bool) -> usize {
        self.sample().iter().filter(|row| test(row.cell(column))).count()
    }

    fn sample(&self) -> &[Row] {
        &self.rows[..self.rows.len().min(1000)]
    }

    fn is_mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        2 * self.count(column, test) > self.sample().len()
    }

    fn others(&self, taken: Option<Choice>) -> impl Iterator<Item = usize> {
        (0..self.width).filter(move |&column| Some(column) != taken.map(|taken| taken.column))
    }

    /// The column with the likeliest heading. Among several, one that `suits` comes first.
    fn headed(
        &self,
        ranks: [&[&str]; 2],
        taken: Option<Choice>,
        suits: impl Fn(usize) -> bool,
    ) -> Option<Choice> {
        let headings = Vec::from_iter(self.header.as_ref()?.cells.iter().map(|c| heading(c)));
        let columns = |words: &[&str]| {
            let named = |word| self.others(taken).filter(|&c| headings[c] == word).collect();
            words.iter().flat_map(|&word| -> Vec<_> { named(word) }).collect::<Vec<_>>()
        };
        let ranks = ranks.map(columns);
        let suitable =
            ranks.clone().map(|all| Vec::from_iter(all.into_iter().filter(|&c| suits(c))));
        let best = suitable.iter().chain(&ranks).find(|columns| !columns.is_empty())?;
        let is_overruled = !ranks[0].is_empty() && !ranks[0].contains(&best[0]);
        Some(Choice { column: best[0], is_doubtful: best.len() > 1 || is_overruled })
    }

    /// In place of a `headed` column of decisions, the one column of graded numbers, if there is one.
    fn graded(
        &self,
        headed: Choice,
        label: Option<Choice>,
        is_graded: impl Fn(usize) -> bool,
    ) -> Choice {
        let title =
            |column| self.header.as_ref().map_or(String::new(), |row| heading(row.cell(column)));
        let is_index = |column| INDEX_HEADINGS.contains(&title(column).as_str());
        let others = self.others(label).take(WIDEST);
        match Vec::from_iter(others.filter(|&column| !is_index(column) && is_graded(column)))[..] {
            [] => headed,
            [only] if !SCORES[0].contains(&title(headed.column).as_str()) => {
                Choice { column: only, is_doubtful: true }
            }
            _ => Choice { is_doubtful: true, ..headed },
        }
    }

    /// Whether another column of labels could be the true ones: neither its heading nor that of the
    /// chosen column says which is the prediction.
    fn has_rival(&self, label: usize, score: usize) -> bool {
        let Some(header) = &self.header else { return false };
        let title = |column| heading(header.cell(column));
        let is_rival = |column: usize| {
            ![label, score].contains(&column)
                && !["pred", "decision"].iter().any(|word| title(column).contains(word))
                && !INDEX_HEADINGS.contains(&title(column).as_str())
                && self.count(column, |cell| super::polarity(cell).is_some()) == self.sample().len()
                && self.sample().iter().any(|row| row.cell(column) != row.cell(label))
        };
        !TRUTH_HEADINGS.contains(&title(label).as_str()) && (0..self.width).any(is_rival)
    }

    /// The column with the most labels. A word is a surer label than a number, which may be a
    /// score; among equals the first wins.
    fn label_by_content(
        &self,
        score: Option<Choice>,
        options: &ScoreOptions,
    ) -> Result<Choice, String> {
        let is_label = |cell: &str| match options.positive {
            Some(_) => options.polarity(cell) == Some(true),
            None => options.polarity(cell).is_some(),
        };
        let evidence = |column| {
            let labels = self.rows.iter().map(|row| row.cell(column)).filter(|cell| is_label(cell));
            (labels.clone().count(), labels.filter(|cell| !is_number(cell)).count())
        };
        let columns = self.others(score).take(WIDEST);
        let mut ranked = Vec::from_iter(columns.map(|column| (evidence(column), column)));
        ranked.sort_by_key(|&(evidence, _)| std::cmp::Reverse(evidence));
        match ranked[..] {
            [(best, _), (next, _), ..] if best == next && self.width > 2 => {
                Err(format!("cannot tell which column holds the true labels; {ADVICE}"))
            }
            [(_, column), ..] => Ok(Choice {
                column,
                is_doubtful: self.header.is_some() && options.positive.is_none(),
            }),
            [] => Err("has only one column".into()),
        }
    }

    fn score_by_content(&self, label: Choice) -> Result<Choice, String> {
        let others = Vec::from_iter(self.others(Some(label)).take(WIDEST));
        let numeric = Vec::from_iter(others.iter().filter(|&&c| self.is_mostly(c, is_figure)));
        match (&others[..], &numeric[..]) {
            (&[column], _) => Ok(Choice { column, is_doubtful: false }),
            (_, &[&column]) => Ok(Choice { column, is_doubtful: self.header.is_some() }),
            (_, []) => Err(format!("has no column of scores; {ADVICE}")),
            _ => Err(format!(
                "any of {} could hold the scores; choose with --score-column, and write numbers \
                 with a decimal point",
                self.titles(numeric.into_iter().copied())
            )),
        }
    }
}
