//! A picture's keypoints beside one point's context.

use crate::error::Error;
use crate::markup::{INK, MUTED, Px, Rect, counted, heading, note, paths, put, significant, svg};
use crate::partition::Partition;
use crate::scene::{Scene, View, clipped};

const MARGIN: f64 = 20.0;
const PANEL: f64 = 540.0;
/// The room around a disc for its sectors' numbers.
const RIM: f64 = 22.0;

/// A picture with its keypoints, or a graph, beside the same with one point's partition.
///
/// ```
/// use setkern_report::{KeypointFigure, Partition, Point, Scene};
///
/// let points = vec![Point::oriented(10.0, 10.0, 0.0, 2.0), Point::oriented(10.0, 25.0, 1.0, 3.0)];
/// let mut partition = Partition::new(0, 20.0, 8, 2);
/// partition.neighbours.push((1, 2 * 2 + 1)); // straight down: sector 2, band 1
///
/// let figure = KeypointFigure::new(Scene::new("leaf.key", points, None), Some(partition));
/// assert!(figure.to_svg()?.contains("1 neighbour"));
/// # Ok::<(), setkern_report::Error>(())
/// ```
///
/// [`to_svg`](Self::to_svg) lists its errors. Its time and the size of its output grow with the
/// points, edges and neighbours, and with the bytes of the pictures.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct KeypointFigure {
    /// The keypoints and their picture.
    pub scene: Scene,
    /// Without a partition, as for a picture with no keypoints, only the left half is drawn.
    pub partition: Option<Partition>,
}

impl KeypointFigure {
    /// A figure from its parts.
    pub fn new(scene: Scene, partition: Option<Partition>) -> Self {
        Self { scene, partition }
    }

    /// Draws the figure as a stand-alone SVG document.
    ///
    /// # Errors
    /// If the partition refers to a point or a cell that does not exist, or its geometry is not finite;
    /// or if the scene's edges or labels do not fit its points.
    pub fn to_svg(&self) -> Result<String, Error> {
        self.scene.check()?;
        let extent = self.scene.extent();
        let zoom = View::zoom_to_fit(extent, PANEL, PANEL);
        let mut frame = Rect::new(MARGIN, MARGIN + 44.0, PANEL, (zoom * extent.height).max(1.0));
        let mut out = String::new();
        let mut width = PANEL + 2.0 * MARGIN;
        let mut foot = 0.0;
        if let Some(partition) = &self.partition {
            partition.check(&self.scene.points)?;
            let reach = self.reach(partition);
            let zoom = View::zoom_to_fit(reach, PANEL - 2.0 * RIM, PANEL - 2.0 * RIM);
            frame.height = frame.height.max(zoom * reach.height + 2.0 * RIM);
            let right = Rect { x: width + MARGIN / 2.0, ..frame };
            foot =
                self.draw_context(&mut out, partition, right, &View::centred(reach, right, zoom));
            width = right.right() + MARGIN;
        }
        self.draw_keypoints(&mut out, frame, &View::centred(extent, frame, zoom));
        let height = frame.bottom() + foot.max(24.0) + MARGIN;
        Ok(svg(width, height, "Keypoints and the context of one of them", &out))
    }

    /// The scene and the disc, as far as that leaves the scene a third of the panel.
    fn reach(&self, partition: &Partition) -> Rect {
        let extent = self.scene.extent();
        let centre = self.scene.points[partition.centre];
        let radius = partition.radius.min(1.5 * extent.width.max(extent.height));
        let (x, y) = (extent.x.min(centre.x - radius), extent.y.min(centre.y - radius));
        let width = (extent.right().max(centre.x + radius) - x).max(extent.width);
        let height = (extent.bottom().max(centre.y + radius) - y).max(extent.height);
        Rect::new(x, y, width, height)
    }

