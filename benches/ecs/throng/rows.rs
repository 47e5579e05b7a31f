//! The rows in Throng, through its safe public API.

use std::hint::black_box;

use throng_ecs::{
    Builder, Commands, Encode, Entity, Event, Events, Observer, Processor, Template, World,
};
use throng_ecs_jobs::values::{EXTRA, advance, checksum, glance, heal, sort_key, steer};
use throng_ecs_jobs::{Row, Scene, Size, Snapshots, Workload};
use throng_sim::{Runner, Stage};

use crate::library::*;
use crate::{growth, state};

struct Score(u64);

#[derive(Encode, Event)]
#[channel(sim)]
struct Hit(u32);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Throng>::new(size);
    Some(match row {
        Row::Iterate | Row::IterateSmall => scene().iterate(Throng::advance_all),
        Row::IterateFragmented => scene().iterate(|world| {
            world.query::<&mut Health>().iter().for_each(|it| heal(&mut it.0));
        }),
        Row::IterateParallel => scene().iterate(|world| {
            world.query::<(&mut Position, &Velocity)>().par_for_each(|chunk| {
                chunk.into_iter().for_each(|(at, goal)| steer(&mut at.0, &goal.0));
            });
        }),
        Row::ForLoop => scene().iterate(|world| {
            for (position, velocity) in &mut world.query::<(&mut Position, &Velocity)>() {
                advance(&mut position.0, &velocity.0);
            }
        }),
        Row::Filters => scene().repeat(1, |world| {
            let mut query = world.query::<&mut Health>().with::<Kind0>().without::<Kind1>();
            query.iter().for_each(|it| heal(&mut it.0));
        }),
        Row::Either => scene().repeat(1, |world| {
            world
                .query::<&mut Health>()
                .with_any::<(Kind0, Kind1)>()
                .iter()
                .for_each(|it| heal(&mut it.0));
        }),
        Row::Optional => scene()
            .with_every(2, |world, id| world.insert(id, Extra(EXTRA)).unwrap())
            .iterate(|world| {
                let mut query = world.query::<(&mut Health, Option<&Extra>)>();
                query
                    .iter()
                    .for_each(|(health, extra)| health.0 += extra.map_or(0, |it| it.0) as f32);
            }),
        Row::Count => scene().count(|world| world.query::<&Health>().with::<Kind0>().count()),
        Row::RareNew | Row::RareKept => scene().with_rare_tag().repeat(1, |world| {
            world.query::<&mut Health>().with::<Tag>().iter().for_each(|it| heal(&mut it.0));
        }),
        Row::FlaggedFew => flagged(scene(), 1_000),
        Row::FlaggedHalf => flagged(scene(), 2),
        Row::SideJoin => scene()
            .with_every(1, |world, id| world.insert(id, Glow(2.0)).unwrap())
            .iterate(|world| {
                let glows = world.side::<Glow>().unwrap();
                let mut query = world.query::<(Entity, &mut Health)>();
                query.iter().for_each(|(id, health)| health.0 += glows.get(id).unwrap().0);
            }),
        Row::TenById => {
            scene().write(10, |world, ids| ids.iter().for_each(|&id| heal_one(world, id)))
        }
        Row::OnlyTen => scene().write(10, |world, ids| {
            world.query::<&mut Health>().only(ids).iter().for_each(|it| heal(&mut it.0));
        }),

        Row::RandomAccess => scene().visit(100_000, |world, ids| {
            let positions = world.lookup::<&Position>();
            checksum(ids.iter().map(|&id| glance(&positions.get(id).unwrap().0)))
        }),
        Row::Get => scene().get_each(),
        Row::Has => scene().test_each(|world, id| world.has::<Kind0>(id)),
        Row::GetMut => scene().write_each(heal_one),
        Row::WriteShared => scene().write_each(|world, id| {
            heal(&mut world.lookup::<&mut Health>().get_mut(id).unwrap().0);
        }),
        Row::GetPair => scene().write(size.batch(), |world, ids| {
            for &[a, b] in ids.as_chunks::<2>().0 {
                let first = *world.get_mut::<Health>(a).unwrap();
                let second = std::mem::replace(world.get_mut(b).unwrap(), first);
                *world.get_mut(a).unwrap() = second;
            }
        }),
        Row::Resource => {
            let mut scene = scene();
            scene.world.insert_resource(Score(0));
            scene.visit(100, |world, ids| {
                ids.iter().for_each(|_| black_box(&mut *world).resource_mut::<Score>().0 += 1);
                world.resource::<Score>().0
            })
        }

        Row::BatchSpawn => scene().spawn(|world, indices| _ = world.spawn_batch(indices.map(unit))),
        Row::SingleSpawn => scene().spawn_singly(),
        Row::BuilderSpawn => {
            let mut builder = Builder::new();
            scene().spawn(move |world, indices| {
                for (position, velocity, health) in indices.map(unit) {
                    builder.with(position).with(velocity).with(health).spawn(world);
                }
            })
        }
        Row::TemplateSpawn => {
            let ((position, velocity, health), mut template) =
                (unit(size.entities), Template::new());
            template.with(position).with(velocity).with(health);
            scene().spawn(move |world, indices| {
                indices.for_each(|_| _ = template.spawn(world, [()]).unwrap())
            })
        }
        Row::Despawn => scene().despawn_singly(),
        Row::DespawnList => scene().despawn(|world, ids| world.despawn_batch(ids).unwrap()),
        Row::DespawnTagged => {
            scene().despawn_tagged(|world| world.despawn_all(world.query::<&Tag>().select()))
        }
        Row::Churn => scene().churn(),
        Row::SpawnAt => scene().write_each(|world, id| {
            world.despawn(id).unwrap();
            world.spawn_at(id, unit(0)).unwrap();
        }),
        Row::OthersObserved => observed::<Extra>(scene()),
        Row::OthersLinked => scene().with_one_link().come_and_go(),
        Row::Observed => observed::<Health>(scene()),

        Row::AddRemoveFragment => add_remove(scene(), Extra(EXTRA)),
        Row::AddRemoveTag => add_remove(scene(), Tag),
        Row::InsertList => scene().there_and_back(
            |world, ids, add| match add {
                true => world.insert_batch(ids.iter().map(|&id| (id, Extra(EXTRA)))).unwrap(),
                false => ids.iter().for_each(|&id| _ = world.remove::<Extra>(id).unwrap()),
            },
            |_| 0,
        ),
        Row::BulkFragment => {
            scene().bulk(|world| add_to_all(world, Extra(EXTRA)), remove_from_all::<Extra>)
        }
        Row::BulkTag => scene().bulk(|world| add_to_all(world, Tag), remove_from_all::<Tag>),
        Row::Toggle => scene().there_and_back(
            |world, ids, on| ids.iter().for_each(|&id| world.set_flag::<Marker>(id, on).unwrap()),
            |world| world.query::<()>().flagged::<Marker>().count(),
        ),
        Row::Overwrite => scene().write_each(|world, id| world.insert(id, Health(1.0)).unwrap()),
        Row::DeferredSpawn => {
            let mut commands = Commands::new();
            scene().spawn(move |world, indices| {
                indices.for_each(|index| _ = commands.spawn(unit(index)));
                commands.apply(world);
            })
        }
        Row::DeferredDespawn => {
            let mut commands = Commands::new();
            scene().despawn(move |world, ids| {
                ids.iter().for_each(|&id| commands.despawn(id));
                commands.apply(world);
            })
        }
        Row::DeferredAddRemove => {
            let mut commands = Commands::new();
            let change = move |world: &mut World, ids: &[Entity], add| {
                match add {
                    true => ids.iter().for_each(|&id| commands.insert(id, Extra(EXTRA))),
                    false => ids.iter().for_each(|&id| commands.remove::<Extra>(id)),
                }
                commands.apply(world);
            };
            scene().there_and_back(change, |_| 0)
        }

        Row::SetParent => scene().link_unlink(),
        Row::Children => scene().visit_children(),
        Row::DespawnFamilies => scene().despawn_families(),

        Row::Events => {
            let mut scene = scene();
            scene.world.insert_resource(Events::<Hit>::default());
            scene.visit(size.batch(), |world, ids| {
                let mut hits = world.resource_mut::<Events<Hit>>();
                (0..ids.len() as u32).for_each(|damage| hits.send(Hit(damage)));
                drop(hits);
                world.deliver_events(1);
                checksum(world.resource::<Events<Hit>>().read().iter().map(|hit| hit.0.into()))
            })
        }
        Row::Processors => {
            let processor = |number| {
                Processor::new(format!("heal {number}").leak(), |world, _| {
                    world
                        .query::<&mut Health>()
                        .with::<Tag>()
                        .iter()
                        .for_each(|it| heal(&mut it.0));
                })
            };
            tick(scene().with_rare_tag(), (0..50).map(processor))
        }
        Row::Sort => {
            let mut round = 0;
            scene().iterate(move |world| {
                round += 1;
                world.sort_rows(|health: &Health| sort_key(health.0, round));
            })
        }

        _ if row.is_growth() => return growth::prepare(row, size),
        _ => return state::prepare(row, size),
    })
}

