//! The order of names, their extensions, and finding the item that a table's entry means.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// The last five cannot be decoded, but they are pictures: they are reported, not passed over.
const PICTURE_EXTENSIONS: [&str; 20] = [
    "jpg", "jpeg", "jpe", "jfif", "png", "pgm", "ppm", "pbm", "pnm", "pam", "bmp", "tif", "tiff",
    "gif", "webp", "heic", "heif", "avif", "jxl", "jp2",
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
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' => char::from((u32::from(c) - 0xFEE0) as u8),
        _ => c,
    };
    text.chars().map(narrow).collect()
}

pub(crate) enum Lookup {
    Found(usize),
    Missing,
    Ambiguous(usize, usize),
}

/// Finds items by the names that people write for them: with `\`, with more or fewer leading
/// folders, in another case, or without the extension.
pub(crate) struct NameIndex<'a> {
    pub(crate) names: &'a [String],
    exact: HashMap<String, Vec<usize>>,
    /// Each item's folders, innermost first, in lower case.
    folders: Vec<Vec<String>>,
    by_file: HashMap<String, Vec<usize>>,
    by_stem: HashMap<String, Vec<usize>>,
}

impl<'a> NameIndex<'a> {
    pub(crate) fn new(names: &'a [String]) -> Self {
        let [mut exact, mut by_file, mut by_stem]: [HashMap<_, Vec<_>>; 3] = Default::default();
        let mut folders = Vec::new();
        for (item, name) in names.iter().enumerate() {
            let name = portable(name);
            let (file, parents) = split(&name);
            by_stem.entry(stem(&file).to_owned()).or_default().push(item);
            by_file.entry(file).or_default().push(item);
            exact.entry(name).or_default().push(item);
            folders.push(parents);
        }
        Self { names, exact, folders, by_file, by_stem }
    }

    pub(crate) fn find(&self, entry: &str) -> Lookup {
        let entry = portable(entry);
        let found = self.exact.get(&entry).cloned().unwrap_or_else(|| self.alike(&entry));
        match found[..] {
            [] => Lookup::Missing,
            [item] => Lookup::Found(item),
            [first, second, ..] => Lookup::Ambiguous(first, second),
        }
    }

    fn alike(&self, entry: &str) -> Vec<usize> {
        let (file, folders) = split(entry);
        let among = |index: &HashMap<String, Vec<usize>>, key: &str| {
            let mut items = index.get(key).cloned().unwrap_or_default();
            items.retain(|&item| self.folders[item].iter().zip(&folders).all(|(a, b)| a == b));
            let shared = |item: usize| self.folders[item].len().min(folders.len());
            let most = items.iter().map(|&item| shared(item)).max();
            items.retain(|&item| Some(shared(item)) == most);
            items
        };
        let mut items = among(&self.by_file, &file);
        if items.is_empty() {
            items = among(&self.by_stem, &file);
        }
        if items.is_empty() && has_picture_extension(&file) {
            // A table made for `a.jpg` also serves its keypoints in `a.key`.
            items = among(&self.by_stem, stem(&file));
            items.retain(|&item| !has_picture_extension(&self.names[item]));
        }
        items
    }
}

fn portable(name: &str) -> String {
    let name = composed(&as_typed(name));
    let parts: Vec<_> =
        name.split(['/', '\\']).filter(|p| !matches!(*p, "" | "." | "..")).collect();
    parts.join("/")
}

fn split(name: &str) -> (String, Vec<String>) {
    let mut parts = name.rsplit('/').map(str::to_lowercase);
    (parts.next().unwrap_or_default(), parts.collect())
}

fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}
