//! Sample files, written byte by byte so that the readers are not tested against their own writers.

use std::fmt::Debug;
use std::io::{Cursor, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use flate2::{Compression, write::GzEncoder};
use image::{DynamicImage, ImageFormat, RgbImage};
use setkern_geometry::Constellation;
use setkern_io::{Dataset, Error, Item, Items, OpenOptions, Picture, Scan};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with a different small picture under each name.
    pub fn with_pictures(names: &[&str]) -> Self {
        let folder = Self::new();
        for (shade, name) in (0..).zip(names) {
            folder.put(name, Picture::grey(2, 2, vec![shade; 4]).unwrap().to_png().unwrap());
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn open(&self) -> Result<Dataset, Error> {
        open(self.path())
    }
}

pub fn open(path: impl AsRef<Path>) -> Result<Dataset, Error> {
    Dataset::open(path, &OpenOptions::default())
}

pub fn scan(items: &Items) -> Scan {
    items.scan(|_| ControlFlow::Continue(())).unwrap()
}

pub fn points(items: &Items, index: usize) -> Constellation {
    match items.load(index).unwrap() {
        Item::Points(set) => set,
        Item::Picture(_) => panic!("item {index} is a picture"),
    }
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T, Error>, phrases: &[&str]) {
    let message = result.unwrap_err().to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "{phrase:?} is not in {message:?}");
    }
}

pub fn photo() -> RgbImage {
    RgbImage::from_fn(40, 24, |x, y| [x * 6, y * 10, x * y % 64 + 90].map(|v| v as u8).into())
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Two pixels, coloured (5, 250, 0) and (200, 55, 0).
pub fn palette_tiff() -> Vec<u8> {
    let (pixels, colours) = (8, 10);
    let mut bytes = [b"II*\0", &(colours + 1536u32).to_le_bytes()[..], &[5, 200]].concat();
    bytes.extend((0..=255).chain((0..=255).rev()).chain([0; 256]).flat_map(|level| [level; 2]));
    let tags = [(256u16, 2), (257, 1), (258, 8), (262, 3), (273, pixels), (279, 2), (320, colours)];
    bytes.extend([tags.len() as u8, 0]);
    for (tag, value) in tags {
        let count: u32 = if tag == 320 { 768 } else { 1 };
        bytes.extend(
            [&tag.to_le_bytes()[..], &[3, 0], &count.to_le_bytes(), &value.to_le_bytes()].concat(),
        );
    }
    bytes.extend([0; 4]);
    bytes
}

pub fn utf16(text: &str) -> Vec<u8> {
    [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn idx(shape: &[u32], values: &[u8]) -> Vec<u8> {
    let sizes: Vec<_> = shape.iter().flat_map(|size| size.to_be_bytes()).collect();
    [&[0, 0, 8, shape.len() as u8], &sizes[..], values].concat()
}

pub fn npy(dtype: &str, fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    let length = (header.len() as u16).to_le_bytes();
    b"\x93NUMPY\x01\x00".iter().copied().chain(length).chain(header.bytes()).chain(data).collect()
}

pub fn floats(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("<f8", false, shape, values.iter().flat_map(|value| value.to_le_bytes()))
}

/// Three sets of 2, 0 and 1 points, with the given arrays added or put in place of the usual ones.
pub fn npz(method: CompressionMethod, arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let usual = [
        ("offsets", npy("|u1", false, "4,", [0, 2, 2, 3])),
        ("xy", floats("3, 2", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])),
        ("descriptors", npy("|u1", true, "3, 2", [10, 20, 0, 11, 21, 0])),
    ];
    let usual = usual.iter().filter(|(name, _)| arrays.iter().all(|(other, _)| other != name));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in usual.chain(arrays).filter(|(_, bytes)| !bytes.is_empty()) {
        let options = SimpleFileOptions::default().compression_method(method);
        zip.start_file(format!("{name}.npy"), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A TUDataset of a path on 3 nodes, a graph without nodes, and an edge with a loop.
pub const TU_PARTS: [(&str, &str); 6] = [
    ("A", "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n5, 5\n"),
    ("graph_indicator", "1\n1\n1\n3\n3\n"),
    ("graph_labels", "1\n-1\n1\n"),
    ("node_labels", "0\n1\n0\n2\n2\n"),
    ("edge_labels", "7\n7\n8\n8\n7\n7\n9\n"),
    ("node_attributes", "0.5, 1\n1.5, 2\n2.5, 3\n3.5, 4\n4.5, 5\n"),
];

/// [`TU_PARTS`], with the given files added or put in place of the usual ones.
pub fn tu_dataset(changes: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    for (part, text) in TU_PARTS.iter().chain(changes) {
        folder.put(&format!("T_{part}.txt"), text);
    }
    folder
}

/// Each key is its domain, name and type; the name is its id too.
pub fn graphml(keys: &[(&str, &str, &str)], graphs: &str) -> String {
    let key = |(domain, name, kind): &(&str, &str, &str)| {
        format!(r#"<key id="{name}" for="{domain}" attr.name="{name}" attr.type="{kind}"/>"#)
    };
    let keys: String = keys.iter().map(key).collect();
    format!("<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">{keys}\n{graphs}</graphml>")
}

pub const WATER: &str = "3\nname=water energy=-76.4\nO 0 0 0.1\nH 0 0.8 -0.5\nH 0 -0.8 -0.5\n";
pub const SALT: &str = "2\nname=salt energy=-622.5\nNa 0 0 0\nCl 2.4 0 0\n";
