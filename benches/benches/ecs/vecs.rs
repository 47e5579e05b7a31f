//! The baseline: the same bytes in plain vectors.

use rayon::prelude::*;

use crate::columns::Columns;
use crate::row::Row;
use crate::scene::{self, ENTITIES, REPLACED, advance, glance, replacements, sequence, steer};
use crate::workload::Workload;

pub fn prepare(row: Row) -> Option<Workload> {
    Some(match row {
        Row::BatchSpawn => spawn(),
        Row::IterateSmall | Row::IterateLarge => iterate(row, |positions, velocities| {
            positions.iter_mut().zip(velocities).for_each(|(at, velocity)| advance(at, velocity));
        }),
        Row::IterateParallel => iterate(row, |positions, velocities| {
            positions.par_iter_mut().zip(velocities).for_each(|(at, goal)| steer(at, goal));
        }),
        Row::Snapshot => snapshot(),
        Row::Restore => restore(),
        _ => return None,
    })
}

fn fill(world: &mut Columns<u64>, count: u32) {
    world.positions.extend((0..count).map(scene::position));
    world.velocities.extend((0..count).map(scene::velocity));
    world.healths.extend((0..count).map(scene::health));
}

fn populated(count: u32) -> Columns<u64> {
    let mut world = Columns::new();
    world.ids.extend(0..u64::from(count));
    fill(&mut world, count);
    world
}

fn copy(from: &Columns<u64>, to: &mut Columns<u64>) {
    to.ids.clone_from(&from.ids);
    to.positions.clone_from(&from.positions);
    to.velocities.clone_from(&from.velocities);
    to.healths.clone_from(&from.healths);
}

fn spawn() -> Workload {
    Workload::new(|sample| {
        let mut world = Columns::new();
        sample.time(|| fill(&mut world, ENTITIES));
        sample.check(|| world.checksum());
    })
}

fn iterate(row: Row, pass: fn(&mut [[f32; 3]], &[[f32; 3]])) -> Workload {
    let mut world = populated(row.entities());
    Workload::new(move |sample| {
        sample.time(|| pass(&mut world.positions, &world.velocities));
        sample.check(|| world.checksum());
    })
}

fn snapshot() -> Workload {
    let (world, mut saved) = (populated(ENTITIES), Columns::new());
    Workload::new(move |sample| {
        sample.time(|| copy(&world, &mut saved));
        sample.check(|| saved.ids.len() as u64);
        sample.check(|| saved.checksum());
    })
}

fn restore() -> Workload {
    let (mut world, mut saved) = (populated(ENTITIES), Columns::new());
    Workload::new(move |sample| {
        copy(&world, &mut saved);
        world.positions.iter_mut().zip(&world.velocities).for_each(|(at, by)| advance(at, by));
        for (place, index) in replacements().take(REPLACED) {
            world.ids[place] = index.into();
            world.positions[place] = scene::position(index);
            world.velocities[place] = scene::velocity(index);
            world.healths[place] = scene::health(index);
        }
        sample.check(|| world.checksum());
        sample.time(|| copy(&saved, &mut world));
        sample.check(|| world.checksum());
        sample.check(|| sequence(world.positions.iter().map(glance)));
    })
}
