//! The parts of a kernel whose weights were learned.

use crate::colour::SERIES;
use crate::markup::{name, put};

/// One part of a row's kernel.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Part {
    /// What it compares, and how.
    pub name: String,
    /// Its share of the whole, from 0 to 1.
    pub weight: f64,
    /// How it does by itself: the EER and the accuracy, or in a regression the MAE and the RMSE.
    pub alone: Option<[f64; 2]>,
}

impl Part {
    /// A part that has not been tested by itself.
    pub fn new(name: impl Into<String>, weight: f64) -> Self {
        Self { name: name.into(), weight, alone: None }
    }
}

/// Writes a line for each part, and one for the row's own two figures, which are `together`.
pub(crate) fn write_parts(
    out: &mut String,
    parts: &[Part],
    headings: [&str; 2],
    together: [Option<f64>; 2],
    show: impl Fn(f64) -> String,
) {
    if parts.is_empty() {
        return;
    }
    let cells = |figures: [Option<f64>; 2]| {
        let figure =
            |value: Option<f64>| value.filter(|value| value.is_finite()).map_or("–".into(), &show);
        figures.map(|value| format!("<td>{}</td>", figure(value))).concat()
    };
    let [first, second] = headings;
    put!(
        out,
        r#"<h3>Parts</h3><div class="scroll"><table class="parts"><thead><tr><th>Part</th><th colspan="2">Weight</th><th>{first} alone</th><th>{second} alone</th></tr></thead><tbody>"#
    );
    for part in parts {
        let weight = if part.weight > 0.0 { part.weight.min(1.0) } else { 0.0 };
        put!(
            out,
            r#"<tr><th scope="row">{}</th><td><span class="bar" style="width:{:.0}px;background:{}"></span></td><td>{weight:.2}</td>{}</tr>"#,
            name(&part.name),
            120.0 * weight,
            SERIES[0],
            cells([0, 1].map(|k| part.alone.map(|alone| alone[k])))
        );
    }
    put!(
        out,
        r#"<tr class="best"><th scope="row">together</th><td></td><td></td>{}</tr></tbody></table></div><p class="aside">A weight is the part’s share of the variance of the training items. Each split learned the weights on its own training part; these are their means.</p>"#,
        cells(together)
    );
}
