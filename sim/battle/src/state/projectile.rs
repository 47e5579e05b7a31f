//! The fragments of a projectile.

use throng_ecs::{Entity, Fragment};
use throng_math::Vec3;

use crate::state::{Identity, Source};

/// A projectile in flight. Its numbers are in metres and seconds.
#[derive(Clone, Copy, Debug, Fragment)]
#[channel(sim, name = "battle::Projectile")]
#[repr(C)]
pub struct Projectile {
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) acceleration: Vec3,
    pub(crate) by: Identity,
    pub(crate) target: Entity,
    /// The projectile starts inside this unit, and does not hit it.
    pub(crate) spared: Entity,
    /// Its age in ticks.
    pub(crate) age: u32,
    /// Its type, as an index into the roster's projectiles.
    pub(crate) sort: u32,
    pub(crate) source: Source,
    /// The health that it is expected to take from its target.
    pub(crate) claim: f32,
    /// The age by which it has missed that target, if it still flies.
    pub(crate) claim_ends: u32,
}

impl Projectile {
    /// Where it is.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// Its velocity, in metres a second.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The index of its type in `Rules::projectiles`.
    #[inline]
    pub fn type_index(&self) -> usize {
        self.sort as usize
    }
}

/// The units that a projectile has passed through.
#[derive(Clone, Debug, Default, Fragment)]
#[channel(sim, name = "battle::Pierced")]
pub(crate) struct Pierced(pub Vec<Entity>);
