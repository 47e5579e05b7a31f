//! Takes health from units, and records that in the statistics and the casualties.

use throng_ecs::{Entity, Lookup, RefMut, World};
use throng_math::max;
use throng_sim::Time;

use crate::state::{
    Casualties, Cause, Conditions, Health, Identity, Roster, StalemateClock, Statistics,
};

pub(crate) struct HealthWriter<'w> {
    healths: Lookup<'w, &'static mut Health>,
    /// `None` if no type sleeps.
    conditions: Option<Lookup<'w, &'static mut Conditions>>,
    statistics: RefMut<'w, Statistics>,
    casualties: RefMut<'w, Casualties>,
    clock: RefMut<'w, StalemateClock>,
    tick: u64,
}

impl<'w> HealthWriter<'w> {
    pub fn new(world: &'w World) -> Self {
        Self {
            healths: world.lookup(),
            conditions: world
                .resource::<Roster>()
                .any(|it| it.sleep.is_some())
                .then(|| world.lookup()),
            statistics: world.resource_mut(),
            casualties: world.resource_mut(),
            clock: world.resource_mut(),
            tick: world.resource::<Time>().tick(),
        }
    }

    /// Brings some victims into the cache, all at once. One by one, each would wait for memory.
    pub fn read_ahead(&mut self, victims: impl Iterator<Item = Entity>) {
        for victim in victims {
            std::hint::black_box(self.healths.get_mut(victim).copied());
        }
    }

    /// Returns the health that the victim lost; `None` if it was already dead.
    pub fn deal(&mut self, victim: Identity, by: Option<Identity>, damage: f32) -> Option<f32> {
        let health = self.healths.get_mut(victim.entity).filter(|health| health.0 > 0.0)?;
        let left = max(0.0, health.0 - max(0.0, damage));
        let lost = std::mem::replace(&mut health.0, left) - left;
        if lost > 0.0 {
            self.clock.last_damage = Some(self.tick);
            self.statistics.of(victim.team, victim.kind).damage_taken += f64::from(lost);
            if let Some(by) = by {
                self.statistics.of(by.team, by.kind).damage_dealt += f64::from(lost);
            }
            if let Some(conditions) =
                self.conditions.as_mut().and_then(|it| it.get_mut(victim.entity))
            {
                conditions.set(Conditions::ASLEEP, false);
            }
        }
        if left == 0.0 {
            self.casualties.add(victim.entity, Cause::Damage(by));
        }
        Some(lost)
    }
}
