//! Shape context (Belongie, Malik and Puzicha) and the points that it describes.

mod context;
mod contours;
mod edges;
mod silhouette;

use setkern_geometry::{Constellation, Frame, Keypoint};

use crate::error::Error;
use crate::image::Image;
use crate::plane::View;
pub(crate) use context::{DIM, histograms};
use silhouette::Silhouette;

/// Points along an outline are no closer than this many pixels.
const FINEST_SPACING: f64 = 2.0;

/// Up to `max_points` points, evenly spaced along all contours of the picture's figure.
///
/// Otsu's threshold splits the grey levels in two, and the part that has less of the picture's
/// border is the figure, be it dark or bright. Holes have contours too, and the border closes a
/// figure that touches it. Each angle is the tangent that has the figure on its right as seen on
/// screen, and `scale` is the spacing.
pub fn contour_points(image: &Image, max_points: Option<usize>) -> Vec<Keypoint> {
    let plane = image.plane(image.size());
    let sample = |s| contours::sample(plane.view(), &s, max_points.unwrap_or(usize::MAX));
    Silhouette::of(plane.view()).map(sample).unwrap_or_default()
}

/// Whether the picture shows a distinct figure on an even ground, so that its shape context follows
/// contours and not edges.
pub fn is_figure(image: &Image) -> bool {
    let plane = image.plane(image.size());
    Silhouette::of(plane.view()).is_some_and(|silhouette| silhouette.is_plain)
}

/// Up to `max_points` points spread over the picture's strongest edges.
///
/// Each angle is the tangent that has the points' centroid on its right as seen on screen, so it
/// does not depend on which side of the edge is brighter.
pub fn edge_points(image: &Image, max_points: Option<usize>) -> Vec<Keypoint> {
    edges::sample(image.plane(image.size()).view(), max_points.unwrap_or(usize::MAX))
}

/// Describes each point by a log-polar histogram of where the others lie, in O(n²) time.
///
/// Value 8 · ring + sector counts the points in that bin, each shared linearly between the two
/// nearest rings and sectors. Sector 0 is centred on the point's own angle under [`Frame::Point`]
/// and on +x under [`Frame::Upright`]. Rings are centred at radii that grow by √2, up to 1.68
/// times the mean distance between points. The first and last also take all that lies beyond them.
///
/// ```
/// use setkern_features::{Frame, Keypoint, shape_context};
///
/// let points = [Keypoint::new(0.0, 0.0), Keypoint::new(4.0, 0.0), Keypoint::new(0.0, 3.0)];
/// let set = shape_context(&points, Frame::Upright)?;
/// let in_sector = |s: usize| set.descriptor(0).iter().skip(s).step_by(8).sum::<f32>().round();
/// assert_eq!([in_sector(0), in_sector(1), in_sector(2)], [1.0, 0.0, 1.0]);
/// # Ok::<(), setkern_features::Error>(())
/// ```
pub fn shape_context(points: &[Keypoint], frame: Frame) -> Result<Constellation, Error> {
    let bare = Constellation::new(points.to_vec(), Vec::new(), 0)?;
    Ok(bare.with_descriptors(histograms(points, frame), DIM)?)
}

/// Contour points of a figure on a plain ground, and edge points of any other picture.
pub(crate) fn outline_points(picture: View<'_>, max_points: usize) -> Vec<Keypoint> {
    let contour = match Silhouette::of(picture) {
        Some(silhouette) if silhouette.is_plain => {
            contours::sample(picture, &silhouette, max_points)
        }
        _ => Vec::new(),
    };
    if contour.is_empty() { edges::sample(picture, max_points) } else { contour }
}
