//! Commands of many types in one order. Each type has its own typed queue, a *lane*, so no command needs a box. A *run*
//! is a number of consecutive commands from one lane, and the list of runs gives the order.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::collections::vec_deque::Drain;

use crate::{Entity, Target, World};

/// The ids that a buffer's spawns have got so far. `base` turns a `Pending` of one run into a position in them.
pub(super) struct Spawned<'a> {
    pub ids: &'a mut Vec<Entity>,
    /// How many spawns came before those of the buffer in which the run was recorded.
    pub base: usize,
}

pub(super) trait Command: Send + Sized + 'static {
    /// Applies a run of commands, and counts those skipped. A spawn appends one id for each command.
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize;

    /// The one entity that it changes, if it names one.
    fn subject(&self) -> Option<Target> {
        None
    }
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    lane: usize,
    pub count: usize,
    base: usize,
    /// Whether any command refers to a spawn, so that `base` matters.
    refers: bool,
}

#[derive(Default)]
pub(super) struct Queue {
    pub runs: VecDeque<Run>,
    lanes: Vec<(TypeId, Box<dyn Lane>)>,
}

impl Queue {
    pub fn push<C: Command>(&mut self, command: C, refers: bool) {
        let lane = self.lane(TypeId::of::<C>()).unwrap_or_else(|| {
            self.lanes.push((TypeId::of::<C>(), Box::new(VecDeque::<C>::new())));
            self.lanes.len() - 1
        });
        downcast(&mut *self.lanes[lane].1).push_back(command);
        self.append(Run { lane, count: 1, base: 0, refers });
    }

    /// Appends another buffer's commands, whose spawns come after `spawns` others.
    pub fn merge(&mut self, later: Self, spawns: usize) {
        let adopt = |(type_id, mut theirs): (TypeId, Box<dyn Lane>)| match self.lane(type_id) {
            Some(ours) => {
                self.lanes[ours].1.append(&mut *theirs);
                ours
            }
            None => {
                self.lanes.push((type_id, theirs));
                self.lanes.len() - 1
            }
        };
        let lanes: Vec<usize> = later.lanes.into_iter().map(adopt).collect();
        for run in later.runs {
            self.append(Run { lane: lanes[run.lane], base: run.base + spawns, ..run });
        }
    }

    /// Applies a run that was taken from the front.
    pub fn apply(&mut self, run: Run, world: &mut World, ids: &mut Vec<Entity>) -> usize {
        self.lanes[run.lane].1.apply(run.count, world, Spawned { ids, base: run.base })
    }

    /// The subject of each command of a run that was taken from the front, or `Entity::NONE`.
    pub fn subjects(&self, run: Run, ids: &mut Vec<Entity>) -> impl Iterator<Item = Entity> {
        let (lane, spawned) = (&self.lanes[run.lane].1, Spawned { ids, base: run.base });
        (0..run.count)
            .map(move |at| lane.subject(at).map_or(Entity::NONE, |it| spawned.resolve(it)))
    }

    pub fn len(&self) -> usize {
        self.runs.iter().map(|run| run.count).sum()
    }

    fn append(&mut self, run: Run) {
        match self.runs.back_mut() {
            Some(last) if last.lane == run.lane && (last.base == run.base || !run.refers) => {
                last.count += run.count;
                last.refers |= run.refers;
            }
            _ => self.runs.push_back(run),
        }
    }

    fn lane(&self, type_id: TypeId) -> Option<usize> {
        self.lanes.iter().position(|(each, _)| *each == type_id)
    }
}

trait Lane: Any + Send {
    fn apply(&mut self, count: usize, world: &mut World, spawned: Spawned<'_>) -> usize;
    fn append(&mut self, later: &mut dyn Lane);
    fn subject(&self, at: usize) -> Option<Target>;
}

impl<C: Command> Lane for VecDeque<C> {
    fn apply(&mut self, count: usize, world: &mut World, spawned: Spawned<'_>) -> usize {
        C::apply(self.drain(..count), world, spawned)
    }

    fn append(&mut self, later: &mut dyn Lane) {
        Self::append(self, downcast(later));
    }

    fn subject(&self, at: usize) -> Option<Target> {
        self[at].subject()
    }
}

fn downcast<C: 'static>(lane: &mut dyn Lane) -> &mut VecDeque<C> {
    (lane as &mut dyn Any).downcast_mut().expect("lanes are found by type")
}
