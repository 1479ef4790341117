//! What a caller says about a data set.

use std::path::PathBuf;

use crate::{KeypointFormat, PictureOptions};

/// How to open a [`Dataset`](crate::Dataset).
///
/// ```
/// use setkern_io::{Dataset, OpenOptions};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("gases.xyz");
/// std::fs::write(&path, "1\nboils=4.2 mass=4.0\nHe 0 0 0\n1\nboils=27.1 mass=20.2\nNe 0 0 0\n")?;
///
/// let options = OpenOptions::default().with_regress(true).with_target("mass");
/// assert_eq!(Dataset::open(&path, &options)?.targets.unwrap(), [4.0, 20.2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Nothing is checked or read until the data set is opened.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// A label file to use in place of the data's own labels.
    pub labels: Option<PathBuf>,
    /// Read keypoint text files of this format, not images.
    pub format: Option<KeypointFormat>,
    /// Drop and list items without a label and labels without an item, in place of an error. So
    /// too graphs and molecules that cannot be read.
    pub skip_bad: bool,
    /// Keep every item whatever the labels say, as prediction needs. Labels that are faulty or do
    /// not cover all items give a warning and no labels. The same holds for targets.
    pub labels_optional: bool,
    /// Read a number for each item, as [`Dataset::targets`](crate::Dataset::targets), in place of
    /// class labels.
    pub regress: bool,
    /// The table column, XYZ key, GraphML graph key or `.npz` array that holds the targets or the
    /// class labels. It is needed where several could.
    pub target: Option<String>,
    /// The columns of a TUDataset's node attributes, counted from 0, that are x and y. They remain
    /// attributes too.
    pub positions: Option<[usize; 2]>,
    /// How the samples of image files become pixels.
    pub pictures: PictureOptions,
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

    /// Sets [`regress`](Self::regress).
    pub fn with_regress(self, regress: bool) -> Self {
        Self { regress, ..self }
    }

    /// Sets [`target`](Self::target).
    pub fn with_target(self, name: impl Into<String>) -> Self {
        Self { target: Some(name.into()), ..self }
    }

    /// Sets [`positions`](Self::positions).
    pub fn with_positions(self, columns: [usize; 2]) -> Self {
        Self { positions: Some(columns), ..self }
    }

    /// Sets [`pictures`](Self::pictures).
    pub fn with_pictures(self, pictures: PictureOptions) -> Self {
        Self { pictures, ..self }
    }

    /// Whether a column is to be picked, rather than labels read in their usual layouts.
    pub(crate) fn picks_column(&self) -> bool {
        self.regress || self.target.is_some()
    }
}
