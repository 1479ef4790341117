//! Finding the item that a table's entry means, in time linear in the length of the entry.

use std::collections::HashMap;
use std::iter::successors;

use crate::names::{as_typed, composed, has_picture_extension};

#[derive(Clone, Copy, Default)]
pub(crate) enum Lookup {
    Found(usize),
    #[default]
    Missing,
    Ambiguous(usize, usize),
}

impl Lookup {
    fn add(&mut self, item: usize) {
        *self = match *self {
            Self::Missing => Self::Found(item),
            Self::Found(first) => Self::Ambiguous(first, item),
            several => several,
        };
    }

    fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if let Self::Missing = self { other() } else { self }
    }
}

/// Finds items by the names that people write for them: with `\`, with more or fewer leading
/// folders, in another case, or without the extension.
#[derive(Default)]
pub(crate) struct NameIndex {
    exact: HashMap<String, Lookup>,
    files: Tails,
    stems: Tails,
    /// Files that may have been made from pictures, without their last extension.
    derived: Tails,
    /// The same without further extensions.
    bare: Tails,
}

impl NameIndex {
    pub(crate) fn new(names: &[String]) -> Self {
        let mut index = Self::default();
        for (item, name) in names.iter().enumerate() {
            let name = portable(name);
            let (file, folders) = split(&name);
            index.files.add(&file, &folders, item);
            index.stems.add(stem(&file), &folders, item);
            if !has_picture_extension(&file) {
                index.derived.add(stem(&file), &folders, item);
                for bare in successors(shorter(stem(&file)), |name| shorter(name)).take(4) {
                    index.bare.add(bare, &folders, item);
                }
            }
            index.exact.entry(name).or_default().add(item);
        }
        index
    }

    pub(crate) fn find(&self, entry: &str) -> Lookup {
        let entry = portable(entry);
        if let Some(&found) = self.exact.get(&entry) {
            return found;
        }
        let (file, folders) = split(&entry);
        // A table made for `a.jpg` also serves its keypoints in `a.key` or `a.jpg.hesaff.sift`.
        let of_picture = |tails: &Tails| match has_picture_extension(&file) {
            true => tails.find(stem(&file), &folders),
            false => Lookup::Missing,
        };
        (self.files.find(&file, &folders))
            .or_else(|| self.stems.find(&file, &folders))
            .or_else(|| self.bare.find(&file, &folders))
            .or_else(|| of_picture(&self.derived))
            .or_else(|| of_picture(&self.bare))
    }
}

/// A tree of paths read from their ends: a file, its folder, that one's folder, and so on.
#[derive(Default)]
struct Tails {
    /// Each node's index, by its parent's and its own name.
    children: HashMap<(Option<usize>, String), usize>,
    nodes: Vec<Tail>,
}

#[derive(Default)]
struct Tail {
    /// The items whose paths end with this.
    longer: Lookup,
    /// The items whose paths are just this.
    whole: Lookup,
}

impl Tails {
    fn add(&mut self, file: &str, folders: &[String], item: usize) {
        let mut parent = None;
        for (depth, part) in parts(file, folders).enumerate() {
            let node = *self.children.entry((parent, part.to_owned())).or_insert_with(|| {
                self.nodes.push(Tail::default());
                self.nodes.len() - 1
            });
            self.nodes[node].longer.add(item);
            if depth == folders.len() {
                self.nodes[node].whole.add(item);
            }
            parent = Some(node);
        }
    }

    /// The items whose paths end with this one, or else the longest that it ends with.
    fn find(&self, file: &str, folders: &[String]) -> Lookup {
        let mut parent = None;
        let mut found = Lookup::Missing;
        for part in parts(file, folders) {
            let Some(&node) = self.children.get(&(parent, part.to_owned())) else { return found };
            found = self.nodes[node].whole.or_else(|| found);
            parent = Some(node);
        }
        parent.map_or(found, |node| self.nodes[node].longer)
    }
}

fn parts<'a>(file: &'a str, folders: &'a [String]) -> impl Iterator<Item = &'a str> {
    [file].into_iter().chain(folders.iter().map(String::as_str))
}

fn portable(name: &str) -> String {
    let name = composed(&as_typed(name));
    let parts: Vec<_> =
        name.split(['/', '\\']).filter(|p| !matches!(*p, "" | "." | "..")).collect();
    parts.join("/")
}

/// The file and its folders, innermost first, in lower case.
fn split(name: &str) -> (String, Vec<String>) {
    let mut parts = name.rsplit('/').map(str::to_lowercase);
    (parts.next().unwrap_or_default(), parts.collect())
}

fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

/// Without one more extension. What starts with a digit, as in `cat.12`, is part of the name.
fn shorter(file: &str) -> Option<&str> {
    let (stem, extension) = file.rsplit_once('.')?;
    extension.starts_with(char::is_alphabetic).then_some(stem)
}
