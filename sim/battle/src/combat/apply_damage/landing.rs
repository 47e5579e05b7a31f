//! Lands a tick's wounds in order, in memory that grows with the victims and not with the wounds.

use throng_ecs::{RefMut, World};
use throng_math::{Purpose, Random};
use throng_sim::Time;

use super::Wound;
use crate::combat::health::Wounds;
use crate::map::Battlefield;
use crate::state::{Afflictions, Event, Events, Roster, Shoves};

/// So many hits in a tick have events of their own, and so many more for each unit.
const SEPARATE_EVENTS: usize = 65_536;
const SEPARATE_EVENTS_FOR_UNIT: usize = 2;

pub(super) struct Landing<'w> {
    roster: &'w Roster,
    tick: u64,
    wounds: Wounds<'w>,
    events: RefMut<'w, Events>,
    afflictions: RefMut<'w, Afflictions>,
    shoves: RefMut<'w, Shoves>,
    /// The wounds so far. It keys their rolls.
    count: u64,
    separate_events_left: usize,
    /// By entity index: the position of the event that sums a victim's further hits.
    sums: Vec<Option<u32>>,
    /// How many afflictions and shoves the last `compact` left.
    compacted: usize,
}

impl<'w> Landing<'w> {
    pub fn new(world: &'w World, field: &'w Battlefield<'w>) -> Self {
        let units = field.grid.units.len();
        Self {
            roster: &field.roster,
            tick: world.resource::<Time>().tick(),
            wounds: Wounds::new(world),
            events: world.resource_mut(),
            afflictions: world.resource_mut(),
            shoves: world.resource_mut(),
            count: 0,
            separate_events_left: SEPARATE_EVENTS + SEPARATE_EVENTS_FOR_UNIT * units,
            sums: Vec::new(),
            compacted: 0,
        }
    }

    pub fn land(&mut self, wounds: &[Wound<'_>]) {
        const CRITICAL: Purpose = Purpose::new("battle::critical");
        self.wounds.read_ahead(wounds.iter().map(|wound| wound.blow.victim.entity));
        for (wound, number) in wounds.iter().zip(self.count..) {
            let &Wound { ref blow, by, amount, more, .. } = wound;
            let roll =
                || Random::new(self.roster.rules.seed, self.tick, number, CRITICAL).fraction();
            let critical =
                more.and_then(|damage| damage.critical).filter(|critical| roll() < critical.chance);
            let amount = amount * critical.map_or(1.0, |critical| critical.factor);
            let Some(lost) = self.wounds.deal(blow.victim, by, amount) else { continue };
            self.announce(wound, lost, critical.is_some());
            if let Some(damage) = more {
                let afflictions = blow.afflictions(damage, by, self.roster);
                self.afflictions.0.extend(afflictions.into_iter().flatten());
                self.shoves.0.extend(blow.shove(damage, self.roster));
            }
        }
        self.count += wounds.len() as u64;
    }

    /// Does early what the owners of the two lists would do later, each time that the lists have doubled.
    pub fn compact(&mut self) {
        if self.afflictions.0.len() + self.shoves.0.len() > 2 * self.compacted {
            self.afflictions.drop_oldest();
            self.shoves.sum_by_unit();
            self.compacted = self.afflictions.0.len() + self.shoves.0.len();
        }
    }

    #[inline]
    fn announce(&mut self, wound: &Wound<'_>, lost: f32, is_critical: bool) {
        let unit = wound.blow.victim;
        if self.separate_events_left > 0 {
            self.separate_events_left -= 1;
        } else {
            let index = unit.entity.index() as usize;
            self.sums.resize(self.sums.len().max(index + 1), None);
            let at = *self.sums[index].get_or_insert(self.events.0.len() as u32);
            if let Some(Event::Hit { by, damage, critical, elements, .. }) =
                self.events.0.get_mut(at as usize)
            {
                *by = wound.by;
                *damage += lost;
                *critical |= is_critical;
                *elements = elements.union(wound.elements);
                return;
            }
        }
        let &Wound { by, elements, .. } = wound;
        self.events.0.push(Event::Hit { unit, by, damage: lost, critical: is_critical, elements });
    }
}
