//! The slots of one batch, from one frame to the next.

use std::sync::Arc;

use rayon::prelude::*;
use throng_ecs::Entity;

use super::BatchId;
use crate::frame::Recipe;
use crate::layer::{Layer, PAGE, Page, ones};
use crate::{Batch, Instance, Pose};

/// How many old layers are kept, to be written again once no frame holds them.
const SPARES: usize = 3;

#[derive(Debug)]
pub(super) struct Ledger<M> {
    pub recipe: Arc<Recipe<M>>,
    pub last: Arc<Layer>,
    /// A slot here has an owner once it has been filled in.
    pub next: Layer,
    free: Vec<u32>,
    spares: Vec<Arc<Layer>>,
}

impl<M> Ledger<M> {
    pub fn new(recipe: Recipe<M>) -> Self {
        let (last, next, free, spares) = Default::default();
        Self { recipe: Arc::new(recipe), last, next, free, spares }
    }

    /// Empties every slot that was not filled in, and reports those that had an owner.
    pub fn sweep(&mut self, mut left: impl FnMut(Entity, u32)) {
        let pages = self.next.owners.chunks(PAGE).zip(self.next.poses.chunks_mut(PAGE));
        for (at, ((owners, poses), page)) in pages.zip(&self.last.pages).enumerate() {
            let is_empty = owners.iter().rev().map(|&owner| u64::from(owner == Entity::NONE));
            let empty = is_empty.fold(0, |bits, bit| bits << 1 | bit);
            ones(empty).for_each(|slot| poses[slot] = Pose::default());
            for slot in ones(empty & page.live).map(|slot| at * PAGE + slot) {
                left(self.last.owners[slot], slot as u32);
                self.free.push(slot as u32);
            }
        }
    }

    /// Gives an entity a slot, with a token that the slot did not have in the last frame.
    pub fn admit(&mut self, entity: Entity, mut instance: Instance) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            let end = self.next.owners.len();
            self.next.resize(end + 1, &self.recipe.arrays);
            end as u32
        });
        let old = self.last.poses.get(slot as usize).map_or(0, |pose| pose.token());
        instance.pose = instance.pose.with_token(old % u8::MAX + 1);
        self.next.set(slot as usize, entity, instance);
        slot
    }

    /// Moves these slots to the front, in this order, and drops the rest. The previous poses follow.
    pub fn reorder(&mut self, order: &[u32]) {
        let (mut next, mut last) = (self.spare(order.len()), Layer::default());
        let pose = |&old: &u32| self.last.poses.get(old as usize).copied().unwrap_or_default();
        last.poses = order.iter().map(pose).collect();
        for (slot, old) in order.iter().map(|&old| old as usize).enumerate() {
            next.set(slot, self.next.owners[old], self.next.get(old));
        }
        self.spares.push(Arc::new(std::mem::replace(&mut self.next, next)));
        self.spares.push(std::mem::replace(&mut self.last, Arc::new(last)));
        self.free.clear();
    }

    /// Publishes the next layer, and begins another.
    pub fn close(&mut self, id: BatchId) -> Batch<M> {
        let (Layer { poses, pages, .. }, before) = (&mut self.next, &self.last.poses);
        let measure = |(at, poses): (usize, &[Pose])| {
            Page::of(poses, before.get(at * PAGE..).unwrap_or_default())
        };
        poses.par_chunks(PAGE).enumerate().with_min_len(64).map(measure).collect_into_vec(pages);

        let blank = self.spare(self.next.owners.len());
        let current = Arc::new(std::mem::replace(&mut self.next, blank));
        let previous = std::mem::replace(&mut self.last, current.clone());
        // The poses that a reorder gathers are not a whole layer, and not worth keeping.
        self.spares.extend((!previous.owners.is_empty()).then(|| previous.clone()));
        self.spares.drain(..self.spares.len().saturating_sub(SPARES));
        Batch { id, recipe: self.recipe.clone(), current, previous }
    }

    /// A layer with no owners.
    fn spare(&mut self, slots: usize) -> Layer {
        let unused = self.spares.iter().rposition(|layer| Arc::strong_count(layer) == 1);
        let unused = unused.and_then(|at| Arc::into_inner(self.spares.remove(at)));
        let mut layer = unused.unwrap_or_default();
        layer.owners.clear();
        layer.resize(slots, &self.recipe.arrays);
        layer
    }
}
