//! Matrices as pictures: pooling, colour ranges and colour bars.

use crate::colour::{GREY, magnitude};
use crate::error::{Error, require};
use crate::markup::{MUTED, Px, RULE, Rect, put, significant};
use crate::picture::{CRISP, data_uri};

/// The number of colours: enough to look continuous, and few enough to compress.
const LEVELS: u8 = 64;

/// The room that a colour bar takes to the right of its heat map.
pub(crate) const BAR_WIDTH: f64 = 88.0;

/// How several entries become one pixel.
#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    Mean,
    Max,
}

/// A row-major matrix with one value a pixel, NaN where there is none.
#[derive(Debug, Clone)]
pub(crate) struct HeatMap {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f64>,
}

impl HeatMap {
    /// Reads each entry once, keeping at most `side` × `side` values. Those not finite are skipped.
    pub fn pooled(
        (rows, columns): (usize, usize),
        side: usize,
        pooling: Pooling,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Result<Self, Error> {
        let entries = (rows as u64).saturating_mul(columns as u64);
        require(entries <= 1 << 32, "a heat map", "of at most 2³² entries")?;
        let (height, width) = (rows.min(side), columns.min(side));
        let span = |pixel: usize, pixels: usize, len: usize| {
            let edge = |p: usize| (p as u64 * len as u64 / pixels as u64) as usize;
            edge(pixel)..edge(pixel + 1)
        };
        let pixel = |index: usize| {
            let (mut pooled, mut count) = (f64::NAN, 0.0);
            for i in span(index / width, height, rows) {
                let row = span(index % width, width, columns).map(|j| entry(i, j));
                for value in row.filter(|value| value.is_finite()) {
                    count += 1.0;
                    pooled = match pooling {
                        Pooling::Mean if count > 1.0 => pooled + (value - pooled) / count,
                        _ => pooled.max(value),
                    };
                }
            }
            pooled
        };
        let values = (0..height * width).map(pixel).collect();
        Ok(Self { rows: height, columns: width, values })
    }

    /// Draws the values in `area`, from pale at `low` to dark at `high`, and grey where missing.
    pub fn draw(&self, out: &mut String, area: Rect, (low, high): (f64, f64)) -> Result<(), Error> {
        if !self.values.is_empty() {
            let level = |&value: &f64| {
                if !value.is_finite() {
                    return LEVELS;
                }
                let t = ((value - low) / (high - low)).clamp(0.0, 1.0);
                (t * f64::from(LEVELS - 1)).round() as u8
            };
            let levels: Vec<u8> = self.values.iter().map(level).collect();
            let png = self.encode(&levels).map_err(Error::drawing)?;
            let uri = data_uri("png", &png);
            put!(out, r#"<image {area} preserveAspectRatio="none"{CRISP} href="{uri}"/>"#);
        }
        put!(out, r#"<rect {area} fill="none" stroke="{RULE}"/>"#);
        Ok(())
    }

    fn encode(&self, levels: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
        let scale = (0..LEVELS).map(|level| magnitude(f64::from(level) / f64::from(LEVELS - 1)));
        let palette: Vec<u8> = scale.chain([GREY]).flat_map(|colour| colour.0).collect();
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.columns as u32, self.rows as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(levels)?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// The range between two quantiles of the finite `values`, widened if it would be a single value.
pub(crate) fn quantile_range(
    values: impl Iterator<Item = f64>,
    lower: f64,
    upper: f64,
) -> (f64, f64) {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f64::total_cmp);
    let (Some(&least), Some(&most)) = (values.first(), values.last()) else {
        return (0.0, 1.0);
    };
    let at = |share: f64| values[(share * (values.len() - 1) as f64).round() as usize];
    [(at(lower), at(upper)), (least, most), (least.min(0.0), most.max(0.0))]
        .into_iter()
        .find(|(low, high)| low < high)
        .unwrap_or((0.0, 1.0))
}

/// Labels for the bottom, middle and top of a colour bar.
pub(crate) fn bar_labels((low, high): (f64, f64)) -> [String; 3] {
    let values = [low, low / 2.0 + high / 2.0, high];
    let short = values.map(significant);
    if short[0] == short[1] || short[1] == short[2] {
        return values.map(|value| format!("{value:.5e}"));
    }
    short
}

/// Draws the colour scale to the right of `area`, with its labels from bottom to top.
pub(crate) fn colour_bar(out: &mut String, area: Rect, labels: [String; 3]) -> Result<(), Error> {
    let bar = Rect::new(area.right() + 10.0, area.y, 10.0, area.height.min(240.0));
    let values = (0..LEVELS).rev().map(f64::from).collect();
    let ramp = HeatMap { rows: LEVELS.into(), columns: 1, values };
    ramp.draw(out, bar, (0.0, f64::from(LEVELS - 1)))?;
    let baselines = [bar.bottom(), bar.y + bar.height / 2.0 + 4.0, bar.y + 8.0];
    for (label, y) in labels.iter().zip(baselines) {
        put!(
            out,
            r#"<text x="{}" y="{}" font-size="11" fill="{MUTED}">{label}</text>"#,
            Px(bar.right() + 5.0),
            Px(y)
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn max_pooling_keeps_a_lone_peak_and_reads_each_entry_once() {
        let mut reads = 0;
        let entry = |i, j| {
            reads += 1;
            f64::from((i, j) == (1002, 0))
        };
        let map = HeatMap::pooled((1003, 7), 10, Pooling::Max, entry).unwrap();
        assert_eq!((map.rows, map.columns, reads), (10, 7, 7021));
        assert_eq!((map.values[63], map.values.iter().sum()), (1.0, 1.0));
    }

    #[test]
    fn mean_pooling_skips_missing_entries() {
        let entries = [[1.0, f64::NAN], [2.0, 6.0]];
        let map = HeatMap::pooled((2, 2), 1, Pooling::Mean, |i, j| entries[i][j]).unwrap();
        assert_eq!(map.values, [3.0]);
    }

    #[test]
    fn ranges_ignore_outliers_and_are_never_empty() {
        let values = (0..100).map(f64::from).chain([1e9, f64::NAN]);
        assert_eq!(quantile_range(values, 0.02, 0.98), (2.0, 98.0));
        assert_eq!(quantile_range([3.0; 4].into_iter(), 0.0, 1.0), (0.0, 3.0));
        assert_eq!(quantile_range([0.0; 4].into_iter(), 0.0, 1.0), (0.0, 1.0));
    }
}
