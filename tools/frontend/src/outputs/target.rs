//! Finds whether an output's path leads to a file or to a stream.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Component, Path, PathBuf, Prefix};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

pub enum Target {
    /// A regular file, or one that does not exist yet. Symbolic links in the path are resolved.
    File(PathBuf),
    StandardOutput,
    StandardError,
    /// A pipe, a device, or another descriptor that this program was started with.
    Stream,
}

impl Target {
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path::absolute(path)?;
        let descriptors = Path::new("/dev/fd").canonicalize().ok();
        if is_windows_device(&path) {
            return Ok(Self::Stream);
        }
        // Follow one link at a time, as the last may point to no file yet, and a descriptor is a link too.
        for _ in 0..MAX_LINKS {
            if descriptors.is_some() && path.with_file_name(".").canonicalize().ok() == descriptors
            {
                return match path.file_name().and_then(|name| name.to_str()) {
                    Some("1") => Ok(Self::StandardOutput),
                    Some("2") => Ok(Self::StandardError),
                    _ => fs::metadata(path).map(|_| Self::Stream),
                };
            }
            match fs::read_link(&path) {
                Ok(next) => path.set_file_name(next),
                Err(_) => break,
            }
        }
        let ends_as_folder = path.to_string_lossy().ends_with(path::is_separator);
        match fs::metadata(&path) {
            Ok(found) if found.is_file() => Ok(Self::File(path)),
            Ok(found) if !found.is_dir() => Ok(Self::Stream),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            Err(_) if !ends_as_folder => Ok(Self::File(path)),
            _ => Err(ErrorKind::IsADirectory.into()),
        }
    }

    /// Opens the target of `path` for appending. Do not call it for a [`File`](Self::File).
    pub fn open_stream(&self, path: &Path) -> io::Result<Box<dyn Write + Send>> {
        // Opening a standard stream again would give it a second offset, and overwrite earlier output. A pipe on
        // Windows cannot be opened to append.
        Ok(match self {
            Self::StandardOutput => Box::new(io::stdout()),
            Self::StandardError => Box::new(io::stderr()),
            _ => Box::new(OpenOptions::new().write(true).append(cfg!(unix)).open(path)?),
        })
    }
}

/// Whether an absolute path is one such as `\\.\NUL` or `\\.\pipe\name`.
fn is_windows_device(path: &Path) -> bool {
    let first = path.components().next();
    matches!(first, Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::DeviceNS(_)))
}
