//! A frame with nothing packed, for engines that keep an object for each unit.

use glam::{Vec2, Vec3, vec2, vec3, vec4};
use throng_ecs::Entity;

use crate::{Batch, BatchId, Frame, Instance, Pose};

/// The axes of the engine that reads a frame. In each, a model faces along +x. An engine of the other
/// handedness shows the battle as its mirror image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As in the simulation, for a left-handed engine such as Unreal.
    Z,
    /// The simulation's (x, y, z) is (x, z, -y), for a left-handed engine such as Unity.
    Y,
    /// The simulation's (x, y, z) is (x, z, y), for a right-handed engine such as Bevy or Godot.
    YRightHanded,
}

/// Where a model is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// In metres.
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
}

/// One instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plain<'a> {
    /// The entity. The id is stable, and is never reused.
    pub id: Entity,
    /// The batch, which tells the entity's type.
    pub batch: BatchId,
    /// The transform in the tick before, or the same as `current` if it is new.
    pub previous: Transform,
    /// The transform in this tick.
    pub current: Transform,
    /// The clip that it plays.
    pub clip: &'a str,
    /// The progress through the clip, from 0 to 1.
    pub phase: f32,
    /// Its team, health and the rest.
    pub instance: Instance,
}

impl<M> Frame<M> {
    /// Every instance. [`spawns`](Self::spawns) and [`deaths`](Self::deaths) list the changes since the frame before.
    pub fn plain(&self, up: Up) -> impl Iterator<Item = Plain<'_>> {
        self.batches.iter().flat_map(move |batch| {
            let taken = batch.owners().iter().enumerate().filter(|(_, id)| **id != Entity::NONE);
            taken.map(move |(slot, &id)| unpack(batch, slot, id, up))
        })
    }
}

fn unpack<M>(batch: &Batch<M>, slot: usize, id: Entity, up: Up) -> Plain<'_> {
    let instance = batch.instance(slot);
    let frame = instance.animation.frames()[0];
    let clip = batch.model().clip_at(frame);
    let [previous, current] = [batch.previous(slot), instance.pose].map(|it| transform(it, up));
    let (clip, phase) = (clip.name(), clip.phase_of(frame));
    Plain { id, batch: batch.id(), previous, current, clip, phase, instance }
}

fn transform(pose: Pose, up: Up) -> Transform {
    let convert = |it: Vec3| match up {
        Up::Z => it,
        Up::Y => vec3(it.x, it.z, -it.y),
        Up::YRightHanded => vec3(it.x, it.z, it.y),
    };
    // The sum of two unit vectors is at half the angle between them.
    let (forward, halve) =
        (pose.forward(), |way: Vec2| (way + Vec2::X * way.length()).normalize_or(Vec2::Y));
    let level = forward.truncate().length();
    let yaw = if level > 0.0 { halve(forward.truncate()) } else { Vec2::X };
    let pitch = halve(vec2(level, -forward.z));
    let turn = vec4(-yaw.y * pitch.y, yaw.x * pitch.y, yaw.y * pitch.x, yaw.x * pitch.x);
    // A change of handedness reverses every rotation.
    let axis = convert(turn.truncate()) * if up == Up::YRightHanded { -1.0 } else { 1.0 };
    let rotation = axis.extend(turn.w).to_array();
    Transform { position: convert(pose.position()).to_array(), rotation }
}
