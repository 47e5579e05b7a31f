//! Drains the queue of hits. All of a tick's hits were struck before any lands, so two units can
//! kill each other.

use std::sync::Arc;

use rayon::prelude::*;
use throng_ecs::{Commands, Encode, Entity, Resource, World};
use throng_math::{Purpose, Random, Vec2, Vec3, max};
use throng_sim::Time;

use super::afflict::{Affliction, Afflictions, Effect};
use super::knock_back::{Shove, Shoves};
use crate::battlefield::Battlefield;
use crate::elements::Elements;
use crate::events::{Event, Events};
use crate::roster::Roster;
use crate::rules::{Damage, Falloff};
use crate::unit::{Directory, Identity};
use crate::wounds::Wounds;

/// The resource that queues hits. They land in the next `Damage` stage.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Hits")]
pub struct Hits(pub(crate) Vec<Hit>);

impl Hits {
    /// Hits one unit, whatever the damage's radius and beam. Knockback is along `direction`.
    pub fn strike(
        &mut self,
        by: Option<Identity>,
        victim: Entity,
        direction: Vec2,
        damage: Damage,
    ) {
        let damage = Arc::new(Damage { radius: 0.0, beam: 0.0, ..damage.bounded() });
        self.0.push(Hit { damage, by, victim, at: Vec3::ZERO, direction: direction.extend(0.0) });
    }

    /// Hits all within the damage's radius of a point, or on its beam from there along `direction`.
    /// With no attacker, it spares nobody.
    pub fn blast(&mut self, by: Option<Identity>, at: Vec3, direction: Vec3, damage: Damage) {
        self.0.push(Hit {
            damage: Arc::new(damage.bounded()),
            by,
            victim: Entity::NONE,
            at,
            direction,
        });
    }
}

#[derive(Clone, Debug, Encode)]
pub(crate) struct Hit {
    /// Shared with the weapon, as it is three times the size of all the rest.
    pub damage: Arc<Damage>,
    pub by: Option<Identity>,
    /// For damage with no area.
    pub victim: Entity,
    pub at: Vec3,
    /// Of any length.
    pub direction: Vec3,
}

/// One victim's part in a hit.
struct Blow {
    victim: Identity,
    /// What falloff leaves.
    strength: f32,
    away: Vec2,
}

/// A blow, and what it comes to if its victim is still alive.
struct Wound<'h> {
    blow: Blow,
    by: Option<Identity>,
    amount: f32,
    elements: Elements,
    /// Its damage, if that may be critical or does more than take health.
    more: Option<&'h Damage>,
}

const HITS_IN_TASK: usize = 256;

pub(crate) fn run(world: &World, _: &mut Commands) {
    const CRITICAL: Purpose = Purpose::new("battle::critical");
    let (mut queue, field) = (world.resource_mut::<Hits>(), Battlefield::of(world));
    let (hits, roster, tick) = (&queue.0, &*field.roster, world.resource::<Time>().tick());
    let directory = Directory::new(world, roster);
    let parts = hits.par_chunks(HITS_IN_TASK).with_max_len(1);
    let tasks: Vec<Vec<Wound<'_>>> =
        parts.map(|hits| wounds_of(hits, &field, &directory)).collect();

    let (mut wounds, mut events) = (Wounds::new(world), world.resource_mut::<Events>());
    let (mut afflictions, mut shoves) =
        (world.resource_mut::<Afflictions>(), world.resource_mut::<Shoves>());
    let mut rolls = (0..)
        .map(|number| move || Random::new(roster.rules.seed, tick, number, CRITICAL).fraction());
    for task in &tasks {
        wounds.read_ahead(task.iter().map(|wound| wound.blow.victim.entity));
        for (&Wound { ref blow, by, amount, elements, more }, roll) in task.iter().zip(&mut rolls) {
            let critical =
                more.and_then(|damage| damage.critical).filter(|critical| roll() < critical.chance);
            let amount = amount * critical.map_or(1.0, |critical| critical.factor);
            let Some(damage) = wounds.deal(blow.victim, by, amount) else { continue };
            events.0.push(Event::Hit {
                unit: blow.victim,
                by,
                damage,
                critical: critical.is_some(),
                elements,
            });
            if let Some(damage) = more {
                afflictions.0.extend(blow.afflictions(damage, by, roster).into_iter().flatten());
                shoves.0.extend(blow.shove(damage, roster));
            }
        }
    }
    queue.0.clear();
}

