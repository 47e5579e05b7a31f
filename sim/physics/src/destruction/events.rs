//! What broke off in this tick.

use glam::Vec3;
use throng_ecs::{Encode, Entity, Resource};

/// A piece broke off from its cluster or, at level 0, from its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
#[non_exhaustive]
pub struct Break {
    /// The entity of the placed collection that the piece belongs to.
    pub instance: Entity,
    /// The piece's index in that collection.
    pub piece: u32,
    /// The piece's depth in the tree of clusters; 0 is the top.
    pub level: u32,
    /// Where its centroid was.
    pub position: Vec3,
    /// How fast that point was moving.
    pub velocity: Vec3,
    /// Its mass.
    pub mass: f32,
    /// The strain on it.
    pub strain: f32,
    /// Whether it was released by a command.
    pub is_forced: bool,
}

/// The resource that lists the breaks of the last run of [`break_collections`](super::break_collections).
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "physics::BreakEvents")]
pub struct BreakEvents {
    pub(super) breaks: Vec<Break>,
}

impl BreakEvents {
    /// The breaks, sorted by instance, and then by piece.
    pub fn all(&self) -> &[Break] {
        &self.breaks
    }
}
