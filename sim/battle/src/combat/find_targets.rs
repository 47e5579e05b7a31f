//! Gives each armed unit the nearest enemy that it may attack.

use std::cell::Cell;

use throng_ecs::{Commands, Entity, World};
use throng_math::{Vec2, max, min};
use throng_sim::Time;

use crate::map::{Battlefield, FogOfWar, Ground, is_ahead};
use crate::state::{
    Activity, Capsule, Elevation, Facing, Identity, Kind, KindRules, March, Position, SquadMember,
    Squads, Stagger, Target, Task, Team, UnitLookup, rows_of,
};

/// Within this many metres, a search tries every enemy.
const NEAR: f32 = 16.0;
/// Beyond `NEAR`, a search ends after this many enemies that the ground hides. Otherwise each archer facing a wall
/// would trace a line of sight to every unit of the army behind it.
const MAX_HIDDEN: u32 = 32;
/// That search also ends after this many enemies that fail for any reason, such as fog or a filter.
const MAX_REFUSALS: u32 = 512;
/// In a melee, a search reaches about this many cells.
const USUAL_SEARCH: usize = 5;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (battlefield, fog, squads) =
        (Battlefield::of(world), world.resource::<FogOfWar>(), world.resource::<Squads>());
    let (roster, tick) = (&*battlefield.roster, world.resource::<Time>().tick());
    let (unit_lookup, is_foggy) = (UnitLookup::new(world, roster), fog.is_on());
    let stagger_of = |kind: &KindRules| {
        kind.weapon.as_ref().map(|_| Stagger::new(roster.rules.seed, tick, kind.targeting_period))
    };
    let stagger: Vec<Option<Stagger>> = roster.kinds.iter().map(stagger_of).collect();
    let mut units = world.query::<(
        Entity,
        &Kind,
        &Activity,
        &mut Target,
        (&Position, &Elevation, &Facing, &Team, &SquadMember),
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
            !activity.is_unable_to_act() & (!keeps_target(activity, target) | is_foggy)
        };
        let states = entities.iter().zip(activities).zip(&*targets);
        // Most chunks have one kind, and then the test is vectorised.
        let own = |kind: &Kind| stagger[kind.index()];
        let rows = match kinds
            .first()
            .filter(|&&first| kinds.iter().fold(true, |all, &kind| all & (kind == first)))
            .map(own)
        {
            Some(None) => return,
            Some(Some(stagger)) => rows_of(states.map(|((&entity, &activity), &target)| {
                stagger.include(entity) & is_free(activity, target)
            })),
            None => rows_of(states.zip(kinds).map(|(((&entity, &activity), &target), kind)| {
                own(kind).is_some_and(|stagger| stagger.include(entity)) & is_free(activity, target)
            })),
        };
        battlefield.grid.space.read_ahead(span, USUAL_SEARCH, &battlefield.grid.units);
        for row in rows {
            let (target, team) = (&mut targets[row], teams[row]);
            let side = roster.side(team);
            if keeps_target(activities[row], *target) {
                let is_hidden =
                    |(_, body): (_, Capsule)| !fog.shows(side, body.position(), body.radius);
                if unit_lookup.find(target.entity).is_some_and(is_hidden) {
                    *target = Target::NONE;
                }
                continue;
            }
            let (kind, foot) = (&roster[kinds[row]], positions[row].0.extend(elevations[row].z));
            let search = TargetSearch {
                battlefield: &battlefield,
                fog: &fog,
                kind,
                body: kind.body_at(foot),
                facing: facings[row].0,
                side,
            };
            *target =
                search.choose(squads.task(members[row]), &unit_lookup).unwrap_or(Target::NONE);
        }
    });
}

/// A unit in range keeps its target until fog hides it.
#[inline]
fn keeps_target(activity: Activity, target: Target) -> bool {
    (activity < Activity::CHASING) & !target.is_none()
}

/// Whether nothing but distance keeps one unit from attacking another.
#[inline]
pub(crate) fn has_shot(kind: &KindRules, from: &Capsule, to: &Capsule, ground: &Ground) -> bool {
    let targeting = &kind.spec.targeting;
    targeting.height.is_none_or(|height| (to.foot.z - from.foot.z).abs() <= height)
        && (!targeting.line_of_sight || ground.is_visible(from.eye(), to.eye()))
}

