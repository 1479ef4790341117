//! A set of points with the picture that they came from, and its place on the page.

use crate::error::{Error, check_index, check_length, require};
use crate::layout::lay_out;
use crate::markup::{Px, RULE, Rect, fitted, put};
use crate::picture::{Picture, placed};

/// A located feature. x runs right and y down, in pixels whose centres are at integers.
///
/// A point whose location is not finite is left out of the drawing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The column.
    pub x: f64,
    /// The row.
    pub y: f64,
    /// The orientation, in radians from +x toward +y.
    pub angle: Option<f64>,
    /// The radius of the circle that shows the point's scale, in pixels.
    pub scale: Option<f64>,
    /// The point's own red, green and blue, shown in a [`MatchFigure`](crate::MatchFigure) and on
    /// the nodes of a graph.
    pub colour: Option<[u8; 3]>,
}

impl Point {
    /// A point with a location only.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, ..Self::default() }
    }

    /// A point with an orientation and a scale.
    pub fn oriented(x: f64, y: f64, angle: f64, scale: f64) -> Self {
        Self { angle: Some(angle), scale: Some(scale), ..Self::new(x, y) }
    }

    /// Whether the location can be drawn. The bound keeps distances between points finite.
    pub(crate) fn is_located(&self) -> bool {
        self.x.abs() < 1e100 && self.y.abs() < 1e100
    }
}

/// A set of points, and the picture that they lie on if there is one. With edges or labels, the
/// points are the nodes of a graph.
///
/// ```
/// use setkern_report::{KeypointFigure, Scene};
///
/// let water = Scene::laid_out("water", 3, vec![(0, 1), (0, 2)])?.with_labels(["O", "H", "H"]);
/// assert!(KeypointFigure::new(water, None).to_svg()?.contains("3 nodes, 2 edges"));
/// # Ok::<(), setkern_report::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Scene {
    /// What to call it, such as a file name.
    pub name: String,
    /// The points.
    pub points: Vec<Point>,
    /// Without a picture, the points' bounding box is shown.
    pub picture: Option<Picture>,
    /// Pairs of indices into the points. Direction and repeats are not shown.
    pub edges: Vec<(usize, usize)>,
    /// A label for each point, or none. It sets the node's colour, and is written where it fits.
    pub labels: Vec<String>,
}

impl Scene {
    /// A scene from its parts.
    pub fn new(name: impl Into<String>, points: Vec<Point>, picture: Option<Picture>) -> Self {
        Self { name: name.into(), points, picture, ..Self::default() }
    }

    /// A graph whose nodes have no positions. They are placed so that their distances resemble
    /// those along the edges, the same way every time, in time linear in the nodes and edges.
    ///
    /// # Errors
    /// If an edge refers to a node that does not exist, or there are more than 2²⁴ nodes.
    pub fn laid_out(
        name: impl Into<String>,
        nodes: usize,
        edges: Vec<(usize, usize)>,
    ) -> Result<Self, Error> {
        require(nodes <= 1 << 24, "a graph to lay out", "of at most 2²⁴ nodes")?;
        check_edges(&edges, nodes)?;
        let points = lay_out(nodes, &edges).into_iter().map(|[x, y]| Point::new(x, y)).collect();
        Ok(Self::new(name, points, None).with_edges(edges))
    }

    /// Sets [`edges`](Self::edges).
    pub fn with_edges(self, edges: Vec<(usize, usize)>) -> Self {
        Self { edges, ..self }
    }

