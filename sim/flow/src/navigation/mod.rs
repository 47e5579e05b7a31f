//! Flow fields that are computed a tile at a time, as units ask for them.
//!
//! Three layers, each a pure function of the one before and of the ledger:
//!
//! - For each class, a coarse `graph`: `clearance`, `portals`, `ground`, `connectivity`, `nearest`.
//! - For each field, a `search` of that graph: `goals`, `frontier`, `queue`. It yields `seeds`.
//! - For each tile in use, its `flow`: `border`, `sweep`, `drain`, `heading`.
//!
//! The `ledger` has a `record` of each field, and the `navigator` has a `cache` of it. The
//! `schedule` decides what `work` is done in a tick, and `way` reads the result.

mod border;
mod bytes;
mod cache;
mod clearance;
mod connectivity;
mod drain;
mod flow;
mod frontier;
mod goals;
mod graph;
mod ground;
mod heading;
mod ledger;
mod navigator;
mod nearest;
mod portals;
mod queue;
mod record;
mod schedule;
mod search;
mod seeds;
mod sweep;
mod tile;
mod way;
mod work;

pub use ledger::{FieldId, Ledger};
pub use navigator::Navigator;
pub use way::Way;
