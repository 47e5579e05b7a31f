//! Movement, against Newton's laws.

use crate::yard::*;

#[test]
fn a_body_falls_as_the_formula_says() {
    let mut yard = Yard::new();
    let body = yard.body(Shape::sphere(0.5), Motion::DYNAMIC);
    let ball = yard.world_mut().spawn(body.moving(Pose::IDENTITY, Velocity::linear(Vec3::X * 3.0)));
    yard.run(2 * RATE);
    near(yard.get::<Velocity>(ball).linear, vec3(3.0, 0.0, -2.0 * G), 1e-3);
    // Euler's method is ahead by half of one of its 240 steps a second.
    near(yard.position(ball), vec3(6.0, 0.0, -2.0 * G - G / 240.0), 2e-3);
}

#[test]
fn a_bounce_keeps_the_mean_restitution_and_reports_its_impulse() {
    for restitution in [0.0, 0.5, 0.9] {
        let mut yard = Yard::weightless();
        let floor = yard.floor(Material::new(0.0, restitution + 0.1, 1.0));
        let rubber = Material::new(0.0, throng_math::max(0.0, restitution - 0.1), 1000.0);
        let mean = (restitution + 0.1 + rubber.restitution) / 2.0;
        let shapes = [Shape::sphere(0.1).at(Pose::at(Vec3::Z)), Shape::sphere(0.5).made_of(rubber)];
        let mut body =
            Body::new(add_setup(yard.world(), &BodySetup::new(shapes)).unwrap(), Motion::DYNAMIC);
        (body.mass, body.contact_threshold) = (20.0, 1.0);
        let start = Pose::at(vec3(2.0, 3.0, 1.5));
        let ball = yard.world_mut().spawn(body.moving(start, Velocity::linear(Vec3::Z * -5.0)));

        let contacts = yard.gather(6, PhysicsEvents::contacts);
        close(yard.get::<Velocity>(ball).linear.z, 5.0 * mean, 0.05);
        close(contacts.iter().map(|it| it.impulse).sum(), 20.0 * 5.0 * (1.0 + mean), 2.0);
        assert_eq!((contacts[0].bodies, contacts[0].shapes), ([floor, ball], [0, 1]));
        near(contacts[0].point, vec3(2.0, 3.0, 0.0), 0.1);
        near(contacts[0].normal, Vec3::Z, 1e-4);
    }
}

#[test]
fn a_resting_body_is_reported_only_if_its_weight_passes_its_threshold() {
    for (share, reports) in [(0.9, 1), (1.1, 0)] {
        let mut yard = Yard::new();
        let mut body = yard.body(cube(), Motion::DYNAMIC);
        (body.contact_threshold, body.linear_sleep_threshold) =
            (share * 1000.0 * G * TICK / 4.0, 0.0);
        yard.put(body, Vec3::Z * 0.5);
        yard.floor(Material::default());
        yard.run(10);
        assert_eq!(yard.events().contacts().len(), reports);
        for contact in yard.events().contacts() {
            close(contact.impulse, 1000.0 * G * TICK, 5.0);
            near(contact.normal, -Vec3::Z, 1e-4);
        }
    }
}

#[test]
fn each_triangle_brakes_with_its_own_friction() {
    let mut yard = Yard::new();
    let palette = [0.2, 0.8].map(|friction| Material::new(friction, 0.0, 1.0));
    yard.add(square(50.0).painted(palette, [0, 1]), Motion::STATIC, Vec3::ZERO);
    let tile = Shape::cuboid(vec3(0.5, 0.5, 0.1)).made_of(palette[0]);
    let body = yard.body(tile, Motion::DYNAMIC);
    let tiles = [-20.0, 20.0].map(|y| {
        let start = Pose::at(vec3(0.0, y, 0.1));
        yard.world_mut().spawn(body.moving(start, Velocity::linear(Vec3::X * 4.0)))
    });
    yard.run(3 * RATE);
    for (tile, friction) in tiles.into_iter().zip([0.2, 0.5]) {
        close(yard.position(tile).x, 16.0 / (2.0 * friction * G), 0.1);
    }
}

#[test]
fn forces_last_for_one_tick_and_impulses_act_at_once() {
    let mut yard = Yard::weightless();
    let mut body = yard.body(cube(), Motion::DYNAMIC);
    (body.angular_damping, body.usage) = (0.0, Usage::QUERY);
    let [pushed, struck] = [0.0, 5.0].map(|y| yard.put(body, Vec3::Y * y));
    yard.edit::<Forces>(pushed).force = Vec3::X * 30_000.0;
    yard.edit::<Forces>(pushed).torque = Vec3::Z * 5000.0;
    yard.edit::<Forces>(struck).add_impulse_at(Vec3::X * 2000.0, Vec3::Y * -0.25);
    yard.run(3);
    let inertia = 1000.0 / 6.0;
    for (body, spin) in [(pushed, 5000.0 * TICK / inertia), (struck, 500.0 / inertia)] {
        near(yard.get::<Velocity>(body).linear, Vec3::X * 2.0, 1e-3);
        near(yard.get::<Velocity>(body).angular, Vec3::Z * spin, 1e-3);
        assert_eq!(yard.get::<Forces>(body), Forces::default());
    }
}

