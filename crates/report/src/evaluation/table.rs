//! The comparison table.

use super::{Row, Series, percent, rate};
use crate::markup::{name, put, significant};

struct Column {
    heading: &'static str,
    value: fn(&Row) -> Option<f64>,
    /// Picks the better of two values, where one is better.
    better: Option<fn(f64, f64) -> f64>,
    show: fn(f64) -> String,
    spread: fn(&Row) -> Option<f64>,
}

const COLUMNS: [Column; 5] = [
    Column {
        heading: "EER",
        value: |row| rate(row.eer),
        better: Some(f64::min),
        show: |value| percent(value) + "%",
        spread: |row| row.eer_sd,
    },
    Column {
        heading: "Accuracy",
        value: |row| row.accuracy.and_then(rate),
        better: Some(f64::max),
        show: |value| percent(value) + "%",
        spread: |row| row.accuracy_sd,
    },
    Column {
        heading: "AUC",
        value: |row| row.auc.and_then(rate),
        better: Some(f64::max),
        show: |value| format!("{value:.4}"),
        spread: |_| None,
    },
    Column {
        heading: "Average precision",
        value: |row| row.average_precision.and_then(rate),
        better: Some(f64::max),
        show: |value| format!("{value:.4}"),
        spread: |_| None,
    },
    Column {
        heading: "Seconds",
        value: |row| row.seconds.filter(|s| s.is_finite()),
        better: None,
        show: significant,
        spread: |_| None,
    },
];

/// Writes a line for each row, with the best value of each column in bold.
pub(super) fn write(out: &mut String, rows: &[Series]) {
    let values = |column: &'static Column| rows.iter().filter_map(|s| (column.value)(s.row));
    let columns: Vec<_> = COLUMNS
        .iter()
        .filter(|column| values(column).next().is_some())
        .map(|column| {
            (
                column,
                column
                    .better
                    .filter(|_| rows.len() > 1)
                    .and_then(|pick| values(column).reduce(pick)),
            )
        })
        .collect();
    out.push_str(
        r#"<div class="scroll"><table class="comparison"><thead><tr><th>Configuration</th>"#,
    );
    for (column, _) in &columns {
        put!(out, "<th>{}</th>", column.heading);
    }
    let compares = rows.iter().any(|series| series.row.eer_difference.is_some());
    if compares {
        out.push_str("<th>EER less the first row’s</th>");
    }
    out.push_str("</tr></thead><tbody>");
    for series in rows {
        let class = if series.best { r#" class="best""# } else { "" };
        put!(
            out,
            r##"<tr{class}><th scope="row"><a href="#row-{}">{}</a></th>"##,
            series.number,
            title(series)
        );
        for (column, best) in &columns {
            let Some(value) = (column.value)(series.row) else {
                out.push_str("<td>–</td>");
                continue;
            };
            let shown = (column.show)(value);
            if Some(value) == *best {
                put!(out, "<td><b>{shown}</b>");
            } else {
                put!(out, "<td>{shown}");
            }
            if let Some(spread) = (column.spread)(series.row).and_then(rate) {
                put!(out, " <small>± {}</small>", percent(spread));
            }
            out.push_str("</td>");
        }
        if compares {
            difference(out, series.row);
        }
        out.push_str("</tr>\n");
    }
    out.push_str("</tbody></table></div>");
}

fn difference(out: &mut String, row: &Row) {
    match row.eer_difference.filter(|values| values.iter().all(|value| value.is_finite())) {
        Some(values) => {
            let [estimate, low, high] =
                values.map(|value| format!("{:+.2}", 100.0 * value).replace('-', "−"));
            put!(out, "<td>{estimate} <small>[{low}, {high}]</small></td>");
        }
        None => out.push_str("<td>–</td>"),
    }
}

/// A row's badge and label, and a mark if it is the best.
pub(super) fn title(series: &Series) -> String {
    let mark = if series.best { r#" <span class="mark">best</span>"# } else { "" };
    format!("{}<span>{}{mark}</span>", series.badge(), name(&series.row.label))
}
