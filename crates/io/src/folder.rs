//! Which files of a folder are items.

use std::path::{Path, PathBuf};

use image::ImageFormat;
use walkdir::WalkDir;

use crate::names::{composed, extension, has_picture_extension, natural_order};
use crate::text::read_magic;
use crate::{Error, KeypointFormat};

const JUNK_NAMES: [&str; 6] =
    ["__macosx", "@eadir", "__pycache__", "$recycle.bin", "thumbs.db", "desktop.ini"];
const JUNK_EXTENSIONS: [&str; 7] = ["bak", "tmp", "part", "crdownload", "orig", "thm", "lnk"];
const DOCUMENT_STEMS: [&str; 7] =
    ["readme", "license", "licence", "notes", "labels", "groups", "copying"];
const DOCUMENT_EXTENSIONS: [&str; 19] = [
    "csv", "tsv", "md", "rst", "json", "toml", "yaml", "yml", "xml", "html", "pdf", "xlsx", "db",
    "log", "py", "sh", "zip", "npy", "npz",
];

pub(crate) struct Entry {
    /// The path below the folder, with `/`.
    pub(crate) name: String,
    pub(crate) path: PathBuf,
}

impl Entry {
    /// Whether `files` is one file, in no class folder.
    pub(crate) fn is_alone(files: &[&Self]) -> bool {
        matches!(files, [file] if !file.name.contains('/'))
    }
}

/// All that a folder holds apart from junk, in natural order.
pub(crate) struct Listing {
    pub(crate) files: Vec<Entry>,
    /// The folders directly inside it.
    pub(crate) folders: Vec<String>,
}

impl Listing {
    pub(crate) fn of(root: &Path) -> Result<Self, Error> {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        let entry_at = |path: &Path| {
            let parts = path.strip_prefix(root).unwrap_or(path).iter().map(|p| p.to_string_lossy());
            Entry { name: composed(&parts.collect::<Vec<_>>().join("/")), path: path.to_owned() }
        };
        let walk = WalkDir::new(root).min_depth(1).follow_links(true);
        for found in walk.into_iter().filter_entry(|found| !is_junk(found.path())) {
            match found {
                Ok(found) if found.file_type().is_file() => files.push(entry_at(found.path())),
                Ok(found) if found.depth() == 1 && found.file_type().is_dir() => {
                    folders.push(entry_at(found.path()).name);
                }
                Ok(_) => {}
                Err(error) => match error.path().unwrap_or(root).to_owned() {
                    path if is_junk(&path) || error.loop_ancestor().is_some() => {}
                    // A broken link is an item that fails to load, named with the other bad ones.
                    path if path.is_symlink() && !path.exists() => files.push(entry_at(&path)),
                    path => {
                        return Err(Error::Read { path, cause: error.into() });
                    }
                },
            }
        }
        files.sort_by(|a, b| natural_order(&a.name, &b.name).then_with(|| a.path.cmp(&b.path)));
        folders.sort_by(|a, b| natural_order(a, b));
        Ok(Self { files, folders })
    }

    pub(crate) fn label_table(&self) -> Option<&Path> {
        let named = |name| self.files.iter().find(|file| file.name.eq_ignore_ascii_case(name));
        named("labels.csv").or_else(|| named("labels.tsv")).map(|file| file.path.as_path())
    }

    pub(crate) fn pictures(&self) -> Vec<&Entry> {
        let is_picture = |file: &&Entry| {
            has_picture_extension(&file.name)
                || !is_document(&file.name)
                    && read_magic(&file.path).is_ok_and(|magic| is_surely_a_picture(&magic))
        };
        self.files.iter().filter(is_picture).collect()
    }

    /// The files with the format's own extension or, if there are none, all that could be data.
    pub(crate) fn keypoint_files(&self, format: Option<KeypointFormat>) -> Vec<&Entry> {
        let could_be = |file: &&Entry| {
            ["key", "sift"].contains(&extension(&file.name).as_str())
                || !has_picture_extension(&file.name) && !is_document(&file.name)
        };
        let mut files: Vec<_> = self.files.iter().filter(could_be).collect();
        let usual = |file: &&Entry| format.is_some_and(|f| extension(&file.name) == f.extension());
        if files.iter().any(usual) {
            files.retain(usual);
        }
        files
    }
}

/// Only signatures that text does not start with. Raw camera files start like TIFF.
fn is_surely_a_picture(magic: &[u8]) -> bool {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    matches!(image::guess_format(magic), Ok(Gif | Jpeg | Png | WebP))
        || matches!(magic, [b'P', b'5' | b'6', b'\n' | b'\r' | b' ', ..])
}

fn is_junk(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with(['~', '\r'])
        || name.ends_with("zone.identifier")
        || JUNK_NAMES.contains(&name.as_str())
        || JUNK_EXTENSIONS.contains(&extension(&name).as_str())
}

pub(crate) fn is_document(name: &str) -> bool {
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    DOCUMENT_STEMS.contains(&stem.as_str())
        || DOCUMENT_EXTENSIONS.contains(&extension(name).as_str())
}
