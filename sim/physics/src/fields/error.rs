//! Why a graph was refused.

/// A fault in a field's graph, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct FieldError {
    place: String,
    cause: String,
}

impl FieldError {
    pub(crate) fn new(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { place: place.into(), cause: cause.into() }
    }

    /// The keys that lead to the fault, such as `field.left.radius`. In a graph that was built in
    /// Rust, the node's name takes the place of those that lead to the node.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// What is wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}
