//! A picture as the network takes it.

use image::imageops::{FilterType, resize};
use image::{ImageBuffer, Luma, Pixel, Rgb};
use setkern_features::{Error, Image};

/// The means of red, green and blue in ImageNet.
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
/// Their standard deviations.
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// A side that is more than this many times too long is first shortened to that by area averages,
/// which bounds the time and the memory of the cubic filter.
const MAX_SHRINK: usize = 6;

/// Standardised planes of red, green and blue, each of `side` × `side` pixels.
pub(crate) fn pixels(image: &Image, side: usize) -> Result<Vec<f32>, Error> {
    let longest = MAX_SHRINK * side;
    if image.width().max(image.height()) > longest {
        let shortened = image.resized(image.width().min(longest), image.height().min(longest))?;
        return pixels(&shortened, side);
    }
    let channels = image.channels();
    let bytes = match channels {
        1 => squeeze::<Luma<u8>>(image, side as u32),
        _ => squeeze::<Rgb<u8>>(image, side as u32),
    };
    let plane = |colour: usize| {
        let levels = bytes.iter().skip(colour % channels).step_by(channels);
        levels.map(move |&level| (f32::from(level) / 255.0 - MEAN[colour]) / DEVIATION[colour])
    };
    Ok((0..3).flat_map(plane).collect())
}

/// Bicubic resizing as in Pillow 13: one axis at a time, with a rounding to bytes after each.
///
/// The order shows in the token of a silhouette, because the rounding clips the filter's overshoot.
/// The width goes first, unless the height shrinks by more than twice as many pixels.
fn squeeze<P: Pixel<Subpixel = u8> + 'static>(image: &Image, side: u32) -> Vec<u8> {
    let (width, height) = (image.width() as u32, image.height() as u32);
    let whole = ImageBuffer::<P, _>::from_raw(width, height, image.bytes())
        .expect("an image has the bytes of all its pixels");
    let halfway = if height.saturating_sub(side) > 2 * width.saturating_sub(side) {
        resize(&whole, width, side, FilterType::CatmullRom)
    } else {
        resize(&whole, side, height, FilterType::CatmullRom)
    };
    resize(&halfway, side, side, FilterType::CatmullRom).into_raw()
}
