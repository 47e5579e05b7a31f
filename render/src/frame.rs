//! What is drawn in one tick. It never changes, and holds nothing of the world.

use std::sync::Arc;

use glam::Vec3;
use throng_ecs::Entity;

use crate::layer::Layer;
use crate::model::Model;
use crate::rigid::RigidBatch;
use crate::{Array, BatchId, Detail, Instance, Material, Pose, Surface};

/// Every instance in one tick, with its pose in the tick before. Clones are cheap, and any thread
/// can read one while the next tick runs.
#[derive(Clone, Debug)]
pub struct Frame<M = Surface> {
    pub(crate) tick: u64,
    pub(crate) rate: u32,
    pub(crate) batches: Vec<Batch<M>>,
    pub(crate) spawns: Arc<[Entity]>,
    pub(crate) deaths: Arc<[Entity]>,
    pub(crate) rigids: Vec<RigidBatch>,
}

/// The instances in a [`Frame`] that share a model and a material.
#[derive(Clone, Debug)]
pub struct Batch<M = Surface> {
    pub(crate) info: Arc<BatchInfo<M>>,
    pub(crate) current: Arc<Layer>,
    /// Indexed by the same slots as `current`, but it may be shorter or longer.
    pub(crate) previous: Arc<Layer>,
}

/// The constants of a batch.
#[derive(Debug)]
pub(crate) struct BatchInfo<M> {
    /// Its index is also the number of the batch's group of slots.
    pub id: BatchId,
    pub model: Arc<Model>,
    pub material: M,
    /// Finest first, each with the arrays that it is drawn from.
    pub details: Vec<(Detail, Vec<Array>)>,
    /// The arrays that any level reads.
    pub arrays: Vec<Array>,
    /// The size in metres that selects the level of detail.
    pub size: f32,
    /// The farthest that any vertex gets from the origin, in metres.
    pub reach: f32,
}

impl<M> Default for Frame<M> {
    fn default() -> Self {
        Self {
            tick: 0,
            rate: 1,
            batches: Vec::new(),
            spawns: [].into(),
            deaths: [].into(),
            rigids: Vec::new(),
        }
    }
}

impl<M> Frame<M> {
    /// The number of ticks that had run when the frame was made.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The game time that is a fraction of the way from the tick before to this one.
    pub fn seconds(&self, fraction: f32) -> f64 {
        (self.tick as f64 - 1.0 + f64::from(fraction)) / f64::from(self.rate)
    }

    /// Its batches, in the order in which they were made.
    pub fn batches(&self) -> &[Batch<M>] {
        &self.batches
    }

    /// Its rigid pieces, by mesh.
    pub fn rigids(&self) -> &[RigidBatch] {
        &self.rigids
    }

    /// This frame, with the rigid pieces of the same tick.
    #[must_use]
    pub fn with_rigids(self, rigids: Vec<RigidBatch>) -> Self {
        Self { rigids, ..self }
    }

    /// The entities that were not in the frame before, or were in another batch.
    pub fn spawns(&self) -> &[Entity] {
        &self.spawns
    }

    /// The entities that have left their batch since the frame before. Apply these before the spawns.
    pub fn deaths(&self) -> &[Entity] {
        &self.deaths
    }
}

impl<M> Batch<M> {
    /// Which batch it is.
    pub fn id(&self) -> BatchId {
        self.info.id
    }

    /// Its model.
    pub fn model(&self) -> &Arc<Model> {
        &self.info.model
    }

    /// Its material.
    pub fn material(&self) -> &M {
        &self.info.material
    }

    /// Its levels of detail, finest first, each with the arrays that it is drawn from.
    pub fn details(&self) -> impl Iterator<Item = (Detail, &[Array])> {
        self.info.details.iter().map(|(detail, arrays)| (*detail, &arrays[..]))
    }

    /// The entity in each slot, or [`Entity::NONE`].
    pub fn owners(&self) -> &[Entity] {
        &self.current.owners
    }

    /// The instance in a slot. If the slot is free, the pose's token is 0 and the rest is meaningless.
    #[inline]
    pub fn instance(&self, slot: usize) -> Instance {
        self.current.get(slot)
    }

    /// The pose of a slot's owner in the tick before, or its present pose if the owner is new.
    #[inline]
    pub fn previous(&self, slot: usize) -> Pose {
        let now = self.instance(slot).pose;
        self.previous.poses.get(slot).copied().filter(|it| it.token() == now.token()).unwrap_or(now)
    }

    /// Where a slot's owner is drawn, a fraction of the way from the tick before to this one.
    #[inline]
    pub fn position(&self, slot: usize, fraction: f32) -> Vec3 {
        self.previous(slot).position().lerp(self.instance(slot).pose.position(), fraction)
    }
}

impl<M: Material> BatchInfo<M> {
    /// A model's levels past this many are not used.
    const MAX_MESHES: usize = 3;

    pub fn new(id: BatchId, model: Arc<Model>, material: M) -> Self {
        let meshes = (0..model.levels().len().min(Self::MAX_MESHES) as u8).map(Detail::Mesh);
        let read = |detail: Detail| {
            let is_read = |&array: &Array| array == Array::Pose || material.reads(array, detail);
            (detail, Array::ALL.iter().copied().filter(is_read).collect::<Vec<_>>())
        };
        let details: Vec<_> = meshes.chain([Detail::Sprite, Detail::Point]).map(read).collect();
        let is_read = |array: &Array| details.iter().any(|(_, arrays)| arrays.contains(array));
        let arrays = Array::ALL.iter().copied().filter(is_read).collect();
        let ([low, high], scale) = (model.bounds(), material.scale().abs());
        let reach = (low.abs().max(high.abs()) * scale).length();
        let [low, high] = model.bounds_at_rest();
        let size = ((high - low) * scale).max_element();
        Self { id, model, material, details, arrays, size, reach }
    }
}
