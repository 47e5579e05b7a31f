//! Shots are held back from a unit that those in the air will kill.

use crate::arena::{Arena, CENTRE, ranks, toward};

/// Archers with 10 damage face a rank of `targets` 30 m away. Returns the attacks that they make to kill them all, and
/// the tick of the last death.
fn volley(text: &str, degrees: f32, [archers, targets]: [usize; 2]) -> (u64, u64) {
    let way = toward(degrees);
    let mut roles = ranks(("archer", 0, CENTRE), -way, [8, archers], 1.0);
    roles.extend(ranks(("target", 1, CENTRE + way * 30.0), way, [targets, targets], 2.0));
    let mut arena = Arena::new(&format!("projectiles.arrow.speed = 30\n{text}"), &roles);
    let tick = arena.until(|it| it.battle.deaths() == targets as u64);
    (arena.battle.tallies()[0].attacks, tick)
}

fn types(weapon: &str, target: &str) -> String {
    format!(
        "[units.archer]\nattack = {{ range = 50, cooldown = 3, aim = 0.2, {weapon} }}\n[units.target]\n{target}"
    )
}

#[test]
fn one_target_draws_just_the_shots_that_kill_it() {
    let arrow = "damage = 10, projectile = 'arrow'";
    for (weapon, target, shots) in [
        (arrow, "health = 10", 1),
        (arrow, "health = 61", 7),
        (arrow, "health = 60\narmour = 6", 15),
        (arrow, "health = 60\nresist.normal = -1", 3),
        (arrow, "health = 60\nshield.block = 0.5", 12),
        ("damage = 10", "health = 35", 4),
        ("damage = { normal = 10, radius = 1 }, projectile = 'arrow'", "health = 10", 32),
    ] {
        for degrees in [0.0, 215.0] {
            let (made, _) = volley(&types(weapon, target), degrees, [32, 1]);
            assert_eq!(made, shots, "{weapon}; {target}");
        }
    }
}

#[test]
fn the_shots_that_are_held_back_go_to_other_targets() {
    for (degrees, archers, targets, shots_for_kill) in
        [(0.0, 16, 16, 1), (100.0, 64, 12, 2), (225.0, 48, 15, 3), (300.0, 200, 20, 1)]
    {
        let text = types(
            "damage = 10, projectile = 'arrow'",
            &format!("health = {}", 10 * shots_for_kill),
        );
        let (made, tick) = volley(&text, degrees, [archers, targets]);
        let needed = (targets * shots_for_kill) as u64;
        assert!((needed..=needed + needed / 10).contains(&made), "{made} for {needed}");
        // There are enough archers for one volley, and a second would come after tick 42.
        assert!(tick < 42, "{archers} archers took {tick} ticks");
    }
}

#[test]
fn shots_that_may_miss_count_for_their_chance() {
    let text = types("damage = 10, projectile = 'stone'", "health = 10");
    let stone = "[projectiles.stone]\nspeed = 30\nradius = 0.1\nspread = 4";
    let mut roles = ranks(("archer", 0, CENTRE), toward(180.0), [8, 32], 1.0);
    roles.push(("target", 1, 130.0, 100.0));
    // The chance is the two radii over the spread: an eighth.
    let mut arena = Arena::new(&format!("{text}\n{stone}"), &roles);
    assert_eq!(arena.run(8).battle.tallies()[0].attacks, 8);
}

#[test]
fn a_shooter_shoots_again_once_its_shot_has_missed() {
    let text = "projectiles.arrow.speed = 30\n[units.target]\nhealth = 10
        [units.archer]\nattack = { range = 50, cooldown = 0.2, damage = 10, projectile = 'arrow' }";
    let mut arena = Arena::new(text, &[("archer", 0, 100.0, 100.0), ("target", 1, 130.0, 100.0)]);
    arena.run(5).put(1, CENTRE + toward(90.0) * 30.0).until(|it| it.is_dead(1));
    // The first arrow is due after a second.
    assert!(matches!(arena.attacks(0)[..], [(0, 0), (10..=15, 0)]), "{:?}", arena.attacks(0));
}
