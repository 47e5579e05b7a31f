//! The slots of one batch, from one frame to the next.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use throng_ecs::Entity;

use super::BatchId;
use crate::frame::Recipe;
use crate::layer::{Layer, PAGE, mask, ones};
use crate::{Batch, Instance, Pose};

/// How many old layers are kept, to be written again once no frame holds them.
const SPARES: usize = 3;
/// Slots are dealt out again in walk order, which keeps a walk's writes in sequence and a page's owners
/// together. It is time for that when one in this many starts a run, or a quarter are free.
const RUN: usize = 24;
/// The frames for which slots stay at least: if that came at once, as from a sort of the rows; and if
/// it came from the slow wear of spawns and deaths, which the next sort will mend.
const STAY: [u32; 2] = [12, 48];

#[derive(Debug)]
pub(super) struct Ledger<M> {
    pub recipe: Arc<Recipe<M>>,
    pub last: Arc<Layer>,
    /// Until the sweep, only the slots in `runs` mean anything.
    pub next: Layer,
    /// What has been filled in, in walk order.
    pub runs: Vec<Run>,
    free: Vec<u32>,
    spares: Vec<Arc<Layer>>,
    /// The frames since the last reorder.
    stay: u32,
    last_runs: usize,
}

/// Slots that were written one after another.
#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    pub slots: Range<usize>,
    squared_step: f32,
}

impl Run {
    #[inline]
    pub fn at(slot: usize) -> Self {
        Self { slots: slot..slot, squared_step: 0.0 }
    }

    #[inline]
    pub fn extend(&mut self, squared_step: f32) {
        self.slots.end += 1;
        self.squared_step =
            if squared_step > self.squared_step { squared_step } else { self.squared_step };
    }
}

impl<M> Ledger<M> {
    pub fn new(recipe: Recipe<M>) -> Self {
        let (last, next, runs, free, spares) = Default::default();
        Self { recipe: Arc::new(recipe), last, next, runs, free, spares, stay: 0, last_runs: 0 }
    }

    /// Empties every slot that was not filled in, and reports those that had an owner.
    pub fn sweep(&mut self, mut left: impl FnMut(Entity, u32)) {
        mark(&mut self.next, self.runs.iter().map(|run| run.slots.clone()));
        let Layer { owners, poses, pages, .. } = &mut self.next;
        for (at, (page, before)) in pages.iter().zip(&self.last.pages).enumerate() {
            for slot in ones(!page.live & mask(at, &(0..owners.len()))).map(|slot| at * PAGE + slot)
            {
                (owners[slot], poses[slot]) = (Entity::NONE, Pose::default());
            }
            for slot in ones(!page.live & before.live).map(|slot| at * PAGE + slot) {
                left(self.last.owners[slot], slot as u32);
                self.free.push(slot as u32);
            }
        }
    }

    /// Gives an entity a slot, with a token that the slot did not have in the last frame.
    pub fn admit(&mut self, entity: Entity, mut instance: Instance) -> u32 {
        let slot = self.free.pop().map_or(self.next.owners.len(), |slot| slot as usize);
        if slot == self.next.owners.len() {
            self.next.resize(slot + 1, &self.recipe.arrays);
        }
        let old = self.last.poses.get(slot).map_or(0, |pose| pose.token());
        instance.pose = instance.pose.with_token(old % u8::MAX + 1);
        self.next.set(slot, entity, instance);
        self.next.pages[slot / PAGE].live |= 1 << (slot % PAGE);
        match self.runs.last_mut().filter(|run| run.slots.end == slot) {
            Some(run) => run.extend(0.0),
            None => self.runs.push(Run { slots: slot..slot + 1, squared_step: 0.0 }),
        }
        slot as u32
    }

    /// Deals the slots out again if they are out of order, or a quarter are free. The previous poses
    /// follow. Says whether it did.
    pub fn reorder(&mut self) -> bool {
        self.stay = self.stay.saturating_add(1);
        let slots = self.next.owners.len();
        let (runs, many) = (self.runs.len(), 1 + slots / RUN);
        let is_sudden = runs > std::mem::replace(&mut self.last_runs, runs) + many;
        let is_worn = runs > many || 4 * self.free.len() > slots;
        if !(is_sudden && self.stay >= STAY[0] || is_worn && self.stay >= STAY[1]) {
            return false;
        }
        let order: Vec<usize> = self.runs.iter().flat_map(|run| run.slots.clone()).collect();
        let (mut next, mut last) = (self.spare(order.len()), Layer::default());
        last.poses = order
            .iter()
            .map(|&old| self.last.poses.get(old).copied().unwrap_or_default())
            .collect();
        next.gather(&self.next, &order);
        mark(&mut next, std::iter::once(0..order.len()));
        self.spares.push(Arc::new(std::mem::replace(&mut self.next, next)));
        self.spares.push(std::mem::replace(&mut self.last, Arc::new(last)));
        (self.free, self.stay, self.last_runs) = (Vec::new(), 0, 1);
        true
    }

    /// Publishes the next layer, and begins another.
    pub fn close(&mut self, id: BatchId) -> Batch<M> {
        let Layer { poses, pages, squared_step, .. } = &mut self.next;
        let each = pages.par_iter_mut().zip(poses.par_chunks(PAGE)).with_min_len(64);
        each.for_each(|(page, poses)| page.measure(poses));
        *squared_step = self.runs.drain(..).map(|run| run.squared_step).fold(0.0, f32::max);

        let blank = self.spare(self.next.owners.len());
        let current = Arc::new(std::mem::replace(&mut self.next, blank));
        let previous = std::mem::replace(&mut self.last, current.clone());
        // The poses that a reorder gathers are not a whole layer, and not worth keeping.
        self.spares.extend((!previous.owners.is_empty()).then(|| previous.clone()));
        self.spares.drain(..self.spares.len().saturating_sub(SPARES));
        Batch { id, recipe: self.recipe.clone(), current, previous }
    }

    fn spare(&mut self, slots: usize) -> Layer {
        let unused = self.spares.iter().rposition(|layer| Arc::strong_count(layer) == 1);
        let unused = unused.and_then(|at| Arc::into_inner(self.spares.remove(at)));
        let mut layer = unused.unwrap_or_default();
        layer.resize(slots, &self.recipe.arrays);
        layer
    }
}

/// Makes these slots the live ones.
fn mark(layer: &mut Layer, runs: impl Iterator<Item = Range<usize>>) {
    layer.pages.iter_mut().for_each(|page| page.live = 0);
    for run in runs {
        (run.start / PAGE..run.end.div_ceil(PAGE))
            .for_each(|at| layer.pages[at].live |= mask(at, &run));
    }
}
