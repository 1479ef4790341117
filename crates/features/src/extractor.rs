//! One way in for every kind of feature.

use std::fmt;

use serde::{Deserialize, Serialize};
use setkern_geometry::{Constellation, Frame, Keypoint};

use crate::image::Image;
use crate::resize::rescale;
use crate::sift::ScaleSpace;
use crate::{colour, self_similarity, shape, sift};

/// Names what an [`Extractor`] returns for a given image and options. A model stores it, because
/// its support sets can only be compared with features of the same version.
pub const EXTRACTOR_VERSION: u32 = 1;

/// Which points to take from an item, and how to describe them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Features {
    /// SIFT at the strongest extrema of the difference of Gaussians.
    #[default]
    Sift,
    /// Upright SIFT on a grid.
    DenseSift,
    /// Shape context along the contours of a figure on a plain ground, or else along edges.
    ShapeContext,
    /// Local self-similarity on a grid.
    SelfSimilarity,
    /// Mean red, green and blue, from 0 to 1, on a grid.
    #[serde(alias = "color")]
    Colour,
    /// The nodes of a graph. A picture has none.
    Nodes,
    /// The atoms of a molecule, or other points in space. A picture has none.
    Atoms,
    /// One vector for the whole picture, from a pretrained network. An [`Extractor`] runs none.
    Network,
    /// One vector for the whole item, which comes with it. An [`Extractor`] has none.
    Vectors,
}

impl Features {
    /// Every kind that an [`Extractor`] finds in pictures.
    pub const ALL: &[Self] =
        &[Self::Sift, Self::DenseSift, Self::ShapeContext, Self::SelfSimilarity, Self::Colour];

    /// The name in options and files, such as `dense-sift`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sift => "sift",
            Self::DenseSift => "dense-sift",
            Self::ShapeContext => "shape-context",
            Self::SelfSimilarity => "self-similarity",
            Self::Colour => "colour",
            Self::Nodes => "nodes",
            Self::Atoms => "atoms",
            Self::Network => "network",
            Self::Vectors => "vectors",
        }
    }

    /// Length of one descriptor, or 0 where the data decides it.
    pub fn dim(self) -> usize {
        match self {
            Self::Sift | Self::DenseSift => sift::DIM,
            Self::ShapeContext => shape::DIM,
            Self::SelfSimilarity => self_similarity::DIM,
            Self::Colour => 3,
            Self::Nodes | Self::Atoms | Self::Network | Self::Vectors => 0,
        }
    }

    /// Whether its points have orientations of their own. Those of a grid have none.
    pub fn is_oriented(self) -> bool {
        matches!(self, Self::Sift | Self::ShapeContext)
    }

    /// Whether it describes a whole item by one vector.
    #[doc(hidden)]
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Network | Self::Vectors)
    }

    /// The most points that [`Extractor::new`] takes from a picture.
    pub fn default_max_points(self) -> usize {
        match self {
            Self::ShapeContext => 80,
            Self::Sift | Self::DenseSift | Self::SelfSimilarity | Self::Colour => 200,
            Self::Nodes | Self::Atoms | Self::Network | Self::Vectors => 0,
        }
    }

    /// The size at which a picture is examined: its longer side is brought into a range.
    fn working_size(self, size: [usize; 2]) -> [usize; 2] {
        let longer = size[0].max(size[1]);
        let target = match self {
            Self::Sift | Self::ShapeContext => longer.clamp(112, 512),
            Self::DenseSift => longer.clamp(56, 512),
            Self::SelfSimilarity => longer.clamp(56, 160),
            _ => longer,
        };
        size.map(|len| ((len as f64 * target as f64 / longer as f64).round() as usize).max(1))
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Turns pictures of any size into constellations.
///
/// ```
/// use setkern_features::{Extractor, Features, Image};
///
/// let red = Image::from_rgb8(40, 30, [255, 0, 0].repeat(40 * 30))?;
/// let set = Extractor::new(Features::Colour).with_max_points(Some(12)).extract(&red);
/// assert!((1..=12).contains(&set.len()));
/// assert!(set.descriptor(0)[0] > 0.99 && set.descriptor(0)[1] < 0.01);
/// assert_eq!(set.image_size(), Some([40.0, 30.0]));
///
/// // A flat picture has nothing for SIFT to find.
/// assert!(Extractor::new(Features::Sift).extract(&red).is_empty());
/// # Ok::<(), setkern_features::Error>(())
/// ```
///
/// Extraction cannot fail: where there is nothing to describe, the set is empty.
///
/// # Cost
/// Except for colour, a picture is first brought to a longer side of at most 512 pixels, or 160 for
/// self-similarity. That takes time linear in its pixels, and the rest of the work does not grow
/// with its size. Shape context also takes O(n²) time for n points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Extractor {
    /// The kind of feature.
    pub features: Features,
    /// The most points a picture gives; `None` for no limit. SIFT keeps the strongest, and the
    /// other kinds space their points more widely.
    pub max_points: Option<usize>,
    /// Whether descriptors ignore their point's orientation. Keypoints keep their angle either way,
    /// though SIFT then gives only the strongest at each place. Grids are always upright.
    pub upright: bool,
}

