//! Classes from the names of folders, and the folders that are no classes.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::error::listed;
use crate::labels::Assignment;

const TRAINING: [&str; 3] = ["train", "training", "trainval"];
const TESTING: [&str; 9] =
    ["test", "testing", "val", "valid", "validation", "dev", "eval", "evaluation", "holdout"];
/// These may stand beside the word for a split, as in `train_set` or `seg_test`.
const FILLERS: [&str; 7] = ["set", "data", "images", "img", "imgs", "split", "seg"];
const IMAGES: [&str; 4] = ["images", "img", "imgs", "jpegimages"];
const MASKS: [&str; 7] =
    ["masks", "mask", "labels", "annotations", "segmentations", "segmentationclass", "groundtruth"];

/// The class of each of `names`, unless none is in a folder. `folders` are those inside `root`.
pub(super) fn classes(
    root: &Path,
    names: &[String],
    folders: &[String],
) -> Option<Assignment<Vec<String>>> {
    let mut classes: Vec<_> = names.iter().map(|name| folder(name, 0)).collect();
    let used: BTreeSet<_> = classes.iter().flatten().copied().collect();
    let first = used.first()?;
    let mut warnings = Vec::new();
    let empty: Vec<_> = folders.iter().filter(|folder| !used.contains(folder.as_str())).collect();
    if !empty.is_empty() {
        warnings.push(format!("folders without items are not classes: {}", listed(&empty)));
    }
    let nested = names.iter().find(|name| folder(name, 1).is_some());
    let below = |folder: &str| root.join(folder).display().to_string();
    // What all folders start with, as in `cars_train` and `cars_test`, tells nothing.
    let mut starts = first.rmatch_indices(['_', '-', ' ']).map(|(at, _)| &first[..=at]);
    let shared = starts.find(|start| used.iter().all(|name| name.starts_with(start))).unwrap_or("");
    let is_one_of = |name: &str, words: &[&str]| is_one_of(&name[shared.len()..], words);
    let named = |words: &[&str]| used.iter().copied().find(|name| is_one_of(name, words));
    if let Some((train, test)) = named(&TRAINING).zip(named(&TESTING)) {
        let is_split = |name: &&str| is_one_of(name, &TRAINING) || is_one_of(name, &TESTING);
        let inner: Vec<_> = names.iter().map(|name| folder(name, 1)).collect();
        let of = |split| {
            let own = classes.iter().zip(&inner).filter(move |(outer, _)| **outer == Some(split));
            own.map(|(_, inner)| inner).collect::<HashSet<_>>()
        };
        let outcome = if used.iter().all(is_split)
            && inner.iter().all(Option::is_some)
            && !of(train).is_disjoint(&of(test))
        {
            classes = inner;
            "so their items are pooled, with the folders inside them as classes"
        } else {
            "but are read as classes"
        };
        warnings.push(format!(
            "{train} and {test} look like a split of the data, {outcome}; to keep the split, give \
             {} as the data, and to eval --test {}",
            below(train),
            below(test)
        ));
    } else if let Some((images, masks)) = named(&IMAGES).zip(named(&MASKS)) {
        warnings.push(format!(
            "{images} and {masks} are read as classes; to leave out {masks}, give {} as the data",
            below(images)
        ));
    } else if let Some(name) = nested {
        let advice = match used.len() {
            1 => format!("; for the folders inside it, give {} as the data", below(first)),
            _ => String::new(),
        };
        warnings.push(format!(
            "the class of {name} and others like it is the outermost folder{advice}"
        ));
    }
    let tags = classes.iter().map(|class| class.map(|class| vec![class.to_owned()])).collect();
    Some(Assignment { warnings, ..Assignment::new(root, tags) })
}

/// The folder at `depth` in a file's name, counted from the outermost.
fn folder(name: &str, depth: usize) -> Option<&str> {
    name.rsplit_once('/')?.0.split('/').nth(depth)
}

/// Whether a name is one of `words`, apart from case, numbers, punctuation and fillers.
fn is_one_of(name: &str, words: &[&str]) -> bool {
    let letters: String = name.to_lowercase().chars().filter(|c| c.is_alphabetic()).collect();
    let is_filler = |rest: &str| rest.is_empty() || FILLERS.contains(&rest);
    words.iter().any(|word| {
        [letters.strip_prefix(word), letters.strip_suffix(word)]
            .into_iter()
            .flatten()
            .any(is_filler)
    })
}
