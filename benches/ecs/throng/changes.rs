//! The rows that change the shape of the world, and those that run processors, in Throng.

use throng_ecs::{
    Builder, Commands, Encode, Entity, Event, Events, Observer, Processor, Template, World,
};
use throng_ecs_jobs::values::{EXTRA, GOAL, checksum, heal, sort_key, steer};
use throng_ecs_jobs::{Counter, ManyToMany, OneToMany, Parenthood, Row, Scene, Size, Workload};
use throng_sim::{Runner, Stage};

use crate::library::*;

#[derive(Encode, Event)]
#[channel(sim)]
struct Hit(u32);

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Throng>::new(size);
    Some(match row {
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
        Row::Clear => scene().clear(World::clear),
        Row::Take => scene().transfer(|from, id, to| from.take(id).unwrap().spawn(to)),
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
        Row::AddRemoveBundle => scene().add_remove(
            |world, id| world.insert_bundle(id, (Extra(EXTRA), Tag)).unwrap(),
            |world, id| _ = world.remove_bundle::<(Extra, Tag)>(id).unwrap(),
        ),
        Row::Exchange => scene().with_batch(add_extra).add_remove(
            |world, id| _ = world.exchange::<(Extra,), _>(id, (Tag,)).unwrap(),
            |world, id| _ = world.exchange::<(Tag,), _>(id, (Extra(EXTRA),)).unwrap(),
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
        Row::OverwriteObserved => {
            let mut scene = scene();
            scene.world.on_replace::<Health>(counting(&scene.counter));
            scene.write_each(|world, id| world.insert(id, Health(1.0)).unwrap())
        }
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

        Row::SetParent => scene().link_unlink::<Parenthood>(),
        Row::Children => scene().visit_sources::<Parenthood>(),
        Row::DespawnFamilies => scene().despawn_targets::<Parenthood>(),
        Row::Link => scene().link_unlink::<OneToMany>(),
        Row::LinkMany => scene().link_unlink::<ManyToMany>(),
        Row::DespawnTargets => scene().despawn_targets::<OneToMany>(),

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
        Row::SideBySide => {
            let positions = Processor::new("positions", |world, _| {
                world.query::<&mut Position>().iter().for_each(|it| steer(&mut it.0, &GOAL));
            });
            let velocities = Processor::new("velocities", |world, _| {
                world.query::<&mut Velocity>().iter().for_each(|it| steer(&mut it.0, &GOAL));
            });
            tick(scene(), [positions.writes::<Position>(), velocities.writes::<Velocity>()])
        }
        Row::Sort => {
            let mut round = 0;
            scene().workload(size.entities, move |Scene { world, .. }, sample| {
                sample.repeat(|| {
                    round += 1;
                    world.sort_rows(|health: &Health| sort_key(health.0, round));
                });
                sample.require(|| {
                    world
                        .query::<&Health>()
                        .chunks()
                        .all(|chunk| chunk.slices().is_sorted_by_key(|it| sort_key(it.0, round)))
                });
            })
        }

        _ => return None,
    })
}

fn counting(counter: &Counter) -> Observer {
    let counter = counter.clone();
    Observer::new(move |_, entities, _| counter.add(entities.len()))
}

fn observed<T: Send + Sync + 'static>(mut scene: Scene<Throng>) -> Workload {
    scene.world.on_add::<T>(counting(&scene.counter));
    scene.world.on_remove::<T>(counting(&scene.counter));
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
