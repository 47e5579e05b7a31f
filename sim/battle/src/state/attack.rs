//! The fragments of an armed unit: whom it attacks, when it next looks, and what it has left to attack with.

use throng_ecs::{Entity, Fragment, Plain};
use throng_math::Vec2;

use crate::rules::{MAX_BODY_WEAPONS, Stance};
use crate::state::{AttackCycle, NextTurn};

/// The enemy that a unit chases or attacks. `find_targets` writes it, and `attack` clears it when the enemy is lost.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Target")]
#[repr(C)]
pub struct Target {
    pub(crate) entity: Entity,
    /// The greatest distance between the two centres at which an attack can start. It is negative until a weapon has
    /// been chosen.
    pub(crate) reach: f32,
    pub(crate) weapon: u8,
    pub(crate) grade: Grade,
    pub(crate) notes: Notes,
    /// When `attack` next looks at a unit that only waits or chases.
    pub(crate) next_check: NextTurn,
}

impl Target {
    /// No target.
    pub const NONE: Self = Self::new(Entity::NONE);

    /// A unit as a target. A new target starts the attack again, so write one only if the entity differs.
    #[inline]
    pub const fn new(entity: Entity) -> Self {
        Self {
            entity,
            reach: -1.0,
            weapon: 0,
            grade: Grade::NOTHING,
            notes: Notes(0),
            next_check: NextTurn::NOW,
        }
    }

    /// The enemy, if there is one.
    #[inline]
    pub fn get(self) -> Option<Entity> {
        (!self.is_none()).then_some(self.entity)
    }

    #[inline]
    pub(crate) fn with(entity: Entity, weapon: u8, reach: f32, grade: Grade) -> Self {
        Self { reach, weapon, grade, ..Self::new(entity) }
    }

    #[inline]
    pub(crate) fn is_none(self) -> bool {
        self.entity == Entity::NONE
    }

    #[inline]
    pub(crate) fn has_weapon(self) -> bool {
        self.reach >= 0.0
    }
}

/// What `attack` has noted about a unit and its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Plain)]
#[repr(transparent)]
pub(crate) struct Notes(u8);

impl Notes {
    /// The next blow is a charge.
    pub const CHARGING: Self = Self(1);
    /// The target moves away, so the unit must keep up with it during an attack.
    pub const FLEEING: Self = Self(2);

    #[inline]
    pub fn has(self, note: Self) -> bool {
        self.0 & note.0 != 0
    }

    #[inline]
    pub fn set(&mut self, note: Self, is_on: bool) {
        self.0 = self.0 & !note.0 | if is_on { note.0 } else { 0 };
    }
}

/// How good a target is; lower is better. The low bits are the rank of its type in the unit's priorities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Plain)]
#[repr(transparent)]
pub(crate) struct Grade(pub u8);

impl Grade {
    pub const OUT_OF_RANGE: Self = Self(32);
    /// It cannot harm the unit.
    pub const HARMLESS: Self = Self(64);
    /// The shots that are on their way will kill it.
    pub const DOOMED: Self = Self(128);
    pub const NOTHING: Self = Self(u8::MAX);

    #[inline]
    pub fn has(self, flaw: Self) -> bool {
        self.0 & flaw.0 != 0
    }

    #[inline]
    pub fn with(self, flaw: Self, has_it: bool) -> Self {
        Self(self.0 & !flaw.0 | if has_it { flaw.0 } else { 0 })
    }
}

/// The tick of a unit's next search for a target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::NextSearch")]
pub(crate) struct NextSearch(pub u32);

/// A unit's [`Stance`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Stance")]
pub struct UnitStance(u8);

impl UnitStance {
    /// The fragment for a stance.
    pub fn new(stance: Stance) -> Self {
        Self(stance as u8)
    }

    /// The stance.
    #[inline]
    pub fn get(self) -> Stance {
        match self.0 {
            0 => Stance::Aggressive,
            1 => Stance::Defensive,
            _ => Stance::HoldFire,
        }
    }
}

/// Keeps a chase from leading a unit too far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Fragment)]
#[channel(sim, name = "battle::Leash")]
#[repr(C)]
pub(crate) struct Leash {
    /// Where the chase began.
    pub anchor: Vec2,
    /// Before this tick, a new chase counts as part of the last. It is `u32::MAX` during a chase.
    pub kept_until: u32,
}

impl Leash {
    /// Where the length of a chase is measured from, for a unit at `position`.
    #[inline]
    pub fn anchor_for(self, position: Vec2, now: u32) -> Vec2 {
        if now < self.kept_until { self.anchor } else { position }
    }
}

/// The state of each weapon that is on no turret. A unit has it if it has several, or one with `ammunition`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Magazines")]
#[repr(C)]
pub(crate) struct Magazines {
    pub spent: [u32; MAX_BODY_WEAPONS],
    /// The tick at which a weapon that was put away has cooled down.
    pub ready: [u32; MAX_BODY_WEAPONS],
}

/// The turrets of a unit that has any, in the order of their weapons.
#[derive(Clone, Debug, Default, Fragment)]
#[channel(sim, name = "battle::Turrets")]
pub struct Turrets(pub(crate) Vec<TurretState>);

impl Turrets {
    /// Each turret.
    pub fn all(&self) -> &[TurretState] {
        &self.0
    }
}

/// One turret.
#[derive(Clone, Copy, Debug, PartialEq, Plain)]
#[repr(C)]
pub struct TurretState {
    /// Whom it attacks.
    pub target: Target,
    /// Its weapon, and how far its attack has got.
    pub cycle: AttackCycle,
    /// The direction that it faces, as a unit vector in which +x is straight ahead of the unit.
    pub facing: Vec2,
    pub(crate) spent: u32,
}

/// A place on a structure at which enemies of the structure's team aim.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::StructureTarget")]
#[repr(C)]
pub(crate) struct StructureTarget {
    /// The structure's own entity.
    pub structure: Entity,
    /// The height of the middle of the piece that it is on, and that piece's half width.
    pub z: f32,
    pub radius: f32,
    pub team: crate::state::Team,
    pub spare: [u8; 3],
}
