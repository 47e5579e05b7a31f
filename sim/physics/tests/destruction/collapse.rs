//! A wall and a tower, from the first blow to sleeping rubble.

use std::num::NonZeroU64;

use throng_math::{Vec3, vec3};
use throng_physics::destruction::{Effect, PieceState, add_asset};
use throng_physics::fields::{Falloff, Field, Ramp};
use throng_physics::fracture::{Blueprint, Cut, Solid};
use throng_physics::{Body, Material, Quat};
use throng_sim::SyncTest;
use throng_state::{Hasher, Snapshot};

use crate::fracture::{build, samples};
use crate::harness::{Harness, footing};

/// A stone is in the air, and a shake and a blast wait in the queue.
fn siege() -> Harness {
    let wall = Solid::cuboid(Vec3::Z * 1.5, vec3(3.0, 0.5, 1.5));
    let wall = wall.cut(Cut::slices([3, 1, 2], 0.3)).cut(Cut::voronoi(3));
    let tower = Solid::cuboid(Vec3::Z * 4.5, vec3(0.6, 0.5, 1.5)).cut(Cut::voronoi(5));
    let keep = Blueprint::new(2).solid(wall).solid(tower).anchor(footing());
    let mut harness = Harness::on_ground();
    harness.place_with(&keep.thresholds([4e3, 6e3]), |it| it.damping(0.1, 0.5));
    let stone = harness.throw(900.0, vec3(0.0, -6.0, 2.5), Vec3::Y * 20.0);
    // Or it would roll for ever.
    harness.0.world_mut().get_mut::<Body>(stone).unwrap().angular_damping = 5.0;
    let blast = Field::radial_falloff(Vec3::Z * 2.0, 1.6, Ramp::new(Falloff::None, 7e3));
    harness.queue().apply(Effect::ExternalStrain(blast)).unwrap();
    let shake = Field::random_vector(900.0, 1) + Field::uniform(Vec3::Y * 2e4);
    harness.queue().add_persistent(Effect::Force(shake.within(Vec3::Z * 3.5, 1.6))).unwrap();
    harness
}

fn highest(harness: &Harness) -> f32 {
    harness.leaves(|it| it.position().z).into_iter().max_by(f32::total_cmp).unwrap()
}

#[test]
fn a_collapse_is_the_same_when_restored_at_every_tick() {
    let mut test = SyncTest::new(|| siege().0).rebuilding_every(NonZeroU64::new(7).unwrap());
    test.run(50).unwrap();
    let mut plain = siege();
    assert!(plain.run(50).len() > 10);
    assert_eq!(plain.0.hash().unwrap(), test.lead_mut().hash().unwrap());
}

#[test]
fn a_saved_collapse_goes_on_in_a_runner_that_has_no_assets() {
    for ticks in [0, 6, 20] {
        let (mut first, mut second) = (siege(), Harness::in_space());
        first.run(ticks);
        let file = Snapshot::of(first.world()).unwrap().to_bytes().unwrap();
        second.0.restore(&Snapshot::from_bytes(&file).unwrap()).unwrap();
        for _ in 0..25 {
            assert_eq!(first.0.step(&mut ()).unwrap(), second.0.step(&mut ()).unwrap());
        }
        assert_eq!(first.leaves(|it| it.bounds()), second.leaves(|it| it.bounds()));
    }
}

#[test]
fn the_tower_falls_and_sleeping_rubble_is_not_hashed_again() {
    let mut harness = siege();
    let (count, top) = (harness.states().len(), highest(&harness));
    harness.run(300);
    let states = harness.states();
    assert_eq!(states.len(), count);
    assert!(top > 5.0 && highest(&harness) < 3.0, "{}", highest(&harness));
    assert!(
        states.contains(&PieceState::Static) && states.contains(&PieceState::Sleeping),
        "{states:?}"
    );
    assert!(!states.contains(&PieceState::Dynamic), "{states:?}");
    assert!(harness.leaves(|it| it.bounds().low.z).iter().all(|&low| low > -0.05));

    let mut hasher = Hasher::new();
    hasher.hash(harness.world()).unwrap();
    assert!(hasher.bytes_read() > 0);
    // The persistent field is still there, but reaches no loose piece.
    harness.run(3);
    hasher.hash(harness.world()).unwrap();
    assert_eq!(hasher.bytes_read(), 0);
}

#[test]
fn the_solver_takes_every_piece_that_fracture_makes() {
    let harness = Harness::in_space();
    for (solid, ..) in samples() {
        add_asset(harness.world(), build(solid), Material::default()).unwrap();
    }
    for seed in 0..40 {
        let turn = Quat::from_rotation_z(seed as f32);
        let solid = Solid::rotated_cuboid(Vec3::X * 20.0 * seed as f32, turn, vec3(5.0, 0.4, 3.0));
        let solid =
            solid.cut(Cut::slices([3, 1, 2], (seed % 3) as f32 / 2.0)).cut(Cut::voronoi(12));
        let collection = Blueprint::new(seed).solid(solid).build().unwrap();
        add_asset(harness.world(), collection, Material::default()).unwrap();
    }
}

#[test]
fn a_leaf_whose_exact_corners_cannot_be_cooked_is_still_taken() {
    // Leaf 82 of this collection is one.
    let solid = Solid::cuboid(Vec3::ZERO, vec3(50.0, 4.0, 30.0)).cut(Cut::slices([3, 2, 2], 1.0));
    let collection = Blueprint::new(560).solid(solid.cut(Cut::voronoi(6)).cut(Cut::voronoi(3)));
    add_asset(Harness::in_space().world(), collection.build().unwrap(), Material::default())
        .unwrap();
}
