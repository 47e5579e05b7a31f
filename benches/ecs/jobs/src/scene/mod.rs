//! A library's world of units, and the steps of each job that are the same in every library.
//!
//! The steps are generic, so a timed loop has no indirect call.

mod changes;
mod links;
mod state;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::values::{checksum, glance, sequence, shuffled};
use crate::{Library, Sample, Size, Workload};

/// Counts the calls of observers, on one thread.
#[derive(Clone, Debug, Default)]
pub struct Counter(Arc<AtomicU64>);

impl Counter {
    /// Counts some more.
    #[inline]
    pub fn add(&self, count: usize) {
        self.0.store(self.0.load(Relaxed) + count as u64, Relaxed);
    }
}

/// A world of one size. Each method that gives a [`Workload`] is the outline of some rows.
pub struct Scene<L: Library> {
    /// The world.
    pub world: L::World,
    /// The units, by index.
    pub ids: Vec<L::Id>,
    /// The size that it was made with.
    pub size: Size,
    /// It is checked with the world.
    pub counter: Counter,
}

impl<L: Library> fmt::Debug for Scene<L> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Scene").field(&self.size).finish()
    }
}

impl<L: Library> Scene<L> {
    /// So many ids, spread evenly over the world.
    pub fn spread(&self, count: u32) -> Vec<L::Id> {
        self.ids.iter().copied().step_by(self.ids.len() / count as usize).collect()
    }

    /// The ids that a job changes one by one.
    pub fn batch(&self) -> Vec<L::Id> {
        self.spread(self.size.batch())
    }

    /// Changes the world for each of every `step`th unit.
    pub fn with_every(mut self, step: usize, mut change: impl FnMut(&mut L::World, L::Id)) -> Self {
        self.ids.iter().step_by(step).for_each(|&id| change(&mut self.world, id));
        self
    }

    /// Changes the world for each of the batch.
    pub fn with_batch(self, change: impl FnMut(&mut L::World, L::Id)) -> Self {
        let step = self.size.entities / self.size.batch();
        self.with_every(step as usize, change)
    }

    /// Checks the world and the counter.
    pub fn check(&mut self, sample: &mut Sample) {
        sample.check(|| sequence([L::checksum(&mut self.world), self.counter.0.load(Relaxed)]));
    }

    /// Calls `run` for each sample, and then checks the world.
    pub fn workload(
        self,
        operations: u32,
        run: impl FnMut(&mut Self, &mut Sample) + 'static,
    ) -> Workload {
        // A tuple is dropped in order, so a query that `run` keeps goes before its world.
        let mut both = (run, self);
        Workload::new(operations, move |sample| {
            let (run, scene) = &mut both;
            run(scene, sample);
            scene.check(sample);
            L::end_frame(&mut scene.world);
        })
    }

    /// Repeats a pass that counts as so many operations.
    pub fn repeat(
        self,
        operations: u32,
        mut pass: impl FnMut(&mut L::World) + 'static,
    ) -> Workload {
        self.workload(operations, move |scene, sample| sample.repeat(|| pass(&mut scene.world)))
    }

    /// Repeats a pass over the whole world.
    pub fn iterate(self, pass: impl FnMut(&mut L::World) + 'static) -> Workload {
        let entities = self.size.entities;
        self.repeat(entities, pass)
    }

    /// Repeats a pass over so many ids in random order, or all if there are fewer, and checks its result.
    pub fn visit(
        self,
        count: u32,
        mut pass: impl FnMut(&mut L::World, &[L::Id]) -> u64 + 'static,
    ) -> Workload {
        let ids = shuffled(self.spread(count.min(self.size.entities)));
        self.workload(ids.len() as u32, move |scene, sample| {
            let mut result = 0;
            sample.repeat(|| result = pass(&mut scene.world, &ids));
            sample.check(|| result);
        })
    }

    /// Repeats a pass that writes to so many ids in random order.
    pub fn write(
        self,
        count: u32,
        mut pass: impl FnMut(&mut L::World, &[L::Id]) + 'static,
    ) -> Workload {
        self.visit(count, move |world, ids| {
            pass(world, ids);
            0
        })
    }

    /// Repeats a write to each of the batch, in random order.
    pub fn write_each(self, write: impl Fn(&mut L::World, L::Id) + 'static) -> Workload {
        let count = self.size.batch();
        self.write(count, move |world, ids| ids.iter().for_each(|&id| write(world, id)))
    }

    /// Repeats a read of each position of the batch, in random order.
    pub fn get_each(self) -> Workload {
        let count = self.size.batch();
        self.visit(count, |world, ids| {
            checksum(ids.iter().map(|&id| glance(&L::position(world, id))))
        })
    }

    /// Repeats a count, and checks it.
    pub fn count(self, mut count: impl FnMut(&mut L::World) -> usize + 'static) -> Workload {
        self.visit(1, move |world, _| count(world) as u64)
    }

    /// Repeats a test of each of the batch, in random order.
    pub fn test_each(self, test: impl Fn(&L::World, L::Id) -> bool + 'static) -> Workload {
        let count = self.size.batch();
        self.visit(count, move |world, ids| {
            ids.iter().filter(|&&id| test(world, id)).count() as u64
        })
    }

    /// Repeats `change` on one unit in a hundred, and `track`, which sums the values that have changed.
    pub fn track(
        mut self,
        change: impl Fn(&mut L::World, L::Id) + 'static,
        mut track: impl FnMut(&mut L::World) -> u64 + 'static,
    ) -> Workload {
        track(&mut self.world);
        let count = self.size.entities / 100;
        self.visit(count, move |world, ids| {
            ids.iter().for_each(|&id| change(world, id));
            track(world)
        })
    }

    /// Times `change` on the batch with `true`, and then with `false`. It checks the world and `count` after each.
    pub fn there_and_back(
        self,
        mut change: impl FnMut(&mut L::World, &[L::Id], bool) + 'static,
        count: fn(&mut L::World) -> usize,
    ) -> Workload {
        let ids = self.batch();
        self.workload(ids.len() as u32, move |scene, sample| {
            for there in [true, false] {
                sample.time(|| change(&mut scene.world, &ids, there));
                sample.check(|| count(&mut scene.world) as u64);
                scene.check(sample);
            }
        })
    }

    /// Times `add` on each of the batch, and then `remove`.
    pub fn add_remove(
        self,
        add: impl Fn(&mut L::World, L::Id) + 'static,
        remove: impl Fn(&mut L::World, L::Id) + 'static,
    ) -> Workload {
        let change = move |world: &mut L::World, ids: &[L::Id], there| match there {
            true => ids.iter().for_each(|&id| add(world, id)),
            false => ids.iter().for_each(|&id| remove(world, id)),
        };
        self.there_and_back(change, |_| 0)
    }

    /// Times `add` on the whole world, and then `remove`.
    pub fn bulk(self, add: fn(&mut L::World), remove: fn(&mut L::World)) -> Workload {
        let entities = self.size.entities;
        self.workload(entities, move |scene, sample| {
            sample.time(|| add(&mut scene.world));
            scene.check(sample);
            sample.time(|| remove(&mut scene.world));
        })
    }
}
