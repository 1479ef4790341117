//! The confusion matrix.

use std::cmp::Reverse;

use super::class_axes::ClassAxes;
use crate::error::Error;
use crate::heat_map::{HeatMap, Pooling, colour_bar};
use crate::markup::{INK, MUTED, Px, name, put};

/// With more filled cells than this, only their colours are shown.
const MOST_NUMBERS: usize = 700;

/// Writes the figure for `counts`, which is empty or has a line and a column for each class.
pub(super) fn write(
    out: &mut String,
    classes: &[String],
    counts: &[Vec<usize>],
) -> Result<(), Error> {
    let n = counts.len();
    if n == 0 {
        return Ok(());
    }
    let totals: Vec<f64> =
        counts.iter().map(|line| line.iter().map(|&count| count as f64).sum()).collect();
    // The square root lets one mistake in a hundred show.
    let shade = |i: usize, j: usize| (counts[i][j] as f64 / totals[i].max(1.0)).sqrt();
    let axes = ClassAxes::new(classes, 20.0);
    let area = axes.area;
    let mut body = String::new();
    HeatMap::pooled((n, n), 400, Pooling::Max, shade)?.draw(&mut body, area, (0.0, 1.0))?;
    axes.draw(&mut body, &(0..n).map(|class| (Some(class), 1)).collect::<Vec<_>>(), 0.14);
    colour_bar(&mut body, area, ["0%", "25%", "100%"].map(String::from))?;
    put!(
        body,
        r#"<g text-anchor="middle" fill="{MUTED}"><text x="{}" y="{}">Predicted class</text>"#,
        Px(area.x + area.width / 2.0),
        Px(axes.height - 4.0)
    );
    put!(
        body,
        r#"<text transform="translate(12 {}) rotate(-90)">True class</text></g>"#,
        Px(area.y + area.height / 2.0)
    );

    let cells = (0..n).flat_map(|i| (0..n).map(move |j| (i, j)));
    let mut filled: Vec<_> = cells.filter(|&(i, j)| counts[i][j] > 0).collect();
    let cell = area.width / n as f64;
    let digits = filled.iter().map(|&(i, j)| counts[i][j].ilog10() + 1).max().unwrap_or(1);
    let font = ((cell - 1.0) / (0.56 * f64::from(digits))).min(0.85 * cell).min(13.0);
    if font >= 6.5 && filled.len() <= MOST_NUMBERS {
        for (ink, dark) in [(INK, false), ("#fff", true)] {
            put!(body, r#"<g text-anchor="middle" font-size="{}" fill="{ink}">"#, Px(font));
            for &(i, j) in filled.iter().filter(|&&(i, j)| (shade(i, j) > 0.58) == dark) {
                let (x, y) = (area.x + cell * (j as f64 + 0.5), area.y + cell * (i as f64 + 0.5));
                put!(
                    body,
                    r#"<text x="{}" y="{}">{}</text>"#,
                    Px(x),
                    Px(y + 0.35 * font),
                    counts[i][j]
                );
            }
            body.push_str("</g>");
        }
    }

    filled.retain(|(i, j)| i != j);
    filled.sort_by_key(|&(i, j)| Reverse(counts[i][j]));
    let pair = |&(i, j): &(usize, usize)| {
        format!("{} taken for {} ({})", name(&classes[i]), name(&classes[j]), counts[i][j])
    };
    let commonest: Vec<_> = filled.iter().take(5).map(pair).collect();
    let summary = if commonest.is_empty() {
        "No item was misclassified".into()
    } else {
        format!("Commonest mistakes: {}", commonest.join(", "))
    };
    let caption =
        format!("Colour is the share of the true class, on a square-root scale. {summary}.");
    out.push_str(&axes.figure("Confusion matrix", &body, &caption));
    Ok(())
}
