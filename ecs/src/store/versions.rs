//! Names the content of each part of the store, so that copies and hashes can skip what they already have.

/// A store's versions.
#[derive(Debug, Default)]
pub(crate) struct SharedVersions {}
