//! A chunked archetype ECS whose ids and iteration order are the same on every machine.
//!
//! ```
//! use throng_ecs::World;
//!
//! struct Position(f32);
//! struct Velocity(f32);
//!
//! let mut world = World::new();
//! let ball = world.spawn((Position(0.0), Velocity(2.0)));
//! for (position, velocity) in &mut world.query::<(&mut Position, &Velocity)>() {
//!     position.0 += velocity.0;
//! }
//! assert_eq!(world.get::<Position>(ball).unwrap().0, 2.0);
//! ```
//!
//! - A [`World`] holds entities, their fragments and tags, and resources.
//! - A [`Query`] walks them a chunk or an entity at a time, on one thread or on the current rayon
//!   pool. [`Commands`] hold structural changes until the walk is over.
//! - [`Observer`]s hear of structural changes, a [`ChangeTracker`] finds changed values, `Events` carry messages, and
//!   [`Signals`] wake entities.
//! - A [`Relation`] links entities, as [`Parent`] does.
//! - A type's [`Channel`] says whether it is hashed. Only a world that is hashed needs any.
//! - A [`Bundle`] is several fragments at once. A [`Builder`] or a [`Template`] puts an entity together at run time.
//! - A [`Subsystem`] owns [`Processor`]s and runs [`View`]s of them.

// With no derive, no type has a channel, and what only hashes and saves call is left unused.
#![cfg_attr(
    not(feature = "derive"),
    allow(dead_code, unused_imports, unused_mut, reason = "see above")
)]

extern crate self as throng_ecs;

mod access;
mod borrow;
mod builder;
mod bundle;
mod channel;
mod commands;
mod declaration;
mod encode;
mod entity;
#[cfg(feature = "serde")]
mod entity_serde;
mod error;
#[cfg(feature = "derive")]
mod events;
mod form;
mod fragment;
mod lock;
mod map;
mod plain;
mod processor;
mod query;
mod relations;
mod resource;
mod schema;
mod signals;
mod slots;
#[doc(hidden)]
#[cfg(feature = "derive")]
pub mod state;
mod store;
mod subsystem;
mod template;
mod type_info;
mod unwind;
mod world;

pub use borrow::{Ref, RefMut};
pub use builder::Builder;
pub use bundle::{And, Bundle};
pub use channel::Channel;
pub use commands::{Commands, Pending, Target};
#[cfg(feature = "derive")]
pub use encode::{Encode, TypeBuilder, TypeIndex};
pub use entity::Entity;
pub use error::{AccessError, ReflectError, StateError};
#[cfg(feature = "derive")]
pub use events::{Event, Events};
#[cfg(feature = "derive")]
pub use plain::Plain;
pub use processor::{Probe, Processor};
pub use query::{
    Census, ChangeTracker, Changes, Chunk, Chunks, Fetch, IntoIter, Iter, Lookup, Or, PerChunk,
    Query, QueryOne, Rows, Selection, Shared, Sink, TickPeriod,
};
pub use relations::{ChildOf, Children, OnDespawn, Parent, Relation, Shape, Sources, Targets};
#[cfg(feature = "derive")]
pub use schema::{Field, Scalar, Schema, Value};
pub use signals::Signals;
pub use slots::{SlotArrays, SlotGroups, SlotId, SlotMut, SlotRows, Slots};
pub use store::Batch;
pub use subsystem::{ProcessorId, Subsystem, View};
pub use template::{Template, Trait};
#[cfg(feature = "derive")]
pub use throng_derive::{Bundle, Encode, Event, Fetch, Fragment, Plain, Relation, Resource, Tag};
pub use world::{Disabled, EntityView, FlagMut, Mark, Observer, Side, SideMut, World};

use map::{Map, TypeMap};
#[cfg(not(feature = "derive"))]
use {
    encode::{Encode, TypeBuilder, TypeIndex},
    plain::Plain,
    schema::{Field, Scalar, Schema, Value},
};

/// What the derives' output refers to. Not part of the public API.
#[doc(hidden)]
pub mod __derive {
    pub use bytemuck::{Pod, Zeroable, bytes_of};
    pub use inventory::submit;

    pub use crate::declaration::Declaration;
    pub use crate::encode::{Bytewise, DerivedFields, FieldCodec, FragmentCodec};
    #[cfg(feature = "derive")]
    pub use crate::events::EventType;
    pub use crate::form::{Otherwise, Storage};
    pub use crate::plain::{Buffer, describe_member, only_scalar, plain_field};
    pub use crate::query::{Columns, Condition, Site, Sources, Term};
    pub use crate::relations::RelationType;
    pub use crate::type_info::BundleType;
}
