//! Notes, once a second, whether each squad is getting nearer to its goal.
//!
//! A stalled squad stops in its camp or starts its next task. A battle in which nothing happens is a stalemate.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use throng_ecs::{Commands, World};
use throng_math::{Vec2, min};
use throng_sim::Time;

use crate::map::{FogOfWar, Ground, Routes};
use crate::movement::path_following::{PathFollower, Steering};
use crate::rules::{Formation, Stance};
use crate::state::{
    BestDistances, Calendar, Census, Event, Events, Facing, FormationSlot, Gain, Grade,
    LEAST_REGIMENT, Locomotion, Movement, PeriodicTask, Position, Ranks, Regiment, Regiments,
    Roster, STRAGGLING, Squad, SquadMember, SquadSums, Squads, Stage, StalemateClock, Statistics,
    Target, Task, UnitStance, take_up_posts,
};

/// A squad has stalled after this many seconds with no progress, on top of the time that it takes to turn about.
const STALL_SECONDS: u32 = 3;
/// An ordered attack ends after this many seconds, on top of those, with nobody in range and no progress.
const HOPELESS_SECONDS: u32 = 7;
/// Fighting moves squads and the enemies that they seek. So distances count again only this many seconds after the
/// last damage, when the routes are up to date.
const AFTERMATH_SECONDS: f32 = 5.0;
/// A unit has arrived when it is this many metres from its formation slot, or from the edge of a tight crowd.
const NEAR: f32 = 0.5;

/// A squad that seeks keeps a front if the mean of its members' directions is at least this long.
const AGREEMENT: f32 = 0.6;
/// A member fights on a flank, or in the rear, if the cosine from its regiment's front to its enemy is below these.
const FLANK_COSINE: f32 = 0.2;
const REAR_COSINE: f32 = -0.6;
/// A member counts as no farther from its slot than this many metres, so that a few stragglers do not halt the rest.
const GREATEST_LAG: f32 = 12.0;
/// A unit runs at more than this many metres a second.
const RUNNING: f32 = 3.5;
/// The share of the way to its members' facing that the front of a crowd turns in a second of melee.
const SWIRL: f32 = 0.1;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    if !Calendar::of(world).is_due(PeriodicTask::CountSquads) {
        return;
    }
    let counts = count(world, &roster);
    let formed = sum_up_regiments(world, &counts);
    let (mut clock, mut events) =
        (world.resource_mut::<StalemateClock>(), world.resource_mut::<Events>());
    let fighting = clock
        .last_damage
        .is_some_and(|then| tick.saturating_sub(then) <= roster.ticks(AFTERMATH_SECONDS));
    let squads = &mut world.resource_mut::<Squads>().0;
    let changes =
        world.resource::<Statistics>().total(|it| it.spawned.saturating_add(it.deaths), |_| true);
    let changes = changes.saturating_add(world.resource::<FogOfWar>().explored_cells());
    let StalemateClock { last_progress, records, changes: changes_before, .. } = &mut *clock;
    if std::mem::replace(changes_before, changes) != changes || fighting {
        records.clear();
    }
    records.resize(squads.len(), BestDistances::default());
    let (mut best, mut idle) = (Gain::None, Vec::new());
    for ((place, record), number) in squads.iter_mut().zip(&mut *records).zip(0..) {
        let (Some(squad), Some(count)) = (place.as_mut(), counts.get(&SquadMember(number))) else {
            *place = None;
            continue;
        };
        let patience = STALL_SECONDS + (PI / (roster[squad.kind].gait.turn * roster.rate())) as u32;
        // A patrol or an aimless search would keep a battle going for ever.
        let is_endless = squad.is_aimless || squad.march().is_some_and(|march| march.repeats);
        let was_encamped = squad.is_encamped();
        let gain = squad.progress.update(count, record, fighting, patience);
        best = if is_endless { best } else { best.max(gain) };
        squad.is_cut_off |= 2 * count.lost > count.units;
        squad.is_in_melee = count.census.in_melee > 0;
        let keeps_front = squad.tasks.first() == Some(&Task::Seek)
            && squad.ranks == Ranks::None
            && count.units >= LEAST_REGIMENT.into();
        let agrees = count.directions.length() >= AGREEMENT * count.units as f32;
        squad.advance = count.directions.try_normalize().filter(|_| keeps_front && agrees);
        let moves_posts = !squad.keeps_posts() && !squad.is_going_home();
        let has_arrived = match squad.ranks {
            Ranks::None => count.has_arrived(squad) && !squad.is_routing(),
            _ => formed.get(squad.regiment.index()) == Some(&true),
        };
        if let Some(march) = squad.march().filter(|_| has_arrived && !squad.progress.has_arrived) {
            let arrived = Event::Arrived { team: squad.team, kind: squad.kind, to: march.to };
            events.0.extend((!march.is_response).then_some(arrived));
            squad.progress.has_arrived = true;
            squad.finish_task();
        } else if matches!(squad.tasks.first(), Some(Task::Attack(_)))
            && squad.progress.idle_seconds >= patience + HOPELESS_SECONDS
        {
            squad.finish_task();
        }
        idle.extend(
            ((moves_posts && squad.keeps_posts()) || (squad.is_encamped() && !was_encamped))
                .then_some(SquadMember(number)),
        );
    }
    take_up_posts(world, &idle);
    if best > Gain::None {
        *last_progress = tick.max(*last_progress);
    }
    // One squad's advance is a setback for the squads that pursue it.
    if best == Gain::Record {
        records.iter_mut().for_each(BestDistances::forget_setbacks);
    }
    squads.truncate(squads.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
}

