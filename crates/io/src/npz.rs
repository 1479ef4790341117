//! NumPy's zip archives of arrays.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::error::{listed, quoted};
use crate::npy::Array;
use crate::{Error, limits};

pub(crate) struct NpzReader<'a> {
    path: &'a Path,
    size: u64,
    zip: ZipArchive<BufReader<File>>,
}

impl<'a> NpzReader<'a> {
    pub(crate) fn open(path: &'a Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(Error::reading(path))?;
        let size = file.metadata().map_err(Error::reading(path))?.len();
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|cause| {
            Error::in_file(path, format_args!("is not a whole .npz archive ({cause})"))
        })?;
        Ok(Self { path, size, zip })
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.zip
            .file_names()
            .flatten()
            .map(|name| name.trim_end_matches(".npy").to_owned())
            .collect()
    }

    pub(crate) fn optional(&mut self, name: &str) -> Result<Option<Array<impl Read>>, Error> {
        let index = self.zip.index_for_name(&format!("{name}.npy"));
        index.map(|index| self.array(index, name)).transpose()
    }

    pub(crate) fn required(&mut self, name: &str) -> Result<Array<impl Read>, Error> {
        let Some(index) = self.zip.index_for_name(&format!("{name}.npy")) else {
            let held = self.names().into_iter().map(|name| quoted(&name));
            let cause = format!(
                "has no array `{name}`; a keypoint .npz needs offsets, xy and descriptors, and \
                 this one holds [{}]. If it is a zip of images, unpack it",
                listed(&held.collect::<Vec<_>>())
            );
            return Err(Error::in_file(self.path, cause));
        };
        self.array(index, name)
    }

    /// An optional array of the given shape. A vector serves as a single column, and a scalar as
    /// a single value.
    pub(crate) fn shaped(
        &mut self,
        name: &str,
        shape: [usize; 2],
    ) -> Result<Option<Array<impl Read>>, Error> {
        let plain = if shape[1] == 1 { &shape[..1] } else { &shape[..] };
        let is_scalar = |found: &[usize]| found.is_empty() && shape == [1, 1];
        match self.optional(name)? {
            Some(array)
                if array.shape() != shape
                    && array.shape() != plain
                    && !is_scalar(array.shape()) =>
            {
                Err(array.wrong_shape(format_args!("{plain:?}")))
            }
            array => Ok(array),
        }
    }

    fn array(&mut self, index: usize, name: &str) -> Result<Array<impl Read + use<'_>>, Error> {
        let place = format!("{}, array `{name}`", self.path.display());
        let entry = self.zip.by_index(index).map_err(|cause| Error::invalid(&place, cause))?;
        let is_stored = entry.compression() == CompressionMethod::Stored;
        let ratio = if is_stored { 1 } else { limits::DEFLATE_RATIO };
        let size = entry.size().min(entry.compressed_size().min(self.size).saturating_mul(ratio));
        Array::open(place, entry, size)
    }
}

/// Writes an archive without compression, and without seeking.
pub(crate) struct NpzWriter<'a>(ZipWriter<StreamWriter<FailsOnce<'a>>>);

impl<'a> NpzWriter<'a> {
    pub(crate) fn new(out: &'a mut dyn Write) -> Self {
        Self(ZipWriter::new_stream(FailsOnce { out, failed: false }))
    }

    /// Where the next array is to be written.
    pub(crate) fn entry(&mut self, name: &str) -> io::Result<impl Write> {
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        self.0.start_file(format!("{name}.npy"), options.large_file(true))?;
        Ok(&mut self.0)
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        self.0.finish()?;
        Ok(())
    }
}

/// Discards what is written after a failure. A dropped `ZipWriter` tries to end its archive, and
/// prints to standard error if that fails too.
struct FailsOnce<'a> {
    out: &'a mut dyn Write,
    failed: bool,
}

impl Write for FailsOnce<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.failed {
            self.out.write_all(bytes).inspect_err(|_| self.failed = true)?;
        }
        Ok(bytes.len())
    }

    /// [`write_atomically`](crate::write_atomically) flushes once the archive is whole.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
