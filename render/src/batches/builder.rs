//! Builds each frame of one batch: frees and assigns its slots, compacts them, and publishes its layer.

use std::ops::Range;
use std::sync::Arc;

use throng_ecs::{Entity, SlotGroups, SlotId};

use crate::frame::BatchInfo;
use crate::layer::{Layer, PAGE, page_mask, set_bits};
use crate::{Batch, Instance, Pose};

/// How many old layers are kept, to be written again once no frame holds them.
const SPARES: usize = 3;
/// Slots count as out of order when the mean run is shorter than this.
const MIN_MEAN_RUN: usize = 24;
/// The least frames between compactions if slots fell out of order at once, as they do when the rows are sorted.
const WAIT_AFTER_SORT: u32 = 12;
/// The least frames between compactions if spawns and deaths did it slowly. The next sort usually comes first.
const WAIT_AFTER_CHURN: u32 = 48;

#[derive(Debug)]
pub(super) struct BatchBuilder<M> {
    pub info: Arc<BatchInfo<M>>,
    pub last: Arc<Layer>,
    /// Until `release_unfilled`, only the slots in `runs` are valid.
    pub next: Layer,
    /// The slots of `next` that have been filled, in iteration order.
    pub runs: Vec<Run>,
    spares: Vec<Arc<Layer>>,
    frames_since_compaction: u32,
    last_run_count: usize,
}

/// Consecutive slots that were written one after another.
#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    pub slots: Range<usize>,
    /// The square of the longest distance that any of their instances moved in this tick.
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

impl<M> BatchBuilder<M> {
    pub fn new(info: BatchInfo<M>) -> Self {
        Self {
            info: Arc::new(info),
            last: Arc::default(),
            next: Layer::default(),
            runs: Vec::new(),
            spares: Vec::new(),
            frames_since_compaction: 0,
            last_run_count: 0,
        }
    }

    /// Clears every slot that was not filled. If it had an owner, frees it and adds the owner to `deaths`.
    pub fn release_unfilled(&mut self, slots: &mut SlotGroups, deaths: &mut Vec<Entity>) {
        set_live(&mut self.next, self.runs.iter().map(|run| run.slots.clone()));
        let Layer { owners, poses, pages, .. } = &mut self.next;
        for (at, (page, before)) in pages.iter().zip(&self.last.pages).enumerate() {
            let slots_in = |mask: u64| set_bits(mask).map(|slot| at * PAGE + slot);
            for slot in slots_in(!page.live & page_mask(at, &(0..owners.len()))) {
                (owners[slot], poses[slot]) = (Entity::NONE, Pose::default());
            }
            for index in slots_in(!page.live & before.live) {
                deaths.extend(slots.release(SlotId { group: self.info.id.index(), index }));
            }
        }
    }

    /// Gives an entity a slot, with a token that the slot did not have in the last frame.
    pub fn insert(&mut self, slots: &mut SlotGroups, entity: Entity, mut instance: Instance) {
        let slot = slots.assign(self.info.id.index(), entity);
        if slot == self.next.owners.len() {
            self.next.resize(slot + 1, &self.info.arrays);
        }
        let old = self.last.poses.get(slot).map_or(0, |pose| pose.token());
        instance.pose = instance.pose.with_token(old % u8::MAX + 1);
        self.next.set(slot, entity, instance);
        self.next.pages[slot / PAGE].live |= 1 << (slot % PAGE);
        match self.runs.last_mut().filter(|run| run.slots.end == slot) {
            Some(run) => run.extend(0.0),
            None => self.runs.push(Run { slots: slot..slot + 1, squared_step: 0.0 }),
        }
    }

    /// Reassigns the slots in iteration order if they are out of order, or a quarter are free. The previous poses move
    /// with them.
    pub fn compact_if_due(&mut self, slots: &mut SlotGroups) {
        self.frames_since_compaction = self.frames_since_compaction.saturating_add(1);
        let (group, len) = (self.info.id.index(), self.next.owners.len());
        let (runs, max_runs) = (self.runs.len(), 1 + len / MIN_MEAN_RUN);
        let was_sorted = runs > std::mem::replace(&mut self.last_run_count, runs) + max_runs;
        let is_fragmented = runs > max_runs || 4 * slots.free_count(group) > len;
        let waited = self.frames_since_compaction;
        if !(was_sorted && waited >= WAIT_AFTER_SORT || is_fragmented && waited >= WAIT_AFTER_CHURN)
        {
            return;
        }
        let order: Vec<usize> = self.runs.iter().flat_map(|run| run.slots.clone()).collect();
        let (mut next, mut last) = (self.spare(order.len()), Layer::default());
        last.poses = order.iter().map(|&old| self.last.get(old).pose).collect();
        next.gather(&self.next, &order);
        set_live(&mut next, std::iter::once(0..order.len()));
        slots.clear(group);
        for &owner in &next.owners {
            slots.assign(group, owner);
        }
        self.spares.push(Arc::new(std::mem::replace(&mut self.next, next)));
        self.spares.push(std::mem::replace(&mut self.last, Arc::new(last)));
        self.frames_since_compaction = 0;
        self.last_run_count = 1;
    }

    /// Publishes the next layer, and begins another.
    pub fn publish(&mut self) -> Batch<M> {
        self.next.update_bounds();
        self.next.squared_step =
            self.runs.drain(..).map(|run| run.squared_step).fold(0.0, f32::max);

        let blank = self.spare(self.next.owners.len());
        let current = Arc::new(std::mem::replace(&mut self.next, blank));
        let previous = std::mem::replace(&mut self.last, current.clone());
        // After a compaction the previous layer has only poses, and is not worth keeping.
        self.spares.extend((!previous.owners.is_empty()).then(|| previous.clone()));
        self.spares.drain(..self.spares.len().saturating_sub(SPARES));
        Batch { info: self.info.clone(), current, previous }
    }

    fn spare(&mut self, slots: usize) -> Layer {
        let unused = self.spares.iter().rposition(|layer| Arc::strong_count(layer) == 1);
        let unused = unused.and_then(|at| Arc::into_inner(self.spares.remove(at)));
        let mut layer = unused.unwrap_or_default();
        layer.resize(slots, &self.info.arrays);
        layer
    }
}

/// Marks these slots as live, and all others as free.
fn set_live(layer: &mut Layer, runs: impl Iterator<Item = Range<usize>>) {
    layer.pages.iter_mut().for_each(|page| page.live = 0);
    for run in runs {
        (run.start / PAGE..run.end.div_ceil(PAGE))
            .for_each(|at| layer.pages[at].live |= page_mask(at, &run));
    }
}