    fn draw_keypoints(&self, out: &mut String, frame: Rect, view: &View) {
        let Scene { name, points, picture, .. } = &self.scene;
        let title = if name.is_empty() { "Keypoints" } else { name };
        let detail = match self.scene.is_graph() {
            true => format!(
                "{}, {}",
                counted(points.len(), "node"),
                counted(self.scene.edges.len(), "edge")
            ),
            false => counted(points.len(), "keypoint"),
        };
        heading(out, (frame.x, MARGIN), PANEL, title, &detail);
        self.scene.define(out, view);
        self.scene.backdrop(out, view, 0.0);
        if self.scene.is_graph() {
            let mut graph = String::new();
            self.scene.draw_graph(&mut graph, view, 2.0);
            return clipped(out, frame, &graph);
        }

        let mut shapes = Vec::new();
        for point in points {
            let Some((x, y)) = view.locate(point) else {
                continue;
            };
            let scale = point.scale.filter(|scale| *scale > 0.0);
            let r = scale.map_or(2.0, |scale| (scale * view.zoom).clamp(2.0, PANEL));
            let mut path = String::new();
            put!(
                path,
                "M{} {}a{2} {2} 0 0 0 {3} 0a{2} {2} 0 0 0 -{3} 0",
                Px(x - r),
                Px(y),
                Px(r),
                Px(2.0 * r)
            );
            if let Some(angle) = point.angle.filter(|angle| angle.is_finite()) {
                let length = if scale.is_some() { r.max(5.0) } else { 9.0 };
                put!(
                    path,
                    "M{} {}l{} {}",
                    Px(x),
                    Px(y),
                    Px(length * angle.cos()),
                    Px(length * angle.sin())
                );
            }
            shapes.push(path);
        }
        let paths = paths(shapes);
        let (halo, colour) =
            if picture.is_some() { ("#000", "#ffe234") } else { ("#fff", "#1460aa") };
        let line = if points.len() > 800 { 0.7 } else { 1.2 };
        let marks = format!(
            r#"<g fill="none" stroke-linecap="round"><g stroke="{halo}" stroke-opacity=".6" stroke-width="{}">{paths}</g><g stroke="{colour}" stroke-width="{line}">{paths}</g></g>"#,
            2.0 * line
        );
        clipped(out, frame, &marks);
        if points.iter().any(|point| point.angle.or(point.scale).is_some()) {
            let text = "A circle shows a point's scale, and its spoke the orientation.";
            note(out, (frame.x, frame.bottom() + 22.0), PANEL, text);
        }
    }

    /// Draws the right half, and returns the height used below `frame`.
    fn draw_context(
        &self,
        out: &mut String,
        partition: &Partition,
        frame: Rect,
        view: &View,
    ) -> f64 {
        let points = &self.scene.points;
        let detail = format!(
            "{} within {} px, in {} × {}",
            counted(partition.neighbours.len(), "neighbour"),
            significant(partition.radius),
            counted(
                partition.sectors,
                if partition.signed { "signed sector" } else { "unsigned sector" }
            ),
            counted(partition.bands, "band"),
        );
        heading(
            out,
            (frame.x, MARGIN),
            PANEL,
            &format!("Context of point {}", partition.centre),
            &detail,
        );

        let mut content = String::new();
        let centre = view.place(points[partition.centre].x, points[partition.centre].y);
        self.scene.backdrop(&mut content, view, 0.4);
        partition.draw(&mut content, centre, view.zoom);
        self.scene.draw_edges(&mut content, view);
        let r = (55.0 / (points.len() as f64).sqrt()).clamp(1.8, 4.5);
        put!(content, r##"<g fill="{MUTED}" stroke="#fff" stroke-width=".6">"##);
        for (x, y) in points.iter().filter_map(|point| view.locate(point)) {
            put!(content, r#"<circle cx="{}" cy="{}" r="{}"/>"#, Px(x), Px(y), Px(0.6 * r));
        }
        put!(content, r#"</g><g stroke="{INK}" stroke-width=".6">"#);
        for &(point, cell) in &partition.neighbours {
            if let Some((x, y)) = view.locate(&points[point]) {
                put!(
                    content,
                    r#"<circle cx="{}" cy="{}" r="{}" fill="{}"/>"#,
                    Px(x),
                    Px(y),
                    Px(r),
                    partition.colour(cell)
                );
            }
        }
        content.push_str("</g>");
        partition.draw_centre(&mut content, centre);
        clipped(out, frame, &content);
        10.0 + partition.draw_legend(out, Rect::new(frame.x, frame.bottom() + 10.0, PANEL, 240.0))
    }
}
