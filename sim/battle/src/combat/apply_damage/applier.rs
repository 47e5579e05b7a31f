//! Applies a tick's damage in order, in memory that grows with the victims and not with the hits.

use throng_ecs::{RefMut, World};
use throng_math::{Purpose, Random};
use throng_sim::Time;

use super::PendingDamage;
use crate::combat::health::HealthWriter;
use crate::map::Battlefield;
use crate::state::{Afflictions, Event, Events, Knockbacks, Roster};

/// This many hits in a tick, plus `SEPARATE_EVENTS_FOR_UNIT` for each unit, have an event each. Later hits are summed.
const SEPARATE_EVENTS: usize = 65_536;
const SEPARATE_EVENTS_FOR_UNIT: usize = 2;

pub(super) struct Applier<'w> {
    roster: &'w Roster,
    tick: u64,
    health: HealthWriter<'w>,
    events: RefMut<'w, Events>,
    afflictions: RefMut<'w, Afflictions>,
    knockbacks: RefMut<'w, Knockbacks>,
    /// How many hits have been applied so far. It seeds the rolls for critical hits.
    count: u64,
    separate_events_left: usize,
    /// By entity index: the index of the event that sums a victim's further hits.
    sums: Vec<Option<u32>>,
    /// How many afflictions and knockbacks the last `compact` left.
    compacted: usize,
}

impl<'w> Applier<'w> {
    pub fn new(world: &'w World, battlefield: &'w Battlefield<'w>) -> Self {
        let units = battlefield.grid.units.len();
        Self {
            roster: &battlefield.roster,
            tick: world.resource::<Time>().tick(),
            health: HealthWriter::new(world),
            events: world.resource_mut(),
            afflictions: world.resource_mut(),
            knockbacks: world.resource_mut(),
            count: 0,
            separate_events_left: SEPARATE_EVENTS + SEPARATE_EVENTS_FOR_UNIT * units,
            sums: Vec::new(),
            compacted: 0,
        }
    }

    pub fn apply(&mut self, pending_damage: &[PendingDamage<'_>]) {
        const CRITICAL: Purpose = Purpose::new("battle::critical");
        self.health.read_ahead(pending_damage.iter().map(|pending| pending.share.victim.entity));
        for (pending, number) in pending_damage.iter().zip(self.count..) {
            let &PendingDamage { ref share, by, amount, more, .. } = pending;
            let roll =
                || Random::new(self.roster.rules.seed, self.tick, number, CRITICAL).fraction();
            let critical =
                more.and_then(|damage| damage.critical).filter(|critical| roll() < critical.chance);
            let amount = amount * critical.map_or(1.0, |critical| critical.factor);
            let Some(lost) = self.health.deal(share.victim, by, amount) else { continue };
            self.announce(pending, lost, critical.is_some());
            if let Some(damage) = more {
                let afflictions = share.afflictions(damage, by, self.roster);
                self.afflictions.0.extend(afflictions.into_iter().flatten());
                self.knockbacks.0.extend(share.knockback(damage, self.roster));
            }
        }
        self.count += pending_damage.len() as u64;
    }

    /// Shrinks the lists of afflictions and knockbacks whenever they have doubled, as their own processors would later.
    pub fn compact(&mut self) {
        if self.afflictions.0.len() + self.knockbacks.0.len() > 2 * self.compacted {
            self.afflictions.drop_oldest();
            self.knockbacks.sum_by_unit();
            self.compacted = self.afflictions.0.len() + self.knockbacks.0.len();
        }
    }

    #[inline]
    fn announce(&mut self, pending: &PendingDamage<'_>, lost: f32, is_critical: bool) {
        let unit = pending.share.victim;
        if self.separate_events_left > 0 {
            self.separate_events_left -= 1;
        } else {
            let index = unit.entity.index() as usize;
            self.sums.resize(self.sums.len().max(index + 1), None);
            let at = *self.sums[index].get_or_insert(self.events.0.len() as u32);
            if let Some(Event::Hit { by, damage, critical, elements, .. }) =
                self.events.0.get_mut(at as usize)
            {
                *by = pending.by;
                *damage += lost;
                *critical |= is_critical;
                *elements = elements.union(pending.elements);
                return;
            }
        }
        let &PendingDamage { by, elements, .. } = pending;
        self.events.0.push(Event::Hit { unit, by, damage: lost, critical: is_critical, elements });
    }
}
