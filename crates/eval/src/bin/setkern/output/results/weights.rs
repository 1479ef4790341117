//! The weights that `--auto` learned, as text.

use setkern_eval::classifier::Weight;

use super::Table;

/// An indented line for each part.
pub fn weight_lines(weights: &[Weight]) -> String {
    let line = |weight: &Weight| format!("  {:.2}  {}", weight.share, weight.name);
    Vec::from_iter(weights.iter().map(line)).join("\n")
}

/// Lists the weights of each row that has any.
pub(super) fn note<'a>(table: &mut Table, rows: impl ExactSizeIterator<Item = &'a [Weight]>) {
    let is_single = rows.len() == 1;
    for (row, weights) in (1..).zip(rows).filter(|entry| !entry.1.is_empty()) {
        let of = if is_single { String::new() } else { format!(" of row {row}") };
        table.note(format!(
            "weights{of}, learned on each training part and averaged:\n{}",
            weight_lines(weights)
        ));
    }
}
