//! The outside of this crate's files: magic, version, length, body and checksum.

use throng_ecs::Encode;
use xxhash_rust::xxh3::xxh3_64;

use crate::PhysicsError;
use crate::error::Result;

/// The most bytes in a file.
pub const MAX_BYTES: usize = 1 << 30;

/// One sort of file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What messages call it.
    pub name: &'static str,
    pub magic: &'static [u8; 8],
    pub version: u32,
}

impl Format {
    pub fn seal(self, body: &impl Encode) -> Result<Vec<u8>> {
        let mut file = self.magic.to_vec();
        [self.version, 0].encode(&mut file);
        let start = file.len();
        body.encode(&mut file);
        self.check_size(file.len() as u64 + 8)?;
        let length = (file.len() - start) as u32;
        file[start - 4..start].copy_from_slice(&length.to_le_bytes());
        xxh3_64(&file).encode(&mut file);
        Ok(file)
    }

    pub fn open<T: Encode>(self, file: &[u8]) -> Result<T> {
        let Self { name, version: known, .. } = self;
        let cut_short = || self.damaged("it is cut short");
        let mut rest = (file.strip_prefix(self.magic))
            .ok_or_else(|| PhysicsError::File(format!("this is not a Throng {name}")))?;
        self.check_size(file.len() as u64)?;
        let [version, length]: [u32; 2] = Encode::decode(&mut rest).ok_or_else(cut_short)?;
        if version != known {
            return Err(PhysicsError::File(format!(
                "the {name} has format version {version}; this program reads version {known}"
            )));
        }
        let mut body = rest.split_off(..length as usize).ok_or_else(cut_short)?;
        let covered = &file[..file.len() - rest.len()];
        if u64::decode(&mut rest).ok_or_else(cut_short)? != xxh3_64(covered) {
            return Err(self.damaged("its checksum is wrong"));
        }
        (T::decode(&mut body).filter(|_| body.is_empty() && rest.is_empty()))
            .ok_or_else(|| self.damaged("its lengths are wrong"))
    }

    pub fn check_size(self, bytes: u64) -> Result<()> {
        if bytes > MAX_BYTES as u64 {
            return Err(PhysicsError::File(format!("the {} is larger than 1 GiB", self.name)));
        }
        Ok(())
    }

    pub fn damaged(self, cause: impl std::fmt::Display) -> PhysicsError {
        PhysicsError::File(format!("the {} is damaged: {cause}", self.name))
    }
}
