//! An item's points, drawn by how much they spoke for one class or against another.

use super::Explained;
use crate::markup::{Px, Rect, name, put, svg};
use crate::scene::{Point, View};

const FRAME: Rect = Rect { x: 0.0, y: 0.0, width: 300.0, height: 250.0 };
/// Room for the largest disc at the edge.
const MARGIN: f64 = 10.0;
/// The smaller discs beyond these would hardly show.
const MOST_DISCS: usize = 300;

pub(super) const LEGEND: &str = r##"<p class="aside">Each disc is a point of the item, and its area is the size of that point’s term in the decision value. <b style="color:#0b5fc4">Blue discs</b> did what the heading says, and <b style="color:#c2410c">orange rings</b> did the opposite. An item’s two drawings have one scale.</p>"##;

/// Writes a figure for the winner and one against the runner-up, or the bare item if no point voted.
pub(super) fn write(out: &mut String, item: &Explained) {
    let scene = &item.scene;
    if scene.is_blank() {
        return;
    }
    let extent = scene.extent();
    let zoom = View::zoom_to_fit(extent, FRAME.width - 2.0 * MARGIN, FRAME.height - 2.0 * MARGIN);
    let view = View::centred(extent, FRAME, zoom);
    let mut body = String::new();
    scene.define(&mut body, &view);
    let mut figure = |heading: &str, discs: &str| {
        scene.backdrop(&mut body, &view, if discs.is_empty() { 0.0 } else { 0.4 });
        scene.draw_edges(&mut body, &view);
        body.push_str(discs);
        if scene.picture.is_none() && discs.is_empty() {
            scene.draw_graph(&mut body, &view, 1.0);
        } else {
            scene.draw_labels(&mut body, &view);
        }
        let drawing = svg(FRAME.width, FRAME.height, &scene.name, &std::mem::take(&mut body));
        put!(out, r#"<figure class="votes"><h3>{heading}</h3>{drawing}</figure>"#);
    };
    if item.votes.is_empty() {
        return figure("The item", "");
    }
    let [winner, second] = item.classes.each_ref().map(|class| name(class));
    figure(&format!("For {winner}"), &discs(item, &view, |values| values[0]));
    figure(&format!("Against {second}"), &discs(item, &view, |values| -values[1]));
}

fn discs(item: &Explained, view: &View, pick: fn([f64; 2]) -> f64) -> String {
    let sizes = item.votes.iter().flat_map(|vote| vote.1).map(f64::abs);
    let largest = sizes.filter(|size| size.is_finite()).fold(f64::MIN_POSITIVE, f64::max);
    let place = |&([x, y], values): &([f64; 2], [f64; 2])| {
        Some((view.locate(&Point::new(x, y))?, pick(values))).filter(|vote| vote.1.is_finite())
    };
    let mut votes = Vec::from_iter(item.votes.iter().filter_map(place));
    votes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let [mut agreeing, mut opposing] = [String::new(), String::new()];
    for ((x, y), value) in votes.into_iter().take(MOST_DISCS) {
        let radius = Px((MARGIN - 1.0) * (value.abs() / largest).sqrt());
        let out = if value > 0.0 { &mut agreeing } else { &mut opposing };
        put!(out, r#"<circle cx="{}" cy="{}" r="{radius}"/>"#, Px(x), Px(y));
    }
    format!(
        r##"<g fill="#0b5fc4" fill-opacity=".75" stroke="#fff" stroke-width=".6">{agreeing}</g><g fill="#ffedd5" fill-opacity=".6" stroke="#e8590c" stroke-width="1.4">{opposing}</g>"##
    )
}