/// All that can be known of some hits before any lands.
fn wounds_of<'h>(
    hits: &'h [Hit],
    field: &Battlefield<'_>,
    directory: &Directory<'_>,
) -> Vec<Wound<'h>> {
    // In a loop of their own, these loads do not wait for each other's cache misses.
    let victims: Vec<Option<Identity>> =
        hits.iter().map(|hit| directory.identify(hit.victim)).collect();
    let mut wounds = Vec::with_capacity(hits.len());
    for (hit @ &Hit { ref damage, by, direction, .. }, victim) in hits.iter().zip(victims) {
        let has_more = damage.critical.is_some()
            || damage.slow.is_some()
            || damage.over_time.is_some()
            || damage.knockback > 0.0
            || damage.launch > 0.0;
        let wound = |blow: Blow| Wound {
            amount: blow.amount(damage, &field.roster),
            blow,
            by,
            elements: Elements::of([damage.fire, damage.ice, damage.poison]),
            more: has_more.then_some(&**damage),
        };
        if damage.has_area() {
            wounds.extend(hit.spread(field).into_iter().map(wound));
        } else if let Some(victim) = victim {
            wounds.push(wound(Blow {
                victim,
                strength: 1.0,
                away: direction.truncate().normalize_or_zero(),
            }));
        }
    }
    wounds
}

impl Hit {
    /// The victims of damage with an area.
    fn spread(&self, field: &Battlefield<'_>) -> Vec<Blow> {
        let Damage { radius, beam, falloff, friendly_fire, .. } = *self.damage;
        let is_harmed = |unit: Identity| {
            self.by.is_none_or(|by| {
                by.entity != unit.entity && (friendly_fire || !field.are_allies(by.team, unit.team))
            })
        };
        let strength = |share: f32| match (falloff, max(0.0, 1.0 - share)) {
            (Falloff::None, _) => 1.0,
            (Falloff::Linear, left) => left,
            (Falloff::Squared, left) => left * left,
        };
        let (along, mut blows) = (self.direction.truncate().normalize_or_zero(), Vec::new());
        if beam > 0.0 {
            let end = self.at + self.direction.normalize_or_zero() * beam;
            for contact in field.sweep(self.at, end, radius, is_harmed) {
                let strength = strength(contact.distance / beam);
                blows.extend(contact.unit.map(|victim| Blow { victim, strength, away: along }));
            }
        } else if radius > 0.0 {
            field.in_sphere(self.at, radius, |victim, body, gap| {
                let away = (body.position() - self.at.truncate()).normalize_or(along);
                blows.extend(is_harmed(victim).then(|| Blow {
                    victim,
                    strength: strength(gap / radius),
                    away,
                }));
            });
        }
        blows
    }
}

impl Blow {
    fn amount(&self, damage: &Damage, roster: &Roster) -> f32 {
        let spec = &roster[self.victim.kind].spec;
        let typed = spec.resist.admit([damage.normal, damage.fire, damage.ice, damage.poison]);
        (typed + damage.percent * spec.health / 100.0 * (1.0 - spec.resist.percent)) * self.strength
    }

    fn afflictions(
        &self,
        damage: &Damage,
        by: Option<Identity>,
        roster: &Roster,
    ) -> [Option<Affliction>; 2] {
        let resist = &roster[self.victim.kind].spec.resist;
        let lasting = |effect, seconds| Affliction {
            victim: self.victim,
            effect,
            ticks: roster.rules.ticks(seconds),
        };
        let slow = damage.slow.map(|slow| {
            lasting(Effect::Slow(slow.factor + (1.0 - slow.factor) * resist.slow), slow.seconds)
        });
        let harm = damage.over_time.map(|rate| {
            let per_second = resist.admit([rate.normal, rate.fire, rate.ice, rate.poison]);
            let elements = Elements::of([rate.fire, rate.ice, rate.poison]);
            lasting(Effect::Harm(per_second / roster.rate(), by, elements), rate.seconds)
        });
        [slow, harm]
    }

    fn shove(&self, damage: &Damage, roster: &Roster) -> Option<Shove> {
        let share = self.strength * (1.0 - roster[self.victim.kind].spec.resist.knockback);
        let (distance, launch) = (damage.knockback * share, damage.launch * share);
        (distance > 0.0 || launch > 0.0).then_some(Shove {
            unit: self.victim.entity,
            offset: self.away * distance,
            launch,
        })
    }
}
