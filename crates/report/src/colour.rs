//! Colours for series, directions and magnitudes.

use std::fmt;

/// An sRGB colour, displayed as `#rrggbb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rgb(pub [u8; 3]);

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

const fn hex(value: u32) -> Rgb {
    Rgb([(value >> 16) as u8, (value >> 8) as u8, value as u8])
}

/// The colours of the leading series. The first few stay apart for colour-blind readers.
pub(crate) const SERIES: [Rgb; 8] = [
    hex(0x1460aa),
    hex(0xe06c00),
    hex(0x12936f),
    hex(0xc2559c),
    hex(0x3fa9d9),
    hex(0x7a4a1e),
    hex(0xb39b00),
    hex(0x5b34a8),
];

/// The colour of whatever is in the background.
pub(crate) const GREY: Rgb = hex(0xa3abb6);

/// A scale from pale (0) to dark (1), whose lightness falls all the way.
pub(crate) fn magnitude(t: f64) -> Rgb {
    const STOPS: [Rgb; 6] =
        [hex(0xfdfdf4), hex(0xd3ebbd), hex(0x74c6b8), hex(0x2b93bd), hex(0x23519f), hex(0x0d1b4f)];
    let position = t.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
    let stop = (position as usize).min(STOPS.len() - 2);
    let share = position - stop as f64;
    let (from, to) = (STOPS[stop].0.map(f64::from), STOPS[stop + 1].0.map(f64::from));
    Rgb([0, 1, 2].map(|c| (from[c] + share * (to[c] - from[c])).round() as u8))
}

/// A strong colour with a hue given in turns and a lightness between 0 and 1.
pub(crate) fn hue(turns: f64, lightness: f64) -> Rgb {
    let reach = 0.85 * lightness.min(1.0 - lightness);
    Rgb([0.0, 8.0, 4.0].map(|offset: f64| {
        let k = (offset + 12.0 * turns).rem_euclid(12.0);
        let level = lightness - reach * (k - 3.0).min(9.0 - k).clamp(-1.0, 1.0);
        (255.0 * level).round() as u8
    }))
}
