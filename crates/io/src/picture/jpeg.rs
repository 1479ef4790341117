//! JPEG decoding that reports missing or damaged data, which the `image` crate fills with grey.

use image::{DynamicImage, GrayImage, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

const START_OF_IMAGE: u8 = 0xD8;
const END_OF_IMAGE: u8 = 0xD9;
const START_OF_SCAN: u8 = 0xDA;

pub(super) fn decode(bytes: &[u8], width: u32, height: u32) -> Result<DynamicImage, String> {
    let stream = segments(bytes).ok_or("the file ends before the image does")?;
    // Each 8 × 8 block takes at least one bit.
    if u64::from(width) * u64::from(height) / 64 > stream.len() as u64 * 8 {
        return Err("the header promises more pixels than the file holds".into());
    }
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&stream), options);
    decoder.decode_headers().map_err(|e| e.to_string())?;
    let grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let output = if grey { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(output));
    let pixels = decoder.decode().map_err(|e| e.to_string())?;
    let image = match grey {
        true => GrayImage::from_raw(width, height, pixels).map(DynamicImage::from),
        false => RgbImage::from_raw(width, height, pixels).map(DynamicImage::from),
    };
    image.ok_or_else(|| "its headers disagree on its size".into())
}

/// The file up to its end marker, or `None` if it has none. Stray bytes between segments are left
/// out: cameras write them and they do no harm, but strict decoding refuses them.
fn segments(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut stream = Vec::with_capacity(rest.len());
    let mut in_scan = false;
    loop {
        let at = rest.windows(2).position(|w| w[0] == 0xFF && !matches!(w[1], 0x00 | 0xFF))?;
        let marker = rest[at + 1];
        let is_restart = matches!(marker, 0xD0..=0xD7);
        let length = match marker {
            0x01 | START_OF_IMAGE | END_OF_IMAGE => 0,
            _ if is_restart => 0,
            _ => usize::from(u16::from_be_bytes([*rest.get(at + 2)?, *rest.get(at + 3)?])),
        };
        let end = at + 2 + length;
        stream.extend_from_slice(rest.get(if in_scan { 0 } else { at }..end)?);
        if marker == END_OF_IMAGE {
            return Some(stream);
        }
        in_scan = marker == START_OF_SCAN || in_scan && is_restart;
        rest = &rest[end..];
    }
}
