//! The residual of each iteration, on a logarithmic axis.

use super::Row;
use crate::chart::{self, Axis, Mark, round_up};
use crate::colour::SERIES;
use crate::error::Error;
use crate::markup::{Rect, Text, put};

const PLOT: Rect = Rect { x: 62.0, y: 10.0, width: 400.0, height: 200.0 };

pub(super) fn write(out: &mut String, row: &Row) -> Result<(), Error> {
    if row.residuals.is_empty() {
        return Ok(());
    }
    let count = row.residuals.len();
    let logs = row.residuals.iter().zip(1..).map(|(r, i)| (f64::from(i), r.log10()));
    let points: Vec<_> = logs.filter(|point| point.1.is_finite()).collect();
    let exponents = points.iter().map(|point| point.1);
    let low = exponents.clone().reduce(f64::min).unwrap_or(-1.0).floor();
    let high = exponents.fold(low + 1.0, f64::max).ceil();

    let stride = round_up((count as f64 / 8.0).max(1.0)) as usize;
    let ticks = (stride..=count).step_by(stride).map(|i| (i as f64, i.to_string()));
    let x = Axis { title: "Iteration", range: 0.5..count as f64 + 0.5, ticks: ticks.collect() };
    let decades = (low as i32..=high as i32).rev().step_by(((high - low) / 7.0).ceil() as usize);
    let ticks = decades.map(|power| {
        (f64::from(power), if power == 0 { "1".into() } else { format!("1e{power}") })
    });
    let y = Axis { title: "Residual", range: low..high, ticks: ticks.collect() };

    let mut caption = Text(&row.residual_caption).to_string();
    if points.len() < count {
        put!(
            caption,
            " Not drawn, being zero, negative or not finite: {} of {count}.",
            count - points.len()
        );
    }
    let colour = SERIES[0];
    let dots = points.iter().filter(|_| points.len() <= 60);
    let mut marks: Vec<_> = dots.map(|&at| Mark::Dot { at, colour, radius: 3.0 }).collect();
    marks.push(Mark::Line { points, colour, width: 1.5 });
    let body = chart::draw(PLOT, &x, &y, &marks)?;
    out.push_str(&chart::figure("Residual per iteration", PLOT, &body, &caption));
    Ok(())
}