#[test]
fn a_kinematic_body_reaches_its_target_and_pushes_others() {
    let mut yard = Yard::new();
    yard.floor(Material::default());
    let ram = yard.add(cube(), Motion::KINEMATIC, vec3(0.0, 0.0, 0.6));
    let crate_ = yard.add(cube(), Motion::DYNAMIC, vec3(1.5, 0.0, 0.5));
    yard.run(2 * RATE);
    for tick in 1..=20 {
        let target = Pose::at(vec3(0.1 * tick as f32, 0.0, 0.6));
        yard.world_mut().insert(ram, KinematicTarget(target)).unwrap();
        yard.run(1);
        near(yard.position(ram), target.position, 1e-6);
        near(yard.get::<Velocity>(ram).linear, Vec3::X * 0.1 / TICK, 1e-3);
    }
    close(yard.position(crate_).x, 3.0, 0.1);
    yard.run(2 * RATE);
    near(yard.position(ram), vec3(2.0, 0.0, 0.6), 1e-6);
    assert_eq!(yard.get::<Activity>(ram), Activity::ASLEEP);
}

#[test]
fn an_entity_carries_several_bodies_and_takes_them_with_it() {
    let mut yard = Yard::new();
    let cart = yard.world_mut().spawn((Pose::IDENTITY,));
    let parts = [2.0, 4.0].map(|x| {
        let part = yard.add(cube(), Motion::KINEMATIC, Vec3::X * x);
        yard.world_mut().insert(part, Attached(Pose::at(Vec3::X * x))).unwrap();
        yard.world_mut().set_parent(part, cart).unwrap();
        part
    });
    *yard.edit(cart) = Pose::new(Vec3::Z, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    yard.run(1);
    let line = |yard: &Yard, filter| {
        yard.collision().trace_all(Vec3::Z, vec3(0.0, 9.0, 1.0), &filter).unwrap()
    };
    let all = Filter::objects([channel(0)]);
    let found: Vec<_> = line(&yard, all).iter().map(|it| (it.entity, it.owner)).collect();
    assert_eq!(found, parts.map(|part| (part, cart)));
    let ignored = [cart];
    assert_eq!(line(&yard, all.ignoring(&ignored)), []);
    yard.world_mut().despawn(cart).unwrap();
    assert!(yard.collision().is_empty());
}

#[test]
fn motion_can_change_and_a_body_can_be_teleported_or_disabled() {
    let mut yard = Yard::new();
    let body = yard.add(cube(), Motion::STATIC, Vec3::ZERO);
    let falls = |yard: &mut Yard| {
        let before = yard.position(body);
        yard.run(RATE);
        yard.position(body) != before
    };
    assert!(!falls(&mut yard));
    for motion in
        [Motion::DYNAMIC, Motion::KINEMATIC, Motion::DYNAMIC, Motion::STATIC, Motion::DYNAMIC]
    {
        yard.edit::<Body>(body).motion = motion;
        assert_eq!(falls(&mut yard), motion == Motion::DYNAMIC);
    }
    *yard.edit(body) = Activity::DISABLED;
    assert!(!falls(&mut yard) && yard.collision().is_empty());
    *yard.edit(body) = Activity::AWAKE;
    assert!(falls(&mut yard));
    *yard.edit(body) = Pose::at(Vec3::X);
    *yard.edit(body) = Velocity::ZERO;
    yard.run(RATE);
    near(yard.position(body), vec3(1.0, 0.0, -G / 2.0), 0.03);
}

#[test]
fn a_bullet_does_not_pass_through_a_thin_moving_body() {
    let mut yard = Yard::weightless();
    yard.add(Shape::cuboid(vec3(0.05, 5.0, 5.0)), Motion::DYNAMIC, Vec3::X * 7.3);
    let mut body = yard.body(Shape::sphere(0.05), Motion::DYNAMIC);
    body.flags = BodyFlags::BULLET;
    let shot =
        yard.world_mut().spawn(body.moving(Pose::IDENTITY, Velocity::linear(Vec3::X * 200.0)));
    yard.run(3);
    assert!(yard.position(shot).x < 7.5);
}

#[test]
fn an_attached_body_does_not_push_its_own_parent() {
    let mut yard = Yard::weightless();
    let [cart, bystander] = [0.0, 1.3].map(|x| yard.add(cube(), Motion::DYNAMIC, Vec3::X * x));
    let part = yard.add(cube(), Motion::KINEMATIC, Vec3::X * 0.6);
    yard.world_mut().insert(part, Attached(Pose::at(Vec3::X * 0.6))).unwrap();
    yard.world_mut().set_parent(part, cart).unwrap();
    yard.run(RATE);
    assert_eq!(yard.position(cart), Vec3::ZERO);
    assert!(yard.position(bystander).x > 1.55);

    yard.world_mut().remove::<Attached>(part).unwrap();
    yard.run(RATE);
    assert!(yard.position(cart).x < -0.35);
}

#[test]
fn a_kinematic_body_goes_on_after_a_leap_past_the_speed_limit() {
    let mut yard = Yard::new();
    let body = yard.add(cube(), Motion::KINEMATIC, Vec3::ZERO);
    for x in [5000.0, 5001.0] {
        yard.world_mut().insert(body, KinematicTarget(Pose::at(Vec3::X * x))).unwrap();
        yard.run(1);
        near(yard.position(body), Vec3::X * x, 0.01);
    }
}

#[test]
fn a_fast_body_does_not_pass_through_a_thin_static_one() {
    for wall in [Shape::cuboid(vec3(5.0, 5.0, 0.01)), square(5.0)] {
        let mut yard = Yard::weightless();
        yard.add(wall, Motion::STATIC, Vec3::ZERO);
        let ball = yard.add(Shape::sphere(0.05), Motion::DYNAMIC, vec3(1.0, 0.0, 7.0));
        yard.edit::<Velocity>(ball).linear.z = -300.0;
        yard.run(3);
        assert!(yard.position(ball).z > 0.0, "{}", yard.position(ball));
    }
}
