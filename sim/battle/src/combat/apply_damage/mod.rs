//! Drains the queue of hits. All of a tick's hits were struck before any lands, so two units can
//! kill each other.
//!
//! Victims are found in parallel, and wounded on one thread in the order of the queue. With splash there can be
//! attackers times victims of those, so the two steps take turns in rounds of a bounded size. Where a round ends
//! changes no result.

mod landing;

use rayon::prelude::*;
use throng_ecs::{Commands, World};
use throng_math::{Vec2, Vec3, max};
use throng_sim::par_tasks;

use self::landing::Landing;
use crate::map::Battlefield;
use crate::rules::{Damage, Falloff};
use crate::state::{Affliction, Directory, Effect, Elements, Hit, Hits, Identity, Roster, Shove};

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

/// A task has at most this many hits, and ends early once they may have this many victims.
const HITS_IN_TASK: usize = 256;
const VICTIMS_IN_TASK: usize = 8192;
/// A round ends once its tasks may have this many victims.
const VICTIMS_IN_ROUND: usize = 1 << 17;

/// Hits that follow each other in the queue.
struct Task<'h> {
    hits: &'h [Hit],
    most_victims: usize,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (mut queue, field) = (world.resource_mut::<Hits>(), Battlefield::of(world));
    let directory = Directory::new(world, &field.roster);
    let tasks: Vec<Vec<Task<'_>>> =
        par_tasks(queue.0.par_chunks(HITS_IN_TASK)).map(|hits| tasks_of(hits, &field)).collect();
    let tasks: Vec<Task<'_>> = tasks.into_iter().flatten().collect();
    let (mut rest, mut landing) = (&tasks[..], Landing::new(world, &field));
    while !rest.is_empty() {
        let (round, _) = take_until(&mut rest, VICTIMS_IN_ROUND, |task| task.most_victims);
        let parts: Vec<Vec<Wound<'_>>> =
            par_tasks(round).map(|task| wounds_of(task.hits, &field, &directory)).collect();
        parts.iter().for_each(|wounds| landing.land(wounds));
        if !rest.is_empty() {
            landing.compact();
        }
    }
    queue.0.clear();
}

fn tasks_of<'h>(mut rest: &'h [Hit], field: &Battlefield<'_>) -> Vec<Task<'h>> {
    let mut tasks = Vec::new();
    while !rest.is_empty() {
        let (hits, most_victims) =
            take_until(&mut rest, VICTIMS_IN_TASK, |hit| hit.most_victims(field));
        tasks.push(Task { hits, most_victims });
    }
    tasks
}

/// Takes items off the front until their weights add up to `enough`. Gives them, and that sum.
fn take_until<'a, T>(
    items: &mut &'a [T],
    enough: usize,
    weight: impl Fn(&T) -> usize,
) -> (&'a [T], usize) {
    let (mut count, mut sum) = (0, 0);
    while count < items.len() && sum < enough {
        sum += weight(&items[count]);
        count += 1;
    }
    (items.split_off(..count).expect("they were counted"), sum)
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
    /// No fewer than its victims.
    fn most_victims(&self, field: &Battlefield<'_>) -> usize {
        if !self.damage.has_area() {
            return 1;
        }
        let (start, end, radius) = (self.at.truncate(), self.end().truncate(), self.damage.radius);
        field.grid.space.most_in_box(start.min(end) - radius, start.max(end) + radius)
    }

    /// Where its beam would end, with no wall in the way.
    fn end(&self) -> Vec3 {
        self.at + self.direction.normalize_or_zero() * self.damage.beam
    }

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
            for contact in field.sweep(self.at, self.end(), radius, is_harmed) {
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
