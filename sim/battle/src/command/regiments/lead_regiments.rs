//! Gives an anchor to each regiment that is to keep formation, steers that once a second, and moves it in each tick.

use throng_ecs::{Commands, World};
use throng_math::{Vec2, cos, sin};
use throng_sim::for_each_task;
use throng_tasks::{Scratch, ScratchVec};

use super::form::{self, Job};
use super::muster::{self, formed_task, is_same_task, squads_by_regiment};
use super::steer::Pilot;
use super::traffic::{Footprint, Traffic};
use crate::map::{Battlefield, FogOfWar, Routes};
use crate::state::{
    Calendar, PeriodicTask, Ranks, Regiment, RegimentId, Regiments, Squad, Squads, Task,
};

/// A regiment that keeps formation, with the squads that do.
pub(super) struct Formed<'a> {
    pub id: RegimentId,
    pub regiment: &'a mut Regiment,
    pub task: Task,
    pub squads: &'a [usize],
    pub ranks: Ranks,
    /// Whether it has new orders or new members, and so is steered at once.
    pub is_new: bool,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (battlefield, is_due) =
        (Battlefield::awake(world), Calendar::of(world).is_due(PeriodicTask::PitchCamps));
    let (mut squads, mut regiments) =
        (world.resource_mut::<Squads>(), world.resource_mut::<Regiments>());
    muster::enlist(&mut squads, &mut regiments, &battlefield.roster);
    if is_due {
        muster::merge_and_disband(&mut squads, &mut regiments, &battlefield.roster);
    }
    let scratch = Scratch::new();
    let mut all = find_formed(&mut squads, &mut regiments, &scratch);
    if all.is_empty() {
        return;
    }
    form::form(
        world,
        &battlefield,
        &squads,
        all.iter_mut().filter(|it| it.is_new).map(Job::new).collect(),
    );

    steer(world, &battlefield, &squads, &mut all, is_due);
    let needs_slots =
        |it: &&mut Formed<'_>| it.regiment.anchor.is_none_or(|anchor| anchor.slots == 0);
    form::form(
        world,
        &battlefield,
        &squads,
        all.iter_mut().filter(needs_slots).map(Job::new).collect(),
    );

    for Formed { regiment, squads: own, ranks, .. } in all {
        let Some(anchor) = &mut regiment.anchor else { continue };
        anchor.position += anchor.velocity;
        if anchor.spin != 0.0 {
            anchor.facing =
                anchor.facing.rotate(Vec2::new(cos(anchor.spin), sin(anchor.spin))).normalize();
        }
        own.iter().for_each(|&number| squads.0[number].iter_mut().for_each(|it| it.ranks = ranks));
    }
}

fn steer(
    world: &World,
    battlefield: &Battlefield<'_>,
    squads: &Squads,
    all: &mut [Formed<'_>],
    is_due: bool,
) {
    // A route is ready a tick after it is first asked for.
    let is_steered = |it: &Formed<'_>| {
        is_due || it.is_new || it.regiment.anchor.is_some_and(|it| it.left.is_none())
    };
    if !all.iter().any(is_steered) {
        return;
    }
    let footprint = |it: &Formed<'_>| {
        let largest = it
            .squads
            .iter()
            .filter_map(|&number| squads.0[number].as_ref())
            .max_by_key(|it| it.progress.members)?;
        Footprint::of(it.id, it.regiment, &battlefield.roster[largest.kind], &battlefield.roster)
    };
    let (routes, fog, traffic) = (
        world.resource::<Routes>(),
        world.resource::<FogOfWar>(),
        Traffic::new(all.iter().filter_map(footprint).collect()),
    );
    let pilot =
        Pilot { battlefield, routes: &routes, fog: &fog, squads, traffic, members: world.lookup() };
    for_each_task(all.iter_mut().filter(|it| is_steered(it)), |formed| pilot.steer(formed, is_due));
}

/// Also takes the anchor from each other regiment, and the ranks from each other squad.
fn find_formed<'a>(
    squads: &mut Squads,
    regiments: &'a mut Regiments,
    scratch: &'a Scratch,
) -> ScratchVec<'a, Formed<'a>> {
    let mut tasks = scratch.vec();
    for squad in &mut squads.0 {
        tasks.push(squad.as_ref().and_then(|squad| formed_task(squad, regiments)));
        squad
            .iter_mut()
            .filter(|_| tasks[tasks.len() - 1].is_none())
            .for_each(|it| it.ranks = Ranks::None);
    }
    let (lists, mut all) = (squads_by_regiment(squads, regiments, scratch), scratch.vec());
    for ((regiment, mut own), number) in regiments.0.iter_mut().zip(lists).zip(1..) {
        let Some(regiment) = regiment else { continue };
        let first = own
            .first()
            .and_then(|&number| squads.0[number].as_ref()?.march().filter(|it| !it.is_response));
        own.retain(|&number| tasks[number].is_some());
        let Some(task) = own.first().and_then(|&number| tasks[number]) else {
            regiment.arrangement = first.map_or(regiment.arrangement, |march| march.arrangement());
            regiment.anchor = None;
            continue;
        };
        if let Task::March(march) = task {
            regiment.arrangement = march.arrangement();
        }
        let own = own.into_bump_slice();
        let mut ranks =
            own.iter().filter_map(|&number| squads.0[number].as_ref()).map(|it: &Squad| it.ranks);
        let is_new = ranks.clone().any(|it| it == Ranks::None)
            || regiment.anchor.is_none_or(|it| !is_same_task(it.task, task));
        all.push(Formed {
            id: RegimentId(number),
            regiment,
            task,
            ranks: ranks.next_back().unwrap_or_default(),
            squads: own,
            is_new,
        });
    }
    all
}
