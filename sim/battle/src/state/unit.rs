//! The fragments that say what a unit is and does, and the template that gives it all its fragments.

use throng_ecs::{Entity, Fragment, Plain, Template, World};
use throng_math::Vec2;

use crate::rules::UnitType;
use crate::state::{
    Cooldown, Elevation, Facing, FormationSlot, Heading, Locomotion, SpeedFactor, SquadMember,
    Target,
};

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
pub(crate) struct Born(pub u64);

/// The ticks that are left of an [`Activity`] that takes a set time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Timer")]
pub struct Timer(pub(crate) u32);

impl Timer {
    /// The ticks that are left.
    #[inline]
    pub fn ticks(self) -> u32 {
        self.0
    }

    /// Counts a tick, and says whether the time is up.
    #[inline]
    pub(crate) fn elapse(&mut self) -> bool {
        self.0 = self.0.saturating_sub(1);
        self.0 == 0
    }
}

/// What a unit is doing. The constants are in order of priority: a unit does the first that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Fragment)]
#[channel(sim, name = "battle::Activity")]
pub struct Activity(u8);

impl Activity {
    /// Entering the battle.
    pub const APPEARING: Self = Self(0);
    /// Thrown or falling.
    pub const AIRBORNE: Self = Self(1);
    /// Not yet woken.
    pub const ASLEEP: Self = Self(2);
    /// Standing after a hit.
    pub const RECOVERING: Self = Self(3);
    /// About to hit.
    pub const WINDING_UP: Self = Self(4);
    /// Turning to its target.
    pub const AIMING: Self = Self(5);
    /// In range of its target, until its attack has cooled down.
    pub const WAITING: Self = Self(6);
    /// Closing on its target.
    pub const CHASING: Self = Self(7);
    /// On the way to where its orders send it.
    pub const APPROACHING: Self = Self(8);
    /// Wandering round the middle of its patrol.
    pub const PATROLLING: Self = Self(9);
    /// Standing.
    pub const IDLE: Self = Self(10);

    /// What a unit of this type does once it has appeared.
    pub(crate) fn first_of(spec: &UnitType) -> Self {
        if spec.sleep.is_some() { Self::ASLEEP } else { Self::IDLE }
    }

    /// Whether the unit can neither seek a target, attack nor walk.
    #[inline]
    pub(crate) fn is_unable_to_act(self) -> bool {
        self <= Self::ASLEEP
    }

    /// Whether it has a target, and has not yet struck.
    #[inline]
    pub(crate) fn is_engaged(self) -> bool {
        (Self::WINDING_UP..=Self::CHASING).contains(&self)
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

/// The fragments that every unit has, with the values of an idle unit.
pub(crate) fn template() -> Template {
    let mut unit = Template::new();
    unit.with(Position(Vec2::ZERO)).with(Elevation::resting(0.0)).with(Facing(Vec2::X));
    unit.with(Health(1.0)).with(Team(0)).with(Kind(0)).with(Born(0));
    unit.with(SquadMember::default()).with(Group(0)).with(FormationSlot(Vec2::ZERO));
    unit.with(Activity::IDLE).with(Timer(0)).with(Target::NONE).with(Cooldown::READY);
    unit.with(Heading::STAND).with(SpeedFactor::FULL).with(Locomotion::default());
    unit
}