struct TargetSearch<'a> {
    battlefield: &'a Battlefield<'a>,
    fog: &'a FogOfWar,
    kind: &'a KindRules,
    body: Capsule,
    facing: Vec2,
    side: u8,
}

impl TargetSearch<'_> {
    #[inline]
    fn choose(&self, task: Option<&Task>, unit_lookup: &UnitLookup<'_>) -> Option<Target> {
        let (range, cell) = (self.kind.weapon.as_ref()?.range, self.battlefield.ground.cell);
        // A pursuit's route ends in the enemy's cell, so a pursuer must see across a whole cell.
        let far_sight = max(self.kind.sight, 1.5 * cell);
        let (unit, body) = match task {
            Some(Task::March(March { fights: false, .. })) => return None,
            Some(&Task::Attack(ordered_target)) => {
                unit_lookup.find(ordered_target).filter(|(unit, body)| {
                    self.kind.can_target(unit.kind)
                        && self.gap_to(body) <= far_sight
                        && self.can_engage(body, range)
                })
            }
            Some(Task::Hold) => self.nearest(range, range),
            _ if self.kind.gait.speed == 0.0 => self.nearest(range, range),
            Some(Task::Seek) => self.nearest(far_sight, range),
            _ => self.nearest(self.kind.sight, range),
        }?;
        Some(Target { entity: unit.entity, reach: range + self.body.radius + body.radius })
    }

    #[inline]
    fn nearest(&self, sight: f32, range: f32) -> Option<(Identity, Capsule)> {
        let (space, position) = (&self.battlefield.grid.space, self.body.position());
        if self.accepts_any_enemy() {
            let found =
                space.nearest_rival(position, sight + self.body.radius, self.side, 1, |_, _| true);
            return found.map(|index| self.battlefield.unit(index));
        }
        let was_refused = Cell::new(false);
        let within = |sight: f32, mut tries_left: u32, refusals: u32| {
            space.nearest_rival(
                position,
                sight + self.body.radius,
                self.side,
                refusals,
                |index, place| {
                    let (unit, body) = self.battlefield.unit(index);
                    let is_candidate = tries_left > 0
                        && self.kind.can_target(unit.kind)
                        && is_ahead(self.facing, place - position, self.kind.cosine)
                        && self.fog.shows(self.side, place, body.radius);
                    let is_target = is_candidate && self.can_engage(&body, range);
                    tries_left -= u32::from(is_candidate && !is_target);
                    was_refused.set(was_refused.get() || !is_target);
                    is_target
                },
            )
        };
        // With a long sight, the nearest enemy nearly always passes, or there is none. So that is tried first.
        let found = match (sight > NEAR).then(|| within(sight, 1, 1)) {
            Some(found) if !was_refused.get() => found,
            _ => within(min(sight, NEAR), u32::MAX, u32::MAX)
                .or_else(|| (sight > NEAR).then(|| within(sight, MAX_HIDDEN, MAX_REFUSALS))?),
        };
        found.map(|index| self.battlefield.unit(index))
    }

    /// Whether every enemy would pass every test, so that the tests can be skipped.
    #[inline]
    fn accepts_any_enemy(&self) -> bool {
        let ground = &self.battlefield.ground;
        self.kind.targets_any
            && !self.fog.is_on()
            && ground.is_flat()
            && !ground.walls.has_obstacles()
    }

    /// Whether the unit can attack `other` from here, or can move into range in a straight line.
    #[inline]
    fn can_engage(&self, other: &Capsule, range: f32) -> bool {
        let ground = &*self.battlefield.ground;
        has_shot(self.kind, &self.body, other, ground)
            && (self.gap_to(other) <= range
                || ground.is_open(self.body.position(), other.position(), self.kind))
    }

    #[inline]
    fn gap_to(&self, other: &Capsule) -> f32 {
        self.body.position().distance(other.position()) - self.body.radius - other.radius
    }
}
