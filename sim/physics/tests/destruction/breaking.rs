//! Thresholds, levels, supports and forced releases.

use throng_ecs::Processor;
use throng_math::{Vec3, vec3};
use throng_physics::Pose;
use throng_physics::destruction::PieceState::{Dynamic, Static};
use throng_physics::destruction::{BreakEvents, Cluster, Destructible, Effect};
use throng_physics::fields::Field;
use throng_physics::fracture::{Blueprint, Cut, Solid};
use throng_sim::Stage;

use crate::harness::{Harness, TICK, assert_near, beam, column, cube, footing, strain_at};

#[test]
fn a_fresh_instance_has_the_thresholds_of_its_asset() {
    let (mut harness, blueprint) = (Harness::in_space(), beam().thresholds([100.0, 300.0]));
    let worn = harness.place_with(&blueprint, |it| it.thresholds([7.0]).collision_group(-1));
    harness.apply(Effect::InternalStrain(Field::uniform(90.0)));
    let fresh = harness.place(&blueprint);
    let [worn, fresh] = [worn, fresh].map(|it| *harness.world().get::<Destructible>(it).unwrap());
    assert_eq!(worn.asset(), fresh.asset());
    assert_eq!([0, 1, 2, 99].map(|level| fresh.threshold(level)), [100.0, 300.0, 300.0, 300.0]);
    assert_eq!([0, 2].map(|level| worn.threshold(level)), [7.0; 2]);
    assert_eq!(harness.apply(Effect::ExternalStrain(Field::uniform(99.0))), []);
    assert_eq!(harness.apply(Effect::ExternalStrain(Field::uniform(100.0))), [0, 7]);
}

#[test]
fn a_strain_goes_down_as_far_as_the_thresholds_and_the_maximum_level_allow() {
    let cases = [
        ([10.0, 20.0], 9, 9.9, vec![], [0; 8]),
        ([10.0, 20.0], 9, 10.0, vec![0], [0, 0, 0, 0, 4, 4, 4, 4]),
        ([10.0, 20.0], 9, 20.0, vec![0, 1, 2], [0, 1, 2, 2, 4, 4, 4, 4]),
        ([10.0, 20.0], 1, 99.0, vec![0, 1], [0, 0, 2, 2, 4, 4, 4, 4]),
        // A cluster that holds shields what is in it.
        ([20.0, 10.0], 9, 15.0, vec![], [0; 8]),
    ];
    for (thresholds, max_level, strain, broken, grouping) in cases {
        let mut harness = Harness::in_space();
        harness.place(&beam().thresholds(thresholds).max_level(max_level));
        assert_eq!(harness.apply(strain_at(Vec3::X * 0.5, strain)), broken);
        assert_eq!(harness.grouping(), grouping);
    }
}

#[test]
fn what_loses_its_support_falls_as_one_cluster() {
    let mut harness = Harness::on_ground();
    harness.place(&column(5));
    harness.run(3);
    assert_eq!((harness.states(), harness.grouping()), (vec![Static; 5], vec![0; 5]));
    harness.apply(Effect::Kill(Field::uniform(1.0).within(Vec3::Z * 2.5, 0.4)));
    harness.run(3);
    assert_eq!(harness.states(), [Static, Static, Dynamic, Dynamic]);
    assert_eq!(harness.grouping(), [0, 0, 2, 2]);
    assert_near(harness.leaves(|it| it.velocity().linear)[3], Vec3::Z * -9.81 * 4.0 * TICK);
}

#[test]
fn an_anchor_holds_until_its_own_leaf_breaks_off() {
    let block = Solid::cuboid(Vec3::Z, vec3(1.0, 0.5, 1.0));
    let block = block.cut(Cut::slices([2, 1, 1], 0.0)).cut(Cut::slices([1, 1, 2], 0.0));
    let mut harness = Harness::in_space();
    harness.place(&Blueprint::new(0).solid(block).anchor(footing()).thresholds([10.0, 20.0]));
    assert_eq!(harness.apply(strain_at(vec3(-0.5, 0.0, 0.5), 10.0)), [0]);
    assert_eq!(harness.states(), [Static; 4]);
    assert_eq!(harness.apply(strain_at(vec3(-0.5, 0.0, 0.5), 20.0)), [1]);
    assert_eq!(harness.states(), [Dynamic, Dynamic, Static, Static]);
}

#[test]
fn the_parts_of_a_spinning_cluster_keep_the_velocities_that_they_had() {
    let (linear, angular) = (vec3(1.0, 2.0, 3.0), Vec3::Z * 0.5);
    let mut harness = Harness::in_space();
    let instance = harness.place_with(&beam(), |it| {
        it.collision_group(-1)
            .field(Effect::LinearVelocity(Field::uniform(linear)))
            .field(Effect::AngularVelocity(Field::uniform(angular)))
    });
    harness.run(10);
    let centre = Vec3::X * 4.0 + linear * 10.0 * TICK;
    harness.queue().release(instance, 4);
    while harness.0.next_stage() != Stage::Move {
        harness.0.step_stage(&mut ()).unwrap();
    }
    assert_eq!(harness.grouping(), [0, 0, 2, 2, 4, 4, 4, 4]);
    let exact = |position: Vec3| linear + angular.cross(position - centre);
    for (position, velocity) in harness.leaves(|it| (it.position(), it.velocity())) {
        assert_near(velocity.linear, exact(position));
        assert_near(velocity.angular, angular);
    }
    let events = harness.world().resource::<BreakEvents>();
    let [event] = events.all() else { panic!("{events:?}") };
    assert_eq!((event.instance, event.piece, event.level), (instance, 4, 1));
    assert_eq!((event.mass, event.is_forced), (2_000.0, true));
    assert!((event.position.distance(centre) - 1.0).abs() < 0.01);
    assert_near(event.velocity, exact(event.position));
}

