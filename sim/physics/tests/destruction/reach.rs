//! A field is sampled only near where it has a value, and misses no leaf for that.

use throng_math::{Vec3, vec3};
use throng_physics::destruction::{Effect, Placement, add_asset};
use throng_physics::fields::Field;
use throng_physics::fracture::{Blueprint, Cut, DynamicState, Solid};
use throng_physics::{Body, Material, Pose, Quat};

use crate::harness::{Harness, beam};

#[test]
fn a_tiny_field_finds_each_leaf_of_a_turned_and_broken_instance() {
    let wall = Solid::cuboid(Vec3::X * 30.0, vec3(9.0, 0.5, 2.0));
    let wall = wall.cut(Cut::slices([3, 1, 1], 0.3)).cut(Cut::voronoi(3)).cut(Cut::voronoi(2));
    let mut harness = Harness::in_space();
    let collection = Blueprint::new(3).solid(wall).build().unwrap();
    let asset = add_asset(harness.world(), collection, Material::default()).unwrap();
    let pose = Pose::new(vec3(900.0, -40.0, 7.0), Quat::from_scaled_axis(vec3(0.4, -0.9, 1.3)));
    let placement = Placement::new(asset, pose).state(DynamicState::Static);
    let instance = placement.spawn(harness.0.world_mut()).unwrap();
    for (round, piece) in [0, 1, 2, 12].into_iter().enumerate() {
        for centroid in harness.leaves(|it| it.position()) {
            harness.apply(Effect::InternalStrain(Field::uniform(1.0).within(centroid, 0.001)));
        }
        assert_eq!(harness.leaves(|it| it.internal_strain()), [round as f32 + 1.0; 18]);
        harness.queue().release(instance, piece);
        assert_eq!(harness.run(1), [piece]);
    }
}

#[test]
fn a_far_field_leaves_an_instance_alone_unless_its_zero_is_a_setting() {
    let mut harness = Harness::in_space();
    harness.place(&beam());
    let body = harness.leaves(|it| it.body())[0];
    let group = |harness: &Harness| harness.world().get::<Body>(body).unwrap().group;
    // Any work on the instance would put back the group of its leaves.
    harness.0.world_mut().get_mut::<Body>(body).unwrap().group = 7;
    let far = Field::radial_mask(Vec3::Z * 50.0, 1.0, 3, 0);
    harness.apply(Effect::Kill(far.clone().to_scalar()));
    assert_eq!(group(&harness), 7);
    harness.apply(Effect::CollisionGroup(Field::uniform(2)));
    assert_eq!(group(&harness), 2);
    harness.apply(Effect::CollisionGroup(far));
    assert_eq!(group(&harness), 0);
}
