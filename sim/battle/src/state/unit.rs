//! The fragments that say what a unit is.

use throng_ecs::{Entity, Fragment, Plain, World};
use throng_math::Vec2;

/// The centre of a unit on the map, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Position")]
pub struct Position(pub Vec2);

/// The damage that a unit can still take. It dies in the next `Damage` stage once it has none.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Health")]
pub struct Health(pub f32);

/// A unit's team. All teams outside its alliance are its enemies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Fragment)]
#[channel(sim, name = "battle::Team")]
pub struct Team(pub u8);

/// A unit's type. [`Battle::kind`](crate::Battle::kind) finds one by its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Fragment)]
#[channel(sim, name = "battle::Kind")]
pub struct Kind(pub(crate) u16);

impl Kind {
    /// Its index in `Rules::units`.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The group that a unit is in; 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Group")]
pub(crate) struct Group(pub u16);

/// The first tick in which a unit is in the spatial index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Born")]
pub struct Born(pub(crate) u64);

impl Born {
    /// That tick.
    #[inline]
    pub fn tick(self) -> u64 {
        self.0
    }
}

/// A unit's id, type and team. Projectiles and events hold this, as they can outlive the unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Plain)]
#[repr(C)]
pub struct Identity {
    /// Its entity.
    pub entity: Entity,
    /// Its type.
    pub kind: Kind,
    /// Its team.
    pub team: Team,
    spare: u8,
}

impl Identity {
    /// The identity of a living unit.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        Some(Self::new(entity, *world.get(entity).ok()?, *world.get(entity).ok()?))
    }

    #[inline]
    pub(crate) fn new(entity: Entity, kind: Kind, team: Team) -> Self {
        Self { entity, kind, team, spare: 0 }
    }
}
