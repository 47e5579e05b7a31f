//! The targets of fields, other than states and thresholds.

use throng_math::{Vec3, vec3};
use throng_physics::destruction::PieceState::{Dynamic, Kinematic, Static};
use throng_physics::destruction::{Cluster, Effect, Placement};
use throng_physics::fields::{Description, Field, Waveform};
use throng_physics::fracture::{Blueprint, DynamicState};
use throng_physics::{Pose, Quat, Velocity};

use crate::harness::{Harness, TICK, assert_near, beam, column, cube, strain_at};

#[test]
fn pushes_add_to_the_motion_of_dynamic_pieces_only() {
    // A cube of 1,000 kg and side 1 m has a moment of inertia of 1,000 / 6 kg·m².
    let along = |size: f32| Field::uniform(Vec3::Y * size);
    let cases = [
        (Effect::Force(along(3_000.0)), 3.0 * TICK, 0.0),
        (Effect::Torque(along(500.0)), 0.0, 3.0 * TICK),
        (Effect::Impulse(along(3_000.0)), 3.0, 0.0),
        (Effect::LinearVelocity(along(2.0)), 2.0, 0.0),
        (Effect::AngularVelocity(along(2.0)), 0.0, 2.0),
    ];
    let blueprint = Blueprint::new(0)
        .solid(cube(Vec3::ZERO))
        .solid(cube(Vec3::X * 3.0).state(DynamicState::Sleeping))
        .solid(cube(Vec3::X * 6.0).state(DynamicState::Static))
        .solid(cube(Vec3::X * 9.0).state(DynamicState::Kinematic));
    for (effect, speed, spin) in cases {
        let mut harness = Harness::in_space();
        harness.place(&blueprint);
        harness.apply(effect.clone());
        harness.apply(effect);
        harness.run(2);
        assert_eq!(harness.states(), [Dynamic, Dynamic, Static, Kinematic]);
        let velocities = harness.leaves(|it| it.velocity());
        for velocity in &velocities[..2] {
            assert_near(velocity.linear, Vec3::Y * 2.0 * speed);
            assert_near(velocity.angular, Vec3::Y * 2.0 * spin);
        }
        assert_eq!(velocities[2..], [Velocity::ZERO; 2]);
    }
}

#[test]
fn a_push_on_one_leaf_moves_and_turns_its_cluster() {
    let at_end = |size: f32| Field::uniform(Vec3::Y * size).within(Vec3::X * 7.5, 0.4);
    let inertia = 8_000.0 * (64.0 + 1.0) / 12.0;
    let cases = [
        (Effect::Impulse(at_end(8_000.0)), 3.5 * 8_000.0 / inertia),
        (Effect::Force(at_end(8_000.0 / TICK)), 3.5 * 8_000.0 / inertia),
        (Effect::LinearVelocity(at_end(8.0)), 0.0),
    ];
    for (effect, spin) in cases {
        let mut harness = Harness::in_space();
        harness.place(&beam());
        harness.apply(effect);
        let body = *harness.world().get::<Velocity>(harness.leaves(|it| it.body())[0]).unwrap();
        assert_near(body.linear, Vec3::Y);
        assert_near(body.angular, Vec3::Z * spin);
    }
}

#[test]
fn a_blast_throws_the_pieces_that_it_frees() {
    let mut harness = Harness::in_space();
    harness.place(&column(2));
    harness.queue().apply(Effect::Impulse(Field::radial_vector(Vec3::ZERO, 4_000.0))).unwrap();
    harness.apply(strain_at(Vec3::Z * 1.5, 1e4));
    assert_near(harness.leaves(|it| it.velocity().linear)[1], Vec3::Z * 4.0);
}

#[test]
fn internal_strain_builds_up_and_external_strain_does_not() {
    let mut harness = Harness::in_space();
    harness.place(&column(2).thresholds([100.0]));
    let top = Vec3::Z * 1.5;
    let strains = |harness: &Harness| harness.leaves(|it| (it.strain(), it.internal_strain()))[1];
    harness.queue().apply(strain_at(top, 70.0)).unwrap();
    assert_eq!(harness.apply(strain_at(top, 60.0)), []);
    assert_eq!(strains(&harness), (70.0, 0.0));
    let wear = Effect::InternalStrain(Field::uniform(20.0).within(top, 0.4));
    assert_eq!(harness.apply(wear.clone()), []);
    assert_eq!(harness.apply(wear), []);
    assert_eq!(strains(&harness), (0.0, 40.0));
    assert_eq!(harness.apply(strain_at(top, 59.0)), []);
    assert_eq!(harness.apply(strain_at(top, 60.0)), [1]);
}

