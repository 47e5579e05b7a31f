//! The edge that higher ground gives.

use crate::arena::{Arena, assert_near};
use crate::movement::{picture, relief};

const EDGE: &str = "high_ground = { damage = 0.1, range = 2, most = 6 }";

/// The health that one attack of 20 takes, across this gap between the surfaces. The ground under the attacker and
/// under its enemy has these heights, in whole metres.
fn loss([own, other]: [u8; 2], gap: f32, (attacker, weapon, enemy): (&str, &str, &str)) -> f32 {
    let file = picture(|x, _| 10 * if x < 20 { own } else { other });
    let text = format!(
        "projectiles.arrow = {{ speed = 30, lob = true }}\n[units.enemy]\n{enemy}\n[units.archer]\n{attacker}
        targeting = {{ line_of_sight = false, air = true }}
        attack = {{ range = 15, damage = 20, cooldown = 99, {EDGE}{weapon} }}"
    );
    let roles = [("archer", 0, 15.0, 50.0), ("enemy", 1, 15.8 + gap, 50.0)];
    Arena::on(&relief(&file, ""), &text, &roles).run(80).lost(1)
}

#[test]
fn each_metre_of_height_adds_damage_up_to_the_most_that_counts() {
    for (heights, metres) in
        [([0, 0], 0.0), ([4, 0], 4.0), ([9, 7], 2.0), ([11, 1], 6.0), ([0, 4], 0.0)]
    {
        for weapon in ["", ", projectile = 'arrow'"] {
            assert_near(loss(heights, 14.0, ("", weapon, "")), 20.0 * (1.0 + 0.1 * metres), 1e-3);
        }
    }
}

#[test]
fn each_metre_of_height_adds_range() {
    for (heights, range) in [([0, 0], 15.0), ([4, 0], 23.0), ([11, 1], 27.0), ([0, 4], 15.0)] {
        let is_hit = [-0.1, 0.1].map(|excess| loss(heights, range + excess, ("", "", "")) > 0.0);
        assert_eq!(is_hit, [true, false], "{heights:?}");
    }
}

#[test]
fn altitude_neither_gives_an_edge_nor_takes_one_away() {
    assert_near(loss([0, 0], 14.0, ("altitude = 5", "", "")), 20.0, 1e-3);
    assert_near(loss([4, 0], 14.0, ("", "", "altitude = 9")), 28.0, 1e-3);
}