/// Gives each regiment its census. Returns whether each has arrived in formation, as all its squads do so together.
fn sum_up_regiments(world: &World, counts: &BTreeMap<SquadMember, SquadSums>) -> Vec<bool> {
    let (squads, regiments) =
        (world.resource::<Squads>(), &mut world.resource_mut::<Regiments>().0);
    let mut sums = vec![(0, Census::default(), true); regiments.len()];
    for (squad, count) in
        counts.iter().filter_map(|(&member, count)| Some((squads.get(member)?, count)))
    {
        let Some((members, census, is_in_place)) = sums.get_mut(squad.regiment.index()) else {
            continue;
        };
        *members += count.units as u32;
        census.merge(&count.census);
        // Nobody waits for a straggler at a point on the way.
        let goes_on = matches!(squad.tasks.get(1), Some(Task::March(_) | Task::Seek));
        *is_in_place &= squad.ranks == Ranks::None || goes_on || count.has_arrived(squad);
    }
    let sum_up =
        |(regiment, (members, census, is_in_place)): (&mut Option<_>, (u32, Census, bool))| {
            let Some(regiment): Option<&mut Regiment> = regiment.as_mut().filter(|_| members > 0)
            else {
                return false;
            };
            (regiment.members, regiment.census, regiment.centre) =
                (members, census, census.positions / members as f32);
            let mean = census.facings.normalize_or(regiment.facing);
            regiment.facing = match regiment.anchor {
                Some(anchor) => anchor.facing,
                None if census.in_melee > 0 => regiment.facing.lerp(mean, SWIRL).normalize_or(mean),
                None => mean,
            };
            is_in_place && regiment.anchor.is_some_and(|anchor| anchor.stage == Stage::Arrived)
        };
    regiments.iter_mut().zip(sums).map(sum_up).collect()
}

impl SquadSums {
    fn has_arrived(&self, squad: &Squad) -> bool {
        let has_settled = squad.progress.has_stalled
            && self.chasers == 0
            && 2 * (self.camped + self.lost) >= self.units;
        // Units that are going home stop when the march ends, so it waits for the last of them.
        let tenths = if squad.is_going_home() { 10 } else { 9 };
        has_settled || 10 * self.near >= tenths * self.units
    }

    #[inline]
    fn add(&mut self, squad: &Squad, position: Vec2, slot: Vec2, paths: &PathFollower<'_>) {
        let Some(step) = paths.step(squad, position, slot) else { return };
        let left = step.left.unwrap_or(0.0);
        self.millimetres += millimetres(left);
        self.pending += u64::from(step.left.is_none());
        self.camped += u64::from(step.in_camp);
        match step.steering {
            Steering::Nowhere => self.lost += 1,
            Steering::Post(place) | Steering::Slot(place, _) => {
                self.near += u64::from(step.in_camp && position.distance(place) <= NEAR);
            }
            Steering::Along(direction) => self.directions += direction,
            Steering::InCamp(camp, _) => {
                self.near += u64::from(left <= NEAR + (camp.room / PI).sqrt());
                self.shape.add((camp.centre - position) / (camp.radius * paths.ground.cell));
            }
            Steering::At(end) if matches!(squad.tasks.first(), Some(Task::Attack(_))) => {
                let is_open = paths.ground.is_open(position, end, &paths.roster[squad.kind]);
                self.at_dead_end += u64::from(step.left.is_some() && (left <= NEAR || !is_open));
            }
            _ => {}
        }
    }

    fn merge(&mut self, other: &Self) {
        self.units += other.units;
        self.millimetres += other.millimetres;
        self.pending += other.pending;
        self.near += other.near;
        self.camped += other.camped;
        self.lost += other.lost;
        self.directions += other.directions;
        self.census.merge(&other.census);
        self.chasers += other.chasers;
        self.to_targets += other.to_targets;
        self.at_ordered_target += other.at_ordered_target;
        self.at_dead_end += other.at_dead_end;
        self.shape.merge(&other.shape);
    }
}

