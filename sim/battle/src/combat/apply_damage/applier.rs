//! Applies a tick's damage in order, in memory that grows with the victims and not with the hits.

use throng_ecs::{RefMut, World};

use super::IncomingHit;
use super::assess::{Aftermath, PendingDamage};
use crate::combat::health::HealthWriter;
use crate::state::{
    Affliction, Afflictions, Effect, Effects, Elements, Event, Events, Knockback, Knockbacks,
    Roster,
};

/// This many hits in a tick, plus `SEPARATE_EVENTS_FOR_UNIT` for each unit, have an event each. Later hits are summed.
const SEPARATE_EVENTS: usize = 65_536;
const SEPARATE_EVENTS_FOR_UNIT: usize = 2;

/// What lasts from one round of a tick's damage to the next.
pub(super) struct EventBudget {
    separate_events_left: usize,
    /// By entity index: the index of the event that sums a victim's further hits.
    sums: Vec<Option<u32>>,
    /// How many afflictions and knockbacks the last `compact` left.
    compacted: usize,
}

impl EventBudget {
    pub fn new(units: usize) -> Self {
        Self {
            separate_events_left: SEPARATE_EVENTS + SEPARATE_EVENTS_FOR_UNIT * units,
            sums: Vec::new(),
            compacted: 0,
        }
    }
}

pub(super) struct Applier<'w> {
    roster: &'w Roster,
    budget: &'w mut EventBudget,
    health: HealthWriter<'w>,
    events: RefMut<'w, Events>,
    effects: RefMut<'w, Effects>,
    afflictions: RefMut<'w, Afflictions>,
    knockbacks: RefMut<'w, Knockbacks>,
}

impl<'w> Applier<'w> {
    pub fn new(world: &'w World, roster: &'w Roster, budget: &'w mut EventBudget) -> Self {
        Self {
            roster,
            budget,
            health: HealthWriter::new(world),
            events: world.resource_mut(),
            effects: world.resource_mut(),
            afflictions: world.resource_mut(),
            knockbacks: world.resource_mut(),
        }
    }

    pub fn apply(&mut self, pending_damage: &[PendingDamage<'_>]) {
        self.health.read_ahead(pending_damage.iter().map(|pending| pending.hit.victim.entity));
        for PendingDamage { hit, elements, more } in pending_damage {
            let Some(lost) = self.health.deal(hit.victim, hit.by, hit.amount) else { continue };
            let has_own_event = self.announce(hit, *elements, lost);
            if let Some(more) = more {
                self.afflictions.0.extend(more.afflictions(hit, self.roster).into_iter().flatten());
                self.knockbacks.0.extend(more.knockback(hit));
                // This bounds the queue of effects as it does the events.
                let effects = more.effects.iter().filter(|_| has_own_event);
                effects.for_each(|&effect| self.effects.apply(hit.victim.entity, effect));
            }
        }
    }

    /// Shrinks the lists of afflictions and knockbacks whenever they have doubled, as their own processors would later.
    pub fn compact(&mut self) {
        if self.afflictions.0.len() + self.knockbacks.0.len() > 2 * self.budget.compacted {
            self.afflictions.drop_oldest();
            self.knockbacks.sum_by_unit();
            self.budget.compacted = self.afflictions.0.len() + self.knockbacks.0.len();
        }
    }

    /// Returns false if the hit was added to an earlier event.
    #[inline]
    fn announce(&mut self, hit: &IncomingHit, own_elements: Elements, lost: f32) -> bool {
        let (&IncomingHit { victim: unit, by, weapon, position, is_critical, .. }, budget) =
            (hit, &mut *self.budget);
        if budget.separate_events_left > 0 {
            budget.separate_events_left -= 1;
        } else {
            let index = unit.entity.index() as usize;
            budget.sums.resize(budget.sums.len().max(index + 1), None);
            let at = *budget.sums[index].get_or_insert(self.events.0.len() as u32);
            if let Some(Event::Hit { by, damage, critical, elements, weapon, .. }) =
                self.events.0.get_mut(at as usize)
            {
                (*by, *weapon) = (hit.by, hit.weapon);
                *damage += lost;
                *critical |= is_critical;
                *elements = elements.union(own_elements);
                return false;
            }
        }
        self.events.0.push(Event::Hit {
            unit,
            by,
            damage: lost,
            critical: is_critical,
            elements: own_elements,
            weapon,
            position,
        });
        true
    }
}

impl Aftermath<'_> {
    fn afflictions(&self, hit: &IncomingHit, roster: &Roster) -> [Option<Affliction>; 2] {
        let resist = &self.victim.spec.resist;
        let lasting = |effect, ticks| Affliction { victim: hit.victim, effect, ticks };
        let slow = self.damage.slow.map(|slow| {
            lasting(
                Effect::Slow(slow.factor + (1.0 - slow.factor) * resist.slow),
                roster.rules.ticks(slow.seconds),
            )
        });
        let harm = self.damage.over_time.map(|rate| {
            // The whole dose is dealt at any tick rate, though its time is rounded to ticks.
            let ticks = roster.rules.ticks(rate.seconds).max(1);
            let dose =
                resist.reduce([rate.normal, rate.fire, rate.ice, rate.poison]) * rate.seconds;
            let elements = Elements::of([rate.fire, rate.ice, rate.poison]);
            lasting(Effect::Harm(dose / ticks as f32, hit.by, elements), ticks)
        });
        [slow, harm]
    }

    fn knockback(&self, hit: &IncomingHit) -> Option<Knockback> {
        let share = self.strength * (1.0 - self.victim.spec.resist.knockback);
        let (distance, launch) = (self.damage.knockback * share, self.damage.launch * share);
        (distance > 0.0 || launch > 0.0).then_some(Knockback {
            unit: hit.victim.entity,
            offset: self.away * distance,
            launch,
        })
    }
}
