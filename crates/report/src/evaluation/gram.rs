//! The Gram matrix as a heat map.

use super::class_axes::ClassAxes;
use crate::error::Error;
use crate::heat_map::{HeatMap, Pooling, bar_labels, colour_bar, quantile_range};
use crate::markup::{counted, significant};

/// The most values a side that are kept.
pub(super) const MOST_SIDE: usize = 1000;

/// A Gram matrix whose rows and columns are sorted by class.
///
/// ```
/// use setkern_report::{GramMatrix, Report, Row};
///
/// let classes: [usize; 4] = [0, 0, 1, 1];
/// let mut row = Row::new("cdk", 0.0);
/// row.gram = Some(GramMatrix::from_fn(classes, |i, j| f64::from(classes[i] == classes[j]))?);
/// let mut report = Report::new("Two leaves", ["oak", "maple"]);
/// report.rows.push(row);
/// assert!(report.to_html()?.contains("data:image/png"));
/// # Ok::<(), setkern_report::Error>(())
/// ```
///
/// [`from_fn`](Self::from_fn) gives its errors and its cost.
#[derive(Debug, Clone)]
pub struct GramMatrix {
    classes: Vec<Option<usize>>,
    map: HeatMap,
}

impl GramMatrix {
    /// Reads `entry(row, column)` once for each entry, averaging blocks of a large matrix.
    ///
    /// `classes` gives each row's index into [`Report::classes`](crate::Report::classes), as `usize`,
    /// or as `Option<usize>` if some rows have none. Its length is the matrix's side.
    ///
    /// # Errors
    /// If there are more than 2³² entries.
    pub fn from_fn(
        classes: impl IntoIterator<Item = impl Into<Option<usize>>>,
        entry: impl FnMut(usize, usize) -> f64,
    ) -> Result<Self, Error> {
        let classes: Vec<_> = classes.into_iter().map(Into::into).collect();
        let map = HeatMap::pooled((classes.len(), classes.len()), MOST_SIDE, Pooling::Mean, entry)?;
        Ok(Self { classes, map })
    }

    pub(super) fn last_class(&self) -> Option<usize> {
        self.classes.iter().flatten().copied().max()
    }

    /// Writes the figure with at most `resolution` values a side.
    pub(super) fn write(
        &self,
        out: &mut String,
        names: &[String],
        resolution: usize,
    ) -> Result<(), Error> {
        let (items, side) = (self.classes.len(), self.map.rows);
        if items == 0 {
            return Ok(());
        }
        let mut map = HeatMap::pooled((side, side), resolution, Pooling::Mean, |i, j| {
            self.map.values[i * side + j]
        })?;
        let (mut range, logarithmic) = colour_range(&map);
        let mut labels = bar_labels(range);
        if logarithmic {
            let (low, high) = range;
            labels[1] = significant(low.sqrt() * high.sqrt());
            map.values.iter_mut().for_each(|value| *value = value.clamp(low, high).ln());
            range = (low.ln(), high.ln());
        }

        let axes = ClassAxes::new(names, 0.0);
        let mut body = String::new();
        map.draw(&mut body, axes.area, range)?;
        let runs = self.classes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
        axes.draw(&mut body, &runs.collect::<Vec<_>>(), 0.3);
        colour_bar(&mut body, axes.area, labels)?;
        let scale = if logarithmic { "logarithmic" } else { "linear" };

        let pooled = if map.rows < items { ", averaged in blocks" } else { "" };
        let caption = format!(
            "{} sorted by class{pooled}. A good kernel is dark in the squares along the diagonal. The colour scale is {scale}, and ends at the 99.5th percentile of the entries off the diagonal.",
            counted(items, "item")
        );
        out.push_str(&axes.figure("Gram matrix", &body, &caption));
        Ok(())
    }
}

/// The range of most entries off the diagonal, and whether it needs a logarithmic scale because a
/// linear one would leave half of them blank.
fn colour_range(map: &HeatMap) -> ((f64, f64), bool) {
    let entries = map.values.iter().enumerate();
    let off_diagonal =
        entries.filter(|(index, _)| index % (map.rows + 1) != 0).map(|(_, &value)| value);
    let (low, high) = quantile_range(off_diagonal.clone(), 0.02, 0.995);
    let (median, _) = quantile_range(off_diagonal, 0.5, 0.995);
    if low >= 0.0 && median > 0.0 && median < 0.03 * high {
        ((median.max(1e-6 * high), high), true)
    } else {
        ((low, high), false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range_of(entry: fn(f64) -> f64) -> ((f64, f64), bool) {
        let value = |i: usize, j| {
            if i == j { 1e3 } else { entry(i.abs_diff(j) as f64) }
        };
        colour_range(&GramMatrix::from_fn(0..20, value).unwrap().map)
    }

    #[test]
    fn the_diagonal_does_not_set_the_colours() {
        assert_eq!(range_of(|gap| 20.0 - gap), ((3.0, 19.0), false));
    }

    #[test]
    fn a_peaked_kernel_gets_a_logarithmic_scale() {
        assert_eq!(range_of(|gap| 1.0 / gap.powi(4)), ((1.0 / 1296.0, 1.0), true));
    }
}
