//! Slows, and damage over time.

use throng_ecs::{Commands, World};

use crate::combat::health::HealthWriter;
use crate::state::{Affliction, Afflictions, Effect, SpeedFactor};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let afflictions = &mut *world.resource_mut::<Afflictions>();
    let (mut speed_factors, mut health) =
        (world.lookup::<&mut SpeedFactor>(), HealthWriter::new(world));
    for slow in afflictions.0.iter().filter(|it| matches!(it.effect, Effect::Slow(_))) {
        speed_factors
            .get_mut(slow.victim.entity)
            .into_iter()
            .for_each(|speed_factor| *speed_factor = SpeedFactor::FULL);
    }
    afflictions.drop_oldest();
    // A slow that has run out stays for one more tick, so that the loop above resets the speed.
    afflictions.0.retain_mut(|Affliction { victim, effect, ticks }| {
        let Some(left) = ticks.checked_sub(1) else { return false };
        *ticks = left;
        match *effect {
            Effect::Slow(factor) => {
                speed_factors.get_mut(victim.entity).map(|it| it.0 *= factor).is_some()
            }
            Effect::Harm(damage, by, _) => health.deal(*victim, by, damage).is_some(),
        }
    });
}
