//! The outside of a file that is written whole: a snapshot, a collision world or a cooking cache.
//!
//! | Bytes | Content, with numbers in little-endian order |
//! |---|---|
//! | 8 | The magic bytes |
//! | 4 | The format version |
//! | 4 × N | Numbers that the format defines |
//! | 4 | The length of the body |
//! | any | The body |
//! | 8 | The XXH3 hash of all the bytes before |
//!
//! This is not part of the public API. A replay has other framing, as it must stay readable when it is cut short.

use std::ops::RangeInclusive;

use throng_ecs::Encode;
use twox_hash::XxHash3_64;

/// The envelope of one file format.
#[derive(Debug)]
pub struct Envelope {
    /// The first bytes of each file.
    pub magic: &'static [u8; 8],
    /// The versions that can be read. [`seal`](Self::seal) writes the last.
    pub versions: RangeInclusive<u32>,
    /// The size of the largest file. It must fit in a `u32`.
    pub max_bytes: usize,
}

/// Why a file could not be sealed or opened. Each format turns this into its own error.
#[derive(Debug)]
pub enum EnvelopeError {
    /// The file could not be read.
    Io(std::io::Error),
    /// The magic bytes are wrong.
    OtherFormat,
    /// The file has this version, which cannot be read.
    Version(u32),
    /// The file is larger than [`Envelope::max_bytes`].
    TooLarge,
    /// The file is damaged in this way.
    Damaged(&'static str),
}

impl EnvelopeError {
    /// The checksum is right, but a length does not fit the bytes that it describes.
    pub const WRONG_LENGTHS: Self = Self::Damaged("its lengths are wrong");
}

impl Envelope {
    /// Makes a file of the format's own numbers and a body.
    pub fn seal(&self, numbers: &[u32], body: &[u8]) -> Result<Vec<u8>, EnvelopeError> {
        self.seal_as(*self.versions.end(), numbers, body)
    }

    /// The same, in one of the other versions.
    pub fn seal_as(
        &self,
        version: u32,
        numbers: &[u32],
        body: &[u8],
    ) -> Result<Vec<u8>, EnvelopeError> {
        let mut file = self.magic.to_vec();
        version.encode(&mut file);
        u32::encode_all(numbers, &mut file);
        (body.len() as u32).encode(&mut file);
        let rest = body.len() + size_of::<u64>();
        self.check_size(file.len() as u64 + rest as u64)?;
        file.reserve_exact(rest);
        file.extend_from_slice(body);
        XxHash3_64::oneshot(&file).encode(&mut file);
        Ok(file)
    }

    /// Checks a file, reads the format's own numbers into `numbers`, and returns the body.
    pub fn open<'a>(&self, file: &'a [u8], numbers: &mut [u32]) -> Result<&'a [u8], EnvelopeError> {
        const CUT_SHORT: EnvelopeError = EnvelopeError::Damaged("it is cut short");
        let mut rest = file.strip_prefix(self.magic).ok_or(EnvelopeError::OtherFormat)?;
        self.check_size(file.len() as u64)?;
        let mut read_number = || u32::decode(&mut rest).ok_or(CUT_SHORT);
        let version = read_number()?;
        if !self.versions.contains(&version) {
            return Err(EnvelopeError::Version(version));
        }
        for number in numbers {
            *number = read_number()?;
        }
        let length = read_number()? as usize;
        let body = rest.split_off(..length).ok_or(CUT_SHORT)?;
        let checksum = XxHash3_64::oneshot(&file[..file.len() - rest.len()]);
        if u64::decode(&mut rest).ok_or(CUT_SHORT)? != checksum {
            return Err(EnvelopeError::Damaged("its checksum is wrong"));
        }
        if rest.is_empty() { Ok(body) } else { Err(EnvelopeError::WRONG_LENGTHS) }
    }

    pub(crate) fn check_size(&self, bytes: u64) -> Result<(), EnvelopeError> {
        if bytes > self.max_bytes as u64 { Err(EnvelopeError::TooLarge) } else { Ok(()) }
    }
}
