//! Gram matrices in files, with the labels of their rows for the LIBSVM format.

use std::path::Path;

use setkern_io::Labels;
use setkern_kernels::Gram;

use super::terminal::Terminal;
use super::written;
use crate::failure::Result;

/// Class names, and each row's classes.
type RowLabels = (Vec<String>, Vec<Vec<usize>>);

pub fn write(path: &Path, gram: &Gram, labels: Option<&Labels>, terminal: &Terminal) -> Result<()> {
    written(setkern_io::write_matrix(path, gram.rows(), gram.columns(), gram.values(), labels))?;
    terminal.confirm(&format!("wrote {}: {} × {}", path.display(), gram.rows(), gram.columns()));
    Ok(())
}

/// The note in which a shard carries its labels to `merge`.
pub fn shard_note(labels: Option<&Labels>) -> String {
    let note: Option<RowLabels> =
        labels.map(|labels| (labels.classes().to_vec(), labels.per_item().to_vec()));
    serde_json::json!(note).to_string()
}

/// The labels in a [`shard_note`].
pub fn labels_in(note: &str) -> Option<Labels> {
    let (classes, rows): RowLabels = serde_json::from_str(note).ok()?;
    let tags = rows
        .iter()
        .map(|row| Vec::from_iter(row.iter().filter_map(|&class| classes.get(class).cloned())));
    Some(Labels::from_tags(tags).aligned_to(&classes))
}
