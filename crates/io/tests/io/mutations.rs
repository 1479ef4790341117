//! Every parser, fed cut and mutated copies of a good file, returns a value or an error.

use std::path::Path;

use image::ImageFormat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_io::{
    Dataset, Error, KeypointFormat, OpenOptions, read_groups, read_keypoint_text, read_label_lines,
    read_matrix, read_picture, read_scores, read_targets,
};
use zip::CompressionMethod::{Deflated, Stored};

use crate::samples::{
    Folder, SALT, TU_PARTS, WATER, encoded, floats, graphml, gzip, idx, npy, npz, open,
    palette_tiff, photo, scan, tu_dataset, utf16,
};

const ROUNDS: u64 = 300;
const INSERTS: [&str; 14] =
    ["\n", ",", ";", "\t", "\"", " ", "#", "-", "0", "99999999999", "é", "nan", "(", "sep="];

fn mutated(good: &[u8], seed: u64) -> Vec<u8> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut bytes = good.to_vec();
    for _ in 0..rng.random_range(1..4) {
        // Headers, at the start, decide the most.
        let reach = if rng.random() { bytes.len().min(80) } else { bytes.len() };
        let at = rng.random_range(0..=reach);
        let end = bytes.len().min(at + rng.random_range(1..9));
        match rng.random_range(0..6) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(at..end)),
            2 => bytes[at..end].fill(if rng.random() { 0xFF } else { 0 }),
            3 => bytes[at..end].iter_mut().take(1).for_each(|b| *b ^= 1 << rng.random_range(0..8)),
            _ => drop(bytes.splice(at..at, INSERTS[rng.random_range(0..INSERTS.len())].bytes())),
        }
    }
    bytes
}

fn survives<T>(name: &str, good: impl AsRef<[u8]>, parse: impl Fn(&Path) -> Result<T, Error>) {
    let folder = Folder::new();
    assert!(parse(&folder.put(name, &good)).is_ok(), "{name} is not a good sample");
    let mut refused = 0;
    for seed in 0..ROUNDS {
        if let Err(error) = parse(&folder.put(name, mutated(good.as_ref(), seed))) {
            assert!(error.to_string().contains(name), "seed {seed}: {error}");
            refused += 1;
        }
    }
    assert!(refused > ROUNDS / 10, "only {refused} copies of {name} were refused");
}

fn load_all(path: &Path) -> Result<(), Error> {
    scan(&open(path)?.items).all_good().map(drop)
}

#[test]
fn pictures() {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP};
    for format in [Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP] {
        survives("a.png", encoded(photo(), format), |path| read_picture(path));
    }
    survives("a.tif", palette_tiff(), |path| read_picture(path));
    survives("a.pgm", b"P5\n3 2\n255\nabcdef", |path| read_picture(path));
}

#[test]
fn arrays() {
    let images = idx(&[3, 2, 2], &[7; 12]);
    survives("images.gz", gzip(&images), load_all);
    survives("images", images, load_all);
    survives("k.npy", npy(">i2", true, "2, 3", [1; 12]), |path| read_matrix(path));
    survives("y.npy", npy("<U1", false, "2,", *b"a\0\0\0b\0\0\0"), |path| {
        read_label_lines(path, 2)
    });
    for method in [Stored, Deflated] {
        survives("sets.npz", npz(method, &[]), load_all);
    }
}

/// The archive's checksums hide damage to its arrays unless that comes first.
#[test]
fn arrays_in_a_sound_archive() {
    let arrays = [
        ("offsets", floats("4,", &[0.0, 2.0, 2.0, 3.0])),
        ("xy", floats("3, 2", &[1.0; 6])),
        ("descriptors", floats("3, 1", &[1.0; 3])),
        ("angle", floats("3,", &[1.0; 3])),
        ("image_size", floats("3, 2", &[9.0; 6])),
        ("labels", npy("|u1", false, "3, 2", [1; 6])),
        ("names", npy("|S2", false, "3,", *b"aabbcc")),
        ("xy", floats("3, 3", &[1.0; 9])),
    ];
    for (name, array) in arrays {
        survives("sets.npz", array, |path| {
            std::fs::write(path, npz(Stored, &[(name, std::fs::read(path).unwrap())])).unwrap();
            load_all(path)
        });
    }
}

