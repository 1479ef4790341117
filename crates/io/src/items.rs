//! The objects of a data set, without their labels.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use setkern_geometry::{Constellation, LabelledGraph, Molecule};

use crate::idx::IdxImages;
use crate::keypoints::{EdgeArrays, KeypointArrays, with_directions_reversed};
use crate::picture::{Losses, PictureCache, read_with_losses};
use crate::{Error, KeypointFormat, Picture, PictureOptions, read_keypoint_text};

/// One picture or keypoint set of a data set.
#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    /// An image, whose features are still to be extracted.
    Picture(Picture),
    /// Keypoints with their descriptors.
    Points(Constellation),
}

/// What the objects of a data set are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ItemKind {
    /// Images, which [`Items::load`] gives.
    Pictures,
    /// Sets of keypoints in the plane, which [`Items::load`] gives.
    Keypoints,
    /// Graphs, which [`Items::graph`] gives.
    Graphs,
    /// Sets of points in space, which [`Items::molecule`] gives.
    Molecules,
}

impl fmt::Display for ItemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pictures => "pictures",
            Self::Keypoints => "keypoint sets",
            Self::Graphs => "graphs",
            Self::Molecules => "molecules",
        })
    }
}

pub(crate) enum Source {
    PictureFiles { paths: Vec<PathBuf>, options: PictureOptions },
    KeypointFiles { paths: Vec<PathBuf>, format: KeypointFormat, dim: OnceLock<Option<usize>> },
    Idx(IdxImages),
    Npz(Arc<KeypointArrays>),
    NpzGraphs(Arc<KeypointArrays>, EdgeArrays),
    Pictures(Vec<Picture>),
    Sets(Vec<Constellation>),
    Graphs(Vec<Arc<LabelledGraph>>),
    Molecules(Vec<Arc<Molecule>>),
}

/// Named objects in a fixed order, all of one [kind](Self::kind), decoded on demand.
///
/// ```
/// use setkern_io::{Item, Items, Picture};
///
/// let shades = vec![Picture::grey(1, 1, vec![10])?, Picture::grey(1, 1, vec![20])?];
/// let second = Items::from_pictures(shades).select(&[1])?;
/// assert_eq!(second.names(), ["1"]);
/// assert!(matches!(second.load(0)?, Item::Picture(picture) if picture.pixels() == [20]));
/// assert!(second.graph(0).is_err());
/// # Ok::<(), setkern_io::Error>(())
/// ```
///
/// # Errors
/// Asking for an item fails if it is of another kind, or its file cannot be read or decoded.
///
/// # Cost
/// Clones and selections share the data. A picture's file is decoded each time that it is loaded,
/// unless the items are [`remembering`](Self::remembering).
#[derive(Clone)]
pub struct Items {
    source: Arc<Source>,
    /// Where each item lies in the source.
    rows: Arc<[usize]>,
    names: Arc<[String]>,
    cache: Option<Arc<PictureCache>>,
    /// Whether VLFeat's descriptors keep its order of directions.
    is_unconverted: bool,
    /// The name of the descriptor, if it was given apart from the source.
    features: Option<Arc<str>>,
}

