//! The rows in hecs. It has no storage outside archetypes, so it has no toggle.

use bytemuck::{Pod, Zeroable, cast_slice};
use hecs::{
    Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, PreparedQuery, World,
};
use rayon::prelude::*;

use crate::columns::{Columns, overwrite};
use crate::row::Row;
use crate::scene::{
    self, ENTITIES, EXTRA, PER_KIND, REPLACED, advance, checksum, digest, for_each_kind, glance,
    replacements, sequence, shuffled, steer,
};
use crate::workload::Workload;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Position([f32; 3]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Velocity([f32; 3]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Health(f32);

#[derive(Clone, Copy, PartialEq)]
struct Extra(u32);

#[derive(Clone, Copy, PartialEq)]
struct Tag;

struct Kind<const KIND: u32>;

type Unit = (Position, Velocity, Health);

pub fn prepare(row: Row) -> Option<Workload> {
    Some(match row {
        Row::BatchSpawn => spawn(spawn_batch),
        Row::SingleSpawn => spawn(spawn_singly),
        Row::IterateSmall | Row::IterateLarge => iterate(row, advance_all),
        Row::IterateFragmented => iterate_fragmented(),
        Row::IterateParallel => iterate(row, steer_all),
        Row::AddRemoveFragment => add_remove(Extra(EXTRA), add_each, remove_each::<Extra>),
        Row::AddRemoveTag => add_remove(Tag, add_each, remove_each::<Tag>),
        Row::BulkFragment => add_remove(Extra(EXTRA), add_to_all, remove_from_all),
        Row::BulkTag => add_remove(Tag, add_to_all, remove_from_all),
        Row::Toggle => return None,
        Row::RandomAccess => random_access(),
        Row::Churn => churn(),
        Row::Snapshot => snapshot(),
        Row::Restore => restore(),
    })
}

fn unit(index: u32) -> Unit {
    (
        Position(scene::position(index)),
        Velocity(scene::velocity(index)),
        Health(scene::health(index)),
    )
}

fn populated(count: u32) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let ids = world.spawn_batch((0..count).map(unit)).collect();
    (world, ids)
}

fn world_checksum(world: &mut World) -> u64 {
    let units = world.query_mut::<(&Position, &Velocity, &Health)>().into_iter();
    checksum(units.map(|(position, velocity, health)| digest(&position.0, &velocity.0, health.0)))
}

fn spawn(fill: fn(&mut World)) -> Workload {
    Workload::new(move |sample| {
        let mut world = World::new();
        sample.time(|| fill(&mut world));
        sample.check(|| world_checksum(&mut world));
    })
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

fn iterate(row: Row, pass: fn(&mut World)) -> Workload {
    let (mut world, _) = populated(row.entities());
    Workload::new(move |sample| {
        sample.time(|| pass(&mut world));
        sample.check(|| world_checksum(&mut world));
    })
}

/// `query_mut` skips the borrow checks, and `for_each` runs one tight loop for each archetype.
fn advance_all(world: &mut World) {
    let query = world.query_mut::<(&mut Position, &Velocity)>();
    query.into_iter().for_each(|(position, velocity)| advance(&mut position.0, &velocity.0));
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
    let (mut world, ids) = populated(ENTITIES);
    let holders = move |world: &mut World| {
        world.query_mut::<&T>().into_iter().filter(|&&held| held == value).count() as u64
    };
    Workload::new(move |sample| {
        sample.time(|| add(&mut world, &ids, value));
        sample.check(|| holders(&mut world));
        sample.check(|| world_checksum(&mut world));
        sample.time(|| remove(&mut world, &ids));
        sample.check(|| holders(&mut world));
        sample.check(|| world_checksum(&mut world));
    })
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
    let (mut world, ids) = populated(ENTITIES);
    let ids = shuffled(ids);
    Workload::new(move |sample| {
        let mut sum = 0;
        sample.time(|| {
            let view = world.view_mut::<&Position>();
            sum = checksum(ids.iter().map(|&id| glance(&view.get(id).unwrap().0)));
        });
        sample.check(|| sum);
    })
}

fn replace(world: &mut World, ids: &mut [Entity], which: impl Iterator<Item = (usize, u32)>) {
    for (place, index) in which {
        world.despawn(ids[place]).unwrap();
        ids[place] = world.spawn(unit(index));
    }
}

fn churn() -> Workload {
    let (mut world, mut ids) = populated(ENTITIES);
    let mut which = replacements();
    Workload::new(move |sample| {
        sample.time(|| replace(&mut world, &mut ids, which.by_ref().take(ENTITIES as usize)));
        sample.check(|| world_checksum(&mut world));
    })
}

/// Copies whole columns. The ids come from a query, because an archetype lacks their generations.
fn save(world: &mut World, saved: &mut Columns<Entity>) {
    saved.ids.resize(world.len() as usize, Entity::DANGLING);
    let mut slots = saved.ids.iter_mut();
    world.query_mut::<Entity>().into_iter().for_each(|id| *slots.next().unwrap() = id);
    let units = units(world);
    cast_slice(&units.get::<&Position>().unwrap()).clone_into(&mut saved.positions);
    cast_slice(&units.get::<&Velocity>().unwrap()).clone_into(&mut saved.velocities);
    cast_slice(&units.get::<&Health>().unwrap()).clone_into(&mut saved.healths);
}

/// Overwrites the columns in place, then respawns only the rows that held another entity. That
/// beats `spawn_column_batch_at` on everything, but restores neither row order nor the free list.
fn load(world: &mut World, saved: &Columns<Entity>) {
    let (strays, lost) = saved.compare(world.query_mut::<Entity>().into_iter());
    let units = units(world);
    overwrite(&mut units.get::<&mut Position>().unwrap(), cast_slice(&saved.positions));
    overwrite(&mut units.get::<&mut Velocity>().unwrap(), cast_slice(&saved.velocities));
    overwrite(&mut units.get::<&mut Health>().unwrap(), cast_slice(&saved.healths));

    // `spawn_at` searches the free list, so a stray whose slot is wanted is left for it to evict.
    let slots = lost.iter().map(|&row| saved.ids[row].id() as usize);
    let mut wanted = vec![false; slots.clone().max().map_or(0, |last| last + 1)];
    slots.for_each(|slot| wanted[slot] = true);
    for id in strays.into_iter().filter(|id| wanted.get(id.id() as usize) != Some(&true)) {
        world.despawn(id).unwrap();
    }
    for row in lost {
        let (position, velocity) =
            (Position(saved.positions[row]), Velocity(saved.velocities[row]));
        world.spawn_at(saved.ids[row], (position, velocity, Health(saved.healths[row])));
    }
}

fn snapshot() -> Workload {
    let ((mut world, _), mut saved) = (populated(ENTITIES), Columns::new());
    Workload::new(move |sample| {
        sample.time(|| save(&mut world, &mut saved));
        sample.check(|| saved.ids.len() as u64);
        sample.check(|| saved.checksum());
    })
}

fn restore() -> Workload {
    let ((mut world, ids), mut saved) = (populated(ENTITIES), Columns::new());
    Workload::new(move |sample| {
        save(&mut world, &mut saved);
        advance_all(&mut world);
        replace(&mut world, &mut ids.clone(), replacements().take(REPLACED));
        sample.check(|| world_checksum(&mut world));
        sample.time(|| load(&mut world, &saved));
        sample.check(|| world_checksum(&mut world));
        let view = world.view_mut::<&Position>();
        sample.check(|| sequence(ids.iter().map(|&id| glance(&view.get(id).unwrap().0))));
    })
}
