//! Commands of many types in one order. Each type has its own typed queue, a *lane*, so no command needs a box. A *run*
//! is a number of consecutive commands from one lane, and the list of runs gives the order.
//!
//! To merge two queues gives just the queue that recording all their commands in one would give.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::collections::vec_deque::Drain;
use std::ops::Range;

use crate::{Entity, World};

/// An entity, or the position of a spawn in the buffer. That is kept as an id of generation 0, which no entity has.
#[derive(Clone, Copy)]
pub(super) struct Subject(Entity);

impl Subject {
    #[inline]
    pub fn entity(entity: Entity) -> Self {
        Self(if entity.generation() == 0 { Entity::NONE } else { entity })
    }

    #[inline]
    pub fn spawn(position: usize) -> Self {
        Self(Entity::from_bits(u64::from(
            u32::try_from(position + 1).expect("a buffer has fewer than 2^32 spawns"),
        )))
    }

    #[inline]
    pub fn position(self) -> Option<usize> {
        (self.0.generation() == 0).then(|| (self.0.to_bits() as usize).checked_sub(1)).flatten()
    }

    /// Its id, given those of the buffer's spawns so far. `Entity::NONE` for a spawn that failed.
    #[inline]
    pub fn resolve(self, spawned: &[Entity]) -> Entity {
        self.position().map_or(self.0, |at| spawned.get(at).copied().unwrap_or(Entity::NONE))
    }

    /// Resolves an id that the caller's code will see. That code might store it, so it must not be a local entity's.
    pub fn resolve_checked(self, spawned: &[Entity], world: &World) -> Entity {
        let entity = self.resolve(spawned);
        world.scope.check("the id of a local entity", entity.is_local(), false);
        entity
    }
}

/// The spawns of a buffer that have been applied.
#[derive(Default)]
pub(super) struct Spawned {
    pub ids: Vec<Entity>,
    /// The positions of the spawns that observers have added, each with the position of the spawn that they count as.
    reactions: Vec<(Range<usize>, Option<usize>)>,
}

impl Spawned {
    /// Notes that observers have added spawns, in answer to the spawn at a position or else to some other change.
    pub fn note_reactions(&mut self, positions: Range<usize>, cause: Option<usize>) {
        if !positions.is_empty() {
            self.reactions.push((positions, cause.and_then(|at| self.origin(at))));
        }
    }

    /// The entities whose spawns were recorded at this position or later, and those that observers spawned in answer.
    pub fn recorded_from(&self, first: usize) -> Vec<Entity> {
        let is_later = |&at: &usize| self.origin(at).is_some_and(|origin| origin >= first);
        (first..self.ids.len()).filter(is_later).map(|at| self.ids[at]).collect()
    }

    pub fn clear(&mut self) {
        self.ids.clear();
        self.reactions.clear();
    }

    /// The position of the spawn that led to this one; `None` if another change did.
    fn origin(&self, at: usize) -> Option<usize> {
        let found = self.reactions.get(self.reactions.partition_point(|it| it.0.end <= at));
        found.filter(|it| it.0.contains(&at)).map_or(Some(at), |it| it.1)
    }
}

pub(super) trait Command: Send + Sized + 'static {
    /// Whether its first subject is the one entity that it changes.
    const CHANGES_SUBJECT: bool = false;

    /// Applies a run of commands, and counts those skipped. A spawn appends one id to `spawned` for each command.
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize;

    /// Every entity and spawn that it refers to.
    fn subjects(&mut self) -> &mut [Subject] {
        &mut []
    }
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    lane: usize,
    pub count: usize,
}

#[derive(Default)]
pub(super) struct Queue {
    pub runs: VecDeque<Run>,
    lanes: Vec<(TypeId, Box<dyn Lane>)>,
}

impl Queue {
    #[inline]
    pub fn push<C: Command>(&mut self, command: C) {
        let lane = self.extend_runs(TypeId::of::<C>(), || Box::new(VecDeque::<C>::new()));
        downcast(lane).push_back(command);
    }

    /// Appends another buffer's commands, whose spawns come after `spawns` others.
    pub fn merge(&mut self, later: Self, spawns: usize) {
        let adopt = |(type_id, mut theirs): (TypeId, Box<dyn Lane>)| {
            if spawns > 0 {
                theirs.shift_spawns(spawns);
            }
            match self.lane(type_id) {
                Some(ours) => {
                    self.lanes[ours].1.append(&mut *theirs);
                    ours
                }
                None => {
                    self.lanes.push((type_id, theirs));
                    self.lanes.len() - 1
                }
            }
        };
        let lanes: Vec<usize> = later.lanes.into_iter().map(adopt).collect();
        for run in later.runs {
            self.append(Run { lane: lanes[run.lane], ..run });
        }
    }

    /// Applies a run that was taken from the front.
    #[inline]
    pub fn apply(&mut self, run: Run, world: &mut World, spawned: &mut Spawned) -> usize {
        self.lanes[run.lane].1.apply(run.count, world, spawned)
    }

    /// The entity that each command of a run changes, or `Entity::NONE`. The run was taken from the front.
    pub fn subjects(&mut self, run: Run, spawned: &[Entity]) -> impl Iterator<Item = Entity> {
        let lane = &mut self.lanes[run.lane].1;
        (0..run.count)
            .map(move |at| lane.subject(at).map_or(Entity::NONE, |it| it.resolve(spawned)))
    }

    pub fn len(&self) -> usize {
        self.runs.iter().map(|run| run.count).sum()
    }

    /// Counts one more command of a type, and returns the lane to which the caller must add it.
    #[inline]
    fn extend_runs(&mut self, type_id: TypeId, new: fn() -> Box<dyn Lane>) -> &mut dyn Lane {
        let lane = self.lane(type_id).unwrap_or_else(|| {
            self.lanes.push((type_id, new()));
            self.lanes.len() - 1
        });
        self.append(Run { lane, count: 1 });
        &mut *self.lanes[lane].1
    }

    #[inline]
    fn append(&mut self, run: Run) {
        match self.runs.back_mut() {
            Some(last) if last.lane == run.lane => last.count += run.count,
            _ => self.runs.push_back(run),
        }
    }

    #[inline]
    fn lane(&self, type_id: TypeId) -> Option<usize> {
        self.lanes.iter().position(|(each, _)| *each == type_id)
    }
}

trait Lane: Any + Send {
    fn apply(&mut self, count: usize, world: &mut World, spawned: &mut Spawned) -> usize;
    fn append(&mut self, later: &mut dyn Lane);
    fn shift_spawns(&mut self, by: usize);
    fn subject(&mut self, at: usize) -> Option<Subject>;
}

impl<C: Command> Lane for VecDeque<C> {
    fn apply(&mut self, count: usize, world: &mut World, spawned: &mut Spawned) -> usize {
        C::apply(self.drain(..count), world, spawned)
    }

    fn append(&mut self, later: &mut dyn Lane) {
        Self::append(self, downcast(later));
    }

    fn shift_spawns(&mut self, by: usize) {
        for command in self {
            for subject in command.subjects() {
                *subject = subject.position().map_or(*subject, |at| Subject::spawn(at + by));
            }
        }
    }

    fn subject(&mut self, at: usize) -> Option<Subject> {
        self[at].subjects().first().copied().filter(|_| C::CHANGES_SUBJECT)
    }
}

#[inline]
fn downcast<C: 'static>(lane: &mut dyn Lane) -> &mut VecDeque<C> {
    (lane as &mut dyn Any).downcast_mut().expect("lanes are found by type")
}
