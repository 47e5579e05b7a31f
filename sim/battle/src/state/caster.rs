//! The fragment of a unit that has abilities.

use throng_ecs::{Entity, Fragment, Plain};
use throng_math::Vec2;

use crate::rules::{Ability, MAX_ABILITIES};

/// The name of an ability, as a number. [`Battle::ability`](crate::Battle::ability) finds one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Plain)]
#[repr(transparent)]
pub struct AbilityId(pub(crate) u16);

/// A unit's energy, and the state of its abilities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Fragment)]
#[channel(sim, name = "battle::Caster")]
#[repr(C)]
pub struct Caster {
    pub(crate) energy: f32,
    /// The tick at which each ability has cooled down, in the order of their names.
    pub(crate) ready: [u32; MAX_ABILITIES],
    /// The share of a tick by which each cooldown truly ends later than that; at most half either way.
    pub(crate) fractions: [f32; MAX_ABILITIES],
    pub(crate) order: AbilityOrder,
}

impl Caster {
    /// The energy that it has.
    pub fn energy(&self) -> f32 {
        self.energy
    }

    /// Whether the ability at this place among the unit's own has cooled down, and can be paid for.
    pub(crate) fn can_use(&self, number: usize, ability: &Ability, now: u32) -> bool {
        self.ready[number] <= now && self.energy >= ability.cost
    }
}

/// An ability that a unit has been told to use. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
#[repr(C)]
pub(crate) struct AbilityOrder {
    /// The unit to use it on. With none, it is used on `point`.
    pub target: Entity,
    pub point: Vec2,
    /// One more than the ability's place among the unit's own.
    pub number: u16,
    /// 1 if the unit was sent to the place, and so must stop when it is done.
    pub walks: u16,
}
