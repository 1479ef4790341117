//! Telling what kind of data a path holds, and listing its items.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::labelling::Clues;
use super::{OpenOptions, leftovers};
use crate::error::listed;
use crate::folder::{Entry, Listing};
use crate::idx::{self, IdxImages};
use crate::items::Source;
use crate::keypoints::read_npz;
use crate::names::{Structure, composed, extension, has_picture_extension};
use crate::picture::starts_like_a_picture;
use crate::structures::{Collection, TuFiles, read_graphml, read_xyz};
use crate::text::{read_bytes, read_magic};
use crate::{BadItem, Error, Items, KeypointFormat, PictureOptions, npy};

const FORMAT_ADVICE: &str = "for keypoint text, give --format lowe, colmap, vlfeat or oxford";

pub(super) struct Opened {
    pub(super) items: Items,
    /// What was found to be unreadable, and is not in `items`. The indices are into `clues.names`.
    pub(super) bad: Vec<BadItem>,
    pub(super) clues: Clues,
    pub(super) files: Vec<PathBuf>,
    pub(super) warnings: Vec<String>,
}

impl Opened {
    fn new(items: Items, files: Vec<PathBuf>) -> Self {
        let clues = Clues { names: items.names().to_vec(), ..Clues::default() };
        Self { items, bad: Vec::new(), clues, files, warnings: Vec::new() }
    }

    fn of_files(files: &[&Entry], format: Option<KeypointFormat>, options: &OpenOptions) -> Self {
        let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        let source = match format {
            Some(format) => {
                Source::KeypointFiles { paths: paths.clone(), format, dim: OnceLock::new() }
            }
            None => Source::PictureFiles { paths: paths.clone(), options: options.pictures },
        };
        Self::new(Items::new(source, files.iter().map(|file| file.name.clone()).collect()), paths)
    }

    fn of_collection<T>(
        collection: Collection<T>,
        source: fn(Vec<Arc<T>>) -> Source,
    ) -> Result<Self, Error> {
        let Collection { contents, names, owners, properties, files, warnings } = collection;
        let mut good = Vec::new();
        let mut good_names = Vec::new();
        let mut bad = Vec::new();
        for (index, (content, name)) in contents.into_iter().zip(names.iter().cloned()).enumerate()
        {
            match content {
                Ok(content) => {
                    good.push(Arc::new(content));
                    good_names.push(name);
                }
                Err(error) => bad.push(BadItem { index, name, error }),
            }
        }
        // Where nothing can be read, there is nothing to go on with, and seldom a second cause.
        if good.is_empty() && !bad.is_empty() {
            return Err(bad.swap_remove(0).error);
        }
        let clues = Clues { names, owners, properties, ..Clues::default() };
        Ok(Self { items: Items::new(source(good), good_names), bad, clues, files, warnings })
    }

    fn of_structures(files: &[&Entry], format: Structure) -> Result<Self, Error> {
        match format {
            Structure::Graphml => Self::of_collection(read_graphml(files)?, Source::Graphs),
            Structure::Xyz => Self::of_collection(read_xyz(files), Source::Molecules),
        }
    }

    fn of_tu_dataset(files: &TuFiles, options: &OpenOptions) -> Result<Self, Error> {
        Self::of_collection(files.read(options.positions)?, Source::Graphs)
    }
}

pub(super) fn open(path: &Path, options: &OpenOptions) -> Result<Opened, Error> {
    let mut opened =
        if path.is_dir() { open_folder(path, options)? } else { open_file(path, options)? };
    if options.positions.is_some()
        && !opened.files.iter().any(|file| TuFiles::around(file).is_some())
    {
        let cause = "only a TUDataset's attributes can be named as positions";
        opened.warnings.push(format!("{}: {cause}", path.display()));
    }
    let has_image_files = opened.items.are_pictures() && opened.items.path(0).is_some();
    if options.pictures != PictureOptions::default() && !has_image_files {
        let cause = "only image files have a pixel range or a background to set";
        opened.warnings.push(format!("{}: {cause}", path.display()));
    }
    Ok(opened)
}

pub(super) fn idx_items(path: &Path, bytes: &[u8]) -> Result<Items, Error> {
    let images = IdxImages::parse(path, bytes)?;
    let len = images.len;
    Ok(Items::numbered(Source::Idx(images), len))
}

