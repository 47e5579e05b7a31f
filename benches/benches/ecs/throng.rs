//! The rows in Throng, through its safe public API.

use throng_ecs::{Entity, World};
use throng_state::Snapshot;

use crate::fragments::{Extra, Health, Kind, Position, Tag, Velocity, digest_unit, unit};
use crate::row::Row;
use crate::scene::{
    self, ENTITIES, EXTRA, PER_KIND, advance, checksum, for_each_kind, glance, shuffled, steer,
};
use crate::shared::{
    Saved, UnitWorld, churn, iterate, reading, restore, snapshot, spawn, there_and_back,
};
use crate::workload::Workload;

pub fn prepare(row: Row) -> Option<Workload> {
    Some(match row {
        Row::BatchSpawn => spawn::<World>(|world| _ = world.spawn_batch((0..ENTITIES).map(unit))),
        Row::SingleSpawn => spawn(spawn_singly),
        Row::IterateSmall | Row::IterateLarge => iterate(row, World::advance_all),
        Row::IterateFragmented => iterate_fragmented(),
        Row::IterateParallel => iterate(row, steer_all),
        Row::AddRemoveFragment => singly(Extra(EXTRA)),
        Row::AddRemoveTag => singly(Tag),
        Row::BulkFragment => in_bulk(Extra(EXTRA)),
        Row::BulkTag => in_bulk(Tag),
        Row::Toggle => toggle(),
        Row::RandomAccess => random_access(),
        Row::Churn => churn::<World>(),
        Row::Snapshot => snapshot::<World>(),
        Row::Restore => restore::<World>(),
    })
}

impl UnitWorld for World {
    type Id = Entity;
    type Saved = Snapshot;

    fn populated(count: u32) -> (Self, Vec<Entity>) {
        let mut world = Self::new();
        let ids = world.spawn_batch((0..count).map(unit)).collect();
        (world, ids)
    }

    fn checksum(&mut self) -> u64 {
        checksum(self.query::<(&Position, &Velocity, &Health)>().iter().map(digest_unit))
    }

    fn position(&self, id: Entity) -> [f32; 3] {
        self.get::<Position>(id).unwrap().0
    }

    fn advance_all(&mut self) {
        let mut query = self.query::<(&mut Position, &Velocity)>();
        query.iter().for_each(|(position, velocity)| advance(&mut position.0, &velocity.0));
    }

    #[inline]
    fn replace(&mut self, id: Entity, index: u32) -> Entity {
        self.despawn(id).unwrap();
        self.spawn(unit(index))
    }

    fn save(&mut self, saved: &mut Snapshot) {
        saved.capture(self).unwrap();
    }

    fn load(&mut self, saved: &Snapshot) {
        saved.restore(self).unwrap();
    }
}

impl Saved for Snapshot {
    fn count(&self) -> usize {
        self.entities()
    }

    fn checksum(&self) -> u64 {
        let mut copy = World::new();
        copy.load(self);
        copy.checksum()
    }
}

fn spawn_singly(world: &mut World) {
    (0..ENTITIES).for_each(|index| _ = world.spawn(unit(index)));
}

fn steer_all(world: &mut World) {
    world.query::<(&mut Position, &Velocity)>().par_for_each(|chunk| {
        chunk.into_iter().for_each(|(position, goal)| steer(&mut position.0, &goal.0));
    });
}

/// The query is made again for each pass, as it is in each tick of a game.
fn iterate_fragmented() -> Workload {
    fn spawn_kind<const KIND: u32>(world: &mut World) {
        world.spawn_batch((0..PER_KIND).map(|at| (Health(scene::health(at)), Kind::<KIND>)));
    }
    let mut world = World::new();
    for_each_kind!(spawn_kind(&mut world));
    Workload::new(move |sample| {
        sample.time(|| world.query::<&mut Health>().iter().for_each(|it| it.0 = -it.0));
        sample.check(|| checksum(world.query::<&Health>().iter().map(|it| it.0.to_bits().into())));
    })
}

fn holders<T: PartialEq + Send + Sync + 'static>(value: T) -> impl Fn(&mut World) -> usize {
    move |world| world.query::<&T>().iter().filter(|&held| *held == value).count()
}

fn singly<T: Copy + PartialEq + Send + Sync + 'static>(value: T) -> Workload {
    there_and_back(
        World::populated(ENTITIES),
        move |world, ids| ids.iter().for_each(|&id| world.insert(id, value).unwrap()),
        |world, ids| ids.iter().for_each(|&id| _ = world.remove::<T>(id).unwrap()),
        holders(value),
    )
}

fn in_bulk<T: Copy + PartialEq + Send + Sync + 'static>(value: T) -> Workload {
    let all = |world: &World| world.query::<&Position>().select();
    there_and_back(
        World::populated(ENTITIES),
        move |world, _| world.insert_all(all(world), value),
        move |world, _| world.remove_all::<T>(all(world)),
        holders(value),
    )
}

fn toggle() -> Workload {
    fn set(world: &mut World, ids: &[Entity], on: bool) {
        ids.iter().for_each(|&id| world.set_flag::<Tag>(id, on).unwrap());
    }
    there_and_back(
        World::populated(ENTITIES),
        |world, ids| set(world, ids, true),
        |world, ids| set(world, ids, false),
        |world| world.query::<()>().flagged::<Tag>().count(),
    )
}

fn random_access() -> Workload {
    let (world, ids) = World::populated(ENTITIES);
    let ids = shuffled(ids);
    reading(move || {
        let positions = world.lookup::<&Position>();
        checksum(ids.iter().map(|&id| glance(&positions.get(id).unwrap().0)))
    })
}
