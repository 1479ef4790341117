//! A file's content, as bytes or as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::Encoding;

use crate::{Error, limits};

/// A whole file, if it is within [`limits::FILE_BYTES`].
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let size = file.metadata().map_err(Error::reading(path))?.len();
    limits::check(path.display(), "bytes", size, limits::FILE_BYTES)?;
    let mut bytes = limits::reserve(path.display(), size)?;
    // A pipe has no size to check beforehand.
    file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    limits::check(path.display(), "bytes", bytes.len() as u64, limits::FILE_BYTES)?;
    Ok(bytes)
}

/// The first few bytes of a file, which tell its format.
pub(crate) fn read_magic(path: &Path) -> Result<Vec<u8>, Error> {
    let mut magic = Vec::new();
    File::open(path)
        .and_then(|file| file.take(16).read_to_end(&mut magic))
        .map_err(Error::reading(path))?;
    Ok(magic)
}

/// As [`read_magic`], but nothing of a pipe, which can be read only once.
pub(crate) fn peek_magic(path: &Path) -> Result<Vec<u8>, Error> {
    if path.is_file() { read_magic(path) } else { Ok(Vec::new()) }
}

/// Reads UTF-8, or UTF-16 with a byte-order mark. The mark is dropped and lines end in `\n`.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let path = path.as_ref();
    decode(path, &read_bytes(path)?, encoding_rs::UTF_8)
}

/// As [`read_text`], but in the encoding that the file's XML declaration names, if any.
pub(crate) fn read_xml(path: &Path) -> Result<String, Error> {
    let bytes = read_bytes(path)?;
    let declaration =
        bytes.strip_prefix(b"<?xml").and_then(|rest| rest.split(|&b| b == b'>').next());
    let words = declaration.unwrap_or_default().split(|byte| b"=\"' \t\r\n".contains(byte));
    let name = words.filter(|word| !word.is_empty()).skip_while(|word| word != b"encoding").nth(1);
    // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
    let declared = name.and_then(Encoding::for_label).map(Encoding::output_encoding);
    decode(path, &bytes, declared.unwrap_or(encoding_rs::UTF_8))
}

fn decode(path: &Path, bytes: &[u8], encoding: &'static Encoding) -> Result<String, Error> {
    if bytes.starts_with(b"PK\x03\x04") {
        let cause = "is a workbook or a zip archive, not text; save it as CSV UTF-8";
        return Err(Error::in_file(path, cause));
    }
    if bytes.starts_with(b"\x1f\x8b") {
        return Err(Error::in_file(path, "is compressed with gzip; unpack it"));
    }
    let (text, _, malformed) = encoding.decode(bytes);
    // Ctrl-Z ends the files of some Windows tools.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(at) = text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        let line = text[..at].matches('\n').count() + 1;
        let cause = "is not UTF-8 text; save the file as UTF-8 (in Excel, \"CSV UTF-8\")";
        return Err(Error::at_line(path, line, cause));
    }
    Ok(text)
}
