//! ROC and DET curves.
//!
//! Both show one path of (false positive rate, false negative rate), straight between the given
//! points. The DET plot stretches both axes by the normal quantile function, which bends the path.

use super::{Series, rate};
use crate::chart::{self, Axis, Mark, percent_label, round_up};
use crate::colour::{GREY, Rgb};
use crate::error::Error;
use crate::markup::Rect;

type Path = Vec<(f64, f64)>;

/// Takes a path of error rates to a plot's own coordinates.
type Placement<'a> = &'a dyn Fn(&[(f64, f64)]) -> Path;

const PLOT: Rect = Rect { x: 54.0, y: 10.0, width: 440.0, height: 400.0 };

/// Writes the two figures for those of `ranked` that have a curve.
pub(super) fn write(out: &mut String, ranked: &[Series]) -> Result<(), Error> {
    let curves = ranked.iter().rev().map(|series| (series, error_path(&series.row.roc)));
    let curves: Vec<_> = curves.filter(|(_, path)| !path.is_empty()).collect();
    if curves.is_empty() {
        return Ok(());
    }
    let worst = curves.iter().map(|(_, path)| crossing(path)).fold(0.0, f64::max);
    let marks = |limit: f64, place: Placement| {
        let diagonal = place(&[(0.0, 0.0), (limit, limit)]);
        let mut marks =
            vec![Mark::Line { points: diagonal, colour: Rgb([197, 204, 214]), width: 0.75 }];
        for (series, path) in &curves {
            let (colour, width) = match series.colour() {
                _ if curves.len() == 1 => (crate::colour::SERIES[0], 2.5),
                GREY => (GREY, 0.75),
                colour => (colour, if series.rank == 0 { 2.5 } else { 1.5 }),
            };
            marks.push(Mark::Line { points: place(&clip(path, limit)), colour, width });
            let eer = crossing(path);
            if colour != GREY && eer <= limit {
                marks.push(Mark::Dot { at: place(&[(eer, eer)])[0], colour, radius: 3.5 });
            }
        }
        marks
    };

    let limit = round_up((4.0 * worst).clamp(0.01, 1.0));
    let x = Axis::percent("False positive rate (%)", 0.0..limit, limit / 5.0);
    let y = Axis::percent("True positive rate (%)", 1.0 - limit..1.0, limit / 5.0);
    let roc = marks(limit, &|path| path.iter().map(|&(fp, miss)| (fp, 1.0 - miss)).collect());
    let zoomed = if limit < 1.0 { "The top left corner, enlarged. " } else { "" };
    let caption = format!(
        "{zoomed}Higher is better. A dot on the diagonal marks where a curve's two error rates are equal."
    );
    out.push_str(&chart::figure("ROC", PLOT, &chart::draw(PLOT, &x, &y, &roc)?, &caption));

    let best = curves.iter().map(|(_, path)| crossing(path)).fold(1.0, f64::min);
    let floor = if best < 0.01 { 1e-4 } else { 1e-3 };
    let limit = if worst < 0.25 { 0.6 } else { 0.99 };
    let rates = [1e-4, 1e-3, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99].into_iter();
    let ticks = rates
        .filter(|rate| (floor..=limit).contains(rate))
        .map(|rate| (probit(rate), percent_label(rate)));
    let x = Axis {
        title: "False positive rate (%)",
        range: probit(floor)..probit(limit),
        ticks: ticks.collect(),
    };
    let y = Axis { title: "False negative rate (%)", ..x.clone() };
    let det = marks(limit, &|path| bend(path, floor));
    let caption = format!(
        "The same curves on normal-deviate axes. Lower is better. Rates below {}% lie on the axis, so a perfect classifier follows both axes.",
        percent_label(floor)
    );
    out.push_str(&chart::figure("DET", PLOT, &chart::draw(PLOT, &x, &y, &det)?, &caption));
    Ok(())
}

/// Whether there is anything to draw.
pub(super) fn has_curve(series: &Series) -> bool {
    series.row.roc.iter().any(|&(fp, tp)| rate(fp).and(rate(tp)).is_some())
}

