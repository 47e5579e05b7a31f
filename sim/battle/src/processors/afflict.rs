//! Slows, and damage over time.

use throng_ecs::{Commands, Encode, Fragment, Resource, World};

use crate::elements::Elements;
use crate::unit::Identity;
use crate::wounds::Wounds;

/// The most slows on one unit, and the most doses of damage over time.
const MAX_STACK: usize = 32;

/// The share of its speed that a unit's slows leave it.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Haste")]
pub(crate) struct Haste(pub f32);

impl Haste {
    pub const FULL: Self = Self(1.0);
}

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Affliction {
    pub victim: Identity,
    pub effect: Effect,
    pub ticks: u32,
}

/// These have been resisted already.
#[derive(Clone, Copy, Debug, Encode)]
pub(crate) enum Effect {
    Slow(f32),
    /// The damage in a tick, who caused it, and what it is made of.
    Harm(f32, Option<Identity>, Elements),
}

/// Few units have one at any time, so they are a list and not a fragment.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Afflictions")]
pub(crate) struct Afflictions(pub Vec<Affliction>);

impl Afflictions {
    /// Keeps the latest of each unit's. The list is left in order, so the sort has only the new ones to place.
    pub fn drop_oldest(&mut self) {
        let stack = |it: &Affliction| (it.victim.entity, matches!(it.effect, Effect::Slow(_)));
        self.0.sort_by_key(stack);
        if self.0.windows(MAX_STACK + 1).any(|run| stack(&run[0]) == stack(&run[MAX_STACK])) {
            let stacks = self.0.chunk_by(|a, b| stack(a) == stack(b));
            self.0 = stacks
                .flat_map(|own| &own[own.len().saturating_sub(MAX_STACK)..])
                .copied()
                .collect();
        }
    }
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let afflictions = &mut *world.resource_mut::<Afflictions>();
    let (mut hastes, mut wounds) = (world.lookup::<&mut Haste>(), Wounds::new(world));
    for slow in afflictions.0.iter().filter(|it| matches!(it.effect, Effect::Slow(_))) {
        hastes.get_mut(slow.victim.entity).into_iter().for_each(|haste| *haste = Haste::FULL);
    }
    afflictions.drop_oldest();
    // One that has run out stays for a tick more, so that the loop above lifts it.
    afflictions.0.retain_mut(|Affliction { victim, effect, ticks }| {
        let Some(left) = ticks.checked_sub(1) else { return false };
        *ticks = left;
        match *effect {
            Effect::Slow(factor) => {
                hastes.get_mut(victim.entity).map(|haste| haste.0 *= factor).is_some()
            }
            Effect::Harm(damage, by, _) => wounds.deal(*victim, by, damage).is_some(),
        }
    });
}
