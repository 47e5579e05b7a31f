//! Giants and tiny units together.

use throng_crowd::Gait;
use throng_math::{Vec2, max, vec2};

use crate::troop::{Troop, by_side, soldier};

fn giant_and_tiny() -> [Gait; 2] {
    [Gait::new(8.0, 0.2), Gait::new(0.2, 0.2)]
}

#[test]
fn balls_of_two_tiers_part_by_inverse_mass() {
    for (masses, expected) in [([1.0, 3.0], [49.95, 52.35]), ([3.0, 1.0], [49.85, 52.25])] {
        let mut gaits = [Gait::new(2.0, 0.2), soldier()];
        [gaits[0].inverse_mass, gaits[1].inverse_mass] = masses;
        let mut troop = Troop::in_the_open(&gaits);
        troop.add(0, 2, vec2(50.0, 50.0));
        troop.add(1, 2, vec2(52.2, 50.0));
        troop.tick(by_side);
        for (unit, x) in troop.units.iter().zip(expected) {
            assert!(unit.position.distance(vec2(x, 50.0)) < 1e-4, "{masses:?}: {unit:?}");
        }
    }
}

#[test]
fn a_giant_wades_through_a_loose_crowd_at_most_of_its_speed_and_crushes_few() {
    let mut troop = Troop::in_the_open(&giant_and_tiny());
    troop.add(0, 0, vec2(40.0, 50.0));
    troop.add_block(1, 2, vec2(50.0, 35.0), [45, 35], 0.9);
    let mut crushed = 0.0;
    for _ in 0..10 {
        troop.run(30, by_side);
        crushed = max(crushed, troop.crushed());
    }
    assert!(
        troop.units[0].position.x > 40.0 + 0.75 * 60.0 && crushed <= 0.01,
        "{:?} {crushed}",
        troop.units[0]
    );
}

#[test]
fn units_of_other_sizes_elsewhere_or_unused_change_nothing() {
    let [giant, tiny] = giant_and_tiny();
    let gaits = [soldier(), giant, tiny, Gait::new(0.4, 2.0), Gait::new(0.5, 0.2)];
    let [plain, mixed] = [1, 5].map(|known| {
        let mut troop = Troop::in_the_open(&gaits[..known]);
        troop.add_block(0, 0, vec2(10.0, 10.0), [15, 15], 0.9);
        troop.add_block(0, 1, vec2(25.0, 10.0), [15, 15], 0.9);
        (1..known.min(4) as u16)
            .for_each(|gait| troop.add(gait, 0, vec2(150.0, 25.0 * f32::from(gait))));
        troop.run(100, by_side);
        troop.units
    });
    assert!(plain == mixed[..450]);
}

#[test]
fn a_pile_of_many_sizes_spreads_out() {
    let mut troop = Troop::in_the_open(&[soldier(), Gait::new(0.2, 0.2), Gait::new(1.5, 0.2)]);
    for (gait, count) in [(0, 700), (1, 1280), (2, 20)] {
        (0..count).for_each(|_| troop.add(gait, 2, vec2(100.0, 50.0)));
    }
    troop.run(10, |_| Vec2::X);
    troop.run(1000, by_side);
    assert!(troop.units.iter().all(|unit| unit.position.distance(vec2(100.0, 50.0)) < 40.0));
    assert!(troop.crushed() <= 0.01, "{}", troop.crushed());
}
