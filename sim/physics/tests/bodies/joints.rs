//! Joints hold, and break at their limits.

use crate::harness::*;

/// A cube at the origin, joined to the world at `hook`.
fn hang(kind: JointKind, hook: Pose, change: impl Fn(&mut Joint)) -> (Harness, Entity, Entity) {
    let mut harness = Harness::new();
    let load = harness.add(cube(), Motion::DYNAMIC, Vec3::ZERO);
    let own = if kind == JointKind::ROPE { Pose::IDENTITY } else { hook };
    let mut joint = Joint::new(kind, [Entity::NONE, load], [hook, own]);
    change(&mut joint);
    let joint = harness.world_mut().spawn((joint,));
    (harness, load, joint)
}

#[test]
fn a_joint_breaks_if_the_weight_on_it_passes_its_force() {
    for kind in
        [JointKind::FIXED, JointKind::BALL, JointKind::HINGE, JointKind::SLIDER, JointKind::ROPE]
    {
        for share in [0.9, 1.1] {
            let (mut harness, load, joint) = hang(kind, Pose::at(Vec3::Z), |joint| {
                (joint.range, joint.break_force) = ([-1.0, 1.0], share * 1000.0 * G);
            });
            let broken = harness.gather(RATE, PhysicsEvents::broken_joints);
            assert_eq!(broken.len(), usize::from(share < 1.0), "{kind:?} {broken:?}");
            assert_eq!(harness.get::<Joint>(joint).is_broken(), share < 1.0);
            close(harness.position(load).z, if share < 1.0 { -G / 2.0 } else { 0.0 }, 0.2);
            for event in broken {
                assert_eq!(event.joint, joint);
                close(event.force, 1000.0 * G, 500.0);
            }
        }
    }
}

#[test]
fn a_joint_breaks_if_the_lever_on_it_passes_its_torque() {
    for share in [0.8, 1.2] {
        let (mut harness, ..) = hang(JointKind::FIXED, Pose::at(Vec3::X * 2.0), |joint| {
            joint.break_torque = share * 2.0 * 1000.0 * G;
        });
        let broken = harness.gather(RATE, PhysicsEvents::broken_joints);
        assert_eq!(broken.len(), usize::from(share < 1.0), "{broken:?}");
    }
}

/// Rapier solves joints in another way once there are many.
#[test]
fn a_joint_among_many_bears_the_same_load() {
    let mut harness = Harness::new();
    let joints = Vec::from_iter((0..300).map(|number| {
        let place = Vec3::Y * 2.0 * number as f32;
        let load = harness.add(cube(), Motion::DYNAMIC, place);
        let frames = [Pose::at(place + Vec3::X * 2.0), Pose::at(Vec3::X * 2.0)];
        let mut joint = Joint::new(JointKind::FIXED, [Entity::NONE, load], frames);
        joint.break_force = [0.9, 1.1][number % 2] * 1000.0 * G;
        harness.world_mut().spawn((joint,))
    }));
    let broken = harness.gather(3, PhysicsEvents::broken_joints);
    assert!(broken.iter().map(|it| it.joint).eq(joints.into_iter().step_by(2)));
    broken.iter().for_each(|it| close(it.torque / it.force, 2.0, 0.05));
}

#[test]
fn a_break_reports_the_load_that_statics_gives() {
    let hook = Pose::new(vec3(1.0, -0.5, 0.7), turn(&mut random(6)));
    let hinge = Pose::at(vec3(0.4, 1.0, 0.5));
    for (kind, hook) in
        [(JointKind::FIXED, hook), (JointKind::HINGE, hinge), (JointKind::SLIDER, hook)]
    {
        let (mut harness, load, joint) = hang(kind, hook, |it| it.range = [-1e-4, 1e-4]);
        let (push, twist) = (vec3(3000.0, 0.0, 1000.0), vec3(-2000.0, 5000.0, 8000.0));
        for _ in 0..RATE {
            let forces = harness.edit::<Forces>(load);
            (forces.force, forces.torque) = (push, twist);
            harness.run(1);
        }
        // Read the load of a joint that has settled, by one that can bear next to nothing.
        let forces = harness.edit::<Forces>(load);
        (forces.force, forces.torque) = (push, twist);
        harness.edit::<Joint>(joint).break_force = 1.0;
        let [broken] = harness.gather(1, PhysicsEvents::broken_joints)[..] else {
            panic!("it held")
        };
        let force = push - Vec3::Z * 1000.0 * G;
        close(broken.force / force.length(), 1.0, 0.03);
        close(broken.torque / (twist - hook.position.cross(force)).length(), 1.0, 0.03);
    }
}

#[test]
fn a_slider_and_a_hinge_stop_at_the_ends_of_their_ranges() {
    let downward = Pose::new(Vec3::ZERO, Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let (mut harness, load, _) = hang(JointKind::SLIDER, downward, |it| it.range = [-2.0, 2.0]);
    harness.run(2 * RATE);
    near(harness.position(load), Vec3::Z * -2.0, 0.02);

    let (mut harness, load, joint) =
        hang(JointKind::HINGE, Pose::at(Vec3::Y), |it| it.range = [-0.5, 0.5]);
    harness.run(2 * RATE);
    near(
        harness.position(load),
        vec3(0.0, 1.0 - throng_math::cos(0.5), -throng_math::sin(0.5)),
        0.02,
    );
    harness.world_mut().despawn(joint).unwrap();
    harness.run(RATE);
    assert!(harness.position(load).z < -4.0);
}

#[test]
fn a_joint_outlasts_a_change_to_its_body() {
    let (mut harness, load, _) = hang(JointKind::FIXED, Pose::IDENTITY, |_| {});
    harness.run(2);
    harness.edit::<Body>(load).scale = Vec3::splat(2.0);
    harness.run(RATE);
    near(harness.position(load), Vec3::ZERO, 0.01);
}

#[test]
fn a_joint_lets_go_when_either_end_is_despawned() {
    for end in 0..2 {
        let mut harness = Harness::new();
        let hook = harness.add(cube(), Motion::STATIC, Vec3::ZERO);
        let load = harness.add(cube(), Motion::DYNAMIC, Vec3::ZERO);
        let mut joint = Joint::new(JointKind::FIXED, [hook, load], [Pose::IDENTITY; 2]);
        joint.bodies.swap(0, end);
        joint.break_force = 1e9;
        harness.world_mut().spawn((joint,));
        harness.run(2 * RATE);
        assert_eq!(harness.get::<Activity>(load), Activity::ASLEEP);
        harness.world_mut().despawn(hook).unwrap();
        // It may take the hook's slot, but not its joint.
        harness.add(cube(), Motion::STATIC, Vec3::X * 9.0);
        assert_eq!(harness.gather(RATE, PhysicsEvents::broken_joints), []);
        close(harness.position(load).z, -G / 2.0, 0.2);
    }
}
