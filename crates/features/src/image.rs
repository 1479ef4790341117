//! Pictures in memory.

use std::borrow::Cow;
use std::fmt;

use crate::error::Error;
use crate::limits::MAX_PIXELS;
use crate::plane::Plane;
use crate::resize::resample;

/// An 8-bit grey or RGB picture with at least one pixel, stored row after row from the top.
///
/// ```
/// use setkern_features::Image;
///
/// let red_and_white = Image::from_rgb8(2, 1, vec![255, 0, 0, 255, 255, 255])?;
/// assert_eq!(red_and_white.to_gray8()[..], [76, 255]);
/// assert_eq!(red_and_white.resized(8, 4)?.bytes().len(), 8 * 4 * 3);
///
/// assert!(Image::from_gray8(2, 2, vec![0; 3]).is_err());
/// # Ok::<(), setkern_features::Error>(())
/// ```
///
/// # Errors
/// It refuses a size of no pixels or of more than [`MAX_PIXELS`](Self::MAX_PIXELS), and a buffer
/// that does not hold exactly the picture's bytes.
///
/// # Cost
/// It takes over the buffer, and copies nothing.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: usize,
    height: usize,
    channels: usize,
    bytes: Vec<u8>,
}

impl Image {
    /// The most pixels that an image may have.
    pub const MAX_PIXELS: usize = MAX_PIXELS;

    /// A picture with one byte a pixel.
    pub fn from_gray8(width: usize, height: usize, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::new(width, height, 1, bytes)
    }

    /// A picture with three bytes a pixel: red, green, blue.
    pub fn from_rgb8(width: usize, height: usize, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::new(width, height, 3, bytes)
    }

    fn new(width: usize, height: usize, channels: usize, bytes: Vec<u8>) -> Result<Self, Error> {
        if pixel_count(width, height)? * channels != bytes.len() {
            return Err(Error::BufferLength { width, height, channels, bytes: bytes.len() });
        }
        Ok(Self { width, height, channels, bytes })
    }

    /// Width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Height in pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Bytes per pixel: 1 or 3.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The pixels as they were given.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// One byte a pixel: 0.299 R + 0.587 G + 0.114 B, in the fixed point that OpenCV uses.
    pub fn to_gray8(&self) -> Cow<'_, [u8]> {
        if self.channels == 1 {
            return Cow::Borrowed(&self.bytes);
        }
        let luma = |rgb: &[u8; 3]| {
            let [r, g, b] = rgb.map(u32::from);
            ((9798 * r + 19235 * g + 3735 * b + (1 << 14)) >> 15) as u8
        };
        self.bytes.as_chunks().0.iter().map(luma).collect()
    }

    /// The picture at another size: area averages along an axis that shrinks, cubic interpolation
    /// along one that grows.
    pub fn resized(&self, width: usize, height: usize) -> Result<Self, Error> {
        let mut bytes = Vec::with_capacity(pixel_count(width, height)? * self.channels);
        resample(&self.bytes, self.channels, self.size(), [width, height], |_, row| {
            bytes.extend(row.iter().map(|v| (v + 0.5) as u8));
        });
        Self::new(width, height, self.channels, bytes)
    }

    pub(crate) fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// Grey levels from 0 to 255 at the given size, not rounded.
    pub(crate) fn plane(&self, size: [usize; 2]) -> Plane {
        let mut plane = Plane::zeros(size);
        resample(&self.to_gray8(), 1, self.size(), size, |y, row| {
            plane.row_mut(y).copy_from_slice(row);
        });
        plane
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image")
            .field("width", &self.width)
            .field("height", &self.height)
            .field("channels", &self.channels)
            .finish_non_exhaustive()
    }
}

fn pixel_count(width: usize, height: usize) -> Result<usize, Error> {
    let count = width.checked_mul(height).filter(|n| (1..=MAX_PIXELS).contains(n));
    count.ok_or(Error::ImageSize { width, height })
}
