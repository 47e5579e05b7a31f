//! Units with a target close in on it, then aim, wind up, hit, recover and cool down.

use throng_crowd::turn_toward;
use throng_ecs::{Commands, Entity, Fragment, World};
use throng_math::Vec2;
use throng_sim::Time;

use super::apply_damage::{Hit, Hits};
use super::bury::Casualties;
use super::fall::Elevation;
use super::find_targets::{Target, has_shot};
use super::move_units::{Facing, Heading, Stride};
use super::spawn::{Launch, Spawns};

use crate::capsule::Capsule;
use crate::events::{Cause, Event, Events};
use crate::ground::Ground;
use crate::roster::{Roster, Weapon};
use crate::squads::{Member, Squads, Task};
use crate::statistics::{Statistics, add};
use crate::turns::{Turns, rows_of};
use crate::unit::{Activity, Directory, Identity, Kind, Position, Team, Timer};

/// An attack starts this far beyond its reach. Contacts keep units apart, so without it one with no
/// range would start or not by rounding.
const GRACE: f32 = 0.002;
/// A unit faces its target when the cosine of the angle between is at least this: 8 degrees.
const FACES: f32 = 0.99;

/// A chaser that the crowd restrains this much is in a queue, and gets nowhere in a tick or two.
const QUEUING: f32 = 0.45;

/// Ticks until the unit can begin to aim again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Cooldown")]
pub struct Cooldown(u32);

impl Cooldown {
    pub(crate) const READY: Self = Self(0);

    /// That many ticks.
    #[inline]
    pub fn ticks(self) -> u32 {
        self.0
    }
}

/// What the attacks that are let go in one chunk lead to.
struct Releases {
    attacks: Vec<(Identity, Entity)>,
    hits: Vec<Hit>,
    launches: Vec<Launch>,
}

impl Releases {
    fn with_room_for(attacks: usize) -> Self {
        Self {
            attacks: Vec::with_capacity(attacks),
            hits: Vec::with_capacity(attacks),
            launches: Vec::new(),
        }
    }
}

/// The columns that an attack changes.
struct Fighters<'a> {
    activities: &'a mut [Activity],
    timers: &'a mut [Timer],
    cooldowns: &'a mut [Cooldown],
    targets: &'a mut [Target],
    headings: &'a mut [Heading],
    facings: &'a mut [Facing],
}

impl Fighters<'_> {
    #[inline]
    fn at(&mut self, row: usize) -> Fighter<'_> {
        Fighter {
            activity: &mut self.activities[row],
            timer: &mut self.timers[row],
            cooldown: &mut self.cooldowns[row],
            target: &mut self.targets[row],
            heading: &mut self.headings[row],
            facing: &mut self.facings[row],
        }
    }
}

/// One row of those.
struct Fighter<'a> {
    activity: &'a mut Activity,
    timer: &'a mut Timer,
    cooldown: &'a mut Cooldown,
    target: &'a mut Target,
    heading: &'a mut Heading,
    facing: &'a mut Facing,
}

struct Scene<'a> {
    roster: &'a Roster,
    ground: &'a Ground,
    squads: &'a Squads,
    directory: Directory<'a>,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground, squads) =
        (world.resource::<Roster>(), world.resource::<Ground>(), world.resource::<Squads>());
    let scene = Scene {
        roster: &roster,
        ground: &ground,
        squads: &squads,
        directory: Directory::new(world, &roster),
    };
    let turns = Turns::new(roster.rules.seed, world.resource::<Time>().tick(), Turns::PERIOD);
    let mut releases = Vec::new();
    let mut units = world.query::<(
        (Entity, &Position, &Kind, &Member, &Stride),
        (&Team, &Elevation),
        &mut Activity,
        &mut Timer,
        &mut Cooldown,
        &mut Target,
        &mut Heading,
        &mut Facing,
    )>();
    units.par_emit(&mut releases, |chunk, releases| {
        let (
            (entities, positions, kinds, members, strides),
            (teams, elevations),
            activities,
            timers,
            cooldowns,
            targets,
            headings,
            facings,
        ) = chunk.slices();
        cooldowns.iter_mut().for_each(|cooldown| cooldown.0 = cooldown.0.saturating_sub(1));
        let states =
            activities.iter().zip(&*cooldowns).zip(&*targets).zip(entities.iter().zip(strides));
        let rows = rows_of(states.map(|(((&activity, cooldown), target), (&entity, stride))| {
            // One that waits or queues looks at its target once in a while, and when it is ready.
            let waits = (activity == Activity::WAITING) & !cooldown.0.is_multiple_of(Turns::PERIOD);
            let queues = (activity == Activity::CHASING)
                & (stride.restraint > QUEUING)
                & !turns.include(entity);
            !(waits | queues) & (!target.is_none() | (activity <= Activity::CHASING))
        }));
        // In a loop of their own, these loads do not wait for each other's cache misses.
        let offset = |&row: &usize| {
            Some(scene.directory.positions.get(targets[row].entity)?.0 - positions[row].0)
        };
        let offsets: Vec<Option<Vec2>> = rows.iter().map(offset).collect();
        let (mut fighters, mut due) =
            (Fighters { activities, timers, cooldowns, targets, headings, facings }, Vec::new());
        for (row, offset) in rows.into_iter().zip(offsets) {
            if fighters.at(row).advance(offset, kinds[row], members[row], &scene) {
                due.push(row);
            }
        }
        let find = |&row: &usize| {
            let body = roster[kinds[row]].body_at(positions[row].0.extend(elevations[row].z));
            Some((
                (Identity::new(entities[row], kinds[row], teams[row]), body),
                scene.directory.find(fighters.targets[row].entity)?,
            ))
        };
        let (pairs, mut own): (Vec<_>, _) =
            (due.iter().map(find).collect(), Releases::with_room_for(due.len()));
        for (row, pair) in due.into_iter().zip(pairs) {
            if let Some((attacker, target)) = pair {
                fighters.at(row).release(attacker, target, &scene, &mut own);
            }
        }
        releases.push(own);
    });
    deliver(releases, world, &roster);
}

