//! The rows that change the shape of the world, and those that run processors, in hecs.

use std::ops::Range;

use hecs::{CommandBuffer, Component, Entity, EntityBuilder, EntityBuilderClone, World};
use throng_ecs_jobs::values::EXTRA;
use throng_ecs_jobs::{Entities, Row, Scene, Size, Workload};

use super::library::{Hecs, batch_of, units, write, write_units};
use crate::fragments::*;

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Hecs>::new(size);
    Some(match row {
        Row::BatchSpawn => scene().spawn(spawn_batch),
        Row::SingleSpawn => scene().spawn_singly(),
        Row::BuilderSpawn => {
            let mut builder = EntityBuilder::new();
            scene().spawn(move |world, indices| {
                for (position, velocity, health) in indices.map(unit) {
                    world.spawn(builder.add(position).add(velocity).add(health).build());
                }
            })
        }
        Row::TemplateSpawn => {
            let mut builder = EntityBuilderClone::new();
            builder.add_bundle(unit(size.entities));
            let template = builder.build();
            scene().spawn(move |world, indices| indices.for_each(|_| _ = world.spawn(&template)))
        }
        Row::Despawn | Row::DespawnList => scene().despawn_singly(),
        Row::DespawnTagged => scene().despawn_tagged(|world| {
            last_first::<Tag>(world).for_each(|id| Hecs::despawn(world, id));
        }),
        Row::Clear => scene()
            .clear(|world| last_first::<Position>(world).for_each(|id| Hecs::despawn(world, id))),
        Row::Take => scene().transfer(|from, id, to| to.spawn(from.take(id).unwrap())),
        Row::Churn => scene().churn(),
        // `spawn_at` despawns the entity that has the id.
        Row::SpawnAt => scene().write_each(|world, id| world.spawn_at(id, unit(0))),
        Row::OthersObserved | Row::OthersLinked => scene().come_and_go(),

        Row::AddRemoveFragment | Row::InsertList => add_remove(scene(), Extra(EXTRA)),
        Row::AddRemoveTag => add_remove(scene(), Tag),
        Row::AddRemoveBundle => scene().add_remove(
            |world, id| world.insert(id, (Extra(EXTRA), Tag)).unwrap(),
            |world, id| _ = world.remove::<(Extra, Tag)>(id).unwrap(),
        ),
        Row::Exchange => {
            scene().with_batch(|world, id| world.insert_one(id, Extra(EXTRA)).unwrap()).add_remove(
                |world, id| _ = world.exchange_one::<Extra, _>(id, Tag).unwrap(),
                |world, id| _ = world.exchange_one::<Tag, _>(id, Extra(EXTRA)).unwrap(),
            )
        }
        Row::BulkFragment => {
            scene().bulk(|world| add_to_all(world, Extra(EXTRA)), remove_from_all::<Extra>)
        }
        Row::BulkTag => scene().bulk(|world| add_to_all(world, Tag), remove_from_all::<Tag>),
        Row::Overwrite => {
            scene().write_each(|world, id| world.insert_one(id, Health(1.0)).unwrap())
        }
        Row::DeferredSpawn => {
            let mut commands = CommandBuffer::new();
            scene().spawn(move |world, indices| {
                indices.for_each(|index| commands.spawn(unit(index)));
                commands.run_on(world);
            })
        }
        Row::DeferredDespawn => {
            let mut commands = CommandBuffer::new();
            scene().despawn(move |world, ids| {
                ids.iter().for_each(|&id| commands.despawn(id));
                commands.run_on(world);
            })
        }
        Row::DeferredAddRemove => {
            let mut commands = CommandBuffer::new();
            let change = move |world: &mut World, ids: &[Entity], add| {
                match add {
                    true => ids.iter().for_each(|&id| commands.insert_one(id, Extra(EXTRA))),
                    false => ids.iter().for_each(|&id| commands.remove_one::<Extra>(id)),
                }
                commands.run_on(world);
            };
            scene().there_and_back(change, |_| 0)
        }

        Row::Snapshot if size.archetypes == 1 => scene().snapshot(scene()),
        Row::Restore if size.archetypes == 1 => scene().restore(),
        _ => return None,
    })
}

pub fn clear_stand_in(size: Size) -> Workload {
    Scene::<Hecs>::new(size).clear(World::clear)
}

/// A column batch is filled column by column, but has to be allocated.
fn spawn_batch(world: &mut World, indices: Range<u32>) {
    if indices.len() < 1_000 {
        world.spawn_batch(indices.map(unit));
    } else {
        let batch = batch_of::<Unit>(indices.len());
        write_units(&batch, indices);
        world.spawn_column_batch(batch.build().unwrap());
    }
}

fn add_remove<T: Component + Copy>(scene: Scene<Hecs>, value: T) -> Workload {
    scene.add_remove(
        move |world, id| world.insert_one(id, value).unwrap(),
        |world, id| _ = world.remove_one::<T>(id).unwrap(),
    )
}

/// The entities with a `T`. In this order, moving one leaves no gap to fill.
fn last_first<T: Component>(world: &mut World) -> impl Iterator<Item = Entity> + use<T> {
    let mut ids = Vec::new();
    world.query_mut::<Entity>().with::<&T>().into_iter().for_each(|id| ids.push(id));
    ids.into_iter().rev()
}

/// hecs has no bulk insert. A column batch can replace living entities, which beats moving them one at a time, but it
/// must name every component. So it serves only a world of one archetype.
fn add_to_all<T: Component + Copy>(world: &mut World, value: T) {
    if let Some((ids, batch)) = copy_sole_archetype::<(Position, Velocity, Health, T)>(world) {
        write(&batch, ids.iter().map(|_| value));
        world.spawn_column_batch_at(&ids, batch.build().unwrap());
    } else {
        last_first::<Position>(world).for_each(|id| world.insert_one(id, value).unwrap());
    }
}

fn remove_from_all<T: Component>(world: &mut World) {
    if let Some((ids, batch)) = copy_sole_archetype::<Unit>(world) {
        world.spawn_column_batch_at(&ids, batch.build().unwrap());
    } else {
        last_first::<T>(world).for_each(|id| _ = world.remove_one::<T>(id).unwrap());
    }
}

fn copy_sole_archetype<B: hecs::Bundle>(
    world: &mut World,
) -> Option<(Vec<Entity>, hecs::ColumnBatchBuilder)> {
    if units(world).len() < world.len() {
        return None;
    }
    let ids: Vec<_> = last_first::<Position>(world).collect();
    let (batch, units) = (batch_of::<B>(ids.len()), units(world));
    write(&batch, units.get::<&Position>()?.iter().rev().copied());
    write(&batch, units.get::<&Velocity>()?.iter().rev().copied());
    write(&batch, units.get::<&Health>()?.iter().rev().copied());
    Some((ids, batch))
}
