//! Slows, and damage over time.

use throng_ecs::{Commands, World};

use crate::combat::health::Wounds;
use crate::state::{Affliction, Afflictions, Effect, Haste};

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
