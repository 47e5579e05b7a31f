//! Sleeping and waking.

use crate::harness::*;

#[test]
fn each_sleep_threshold_is_tested_against_its_own_speed() {
    for (linear, angular) in [(0.2, 3.0), (3.0, 0.2), (1.0, 1.0)] {
        for (speed, spin) in [(0.9, 0.9), (1.1, 0.0), (0.0, 1.1), (1.1, 0.9), (0.9, 1.1)] {
            let mut harness = Harness::weightless();
            let mut body = harness.body(Shape::sphere(5.0), Motion::DYNAMIC);
            (body.linear_sleep_threshold, body.angular_sleep_threshold) = (linear, angular);
            body.angular_damping = 0.0;
            let velocity =
                Velocity { linear: Vec3::X * linear * speed, angular: Vec3::Y * angular * spin };
            let ball = harness.world_mut().spawn(body.moving(Pose::IDENTITY, velocity));
            assert_eq!(harness.gather(7, PhysicsEvents::slept), [], "the delay is 7.5 ticks");
            let expected = Vec::from_iter((speed < 1.0 && spin < 1.0).then_some(ball));
            assert_eq!(
                harness.gather(RATE, PhysicsEvents::slept),
                expected,
                "{body:?} {velocity:?}"
            );
        }
    }
}

fn sleeping_stack() -> (Harness, [Entity; 3]) {
    let mut harness = Harness::new();
    let floor = harness.floor(Material::default());
    let [low, high] = [0.5, 1.5].map(|z| harness.add(cube(), Motion::DYNAMIC, Vec3::Z * z));
    assert_eq!(harness.gather(2 * RATE, PhysicsEvents::slept), [low, high]);
    (harness, [floor, low, high])
}

#[test]
fn a_stack_wakes_as_one_when_it_is_struck() {
    let (mut harness, [_, low, high]) = sleeping_stack();
    harness.add(Shape::sphere(0.2), Motion::DYNAMIC, Vec3::Z * 4.0);
    assert_eq!(harness.gather(RATE, PhysicsEvents::woken), [low, high]);
}

#[test]
fn what_loses_its_support_falls_whenever_that_happens() {
    for ticks in 0..RATE {
        let mut harness = Harness::new();
        let floor = harness.floor(Material::default());
        let block = harness.add(cube(), Motion::DYNAMIC, Vec3::Z * 0.5);
        harness.run(ticks);
        harness.world_mut().despawn(floor).unwrap();
        harness.run(RATE);
        close(harness.position(block).z, 0.5 - G / 2.0, 0.1);
    }
}

#[test]
fn a_push_wakes_a_body_but_a_new_threshold_does_not() {
    let (mut harness, [_, low, high]) = sleeping_stack();
    harness.edit::<Body>(low).linear_sleep_threshold = 0.3;
    assert_eq!(harness.gather(3, PhysicsEvents::woken), []);
    harness.edit::<Forces>(high).impulse = Vec3::X;
    assert_eq!(harness.gather(1, PhysicsEvents::woken), [low, high]);
}

#[test]
fn bodies_that_are_spawned_or_put_asleep_stay_so_until_woken() {
    let mut harness = Harness::new();
    harness.floor(Material::default());
    let bodies = [0.5, 1.5, 2.5, 20.0].map(|z| harness.add(cube(), Motion::DYNAMIC, Vec3::Z * z));
    for _ in 0..2 {
        bodies.iter().for_each(|&body| *harness.edit(body) = Activity::ASLEEP);
        let before = bodies.map(|body| harness.position(body));
        assert_eq!(harness.gather(RATE, PhysicsEvents::woken), []);
        assert_eq!(bodies.map(|body| harness.position(body)), before);

        bodies.iter().for_each(|&body| *harness.edit(body) = Activity::AWAKE);
        harness.run(3);
        close(harness.get::<Velocity>(bodies[3]).linear.z, -3.0 * TICK * G, 1e-3);
    }
}

#[test]
fn a_body_that_is_put_asleep_under_a_moving_one_stays_awake_and_on_the_floor() {
    let mut harness = Harness::new();
    harness.floor(Material::default());
    let [low, high] = [0.5, 1.5].map(|z| harness.add(cube(), Motion::DYNAMIC, Vec3::Z * z));
    harness.edit::<Body>(high).linear_sleep_threshold = 0.0;
    for _ in 0..RATE {
        *harness.edit(low) = Activity::ASLEEP;
        assert_eq!(harness.gather(1, PhysicsEvents::woken), [low]);
    }
    close(harness.position(low).z, 0.5, 0.01);
}

#[test]
fn sleeping_bodies_are_not_written_to() {
    let (mut harness, _) = sleeping_stack();
    let mark = harness.world().mark();
    harness.run(3);
    let changed = |query: throng_ecs::Query<'_, Entity>| query.count();
    assert_eq!(changed(harness.world().query().changed_since::<Pose>(mark)), 0);
    assert_eq!(changed(harness.world().query().changed_since::<Forces>(mark)), 0);
}
