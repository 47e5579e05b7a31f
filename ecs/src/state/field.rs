//! One field of a resource, as bytes.

use crate::Scalar;

/// The encoding of one field of a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EncodedField {
    pub name: String,
    /// Its type, if it is one number or id.
    pub scalar: Option<Scalar>,
    pub bytes: Vec<u8>,
}

impl EncodedField {
    /// Whether the field of this name is in the hash. A field that is marked `#[unhashed]` has a `~` before its name,
    /// so a reader of a file needs none of the game's types to tell.
    pub fn is_hashed(name: &str) -> bool {
        !name.starts_with('~')
    }
}
