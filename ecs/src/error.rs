//! What can go wrong in a correct program. Breaking a borrow rule is a bug, and panics.

use crate::Entity;

/// An entity or one of its fragments is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AccessError {
    /// The entity was despawned, or never existed.
    #[error("entity {0:?} does not exist")]
    NoEntity(Entity),
    /// The entity has no fragment of the named type.
    #[error("entity {0:?} has no `{1}`")]
    NoFragment(Entity, &'static str),
}

/// The world has no well-defined simulation state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// The world holds the named type, which declares no channel.
    #[error(
        "`{0}` has no channel: derive `Fragment`, `Tag` or `Resource` and add `#[channel(..)]`"
    )]
    NoChannel(&'static str),
    /// Two fragments, or two resources, have this stable name.
    #[error("two types are named `{0}`: rename one with `#[channel(.., name = \"..\")]`")]
    SameName(&'static str),
}
