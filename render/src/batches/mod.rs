//! Gives each entity a slot in a batch, and fills the slots once a tick.
//!
//! A batch is one group of the ECS's [`SlotGroups`]. Its data is a [`Layer`](crate::layer::Layer) for each tick:
//! parallel arrays, indexed by slot.
//!
//! ```text
//! slot              0     1     2     3   | 64 ...   in pages of 64, each with a live mask and a bounding box
//! SlotGroups        7v1   9v2   NONE  4v1            who owns each slot
//! last: Arc<Layer>  owners, poses, animations, ...   published: `fill` reads it, and frames share it
//! next: Layer       owners, poses, animations, ...   `fill` writes it; it is an old layer, with stale contents
//! runs              [0..2] [3..4]                    the slots of `next` that were written, in iteration order
//! ```
//!
//! `fill` writes the slots that exist, in parallel, and lists the entities that need one. `publish` frees the slots
//! that are in no run, assigns slots to the listed entities, compacts if that is due, and makes `next` the `last`.
//!
//! - Between frames, `last` has the same owners as the batch's group, and `next` has as many slots.
//! - A published layer never changes. It is reused only once no frame holds it.
//! - A free slot has token 0, and a slot's token changes with its owner. So a shader can tell whether the two poses
//!   in a slot belong to one entity.
//! - An entity keeps its slot until a compaction, which puts the slots in iteration order. The walk then writes in
//!   sequence and needs few look-ups, and the instances in a page are close together.

mod builder;
mod walk;

use std::sync::Arc;

use builder::BatchBuilder;
use throng_ecs::{Entity, Fetch, Query, SlotGroups, SlotId};

use crate::frame::BatchInfo;
use crate::model::Model;
use crate::{Animation, Frame, Instance, Material, Pose, Surface};

/// A batch's position in [`Frame::batches`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchId(pub(crate) u32);

impl BatchId {
    /// The position as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The slots of everything that is drawn. Each tick, [`fill`](Self::fill) them and then
/// [`publish`](Self::publish) them. An entity that is not filled in loses its slot.
#[derive(Debug)]
pub struct Batches<M = Surface> {
    builders: Vec<BatchBuilder<M>>,
    slots: SlotGroups,
    /// The instances that were filled in, and have no slot in their batch yet.
    unassigned: Vec<(Entity, BatchId, Instance)>,
    /// Whether every entity counts as new until the next `publish`.
    is_cut: bool,
}

impl<M: Material> Default for Batches<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: Material> Batches<M> {
    /// No batches.
    pub fn new() -> Self {
        Self {
            builders: Vec::new(),
            slots: SlotGroups::new(),
            unassigned: Vec::new(),
            is_cut: false,
        }
    }

    /// The batch for a model and a material. The first call for a pair creates it.
    pub fn batch(&mut self, model: &Arc<Model>, material: M) -> BatchId {
        let known = self.builders.iter().position(|builder| {
            Arc::ptr_eq(&builder.info.model, model) && builder.info.material == material
        });
        let id = BatchId(known.unwrap_or(self.builders.len()) as u32);
        if known.is_none() {
            self.builders.push(BatchBuilder::new(BatchInfo::new(id, model.clone(), material)));
        }
        id
    }

    /// Walks a query on the current rayon pool. `describe` gets an entity's instance in the last frame, if it had
    /// one, and returns its batch and instance in this frame, or `None` to hide it.
    ///
    /// Call it for each query that has something to draw. All of their entities need distinct ids.
    pub fn fill<Q: Fetch>(
        &mut self,
        query: &mut Query<'_, (Entity, Q)>,
        describe: impl Fn(Entity, Q::Item<'_>, Option<&Instance>) -> Option<(BatchId, Instance)> + Sync,
    ) {
        let slots = if self.is_cut { &SlotGroups::new() } else { &self.slots };
        let (unassigned, runs) = walk::fill(query, slots, &mut self.builders, describe);
        self.unassigned.extend(unassigned);
        runs.into_iter().for_each(|(batch, run)| self.builders[batch.index()].runs.push(run));
    }

    /// An entity's batch and instance in the last frame.
    pub fn last(&self, entity: Entity) -> Option<(BatchId, Instance)> {
        let SlotId { group, index } = self.slot_of(entity)?;
        Some((BatchId(group as u32), self.builders[group].last.get(index)))
    }

    /// An entity's pose in the last frame. This is faster than [`last`](Self::last).
    pub fn last_pose(&self, entity: Entity) -> Option<Pose> {
        let SlotId { group, index } = self.slot_of(entity)?;
        self.builders[group].last.poses.get(index).copied()
    }

    /// Changes the instance that was filled in for an entity, except its pose. It does nothing if the entity is new in
    /// this frame.
    pub fn edit(&mut self, entity: Entity, change: impl FnOnce(&mut Instance)) {
        let Some(SlotId { group, index }) = self.slot_of(entity) else { return };
        let layer = &mut self.builders[group].next;
        let mut instance = layer.get(index);
        change(&mut instance);
        instance.pose = layer.poses[index];
        layer.set(index, entity, instance);
    }

    /// The animation that was filled in for an entity, unless it is new in this frame. Changing this is faster than
    /// [`edit`](Self::edit).
    #[inline]
    pub fn animation_mut(&mut self, entity: Entity) -> Option<&mut Animation> {
        let SlotId { group, index } = self.slot_of(entity)?;
        self.builders[group].next.animations.get_mut(index)
    }

    /// Ends the frame for a tick. `rate` is the ticks in a second.
    ///
    /// # Panics
    /// If an entity was put in a batch that another `Batches` made.
    pub fn publish(&mut self, tick: u64, rate: u32) -> Frame<M> {
        let Self { builders, slots, unassigned, .. } = self;
        // Checked first, as a panic half way would leave the layers and the slots in disagreement.
        let is_ours = |(_, batch, _): &(_, BatchId, _)| batch.index() < builders.len();
        assert!(unassigned.iter().all(is_ours), "the batch is another `Batches`'s");

        let mut deaths = Vec::new();
        builders.iter_mut().for_each(|builder| builder.release_unfilled(slots, &mut deaths));
        let spawns = unassigned.iter().map(|&(entity, ..)| entity).collect();
        for (entity, batch, instance) in std::mem::take(unassigned) {
            builders[batch.index()].insert(slots, entity, instance);
        }
        builders.iter_mut().for_each(|builder| builder.compact_if_due(slots));
        let batches = builders.iter_mut().map(BatchBuilder::publish).collect();
        self.is_cut = false;
        Frame { tick, rate: rate.max(1), batches, spawns, deaths: deaths.into(), rigids: vec![] }
    }

    /// Turns off interpolation into the next frame. Call it between frames, when time has jumped.
    pub fn cut(&mut self) {
        self.is_cut = true;
    }

    #[inline]
    fn slot_of(&self, entity: Entity) -> Option<SlotId> {
        self.slots.get(entity).filter(|_| !self.is_cut)
    }
}
