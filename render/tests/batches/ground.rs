//! Heights, and rays that meet them.

use glam::{Vec2, Vec3, vec2, vec3};
use throng_render::Ground;
use throng_render::model::Image;

use crate::harness::seeded;

/// 80 m by 60, with a height for the middle of each cell.
fn ground(height: impl Fn(Vec2) -> f32) -> Ground {
    let middles = (0..1200).map(|at| vec2((at % 40) as f32, (at / 40) as f32) * 2.0 + 1.0);
    Ground::new(2.0, Image::from_fn([40, 30], |_, _| [0; 4]), middles.map(height).collect())
}

#[test]
fn a_saddle_is_followed_exactly_and_goes_on_level_beyond_the_edges() {
    let (saddle, random) = (|it: Vec2| 0.01 * it.x * it.y - 0.3 * it.x, &mut seeded(1));
    let ground = ground(saddle);
    for point in (0..500).map(|_| random.in_disc(100.0) + 30.0) {
        let expected = saddle(point.clamp(Vec2::ONE, vec2(79.0, 59.0)));
        assert!((ground.height_at(point) - expected).abs() < 1e-3, "{point}");
    }
}

#[test]
fn a_ray_stops_at_the_first_hill_in_its_way() {
    let (ground, random) = (ground(|it| 4.0 * (0.2 * it.x).sin() + 0.1 * it.y), &mut seeded(2));
    let clearance = |point: Vec3| point.z - ground.height_at(point.truncate());
    for _ in 0..200 {
        let from = (random.in_disc(30.0) + 30.0).extend(random.between(10.5, 25.0));
        let along = random.direction().extend(-random.between(0.1, 1.0)) * random.between(0.1, 9.0);
        let hit = ground.cast(from, along).unwrap();
        assert!(clearance(hit).abs() < 0.01, "{from} {along}");
        assert!((hit - from).normalize().distance(along.normalize()) < 1e-3);
        // It may graze a crest.
        assert!((0..200).all(|at| clearance(from.lerp(hit, at as f32 / 200.0)) > -0.1));
    }
}

#[test]
fn flat_ground_is_met_only_by_a_ray_that_points_down() {
    let ground = Ground::new(1.0, Image::from_fn([2, 2], |_, _| [0; 4]), Vec::new());
    let cast = |z: f32| ground.cast(Vec3::Z * 8.0, vec3(1.0, 0.0, z));
    assert_eq!([-0.5, 0.0, 0.5].map(cast), [Some(Vec3::X * 16.0), None, None]);
}
