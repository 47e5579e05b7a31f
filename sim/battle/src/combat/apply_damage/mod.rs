//! Applies the queued hits. All of a tick's attacks are made before any damage is applied, so two units can
//! kill each other.
//!
//! Victims are found in parallel, and damaged on one thread in the order of the queue. With area damage, every attacker
//! may hit every victim, so the two steps take turns in rounds of a bounded size. Where a round ends changes no result.

mod applier;

use rayon::prelude::*;
use throng_ecs::{Commands, World};
use throng_math::{Vec2, Vec3, max};
use throng_sim::par_tasks;

use self::applier::Applier;
use crate::map::Battlefield;
use crate::rules::{Damage, Falloff};
use crate::state::{
    Affliction, Effect, Elements, Hit, Hits, Identity, Knockback, Roster, UnitLookup,
};

/// How a hit reaches one of its victims.
struct VictimShare {
    victim: Identity,
    /// The share of the damage that falloff leaves.
    strength: f32,
    away: Vec2,
}

/// The damage that one victim will take, if it is still alive.
struct PendingDamage<'h> {
    share: VictimShare,
    by: Option<Identity>,
    amount: f32,
    elements: Elements,
    /// The rules of the damage, if it may be critical or does more than take health.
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
    let (mut queue, battlefield) = (world.resource_mut::<Hits>(), Battlefield::of(world));
    let unit_lookup = UnitLookup::new(world, &battlefield.roster);
    let tasks: Vec<Vec<Task<'_>>> = par_tasks(queue.0.par_chunks(HITS_IN_TASK))
        .map(|hits| tasks_of(hits, &battlefield))
        .collect();
    let tasks: Vec<Task<'_>> = tasks.into_iter().flatten().collect();
    let (mut rest, mut applier) = (&tasks[..], Applier::new(world, &battlefield));
    while !rest.is_empty() {
        let (round, _) = take_until(&mut rest, VICTIMS_IN_ROUND, |task| task.most_victims);
        let parts: Vec<Vec<PendingDamage<'_>>> =
            par_tasks(round).map(|task| damage_of(task.hits, &battlefield, &unit_lookup)).collect();
        parts.iter().for_each(|pending_damage| applier.apply(pending_damage));
        if !rest.is_empty() {
            applier.compact();
        }
    }
    queue.0.clear();
}

fn tasks_of<'h>(mut rest: &'h [Hit], battlefield: &Battlefield<'_>) -> Vec<Task<'h>> {
    let mut tasks = Vec::new();
    while !rest.is_empty() {
        let (hits, most_victims) =
            take_until(&mut rest, VICTIMS_IN_TASK, |hit| hit.most_victims(battlefield));
        tasks.push(Task { hits, most_victims });
    }
    tasks
}

/// Takes items off the front until their weights add up to `enough`. Returns them, and that sum.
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

/// The part of the work that needs no order: the victims of some hits, and the damage to each.
fn damage_of<'h>(
    hits: &'h [Hit],
    battlefield: &Battlefield<'_>,
    unit_lookup: &UnitLookup<'_>,
) -> Vec<PendingDamage<'h>> {
    // In a loop of their own, these loads do not wait for each other's cache misses.
    let victims: Vec<Option<Identity>> =
        hits.iter().map(|hit| unit_lookup.identify(hit.victim)).collect();
    let mut pending_damage = Vec::with_capacity(hits.len());
    for (hit @ &Hit { ref damage, by, direction, .. }, victim) in hits.iter().zip(victims) {
        let has_more = damage.critical.is_some()
            || damage.slow.is_some()
            || damage.over_time.is_some()
            || damage.knockback > 0.0
            || damage.launch > 0.0;
        let pending = |share: VictimShare| PendingDamage {
            amount: share.amount(damage, &battlefield.roster),
            share,
            by,
            elements: Elements::of([damage.fire, damage.ice, damage.poison]),
            more: has_more.then_some(&**damage),
        };
        if damage.has_area() {
            pending_damage.extend(hit.spread(battlefield).into_iter().map(pending));
        } else if let Some(victim) = victim {
            pending_damage.push(pending(VictimShare {
                victim,
                strength: 1.0,
                away: direction.truncate().normalize_or_zero(),
            }));
        }
    }
    pending_damage
}

impl Hit {
    /// An upper bound on the number of its victims.
    fn most_victims(&self, battlefield: &Battlefield<'_>) -> usize {
        if !self.damage.has_area() {
            return 1;
        }
        let (start, end, radius) = (self.at.truncate(), self.end().truncate(), self.damage.radius);
        battlefield.grid.space.max_in_box(start.min(end) - radius, start.max(end) + radius)
    }

    /// Where its beam would end, with no wall in the way.
    fn end(&self) -> Vec3 {
        self.at + self.direction.normalize_or_zero() * self.damage.beam
    }

    /// The victims of damage with an area.
    fn spread(&self, battlefield: &Battlefield<'_>) -> Vec<VictimShare> {
        let Damage { radius, beam, falloff, friendly_fire, .. } = *self.damage;
        let is_harmed = |unit: Identity| {
            self.by.is_none_or(|by| {
                by.entity != unit.entity
                    && (friendly_fire || !battlefield.are_allies(by.team, unit.team))
            })
        };
        let strength = |share: f32| match (falloff, max(0.0, 1.0 - share)) {
            (Falloff::None, _) => 1.0,
            (Falloff::Linear, left) => left,
            (Falloff::Squared, left) => left * left,
        };
        let (along, mut shares) = (self.direction.truncate().normalize_or_zero(), Vec::new());
        if beam > 0.0 {
            for contact in battlefield.sweep(self.at, self.end(), radius, is_harmed) {
                let strength = strength(contact.distance / beam);
                shares.extend(contact.unit.map(|victim| VictimShare {
                    victim,
                    strength,
                    away: along,
                }));
            }
        } else if radius > 0.0 {
            battlefield.in_sphere(self.at, radius, |victim, body, gap| {
                let away = (body.position() - self.at.truncate()).normalize_or(along);
                shares.extend(is_harmed(victim).then(|| VictimShare {
                    victim,
                    strength: strength(gap / radius),
                    away,
                }));
            });
        }
        shares
    }
}

impl VictimShare {
    fn amount(&self, damage: &Damage, roster: &Roster) -> f32 {
        let spec = &roster[self.victim.kind].spec;
        let typed = spec.resist.reduce([damage.normal, damage.fire, damage.ice, damage.poison]);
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
            let per_second = resist.reduce([rate.normal, rate.fire, rate.ice, rate.poison]);
            let elements = Elements::of([rate.fire, rate.ice, rate.poison]);
            lasting(Effect::Harm(per_second / roster.rate(), by, elements), rate.seconds)
        });
        [slow, harm]
    }

    fn knockback(&self, damage: &Damage, roster: &Roster) -> Option<Knockback> {
        let share = self.strength * (1.0 - roster[self.victim.kind].spec.resist.knockback);
        let (distance, launch) = (damage.knockback * share, damage.launch * share);
        (distance > 0.0 || launch > 0.0).then_some(Knockback {
            unit: self.victim.entity,
            offset: self.away * distance,
            launch,
        })
    }
}
