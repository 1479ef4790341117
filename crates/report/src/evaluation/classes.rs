//! The EER of each class, from the easiest class to the hardest.

use super::{Series, percent, rate};
use crate::chart::{self, Axis, FOOT, Mark, round_up};
use crate::colour::{GREY, magnitude};
use crate::error::Error;
use crate::markup::{Px, Rect, fitted, name, put, svg, widest};

const LINE: f64 = 19.0;
/// A longer list of classes is split into columns, which stack in a narrow window.
const COLUMN_LENGTH: usize = 34;

/// Writes the chart and the table behind it. `ranked` holds rows that have an EER for each class.
pub(super) fn write(out: &mut String, classes: &[String], ranked: &[Series]) -> Result<(), Error> {
    let Some(lead) = ranked.first() else {
        return Ok(());
    };
    let order = easiest_first(classes.len(), ranked);
    let in_colour = ranked.iter().filter(|s| s.rank == lead.rank || s.colour() != GREY);
    let rates = in_colour.flat_map(|s| &s.row.class_eer).filter_map(|&eer| rate(eer));
    let highest = rates.fold(0.001, f64::max);
    let step = round_up(highest / 5.0);
    let x = Axis::percent("EER (%)", 0.0..step * (highest / step).ceil(), step);

    let columns = classes.len().div_ceil(COLUMN_LENGTH);
    let (width, room) = match columns {
        1 | 2 => (470.0, 190.0),
        _ => (366.0, 160.0),
    };
    let left = widest(classes, 11.0, room) + 12.0;
    out.push_str(r#"<div class="figures">"#);
    for part in order.chunks(classes.len().div_ceil(columns)) {
        let plot = Rect::new(left, 4.0, width - left - 20.0, LINE * part.len() as f64);
        let y = Axis { title: "", range: 0.0..part.len() as f64, ticks: Vec::new() };
        let mut marks = Vec::new();
        let mut labels = String::new();
        for (line, &class) in part.iter().enumerate() {
            let middle = (part.len() - line) as f64 - 0.5;
            if let Some(eer) = rate(lead.row.class_eer[class]) {
                let corners = [(0.0, middle + 0.36), (eer, middle - 0.36)];
                marks.push(Mark::Bar { corners, colour: lead.colour() });
            }
            for series in ranked.iter().rev() {
                let Some(eer) = rate(series.row.class_eer[class]) else {
                    continue;
                };
                if eer > x.range.end + 1e-9 {
                    continue;
                }
                let colour = series.colour();
                // Rows sit at slightly different heights, so that equal rates do not hide each other.
                let (lift, radius) = match series.rank {
                    rank if rank == lead.rank => (0.0, 3.6),
                    _ if colour == GREY => (0.0, 1.6),
                    rank => ([0.2, -0.2, 0.1, -0.1][(rank + 3) % 4], 2.7),
                };
                marks.push(Mark::Dot { at: (eer, middle + lift), colour, radius });
            }
            let baseline = Px(plot.y + LINE * (line as f64 + 0.5) + 4.0);
            put!(
                labels,
                r#"<text x="{}" y="{baseline}">{}</text>"#,
                Px(left - 9.0),
                fitted(&classes[class], 11.0, room)
            );
        }
        let body = chart::draw(plot, &x, &y, &marks)?
            + &format!(r#"<g font-size="11" text-anchor="end">{labels}</g>"#);
        out.push_str(&svg(width, plot.bottom() + FOOT, "EER per class", &body));
    }
    out.push_str("</div>");
    write_table(out, classes, &order, ranked, highest);
    Ok(())
}

/// The classes by the leading row's EER, with ties settled by the sum over all rows.
fn easiest_first(classes: usize, ranked: &[Series]) -> Vec<usize> {
    let eer = |series: &Series, class: usize| rate(series.row.class_eer[class]).unwrap_or(2.0);
    let keys: Vec<(f64, f64)> = (0..classes)
        .map(|class| (eer(&ranked[0], class), ranked.iter().map(|s| eer(s, class)).sum()))
        .collect();
    let mut order: Vec<usize> = (0..classes).collect();
    order.sort_by(|&a, &b| keys[a].0.total_cmp(&keys[b].0).then(keys[a].1.total_cmp(&keys[b].1)));
    order
}

fn write_table(
    out: &mut String,
    classes: &[String],
    order: &[usize],
    ranked: &[Series],
    highest: f64,
) {
    let mut rows = ranked.to_vec();
    rows.sort_by_key(|series| series.number);
    out.push_str(r#"<details class="numbers"><summary>The same as a table, in %</summary><div class="scroll"><table><thead><tr><th>Class</th>"#);
    for series in &rows {
        put!(out, "<th>{}</th>", series.badge());
    }
    out.push_str("</tr></thead><tbody>");
    for &class in order {
        put!(out, r#"<tr><th scope="row">{}</th>"#, name(&classes[class]));
        for series in &rows {
            match rate(series.row.class_eer[class]) {
                Some(eer) => put!(
                    out,
                    r#"<td style="background:{}">{}</td>"#,
                    magnitude(0.5 * (eer / highest).min(1.0)),
                    percent(eer)
                ),
                None => out.push_str("<td>–</td>"),
            }
        }
        out.push_str("</tr>\n");
    }
    out.push_str("</tbody></table></div></details>");
}
