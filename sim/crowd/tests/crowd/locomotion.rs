//! A lone unit against closed forms.

use std::f32::consts::PI;

use throng_crowd::{Gait, Motion, Turn, turn_toward};
use throng_math::{Vec2, cos, max, min, sin, vec2};

use crate::harness::{Harness, by_side, soldier};

fn alone(gait: Gait) -> Harness {
    let mut harness = Harness::in_the_open(&[gait]);
    harness.add(0, 0, vec2(20.0, 50.0));
    harness
}

fn direction(angle: f32) -> Vec2 {
    vec2(cos(angle), sin(angle))
}

#[test]
fn speed_rises_by_the_acceleration_and_falls_by_the_braking() {
    let mut gait = Gait::new(0.3, 0.9);
    (gait.acceleration, gait.braking) = (0.07, 0.2);
    let (mut harness, mut x) = (alone(gait), 20.0);
    for tick in 1..=30 {
        harness.tick(|_| if tick <= 20 { Vec2::X } else { Vec2::ZERO });
        let tick = tick as f32;
        x += min(0.07 * tick, 0.9 - 0.2 * max(0.0, tick - 20.0)).clamp(0.0, 0.9);
        assert!(harness.units[0].position.distance(vec2(x, 50.0)) < 1e-4, "tick {tick}");
    }
    assert_eq!(harness.units[0].motion, Motion::default());
}

#[test]
fn a_short_heading_asks_for_that_share_of_the_speed() {
    let mut harness = alone(soldier());
    harness.run(10, |_| vec2(0.3, 0.4));
    assert!(harness.units[0].motion.velocity.distance(vec2(0.06, 0.08)) < 1e-6);
}

#[test]
fn a_unit_turns_the_short_way_at_its_rate_and_walks_the_way_that_it_faces() {
    for (rate, wanted) in [(0.1, 2.5), (0.3, -2.9), (PI, 3.0), (0.0, 1.0_f32)] {
        let mut gait = soldier();
        (gait.turn, gait.acceleration, gait.braking) = (rate, 1.0, 1.0);
        let mut harness = alone(gait);
        for tick in 1..40 {
            harness.tick(|_| direction(wanted));
            let angle = min(rate * tick as f32, wanted.abs()).copysign(wanted);
            let velocity = direction(angle) * 0.2 * max(0.0, cos(wanted - angle));
            assert!(harness.units[0].facing.distance(direction(angle)) < 1e-4);
            assert!(harness.units[0].motion.velocity.distance(velocity) < 1e-4);
        }
    }
}

#[test]
fn a_facing_keeps_its_length_however_long_it_turns() {
    let spin = |facing: Vec2, _| turn_toward(facing, facing.perp() * 9.0, Turn::new(0.01));
    assert!(((0..1_000_000).fold(Vec2::X, spin).length() - 1.0).abs() < 1e-6);
    assert_eq!(turn_toward(Vec2::Y, Vec2::ZERO, Turn::new(1.0)), Vec2::Y);
}

#[test]
fn a_tower_turns_but_neither_walks_nor_is_pushed() {
    let mut tower = Gait::new(2.0, 0.0);
    tower.inverse_mass = 0.0;
    let mut harness = Harness::in_the_open(&[soldier(), tower]);
    harness.add(1, 1, vec2(40.0, 50.0));
    harness.add_block(0, 0, vec2(10.0, 41.0), [20, 20], 0.9);
    harness.run(400, by_side);
    assert_eq!(
        (harness.units[0].position, harness.units[0].facing),
        (vec2(40.0, 50.0), Vec2::NEG_X)
    );
    assert!(harness.units[1..].iter().all(|unit| unit.position.x > 45.0));
}

#[test]
fn a_flyer_passes_over_walls_and_walkers_but_not_off_the_map_or_through_a_flyer() {
    let mut bird = soldier();
    bird.flies = true;
    let mut harness = Harness::new(&[soldier(), bird], |x, _| x == 90);
    harness.add(1, 0, vec2(160.0, 50.0));
    harness.add(0, 2, vec2(170.0, 50.0));
    harness.add(1, 2, vec2(181.0, 20.0));
    harness.add(1, 2, vec2(181.2, 20.0));
    harness.run(300, by_side);
    let expected = [vec2(199.6, 50.0), vec2(170.0, 50.0), vec2(180.7, 20.0), vec2(181.5, 20.0)];
    for (unit, expected) in harness.units.iter().zip(expected) {
        assert!(unit.position.distance(expected) < 1e-3, "{unit:?}");
    }
}
