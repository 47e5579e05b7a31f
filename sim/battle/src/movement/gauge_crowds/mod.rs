//! Measures where marching units are held up and where units of speed 0 stand, and tells the routes.
//!
//! A crowd that flows costs nothing, however dense it is. `queues` follows each that is held up to its cause:
//!
//! - A narrow way gets a *toll* of the whole wait. That is the same for all, so it draws nobody aside until another door
//!   is the better one. A toll changes slowly, so those nearest to that door change first, and none swings between two.
//! - A corner becomes a *bend* of the squad's route, which each member then rounds at a distance of its own.
//!
//! Continuum Crowds (Treuille, Cooper and Popović) would put the delay on the ground that the queue covers. With fields
//! that are renewed only every few seconds, a crowd then flees from each jam into a new one.

mod fixtures;
mod queues;
mod tolls;

use throng_ecs::{Commands, World};
use throng_flow::Cell;
use throng_sim::Time;

use self::queues::{Gauge, Queue};
use crate::map::place_obstacles::reconsider_goals;
use crate::map::{Crowding, Ground, OpenRoutes, Routes, crowding};
use crate::state::{Bend, Calendar, PeriodicTask, Roster, Squads, StalemateClock};

/// The seconds between two looks at the queues.
const PERIOD: u32 = 2;
/// The part of the route budget that a cell whose toll changes counts for.
const WORK_OF_CELL: u32 = 100_000;
/// A bend is forgotten after this many seconds with no queue. A squad has at most this many.
const MEMORY_SECONDS: u32 = 120;
const MAX_BENDS: usize = 24;
/// Two corners within this many metres are one.
const SAME_PLACE: f32 = 2.5;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (tick, rate) = (world.resource::<Time>().tick(), world.resource::<Time>().rate());
    let is_due = Calendar::of(world).is_due(PeriodicTask::GaugeCrowds);
    if !fixtures::recount(world) && !is_due {
        return;
    }
    let mut changed = fixtures::renew(world);
    if !changed.is_empty() {
        reconsider_goals(world);
    }
    if is_due && (tick / u64::from(rate)).is_multiple_of(PERIOD.into()) {
        let queues = Gauge {
            roster: &world.resource(),
            ground: &world.resource(),
            routes: &world.resource(),
            squads: &world.resource(),
        }
        .queues(world);
        remember(&queues, &mut world.resource_mut());
        changed.extend(renew_tolls(&queues, world, tick));
    }
    // Each change makes every field one version older, so one rectangle must do.
    let both = |[low, high]: [Cell; 2], cell: &Cell| {
        [
            Cell::new(low.x.min(cell.x), low.y.min(cell.y)),
            Cell::new(high.x.max(cell.x), high.y.max(cell.y)),
        ]
    };
    if let Some(&first) = changed.first() {
        world
            .resource::<Routes>()
            .outdate(&mut world.resource_mut(), changed.iter().fold([first; 2], both));
        crowding::apply(world);
    }
}

/// Returns the cells whose tolls have changed. None does while the routes are still catching up with the last change.
fn renew_tolls(queues: &[Queue], world: &World, tick: u64) -> Vec<Cell> {
    let (ground, tolls) = (world.resource::<Ground>(), &mut world.resource_mut::<Crowding>().tolls);
    tolls::measure(tolls, queues, &ground);
    if world.resource::<OpenRoutes>().0.is_behind() {
        return Vec::new();
    }
    let most = world.resource::<Roster>().rules.route_budget.div_ceil(WORK_OF_CELL) as usize;
    let changed = tolls::renew(tolls, most, &ground);
    // A rising toll hides a squad's progress, so it counts as progress itself. It cannot rise for ever.
    if tolls.iter().any(|toll| toll.delay > toll.peak) {
        tolls.iter_mut().for_each(|toll| toll.peak = toll.peak.max(toll.delay));
        let mut clock = world.resource_mut::<StalemateClock>();
        clock.last_progress = clock.last_progress.max(tick);
        clock.records.clear();
    }
    changed
}

fn remember(queues: &[Queue], squads: &mut Squads) {
    for squad in squads.all_mut() {
        squad.bends.iter_mut().for_each(|it| it.age = it.age.saturating_add(PERIOD));
        squad.bends.retain(|it| it.age <= MEMORY_SECONDS);
    }
    for queue in queues {
        let squad = squads.0[queue.member.0 as usize].as_mut().expect("it has a queue");
        queue.bend.into_iter().for_each(|new| note(&mut squad.bends, new));
    }
}

fn note(all: &mut Vec<Bend>, new: Bend) {
    match all
        .iter_mut()
        .find(|old| old.outside == new.outside && old.corner.distance(new.corner) < SAME_PLACE)
    {
        Some(old) => old.age = 0,
        None => all.push(new),
    }
    all.sort_by_key(|it| it.age);
    all.truncate(MAX_BENDS);
}
