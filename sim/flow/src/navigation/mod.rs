//! Flow fields that are computed a tile at a time, as units ask for them.
//!
//! # Layout
//!
//! A *tile* is 32 x 32 cells. A *portal* is an open stretch of the border between two tiles. It has a few *nodes*, each
//! with a *twin* one cell away in the other tile. A *patch* is a connected part of a tile that has nodes, and a
//! *region* is a connected set of patches. A *class* is a size of unit. Costs in the graph are fixed-point.
//!
//! ```text
//!            Ledger (hashed, saved)   Navigator (a cache)
//! per class                           Graph: each tile's clearance, nodes and edges; regions   graph, portals
//!                                       | A* from the goals, only as far as needed
//! per field  goals, steps searched    Search: the cost to the goal at each settled node        search, frontier
//!                                       | the costs at one tile's nodes: its seeds
//! per tile   requests, seeds          TileFlow: a heading and a distance for each cell         border, eikonal, pits
//! ```
//!
//! In a tick, `schedule` spends a budget on the requested tiles, on one thread. Then any threads read directions in
//! `way`, which only sets a bit for each tile used. Last, `note_use` turns those bits into requests.
//!
//! # Invariants
//!
//! - A graph follows from the costs alone, a search from the graph, the goals and the ledger's `Progress`, and a tile's
//!   directions from the graph, the costs and its seeds. So any navigator can rebuild all that another holds.
//! - The budget counts the fixed weights of `work`, never time, and rebuilding a cache counts as no work. So a tile is
//!   ready in the same tick on every machine.
//! - Two tiles place the nodes of their border alike, and give its cells the same costs. A heading leads only downhill,
//!   or along a level channel out of a pit. So a unit on an up-to-date field never loops.

mod border;
mod bytes;
mod cache;
mod clearance;
mod connectivity;
mod eikonal;
mod flow;
mod frontier;
mod goals;
mod graph;
mod heading;
mod ledger;
mod navigator;
mod nearest;
mod pits;
mod portals;
mod queue;
mod record;
mod schedule;
mod search;
mod seeds;
mod tile;
mod tile_graph;
mod way;
mod work;

pub use ledger::{FieldId, Ledger};
pub use navigator::Navigator;
pub use way::Way;
