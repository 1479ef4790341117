//! What the samples of a TIFF file mean.

use setkern_io::{Error, Picture, PictureOptions, PixelRange, read_picture, read_picture_with};

use crate::samples::{Folder, assert_refused, open, scan};

const BITS: u16 = 258;
const PHOTOMETRIC: u16 = 262;
const FILL_ORDER: u16 = 266;
const ORIENTATION: u16 = 274;
const SAMPLES: u16 = 277;
const PREDICTOR: u16 = 317;
const COLOUR_MAP: u16 = 320;
const EXTRA: u16 = 338;
const FORMAT: u16 = 339;
const DEPTH: u16 = 32997;

/// One row of two pixels, which are 8-bit grey unless `changes` say otherwise.
fn tiff(is_big: bool, pixels: &[u8], changes: &[(u16, &[u16])]) -> Vec<u8> {
    let field = if is_big { 8 } else { 4 };
    let number = |value: usize, width: usize| value.to_le_bytes()[..width].to_vec();
    let mut bytes = if is_big { b"II+\0\x08\0\0\0".to_vec() } else { b"II*\0".to_vec() };
    let pointer = bytes.len()..bytes.len() + field;
    let [start, length] = [pointer.end, pixels.len()].map(|value| [value as u16]);
    bytes.extend([&vec![0; field], pixels].concat());
    let usual: [(u16, &[u16]); 6] = [
        (256, &[2]),
        (257, &[1]),
        (BITS, &[8]),
        (PHOTOMETRIC, &[1]),
        (273, &start),
        (279, &length),
    ];
    let tags: std::collections::BTreeMap<_, _> = usual.iter().chain(changes).copied().collect();
    let mut directory = number(tags.len(), if is_big { 8 } else { 2 });
    for (tag, values) in tags {
        let mut value = Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
        if value.len() > field {
            let place = number(bytes.len(), field);
            bytes.extend(std::mem::replace(&mut value, place));
        }
        value.resize(field, 0);
        directory.extend([number(tag.into(), 2), vec![3, 0], number(values.len(), field)].concat());
        directory.extend(value);
    }
    let place = number(bytes.len(), field);
    bytes[pointer].copy_from_slice(&place);
    [bytes, directory, vec![0; field]].concat()
}

fn read(bytes: Vec<u8>) -> Result<Picture, Error> {
    read_picture(Folder::new().put("a.tif", bytes))
}

#[test]
fn every_layout_gives_what_a_viewer_shows() {
    let reals = [0.2f32, 1.0].map(f32::to_le_bytes).concat();
    let doubles = [0.2f64, 1.0].map(f64::to_le_bytes).concat();
    let rgba = |extra| [(PHOTOMETRIC, &[2][..]), (SAMPLES, &[4]), (EXTRA, extra)];
    let half_red = [128, 0, 0, 128, 1, 2, 3, 255];
    type Case<'a> = (&'a [u8], &'a [(u16, &'a [u16])], &'a [u8]);
    let cases: [Case; 19] = [
        (&[7, 200], &[], &[7, 200]),
        (&[7, 200], &[(PHOTOMETRIC, &[0])], &[248, 55]),
        (&[7, 200], &[(ORIENTATION, &[2])], &[200, 7]),
        (&[0b0100_0000], &[(BITS, &[1])], &[0, 255]),
        (&[0b0000_0010], &[(BITS, &[1]), (FILL_ORDER, &[2])], &[0, 255]),
        (
            &[10, 20, 30, 9, 1, 2, 3, 9],
            &[(PHOTOMETRIC, &[2]), (SAMPLES, &[4]), (EXTRA, &[0]), (PREDICTOR, &[2])],
            &[10, 20, 30, 11, 22, 33],
        ),
        (&[0x3F], &[(BITS, &[4])], &[51, 255]),
        (&[0x80, 0x80, 0xFF, 0xFF], &[(BITS, &[16])], &[128, 255]),
        (&[0, 0, 0xFF, 0x7F], &[(BITS, &[16]), (FORMAT, &[2])], &[0, 255]),
        (&reals, &[(BITS, &[32]), (FORMAT, &[3])], &[51, 255]),
        (&doubles, &[(BITS, &[64]), (FORMAT, &[3])], &[51, 255]),
        (&[0, 51, 9, 255], &[(SAMPLES, &[2]), (EXTRA, &[2])], &[204, 9]),
        (&[51, 51, 9, 255], &[(SAMPLES, &[2]), (EXTRA, &[1])], &[255, 9]),
        (&half_red, &rgba(&[0]), &[128, 0, 0, 1, 2, 3]),
        (&half_red, &rgba(&[1]), &[255, 127, 127, 1, 2, 3]),
        (&half_red, &rgba(&[2]), &[191, 127, 127, 1, 2, 3]),
        (
            &[255, 0, 0, 0, 0, 0, 0, 255],
            &[(PHOTOMETRIC, &[5]), (SAMPLES, &[4])],
            &[0, 255, 255, 0, 0, 0],
        ),
        (
            &[76, 85, 255, 90, 128, 128],
            &[(PHOTOMETRIC, &[6]), (SAMPLES, &[3]), (530, &[1, 1])],
            &[254, 0, 0, 90, 90, 90],
        ),
        (
            &[0b1000_0000],
            &[(BITS, &[1]), (PHOTOMETRIC, &[3]), (COLOUR_MAP, &[256, 512, 768, 1024, 1280, 1536])],
            &[2, 4, 6, 1, 3, 5],
        ),
    ];
    for (samples, tags, expected) in cases {
        for is_big in [false, true] {
            assert_eq!(read(tiff(is_big, samples, tags)).unwrap().pixels(), expected, "{tags:?}");
        }
    }
}

