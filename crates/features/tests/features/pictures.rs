//! The pictures that the tests look at.

use setkern_features::Image;

pub fn drawn(width: usize, height: usize, grey: impl Fn(f64, f64) -> f64) -> Image {
    let pixel = |i| grey((i % width) as f64, (i / width) as f64).round() as u8;
    Image::from_gray8(width, height, (0..width * height).map(pixel).collect()).unwrap()
}

/// Overlapping shapes, 151 × 117, drawn by `fixtures/make.py`.
pub fn collage() -> Image {
    let file = include_bytes!("../fixtures/collage.pgm");
    Image::from_gray8(151, 117, file.strip_prefix(b"P5\n151 117\n255\n").unwrap().to_vec()).unwrap()
}

/// A bright 6 on black, 28 × 28.
pub fn digit() -> Image {
    drawn(28, 28, |x, y| {
        let ring = ((x - 14.2).hypot(y - 17.4) - 5.0).abs();
        let stem = (x - 9.2 - 0.04 * (y - 17.0).powi(2)).abs().max(4.0 - y).max(y - 17.0);
        255.0 * (1.9 - ring.min(stem)).clamp(0.0, 1.0)
    })
}

/// The collage in red, with two ramps in green and blue.
pub fn coloured() -> Image {
    let pixel = |(i, &red): (usize, &u8)| [red, (i % 151) as u8, (i / 151 * 2) as u8];
    Image::from_rgb8(151, 117, collage().bytes().iter().enumerate().flat_map(pixel).collect())
        .unwrap()
}

/// A grey picture turned a quarter from +x toward +y: (x, y) goes to (height − 1 − y, x).
pub fn turned(image: &Image) -> Image {
    let (width, height) = (image.width(), image.height());
    drawn(height, width, |x, y| {
        image.bytes()[(height - 1 - x as usize) * width + y as usize].into()
    })
}

pub fn inverted(image: &Image) -> Image {
    Image::from_gray8(image.width(), image.height(), image.bytes().iter().map(|b| !b).collect())
        .unwrap()
}
