//! Where one set of points lies in another.

use crate::colour::{GREY, hue};
use crate::error::Error;
use crate::heat_map::quantile_range;
use crate::link::{Link, check_links, strongest_first};
use crate::markup::{INK, Px, Rect, counted, heading, paths, put, svg};
use crate::scene::{Point, Scene, View, clipped};

const MARGIN: f64 = 20.0;
const GAP: f64 = 40.0;
/// The most room for A and for B.
const WIDTHS: [f64; 2] = [320.0, 760.0];
const HEIGHT: f64 = 620.0;
/// The least, which a name needs.
const NARROWEST: f64 = 220.0;
const TOP: f64 = 82.0;
/// Further lines would hide the pictures.
const MOST_LINES: usize = 40;
/// An outline is shown up to this many times B's size beyond B.
const OVERHANG: f64 = 2.0;
const OUTLINE: &str = "#ffd400";

/// A set that was sought beside the one that was searched, with its outline there if it was found.
///
/// A dot marks the first corner of both outlines, so that a turn can be seen. The ends of every link
/// are drawn, and the 40 strongest also as lines.
///
/// ```
/// use setkern_report::{Link, LocationFigure, Point, Scene};
///
/// let scene = |name, x| Scene::new(name, vec![Point::new(x, 0.0), Point::new(x + 4.0, 3.0)], None);
/// let corners = |x| [[x, 0.0], [x + 4.0, 0.0], [x + 4.0, 3.0], [x, 3.0]];
///
/// let figure = LocationFigure::new(scene("part", 0.0), scene("whole", 9.0));
/// assert!(figure.to_svg()?.contains("not found"));
/// let figure = figure.found([corners(0.0), corners(9.0)], vec![Link::new(0, 0, 1.0)]);
/// assert!(figure.to_svg()?.contains("1 link"));
/// # Ok::<(), setkern_report::Error>(())
/// ```
///
/// [`to_svg`](Self::to_svg) lists its errors. Its time and the size of its output grow with the
/// points and links, and with the bytes of the pictures.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LocationFigure {
    /// The set that was sought, shown as A.
    pub first: Scene,
    /// The set that was searched, shown as B.
    pub second: Scene,
    /// A's corners in A and in B, or `None` if it was not found.
    pub outlines: Option<[[[f64; 2]; 4]; 2]>,
    /// The links that were kept.
    pub links: Vec<Link>,
    /// A remark for the line below the title, such as the kind of map.
    pub caption: String,
}

impl LocationFigure {
    /// A figure that says that `first` was not found in `second`.
    pub fn new(first: Scene, second: Scene) -> Self {
        Self { first, second, ..Self::default() }
    }

    /// Sets [`outlines`](Self::outlines) and [`links`](Self::links).
    pub fn found(self, outlines: [[[f64; 2]; 4]; 2], links: Vec<Link>) -> Self {
        Self { outlines: Some(outlines), links, ..self }
    }

    /// Draws the figure as a stand-alone SVG document.
    ///
    /// # Errors
    /// If a link refers to a point that does not exist.
    pub fn to_svg(&self) -> Result<String, Error> {
        check_links(&self.links, &self.first, &self.second)?;
        let (frames, views) = self.layout();
        let width = frames[1].right() + MARGIN;
        let mut out = String::new();
        let title = if self.outlines.is_some() { "A found in B" } else { "A not found in B" };
        heading(&mut out, (MARGIN, MARGIN), width - 2.0 * MARGIN, title, &self.detail());
        for (side, (letter, scene)) in [("A", &self.first), ("B", &self.second)].iter().enumerate()
        {
            scene.draw_name(&mut out, letter, (frames[side].x, TOP - 8.0), frames[side].width);
            if side == 0 || !scene.shares_picture_with(&self.first) {
                scene.define(&mut out, &views[side]);
            }
            scene.backdrop(&mut out, &views[side], 0.1);
            if scene.picture.is_none() {
                draw_points(&mut out, scene, &views[side]);
            }
        }
        self.draw_links(&mut out, &views);
        for side in 0..2 {
            if let Some(corners) = self.corners(side) {
                draw_outline(&mut out, corners, frames[side], &views[side]);
            }
        }
        let height = frames[0].bottom().max(frames[1].bottom()) + MARGIN;
        Ok(svg(width, height, title, &out))
    }

