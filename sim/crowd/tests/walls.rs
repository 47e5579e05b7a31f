//! Walls against brute force.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_crowd::Walls;
use throng_math::{Purpose, Random, Vec2, max, vec2};

const SIDE: u32 = 24;

fn is_rubble(seed: u64, x: u32, y: u32) -> bool {
    Random::new(seed, x.into(), y.into(), Purpose::new("test")).below(8) == 0
}

fn cells() -> impl Iterator<Item = (u32, u32)> {
    (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE))
}

/// From a point to the square of a 2 m cell, shrunk by `inset`.
fn distance(point: Vec2, (x, y): (u32, u32), inset: f32) -> f32 {
    let centre = vec2(x as f32, y as f32) * 2.0 + 1.0;
    ((point - centre).abs() - (1.0 - inset)).max(Vec2::ZERO).length()
}

fn point(low: f32, high: f32) -> impl Strategy<Value = Vec2> {
    (low..high, low..high).prop_map(Vec2::from)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_push_crosses_a_wall_one_cell_thick(
        diagonal: bool,
        cell in 0.1..3.0_f32,
        radius in 0.0..2.0_f32,
        pushes in prop::collection::vec(prop_oneof![point(-0.3, 0.6), point(-5.0, 9.0), point(-1e4, 1e4)], 60),
    ) {
        // The diagonal's cells touch only at their corners.
        let line = |x: u32, y: u32| if diagonal { x + y } else { x };
        let walls = Walls::new(SIDE, SIDE, cell, |x, y| line(x, y) == 12);
        let mut at = Vec2::splat(3.5 * cell);
        for push in pushes {
            at = walls.slide(at, at + push, radius);
            prop_assert!(at.min_element() >= 0.0 && at.y / cell < SIDE as f32);
            prop_assert!(line((at.x / cell) as u32, (at.y / cell) as u32) < 12);
        }
    }

    #[test]
    fn a_ball_ends_clear_of_the_walls(seed: u64, from in point(0.0, 48.0), step in point(-3.0, 3.0)) {
        let walls = Walls::new(SIDE, SIDE, 2.0, |x, y| is_rubble(seed, x, y));
        let room = |at: Vec2| {
            let walls = cells().filter(|&(x, y)| is_rubble(seed, x, y)).map(|cell| distance(at, cell, 0.0));
            walls.chain([at.x, at.y, 48.0 - at.x, 48.0 - at.y]).min_by(f32::total_cmp).unwrap()
        };
        prop_assert_eq!(walls.fits(from, 0.4), room(from) >= 0.4);
        let end = walls.slide(from, from + step, 0.4);
        prop_assert!(room(end) > 0.399);
        if room(from) > step.length() + 0.4 {
            prop_assert!(end.distance(from + step) < 1e-4);
        }
    }

    #[test]
    fn a_ball_in_a_wall_or_off_the_map_goes_to_the_nearest_free_ground(seed: u64, start in point(-20.0, 68.0)) {
        let walls = Walls::new(SIDE, SIDE, 2.0, |x, y| !is_rubble(seed, x, y));
        prop_assume!(walls.is_solid(start));
        let free = cells().filter(|&(x, y)| is_rubble(seed, x, y));
        let least = free.map(|cell| distance(start, cell, 0.4)).min_by(f32::total_cmp).unwrap();
        let end = walls.slide(start, start, 0.4);
        prop_assert!(!walls.is_solid(end) && (end.distance(start) - least).abs() < 1e-3);
    }

    #[test]
    fn sight_agrees_with_sampling(seed: u64, from in point(0.0, 48.0), step in point(-12.0, 12.0)) {
        let walls = Walls::new(SIDE, SIDE, 2.0, |x, y| is_rubble(seed, x, y));
        let to = (from + step).clamp(Vec2::ZERO, Vec2::splat(47.9));
        let mut samples = (0..=20_000).map(|at| from.lerp(to, at as f32 / 20_000.0) / 2.0);
        let clear = samples.all(|at| !is_rubble(seed, at.x as u32, at.y as u32));
        prop_assert_eq!(walls.is_clear(from, to), clear);
        prop_assert!(clear || !walls.is_short_and_clear(from, to));
    }

    #[test]
    fn the_first_solid_cell_is_the_one_that_sampling_finds(
        seed: u64,
        from in point(0.0, 47.9),
        step in point(-12.0, 12.0),
        axes in prop::sample::select(vec![Vec2::ONE, Vec2::X, Vec2::Y, Vec2::splat(0.2)]),
    ) {
        let walls = Walls::new(SIDE, SIDE, 2.0, |x, y| is_rubble(seed, x, y));
        let to = (from + step * axes).clamp(Vec2::ZERO, Vec2::splat(47.9));
        let cell = |share: f32| (from.lerp(to, share) / 2.0).as_uvec2();
        let shares = || (0..=5000).map(|at| at as f32 / 5000.0);
        let enter = shares().find(|&share| is_rubble(seed, cell(share).x, cell(share).y));
        let found = walls.first_solid(from, to);
        prop_assert_eq!(found.is_some(), enter.is_some());
        if let Some((found, enter)) = found.zip(enter) {
            let leave = shares().rfind(|&share| cell(share) == cell(enter)).unwrap();
            prop_assert!(Vec2::from(found).distance(vec2(enter, leave)) < 1e-3, "{found:?}");
            prop_assert!(!walls.is_short_and_clear(from, to));
        }
    }

    #[test]
    fn a_long_line_is_stopped_by_the_one_cell_that_it_crosses(along in 0..150_u32, across in 0..3_u32, steep: bool) {
        let turn = |x: u32, y: u32| if steep { (y, x) } else { (x, y) };
        let middle = |(x, y): (u32, u32)| vec2(x as f32, y as f32) + 0.5;
        let (columns, rows) = turn(150, 3);
        let walls = Walls::new(columns, rows, 1.0, |x, y| (x, y) == turn(along, across));
        let is_crossed = across == 1 && (5..=140).contains(&along);
        prop_assert_eq!(walls.is_clear(middle(turn(140, 1)), middle(turn(5, 1))), !is_crossed);
        for [start, end] in [[140, 5], [5, 140]] {
            let found = walls.first_solid(middle(turn(start, 1)), middle(turn(end, 1)));
            let enter = max(0.0, along.abs_diff(start) as f32 - 0.5) / 135.0;
            prop_assert_eq!(found.map(|[enter, _]| enter), is_crossed.then_some(enter));
        }
    }
}

