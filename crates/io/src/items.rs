//! The objects of a data set, without their labels.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use setkern_geometry::Constellation;

use crate::idx::IdxImages;
use crate::keypoints::KeypointArrays;
use crate::{Error, KeypointFormat, Picture, read_keypoint_text, read_picture};

/// One object of a data set.
#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    /// An image, whose features are still to be extracted.
    Picture(Picture),
    /// Keypoints with their descriptors.
    Points(Constellation),
}

pub(crate) enum Source {
    PictureFiles(Vec<PathBuf>),
    KeypointFiles { paths: Vec<PathBuf>, format: KeypointFormat, dim: OnceLock<Option<usize>> },
    Idx(IdxImages),
    Npz(KeypointArrays),
    Pictures(Vec<Picture>),
    Sets(Vec<Constellation>),
}

/// Named objects in a fixed order, all pictures or all keypoint sets, decoded on demand.
#[derive(Clone)]
pub struct Items {
    source: Arc<Source>,
    /// Where each item lies in the source.
    rows: Arc<[usize]>,
    names: Arc<[String]>,
}

impl Items {
    pub(crate) fn new(source: Source, names: Vec<String>) -> Self {
        Self { source: Arc::new(source), rows: (0..names.len()).collect(), names: names.into() }
    }

    pub(crate) fn numbered(source: Source, len: usize) -> Self {
        Self::new(source, (0..len).map(|index| index.to_string()).collect())
    }

    /// Pictures already in memory, named by their index.
    pub fn from_pictures(pictures: Vec<Picture>) -> Self {
        let len = pictures.len();
        Self::numbered(Source::Pictures(pictures), len)
    }

    /// Keypoint sets already in memory, named by their index.
    pub fn from_sets(sets: Vec<Constellation>) -> Self {
        let len = sets.len();
        Self::numbered(Source::Sets(sets), len)
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Paths below the data set's folder, with `/`; or an `.npz` file's `names`; or indices.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the items are pictures rather than keypoint sets.
    pub fn are_pictures(&self) -> bool {
        matches!(*self.source, Source::PictureFiles(_) | Source::Idx(_) | Source::Pictures(_))
    }

    /// The name of the descriptor, if the items come from an `.npz` file that states it.
    pub fn features(&self) -> Option<&str> {
        match &*self.source {
            Source::Npz(arrays) => arrays.features.as_deref(),
            _ => None,
        }
    }

    /// The item's own file, if it has one.
    pub fn path(&self, index: usize) -> Option<&Path> {
        match &*self.source {
            Source::PictureFiles(paths) | Source::KeypointFiles { paths, .. } => {
                Some(&paths[*self.rows.get(index)?])
            }
            _ => None,
        }
    }

    /// Decodes one item.
    pub fn load(&self, index: usize) -> Result<Item, Error> {
        let row = self.row(index)?;
        match &*self.source {
            Source::PictureFiles(paths) => read_picture(&paths[row]).map(Item::Picture),
            Source::KeypointFiles { paths, format, dim } => {
                let set = read_keypoint_text(&paths[row], *format)?;
                if !set.is_empty() {
                    return Ok(Item::Points(set));
                }
                // An empty file need not say how long its descriptors would be; its fellows do.
                let dim = dim.get_or_init(|| {
                    let mut sets = paths.iter().flat_map(|path| read_keypoint_text(path, *format));
                    sets.find(|set| !set.is_empty()).map(|set| set.dim())
                });
                Ok(Item::Points(dim.map_or(set, Constellation::empty)))
            }
            Source::Idx(images) => images.picture(row).map(Item::Picture),
            Source::Npz(arrays) => arrays.set(row, &self.names[index]).map(Item::Points),
            Source::Pictures(pictures) => Ok(Item::Picture(pictures[row].clone())),
            Source::Sets(sets) => Ok(Item::Points(sets[row].clone())),
        }
    }

    /// The given items, in the given order. They keep their names and share their data.
    pub fn select(&self, indices: &[usize]) -> Result<Self, Error> {
        let rows = indices.iter().map(|&index| self.row(index)).collect::<Result<_, _>>()?;
        let names = indices.iter().map(|&index| self.names[index].clone()).collect();
        Ok(Self { source: Arc::clone(&self.source), rows, names })
    }

    fn row(&self, index: usize) -> Result<usize, Error> {
        self.rows.get(index).copied().ok_or(Error::NoSuchItem { index, len: self.len() })
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Items")
            .field("len", &self.len())
            .field("are_pictures", &self.are_pictures())
            .finish_non_exhaustive()
    }
}
