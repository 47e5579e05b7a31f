//! The rows in `bevy_ecs`.
//!
//! Every write bypasses change detection, unless the row is about that. The world is used directly, because commands
//! and schedules only add to the same calls.

mod changes;
mod library;
mod queries;

use bevy_ecs::prelude::*;
use throng_ecs_jobs::values::heal;
use throng_ecs_jobs::{Row, Size, Workload};

use crate::fragments::*;

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    queries::prepare(row, size).or_else(|| changes::prepare(row, size))
}

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Marker;

#[inline]
fn heal_quietly(mut health: Mut<Health>) {
    heal(&mut health.bypass_change_detection().0);
}

#[inline]
fn mark(world: &mut World, id: Entity) {
    world.entity_mut(id).insert(Marker);
}
