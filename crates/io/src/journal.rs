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

/// A record's key and length, which come before its bytes.
const HEAD: u64 = 32 + 8;
/// All of a record but its bytes.
const FRAME: u64 = HEAD + 32;

/// An open file of records, locked against other processes.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    records: Mutex<Records>,
}

#[derive(Debug)]
struct Records {
    file: File,
    index: Vec<Entry>,
    end: u64,
}

/// A record's key, and where its bytes lie.
#[derive(Debug, Clone, Copy)]
struct Entry {
    key: Key,
    start: u64,
    length: u64,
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
        let entries: Vec<_> =
            self.lock().index.iter().filter(|entry| entry.key == key).copied().collect();
        entries.into_iter().map(|Entry { start, length, .. }| {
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
        let size = file.metadata()?.len();
        let mut start = Vec::new();
        (&file).take(magic.len() as u64).read_to_end(&mut start)?;
        if !magic.starts_with(&start) {
            return Ok(None);
        }
        file.write_all(&magic[start.len()..])?;
        let mut reader = BufReader::new(&file);
        let mut index = Vec::new();
        let mut end = magic.len() as u64;
        let mut bytes = Vec::new();
        while let Some(room) = size.checked_sub(end + FRAME) {
            let key = read_array(&mut reader)?;
            let length = u64::from_le_bytes(read_array(&mut reader)?);
            if length > room {
                break;
            }
            bytes.resize(length as usize, 0);
            reader.read_exact(&mut bytes)?;
            if read_array(&mut reader)? != seal(key, &bytes) {
                break;
            }
            index.push(Entry { key, start: end + HEAD, length });
            end += FRAME + length;
        }
        file.set_len(end)?;
        Ok(Some(Self { file, index, end }))
    }

    fn append(&mut self, key: Key, bytes: &[u8]) -> io::Result<()> {
        let length = bytes.len() as u64;
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file
            .write_all(&[&key[..], &length.to_le_bytes(), bytes, &seal(key, bytes)].concat())?;
        self.index.push(Entry { key, start: self.end + HEAD, length });
        self.end += FRAME + length;
        Ok(())
    }
}

fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn seal(key: Key, bytes: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(key)
        .chain_update((bytes.len() as u64).to_le_bytes())
        .chain_update(bytes)
        .finalize()
        .into()
}