#[test]
fn keypoint_text() {
    let texts = [
        "2 2\n1 2 1 0\n7 8\n3 4 1 0\n9 9\n",
        "2 2\n1 2 1 0 7 8\n3 4 1 0 9 9\n",
        "1 2 1 0 7 8\n3 4 1 0 9 9\n",
        "2\n2\n1 2 1 0 1 7 8\n3 4 1 0 1 9 9\n",
    ];
    for (&format, text) in KeypointFormat::ALL.iter().zip(texts) {
        survives("a.key", text, |path| read_keypoint_text(path, format));
    }
}

#[test]
fn tables() {
    let names = ["1.png", "2.png"];
    let pictures = Folder::with_pictures(&names);
    let with_labels =
        |path: &Path| Dataset::open(pictures.path(), &OpenOptions::default().with_labels(path));
    let tables = [
        "file,label\n1.png,a\n2.png,b\n",
        "Title\nfile;tags\n1.png;a b\n2.png;\"b\"\n",
        ",file,a,b\n0,1.png,1,0\n1,2.png,1,1\n",
    ];
    for table in tables {
        survives("y.csv", table, with_labels);
        survives("y.csv", utf16(table), with_labels);
    }
    for text in ["label\na\nb\n", "a,b\n0,1\n1,1\n", tables[0]] {
        survives("y.csv", text, |path| read_label_lines(path, 2));
    }
    for text in ["file,group\n1.png,a\n2.png,b\n", "a\nb\n"] {
        survives("g.csv", text, |path| read_groups(path, &names.map(String::from)));
    }
    for text in ["label,score\n1,0.5\n0,-2\n", "# label score\n1 0.5\n0 2\n"] {
        survives("s.csv", text, |path| read_scores(path));
    }
    for text in ["1,0.5\n0.5,1\n", ";a;b\na;1;0,5\nb;0,5;1\n"] {
        survives("k.csv", text, |path| read_matrix(path));
    }
}

#[test]
fn graphs_and_molecules() {
    let extended =
        "1\nProperties=species:S:1:pos:R:3 pbc=[F, F, F] a=\"b \\\" c\" energy=1\nH 0 0 0\n";
    for text in [&[WATER, SALT].concat(), extended] {
        survives("m.xyz", text, |path| {
            Dataset::open(path, &OpenOptions::default().with_regress(true))
        });
    }
    let keys = [("node", "x", "float"), ("node", "y", "int"), ("edge", "label", "string")];
    let body = r#"<graph edgedefault="directed"><node id="a"><data key="x">1</data><data key="y">2</data>
        </node><edge source="a" target="a"><data key="label">b</data></edge></graph>"#;
    survives("g.graphml", graphml(&keys, body), load_all);

    let folder = Folder::new();
    let edges = npy("|i1", false, "2, 2", [0, 1, 2, 2]);
    for seed in 0..ROUNDS {
        let path = folder.put("sets.npz", npz(Stored, &[("edges", mutated(&edges, seed))]));
        let items = open(path).unwrap().items;
        assert_eq!(scan(&items.as_keypoints().unwrap()).good, [0, 1, 2], "seed {seed}");
        assert!(scan(&items).bad.iter().all(|bad| bad.error.to_string().contains("`edges`")));
    }
}

#[test]
fn tu_datasets() {
    let folder = tu_dataset(&[]);
    for (part, text) in TU_PARTS {
        let name = format!("T_{part}.txt");
        let mut refused = 0;
        for seed in 0..ROUNDS {
            folder.put(&name, mutated(text.as_bytes(), seed));
            if let Err(error) = load_all(folder.path()) {
                assert!(
                    error.to_string().contains(&*folder.path().to_string_lossy()),
                    "seed {seed}: {error}"
                );
                refused += 1;
            }
        }
        assert!(refused > ROUNDS / 10, "only {refused} copies of {name} were refused");
        folder.put(&name, text);
    }
}

#[test]
fn targets() {
    for text in ["y\n0.5\n-2\n", "# a b\nu 1\nv 2\n", ",name,y\n0,a,1.5\n1,b,2\n"] {
        survives("y.csv", text, |path| read_targets(path, 2, None));
    }
    survives("y.npy", floats("2,", &[1.0, 2.0]), |path| read_targets(path, 2, None));
    let pictures = Folder::with_pictures(&["a.png", "b.png"]);
    let options = OpenOptions::default().with_regress(true).with_target("y");
    survives("y.csv", "file;x;y\na.png;1;2,5\nb.png;3;4\n", |path| {
        Dataset::open(pictures.path(), &options.clone().with_labels(path))
    });
}
