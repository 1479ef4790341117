//! Sets of located features.

use nalgebra::{Point2, Similarity2, Vector2};

use crate::error::{Error, check_fields, check_points, check_rows, positive};

/// Where a feature lies, which way it faces and how large it is.
///
/// ```
/// use setkern_geometry::Keypoint;
/// use setkern_geometry::nalgebra::{Similarity2, Vector2};
///
/// let point = Keypoint::new(3.0, 4.0).with_scale(1.5);
/// let moved = point.transformed(&Similarity2::new(Vector2::new(10.0, 0.0), 0.0, 2.0));
/// assert_eq!((moved.x, moved.y, moved.scale), (16.0, 8.0, 3.0));
/// ```
///
/// Its fields are checked only when it joins a [`Constellation`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Keypoint {
    /// Pixels to the right of the first pixel's centre.
    pub x: f64,
    /// Pixels below the first pixel's centre.
    pub y: f64,
    /// Orientation in radians, from +x toward +y.
    pub angle: f64,
    /// Size in pixels, such as SIFT's σ. No kernel reads it, but
    /// [`Consensus`](crate::Consensus) does.
    pub scale: f64,
}

impl Keypoint {
    /// A point with angle 0 and scale 1.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, angle: 0.0, scale: 1.0 }
    }

    /// The same point facing `angle`.
    pub fn with_angle(self, angle: f64) -> Self {
        Self { angle, ..self }
    }

    /// The same point with another size.
    pub fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// The location alone.
    pub fn position(&self) -> Point2<f64> {
        Point2::new(self.x, self.y)
    }

    /// The point moved, turned and resized by `motion`.
    pub fn transformed(&self, motion: &Similarity2<f64>) -> Self {
        let moved = motion * self.position();
        Self::new(moved.x, moved.y)
            .with_angle(self.angle + motion.isometry.rotation.angle())
            .with_scale(self.scale * motion.scaling())
    }
}

/// One object: keypoints with a raw descriptor each. All values are finite. It may be empty.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
///
/// // Two points, with three values each.
/// let points = vec![Keypoint::new(0.0, 0.0), Keypoint::new(6.0, 8.0)];
/// let set = Constellation::new(points.clone(), vec![1.0, 0.0, 0.0, 0.0, 0.5, 0.5], 3)?;
/// assert_eq!(set.descriptor(1), [0.0, 0.5, 0.5]);
/// assert!((set.spread() - 5.0).abs() < 1e-12);
///
/// assert!(Constellation::new(points, vec![1.0; 5], 3).is_err());
/// # Ok::<(), setkern_geometry::Error>(())
/// ```
///
/// # Errors
/// It refuses a number that is not finite, naming the point, and descriptors that are not `dim`
/// values for each keypoint.
///
/// # Cost
/// Building one takes linear time. A point takes 32 bytes, and 4 for each value of its descriptor.
#[derive(Debug, Clone, PartialEq)]
pub struct Constellation {
    keypoints: Vec<Keypoint>,
    descriptors: Vec<f32>,
    dim: usize,
    image_size: Option<[f64; 2]>,
}

impl Constellation {
    /// Joins keypoints to their descriptors, given as consecutive rows of `dim` values.
    pub fn new(keypoints: Vec<Keypoint>, descriptors: Vec<f32>, dim: usize) -> Result<Self, Error> {
        for (point, k) in keypoints.iter().enumerate() {
            check_fields(point, [("x", k.x), ("y", k.y), ("angle", k.angle), ("scale", k.scale)])?;
        }
        check_rows("descriptor value", keypoints.len(), &descriptors, dim)?;
        Ok(Self { keypoints, descriptors, dim, image_size: None })
    }

    /// A set with no points, whose descriptors would have `dim` values.
    pub fn empty(dim: usize) -> Self {
        Self { keypoints: Vec::new(), descriptors: Vec::new(), dim, image_size: None }
    }

    /// Records the size in pixels of the image that the points came from.
    pub fn with_image_size(mut self, width: f64, height: f64) -> Result<Self, Error> {
        self.image_size =
            Some([positive("image width", width)?, positive("image height", height)?]);
        Ok(self)
    }

    /// Width and height of the source image, if recorded.
    pub fn image_size(&self) -> Option<[f64; 2]> {
        self.image_size
    }

    /// Number of points.
    pub fn len(&self) -> usize {
        self.keypoints.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.keypoints.is_empty()
    }

    /// Length of one descriptor.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The points, in order.
    pub fn keypoints(&self) -> &[Keypoint] {
        &self.keypoints
    }

    /// All descriptors, row after row.
    pub fn descriptors(&self) -> &[f32] {
        &self.descriptors
    }

    /// The descriptor of one point.
    ///
    /// # Panics
    /// If `point` is not below [`len`](Self::len).
    pub fn descriptor(&self, point: usize) -> &[f32] {
        &self.descriptors[point * self.dim..][..self.dim]
    }

    /// The root-mean-square distance of the points from their centroid; 0 for an empty set.
    pub fn spread(&self) -> f64 {
        let count = self.len().max(1) as f64;
        let positions = || self.keypoints.iter().map(|k| k.position().coords);
        let centroid = positions().sum::<Vector2<f64>>() / count;
        (positions().map(|p| (p - centroid).norm_squared()).sum::<f64>() / count).sqrt()
    }

    /// The outer corners of the source image if its size is recorded, or else of the points'
    /// bounding box: top left, top right, bottom right, bottom left.
    pub fn corners(&self) -> [Point2<f64>; 4] {
        let positions = self.keypoints.iter().map(Keypoint::position);
        let [low, high] = match self.image_size {
            Some([width, height]) => [[-0.5, -0.5].into(), [width - 0.5, height - 0.5].into()],
            None => {
                [positions.clone().reduce(|a, b| a.inf(&b)), positions.reduce(|a, b| a.sup(&b))]
                    .map(Option::unwrap_or_default)
            }
        };
        [low, Point2::new(high.x, low.y), high, Point2::new(low.x, high.y)]
    }

    /// Whether the points have orientations of their own, rather than all the same.
    pub fn is_oriented(&self) -> bool {
        self.keypoints.iter().any(|k| k.angle != self.keypoints[0].angle)
    }

    /// The set moved, turned and resized by `motion`. It keeps its descriptors and forgets its
    /// image size.
    pub fn transformed(&self, motion: &Similarity2<f64>) -> Result<Self, Error> {
        let keypoints = self.keypoints.iter().map(|k| k.transformed(motion)).collect();
        Self::new(keypoints, self.descriptors.clone(), self.dim)
    }

    /// The given points, in the given order.
    pub fn select(&self, points: &[usize]) -> Result<Self, Error> {
        check_points(points, self.len())?;
        Ok(Self {
            keypoints: points.iter().map(|&p| self.keypoints[p]).collect(),
            descriptors: points.iter().flat_map(|&p| self.descriptor(p)).copied().collect(),
            ..*self
        })
    }

    /// The same points with other descriptors.
    pub fn with_descriptors(&self, descriptors: Vec<f32>, dim: usize) -> Result<Self, Error> {
        let set = Self::new(self.keypoints.clone(), descriptors, dim)?;
        Ok(Self { image_size: self.image_size, ..set })
    }
}
