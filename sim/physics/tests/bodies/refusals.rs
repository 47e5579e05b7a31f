//! Bad input is refused with its cause, and harms nothing else.

use crate::harness::*;

const NAN: f32 = f32::NAN;

#[test]
fn a_bad_shape_is_refused_by_its_number() {
    let harness = Harness::new();
    let flat = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ONE.with_z(0.0)];
    for (shape, cause) in [
        (Shape::sphere(NAN), "the radius is NaN"),
        (Shape::cuboid(Vec3::ZERO), "a half size is 0"),
        (Shape::capsule(1.0, -1.0), "the half height is -1"),
        (Shape::hull([Vec3::X]), "it has 1 points"),
        (Shape::hull([Vec3::X; 9]), "the points of its hull lie in a plane"),
        (Shape::hull(flat), "the points of its hull lie in a plane"),
        (Shape::hull([Vec3::INFINITY; 4]), "a point is [inf"),
        (Shape::mesh(flat, [[0, 1, 2], [0, 1, 4]]), "triangle 1 names a vertex past the last"),
        (Shape::mesh(flat, [[0, 1, 1]]), "none of its triangles has an area"),
        (
            square(1.0).painted([Material::default()], [0]),
            "it has 2 triangles, but materials for 1",
        ),
        (square(1.0).painted([Material::default()], [0, 1]), "triangle 1 names no material"),
        (
            Shape::height_field(0, Vec2::ONE, [0.0; 4]),
            "4 heights do not make two or more rows of 0",
        ),
        (Shape::height_field(2, Vec2::ONE, [NAN; 4]), "a height is NaN"),
        (cube().made_of(Material::new(0.5, 2.0, 1.0)), "the restitution is 2"),
        (cube().at(Pose::new(Vec3::ZERO, Quat::NAN)), "the rotation is [NaN"),
    ] {
        let error =
            add_setup(harness.world(), &BodySetup::new([cube(), shape])).unwrap_err().to_string();
        assert!(error.starts_with(&format!("shape 1: {cause}")), "{error}");
    }
    assert!(add_setup(harness.world(), &BodySetup::new([])).is_err());
}

#[test]
fn a_bad_body_is_left_out_and_the_rest_go_on() {
    type Corrupt = fn(&mut Harness, Entity);
    let cases: [(Corrupt, &str); 12] = [
        (|harness, it| harness.edit::<Pose>(it).position.x = NAN, "the position is [NaN"),
        (|harness, it| harness.edit::<Pose>(it).rotation *= 0.0, "the rotation is [0"),
        (|harness, it| harness.edit::<Velocity>(it).angular.y = 1e30, "the angular velocity is"),
        (|harness, it| harness.edit::<Body>(it).scale.z = 0.0, "the size of a scale is 0"),
        (|harness, it| harness.edit::<Body>(it).mass = -1.0, "the mass is -1"),
        (|harness, it| harness.edit::<Body>(it).linear_damping = NAN, "the linear damping is NaN"),
        (|harness, it| harness.edit::<Forces>(it).impulse.x = NAN, "the impulse is [NaN"),
        (
            |harness, it| *harness.edit(it) = harness.body(square(1.0), Motion::DYNAMIC),
            "it is dynamic, but",
        ),
        (
            |harness, it| {
                let setup = BodySetup::new([cube(), Shape::height_field(2, Vec2::ONE, [0.0; 4])]);
                harness.edit::<Body>(it).setup = add_setup(harness.world(), &setup).unwrap();
            },
            "it is dynamic, but has a height field",
        ),
        (
            |harness, it| _ = harness.world_mut().insert(it, Subset(vec![1])),
            "its subset names shape 1, of 1",
        ),
        (|harness, it| _ = harness.world_mut().remove::<Velocity>(it), "it has no Velocity"),
        (
            |harness, it| {
                harness.world_mut().set_field(it, "physics::Body", "setup", 9_u32).unwrap()
            },
            "the world has no setup 9",
        ),
    ];
    for (corrupt, cause) in cases {
        let mut harness = Harness::new();
        let [bad, good] = [0.0, 5.0].map(|x| harness.add(cube(), Motion::DYNAMIC, Vec3::X * x));
        harness.run(1);
        corrupt(&mut harness, bad);
        harness.0.step(&mut ()).unwrap();
        let refused = harness.events().refused().to_vec();
        assert!(
            matches!(&refused[..], [it] if it.entity == bad && it.cause.starts_with(cause)),
            "{refused:?}"
        );
        close(harness.get::<Velocity>(good).linear.z, -2.0 * TICK * G, 1e-4);
        assert!(!harness.collision().is_empty());
    }
}

#[test]
fn the_largest_pushes_on_the_smallest_and_largest_bodies_stay_finite() {
    let mut harness = Harness::new();
    harness.floor(Material::default());
    let bodies = [1e-3, 1.0, 1e3].map(|scale| {
        let body = harness.add(wedge(), Motion::DYNAMIC, Vec3::ZERO);
        harness.edit::<Body>(body).scale = Vec3::splat(scale * 0.999 + 1e-5);
        body
    });
    for _ in 0..10 {
        for body in bodies {
            let (forces, most) = (harness.edit::<Forces>(body), Vec3::splat(1e15));
            (forces.force, forces.torque, forces.impulse, forces.angular_impulse) =
                (most, most, most, -most);
        }
        harness.run(1);
    }
    for body in bodies {
        assert!(
            harness.position(body).is_finite() && harness.get::<Velocity>(body).angular.is_finite()
        );
    }
}

#[test]
fn bad_joints_settings_and_queries_are_refused() {
    let mut harness = Harness::new();
    let body = harness.add(cube(), Motion::DYNAMIC, Vec3::ZERO);
    let joint =
        harness.world_mut().spawn((Joint::new(JointKind::BALL, [body; 2], [Pose::IDENTITY; 2]),));
    harness.0.step(&mut ()).unwrap();
    assert_eq!(harness.events().refused()[0].entity, joint);
    harness.world().resource_mut::<PhysicsSettings>().substeps = 0;
    harness.0.step(&mut ()).unwrap();
    assert_eq!(harness.events().refused()[0].cause, "it has 0 substeps, not from 1 to 64");

    let world = harness.collision();
    assert!(world.trace(Vec3::NAN, Vec3::ZERO, &any()).is_err());
    assert!(world.trace_all(Vec3::ZERO, Vec3::splat(1e30), &any()).is_err());
    assert!(world.sweep(Volume::Sphere(0.0), Pose::IDENTITY, Vec3::X, &any()).is_err());
    assert!(world.overlap(Volume::Cuboid(Vec3::NAN), Pose::IDENTITY, &any()).is_err());
    let things =
        vec![Thing::new(body, Volume::Sphere(1.0), Pose::at(Vec3::NAN), Collision::default())];
    assert!(world.trace(Vec3::ZERO, Vec3::X, &any().including(&things)).is_err());
    assert_eq!(world.trace(Vec3::ZERO, Vec3::ZERO, &any()).unwrap().unwrap().distance, 0.0);
}
