//! Correspondences between two sets of points, under several kernels side by side.

use crate::colour::{GREY, Rgb, hue};
use crate::error::{Error, check_length};
use crate::heat_map::{BAR_WIDTH, HeatMap, Pooling, bar_labels, colour_bar, quantile_range};
use crate::link::{Link, check_links, strongest_first};
use crate::markup::{INK, MUTED, Px, Rect, counted, heading, note, put, svg};
use crate::scene::{Point, Scene, View};

const MARGIN: f64 = 20.0;
const PANEL: f64 = 560.0;
const GAP: f64 = 36.0;
/// This many of the strongest links are drawn in full, and the rest faintly.
const BOLD_LINKS: usize = 60;
/// Beyond this many, further lines would only hide the pictures.
const MOST_LINKS: usize = 500;
/// The longest side of a heat map, in values and in pixels on the page.
const HEAT_SIDE: usize = 400;

/// The kernel between each point of the first set (rows) and each of the second (columns).
#[derive(Debug, Clone)]
pub struct PointKernel {
    shape: (usize, usize),
    map: HeatMap,
}

impl PointKernel {
    /// Reads `entry(row, column)` once for each entry. A large matrix is pooled as it is read, each
    /// pixel keeping its greatest value so that lone matches stay visible.
    ///
    /// # Errors
    /// If there are more than 2³² entries.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        entry: impl FnMut(usize, usize) -> f64,
    ) -> Result<Self, Error> {
        let shape = (rows, columns);
        let map = HeatMap::pooled(shape, HEAT_SIDE, Pooling::Max, entry)?;
        Ok(Self { shape, map })
    }

    /// Draws the heat map below `(x, y)`, and returns its lower edge.
    fn draw(&self, out: &mut String, (x, y): (f64, f64)) -> Result<f64, Error> {
        let (rows, columns) = self.shape;
        let side = |len: usize| {
            (HEAT_SIDE as f64 * len as f64 / rows.max(columns).max(1) as f64).max(150.0)
        };
        let (width, height) = (side(columns), side(rows));
        let left = x + ((PANEL - width) / 2.0).min(PANEL - width - BAR_WIDTH);
        let area = Rect::new(left.round(), y.round(), width, height);
        let range = quantile_range(self.map.values.iter().copied(), 0.0, 1.0);
        self.map.draw(out, area, range)?;
        colour_bar(out, area, bar_labels(range))?;
        let middle = Px(area.x + width / 2.0);
        let below = area.bottom() + 16.0;
        put!(
            out,
            r#"<g text-anchor="middle" fill="{MUTED}"><text x="{middle}" y="{}">{} of B →</text>"#,
            Px(below),
            counted(columns, "point")
        );
        put!(
            out,
            r#"<text transform="translate({} {}) rotate(-90)">← {} of A</text></g>"#,
            Px(area.x - 8.0),
            Px(area.y + height / 2.0),
            counted(rows, "point")
        );
        Ok(below)
    }
}

/// The correspondences under one kernel.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct MatchPanel {
    /// The kernel's name, such as "Context-free".
    pub title: String,
    /// A remark for the line below the title, such as the kernel's options.
    pub caption: String,
    /// The correspondences.
    pub links: Vec<Link>,
    /// Shown as a heat map below the pictures.
    pub kernel: Option<PointKernel>,
}

impl MatchPanel {
    /// A panel with no caption.
    pub fn new(title: impl Into<String>, links: Vec<Link>, kernel: Option<PointKernel>) -> Self {
        Self { title: title.into(), caption: String::new(), links, kernel }
    }
}

/// Two sets of points and their correspondences, with a panel for each kernel, two to a row.
///
/// Links take their hue from where they start, so a coherent matching reads as an unbroken rainbow.
/// The 60 strongest are bold and only the 500 strongest are drawn as lines; every linked point
/// without a colour of its own takes that of its link.
///
/// ```
/// use setkern_report::{Link, MatchFigure, MatchPanel, Point, PointKernel, Scene};
///
/// let scene = |name| Scene::new(name, vec![Point::new(0.0, 0.0), Point::new(4.0, 3.0)], None);
/// let kernel = PointKernel::from_fn(2, 2, |i, j| if i == j { 1.0 } else { 0.2 })?;
/// let links = vec![Link::new(0, 0, 1.0), Link::new(1, 1, 1.0)];
/// let panel = MatchPanel::new("Context-dependent", links, Some(kernel));
///
/// let figure = MatchFigure::new(scene("left"), scene("right"), vec![panel]);
/// assert!(figure.to_svg()?.contains("2 links"));
/// # Ok::<(), setkern_report::Error>(())
/// ```
///
/// [`to_svg`](Self::to_svg) lists its errors. Its time and the size of its output grow with the
/// panels, points and links, and with the bytes of the pictures.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct MatchFigure {
    /// The set that links start from, shown as A.
    pub first: Scene,
    /// The set that links lead to, shown as B.
    pub second: Scene,
    /// Usually the context-free kernel, then the context-dependent one.
    pub panels: Vec<MatchPanel>,
}

