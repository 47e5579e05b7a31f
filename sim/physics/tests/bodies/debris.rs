//! The local scene.

use crate::harness::*;

#[test]
fn debris_meets_only_statics_and_leaves_the_hash_alone() {
    let [mut watched, mut unwatched] = [(); 2].map(|()| Harness::new());
    let [(floor, chip), _] = [&mut watched, &mut unwatched].map(|harness| {
        harness.add(cube(), Motion::DYNAMIC, Vec3::Z * 0.5);
        (harness.floor(Material::default()), harness.body(Shape::sphere(0.1), Motion::DYNAMIC))
    });
    let mut debris = DebrisScene::new(10);
    debris.follow(watched.world());
    debris.spawn(&chip, None, Pose::at(Vec3::Z * 2.0), Velocity::ZERO, 60.0).unwrap();
    for _ in 0..2 * RATE {
        std::thread::scope(|scope| {
            scope.spawn(|| debris.advance(TICK));
            assert_eq!(watched.0.step(&mut ()).unwrap(), unwatched.0.step(&mut ()).unwrap());
        });
        debris.follow(watched.world());
    }
    let height = |debris: &DebrisScene| debris.pieces().next().unwrap().2.position.z;
    close(height(&debris), 0.1, 0.01);

    watched.world_mut().despawn(floor).unwrap();
    debris.follow(watched.world());
    debris.advance(0.25);
    assert!(height(&debris) < -0.1);
}

#[test]
fn debris_goes_when_its_time_is_up_or_the_scene_is_full() {
    let harness = Harness::new();
    let (chip, mut debris) = (harness.body(cube(), Motion::DYNAMIC), DebrisScene::new(2));
    debris.follow(harness.world());
    let [_, brief, lasting] = [9.0, 0.1, 9.0]
        .map(|seconds| debris.spawn(&chip, None, Pose::IDENTITY, Velocity::ZERO, seconds).unwrap());
    assert!(debris.spawn(&chip, None, Pose::at(Vec3::NAN), Velocity::ZERO, 1.0).is_err());
    assert!(debris.pieces().map(|it| it.0).eq([brief, lasting]));
    debris.advance(f32::NAN);
    debris.advance(0.2);
    assert!(debris.pieces().map(|it| it.0).eq([lasting]));
}
