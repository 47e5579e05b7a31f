//! Computes the force and the torque on a joint.
//!
//! Rapier makes a joint's constraints orthogonal before it solves them, and keeps the impulse of each of those linear
//! combinations. Repeating the same Gram-Schmidt process turns the impulses back into a real load.

use glam::Vec3;
use rapier3d::prelude::{GenericJoint, ImpulseJoint, JointAxesMask, RigidBodySet};

/// A force, and a torque about the joint.
type Wrench = [Vec3; 2];

/// Keeps a joint off rapier's SIMD path, which combines constraints in another order when there are many joints. That
/// path takes no joint with a coupled limit, and a limit on a locked axis does nothing.
pub fn make_readable(joint: &mut GenericJoint) {
    let idle = joint.locked_axes & JointAxesMask::LIN_Y;
    joint.limit_axes |= idle;
    joint.coupled_axes |= idle;
}

/// The linear and the angular impulse of the solver's last iteration, if the joint is readable.
pub fn impulses(joint: &ImpulseJoint, bodies: &RigidBodySet) -> Wrench {
    let (data, ends) = (&joint.data, [&bodies[joint.body1()], &bodies[joint.body2()]]);
    let axes = ends[0].rotation() * data.local_frame1.rotation;
    let centre = ends[1].position() * data.local_frame2.translation;
    // How fast one wrench makes the two bodies separate along another.
    let product = |a: Wrench, b: Wrench| -> f32 {
        let shares = ends.map(|body| {
            let (mass, arm) = (body.mass_properties(), centre - body.center_of_mass());
            let turn = |[force, torque]: Wrench| torque + arm.cross(force);
            a[0].dot(mass.effective_inv_mass * b[0])
                + turn(a).dot(mass.effective_world_inv_inertia.mul_vec(turn(b)))
        });
        shares[0] + shares[1]
    };

    let (mut total, mut earlier) = ([Vec3::ZERO; 2], Vec::<Wrench>::new());
    for (is_locked, chosen) in
        [(true, data.locked_axes), (false, data.limit_axes - data.locked_axes)]
    {
        for axis in [3, 4, 5, 0, 1, 2].into_iter().filter(|axis| chosen.bits() >> axis & 1 == 1) {
            let mut row = [Vec3::ZERO; 2];
            // A locked turn is measured by a quaternion, which holds half of the angle.
            row[axis / 3] =
                axes * Vec3::AXES[axis % 3] * if is_locked && axis >= 3 { 0.5 } else { 1.0 };
            for &other in &earlier {
                let size = product(other, other);
                let share = if size > 0.0 { product(row, other) / size } else { 0.0 };
                row = [0, 1].map(|part| row[part] - other[part] * share);
            }
            let impulse = if is_locked { joint.impulses[axis] } else { data.limits[axis].impulse };
            total = [0, 1].map(|part| total[part] + row[part] * impulse);
            earlier.extend(is_locked.then_some(row));
        }
    }
    total
}
