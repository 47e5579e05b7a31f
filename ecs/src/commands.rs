//! Structural changes that wait until no walk is under way.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::fmt;

use crate::{AccessError, Bundle, Entity, Sink, World};

/// A buffer of structural changes.
///
/// All spawns are applied first, in the order recorded, and then the rest in the order recorded.
/// Ids are assigned then, so they do not depend on which thread recorded what.
#[derive(Default)]
pub struct Commands {
    spawns: Queue,
    changes: Queue,
}

impl Commands {
    /// An empty buffer. It allocates only once it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether nothing waits.
    pub fn is_empty(&self) -> bool {
        self.spawns.order.is_empty() && self.changes.order.is_empty()
    }

    /// Records a [`World::spawn`].
    pub fn spawn(&mut self, bundle: impl Bundle) {
        self.spawns.push(move |world| {
            world.spawn(bundle);
            Ok(())
        });
    }

    /// Records a [`World::spawn_local`].
    pub fn spawn_local(&mut self, bundle: impl Bundle) {
        self.spawns.push(move |world| {
            world.spawn_local(bundle);
            Ok(())
        });
    }

    /// Records a [`World::despawn`].
    pub fn despawn(&mut self, entity: Entity) {
        self.changes.push(move |world| world.despawn(entity));
    }

    /// Records a [`World::insert`].
    pub fn insert<T: Send + Sync + 'static>(&mut self, entity: Entity, value: T) {
        self.changes.push(move |world| world.insert(entity, value));
    }

    /// Records a [`World::remove`].
    pub fn remove<T: Send + Sync + 'static>(&mut self, entity: Entity) {
        self.changes.push(move |world| world.remove::<T>(entity).map(drop));
    }

    /// Records a [`World::sort_rows`].
    pub fn sort_rows<T: Sync + 'static, K: Ord + Send>(
        &mut self,
        key: impl Fn(&T) -> K + Send + Sync + 'static,
    ) {
        self.changes.push(move |world| {
            world.sort_rows(key);
            Ok(())
        });
    }

    /// Applies only the spawns, which append rows and move none.
    pub fn apply_spawns(&mut self, world: &mut World) {
        self.spawns.apply(world);
    }

    /// Applies everything. Returns how many commands were skipped, because their entity, or the
    /// fragment to remove, was gone by then.
    pub fn apply(&mut self, world: &mut World) -> usize {
        self.apply_spawns(world);
        self.changes.apply(world)
    }
}

impl Sink for Commands {
    fn merge(&mut self, later: Self) {
        self.spawns.merge(later.spawns);
        self.changes.merge(later.changes);
    }
}

impl fmt::Debug for Commands {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (spawns, changes) = (self.spawns.order.len(), self.changes.order.len());
        write!(formatter, "Commands({spawns} spawns, {changes} changes)")
    }
}

trait Command: FnOnce(&mut World) -> Result<(), AccessError> + Send + 'static {}

impl<C: FnOnce(&mut World) -> Result<(), AccessError> + Send + 'static> Command for C {}

/// Commands of many types in one order. Each type has a lane of its own, so none needs a box.
#[derive(Default)]
struct Queue {
    /// The lane of each command.
    order: VecDeque<u32>,
    lanes: Vec<(TypeId, Box<dyn Lane>)>,
}

impl Queue {
    fn push<C: Command>(&mut self, command: C) {
        let lane = self.lane(TypeId::of::<C>()).unwrap_or_else(|| {
            self.lanes.push((TypeId::of::<C>(), Box::new(VecDeque::<C>::new())));
            self.lanes.len() - 1
        });
        downcast(&mut *self.lanes[lane].1).push_back(command);
        self.order.push_back(lane as u32);
    }

    fn lane(&self, type_id: TypeId) -> Option<usize> {
        self.lanes.iter().position(|(each, _)| *each == type_id)
    }

    fn merge(&mut self, later: Self) {
        let adopt = |(type_id, mut theirs): (TypeId, Box<dyn Lane>)| match self.lane(type_id) {
            Some(ours) => {
                self.lanes[ours].1.append(&mut *theirs);
                ours as u32
            }
            None => {
                self.lanes.push((type_id, theirs));
                self.lanes.len() as u32 - 1
            }
        };
        let lanes: Vec<u32> = later.lanes.into_iter().map(adopt).collect();
        self.order.extend(later.order.into_iter().map(|lane| lanes[lane as usize]));
    }

    fn apply(&mut self, world: &mut World) -> usize {
        let mut skipped = 0;
        while let Some(lane) = self.order.pop_front() {
            skipped += usize::from(self.lanes[lane as usize].1.apply_first(world).is_err());
        }
        skipped
    }
}

trait Lane: Any + Send {
    fn apply_first(&mut self, world: &mut World) -> Result<(), AccessError>;
    fn append(&mut self, later: &mut dyn Lane);
}

impl<C: Command> Lane for VecDeque<C> {
    fn apply_first(&mut self, world: &mut World) -> Result<(), AccessError> {
        self.pop_front().expect("the order lists each command once")(world)
    }

    fn append(&mut self, later: &mut dyn Lane) {
        Self::append(self, downcast(later));
    }
}

fn downcast<C: 'static>(lane: &mut dyn Lane) -> &mut VecDeque<C> {
    (lane as &mut dyn Any).downcast_mut().expect("lanes are found by type")
}
