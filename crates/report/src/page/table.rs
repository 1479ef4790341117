//! The table that compares a report's rows.

use super::Series;
use crate::markup::put;

pub(crate) struct Column<R> {
    pub heading: &'static str,
    pub value: fn(&R) -> Option<f64>,
    /// Picks the better of two values, where one is better.
    pub better: Option<fn(f64, f64) -> f64>,
    pub show: fn(f64) -> String,
    /// Small print for the value, such as its spread.
    pub beside: fn(&R) -> Option<String>,
}

/// Writes a line for each row, with the best value of each column in bold. A column without values
/// is left out.
pub(crate) fn write_table<R>(out: &mut String, rows: &[Series<R>], columns: &[Column<R>]) {
    out.push_str(
        r#"<div class="scroll"><table class="comparison"><thead><tr><th>Configuration</th>"#,
    );
    let mut filled = Vec::new();
    for column in columns {
        let values: Vec<_> = rows.iter().filter_map(|series| (column.value)(series.row)).collect();
        if !values.is_empty() {
            put!(out, "<th>{}</th>", column.heading);
            let better = column.better.filter(|_| rows.len() > 1);
            filled.push((column, better.and_then(|pick| values.into_iter().reduce(pick))));
        }
    }
    out.push_str("</tr></thead><tbody>");
    for series in rows {
        let class = if series.best { r#" class="best""# } else { "" };
        put!(
            out,
            r##"<tr{class}><th scope="row"><a href="#row-{}">{}</a></th>"##,
            series.number,
            series.title()
        );
        for (column, best) in &filled {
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
            if let Some(small) = (column.beside)(series.row) {
                put!(out, " <small>{small}</small>");
            }
            out.push_str("</td>");
        }
        out.push_str("</tr>\n");
    }
    out.push_str("</tbody></table></div>");
}
