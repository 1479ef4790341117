//! How an item becomes a set.

use std::sync::Arc;

use setkern_features::{Extractor, Image, colour_histograms};
use setkern_io::{Item, Items, Picture};
use setkern_kernels::Histograms;

use super::{Kind, Set};
use crate::Options;
use crate::error::{Error, Result};

/// Equal descriptions give equal sets, so a corpus makes them once.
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
    Graphs,
    Molecules,
}

fn image(picture: Picture) -> Result<Image, setkern_features::Error> {
    let (width, height) = (picture.width(), picture.height());
    match picture.channels() {
        1 => Image::from_gray8(width, height, picture.into_pixels()),
        _ => Image::from_rgb8(width, height, picture.into_pixels()),
    }
}

impl Description {
    pub(crate) fn points(part: &Options) -> Self {
        let limit = part.max_points.filter(|&limit| limit > 0);
        let upright = part.upright.unwrap_or_default();
        let extractor =
            |features| Extractor::new(features).with_max_points(limit).with_upright(upright);
        Self::Points { extractor: part.features.map(extractor), limit }
    }

    pub(super) fn apply(self, items: &Items, index: usize) -> Result<Set> {
        let blame = |cause| Error::item(&items.names()[index], cause);
        match self {
            Self::Graphs => Ok(Set::Labelled(items.graph(index)?)),
            Self::Molecules => Ok(Set::Molecule(items.molecule(index)?)),
            _ => self.set_of(items.load(index)?).map_err(blame),
        }
    }

    fn set_of(self, item: Item) -> Result<Set, Box<dyn std::error::Error>> {
        let points = match (item, self) {
            (Item::Picture(picture), Self::Colours { side }) => {
                let counts = colour_histograms(&image(picture)?, side)?;
                let entries = counts.iter().map(|e| (e.cell as usize, e.colour.into(), e.count.into()));
                return Ok(Set::Histograms(Arc::new(Histograms::new(entries)?)));
            }
            (Item::Picture(picture), Self::Points { extractor, .. }) => extractor
                .ok_or("it is a picture, but the kernel was set up on keypoint sets; extract its keypoints in the same way")?
                .extract(&image(picture)?),
            (Item::Points(_), Self::Colours { .. }) => {
                Err("it is a keypoint set, but nested on colour counts the pixels of a picture")?
            }
            (Item::Points(set), Self::Points { limit: Some(limit), .. }) if set.len() > limit => {
                set.select(&Vec::from_iter(0..limit))?
            }
            (Item::Points(set), _) => set,
            (Item::Picture(_), _) => Err("it is a picture")?,
        };
        Ok(Set::Constellation(Arc::new(points)))
    }
}

impl Options {
    pub(crate) fn description(&self) -> Result<Description> {
        match self.kind() {
            Kind::Points => (self.method().description)(self),
            Kind::Graphs => Ok(Description::Graphs),
            Kind::Molecules => Ok(Description::Molecules),
        }
    }
}
