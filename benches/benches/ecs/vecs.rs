//! The baseline: the same bytes in plain vectors.

use rayon::prelude::*;

use crate::columns::Columns;
use crate::row::Row;
use crate::scene::{self, ENTITIES, advance, steer};
use crate::shared::{Saved, UnitWorld, iterate, restore, snapshot, spawn};
use crate::workload::Workload;

type World = Columns<u64>;

pub fn prepare(row: Row) -> Option<Workload> {
    Some(match row {
        Row::BatchSpawn => spawn(|world| fill(world, ENTITIES)),
        Row::IterateSmall | Row::IterateLarge => iterate(row, World::advance_all),
        Row::IterateParallel => iterate(row, |World { positions, velocities, .. }| {
            positions.par_iter_mut().zip(&*velocities).for_each(|(at, goal)| steer(at, goal));
        }),
        Row::Snapshot => snapshot::<World>(),
        Row::Restore => restore::<World>(),
        _ => return None,
    })
}

impl UnitWorld for World {
    /// The row.
    type Id = usize;
    type Saved = Self;

    fn populated(count: u32) -> (Self, Vec<usize>) {
        let mut world = Self { ids: (0..u64::from(count)).collect(), ..Self::default() };
        fill(&mut world, count);
        (world, (0..count as usize).collect())
    }

    fn checksum(&mut self) -> u64 {
        Saved::checksum(self)
    }

    fn position(&self, row: usize) -> [f32; 3] {
        self.positions[row]
    }

    fn advance_all(&mut self) {
        self.positions.iter_mut().zip(&self.velocities).for_each(|(at, by)| advance(at, by));
    }

    fn replace(&mut self, row: usize, index: u32) -> usize {
        self.ids[row] = index.into();
        self.positions[row] = scene::position(index);
        self.velocities[row] = scene::velocity(index);
        self.healths[row] = scene::health(index);
        row
    }

    fn save(&mut self, saved: &mut Self) {
        saved.load(self);
    }

    fn load(&mut self, saved: &Self) {
        self.ids.clone_from(&saved.ids);
        self.positions.clone_from(&saved.positions);
        self.velocities.clone_from(&saved.velocities);
        self.healths.clone_from(&saved.healths);
    }
}

fn fill(world: &mut World, count: u32) {
    world.positions.extend((0..count).map(scene::position));
    world.velocities.extend((0..count).map(scene::velocity));
    world.healths.extend((0..count).map(scene::health));
}
