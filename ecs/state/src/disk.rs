//! Reads and writes whole files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::envelope::{Envelope, EnvelopeError};
use crate::snapshot::ENVELOPE;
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

impl Envelope {
    /// Reads a file for [`open`](Self::open). A file of another format, or one that is too large, is refused early.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, EnvelopeError> {
        use EnvelopeError::Io;
        let mut file = File::open(path).map_err(Io)?;
        let mut bytes = Vec::new();
        (&mut file).take(self.magic.len() as u64).read_to_end(&mut bytes).map_err(Io)?;
        if bytes != self.magic {
            return Err(EnvelopeError::OtherFormat);
        }
        self.check_size(file.metadata().map_err(Io)?.len())?;
        file.take(self.max_bytes as u64).read_to_end(&mut bytes).map_err(Io)?;
        Ok(bytes)
    }
}

/// Files.
impl Snapshot {
    /// Writes the file form with [`write_atomically`], so a failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SnapshotError> {
        Ok(write_atomically(path, &self.to_bytes()?)?)
    }

    /// Reads a file that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SnapshotError> {
        Self::from_bytes(&ENVELOPE.read(path.as_ref())?)
    }
}
