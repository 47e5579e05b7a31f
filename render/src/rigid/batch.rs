//! All the copies of one mesh in one tick.

use std::sync::Arc;

use glam::Vec3;
use throng_ecs::Entity;

use super::{RigidMesh, Slot};

/// Up to [`RigidBatch::PAGE`] slots. While none of them changes, each frame has the same `Arc`.
pub type Page = Arc<[Slot]>;

/// The copies of a mesh in a [`Frame`](crate::Frame). Piece `p` of copy `c` has slot
/// `c * mesh.pieces() + p`. Clones are cheap.
#[derive(Clone, Debug)]
pub struct RigidBatch {
    pub(super) mesh: Arc<RigidMesh>,
    pub(super) owners: Arc<[Entity]>,
    pub(super) pages: Arc<[Page]>,
}

/// The result of a ray cast against rigid pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The entity that owns the piece.
    pub owner: Entity,
    /// The piece's number in the mesh.
    pub piece: u32,
    /// The distance along the ray.
    pub distance: f32,
}

impl RigidBatch {
    /// The slots in every page but the last.
    pub const PAGE: usize = 64;

    /// Its mesh.
    pub fn mesh(&self) -> &Arc<RigidMesh> {
        &self.mesh
    }

    /// The entity that has each copy, or [`Entity::NONE`].
    pub fn owners(&self) -> &[Entity] {
        &self.owners
    }

    /// Its slots, in order.
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// Each piece that is shown, with its owner and its number.
    pub fn shown(&self) -> impl Iterator<Item = (Entity, u32, &Slot)> {
        let (slots, pieces) = (self.pages.iter().flat_map(|page| page.iter()), self.mesh.pieces());
        let shown = slots.enumerate().filter(|(_, slot)| slot.is_shown());
        shown.map(move |(at, slot)| (self.owners[at / pieces], (at % pieces) as u32, slot))
    }

    /// The first piece on a ray, a fraction of the way from the tick before to this one. `along`
    /// must have a length of 1.
    pub fn cast(&self, from: Vec3, along: Vec3, fraction: f32) -> Option<Touch> {
        let touch = |(owner, piece, slot): (Entity, u32, &Slot)| {
            let back = slot.transform(fraction).inverse();
            let (from, along) = (back.transform_point3(from), back.transform_vector3(along));
            Some(Touch { owner, piece, distance: self.mesh.cast(piece as usize, from, along)? })
        };
        self.shown().filter_map(touch).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    pub(super) fn slot(&self, at: usize) -> Option<&Slot> {
        self.pages.get(at / Self::PAGE)?.get(at % Self::PAGE)
    }
}
