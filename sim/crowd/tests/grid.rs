//! Grid searches against brute force.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_crowd::{Grid, Rivals};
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
        let (mut grid, mut rivals) = (Grid::new(vec2(50.0, 50.0), cell), Rivals::default());
        // The second build must keep nothing of the first.
        for count in counts {
            let points = scatter(seed ^ count as u64, count);
            let group = |index: usize| (points[index].x / 13.0) as u32 % 3;
            grid.build(&points);
            rivals.build(&grid, group);
            for (centre, own) in scatter(!seed, 30).into_iter().zip((0..3).cycle()) {
                let distance = |index: usize| points[index].distance_squared(centre);
                let mut near: Vec<_> = (0..count).filter(|&it| distance(it) <= radius * radius).collect();
                let mut found = Vec::new();
                grid.within(centre, radius, |index| found.push(index));
                found.sort();
                prop_assert_eq!(&found, &near);

                let accept = |index: usize| !index.is_multiple_of(5);
                near.retain(|&index| group(index) != own && accept(index));
                let nearest = rivals.nearest(&grid, centre, radius, own, u32::MAX, |index, _| accept(index));
                prop_assert!(nearest.is_none_or(|index| near.contains(&index)));
                prop_assert_eq!(nearest.map(distance), near.into_iter().map(distance).min_by(f32::total_cmp));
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