impl Extractor {
    /// Takes up to [`Features::default_max_points`] points, whose descriptors turn with them.
    pub fn new(features: Features) -> Self {
        Self { features, max_points: Some(features.default_max_points()), upright: false }
    }

    /// Sets [`max_points`](Self::max_points).
    pub fn with_max_points(self, max_points: Option<usize>) -> Self {
        Self { max_points, ..self }
    }

    /// Sets [`upright`](Self::upright).
    pub fn with_upright(self, upright: bool) -> Self {
        Self { upright, ..self }
    }

    /// Length of one descriptor.
    pub fn dim(&self) -> usize {
        self.features.dim()
    }

    /// The picture's points, in its own pixels, with raw non-negative descriptors and its size.
    ///
    /// SIFT and shape context give an empty set for a flat picture.
    pub fn extract(&self, image: &Image) -> Constellation {
        let [width, height] = image.size();
        let working = self.features.working_size(image.size());
        let (mut keypoints, descriptors) = self.at_size(image, working);
        let shrinkage = width.max(height) as f64 / working[0].max(working[1]) as f64;
        for point in &mut keypoints {
            point.x = rescale(point.x, working[0], width);
            point.y = rescale(point.y, working[1], height);
            point.scale *= shrinkage;
        }
        Constellation::new(keypoints, descriptors, self.dim())
            .and_then(|set| set.with_image_size(width as f64, height as f64))
            .expect("an image has pixels, and their features are finite")
    }

    fn at_size(&self, image: &Image, size: [usize; 2]) -> (Vec<Keypoint>, Vec<f32>) {
        let max_points = self.max_points.unwrap_or(usize::MAX);
        let frame = if self.upright { Frame::Upright } else { Frame::Point };
        match self.features {
            _ if max_points == 0 => Default::default(),
            Features::Sift => {
                let space = ScaleSpace::of_plane(image.plane(size).view());
                let points = space.strongest(max_points, if self.upright { 1 } else { usize::MAX });
                let descriptors = space.descriptors(&points, frame);
                (points, descriptors)
            }
            Features::DenseSift => sift::dense_sift(image.plane(size).view(), max_points),
            Features::ShapeContext => {
                let points = shape::outline_points(image.plane(size).view(), max_points);
                let descriptors = shape::histograms(&points, frame);
                (points, descriptors)
            }
            Features::SelfSimilarity => {
                self_similarity::self_similarity(image.plane(size).view(), max_points)
            }
            Features::Colour => colour::colour_points(image, max_points),
            Features::Nodes | Features::Atoms | Features::Network | Features::Vectors => {
                Default::default()
            }
        }
    }
}

impl Default for Extractor {
    fn default() -> Self {
        Self::new(Features::default())
    }
}