#[test]
fn walls_that_are_changed_in_place_equal_fresh_ones() {
    let (columns, rows, mut random) = (150, 110, Random::new(1, 0, 0, Purpose::new("test")));
    let mut solid = vec![false; (columns * rows) as usize];
    let mut walls = Walls::new(columns, rows, 2.0, |_, _| false);
    for change in 0..200 {
        // Small walls go up and large areas are cleared, so that much of the map is far from any.
        let (builds, low) = (change % 3 != 0, (random.below(160), random.below(120)));
        let size = if builds { 4 } else { 150 };
        let high = (low.0 + random.below(size), low.1 + random.below(size));
        for y in low.1..rows.min(high.1 + 1) {
            (low.0..columns.min(high.0 + 1))
                .for_each(|x| solid[(y * columns + x) as usize] = builds);
        }
        walls.set(low, high, |_, _| builds);
        let fresh = Walls::new(columns, rows, 2.0, |x, y| solid[(y * columns + x) as usize]);
        assert!(walls == fresh, "after change {change}");
    }
    walls.set((0, 0), (u32::MAX, u32::MAX), |_, _| false);
    assert!(!walls.has_obstacles());
}

#[test]
fn a_ball_slides_along_a_wall_without_catching() {
    let walls = Walls::new(SIDE, SIDE, 1.0, |_, y| y == 5);
    let end = (0..100).fold(vec2(2.0, 4.0), |at, _| walls.slide(at, at + vec2(0.125, 0.2), 0.4));
    assert!(end.distance(vec2(14.5, 4.6)) < 1e-4, "{end}");
}

#[test]
fn moves_that_are_not_finite_leave_a_ball_on_free_ground() {
    let (walls, here) = (Walls::new(SIDE, SIDE, 1.0, |_, _| false), vec2(9.0, 9.0));
    for bad in [Vec2::NAN, vec2(9.0, f32::NAN), Vec2::INFINITY, Vec2::NEG_INFINITY] {
        assert_eq!(walls.slide(here, bad, 0.4), here);
        assert!(!walls.is_solid(walls.slide(bad, here, 0.4)));
    }
    assert_eq!(Walls::new(2, 2, 1.0, |_, _| true).nearest_free(here, 0.4), None);
}
