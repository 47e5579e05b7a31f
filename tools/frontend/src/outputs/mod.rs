//! Writes output files, so that neither a failed write nor another run can damage them.
//!
//! A regular file is written under a temporary name and then renamed. A pipe, a device or an open descriptor is written
//! directly. A file that grows during a run is locked with [`open_exclusive`].

mod growing;
mod target;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub use growing::GrowingFile;
use target::Target;
#[cfg(not(target_arch = "wasm32"))]
use throng_state::write_atomically;

use crate::Failure;

/// Fails if `path` cannot be written, or is one of `others`. It leaves the disk as it was.
pub fn check(path: &Path, others: &[&Path]) -> Result<(), Failure> {
    let test = || {
        let is_taken = match Target::of(path)? {
            Target::File(file) => probe(&file, others)?,
            // Opening and closing a pipe would end its reader, so only compare paths.
            _ => path.canonicalize().is_ok_and(|stream| {
                others.iter().any(|other| other.canonicalize().is_ok_and(|other| other == stream))
            }),
        };
        if is_taken { Err(io::Error::other("it is one of this run's other files")) } else { Ok(()) }
    };
    test().map_err(|error| Failure::Write(path.into(), error))
}

/// Replaces a file's contents with `bytes`. If that fails, an old file is left as it was.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match Target::of(path)? {
        Target::File(file) => check_is_free(&file).and_then(|()| write_atomically(file, bytes)),
        other => {
            let mut stream = other.open_stream(path)?;
            stream.write_all(bytes).and_then(|()| stream.flush())
        }
    }
}

/// Opens a file that others may still read. Until it is closed, this function and all the others
/// here refuse that file, in any process, with [`ErrorKind::ResourceBusy`].
pub fn open_exclusive(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let busy = || io::Error::new(ErrorKind::ResourceBusy, "another program is writing it");
    // On Windows a lock would block readers too, so use a share mode.
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        const FILE_SHARE_READ: u32 = 1;
        const FILE_SHARE_DELETE: u32 = 4;
        options.share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE);
    }
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match options.write(true).open(path) {
        Err(error) if cfg!(windows) && error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
            Err(busy())
        }
        // If the file system has no locks, go on without one.
        Ok(file) if !cfg!(windows) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) => {
            Err(busy())
        }
        opened => opened,
    }
}

/// Fails if the file exists, and is read-only or is being written.
pub fn check_is_free(file: &Path) -> io::Result<()> {
    match open_exclusive(file, &mut OpenOptions::new()) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

/// Tests that `file` can be replaced, and returns whether one of `others` is the same file.
///
/// Two paths name the same file if their temporary files are the same. So the file system decides, by its own rules for
/// case and accents, and neither file has to exist yet.
fn probe(file: &Path, others: &[&Path]) -> io::Result<bool> {
    check_is_free(file)?;
    let temporary = temporary_beside(file);
    File::create(&temporary)?;
    let is_taken = others.iter().any(
        |other| matches!(Target::of(other), Ok(Target::File(it)) if temporary_beside(&it).exists()),
    );
    fs::remove_file(temporary).map(|()| is_taken)
}

/// A hidden file name that is unique to this process. It is as long as the one that `write_atomically` makes.
fn temporary_beside(file: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.push(file.file_name().unwrap_or_default());
    name.push(format!(".{:06x}", std::process::id() & 0xFF_FFFF));
    file.with_file_name(name)
}

#[cfg(target_arch = "wasm32")]
fn write_atomically(_: PathBuf, _: &[u8]) -> io::Result<()> {
    Err(io::Error::other("a browser has no files"))
}
