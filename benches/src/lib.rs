//! Reading the input of the benchmarks' programs.

use std::path::Path;

use setkern::features::Image;

/// The result of a step that only reports its error.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A picture file in grey.
pub fn grey(path: &Path) -> Result<Image> {
    let picture = setkern::io::read_picture(path)?;
    let (width, height) = (picture.width(), picture.height());
    let pixels = match picture.channels() {
        1 => picture.into_pixels(),
        _ => Image::from_rgb8(width, height, picture.into_pixels())?.to_gray8().into_owned(),
    };
    Ok(Image::from_gray8(width, height, pixels)?)
}
