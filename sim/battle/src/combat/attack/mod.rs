//! Units with a target close in on it, then aim, wind up, hit, recover and cool down.

mod release;

use throng_crowd::turn_toward;
use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_sim::Time;

use self::release::{Releases, deliver};
use crate::map::Ground;
use crate::state::{
    Activity, Cooldown, Directory, Elevation, Facing, Heading, Identity, Kind, Member, Position,
    Roster, Squads, Stride, Target, Task, Team, Timer, Turns, rows_of,
};

/// An attack starts this far beyond its reach. Contacts keep units apart, so without it one with no
/// range would start or not by rounding.
const GRACE: f32 = 0.002;
/// A unit faces its target when the cosine of the angle between is at least this: 8 degrees.
const FACES: f32 = 0.99;

/// A chaser that the crowd restrains this much is in a queue, and gets nowhere in a tick or two.
const QUEUING: f32 = 0.45;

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

    #[inline]
    fn disengage(&mut self) {
        (*self.activity, *self.target) = (Activity::IDLE, Target::NONE);
    }
}
