//! Destruction: collections that come apart in the tick.
//!
//! [`install`] adds the resources, [`add_asset`] a collection, and a [`Placement`] an instance of
//! it. Each set of leaves that still hold together is one body. [`break_collections`] applies the
//! [`DestructionQueue`] and the last step's collisions, and [`read_leaves`] reports the pieces.

mod assets;
mod effect;
mod events;
mod forces;
mod fragments;
mod hulls;
mod maintenance;
mod placement;
mod processor;
mod queue;
mod readout;
mod regroup;
mod strain;
mod targets;
mod working_copy;

pub use assets::{AssetId, add_asset, assets};
pub use effect::Effect;
pub use events::{Break, BreakEvents};
pub use fragments::{Cluster, Destructible};
pub use placement::Placement;
pub use processor::{break_collections, install};
pub use queue::{DestructionQueue, FieldId};
pub use readout::{PieceState, Readout, read_leaves, read_pieces};
