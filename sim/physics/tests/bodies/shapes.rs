//! Setups, scales, mirrors, materials and cooking.

use std::f32::consts::PI;

use crate::harness::*;

fn every_shape(random: &mut Random) -> [Shape; 7] {
    let pose = Pose::new(point(random, 0.3), turn(random));
    let heights: Vec<f32> = (0..20).map(|_| random.fraction()).collect();
    let field =
        Shape::height_field(5, Vec2::new(0.5, 0.7), heights).at(Pose::at(Vec3::splat(-1.0)));
    let [a, b, c, d, e] =
        [Shape::sphere(1.0), cube(), Shape::capsule(0.5, 0.7), wedge(), square(1.0)]
            .map(|it| it.at(pose));
    [a, b, c, d, e, cube(), field]
}

/// A line through a scaled body meets it where the unscaled line meets the unscaled body.
#[test]
fn a_scale_stretches_and_mirrors_every_shape() {
    let mut random = random(4);
    for (sort, shape) in every_shape(&mut random).into_iter().enumerate() {
        let mut plain = Harness::new();
        plain.add(shape.clone(), Motion::STATIC, Vec3::ZERO);
        for case in 0..16 {
            let signs =
                Vec3::from_array([1, 2, 4].map(|bit| if case & bit == 0 { 1.0 } else { -1.0 }));
            let scale = signs * if case < 8 { Vec3::splat(1.5) } else { vec3(2.0, 0.5, 1.3) };
            let mut harness = Harness::new();
            let body = harness.add(shape.clone(), Motion::STATIC, Vec3::ZERO);
            harness.edit::<Body>(body).scale = scale;
            let is_faceted = case >= 8 && [0, 2].contains(&sort);
            let mut hits = 0;
            for _ in 0..60 {
                let from = point(&mut random, 1.0).normalize() * 5.0;
                let to = point(&mut random, 0.4) * 2.0 - from;
                let exact = plain.collision().trace(from, to, &any()).unwrap();
                let found = harness.collision().trace(from * scale, to * scale, &any()).unwrap();
                if is_faceted && exact.is_none_or(|it| it.normal.dot(from) < 3.5) {
                    continue;
                }
                assert_eq!(found.is_some(), exact.is_some(), "shape {sort} at {scale}");
                if let Some((found, exact)) = found.zip(exact) {
                    near(found.point / scale, exact.point, if is_faceted { 0.06 } else { 0.005 });
                    near(
                        (found.normal * scale).normalize(),
                        exact.normal,
                        if is_faceted { 0.4 } else { 0.05 },
                    );
                    hits += 1;
                }
            }
            assert!(hits > 5, "shape {sort} at {scale} was hit only {hits} times");
        }
    }
}

#[test]
fn a_height_field_has_each_height_at_its_column_and_row() {
    let mut harness = Harness::new();
    let height = |x: f32, y: f32| 0.3 * x - 0.1 * y;
    let heights = (0..12).map(|at| height((at % 4) as f32 * 2.0, (at / 4) as f32 * 3.0));
    harness.add(
        Shape::height_field(4, Vec2::new(2.0, 3.0), Vec::from_iter(heights)),
        Motion::STATIC,
        Vec3::ZERO,
    );
    // These include the lines between cells, where a ray could slip through.
    for (x, y) in (1..12).flat_map(|x| (1..12).map(move |y| (x as f32 / 2.0, y as f32 / 2.0))) {
        let hit = harness.collision().trace(vec3(x, y, 9.0), vec3(x, y, -9.0), &any()).unwrap();
        close(hit.unwrap_or_else(|| panic!("no hit at {x}, {y}")).point.z, height(x, y), 1e-4);
    }
}

#[test]
fn a_height_field_is_hit_where_a_mesh_of_its_triangles_is() {
    let (mut random, [mut field, mut mesh]) = (random(7), [(); 2].map(|()| Harness::new()));
    let corners = Vec::from_iter(
        (0..400).map(|at| vec3((at % 20) as f32, (at / 20) as f32, random.fraction())),
    );
    let cells = (0..380).filter(|at| at % 20 < 19);
    let triangles =
        Vec::from_iter(cells.flat_map(|at| [[at, at + 1, at + 21], [at, at + 21, at + 20]]));
    let heights = Vec::from_iter(corners.iter().map(|it| it.z));
    field.add(Shape::height_field(20, Vec2::ONE, heights), Motion::STATIC, vec3(-10.0, -10.0, 0.0));
    mesh.add(Shape::mesh(corners, triangles), Motion::STATIC, vec3(-10.0, -10.0, 0.0));
    let mut hits = 0;
    for _ in 0..1000 {
        let [from, to] = [(); 2].map(|()| point(&mut random, 1.0) * vec3(15.0, 15.0, 2.0));
        let [found, exact] =
            [&field, &mesh].map(|it| it.collision().trace(from, to, &any()).unwrap());
        close(found.map_or(-1.0, |it| it.distance), exact.map_or(-1.0, |it| it.distance), 1e-3);
        hits += usize::from(found.is_some());
    }
    assert!(hits > 300, "only {hits} hits");
}

