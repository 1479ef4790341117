//! A report's rows, ranked by their error.

use crate::colour::{GREY, Rgb, SERIES};
use crate::markup::{name, put};

/// A row with its place on the page.
pub(crate) struct Series<'a, R> {
    pub row: &'a R,
    label: &'a str,
    /// Its position in the table, from 1.
    pub number: usize,
    /// Its position by error, from 0.
    pub rank: usize,
    /// Whether it has the lowest error, alone or not, and some row has a higher one.
    pub best: bool,
}

impl<R> Clone for Series<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Series<'_, R> {}

impl<R> Series<'_, R> {
    /// Only the leading rows get colours, since many more could not be told apart.
    pub fn colour(&self) -> Rgb {
        SERIES.get(self.rank).copied().unwrap_or(GREY)
    }

    /// The row's number on its colour, as HTML.
    pub fn badge(&self) -> String {
        format!(
            r#"<span class="badge" style="background:{}">{}</span>"#,
            self.colour(),
            self.number
        )
    }

    /// The row's badge and label, and a mark if it is the best.
    pub fn title(&self) -> String {
        let mark = if self.best { r#" <span class="mark">best</span>"# } else { "" };
        format!("{}<span>{}{mark}</span>", self.badge(), name(self.label))
    }

    /// Starts the row's details, and their first line of figures. `score` is markup.
    pub fn open_details(&self, out: &mut String, score: &str) {
        let open = if self.rank == 0 { r#" open="""# } else { "" };
        // The anchor is inside, so that following a link to it opens the details.
        put!(
            out,
            r#"<details class="row"{open}><summary>{}<small>{score}</small></summary><div class="inside" id="row-{}"><div class="figures">"#,
            self.title(),
            self.number
        );
    }
}

/// The rows from best to worst. `errors` gives a row's error, and a second one that settles ties.
pub(crate) fn rank<R>(
    rows: &[R],
    label: fn(&R) -> &str,
    errors: impl Fn(&R) -> (Option<f64>, f64),
) -> Vec<Series<'_, R>> {
    let error = |row: &R| errors(row).0.unwrap_or(f64::INFINITY);
    let mut order: Vec<_> = rows.iter().zip(1..).collect();
    order.sort_by(|(a, _), (b, _)| {
        error(a).total_cmp(&error(b)).then(errors(a).1.total_cmp(&errors(b).1))
    });
    let lowest = order.first().map(|(row, _)| error(row));
    let highest = order.last().map(|(row, _)| error(row));
    let series = |(rank, (row, number))| {
        let best = Some(error(row)) == lowest && lowest < highest;
        Series { row, label: label(row), number, rank, best }
    };
    order.into_iter().enumerate().map(series).collect()
}