fn open_folder(root: &Path, options: &OpenOptions) -> Result<Opened, Error> {
    let mut listing = Listing::of(root)?;
    if let Some(labels) = options.labels.as_ref().and_then(|path| path.canonicalize().ok()) {
        listing.files.retain(|file| {
            file.path.file_name() != labels.file_name()
                || file.path.canonicalize().is_ok_and(|path| path != labels)
        });
    }
    let files = match options.format {
        Some(format) => listing.keypoint_files(Some(format)),
        None => listing.pictures(),
    };
    let tu_datasets = TuFiles::among(&listing.files);
    let structures: Vec<_> =
        listing.files.iter().filter(|file| Structure::of(&file.name).is_some()).collect();
    let format = structures.first().and_then(|file| Structure::of(&file.name));
    let mut is_ordered = false;
    let mut opened = match (&tu_datasets[..], format) {
        _ if !files.is_empty() => Opened::of_files(&files, options.format, options),
        ([dataset], _) => {
            is_ordered = true;
            Opened::of_tu_dataset(dataset, options)?
        }
        ([_, _, ..], _) => {
            let names: Vec<_> =
                tu_datasets.iter().map(|files| files.edges().display().to_string()).collect();
            let cause = format!("holds several TUDatasets; give one of {}", listed(&names));
            return Err(Error::in_file(root, cause));
        }
        ([], Some(format)) => {
            if let Some(other) =
                structures.iter().find(|file| Structure::of(&file.name) != Some(format))
            {
                let cause = format!(
                    "holds both graphs and molecules, such as {} and {}; keep them in separate folders",
                    structures[0].name, other.name
                );
                return Err(Error::in_file(root, cause));
            }
            let opened = Opened::of_structures(&structures, format)?;
            is_ordered = Entry::is_alone(&structures) && opened.clues.names.len() > 1;
            opened
        }
        ([], None) => return Err(Error::in_file(root, why_empty(&listing, options))),
    };
    let tu_edges = tu_datasets.first().map(TuFiles::edges);
    if opened.items.are_pictures()
        && let Some(path) = tu_edges.as_ref().or(structures.first().map(|file| &file.path))
    {
        opened.warnings.push(format!(
            "{} holds images, so {} and files like it are passed over; to read them, move the \
             images out",
            root.display(),
            path.display()
        ));
    }
    opened.warnings.extend(match &tu_datasets[..] {
        [dataset] if files.is_empty() => dataset.strays(&listing.files),
        _ => leftovers::warnings(root, &listing.files, &opened.files, opened.items.kind()),
    });
    opened.clues.table = listing.label_table().map(Path::to_owned);
    opened.clues.folders = (!is_ordered).then_some(listing.folders);
    Ok(opened)
}

fn why_empty(listing: &Listing, options: &OpenOptions) -> String {
    let is_bundle = |file: &&Entry| file.name.contains("idx3") || extension(&file.name) == "npz";
    let bundles: Vec<_> = listing.files.iter().filter(is_bundle).map(|file| &file.name).collect();
    let foreign = |file: &Entry| Some((file.name.clone(), leftovers::conversion(&file.name)?));
    if let (None, Some((name, advice))) = (options.format, listing.files.iter().find_map(foreign)) {
        return format!("holds only files that setkern does not read, such as {name}; {advice}");
    }
    match options.format {
        Some(format) => format!("holds no {format} keypoint files; for images, leave out --format"),
        None if !bundles.is_empty() => {
            format!("holds no image files; give one of its data files: {}", listed(&bundles))
        }
        None if listing.keypoint_files(None).is_empty() => {
            "holds no images, graphs or molecules".into()
        }
        None => format!("holds no images; {FORMAT_ADVICE}"),
    }
}

fn open_file(path: &Path, options: &OpenOptions) -> Result<Opened, Error> {
    let magic = read_magic(path)?;
    let name = composed(&path.file_name().unwrap_or_default().to_string_lossy());
    if magic.starts_with(b"PK") || extension(&name) == "npz" {
        let file = read_npz(path, options.picks_column())?;
        let source = match file.edges {
            Some(edges) => Source::NpzGraphs(file.arrays.into(), edges),
            None => Source::Npz(file.arrays.into()),
        };
        let mut opened = Opened::new(Items::new(source, file.names), vec![path.to_owned()]);
        opened.clues.labels = file.labels.transpose();
        opened.clues.properties = file.properties;
        return Ok(Opened { warnings: file.warnings, ..opened });
    }
    if idx::is_idx(&magic) {
        let mut opened = Opened::new(idx_items(path, &read_bytes(path)?)?, vec![path.to_owned()]);
        if let Some(file) = idx::labels_beside(path) {
            let parse = |bytes: Vec<u8>| idx::parse_labels(&file, &bytes, opened.items.len());
            opened.clues.labels = Some(read_bytes(&file).and_then(parse));
            opened.files.push(file);
        }
        return Ok(opened);
    }
    if magic.starts_with(npy::MAGIC) {
        let cause = "is a single array, not a data set; keypoints go in an .npz with offsets, xy \
                     and descriptors";
        return Err(Error::in_file(path, cause));
    }
    let is_picture = has_picture_extension(&name) || starts_like_a_picture(&magic);
    let structure =
        Structure::of(&name).or((extension(&name) == "xml").then_some(Structure::Graphml));
    let file = Entry { name, path: path.to_owned() };
    match (structure, TuFiles::around(path)) {
        _ if is_picture => Ok(Opened::of_files(&[&file], None, options)),
        _ if options.format.is_some() => Ok(Opened::of_files(&[&file], options.format, options)),
        (Some(format), _) => Opened::of_structures(&[&file], format),
        (None, Some(files)) => Opened::of_tu_dataset(&files, options),
        (None, None) => {
            let cause = match leftovers::conversion(&file.name) {
                Some(advice) => format!("setkern does not read such files; {advice}"),
                None => format!(
                    "is not a folder, an image, an IDX file, an .npz, a .graphml or an .xyz; {FORMAT_ADVICE}"
                ),
            };
            Err(Error::in_file(path, cause))
        }
    }
}
