//! Movement, against Newton's laws.

use crate::harness::*;

#[test]
fn a_body_falls_as_the_formula_says() {
    let mut harness = Harness::new();
    let body = harness.body(Shape::sphere(0.5), Motion::DYNAMIC);
    let ball =
        harness.world_mut().spawn(body.moving(Pose::IDENTITY, Velocity::linear(Vec3::X * 3.0)));
    harness.run(2 * RATE);
    near(harness.get::<Velocity>(ball).linear, vec3(3.0, 0.0, -2.0 * G), 1e-3);
    // Euler's method is ahead by half of one of its 240 steps a second.
    near(harness.position(ball), vec3(6.0, 0.0, -2.0 * G - G / 240.0), 2e-3);
}

#[test]
fn a_bounce_keeps_the_mean_restitution_and_reports_its_impulse() {
    for restitution in [0.0, 0.5, 0.9] {
        let mut harness = Harness::weightless();
        let floor = harness.floor(Material::new(0.0, restitution + 0.1, 1.0));
        let rubber = Material::new(0.0, throng_math::max(0.0, restitution - 0.1), 1000.0);
        let mean = (restitution + 0.1 + rubber.restitution) / 2.0;
        let shapes = [Shape::sphere(0.1).at(Pose::at(Vec3::Z)), Shape::sphere(0.5).made_of(rubber)];
        let mut body = Body::new(
            add_setup(harness.world(), &BodySetup::new(shapes)).unwrap(),
            Motion::DYNAMIC,
        );
        (body.mass, body.contact_threshold) = (20.0, 1.0);
        let start = Pose::at(vec3(2.0, 3.0, 1.5));
        let ball = harness.world_mut().spawn(body.moving(start, Velocity::linear(Vec3::Z * -5.0)));

        let contacts = harness.gather(6, PhysicsEvents::contacts);
        close(harness.get::<Velocity>(ball).linear.z, 5.0 * mean, 0.05);
        close(contacts.iter().map(|it| it.impulse).sum(), 20.0 * 5.0 * (1.0 + mean), 2.0);
        assert_eq!((contacts[0].bodies, contacts[0].shapes), ([floor, ball], [0, 1]));
        near(contacts[0].point, vec3(2.0, 3.0, 0.0), 0.1);
        near(contacts[0].normal, Vec3::Z, 1e-4);
    }
}

#[test]
fn a_resting_body_is_reported_only_if_its_weight_passes_its_threshold() {
    for (share, reports) in [(0.9, 1), (1.1, 0)] {
        let mut harness = Harness::new();
        let mut body = harness.body(cube(), Motion::DYNAMIC);
        (body.contact_threshold, body.linear_sleep_threshold) =
            (share * 1000.0 * G * TICK / 4.0, 0.0);
        harness.put(body, Vec3::Z * 0.5);
        harness.floor(Material::default());
        harness.run(10);
        assert_eq!(harness.events().contacts().len(), reports);
        for contact in harness.events().contacts() {
            close(contact.impulse, 1000.0 * G * TICK, 5.0);
            near(contact.normal, -Vec3::Z, 1e-4);
        }
    }
}

#[test]
fn each_triangle_brakes_with_its_own_friction() {
    let mut harness = Harness::new();
    let palette = [0.2, 0.8].map(|friction| Material::new(friction, 0.0, 1.0));
    harness.add(square(50.0).painted(palette, [0, 1]), Motion::STATIC, Vec3::ZERO);
    let tile = Shape::cuboid(vec3(0.5, 0.5, 0.1)).made_of(palette[0]);
    let body = harness.body(tile, Motion::DYNAMIC);
    let tiles = [-20.0, 20.0].map(|y| {
        let start = Pose::at(vec3(0.0, y, 0.1));
        harness.world_mut().spawn(body.moving(start, Velocity::linear(Vec3::X * 4.0)))
    });
    harness.run(3 * RATE);
    for (tile, friction) in tiles.into_iter().zip([0.2, 0.5]) {
        close(harness.position(tile).x, 16.0 / (2.0 * friction * G), 0.1);
    }
}

#[test]
fn forces_last_for_one_tick_and_impulses_act_at_once() {
    let mut harness = Harness::weightless();
    let mut body = harness.body(cube(), Motion::DYNAMIC);
    (body.angular_damping, body.usage) = (0.0, Usage::QUERY);
    let [pushed, struck] = [0.0, 5.0].map(|y| harness.put(body, Vec3::Y * y));
    harness.edit::<Forces>(pushed).force = Vec3::X * 30_000.0;
    harness.edit::<Forces>(pushed).torque = Vec3::Z * 5000.0;
    harness.edit::<Forces>(struck).add_impulse_at(Vec3::X * 2000.0, Vec3::Y * -0.25);
    harness.run(3);
    let inertia = 1000.0 / 6.0;
    for (body, spin) in [(pushed, 5000.0 * TICK / inertia), (struck, 500.0 / inertia)] {
        near(harness.get::<Velocity>(body).linear, Vec3::X * 2.0, 1e-3);
        near(harness.get::<Velocity>(body).angular, Vec3::Z * spin, 1e-3);
        assert_eq!(harness.get::<Forces>(body), Forces::default());
    }
}

