//! Axes and lines, drawn by plotters.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;

use crate::colour::Rgb;
use crate::error::Error;
use crate::markup::{Rect, svg};
use crate::page;

/// plotters rounds to whole pixels, so charts are drawn this many times too large and scaled down.
const FINE: u32 = 4;

/// The most points of a line that are thinned together.
const PIECE: usize = 1024;

/// The room below a plot for its tick labels and axis title.
pub(crate) const FOOT: f64 = 44.0;

/// The room to the right of a plot, for half of its last tick label.
const MARGIN: f64 = 20.0;

/// A linear axis with chosen ticks. Other scales transform their data and label the ticks to suit.
#[derive(Clone)]
pub(crate) struct Axis {
    pub title: &'static str,
    pub range: Range<f64>,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis of rates, labelled in percent at each multiple of `step`.
    pub fn percent(title: &'static str, range: Range<f64>, step: f64) -> Self {
        let multiples =
            (range.start / step - 1e-6).ceil() as i64..=(range.end / step + 1e-6) as i64;
        let tick = |k| (k as f64 * step, percent_label(k as f64 * step));
        let ticks = multiples.map(tick).collect();
        Self { title, range, ticks }
    }

    /// An axis with about six round ticks. The range must be finite and not empty.
    pub fn linear(title: &'static str, range: Range<f64>) -> Self {
        let step = round_up((range.end - range.start) / 7.0);
        let largest = range.start.abs().max(range.end.abs());
        let label = |value: f64| match step.log10().floor() {
            _ if value == 0.0 => "0".into(),
            power if largest < 1e7 && power > -6.0 => format!("{value:.*}", -power as usize),
            power => format!("{value:.*e}", (largest.log10().floor() - power) as usize),
        };
        let multiples = (range.start / step).ceil() as i64..=(range.end / step).floor() as i64;
        let ticks = multiples.map(|k| (k as f64 * step, label(k as f64 * step))).collect();
        Self { title, range, ticks }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.range.start) / (self.range.end - self.range.start)
    }
}

pub(crate) fn percent_label(rate: f64) -> String {
    ((rate * 1e8).round() / 1e6).to_string()
}

/// The least of 1, 2 or 5 times a power of ten that reaches the positive `value`.
pub(crate) fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|step| step * power);
    let reaches = |step: &f64| *step >= value * (1.0 - 1e-9);
    steps.into_iter().find(reaches).unwrap_or(10.0 * power)
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value).clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        self.ticks.iter().map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|tick| tick.0 == *value);
        tick.map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

/// Something drawn on a chart: places in the axes' units, sizes in pixels.
pub(crate) enum Mark {
    Line { points: Vec<(f64, f64)>, colour: Rgb, width: f64 },
    Dot { at: (f64, f64), colour: Rgb, radius: f64 },
    Bar { corners: [(f64, f64); 2], colour: Rgb },
}

/// Draws `marks` in order inside `plot`, with the axes' labels to its left and below it.
pub(crate) fn draw(plot: Rect, x: &Axis, y: &Axis, marks: &[Mark]) -> Result<String, Error> {
    let fine = |pixels: f64| (pixels * f64::from(FINE)).round() as u32;
    let paint = |Rgb([r, g, b]): Rgb| RGBColor(r, g, b);
    let size = (fine(plot.right() + MARGIN), fine(plot.bottom() + FOOT));
    let mut drawing = String::new();
    {
        let root = SVGBackend::with_string(&mut drawing, size).into_drawing_area();
        let mut chart = ChartBuilder::on(&root)
            .margin_top(fine(plot.y))
            .margin_right(fine(MARGIN))
            .x_label_area_size(fine(FOOT))
            .y_label_area_size(fine(plot.x))
            .build_cartesian_2d(x.clone(), y.clone())
            .map_err(Error::drawing)?;
        let font = |size| ("Helvetica, Arial, sans-serif", fine(size)).into_font();
        chart
            .configure_mesh()
            .bold_line_style(RGBColor(230, 233, 238).stroke_width(FINE))
            .axis_style(RGBColor(170, 178, 190).stroke_width(FINE))
            .set_all_tick_mark_size(fine(3.0))
            .label_style(font(14.0).color(&RGBColor(91, 102, 117)))
            .axis_desc_style(font(15.5).color(&RGBColor(28, 36, 48)))
            .x_desc(x.title)
            .y_desc(y.title)
            .draw()
            .map_err(Error::drawing)?;
        let area = chart.plotting_area();
        let on_page = |at: &(f64, f64)| area.map_coordinate(at);
        for mark in marks {
            match mark {
                Mark::Line { points, colour, width } => {
                    let pixels = thin(points.iter().map(on_page));
                    root.draw(&PathElement::new(pixels, paint(*colour).stroke_width(fine(*width))))
                }
                Mark::Dot { at, colour, radius } => {
                    root.draw(&Circle::new(on_page(at), fine(*radius), paint(*colour).filled()))
                }
                Mark::Bar { corners, colour } => {
                    area.draw(&Rectangle::new(*corners, paint(*colour).mix(0.22).filled()))
                }
            }
            .map_err(Error::drawing)?;
        }
        root.present().map_err(Error::drawing)?;
    }
    // Only the content is kept: a page's rules for `svg` elements must not resize a nested one.
    let content = drawing.split_once('>').map_or("", |(_, rest)| rest);
    let content = content.trim_end().trim_end_matches("</svg>");
    let scale = 1.0 / f64::from(FINE);
    Ok(format!(r#"<g transform="scale({scale})" stroke-linejoin="round">{content}</g>"#))
}

/// An HTML figure around a `body` that was [drawn](draw) in `plot`.
pub(crate) fn figure(title: &str, plot: Rect, body: &str, caption: &str) -> String {
    let width = plot.right() + MARGIN;
    page::figure(title, &svg(width, plot.bottom() + FOOT, title, body), width, caption)
}

/// Drops the points that move a line by a quarter of a pixel or less (Douglas and Peucker).
fn thin(points: impl Iterator<Item = (i32, i32)>) -> Vec<(i32, i32)> {
    let mut points: Vec<_> = points.collect();
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let mut kept = vec![points[0]];
    // The method takes quadratic time on a zigzag, so it gets the line in pieces.
    let piece = |first: usize| (first, (first + PIECE).min(points.len() - 1));
    let mut spans: Vec<_> = (0..points.len() - 1).step_by(PIECE).map(piece).rev().collect();
    while let Some((first, last)) = spans.pop() {
        let offset = |i: usize| {
            (f64::from(points[i].0 - points[first].0), f64::from(points[i].1 - points[first].1))
        };
        let (dx, dy) = offset(last);
        let distance = |i: usize| {
            let (x, y) = offset(i);
            let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1.0)).clamp(0.0, 1.0);
            (x - along * dx).hypot(y - along * dy)
        };
        let inner = (first + 1..last).map(|i| (distance(i), i));
        match inner.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((distance, i)) if distance > f64::from(FINE) / 4.0 => {
                spans.extend([(i, last), (first, i)])
            }
            _ => kept.push(points[last]),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_corners_only() {
        let path = (0..500).map(|y| (0, y)).chain((0..=500).map(|x| (x, 500)));
        assert_eq!(thin(path), [(0, 0), (0, 500), (500, 500)]);
    }

    #[test]
    fn percent_ticks_include_both_ends() {
        let axis = Axis::percent("", 0.95..1.0, 0.01);
        let labels: Vec<_> = axis.ticks.iter().map(|tick| tick.1.as_str()).collect();
        assert_eq!(labels, ["95", "96", "97", "98", "99", "100"]);
    }
}
