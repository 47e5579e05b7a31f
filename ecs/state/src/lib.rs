//! Hashes, snapshots, saves and compares the state of a [`World`](throng_ecs::World).
//!
//! All of it follows the channels that types declare, so there is no list of fields to keep up.
//!
//! ```
//! use throng_ecs::{Fragment, World};
//! use throng_state::{Hasher, Snapshot};
//!
//! #[derive(Clone, Copy, Fragment)]
//! #[channel(sim)]
//! struct Health(u32);
//!
//! let (mut world, mut hasher) = (World::new(), Hasher::new());
//! let knight = world.spawn((Health(10),));
//! let (before, hash) = (Snapshot::of(&world)?, hasher.hash(&world)?);
//!
//! world.get_mut::<Health>(knight)?.0 -= 1;
//! assert_ne!(hasher.hash(&world)?, hash);
//! let differences = before.diff(&Snapshot::of(&world)?);
//! assert_eq!(differences[0].to_string(), "entity 0v1: Health.value: 10 != 9");
//!
//! Snapshot::from_bytes(&before.to_bytes()?)?.restore(&mut world)?;
//! assert_eq!(hasher.hash(&world)?, hash);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod diff;
mod digest;
#[cfg(not(target_family = "wasm"))]
mod disk;
#[doc(hidden)]
pub mod envelope;
mod hash;
mod leaves;
mod migrate;
#[cfg(feature = "serde")]
mod serde;
mod snapshot;
mod typed;

pub use diff::Difference;
pub use digest::Digest;
#[cfg(not(target_family = "wasm"))]
pub use disk::write_atomically;
pub use hash::{Hasher, StateHash};
pub use migrate::Migration;
pub use snapshot::{Snapshot, SnapshotError, clone_world};

#[cfg(target_endian = "big")]
compile_error!("columns are hashed and saved as they lie in memory, which must be little-endian");
