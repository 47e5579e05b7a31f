//! This crate's file formats: an encoded value in the envelope of `throng-state`.

use throng_ecs::Encode;
use throng_state::envelope::{Envelope, EnvelopeError};

use crate::PhysicsError;
use crate::error::Result;

#[derive(Debug)]
pub struct Format {
    /// What messages call a file of this format.
    name: &'static str,
    pub envelope: Envelope,
}

impl Format {
    pub const fn new(name: &'static str, magic: &'static [u8; 8], version: u32) -> Self {
        Self { name, envelope: Envelope { magic, versions: version..=version, max_bytes: 1 << 30 } }
    }

    pub fn seal(&self, value: &impl Encode) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        value.encode(&mut body);
        self.envelope.seal(&[], &body).map_err(|error| self.explain(error))
    }

    pub fn open<T: Encode>(&self, file: &[u8]) -> Result<T> {
        let mut body = self.envelope.open(file, &mut []).map_err(|error| self.explain(error))?;
        let value = T::decode(&mut body).filter(|_| body.is_empty());
        value.ok_or_else(|| self.explain(EnvelopeError::WRONG_LENGTHS))
    }

    pub fn explain(&self, error: EnvelopeError) -> PhysicsError {
        let name = self.name;
        PhysicsError::File(match error {
            EnvelopeError::Io(error) => error.to_string(),
            EnvelopeError::OtherFormat => format!("this is not a Throng {name}"),
            EnvelopeError::Version(version) => format!(
                "the {name} has format version {version}; this program reads version {}",
                self.envelope.versions.end()
            ),
            EnvelopeError::TooLarge => format!("the {name} is larger than 1 GiB"),
            EnvelopeError::Damaged(cause) => return self.damaged(cause),
        })
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> PhysicsError {
        PhysicsError::File(format!("the {} is damaged: {cause}", self.name))
    }
}
