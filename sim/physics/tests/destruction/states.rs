//! The states of pieces, and the thresholds at which they come to rest.

use throng_math::{Vec3, vec3};
use throng_physics::destruction::PieceState::{Disabled, Dynamic, Kinematic, Sleeping, Static};
use throng_physics::destruction::{Effect, Placement};
use throng_physics::fields::Field;
use throng_physics::fracture::{Blueprint, DynamicState, Solid};
use throng_physics::{Pose, Quat};

use crate::harness::{Harness, TICK, assert_near, beam, cube, footing, state, strain_at};

/// Four cubes in the air, one in each state.
fn four_states() -> Blueprint {
    let solid = |number| {
        let state = DynamicState::from_number(number).unwrap();
        cube(vec3(2.0 * number as f32, 0.0, 9.0)).state(state)
    };
    (1..=4).map(solid).fold(Blueprint::new(0), Blueprint::solid)
}

#[test]
fn pieces_start_in_their_own_states_unless_the_placement_says_otherwise() {
    let mut harness = Harness::on_ground();
    harness.place(&four_states());
    harness.run(3);
    assert_eq!(harness.states(), [Static, Kinematic, Dynamic, Sleeping]);
    assert_eq!(harness.leaves(|it| it.position().z < 9.0), [false, false, true, false]);

    let mut harness = Harness::on_ground();
    harness.place_with(&four_states(), |it| it.state(DynamicState::Sleeping));
    harness.run(3);
    assert_eq!(harness.states(), [Sleeping; 4]);
}

#[test]
fn a_state_field_sets_each_state_and_user_defined_restores_the_first() {
    let mut harness = Harness::on_ground();
    harness.place(&four_states());
    let cases = [
        (DynamicState::Dynamic, [Dynamic; 4]),
        (DynamicState::Static, [Static; 4]),
        (DynamicState::Dynamic, [Dynamic; 4]),
        (DynamicState::Kinematic, [Kinematic; 4]),
        (DynamicState::Sleeping, [Sleeping; 4]),
        (DynamicState::UserDefined, [Static, Kinematic, Dynamic, Sleeping]),
    ];
    for (asked, expected) in cases {
        let before = harness.leaves(|it| it.position().z);
        harness.apply(Effect::DynamicState(state(asked)));
        harness.apply(Effect::DynamicState(Field::uniform(0)));
        assert_eq!(harness.states(), expected);
        for ((before, after), state) in
            before.iter().zip(harness.leaves(|it| it.position().z)).zip(expected)
        {
            assert_eq!((before - after).abs() > 1e-3, state == Dynamic, "{asked:?}");
        }
    }
}

#[test]
fn a_stay_dynamic_field_applies_at_every_level_of_a_deep_cluster() {
    let mut harness = Harness::in_space();
    let blueprint = beam().anchor(footing()).thresholds([10.0, 20.0, 30.0]);
    harness.place_with(&blueprint, |it| it.state(DynamicState::Static));
    let stay = Effect::DynamicState(state(DynamicState::Dynamic));
    let stay = harness.queue().add_persistent(stay).unwrap();
    for (strain, whole) in [(0.0, 14), (10.0, 14), (20.0, 12), (30.0, 8)] {
        harness.apply(Effect::ExternalStrain(Field::uniform(strain)));
        // Long enough that a body at rest would sleep.
        for _ in 0..20 {
            harness.run(1);
            let states = harness.pieces(|it| it.state());
            assert_eq!(states.len(), whole);
            assert!(states.iter().all(|&(_, state)| state == Dynamic), "{states:?}");
        }
    }
    assert!(harness.queue().remove_persistent(stay));
    assert!(!harness.queue().remove_persistent(stay));
    harness.run(20);
    assert_eq!(harness.states(), [Sleeping; 8]);
}