    /// Sets [`labels`](Self::labels).
    pub fn with_labels(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: labels.into_iter().map(Into::into).collect(), ..self }
    }

    pub(crate) fn is_graph(&self) -> bool {
        !self.edges.is_empty() || !self.labels.is_empty()
    }

    /// Whether there is neither a picture nor a point to draw.
    pub(crate) fn is_blank(&self) -> bool {
        self.picture.is_none() && self.points.is_empty()
    }

    /// Whether what [`Self::define`] embeds for `other` serves this scene too.
    pub(crate) fn shares_picture_with(&self, other: &Self) -> bool {
        self.picture.as_ref().map(Picture::id) == other.picture.as_ref().map(Picture::id)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if !self.labels.is_empty() {
            check_length("the list of node labels", self.labels.len(), self.points.len())?;
        }
        check_edges(&self.edges, self.points.len())
    }

    /// What to show, in the points' coordinates. Both sides are positive.
    pub(crate) fn extent(&self) -> Rect {
        self.picture.as_ref().map_or_else(|| self.bounds(), Picture::extent)
    }

    /// The points' bounding box, with a margin.
    pub(crate) fn bounds(&self) -> Rect {
        let bounds = |coordinate: fn(&Point) -> f64| {
            let values = self.points.iter().filter(|p| p.is_located()).map(coordinate);
            let low = values.clone().reduce(f64::min).unwrap_or(0.0);
            (low, values.fold(low, f64::max) - low)
        };
        let ((x, width), (y, height)) = (bounds(|p| p.x), bounds(|p| p.y));
        let span = width.max(height);
        let pad = if span > 1e-100 { 0.06 * span } else { 1.0 };
        Rect::new(x - pad, y - pad, width + 2.0 * pad, height + 2.0 * pad)
    }

    /// Embeds the picture, once for all the calls of [`Self::backdrop`].
    pub(crate) fn define(&self, out: &mut String, view: &View) {
        if let Some(picture) = &self.picture {
            let width = view.area(self.extent()).width;
            put!(out, "<defs>{}</defs>", picture.definition(&picture.id(), width));
        }
    }

    /// Writes a bold `letter` and the name, within `room` pixels from the baseline's start.
    pub(crate) fn draw_name(&self, out: &mut String, letter: &str, (x, y): (f64, f64), room: f64) {
        let [x, y, after] = [x, y, x + 15.0].map(Px);
        let name = fitted(&self.name, 12.0, room - 15.0);
        put!(
            out,
            r#"<text x="{x}" y="{y}" font-weight="bold">{letter}</text><text x="{after}" y="{y}">{name}</text>"#
        );
    }

    /// Draws the picture under a white veil of opacity `veil`, or else a blank card.
    pub(crate) fn backdrop(&self, out: &mut String, view: &View, veil: f64) {
        let area = view.area(self.extent());
        if let Some(picture) = &self.picture {
            out.push_str(&placed(&picture.id(), area));
            put!(out, r##"<rect {area} fill="#fff" fill-opacity="{veil}" stroke="{RULE}"/>"##);
        } else {
            put!(out, r##"<rect {area} fill="#f6f7f9" stroke="{RULE}"/>"##);
        }
    }
}

fn check_edges(edges: &[(usize, usize)], nodes: usize) -> Result<(), Error> {
    edges.iter().try_for_each(|&(from, to)| check_index("an edge's node", from.max(to), nodes))
}

/// A map from the points' coordinates to the page.
pub(crate) struct View {
    from: (f64, f64),
    to: (f64, f64),
    pub zoom: f64,
}

impl View {
    /// The largest zoom at which `extent` fits in `width` × `height`.
    pub fn zoom_to_fit(extent: Rect, width: f64, height: f64) -> f64 {
        (width / extent.width).min(height / extent.height)
    }

    /// Puts `extent` in the middle of `frame`.
    pub fn centred(extent: Rect, frame: Rect, zoom: f64) -> Self {
        let x = frame.x + (frame.width - zoom * extent.width) / 2.0;
        let y = frame.y + (frame.height - zoom * extent.height) / 2.0;
        Self { from: (extent.x, extent.y), to: (x, y), zoom }
    }

    pub fn place(&self, x: f64, y: f64) -> (f64, f64) {
        (self.to.0 + self.zoom * (x - self.from.0), self.to.1 + self.zoom * (y - self.from.1))
    }

    pub fn locate(&self, point: &Point) -> Option<(f64, f64)> {
        point.is_located().then(|| self.place(point.x, point.y))
    }

    pub fn area(&self, extent: Rect) -> Rect {
        let (x, y) = self.place(extent.x, extent.y);
        Rect::new(x, y, self.zoom * extent.width, self.zoom * extent.height)
    }
}

/// Writes `content`, cut off at the edge of `frame`.
pub(crate) fn clipped(out: &mut String, frame: Rect, content: &str) {
    let Rect { x, y, width, height } = frame;
    put!(out, r#"<svg {frame} viewBox="{x:.1} {y:.1} {width:.1} {height:.1}">{content}</svg>"#);
}
