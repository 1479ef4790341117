//! Telling what kind of data a path holds, and joining its items to their labels.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::error::listed;
use crate::folder::{Entry, Listing};
use crate::idx::{self, IdxImages};
use crate::items::Source;
use crate::keypoints::read_npz;
use crate::labels::{Assignment, Keyed, assign_labels, binary_labels, label_lines};
use crate::names::{composed, extension, has_picture_extension};
use crate::table::Delimited;
use crate::text::{read_bytes, read_magic};
use crate::{Error, Items, KeypointFormat, Labels, npy};

/// How to open a [`Dataset`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// A label file to use in place of the data's own labels.
    pub labels: Option<PathBuf>,
    /// Read keypoint text files of this format, not images.
    pub format: Option<KeypointFormat>,
    /// Drop and list items without a label and labels without an item, in place of an error.
    pub skip_bad: bool,
    /// Keep every item whatever the labels say, as prediction needs. Labels that are faulty or do
    /// not cover all items give a warning and no labels.
    pub labels_optional: bool,
}

impl OpenOptions {
    /// Sets [`labels`](Self::labels).
    pub fn with_labels(self, path: impl Into<PathBuf>) -> Self {
        Self { labels: Some(path.into()), ..self }
    }

    /// Sets [`format`](Self::format).
    pub fn with_format(self, format: KeypointFormat) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Sets [`skip_bad`](Self::skip_bad).
    pub fn with_skip_bad(self, skip_bad: bool) -> Self {
        Self { skip_bad, ..self }
    }

    /// Sets [`labels_optional`](Self::labels_optional).
    pub fn with_labels_optional(self, labels_optional: bool) -> Self {
        Self { labels_optional, ..self }
    }
}

/// Items, with their labels if they have any.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Dataset {
    /// The pictures or keypoint sets.
    pub items: Items,
    /// Labels for all of the items, in the same order.
    pub labels: Option<Labels>,
    /// What was skipped or looked doubtful, for the user to read.
    pub warnings: Vec<String>,
    files: Arc<[PathBuf]>,
}

/// Labels as they were found, before they are checked against the items.
enum Found {
    Nothing,
    InOrder(Labels),
    ByName(Assignment),
}

impl Dataset {
    /// Opens a folder of images or keypoint text files, one such file, an IDX image file or a
    /// keypoint `.npz`.
    ///
    /// A folder's labels come from [`OpenOptions::labels`], else from its `labels.csv`, else from
    /// its class folders; it may have none. Files are only listed here: [`Items::scan`] finds the
    /// unreadable ones.
    pub fn open(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let Opened { items, found, mut files } =
            if path.is_dir() { open_folder(path, options)? } else { open_file(path, options)? };
        files.extend(options.labels.clone());
        let mut warnings = Vec::new();
        let settled = found.and_then(|found| match found {
            Found::Nothing => Ok((items.clone(), None)),
            Found::InOrder(labels) => Ok((items.clone(), Some(labels))),
            Found::ByName(mut assignment) => {
                if options.labels_optional {
                    assignment.orphans.clear();
                }
                let skip_bad = options.skip_bad && !options.labels_optional;
                let (labels, kept) = assignment.settle(items.names(), skip_bad, &mut warnings)?;
                Ok((items.select(&kept)?, Some(labels)))
            }
        });
        let (items, labels) = match settled {
            Err(error) if options.labels_optional => {
                let cause = error.to_string();
                let cause = cause.trim_end_matches(Assignment::ADVICE);
                warnings.push(format!("the labels are not used: {cause}"));
                (items, None)
            }
            settled => settled?,
        };
        warnings.extend(labels.iter().flat_map(Labels::doubts));
        Ok(Self { items, labels, warnings, files: files.into() })
    }

    /// Opens the content of an IDX image file and of its label file, gzipped or not.
    pub fn from_idx_bytes(images: &[u8], labels: Option<&[u8]>) -> Result<Self, Error> {
        let items = idx_items(Path::new("IDX images"), images)?;
        let parse = |bytes| idx::parse_labels(Path::new("IDX labels"), bytes, items.len());
        let labels = labels.map(parse).transpose()?;
        Ok(Self { items, labels, warnings: Vec::new(), files: Arc::default() })
    }

    /// Every file that the data set's items and labels come from, so that a program can keep its
    /// output from replacing one. The files of items that were skipped or deselected are included.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The given items with their labels, in the given order.
    pub fn select(&self, indices: &[usize]) -> Result<Self, Error> {
        Ok(Self {
            items: self.items.select(indices)?,
            labels: self.labels.as_ref().map(|labels| labels.select(indices)).transpose()?,
            warnings: self.warnings.clone(),
            files: Arc::clone(&self.files),
        })
    }
}

struct Opened {
    items: Items,
    /// The outcome of looking for their labels.
    found: Result<Found, Error>,
    files: Vec<PathBuf>,
}

fn file_items(files: &[&Entry], format: Option<KeypointFormat>) -> Items {
    let paths = files.iter().map(|file| file.path.clone()).collect();
    let source = match format {
        Some(format) => Source::KeypointFiles { paths, format, dim: OnceLock::new() },
        None => Source::PictureFiles(paths),
    };
    Items::new(source, files.iter().map(|file| file.name.clone()).collect())
}