/// The sums for each squad that has members.
fn count(world: &World, roster: &Roster) -> BTreeMap<SquadMember, SquadSums> {
    let (ground, routes, squads) =
        (world.resource::<Ground>(), world.resource::<Routes>(), world.resource::<Squads>());
    let regiments = world.resource::<Regiments>();
    let paths = PathFollower { roster, ground: &ground, routes: &routes, regiments: &regiments };
    let running = RUNNING / roster.rate();
    let (positions, mut parts) =
        (world.lookup::<&Position>(), Vec::<(SquadMember, SquadSums)>::new());
    let mut units = world
        .query::<(
            &Position,
            &SquadMember,
            &FormationSlot,
            Option<&Target>,
            (&Facing, &Movement, &UnitStance, Option<&Locomotion>),
        )>()
        .including_disabled();
    units.par_emit(&mut parts, |chunk, parts| {
        let (own, members, slots, targets, (facings, movements, stances, locomotions)) =
            chunk.slices();
        // In a loop of their own, these loads do not wait for each other's cache misses.
        let target_of = |row: usize| targets.map_or(Target::NONE, |targets| targets[row]);
        let target_positions: Vec<Option<Vec2>> =
            (0..own.len()).map(|row| Some(positions.get(target_of(row).entity)?.0)).collect();
        let (mut places, mut recent) = (BTreeMap::<SquadMember, usize>::new(), [0; 16]);
        for (row, target_at) in target_positions.into_iter().enumerate() {
            let (Position(position), member, slot) = (own[row], members[row], slots[row]);
            let Some(squad) = squads.get(member) else { continue };
            // Neighbouring rows are mostly of a few squads, so a small cache finds most.
            let place = &mut recent[member.0 as usize % 16];
            if parts.get(*place).is_none_or(|part| part.0 != member) {
                *place = *places.entry(member).or_insert_with(|| {
                    parts.push((member, SquadSums::default()));
                    parts.len() - 1
                });
            }
            let count = &mut parts[*place].1;
            count.units += 1;
            count.add(squad, position, slot.0, &paths);
            count.chasers += u64::from(target_at.is_some());
            let target = target_of(row);
            let is_ordered = squad.tasks.first() == Some(&Task::Attack(target.entity));
            count.at_ordered_target +=
                u64::from(is_ordered && !target.grade.has(Grade::OUT_OF_RANGE));
            count.to_targets += millimetres(position.distance(target_at.unwrap_or(position)));

            let census = &mut count.census;
            census.positions += position;
            census.facings += facings[row].0;
            census.aggressive += u32::from(stances[row].get() == Stance::Aggressive);
            census.running += u32::from(
                locomotions
                    .is_some_and(|all| all[row].velocity.length_squared() > running * running),
            );
            if let Some(enemy) = target_at.filter(|_| movements[row] == Movement::ENGAGED) {
                add_fighter(census, squad, target, enemy - position, &paths);
            }
            if let Some(anchor) = paths.anchor_of(squad) {
                let lag = (anchor.place(slot.0) - position).clamp_length_max(GREATEST_LAG);
                census.stragglers += u32::from(lag.length_squared() > STRAGGLING * STRAGGLING);
                (census.in_ranks, census.lags, census.disorder) =
                    (census.in_ranks + 1, census.lags + lag, census.disorder + lag.length());
            }
        }
    });
    let mut totals = BTreeMap::<SquadMember, SquadSums>::new();
    parts.iter().for_each(|(member, part)| totals.entry(*member).or_default().merge(part));
    totals
}

#[inline]
fn add_fighter(
    census: &mut Census,
    squad: &Squad,
    target: Target,
    to_enemy: Vec2,
    paths: &PathFollower<'_>,
) {
    if paths.roster[squad.kind]
        .weapons
        .get(usize::from(target.weapon))
        .is_none_or(|weapon| weapon.is_ranged)
    {
        return census.shooting += 1;
    }
    census.in_melee += 1;
    if let Some(regiment) =
        paths.regiments.get(squad.regiment).filter(|it| !it.arrangement.is(Formation::Ring))
    {
        let cosine = regiment.facing.dot(to_enemy.normalize_or(regiment.facing));
        census.on_flanks += u32::from((REAR_COSINE..FLANK_COSINE).contains(&cosine));
        census.in_rear += u32::from(cosine < REAR_COSINE);
    }
}

/// The result is clamped, so that no sum of distances overflows.
#[inline]
fn millimetres(metres: f32) -> u64 {
    (min(metres * 1000.0, 1e12) as i64).max(0) as u64
}
