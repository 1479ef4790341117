//! Hands each input to one of setkern-io's parsers, as a file. Its first byte says which.
//!
//! A parser may refuse anything, but must not panic, hang or take much memory.
#![no_main]

use std::fs;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use setkern_io::{
    Archive, Dataset, Error, Journal, KeypointFormat, OpenOptions, PictureOptions, PixelRange,
    ScoreOptions,
};
use tempfile::TempDir;
use zip::write::{SimpleFileOptions, ZipWriter};

type Parser = fn(&Path, &[u8]) -> Result<(), Error>;

/// The letter that starts an input, and the parser of the rest.
const PARSERS: [(u8, Parser); 14] = [
    (b'L', label_table),
    (b'O', ordered_values),
    (b'S', scores),
    (b'M', |folder, bytes| setkern_io::read_matrix(put(folder, "k.csv", bytes)).map(drop)),
    (b'K', keypoint_text),
    (b'Z', npz),
    (b'I', |_, bytes| Dataset::from_idx_bytes(bytes, Some(bytes)).map(drop)),
    (b'P', picture),
    (b'X', |folder, bytes| data_set(&put(folder, "m.xyz", bytes))),
    (b'G', |folder, bytes| data_set(&put(folder, "g.graphml", bytes))),
    (b'T', tu_dataset),
    (b'A', |folder, bytes| Archive::from_bytes(bytes, folder, "fit", 1).map(drop)),
    (b'J', |folder, bytes| Journal::open(&put(folder, "log", bytes), "checkpoint", 1).map(drop)),
    (b'N', |folder, bytes| {
        let npy = [b"\x93NUMPY", bytes].concat();
        ordered_values(folder, &npy).and(setkern_io::read_matrix(put(folder, "k", &npy)).map(drop))
    }),
];

/// Parts the files of an input that has several.
const BREAK: &[u8] = b"\n@@\n";
const PICTURES: [&str; 3] = ["a/1.pgm", "a/2.pgm", "b/1.pgm"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((letter, bytes)) = input.split_first() else { return };
    if let Some((_, parse)) = PARSERS.iter().find(|(own, _)| own == letter) {
        let folder = tempfile::tempdir().unwrap();
        _ = parse(folder.path(), bytes).map_err(|error| error.to_string());
    }
});

fn put(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

fn parts(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(bytes);
    std::iter::from_fn(move || {
        let bytes = rest.take()?;
        let end = bytes.windows(BREAK.len()).position(|window| window == BREAK);
        rest = end.map(|end| &bytes[end + BREAK.len()..]);
        Some(&bytes[..end.unwrap_or(bytes.len())])
    })
}

/// For classes, for targets, and for a column by name.
fn purposes() -> [OpenOptions; 3] {
    let options = OpenOptions::default().with_skip_bad(true);
    [options.clone(), options.clone().with_regress(true), options.with_target("y")]
}

fn data_set(path: &Path) -> Result<(), Error> {
    let read = |options| Dataset::open(path, &options)?.items.scan(|_| ControlFlow::Continue(()));
    purposes().map(read).into_iter().try_for_each(|scan| scan.map(drop))
}

fn label_table(folder: &Path, bytes: &[u8]) -> Result<(), Error> {
    static DATA: LazyLock<TempDir> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        PICTURES.iter().for_each(|name| _ = put(folder.path(), name, b""));
        folder
    });
    let table = put(folder, "labels.csv", bytes);
    _ = purposes().map(|options| Dataset::open(DATA.path(), &options.with_labels(&table)));
    setkern_io::read_groups(&table, &PICTURES.map(String::from)).map(drop)
}

fn ordered_values(folder: &Path, bytes: &[u8]) -> Result<(), Error> {
    let path = put(folder, "y.txt", bytes);
    _ = setkern_io::read_label_lines(&path, 3);
    _ = setkern_io::read_label_column(&path, 3, "y");
    setkern_io::read_targets(&path, 3, None).map(drop)
}

fn scores(folder: &Path, bytes: &[u8]) -> Result<(), Error> {
    let path = put(folder, "scores.csv", bytes);
    let options = ScoreOptions::default().with_positive("a").with_score_column("2");
    _ = setkern_io::read_scores_with(&path, &options);
    setkern_io::read_scores(&path).map(drop)
}

fn keypoint_text(folder: &Path, bytes: &[u8]) -> Result<(), Error> {
    let path = put(folder, "a.key", bytes);
    KeypointFormat::ALL
        .iter()
        .for_each(|&format| _ = setkern_io::read_keypoint_text(&path, format));
    Ok(())
}

fn picture(folder: &Path, bytes: &[u8]) -> Result<(), Error> {
    let options = PictureOptions::default().with_pixel_range(PixelRange::OWN);
    setkern_io::read_picture_with(put(folder, "a.png", bytes), &options).map(drop)
}

/// The archive is made here, since its checksums would keep every mutation from the arrays.
fn npz(folder: &Path, bytes: &[u8]) -> Result<(), Error> {
    let names = "offsets xy descriptors labels classes names edges edge_labels angle image_size y";
    let path = folder.join("sets.npz");
    let mut zip = ZipWriter::new(fs::File::create(&path).unwrap());
    for (name, array) in names.split(' ').zip(parts(bytes)).filter(|(_, array)| !array.is_empty()) {
        let stored = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
        zip.start_file(format!("{name}.npy"), stored).unwrap();
        zip.write_all(array).unwrap();
    }
    zip.finish().unwrap();
    data_set(&path)
}

fn tu_dataset(folder: &Path, bytes: &[u8]) -> Result<(), Error> {
    let names = "A graph_indicator graph_labels node_labels edge_labels node_attributes \
                 graph_attributes graph_names";
    for (name, text) in names.split(' ').zip(parts(bytes)) {
        put(folder, &format!("T_{name}.txt"), text);
    }
    data_set(folder)
}
