//! Grid searches against brute force.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_crowd::Grid;
use throng_math::{Purpose, Random, Vec2, vec2};

/// Points on and off a 50 m square, some of them on top of each other.
fn scatter(seed: u64, count: usize) -> Vec<Vec2> {
    let mut random = Random::new(seed, 0, 0, Purpose::new("test"));
    let point = |_| {
        let point = vec2(random.between(-5.0, 55.0), random.between(-5.0, 55.0));
        if random.below(4) == 0 { point.round() } else { point }
    };
    (0..count).map(point).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        cases: 100,
        ..ProptestConfig::default()
    })]

    #[test]
    fn searches_agree_with_brute_force(
        seed: u64,
        counts in prop::array::uniform2(prop_oneof![0..40_usize, 0..9000_usize]),
        cell in 0.3..9.0_f32,
        radius in 0.0..20.0_f32,
    ) {
        let mut grid = Grid::new(vec2(50.0, 50.0), cell);
        // The second build must keep nothing of the first.
        for count in counts {
            let points = scatter(seed ^ count as u64, count);
            grid.build(&points);
            for centre in scatter(!seed, 30) {
                let distance = |index: usize| points[index].distance_squared(centre);
                let near: Vec<_> = (0..count).filter(|&it| distance(it) <= radius * radius).collect();
                let mut found = Vec::new();
                grid.within(centre, radius, |index| found.push(index));
                found.sort();
                prop_assert_eq!(&found, &near);
            }
        }
    }
}

#[test]
fn points_that_are_not_finite_are_kept_and_never_found() {
    let mut grid = Grid::new(vec2(1e6, 10.0), 0.01);
    grid.build(&[Vec2::NAN, Vec2::INFINITY, vec2(1.0, 1.0), Vec2::NEG_INFINITY]);
    let mut found = Vec::new();
    grid.within(Vec2::ZERO, 1e7, |index| found.push(index));
    assert_eq!((grid.len(), found), (4, vec![2]));
    assert_eq!(grid.cell_size(), 1e6 / 4096.0);
}
