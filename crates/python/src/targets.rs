//! The items' classes, as Python gives them.

use pyo3::prelude::*;
use setkern::eval::Labels;
use setkern::eval::classifier::labels_from;
use setkern::io;

use crate::failure::Fallible;

/// Class names, and each item's indices into them.
#[derive(FromPyObject)]
pub struct Targets {
    pub names: Vec<String>,
    pub per_item: Vec<Vec<usize>>,
    multi_label: bool,
}

impl Targets {
    /// With the classes in the given order.
    pub fn labels(&self) -> Fallible<Labels> {
        Ok(if self.multi_label {
            Labels::multi(self.names.clone(), self.per_item.clone())?
        } else {
            Labels::single(self.names.clone(), &self.per_item.concat())?
        })
    }

    /// As the readers of data sets would give them.
    pub fn as_read(&self) -> Fallible<io::Labels> {
        let labels = self.labels()?;
        let tags = |item| labels.of(item).iter().map(|&class| self.names[class].as_str());
        let read = io::Labels::from_tags((0..labels.len()).map(tags));
        Ok(if self.multi_label { read.aligned_to(&self.names) } else { read })
    }

    /// With the classes in the order that the binary would give them.
    pub fn labels_as_read(&self) -> Fallible<Labels> {
        if self.multi_label { self.labels() } else { Ok(labels_from(&self.as_read()?)?) }
    }
}
