//! What the shared steps of a job need from a library. Each is implemented for a marker type.

use std::ops::Range;

/// A way to store units.
pub trait Library: 'static {
    /// What holds the units.
    type World;
    /// What names a unit.
    type Id: Copy;

    /// The [`summary`](crate::values::summary) of the world.
    fn checksum(world: &mut Self::World) -> u64;
    /// A unit's position.
    fn position(world: &Self::World, id: Self::Id) -> [f32; 3];
    /// Untimed upkeep after a run.
    fn end_frame(_: &mut Self::World) {}
}

/// A library whose entities come and go.
pub trait Entities: Library {
    /// An empty world.
    fn world() -> Self::World;
    /// Spawns units in one archetype, and appends their ids.
    fn fill(world: &mut Self::World, archetype: u32, indices: Range<u32>, ids: &mut Vec<Self::Id>);
    /// Spawns a unit with the values of `index`, and no tag.
    fn spawn(world: &mut Self::World, index: u32) -> Self::Id;
    /// Despawns a unit.
    fn despawn(world: &mut Self::World, id: Self::Id);
    /// Gives a unit the tag that is added and removed.
    fn tag(world: &mut Self::World, id: Self::Id);
    /// The units that have at least this health.
    fn healthy(world: &mut Self::World, least: f32) -> Vec<Self::Id>;
}

/// The library's own link from a child to its parent, which despawns the child with the parent.
#[derive(Debug)]
pub struct Parenthood;

/// A game's relation, in which a source has one target, and outlives it.
#[derive(Debug)]
pub struct OneToMany;

/// The same, where a source may have many targets.
#[derive(Debug)]
pub struct ManyToMany;

/// A library with links of the sort `R`.
pub trait Links<R>: Entities {
    /// Links a source to a target.
    fn link(world: &mut Self::World, source: Self::Id, target: Self::Id);
    /// Takes that link away.
    fn unlink(world: &mut Self::World, source: Self::Id, target: Self::Id);
    /// Calls `visit` with each source of a target.
    fn sources(world: &Self::World, target: Self::Id, visit: impl FnMut(Self::Id));
}

/// A library whose world can be copied and brought back.
pub trait Snapshots: Library {
    /// The copy.
    type Saved: Default;

    /// Copies the world.
    fn save(world: &mut Self::World, saved: &mut Self::Saved);
    /// Brings the copy back.
    fn load(world: &mut Self::World, saved: &Self::Saved);
    /// Calls `advance` on every unit.
    fn advance_all(world: &mut Self::World);
    /// Puts a unit with the values of `index` in the place of another.
    fn replace(world: &mut Self::World, id: Self::Id, index: u32) -> Self::Id;
}
