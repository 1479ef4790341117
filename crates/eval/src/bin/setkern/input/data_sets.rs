//! The data sets that a command has read, so that a message can say which one is at fault.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use setkern_io::{ItemKind, Items};

use crate::failure::{Failure, Result};

struct Entry {
    path: PathBuf,
    /// Whether its items have numbers for names, which do not lead to a file.
    is_numbered: bool,
    /// The length of its keypoints' descriptors.
    dim: Option<usize>,
}

#[derive(Default)]
pub struct DataSets(RefCell<Vec<Entry>>);

impl DataSets {
    /// Refuses keypoints that no kernel can compare with those entered before.
    pub fn enter(&self, path: &Path, items: &Items, dim: Option<usize>) -> Result<()> {
        let dim = dim.filter(|_| items.kind() == ItemKind::Keypoints);
        for earlier in self.0.borrow().iter() {
            if let Some((own, theirs)) = dim.zip(earlier.dim).filter(|(own, theirs)| own != theirs)
            {
                return Err(Failure::input(format!(
                    "{} has descriptors of {own} values, but {} of {theirs}; extract both in the same way",
                    path.display(),
                    earlier.path.display()
                )));
            }
        }
        let is_numbered = items.names().first().is_some_and(|name| name.parse::<u64>().is_ok());
        self.0.borrow_mut().push(Entry { path: path.to_owned(), is_numbered, dim });
        Ok(())
    }

    /// The same failure, with the file of an item that it names only by number.
    pub fn place(&self, failure: Failure) -> Failure {
        let Failure::Item { number, cause } = &failure else { return failure };
        let entries = self.0.borrow();
        let numbered = entries.iter().filter(|entry| entry.is_numbered);
        match &Vec::from_iter(numbered.map(|entry| entry.path.display().to_string()))[..] {
            [] => failure,
            files => Failure::input(format!("item {number} of {}: {cause}", files.join(" or "))),
        }
    }
}
