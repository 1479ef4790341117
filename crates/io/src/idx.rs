//! MNIST's IDX files: `0, 0, type, rank`, a big-endian size for each axis, then the values.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::{Error, Labels, Picture, limits};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const UNSIGNED_BYTES: u8 = 0x08;

pub(crate) fn is_idx(magic: &[u8]) -> bool {
    magic.starts_with(&GZIP_MAGIC) || matches!(magic, [0, 0, 0x08..=0x0E, 1..=4, ..])
}

pub(crate) struct IdxImages {
    pub(crate) len: usize,
    height: usize,
    width: usize,
    channels: usize,
    pixels: Vec<u8>,
}

impl IdxImages {
    pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let (shape, pixels) = parse(path, bytes)?;
        let (len, height, width, channels) = match shape[..] {
            _ if pixels.is_empty() => return Err(Error::in_file(path, "holds no images")),
            [len, height, width] => (len, height, width, 1),
            [len, height, width, channels @ (1 | 3)] => (len, height, width, channels),
            [_] => {
                let cause = "holds labels; give the image file, and its labels are found beside it";
                return Err(Error::in_file(path, cause));
            }
            _ => {
                let cause = format!("has shape {shape:?}, not images × rows × columns");
                return Err(Error::in_file(path, cause));
            }
        };
        limits::check(path.display(), "pixels", (width * height) as u64, limits::IMAGE_PIXELS)?;
        Ok(Self { len, height, width, channels, pixels })
    }

    pub(crate) fn picture(&self, index: usize) -> Result<Picture, Error> {
        let size = self.width * self.height * self.channels;
        let pixels = self.pixels[index * size..][..size].to_vec();
        Picture::new(self.width, self.height, self.channels, pixels)
    }
}

pub(crate) fn parse_labels(path: &Path, bytes: &[u8], items: usize) -> Result<Labels, Error> {
    let (shape, values) = parse(path, bytes)?;
    if shape != [items] {
        let cause = format!("has shape {shape:?}, but {items} images need {items} labels");
        return Err(Error::in_file(path, cause));
    }
    Ok(Labels::from_names(values.iter().map(u8::to_string)))
}

/// `train-labels-idx1-ubyte` for `train-images-idx3-ubyte`, gzipped or not.
pub(crate) fn labels_beside(images: &Path) -> Option<PathBuf> {
    let name = images.file_name()?.to_str()?;
    let plain = name.strip_suffix(".gz").unwrap_or(name);
    let labels = plain.replace("images", "labels").replace("idx3", "idx1").replace("idx4", "idx1");
    if labels == plain {
        return None;
    }
    let spellings = [labels.replace(".idx", "-idx"), labels.replace("-idx", ".idx")];
    let names = [labels].into_iter().chain(spellings).flat_map(|name| [name.clone(), name + ".gz"]);
    names.map(|name| images.with_file_name(name)).find(|path| path.is_file())
}

fn parse(path: &Path, bytes: &[u8]) -> Result<(Vec<usize>, Vec<u8>), Error> {
    let (mut reader, capacity): (Box<dyn Read>, u64) = match bytes.starts_with(&GZIP_MAGIC) {
        true => (Box::new(MultiGzDecoder::new(bytes)), bytes.len() as u64 * limits::DEFLATE_RATIO),
        false => (Box::new(bytes), bytes.len() as u64),
    };
    let damaged = |error: io::Error| match error.kind() {
        ErrorKind::UnexpectedEof => Error::in_file(path, "is truncated; copy or download it again"),
        _ => Error::in_file(path, format_args!("is damaged ({error}); copy or download it again")),
    };
    let mut word = || {
        let mut word = [0; 4];
        reader.read_exact(&mut word).map(|()| word).map_err(damaged)
    };
    let rank = match word()? {
        [0, 0, UNSIGNED_BYTES, rank @ 1..=4] => rank,
        [0, 0, 0x09..=0x0E, 1..=4] => {
            return Err(Error::in_file(path, "is an IDX file of another type than unsigned bytes"));
        }
        _ => {
            return Err(Error::in_file(path, "is not an IDX file; if it is an archive, unpack it"));
        }
    };
    let shape = (0..rank).map(|_| Ok(u32::from_be_bytes(word()?) as usize));
    let shape = shape.collect::<Result<Vec<_>, Error>>()?;
    let count = shape.iter().fold(1u64, |count, &n| count.saturating_mul(n as u64));
    let mismatch = |than: &str| {
        let cause = format!(
            "its header promises shape {shape:?}, {count} bytes, which is {than} than the file \
             holds; it is truncated or damaged"
        );
        Error::in_file(path, cause)
    };
    limits::check(path.display(), "values", count, limits::ARRAY_VALUES)?;
    limits::check(path.display(), "items", shape[0] as u64, limits::ITEMS)?;
    if count > capacity {
        return Err(mismatch("more"));
    }
    let mut values = limits::reserve(path.display(), count + 1)?;
    // Reading to the very end makes gzip verify its checksum.
    reader.take(count + 1).read_to_end(&mut values).map_err(damaged)?;
    if values.len() as u64 != count {
        return Err(mismatch(if (values.len() as u64) < count { "more" } else { "less" }));
    }
    Ok((shape, values))
}
