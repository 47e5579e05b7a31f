//! The jobs that copy a world and bring it back.

use super::Scene;
use crate::values::{glance, replacements, sequence};
use crate::{Snapshots, Workload};

impl<L: Snapshots> Scene<L> {
    /// Repeats a copy of this world, and one of its twin into the same memory.
    pub fn snapshot(self, mut twin: Self) -> Workload {
        let (entities, mut saved) = (self.size.entities, L::Saved::default());
        L::advance_all(&mut twin.world);
        self.workload(2 * entities, move |Self { world, .. }, sample| {
            sample.repeat(|| {
                L::save(&mut twin.world, &mut saved);
                L::save(world, &mut saved);
            });
            sample.check(|| {
                L::advance_all(world);
                L::load(world, &saved);
                L::checksum(world)
            });
        })
    }

    /// Times a restore that has to bring back both fragments and entities.
    pub fn restore(self) -> Workload {
        let (entities, mut saved) = (self.size.entities, L::Saved::default());
        self.workload(entities, move |Self { world, ids, .. }, sample| {
            L::save(world, &mut saved);
            L::advance_all(world);
            let mut live = ids.clone();
            for (place, index) in replacements(entities).take(entities as usize / 100) {
                live[place] = L::replace(world, live[place], index);
            }
            sample.check(|| L::checksum(world));
            sample.time(|| L::load(world, &saved));
            sample.check(|| sequence(ids.iter().map(|&id| glance(&L::position(world, id)))));
        })
    }

    /// Repeats `change` on one unit, and a copy into the last one's memory.
    pub fn snapshot_one(mut self, change: fn(&mut L::World, L::Id)) -> Workload {
        let (id, mut saved) = (self.ids[self.ids.len() / 2], L::Saved::default());
        L::save(&mut self.world, &mut saved);
        self.workload(1, move |Self { world, .. }, sample| {
            sample.repeat(|| {
                change(world, id);
                L::save(world, &mut saved);
            });
            sample.check(|| {
                change(world, id);
                L::load(world, &saved);
                L::checksum(world)
            });
        })
    }

    /// Repeats `change` on one unit, and a restore.
    pub fn restore_one(mut self, change: fn(&mut L::World, L::Id)) -> Workload {
        let (id, mut saved) = (self.ids[self.ids.len() / 2], L::Saved::default());
        L::save(&mut self.world, &mut saved);
        self.repeat(1, move |world| {
            change(world, id);
            L::load(world, &saved);
        })
    }
}
