//! Predicted values and their errors, against the true values.

use std::ops::Range;

use crate::chart::{self, Axis, Mark};
use crate::colour::{Rgb, SERIES};
use crate::error::Error;
use crate::heat_map::{HeatMap, quantile_range};
use crate::markup::{Px, Rect, counted, put};

const PLOT: Rect = Rect { x: 84.0, y: 10.0, width: 420.0, height: 420.0 };
/// Beyond this many items, a plot shows their density.
const MOST_DOTS: usize = 2000;
/// Cells along each side of a density.
const CELLS: usize = 140;

pub(super) fn write(out: &mut String, truth: &[f64], predicted: &[f64]) -> Result<(), Error> {
    // The bound keeps differences finite.
    let is_drawable =
        |(truth, predicted): &(f64, f64)| truth.abs() < 1e300 && predicted.abs() < 1e300;
    let pairs = truth.iter().copied().zip(predicted.iter().copied());
    let pairs: Vec<_> = pairs.filter(is_drawable).collect();
    if pairs.is_empty() {
        return Ok(());
    }
    let mut remark = String::new();
    if pairs.len() < truth.len() {
        put!(
            remark,
            " Not drawn, not being finite: {} of {}.",
            truth.len() - pairs.len(),
            truth.len()
        );
    }

    // A few wild predictions must not squeeze the rest into a corner.
    let (low, high) = quantile_range(pairs.iter().map(|pair| pair.0), 0.0, 1.0);
    let reach = (high - low) / 2.0;
    let values = pairs.iter().flat_map(|pair| [pair.0, pair.1.clamp(low - reach, high + reach)]);
    let range = padded(quantile_range(values, 0.0, 1.0));
    let x = Axis::linear("True value", range.clone());
    let y = Axis::linear("Predicted value", range.clone());
    let diagonal = [(range.start, range.start), (range.end, range.end)];
    let caption =
        format!("{}. A perfect prediction lies on the line.{remark}", counted(pairs.len(), "item"));
    plot(out, "Predicted against true", &pairs, [&x, &y], diagonal, caption)?;

    let errors: Vec<_> =
        pairs.iter().map(|&(truth, predicted)| (truth, predicted - truth)).collect();
    let sizes = errors.iter().map(|pair| pair.1.abs());
    let (_, usual) = quantile_range(sizes.clone(), 0.0, 0.99);
    let largest = quantile_range(sizes, 0.0, 1.0).1.min(4.0 * usual);
    let y = Axis::linear("Predicted less true", padded((-largest, largest)));
    let level = [(range.start, 0.0), (range.end, 0.0)];
    plot(
        out,
        "Errors",
        &errors,
        [&x, &y],
        level,
        "Above the line, a prediction is too high.".into(),
    )
}

/// A little wider, and wide enough for its ticks to differ.
fn padded((low, high): (f64, f64)) -> Range<f64> {
    let pad = (0.04 * (high - low)).max(1e-9 * low.abs().max(high.abs())).max(1e-290);
    low - pad..high + pad
}

fn plot(
    out: &mut String,
    title: &str,
    points: &[(f64, f64)],
    [x, y]: [&Axis; 2],
    perfect: [(f64, f64); 2],
    mut caption: String,
) -> Result<(), Error> {
    let beyond = points.iter().filter(|point| !y.range.contains(&point.1)).count();
    if beyond > 0 {
        put!(caption, " {} beyond the axis, drawn at its end.", counted(beyond, "item"));
    }
    // From the top left corner, as shares of the plot.
    let shares =
        points.iter().map(|point| (x.share(point.0), 1.0 - y.share(point.1).clamp(0.0, 1.0)));
    let line = Mark::Line { points: perfect.to_vec(), colour: Rgb([224, 108, 0]), width: 0.75 };
    let mut body = chart::draw(PLOT, x, y, &[line])?;
    if points.len() <= MOST_DOTS {
        let mut dots = String::new();
        for (across, down) in shares {
            put!(
                dots,
                "M{} {}h0",
                Px(PLOT.x + across * PLOT.width),
                Px(PLOT.y + down * PLOT.height)
            );
        }
        let size = Px((90.0 / (points.len() as f64).sqrt()).clamp(2.5, 6.0));
        put!(
            body,
            r#"<path d="{dots}" stroke="{}" stroke-opacity=".75" stroke-width="{size}" stroke-linecap="round"/>"#,
            SERIES[0]
        );
    } else {
        let mut counts = vec![0.0_f64; CELLS * CELLS];
        let cell = |share: f64| ((share * CELLS as f64) as usize).min(CELLS - 1);
        shares.for_each(|(across, down)| counts[cell(down) * CELLS + cell(across)] += 1.0);
        let most = counts.iter().copied().fold(2.0, f64::max);
        // A lone item starts well up the scale, so that it shows.
        let shade = |count: f64| if count > 0.0 { 0.45 + 0.55 * count.log(most) } else { 0.0 };
        let density = HeatMap {
            rows: CELLS,
            columns: CELLS,
            values: counts.into_iter().map(shade).collect(),
        };
        body.push_str(r#"<g style="mix-blend-mode:multiply">"#);
        density.draw(&mut body, PLOT, (0.0, 1.0))?;
        body.push_str("</g>");
        put!(caption, " Darker cells hold more items, from 1 to {most} on a logarithmic scale.");
    }
    out.push_str(&chart::figure(title, PLOT, &body, &caption));
    Ok(())
}
