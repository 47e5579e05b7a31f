//! The rows in `bevy_ecs`.
//!
//! Every write bypasses change detection, unless the row is about that. The world is used directly, because commands
//! and schedules only add to the same calls.

mod library;

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::world::CommandQueue;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use library::Bevy;
use throng_ecs_jobs::values::{EXTRA, advance, checksum, glance, heal, steer};
use throng_ecs_jobs::{Row, Scene, Size, Workload};

use crate::fragments::*;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Marker;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Glow(f32);

#[derive(Resource)]
struct Score(u64);

#[derive(Message)]
struct Hit(u32);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Bevy>::new(size);
    Some(match row {
        // A loop over whole columns beats `for_each`, unless they are short.
        Row::Iterate | Row::IterateSmall => {
            let mut scene = scene();
            let mut query = scene.world.query::<(&mut Position, &Velocity)>();
            scene.iterate(move |world| {
                for (mut positions, velocities) in query.contiguous_iter_mut(world).unwrap() {
                    let rows = positions.bypass_change_detection().iter_mut().zip(velocities);
                    rows.for_each(|(at, by)| advance(&mut at.0, &by.0));
                }
            })
        }
        Row::IterateFragmented => heal_those::<()>(scene(), size.entities),
        Row::IterateParallel => {
            ComputeTaskPool::get_or_init(TaskPool::new);
            let mut scene = scene();
            let mut query = scene.world.query::<(&mut Position, &Velocity)>();
            scene.iterate(move |world| {
                query
                    .par_iter_mut(world)
                    .for_each(|(mut at, goal)| steer(&mut at.bypass_change_detection().0, &goal.0));
            })
        }
        Row::ForLoop => scene().iterate(|world| {
            for (mut position, velocity) in
                world.query::<(&mut Position, &Velocity)>().iter_mut(world)
            {
                advance(&mut position.bypass_change_detection().0, &velocity.0);
            }
        }),
        Row::Filters => scene().repeat(1, heal_anew::<(With<Kind0>, Without<Kind1>)>),
        Row::Either => heal_those::<Or<(With<Kind0>, With<Kind1>)>>(scene(), 1),
        Row::Optional => {
            let mut scene =
                scene().with_every(2, |world, id| _ = world.entity_mut(id).insert(Extra(EXTRA)));
            let mut query = scene.world.query::<(&mut Health, Option<&Extra>)>();
            scene.iterate(move |world| {
                query.iter_mut(world).for_each(|(mut health, extra)| {
                    health.bypass_change_detection().0 += extra.map_or(0, |it| it.0) as f32;
                });
            })
        }
        Row::Count => {
            let mut scene = scene();
            let mut query = scene.world.query_filtered::<&Health, With<Kind0>>();
            scene.count(move |world| query.iter(world).len())
        }
        Row::RareNew => scene().with_rare_tag().repeat(1, heal_anew::<With<Tag>>),
        Row::RareKept => heal_those::<With<Tag>>(scene().with_rare_tag(), 1),
        Row::FlaggedFew => heal_those::<With<Marker>>(scene().with_every(1_000, mark), 1),
        Row::FlaggedHalf => heal_those::<With<Marker>>(scene().with_every(2, mark), 1),
        Row::SideJoin => {
            let mut scene =
                scene().with_every(1, |world, id| _ = world.entity_mut(id).insert(Glow(2.0)));
            let mut query = scene.world.query::<(&mut Health, &Glow)>();
            scene.iterate(move |world| {
                query
                    .iter_mut(world)
                    .for_each(|(mut health, glow)| health.bypass_change_detection().0 += glow.0);
            })
        }
        Row::TenById => {
            let mut scene = scene();
            let mut state = scene.world.query::<&mut Health>();
            scene.write(10, move |world, ids| {
                let mut query = state.query_mut(world);
                ids.iter().for_each(|&id| heal_quietly(query.get_mut(id).unwrap()));
            })
        }

        // A query keeps the component's id, which `World::get` looks up on every call.
        Row::RandomAccess => {
            let mut scene = scene();
            let mut state = scene.world.query::<&Position>();
            scene.visit(100_000, move |world, ids| {
                let query = state.query(world);
                checksum(ids.iter().map(|&id| glance(&query.get(id).unwrap().0)))
            })
        }
        Row::Get => scene().get_each(),
        Row::Has => scene().test_each(|world, id| world.entity(id).contains::<Kind0>()),
        Row::GetMut => scene().write_each(|world, id| heal_quietly(world.get_mut(id).unwrap())),
        Row::GetPair => scene().write(size.batch(), |world, ids| {
            for &pair in ids.as_chunks::<2>().0 {
                let [mut a, mut b] =
                    world.entity_mut(pair).map(|it| it.into_mut::<Health>().unwrap());
                std::mem::swap(a.bypass_change_detection(), b.bypass_change_detection());
            }
        }),
        Row::Resource => {
            let mut scene = scene();
            scene.world.insert_resource(Score(0));
            scene.visit(100, |world, ids| {
                ids.iter().for_each(|_| {
                    std::hint::black_box(&mut *world)
                        .resource_mut::<Score>()
                        .bypass_change_detection()
                        .0 += 1
                });
                world.resource::<Score>().0
            })
        }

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

        Row::SetParent => scene().link_unlink(),
        Row::Children => scene().visit_children(),
        Row::DespawnFamilies => scene().despawn_families(),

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

        Row::Snapshot if size.archetypes == 1 => scene().snapshot(scene()),
        Row::Restore if size.archetypes == 1 => scene().restore(),
        _ => return None,
    })
}

#[inline]
fn heal_quietly(mut health: Mut<Health>) {
    heal(&mut health.bypass_change_detection().0);
}

fn heal_those<F: QueryFilter + 'static>(mut scene: Scene<Bevy>, operations: u32) -> Workload {
    let mut query = scene.world.query_filtered::<&mut Health, F>();
    scene.repeat(operations, move |world| query.iter_mut(world).for_each(heal_quietly))
}

fn heal_anew<F: QueryFilter>(world: &mut World) {
    world.query_filtered::<&mut Health, F>().iter_mut(world).for_each(heal_quietly);
}

#[inline]
fn mark(world: &mut World, id: Entity) {
    world.entity_mut(id).insert(Marker);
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
