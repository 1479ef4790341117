//! The axes that the Gram matrix and the confusion matrix share.

use crate::heat_map::BAR_WIDTH;
use crate::markup::{INK, Px, Rect, fitted, put, svg, widest};
use crate::page::figure;

const NAME_ROOM: f64 = 150.0;

/// A square plot with class names to its left and below it.
pub(super) struct ClassAxes<'a> {
    names: &'a [String],
    pub area: Rect,
    font: f64,
    /// Whether the names below are too wide to lie flat.
    turned: bool,
    pub height: f64,
}

impl<'a> ClassAxes<'a> {
    /// Leaves `border` pixels beyond the names for the axes' titles.
    pub fn new(names: &'a [String], border: f64) -> Self {
        let count = names.len().max(1) as f64;
        let side = if count <= 12.0 { 340.0 } else { (16.0 * count).clamp(400.0, 891.0) };
        let font = (side / count - 0.5).clamp(8.5, 11.0);
        let room = widest(names, font, NAME_ROOM);
        let turned = room + 2.0 > side / count;
        let area = Rect::new(border + room + 8.0, 4.0, side, side);
        let height = area.bottom() + border + 8.0 + if turned { room } else { font };
        Self { names, area, font, turned, height }
    }

    /// Draws the borders between runs of (class, length), and each name that has room.
    pub fn draw(&self, out: &mut String, runs: &[(Option<usize>, usize)], border_opacity: f64) {
        let Self { area, font, .. } = *self;
        let unit = area.width / runs.iter().map(|run| run.1).sum::<usize>() as f64;
        let mut borders = String::new();
        let mut left = String::new();
        let mut below = String::new();
        let mut start = 0.0;
        let mut last_name = f64::NEG_INFINITY;
        for &(class, length) in runs {
            if start > 0.0 && runs.len() <= 250 {
                put!(borders, "M0 {0}h{1}M{0} 0v{1}", Px(start), area.width);
            }
            let middle = start + unit * length as f64 / 2.0;
            start += unit * length as f64;
            let pitch = if self.turned {
                font
            } else {
                font.max(0.6 * area.width / self.names.len() as f64)
            };
            let Some(class) = class.filter(|_| middle - last_name >= pitch) else {
                continue;
            };
            last_name = middle;
            let name = fitted(&self.names[class], font, NAME_ROOM);
            put!(left, r#"<text y="{}">{name}</text>"#, Px(middle + 0.35 * font));
            put!(below, r#"<text x="{}">{name}</text>"#, Px(middle));
        }
        put!(
            out,
            r#"<g transform="translate({} {})" font-size="{}" text-anchor="end">"#,
            area.x,
            area.y,
            Px(font)
        );
        put!(
            out,
            r#"<path d="{borders}" stroke="{INK}" stroke-opacity="{border_opacity}" stroke-width=".5"/><g transform="translate(-5)">{left}</g>"#
        );
        if self.turned {
            put!(
                out,
                r#"<g transform="translate(0 {}) rotate(-90)">{left}</g></g>"#,
                area.height + 5.0
            );
        } else {
            put!(
                out,
                r#"<g transform="translate(0 {})" text-anchor="middle">{below}</g></g>"#,
                area.height + font + 4.0
            );
        }
    }

    pub fn figure(&self, title: &str, body: &str, caption: &str) -> String {
        let width = self.area.right() + BAR_WIDTH;
        figure(title, &svg(width, self.height, title, body), width, caption)
    }
}
