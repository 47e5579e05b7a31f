//! Gives each armed unit, and each turret, the best enemy that it may attack.
//!
//! 1. `seeker.rs` lists those that are due to search, and what each may look for.
//! 2. They are sorted into *groups*: seekers of one row of the roster and one side, in one square of ground.
//! 3. `group.rs` makes one search of the grid for each group, and each member picks from what that finds.
//! 4. The targets that have changed are written back.
//!
//! All units in a larger square are due in the same tick, so groups are full, and a tick reads a part of the map.

mod group;
mod judge;
mod seeker;

use parking_lot::Mutex;
use rayon::prelude::*;
use throng_ecs::{Commands, Entity, World};
use throng_math::{Purpose, Random, Vec2};
use throng_tasks::{Scratch, ScratchVec};

use self::group::{GroupSearch, SearchMemory};
use self::judge::Judge;
use self::seeker::Seeker;
use crate::map::{Battlefield, FogOfWar};
use crate::state::{
    AttackCycle, CATCH_UP, Grade, KindRules, NextSearch, Roster, Target, TaskOutputs, Turrets, now,
};

/// The ticks between two searches of one unit, unless its type sets them.
pub(crate) const SEARCH_PERIOD: u32 = 8;
/// The sides of the squares, in metres: of a group, and of the units that are due together.
const GROUP_SQUARE: f32 = 8.0;
const TURN_SQUARE: f32 = 32.0;
/// In a larger battle, a unit that is new or has new orders waits for its turn to search, as all at once would take long.
const SMALL_BATTLE: usize = 16_384;
/// A task takes whole groups until it has this many seekers.
const SEEKERS_IN_TASK: usize = 512;
/// The low bits of a sort key are the seeker's place in the list.
const PLACE_BITS: u32 = 26;

/// When units search.
#[derive(Clone, Copy)]
pub(super) struct SearchClock {
    pub now: u32,
    /// Moves the squares and orders their turns, so that neither favours a side.
    origin: Vec2,
    shuffle: u32,
}

impl SearchClock {
    pub fn new(world: &World, roster: &Roster) -> Self {
        const SQUARES: Purpose = Purpose::new("battle::search squares");
        let mut random = Random::new(roster.rules.seed, 0, 0, SQUARES);
        let origin = Vec2::new(random.fraction(), random.fraction()) * -TURN_SQUARE;
        Self { now: now(world), origin, shuffle: random.bits() as u32 }
    }

    /// The next search of a unit that has just searched. Little changes around one that a crowd holds up.
    #[inline]
    fn next(self, rules: &KindRules, position: Vec2, is_held_up: bool) -> NextSearch {
        match rules.search_period {
            Some(period) => NextSearch(self.now.saturating_add(period)),
            None if is_held_up => self.next_turn(2 * SEARCH_PERIOD, position),
            None => self.next_turn(SEARCH_PERIOD, position),
        }
    }

    /// Brings forward the search of a unit that needs a new target.
    #[inline]
    pub fn hasten(self, next: &mut NextSearch, rules: &KindRules, position: Vec2) {
        if rules.search_period.is_none() {
            next.0 = next.0.min(self.next_turn(CATCH_UP, position).0);
        }
    }

    #[inline]
    fn next_turn(self, period: u32, position: Vec2) -> NextSearch {
        let [x, y] = self.square(position, TURN_SQUARE);
        let mixed = (x.wrapping_mul(0x9e37_79b9) ^ y ^ self.shuffle).wrapping_mul(0x85eb_ca6b);
        let turn = self.now.wrapping_add((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 12);
        NextSearch(self.now.saturating_add(period - turn % period))
    }

    #[inline]
    fn square(self, position: Vec2, side: f32) -> [u32; 2] {
        ((position - self.origin) / side).to_array().map(|squares| squares as i32 as u32)
    }
}

pub(crate) fn new() -> impl FnMut(&World, &mut Commands) {
    let memories = Mutex::default();
    move |world, _| run(world, &memories)
}

/// `memories` has one for each task that has been under way at one time.
fn run(world: &World, memories: &Mutex<Vec<SearchMemory>>) {
    let (battlefield, fog) = (Battlefield::awake(world), world.resource::<FogOfWar>());
    let clock = SearchClock::new(world, &battlefield.roster);
    let judge = Judge::new(world, &battlefield, &fog);
    let (outputs, scratch) = (TaskOutputs::of(world), Scratch::new());
    let by_chunk = seeker::gather(world, &judge, clock, &outputs);
    let seekers = &scratch.list(by_chunk.iter().copied().flatten())[..];

    let key =
        |(place, seeker): (usize, &&Seeker)| u64::from(seeker.group) << PLACE_BITS | place as u64;
    let keys = scratch.slice(seekers.iter().enumerate().map(key));
    keys.par_sort_unstable();
    let changes = outputs.of_tasks(&cut_into_tasks(keys, &scratch), |keys, changes| {
        let scratch = Scratch::new();
        let own = scratch.slice(keys.iter().map(|key| *seekers[*key as usize % (1 << PLACE_BITS)]));
        let mut memory = memories.lock().pop().unwrap_or_default();
        let mut search = GroupSearch::new(&judge, clock.now, &mut memory);
        own.chunk_by_mut(|a, b| a.shares_a_search_with(b)).for_each(|group| search.run(group));
        memories.lock().push(memory);
        changes.extend(own.iter().filter_map(Seeker::change));
    });

    let mut units = world.lookup::<(&mut Target, &mut AttackCycle, Option<&mut Turrets>)>();
    for &Change { unit, turret, new } in changes.iter().flat_map(|own| own.iter()) {
        let (target, cycle, turrets) = units.get_mut(unit).expect("the walk found it");
        match turret.zip(turrets) {
            Some((slot, turrets)) => {
                let turret = &mut turrets.0[usize::from(slot)];
                retarget(&mut turret.target, &mut turret.cycle, new, clock.now);
            }
            None => retarget(target, cycle, new, clock.now),
        }
    }
}

/// A target that differs from the one before.
#[derive(Clone, Copy)]
struct Change {
    unit: Entity,
    turret: Option<u8>,
    new: Target,
}

#[inline]
fn retarget(target: &mut Target, cycle: &mut AttackCycle, new: Target, now: u32) {
    // A chaser that queues need not look at a new target before its usual time.
    let still_chases =
        target.grade.has(Grade::OUT_OF_RANGE) & new.grade.has(Grade::OUT_OF_RANGE) & !new.is_none();
    let next_check = if still_chases { target.next_check } else { new.next_check };
    if (new.entity, new.weapon) != (target.entity, target.weapon) {
        cycle.cancel(now);
        target.notes = new.notes;
    }
    *target = Target { notes: target.notes, next_check, ..new };
}

fn cut_into_tasks<'a>(mut keys: &'a [u64], scratch: &'a Scratch) -> ScratchVec<'a, &'a [u64]> {
    let mut tasks = scratch.vec();
    while let Some(&last) = keys.get(SEEKERS_IN_TASK).or(keys.last()) {
        let end = keys.partition_point(|key| key >> PLACE_BITS <= last >> PLACE_BITS);
        tasks.extend(keys.split_off(..end));
    }
    tasks
}
