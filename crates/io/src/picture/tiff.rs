//! TIFF and BigTIFF. The `tiff` crate unpacks the samples, and what they mean is decided here.

use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ExtraSamples, Tag};
use tiff::{ColorType, TiffError};

use super::decode::{Decoded, TOO_SHORT, check_area, damaged, unsupported};
use super::raster::{Raster, Samples};
use super::tiff_tags::{Adapted, adapt, is_volume};
use crate::{Error, limits};

/// More than any of TIFF's methods shrinks samples of a byte or more.
const BEST_COMPRESSION: usize = 4096;

const VOLUME: &str =
    "is a volume of several slices, which cannot be read; save each slice in a file of its own";

pub(super) fn is_tiff(magic: &[u8]) -> bool {
    matches!(magic, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub(super) fn decode(path: &Path, mut bytes: Vec<u8>) -> Result<Decoded, Error> {
    let is_volume = is_volume(&mut bytes);
    let failed = |error: TiffError| match error {
        // The decoder knows of no slices, so it finds too many strips or tiles.
        TiffError::FormatError(_) if is_volume => Error::in_file(path, VOLUME),
        TiffError::UnsupportedError(cause) => unsupported(path, cause),
        error => damaged(path, error),
    };
    let Adapted { palette, has_padding } = adapt(&mut bytes).map_err(failed)?;
    let mut decoder = open(&bytes).map_err(failed)?;
    let size = decoder.dimensions().map_err(failed)?;
    check_area(path, size)?;
    let colour = decoder.colortype().map_err(failed)?;
    let extras = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).map_err(failed)?;
    let alpha = extras.and_then(|extras| ExtraSamples::from_u16(*extras.first()?));
    let has_alpha = alpha.is_some_and(|alpha| alpha != ExtraSamples::Unspecified);
    let bits = colour.bit_depth();
    let is_known = match colour {
        ColorType::Gray(_) => palette.is_none() || bits <= 8,
        ColorType::Multiband { num_samples: 2, .. } => has_alpha && bits >= 8 && palette.is_none(),
        ColorType::RGB(_) | ColorType::RGBA(_) => true,
        ColorType::CMYK(8 | 16) | ColorType::CMYKA(8 | 16) | ColorType::YCbCr(8) => true,
        _ => false,
    };
    if !is_known || !bits.is_power_of_two() {
        return Err(unsupported(path, format_args!("its samples are {colour:?}")));
    }
    let layout = decoder.image_buffer_layout().map_err(failed)?;
    if bits >= 8 && layout.complete_len / BEST_COMPRESSION > bytes.len() {
        return Err(damaged(path, TOO_SHORT));
    }
    limits::check(
        path.display(),
        "bytes of samples",
        layout.complete_len as u64,
        limits::SAMPLE_BYTES,
    )?;
    let mut result = DecodingResult::U8(Vec::new());
    decoder.read_image_to_buffer(&mut result).map_err(failed)?;

    let [width, height] = [size.0, size.1].map(|side| side as usize);
    let mut channels = usize::from(colour.num_samples());
    let samples = match (interleaved(result, layout.planes), colour) {
        (Samples::Bytes(packed), ColorType::Gray(_)) if bits < 8 || palette.is_some() => {
            let indices = unpacked(&packed, width, bits.into());
            channels = if palette.is_some() { 3 } else { 1 };
            Samples::Bytes(match &palette {
                Some(colours) => indices.flat_map(|index| colour_at(colours, index)).collect(),
                None => indices.map(|level| level * (255 / ((1 << bits) - 1))).collect(),
            })
        }
        (Samples::Bytes(samples), ColorType::YCbCr(_)) => {
            Samples::Bytes(samples.as_chunks().0.iter().flat_map(rgb_of_ycbcr).collect())
        }
        (samples, ColorType::CMYK(_) | ColorType::CMYKA(_)) => {
            channels -= 1;
            match samples {
                Samples::Bytes(inks) => Samples::Bytes(lit(&inks, channels, u8::MAX, |v| v as u8)),
                Samples::Words(inks) => {
                    Samples::Words(lit(&inks, channels, u16::MAX, |v| v as u16))
                }
                Samples::Reals(..) => return Err(unsupported(path, "its inks are signed")),
            }
        }
        (Samples::Reals(..), _) if bits < 8 || palette.is_some() => {
            return Err(unsupported(path, "its packed samples are signed"));
        }
        (samples, _) if has_padding => {
            channels -= 1;
            match samples {
                Samples::Bytes(values) => Samples::Bytes(unpadded(&values)),
                Samples::Words(values) => Samples::Words(unpadded(&values)),
                Samples::Reals(values, white) => Samples::Reals(unpadded(&values), white),
            }
        }
        (samples, _) => samples,
    };
    let is_premultiplied = alpha == Some(ExtraSamples::AssociatedAlpha);
    let orientation = decoder.find_tag_unsigned(Tag::Orientation).ok().flatten();
    // Thumbnails and the levels of a pyramid are smaller.
    let has_more_pages =
        decoder.next_image().and_then(|()| decoder.dimensions()).ok() == Some(size);
    Ok(Decoded {
        raster: Raster { width, height, channels, samples, is_premultiplied },
        orientation: orientation.and_then(Orientation::from_exif),
        is_stack: has_more_pages || is_volume,
    })
}

fn open(bytes: &[u8]) -> Result<Decoder<Cursor<&[u8]>>, TiffError> {
    let mut allowance = Limits::default();
    allowance.decoding_buffer_size = usize::try_from(limits::SAMPLE_BYTES).unwrap_or(usize::MAX);
    allowance.intermediate_buffer_size = allowance.decoding_buffer_size;
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(allowance))
}

