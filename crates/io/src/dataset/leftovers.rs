//! Files of a folder that may be data but are not among its items.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::ItemKind;
use crate::folder::{Entry, is_document};
use crate::names::{Structure, extension};

/// Formats that are not read.
const PICTURES: [&str; 30] = [
    "tga", "psd", "xcf", "ico", "pcx", "exr", "hdr", "pfm", "dds", "qoi", "sgi", "ras", "j2k",
    "jpx", "dng", "cr2", "cr3", "nef", "arw", "orf", "raf", "rw2", "raw", "dcm", "nii", "fits",
    "czi", "nd2", "lsm", "svs",
];
const GRAPHS: [&str; 7] = ["gml", "gexf", "gxl", "dot", "net", "edgelist", "adjlist"];
const MOLECULES: [&str; 7] = ["mol", "mol2", "sdf", "pdb", "cif", "cml", "smi"];
/// What setkern itself may have written there.
const OUTPUTS: [&str; 6] = ["model", "fit", "shard", "checkpoint", "libsvm", "svg"];

/// What to do with a file of a known format that is not read.
pub(super) fn conversion(name: &str) -> Option<&'static str> {
    let extension = extension(name.strip_suffix(".gz").unwrap_or(name));
    let advice = [
        (&PICTURES[..], "convert them to PNG or TIFF"),
        (&GRAPHS, "convert them to GraphML"),
        (&MOLECULES, "convert them to XYZ"),
    ];
    advice.iter().find(|(all, _)| all.contains(&extension.as_str())).map(|(_, advice)| *advice)
}

/// A warning for each extension among the `files` that were not `read`.
///
/// A file of an unknown format counts if it is in a class folder or among the items, unless it is
/// a document or the companion of an item, as `a.sift` is of `a.jpg`.
pub(super) fn warnings(
    root: &Path,
    files: &[Entry],
    read: &[PathBuf],
    kind: ItemKind,
) -> Vec<String> {
    let read: HashSet<_> = read.iter().collect();
    let (items, others): (Vec<_>, Vec<_>) = files.iter().partition(|f| read.contains(&f.path));
    // Keypoint files may have several extensions, as `a.jpg.hesaff.sift` has.
    let depth = if kind == ItemKind::Keypoints { usize::MAX } else { 1 };
    let own: HashSet<_> = items.iter().flat_map(|item| stems(&item.name).take(depth)).collect();
    let is_flat = items.iter().filter(|item| !item.name.contains('/')).count() > 1;
    let could_be_an_item = |name: &str| match extension(name).as_str() {
        _ if stems(name).chain([name]).any(|stem| own.contains(stem))
            || !is_flat && !name.contains('/') =>
        {
            false
        }
        "xml" => kind == ItemKind::Graphs,
        "txt" if kind != ItemKind::Keypoints => false,
        // A folder of images has its own warning for these.
        _ if kind == ItemKind::Pictures && Structure::of(name).is_some() => false,
        other => !OUTPUTS.contains(&other) && !is_document(name),
    };
    let mut groups = BTreeMap::new();
    for Entry { name, .. } in others {
        if conversion(name).is_some() && kind == ItemKind::Pictures || could_be_an_item(name) {
            groups.entry(extension(name)).or_insert((name, 0)).1 += 1;
        }
    }
    let renaming = match kind {
        ItemKind::Pictures => "if they are images, convert them or give them their extension",
        ItemKind::Graphs => "if they are GraphML, end their names in .graphml",
        ItemKind::Molecules => "if they are XYZ, end their names in .xyz",
        ItemKind::Keypoints => "if they hold keypoints, give them the extension of the others",
    };
    let describe = |(extension, (first, count)): (String, (&String, usize))| {
        let files = match count {
            1 => format!("{first} is"),
            _ if extension.is_empty() => format!("{count} files such as {first} are"),
            _ => format!("{count} .{extension} files such as {first} are"),
        };
        let advice = conversion(first).unwrap_or(renaming);
        format!("{}: {files} left out; {advice}", root.display())
    };
    const MOST: usize = 5;
    let mut groups = Vec::from_iter(groups);
    let rest: usize = groups.drain(groups.len().min(MOST)..).map(|(_, (_, count))| count).sum();
    let more = format!("{}: {rest} files of yet other kinds are left out", root.display());
    groups.into_iter().map(describe).chain((rest > 0).then_some(more)).collect()
}

/// A name up to each dot after its folders, the longest first.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    let start = name.rfind('/').map_or(0, |slash| slash + 1);
    name[start..].rmatch_indices('.').map(move |(dot, _)| &name[..start + dot])
}
