//! Giants and tiny units together.

use throng_crowd::Gait;
use throng_math::{Vec2, max, vec2};

use crate::harness::{Harness, by_side, soldier};

fn giant_and_tiny() -> [Gait; 2] {
    [Gait::new(8.0, 0.2), Gait::new(0.2, 0.2)]
}

#[test]
fn balls_of_two_tiers_part_by_inverse_mass() {
    for (masses, expected) in [([1.0, 3.0], [49.95, 52.35]), ([3.0, 1.0], [49.85, 52.25])] {
        let mut gaits = [Gait::new(2.0, 0.2), soldier()];
        [gaits[0].inverse_mass, gaits[1].inverse_mass] = masses;
        let mut harness = Harness::in_the_open(&gaits);
        harness.add(0, 2, vec2(50.0, 50.0));
        harness.add(1, 2, vec2(52.2, 50.0));
        harness.tick(by_side);
        for (unit, x) in harness.units.iter().zip(expected) {
            assert!(unit.position.distance(vec2(x, 50.0)) < 1e-4, "{masses:?}: {unit:?}");
        }
    }
}

#[test]
fn a_giant_wades_through_a_loose_crowd_at_most_of_its_speed_and_crushes_few() {
    let mut harness = Harness::in_the_open(&giant_and_tiny());
    harness.add(0, 0, vec2(40.0, 50.0));
    harness.add_block(1, 2, vec2(50.0, 35.0), [45, 35], 0.9);
    let mut crushed = 0.0;
    for _ in 0..10 {
        harness.run(30, by_side);
        crushed = max(crushed, harness.crushed());
    }
    assert!(
        harness.units[0].position.x > 40.0 + 0.75 * 60.0 && crushed <= 0.01,
        "{:?} {crushed}",
        harness.units[0]
    );
}

#[test]
fn units_of_other_sizes_elsewhere_or_unused_change_nothing() {
    let [giant, tiny] = giant_and_tiny();
    let gaits = [soldier(), giant, tiny, Gait::new(0.4, 2.0), Gait::new(0.5, 0.2)];
    let [plain, mixed] = [1, 5].map(|known| {
        let mut harness = Harness::in_the_open(&gaits[..known]);
        harness.add_block(0, 0, vec2(10.0, 10.0), [15, 15], 0.9);
        harness.add_block(0, 1, vec2(25.0, 10.0), [15, 15], 0.9);
        (1..known.min(4) as u16)
            .for_each(|gait| harness.add(gait, 0, vec2(150.0, 25.0 * f32::from(gait))));
        harness.run(100, by_side);
        harness.units
    });
    assert!(plain == mixed[..450]);
}

#[test]
fn a_pile_of_many_sizes_spreads_out() {
    let mut harness = Harness::in_the_open(&[soldier(), Gait::new(0.2, 0.2), Gait::new(1.5, 0.2)]);
    for (gait, count) in [(0, 700), (1, 1280), (2, 20)] {
        (0..count).for_each(|_| harness.add(gait, 2, vec2(100.0, 50.0)));
    }
    harness.run(10, |_| Vec2::X);
    harness.run(1000, by_side);
    assert!(harness.units.iter().all(|unit| unit.position.distance(vec2(100.0, 50.0)) < 40.0));
    assert!(harness.crushed() <= 0.01, "{}", harness.crushed());
}
