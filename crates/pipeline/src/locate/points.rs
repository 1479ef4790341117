//! The points to locate by. Classifying takes 200 from a shrunk picture, but a small part of a
//! large scene is found only with nearly all of them, at nearly the picture's own size.

use setkern_features::{Image, ScaleSpace};
use setkern_geometry::{Constellation, Keypoint};
use setkern_io::{Item, Items};

use crate::error::{Cause, Error, Result};
use crate::items::image;
use crate::{Corpus, Options, Run};

const SIFT_POINTS: usize = 20_000;
/// Bounds on the size at which SIFT examines a picture.
const MOST_PIXELS: f64 = 4e6;
const LONGER_SIDE: [f64; 2] = [112.0, 4096.0];
/// What SIFT's pyramid and its source take.
const BYTES_A_PIXEL: u64 = 140;

/// One picture or keypoint set.
pub(super) struct Side {
    /// Its letter, and its file if it has one.
    pub name: String,
    item: Items,
}

impl Side {
    pub fn new(letter: &str, corpus: &Corpus) -> Result<Self> {
        let items = corpus.items();
        if items.len() != 1 {
            let count = items.len();
            return Err(Error::Mismatch(format!("{letter} must be one item, not {count}")));
        }
        let item = if items.are_pictures() { Some(items.clone()) } else { items.as_keypoints() };
        let Some(item) = item.filter(|_| corpus.graph(0).is_none()) else {
            let kind =
                corpus.graph(0).map_or_else(|| items.kind().to_string(), |_| "graphs".into());
            return Err(Error::Mismatch(format!(
                "locating fits a map of the plane, so it takes pictures or keypoint sets, but {letter} holds {kind}"
            )));
        };
        let name = match items.path(0) {
            Some(_) => format!("{letter} ({})", items.names()[0]),
            None => letter.to_owned(),
        };
        Ok(Self { name, item })
    }

    pub fn points(&self, options: &Options, run: Run<'_>) -> Result<Constellation> {
        let blame = |cause: Cause| Error::item(&self.name, cause);
        let limit = |usual: usize| Some(options.max_points.unwrap_or(usual)).filter(|&n| n > 0);
        let upright = options.upright.unwrap_or_default();
        let set = match self.item.load(0)? {
            Item::Points(set) => match limit(0).filter(|&limit| limit < set.len()) {
                Some(limit) => {
                    set.select(&Vec::from_iter(0..limit)).map_err(|e| blame(e.into()))?
                }
                None => set,
            },
            Item::Picture(picture) => {
                let image = image(picture).map_err(|cause| blame(cause.into()))?;
                let size = working_size([image.width(), image.height()]);
                let needed = BYTES_A_PIXEL * (size[0] * size[1]) as u64;
                run.require(needed, format!("finding the points of {}", self.name), "shrink it")?;
                sift(&image, size, limit(SIFT_POINTS), upright).map_err(blame)?
            }
        };
        if set.is_empty() {
            run.monitor.warn(&format!("no keypoints in {}, so nothing can be found", self.name));
        }
        run.advance(1)?;
        Ok(set)
    }
}

fn working_size(size: [usize; 2]) -> [usize; 2] {
    let [width, height] = size.map(|len| len as f64);
    let longer = width.max(height);
    let by_side = longer.clamp(LONGER_SIDE[0], LONGER_SIDE[1]) / longer;
    let factor = by_side.min((MOST_PIXELS / (width * height)).sqrt());
    [width, height].map(|len| ((len * factor).round() as usize).max(1))
}

/// The strongest SIFT points of `image` at `size`, in its own pixels.
fn sift(
    image: &Image,
    size: [usize; 2],
    limit: Option<usize>,
    upright: bool,
) -> Result<Constellation, Cause> {
    let space = ScaleSpace::new(&image.resized(size[0], size[1])?);
    let mut found = space.detect(limit);
    if upright {
        found.dedup_by_key(|point| (point.position(), point.scale));
    }
    let facing = |point: &Keypoint| if upright { point.with_angle(0.0) } else { *point };
    let described = space.describe(&Vec::from_iter(found.iter().map(facing)))?;

    let [width, height] = [image.width() as f64, image.height() as f64];
    let [across, down] = [width / size[0] as f64, height / size[1] as f64];
    for point in &mut found {
        point.x = (point.x + 0.5) * across - 0.5;
        point.y = (point.y + 0.5) * down - 0.5;
        point.scale *= (across * down).sqrt();
    }
    let set = Constellation::new(found, described.descriptors().to_vec(), described.dim())?;
    Ok(set.with_image_size(width, height)?)
}

#[test]
fn the_working_size_is_bounded() {
    let sizes = [[800, 600], [28, 14], [8000, 2000], [1, 1 << 30]].map(working_size);
    assert_eq!(sizes, [[800, 600], [112, 56], [4000, 1000], [1, 4096]]);
}
