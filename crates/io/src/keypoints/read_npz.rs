//! Reading the keypoint `.npz`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use setkern_geometry::{Constellation, Keypoint};
use zip::{CompressionMethod, ZipArchive};

use super::find_degrees;
use crate::error::{listed, quoted};
use crate::labels::labels_from_array;
use crate::names::composed;
use crate::npy::Array;
use crate::{Error, Labels, limits};

/// All the sets of one file, with consistent shapes. Their values are checked set by set.
pub(crate) struct KeypointArrays {
    path: PathBuf,
    offsets: Vec<usize>,
    xy: Vec<f64>,
    angle: Option<Vec<f64>>,
    scale: Option<Vec<f64>>,
    image_size: Option<Vec<f64>>,
    descriptors: Vec<f32>,
    dim: usize,
    pub(crate) features: Option<String>,
}

impl KeypointArrays {
    pub(crate) fn set(&self, index: usize, name: &str) -> Result<Constellation, Error> {
        let (start, end) = (self.offsets[index], self.offsets[index + 1]);
        let place = place_of(&self.path, index, name);
        limits::check(&place, "points in a set", (end - start) as u64, limits::POINTS_PER_SET)?;
        let keypoint = |p: usize| {
            let point = Keypoint::new(self.xy[2 * p], self.xy[2 * p + 1]);
            let point = self.angle.as_ref().map_or(point, |angle| point.with_angle(angle[p]));
            self.scale.as_ref().map_or(point, |scale| point.with_scale(scale[p]))
        };
        let descriptors = self.descriptors[start * self.dim..end * self.dim].to_vec();
        let set = Constellation::new((start..end).map(keypoint).collect(), descriptors, self.dim);
        let set =
            match self.image_size.as_ref().map(|sizes| [sizes[2 * index], sizes[2 * index + 1]]) {
                None | Some([0.0, 0.0]) => set,
                Some([width, height]) => set.and_then(|set| set.with_image_size(width, height)),
            };
        set.map_err(|cause| Error::invalid(place, cause))
    }
}

fn place_of(path: &Path, index: usize, name: &str) -> String {
    match name == index.to_string() {
        true => format!("{}, set {index}", path.display()),
        false => format!("{}, set {index} ({name})", path.display()),
    }
}

pub(crate) struct Npz {
    pub(crate) arrays: KeypointArrays,
    pub(crate) names: Vec<String>,
    /// Faulty labels do not stop a caller that has no need of them.
    pub(crate) labels: Result<Option<Labels>, Error>,
}

pub(crate) fn read_npz(path: &Path) -> Result<Npz, Error> {
    let mut file = Archive::open(path)?;
    let (points, xy) = {
        let array = file.required("xy")?;
        let [points, 2] = *array.shape() else {
            return Err(array.wrong_shape("points × 2"));
        };
        (points, array.numbers(|v| v)?)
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
    let path = path.to_owned();
    let arrays =
        KeypointArrays { path, offsets, xy, angle, scale, image_size, descriptors, dim, features };
    Ok(Npz { arrays, names, labels })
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
            offsets[at]
        );
        return Err(Error::in_file(path, cause));
    }
    Ok(offsets.into_iter().map(|offset| offset as usize).collect())
}

fn read_labels(file: &mut Archive, sets: usize) -> Result<Option<Labels>, Error> {
    let classes = file.optional("classes")?.map(Array::strings).transpose()?;
    file.optional("labels")?.map(|array| labels_from_array(array, sets, classes)).transpose()
}

struct Archive<'a> {
    path: &'a Path,
    size: u64,
    zip: ZipArchive<BufReader<File>>,
}

impl<'a> Archive<'a> {
    fn open(path: &'a Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(Error::reading(path))?;
        let size = file.metadata().map_err(Error::reading(path))?.len();
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|cause| {
            Error::in_file(path, format_args!("is not a whole .npz archive ({cause})"))
        })?;
        Ok(Self { path, size, zip })
    }

    fn optional(&mut self, name: &str) -> Result<Option<Array<impl Read>>, Error> {
        let index = self.zip.index_for_name(&format!("{name}.npy"));
        index.map(|index| self.array(index, name)).transpose()
    }

    fn required(&mut self, name: &str) -> Result<Array<impl Read>, Error> {
        let Some(index) = self.zip.index_for_name(&format!("{name}.npy")) else {
            let held = self.zip.file_names().flatten().map(|n| quoted(n.trim_end_matches(".npy")));
            let cause = format!(
                "has no array `{name}`; a keypoint .npz needs offsets, xy and descriptors, and \
                 this one holds [{}]. If it is a zip of images, unpack it",
                listed(&held.collect::<Vec<_>>())
            );
            return Err(Error::in_file(self.path, cause));
        };
        self.array(index, name)
    }

    /// An optional array of the given shape. A vector serves as a single column.
    fn shaped(&mut self, name: &str, shape: [usize; 2]) -> Result<Option<Array<impl Read>>, Error> {
        let plain = if shape[1] == 1 { &shape[..1] } else { &shape[..] };
        match self.optional(name)? {
            Some(array) if array.shape() != shape && array.shape() != plain => {
                Err(array.wrong_shape(format_args!("{plain:?}")))
            }
            array => Ok(array),
        }
    }

    fn array(&mut self, index: usize, name: &str) -> Result<Array<impl Read + use<'_>>, Error> {
        let place = format!("{}, array `{name}`", self.path.display());
        let entry = self.zip.by_index(index).map_err(|cause| Error::invalid(&place, cause))?;
        let is_stored = entry.compression() == CompressionMethod::Stored;
        let ratio = if is_stored { 1 } else { limits::DEFLATE_RATIO };
        let size = entry.size().min(entry.compressed_size().min(self.size).saturating_mul(ratio));
        Array::open(place, entry, size)
    }
}
