//! The rows in Throng, through its safe public API.

use throng_ecs::{Entity, Fragment, Selection, World};
use throng_state::Snapshot;

use crate::row::Row;
use crate::scene::{
    self, ENTITIES, EXTRA, PER_KIND, REPLACED, advance, checksum, digest, for_each_kind, glance,
    replacements, sequence, shuffled, steer,
};
use crate::workload::Workload;

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Position([f32; 3]);

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Velocity([f32; 3]);

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Health(f32);

#[derive(Clone, Copy, PartialEq)]
struct Extra(u32);

#[derive(Clone, Copy, PartialEq)]
struct Tag;

struct Kind<const KIND: u32>;

pub fn prepare(row: Row) -> Option<Workload> {
    Some(match row {
        Row::BatchSpawn => spawn(|world| _ = world.spawn_batch((0..ENTITIES).map(unit))),
        Row::SingleSpawn => spawn(|world| (0..ENTITIES).for_each(|at| _ = world.spawn(unit(at)))),
        Row::IterateSmall | Row::IterateLarge => iterate(row, advance_all),
        Row::IterateFragmented => iterate_fragmented(),
        Row::IterateParallel => iterate(row, steer_all),
        Row::AddRemoveFragment => singly(Extra(EXTRA)),
        Row::AddRemoveTag => singly(Tag),
        Row::BulkFragment => in_bulk(Extra(EXTRA)),
        Row::BulkTag => in_bulk(Tag),
        Row::Toggle => there_and_back(
            |world, ids, on| ids.iter().for_each(|&id| world.set_flag::<Tag>(id, on).unwrap()),
            |world| world.query::<()>().flagged::<Tag>().count(),
        ),
        Row::RandomAccess => random_access(),
        Row::Churn => churn(),
        Row::Snapshot => snapshot(),
        Row::Restore => restore(),
    })
}

fn unit(at: u32) -> (Position, Velocity, Health) {
    (Position(scene::position(at)), Velocity(scene::velocity(at)), Health(scene::health(at)))
}

fn populated(count: u32) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let ids = world.spawn_batch((0..count).map(unit)).collect();
    (world, ids)
}

fn world_checksum(world: &World) -> u64 {
    let mut units = world.query::<(&Position, &Velocity, &Health)>();
    checksum(units.iter().map(|(at, velocity, health)| digest(&at.0, &velocity.0, health.0)))
}

fn spawn(fill: fn(&mut World)) -> Workload {
    Workload::new(move |sample| {
        let mut world = World::new();
        sample.time(|| fill(&mut world));
        sample.check(|| world_checksum(&world));
    })
}

fn iterate(row: Row, pass: fn(&World)) -> Workload {
    let (world, _) = populated(row.entities());
    Workload::new(move |sample| {
        sample.time(|| pass(&world));
        sample.check(|| world_checksum(&world));
    })
}

fn advance_all(world: &World) {
    let mut query = world.query::<(&mut Position, &Velocity)>();
    query.iter().for_each(|(position, velocity)| advance(&mut position.0, &velocity.0));
}

fn steer_all(world: &World) {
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

/// Times `change` with `true` and then with `false`.
fn there_and_back(
    change: impl Fn(&mut World, &[Entity], bool) + 'static,
    holders: impl Fn(&World) -> usize + 'static,
) -> Workload {
    let (mut world, ids) = populated(ENTITIES);
    Workload::new(move |sample| {
        for add in [true, false] {
            sample.time(|| change(&mut world, &ids, add));
            sample.check(|| holders(&world) as u64);
            sample.check(|| world_checksum(&world));
        }
    })
}

fn holders<T: PartialEq + Send + Sync + 'static>(value: T) -> impl Fn(&World) -> usize {
    move |world| world.query::<&T>().iter().filter(|&held| *held == value).count()
}

fn singly<T: Copy + PartialEq + Send + Sync + 'static>(value: T) -> Workload {
    let change = move |world: &mut World, ids: &[Entity], add: bool| {
        if add {
            ids.iter().for_each(|&id| world.insert(id, value).unwrap());
        } else {
            ids.iter().for_each(|&id| _ = world.remove::<T>(id).unwrap());
        }
    };
    there_and_back(change, holders(value))
}

fn in_bulk<T: Copy + PartialEq + Send + Sync + 'static>(value: T) -> Workload {
    let change = move |world: &mut World, _: &[Entity], add: bool| {
        let all: Selection = world.query::<&Position>().select();
        if add { world.insert_all(all, value) } else { world.remove_all::<T>(all) }
    };
    there_and_back(change, holders(value))
}

fn random_access() -> Workload {
    let (world, ids) = populated(ENTITIES);
    let ids = shuffled(ids);
    Workload::new(move |sample| {
        let mut sum = 0;
        sample.time(|| {
            let positions = world.lookup::<&Position>();
            sum = checksum(ids.iter().map(|&id| glance(&positions.get(id).unwrap().0)));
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
    let ((mut world, mut ids), mut which) = (populated(ENTITIES), replacements());
    Workload::new(move |sample| {
        sample.time(|| replace(&mut world, &mut ids, which.by_ref().take(ENTITIES as usize)));
        sample.check(|| world_checksum(&world));
    })
}

fn snapshot() -> Workload {
    let ((world, _), mut saved) = (populated(ENTITIES), Snapshot::default());
    Workload::new(move |sample| {
        sample.time(|| saved.capture(&world).unwrap());
        sample.check(|| saved.entities() as u64);
        sample.check(|| {
            let mut copy = World::new();
            saved.restore(&mut copy).unwrap();
            world_checksum(&copy)
        });
    })
}

fn restore() -> Workload {
    let ((mut world, ids), mut saved) = (populated(ENTITIES), Snapshot::default());
    Workload::new(move |sample| {
        saved.capture(&world).unwrap();
        advance_all(&world);
        replace(&mut world, &mut ids.clone(), replacements().take(REPLACED));
        sample.check(|| world_checksum(&world));
        sample.time(|| saved.restore(&mut world).unwrap());
        sample.check(|| world_checksum(&world));
        let positions = world.lookup::<&Position>();
        sample.check(|| sequence(ids.iter().map(|&id| glance(&positions.get(id).unwrap().0))));
    })
}
