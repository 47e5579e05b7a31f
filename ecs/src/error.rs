//! What can go wrong in a correct program. Breaking a borrow rule is a bug, and panics.

use crate::{Entity, Scalar};

/// An operation on an entity was refused, and nothing changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AccessError {
    /// The entity was despawned, or never existed.
    #[error("entity {0:?} does not exist")]
    NoEntity(Entity),
    /// The entity has no fragment of the named type.
    #[error("entity {0:?} has no `{1}`")]
    NoFragment(Entity, &'static str),
    /// A batch names the entity more than once.
    #[error("entity {0:?} is in the batch twice")]
    Repeated(Entity),
    /// The second entity is the first or its descendant, or is local when the first is not.
    #[error("entity {0:?} cannot be a child of {1:?}")]
    BadParent(Entity, Entity),
}

/// The world has no well-defined simulation state.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// The world holds the named type, which declares no channel.
    #[error(
        "`{0}` has no channel: derive `Fragment`, `Tag` or `Resource` and add `#[channel(..)]`"
    )]
    NoChannel(String),
    /// Two fragments, or two resources, have this stable name.
    #[error("two types are named `{0}`: rename one with `#[channel(.., name = \"..\")]`")]
    SameName(String),
}

/// An operation by name was refused, and nothing changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReflectError {
    /// The entity is not there.
    #[error(transparent)]
    Access(#[from] AccessError),
    /// No one fragment of plain data has this name.
    #[error("no fragment of plain data is named `{0}`")]
    UnknownFragment(String),
    /// No flag of this name has been added.
    #[error("no flag is named `{0}`")]
    UnknownFlag(String),
    /// The entity lacks the named fragment.
    #[error("entity {0:?} has no `{1}`")]
    NoFragment(Entity, String),
    /// The fragment, or this entity's buffer, has no such field.
    #[error("`{0}` has no field `{1}`")]
    UnknownField(String, String),
    /// The named field has the first type, and the value the second.
    #[error("`{}` is {}, not {}", .0, .1.name(), .2.name())]
    WrongType(String, Scalar, Scalar),
    /// The named fragment cannot be defined, for this reason.
    #[error("cannot define `{0}`: {1}")]
    BadDefinition(String, &'static str),
}
