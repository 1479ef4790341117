//! Decoded images.

mod cache;
mod decode;
mod jpeg;
mod loss;
mod options;
mod pnm;
mod raster;
mod tiff;
mod tiff_tags;

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::metadata::Orientation;
use image::{
    DynamicImage, ExtendedColorType, ImageBuffer, ImageEncoder, Luma, Pixel, Rgb, imageops,
};

pub(crate) use cache::PictureCache;
pub use decode::{read_picture, read_picture_with};
pub(crate) use decode::{read_with_losses, starts_like_a_picture};
pub(crate) use loss::Losses;
pub use options::{Background, PictureOptions, PixelRange};

use crate::{Error, limits};

/// An upright, opaque image of 8-bit grey or RGB pixels. It has at least one pixel.
///
/// ```
/// use setkern_io::{Picture, read_picture};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("red-and-blue.png");
/// std::fs::write(&path, Picture::rgb(2, 1, vec![255, 0, 0, 0, 0, 255])?.to_png()?)?;
/// assert_eq!(read_picture(&path)?.pixels(), [255, 0, 0, 0, 0, 255]);
///
/// assert!(Picture::grey(2, 2, vec![0; 3]).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Making one takes over the buffer, and refuses one that does not hold exactly its pixels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    channels: usize,
    pixels: Vec<u8>,
}

impl Picture {
    /// A picture from one byte a pixel, row after row.
    pub fn grey(width: usize, height: usize, pixels: Vec<u8>) -> Result<Self, Error> {
        Self::new(width, height, 1, pixels)
    }

    /// A picture from red, green and blue bytes for each pixel, row after row.
    pub fn rgb(width: usize, height: usize, pixels: Vec<u8>) -> Result<Self, Error> {
        Self::new(width, height, 3, pixels)
    }

    pub(crate) fn new(
        width: usize,
        height: usize,
        channels: usize,
        pixels: Vec<u8>,
    ) -> Result<Self, Error> {
        let area = (width as u64).saturating_mul(height as u64);
        limits::check("picture", "pixels", area, limits::IMAGE_PIXELS)?;
        if area == 0 || area * channels as u64 != pixels.len() as u64 {
            let bytes = pixels.len();
            let cause =
                format!("{bytes} bytes do not make a {width} × {height} × {channels} image");
            return Err(Error::invalid("picture", cause));
        }
        Ok(Self { width: width as u32, height: height as u32, channels, pixels })
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width as usize
    }

    /// Number of rows.
    pub fn height(&self) -> usize {
        self.height as usize
    }

    /// Bytes in a pixel: 1 for grey, 3 for RGB.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The pixels, row after row from the top left, with their channels interleaved.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The same bytes as [`pixels`](Self::pixels), without a copy.
    pub fn into_pixels(self) -> Vec<u8> {
        self.pixels
    }

    /// The same picture with one byte a pixel if it has no colour, as one from a file would have.
    #[doc(hidden)]
    #[must_use]
    pub fn grey_if_colourless(self) -> Self {
        if self.channels == 1 || self.pixels.chunks_exact(3).any(|p| p[0] != p[1] || p[1] != p[2]) {
            return self;
        }
        Self { channels: 1, pixels: self.pixels.iter().step_by(3).copied().collect(), ..self }
    }

    /// The picture shrunk so that neither side exceeds `max_side`. It is never enlarged.
    pub fn thumbnail(&self, max_side: usize) -> Self {
        let factor = max_side as f64 / f64::from(self.width.max(self.height));
        if factor >= 1.0 {
            return self.clone();
        }
        let shrink = |side: u32| ((f64::from(side) * factor).round() as u32).max(1);
        let (width, height) = (shrink(self.width), shrink(self.height));
        let pixels = match self.channels {
            1 => self.resized::<Luma<u8>>(width, height),
            _ => self.resized::<Rgb<u8>>(width, height),
        };
        Self { width, height, channels: self.channels, pixels }
    }

    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.encode(PngEncoder::new(&mut bytes))?;
        Ok(bytes)
    }

    /// The bytes of a JPEG file, at a quality from 1 to 100.
    pub fn to_jpeg(&self, quality: u8) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.encode(JpegEncoder::new_with_quality(&mut bytes, quality.clamp(1, 100)))?;
        Ok(bytes)
    }

    fn turned(self, orientation: Orientation) -> Self {
        let Self { width, height, channels, pixels } = self;
        let image = match channels {
            1 => ImageBuffer::from_raw(width, height, pixels).map(DynamicImage::ImageLuma8),
            _ => ImageBuffer::from_raw(width, height, pixels).map(DynamicImage::ImageRgb8),
        };
        let mut image = image.expect("the constructor checked the length");
        image.apply_orientation(orientation);
        Self { width: image.width(), height: image.height(), channels, pixels: image.into_bytes() }
    }

    fn resized<P: Pixel<Subpixel = u8> + 'static>(&self, width: u32, height: u32) -> Vec<u8> {
        let view = ImageBuffer::<P, _>::from_raw(self.width, self.height, self.pixels.as_slice())
            .expect("the constructor checked the length");
        imageops::resize(&view, width, height, imageops::FilterType::Triangle).into_raw()
    }

    fn encode(&self, encoder: impl ImageEncoder) -> Result<(), Error> {
        let colour =
            if self.channels == 1 { ExtendedColorType::L8 } else { ExtendedColorType::Rgb8 };
        let encoded = encoder.write_image(&self.pixels, self.width, self.height, colour);
        encoded.map_err(|cause| Error::invalid("picture", cause))
    }
}
