//! What an image file does not say about its own pixels.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::error::quoted;

/// How an image's samples become opaque 8-bit pixels.
///
/// Where an option is left out and that costs a picture its content,
/// [`Items::scan`](crate::Items::scan) warns of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PictureOptions {
    /// The samples that are black and white. Without it they are 0 and the largest value of an
    /// integer type, or 0 and 1 in floating point.
    pub pixel_range: Option<PixelRange>,
    /// What shows through transparent pixels. Without it, white.
    pub background: Option<Background>,
}

impl PictureOptions {
    /// Sets [`pixel_range`](Self::pixel_range).
    pub fn with_pixel_range(self, range: PixelRange) -> Self {
        Self { pixel_range: Some(range), ..self }
    }

    /// Sets [`background`](Self::background).
    pub fn with_background(self, background: Background) -> Self {
        Self { background: Some(background), ..self }
    }
}

/// The samples that are black and white. It parses from `LOW,HIGH` or `own`.
///
/// ```
/// use setkern_io::PixelRange;
///
/// assert_eq!("0,4095".parse::<PixelRange>()?, PixelRange::between(0.0, 4095.0)?);
/// assert_eq!("own".parse::<PixelRange>()?, PixelRange::OWN);
/// # Ok::<(), setkern_io::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PixelRange(pub(super) Option<[f64; 2]>);

// The bounds are never NaN.
impl Eq for PixelRange {}

const RANGE_ADVICE: &str =
    "is not a pixel range; give the values of black and of white, such as 0,4095, or `own`";

impl PixelRange {
    /// Each picture's own smallest and largest sample.
    pub const OWN: Self = Self(None);

    /// One range for all pictures of more than 8 bits a sample. Others are left as they are.
    pub fn between(black: f64, white: f64) -> Result<Self, Error> {
        if black < white && (white - black).is_finite() {
            return Ok(Self(Some([black, white])));
        }
        Err(Error::invalid(format_args!("{black:?},{white:?}"), RANGE_ADVICE))
    }
}

impl FromStr for PixelRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.eq_ignore_ascii_case("own") {
            return Ok(Self::OWN);
        }
        let bounds = Vec::from_iter(text.split(',').map(|bound| bound.trim().parse()));
        match bounds[..] {
            [Ok(black), Ok(white)] => Self::between(black, white),
            _ => Err(Error::invalid(quoted(text), RANGE_ADVICE)),
        }
    }
}

/// What shows through transparent pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// As on paper.
    White,
    /// For light drawings.
    Black,
    /// For a mixture of light and dark drawings.
    Grey,
    /// Nothing: the alpha channel is not used.
    None,
}

impl Background {
    /// Every background.
    pub const ALL: &'static [Self] = &[Self::White, Self::Black, Self::Grey, Self::None];

    /// The name that `--background` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::White => "white",
            Self::Black => "black",
            Self::Grey => "grey",
            Self::None => "none",
        }
    }

    pub(super) fn level(self) -> Option<u8> {
        match self {
            Self::White => Some(255),
            Self::Black => Some(0),
            Self::Grey => Some(128),
            Self::None => None,
        }
    }
}

impl fmt::Display for Background {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Background {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = name.to_lowercase().replace("gray", "grey");
        let found = Self::ALL.iter().find(|background| background.name() == plain);
        let cause = "is not a background; use white, black, grey or none";
        found.copied().ok_or_else(|| Error::invalid(quoted(name), cause))
    }
}