    fn detail(&self) -> String {
        let mut detail = match self.outlines {
            Some(_) => counted(self.links.len(), "link"),
            None => {
                let in_a = counted(self.first.points.len(), "point");
                format!("{in_a} in A, {} in B", self.second.points.len())
            }
        };
        if self.links.len() > MOST_LINES {
            put!(detail, ", the strongest {MOST_LINES} as lines");
        }
        if !self.caption.is_empty() {
            put!(detail, " · {}", self.caption);
        }
        detail
    }

    /// One side's outline, if it can be drawn.
    fn corners(&self, side: usize) -> Option<[Point; 4]> {
        let corners = self.outlines?[side].map(|[x, y]| Point::new(x, y));
        corners.iter().all(Point::is_located).then_some(corners)
    }

    /// A side's scene, with room for its outline.
    fn extent(&self, side: usize) -> Rect {
        let own = [&self.first, &self.second][side].extent();
        let Some(corners) = self.corners(side) else { return own };
        let reach = OVERHANG * own.width.max(own.height);
        let span = |values: [f64; 4], low: f64, high: f64| {
            let start = values.into_iter().fold(low, f64::min).max(low - reach);
            let end = values.into_iter().fold(high, f64::max).min(high + reach);
            (start, end - start)
        };
        let (x, width) = span(corners.map(|corner| corner.x), own.x, own.right());
        let (y, height) = span(corners.map(|corner| corner.y), own.y, own.bottom());
        Rect::new(x, y, width, height)
    }

    fn layout(&self) -> ([Rect; 2], [View; 2]) {
        let extents = [0, 1].map(|side| self.extent(side));
        let zooms = [0, 1].map(|side| View::zoom_to_fit(extents[side], WIDTHS[side], HEIGHT));
        let mut left = MARGIN;
        let frames = [0, 1].map(|side| {
            let width = (zooms[side] * extents[side].width).max(NARROWEST);
            let frame = Rect::new(left, TOP, width, zooms[side] * extents[side].height);
            left += width + GAP;
            frame
        });
        (frames, [0, 1].map(|side| View::centred(extents[side], frames[side], zooms[side])))
    }

    /// Links take their hue from where they start.
    fn draw_links(&self, out: &mut String, views: &[View; 2]) {
        let (low, high) = quantile_range(self.first.points.iter().map(|point| point.y), 0.0, 1.0);
        let ranked = strongest_first(&self.links);
        let radius = Px((30.0 / (ranked.len() as f64).sqrt()).clamp(1.2, 3.5));
        for (rank, link) in ranked.into_iter().enumerate().rev() {
            let start = &self.first.points[link.from];
            let end = &self.second.points[link.to];
            let Some((from, to)) = views[0].locate(start).zip(views[1].locate(end)) else {
                continue;
            };
            let colour = hue(0.83 * (start.y - low) / (high - low), 0.42);
            let [x1, y1, x2, y2] = [from.0, from.1, to.0, to.1].map(Px);
            if rank < MOST_LINES {
                put!(
                    out,
                    r#"<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}" opacity="0.7"/>"#
                );
            }
            for (x, y) in [(x1, y1), (x2, y2)] {
                put!(
                    out,
                    r##"<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}" stroke="#fff" stroke-width="0.6"/>"##
                );
            }
        }
    }
}

fn draw_points(out: &mut String, scene: &Scene, view: &View) {
    let places = scene.points.iter().filter_map(|point| view.locate(point));
    let dots = paths(places.map(|(x, y)| format!("M{} {}h0", Px(x), Px(y))));
    put!(out, r#"<g stroke="{GREY}" stroke-width="3" stroke-linecap="round">{dots}</g>"#);
}

/// A bright line on a dark one shows on any picture.
fn draw_outline(out: &mut String, corners: [Point; 4], frame: Rect, view: &View) {
    let places = corners.map(|corner| view.place(corner.x, corner.y));
    let points = places.map(|(x, y)| format!("{},{}", Px(x), Px(y))).join(" ");
    let mut shapes = String::new();
    for (colour, width) in [(INK, 4.5), (OUTLINE, 2.5)] {
        put!(
            shapes,
            r#"<polygon points="{points}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"/>"#
        );
    }
    let [x, y] = [places[0].0, places[0].1].map(Px);
    put!(shapes, r#"<circle cx="{x}" cy="{y}" r="5" fill="{OUTLINE}" stroke="{INK}"/>"#);
    let room = Rect::new(frame.x - 6.0, frame.y - 6.0, frame.width + 12.0, frame.height + 12.0);
    clipped(out, room, &shapes);
}