#[test]
fn a_forced_release_frees_an_anchor_and_ignores_what_is_not_there() {
    let mut harness = Harness::in_space();
    let instance = harness.place(&beam().anchor(footing()).max_level(1));
    let ball = harness.throw(1.0, Vec3::Z * 9.0, Vec3::ZERO);
    for (entity, piece) in [(instance, 2), (instance, 99), (ball, 0), (instance, 7), (instance, 7)]
    {
        harness.queue().release(entity, piece);
    }
    assert_eq!(harness.run(2), [7]);
    assert_eq!(harness.states(), [[Static; 4], [Dynamic; 4]].concat());
}

#[test]
fn a_blow_breaks_a_piece_if_its_impulse_reaches_the_threshold() {
    // The ball stops dead, so the impulse is its momentum: 2,000 N·s.
    for (threshold, breaks) in [(2_200.0, false), (1_800.0, true)] {
        let mut harness = Harness::in_space();
        harness.place(&column(3).thresholds([threshold]));
        harness.throw(200.0, vec3(-2.0, 0.0, 2.5), Vec3::X * 10.0);
        let felt =
            |harness: &Harness| harness.leaves(|it| (it.collision_impulse(), it.strain()))[2];
        let broken =
            (0..9).map(|_| (harness.run(1), felt(&harness))).find(|(_, felt)| felt.0 > 0.0);
        let (broken, (impulse, strain)) = broken.unwrap();
        assert!((impulse - 2_000.0).abs() < 100.0 && strain == impulse, "{impulse}");
        assert_eq!(broken, if breaks { vec![2] } else { vec![] });
        let speed = harness.leaves(|it| it.velocity().linear.x)[2];
        let shared = if breaks { 2_000.0 / 1_200.0 } else { 0.0 };
        assert!((speed - shared).abs() < 0.1, "{speed}");
        harness.run(2);
        assert_eq!(felt(&harness), (0.0, 0.0));
    }
}

#[test]
fn the_switch_and_groups_decide_the_first_bodies() {
    let (mut loose, mut grouped) = (Harness::in_space(), Harness::in_space());
    loose.place(&column(3).clustering(false));
    assert_eq!((loose.grouping(), loose.states()), (vec![0, 1, 2], vec![Static, Dynamic, Dynamic]));
    let row = [(0.0, 1), (1.0, 1), (2.0, 2)].map(|(x, group)| cube(Vec3::X * x).group(group));
    grouped.place(&row.into_iter().fold(Blueprint::new(0), Blueprint::solid));
    assert_eq!(grouped.grouping(), [0, 0, 2]);
}

#[test]
fn a_processor_can_place_an_instance_and_a_despawn_takes_its_bodies() {
    let mut harness = Harness::in_space();
    let mut placement = Some(harness.placement(&beam().clustering(false)));
    let build = Processor::new("build", move |world, commands| {
        if let Some(placement) = placement.take() {
            placement.record(world, commands).unwrap();
        }
    });
    harness.0.schedule_mut().push(Stage::Behaviour, build).unwrap();
    harness.run(1);
    assert_eq!(harness.world().query::<&Cluster>().count(), 8);
    let instance = harness.leaves(|it| it.instance())[0];
    harness.0.world_mut().despawn(instance).unwrap();
    harness.run(1);
    assert_eq!(harness.world().query::<&Pose>().count(), 0);
}

#[test]
fn a_bad_placement_or_field_is_refused_and_nothing_is_spawned() {
    let mut harness = Harness::in_space();
    let (good, bad) = (harness.placement(&beam()), Effect::Kill(Field::uniform(f32::NAN)));
    let cases = [
        (good.clone().thresholds([]), "it has 0 damage thresholds"),
        (good.clone().thresholds([1.0, -1.0]), "a damage threshold is -1"),
        (good.clone().sleep_thresholds(1.0, f32::NAN), "the angular sleep threshold is NaN"),
        (good.clone().disable_thresholds(-1.0, 0.0), "a disable threshold is -1"),
        (good.clone().field(bad.clone()), "uniform.value: NaN"),
    ];
    for (placement, expected) in cases {
        let error = placement.spawn(harness.0.world_mut()).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    let error = good.spawn(Harness::in_space().0.world_mut()).unwrap_err();
    assert_eq!(error.to_string(), "the world has no asset 0");
    assert!(harness.world().is_empty());
    assert!(
        harness.queue().apply(bad.clone()).is_err() && harness.queue().add_persistent(bad).is_err()
    );
    let error = (0..).find_map(|_| harness.queue().apply(strain_at(Vec3::X, 1.0)).err());
    assert_eq!(error.unwrap().to_string(), "there are already 1024 transient fields");
}
