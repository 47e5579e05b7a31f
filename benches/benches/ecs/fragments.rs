//! The fragments that the libraries share.

use bevy_ecs::component::Component as BevyComponent;
use flecs_ecs::macros::Component as FlecsComponent;
use throng_ecs::Fragment;

use crate::scene::{self, digest};

// None of these has `Default`, which would make flecs call a constructor for every new row.

#[derive(Clone, Copy, Fragment, BevyComponent, FlecsComponent)]
#[channel(sim)]
#[repr(transparent)]
pub struct Position(pub [f32; 3]);

#[derive(Clone, Copy, Fragment, BevyComponent, FlecsComponent)]
#[channel(sim)]
#[repr(transparent)]
pub struct Velocity(pub [f32; 3]);

#[derive(Clone, Copy, Fragment, BevyComponent, FlecsComponent)]
#[channel(sim)]
#[repr(transparent)]
pub struct Health(pub f32);

#[derive(Clone, Copy, PartialEq, BevyComponent)]
pub struct Extra(pub u32);

#[derive(Clone, Copy, PartialEq, BevyComponent)]
pub struct Tag;

#[derive(BevyComponent)]
pub struct Kind<const KIND: u32>;

pub type Unit = (Position, Velocity, Health);

#[inline]
pub fn unit(at: u32) -> Unit {
    (Position(scene::position(at)), Velocity(scene::velocity(at)), Health(scene::health(at)))
}

pub fn digest_unit((position, velocity, health): (&Position, &Velocity, &Health)) -> u64 {
    digest(&position.0, &velocity.0, health.0)
}
