//! An append-only file of finished work.
//!
//! After the line `setkern-checkpoint 1` come records: a 32-byte key, a little-endian `u64` length,
//! that many bytes, and the SHA-256 of all three. The first record says which job the file belongs
//! to. A kill can only tear the last record, which is dropped on opening.

use std::fs::{File, TryLockError};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::{Corpus, Options};

const MAGIC: &[u8] = b"setkern-checkpoint 1\n";
const JOB: Key = [0; 32];

pub(crate) type Key = [u8; 32];

pub(crate) fn key(what: &impl Serialize) -> Key {
    Sha256::digest(serde_json::to_vec(what).unwrap_or_default()).into()
}

/// The first option that differs, in words.
pub(crate) fn difference(there: &Options, here: &Options) -> Option<String> {
    let mut names = there.entries().into_iter().chain(here.entries()).map(|entry| entry.0);
    let name = names.find(|name| there.get(name) != here.get(name))?;
    let show = |options: &Options| options.get(&name).unwrap_or_else(|| "not set".into());
    Some(format!("{} is {} there and {} here", name.replace('_', "-"), show(there), show(here)))
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Job {
    data: Vec<String>,
    options: Vec<Options>,
}

#[derive(Debug)]
struct Journal {
    file: File,
    /// Each record's key, and the start and length of its bytes.
    index: Vec<(Key, u64, u64)>,
    end: u64,
}

impl Drop for Journal {
    /// Closing is not enough: a child process that is being started shares the lock for a moment.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

/// Keeps the fits and finished tiles of one job, so that it can go on after a kill.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    journal: Mutex<Journal>,
}

impl Checkpoint {
    /// Opens the checkpoint of the job that computes `options` on `data`, or starts one. A file
    /// made from other data or options is refused and left as it is.
    pub fn open(path: impl Into<PathBuf>, options: &[Options], data: &[&Corpus]) -> Result<Self> {
        let path = path.into();
        let mut job = Job { data: Vec::new(), options: Vec::new() };
        for corpus in data {
            job.data.push(corpus.digest()?.to_string());
        }
        for options in options {
            let essential = data
                .first()
                .map_or_else(|| options.resolved(false), |corpus| corpus.resolve(options))?
                .essential();
            job.options.extend((!job.options.contains(&essential)).then_some(essential));
        }
        let refuse =
            |cause: &str| Error::Mismatch(format!("the checkpoint {} {cause}", path.display()));
        let failed = |cause| Error::from(setkern_io::Error::Write { path: path.clone(), cause });
        // The file is deleted in the end, which must never happen to a device or a pipe.
        if path.exists() && !path.is_file() {
            return Err(refuse("is not a regular file; name another"));
        }
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .map_err(failed)?;
        // Some network file systems cannot lock; that is no reason to stop.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(refuse("is in use by another run"));
        }
        let journal = Journal::read(file)
            .map_err(failed)?
            .ok_or_else(|| refuse("is some other kind of file; name another"))?;
        let checkpoint = Self { path: path.clone(), journal: Mutex::new(journal) };
        let Some(stored) = checkpoint.records(JOB).next().transpose()? else {
            checkpoint.append(JOB, &serde_json::to_vec(&job).map_err(Error::options)?)?;
            return Ok(checkpoint);
        };
        let cause = match serde_json::from_slice::<Job>(&stored) {
            Ok(stored) if stored == job => return Ok(checkpoint),
            Ok(stored) if stored.data != job.data => "was made from other data".into(),
            Ok(stored) => {
                let detail = stored
                    .options
                    .iter()
                    .zip(&job.options)
                    .find_map(|(there, here)| difference(there, here));
                format!(
                    "was made with other options ({})",
                    detail.unwrap_or_else(|| "the lists differ".into())
                )
            }
            Err(_) => "was made by another version of setkern".into(),
        };
        Err(refuse(&format!(
            "{cause}; delete it to start afresh, or name another with --checkpoint"
        )))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it holds no finished work.
    pub fn is_empty(&self) -> bool {
        self.journal().index.len() <= 1
    }

    /// Deletes the file, once the job's result is safe.
    pub fn remove(self) -> Result<()> {
        let Self { path, journal } = self;
        drop(journal);
        std::fs::remove_file(&path).map_err(|cause| setkern_io::Error::Write { path, cause }.into())
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn write_error(&self, cause: io::Error) -> Error {
        setkern_io::Error::Write { path: self.path.clone(), cause }.into()
    }

    /// The records under `key`, read one at a time.
    pub(crate) fn records(&self, key: Key) -> impl Iterator<Item = Result<Vec<u8>>> {
        let places: Vec<_> =
            self.journal().index.iter().filter(|record| record.0 == key).copied().collect();
        places.into_iter().map(|(_, start, length)| {
            let (file, mut bytes) = (&mut self.journal().file, vec![0; length as usize]);
            let read = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes));
            read.map(|()| bytes)
                .map_err(|cause| setkern_io::Error::Read { path: self.path.clone(), cause }.into())
        })
    }

    pub(crate) fn append(&self, key: Key, bytes: &[u8]) -> Result<()> {
        self.journal().append(key, bytes).map_err(|cause| self.write_error(cause))
    }
}

impl Journal {
    /// Indexes the intact records and cuts off the rest. `None` if this is no checkpoint.
    fn read(mut file: File) -> io::Result<Option<Self>> {
        let (size, mut start) = (file.metadata()?.len(), Vec::new());
        (&file).take(MAGIC.len() as u64).read_to_end(&mut start)?;
        if !MAGIC.starts_with(&start) {
            return Ok(None);
        }
        file.write_all(&MAGIC[start.len()..])?;
        let (mut reader, mut index, mut end) =
            (BufReader::new(&file), Vec::new(), MAGIC.len() as u64);
        let (mut key, mut length, mut checksum, mut bytes) = (JOB, [0; 8], [0; 32], Vec::new());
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