#[test]
fn a_kinematic_body_reaches_its_target_and_pushes_others() {
    let mut harness = Harness::new();
    harness.floor(Material::default());
    let ram = harness.add(cube(), Motion::KINEMATIC, vec3(0.0, 0.0, 0.6));
    let crate_ = harness.add(cube(), Motion::DYNAMIC, vec3(1.5, 0.0, 0.5));
    harness.run(2 * RATE);
    for tick in 1..=20 {
        let target = Pose::at(vec3(0.1 * tick as f32, 0.0, 0.6));
        harness.world_mut().insert(ram, KinematicTarget(target)).unwrap();
        harness.run(1);
        near(harness.position(ram), target.position, 1e-6);
        near(harness.get::<Velocity>(ram).linear, Vec3::X * 0.1 / TICK, 1e-3);
    }
    close(harness.position(crate_).x, 3.0, 0.1);
    harness.run(2 * RATE);
    near(harness.position(ram), vec3(2.0, 0.0, 0.6), 1e-6);
    assert_eq!(harness.get::<Activity>(ram), Activity::ASLEEP);
}

#[test]
fn an_entity_carries_several_bodies_and_takes_them_with_it() {
    let mut harness = Harness::new();
    let cart = harness.world_mut().spawn((Pose::IDENTITY,));
    let parts = [2.0, 4.0].map(|x| {
        let part = harness.add(cube(), Motion::KINEMATIC, Vec3::X * x);
        harness.world_mut().insert(part, Attached(Pose::at(Vec3::X * x))).unwrap();
        harness.world_mut().set_parent(part, cart).unwrap();
        part
    });
    *harness.edit(cart) = Pose::new(Vec3::Z, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    harness.run(1);
    let line = |harness: &Harness, filter| {
        harness.collision().trace_all(Vec3::Z, vec3(0.0, 9.0, 1.0), &filter).unwrap()
    };
    let all = Filter::objects([channel(0)]);
    let found: Vec<_> = line(&harness, all).iter().map(|it| (it.entity, it.owner)).collect();
    assert_eq!(found, parts.map(|part| (part, cart)));
    let ignored = [cart];
    assert_eq!(line(&harness, all.ignoring(&ignored)), []);
    harness.world_mut().despawn(cart).unwrap();
    assert!(harness.collision().is_empty());
}

#[test]
fn motion_can_change_and_a_body_can_be_teleported_or_disabled() {
    let mut harness = Harness::new();
    let body = harness.add(cube(), Motion::STATIC, Vec3::ZERO);
    let falls = |harness: &mut Harness| {
        let before = harness.position(body);
        harness.run(RATE);
        harness.position(body) != before
    };
    assert!(!falls(&mut harness));
    for motion in
        [Motion::DYNAMIC, Motion::KINEMATIC, Motion::DYNAMIC, Motion::STATIC, Motion::DYNAMIC]
    {
        harness.edit::<Body>(body).motion = motion;
        assert_eq!(falls(&mut harness), motion == Motion::DYNAMIC);
    }
    *harness.edit(body) = Activity::DISABLED;
    assert!(!falls(&mut harness) && harness.collision().is_empty());
    *harness.edit(body) = Activity::AWAKE;
    assert!(falls(&mut harness));
    *harness.edit(body) = Pose::at(Vec3::X);
    *harness.edit(body) = Velocity::ZERO;
    harness.run(RATE);
    near(harness.position(body), vec3(1.0, 0.0, -G / 2.0), 0.03);
}

#[test]
fn a_bullet_does_not_pass_through_a_thin_moving_body() {
    let mut harness = Harness::weightless();
    harness.add(Shape::cuboid(vec3(0.05, 5.0, 5.0)), Motion::DYNAMIC, Vec3::X * 7.3);
    let mut body = harness.body(Shape::sphere(0.05), Motion::DYNAMIC);
    body.flags = BodyFlags::BULLET;
    let shot =
        harness.world_mut().spawn(body.moving(Pose::IDENTITY, Velocity::linear(Vec3::X * 200.0)));
    harness.run(3);
    assert!(harness.position(shot).x < 7.5);
}

#[test]
fn an_attached_body_does_not_push_its_own_parent() {
    let mut harness = Harness::weightless();
    let [cart, bystander] = [0.0, 1.3].map(|x| harness.add(cube(), Motion::DYNAMIC, Vec3::X * x));
    let part = harness.add(cube(), Motion::KINEMATIC, Vec3::X * 0.6);
    harness.world_mut().insert(part, Attached(Pose::at(Vec3::X * 0.6))).unwrap();
    harness.world_mut().set_parent(part, cart).unwrap();
    harness.run(RATE);
    assert_eq!(harness.position(cart), Vec3::ZERO);
    assert!(harness.position(bystander).x > 1.55);

    harness.world_mut().remove::<Attached>(part).unwrap();
    harness.run(RATE);
    assert!(harness.position(cart).x < -0.35);
}

#[test]
fn a_kinematic_body_goes_on_after_a_leap_past_the_speed_limit() {
    let mut harness = Harness::new();
    let body = harness.add(cube(), Motion::KINEMATIC, Vec3::ZERO);
    for x in [5000.0, 5001.0] {
        harness.world_mut().insert(body, KinematicTarget(Pose::at(Vec3::X * x))).unwrap();
        harness.run(1);
        near(harness.position(body), Vec3::X * x, 0.01);
    }
}

#[test]
fn a_fast_body_does_not_pass_through_a_thin_static_one() {
    for wall in [Shape::cuboid(vec3(5.0, 5.0, 0.01)), square(5.0)] {
        let mut harness = Harness::weightless();
        harness.add(wall, Motion::STATIC, Vec3::ZERO);
        let ball = harness.add(Shape::sphere(0.05), Motion::DYNAMIC, vec3(1.0, 0.0, 7.0));
        harness.edit::<Velocity>(ball).linear.z = -300.0;
        harness.run(3);
        assert!(harness.position(ball).z > 0.0, "{}", harness.position(ball));
    }
}
