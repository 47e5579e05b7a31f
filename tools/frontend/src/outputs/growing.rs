//! An output that is written during a run, and is usable even if the run is killed.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::target::Target;
use super::{open_exclusive, temporary_beside};

/// Locks a path against other runs, from its creation until it is dropped.
///
/// An old file at the path stays until the first commit; the new one grows beside it until
/// then. Without a commit, the disk is left as it was.
#[derive(Debug)]
pub struct GrowingFile {
    path: PathBuf,
    /// `None` for a stream.
    held: Option<Held>,
}

#[derive(Debug)]
struct Held {
    file: File,
    /// Until the commit: the path of `file`, if this claim created it.
    uncommitted: Option<PathBuf>,
    /// The old file that `file` will replace, and its path.
    old: Option<(File, PathBuf)>,
}

impl GrowingFile {
    pub(crate) fn claim(path: &Path) -> io::Result<Self> {
        let Target::File(destination) = Target::of(path)? else {
            return Ok(Self { path: path.into(), held: None });
        };
        let is_new = !destination.exists();
        let first = open_exclusive(&destination, OpenOptions::new().create(true).truncate(false))?;
        let found = first.metadata()?;
        let held = if found.len() == 0 {
            Held { file: first, uncommitted: is_new.then_some(destination), old: None }
        } else {
            let temporary = temporary_beside(&destination);
            let file = open_exclusive(&temporary, OpenOptions::new().create(true).truncate(true))?;
            // Some file systems have no permissions to set.
            _ = file.set_permissions(found.permissions());
            Held { file, uncommitted: Some(temporary), old: Some((first, destination)) }
        };
        Ok(Self { path: path.into(), held: Some(held) })
    }

    /// The path that was claimed.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn writer(&self) -> io::Result<Box<dyn Write + Send>> {
        match &self.held {
            Some(held) => Ok(Box::new(held.file.try_clone()?)),
            None => Target::of(&self.path)?.open_stream(&self.path),
        }
    }

    pub(crate) fn needs_commit(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.uncommitted.is_some())
    }

    /// Replaces any old file with this one. Later writes still go to it.
    pub(crate) fn commit(&mut self) -> io::Result<()> {
        let Some(held) = &mut self.held else { return Ok(()) };
        if let (Some(temporary), Some((_, destination))) = (&held.uncommitted, &held.old) {
            let destination = destination.clone();
            // Windows may refuse to replace an open file. Elsewhere the lock stays, to stop a run that has just opened
            // the old file and is about to lock it.
            if cfg!(windows) {
                held.old = None;
            }
            held.file.sync_data()?;
            fs::rename(temporary, destination)?;
        }
        held.uncommitted = None;
        Ok(())
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(path) = &self.uncommitted {
            _ = fs::remove_file(path);
        }
    }
}
