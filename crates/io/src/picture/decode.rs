//! Image files to pictures.

use std::io::Cursor;
use std::panic::catch_unwind;
use std::path::Path;

use image::codecs::pnm::{PnmDecoder, PnmSubtype, SampleEncoding};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::tiff::Palette;
use super::{Picture, jpeg};
use crate::text::read_bytes;
use crate::{Error, limits};

/// What shows through transparent pixels: white, as on paper.
const BACKGROUND: u32 = 255;

/// Reads a PNG, JPEG, PNM, BMP, TIFF, GIF or WebP file, whatever its name.
///
/// The picture is turned upright by its EXIF orientation, reduced to 8 bits and laid over white
/// where it is transparent. One without any colour comes back grey, however it was stored. A
/// truncated or damaged file is an error.
pub fn read_picture(path: impl AsRef<Path>) -> Result<Picture, Error> {
    let path = path.as_ref();
    let mut bytes = read_bytes(path)?;
    let palette = Palette::take(&mut bytes);
    // A fault in a decoder should cost one file, not the whole run.
    catch_unwind(|| decode(path, &bytes, palette))
        .unwrap_or_else(|_| Err(Error::in_file(path, "is damaged: the image decoder failed")))
}

fn decode(path: &Path, bytes: &[u8], palette: Option<Palette>) -> Result<Picture, Error> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP};

    let format = match image::guess_format(bytes) {
        Ok(format @ (Bmp | Gif | Jpeg | Png | Pnm | Tiff | WebP)) => format,
        _ if bytes.is_empty() => return Err(Error::in_file(path, "is an empty file")),
        _ => {
            let cause = "is not a PNG, JPEG, PNM, BMP, TIFF, GIF or WebP image; convert it to one";
            return Err(Error::in_file(path, cause));
        }
    };
    let damaged = |cause: &str| {
        let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        Error::in_file(path, format_args!("is truncated or damaged ({cause})"))
    };
    let failed = |error: ImageError| match error {
        ImageError::Unsupported(cause) => {
            Error::in_file(path, format_args!("{cause}; convert it to PNG"))
        }
        error => damaged(&error.to_string()),
    };

    let mut allowance = Limits::no_limits();
    allowance.max_alloc = Some(limits::IMAGE_PIXELS * 16);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(allowance);
    let mut decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    let area = u64::from(width) * u64::from(height);
    limits::check(path.display(), "pixels", area, limits::IMAGE_PIXELS)?;
    if area == 0 {
        return Err(Error::in_file(path, "has no pixels"));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);

    let too_short = "the header promises more pixels than the file holds";
    let mut image = match format {
        Jpeg => jpeg::decode(bytes, width, height).map_err(|cause| damaged(&cause))?,
        Png if area / 8 > bytes.len() as u64 * limits::DEFLATE_RATIO => {
            return Err(damaged(too_short));
        }
        _ => {
            if format == Pnm {
                check_pnm_length(bytes).map_err(|cause| damaged(&cause))?;
            }
            DynamicImage::from_decoder(decoder).map_err(failed)?
        }
    };
    if let Some(palette) = palette {
        image = palette.paint(image);
    }
    image.apply_orientation(orientation);
    flatten(image)
}

/// Binary PNM has no checksum: its length is the only sign that its pixels have shifted.
fn check_pnm_length(bytes: &[u8]) -> Result<(), String> {
    let (raster, header) = PnmDecoder::new(bytes).map_err(|e| e.to_string())?.into_inner();
    let (width, height) = (u64::from(header.width()), u64::from(header.height()));
    let sample = if header.maximal_sample() > 255 { 2 } else { 1 };
    let expected = match header.subtype() {
        PnmSubtype::Bitmap(SampleEncoding::Binary) => width.div_ceil(8) * height,
        PnmSubtype::Graymap(SampleEncoding::Binary) => width * height * sample,
        PnmSubtype::Pixmap(SampleEncoding::Binary) => width * height * sample * 3,
        _ if (raster.len() as u64) < width * height => width * height,
        _ => return Ok(()),
    };
    let Some(extra) = raster.get(expected as usize..) else {
        return Err(format!("the header promises {expected} bytes but {} follow", raster.len()));
    };
    let header_ends_in_cr = bytes[..bytes.len() - raster.len()].ends_with(b"\r");
    // Some writers end the file with a line break, or go on with a second image.
    let harmless = extra == b"\n" && !raster.ends_with(b"\r\n") || extra.starts_with(&bytes[..2]);
    if extra.is_empty() || harmless && !header_ends_in_cr {
        return Ok(());
    }
    Err(format!(
        "it is {} bytes longer than its header says, as after a CRLF line-ending conversion; \
         copy it again in binary mode",
        extra.len()
    ))
}

fn flatten(image: DynamicImage) -> Result<Picture, Error> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let over = |value: u8, alpha: u8| {
        let (value, alpha) = (u32::from(value), u32::from(alpha));
        ((value * alpha + BACKGROUND * (255 - alpha) + 127) / 255) as u8
    };
    let rgb: Vec<u8> = match (image.color().has_color(), image.color().has_alpha()) {
        (false, false) => return Picture::grey(width, height, image.into_luma8().into_raw()),
        (false, true) => {
            let grey = image.into_luma_alpha8().pixels().map(|p| over(p[0], p[1])).collect();
            return Picture::grey(width, height, grey);
        }
        (true, false) => image.into_rgb8().into_raw(),
        (true, true) => {
            image.into_rgba8().pixels().flat_map(|p| [0, 1, 2].map(|c| over(p[c], p[3]))).collect()
        }
    };
    if rgb.chunks_exact(3).all(|p| p[0] == p[1] && p[1] == p[2]) {
        return Picture::grey(width, height, rgb.into_iter().step_by(3).collect());
    }
    Picture::rgb(width, height, rgb)
}
