//! The largest input that is read. Anything past a limit is refused from its header or its size
//! on disk, with [`Error::TooLarge`].

use std::fmt::Display;

use crate::Error;

/// Pixels in one image: 2²⁸, a square of side 16,384.
pub const IMAGE_PIXELS: u64 = 1 << 28;

/// Bytes of one image's samples, once they are unpacked: 4 GiB.
pub const SAMPLE_BYTES: u64 = 16 * IMAGE_PIXELS;

/// Points in one set, nodes in one graph, or atoms in one molecule.
pub const POINTS_PER_SET: u64 = 1_000_000;

/// Edges in one graph.
pub const EDGES_PER_GRAPH: u64 = 100_000_000;

/// Values in one descriptor, or attributes of one node.
pub const DESCRIPTOR_LENGTH: u64 = 65_536;

/// Items in one IDX or `.npz` file, or in one TUDataset.
pub const ITEMS: u64 = 50_000_000;

/// Values in one `.npy`, `.npz` or IDX array: 2³³, a square matrix of side 92,681.
pub const ARRAY_VALUES: u64 = 1 << 33;

/// Bytes in one image or text file: 4 GiB.
pub const FILE_BYTES: u64 = 1 << 32;

/// Bytes in one GraphML file, whose tree takes several times as much memory: 1 GiB.
pub const GRAPHML_BYTES: u64 = 1 << 30;

/// Keys in one GraphML file.
pub const GRAPHML_KEYS: u64 = 8_192;

/// Node attributes in all the GraphML files of a data set, with those that defaults supply: 2³⁰.
pub const GRAPHML_VALUES: u64 = 1 << 30;

/// Deflate, the compression of gzip and zip, cannot shrink data by more than this factor.
pub(crate) const DEFLATE_RATIO: u64 = 1032;

pub(crate) fn check(
    place: impl Display,
    what: &'static str,
    found: u64,
    limit: u64,
) -> Result<(), Error> {
    if found > limit {
        return Err(Error::TooLarge { place: place.to_string(), what, found, limit });
    }
    Ok(())
}

/// An empty vector with room for `len` values, or an error that states the memory needed.
pub(crate) fn reserve<T>(place: impl Display, len: u64) -> Result<Vec<T>, Error> {
    let mut values = Vec::new();
    if usize::try_from(len).is_ok_and(|len| values.try_reserve_exact(len).is_ok()) {
        return Ok(values);
    }
    let gigabytes = len as f64 * size_of::<T>() as f64 / 1e9;
    let cause =
        format!("needs {gigabytes:.1} GB of memory, which is not available; split the data");
    Err(Error::invalid(place, cause))
}
