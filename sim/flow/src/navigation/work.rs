//! What each piece of work counts for against a budget.
//!
//! The weights are in proportion to measured times, with one unit near a nanosecond or
//! two. They decide which tick a tile is ready in, so changing one changes every battle.

/// Relaxing one row of a tile.
pub(super) const ROW: u32 = 12;
/// Transposing a tile for the next pair of sweeps.
pub(super) const TRANSPOSE: u32 = 400;
/// Looking at every cell of a tile once.
pub(super) const SCAN: u32 = 1000;
/// Turning a tile's potential into directions, and storing them.
pub(super) const DIRECTIONS: u32 = 7000;
/// Putting a node in the search's queue and taking it out again.
pub(super) const QUEUE: u32 = 170;
/// Trying one edge of the graph.
pub(super) const EDGE: u32 = 6;
/// Looking at one cell, node or patch.
pub(super) const LOOK: u32 = 10;
