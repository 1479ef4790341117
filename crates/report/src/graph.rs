//! Drawing a scene's edges, nodes and labels.

use std::collections::{BTreeMap, BTreeSet};

use crate::colour::{Rgb, SERIES, hue};
use crate::markup::{INK, MUTED, Px, fitted, paths, put, text_width};
use crate::scene::{Scene, View};

/// Beyond this many nodes, labels beside them would hide each other.
const MOST_LABELS: usize = 120;

impl Scene {
    /// Draws the edges, and each node as a disc in its label's colour. `size` scales the largest
    /// discs, which is what a small graph gets.
    pub(crate) fn draw_graph(&self, out: &mut String, view: &View, size: f64) {
        self.draw_edges(out, view);
        let radius = (0.42 * self.spacing(view)).clamp(0.8, 6.0 * size);
        let mut discs = BTreeMap::<_, Vec<_>>::new();
        let mut texts = String::new();
        // Nodes on one pixel are drawn once, which bounds the size of the drawing.
        let mut taken = BTreeSet::new();
        for (node, point) in self.points.iter().enumerate() {
            let Some((x, y)) = view.locate(point).filter(|&at| taken.insert(pixel(at))) else {
                continue;
            };
            let label = self.labels.get(node);
            let colour = point.colour.or(label.map(|label| colour_of(label).0));
            discs.entry(colour.unwrap_or(SERIES[0].0)).or_default().push(format!(
                "M{} {}h0",
                Px(x),
                Px(y)
            ));
            if let Some(label) = label.filter(|label| radius >= 4.0 && !label.is_empty()) {
                let font = (1.8 * radius / text_width(label, 1.0)).min(1.3 * radius);
                if font >= 4.5 {
                    let label = fitted(label, font, f64::INFINITY);
                    put!(
                        texts,
                        r#"<text x="{}" y="{}" font-size="{}">{label}</text>"#,
                        Px(x),
                        Px(y + 0.35 * font),
                        Px(font)
                    );
                }
            }
        }
        put!(out, r#"<g stroke-linecap="round" stroke-width="{}">"#, Px(2.0 * radius));
        for (colour, shapes) in discs {
            put!(out, r#"<g stroke="{}">{}</g>"#, Rgb(colour), paths(shapes));
        }
        put!(out, r#"</g><g text-anchor="middle" fill="{INK}">{texts}</g>"#);
    }

    /// Draws each edge once, and a loop as a small circle.
    pub(crate) fn draw_edges(&self, out: &mut String, view: &View) {
        if self.edges.is_empty() {
            return;
        }
        let spacing = self.spacing(view);
        let mut taken = BTreeSet::new();
        let shape = |&(from, to): &(usize, usize)| {
            let a = view.locate(&self.points[from])?;
            let b = view.locate(&self.points[to])?;
            let is_new = taken.insert((pixel(a).min(pixel(b)), pixel(a).max(pixel(b))));
            is_new.then(|| match from == to {
                true => format!(
                    "M{} {}a{2} {2} 0 1 1 .1 0",
                    Px(a.0),
                    Px(a.1),
                    Px((0.4 * spacing).min(11.0))
                ),
                false => format!("M{} {}L{} {}", Px(a.0), Px(a.1), Px(b.0), Px(b.1)),
            })
        };
        let paths = paths(self.edges.iter().filter_map(shape));
        let width = Px((spacing / 12.0).clamp(0.3, 1.6));
        put!(
            out,
            r#"<g fill="none" stroke="{MUTED}" stroke-opacity=".7" stroke-width="{width}">{paths}</g>"#
        );
    }

    /// Writes the labels beside the nodes, for a figure that has another use for their colours.
    pub(crate) fn draw_labels(&self, out: &mut String, view: &View) {
        if self.labels.is_empty() || self.labels.len() > MOST_LABELS {
            return;
        }
        out.push_str(r##"<g font-size="10" stroke="#fff" stroke-width="2" paint-order="stroke">"##);
        for (point, label) in self.points.iter().zip(&self.labels) {
            if let Some((x, y)) = view.locate(point) {
                put!(
                    out,
                    r#"<text x="{}" y="{}">{}</text>"#,
                    Px(x + 5.0),
                    Px(y - 4.0),
                    fitted(label, 10.0, 60.0)
                );
            }
        }
        out.push_str("</g>");
    }

    /// About how many pixels lie between neighbouring nodes: a short edge's length, unless the
    /// nodes are more crowded than that.
    fn spacing(&self, view: &View) -> f64 {
        let area = view.area(self.bounds());
        let even = (area.width * area.height / self.points.len().max(1) as f64).sqrt();
        let length = |&(from, to): &(usize, usize)| {
            let a = view.locate(&self.points[from])?;
            let b = view.locate(&self.points[to])?;
            Some((a.0 - b.0).hypot(a.1 - b.1)).filter(|&length| length > 0.0)
        };
        let mut lengths: Vec<_> = self.edges.iter().filter_map(length).collect();
        lengths.sort_unstable_by(f64::total_cmp);
        lengths.get(lengths.len() / 4).map_or(0.6 * even, |short| short.min(0.6 * even))
    }
}

fn pixel((x, y): (f64, f64)) -> (i64, i64) {
    (x.round() as i64, y.round() as i64)
}

/// A label has one colour in every drawing. Golden-ratio steps keep `1`, `2` and `3` apart.
fn colour_of(label: &str) -> Rgb {
    let code =
        label.bytes().fold(0u16, |code, byte| code.wrapping_mul(31).wrapping_add(byte.into()));
    hue((f64::from(code) * 0.618_033_988_75).fract(), 0.68)
}