fn flagged(scene: Scene<Throng>, step: usize) -> Workload {
    scene.with_every(step, |world, id| world.set_flag::<Marker>(id, true).unwrap()).repeat(
        1,
        |world| {
            world.query::<&mut Health>().flagged::<Marker>().iter().for_each(|it| heal(&mut it.0));
        },
    )
}

fn observed<T: Send + Sync + 'static>(mut scene: Scene<Throng>) -> Workload {
    let [on_add, on_remove] = [(); 2].map(|()| {
        let counter = scene.counter.clone();
        Observer::new(move |_, entities, _| counter.add(entities.len()))
    });
    scene.world.on_add::<T>(on_add);
    scene.world.on_remove::<T>(on_remove);
    scene.come_and_go()
}

fn add_remove<T: Copy + Send + Sync + 'static>(scene: Scene<Throng>, value: T) -> Workload {
    scene.add_remove(
        move |world, id| world.insert(id, value).unwrap(),
        |world, id| _ = world.remove::<T>(id).unwrap(),
    )
}

fn add_to_all<T: Copy + Send + Sync + 'static>(world: &mut World, value: T) {
    world.insert_all(world.query::<&Position>().select(), value);
}

fn remove_from_all<T: Send + Sync + 'static>(world: &mut World) {
    world.remove_all::<T>(world.query::<&T>().select());
}

/// Repeats a tick with no hash. The runner gives the world back for the check.
fn tick(mut scene: Scene<Throng>, processors: impl IntoIterator<Item = Processor>) -> Workload {
    let mut runner = Runner::without_hash(std::mem::take(&mut scene.world), 60);
    processors.into_iter().for_each(|it| runner.schedule_mut().push(Stage::Move, it).unwrap());
    std::mem::swap(runner.world_mut(), &mut scene.world);
    scene.workload(1, move |scene, sample| {
        std::mem::swap(runner.world_mut(), &mut scene.world);
        sample.repeat(|| _ = runner.step(&mut ()).unwrap());
        std::mem::swap(runner.world_mut(), &mut scene.world);
    })
}
