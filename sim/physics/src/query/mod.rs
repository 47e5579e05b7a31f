//! Traces, sweeps and overlaps.
//!
//! They use a tree of their own, made from the fragments. No result depends on the form of that
//! tree, so it is in no snapshot, and a game that asks nothing never builds it.

mod candidates;
mod cast;
mod file;
mod filter;
mod overlap;
mod rays;
mod things;
mod world;

pub use cast::Hit;
pub use filter::Filter;
pub use overlap::Overlap;
pub use things::{Region, Thing, Things, Volume};
pub use world::CollisionWorld;
pub(crate) use world::Index;
