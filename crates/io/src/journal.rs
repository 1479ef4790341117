//! An append-only file of keyed records, which survives a kill.
//!
//! After the line `setkern-KIND VERSION` come records: a 32-byte key, a little-endian `u64` length,
//! that many bytes, and the SHA-256 of all three. A kill can only tear the last record, which is
//! dropped on opening.

use std::fs::{File, TryLockError};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

use crate::Error;

type Key = [u8; 32];

/// An open file of records, locked against other processes.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    records: Mutex<Records>,
}

#[derive(Debug)]
struct Records {
    file: File,
    /// Each record's key, and the start and length of its bytes.
    index: Vec<(Key, u64, u64)>,
    end: u64,
}

impl Drop for Records {
    /// Closing is not enough: a child process that is being started shares the lock for a moment.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

impl Journal {
    /// Opens or starts the file. The inner error ends a sentence on why it cannot serve.
    pub fn open(
        path: &Path,
        kind: &str,
        version: u32,
    ) -> Result<Result<Self, &'static str>, Error> {
        let failed = |cause| Error::Write { path: path.to_owned(), cause };
        // The file is deleted in the end, which must never happen to a device or a pipe.
        if path.exists() && !path.is_file() {
            return Ok(Err("is not a regular file; name another"));
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.map_err(failed)?;
        // Some network file systems cannot lock; that is no reason to stop.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Ok(Err("is in use by another run"));
        }
        let records = Records::read(file, format!("setkern-{kind} {version}\n").as_bytes());
        let records = records.map_err(failed)?.ok_or("is some other kind of file; name another");
        Ok(records.map(|records| Self { path: path.to_owned(), records: Mutex::new(records) }))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Number of records.
    pub fn count(&self) -> usize {
        self.lock().index.len()
    }

    /// The records under `key`, read one at a time.
    pub fn records(&self, key: Key) -> impl Iterator<Item = Result<Vec<u8>, Error>> {
        let places: Vec<_> =
            self.lock().index.iter().filter(|record| record.0 == key).copied().collect();
        places.into_iter().map(|(_, start, length)| {
            let file = &mut self.lock().file;
            let mut bytes = vec![0; length as usize];
            let read = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes));
            read.map(|()| bytes).map_err(Error::reading(&self.path))
        })
    }

    /// Adds a record.
    pub fn append(&self, key: Key, bytes: &[u8]) -> Result<(), Error> {
        let appended = self.lock().append(key, bytes);
        appended.map_err(|cause| Error::Write { path: self.path.clone(), cause })
    }

    /// Deletes the file.
    pub fn remove(self) -> Result<(), Error> {
        let Self { path, records } = self;
        drop(records);
        std::fs::remove_file(&path).map_err(|cause| Error::Write { path, cause })
    }

    fn lock(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Records {
    /// Indexes the intact records and cuts off the rest. `None` if this is another kind of file.
    fn read(mut file: File, magic: &[u8]) -> io::Result<Option<Self>> {
        let (size, mut start) = (file.metadata()?.len(), Vec::new());
        (&file).take(magic.len() as u64).read_to_end(&mut start)?;
        if !magic.starts_with(&start) {
            return Ok(None);
        }
        file.write_all(&magic[start.len()..])?;
        let (mut reader, mut index, mut end) =
            (BufReader::new(&file), Vec::new(), magic.len() as u64);
        let (mut key, mut length, mut checksum, mut bytes) = ([0; 32], [0; 8], [0; 32], Vec::new());
        while let Some(room) = size.checked_sub(end + 72) {
            reader.read_exact(&mut key)?;
            reader.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length);
            if length > room {
                break;
            }
            bytes.resize(length as usize, 0);
            reader.read_exact(&mut bytes)?;
            reader.read_exact(&mut checksum)?;
            if checksum != seal(key, &bytes) {
                break;
            }
            index.push((key, end + 40, length));
            end += 72 + length;
        }
        file.set_len(end)?;
        Ok(Some(Self { file, index, end }))
    }

    fn append(&mut self, key: Key, bytes: &[u8]) -> io::Result<()> {
        let length = bytes.len() as u64;
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file
            .write_all(&[&key[..], &length.to_le_bytes(), bytes, &seal(key, bytes)].concat())?;
        self.index.push((key, self.end + 40, length));
        self.end += 72 + length;
        Ok(())
    }
}

fn seal(key: Key, bytes: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(key)
        .chain_update((bytes.len() as u64).to_le_bytes())
        .chain_update(bytes)
        .finalize()
        .into()
}
