//! The pictures and folders that users really bring.

use std::io::Cursor;

use image::{DynamicImage, GrayImage, ImageFormat, RgbaImage, imageops};
use jpeg_encoder::{ColorType, Encoder};

use crate::samples::{QUICK, digit};
use crate::sandbox::{Sandbox, assert_mentions, numbers, table};

/// A digit on a picture that is wider than high.
fn seven() -> GrayImage {
    let small = GrayImage::from_raw(28, 28, digit(7, 0).into_pixels()).unwrap();
    imageops::resize(&small, 96, 64, imageops::FilterType::Triangle)
}

fn as_png(picture: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn as_jpeg(pixels: &[u8], (width, height): (u32, u32), colour: ColorType, exif: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, 100);
    if !exif.is_empty() {
        encoder.add_app_segment(1, exif).unwrap();
    }
    encoder.encode(pixels, width as u16, height as u16, colour).unwrap();
    bytes
}

/// The cosine kernel between two picture files.
fn likeness(a: &[u8], b: &[u8], options: &str) -> f64 {
    let sandbox = Sandbox::new();
    sandbox.put("pair/a.jpg", a);
    sandbox.put("pair/b.jpg", b);
    sandbox.gram(&format!("pair {options}")).values[1]
}

#[test]
fn clutter_and_odd_names_change_nothing() {
    let sandbox = Sandbox::with_digits();
    let clean = sandbox.scores(&format!("data {QUICK}"));
    for junk in
        [".DS_Store", "README.md", "0/._0.png", "0/Thumbs.db", "1/README", "__MACOSX/0/._1.png"]
    {
        sandbox.put(&format!("data/{junk}"), "junk");
    }
    for (old, new) in
        [("0/0.png", "0/0.JPG"), ("1/1.png", "1/1.jpg"), ("7/2.png", "7/2 café crème.png")]
    {
        std::fs::rename(sandbox.path("data").join(old), sandbox.path("data").join(new)).unwrap();
    }
    let cluttered = sandbox.scores(&format!("data {QUICK}"));
    assert_eq!(numbers(&cluttered[1..]), numbers(&clean[1..]));
    assert_eq!(cluttered[15][0], "7/2 café crème.png");
}

#[test]
fn lossless_encodings_give_the_same_features() {
    let plain = seven();
    let mut palette = Vec::new();
    let mut encoder = png::Encoder::new(&mut palette, 96, 64);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(Vec::from_iter((0..=255).rev().flat_map(|level| [level; 3])));
    let indices = Vec::from_iter(plain.iter().map(|level| !level));
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
    for other in [as_png(DynamicImage::from(plain.clone()).into_luma16()), palette] {
        assert_eq!(likeness(&as_png(plain.clone()), &other, ""), 1.0);
    }

    let over = |hidden: fn(u32) -> [u8; 4]| {
        as_png(RgbaImage::from_fn(96, 64, |x, y| {
            if plain[(x, y)].0[0] > 128 { [0, 0, 90, 255] } else { hidden(x * y) }.into()
        }))
    };
    assert_eq!(likeness(&over(|_| [255; 4]), &over(|at| [at as u8, 0, 9, 0]), ""), 1.0);
}

#[test]
fn turned_and_cmyk_jpegs_give_the_upright_pictures_features() {
    // Grids are upright, so a turn shows.
    let options = "--features dense-sift --kernel sum --beta 1";
    let (plain, turned) = (seven(), imageops::rotate270(&seven()));
    let exif = b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let inks = Vec::from_iter(plain.iter().flat_map(|level| [!level, !level, !level, 0]));
    let against = |other: Vec<u8>| likeness(&as_png(plain.clone()), &other, options);
    assert!(against(as_jpeg(&turned, (64, 96), ColorType::Luma, exif)) > 0.995);
    assert!(against(as_jpeg(&inks, (96, 64), ColorType::Cmyk, b"")) > 0.995);
    assert!(against(as_jpeg(&turned, (64, 96), ColorType::Luma, b"")) < 0.97);
}

#[test]
fn a_phone_photo_and_a_tiny_digit_both_work_with_the_defaults() {
    let sandbox = Sandbox::new();
    let small = digit(7, 0);
    let photo = Vec::from_iter(
        (0..12_000_000)
            .map(|at| small.pixels()[at / 4000 * 28 / 3000 * 28 + at % 4000 * 28 / 4000]),
    );
    sandbox.put("pair/digit.png", small.to_png().unwrap());
    sandbox.put("pair/photo.jpg", as_jpeg(&photo, (4000, 3000), ColorType::Luma, b""));
    let printed = sandbox.ok("gram pair -o k.npy");
    assert!(!printed.err.contains("no keypoints"), "{}", printed.err);
    assert!(sandbox.matrix("k.npy").values[1] > 0.0);

    let links = table(&sandbox.ok("match pair/photo.jpg pair/digit.png").out);
    let farthest = |column: usize| {
        links[1..].iter().map(|row| row[column].parse().unwrap()).fold(0.0, f64::max)
    };
    assert!(farthest(2) > 2000.0 && farthest(4) < 28.0, "points are in each picture's own pixels");
}

#[test]
fn flat_pictures_are_named_and_kept() {
    let sandbox = Sandbox::with_digits();
    for name in ["0/flat.png", "1/blank.png"] {
        sandbox.put(&format!("data/{name}"), as_png(GrayImage::new(30, 30)));
    }
    for kernel in ["cdk", "cdk-paper", "sum", "match", "pyramid", "nested", "cdk --landmarks 16"] {
        let printed = sandbox.ok(&format!("eval data --kernel {kernel} --scores s.csv"));
        assert_mentions(&printed.err, &["no keypoints", "0/flat.png", "1/blank.png"]);
        let scores = numbers(&table(&sandbox.text("s.csv"))[1..]);
        assert!(scores.len() == 20 * 3 && scores.iter().all(|score| score.is_finite()), "{kernel}");
    }
    let gram = sandbox.gram("data");
    let flat = Vec::from_iter((0..20).map(|item| f64::from(u8::from(item == 6 || item == 13))));
    assert_eq!(gram.values[6 * 20..7 * 20], flat);
}

#[test]
fn every_unreadable_picture_is_named_or_skipped() {
    let sandbox = Sandbox::with_digits();
    let clean = sandbox.scores(&format!("data {QUICK}"));
    let jpeg = as_jpeg(&seven(), (96, 64), ColorType::Luma, b"");
    sandbox.put("data/0/cut.jpg", &jpeg[..jpeg.len() / 2]);
    sandbox.put("data/1/page.png", "<html>404</html>");
    sandbox.put("data/1/huge.pgm", "P5 60000 60000 255\n");
    sandbox.put("data/7/dos.pgm", b"P5\r\n3 1\r\n255\r\n\x01\x02\r\n");
    let names = ["cut.jpg", "page.png", "huge.pgm", "dos.pgm", "CRLF", "limit"];
    for command in ["eval", "gram -o k.npy", "train -o model", "extract -o k.npz"] {
        sandbox.refuses(1, &format!("{command} data"), &[&names[..], &["--skip-bad"]].concat());
    }
    let printed = sandbox.ok(&format!("eval data {QUICK} --skip-bad --scores s.csv"));
    assert_mentions(&printed.err, &names);
    assert_eq!(table(&sandbox.text("s.csv")), clean);
}
