//! Gives each armed unit the nearest enemy that it may attack.

use std::cell::Cell;

use throng_ecs::{Commands, Entity, World};
use throng_math::{Vec2, max, min};
use throng_sim::Time;

use crate::map::{Battlefield, FogOfWar, Ground, is_ahead};
use crate::state::{
    Activity, Capsule, Directory, Elevation, Facing, Identity, Kind, KindRules, March, Member,
    Position, Squads, Target, Task, Team, Turns, rows_of,
};

/// Beyond this many metres, a search ends after so many enemies that the ground hides. Otherwise
/// each archer facing a wall would trace a line to every unit of the army behind it.
const FAR: (f32, u32) = (16.0, 32);
/// It also ends after this many that are of no use for any reason, such as fog or a filter.
const MAX_REFUSALS: u32 = 512;
/// In a melee, a search reaches about this many cells.
const USUAL_SEARCH: usize = 5;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (field, fog, squads) =
        (Battlefield::of(world), world.resource::<FogOfWar>(), world.resource::<Squads>());
    let (roster, tick) = (&*field.roster, world.resource::<Time>().tick());
    let (directory, is_foggy) = (Directory::new(world, roster), fog.is_on());
    let turns_of = |kind: &KindRules| {
        kind.weapon.as_ref().map(|_| Turns::new(roster.rules.seed, tick, kind.look_period))
    };
    let turns: Vec<Option<Turns>> = roster.kinds.iter().map(turns_of).collect();
    let mut units = world.query::<(
        Entity,
        &Kind,
        &Activity,
        &mut Target,
        (&Position, &Elevation, &Facing, &Team, &Member),
    )>();
    units.par_for_each(|chunk| {
        let span = chunk.span();
        let (
            entities,
            kinds,
            activities,
            targets,
            (positions, elevations, facings, teams, members),
        ) = chunk.slices();
        let is_free = |activity: Activity, target: Target| {
            !activity.is_helpless() & (!is_set(activity, target) | is_foggy)
        };
        let states = entities.iter().zip(activities).zip(&*targets);
        // Most chunks have one kind, and then the test is a vector loop.
        let own = |kind: &Kind| turns[kind.index()];
        let rows = match kinds
            .first()
            .filter(|&&first| kinds.iter().fold(true, |all, &kind| all & (kind == first)))
            .map(own)
        {
            Some(None) => return,
            Some(Some(turns)) => rows_of(states.map(|((&entity, &activity), &target)| {
                turns.include(entity) & is_free(activity, target)
            })),
            None => rows_of(states.zip(kinds).map(|(((&entity, &activity), &target), kind)| {
                own(kind).is_some_and(|turns| turns.include(entity)) & is_free(activity, target)
            })),
        };
        field.grid.space.read_ahead(span, USUAL_SEARCH, &field.grid.units);
        for row in rows {
            let (target, team) = (&mut targets[row], teams[row]);
            let side = roster.side(team);
            if is_set(activities[row], *target) {
                let is_hidden =
                    |(_, body): (_, Capsule)| !fog.shows(side, body.position(), body.radius);
                if directory.find(target.entity).is_some_and(is_hidden) {
                    *target = Target::NONE;
                }
                continue;
            }
            let (kind, foot) = (&roster[kinds[row]], positions[row].0.extend(elevations[row].z));
            let hunter = Hunter {
                field: &field,
                fog: &fog,
                kind,
                body: kind.body_at(foot),
                facing: facings[row].0,
                side,
            };
            *target = hunter.choose(squads.task(members[row]), &directory).unwrap_or(Target::NONE);
        }
    });
}

/// One that stands at its target sees that through, unless fog falls on it.
#[inline]
fn is_set(activity: Activity, target: Target) -> bool {
    (activity < Activity::CHASING) & !target.is_none()
}

