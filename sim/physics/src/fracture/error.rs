//! Why a blueprint was refused.

/// A fault in a [`Blueprint`](super::Blueprint), and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct FractureError {
    place: String,
    cause: String,
}

impl FractureError {
    pub(super) fn new(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { place: place.into(), cause: cause.into() }
    }

    /// The part of the blueprint, such as `solids[1].cuts[0]`.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// What is wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}
