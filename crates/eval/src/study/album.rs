//! The names and thumbnails that a gallery or a model keeps of its items.
//!
//! An archive has the `names`; each thumbnail's width, height and length in `album.shapes`; and its
//! bytes in `album.bytes`, padded to whole words. A thumbnail is a PNG or JPEG file, or for an item
//! that is no picture the JSON of its points, edges and labels.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use setkern_io::{Archive, Item, Items};
use setkern_pipeline::Run;
use setkern_report::{Picture, Point, Scene};

use super::drawing::{item_scene, shrunk};
use super::error::{Error, Result, one_each};

/// The longer side of a thumbnail, in pixels.
pub(crate) const SIDE: usize = 112;
const QUALITY: u8 = 75;

#[derive(Debug, Clone)]
pub(crate) struct Album {
    pub(crate) names: Vec<String>,
    /// One for each name, or none.
    thumbnails: Vec<Thumbnail>,
}

#[derive(Debug, Clone)]
struct Thumbnail {
    /// Of a picture; else zeros.
    size: [u32; 2],
    bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Sketch {
    points: Vec<([f32; 2], Option<[u8; 3]>)>,
    edges: Vec<(usize, usize)>,
    labels: Vec<String>,
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::Invalid(format!("a thumbnail cannot be stored or read: {cause}"))
}

impl Thumbnail {
    fn of(items: &Items, at: usize) -> Result<Self> {
        if items.are_pictures()
            && let Item::Picture(picture) = items.load(at)?
        {
            return shrunk(&picture, SIDE, QUALITY).map(|(bytes, size)| Self { size, bytes });
        }
        let Scene { points, edges, labels, .. } = item_scene(items, at, "", SIDE)?;
        let narrow = |value: f64| (value as f32).clamp(f32::MIN, f32::MAX);
        let points = points.iter().map(|at| ([at.x, at.y].map(narrow), at.colour)).collect();
        let bytes = serde_json::to_vec(&Sketch { points, edges, labels }).map_err(unreadable)?;
        Ok(Self { size: [0; 2], bytes })
    }

    fn scene(&self, name: &str) -> Result<Scene> {
        if let [width @ (1..), height] = self.size {
            let picture = Picture::new(&self.bytes[..], width, height)?;
            return Ok(Scene::new(name, Vec::new(), Some(picture)));
        }
        let Sketch { points, edges, labels } =
            serde_json::from_slice(&self.bytes).map_err(unreadable)?;
        let point = |([x, y], colour): ([f32; 2], _)| {
            let mut point = Point::new(x.into(), y.into());
            point.colour = colour;
            point
        };
        let points = points.into_iter().map(point).collect();
        Ok(Scene::new(name, points, None).with_edges(edges).with_labels(labels))
    }
}

impl Album {
    pub(crate) fn of_names(names: Vec<String>) -> Self {
        Self { names, thumbnails: Vec::new() }
    }

    /// `items` has one for each name.
    pub(crate) fn illustrated(self, items: &Items, run: Run<'_>) -> Result<Self> {
        one_each("names", self.names.len(), items.len())?;
        run.monitor.start("thumbnails", items.len() as u64);
        let thumbnail = |at| {
            run.monitor.advance(1);
            if run.monitor.cancelled() {
                return Err(setkern_kernels::Error::Cancelled.into());
            }
            Thumbnail::of(items, at)
        };
        let thumbnails = (0..items.len()).into_par_iter().map(thumbnail).collect::<Result<_>>()?;
        Ok(Self { thumbnails, ..self })
    }

    pub(crate) fn has_thumbnails(&self) -> bool {
        !self.thumbnails.is_empty()
    }

    /// An item's name, with its drawing if there is one.
    pub(crate) fn scene(&self, at: usize) -> Result<Scene> {
        let name = &self.names[at];
        let bare = || Ok(Scene::new(name, Vec::new(), None));
        self.thumbnails.get(at).map_or_else(bare, |thumbnail| thumbnail.scene(name))
    }

    pub(crate) fn store(&self, archive: &mut Archive) -> Result<()> {
        archive.put("names", &self.names)?;
        archive.extend::<u64>("album.shapes", &[]);
        archive.extend::<u64>("album.bytes", &[]);
        for Thumbnail { size, bytes } in &self.thumbnails {
            archive.extend("album.shapes", &[size[0].into(), size[1].into(), bytes.len() as u64]);
            archive.extend::<u64>("album.bytes", &bytemuck::pod_collect_to_vec(bytes));
        }
        Ok(())
    }

    /// The album of `count` items, if the archive has one.
    pub(crate) fn load(archive: &Archive, count: usize) -> Result<Option<Self>> {
        let Some(names) = archive.get::<Option<Vec<String>>>("names")? else { return Ok(None) };
        let words = archive.tensor::<u64>("album.bytes")?;
        let mut rest: &[u8] = bytemuck::cast_slice(&words);
        let thumbnail = |&[width, height, len]: &[u64; 3]| {
            let len = usize::try_from(len).ok()?;
            let padded = rest.split_off(..len.checked_next_multiple_of(8)?)?;
            let size = [width.try_into().ok()?, height.try_into().ok()?];
            Some(Thumbnail { size, bytes: padded[..len].to_vec() })
        };
        let shapes = archive.tensor::<u64>("album.shapes")?;
        match shapes.as_chunks().0.iter().map(thumbnail).collect::<Option<Vec<_>>>() {
            Some(thumbnails) if names.len() == count && [0, count].contains(&thumbnails.len()) => {
                Ok(Some(Self { names, thumbnails }))
            }
            _ => Err(archive.damaged("its names and thumbnails do not fit its sets").into()),
        }
    }
}
