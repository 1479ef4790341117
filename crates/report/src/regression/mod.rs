//! The report on regressions.

mod scatter;

use crate::error::{Error, check_length};
use crate::markup::{significant, with_digits};
use crate::page::{self, Column, Mistake, Part, Thumbnails};

/// A comparison of regressions on one data set. Whatever is left empty is left off the page.
///
/// ```
/// use setkern_report::{Mistake, RegressionReport, RegressionRow};
///
/// let mut row = RegressionRow::new("cdk", 0.25);
/// row.truth = vec![1.0, 2.0];
/// row.predicted = vec![1.0, 2.5];
/// row.mistakes.push(Mistake::of_value("ethane", 2.0, 2.5));
///
/// let mut report = RegressionReport::new("Energies");
/// report.rows.push(row);
/// let page = report.to_html()?;
/// assert!(page.contains("MAE 0.2500") && page.contains("ethane"));
/// # Ok::<(), setkern_report::Error>(())
/// ```
///
/// [`to_html`](Self::to_html) gives its errors and the size of the page.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RegressionReport {
    /// The page's title.
    pub title: String,
    /// The data, the target and the protocol in words. Line breaks are kept.
    pub description: String,
    /// Remarks for the reader.
    pub notes: Vec<String>,
    /// Reasons to doubt the results, shown prominently.
    pub warnings: Vec<String>,
    /// The configurations, in the order of the table. The best has the lowest MAE.
    pub rows: Vec<RegressionRow>,
    /// The command that reproduces the run, already quoted for a shell.
    pub command: String,
}

/// The results of one configuration. Errors are in the target's units.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RegressionRow {
    /// What sets this configuration apart from the others.
    pub label: String,
    /// The mean absolute error.
    pub mae: f64,
    /// The spread of the MAE. [`RegressionReport::description`] should say over what.
    pub mae_sd: Option<f64>,
    /// The root of the mean squared error.
    pub rmse: Option<f64>,
    /// The share of the targets' variance that is explained.
    pub r2: Option<f64>,
    /// The weight of the ridge penalty.
    pub lambda: Option<f64>,
    /// The time taken.
    pub seconds: Option<f64>,
    /// The true value of each tested item.
    pub truth: Vec<f64>,
    /// The predicted value of each tested item.
    pub predicted: Vec<f64>,
    /// The items with the largest errors, worst first, from [`Mistake::of_value`]. The first 24 are
    /// shown.
    pub mistakes: Vec<Mistake>,
    /// The parts of a kernel whose weights were learned; or empty.
    pub parts: Vec<Part>,
    /// Every resolved option, as name and value.
    pub options: Vec<(String, String)>,
}

impl RegressionRow {
    /// A row with nothing but its label and MAE.
    pub fn new(label: impl Into<String>, mae: f64) -> Self {
        Self { label: label.into(), mae, ..Self::default() }
    }
}

fn finite(value: impl Into<Option<f64>>) -> Option<f64> {
    value.into().filter(|value| value.is_finite())
}

fn four_digits(value: f64) -> String {
    with_digits(value, 4)
}

const COLUMNS: [Column<RegressionRow>; 5] = [
    Column {
        heading: "MAE",
        value: |row| finite(row.mae),
        better: Some(f64::min),
        show: four_digits,
        beside: |row| finite(row.mae_sd).map(|sd| format!("± {}", with_digits(sd, 2))),
    },
    Column {
        heading: "RMSE",
        value: |row| finite(row.rmse),
        better: Some(f64::min),
        show: four_digits,
        beside: |_| None,
    },
    Column {
        heading: "R²",
        value: |row| finite(row.r2),
        better: Some(f64::max),
        // Two digits of what is left unexplained.
        show: |r2| with_digits(r2, ((2.0 - (1.0 - r2).log10().ceil()) as usize).clamp(4, 10)),
        beside: |_| None,
    },
    Column {
        heading: "λ",
        value: |row| finite(row.lambda),
        better: None,
        show: significant,
        beside: |_| None,
    },
    Column {
        heading: "Seconds",
        value: |row| finite(row.seconds),
        better: None,
        show: significant,
        beside: |_| None,
    },
];

impl RegressionReport {
    /// A report with no rows yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Writes the report as one HTML page, which needs no script and no other file.
    ///
    /// A row's plots take under 100 kB however many items it has: beyond 2,000, they show a density.
    ///
    /// # Errors
    /// If a row's true and predicted values differ in number, or the edges or labels of a mistake's
    /// scene do not fit its points.
    pub fn to_html(&self) -> Result<String, Error> {
        for (number, row) in (1..).zip(&self.rows) {
            let what = format!("the list of predictions of row {number}");
            check_length(&what, row.predicted.len(), row.truth.len())?;
        }
        let errors =
            |row: &RegressionRow| (finite(row.mae), finite(row.rmse).unwrap_or(f64::INFINITY));
        let ranked = page::rank(&self.rows, |row| &row.label, errors);
        let mut rows = ranked.clone();
        rows.sort_by_key(|series| series.number);

        let mut out = String::new();
        page::write_head(&mut out, &self.title, &self.description, &self.warnings, &self.notes);
        out.push_str("<h2>Comparison</h2>");
        if rows.is_empty() {
            out.push_str("<p>There are no results.</p>");
        } else {
            page::write_table(&mut out, &rows, &COLUMNS);
            out.push_str(r#"<p class="aside">MAE is the mean absolute error and RMSE the root of the mean squared error, both in the units of the target. Lower is better. R² is 1 for perfect predictions and 0 for always predicting the mean. λ is the weight of the ridge penalty.</p>"#);
            out.push_str(page::details_heading(rows.len()));
        }
        let thumbnails = Thumbnails::define(&mut out, ranked.iter().map(|s| &s.row.mistakes[..]))?;
        for series in &ranked {
            let row = series.row;
            series.open_details(&mut out, &format!("MAE {}", four_digits(row.mae)));
            scatter::write(&mut out, &row.truth, &row.predicted)?;
            out.push_str("</div>");
            page::write_parts(
                &mut out,
                &row.parts,
                ["MAE", "RMSE"],
                [Some(row.mae), row.rmse],
                four_digits,
            );
            thumbnails.write(&mut out, &row.mistakes, "error");
            out.push_str(r#"<div class="figures">"#);
            page::close_details(&mut out, &row.options);
        }
        page::write_foot(&mut out, &self.command);
        Ok(out)
    }
}
