//! The jobs that spawn, despawn and link.

use std::ops::Range;

use super::{Counter, Scene};
use crate::values::{checksum, glance, health, replacements, shuffled};
use crate::{Entities, Links, Size, Workload};

/// The units in a family. The first is the parent of the others.
const FAMILY: usize = 10;

impl<L: Entities> Scene<L> {
    /// A world of this size. An archetype with no members has had one.
    pub fn new(size: Size) -> Self {
        let (mut world, mut ids) = (L::world(), Vec::with_capacity(size.entities as usize));
        for archetype in 0..size.archetypes {
            let members = size.members(archetype);
            if members.is_empty() {
                L::fill(&mut world, archetype, 0..1, &mut ids);
                L::despawn(&mut world, ids.pop().expect("a unit was spawned"));
            } else {
                L::fill(&mut world, archetype, members, &mut ids);
            }
        }
        Self { world, ids, size, counter: Counter::default() }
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
            for id in L::healthy(&mut scene.world, health(indices.start)) {
                L::despawn(&mut scene.world, id);
            }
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

impl<L: Links> Scene<L> {
    /// Links two units.
    pub fn with_one_link(mut self) -> Self {
        L::link(&mut self.world, self.ids[1], self.ids[0]);
        self
    }

    /// Times the linking of the batch into families, and its unlinking.
    pub fn link_unlink(self) -> Workload {
        let ids = self.batch();
        self.workload(ids.len() as u32, move |Self { world, .. }, sample| {
            sample.time(|| Self::for_each_link(world, &ids, L::link));
            sample.check(|| Self::glance_at_children(world, &ids));
            sample.time(|| Self::for_each_link(world, &ids, L::unlink));
            sample.check(|| Self::glance_at_children(world, &ids));
        })
    }

    /// Repeats a read of the children's positions.
    pub fn visit_children(mut self) -> Workload {
        let ids = self.batch();
        Self::for_each_link(&mut self.world, &ids, L::link);
        self.workload(ids.len() as u32, move |scene, sample| {
            let mut sum = 0;
            sample.repeat(|| sum = Self::glance_at_children(&scene.world, &ids));
            sample.check(|| sum);
        })
    }

    /// Spawns the newcomers in families, and times the despawn of the parents.
    pub fn despawn_families(self) -> Workload {
        let indices = self.newcomers();
        self.workload(indices.len() as u32, move |Self { world, .. }, sample| {
            let ids: Vec<_> = indices.clone().map(|index| L::spawn(world, index)).collect();
            Self::for_each_link(world, &ids, L::link);
            sample.time(|| ids.iter().step_by(FAMILY).for_each(|&id| L::despawn(world, id)));
        })
    }

    fn for_each_link(
        world: &mut L::World,
        ids: &[L::Id],
        act: impl Fn(&mut L::World, L::Id, L::Id),
    ) {
        for family in ids.chunks(FAMILY) {
            family[1..].iter().for_each(|&child| act(world, child, family[0]));
        }
    }

    fn glance_at_children(world: &L::World, ids: &[L::Id]) -> u64 {
        checksum(ids.iter().step_by(FAMILY).map(|&parent| {
            let mut sum = 0;
            L::children(world, parent, |child| sum += glance(&L::position(world, child)));
            sum
        }))
    }
}
