//! The jobs that spawn and despawn.

use std::ops::Range;

use super::{Counter, Scene};
use crate::values::{health, replacements, shuffled};
use crate::{Entities, Size, Workload};

impl<L: Entities> Scene<L> {
    /// A world of this size. An archetype with no members has had one.
    pub fn new(size: Size) -> Self {
        let mut scene =
            Self { world: L::world(), ids: Vec::new(), size, counter: Counter::default() };
        scene.populate();
        scene
    }

    fn populate(&mut self) {
        let Self { world, ids, size, .. } = self;
        ids.clear();
        for archetype in 0..size.archetypes {
            let members = size.members(archetype);
            if members.is_empty() {
                L::fill(world, archetype, 0..1, ids);
                L::despawn(world, ids.pop().expect("a unit was spawned"));
            } else {
                L::fill(world, archetype, members, ids);
            }
        }
    }

    /// Tags ten units.
    pub fn with_rare_tag(self) -> Self {
        let step = self.ids.len() / 10;
        self.with_every(step, L::tag)
    }

    /// The indices of a batch of new units.
    pub fn newcomers(&self) -> Range<u32> {
        self.size.entities..self.size.entities + self.size.batch()
    }

    pub(super) fn despawn_newcomers(&mut self) {
        for id in L::healthy(&mut self.world, health(self.size.entities)) {
            L::despawn(&mut self.world, id);
        }
    }

    /// Times `spawn` on the newcomers. With one archetype the world is new each time, so it must allocate.
    pub fn spawn(self, mut spawn: impl FnMut(&mut L::World, Range<u32>) + 'static) -> Workload {
        let (indices, size) = (self.newcomers(), self.size);
        if size.archetypes == 1 {
            return Workload::new(size.entities, move |sample| {
                let mut world = L::world();
                sample.time(|| spawn(&mut world, 0..size.entities));
                sample.check(|| L::checksum(&mut world));
            });
        }
        self.workload(size.batch(), move |scene, sample| {
            sample.time(|| spawn(&mut scene.world, indices.clone()));
            scene.check(sample);
            scene.despawn_newcomers();
        })
    }

    /// Times the spawn of the newcomers one by one.
    pub fn spawn_singly(self) -> Workload {
        self.spawn(|world, indices| indices.for_each(|index| _ = L::spawn(world, index)))
    }

    /// Times `despawn` on the batch in random order, and spawns the units again in their archetypes.
    pub fn despawn(self, mut despawn: impl FnMut(&mut L::World, &[L::Id]) + 'static) -> Workload {
        let (size, mut ids) = (self.size, self.batch());
        let step = (size.entities / size.batch()) as usize;
        let all =
            (0..size.archetypes).flat_map(|it| size.members(it).map(move |index| (it, index)));
        let places: Vec<_> = all.step_by(step).collect();
        self.workload(size.batch(), move |scene, sample| {
            let doomed = shuffled(std::mem::take(&mut ids));
            sample.time(|| despawn(&mut scene.world, &doomed));
            scene.check(sample);
            for group in places.chunk_by(|a, b| a.0 == b.0) {
                let (archetype, first) = group[0];
                L::fill(&mut scene.world, archetype, first..first + group.len() as u32, &mut ids);
            }
        })
    }

    /// Times the despawn of the batch one by one.
    pub fn despawn_singly(self) -> Workload {
        self.despawn(|world, ids| ids.iter().for_each(|&id| L::despawn(world, id)))
    }

    /// Spawns and tags the newcomers, and times `despawn`, which must find them.
    pub fn despawn_tagged(self, mut despawn: impl FnMut(&mut L::World) + 'static) -> Workload {
        let indices = self.newcomers();
        self.workload(indices.len() as u32, move |Self { world, .. }, sample| {
            for index in indices.clone() {
                let id = L::spawn(world, index);
                L::tag(world, id);
            }
            sample.time(|| despawn(world));
        })
    }

    /// Times `clear`, and fills the world again.
    pub fn clear(self, clear: fn(&mut L::World)) -> Workload {
        let entities = self.size.entities;
        self.workload(entities, move |scene, sample| {
            sample.time(|| clear(&mut scene.world));
            scene.check(sample);
            scene.populate();
        })
    }

    /// Times `transfer` of each of the batch to another world, and back.
    pub fn transfer(
        self,
        transfer: impl Fn(&mut L::World, L::Id, &mut L::World) -> L::Id + 'static,
    ) -> Workload {
        let (mut ids, mut other) = (self.batch(), L::world());
        self.workload(ids.len() as u32, move |Self { world, .. }, sample| {
            sample.time(|| ids.iter_mut().for_each(|id| *id = transfer(world, *id, &mut other)));
            sample.check(|| L::checksum(&mut other));
            sample.time(|| ids.iter_mut().for_each(|id| *id = transfer(&mut other, *id, world)));
        })
    }

    /// Times the spawn of the newcomers one by one, and their despawn.
    pub fn come_and_go(self) -> Workload {
        let (indices, mut ids) = (self.newcomers(), Vec::new());
        self.workload(indices.len() as u32, move |scene, sample| {
            sample.time(|| ids.extend(indices.clone().map(|it| L::spawn(&mut scene.world, it))));
            scene.check(sample);
            sample.time(|| ids.drain(..).for_each(|id| L::despawn(&mut scene.world, id)));
        })
    }

    /// Times a batch of replacements.
    pub fn churn(self) -> Workload {
        let (count, mut which) = (self.size.batch(), replacements(self.size.entities));
        self.workload(count, move |Self { world, ids, .. }, sample| {
            sample.time(|| {
                for (place, index) in which.by_ref().take(count as usize) {
                    L::despawn(world, ids[place]);
                    ids[place] = L::spawn(world, index);
                }
            });
        })
    }
}
