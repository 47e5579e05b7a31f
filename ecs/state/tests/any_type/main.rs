//! Fragments and resources that are not plain data.

mod colony;
mod deep;
mod differences;
mod files;
mod forms;
mod in_place;
mod migration;
mod reflection;

use throng_ecs::World;
use throng_state::{Hasher, Snapshot, StateHash};

fn hash(world: &World) -> StateHash {
    Hasher::new().hash(world).unwrap()
}

/// A snapshot that has been through its file form.
fn saved(world: &World) -> Snapshot {
    Snapshot::from_bytes(&Snapshot::of(world).unwrap().to_bytes().unwrap()).unwrap()
}

fn restored(snapshot: &Snapshot) -> World {
    let mut world = World::new();
    snapshot.restore(&mut world).unwrap();
    world
}