/// The monotone path from (0, 1) to (1, 0) through the valid points, or nothing if there are none.
fn error_path(roc: &[(f64, f64)]) -> Path {
    let mut path: Path =
        roc.iter().filter_map(|&(fp, tp)| Some((rate(fp)?, 1.0 - rate(tp)?))).collect();
    if !path.is_empty() {
        path.extend([(0.0, 1.0), (1.0, 0.0)]);
        path.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        for i in 1..path.len() {
            path[i].1 = path[i].1.min(path[i - 1].1);
        }
    }
    path
}

fn between(a: (f64, f64), b: (f64, f64), t: f64) -> (f64, f64) {
    (a.0 + t * (b.0 - a.0), a.1 + t * (b.1 - a.1))
}

/// Where a path from [`error_path`] meets the diagonal.
fn crossing(path: &[(f64, f64)]) -> f64 {
    let after = path.partition_point(|&(fp, miss)| fp < miss);
    let (a, b) = (path[after - 1], path[after]);
    between(a, b, (a.1 - a.0) / ((a.1 - a.0) + (b.0 - b.1))).0
}

/// The part of a monotone path where neither rate is above `limit`.
fn clip(path: &[(f64, f64)], limit: f64) -> Path {
    let mut inside = Vec::new();
    for pair in path.windows(2) {
        let (a, b) = (pair[0], pair[1]);
        let enter = if a.1 > limit { (a.1 - limit) / (a.1 - b.1) } else { 0.0 };
        let leave = if b.0 > limit { (limit - a.0) / (b.0 - a.0) } else { 1.0 };
        if enter <= leave {
            inside.extend([between(a, b, enter), between(a, b, leave)]);
        }
    }
    inside.dedup();
    inside
}

/// A path on normal-deviate axes, with enough points added to follow its bends.
fn bend(path: &[(f64, f64)], floor: f64) -> Path {
    let place = |(x, y): (f64, f64)| (probit(x.max(floor)), probit(y.max(floor)));
    let mut bent: Path = path.first().map(|&start| place(start)).into_iter().collect();
    for pair in path.windows(2) {
        let mut spans = vec![(pair[0], pair[1])];
        while let Some((a, b)) = spans.pop() {
            let (from, to) = (place(a), place(b));
            if (to.0 - from.0).hypot(to.1 - from.1) > 0.05 {
                let middle = between(a, b, 0.5);
                spans.extend([(middle, b), (a, middle)]);
            } else {
                bent.push(to);
            }
        }
    }
    bent
}

/// The normal quantile of `p` in (0, 1), to 5e-4 (Abramowitz and Stegun 26.2.23).
fn probit(p: f64) -> f64 {
    let t = (-2.0 * p.min(1.0 - p).ln()).sqrt();
    let above = 2.515517 + t * (0.802853 + t * 0.010328);
    let below = 1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308));
    (t - above / below).copysign(p - 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probit_meets_tabulated_quantiles() {
        for (p, z) in [(1e-4, -3.719), (0.025, -1.960), (0.5, 0.0), (0.99, 2.326)] {
            assert!((probit(p) - z).abs() < 1e-3, "{p}");
        }
    }

    #[test]
    fn perfect_chance_and_inverted_classifiers_cross_where_they_should() {
        let eers =
            [(0.0, 1.0), (0.5, 0.5), (1.0, 0.0)].map(|point| crossing(&error_path(&[point])));
        assert_eq!(eers, [0.0, 0.5, 1.0]);
    }

    #[test]
    fn clipping_cuts_segments_at_the_frame() {
        let perfect = error_path(&[(0.0, 1.0)]);
        assert_eq!(clip(&perfect, 0.25), [(0.0, 0.25), (0.0, 0.0), (0.25, 0.0)]);
        let chance = error_path(&[(0.0, 0.0)]);
        assert_eq!(clip(&chance, 0.75), [(0.25, 0.75), (0.75, 0.25)]);
        assert_eq!(clip(&chance, 0.25), []);
    }
}
