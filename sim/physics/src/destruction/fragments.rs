//! The state of instances and of their bodies.

use throng_ecs::{Entity, Fragment, Plain};

use super::AssetId;
use crate::fracture::{DynamicState, MAX_LEVELS, Piece};
use crate::{KinematicTarget, Motion, Pose};

/// The fragment that makes an entity an instance of an asset; see [`Placement`](super::Placement).
///
/// The entity also has a [`Pose`]. Its kinematic pieces follow a change to that, and no others do.
/// When it is despawned, its pieces go too.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "physics::Destructible")]
#[repr(C)]
pub struct Destructible {
    pub(super) asset: AssetId,
    pub(super) thresholds: [f32; MAX_LEVELS],
    /// 1 if the next tick must undo something: a record's strain, or a ban on sleep.
    pub(super) is_unsettled: u32,
}

impl Destructible {
    /// What it is an instance of.
    pub fn asset(&self) -> AssetId {
        self.asset
    }

    /// The strain at which its pieces of a level break off.
    pub fn threshold(&self, level: u32) -> f32 {
        self.thresholds[(level as usize).min(MAX_LEVELS - 1)]
    }
}

/// The fragment of an instance that holds a record for each piece, by number.
#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(sim, name = "physics::Pieces")]
pub(super) struct Records(pub Vec<Record>);

/// The state of one piece. A cluster uses only its strains and `is_released`.
#[derive(Clone, Copy, Debug, PartialEq, Plain)]
#[repr(C)]
pub(super) struct Record {
    /// This field and the next are reset in every tick.
    pub collision_impulse: f32,
    pub external_strain: f32,
    pub internal_strain: f32,
    pub group: i32,
    /// Linear, then angular.
    pub sleep_thresholds: [f32; 2],
    pub disable_thresholds: [f32; 2],
    pub motion: Motion,
    pub is_anchored: u8,
    pub is_released: u8,
    pub is_killed: u8,
}

impl Record {
    /// Sets the motion from a state. Returns that state, with the user-defined one replaced by the piece's own.
    pub fn set_state(&mut self, state: DynamicState, piece: &Piece) -> DynamicState {
        let state = if state == DynamicState::UserDefined { piece.initial_state() } else { state };
        self.motion = match state {
            DynamicState::Static => Motion::STATIC,
            DynamicState::Kinematic => Motion::KINEMATIC,
            _ => Motion::DYNAMIC,
        };
        state
    }

    pub fn strain(&self) -> f32 {
        throng_math::max(self.collision_impulse, self.external_strain)
    }
}

/// The fragment of a body that is made of an instance's leaves.
///
/// The body's [`Pose`] places the collection's frame, and its [`Subset`](crate::Subset) counts
/// leaves in the order of [`Collection::leaves`](crate::fracture::Collection::leaves).
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "physics::Cluster")]
#[repr(C)]
pub struct Cluster {
    pub(super) instance: Entity,
    /// Where it is held in the instance's frame, while it is kinematic.
    pub(super) offset: Pose,
    pub(super) disable_thresholds: [f32; 2],
    /// The seconds for which it has been under both.
    pub(super) rested: f32,
}

impl Cluster {
    /// The instance that it is part of.
    pub fn instance(&self) -> Entity {
        self.instance
    }

    /// The body's target while it is kinematic. An invalid pose of the instance is passed on, for the step to report.
    pub(super) fn target(&self, instance: Pose) -> KinematicTarget {
        KinematicTarget(instance.check().map_or(instance, |()| instance.then(self.offset)))
    }
}
