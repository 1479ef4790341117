//! Writing the keypoint `.npz`.

use std::io;
use std::path::Path;

use setkern_geometry::Constellation;

use crate::npz::NpzWriter;
use crate::{Error, Labels, npy, write_atomically};

/// Writes sets as a keypoint `.npz`, which `numpy.load` reads without pickle and
/// [`Dataset::open`](crate::Dataset::open) reads back exactly.
///
/// `names` and `labels`, if given, have an entry for each set, and `features` names the descriptor.
/// Equal input gives equal bytes.
pub fn write_keypoints(
    path: impl AsRef<Path>,
    sets: &[Constellation],
    names: Option<&[String]>,
    labels: Option<&Labels>,
    features: Option<&str>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let count = sets.len();
    for (what, len) in [("names", names.map(<[_]>::len)), ("labels", labels.map(Labels::len))] {
        if let Some(len) = len.filter(|&len| len != count) {
            return Err(Error::in_file(path, format_args!("{len} {what} for {count} sets")));
        }
    }
    let Some(dim) = sets.iter().find(|set| !set.is_empty()).or(sets.first()).map(|set| set.dim())
    else {
        return Err(Error::in_file(path, "there are no sets to write"));
    };
    if let Some(at) = sets.iter().position(|set| !set.is_empty() && set.dim() != dim) {
        let cause = format!("set {at} has descriptors of length {}, not {dim}", sets[at].dim());
        return Err(Error::in_file(path, cause));
    }

    let points = sets.iter().map(Constellation::len).sum();
    let keypoints = || sets.iter().flat_map(Constellation::keypoints);
    let ends = sets.iter().scan(0, |end, set| {
        *end += set.len() as i64;
        Some(*end)
    });
    write_atomically(path, |out| {
        let mut file = NpzWriter::new(out);
        npy::write(file.entry("offsets")?, "<i8", &[count + 1], [0].into_iter().chain(ends))?;
        npy::write(file.entry("xy")?, "<f8", &[points, 2], keypoints().flat_map(|k| [k.x, k.y]))?;
        npy::write(file.entry("angle")?, "<f8", &[points], keypoints().map(|k| k.angle))?;
        npy::write(file.entry("scale")?, "<f8", &[points], keypoints().map(|k| k.scale))?;
        let descriptors = sets.iter().flat_map(Constellation::descriptors).copied();
        npy::write(file.entry("descriptors")?, "<f4", &[points, dim], descriptors)?;
        if sets.iter().any(|set| set.image_size().is_some()) {
            let sizes = sets.iter().flat_map(|set| set.image_size().unwrap_or_default());
            npy::write(file.entry("image_size")?, "<f8", &[count, 2], sizes)?;
        }
        if let Some(names) = names {
            npy::write_strings(file.entry("names")?, names)?;
        }
        if let Some(labels) = labels {
            write_labels(&mut file, labels)?;
        }
        if let Some(features) = features {
            npy::write_strings(file.entry("features")?, &[features])?;
        }
        file.finish()
    })
}

/// A vector of integers or strings where that says everything, and otherwise a 0/1 matrix.
fn write_labels(file: &mut NpzWriter, labels: &Labels) -> io::Result<()> {
    let classes = labels.classes();
    let Some(single) = labels.single().filter(|_| !labels.counts().contains(&0)) else {
        let rows = labels.per_item().iter();
        let flags = rows.flat_map(|own| (0..classes.len()).map(|c| u8::from(own.contains(&c))));
        npy::write(file.entry("labels")?, "|u1", &[labels.len(), classes.len()], flags)?;
        return npy::write_strings(file.entry("classes")?, classes);
    };
    let integer = |name: &String| name.parse::<i64>().ok().filter(|n| n.to_string() == *name);
    let sink = file.entry("labels")?;
    match classes.iter().map(integer).collect::<Option<Vec<_>>>() {
        Some(codes) => npy::write(sink, "<i8", &[single.len()], single.iter().map(|&c| codes[c])),
        None => npy::write_strings(sink, &single.iter().map(|&c| &classes[c]).collect::<Vec<_>>()),
    }
}
