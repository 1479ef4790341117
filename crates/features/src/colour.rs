//! Colour: points described by RGB, and histograms over a grid of cells.

use setkern_geometry::Keypoint;

use crate::error::Error;
use crate::grid;
use crate::image::Image;
use crate::limits::MAX_SIDE;
use crate::resize::{resample, rescale};

/// The number of colours in a histogram: eight levels each of red, green and blue.
pub const COLOURS: usize = 512;
/// The most colour points along a picture's longer side.
const MAX_TILES: f64 = 64.0;

/// How many pixels of one cell have one colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColourCount {
    /// row · side + column.
    pub cell: u32,
    /// 64 ⌊R/32⌋ + 8 ⌊G/32⌋ + ⌊B/32⌋.
    pub colour: u16,
    /// Number of pixels, never 0.
    pub count: u32,
}

/// Counts every pixel's colour in a grid of `side` × `side` cells, ordered by cell and then colour.
///
/// A pixel belongs to the cell that holds its centre, so the counts of a finer grid add up exactly
/// to those of any grid whose side divides its own. `side` runs from 1 to 4,096.
///
/// ```
/// use setkern_features::{Image, colour_histograms};
///
/// let red_and_blue = Image::from_rgb8(2, 1, vec![255, 0, 0, 0, 0, 255])?;
/// let counts = colour_histograms(&red_and_blue, 1)?;
/// assert_eq!(counts.iter().map(|c| (c.colour, c.count)).collect::<Vec<_>>(), [(7, 1), (448, 1)]);
/// # Ok::<(), setkern_features::Error>(())
/// ```
pub fn colour_histograms(image: &Image, side: usize) -> Result<Vec<ColourCount>, Error> {
    if !(1..=MAX_SIDE).contains(&side) {
        return Err(Error::GridSide { side });
    }
    let [columns, rows] = image.size().map(|len| {
        let first =
            |cell: u64| ((2 * cell * len as u64 + side as u64 - 1) / (2 * side as u64)) as usize;
        (0..side as u64).map(|cell| first(cell)..first(cell + 1)).collect::<Vec<_>>()
    });
    let (bytes, channels) = (image.bytes(), image.channels());
    let (mut counts, mut seen, mut entries) = ([0; COLOURS], Vec::new(), Vec::new());
    for (r, ys) in rows.iter().enumerate() {
        for (c, xs) in columns.iter().enumerate() {
            for y in ys.clone() {
                let span =
                    &bytes[(y * image.width() + xs.start) * channels..][..xs.len() * channels];
                for pixel in span.chunks_exact(channels) {
                    let [red, green, blue] = rgb(pixel).map(|level| u16::from(level >> 5));
                    let colour = red << 6 | green << 3 | blue;
                    if counts[usize::from(colour)] == 0 {
                        seen.push(colour);
                    }
                    counts[usize::from(colour)] += 1;
                }
            }
            seen.sort_unstable();
            entries.extend(seen.drain(..).map(|colour| {
                let count = std::mem::take(&mut counts[usize::from(colour)]);
                ColourCount { cell: (r * side + c) as u32, colour, count }
            }));
        }
    }
    Ok(entries)
}

/// Cuts the picture into at most `max_points` nearly square tiles, and gives the centre and the
/// mean colour of each.
pub(crate) fn colour_points(image: &Image, max_points: usize) -> (Vec<Keypoint>, Vec<f32>) {
    let [width, height] = image.size();
    let finest = (width.max(height) as f64 / MAX_TILES).max(1.0);
    let (step, [columns, rows]) = grid::fit(image.size(), finest, 0, max_points);
    let (mut keypoints, mut colours) = (Vec::new(), Vec::new());
    resample(image.bytes(), image.channels(), image.size(), [columns, rows], |y, row| {
        for (x, mean) in row.chunks_exact(image.channels()).enumerate() {
            let (x, y) = (rescale(x as f64, columns, width), rescale(y as f64, rows, height));
            keypoints.push(Keypoint::new(x, y).with_scale(step / 2.0));
            colours.extend(rgb(mean).map(|level| level / 255.0));
        }
    });
    (keypoints, colours)
}

/// A grey or RGB pixel as RGB.
fn rgb<T: Copy>(pixel: &[T]) -> [T; 3] {
    match *pixel {
        [red, green, blue] => [red, green, blue],
        _ => [pixel[0]; 3],
    }
}