/// Whether nothing but distance keeps one unit from attacking another.
#[inline]
pub(crate) fn has_shot(kind: &KindRules, from: &Capsule, to: &Capsule, ground: &Ground) -> bool {
    let targeting = &kind.spec.targeting;
    targeting.height.is_none_or(|height| (to.foot.z - from.foot.z).abs() <= height)
        && (!targeting.line_of_sight || ground.is_visible(from.eye(), to.eye()))
}

struct Hunter<'a> {
    field: &'a Battlefield<'a>,
    fog: &'a FogOfWar,
    kind: &'a KindRules,
    body: Capsule,
    facing: Vec2,
    side: u8,
}

impl Hunter<'_> {
    #[inline]
    fn choose(&self, task: Option<&Task>, directory: &Directory<'_>) -> Option<Target> {
        let (range, cell) = (self.kind.weapon.as_ref()?.range, self.field.ground.cell);
        // A hunt's route ends in the enemy's cell, so a hunter must see across one.
        let far_sight = max(self.kind.sight, 1.5 * cell);
        let (unit, body) = match task {
            Some(Task::March(March { fights: false, .. })) => return None,
            Some(&Task::Attack(quarry)) => directory.find(quarry).filter(|(unit, body)| {
                self.kind.preys_on(unit.kind)
                    && self.gap_to(body) <= far_sight
                    && self.can_engage(body, range)
            }),
            Some(Task::Hold) => self.nearest(range, range),
            _ if self.kind.gait.speed == 0.0 => self.nearest(range, range),
            Some(Task::Seek) => self.nearest(far_sight, range),
            _ => self.nearest(self.kind.sight, range),
        }?;
        Some(Target { entity: unit.entity, reach: range + self.body.radius + body.radius })
    }

    #[inline]
    fn nearest(&self, sight: f32, range: f32) -> Option<(Identity, Capsule)> {
        let (space, position) = (&self.field.grid.space, self.body.position());
        if self.is_unhindered() {
            let found =
                space.nearest_rival(position, sight + self.body.radius, self.side, 1, |_, _| true);
            return found.map(|index| self.field.unit(index));
        }
        let was_refused = Cell::new(false);
        let within = |sight: f32, mut patience: u32, refusals: u32| {
            space.nearest_rival(
                position,
                sight + self.body.radius,
                self.side,
                refusals,
                |index, place| {
                    let (unit, body) = self.field.unit(index);
                    let is_candidate = patience > 0
                        && self.kind.preys_on(unit.kind)
                        && is_ahead(self.facing, place - position, self.kind.cosine)
                        && self.fog.shows(self.side, place, body.radius);
                    let is_target = is_candidate && self.can_engage(&body, range);
                    patience -= u32::from(is_candidate && !is_target);
                    was_refused.set(was_refused.get() || !is_target);
                    is_target
                },
            )
        };
        // For one who sees far, the nearest of all nearly always will do, or there is none.
        let found = match (sight > FAR.0).then(|| within(sight, 1, 1)) {
            Some(found) if !was_refused.get() => found,
            _ => within(min(sight, FAR.0), u32::MAX, u32::MAX)
                .or_else(|| (sight > FAR.0).then(|| within(sight, FAR.1, MAX_REFUSALS))?),
        };
        found.map(|index| self.field.unit(index))
    }

    /// Whether every enemy would pass every test, so that none need be made.
    #[inline]
    fn is_unhindered(&self) -> bool {
        let ground = &self.field.ground;
        self.kind.takes_any
            && !self.fog.is_on()
            && ground.is_flat()
            && !ground.walls.has_obstacles()
    }

    /// Whether it can attack from here, or go straight to where it can.
    #[inline]
    fn can_engage(&self, other: &Capsule, range: f32) -> bool {
        let ground = &*self.field.ground;
        has_shot(self.kind, &self.body, other, ground)
            && (self.gap_to(other) <= range
                || ground.is_open(self.body.position(), other.position(), self.kind))
    }

    #[inline]
    fn gap_to(&self, other: &Capsule) -> f32 {
        self.body.position().distance(other.position()) - self.body.radius - other.radius
    }
}
