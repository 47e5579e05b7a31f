//! What the last step did.

use glam::Vec3;
use throng_ecs::{Encode, Entity, Plain, Resource};

use crate::PhysicsError;
use crate::sort::sort_by;

/// Two shapes pressed on each other harder than the lower of their bodies' contact thresholds.
#[derive(Clone, Copy, Debug, PartialEq, Plain)]
#[repr(C)]
#[non_exhaustive]
pub struct Contact {
    /// The two bodies, the lower id first.
    pub bodies: [Entity; 2],
    /// The number of each one's shape in its setup.
    pub shapes: [u32; 2],
    /// The centre of pressure, in the hardest substep.
    pub point: Vec3,
    /// From the first body to the second, in the hardest substep.
    pub normal: Vec3,
    /// Along the normal, summed over the substeps in which it was above the threshold.
    pub impulse: f32,
}

/// A body began or ceased to overlap one that has the flag [`TRIGGER`](crate::BodyFlags::TRIGGER).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
#[non_exhaustive]
pub struct Trigger {
    /// The body with the flag.
    pub trigger: Entity,
    /// The other body. If this is the end of the overlap, either may have been despawned.
    pub other: Entity,
    /// Whether the overlap began.
    pub entered: bool,
}

/// A joint broke.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
#[non_exhaustive]
pub struct JointBreak {
    /// The joint's entity.
    pub joint: Entity,
    /// The force on the joint when it broke.
    pub force: f32,
    /// The torque on the joint when it broke.
    pub torque: f32,
}

/// A body, its forces or a joint was left out of the step.
#[derive(Clone, Debug, PartialEq, Eq, Encode)]
#[non_exhaustive]
pub struct Refusal {
    /// The entity that was refused. It is [`Entity::NONE`] for invalid settings, which stop the whole step, and for a
    /// damaged snapshot of the solver, which is rebuilt.
    pub entity: Entity,
    /// What is wrong.
    pub cause: String,
}

/// The resource that says what the last step did. Each list is sorted by entity.
///
/// It is hashed and saved, so a processor that runs before the step reads it in the next tick.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "physics::Events")]
pub struct PhysicsEvents {
    pub(crate) contacts: Vec<Contact>,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) woken: Vec<Entity>,
    pub(crate) slept: Vec<Entity>,
    pub(crate) broken: Vec<JointBreak>,
    pub(crate) refused: Vec<Refusal>,
    pub(crate) overlaps: Vec<[Entity; 2]>,
}

impl PhysicsEvents {
    /// One for each pair of shapes.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// The overlaps that began or ended.
    pub fn triggers(&self) -> &[Trigger] {
        &self.triggers
    }

    /// Each trigger and each body that overlaps it now.
    pub fn overlaps(&self) -> &[[Entity; 2]] {
        &self.overlaps
    }

    /// The bodies whose [`Activity`](crate::Activity) the step changed to awake.
    pub fn woken(&self) -> &[Entity] {
        &self.woken
    }

    /// The bodies whose [`Activity`](crate::Activity) the step changed to asleep.
    pub fn slept(&self) -> &[Entity] {
        &self.slept
    }

    /// The joints that broke.
    pub fn broken_joints(&self) -> &[JointBreak] {
        &self.broken
    }

    /// What the step left out. A body or joint is listed in every tick until it is put right.
    pub fn refused(&self) -> &[Refusal] {
        &self.refused
    }

    pub(crate) fn refuse(&mut self, entity: Entity, outcome: Result<(), PhysicsError>) {
        self.refused.extend(outcome.err().map(|it| Refusal { entity, cause: it.to_string() }));
    }

    /// Forgets all but the overlaps, which the next step compares with its own.
    pub(crate) fn clear(&mut self) {
        *self = Self { overlaps: std::mem::take(&mut self.overlaps), ..Self::default() };
    }

    pub(crate) fn sort(&mut self) {
        sort_by(&mut self.woken, Entity::cmp);
        sort_by(&mut self.slept, Entity::cmp);
        sort_by(&mut self.broken, |a, b| a.joint.cmp(&b.joint));
        sort_by(&mut self.refused, |a, b| a.entity.cmp(&b.entity));
    }
}
