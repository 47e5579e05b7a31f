//! Passes joints on to rapier, and breaks overloaded ones.

use rapier3d::prelude::{
    GenericJoint, GenericJointBuilder, ImpulseJointHandle, JointAxesMask, JointAxis,
    RigidBodyHandle, RopeJoint,
};
use throng_ecs::{Encode, Entity};

use super::{Scene, joint_load};
use crate::error::Result;
use crate::table::same_bits;
use crate::{Joint, JointBreak, JointKind, PhysicsEvents};

/// A joint as rapier was given it.
#[derive(Clone, Debug, Encode)]
pub struct JointRecord {
    pub(super) joint: Joint,
    handle: [u32; 2],
}

impl JointRecord {
    pub(super) fn handle(&self) -> ImpulseJointHandle {
        ImpulseJointHandle::from_raw_parts(self.handle[0], self.handle[1])
    }
}

/// Joints.
impl Scene {
    pub fn declare_joint(&mut self, entity: Entity, joint: &Joint) -> Result<()> {
        if joint.is_broken() {
            return Ok(());
        }
        if let Some(record) = self.joints.mark(entity) {
            // Rapier drops a joint along with either of its bodies.
            let is_present = self.rapier.impulse_joints.contains(record.handle());
            if is_present && same_bits(&record.joint, joint) {
                return Ok(());
            }
            self.is_edited |= self.rapier.remove_impulse_joint(record.handle()).is_some();
            self.joints.remove(entity);
        }
        joint.check()?;
        if let [Some(first), Some(second)] = self.ends_of(joint) {
            let handle = self.rapier.impulse_joints.insert(first, second, describe(joint), true);
            let handle = handle.into_raw_parts().into();
            self.joints.insert(entity, JointRecord { joint: *joint, handle });
            self.is_edited = true;
        }
        Ok(())
    }

    /// The handles of a joint's bodies; `None` for a body that is not in the scene.
    pub(super) fn ends_of(&self, joint: &Joint) -> [Option<RigidBodyHandle>; 2] {
        joint.bodies.map(|body| match body {
            Entity::NONE => Some(self.anchor),
            _ => self.bodies.get(body).map(|it| it.handle()),
        })
    }

    pub(super) fn remove_undeclared_joints(&mut self) {
        for record in self.joints.remove_unmarked() {
            self.is_edited |= self.rapier.remove_impulse_joint(record.handle()).is_some();
        }
    }

    /// A joint that breaks in the last substep is removed by the next step, which does not declare it.
    pub(super) fn break_joints(&mut self, has_next_substep: bool, events: &mut PhysicsEvents) {
        // Rapier keeps the impulses of its last iteration, which is a share of the substep.
        let parameters = &self.rapier.integration_parameters;
        let rate = parameters.num_solver_iterations as f32 / parameters.dt;
        for (entity, record) in self.joints.iter_mut() {
            if !record.joint.is_breakable() {
                continue;
            }
            let Some(held) = self.rapier.impulse_joints.get(record.handle()) else { continue };
            let [force, torque] =
                joint_load::impulses(held, &self.rapier.bodies).map(|it| it.length() * rate);
            if force > record.joint.break_force || torque > record.joint.break_torque {
                events.broken.push(JointBreak { joint: entity, force, torque });
                if has_next_substep {
                    self.rapier.remove_impulse_joint(record.handle());
                }
            }
        }
    }
}

pub(super) fn describe(joint: &Joint) -> GenericJoint {
    let locked = |axes| GenericJointBuilder::new(axes).build();
    let (mut described, free) = match joint.kind {
        JointKind::FIXED => (locked(JointAxesMask::LOCKED_FIXED_AXES), None),
        JointKind::BALL => (locked(JointAxesMask::LOCKED_SPHERICAL_AXES), None),
        JointKind::HINGE => (locked(JointAxesMask::LOCKED_REVOLUTE_AXES), Some(JointAxis::AngX)),
        JointKind::SLIDER => (locked(JointAxesMask::LOCKED_PRISMATIC_AXES), Some(JointAxis::LinX)),
        _ => (RopeJoint::new(joint.range[1]).into(), None),
    };
    let mut first = joint.frames[0].to_solver();
    if let Some(axis) = free.filter(|_| joint.range.iter().any(|end| end.is_finite())) {
        let is_turn = axis == JointAxis::AngX;
        let most = if is_turn { std::f32::consts::PI } else { crate::limits::DISTANCE };
        let [low, high] = joint.range.map(|end| end.clamp(-most, most));
        // Rapier takes the platform's sine of the middle of a range of angles, so that is made 0.
        let (middle, half) = ((low + high) / 2.0, (high - low) / 2.0);
        described.set_limits(axis, if is_turn { [-half, half] } else { [low, high] });
        if is_turn {
            first.rotation *= glam::Quat::from_rotation_x(middle);
        }
    }
    if joint.is_breakable() {
        joint_load::make_readable(&mut described);
    }
    described.set_local_frame1(first);
    described.set_local_frame2(joint.frames[1].to_solver());
    described.set_contacts_enabled(joint.collides());
    described
}