impl Items {
    pub(crate) fn new(source: Source, names: Vec<String>) -> Self {
        let rows = (0..names.len()).collect();
        Self {
            source: Arc::new(source),
            rows,
            names: names.into(),
            cache: None,
            is_unconverted: false,
            features: None,
        }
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

    /// Graphs already in memory, named by their index.
    pub fn from_graphs(graphs: impl IntoIterator<Item: Into<Arc<LabelledGraph>>>) -> Self {
        let graphs: Vec<_> = graphs.into_iter().map(Into::into).collect();
        let len = graphs.len();
        Self::numbered(Source::Graphs(graphs), len)
    }

    /// Molecules already in memory, named by their index.
    pub fn from_molecules(molecules: impl IntoIterator<Item: Into<Arc<Molecule>>>) -> Self {
        let molecules: Vec<_> = molecules.into_iter().map(Into::into).collect();
        let len = molecules.len();
        Self::numbered(Source::Molecules(molecules), len)
    }

    /// The same items, which keep up to `bytes` of the pictures that they decode from files.
    /// Their clones and selections share those.
    #[must_use]
    pub fn remembering(self, bytes: usize) -> Self {
        let Source::PictureFiles { paths, .. } = &*self.source else { return self };
        Self { cache: Some(Arc::new(PictureCache::new(paths.len(), bytes))), ..self }
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Paths below the data set's folder, with `/`; or the names that a file gives; or indices.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What the items are.
    pub fn kind(&self) -> ItemKind {
        match &*self.source {
            Source::PictureFiles { .. } | Source::Idx(_) | Source::Pictures(_) => {
                ItemKind::Pictures
            }
            Source::Npz(arrays) if arrays.are_in_space() => ItemKind::Molecules,
            Source::KeypointFiles { .. } | Source::Npz(_) | Source::Sets(_) => ItemKind::Keypoints,
            Source::NpzGraphs(..) | Source::Graphs(_) => ItemKind::Graphs,
            Source::Molecules(_) => ItemKind::Molecules,
        }
    }

    /// Whether the items are pictures.
    pub fn are_pictures(&self) -> bool {
        self.kind() == ItemKind::Pictures
    }

    /// The items as keypoint sets, if they are such, or are the graphs of an `.npz` file, whose
    /// edges are then left out.
    pub fn as_keypoints(&self) -> Option<Self> {
        match &*self.source {
            Source::NpzGraphs(arrays, _) => {
                Some(Self { source: Arc::new(Source::Npz(Arc::clone(arrays))), ..self.clone() })
            }
            _ => (self.kind() == ItemKind::Keypoints).then(|| self.clone()),
        }
    }

    /// The same keypoint sets, whose descriptor has this name, as in an `.npz` file that states it.
    /// One of setkern's, such as `dense-sift`, selects that descriptor's defaults.
    #[must_use]
    pub fn with_features(self, name: &str) -> Self {
        Self { features: Some(name.into()), ..self }
    }

    /// The name of the descriptor, if it was given or the items' `.npz` file states it.
    pub fn features(&self) -> Option<&str> {
        match &*self.source {
            _ if self.features.is_some() => self.features.as_deref(),
            Source::Npz(arrays) | Source::NpzGraphs(arrays, _) => arrays.features.as_deref(),
            _ => None,
        }
    }

    /// The format of the keypoint text that the items come from, also by way of an `.npz` file.
    #[doc(hidden)]
    pub fn format(&self) -> Option<KeypointFormat> {
        match &*self.source {
            Source::KeypointFiles { format, .. } => Some(*format),
            Source::Npz(arrays) => arrays.format,
            _ => None,
        }
    }

    /// The same items, with VLFeat's descriptors in the order that it wrote them.
    #[doc(hidden)]
    #[must_use]
    pub fn unconverted(&self) -> Self {
        Self { is_unconverted: self.format() == Some(KeypointFormat::Vlfeat), ..self.clone() }
    }

    /// The own file of a picture or keypoint set, if it has one.
    pub fn path(&self, index: usize) -> Option<&Path> {
        match &*self.source {
            Source::PictureFiles { paths, .. } | Source::KeypointFiles { paths, .. } => {
                Some(&paths[*self.rows.get(index)?])
            }
            _ => None,
        }
    }

    /// Decodes one picture or keypoint set. A graph of an `.npz` file gives its keypoints; other
    /// graphs, and molecules, give an error.
    pub fn load(&self, index: usize) -> Result<Item, Error> {
        self.load_with_losses(index).map(|(item, _)| item)
    }

    pub(crate) fn load_with_losses(&self, index: usize) -> Result<(Item, Losses), Error> {
        let row = self.row(index)?;
        let item = match &*self.source {
            Source::PictureFiles { paths, options } => {
                let decode = || read_with_losses(&paths[row], options);
                let (picture, losses) = match &self.cache {
                    Some(cache) => cache.get_or(row, decode)?,
                    None => decode()?,
                };
                return Ok((Item::Picture(picture), losses));
            }
            Source::Idx(images) => Item::Picture(images.picture(row)?),
            Source::Pictures(pictures) => Item::Picture(pictures[row].clone()),
            _ if self.is_unconverted => {
                Item::Points(with_directions_reversed(self.keypoints(index, row)?))
            }
            _ => Item::Points(self.keypoints(index, row)?),
        };
        Ok((item, Losses::default()))
    }

    fn keypoints(&self, index: usize, row: usize) -> Result<Constellation, Error> {
        match &*self.source {
            Source::KeypointFiles { paths, format, dim } => {
                let set = read_keypoint_text(&paths[row], *format)?;
                if !set.is_empty() {
                    return Ok(set);
                }
                // An empty file need not say how long its descriptors would be; its fellows do.
                let dim = dim.get_or_init(|| {
                    let mut sets = paths.iter().flat_map(|path| read_keypoint_text(path, *format));
                    sets.find(|set| !set.is_empty()).map(|set| set.dim())
                });
                Ok(dim.map_or(set, Constellation::empty))
            }
            Source::Npz(arrays) | Source::NpzGraphs(arrays, _) if !arrays.are_in_space() => {
                arrays.set(row, &self.names[index])
            }
            Source::Sets(sets) => Ok(sets[row].clone()),
            _ => Err(self.other_kind(index, "pictures or keypoint sets")),
        }
    }

    /// One graph. It is an error if the items are of another [kind](Self::kind).
    pub fn graph(&self, index: usize) -> Result<Arc<LabelledGraph>, Error> {
        let row = self.row(index)?;
        match &*self.source {
            Source::Graphs(graphs) => Ok(Arc::clone(&graphs[row])),
            Source::NpzGraphs(arrays, edges) => {
                arrays.graph(edges, row, &self.names[index]).map(Arc::new)
            }
            _ => Err(self.other_kind(index, ItemKind::Graphs)),
        }
    }

    /// One molecule. It is an error if the items are of another [kind](Self::kind).
    pub fn molecule(&self, index: usize) -> Result<Arc<Molecule>, Error> {
        let row = self.row(index)?;
        match &*self.source {
            Source::Molecules(molecules) => Ok(Arc::clone(&molecules[row])),
            Source::Npz(arrays) if arrays.are_in_space() => {
                arrays.molecule(row, &self.names[index]).map(Arc::new)
            }
            _ => Err(self.other_kind(index, ItemKind::Molecules)),
        }
    }

    /// The given items, in the given order. They keep their names and share their data.
    pub fn select(&self, indices: &[usize]) -> Result<Self, Error> {
        let rows = indices.iter().map(|&index| self.row(index)).collect::<Result<_, _>>()?;
        let names = indices.iter().map(|&index| self.names[index].clone()).collect();
        Ok(Self { rows, names, ..self.clone() })
    }

    fn other_kind(&self, index: usize, needed: impl fmt::Display) -> Error {
        let cause = format!("the data holds {}, but {needed} are needed here", self.kind());
        Error::invalid(format_args!("item {}", self.names[index]), cause)
    }

    fn row(&self, index: usize) -> Result<usize, Error> {
        self.rows.get(index).copied().ok_or(Error::NoSuchItem { index, len: self.len() })
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Items")
            .field("len", &self.len())
            .field("kind", &self.kind())
            .finish_non_exhaustive()
    }
}
