//! The components that the peers share.

use bevy_ecs::component::Component as BevyComponent;
use bytemuck::{Pod, Zeroable};
use flecs_ecs::macros::Component as FlecsComponent;
use throng_ecs_jobs::declare_kinds;
use throng_ecs_jobs::values::{self, digest};

// None of these has `Default`, which would make flecs call a constructor for every new row.

#[derive(Clone, Copy, Pod, Zeroable, BevyComponent, FlecsComponent)]
#[repr(transparent)]
pub struct Position(pub [f32; 3]);

#[derive(Clone, Copy, Pod, Zeroable, BevyComponent, FlecsComponent)]
#[repr(transparent)]
pub struct Velocity(pub [f32; 3]);

#[derive(Clone, Copy, Pod, Zeroable, BevyComponent, FlecsComponent)]
#[repr(transparent)]
pub struct Health(pub f32);

#[derive(Clone, Copy, BevyComponent)]
pub struct Extra(pub u32);

#[derive(Clone, Copy, BevyComponent)]
pub struct Tag;

#[derive(Clone, PartialEq, BevyComponent)]
pub struct Tracked(pub u32);

declare_kinds!(#[derive(Clone, Copy, BevyComponent)]);

pub type Unit = (Position, Velocity, Health);

#[inline]
pub fn unit(at: u32) -> Unit {
    (Position(values::position(at)), Velocity(values::velocity(at)), Health(values::health(at)))
}

pub fn digest_unit((position, velocity, health): (&Position, &Velocity, &Health)) -> u64 {
    digest(&position.0, &velocity.0, health.0)
}
