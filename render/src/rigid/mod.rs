//! Rigid pieces, each with a shape of its own and a full rotation.
//!
//! A [`RigidMesh`] holds the faces of many pieces, and each entity that uses it has a copy of them
//! all. Once a tick, [`Rigids`] is told where the pieces are. A back end draws all the copies of a
//! mesh with one call, and reads each piece's [`Slot`] by its number.

mod batch;
mod mesh;
mod slot;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use batch::{Page, RigidBatch, Touch};
use bytemuck::Zeroable;
pub use mesh::{Corner, Face, Finish, RigidMesh};
pub use slot::{Placing, Slot};
use throng_ecs::Entity;

/// A mesh's position in [`Frame::rigids`](crate::Frame::rigids).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RigidId(usize);

/// The slots of all the pieces. Each tick, [`place`](Self::place) them and then
/// [`publish`](Self::publish) them. A piece that is not placed is hidden. When time jumps, make
/// a new one.
#[derive(Debug, Default)]
pub struct Rigids {
    meshes: Vec<MeshCopies>,
}

/// The copies of one mesh, and their slots for the next frame.
#[derive(Debug)]
struct MeshCopies {
    last: RigidBatch,
    next: Vec<Slot>,
    copies: BTreeMap<Entity, usize>,
    /// The copies that have no owner, the lowest last.
    free: Vec<usize>,
}

impl Rigids {
    /// No meshes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a mesh, of which there is no copy yet.
    pub fn add(&mut self, mesh: RigidMesh) -> RigidId {
        let last = RigidBatch { mesh: Arc::new(mesh), owners: [].into(), pages: [].into() };
        self.meshes.push(MeshCopies { last, next: vec![], copies: BTreeMap::new(), free: vec![] });
        RigidId(self.meshes.len() - 1)
    }

    /// Shows one piece of an entity's copy of a mesh in the next frame.
    ///
    /// # Panics
    /// If the mesh is another `Rigids`'s, or has no such piece.
    pub fn place(&mut self, mesh: RigidId, owner: Entity, piece: u32, placing: Placing) {
        let (copies, piece) = (&mut self.meshes[mesh.0], piece as usize);
        let pivot = copies.last.mesh.pivot(piece);
        let at = copies.copy_of(owner) * copies.last.mesh.pieces() + piece;
        let before = copies.last.slot(at).filter(|it| it.is_shown());
        copies.next[at] = Slot::new(placing, pivot, before);
    }

    /// Ends a tick. Give the result to [`Frame::with_rigids`](crate::Frame::with_rigids).
    pub fn publish(&mut self) -> Vec<RigidBatch> {
        self.meshes.iter_mut().map(MeshCopies::publish).collect()
    }
}

impl MeshCopies {
    fn copy_of(&mut self, owner: Entity) -> usize {
        let count = self.copies.len();
        *self.copies.entry(owner).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.next.resize((count + 1) * self.last.mesh.pieces(), Slot::zeroed());
                count
            })
        })
    }

    /// A copy is reused only after a frame in which it was hidden, so no pose is interpolated between two owners.
    fn publish(&mut self) -> RigidBatch {
        let pieces = self.last.mesh.pieces();
        let slots_of = |copy: usize| &self.next[copy * pieces..][..pieces];
        self.copies.retain(|_, &mut copy| slots_of(copy).iter().any(Slot::is_shown));
        let used = self.copies.values().max().map_or(0, |last| last + 1);
        let mut owners = vec![Entity::NONE; used];
        self.copies.iter().for_each(|(&owner, &copy)| owners[copy] = owner);
        self.free = (0..used).rev().filter(|&copy| owners[copy] == Entity::NONE).collect();
        self.next.truncate(used * pieces);

        let page = |(at, slots): (usize, &[Slot])| match self.last.pages.get(at) {
            Some(known) if **known == *slots => known.clone(),
            _ => slots.into(),
        };
        self.last.pages = self.next.chunks(RigidBatch::PAGE).enumerate().map(page).collect();
        self.last.owners = owners.into();
        self.next.fill(Slot::zeroed());
        self.last.clone()
    }
}
