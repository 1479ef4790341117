//! Items joined to their labels or targets.

mod class_folders;
mod labelling;
mod leftovers;
mod opening;
mod options;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use options::OpenOptions;

use crate::error::listed;
use crate::labels::{Assignment, SKIP_ADVICE};
use crate::{Error, Items, Labels, idx};
use labelling::Found;
use opening::{Opened, idx_items};

/// Items, with their labels or targets if they have any.
///
/// ```
/// use setkern_io::{Dataset, OpenOptions};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("gases.xyz");
/// std::fs::write(&path, "1\nboils=4.2\nHe 0 0 0\n2\nboils=77.4\nN 0 0 0\nN 1.1 0 0\n")?;
///
/// let data = Dataset::open(&path, &OpenOptions::default().with_regress(true))?;
/// assert_eq!(data.items.molecule(1)?.len(), 2);
/// assert_eq!(data.targets.unwrap(), [4.2, 77.4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Opening fails if the data cannot be read, is in no known format or exceeds the
/// [`limits`](crate::limits), or if its labels do not fit its items. The error names the file.
/// [`open`](Self::open) says what is read at once, and at what cost.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Dataset {
    /// The pictures, keypoint sets, graphs or molecules.
    pub items: Items,
    /// Labels for all of the items, in the same order.
    pub labels: Option<Labels>,
    /// A finite number for each item, if [`OpenOptions::regress`] asked for them.
    pub targets: Option<Vec<f64>>,
    /// The column or key that the targets came from, if they have one.
    pub target_name: Option<String>,
    /// What was skipped or looked doubtful, for the user to read.
    pub warnings: Vec<String>,
    path: PathBuf,
    files: Arc<[PathBuf]>,
    /// What [`OpenOptions::target`] could name in the data's own files.
    keys: Arc<[String]>,
}

impl Dataset {
    /// Opens a folder of images, keypoint text, GraphML or XYZ files, one such file, a TUDataset
    /// folder, an IDX image file or a keypoint `.npz`.
    ///
    /// Labels come from [`OpenOptions::labels`], else from a folder's `labels.csv`, else from its
    /// class folders, else from the data's own files; there may be none. Images and keypoint text
    /// are only listed here: [`Items::scan`] finds the unreadable ones. The other formats are read
    /// whole, in time linear in their size.
    pub fn open(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let Opened { items, bad, mut clues, mut files, warnings } = opening::open(path, options)?;
        if !bad.is_empty() && !options.skip_bad {
            return Err(Error::BadItems(bad));
        }
        files.extend(options.labels.as_ref().or(clues.table.as_ref()).cloned());
        let keys = clues.properties.names().map(str::to_owned).collect();
        let mut data = Self { warnings, files: files.into(), keys, ..Self::bare(path, items) };
        data.warnings.extend(bad.iter().map(|bad| format!("skipped: {}", bad.error)));

        let mut found = clues.follow(path, options);
        if !bad.is_empty() {
            let is_good = |item: &usize| bad.binary_search_by_key(item, |bad| bad.index).is_err();
            let good: Vec<_> = (0..clues.names.len()).filter(is_good).collect();
            found = found.and_then(|found| found.select(&good));
        }
        match found.and_then(|found| data.settle(found, options)) {
            Err(error) if options.labels_optional => {
                let what = if options.regress { "targets" } else { "labels" };
                let cause = error.to_string();
                let cause = cause.trim_end_matches(SKIP_ADVICE);
                data.warnings.push(format!("the {what} are not used: {cause}"));
            }
            settled => settled?,
        }
        data.warnings.extend(data.labels.iter().flat_map(Labels::doubts));
        Ok(data)
    }

    /// Opens the content of an IDX image file and of its label file, gzipped or not.
    pub fn from_idx_bytes(images: &[u8], labels: Option<&[u8]>) -> Result<Self, Error> {
        let path = Path::new("IDX images");
        let items = idx_items(path, images)?;
        let parse = |bytes| idx::parse_labels(Path::new("IDX labels"), bytes, items.len());
        Ok(Self { labels: labels.map(parse).transpose()?, ..Self::bare(path, items) })
    }

    /// Every file that the data set's items and labels come from, so that a program can keep its
    /// output from replacing one. The files of items that were skipped or deselected are included.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The labels, for training a classifier. It is an error, which says what to do, if there are
    /// none or they fail [`Labels::check_classes`].
    pub fn classes(&self) -> Result<&Labels, Error> {
        if let Some(labels) = &self.labels {
            return labels.check_classes(&self.path).map(|()| labels);
        }
        let advice = match &self.keys[..] {
            [] => "put its files in class folders, or give a labels.csv or --labels".into(),
            keys => {
                format!("give --labels, or name one of its keys with --target: {}", listed(keys))
            }
        };
        let cause = format!("has no labels; {advice}. For numeric targets, add --regress");
        Err(Error::in_file(&self.path, cause))
    }

    /// The given items with their labels or targets, in the given order.
    pub fn select(&self, indices: &[usize]) -> Result<Self, Error> {
        let select = |targets: &Vec<f64>| {
            let len = targets.len();
            let own = |&index: &usize| {
                targets.get(index).copied().ok_or(Error::NoSuchItem { index, len })
            };
            indices.iter().map(own).collect()
        };
        Ok(Self {
            items: self.items.select(indices)?,
            labels: self.labels.as_ref().map(|labels| labels.select(indices)).transpose()?,
            targets: self.targets.as_ref().map(select).transpose()?,
            target_name: self.target_name.clone(),
            warnings: self.warnings.clone(),
            path: self.path.clone(),
            files: Arc::clone(&self.files),
            keys: Arc::clone(&self.keys),
        })
    }

    fn bare(path: &Path, items: Items) -> Self {
        Self {
            items,
            labels: None,
            targets: None,
            target_name: None,
            warnings: Vec::new(),
            path: path.to_owned(),
            files: Arc::default(),
            keys: Arc::default(),
        }
    }

    /// Takes on what was found, and drops the items that it leaves out if that is allowed.
    fn settle(&mut self, found: Found, options: &OpenOptions) -> Result<(), Error> {
        match found {
            Found::Nothing if options.regress && !options.labels_optional => {
                let cause = "has no numeric targets; give a `file,target` table with --labels";
                return Err(Error::in_file(&self.path, cause));
            }
            Found::Nothing => {}
            Found::InOrder(labels) => self.labels = Some(labels),
            Found::Classes(mut assignment) => {
                let declared = std::mem::take(&mut assignment.declared);
                let tags = self.keep(assignment, "label", options)?;
                self.labels = Some(Labels::with_classes(&tags, &declared));
            }
            Found::Targets(assignment) => {
                self.target_name.clone_from(&assignment.key);
                self.targets = Some(self.keep(assignment, "target", options)?);
            }
        }
        Ok(())
    }

    fn keep<T>(
        &mut self,
        mut assignment: Assignment<T>,
        what: &str,
        options: &OpenOptions,
    ) -> Result<Vec<T>, Error> {
        if options.labels_optional {
            assignment.orphans.clear();
        }
        let skip_bad = options.skip_bad && !options.labels_optional;
        let (values, kept) =
            assignment.settle(self.items.names(), what, skip_bad, &mut self.warnings)?;
        self.items = self.items.select(&kept)?;
        Ok(values)
    }
}