#[test]
fn mass_follows_the_formulas() {
    let harness = Harness::new();
    let scale = vec3(-2.0, 3.0, 0.5);
    let mass = |shapes: Vec<Shape>, scale, subset| {
        let mut body = Body::new(
            add_setup(harness.world(), &BodySetup::new(shapes)).unwrap(),
            Motion::DYNAMIC,
        );
        body.scale = scale;
        mass_properties(harness.world(), &body, subset).unwrap()
    };
    let ball = mass(vec![Shape::sphere(0.5)], Vec3::splat(2.0), None);
    close(ball.mass, 4000.0 / 3.0 * PI, 0.01);
    near(ball.inertia, Vec3::splat(0.4 * ball.mass), 0.01);
    let corner = mass(vec![wedge()], scale, None);
    close(corner.mass, 500.0, 0.01);
    near(corner.centre, scale / 4.0, 1e-5);

    let row = Vec::from_iter((0..4).map(|x| cube().at(Pose::at(Vec3::X * x as f32))));
    let pair = mass(row, Vec3::ONE, Some(&[1, 3]));
    close(pair.mass, 2000.0, 0.01);
    near(pair.centre, Vec3::X * 2.0, 1e-5);
    close(pair.inertia.max_element(), 2000.0 / 6.0 + 2000.0, 1.0);
    close(pair.inertia.min_element(), 2000.0 / 6.0, 1.0);
}

#[test]
fn a_mirrored_hull_rests_on_the_ground() {
    let mut harness = Harness::new();
    harness.add(
        Shape::height_field(2, Vec2::splat(9.0), [0.0; 4]),
        Motion::STATIC,
        vec3(-3.0, -5.0, 0.0),
    );
    let body = harness.add(wedge(), Motion::DYNAMIC, Vec3::Z * 0.2);
    harness.edit::<Body>(body).scale = vec3(-1.0, 2.0, 1.0);
    assert_eq!(harness.gather(2 * RATE, PhysicsEvents::slept), [body]);
    near(harness.position(body), Vec3::ZERO, 0.02);
}

#[test]
fn a_shape_that_leaves_a_subset_drops_what_lay_on_it() {
    let mut harness = Harness::new();
    let row = BodySetup::new([0.0, 2.0].map(|x| cube().at(Pose::at(Vec3::X * x))));
    let wall = harness
        .put(Body::new(add_setup(harness.world(), &row).unwrap(), Motion::STATIC), Vec3::ZERO);
    let [first, second] =
        [0.0, 2.0].map(|x| harness.add(Shape::sphere(0.5), Motion::DYNAMIC, vec3(x, 0.0, 1.0)));
    harness.run(2 * RATE);
    harness.world_mut().insert(wall, Subset(vec![0])).unwrap();
    harness.run(RATE);
    near(harness.position(first), Vec3::Z, 0.01);
    assert!(harness.position(second).z < -3.0);
    close(
        harness.collision().trace(Vec3::X * 5.0, -Vec3::X, &any()).unwrap().unwrap().point.x,
        0.5,
        1e-5,
    );
}

#[test]
fn a_complex_trace_gives_the_triangle_and_its_material() {
    let mut harness = Harness::new();
    let palette = [7, 8].map(|surface| Material::default().with_surface(surface));
    let corners =
        [vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(1.0, 1.0, 0.0), vec3(-1.0, 1.0, 0.0)];
    // Cooking drops the first triangle, which must not shift the numbers.
    let mesh = Shape::mesh(corners, [[0, 0, 1], [0, 1, 2], [0, 2, 3]]).painted(palette, [0, 1, 0]);
    let setup = add_setup(harness.world(), &BodySetup::new([cube()]).with_complex([mesh])).unwrap();
    harness.put(Body::new(setup, Motion::STATIC), Vec3::ZERO);
    for (x, filter, expected) in [
        (0.3, any(), (0, None, 0, 0.5)),
        (0.3, any().complex(), (1, Some(1), 8, 0.0)),
        (-0.3, any().complex(), (1, Some(2), 7, 0.0)),
    ] {
        let (world, from, to) = (harness.collision(), vec3(x, 0.0, 2.0), vec3(x, 0.0, -2.0));
        let swept = world.sweep(Volume::Sphere(0.1), Pose::at(from), to, &filter);
        for hit in [world.trace(from, to, &filter), swept].map(|it| it.unwrap().unwrap()) {
            assert_eq!(
                (hit.shape, hit.triangle, hit.material.surface),
                (expected.0, expected.1, expected.2)
            );
            close(hit.point.z, expected.3, 1e-3);
        }
    }
}

