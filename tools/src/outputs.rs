//! Finds out before a long run whether its results can be kept.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::Path;

use crate::failure::Failure;

/// Fails if `path` cannot be written, or is one of `others`. It leaves the disk as it was.
pub fn check(path: &Path, others: &[&Path]) -> Result<(), Failure> {
    let is_new = fs::symlink_metadata(path).is_err();
    let try_out = || {
        OpenOptions::new().append(true).create(true).open(path)?;
        let target = path.canonicalize().ok();
        let is_taken =
            target.is_some() && others.iter().any(|other| other.canonicalize().ok() == target);
        if is_new {
            fs::remove_file(path)?;
        }
        if is_taken { Err(io::Error::other("it is one of this run's other files")) } else { Ok(()) }
    };
    try_out().map_err(|error| Failure::Write(path.into(), error))
}
