//! The rows in hecs. It has no storage outside archetypes, so it has no toggle.

use bytemuck::cast_slice;
use hecs::{
    Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, PreparedQuery, World,
};
use rayon::prelude::*;

use crate::columns::{Columns, overwrite};
use crate::fragments::{Extra, Health, Kind, Position, Tag, Unit, Velocity, digest_unit, unit};
use crate::row::Row;
use crate::scene::{
    self, ENTITIES, EXTRA, PER_KIND, advance, checksum, for_each_kind, glance, shuffled, steer,
};
use crate::shared::{UnitWorld, churn, iterate, reading, restore, snapshot, spawn, there_and_back};
use crate::workload::Workload;

pub fn prepare(row: Row) -> Option<Workload> {
    Some(match row {
        Row::BatchSpawn => spawn(spawn_batch),
        Row::SingleSpawn => spawn(spawn_singly),
        Row::IterateSmall | Row::IterateLarge => iterate(row, World::advance_all),
        Row::IterateFragmented => iterate_fragmented(),
        Row::IterateParallel => iterate(row, steer_all),
        Row::AddRemoveFragment => add_remove(Extra(EXTRA), add_each, remove_each::<Extra>),
        Row::AddRemoveTag => add_remove(Tag, add_each, remove_each::<Tag>),
        Row::BulkFragment => add_remove(Extra(EXTRA), add_to_all, remove_from_all),
        Row::BulkTag => add_remove(Tag, add_to_all, remove_from_all),
        Row::Toggle => return None,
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
        checksum(self.query_mut::<(&Position, &Velocity, &Health)>().into_iter().map(digest_unit))
    }

    fn position(&self, id: Entity) -> [f32; 3] {
        self.get::<&Position>(id).unwrap().0
    }

    /// `query_mut` skips the borrow checks, and `for_each` runs one tight loop for each archetype.
    fn advance_all(&mut self) {
        let query = self.query_mut::<(&mut Position, &Velocity)>();
        query.into_iter().for_each(|(position, velocity)| advance(&mut position.0, &velocity.0));
    }

    #[inline]
    fn replace(&mut self, id: Entity, index: u32) -> Entity {
        self.despawn(id).unwrap();
        self.spawn(unit(index))
    }

    /// Copies whole columns. The ids come from a query, because an archetype lacks their generations.
    fn save(&mut self, saved: &mut Columns<Entity>) {
        saved.ids.resize(self.len() as usize, Entity::DANGLING);
        let mut slots = saved.ids.iter_mut();
        self.query_mut::<Entity>().into_iter().for_each(|id| *slots.next().unwrap() = id);
        let units = units(self);
        cast_slice(&units.get::<&Position>().unwrap()).clone_into(&mut saved.positions);
        cast_slice(&units.get::<&Velocity>().unwrap()).clone_into(&mut saved.velocities);
        cast_slice(&units.get::<&Health>().unwrap()).clone_into(&mut saved.healths);
    }

    /// Overwrites the columns in place, then respawns only the rows that held another entity. That
    /// beats `spawn_column_batch_at` on everything, but restores neither row order nor the free list.
    fn load(&mut self, saved: &Columns<Entity>) {
        let (strays, lost) = saved.compare(self.query_mut::<Entity>().into_iter());
        let units = units(self);
        overwrite(&mut units.get::<&mut Position>().unwrap(), cast_slice(&saved.positions));
        overwrite(&mut units.get::<&mut Velocity>().unwrap(), cast_slice(&saved.velocities));
        overwrite(&mut units.get::<&mut Health>().unwrap(), cast_slice(&saved.healths));

        // `spawn_at` searches the free list, so a stray whose slot is wanted is left for it to evict.
        let slots = lost.iter().map(|&row| saved.ids[row].id() as usize);
        let mut wanted = vec![false; slots.clone().max().map_or(0, |last| last + 1)];
        slots.for_each(|slot| wanted[slot] = true);
        for id in strays.into_iter().filter(|id| wanted.get(id.id() as usize) != Some(&true)) {
            self.despawn(id).unwrap();
        }
        for row in lost {
            let (position, velocity) =
                (Position(saved.positions[row]), Velocity(saved.velocities[row]));
            self.spawn_at(saved.ids[row], (position, velocity, Health(saved.healths[row])));
        }
    }
}

/// A column batch becomes the archetype without a copy, where `spawn_batch` goes row by row.
fn spawn_batch(world: &mut World) {
    let batch = batch_of::<Unit>(ENTITIES);
    write(&batch, (0..ENTITIES).map(scene::position).map(Position));
    write(&batch, (0..ENTITIES).map(scene::velocity).map(Velocity));
    write(&batch, (0..ENTITIES).map(scene::health).map(Health));
    world.spawn_column_batch(batch.build().unwrap());
}

fn batch_of<B: hecs::Bundle>(rows: u32) -> ColumnBatchBuilder {
    let mut types = ColumnBatchType::new();
    types.add_bundle::<B>();
    types.into_batch(rows)
}

fn write<T: Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut writer = batch.writer().unwrap();
    // `build` reports a column that is short.
    values.for_each(|value| _ = writer.push(value));
}