#[test]
fn planes_are_interleaved() {
    let tags: [(u16, &[u16]); 5] =
        [(PHOTOMETRIC, &[2]), (SAMPLES, &[3]), (284, &[2]), (273, &[8, 10, 12]), (279, &[2; 3])];
    assert_eq!(read(tiff(false, &[1, 2, 3, 4, 5, 6], &tags)).unwrap().pixels(), [1, 3, 5, 2, 4, 6]);
}

#[test]
fn measurements_need_their_range() {
    let values = [-1000i16, 1000].map(i16::to_le_bytes).concat();
    let folder = Folder::new();
    let path = folder.put("scan.tif", tiff(false, &values, &[(BITS, &[16]), (FORMAT, &[2])]));
    let warnings = scan(&open(&path).unwrap().items).warnings;
    assert!(warnings[0].contains("from -1000 to 1000") && warnings[0].contains("--pixel-range"));
    let range = PixelRange::between(-2000.0, 3000.0).unwrap();
    let options = PictureOptions::default().with_pixel_range(range);
    assert_eq!(read_picture_with(&path, &options).unwrap().pixels(), [51, 153]);
}

#[test]
fn a_thumbnail_before_the_picture_is_passed_over() {
    let mut bytes = tiff(false, &[7, 200], &[(254, &[1]), (256, &[1])]);
    let end = bytes.len();
    bytes[end - 4..].copy_from_slice(&(end as u32).to_le_bytes());
    bytes.extend(&tiff(false, &[7, 200], &[])[10..]);
    assert_eq!(read(bytes).unwrap().pixels(), [7, 200]);
}

#[test]
fn further_pages_are_mentioned() {
    let mut bytes = tiff(false, &[7, 200], &[]);
    let (directory, end) = (bytes[10..].to_vec(), bytes.len());
    bytes[end - 4..].copy_from_slice(&(end as u32).to_le_bytes());
    let folder = Folder::new();
    let items = open(folder.put("stack.tif", [bytes, directory].concat())).unwrap().items;
    assert!(scan(&items).warnings[0].starts_with("stack.tif: only the first of several pages"));
}

#[test]
fn a_volume_is_named_as_one() {
    for is_big in [false, true] {
        let start = if is_big { 16 } else { 8 };
        let slices = |depth| {
            let strips = [(DEPTH, &[depth][..]), (273, &[start, start + 2]), (279, &[2, 2])];
            read(tiff(is_big, &[1, 2, 3, 4], &strips))
        };
        assert_refused(slices(2), &["a.tif", "volume of several slices"]);
        assert_refused(slices(1), &["damaged"]);
    }
    let folder = Folder::new();
    let one_strip = folder.put("a.tif", tiff(false, &[7, 200, 3, 4], &[(DEPTH, &[2])]));
    let warnings = scan(&open(one_strip).unwrap().items).warnings;
    assert!(matches!(&warnings[..], [only] if only.contains("only the first")), "{warnings:?}");
}

#[test]
fn what_is_no_picture_is_refused() {
    assert_refused(read(tiff(false, &[0; 10], &[(SAMPLES, &[5])])), &["Multiband", "convert"]);
    assert_refused(read(tiff(true, &[0], &[(256, &[9000]), (257, &[9000])])), &["promises more"]);
    assert_refused(read(tiff(true, &[0], &[(256, &[60_000]), (257, &[60_000])])), &["limit"]);
}
