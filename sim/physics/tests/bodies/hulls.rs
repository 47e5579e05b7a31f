//! Hulls of points that lie in planes and on lines.

use throng_ecs::World;
use throng_math::{Purpose, Random, Vec3};
use throng_physics::{
    Body, BodySetup, Cooker, Material, Motion, PhysicsSettings, Pose, Quat, Shape,
};

#[test]
fn a_turned_lattice_has_the_mass_and_inertia_of_its_box() {
    let mut world = World::new();
    throng_physics::install(&mut world, PhysicsSettings::default()).unwrap();
    for seed in 0..2000 {
        let mut random = Random::new(seed, 0, 0, Purpose::new("lattice"));
        let mut draw = |low, high| Vec3::from_array([(); 3].map(|()| random.between(low, high)));
        let (size, centre) = (draw(0.2, 5.0), draw(-20.0, 20.0));
        let turn =
            if seed % 4 == 0 { Quat::IDENTITY } else { Quat::from_scaled_axis(draw(-2.0, 2.0)) };
        let share =
            |at: u64| Vec3::from_array([at % 4, at / 4 % 4, at / 16].map(|it| it as f32 / 3.0));
        let points =
            (0..64).map(|at| centre + turn * (size * (share((at * 27 + seed) % 64) - 0.5)));
        let setup = BodySetup::new([Shape::hull(Vec::from_iter(points))]);
        let body = Body::new(throng_physics::add_setup(&world, &setup).unwrap(), Motion::DYNAMIC);
        let found = throng_physics::mass_properties(&world, &body, None).unwrap();

        let mass = size.element_product() * Material::default().density;
        let inertia = mass / 12.0 * (size.length_squared() - size * size);
        assert!((found.mass / mass - 1.0).abs() < 1e-3, "{seed}: {} for {mass}", found.mass);
        assert!(found.centre.abs_diff_eq(centre, 1e-3), "{seed}");
        let [mut ours, mut exact] = [found.inertia, inertia].map(|it| it.to_array());
        [&mut ours, &mut exact].into_iter().for_each(|it| it.sort_by(f32::total_cmp));
        assert!((0..3).all(|axis| (ours[axis] / exact[axis] - 1.0).abs() < 2e-3), "{seed}");
    }
}

#[test]
fn a_bounding_box_follows_the_scale_the_pose_and_the_subset() {
    let mut world = World::new();
    throng_physics::install(&mut world, PhysicsSettings::default()).unwrap();
    let ball = Shape::sphere(1.0).at(Pose::at(Vec3::X * 5.0));
    let setup = BodySetup::new([Shape::cuboid(Vec3::new(1.0, 2.0, 3.0)), ball]);
    let mut body = Body::new(throng_physics::add_setup(&world, &setup).unwrap(), Motion::DYNAMIC);
    body.scale = Vec3::splat(2.0);
    // A quarter turn takes +x to +y.
    let pose = Pose::new(Vec3::X * 100.0, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    for (subset, low, high) in [
        (None, [96.0, -2.0, -6.0], [104.0, 12.0, 6.0]),
        (Some(&[1][..]), [98.0, 8.0, -2.0], [102.0, 12.0, 2.0]),
    ] {
        let found = throng_physics::bounding_box(&world, &body, subset, pose).unwrap();
        assert!(found.low.abs_diff_eq(low.into(), 1e-4), "{found:?}");
        assert!(found.high.abs_diff_eq(high.into(), 1e-4), "{found:?}");
    }
    let empty = throng_physics::bounding_box(&world, &body, Some(&[]), pose).unwrap();
    assert!(!empty.touches(empty));
    assert!(throng_physics::bounding_box(&world, &body, Some(&[2]), pose).is_err());
}

#[test]
fn points_on_a_slanted_line_or_strip_are_refused_as_flat() {
    for seed in 0..400 {
        let mut random = Random::new(seed, 0, 0, Purpose::new("strip"));
        let turn =
            Quat::from_scaled_axis(Vec3::from_array([(); 3].map(|()| random.between(-2.0, 2.0))));
        let width = if seed % 2 == 0 { 0.0 } else { 0.002 };
        let mut point = || Vec3::new(random.between(-5.0, 5.0), random.between(0.0, width), 0.0);
        let setup = BodySetup::new([Shape::hull([(); 8].map(|()| turn * point()))]);
        let error = Cooker::new().prepare(&setup).expect_err("it has no thickness").to_string();
        assert_eq!(error, "shape 0: the points of its hull lie in a plane", "{seed}");
    }
}
