//! The evaluation report: what goes in, and how its rows are ranked.

mod class_axes;
mod classes;
mod confusion;
mod curves;
mod gram;
mod page;
mod residuals;
mod table;

pub use gram::GramMatrix;

use crate::error::{Error, check_index, check_length};
use crate::page::{Mistake, Part};

/// A comparison of classifiers on one data set. Whatever is left empty is left off the page.
///
/// ```
/// use setkern_report::{Report, Row};
///
/// let mut row = Row::new("cdk", 0.125);
/// row.confusion = vec![vec![7, 1], vec![1, 7]];
/// let mut report = Report::new("Two leaves", ["oak", "maple"]);
/// report.rows.push(row);
/// assert!(report.to_html()?.contains("12.50%"));
///
/// // The confusion matrix no longer fits the classes.
/// report.classes.push("ash".into());
/// assert!(report.to_html().is_err());
/// # Ok::<(), setkern_report::Error>(())
/// ```
///
/// [`to_html`](Self::to_html) gives its errors and the size of the page.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Report {
    /// The page's title.
    pub title: String,
    /// The data and the protocol in words. Line breaks are kept.
    pub description: String,
    /// Remarks for the reader.
    pub notes: Vec<String>,
    /// Reasons to doubt the results, shown prominently.
    pub warnings: Vec<String>,
    /// The class names, in the order that the rows index them.
    pub classes: Vec<String>,
    /// The configurations, in the order of the table. The best has the lowest EER.
    pub rows: Vec<Row>,
    /// The command that reproduces the run, already quoted for a shell.
    pub command: String,
}

/// The results of one configuration. Rates are fractions between 0 and 1.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Row {
    /// What sets this configuration apart from the others.
    pub label: String,
    /// The equal error rate, averaged over classes.
    pub eer: f64,
    /// The spread of the EER. [`Report::description`] should say over what.
    pub eer_sd: Option<f64>,
    /// The EER less the first row's, then the two ends of that difference's confidence interval.
    pub eer_difference: Option<[f64; 3]>,
    /// The share of items classified correctly.
    pub accuracy: Option<f64>,
    /// The spread of the accuracy.
    pub accuracy_sd: Option<f64>,
    /// The area under the ROC curve.
    pub auc: Option<f64>,
    /// The average precision.
    pub average_precision: Option<f64>,
    /// The time taken.
    pub seconds: Option<f64>,
    /// Each class's EER, NaN where it has none; or empty.
    pub class_eer: Vec<f64>,
    /// The ROC curve as (false positive rate, true positive rate), of any length and in any order.
    pub roc: Vec<(f64, f64)>,
    /// Counts indexed as `[true class][predicted class]`; or empty, as for multi-label data.
    pub confusion: Vec<Vec<usize>>,
    /// The Gram matrix, or that of a sample.
    pub gram: Option<GramMatrix>,
    /// The worst mistakes, worst first. The first 24 are shown.
    pub mistakes: Vec<Mistake>,
    /// The residual after each iteration, from the first.
    pub residuals: Vec<f64>,
    /// What the residuals measure, and what is known about convergence.
    pub residual_caption: String,
    /// The parts of a kernel whose weights were learned; or empty.
    pub parts: Vec<Part>,
    /// Every resolved option, as name and value.
    pub options: Vec<(String, String)>,
}

impl Row {
    /// A row with nothing but its label and EER.
    pub fn new(label: impl Into<String>, eer: f64) -> Self {
        Self { label: label.into(), eer, ..Self::default() }
    }

    fn check(&self, number: usize, classes: usize) -> Result<(), Error> {
        let of_row = |what| format!("{what} of row {number}");
        if !self.class_eer.is_empty() {
            check_length(&of_row("the EER per class"), self.class_eer.len(), classes)?;
        }
        if !self.confusion.is_empty() {
            check_length(
                &of_row("a column of the confusion matrix"),
                self.confusion.len(),
                classes,
            )?;
        }
        for counts in &self.confusion {
            check_length(&of_row("a line of the confusion matrix"), counts.len(), classes)?;
        }
        match self.gram.as_ref().and_then(GramMatrix::last_class) {
            Some(class) => check_index(&of_row("a class in the Gram matrix"), class, classes),
            None => Ok(()),
        }
    }
}

impl Report {
    /// A report with no rows yet.
    pub fn new(
        title: impl Into<String>,
        classes: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            title: title.into(),
            classes: classes.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Writes the report as one HTML page, which needs no script and no other file.
    ///
    /// The page stays within a few megabytes for 30 rows of 100 classes: curves are thinned, heat
    /// maps get coarser as rows are added, and thumbnails share 1.5 MB, the best rows first.
    ///
    /// # Errors
    /// If a row's EER per class, confusion matrix or Gram matrix does not fit [`Report::classes`],
    /// or the edges or labels of a mistake's scene do not fit its points.
    pub fn to_html(&self) -> Result<String, Error> {
        for (index, row) in self.rows.iter().enumerate() {
            row.check(index + 1, self.classes.len())?;
        }
        page::write(self, &rank(&self.rows))
    }
}

type Series<'a> = crate::page::Series<'a, Row>;

/// The rows from best to worst: by EER, then by accuracy.
fn rank(rows: &[Row]) -> Vec<Series<'_>> {
    let accuracy = |row: &Row| row.accuracy.and_then(rate).unwrap_or(0.0);
    crate::page::rank(rows, |row| &row.label, |row| (rate(row.eer), -accuracy(row)))
}

/// The value if it is a rate, allowing for rounding.
fn rate(value: f64) -> Option<f64> {
    (-1e-9..=1.0 + 1e-9).contains(&value).then(|| value.clamp(0.0, 1.0).abs())
}

/// A rate in percent, without the sign. One that is small but not zero keeps a digit that shows it.
fn percent(rate: f64) -> String {
    let decimals = if rate > 1e-12 && rate < 1e-4 { 4 } else { 2 };
    format!("{:.decimals$}", 100.0 * rate)
}
