//! The fragments that say whom a unit attacks, and when.

use throng_ecs::{Entity, Fragment};

/// The enemy that a unit chases or attacks.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Target")]
#[repr(C)]
pub(crate) struct Target {
    pub entity: Entity,
    /// The greatest distance between the two centres at which an attack can start.
    pub reach: f32,
}

impl Target {
    pub const NONE: Self = Self { entity: Entity::NONE, reach: 0.0 };

    #[inline]
    pub fn is_none(self) -> bool {
        self.entity == Entity::NONE
    }
}

/// Ticks until the unit can begin to aim again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Cooldown")]
pub struct Cooldown(pub(crate) u32);

impl Cooldown {
    pub(crate) const READY: Self = Self(0);

    /// The ticks that are left.
    #[inline]
    pub fn ticks(self) -> u32 {
        self.0
    }
}