fn idx_items(path: &Path, bytes: &[u8]) -> Result<Items, Error> {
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
    if files.is_empty() {
        return Err(Error::in_file(root, why_empty(&listing, options)));
    }
    let items = file_items(&files, options.format);
    let found = match options.labels.as_deref().or(listing.label_table()) {
        Some(table) => labels_by_name(table, items.names()),
        None => Ok(class_folders(root, items.names(), &listing.folders)),
    };
    let own_table = listing.label_table().filter(|_| options.labels.is_none());
    let paths = files.iter().map(|file| file.path.as_path()).chain(own_table);
    Ok(Opened { items, found, files: paths.map(Path::to_owned).collect() })
}

fn why_empty(listing: &Listing, options: &OpenOptions) -> String {
    let is_bundle = |file: &&Entry| file.name.contains("idx3") || extension(&file.name) == "npz";
    let bundles: Vec<_> = listing.files.iter().filter(is_bundle).map(|file| &file.name).collect();
    match options.format {
        Some(format) => format!("holds no {format} keypoint files; for images, leave out --format"),
        None if !bundles.is_empty() => {
            format!("holds no image files; give one of its data files: {}", listed(&bundles))
        }
        None if listing.keypoint_files(None).is_empty() => "holds no images".into(),
        None => format!("holds no images; {FORMAT_ADVICE}"),
    }
}

const FORMAT_ADVICE: &str = "for keypoint text, give --format lowe, colmap, vlfeat or oxford";

fn class_folders(root: &Path, names: &[String], folders: &[String]) -> Found {
    let classes: Vec<_> =
        names.iter().map(|name| name.split_once('/').map(|parts| parts.0)).collect();
    let used: HashSet<_> = classes.iter().flatten().copied().collect();
    if used.is_empty() {
        return Found::Nothing;
    }
    let mut warnings = Vec::new();
    let empty: Vec<_> = folders.iter().filter(|folder| !used.contains(folder.as_str())).collect();
    if !empty.is_empty() {
        warnings.push(format!("folders without items are not classes: {}", listed(&empty)));
    }
    if let Some(name) = names.iter().find(|name| name.matches('/').count() > 1) {
        warnings.push(format!("the class of {name} and others like it is the outermost folder"));
    }
    let tags = classes.iter().map(|class| class.map(|class| vec![class.to_owned()])).collect();
    let (declared, orphans) = Default::default();
    Found::ByName(Assignment { origin: root.to_owned(), tags, declared, orphans, warnings })
}

fn labels_by_name(path: &Path, names: &[String]) -> Result<Found, Error> {
    let text = Delimited::read(path)?;
    let Some(table) = Keyed::new(&text, names)? else {
        let cause = format!(
            "has no rows that name a file, such as {}, and its label; the layout is `file,label`, \
             `file,tags`, or `file` and a 0/1 column for each class",
            names[0]
        );
        return Err(Error::in_file(path, cause));
    };
    assign_labels(&table, names.len()).map(Found::ByName)
}

/// Items that share one file have an order, so their labels need no names.
fn labels_by_name_or_order(path: &Path, names: &[String]) -> Result<Found, Error> {
    if let Some(labels) = binary_labels(path, names.len())? {
        return Ok(Found::InOrder(labels));
    }
    let text = Delimited::read(path)?;
    match Keyed::new(&text, names)?.filter(|table| table.is_convincing(names.len())) {
        Some(table) => assign_labels(&table, names.len()).map(Found::ByName),
        None => label_lines(&text, names.len()).map(Found::InOrder),
    }
}

fn open_file(path: &Path, options: &OpenOptions) -> Result<Opened, Error> {
    let magic = read_magic(path)?;
    let name = composed(&path.file_name().unwrap_or_default().to_string_lossy());
    let in_order = |labels: Option<Labels>| labels.map_or(Found::Nothing, Found::InOrder);
    let mut files = vec![path.to_owned()];
    let (items, own) = if magic.starts_with(b"PK") || extension(&name) == "npz" {
        let file = read_npz(path)?;
        (Items::new(Source::Npz(file.arrays), file.names), file.labels.map(in_order))
    } else if idx::is_idx(&magic) {
        let items = idx_items(path, &read_bytes(path)?)?;
        let read = |file: PathBuf| idx::parse_labels(&file, &read_bytes(&file)?, items.len());
        let beside = idx::labels_beside(path);
        files.extend(beside.clone());
        let labels = beside.map(read).transpose();
        (items, labels.map(in_order))
    } else {
        let is_picture = has_picture_extension(&name) || image::guess_format(&magic).is_ok();
        if magic.starts_with(npy::MAGIC) {
            let cause = "is a single array, not a data set; keypoints go in an .npz with offsets, \
                         xy and descriptors";
            return Err(Error::in_file(path, cause));
        }
        if !is_picture && options.format.is_none() {
            let cause =
                format!("is not a folder, an image, an IDX file or an .npz; {FORMAT_ADVICE}");
            return Err(Error::in_file(path, cause));
        }
        let file = Entry { name, path: path.to_owned() };
        (file_items(&[&file], options.format.filter(|_| !is_picture)), Ok(Found::Nothing))
    };
    let found = match &options.labels {
        Some(labels) => labels_by_name_or_order(labels, items.names()),
        None => own,
    };
    Ok(Opened { items, found, files })
}
