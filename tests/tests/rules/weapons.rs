//! Units with several weapons, ammunition, a least range, and fire on the move.

use throng_battle::orders::Action;
use throng_math::vec2;

use crate::arena::{Arena, CENTRE, assert_near, role, toward};
use crate::movement::go;

const BOW: &str = "range = 30, damage = 1, cooldown = 1";
const SWORD: &str = "range = 1, damage = 10, cooldown = 1";

fn armed(weapons: &[&str]) -> String {
    let weapons = Vec::from_iter(weapons.iter().map(|keys| format!("{{ {keys} }}")));
    format!(
        "[units.bat]\naltitude = 3\n[units.ogre]\ntags = ['large']\n[units.soldier]\nattacks = [{}]",
        weapons.join(", ")
    )
}

/// A soldier, and an enemy at this gap between their surfaces.
fn duel(weapons: &[&str], enemy: &str, gap: f32) -> Arena {
    let there = CENTRE + toward(155.0) * (gap + 0.8);
    Arena::new(&armed(weapons), &[role("soldier", 0, CENTRE), role(enemy, 1, there)])
}

fn first_weapon(weapons: &[&str], enemy: &str, gap: f32) -> Option<u8> {
    duel(weapons, enemy, gap).run(10).attacks(0).first().map(|&(_, weapon)| weapon)
}

#[test]
fn a_unit_takes_the_shortest_weapon_that_is_in_range() {
    let weapons = [BOW, SWORD, "range = 8, damage = 4, cooldown = 1"];
    let found = [0.9, 1.1, 7.9, 8.1, 29.9, 30.1].map(|gap| first_weapon(&weapons, "dummy", gap));
    assert_eq!(found, [Some(1), Some(2), Some(2), Some(0), Some(0), None]);
}

#[test]
fn each_weapon_has_its_own_targets() {
    let weapons = [
        "range = 5, damage = 1, cooldown = 1, targets.only = ['large']",
        "range = 6, damage = 1, cooldown = 1, targets = { ground = false, air = true }",
        "range = 7, damage = 1, cooldown = 1, targets.ignore = ['porter']",
    ];
    let found = ["ogre", "bat", "dummy", "porter"].map(|enemy| first_weapon(&weapons, enemy, 4.0));
    assert_eq!(found, [Some(0), Some(1), Some(2), None]);
}

#[test]
fn a_unit_out_of_range_closes_until_its_longest_weapon_reaches() {
    let mut arena = duel(&[SWORD, BOW], "dummy", 45.0);
    arena.tell(0, Action::Seek).run(100);
    // It sees no farther than it shoots, and walks 2.4 m between two searches.
    assert_near(arena.at(0).distance(arena.at(1)), 30.8 - 1.3, 1.3);
    assert!(!arena.hits(1).is_empty() && arena.attacks(0).iter().all(|it| it.1 == 1));
}

#[test]
fn a_weapon_is_not_used_within_its_least_range_and_a_free_unit_backs_away() {
    let mortar = ["range = 30, least_range = 8, damage = 1, cooldown = 1"];
    assert_eq!([7.9, 8.1].map(|gap| first_weapon(&mortar, "dummy", gap)), [None, Some(0)]);

    let mut arena = duel(&mortar, "dummy", 2.0);
    let tick = arena.tell(0, Action::Stop).until(|it| !it.hits(1).is_empty());
    assert_near(tick as f32, 10.0 * 6.0 / 3.0, 2.0);
    assert_near(arena.run(30).at(0).distance(arena.at(1)), 8.8 + 0.2, 0.25);
    assert_eq!(arena.hits(1).len(), 4);
}

#[test]
fn an_enemy_within_the_least_range_does_not_hide_one_beyond_it() {
    let text = armed(&["range = 30, least_range = 8, damage = 1, cooldown = 1"]);
    let mut roles = vec![role("soldier", 0, CENTRE), ("dummy", 1, 100.0, 125.0)];
    roles.extend((0..12).map(|at| role("dummy", 1, CENTRE + toward(30.0 * at as f32) * 4.0)));
    assert_eq!(Arena::new(&text, &roles).run(15).hits(1), [(0, 1.0), (10, 1.0)]);
}

