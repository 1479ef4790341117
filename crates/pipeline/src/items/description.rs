//! How an item becomes a set.

use std::sync::Arc;

use setkern_features::{Extractor, Features, Image, colour_histograms};
use setkern_geometry::{Constellation, Keypoint};
use setkern_io::{Item, Picture};
use setkern_kernels::Histograms;

use super::blankness::Blank;
use super::{DEFAULT_NETWORK, Kind, Set};
use crate::error::{Cause, Error, Result};
use crate::{Corpus, Options, Run};

/// Equal descriptions give equal sets, so a corpus makes them once.
#[derive(Debug, Clone, PartialEq)]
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
    /// The token of the network with this name.
    Network(String),
    /// The vector that comes with the item.
    Vectors,
}

const NO_VECTORS: &str = "the kernel compares a vector of each item, but these items have none; give them in Python as Items(items, vectors=...), or in Rust with Corpus::with_vectors";

/// A picture or a keypoint set, read once for all its descriptions.
enum Loaded {
    Image(Image),
    Points(Arc<Constellation>),
}

/// A vector as a set of one point, which any kernel on descriptors can compare.
pub(super) fn lone(vector: Vec<f32>) -> Result<Set, Cause> {
    let dim = vector.len();
    Ok(Set::Constellation(Arc::new(Constellation::new(
        vec![Keypoint::new(0.0, 0.0)],
        vector,
        dim,
    )?)))
}

pub(crate) fn image(picture: Picture) -> Result<Image, setkern_features::Error> {
    let (width, height) = (picture.width(), picture.height());
    match picture.channels() {
        1 => Image::from_gray8(width, height, picture.into_pixels()),
        _ => Image::from_rgb8(width, height, picture.into_pixels()),
    }
}

impl Description {
    pub(crate) fn points(part: &Options) -> Self {
        match part.features {
            Some(Features::Network) => {
                return Self::Network(part.network.as_deref().unwrap_or(DEFAULT_NETWORK).into());
            }
            Some(Features::Vectors) => return Self::Vectors,
            _ => {}
        }
        let limit = part.max_points.filter(|&limit| limit > 0);
        let upright = part.upright.unwrap_or_default();
        let extractor =
            |features| Extractor::new(features).with_max_points(limit).with_upright(upright);
        Self::Points { extractor: part.features.map(extractor), limit }
    }

    fn of(&self, item: &Loaded, corpus: &Corpus) -> Result<Set, Cause> {
        let points = match (item, self) {
            (Loaded::Image(image), &Self::Colours { side }) => {
                let counts = colour_histograms(image, side)?;
                let entries = counts.iter().map(|e| (e.cell as usize, e.colour.into(), e.count.into()));
                return Ok(Set::Histograms(Arc::new(Histograms::new(entries)?)));
            }
            (Loaded::Image(image), Self::Network(name)) => {
                return lone(corpus.networks.get(name, Run::default())?.token(image)?);
            }
            (Loaded::Image(image), Self::Points { extractor, .. }) => extractor
                .ok_or("it is a picture, but the kernel was set up on keypoint sets; extract its keypoints in the same way")?
                .extract(image),
            (Loaded::Points(_), Self::Colours { .. }) => {
                Err("it is a keypoint set, but nested on colour counts the pixels of a picture")?
            }
            (Loaded::Points(set), &Self::Points { limit: Some(limit), .. }) if set.len() > limit => {
                set.select(&Vec::from_iter(0..limit))?
            }
            (Loaded::Points(set), _) => return Ok(Set::Constellation(Arc::clone(set))),
            (Loaded::Image(_), _) => Err("it is a picture")?,
        };
        Ok(Set::Constellation(Arc::new(points)))
    }
}

impl Corpus {
    /// One item's set under each description. A picture is decoded once for all of them.
    pub(super) fn describe_item(&self, index: usize, wanted: &[&Description]) -> Result<Vec<Set>> {
        let items = self.items();
        let blame = |cause: Cause| Error::item(&items.names()[index], cause);
        let mut flat = None;
        let mut load = || -> Result<Loaded> {
            Ok(match items.load(index)? {
                Item::Picture(picture) => {
                    flat = Blank::of_picture(&picture);
                    Loaded::Image(image(picture).map_err(|cause| blame(cause.into()))?)
                }
                Item::Points(set) => Loaded::Points(Arc::new(set)),
            })
        };
        let mut loaded = None;
        let set = |description: &&Description| match description {
            Description::Graphs => Ok(Set::Labelled(items.graph(index)?)),
            Description::Molecules => Ok(Set::Molecule(items.molecule(index)?)),
            Description::Vectors => Err(Error::Mismatch(NO_VECTORS.into())),
            _ => {
                let item = match &mut loaded {
                    Some(item) => item,
                    unread => unread.insert(load()?),
                };
                description.of(item, self).map_err(blame)
            }
        };
        let sets = wanted.iter().map(set).collect::<Result<Vec<_>>>()?;
        for (description, set) in wanted.iter().zip(&sets) {
            if let Some(blank) = flat.or_else(|| Blank::of_set(set, items.features().is_some())) {
                self.blanks.record(index, description, blank);
            }
        }
        Ok(sets)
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