#[test]
fn kinematic_pieces_follow_their_instance_and_what_breaks_off_keeps_its_velocity() {
    let hub = cube(Vec3::X).state(DynamicState::Kinematic);
    let arm = Solid::cuboid(Vec3::X * 2.5, vec3(1.0, 0.5, 0.5));
    let mut harness = Harness::in_space();
    let instance =
        harness.place_with(&Blueprint::new(0).solid(hub).solid(arm), |it| it.collision_group(-1));
    let turn = Quat::from_rotation_z(0.02);
    *harness.0.world_mut().get_mut(instance).unwrap() = Pose::new(Vec3::Z * 0.1, turn);
    harness.run(1);
    let tip = turn * Vec3::X * 2.5;
    assert_eq!(harness.states(), [Kinematic; 2]);
    assert_near(harness.leaves(|it| it.position())[1], tip + Vec3::Z * 0.1);
    harness.apply(strain_at(tip, 1e4));
    assert_eq!(harness.states(), [Kinematic, Dynamic]);
    let exact = (Vec3::Z * 0.1 + (Vec3::Z * 0.02).cross(tip)) / TICK;
    assert_near(harness.leaves(|it| it.velocity().linear)[1], exact);
}

/// The state that a cube comes to, if it drifts at 1 m/s and spins at 0.25 rad/s.
fn drift(adjust: impl FnOnce(Placement) -> Placement, fields: Vec<Effect>) -> Harness {
    let mut harness = Harness::in_space();
    harness.place_with(&Blueprint::new(0).solid(cube(Vec3::ZERO)), |it| {
        adjust(it)
            .field(Effect::LinearVelocity(Field::uniform(Vec3::X)))
            .field(Effect::AngularVelocity(Field::uniform(Vec3::Z * 0.25)))
    });
    fields.into_iter().for_each(|field| harness.queue().apply(field).unwrap());
    harness.run(3);
    assert_eq!(harness.states(), [Dynamic], "nothing rests before the delay is over");
    harness.run(20);
    harness
}

#[test]
fn each_sleep_and_disable_threshold_is_tested_against_its_own_speed() {
    // Only the first pair is above both speeds. Each other passes if one threshold stands for both,
    // or if the two are swapped.
    for (linear, angular, rests) in [(1.1, 0.3, true), (1.1, 0.2, false), (0.3, 1.1, false)] {
        let [speed, spin] = [linear, angular].map(Field::uniform);
        let sleep = vec![
            Effect::LinearSleepThreshold(speed.clone()),
            Effect::AngularSleepThreshold(spin.clone()),
        ];
        let disable =
            vec![Effect::LinearDisableThreshold(speed), Effect::AngularDisableThreshold(spin)];
        let cases = [
            (drift(|it| it.sleep_thresholds(linear, angular), vec![]), Sleeping),
            (drift(|it| it, sleep), Sleeping),
            (drift(|it| it.disable_thresholds(linear, angular), vec![]), Disabled),
            (drift(|it| it, disable), Disabled),
        ];
        for (harness, at_rest) in cases {
            assert_eq!(harness.states(), [if rests { at_rest } else { Dynamic }]);
        }
    }
}

#[test]
fn only_activation_brings_back_a_disabled_piece() {
    let mut harness = drift(|it| it.disable_thresholds(2.0, 2.0), vec![]);
    harness.apply(Effect::LinearVelocity(Field::uniform(Vec3::X)));
    harness.apply(Effect::DynamicState(state(DynamicState::Dynamic)));
    harness.apply(Effect::Activation(Field::uniform(0)));
    assert_eq!(harness.states(), [Disabled]);
    harness.apply(Effect::Activation(Field::uniform(1)));
    assert_eq!(harness.leaves(|it| (it.state(), it.velocity().linear)), [(Dynamic, Vec3::ZERO)]);

    let mut harness = drift(|it| it.sleep_thresholds(2.0, 2.0), vec![]);
    assert_eq!(harness.states(), [Sleeping]);
    harness.apply(Effect::Activation(Field::uniform(1)));
    assert_eq!(harness.states(), [Dynamic]);
}
