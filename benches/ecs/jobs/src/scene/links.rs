//! The jobs that link units. A family's first unit is the target of the others.

use super::Scene;
use crate::values::{checksum, glance};
use crate::{Entities, Links, Parenthood, Workload};

const FAMILY: usize = 10;

impl<L: Entities> Scene<L> {
    /// Makes one unit the parent of another.
    pub fn with_one_link(mut self) -> Self
    where
        L: Links<Parenthood>,
    {
        L::link(&mut self.world, self.ids[1], self.ids[0]);
        self
    }

    /// Times the linking of the batch into families, and its unlinking.
    pub fn link_unlink<R>(self) -> Workload
    where
        L: Links<R>,
    {
        let ids = self.batch();
        self.workload(ids.len() as u32, move |Self { world, .. }, sample| {
            sample.time(|| Self::for_each_link(world, &ids, L::link));
            sample.check(|| Self::glance_at_sources(world, &ids));
            sample.time(|| Self::for_each_link(world, &ids, L::unlink));
            sample.check(|| Self::glance_at_sources(world, &ids));
        })
    }

    /// Repeats a read of the positions of each family's sources.
    pub fn visit_sources<R>(mut self) -> Workload
    where
        L: Links<R>,
    {
        let ids = self.batch();
        Self::for_each_link(&mut self.world, &ids, L::link);
        self.workload(ids.len() as u32, move |scene, sample| {
            let mut sum = 0;
            sample.repeat(|| sum = Self::glance_at_sources(&scene.world, &ids));
            sample.check(|| sum);
        })
    }

    /// Spawns the newcomers in families, and times the despawn of the targets.
    pub fn despawn_targets<R>(self) -> Workload
    where
        L: Links<R>,
    {
        let indices = self.newcomers();
        self.workload(indices.len() as u32, move |scene, sample| {
            let ids: Vec<_> =
                indices.clone().map(|index| L::spawn(&mut scene.world, index)).collect();
            Self::for_each_link(&mut scene.world, &ids, L::link);
            sample.time(|| {
                ids.iter().step_by(FAMILY).for_each(|&id| L::despawn(&mut scene.world, id))
            });
            scene.check(sample);
            scene.despawn_newcomers();
        })
    }

    fn for_each_link(
        world: &mut L::World,
        ids: &[L::Id],
        act: impl Fn(&mut L::World, L::Id, L::Id),
    ) {
        for family in ids.chunks(FAMILY) {
            family[1..].iter().for_each(|&source| act(world, source, family[0]));
        }
    }

    fn glance_at_sources<R>(world: &L::World, ids: &[L::Id]) -> u64
    where
        L: Links<R>,
    {
        checksum(ids.iter().step_by(FAMILY).map(|&target| {
            let mut sum = 0;
            L::sources(world, target, |source| sum += glance(&L::position(world, source)));
            sum
        }))
    }
}
