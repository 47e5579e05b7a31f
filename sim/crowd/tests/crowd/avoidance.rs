//! Who steers round what, and how fast a crowd gets through a door.

use throng_crowd::Gait;
use throng_math::{Vec2, max, min, vec2};

use crate::harness::{Harness, Unit, by_side, soldier};

/// Two units on one line, with the second of this side. Returns the least gap between their edges,
/// and how far each ends from the line.
fn meet(gaits: [Gait; 2], side: u8, charging: bool) -> (f32, [f32; 2]) {
    let mut harness = Harness::in_the_open(&gaits);
    harness.add(0, 0, vec2(70.0, 50.0));
    harness.add(1, side, vec2(100.0, 50.0));
    harness.units[1].facing = Vec2::NEG_X;
    harness.units.iter_mut().for_each(|unit| unit.charging = charging);
    let mut gap = f32::INFINITY;
    for _ in 0..300 {
        harness.tick(by_side);
        let distance = harness.units[0].position.distance(harness.units[1].position);
        gap = min(gap, distance - gaits[0].radius - gaits[1].radius);
    }
    (gap, [0, 1].map(|at| harness.units[at].position.y - 50.0))
}

#[test]
fn two_who_meet_head_on_both_keep_right_and_never_touch() {
    let (gap, [east, west]) = meet([soldier(); 2], 1, false);
    assert!(
        gap > 0.01 && (-2.0..-0.1).contains(&east) && (0.1..2.0).contains(&west),
        "{gap} {east} {west}"
    );
}

#[test]
fn a_unit_goes_round_one_that_stands_or_does_not_avoid_or_is_far_heavier() {
    let mut blind = soldier();
    blind.avoids = false;
    for (other, side) in
        [(soldier(), 2), (blind, 1), (Gait::new(8.0, 0.2), 2), (Gait::new(3.0, 0.1), 1)]
    {
        let (gap, [own, theirs]) = meet([soldier(), other], side, false);
        assert!(
            gap > -0.01 && own.abs() > other.radius && theirs.abs() < 0.1,
            "{other:?}: {gap} {own} {theirs}"
        );
    }
}

#[test]
fn units_that_charge_run_into_each_other() {
    let (gap, aside) = meet([soldier(); 2], 1, true);
    assert!(gap < 1e-3 && aside == [0.0; 2]);
}

#[test]
fn a_unit_swerves_round_a_corner_but_walks_up_to_a_wall_that_it_is_sent_at() {
    let mut harness = Harness::new(&[soldier()], |x, y| x == 20 && y >= 25);
    harness.add(0, 0, vec2(30.0, 50.05));
    harness.add(0, 0, vec2(30.0, 70.0));
    harness.run(100, by_side);
    assert!(harness.units[0].position.x > 48.0, "{:?}", harness.units[0]);
    // It may first sidestep by as much as it looks ahead.
    let miss = (harness.units[1].position - vec2(39.6, 70.0)).abs();
    assert!(miss.x < 1e-3 && miss.y < 0.9, "{miss}");
}

#[test]
fn a_deep_crowd_passes_a_two_metre_door_at_five_and_a_half_a_second() {
    // The door is the cell from (60, 50) to (62, 52).
    let to_the_gap = |at: Vec2| vec2(60.1, at.y.clamp(50.4, 51.6)) - at;
    let to_its_middle = |at: Vec2| vec2(61.0, 51.0) - at;
    let cell_by_cell = |at: Vec2| {
        let centre = (at / 2.0).floor() * 2.0 + 1.0;
        if centre.y == 51.0 { Vec2::X } else { vec2(59.0, 51.0) - centre }
    };
    for (number, approach) in [to_the_gap, to_its_middle, cell_by_cell].into_iter().enumerate() {
        let mut harness = Harness::new(&[soldier()], |x, y| x == 30 && y != 25);
        harness.add_block(0, 0, vec2(36.0, 29.0), [25, 50], 0.9);
        let heading = |&Unit { position: at, .. }: &Unit| match at.x {
            ..60.0 => approach(at).normalize(),
            ..62.0 => Vec2::X,
            _ => Vec2::ONE.normalize(),
        };
        let mut pass = |ticks| {
            let before = harness.units.len();
            harness.run(ticks, heading);
            harness.units.retain(|unit| unit.position.x < 62.0);
            ((before - harness.units.len()) as f32 * 15.0 / ticks as f32, harness.crushed())
        };
        pass(150);
        let spells = [(); 8].map(|()| pass(150));
        let mean = spells.iter().map(|spell| spell.0).sum::<f32>() / 8.0;
        assert!(mean >= 5.5 && spells.iter().all(|spell| spell.0 >= 5.0), "{number}: {spells:?}");
        assert!(spells.iter().map(|spell| spell.1).fold(0.0, max) <= 0.01, "{number}: {spells:?}");
    }
}
