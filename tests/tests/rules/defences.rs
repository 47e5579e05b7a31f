//! The formula of a hit: armour, damage types, bonuses, shields, the flank and the rear.

use throng_math::Vec2;

use crate::arena::{Arena, CENTRE, assert_near, role, toward};

const TYPES: &str = "damage_types = { pierce = {}, magic = { armour = false, shields = false } }
    projectiles.dart = { flight = 'curved', speed = 50 }";

/// The health that one attack takes, when it comes from this many degrees off the victim's facing.
fn loss(weapon: &str, victim: &str, degrees: f32) -> f32 {
    let text = format!(
        "{TYPES}\n[units.attacker]\nattack = {{ range = 9, cooldown = 99, {weapon} }}
        [units.victim]\nhealth = 1000\ntags = ['horse', 'large']\n{victim}"
    );
    let losses = [0.0, 125.0].map(|facing| {
        let there = CENTRE + toward(facing + degrees) * 6.0;
        let mut arena = Arena::new(&text, &[role("attacker", 0, there), role("victim", 1, CENTRE)]);
        arena.face(1, toward(facing)).run(15).lost(1)
    });
    assert_near(losses[0], losses[1], 1e-3);
    losses[0]
}

#[test]
fn armour_comes_off_normal_damage_before_resistance_and_leaves_a_tenth() {
    for (weapon, victim, expected) in [
        ("damage = 40", "armour = 15", 25.0),
        ("damage = 40", "armour = 37", 4.0),
        ("damage = 40", "armour = 10\nresist.normal = 0.5", 15.0),
        ("damage = { normal = 40, fire = 7, percent = 1 }", "armour = 900", 4.0 + 7.0 + 10.0),
        ("damage.over_time = { normal = 20, seconds = 1 }", "armour = 900", 20.0),
        ("damage = { normal = 40, critical = { chance = 1, factor = 2 } }", "armour = 15", 65.0),
    ] {
        assert_near(loss(weapon, victim, 0.0), expected, 1e-2);
    }
}

#[test]
fn a_damage_type_meets_the_defence_of_its_name() {
    for (kind, defences, expected) in [
        ("pierce", "", (40.0 - 10.0) * 0.5),
        ("pierce", "pierce.armour = 2", (40.0 - 2.0) * 0.5),
        ("pierce", "pierce.resist = -1", (40.0 - 10.0) * 2.0),
        ("pierce", "magic = { armour = 30, resist = 0.9 }", (40.0 - 10.0) * 0.5),
        ("magic", "", 40.0 * 0.5),
        ("magic", "magic = { armour = 30, resist = 0.25 }", (40.0 - 30.0) * 0.75),
    ] {
        let victim = format!("armour = 10\nresist.normal = 0.5\ndefences = {{ {defences} }}");
        for delivery in ["", ", projectile = 'dart'"] {
            let weapon = format!("damage = 40, damage_type = '{kind}'{delivery}");
            assert_near(loss(&weapon, &victim, 0.0), expected, 1e-3);
        }
    }
}

#[test]
fn the_bonuses_that_apply_multiply_before_armour() {
    for (bonus, factor) in [
        ("horse = 3", 3.0),
        ("horse = 3, large = 0.5", 1.5),
        ("victim = 2, dummy = 9", 2.0),
        ("dummy = 9", 1.0),
    ] {
        let weapon = format!("damage = {{ normal = 20, ice = 4 }}, bonus = {{ {bonus} }}");
        assert_near(loss(&weapon, "armour = 5", 0.0), 24.0 * factor - 5.0, 1e-3);
    }
}

#[test]
fn a_shield_stops_its_share_of_a_hit_from_within_its_arc() {
    for weapon in
        ["damage = 50", "damage = 50, projectile = 'dart'", "damage = { fire = 50, beam = 9 }"]
    {
        for (angle, degrees, expected) in [
            (120, 0.0, 20.0),
            (120, 58.0, 20.0),
            (120, -62.0, 50.0),
            (120, 180.0, 50.0),
            (300, -148.0, 20.0),
            (300, 152.0, 50.0),
            (360, 180.0, 20.0),
        ] {
            let shield = format!("shield = {{ block = 0.6, angle = {angle} }}");
            assert_near(loss(weapon, &shield, degrees), expected, 1e-3);
        }
    }
}

#[test]
fn a_shield_stops_neither_damage_over_time_nor_a_type_that_ignores_it() {
    for weapon in
        ["damage.over_time = { fire = 50, seconds = 1 }", "damage = 50, damage_type = 'magic'"]
    {
        assert_near(loss(weapon, "shield.block = 0.6", 0.0), 50.0, 1e-2);
    }
}

#[test]
fn a_blast_comes_from_its_centre() {
    let text = "[units.bomber]\nattack = { range = 9, cooldown = 99, damage = { normal = 50, radius = 4 } }
        [units.hoplite]\nshield.block = 0.6";
    let roles =
        [("bomber", 0, 92.0, 100.0), role("dummy", 1, CENTRE), ("hoplite", 1, 100.0, 103.0)];
    for (facing, expected) in [(-Vec2::Y, 20.0), (-Vec2::X, 50.0)] {
        assert_near(Arena::new(text, &roles).face(2, facing).run(1).lost(2), expected, 1e-3);
    }
}

#[test]
fn the_flank_and_the_rear_begin_at_45_and_135_degrees() {
    for (degrees, factor) in [
        (0.0, 1.0),
        (43.0, 1.0),
        (47.0, 1.5),
        (-47.0, 1.5),
        (133.0, 1.5),
        (-137.0, 3.0),
        (180.0, 3.0),
    ] {
        for delivery in ["", ", projectile = 'dart'"] {
            let weapon = format!("damage = 20, flank = 1.5, rear = 3{delivery}");
            assert_near(loss(&weapon, "", degrees), 20.0 * factor, 1e-3);
        }
    }
}

#[test]
fn all_the_terms_of_a_hit_combine_as_the_manual_says() {
    let weapon = "damage = { normal = 30, fire = 8, percent = 1, critical = { chance = 1, factor = 2 } }, \
        damage_type = 'pierce', bonus.horse = 1.5, flank = 1.25";
    let victim =
        "defences.pierce = { armour = 12, resist = 0.2 }\nresist = { fire = 0.5, percent = -1 }
        shield = { block = 0.3, angle = 200 }";
    let scale = 2.0 * 1.5 * 1.25;
    let expected = ((30.0 * scale - 12.0) * 0.8 + (8.0 * 0.5 + 10.0 * 2.0) * scale) * 0.7;
    assert_near(loss(weapon, victim, 90.0), expected, 1e-3);
}