#[test]
fn cooking_is_cached_by_content_and_can_be_switched_off() {
    let mut cooker = Cooker::new();
    cooker.prepare(&BodySetup::new([wedge(), square(1.0), wedge().at(Pose::at(Vec3::X))])).unwrap();
    assert_eq!(cooker.cooked(), 2);
    let mut cooker = Cooker::from_bytes(&cooker.to_bytes().unwrap()).unwrap();
    cooker.set_enabled(false);

    let mut harness = Harness::new();
    harness.world_mut().insert_resource(cooker);
    let mirrored = harness.add(wedge(), Motion::DYNAMIC, Vec3::ZERO);
    harness.edit::<Body>(mirrored).scale.x = -1.0;
    harness.run(1);
    let changed = BodySetup::new([cube(), square(2.0)]);
    assert_eq!(add_setup(harness.world(), &changed), Err(PhysicsError::NotCooked(1)));
    harness.world().resource_mut::<Cooker>().set_enabled(true);
    assert_eq!(
        add_setup(harness.world(), &changed).unwrap(),
        add_setup(harness.world(), &changed).unwrap()
    );
    assert_eq!(harness.world().resource::<Cooker>().cooked(), 1);
}

/// Points on a grid are coplanar, collinear and repeated in every way.
#[test]
fn awkward_clouds_of_points_become_hulls_that_hold_them() {
    let mut random = random(5);
    for round in 0..400 {
        let (mut harness, offset) = (Harness::new(), point(&mut random, 50.0));
        let pose =
            Pose::new(offset, if round % 2 == 0 { turn(&mut random) } else { Quat::IDENTITY });
        let extra = (0..round % 40).map(|_| point(&mut random, 2.0).round());
        let cloud = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].into_iter().chain(extra);
        let cloud = Vec::from_iter(cloud.map(|it| pose.transform(it * vec3(1.0, 0.3, 0.05))));
        harness.add(Shape::hull(cloud.clone()), Motion::DYNAMIC, Vec3::ZERO);
        let world = harness.collision();
        for point in cloud {
            let found = world.overlap(Volume::Sphere(0.01), Pose::at(point), &any()).unwrap();
            assert!(found.is_some(), "round {round}");
        }
        harness.run(1);
    }
}

#[test]
fn a_shape_that_is_turned_in_its_setup_has_its_own_inertia_turned() {
    let (harness, mut random) = (Harness::new(), random(6));
    let weigh = |shape: Shape, scale: Vec3| {
        let mut body = harness.body(shape, Motion::DYNAMIC);
        body.scale = scale;
        mass_properties(harness.world(), &body, None).unwrap()
    };
    let moment = |of: MassProperties, axis: Vec3| {
        let own = of.axes.inverse() * axis;
        of.inertia.dot(own * own)
    };
    for shape in [Shape::sphere(0.5), Shape::capsule(0.3, 0.8), Shape::cuboid(vec3(0.2, 0.5, 0.9))]
    {
        for signs in [Vec3::ONE, vec3(1.0, -1.0, 1.0), vec3(-1.0, 1.0, -1.0)] {
            let (pose, axis) = (
                Pose::new(point(&mut random, 2.0), turn(&mut random)),
                point(&mut random, 1.0).normalize(),
            );
            let [plain, turned] =
                [weigh(shape.clone(), Vec3::ONE), weigh(shape.clone().at(pose), signs)];
            close(turned.mass / plain.mass, 1.0, 1e-4);
            near(turned.centre, signs * pose.position, 1e-4);
            close(moment(turned, signs * (pose.rotation * axis)) / moment(plain, axis), 1.0, 1e-4);
        }
    }
}

/// If cooking now gives other bytes, change `RECIPE` and add a sample. This one must then open, stale.
#[test]
fn the_first_cooking_cache_opens_and_is_what_would_be_cooked_now() {
    const SAMPLE: &str =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/formats/cooking-1.cache");
    let mut random = random(9);
    let lattice =
        (0..27).map(|at| Vec3::from_array([at % 3, at / 3 % 3, at / 9].map(|it| it as f32)));
    let setup = BodySetup::new([
        Shape::hull([(); 30].map(|()| point(&mut random, 1.0))),
        Shape::hull(Vec::from_iter(lattice)),
        Shape::mesh([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X * 2.0], [[0, 1, 3], [0, 1, 2]]),
    ]);
    let mut fresh = Cooker::new();
    fresh.prepare(&setup).unwrap();
    let sample = std::fs::read(SAMPLE).unwrap();
    let mut loaded = Cooker::from_bytes(&sample).unwrap();
    loaded.set_enabled(false);
    assert_eq!(loaded.prepare(&setup), Ok(()));
    assert_eq!(fresh.to_bytes().unwrap(), sample);
}
