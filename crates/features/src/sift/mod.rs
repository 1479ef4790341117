//! Lowe's scale-invariant feature transform, with OpenCV's default parameters and layout.

mod dense;
mod descriptor;
mod extrema;
mod orientation;
mod pyramid;
mod window;

use std::fmt;

use setkern_geometry::{Constellation, Frame, Keypoint};

use crate::error::Error;
use crate::image::Image;
use crate::plane::View;
pub(crate) use dense::dense_sift;
pub(crate) use descriptor::DIM;
use pyramid::Pyramid;
use window::Samples;

/// The Gaussian pyramid of one image, in which SIFT both detects and describes.
///
/// It works on the picture at its own size and takes about 130 bytes a pixel.
/// [`Extractor`](crate::Extractor) scales pictures to a working size first.
///
/// ```
/// use setkern_features::{Image, Keypoint, ScaleSpace};
///
/// let spot = |x: i32, y: i32| if (x - 30).pow(2) + (y - 20).pow(2) < 25 { 255 } else { 0 };
/// let image = Image::from_gray8(64, 48, (0..64 * 48).map(|i| spot(i % 64, i / 64)).collect())?;
/// let space = ScaleSpace::new(&image);
///
/// let mut points = space.detect(Some(1));
/// points.push(Keypoint::new(25.0, 20.0).with_scale(2.0));
/// let set = space.describe(&points)?;
/// assert_eq!((set.len(), set.dim()), (2, 128));
/// # Ok::<(), setkern_features::Error>(())
/// ```
///
/// # Errors
/// Only [`describe`](Self::describe) can fail: on a keypoint that is not finite, or whose scale is
/// not positive.
///
/// # Cost
/// Building the pyramid and detecting take time linear in the pixels.
pub struct ScaleSpace {
    pyramid: Pyramid,
    size: [usize; 2],
}

impl ScaleSpace {
    /// Builds the pyramid of the image's grey levels.
    pub fn new(image: &Image) -> Self {
        Self::of_plane(image.plane(image.size()).view())
    }

    pub(crate) fn of_plane(plane: View<'_>) -> Self {
        Self { pyramid: Pyramid::new(plane), size: plane.size() }
    }

    /// The extrema of the difference of Gaussians, highest contrast first, up to `max_points`.
    ///
    /// A place with several strong gradient directions gives a keypoint for each. Angles lie in
    /// [0, 2π), and `scale` is σ, which is half of OpenCV's `size`.
    pub fn detect(&self, max_points: Option<usize>) -> Vec<Keypoint> {
        self.strongest(max_points.unwrap_or(usize::MAX), usize::MAX)
    }

    /// Describes any keypoints, each at its own scale and angle.
    ///
    /// A descriptor is 4 × 4 cells, row after row, of 8 directions. It has unit length (OpenCV's
    /// has length 512), or is zero where the picture is flat or the point lies far outside it.
    pub fn describe(&self, keypoints: &[Keypoint]) -> Result<Constellation, Error> {
        let [width, height] = self.size.map(|len| len as f64);
        let bare = Constellation::new(keypoints.to_vec(), Vec::new(), 0)?;
        if let Some(point) = keypoints.iter().position(|k| k.scale <= 0.0) {
            return Err(Error::Scale { point, scale: keypoints[point].scale });
        }
        let set = bare.with_descriptors(self.descriptors(keypoints, Frame::Point), DIM)?;
        Ok(set.with_image_size(width, height)?)
    }

    /// Up to `max_points` keypoints, with at most `per_place` of them at one extremum.
    pub(crate) fn strongest(&self, max_points: usize, per_place: usize) -> Vec<Keypoint> {
        let mut samples = Samples::default();
        let oriented = extrema::find(&self.pyramid).into_iter().flat_map(|extremum| {
            let keypoint = extremum.keypoint();
            let angles = orientation::dominant(&self.pyramid, &extremum, &mut samples);
            angles.into_iter().take(per_place).map(move |angle| keypoint.with_angle(angle))
        });
        oriented.take(max_points).collect()
    }

    pub(crate) fn descriptors(&self, keypoints: &[Keypoint], frame: Frame) -> Vec<f32> {
        let locate = |k: &Keypoint| match frame {
            Frame::Upright => self.pyramid.locate(k.with_angle(0.0)),
            _ => self.pyramid.locate(*k),
        };
        let mut values = vec![[0.0; DIM]; keypoints.len()];
        let mut jobs: Vec<_> = keypoints.iter().map(locate).zip(&mut values).collect();
        // Going down one layer after another finds most pixels already in the cache.
        jobs.sort_by_key(|((layer, k), _)| (layer.values.as_ptr(), k.y as u32));
        let mut samples = Samples::default();
        for ((layer, keypoint), out) in jobs {
            *out = descriptor::describe(layer, keypoint, &mut samples);
        }
        values.into_flattened()
    }
}

impl fmt::Debug for ScaleSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScaleSpace").field("size", &self.size).finish_non_exhaustive()
    }
}
