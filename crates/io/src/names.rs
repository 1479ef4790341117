//! The order of names, their spelling and their extensions.

use std::cmp::Ordering;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// The last five cannot be decoded, but they are pictures: they are reported, not passed over.
const PICTURE_EXTENSIONS: [&str; 23] = [
    "jpg", "jpeg", "jpe", "jfif", "png", "pgm", "ppm", "pbm", "pnm", "pam", "bmp", "tif", "tiff",
    "btf", "tf8", "dib", "gif", "webp", "heic", "heif", "avif", "jxl", "jp2",
];

pub(crate) fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn has_picture_extension(name: &str) -> bool {
    PICTURE_EXTENSIONS.contains(&extension(name).as_str())
}

/// A format that holds whole graphs or molecules in one file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Structure {
    Graphml,
    Xyz,
}

impl Structure {
    /// Compressed files cannot be read, but they count: they are reported, not passed over.
    pub(crate) fn of(name: &str) -> Option<Self> {
        match extension(name.strip_suffix(".gz").unwrap_or(name)).as_str() {
            "graphml" | "graphmlz" => Some(Self::Graphml),
            "xyz" | "extxyz" => Some(Self::Xyz),
            _ => None,
        }
    }
}

/// Orders runs of digits by value, so that `s2` comes before `s10`. Only equal names tie.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        name.as_bytes().chunk_by(|x, y| x.is_ascii_digit() && y.is_ascii_digit()).map(|run| {
            match run[0] {
                b'0'..=b'9' => {
                    let digits = &run[run.iter().take_while(|&&d| d == b'0').count()..];
                    (b'0', digits.len(), digits)
                }
                // A folder's files stay together.
                b'/' => (0, 0, run),
                byte => (byte, 0, run),
            }
        })
    }
    runs(a).cmp(runs(b)).then_with(|| a.cmp(b))
}

/// One spelling for each accented letter; macOS file names use the other.
pub(crate) fn composed(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}

/// With ordinary spaces for no-break ones, and ordinary letters and digits for full-width ones.
pub(crate) fn as_typed(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{a0}' | '\u{202f}' | '\u{3000}' => ' ',
        '０'..='９' | '．' | '－' | '＋' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' => {
            char::from((u32::from(c) - 0xFEE0) as u8)
        }
        _ => c,
    };
    text.chars().map(narrow).collect()
}
