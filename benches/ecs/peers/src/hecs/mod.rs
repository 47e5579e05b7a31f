//! The rows in hecs. It has no storage outside archetypes, and no observers, links or resources.

mod library;

use std::ops::Range;

use hecs::{
    CommandBuffer, Component, Entity, EntityBuilder, EntityBuilderClone, Or, PreparedQuery, With,
    World,
};
use library::{Hecs, batch_of, write, write_units};
use rayon::prelude::*;
use throng_ecs_jobs::values::{EXTRA, advance, checksum, glance, heal, steer};
use throng_ecs_jobs::{Entities, Row, Scene, Size, Workload};

use crate::fragments::*;

/// `query_mut` skips the borrow checks, and `for_each` runs one tight loop for each archetype.
pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Hecs>::new(size);
    Some(match row {
        Row::Iterate | Row::IterateSmall => {
            let mut query = PreparedQuery::<(&mut Position, &Velocity)>::new();
            scene().iterate(move |world| {
                query.query_mut(world).for_each(|(at, by)| advance(&mut at.0, &by.0))
            })
        }
        Row::IterateFragmented => {
            let mut query = PreparedQuery::<&mut Health>::new();
            scene().iterate(move |world| query.query_mut(world).for_each(|it| heal(&mut it.0)))
        }
        // hecs has no threads. Its batches are made for handing to rayon.
        Row::IterateParallel => scene().iterate(|world| {
            let query = world.query_mut::<(&mut Position, &Velocity)>();
            let batches: Vec<_> = query.into_iter_batched(4096).collect();
            batches
                .into_par_iter()
                .for_each(|it| it.for_each(|(at, goal)| steer(&mut at.0, &goal.0)));
        }),
        Row::ForLoop => scene().iterate(|world| {
            for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
                advance(&mut position.0, &velocity.0);
            }
        }),
        Row::Filters => scene().repeat(1, |world| {
            let query = world.query_mut::<&mut Health>().with::<&Kind0>().without::<&Kind1>();
            query.into_iter().for_each(|it| heal(&mut it.0));
        }),
        Row::Either => heal_those_with::<Or<&Kind0, &Kind1>>(scene()),
        Row::Optional => {
            let mut query = PreparedQuery::<(&mut Health, Option<&Extra>)>::new();
            scene().with_every(2, |world, id| world.insert_one(id, Extra(EXTRA)).unwrap()).iterate(
                move |world| {
                    query
                        .query_mut(world)
                        .for_each(|(health, extra)| health.0 += extra.map_or(0, |it| it.0) as f32);
                },
            )
        }
        Row::Count => {
            let mut query = PreparedQuery::<With<&Health, &Kind0>>::new();
            scene().count(move |world| query.query_mut(world).len())
        }
        Row::RareNew => scene().with_rare_tag().repeat(1, |world| {
            world
                .query_mut::<&mut Health>()
                .with::<&Tag>()
                .into_iter()
                .for_each(|it| heal(&mut it.0));
        }),
        Row::RareKept => heal_those_with::<&Tag>(scene().with_rare_tag()),
        Row::TenById => {
            scene().write(10, |world, ids| ids.iter().for_each(|&id| heal_one(world, id)))
        }

        // A view finds each archetype's column once, where `World::get` does so on every call.
        Row::RandomAccess => scene().visit(100_000, |world, ids| {
            let view = world.view_mut::<&Position>();
            checksum(ids.iter().map(|&id| glance(&view.get(id).unwrap().0)))
        }),
        Row::Get => scene().get_each(),
        Row::Has => scene().test_each(|world, id| world.satisfies::<&Kind0>(id)),
        Row::GetMut => scene().write_each(heal_one),
        Row::WriteShared => {
            scene().write_each(|world, id| heal(&mut world.get::<&mut Health>(id).unwrap().0))
        }
        Row::GetPair => scene().write(size.batch(), |world, ids| {
            for &pair in ids.as_chunks::<2>().0 {
                let [a, b] = world.query_disjoint_mut::<&mut Health, 2>(pair);
                std::mem::swap(a.unwrap(), b.unwrap());
            }
        }),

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
        Row::Churn => scene().churn(),
        // `spawn_at` despawns the entity that has the id.
        Row::SpawnAt => scene().write_each(|world, id| world.spawn_at(id, unit(0))),
        Row::OthersObserved | Row::OthersLinked => scene().come_and_go(),

        Row::AddRemoveFragment | Row::InsertList => add_remove(scene(), Extra(EXTRA)),
        Row::AddRemoveTag => add_remove(scene(), Tag),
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

/// A tag on every `step`th unit.
pub fn flagged_stand_in(size: Size, step: usize) -> Workload {
    struct Marker;
    let mark = |world: &mut World, id| world.insert_one(id, Marker).unwrap();
    heal_those_with::<&Marker>(Scene::new(size).with_every(step, mark))
}

/// An ordinary component on every unit.
pub fn join_stand_in(size: Size) -> Workload {
    struct Glow(f32);
    let mut query = PreparedQuery::<(&mut Health, &Glow)>::new();
    Scene::<Hecs>::new(size)
        .with_every(1, |world, id| world.insert_one(id, Glow(2.0)).unwrap())
        .iterate(move |world| query.query_mut(world).for_each(|(health, glow)| health.0 += glow.0))
}

fn heal_those_with<Q: hecs::Query + 'static>(scene: Scene<Hecs>) -> Workload {
    let mut query = PreparedQuery::<With<&mut Health, Q>>::new();
    scene.repeat(1, move |world| query.query_mut(world).for_each(|it| heal(&mut it.0)))
}

#[inline]
fn heal_one(world: &mut World, id: Entity) {
    heal(&mut world.query_one_mut::<&mut Health>(id).unwrap().0);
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
    if library::units(world).len() < world.len() {
        return None;
    }
    let ids: Vec<_> = last_first::<Position>(world).collect();
    let (batch, units) = (batch_of::<B>(ids.len()), library::units(world));
    write(&batch, units.get::<&Position>()?.iter().rev().copied());
    write(&batch, units.get::<&Velocity>()?.iter().rev().copied());
    write(&batch, units.get::<&Health>()?.iter().rev().copied());
    Some((ids, batch))
}
