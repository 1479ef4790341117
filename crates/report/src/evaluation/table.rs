//! The comparison table.

use super::{Row, Series, percent, rate};
use crate::markup::significant;
use crate::page::{Column, write_table};

const COLUMNS: [Column<Row>; 6] = [
    Column {
        heading: "EER",
        value: |row| rate(row.eer),
        better: Some(f64::min),
        show: |value| percent(value) + "%",
        beside: |row| spread(row.eer_sd),
    },
    Column {
        heading: "Accuracy",
        value: |row| row.accuracy.and_then(rate),
        better: Some(f64::max),
        show: |value| percent(value) + "%",
        beside: |row| spread(row.accuracy_sd),
    },
    Column {
        heading: "AUC",
        value: |row| row.auc.and_then(rate),
        better: Some(f64::max),
        show: |value| format!("{value:.4}"),
        beside: |_| None,
    },
    Column {
        heading: "Average precision",
        value: |row| row.average_precision.and_then(rate),
        better: Some(f64::max),
        show: |value| format!("{value:.4}"),
        beside: |_| None,
    },
    Column {
        heading: "Seconds",
        value: |row| row.seconds.filter(|s| s.is_finite()),
        better: None,
        show: significant,
        beside: |_| None,
    },
    Column {
        heading: "EER less the first row’s",
        value: |row| difference(row).map(|[estimate, ..]| estimate),
        better: None,
        show: signed,
        beside: |row| {
            difference(row).map(|[_, low, high]| format!("[{}, {}]", signed(low), signed(high)))
        },
    },
];

pub(super) fn write(out: &mut String, rows: &[Series]) {
    write_table(out, rows, &COLUMNS);
}

fn spread(sd: Option<f64>) -> Option<String> {
    sd.and_then(rate).map(|sd| format!("± {}", percent(sd)))
}

fn difference(row: &Row) -> Option<[f64; 3]> {
    row.eer_difference.filter(|values| values.iter().all(|value| value.is_finite()))
}

fn signed(rate: f64) -> String {
    format!("{:+.2}", 100.0 * rate).replace('-', "−")
}
