//! JPEG decoding that reports missing or damaged data, which the `image` crate fills with grey.

use std::collections::BTreeMap;

use image::{DynamicImage, GrayImage, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use super::decode::TOO_SHORT;

const START_OF_IMAGE: u8 = 0xD8;
const END_OF_IMAGE: u8 = 0xD9;
const START_OF_SCAN: u8 = 0xDA;

const CUT_SHORT: &str = "the file ends before the image does";

pub(super) fn decode(bytes: &[u8], width: u32, height: u32) -> Result<DynamicImage, String> {
    let Stream { bytes, is_closed } = Stream::of(bytes).ok_or(CUT_SHORT)?;
    // Each 8 × 8 block takes at least one bit.
    if u64::from(width) * u64::from(height) / 64 > bytes.len() as u64 * 8 {
        return Err(TOO_SHORT.into());
    }
    if is_closed {
        return pixels(&bytes, width, height);
    }
    // The last scan is whole if the pixels do not depend on what follows it.
    let followed_by = |filler: u8| {
        let closed = [&bytes[..], &[filler; 4], &[0xFF, END_OF_IMAGE]].concat();
        pixels(&closed, width, height).map_err(|_| CUT_SHORT)
    };
    let image = followed_by(0x00)?;
    if image == followed_by(0xB6)? { Ok(image) } else { Err(CUT_SHORT.into()) }
}

fn pixels(stream: &[u8], width: u32, height: u32) -> Result<DynamicImage, String> {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(stream), options);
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

/// A file's segments. Stray bytes between them are left out: cameras write them and they do no
/// harm, but strict decoding refuses them.
struct Stream {
    bytes: Vec<u8>,
    /// Whether it has its end marker. If not, it ends in the last of the scans that it needs.
    is_closed: bool,
}

impl Stream {
    /// `None` if the file stops before its last scan.
    fn of(mut rest: &[u8]) -> Option<Self> {
        let mut bytes = Vec::with_capacity(rest.len());
        let mut in_scan = false;
        let mut owed = Owed::default();
        let is_marker = |pair: &[u8]| pair[0] == 0xFF && !matches!(pair[1], 0x00 | 0xFF);
        while let Some(at) = rest.windows(2).position(is_marker) {
            let marker = rest[at + 1];
            let is_restart = matches!(marker, 0xD0..=0xD7);
            let length = match marker {
                0x01 | START_OF_IMAGE | END_OF_IMAGE => 0,
                _ if is_restart => 0,
                _ => usize::from(u16::from_be_bytes([*rest.get(at + 2)?, *rest.get(at + 3)?])),
            };
            let end = at + 2 + length;
            bytes.extend_from_slice(rest.get(if in_scan { 0 } else { at }..end)?);
            if marker == END_OF_IMAGE {
                return Some(Self { bytes, is_closed: true });
            }
            owed.note(marker, rest.get(at + 4..end).unwrap_or_default());
            in_scan = marker == START_OF_SCAN || in_scan && is_restart;
            rest = &rest[end..];
        }
        // Padding would decode as data, so one zero stays, which may be the scan's last byte.
        let data = rest.iter().rposition(|&byte| byte != 0xFF).map_or(0, |last| last + 1);
        let zeros = rest[..data].iter().rev().take_while(|&&byte| byte == 0).count();
        if in_scan {
            bytes.extend_from_slice(&rest[..data - zeros.saturating_sub(1)]);
        }
        owed.is_settled().then_some(Self { bytes, is_closed: false })
    }
}

/// For each component, a bit for each coefficient that no scan has given in full precision yet.
#[derive(Default)]
struct Owed(BTreeMap<u8, u64>);

impl Owed {
    fn note(&mut self, marker: u8, body: &[u8]) {
        match (marker, body) {
            // A frame's precision, height, width and number of components come first.
            (0xC0..=0xC2, [_, _, _, _, _, _, components @ ..]) => {
                self.0 = components.iter().step_by(3).map(|&id| (id, u64::MAX)).collect();
            }
            (START_OF_SCAN, &[_, ref components @ .., first, last, bits]) if bits & 0x0F == 0 => {
                let given = (first..=last.min(63)).fold(0, |given, at| given | 1u64 << at);
                for id in components.iter().step_by(2) {
                    self.0.entry(*id).and_modify(|owed| *owed &= !given);
                }
            }
            _ => {}
        }
    }

    fn is_settled(&self) -> bool {
        self.0.values().all(|&owed| owed == 0)
    }
}
