//! Image files to pictures.

use std::fmt::Display;
use std::io::Cursor;
use std::panic::catch_unwind;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::raster::Raster;
use super::{Losses, Picture, PictureOptions, jpeg, pnm, tiff};
use crate::text::read_bytes;
use crate::{Error, limits};

pub(super) const TOO_SHORT: &str = "the header promises more pixels than the file holds";

/// The first image of a file, as it is stored.
pub(super) struct Decoded {
    pub(super) raster: Raster,
    pub(super) orientation: Option<Orientation>,
    /// Whether pages or slices of the same size follow.
    pub(super) is_stack: bool,
}

/// Reads a PNG, JPEG, PNM, BMP, TIFF, GIF or WebP file, whatever its name.
///
/// The picture is turned upright by its EXIF orientation, reduced to 8 bits and laid over white
/// where it is transparent. One without any colour comes back grey, however it was stored. A
/// truncated or damaged file is an error.
pub fn read_picture(path: impl AsRef<Path>) -> Result<Picture, Error> {
    read_picture_with(path, &PictureOptions::default())
}

/// As [`read_picture`], with another range of samples or another background.
///
/// ```
/// use setkern_io::{PictureOptions, PixelRange, read_picture_with};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("twelve-bits.pgm");
/// std::fs::write(&path, "P2 3 1 65535 0 819 4095")?;
/// let options = PictureOptions::default().with_pixel_range(PixelRange::between(0.0, 4095.0)?);
/// assert_eq!(read_picture_with(&path, &options)?.pixels(), [0, 51, 255]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_picture_with(
    path: impl AsRef<Path>,
    options: &PictureOptions,
) -> Result<Picture, Error> {
    read_with_losses(path.as_ref(), options).map(|(picture, _)| picture)
}

pub(crate) fn read_with_losses(
    path: &Path,
    options: &PictureOptions,
) -> Result<(Picture, Losses), Error> {
    let bytes = read_bytes(path)?;
    let decode = || match tiff::is_tiff(&bytes) {
        true => tiff::decode(path, bytes),
        false => decode(path, &bytes),
    };
    // A fault in a decoder should cost one file, not the whole run.
    let Decoded { raster, orientation, is_stack } = catch_unwind(decode)
        .unwrap_or_else(|_| Err(Error::in_file(path, "is damaged: the image decoder failed")))?;
    let (picture, losses) = raster.flatten(options).map_err(|cause| damaged(path, cause))?;
    let picture = match orientation {
        Some(orientation) => picture.turned(orientation),
        None => picture,
    };
    Ok((picture, Losses { is_stack, ..losses }))
}

/// Whether a file starts as an image of any format does, readable or not.
pub(crate) fn starts_like_a_picture(magic: &[u8]) -> bool {
    tiff::is_tiff(magic) || image::guess_format(magic).is_ok()
}

fn decode(path: &Path, bytes: &[u8]) -> Result<Decoded, Error> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, WebP};

    let format = match image::guess_format(bytes) {
        Ok(format @ (Bmp | Gif | Jpeg | Png | Pnm | WebP)) => format,
        _ if bytes.is_empty() => return Err(Error::in_file(path, "is an empty file")),
        _ => {
            let cause = "is not a PNG, JPEG, PNM, BMP, TIFF, GIF or WebP image; convert it to one";
            return Err(Error::in_file(path, cause));
        }
    };
    let failed = |error: ImageError| match error {
        ImageError::Unsupported(cause) => unsupported(path, cause),
        error => damaged(path, error),
    };

    let mut allowance = Limits::no_limits();
    allowance.max_alloc = Some(limits::SAMPLE_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(allowance);
    let mut decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    let area = check_area(path, (width, height))?;
    let orientation = decoder.orientation().ok();

    let image = match format {
        Jpeg => jpeg::decode(bytes, width, height).map_err(|cause| damaged(path, cause))?,
        Png if area / 8 > bytes.len() as u64 * limits::DEFLATE_RATIO => {
            return Err(damaged(path, TOO_SHORT));
        }
        _ => {
            if format == Pnm {
                pnm::check_length(bytes).map_err(|cause| damaged(path, cause))?;
            }
            DynamicImage::from_decoder(decoder).map_err(failed)?
        }
    };
    Ok(Decoded { raster: image.into(), orientation, is_stack: false })
}

/// The number of pixels, if there are some and not too many.
pub(super) fn check_area(path: &Path, (width, height): (u32, u32)) -> Result<u64, Error> {
    let area = u64::from(width) * u64::from(height);
    limits::check(path.display(), "pixels", area, limits::IMAGE_PIXELS)?;
    if area == 0 { Err(Error::in_file(path, "has no pixels")) } else { Ok(area) }
}

pub(super) fn damaged(path: &Path, cause: impl Display) -> Error {
    let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    Error::in_file(path, format_args!("is truncated or damaged ({cause})"))
}

pub(super) fn unsupported(path: &Path, cause: impl Display) -> Error {
    Error::in_file(path, format_args!("cannot be read ({cause}); convert it to PNG"))
}
