//! The rows in `bevy_ecs`.
//!
//! No timed query builds its state, and every write bypasses change detection. The world is used
//! directly, because commands and schedules only add to the same calls.

use bevy_ecs::prelude::*;
use bevy_ecs::storage::Table;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bytemuck::cast_slice;

use crate::columns::Columns;
use crate::fragments::{Extra, Health, Kind, Position, Tag, Velocity, digest_unit, unit};
use crate::row::Row;
use crate::scene::{
    self, ENTITIES, EXTRA, PER_KIND, advance, checksum, for_each_kind, glance, shuffled, steer,
};
use crate::shared::{UnitWorld, churn, reading, restore, snapshot, spawn, there_and_back};
use crate::workload::Workload;

#[derive(Component, Clone, Copy, PartialEq)]
#[component(storage = "SparseSet")]
struct Marker;

type Movers = QueryState<(&'static mut Position, &'static Velocity)>;

pub fn prepare(row: Row) -> Option<Workload> {
    Some(match row {
        Row::BatchSpawn => spawn(spawn_batch),
        Row::SingleSpawn => spawn(spawn_singly),
        Row::IterateSmall | Row::IterateLarge => iterate(row, advance_movers),
        Row::IterateFragmented => iterate_fragmented(),
        Row::IterateParallel => iterate(row, steer_movers),
        Row::AddRemoveFragment => add_remove(Extra(EXTRA), add_each, remove_each::<Extra>),
        Row::AddRemoveTag => add_remove(Tag, add_each, remove_each::<Tag>),
        Row::BulkFragment => add_remove(Extra(EXTRA), add_to_all, remove_from_all::<Extra>),
        Row::BulkTag => add_remove(Tag, add_to_all, remove_from_all::<Tag>),
        Row::Toggle => add_remove(Marker, add_each, remove_each::<Marker>),
        Row::RandomAccess => random_access(),
        Row::Churn => churn::<World>(),
        Row::Snapshot => snapshot::<World>(),
        Row::Restore => restore::<World>(),
    })
}

impl UnitWorld for World {
    type Id = Entity;
    type Saved = Columns<Entity>;

    fn populated(count: u32) -> (Self, Vec<Entity>) {
        let mut world = Self::new();
        let ids = world.spawn_batch((0..count).map(unit)).collect();
        (world, ids)
    }

    fn checksum(&mut self) -> u64 {
        checksum(self.query::<(&Position, &Velocity, &Health)>().iter(self).map(digest_unit))
    }

    fn position(&self, id: Entity) -> [f32; 3] {
        self.get::<Position>(id).unwrap().0
    }

    fn advance_all(&mut self) {
        let mut movers = self.query();
        advance_movers(self, &mut movers);
    }

    #[inline]
    fn replace(&mut self, id: Entity, index: u32) -> Entity {
        self.despawn(id);
        self.spawn(unit(index)).id()
    }

    /// Copies whole columns, without their change ticks.
    fn save(&mut self, saved: &mut Columns<Entity>) {
        let units = units(self);
        units.entities().clone_into(&mut saved.ids);
        cast_slice(column::<Position>(self, units)).clone_into(&mut saved.positions);
        cast_slice(column::<Velocity>(self, units)).clone_into(&mut saved.velocities);
        cast_slice(column::<Health>(self, units)).clone_into(&mut saved.healths);
    }

    /// A despawned id comes back only when clearing the world restarts the allocator. That gives the
    /// saved ids only if nothing was despawned before the snapshot, as here, so this is a best case.
    fn load(&mut self, saved: &Columns<Entity>) {
        self.clear_entities();
        let rows = saved.positions.iter().zip(&saved.velocities).zip(&saved.healths);
        self.spawn_batch(rows.map(|((&position, &velocity), &health)| {
            (Position(position), Velocity(velocity), Health(health))
        }));
    }

    /// The log of removals would otherwise grow for ever.
    fn end_frame(&mut self) {
        self.clear_trackers();
    }
}

/// `spawn_batch` reserves room and finds the table once.
fn spawn_batch(world: &mut World) {
    world.spawn_batch((0..ENTITIES).map(unit));
}

fn spawn_singly(world: &mut World) {
    for index in 0..ENTITIES {
        world.spawn(unit(index));
    }
}

