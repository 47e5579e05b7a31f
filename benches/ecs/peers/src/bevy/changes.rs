//! The rows that change the shape of the world, and those that run processors, in `bevy_ecs`.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::world::CommandQueue;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use throng_ecs_jobs::values::{EXTRA, GOAL, checksum, steer};
use throng_ecs_jobs::{OneToMany, Parenthood, Row, Scene, Size, Workload};

use super::library::Bevy;
use super::{Marker, heal_quietly, mark};
use crate::fragments::*;

#[derive(Message)]
struct Hit(u32);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Bevy>::new(size);
    Some(match row {
        Row::BatchSpawn => scene().spawn(|world, indices| _ = world.spawn_batch(indices.map(unit))),
        Row::SingleSpawn => scene().spawn_singly(),
        Row::BuilderSpawn => scene().spawn(|world, indices| {
            for (position, velocity, health) in indices.map(unit) {
                world.spawn(position).insert(velocity).insert(health);
            }
        }),
        // Bevy's templates are bundles that are cloned.
        Row::TemplateSpawn => {
            let template = unit(size.entities);
            scene().spawn(move |world, indices| indices.for_each(|_| _ = world.spawn(template)))
        }
        Row::Despawn | Row::DespawnList => scene().despawn_singly(),
        Row::DespawnTagged => scene().despawn_tagged(World::despawn_all::<With<Tag>>),
        Row::Clear => scene().clear(World::despawn_all::<With<Position>>),
        Row::Churn => scene().churn(),
        Row::OthersObserved => observed::<Extra>(scene()),
        Row::OthersLinked => scene().with_one_link().come_and_go(),
        Row::Observed => observed::<Health>(scene()),

        Row::AddRemoveFragment => add_remove(scene(), Extra(EXTRA)),
        Row::AddRemoveTag => add_remove(scene(), Tag),
        Row::InsertList => scene().there_and_back(
            |world, ids, add| match add {
                true => world.insert_batch(ids.iter().map(|&id| (id, Extra(EXTRA)))),
                false => ids.iter().for_each(|&id| _ = world.entity_mut(id).remove::<Extra>()),
            },
            |_| 0,
        ),
        Row::AddRemoveBundle => add_remove(scene(), (Extra(EXTRA), Tag)),
        Row::Exchange => scene()
            .with_batch(|world, id| _ = world.entity_mut(id).insert(Extra(EXTRA)))
            .add_remove(
                |world, id| _ = world.entity_mut(id).remove::<Extra>().insert(Tag),
                |world, id| _ = world.entity_mut(id).remove::<Tag>().insert(Extra(EXTRA)),
            ),
        Row::BulkFragment => {
            scene().bulk(|world| add_to_all(world, Extra(EXTRA)), remove_from_all::<Extra>)
        }
        Row::BulkTag => scene().bulk(|world| add_to_all(world, Tag), remove_from_all::<Tag>),
        Row::Toggle => scene().there_and_back(
            |world, ids, on| match on {
                true => ids.iter().for_each(|&id| mark(world, id)),
                false => ids.iter().for_each(|&id| _ = world.entity_mut(id).remove::<Marker>()),
            },
            |world| world.query::<&Marker>().iter(world).count(),
        ),
        Row::Overwrite => {
            scene().write_each(|world, id| _ = world.entity_mut(id).insert(Health(1.0)))
        }
        Row::OverwriteObserved => {
            let mut scene = scene();
            let counter = scene.counter.clone();
            scene.world.add_observer(move |_: On<Discard<Health>>| counter.add(1));
            scene.write_each(|world, id| _ = world.entity_mut(id).insert(Health(1.0)))
        }
        Row::DeferredSpawn => {
            let mut queue = CommandQueue::default();
            scene().spawn(move |world, indices| {
                let mut commands = Commands::new(&mut queue, world);
                indices.for_each(|index| _ = commands.spawn(unit(index)));
                queue.apply(world);
            })
        }
        Row::DeferredDespawn => {
            let mut queue = CommandQueue::default();
            scene().despawn(move |world, ids| {
                let mut commands = Commands::new(&mut queue, world);
                ids.iter().for_each(|&id| commands.entity(id).despawn());
                queue.apply(world);
            })
        }
        Row::DeferredAddRemove => {
            let mut queue = CommandQueue::default();
            let change = move |world: &mut World, ids: &[Entity], add| {
                let mut commands = Commands::new(&mut queue, world);
                match add {
                    true => ids.iter().for_each(|&id| _ = commands.entity(id).insert(Extra(EXTRA))),
                    false => ids.iter().for_each(|&id| _ = commands.entity(id).remove::<Extra>()),
                }
                queue.apply(world);
            };
            scene().there_and_back(change, |_| 0)
        }

        Row::SetParent => scene().link_unlink::<Parenthood>(),
        Row::Children => scene().visit_sources::<Parenthood>(),
        Row::DespawnFamilies => scene().despawn_targets::<Parenthood>(),
        Row::Link => scene().link_unlink::<OneToMany>(),
        Row::DespawnTargets => scene().despawn_targets::<OneToMany>(),

        Row::Events => {
            let mut scene = scene();
            scene.world.init_resource::<Messages<Hit>>();
            let mut cursor = scene.world.resource::<Messages<Hit>>().get_cursor();
            scene.visit(size.batch(), move |world, ids| {
                let mut hits = world.resource_mut::<Messages<Hit>>();
                let hits = hits.bypass_change_detection();
                (0..ids.len() as u32).for_each(|damage| _ = hits.write(Hit(damage)));
                hits.update();
                checksum(cursor.read(hits).map(|hit| hit.0.into()))
            })
        }
        Row::Processors => {
            let mut schedule = Schedule::default();
            schedule.set_executor(SingleThreadedExecutor::new());
            for _ in 0..50 {
                schedule.add_systems(|mut query: Query<&mut Health, With<Tag>>| {
                    query.iter_mut().for_each(heal_quietly)
                });
            }
            scene().with_rare_tag().repeat(1, move |world| schedule.run(world))
        }
        Row::SideBySide => {
            ComputeTaskPool::get_or_init(TaskPool::new);
            let mut schedule = Schedule::default();
            schedule.add_systems((
                |mut all: Query<&mut Position>| {
                    all.iter_mut()
                        .for_each(|mut it| steer(&mut it.bypass_change_detection().0, &GOAL))
                },
                |mut all: Query<&mut Velocity>| {
                    all.iter_mut()
                        .for_each(|mut it| steer(&mut it.bypass_change_detection().0, &GOAL))
                },
            ));
            scene().repeat(1, move |world| schedule.run(world))
        }

        Row::Snapshot if size.archetypes == 1 => scene().snapshot(scene()),
        Row::Restore if size.archetypes == 1 => scene().restore(),
        _ => return None,
    })
}

