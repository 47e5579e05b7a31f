//! Units of different sizes.

use throng_flow::{Cell, Navigator, Way};
use throng_math::Vec2;

use crate::rig::{Rig, any_map, centre, map_with, random};

#[test]
fn small_radii_share_a_class_and_keys_grow_with_the_radius() {
    for radius in [f32::NAN, -1.0, 0.0, 0.2, 0.5] {
        assert_eq!(Navigator::class_key(radius), 0, "{radius}");
    }
    let keys = [0.51, 0.7, 0.71, 1.5, 1.51, 9.0, f32::INFINITY].map(Navigator::class_key);
    assert!(keys.is_sorted(), "{keys:?}");
    assert_eq!(keys[..5], [1, 1, 2, 2, 9]);
}

#[test]
fn a_class_is_routed_exactly_where_a_ball_fits() {
    for seed in 0..24 {
        let random = &mut random(seed);
        let radius = random.between(0.1, 5.0);
        let rig = Rig::new(&any_map(random, false), radius);
        let room = rig.room();
        for cell in room.cells().step_by(3) {
            let fits = rig.navigator.nearest_reachable(0, cell, cell) == Some(cell);
            assert_eq!(fits, !room.is_wall(cell), "seed {seed}, radius {radius}, {cell:?}");
        }
    }
}

#[test]
fn a_unit_takes_the_near_gap_only_if_it_fits() {
    for radius in [0.3_f32, 0.5, 0.6, 1.0, 1.3, 1.5, 2.0, 3.4] {
        let needed = (2.0 * radius).ceil() as u32;
        for (gap, is_taken) in [(needed - 1, false), (needed + 1, true)] {
            let costs = map_with(100, 100, &[[64, 0, 64, 29], [64, 30 + gap, 64, 80]]);
            let mut rig = Rig::new(&costs, radius);
            let field = rig.ledger.open(0, Cell::new(90, 20));
            let walk = rig.walk(field, centre(Cell::new(40, 20)), 300.0);
            assert_eq!((walk.end, walk.last_cell()), (Way::Arrived, Cell::new(90, 20)));
            assert_eq!(walk.length() < 80.0, is_taken, "radius {radius}, gap {gap}");
        }
    }
}

#[test]
fn nothing_passes_between_walls_that_touch_at_a_corner() {
    for at in [20, 31] {
        let costs = map_with(64, 64, &[[at, 0, at, at], [at + 1, at + 1, at + 1, 63]]);
        let mut rig = Rig::new(&costs, 0.1);
        let field = rig.ledger.open_moving(0);
        rig.ledger.retarget(field, &[Cell::new(50, 10)]);
        assert_eq!(rig.way(field, centre(Cell::new(at, at + 1))), Way::NoRoute);
    }
}

#[test]
fn a_unit_against_a_wall_is_led_off_it_on_its_own_side() {
    let mut rig = Rig::new(&map_with(64, 64, &[[32, 0, 32, 50]]), 1.2);
    let field = rig.ledger.open(0, Cell::new(50, 10));
    let way = rig.way(field, Vec2::new(31.9, 10.5));
    assert!(matches!(way, Way::Toward { direction, .. } if direction == -Vec2::X), "{way:?}");
}

#[test]
fn a_goal_against_a_wall_counts_as_the_nearest_room_on_its_own_side() {
    let mut rig = Rig::new(&map_with(64, 64, &[[32, 0, 32, 50]]), 1.2);
    let field = rig.ledger.open_moving(0);
    rig.ledger.retarget(field, &[Cell::new(33, 10)]);
    let walk = rig.walk(field, Vec2::new(20.5, 10.5), 200.0);
    assert_eq!((walk.end, walk.last_cell()), (Way::Arrived, Cell::new(34, 10)));
}

#[test]
fn a_unit_wider_than_the_map_has_no_route() {
    let mut rig = Rig::new(&map_with(9, 9, &[]), 20.0);
    let field = rig.ledger.open(0, Cell::new(1, 1));
    assert_eq!(rig.way(field, Vec2::splat(4.5)), Way::NoRoute);
}
