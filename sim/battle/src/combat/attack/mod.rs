//! Units with a target close in on it, then aim, wind up, hit, recover and cool down.

mod release;

use throng_crowd::turn_toward;
use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_sim::Time;

use self::release::{Releases, deliver};
use crate::map::Ground;
use crate::state::{
    Activity, Cooldown, Elevation, Facing, Heading, Identity, Kind, Locomotion, Position, Roster,
    SquadMember, Squads, Stagger, Target, Task, Team, Timer, UnitLookup, rows_of,
};

/// An attack starts this far beyond its reach. Contacts keep units apart, so without this margin rounding would decide
/// whether a unit with no range can attack.
const RANGE_TOLERANCE: f32 = 0.002;
/// A unit faces its target when the cosine of the angle between is at least this: 8 degrees.
const FACING_COSINE: f32 = 0.99;

/// A chaser that the crowd restrains this much is in a queue, and gets nowhere in a tick or two.
const QUEUING_RESTRAINT: f32 = 0.45;

/// The columns that an attack changes.
struct Attackers<'a> {
    activities: &'a mut [Activity],
    timers: &'a mut [Timer],
    cooldowns: &'a mut [Cooldown],
    targets: &'a mut [Target],
    headings: &'a mut [Heading],
    facings: &'a mut [Facing],
}

impl Attackers<'_> {
    #[inline]
    fn at(&mut self, row: usize) -> Attacker<'_> {
        Attacker {
            activity: &mut self.activities[row],
            timer: &mut self.timers[row],
            cooldown: &mut self.cooldowns[row],
            target: &mut self.targets[row],
            heading: &mut self.headings[row],
            facing: &mut self.facings[row],
        }
    }
}

/// One row of [`Attackers`].
struct Attacker<'a> {
    activity: &'a mut Activity,
    timer: &'a mut Timer,
    cooldown: &'a mut Cooldown,
    target: &'a mut Target,
    heading: &'a mut Heading,
    facing: &'a mut Facing,
}

struct AttackContext<'a> {
    roster: &'a Roster,
    ground: &'a Ground,
    squads: &'a Squads,
    unit_lookup: UnitLookup<'a>,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground, squads) =
        (world.resource::<Roster>(), world.resource::<Ground>(), world.resource::<Squads>());
    let context = AttackContext {
        roster: &roster,
        ground: &ground,
        squads: &squads,
        unit_lookup: UnitLookup::new(world, &roster),
    };
    let stagger = Stagger::new(roster.rules.seed, world.resource::<Time>().tick(), Stagger::PERIOD);
    let mut releases = Vec::new();
    let mut units = world.query::<(
        (Entity, &Position, &Kind, &SquadMember, &Locomotion),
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
            (entities, positions, kinds, members, locomotions),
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
            activities.iter().zip(&*cooldowns).zip(&*targets).zip(entities.iter().zip(locomotions));
        let rows =
            rows_of(states.map(|(((&activity, cooldown), target), (&entity, locomotion))| {
                // A unit that waits or queues checks its target only every few ticks, and when its cooldown ends.
                let waits =
                    (activity == Activity::WAITING) & !cooldown.0.is_multiple_of(Stagger::PERIOD);
                let queues = (activity == Activity::CHASING)
                    & (locomotion.restraint > QUEUING_RESTRAINT)
                    & !stagger.include(entity);
                !(waits | queues) & (!target.is_none() | (activity <= Activity::CHASING))
            }));
        // In a loop of their own, these loads do not wait for each other's cache misses.
        let offset = |&row: &usize| {
            Some(context.unit_lookup.positions.get(targets[row].entity)?.0 - positions[row].0)
        };
        let offsets: Vec<Option<Vec2>> = rows.iter().map(offset).collect();
        let (mut attackers, mut due) =
            (Attackers { activities, timers, cooldowns, targets, headings, facings }, Vec::new());
        for (row, offset) in rows.into_iter().zip(offsets) {
            if attackers.at(row).advance(offset, kinds[row], members[row], &context) {
                due.push(row);
            }
        }
        let find = |&row: &usize| {
            let body = roster[kinds[row]].body_at(positions[row].0.extend(elevations[row].z));
            Some((
                (Identity::new(entities[row], kinds[row], teams[row]), body),
                context.unit_lookup.find(attackers.targets[row].entity)?,
            ))
        };
        let (pairs, mut own): (Vec<_>, _) =
            (due.iter().map(find).collect(), Releases::with_room_for(due.len()));
        for (row, pair) in due.into_iter().zip(pairs) {
            if let Some((attacker, target)) = pair {
                attackers.at(row).release(attacker, target, &context, &mut own);
            }
        }
        releases.push(own);
    });
    deliver(releases, world, &roster);
}

impl Attacker<'_> {
    /// Advances the attack by a tick. `offset` leads to the target, if alive. Returns whether the wind-up ends now.
    #[inline]
    fn advance(
        &mut self,
        offset: Option<Vec2>,
        kind: Kind,
        member: SquadMember,
        context: &AttackContext<'_>,
    ) -> bool {
        if self.activity.is_unable_to_act()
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
        if distance > self.target.reach + RANGE_TOLERANCE && *self.activity != Activity::WINDING_UP
        {
            match context.squads.task(member) {
                Some(Task::Hold) => self.disengage(),
                _ => {
                    (*self.activity, *self.heading) =
                        (Activity::CHASING, Heading(offset / distance))
                }
            }
            return false;
        }

        let kind = &context.roster[kind];
        let Some(weapon) = &kind.weapon else { return false };
        *self.heading = Heading::STAND;
        // Most units in a fight are waiting, and face their target well enough.
        if self.facing.0.dot(offset) < FACING_COSINE * distance
            || *self.activity != Activity::WAITING
        {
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
            || self.facing.0.dot(offset) < FACING_COSINE * distance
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