fn observed<T: Component>(mut scene: Scene<Bevy>) -> Workload {
    let (added, removed) = (scene.counter.clone(), scene.counter.clone());
    scene.world.add_observer(move |_: On<Add<T>>| added.add(1));
    scene.world.add_observer(move |_: On<Remove<T>>| removed.add(1));
    scene.come_and_go()
}

fn add_remove<T: Bundle + Copy>(scene: Scene<Bevy>, value: T) -> Workload {
    scene.add_remove(
        move |world, id| _ = world.entity_mut(id).insert(value),
        |world, id| _ = world.entity_mut(id).remove::<T>(),
    )
}

/// `insert_batch` finds the two tables once.
fn add_to_all<T: Component + Copy>(world: &mut World, value: T) {
    let ids = last_first(world);
    world.insert_batch(ids.into_iter().map(|id| (id, value)));
}

/// There is no batch removal.
fn remove_from_all<T: Component>(world: &mut World) {
    last_first(world).into_iter().for_each(|id| _ = world.entity_mut(id).remove::<T>());
}

/// The units. In this order, moving one leaves no gap to fill.
fn last_first(world: &World) -> Vec<Entity> {
    let (position, mut ids) = (world.component_id::<Position>().unwrap(), Vec::new());
    let tables =
        world.storages().tables.iter().filter(|it| !it.is_empty() && it.has_column(position));
    tables.for_each(|table| ids.extend(table.entities().iter().rev()));
    ids
}
