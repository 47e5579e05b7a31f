//! Which of several enemies a unit takes as its target.

use throng_battle::orders::Action;

use crate::arena::{Arena, CENTRE, ranks, role, toward};

const ENEMIES: &str = "
    [units.barn]
    speed = 0
    health = 1e6
    [units.raider]
    health = 1e6
    tags = ['foot']
    attack = { range = 0.1, damage = 1, cooldown = 1 }
    [units.lancer]
    extends = 'raider'
    tags = ['horse']
    [units.flak]
    extends = 'raider'
    targeting = { ground = false, air = true }
";

/// The place in `enemies` of the first target of a hunter with a range of 8 m and a sight of 20 m. Each enemy has its
/// distance, and a direction of its own.
fn first_target(keys: &str, action: Action, enemies: &[(&str, f32)]) -> Option<usize> {
    let text = format!(
        "{ENEMIES}\n[units.hunter]\nsight = 20\nattack = {{ range = 8, damage = 1, cooldown = 1 }}\n{keys}"
    );
    let found = [10.0, 140.0, 265.0].map(|degrees| {
        let mut roles = vec![role("hunter", 0, CENTRE)];
        for (at, &(unit, distance)) in enemies.iter().enumerate() {
            roles.push(role(unit, 1, CENTRE + toward(degrees + 75.0 * at as f32) * distance));
        }
        Arena::new(&text, &roles).tell(0, action).run(1).target(0).map(|role| role - 1)
    });
    assert_eq!(found, [found[0]; 3], "the direction must not matter");
    found[0]
}

#[test]
fn a_threat_comes_before_a_harmless_enemy_then_range_and_then_distance() {
    for (enemies, expected) in [
        ([("barn", 3.0), ("raider", 7.0)], 1),
        ([("barn", 3.0), ("raider", 18.0)], 1),
        ([("barn", 3.0), ("raider", 22.0)], 0),
        ([("flak", 3.0), ("raider", 7.0)], 1),
        ([("raider", 7.0), ("lancer", 6.0)], 1),
        ([("raider", 14.0), ("lancer", 15.0)], 0),
    ] {
        assert_eq!(first_target("", Action::Stop, &enemies), Some(expected), "{enemies:?}");
    }
}

#[test]
fn a_unit_that_holds_strikes_a_harmless_enemy_while_the_threat_is_out_of_range() {
    assert_eq!(first_target("", Action::Hold, &[("raider", 12.0), ("barn", 5.0)]), Some(1));
}

#[test]
fn preferred_types_and_tags_come_in_their_order_among_those_in_range() {
    let enemies = [("raider", 3.0), ("lancer", 5.0), ("barn", 7.0), ("flak", 15.0)];
    for (prefer, expected) in [
        ("", 0),
        ("'horse'", 1),
        ("'barn', 'horse'", 2),
        ("'lancer', 'barn'", 1),
        ("'flak', 'barn'", 2),
        ("'flak'", 0),
    ] {
        let keys = format!("targeting.prefer = [{prefer}]");
        assert_eq!(first_target(&keys, Action::Stop, &enemies), Some(expected), "{prefer}");
    }
    let far = [("raider", 12.0), ("lancer", 19.0)];
    assert_eq!(first_target("targeting.prefer = ['horse']", Action::Stop, &far), Some(1));
}

#[test]
fn a_unit_in_range_leaves_its_target_for_a_threat_but_not_for_a_nearer_equal() {
    let text =
        format!("{ENEMIES}\n[units.hunter]\nattack = {{ range = 8, damage = 1, cooldown = 1 }}");
    for (first, second, expected) in
        [("barn", "raider", 2), ("raider", "raider", 1), ("raider", "barn", 1)]
    {
        let roles = [role("hunter", 0, CENTRE), (first, 1, 107.0, 100.0), (second, 1, 10.0, 10.0)];
        let mut arena = Arena::new(&text, &roles);
        assert_eq!(arena.run(13).target(0), Some(1));
        arena.put(2, CENTRE + toward(200.0) * 3.0).run(8);
        assert_eq!(arena.target(0), Some(expected), "{first}, {second}");
    }
}

#[test]
fn a_crowd_at_a_barn_turns_on_the_raiders_that_come_up_behind_it() {
    for (count, radius, degrees) in [(8, 2.0, 0.0), (40, 6.0, 125.0)] {
        let more = format!(
            "{ENEMIES}\n[units.granary]\nextends = 'barn'\nradius = {radius}
            [units.thief]\nattack = {{ range = 1, damage = 5, cooldown = 1 }}"
        );
        let back = toward(degrees);
        let mut roles = ranks(("thief", 1, CENTRE + back * 60.0), back, [3, 3], 1.0);
        roles.push(role("granary", 1, CENTRE));
        roles.extend(ranks(("spearman", 0, CENTRE + back * (radius + 3.0)), back, [8, count], 1.0));
        let mut arena = Arena::new(&more, &roles);
        arena.tell_team(0, Action::Seek).tell_team(1, Action::Seek).run(100);
        assert!(arena.lost(3) > 0.0);
        // The thieves need 18 s to come, and three spearmen kill one in under 4 s.
        arena.run(250);
        assert!((0..3).all(|role| arena.is_dead(role)), "{count}");
        assert_eq!(arena.battle.deaths(), 3);
    }
}

#[test]
fn nobody_attacks_an_enemy_that_is_immune_to_all_that_it_deals() {
    for (weapon, defence, is_immune) in [
        ("damage = { ice = 9 }", "resist.ice = 1", true),
        ("damage = { ice = 9 }", "resist.ice = 0.99", false),
        ("damage = { ice = 9, fire = 1 }", "resist.ice = 1", false),
        ("damage = { ice = 9, knockback = 1 }", "resist.ice = 1", true),
        ("damage = { over_time = { poison = 2, seconds = 1 } }", "resist.poison = 1", true),
        ("damage = { percent = 5 }", "resist.percent = 1", true),
        ("damage = 9, damage_type = 'blunt'", "defences.blunt.resist = 1", true),
        ("damage = 9, bonus.golem = 0", "", true),
        ("damage = 9", "armour = 500", false),
        ("projectile = 'ember'", "resist.fire = 1", true),
    ] {
        let text = format!(
            "damage_types.blunt = {{}}\nprojectiles.ember.damage.fire = 9\n[units.golem]\n{defence}
            [units.mage]\nattack = {{ range = 20, cooldown = 1, {weapon} }}"
        );
        let roles = [role("mage", 0, CENTRE), ("golem", 1, 100.0, 96.0), ("dummy", 1, 88.0, 109.0)];
        let mut arena = Arena::new(&text, &roles);
        arena.run(30);
        let is_hit = [1, 2].map(|role| !arena.hits(role).is_empty());
        assert_eq!(is_hit, [!is_immune, is_immune], "{weapon}; {defence}");
    }
}

#[test]
fn a_crowd_of_immune_enemies_does_not_hide_one_that_can_be_harmed() {
    let text = "[units.golem]\nresist.fire = 1
        [units.mage]\nattack = { range = 30, cooldown = 1, damage = { fire = 9 } }";
    let mut roles = vec![role("mage", 0, CENTRE), ("dummy", 1, 100.0, 128.0)];
    roles.extend(ranks(("golem", 1, CENTRE + toward(90.0) * 4.0), toward(90.0), [15, 150], 1.2));
    assert_eq!(Arena::new(text, &roles).run(21).hits(1), [(0, 9.0), (10, 9.0), (20, 9.0)]);
}
