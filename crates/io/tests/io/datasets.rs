use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use image::ImageFormat;
use setkern_io::{Dataset, Error, Item, OpenOptions, Picture, limits};

use crate::samples::{Folder, assert_refused, encoded, gzip, idx, open, photo, scan};

#[test]
fn junk_changes_nothing() {
    let names = ["s2/e\u{301}te\u{301} 1.JPG", "s10/2.png", "s10/10.png", "s10/yale.happy"];
    let folder = Folder::with_pictures(&names);
    let clean = folder.open().unwrap();
    assert_eq!(clean.items.names(), ["s2/été 1.JPG", "s10/2.png", "s10/10.png", "s10/yale.happy"]);
    assert_eq!(clean.labels.as_ref().unwrap().classes(), ["s2", "s10"]);
    assert_eq!(clean.labels.as_ref().unwrap().single().unwrap(), [0, 1, 1, 1]);

    for junk in [".DS_Store", "s2/._x.jpg", "s2/Thumbs.db", "README", "s10/README.txt"] {
        folder.put(junk, "BM is not a bitmap here");
    }
    for copy in ["__MACOSX/s2/1.png", ".git/1.png", "s2/1.png.bak", "s2/.ipynb_checkpoints/1.png"] {
        folder.put(copy, encoded(photo(), ImageFormat::Png));
    }
    let littered = folder.open().unwrap();
    assert_eq!(littered.items.names(), clean.items.names());
    assert_eq!(littered.labels, clean.labels);
    assert!(littered.warnings.is_empty() && scan(&littered.items).bad.is_empty());
}

#[test]
fn numbers_sort_by_value() {
    let labels = Folder::with_pictures(&["42/a.png", "7/a.png", "-1/a.png", "1/a.png"]).open();
    assert_eq!(labels.unwrap().labels.unwrap().classes(), ["-1", "1", "7", "42"]);
}

#[test]
fn a_flat_folder_and_a_single_image_have_no_labels() {
    let folder = Folder::with_pictures(&["b.png", "a.png"]);
    assert!(folder.open().unwrap().labels.is_none());
    let single = open(folder.path().join("a.png")).unwrap();
    assert_eq!(single.items.names(), ["a.png"]);
    assert!(single.items.are_pictures() && single.labels.is_none());
    assert_refused(open(folder.path().join("absent")), &["cannot read", "absent"]);
    assert_refused(Folder::new().open(), &["holds no images"]);
}

#[test]
fn an_image_outside_the_class_folders_is_named() {
    let folder = Folder::with_pictures(&["cat/1.png", "dog/1.png", "stray.png"]);
    folder.put("emu/README", "");
    assert_refused(folder.open(), &["without a label: stray.png", "--skip-bad"]);

    let data = Dataset::open(folder.path(), &OpenOptions::default().with_skip_bad(true)).unwrap();
    assert_eq!(data.items.names(), ["cat/1.png", "dog/1.png"]);
    assert!(data.warnings[0].contains("emu") && data.warnings[1].contains("stray.png"));
}

#[test]
fn a_scan_names_every_bad_file_and_finds_duplicates() {
    let folder = Folder::new();
    folder.put("a/1.png", encoded(photo(), ImageFormat::Png));
    folder.put("a/2.jpg", &encoded(photo(), ImageFormat::Jpeg)[..700]);
    folder.put("b/3.bmp", encoded(photo(), ImageFormat::Bmp));
    folder.put("b/4.heic", "not decodable");
    folder.put("b/5.jpg", encoded(photo(), ImageFormat::Jpeg));
    let data = folder.open().unwrap();

    let highest = AtomicUsize::new(0);
    let found = data.items.scan(|done| {
        highest.fetch_max(done, Ordering::Relaxed);
        ControlFlow::Continue(())
    });
    let found = found.unwrap();
    assert_eq!(highest.into_inner(), 5);
    assert_eq!(found.good, [0, 2, 4]);
    assert_eq!(found.digests[0], found.digests[1]);
    assert_ne!(found.digests[0], found.digests[2]);

    let kept = data.select(&found.good).unwrap();
    assert_eq!(kept.items.names(), ["a/1.png", "b/3.bmp", "b/5.jpg"]);
    assert_eq!(kept.labels.unwrap().counts(), [1, 2]);
    assert_eq!(kept.items.select(&[2]).unwrap().load(0).unwrap(), data.items.load(4).unwrap());
    assert_refused(kept.items.select(&[3]), &["no item 3"]);
    assert_refused(found.all_good(), &["2.jpg", "4.heic", "--skip-bad"]);
    assert!(matches!(data.items.scan(|_| ControlFlow::Break(())), Err(Error::Cancelled)));
}

