//! Palette TIFF files, as ImageJ writes them. The decoder reads only their indices, as grey.

use std::iter::zip;

use image::{DynamicImage, RgbImage};

const BITS_PER_SAMPLE: usize = 258;
const PHOTOMETRIC: usize = 262;
const COLOUR_MAP: usize = 320;
const PALETTE: usize = 3;

pub(super) struct Palette([[u8; 3]; 256]);

impl Palette {
    /// If `bytes` is an 8-bit palette TIFF, marks it as grey and returns its colours.
    pub(super) fn take(bytes: &mut [u8]) -> Option<Self> {
        let (big_endian, grey) = match bytes.get(..4)? {
            b"MM\0*" => (true, [0, 1]),
            b"II*\0" => (false, [1, 0]),
            _ => return None,
        };
        let number = |at: usize, width: usize| {
            let digits = bytes.get(at..)?.get(..width)?.iter();
            let push = |number: usize, &digit: &u8| number << 8 | usize::from(digit);
            Some(if big_endian { digits.fold(0, push) } else { digits.rev().fold(0, push) })
        };
        // A directory is a count and 12-byte entries: a tag, a type, a length and a value.
        let directory = number(4, 4)?;
        let entries = (0..number(directory, 2)?).map(|entry| directory + 2 + 12 * entry);
        let value_at = |tag| Some(entries.clone().find(|&at| number(at, 2) == Some(tag))? + 8);
        let photometric = value_at(PHOTOMETRIC)?;
        if number(photometric, 2)? != PALETTE || number(value_at(BITS_PER_SAMPLE)?, 2)? != 8 {
            return None;
        }
        // All the reds, then the greens, then the blues, in 16 bits.
        let mut levels = (number(value_at(COLOUR_MAP)?, 4)?..).step_by(2);
        let mut colours = [[0; 3]; 256];
        for channel in 0..3 {
            for (colour, at) in zip(&mut colours, &mut levels) {
                colour[channel] = (number(at, 2)? >> 8) as u8;
            }
        }
        bytes[photometric..][..2].copy_from_slice(&grey);
        Some(Self(colours))
    }

    pub(super) fn paint(&self, indices: DynamicImage) -> DynamicImage {
        let indices = indices.into_luma8();
        let colour = |x, y| self.0[usize::from(indices[(x, y)][0])].into();
        RgbImage::from_fn(indices.width(), indices.height(), colour).into()
    }
}
