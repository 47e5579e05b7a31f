//! Applies the queued hits. All of a tick's attacks are made before any damage is applied, so two units can
//! kill each other.
//!
//! Victims are found in parallel, and damaged on one thread in the order of the queue. With area damage, every attacker
//! may hit every victim, so the two steps take turns in rounds of a bounded size. Where a round ends changes no result.

mod applier;
mod assess;
mod strike;

use std::ops::Range;

use throng_ecs::{Commands, World};
use throng_math::Vec3;
use throng_tasks::{Scratch, ScratchVec};

use self::applier::{Applier, EventBudget};
use self::assess::Assessor;
use self::strike::Queue;
use crate::map::Battlefield;
use crate::state::{Blows, Hits, Identity, Roster, TaskOutputs};

/// A task has at most this many hits, and ends early once they may have this many victims.
const HITS_IN_TASK: usize = 256;
const VICTIMS_IN_TASK: usize = 8192;
/// A round ends once its tasks may have this many victims.
const VICTIMS_IN_ROUND: usize = 1 << 17;

/// A hit on one victim that is about to land.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IncomingHit {
    pub victim: Identity,
    pub by: Option<Identity>,
    pub weapon: Option<u8>,
    pub position: Vec3,
    pub is_critical: bool,
    /// The health that it takes, after all bonuses and defences.
    pub amount: f32,
}

/// Hits that follow each other in the queue.
#[derive(Clone, Copy)]
struct Task {
    first: usize,
    end: usize,
    most_victims: usize,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    run_with(world, None);
}

/// `review` may change each hit before it lands. No state is borrowed mutably meanwhile, and the hits that it queues land
/// in the next tick.
pub(crate) fn run_with(world: &World, mut review: Option<&mut dyn FnMut(&mut IncomingHit)>) {
    let hits = std::mem::take(&mut world.resource_mut::<Hits>().0);
    let mut blows = std::mem::take(&mut world.resource_mut::<Blows>().on_units);
    let roster = world.resource::<Roster>();
    let queue = Queue { hits: &hits, blows: &blows, roster: &roster };
    let has_area = |number| queue.get(number).is_some_and(|strike| strike.damage.has_area());
    let battlefield = Battlefield::awake_unless(world, || (0..queue.len()).any(has_area));
    let scratch = Scratch::new();
    let starts = scratch.slice((0..queue.len()).step_by(HITS_IN_TASK));
    let outputs = TaskOutputs::of(world);
    let tasks = outputs.of_tasks(starts, |&start, tasks| {
        add_tasks(start..queue.len().min(start + HITS_IN_TASK), &queue, &battlefield, tasks)
    });
    let tasks = scratch.list(tasks.iter().flat_map(|own| own.iter().copied()));
    drop(outputs);
    let (mut left, mut budget) = (0..tasks.len(), EventBudget::new(battlefield.grid.units.len()));
    while !left.is_empty() {
        let (round, _) = take_until(&mut left, VICTIMS_IN_ROUND, |task| tasks[task].most_victims);
        let assessor = Assessor::new(world, &battlefield);
        let outputs = TaskOutputs::of(world);
        let parts = outputs.of_tasks(&tasks[round], |task, pending| {
            assessor.assess(&queue, task.first..task.end, pending)
        });
        drop(assessor);
        if let Some(review) = &mut review {
            parts
                .iter_mut()
                .flat_map(|own| own.iter_mut())
                .for_each(|pending| review(&mut pending.hit));
        }
        let mut applier = Applier::new(world, &battlefield.roster, &mut budget);
        parts.iter().for_each(|pending_damage| applier.apply(pending_damage));
        if !left.is_empty() {
            applier.compact();
        }
    }
    blows.clear();
    world.resource_mut::<Blows>().on_units = blows;
}

fn add_tasks(
    mut left: Range<usize>,
    queue: &Queue<'_>,
    battlefield: &Battlefield<'_>,
    tasks: &mut ScratchVec<'_, Task>,
) {
    while !left.is_empty() {
        let victims = |hit| queue.get(hit).map_or(0, |strike| strike.most_victims(battlefield));
        let (hits, most_victims) = take_until(&mut left, VICTIMS_IN_TASK, victims);
        tasks.push(Task { first: hits.start, end: hits.end, most_victims });
    }
}

/// Takes items off the front until their weights add up to `enough`. Returns them, and that sum.
fn take_until(
    items: &mut Range<usize>,
    enough: usize,
    weight: impl Fn(usize) -> usize,
) -> (Range<usize>, usize) {
    let (start, mut sum) = (items.start, 0);
    while sum < enough
        && let Some(item) = items.next()
    {
        sum += weight(item);
    }
    (start..items.start, sum)
}
