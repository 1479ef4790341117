//! Items as a kernel takes them.

use std::sync::Arc;

use setkern_features::{Extractor, Image, colour_histograms};
use setkern_geometry::Constellation;
use setkern_io::{Item, Items};
use setkern_kernels::Histograms;

use crate::error::{Error, Result};

/// How items are turned into sets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Description {
    /// Without an extractor, only keypoint sets can be taken.
    Points {
        extractor: Option<Extractor>,
        limit: Option<usize>,
    },
    Colours {
        side: usize,
    },
}

#[derive(Debug, Clone)]
pub(crate) enum Sets {
    Points(Vec<Arc<Constellation>>),
    Histograms(Vec<Arc<Histograms>>),
    Vectors(Vec<Arc<[f32]>>),
}

impl Sets {
    /// Each set's number of points, occupied bins or values.
    pub(crate) fn sizes(&self) -> Vec<usize> {
        match self {
            Self::Points(sets) => sets.iter().map(|set| set.len()).collect(),
            Self::Histograms(sets) => sets.iter().map(|set| set.entries().len()).collect(),
            Self::Vectors(sets) => sets.iter().map(|set| set.len()).collect(),
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        let each = match self {
            Self::Points(sets) => 32 + 4 * sets.iter().map(|set| set.dim()).max().unwrap_or(0),
            Self::Histograms(_) => 12,
            Self::Vectors(_) => 4,
        };
        (each * self.sizes().iter().sum::<usize>()) as u64
    }

    /// The indices must be in range.
    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        fn pick<T: Clone>(sets: &[T], indices: &[usize]) -> Vec<T> {
            indices.iter().map(|&i| sets[i].clone()).collect()
        }
        match self {
            Self::Points(sets) => Self::Points(pick(sets, indices)),
            Self::Histograms(sets) => Self::Histograms(pick(sets, indices)),
            Self::Vectors(sets) => Self::Vectors(pick(sets, indices)),
        }
    }

    pub(crate) fn points(&self) -> Result<&[Arc<Constellation>]> {
        match self {
            Self::Points(sets) => Ok(sets),
            _ => Err(Error::options(
                "this needs sets of points, which nested on colour does not have",
            )),
        }
    }
}

fn image(items: &Items, index: usize, picture: setkern_io::Picture) -> Result<Image> {
    let (width, height) = (picture.width(), picture.height());
    let image = match picture.channels() {
        1 => Image::from_gray8(width, height, picture.into_pixels()),
        _ => Image::from_rgb8(width, height, picture.into_pixels()),
    };
    image.map_err(|cause| Error::item(&items.names()[index], cause))
}

pub(crate) fn points_of(
    items: &Items,
    index: usize,
    extractor: Option<Extractor>,
    limit: Option<usize>,
) -> Result<Constellation> {
    let name = &items.names()[index];
    match (items.load(index)?, extractor, limit) {
        (Item::Picture(picture), Some(extractor), _) => {
            Ok(extractor.extract(&image(items, index, picture)?))
        }
        (Item::Picture(_), None, _) => Err(Error::item(
            name,
            "it is a picture, but the kernel was set up on keypoint sets; extract its keypoints in the same way",
        )),
        (Item::Points(set), _, Some(limit)) if set.len() > limit => {
            set.select(&Vec::from_iter(0..limit)).map_err(|cause| Error::item(name, cause))
        }
        (Item::Points(set), ..) => Ok(set),
    }
}

pub(crate) fn colours_of(items: &Items, index: usize, side: usize) -> Result<Histograms> {
    let name = &items.names()[index];
    let Item::Picture(picture) = items.load(index)? else {
        return Err(Error::item(
            name,
            "it is a keypoint set, but nested on colour counts the pixels of a picture",
        ));
    };
    let counts = colour_histograms(&image(items, index, picture)?, side)
        .map_err(|cause| Error::item(name, cause))?;
    Ok(Histograms::new(
        counts.iter().map(|entry| (entry.cell as usize, entry.colour.into(), entry.count.into())),
    )?)
}
