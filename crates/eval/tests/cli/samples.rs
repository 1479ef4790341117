//! Inputs: the demo's digits, and arrays as NumPy writes them.

use std::io::{Cursor, Write};
use std::ops::Range;
use std::sync::LazyLock;

use setkern_io::{Dataset, Item, Picture};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::sandbox::Sandbox;

/// The IDX file of 1,000 digits that the binary embeds, quoted for a command line.
pub const DIGITS: &str =
    concat!("'", env!("CARGO_MANIFEST_DIR"), "/src/bin/setkern/digits/images-idx3-ubyte.gz'");

/// Options that make a kernel quick and still tell digits apart.
pub const QUICK: &str = "--features dense-sift --kernel sum --beta 0.3";

/// The `index`-th picture of a digit.
pub fn digit(class: usize, index: usize) -> Picture {
    static ALL: LazyLock<Dataset> =
        LazyLock::new(|| Dataset::open(DIGITS.trim_matches('\''), &Default::default()).unwrap());
    let classes = ALL.labels.as_ref().unwrap().single().unwrap();
    let item = (0..classes.len()).filter(|&item| classes[item] == class).nth(index).unwrap();
    match ALL.items.load(item).unwrap() {
        Item::Picture(picture) => picture,
        Item::Points(_) => unreachable!("an IDX file holds pictures"),
    }
}

impl Sandbox {
    /// A sandbox whose folder `data` has six pictures in each of the classes 0, 1 and 7.
    pub fn with_digits() -> Self {
        let sandbox = Self::new();
        sandbox.put_digits("data", 0..6);
        sandbox
    }

    /// Writes `folder/class/index.png` for the classes 0, 1 and 7.
    pub fn put_digits(&self, folder: &str, indices: Range<usize>) {
        for class in [0, 1, 7] {
            self.put_class(&format!("{folder}/{class}"), class, indices.clone());
        }
    }

    pub fn put_class(&self, folder: &str, class: usize, indices: Range<usize>) {
        for index in indices {
            self.put(&format!("{folder}/{index}.png"), digit(class, index).to_png().unwrap());
        }
    }
}

/// A `.npy` file. `layout` is NumPy's dtype, followed by `F` for Fortran order.
pub fn array(layout: &str, shape: &[usize], data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let (dtype, order) = layout.strip_suffix('F').map_or((layout, "False"), |rest| (rest, "True"));
    let shape: String = shape.iter().map(|side| format!("{side},")).collect();
    let header = format!("{{'descr':'{dtype}','fortran_order':{order},'shape':({shape})}}\n");
    let mut bytes = b"\x93NUMPY\x01\x00".to_vec();
    bytes.extend((header.len() as u16).to_le_bytes().into_iter().chain(header.bytes()).chain(data));
    bytes
}

pub fn doubles(shape: &[usize], values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    array("<f8", shape, values.into_iter().flat_map(f64::to_le_bytes))
}

/// What `numpy.savez_compressed` writes.
pub fn savez(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for (name, bytes) in arrays {
        zip.start_file(format!("{name}.npy"), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