fn spawn_singly(world: &mut World) {
    for index in 0..ENTITIES {
        world.spawn(unit(index));
    }
}

/// hecs has no threads. Its batches are made for handing to rayon.
fn steer_all(world: &mut World) {
    let query = world.query_mut::<(&mut Position, &Velocity)>();
    let batches: Vec<_> = query.into_iter_batched(4096).collect();
    batches.into_par_iter().for_each(|batch| {
        batch.for_each(|(position, goal)| steer(&mut position.0, &goal.0));
    });
}

/// A prepared query saves finding the column in each archetype.
fn iterate_fragmented() -> Workload {
    fn spawn_kind<const KIND: u32>(world: &mut World) {
        world.spawn_batch((0..PER_KIND).map(|index| (Health(scene::health(index)), Kind::<KIND>)));
    }
    let mut world = World::new();
    for_each_kind!(spawn_kind(&mut world));
    let mut query = PreparedQuery::<&mut Health>::new();
    Workload::new(move |sample| {
        sample.time(|| query.query_mut(&mut world).for_each(|health| health.0 = -health.0));
        sample.check(|| checksum(query.query_mut(&mut world).map(|it| it.0.to_bits().into())));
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
        move |world| world.query_mut::<&T>().into_iter().filter(|&&held| held == value).count(),
    )
}

fn add_each<T: Component + Copy>(world: &mut World, ids: &[Entity], value: T) {
    ids.iter().for_each(|&id| world.insert_one(id, value).unwrap());
}

fn remove_each<T: Component>(world: &mut World, ids: &[Entity]) {
    ids.iter().for_each(|&id| _ = world.remove_one::<T>(id).unwrap());
}

/// hecs has no bulk insert, but a column batch can replace living entities, which beats moving
/// them one at a time. It needs every fragment of the archetype to be named.
fn add_to_all<T: Component + Copy>(world: &mut World, _: &[Entity], value: T) {
    let (ids, batch) = copy_units::<(Position, Velocity, Health, T)>(world);
    write(&batch, ids.iter().map(|_| value));
    world.spawn_column_batch_at(&ids, batch.build().unwrap());
}

fn remove_from_all(world: &mut World, _: &[Entity]) {
    let (ids, batch) = copy_units::<Unit>(world);
    world.spawn_column_batch_at(&ids, batch.build().unwrap());
}

/// Last row first, so that replacing an entity leaves no gap to fill.
fn copy_units<B: hecs::Bundle>(world: &mut World) -> (Vec<Entity>, ColumnBatchBuilder) {
    let mut ids = Vec::with_capacity(world.len() as usize);
    world.query_mut::<Entity>().with::<&Position>().into_iter().for_each(|id| ids.push(id));
    ids.reverse();
    let (batch, units) = (batch_of::<B>(ids.len() as u32), units(world));
    write(&batch, units.get::<&Position>().unwrap().iter().rev().copied());
    write(&batch, units.get::<&Velocity>().unwrap().iter().rev().copied());
    write(&batch, units.get::<&Health>().unwrap().iter().rev().copied());
    (ids, batch)
}

/// The one archetype that has entities.
fn units(world: &World) -> &Archetype {
    world.archetypes().find(|archetype| !archetype.is_empty()).unwrap()
}

/// A view finds each archetype's column once, where `World::get` does so on every call.
fn random_access() -> Workload {
    let (mut world, ids) = World::populated(ENTITIES);
    let ids = shuffled(ids);
    reading(move || {
        let view = world.view_mut::<&Position>();
        checksum(ids.iter().map(|&id| glance(&view.get(id).unwrap().0)))
    })
}