fn iterate(row: Row, pass: fn(&mut World, &mut Movers)) -> Workload {
    let (mut world, _) = World::populated(row.entities());
    let mut movers = world.query();
    Workload::new(move |sample| {
        sample.time(|| pass(&mut world, &mut movers));
        sample.check(|| world.checksum());
    })
}

/// A loop over the table's columns beats a query, even with `for_each`.
#[expect(unsafe_code, reason = "only the table gives a whole column")]
fn advance_movers(world: &mut World, movers: &mut Movers) {
    movers.update_archetypes(world);
    let id = world.component_id::<Position>().unwrap();
    for table in movers.matched_tables().map(|table| &world.storages().tables[table]) {
        // SAFETY: `id` is that of `Position`, and the world is borrowed exclusively.
        unsafe {
            let positions = table.get_data_slice_for::<Position>(id).unwrap();
            let rows = positions.iter().zip(column::<Velocity>(world, table));
            rows.for_each(|(position, velocity)| advance(&mut (*position.get()).0, &velocity.0));
        }
    }
}

/// Smaller batches than the default gain nothing.
fn steer_movers(world: &mut World, movers: &mut Movers) {
    ComputeTaskPool::get_or_init(TaskPool::new);
    movers.par_iter_mut(world).for_each(|(mut position, goal)| {
        steer(&mut position.bypass_change_detection().0, &goal.0);
    });
}

/// `for_each` runs one tight loop for each table, and beats looking up such short columns.
fn iterate_fragmented() -> Workload {
    fn spawn_kind<const KIND: u32>(world: &mut World) {
        world.spawn_batch((0..PER_KIND).map(|index| (Health(scene::health(index)), Kind::<KIND>)));
    }
    let mut world = World::new();
    for_each_kind!(spawn_kind(&mut world));
    let mut query = world.query::<&mut Health>();
    Workload::new(move |sample| {
        sample.time(|| {
            query.iter_mut(&mut world).for_each(|mut health| {
                let health = health.bypass_change_detection();
                health.0 = -health.0;
            });
        });
        sample.check(|| checksum(query.iter(&world).map(|health| health.0.to_bits().into())));
    })
}

fn add_remove<T: Component + Copy + PartialEq>(
    value: T,
    add: fn(&mut World, &[Entity], T),
    remove: fn(&mut World, &[Entity]),
) -> Workload {
    there_and_back(
        World::populated(ENTITIES),
        move |world, ids| add(world, ids, value),
        remove,
        move |world| world.query::<&T>().iter(world).filter(|&&held| held == value).count(),
    )
}

fn add_each<T: Component + Copy>(world: &mut World, ids: &[Entity], value: T) {
    ids.iter().for_each(|&id| _ = world.entity_mut(id).insert(value));
}

fn remove_each<T: Component>(world: &mut World, ids: &[Entity]) {
    ids.iter().for_each(|&id| _ = world.entity_mut(id).remove::<T>());
}

/// `insert_batch` finds the two tables once.
fn add_to_all<T: Component + Copy>(world: &mut World, _: &[Entity], value: T) {
    world.insert_batch(last_first(world).into_iter().map(|id| (id, value)));
}

/// There is no batch removal.
fn remove_from_all<T: Component>(world: &mut World, _: &[Entity]) {
    remove_each::<T>(world, &last_first(world));
}

/// In this order, moving an entity leaves no gap to fill.
fn last_first(world: &World) -> Vec<Entity> {
    units(world).entities().iter().rev().copied().collect()
}

/// The one table that has entities.
fn units(world: &World) -> &Table {
    world.storages().tables.iter().find(|table| !table.is_empty()).unwrap()
}

/// A query keeps the fragment's id, which `World::get` looks up on every call.
fn random_access() -> Workload {
    let (mut world, ids) = World::populated(ENTITIES);
    let ids = shuffled(ids);
    let mut state = world.query::<&Position>();
    reading(move || {
        let query = state.query(&world);
        checksum(ids.iter().map(|&id| glance(&query.get(id).unwrap().0)))
    })
}

#[expect(unsafe_code, reason = "only the table gives a whole column")]
fn column<'a, T: Component>(world: &World, table: &'a Table) -> &'a [T] {
    let id = world.component_id::<T>().unwrap();
    // SAFETY: `id` is that of `T`. A cell has the layout of its value, and no caller writes to a
    // column while it reads it.
    unsafe {
        let cells = table.get_data_slice_for::<T>(id).unwrap();
        std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len())
    }
}
