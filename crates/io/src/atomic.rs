//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use crate::Error;

/// Writes a file through `write`, so that `path` holds either its old content or all of the new.
///
/// The data goes to a temporary file in the same folder, which is synced if the file system can do
/// that, and then renamed. On Linux that file has no name until it is complete, so a killed process
/// leaves nothing behind. A replaced file keeps its permissions and a symbolic link is followed.
/// `-` and `/dev/stdout` mean standard output; pipes and devices are written directly. The writer
/// is buffered.
pub fn write_atomically<T>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T, Error> {
    let path = path.as_ref();
    let written = Target::of(path).and_then(|target| match target {
        Target::Stdout => buffered(io::stdout().lock(), write),
        Target::Stream => buffered(File::options().append(true).open(path)?, write),
        Target::File(target) => {
            let draft = Draft::beside(&target)?;
            let value = buffered(&draft.file, write)?;
            draft.publish(&target)?;
            Ok(value)
        }
    });
    written.map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

/// Fails now if [`write_atomically`] could not create `path` later. Leaves nothing behind.
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    let checked = Target::of(path).and_then(|target| match target {
        Target::File(target) => Draft::beside(&target).map(drop),
        Target::Stdout | Target::Stream => Ok(()),
    });
    checked.map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

/// Whether an output path means standard output.
pub fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

fn buffered<T>(
    sink: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let mut writer = BufWriter::with_capacity(1 << 16, sink);
    let value = write(&mut writer)?;
    writer.flush()?;
    Ok(value)
}

enum Target {
    Stdout,
    /// A pipe, a device or an open descriptor, which cannot be replaced.
    Stream,
    /// A regular file or a free name, with links resolved.
    File(PathBuf),
}

impl Target {
    fn of(path: &Path) -> io::Result<Self> {
        const MOST_LINKS: usize = 40;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            if is_stdout(&path) {
                return Ok(Self::Stdout);
            }
            if path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") {
                return fs::metadata(&path).map(|_| Self::Stream);
            }
            let names_folder = path.file_name().is_none()
                || path.to_string_lossy().ends_with(std::path::is_separator);
            if names_folder || path.is_dir() {
                let cause = "it is a folder; give a file name";
                return Err(io::Error::new(ErrorKind::IsADirectory, cause));
            }
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => path = folder_of(&path).join(path.read_link()?),
                Ok(found) if !found.is_file() => return Ok(Self::Stream),
                Ok(found) if found.permissions().readonly() => {
                    return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
                }
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its symbolic links form a loop"))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file being written. It vanishes unless it is published.
struct Draft {
    file: File,
    name: Option<TempPath>,
}

impl Draft {
    fn beside(target: &Path) -> io::Result<Self> {
        let folder = folder_of(target);
        if !folder.is_dir() {
            let cause = format!("the folder {} does not exist; create it first", folder.display());
            return Err(io::Error::new(ErrorKind::NotFound, cause));
        }
        if let Some(file) = nameless::create(folder) {
            return Ok(Self { file, name: None });
        }
        // `File::create_new` gives the usual permissions, where tempfile's own are private.
        let (file, name) = draft_names().make_in(folder, |p| File::create_new(p))?.into_parts();
        Ok(Self { file, name: Some(name) })
    }

    fn publish(self, target: &Path) -> io::Result<()> {
        let folder = folder_of(target);
        if let Ok(old) = fs::metadata(target) {
            // Some file systems have no permissions to keep.
            self.file.set_permissions(old.permissions()).ok();
        }
        self.file
            .sync_all()
            .or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })?;
        let name = match self.name {
            Some(name) => name,
            None => {
                draft_names().make_in(folder, |p| nameless::link(&self.file, p))?.into_temp_path()
            }
        };
        name.persist(target).map_err(|failure| failure.error)?;
        // Not every system can sync a folder, and the file is in place either way.
        File::open(folder).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }
}

/// Whether a file system cannot sync at all, as some network shares cannot. A failure to sync, such
/// as a full disk, is another matter.
fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    let codes = {
        use rustix::io::Errno;
        [Errno::NOTSUP, Errno::NOTTY, Errno::INVAL].map(Errno::raw_os_error)
    };
    // Windows' ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
    #[cfg(not(unix))]
    let codes = [1, 50];
    error.kind() == ErrorKind::Unsupported
        || error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

fn draft_names() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".setkern-").suffix(".tmp");
    builder
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;
    use std::{fs::File, io, path::Path};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    pub(super) fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        Path::new(&descriptor_path(&file)).exists().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, descriptor_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn descriptor_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::{fs::File, io, path::Path};

    pub(super) fn create(_: &Path) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
