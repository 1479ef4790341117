use image::{DynamicImage, ImageFormat, RgbaImage, imageops};
use jpeg_encoder::{ColorType, Encoder};
use setkern_io::{Error, Picture, limits, read_picture};

use crate::samples::{Folder, assert_refused, encoded, palette_tiff, photo};

fn read(bytes: impl AsRef<[u8]>) -> Result<Picture, Error> {
    read_picture(Folder::new().put("picture.jpg", bytes))
}

fn jpeg(pixels: &[u8], colour: ColorType, set_up: impl Fn(&mut Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, 100);
    set_up(&mut encoder);
    encoder.encode(pixels, 40, 24, colour).unwrap();
    bytes
}

fn largest_difference(a: &[u8], b: &[u8]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn the_content_tells_the_format() {
    use ImageFormat::{Bmp, Png, Pnm, Tiff, WebP};
    let expected = Picture::rgb(40, 24, photo().into_raw()).unwrap();
    for format in [Bmp, Png, Pnm, Tiff, WebP] {
        assert_eq!(read(encoded(photo(), format)).unwrap(), expected, "{format:?}");
    }
    assert_eq!(read(encoded(photo(), ImageFormat::Gif)).unwrap().width(), 40);
}

#[test]
fn exif_orientation_is_honoured() {
    let stored = read(jpeg(&photo(), ColorType::Rgb, |_| {})).unwrap();
    let stored = image::RgbImage::from_raw(40, 24, stored.into_pixels()).unwrap();
    let turns = [
        (2, imageops::flip_horizontal(&stored)),
        (3, imageops::rotate180(&stored)),
        (6, imageops::rotate90(&stored)),
        (8, imageops::rotate270(&stored)),
    ];
    for (code, upright) in turns {
        let tag = b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0";
        let exif = [&tag[..], &[code, 0, 0, 0, 0, 0, 0, 0]].concat();
        let bytes = jpeg(&photo(), ColorType::Rgb, |e| e.add_app_segment(1, &exif).unwrap());
        let picture = read(bytes).unwrap();
        assert_eq!(picture.width(), upright.width() as usize);
        assert_eq!(picture.into_pixels(), upright.into_raw());
    }
}

#[test]
fn sixteen_bit_palette_and_cmyk_give_the_plain_picture() {
    let deep = DynamicImage::from(photo()).into_rgb16();
    assert_eq!(read(encoded(deep, ImageFormat::Png)).unwrap().pixels(), &*photo());

    let mut indexed = Vec::new();
    let mut encoder = png::Encoder::new(&mut indexed, 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(vec![9, 9, 9, 200, 200, 200]);
    encoder.write_header().unwrap().write_image_data(&[1, 0]).unwrap();
    assert_eq!(read(indexed).unwrap(), Picture::grey(2, 1, vec![200, 9]).unwrap());

    assert_eq!(read(palette_tiff()).unwrap().pixels(), [5, 250, 0, 200, 55, 0]);

    let inks: Vec<_> = photo().pixels().flat_map(|p| [!p[0], !p[1], !p[2], 0]).collect();
    for colour in [ColorType::Cmyk, ColorType::CmykAsYcck] {
        let picture = read(jpeg(&inks, colour, |_| {})).unwrap();
        assert!(largest_difference(picture.pixels(), &photo()) <= 6, "{colour:?}");
    }
}

#[test]
fn transparent_pixels_show_white() {
    for hidden in [[255, 0, 0, 0], [0, 0, 77, 0]] {
        let pixels = [hidden, [10, 20, 30, 255], [0, 0, 0, 51]].concat();
        let bytes = encoded(RgbaImage::from_raw(3, 1, pixels).unwrap(), ImageFormat::Png);
        assert_eq!(read(bytes).unwrap().pixels(), [255, 255, 255, 10, 20, 30, 204, 204, 204]);
    }
}

#[test]
fn truncated_files_are_refused() {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP};
    let mut files = [Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP].map(|f| encoded(photo(), f)).to_vec();
    files.push(jpeg(&photo(), ColorType::Rgb, |e| e.set_progressive(true)));
    for bytes in files {
        for percent in [30, 60, 90] {
            assert_refused(
                read(&bytes[..bytes.len() * percent / 100]),
                &["picture.jpg", "truncated"],
            );
        }
    }
    assert_refused(read(""), &["empty"]);
    assert_refused(read("<html>404</html>"), &["is not a PNG"]);
}

#[test]
fn a_jpeg_may_have_stray_bytes_but_no_gap() {
    let whole = jpeg(&photo(), ColorType::Rgb, |e| e.set_restart_interval(2));
    let tables = whole.windows(2).position(|marker| marker == [0xFF, 0xDB]).unwrap();
    let padded = [&whole[..tables], &[0; 7], &whole[tables..], b"a phone's trailer"].concat();
    assert_eq!(read(padded).unwrap(), read(&whole).unwrap());

    let whole = jpeg(&photo(), ColorType::Rgb, |_| {});
    let closed_early = [&whole[..whole.len() * 2 / 3], &[0xFF, 0xD9]].concat();
    assert_refused(read(closed_early), &["truncated or damaged"]);
}

#[test]
fn a_jpeg_needs_all_its_data_but_no_end_marker() {
    let grey = DynamicImage::from(photo()).into_luma8();
    let files = [
        jpeg(&photo(), ColorType::Rgb, |_| {}),
        jpeg(&photo(), ColorType::Rgb, |e| e.set_progressive(true)),
        jpeg(&photo(), ColorType::Rgb, |e| e.set_restart_interval(2)),
        jpeg(&grey, ColorType::Luma, |_| {}),
    ];
    for whole in &files {
        let end = whole.len() - 2;
        for tail in [&[][..], &[0xFF], &[0; 64], &[0xFF; 9]] {
            assert_eq!(read([&whole[..end], tail].concat()).unwrap(), read(whole).unwrap());
        }
        assert_refused(read(&whole[..end - 4]), &["truncated"]);
        assert_refused(read([&whole[..end - 200], &[0; 500]].concat()), &["truncated"]);
    }
    let last_scan = files[1].windows(2).rposition(|marker| marker == [0xFF, 0xDA]).unwrap();
    assert_refused(read(&files[1][..last_scan]), &["truncated"]);
}

#[test]
fn a_pgm_lengthened_by_crlf_conversion_is_refused() {
    let clean = b"P5\n3 1\n255\n\x01\x02\n";
    assert_eq!(read(clean).unwrap().pixels(), [1, 2, 10]);
    assert_eq!(read([clean, &b"\n"[..]].concat()).unwrap().pixels(), [1, 2, 10]);
    assert_refused(read(b"P5\r\n3 1\r\n255\r\n\x01\x02\r\n"), &["CRLF"]);
    assert_refused(read(b"P5\r\n3 1\r\n255\r\n\x01\x02\x03"), &["CRLF"]);
    assert_refused(read(b"P5\n3 1\n255\n\x01\x02\r\n"), &["CRLF"]);
    assert_eq!(read("P2\r\n3 1\r\n255\r\n1 2 3\r\n").unwrap().pixels(), [1, 2, 3]);
}

#[test]
fn huge_headers_are_refused() {
    let limit = limits::IMAGE_PIXELS.to_string();
    assert_refused(read("P5 60000 60000 255\n"), &["pixels", &limit]);
    assert_refused(read("P5 9000 9000 255\nabc"), &["promises 81000000"]);

    let mut bytes = encoded(photo(), ImageFormat::Jpeg);
    let size = bytes.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap() + 5;
    bytes[size..size + 4].fill(0xEE);
    assert_refused(read(&bytes), &[&limit]);
    bytes[size..size + 4].fill(0x30);
    assert_refused(read(&bytes), &["promises more"]);
}

#[test]
fn a_twelve_megapixel_photo_shrinks_to_a_thumbnail() {
    let bytes = [b"P5 4000 3000 255\n".to_vec(), vec![77; 12_000_000]].concat();
    let small = read(bytes).unwrap().thumbnail(100);
    assert_eq!(small, Picture::grey(100, 75, vec![77; 7500]).unwrap());
    assert_eq!(small.thumbnail(500), small);
    assert_eq!(small.thumbnail(0).pixels(), [77]);
}

#[test]
fn encoded_pictures_read_back() {
    let picture = Picture::rgb(40, 24, photo().into_raw()).unwrap();
    assert_eq!(read(picture.to_png().unwrap()).unwrap(), picture);
    let lossy = read(picture.to_jpeg(100).unwrap()).unwrap();
    assert!(largest_difference(lossy.pixels(), picture.pixels()) <= 6);
    assert_refused(Picture::rgb(2, 2, vec![0; 4]), &["4 bytes"]);
}