impl Fighter<'_> {
    /// `offset` leads to its target, if that is alive. Returns whether its wind-up ends in this tick.
    #[inline]
    fn advance(
        &mut self,
        offset: Option<Vec2>,
        kind: Kind,
        member: Member,
        scene: &Scene<'_>,
    ) -> bool {
        if self.activity.is_helpless()
            || (*self.activity == Activity::RECOVERING && !self.timer.elapse())
        {
            return false;
        }
        let Some(offset) = offset else {
            if *self.activity <= Activity::CHASING {
                self.disengage();
            }
            return false;
        };

        let distance = offset.length();
        if distance > self.target.reach + GRACE && *self.activity != Activity::WINDING_UP {
            match scene.squads.task(member) {
                Some(Task::Hold) => self.disengage(),
                _ => {
                    (*self.activity, *self.heading) =
                        (Activity::CHASING, Heading(offset / distance))
                }
            }
            return false;
        }

        let kind = &scene.roster[kind];
        let Some(weapon) = &kind.weapon else { return false };
        *self.heading = Heading::STAND;
        // Most that fight are waiting, and face their target well enough.
        if self.facing.0.dot(offset) < FACES * distance || *self.activity != Activity::WAITING {
            self.facing.0 = turn_toward(self.facing.0, offset, kind.turn);
        }
        match *self.activity {
            Activity::WINDING_UP => return self.timer.elapse(),
            Activity::AIMING => _ = self.timer.elapse(),
            _ if *self.cooldown == Cooldown::READY => {
                (*self.activity, self.timer.0) = (Activity::AIMING, weapon.aim)
            }
            _ => *self.activity = Activity::WAITING,
        }
        if *self.activity != Activity::AIMING
            || self.timer.0 > 0
            || self.facing.0.dot(offset) < FACES * distance
        {
            return false;
        }
        (*self.activity, self.timer.0) = (Activity::WINDING_UP, weapon.wind_up);
        weapon.wind_up == 0
    }

    /// Turns its attack into a hit or a projectile.
    fn release(
        &mut self,
        (by, own): (Identity, Capsule),
        (victim, body): (Identity, Capsule),
        scene: &Scene<'_>,
        releases: &mut Releases,
    ) {
        let kind = &scene.roster[by.kind];
        let Some(weapon) = &kind.weapon else { return };
        if !has_shot(kind, &own, &body, scene.ground) {
            return self.disengage();
        }
        (self.cooldown.0, self.timer.0) = (weapon.rest, weapon.recover);
        *self.activity = if weapon.recover > 0 { Activity::RECOVERING } else { Activity::WAITING };
        let (from, target) = (own.eye(), victim.entity);
        releases.attacks.push((by, target));
        if let Some(sort) = weapon.projectile {
            let is_covered =
                kind.spec.targeting.line_of_sight && !scene.ground.is_visible(from, body.middle());
            let aim = if is_covered { body.eye() } else { body.middle() };
            releases.launches.push(Launch { sort, by, from, aim, target, spared: Entity::NONE });
        } else {
            releases.hits.extend(strike(weapon, (by, &own), (target, &body)));
        }
    }

    #[inline]
    fn disengage(&mut self) {
        (*self.activity, *self.target) = (Activity::IDLE, Target::NONE);
    }
}

/// The hit of a weapon that launches nothing, unless its target has got away.
#[inline]
fn strike(
    weapon: &Weapon,
    (by, own): (Identity, &Capsule),
    (victim, body): (Entity, &Capsule),
) -> Option<Hit> {
    let (damage, from) = (weapon.damage?, own.eye());
    let gap = own.position().distance(body.position()) - own.radius - body.radius;
    let lands =
        gap <= weapon.range + weapon.leeway + 2.0 * GRACE || (weapon.suicide && damage.has_area());
    // From eye to eye, so that a beam is level between equals.
    let direction = body.eye() - from;
    let at = if damage.beam > 0.0 {
        from + direction.normalize_or_zero() * own.radius
    } else if weapon.suicide {
        from.with_z(body.middle().z.clamp(own.foot.z, from.z))
    } else {
        body.middle()
    };
    lands.then_some(Hit { damage, by: Some(by), victim, at, direction })
}

/// Queues what was let go, in the order of the chunks.
fn deliver(releases: Vec<Releases>, world: &World, roster: &Roster) {
    let (mut hits, mut spawns) = (world.resource_mut::<Hits>(), world.resource_mut::<Spawns>());
    let (mut events, mut statistics) =
        (world.resource_mut::<Events>(), world.resource_mut::<Statistics>());
    // The first blows of a battle fall together, and a queue that doubled for them would stay so.
    hits.0.reserve_exact(releases.iter().map(|own| own.hits.len()).sum());
    events.0.reserve_exact(releases.iter().map(|own| own.attacks.len() + own.hits.len()).sum());
    for mut own in releases {
        hits.0.append(&mut own.hits);
        spawns.launches.append(&mut own.launches);
        for (unit, target) in own.attacks {
            events.0.push(Event::Attacked { unit, target });
            add(&mut statistics.of(unit.team, unit.kind).attacks, 1);
            if roster[unit.kind].weapon.as_ref().is_some_and(|weapon| weapon.suicide) {
                world.resource_mut::<Casualties>().add(unit.entity, Cause::Suicide);
            }
        }
    }
}
