//! What can go wrong in a correct program. Breaking a borrow rule is a bug, and panics.

use std::error::Error;
use std::fmt::{self, Display, Formatter};

use crate::{Entity, Scalar};

/// An operation on an entity was refused, and nothing changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AccessError {
    /// The entity was despawned, or never existed.
    NoEntity(Entity),
    /// The entity has no fragment of the named type.
    NoFragment(Entity, &'static str),
    /// A batch names the entity more than once.
    Repeated(Entity),
    /// The second entity is the first or its descendant, or is local when the first is not.
    BadParent(Entity, Entity),
    /// The first entity has no link to the second in the named relation.
    NoLink(Entity, Entity, &'static str),
    /// The first id cannot be spawned, because the second, which is alive, has its index.
    IndexInUse(Entity, Entity),
    /// The id is past the limits of [`World::spawn_at`](crate::World::spawn_at).
    IdOutOfRange(Entity),
}

/// The world has no well-defined simulation state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateError {
    /// The world holds the named type, which declares no channel.
    NoChannel(String),
    /// Two fragments, or two resources, have this stable name.
    SameName(String),
    /// The world has changed since this id was reserved, and the id has not been spawned.
    Reserved(Entity),
    /// A value of the named type has lists, maps or boxes nested deeper than [`Encode`](crate::Encode) allows.
    TooDeep(String),
}

/// An operation by name was refused, and nothing changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReflectError {
    /// The entity is not there.
    Access(AccessError),
    /// No one `sim` or `net` fragment has this name.
    UnknownFragment(String),
    /// No flag of this name has been added.
    UnknownFlag(String),
    /// The entity lacks the named fragment.
    NoFragment(Entity, String),
    /// The fragment, or this entity's buffer, has no such field.
    UnknownField(String, String),
    /// The named field has the first type, and the value the second.
    WrongType(String, Scalar, Scalar),
    /// The named fragment cannot be defined, for this reason.
    BadDefinition(String, &'static str),
    /// The named fragment or field cannot be reached or made by name, for this reason.
    Unsupported(String, &'static str),
}

impl Display for AccessError {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoEntity(entity) => write!(out, "entity {entity:?} does not exist"),
            Self::NoFragment(entity, name) => write!(out, "entity {entity:?} has no `{name}`"),
            Self::Repeated(entity) => write!(out, "entity {entity:?} is in the batch twice"),
            Self::NoLink(source, target, name) => {
                write!(out, "entity {source:?} has no `{name}` link to {target:?}")
            }
            Self::BadParent(child, parent) => {
                write!(out, "entity {child:?} cannot be a child of {parent:?}, or link to it")
            }
            Self::IndexInUse(entity, holder) => {
                write!(out, "entity {entity:?} cannot be spawned: {holder:?} has its index")
            }
            Self::IdOutOfRange(entity) => write!(
                out,
                "entity {entity:?} cannot be spawned: a generation is from 1 to 2^32 - 2^28, \
                 and a new index is less than 2^24 plus the number of living entities"
            ),
        }
    }
}

impl Display for StateError {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoChannel(name) => write!(
                out,
                "`{name}` has no channel: add `#[channel(..)]` to a type of your own that derives `Fragment`, `Tag`, \
                 `Resource`, `Relation` or `Event`, and wrap any other type in one"
            ),
            Self::SameName(name) => write!(
                out,
                "two types are named `{name}`: rename one with `#[channel(.., name = \"..\")]`"
            ),
            Self::TooDeep(name) => {
                write!(out, "`{name}` is nested too deep: keep a long chain in a `Vec`")
            }
            Self::Reserved(entity) => {
                write!(
                    out,
                    "entity {entity:?} is only reserved: call `World::spawn_reserved` first"
                )
            }
        }
    }
}

impl Display for ReflectError {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Access(error) => error.fmt(out),
            Self::UnknownFragment(name) => {
                write!(out, "no `sim` or `net` fragment is named `{name}`")
            }
            Self::UnknownFlag(name) => write!(out, "no flag is named `{name}`"),
            Self::NoFragment(entity, name) => write!(out, "entity {entity:?} has no `{name}`"),
            Self::UnknownField(name, field) => write!(out, "`{name}` has no field `{field}`"),
            Self::WrongType(name, own, given) => {
                write!(out, "`{name}` is {}, not {}", own.name(), given.name())
            }
            Self::BadDefinition(name, reason) => write!(out, "cannot define `{name}`: {reason}"),
            Self::Unsupported(name, reason) => write!(out, "`{name}` {reason}"),
        }
    }
}

impl Error for AccessError {}

impl Error for StateError {}

impl Error for ReflectError {}

impl From<AccessError> for ReflectError {
    fn from(error: AccessError) -> Self {
        Self::Access(error)
    }
}
