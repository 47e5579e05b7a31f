//! The rows in flecs, built without asserts or borrow locks.
//!
//! Queries go through `flecs_ecs`. Work on single entities calls the C API with ids looked up once,
//! because the wrapper looks up and validates a fragment's id on every call.
//!
//! `EntityView::get` and `cloned` must not be used: with borrow locks off, the shipped bindings
//! give a C function behind them the wrong return type.

#![expect(unsafe_code, reason = "the C API is the fastest way into flecs")]

mod changes;
mod library;
mod links;
mod queries;

use flecs_ecs::prelude::*;
use flecs_ecs::sys;
use library::{Extra, Flecs, Units};
use throng_ecs_jobs::values::EXTRA;
use throng_ecs_jobs::{Row, Scene, Size, Workload};

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    queries::prepare(row, size).or_else(|| changes::prepare(row, size))
}

#[derive(Component)]
struct Marker;

/// Gives every unit a marker that is off. A toggle is one bit beside the table, which beats a `DontFragment` tag.
fn with_toggles(scene: Scene<Flecs>) -> (Scene<Flecs>, u64) {
    let marker = *scene.world.world.component::<Marker>().add_trait::<flecs::CanToggle>().id();
    let scene = scene.with_every(1, |units, id| {
        units.add(id, marker);
        toggle(units, id, marker, false);
    });
    (scene, marker)
}

#[inline]
fn toggle(units: &mut Units, id: u64, marker: u64, on: bool) {
    // SAFETY: the entity is alive, and the marker can be toggled.
    unsafe { sys::ecs_enable_id(units.raw, id, marker, on) };
}

#[inline]
fn add_extra(units: &mut Units, id: u64) {
    units.emplace(id, units.extra, Extra(EXTRA));
}
