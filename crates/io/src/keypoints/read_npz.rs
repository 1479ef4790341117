//! Reading the keypoint `.npz`.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::arrays::{EdgeArrays, KeypointArrays, place_of};
use super::find_degrees;
use crate::labels::{Place, Properties, labels_from_array};
use crate::names::composed;
use crate::npy::Array;
use crate::npz::NpzReader;
use crate::{Error, Labels, brief, limits};

/// The arrays that describe the items, and so hold neither labels nor targets.
const DESCRIPTIONS: [&str; 11] = [
    "offsets",
    "xy",
    "descriptors",
    "angle",
    "scale",
    "image_size",
    "names",
    "classes",
    "features",
    "edges",
    "edge_labels",
];

pub(crate) struct Npz {
    pub(crate) arrays: KeypointArrays,
    pub(crate) edges: Option<EdgeArrays>,
    pub(crate) names: Vec<String>,
    /// Faulty labels do not stop a caller that has no need of them.
    pub(crate) labels: Result<Option<Labels>, Error>,
    /// The arrays with a value for each set, if one is to be picked.
    pub(crate) properties: Properties,
    pub(crate) warnings: Vec<String>,
}

pub(crate) fn read_npz(path: &Path, with_properties: bool) -> Result<Npz, Error> {
    let mut file = NpzReader::open(path)?;
    let (points, axes, xy) = {
        let array = file.required("xy")?;
        let [points, axes @ (2 | 3)] = *array.shape() else {
            return Err(array.wrong_shape("points × 2, or points × 3"));
        };
        (points, axes, array.numbers(|v| v)?)
    };
    let offsets = read_offsets(path, file.required("offsets")?, points)?;
    let sets = offsets.len() - 1;
    let (dim, descriptors) = {
        let array = file.required("descriptors")?;
        let dim = match *array.shape() {
            [rows, dim] if rows == points && (dim > 0 || points == 0) => dim,
            _ => {
                return Err(
                    array.wrong_shape(format_args!("a row for each of the {points} points"))
                );
            }
        };
        let what = "values in a descriptor";
        limits::check(path.display(), what, dim as u64, limits::DESCRIPTOR_LENGTH)?;
        (dim, array.numbers(|v| v as f32)?)
    };
    let mut numbers = |name, shape: [usize; 2]| {
        file.shaped(name, shape)?.map(|array| array.numbers(|v| v)).transpose()
    };
    let angle = numbers("angle", [points, 1])?;
    let scale = numbers("scale", [points, 1])?;
    let image_size = numbers("image_size", [sets, 2])?;
    let names: Vec<_> = match file.shaped("names", [sets, 1])? {
        Some(array) => array.strings()?.iter().map(|name| composed(name)).collect(),
        None => (0..sets).map(|index| index.to_string()).collect(),
    };
    if let Some((point, cause)) = find_degrees(angle.iter().flatten().copied()) {
        let set = offsets.partition_point(|&start| start <= point) - 1;
        return Err(Error::invalid(place_of(path, set, &names[set]), cause));
    }
    let labels = read_labels(&mut file, sets);
    // Other programs may keep an array of their own under so common a name.
    let named = file.shaped("features", [1, 1]).ok().flatten();
    let features = named.and_then(|array| array.strings().ok()?.pop());
    let format = features.as_ref().and_then(|name| name.parse().ok());
    let features = features.filter(|_| format.is_none());
    let properties = if with_properties {
        read_properties(path, &mut file, sets)
    } else {
        Properties::default()
    };
    let mut warnings = Vec::new();
    let ends = read_edges(&mut file, axes).unwrap_or_else(|error| {
        warnings.push(format!("the edges are not used: {error}"));
        None
    });
    let path = path.to_owned();
    let arrays = KeypointArrays {
        path,
        offsets,
        axes,
        xy,
        angle,
        scale,
        image_size,
        descriptors,
        dim,
        features,
        format,
    };
    let edges = match ends {
        Some(ends) => {
            let labels =
                file.shaped("edge_labels", [ends.len(), 1])?.map(Array::strings).transpose()?;
            Some(EdgeArrays::new(&arrays, ends, labels, &mut warnings))
        }
        None => None,
    };
    Ok(Npz { arrays, edges, names, labels, properties, warnings })
}

/// An error says why an array called `edges`, which other programs may have a use for, is not ours.
fn read_edges(file: &mut NpzReader, axes: usize) -> Result<Option<Vec<[f64; 2]>>, Error> {
    let Some(array) = file.optional("edges")? else {
        return Ok(None);
    };
    let place = array.place().to_owned();
    if axes == 3 {
        return Err(Error::invalid(place, "points in space are compared by their positions"));
    }
    if !matches!(array.shape(), [_, 2] | [0]) {
        return Err(array.wrong_shape("edges × 2"));
    }
    let ends = array.numbers(|v| v)?;
    if let Some(at) = ends.iter().position(|end| end.fract() != 0.0) {
        return Err(Error::invalid(place, format_args!("row {} is not two whole numbers", at / 2)));
    }
    Ok(Some(ends.as_chunks().0.to_vec()))
}

fn read_properties(path: &Path, file: &mut NpzReader, sets: usize) -> Properties {
    let mut properties = Properties::default();
    let path = Arc::from(path);
    for name in file.names().iter().filter(|name| !DESCRIPTIONS.contains(&name.as_str())) {
        let values =
            file.shaped(name, [sets, 1]).ok().flatten().and_then(|array| array.strings().ok());
        for (set, value) in values.into_iter().flatten().enumerate() {
            properties.push(name, set, Place::whole(&path), value);
        }
    }
    properties
}

fn read_offsets(path: &Path, array: Array<impl Read>, points: usize) -> Result<Vec<usize>, Error> {
    let [len @ (2..)] = *array.shape() else {
        return Err(array.wrong_shape("a vector with one entry more than there are sets"));
    };
    limits::check(path.display(), "items", len as u64 - 1, limits::ITEMS)?;
    let offsets = array.numbers(|v| v)?;
    let is_wrong = |&at: &usize| match at {
        0 => offsets[0] != 0.0,
        _ if at == len - 1 && offsets[at] != points as f64 => true,
        _ => offsets[at].fract() != 0.0 || offsets[at] < offsets[at - 1],
    };
    if let Some(at) = (0..len).find(is_wrong) {
        let cause = format!(
            "offsets[{at}] is {}, but offsets must be whole numbers that start at 0, never fall, \
             and end at {points}, the number of rows of xy",
            brief(offsets[at])
        );
        return Err(Error::in_file(path, cause));
    }
    Ok(offsets.into_iter().map(|offset| offset as usize).collect())
}

fn read_labels(file: &mut NpzReader, sets: usize) -> Result<Option<Labels>, Error> {
    let classes = file.optional("classes")?.map(Array::strings).transpose()?;
    file.optional("labels")?.map(|array| labels_from_array(array, sets, classes)).transpose()
}
