//! The effects that units are under, the upgrades of teams, and the queue of changes to both.
//!
//! Units of one team and type that are under the same effects share a *profile*. The roster compiles the numbers of
//! each profile once, so a rule reads a changed number as quickly as any other.

use throng_ecs::{Encode, Entity, Fragment, Plain, Resource};
use throng_schema::text::normal_name;

use crate::state::{Kind, Team};

/// The most different effects on one unit. One more replaces the one that would end first.
pub(crate) const MAX_EFFECTS: usize = 8;

/// One of the scenario's effects. [`Battle::effect`](crate::Battle::effect) finds one by its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Plain)]
#[repr(transparent)]
pub struct EffectId(pub(crate) u16);

impl EffectId {
    /// Its index in `Rules::effects`.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A unit's profile: 0 if it is under no effect, or else one more than its index in [`Modifiers::profiles`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Profile")]
pub(crate) struct Profile(pub u16);

/// The effects that a unit is under. Units have it only in a battle that has effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::ActiveEffects")]
pub struct ActiveEffects(pub(crate) [ActiveEffect; MAX_EFFECTS]);

/// It is unused while it has no stacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Plain)]
#[repr(C)]
pub(crate) struct ActiveEffect {
    pub effect: EffectId,
    pub stacks: u16,
    /// The first tick in which it no longer counts.
    pub end: u32,
}

impl ActiveEffects {
    /// How many times an effect counts on the unit.
    pub fn stacks(&self, effect: EffectId) -> u16 {
        self.all().find(|it| it.effect == effect).map_or(0, |it| it.stacks)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &ActiveEffect> {
        self.0.iter().filter(|it| it.stacks > 0)
    }
}

/// The tick at which the first of a unit's effects ends. It is apart from them, as each tick reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::EffectsEnd")]
pub(crate) struct EffectsEnd(pub u32);

impl EffectsEnd {
    pub const NEVER: Self = Self(u32::MAX);
}

/// Marks a unit whose type has auras.
#[derive(Clone, Copy, Debug, Default, Fragment)]
#[channel(sim, name = "battle::Aura")]
pub(crate) struct HasAura;

/// All that makes units' numbers differ from those in the rules.
#[derive(Clone, Debug, Default, PartialEq, Encode, Resource)]
#[channel(sim, name = "battle::Modifiers")]
pub(crate) struct Modifiers {
    pub upgrades: Vec<TeamUpgrade>,
    /// An entry is `None` once it is found to be out of use.
    pub profiles: Vec<Option<ProfileKey>>,
}

#[derive(Clone, Debug, PartialEq, Encode)]
pub(crate) struct TeamUpgrade {
    pub team: Team,
    pub only: Option<String>,
    pub effect: EffectId,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode)]
pub(crate) struct ProfileKey {
    pub team: Team,
    pub kind: Kind,
    /// Sorted, with an entry for each stack.
    pub effects: Vec<EffectId>,
}

/// The resource that queues changes to effects. They are made in order, just before the next tick's grid is built.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Effects")]
pub struct Effects {
    pub(crate) changes: Vec<EffectChange>,
    pub(crate) upgrades: Vec<TeamUpgrade>,
}

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct EffectChange {
    pub unit: Entity,
    pub effect: EffectId,
    pub how: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
pub(crate) enum ChangeKind {
    Apply,
    Aura,
    Remove,
}

impl Effects {
    /// Gives a unit an effect.
    pub fn apply(&mut self, unit: Entity, effect: EffectId) {
        self.changes.push(EffectChange { unit, effect, how: ChangeKind::Apply });
    }

    /// Takes all the stacks of an effect off a unit.
    pub fn remove(&mut self, unit: Entity, effect: EffectId) {
        self.changes.push(EffectChange { unit, effect, how: ChangeKind::Remove });
    }

    /// Gives a team the `changes` of an effect for good, for all its units or `only` for a type or a tag.
    pub fn upgrade(&mut self, team: Team, only: Option<&str>, effect: EffectId) {
        self.upgrades.push(TeamUpgrade { team, only: only.map(normal_name), effect });
    }
}