fn unpadded<T: Copy>(samples: &[T]) -> Vec<T> {
    samples.chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect()
}

fn colour_at(palette: &[u16], index: u8) -> [u8; 3] {
    let level = |channel: usize| palette.get(channel * (palette.len() / 3) + usize::from(index));
    [0, 1, 2].map(|channel| level(channel).map_or(0, |level| level.to_be_bytes()[0]))
}

/// The samples pixel after pixel, from one plane of all channels or a plane for each.
fn interleaved(result: DecodingResult, planes: usize) -> Samples {
    fn weave<T: Copy>(values: Vec<T>, planes: usize) -> Vec<T> {
        let area = values.len() / planes;
        match planes {
            1 => values,
            _ => (0..values.len()).map(|at| values[at % planes * area + at / planes]).collect(),
        }
    }
    macro_rules! reals {
        ($values:expr, $white:expr) => {{
            let values = $values.into_iter().map(|value| value as f32).collect();
            Samples::Reals(weave(values, planes), $white as f32)
        }};
    }
    match result {
        DecodingResult::U8(values) => Samples::Bytes(weave(values, planes)),
        DecodingResult::U16(values) => Samples::Words(weave(values, planes)),
        DecodingResult::U32(values) => reals!(values, u32::MAX),
        DecodingResult::U64(values) => reals!(values, u64::MAX),
        DecodingResult::I8(values) => reals!(values, i8::MAX),
        DecodingResult::I16(values) => reals!(values, i16::MAX),
        DecodingResult::I32(values) => reals!(values, i32::MAX),
        DecodingResult::I64(values) => reals!(values, i64::MAX),
        DecodingResult::F16(values) => reals!(values.into_iter().map(f64::from), 1),
        DecodingResult::F32(values) => Samples::Reals(weave(values, planes), 1.0),
        DecodingResult::F64(values) => reals!(values, 1),
    }
}

/// Values of up to 8 bits, from rows that each start on a byte.
fn unpacked(packed: &[u8], width: usize, bits: usize) -> impl Iterator<Item = u8> {
    packed.chunks_exact((width * bits).div_ceil(8)).flat_map(move |row| {
        (0..width).map(move |x| row[x * bits / 8] << (x * bits % 8) >> (8 - bits))
    })
}

/// With the coefficients of BT.601 over the full range, which are TIFF's defaults.
fn rgb_of_ycbcr(pixel: &[u8; 3]) -> [u8; 3] {
    let [y, blue, red] = pixel.map(f32::from);
    let [blue, red] = [blue - 128.0, red - 128.0];
    [1.402 * red, -0.344136 * blue - 0.714136 * red, 1.772 * blue].map(|c| (y + c).round() as u8)
}

/// CMYK as RGB, and any alpha after it as it is. `channels` counts those of the result.
fn lit<T: Copy + Into<f32>>(inks: &[T], channels: usize, full: T, cast: fn(f32) -> T) -> Vec<T> {
    let full = full.into();
    let pixels = inks.chunks_exact(channels + 1).flat_map(|pixel| {
        let light = |ink: T| cast((full - ink.into()) * (1.0 - pixel[3].into() / full));
        [pixel[0], pixel[1], pixel[2]].map(light).into_iter().chain(pixel.get(4).copied())
    });
    pixels.collect()
}