#[test]
fn a_unit_that_runs_out_of_ammunition_stops_or_takes_another_weapon() {
    for rounds in [0, 1, 4] {
        let javelin = format!("range = 12, damage = 1, cooldown = 0.5, ammunition = {rounds}");
        let throws = Vec::from_iter((0..rounds).map(|at| (5 * at, 0)));
        let mut alone = duel(&[&javelin], "dummy", 9.0);
        alone.tell(0, Action::Stop).run(80);
        assert_eq!(
            (alone.attacks(0), alone.target(0), alone.at(0)),
            (throws.clone(), None, CENTRE)
        );

        let mut arena = duel(&[&javelin, SWORD], "dummy", 9.0);
        let blow = arena.tell(0, Action::Stop).until(|it| it.attacks(0).len() > throws.len());
        assert_eq!(arena.attacks(0), [&throws[..], &[(blow, 1)]].concat());
        let last_throw = throws.last().map_or(0, |it| it.0);
        assert_near((blow - last_throw) as f32, 10.0 * 8.0 / 3.0 + 1.0, 2.0);
    }
}

#[test]
fn a_fast_weapon_spends_no_more_than_its_ammunition_in_one_tick() {
    let gun = ["range = 12, damage = 1, cooldown = 0.01, ammunition = 23"];
    assert_eq!(duel(&gun, "dummy", 9.0).run(20).lost(1), 23.0);
}

#[test]
fn each_weapon_cools_down_on_its_own() {
    let mut arena = duel(&["range = 30, damage = 1, cooldown = 6", SWORD], "dummy", 10.0);
    arena.run(10).put(1, CENTRE + vec2(1.5, 0.0)).run(15).put(1, CENTRE + vec2(10.0, 0.0)).run(45);
    let attacks = arena.attacks(0);
    assert!(matches!(attacks[..], [(0, 0), (10..=14, 1), (20..=24, 1), (60, 0)]), "{attacks:?}");
}

#[test]
fn an_archer_turns_with_its_sword_on_an_enemy_that_comes_near() {
    let roles = [role("soldier", 0, CENTRE), ("dummy", 1, 120.0, 100.0), ("dummy", 1, 9.0, 9.0)];
    let mut arena = Arena::new(&armed(&[BOW, SWORD]), &roles);
    arena.run(11).put(2, CENTRE - vec2(0.0, 1.5)).run(9);
    assert_eq!((arena.hits(1).len(), arena.lost(2)), (2, 10.0));
}

#[test]
fn only_a_weapon_for_the_move_is_used_on_one_and_the_unit_does_not_stop() {
    let goal = vec2(160.0, 100.0);
    let ride = |weapons: &[&str]| {
        let roles = [("soldier", 0, 40.0, 100.0), ("dummy", 1, 100.0, 106.0)];
        let mut arena = Arena::new(&armed(weapons), &roles);
        let tick = arena.tell(0, go(goal)).until(|it| it.at(0).distance(goal) < 0.5);
        (tick, arena.attacks(0))
    };
    let sling = "range = 9, damage = 1, cooldown = 1";
    let (plain_tick, none) = ride(&[sling]);
    let bow = "range = 19.2, damage = 1, aim = 0.2, wind_up = 0.2, recover = 0.2, cooldown = 0.4, on_the_move = true";
    let (tick, attacks) = ride(&[sling, bow]);
    assert_eq!((tick, none), (plain_tick, vec![]));
    // The dummy is in range along a chord, for as many seconds as there are shots.
    assert_near(attacks.len() as f32, 2.0 * f32::sqrt(20.0 * 20.0 - 6.0 * 6.0) / 3.0, 1.0);
    assert!(attacks.windows(2).all(|pair| pair[1] == (pair[0].0 + 10, 1)), "{attacks:?}");
}