#[test]
fn killed_pieces_leave_no_body_behind() {
    let mut harness = Harness::in_space();
    harness.place(&column(2));
    harness.apply(Effect::Kill(Field::uniform(0.0)));
    assert_eq!(harness.states().len(), 2);
    let ball = harness.throw(1.0, vec3(-1.0, 0.0, 1.0), Vec3::X * 9.0);
    harness.apply(Effect::Kill(Field::uniform(1.0)));
    assert_eq!((harness.states(), harness.world().query::<&Cluster>().count()), (vec![], 0));
    assert_near(harness.world().get::<Velocity>(ball).unwrap().linear, Vec3::X * 9.0);
}

#[test]
fn pieces_in_different_collision_groups_pass_through_each_other() {
    for (group, passes) in [(1, false), (2, true)] {
        let mut harness = Harness::in_space();
        let far = Vec3::X * 3.0;
        let pair = Blueprint::new(0).solid(cube(Vec3::ZERO)).solid(cube(far));
        harness.place_with(&pair, |it| it.collision_group(1));
        harness.apply(Effect::CollisionGroup(Field::uniform(group).within(far, 1.0)));
        harness
            .apply(Effect::LinearVelocity(Field::uniform(Vec3::X * 5.0).within(Vec3::ZERO, 1.0)));
        harness.run(15);
        let places = harness.leaves(|it| it.position().x);
        assert_eq!(places[0] > places[1], passes);
    }
}

#[test]
fn a_persistent_wave_travels_from_when_it_was_added() {
    let mut harness = Harness::in_space();
    harness.place(&column(4).thresholds([100.0]));
    harness.run(7);
    // Its front goes 1 m in a tick, from 1.5 m below the lowest centroid.
    let shock = Field::wave(-Vec3::Z, Waveform::Decay, 1_000.0, 1.0, TICK);
    harness.queue().add_persistent(Effect::ExternalStrain(shock)).unwrap();
    let broken: Vec<_> = (0..6).map(|_| harness.run(1)).collect();
    assert_eq!(broken, [vec![], vec![], vec![0], vec![1], vec![2], vec![3]]);
}

#[test]
fn a_construction_field_acts_on_its_own_instance_where_that_is_placed() {
    let mut harness = Harness::in_space();
    let first = harness.place(&column(2));
    let asset = harness.leaves(|it| it.asset())[0];
    let pose = Pose::new(Vec3::Y * 9.0, Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let beyond = Field::uniform(1.0).outside(Field::radial_mask(vec3(1.5, 9.0, 0.0), 0.4, 1, 0));
    let placement = Placement::new(asset, pose);
    let second = placement.field(Effect::Kill(beyond)).spawn(harness.0.world_mut()).unwrap();
    let left = harness.leaves(|it| (it.instance(), it.number(), it.state()));
    assert_eq!(left, [(first, 0, Static), (first, 1, Static), (second, 1, Dynamic)]);
    let (bounds, mass) = harness.leaves(|it| (it.bounds(), it.mass()))[2];
    assert_near(bounds.low - pose.position, vec3(1.0, -0.5, -0.5));
    assert_near(bounds.high - pose.position, vec3(2.0, 0.5, 0.5));
    assert_eq!(mass, 1_000.0);
}

#[test]
fn a_described_graph_must_have_the_type_of_its_target() {
    let noise = Description::new("noise");
    let built = Effect::described("kill", &noise);
    assert_eq!(built, Ok(Effect::Kill(Field::noise(0.0, 1.0, 1.0, 0))));
    let error = |target| Effect::described(target, &noise).unwrap_err().to_string();
    assert_eq!(error("force"), "field: `noise` gives a scalar, but a vector is needed");
    assert_eq!(error("dynamic_state"), "field: `noise` gives a scalar, but an integer is needed");
    assert!(error("heat").starts_with("target: \"heat\" is no target; there are dynamic_state, "));
}

#[test]
fn the_parts_of_a_cluster_that_spins_at_the_limit_stay_in_the_step() {
    let mut harness = Harness::in_space();
    let spin = Effect::AngularVelocity(Field::uniform(Vec3::Z * 1e4));
    harness.place_with(&beam(), |it| it.field(spin));
    assert_eq!(harness.apply(Effect::ExternalStrain(Field::uniform(1e6))).len(), 14);
}