/// Where the two scenes lie in a panel whose corner is the origin.
struct Layout {
    views: [View; 2],
    /// The start of the baseline of each scene's name, and the room for it.
    names: [((f64, f64), f64); 2],
    stacked: bool,
    bottom: f64,
}

impl MatchFigure {
    /// A figure from its parts.
    pub fn new(first: Scene, second: Scene, panels: Vec<MatchPanel>) -> Self {
        Self { first, second, panels }
    }

    /// Draws the figure as a stand-alone SVG document.
    ///
    /// # Errors
    /// If a link refers to a point that does not exist, a kernel's shape is not that of the sets,
    /// or a scene's edges or labels do not fit its points.
    pub fn to_svg(&self) -> Result<String, Error> {
        self.check()?;
        let layout = self.layout();
        let mut out = String::new();
        self.first.define(&mut out, &layout.views[0]);
        if !self.second.shares_picture_with(&self.first) {
            self.second.define(&mut out, &layout.views[1]);
        }
        let mut top = MARGIN;
        for pair in self.panels.chunks(2) {
            let mut height: f64 = 0.0;
            for (column, panel) in pair.iter().enumerate() {
                let left = MARGIN + column as f64 * (PANEL + GAP);
                put!(out, r#"<g transform="translate({left} {top})">"#);
                height = height.max(self.draw_panel(&mut out, panel, &layout)?);
                out.push_str("</g>");
            }
            top += height.ceil() + MARGIN;
        }
        let width = 2.0 * MARGIN + PANEL + if self.panels.len() > 1 { GAP + PANEL } else { 0.0 };
        Ok(svg(width, top, "Correspondences between two sets of points", &out))
    }

    fn check(&self) -> Result<(), Error> {
        self.first.check()?;
        self.second.check()?;
        for panel in &self.panels {
            check_links(&panel.links, &self.first, &self.second)?;
            if let Some(kernel) = &panel.kernel {
                check_length(
                    "a column of the point kernel",
                    kernel.shape.0,
                    self.first.points.len(),
                )?;
                check_length(
                    "a row of the point kernel",
                    kernel.shape.1,
                    self.second.points.len(),
                )?;
            }
        }
        Ok(())
    }

    /// Wide scenes go one above the other, and tall ones side by side.
    fn layout(&self) -> Layout {
        let extents = [self.first.extent(), self.second.extent()];
        let stacked = extents.iter().map(|e| e.width / e.height).product::<f64>() > 1.4;
        let (width, limit) = if stacked { (PANEL, 300.0) } else { ((PANEL - 20.0) / 2.0, 420.0) };
        let mut zooms = extents.map(|extent| View::zoom_to_fit(extent, width, limit));
        // At one zoom, a part of a set is seen to be a part. Unrelated units each keep their own.
        let least = zooms[0].min(zooms[1]);
        if zooms[0].max(zooms[1]) < 2.5 * least {
            zooms = [least; 2];
        }
        let heights = [0, 1].map(|i| zooms[i] * extents[i].height);
        let frames = if stacked {
            [
                Rect::new(0.0, 62.0, width, heights[0]),
                Rect::new(0.0, 82.0 + heights[0], width, heights[1]),
            ]
        } else {
            [0.0, PANEL - width].map(|x| Rect::new(x, 62.0, width, heights[0].max(heights[1])))
        };
        let views = [0, 1].map(|i| View::centred(extents[i], frames[i], zooms[i]));
        let names = [0, 1].map(|i| {
            let x = views[i].area(extents[i]).x.min(frames[i].right() - 200.0);
            let y = if stacked && i == 1 { frames[i].bottom() + 16.0 } else { 56.0 };
            ((x, y), frames[i].right() - x)
        });
        let bottom = frames[1].bottom() + if stacked { 16.0 } else { 0.0 };
        Layout { views, names, stacked, bottom }
    }

    /// Draws a panel at the origin, and returns its height.
    fn draw_panel(
        &self,
        out: &mut String,
        panel: &MatchPanel,
        layout: &Layout,
    ) -> Result<f64, Error> {
        let mut detail = counted(panel.links.len(), "link");
        if panel.links.len() > MOST_LINKS {
            put!(detail, ", the strongest {MOST_LINKS} drawn and {BOLD_LINKS} bold");
        } else if panel.links.len() > BOLD_LINKS {
            put!(detail, ", the strongest {BOLD_LINKS} bold");
        }
        if !panel.caption.is_empty() {
            put!(detail, " · {}", panel.caption);
        }
        heading(out, (0.0, 0.0), PANEL, &panel.title, &detail);
        for (i, (letter, scene)) in
            [("A", &self.first), ("B", &self.second)].into_iter().enumerate()
        {
            let (start, room) = layout.names[i];
            scene.backdrop(out, &layout.views[i], 0.55);
            scene.draw_edges(out, &layout.views[i]);
            scene.draw_name(out, letter, start, room);
        }
        self.draw_links(out, &panel.links, layout);
        self.first.draw_labels(out, &layout.views[0]);
        self.second.draw_labels(out, &layout.views[1]);
        let Some(kernel) = &panel.kernel else {
            return Ok(layout.bottom);
        };
        let pooled = kernel.shape.0.max(kernel.shape.1) > HEAT_SIDE;
        let text = if pooled {
            "Kernel between points; a pixel shows the greatest value of its block"
        } else {
            "Kernel between points"
        };
        note(out, (0.0, layout.bottom + 28.0), PANEL, text);
        kernel.draw(out, (0.0, layout.bottom + 38.0))
    }

    fn draw_links(&self, out: &mut String, links: &[Link], layout: &Layout) {
        let (first, second) = (&self.first.points, &self.second.points);
        let across = |point: &Point| if layout.stacked { point.x } else { point.y };
        let (low, high) = quantile_range(first.iter().map(across), 0.0, 1.0);
        let colour = |point: &Point| {
            let place = (across(point) - low) / (high - low);
            point.colour.map_or_else(|| hue(0.83 * place, 0.42), Rgb)
        };
        let ranked = strongest_first(links);

        let faint = (110.0 / links.len().min(MOST_LINKS) as f64).min(0.55);
        let mut fills = [vec![None; first.len()], vec![None; second.len()]];
        // From the weakest up, so that the strongest lies on top and colours a shared end.
        for (rank, link) in ranked.iter().enumerate().rev() {
            let (Some((x1, y1)), Some((x2, y2))) = (
                layout.views[0].locate(&first[link.from]),
                layout.views[1].locate(&second[link.to]),
            ) else {
                continue;
            };
            let colour = colour(&first[link.from]);
            (fills[0][link.from], fills[1][link.to]) = (Some(colour), Some(colour));
            if rank < MOST_LINKS {
                let (width, opacity) = if rank < BOLD_LINKS { (1.3, 0.9) } else { (0.8, faint) };
                let [x1, y1, x2, y2] = [x1, y1, x2, y2].map(Px);
                put!(
                    out,
                    r#"<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}" stroke-width="{width}" opacity="{opacity:.2}"/>"#
                );
            }
        }
        let radius = (36.0 / (first.len().max(second.len()) as f64).sqrt()).clamp(1.3, 5.0);
        put!(out, r#"<g stroke="{INK}" stroke-width="{:.2}">"#, radius / 7.0);
        for ((points, view), fills) in [first, second].into_iter().zip(&layout.views).zip(fills) {
            for (point, linked) in points.iter().zip(fills) {
                let Some((x, y)) = view.locate(point) else {
                    continue;
                };
                let fill = point.colour.map(Rgb).or(linked);
                let r = if fill.is_some() { radius } else { 0.6 * radius };
                put!(
                    out,
                    r#"<circle cx="{}" cy="{}" r="{}" fill="{}"/>"#,
                    Px(x),
                    Px(y),
                    Px(r),
                    fill.unwrap_or(GREY)
                );
            }
        }
        out.push_str("</g>");
    }
}
