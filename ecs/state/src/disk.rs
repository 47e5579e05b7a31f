//! Snapshots as files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::envelope::MAGIC;
use crate::{Snapshot, SnapshotError};

/// Writes the bytes beside `path`, syncs them, and only then renames them into place. So a crash,
/// a kill or a full disk leaves any old file whole.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    // A rename would put a file in the place of a link or a device, and not write through it.
    let path = fs::canonicalize(&path).unwrap_or_else(|_| path.as_ref().into());
    if fs::metadata(&path).is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(bytes)?;
    file.commit()
}

/// Files.
impl Snapshot {
    /// Writes the file form with [`write_atomically`], so a failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SnapshotError> {
        Ok(write_atomically(path, &self.to_bytes()?)?)
    }

    /// Reads a file that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SnapshotError> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if !Self::is_file_form(&bytes) {
            return Err(SnapshotError::NotASnapshot);
        } else if file.metadata()?.len() > Self::MAX_BYTES as u64 {
            return Err(SnapshotError::TooLarge);
        }
        file.take(Self::MAX_BYTES as u64).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }
}