#[test]
fn idx_labels_are_found_beside_the_images() {
    let (images, labels) = (idx(&[2, 1, 3], &[1, 2, 3, 4, 5, 6]), idx(&[2], &[42, 7]));
    let folder = Folder::new();
    folder.put("a-labels-idx1-ubyte.gz", gzip(&labels));
    folder.put("b-labels.idx1-ubyte", &labels);
    let opened = [
        open(folder.put("a-images-idx3-ubyte", &images)),
        open(folder.put("b-images.idx3-ubyte.gz", gzip(&images))),
        Dataset::from_idx_bytes(&gzip(&images), Some(&labels)),
    ];
    for data in opened.map(Result::unwrap) {
        assert_eq!(data.items.names(), ["0", "1"]);
        assert_eq!(data.labels.unwrap().single().unwrap(), [1, 0]);
        let second = Picture::grey(3, 1, vec![4, 5, 6]).unwrap();
        assert_eq!(data.items.load(1).unwrap(), Item::Picture(second));
    }

    let alone = folder.put("c-images-idx3-ubyte", &images);
    assert!(open(&alone).unwrap().labels.is_none());
    for text in ["1\n0\n", "file,label\n1,0\n0,1\n"] {
        let options = OpenOptions::default().with_labels(folder.put("y.txt", text));
        let labels = Dataset::open(&alone, &options).unwrap().labels.unwrap();
        assert_eq!(labels.single().unwrap(), [1, 0]);
    }
}

#[test]
fn idx_headers_are_checked() {
    let read = |images: Vec<u8>| Dataset::from_idx_bytes(&images, None);
    assert_refused(read(idx(&[60_000, 28, 28], &[0; 784])), &["promises", "more"]);
    assert_refused(read(gzip(&idx(&[60_000, 28, 28], &[0; 784]))), &["promises", "more"]);
    assert_refused(read(gzip(&idx(&[2, 28, 28], &[0; 784]))), &["promises", "more"]);
    assert_refused(read(idx(&[u32::MAX; 3], &[])), &[&limits::ARRAY_VALUES.to_string()]);
    assert_refused(read(idx(&[2], &[1, 2])), &["holds labels"]);

    let images = idx(&[2, 1, 1], &[1, 2]);
    let mut flipped = gzip(&images);
    let checksum = flipped.len() - 8;
    flipped[checksum] ^= 1;
    assert_refused(read(flipped), &["damaged"]);
    assert_refused(Dataset::from_idx_bytes(&images, Some(&idx(&[1], &[0]))), &["need 2 labels"]);
}

#[test]
fn every_file_that_is_read_is_listed() {
    let folder = Folder::with_pictures(&["a.png", "b.png", "unlabelled.png"]);
    let table = folder.put("labels.csv", "a.png,x\nb.png,y\n");
    folder.put("gram.npy", "an earlier output");
    let pictures = ["a.png", "b.png", "unlabelled.png"].map(|name| folder.path().join(name));
    let skipping = OpenOptions::default().with_skip_bad(true);
    let data = Dataset::open(folder.path(), &skipping).unwrap().select(&[0]).unwrap();
    assert_eq!(data.files(), [&pictures[..], &[table]].concat());

    let given = folder.put("other.csv", "a.png,y\n");
    let data = Dataset::open(folder.path(), &skipping.with_labels(&given)).unwrap();
    assert_eq!(data.files(), [&pictures[..], &[given]].concat());

    let images = folder.put("images-idx3-ubyte", idx(&[1, 1, 1], &[9]));
    let beside = folder.put("labels-idx1-ubyte", "damaged");
    let data = Dataset::open(&images, &OpenOptions::default().with_labels_optional(true));
    assert_eq!(data.unwrap().files(), [images, beside]);
}
