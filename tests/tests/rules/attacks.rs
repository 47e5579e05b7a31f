//! Targeting, and the phases of an attack.

use throng_battle::orders::Action;
use throng_battle::rules::Formation;
use throng_battle::{Activity, Cause, Event};
use throng_math::{Vec2, vec2};

use crate::arena::{Arena, Role, assert_near};

const KNIGHT: &str = "[units.knight]
    attack = { range = 1, damage = 10, aim = 0.3, wind_up = 0.5, recover = 0.2, cooldown = 1 }";

/// The roles, from 1 up, that a hunter at the map's left edge strikes first.
fn struck(keys: &str, more: &str, others: &[Role]) -> Option<usize> {
    let text = format!(
        "{more}\n[units.hunter]\nattack = {{ range = 30, damage = 1, cooldown = 99 }}\n{keys}"
    );
    let mut arena = Arena::new(&text, &[&[("hunter", 0, 40.0, 100.0)], others].concat());
    arena.run(8);
    (1..=others.len()).find(|&role| !arena.hits(role).is_empty())
}

#[test]
fn the_phases_of_an_attack_take_their_own_times() {
    let mut arena = Arena::new(KNIGHT, &[("knight", 0, 50.0, 50.0), ("dummy", 1, 51.5, 50.0)]);
    let cycle = [
        (Activity::AIMING, 3),
        (Activity::WINDING_UP, 5),
        (Activity::RECOVERING, 2),
        (Activity::WAITING, 10),
    ];
    for (activity, ticks) in [cycle; 3].concat() {
        (0..ticks).for_each(|_| {
            assert_eq!(arena.run(1).unit(0).activity, activity, "tick {}", arena.tick())
        });
    }
    assert_eq!(arena.hits(1), [(8, 10.0), (28, 10.0), (48, 10.0)]);
}

#[test]
fn a_unit_turns_at_its_rate_before_it_winds_up() {
    let text = "[units.tank]\nturn_rate = 45\nattack = { range = 9, damage = 1, cooldown = 99 }";
    let mut arena = Arena::new(text, &[("tank", 0, 50.0, 100.0), ("dummy", 1, 50.0, 105.0)]);
    // It faces the middle of the map. Of the 90 degrees to go, 82 take 19 ticks.
    assert_eq!(arena.until(|it| !it.hits(1).is_empty()), 18);
}

#[test]
fn an_attack_is_dropped_if_its_target_dies_in_the_wind_up() {
    let roles = [("knight", 0, 50.0, 50.0), ("dummy", 1, 51.3, 50.0), ("dummy", 1, 48.4, 50.0)];
    let mut arena = Arena::new(KNIGHT, &roles);
    arena.run(6).strike(1, Vec2::X, "percent = 100").run(14);
    // It next looks in tick 8, and starts afresh with no cooldown.
    assert_eq!((arena.is_dead(1), arena.hits(2)), (true, vec![(16, 10.0)]));
    assert_eq!(arena.battle.tallies()[0].attacks, 1);
}

#[test]
fn a_blow_misses_a_target_that_has_left_its_leeway() {
    for (knockback, hits) in [(1.2, 1), (1.4, 0)] {
        let mut arena = Arena::new(KNIGHT, &[("knight", 0, 50.0, 50.0), ("porter", 1, 51.5, 50.0)]);
        arena.run(5).strike(1, Vec2::X, &format!("knockback = {knockback}")).run(5);
        assert_eq!(arena.hits(1).iter().filter(|hit| hit.1 > 0.0).count(), hits);
    }
}

#[test]
fn a_suicide_attacker_dies_in_its_own_blast() {
    let sapper = "[units.sapper]\nattack = { range = 0.5, cooldown = 0, suicide = true, damage = { fire = 70, radius = 4 } }";
    let roles = [
        ("sapper", 0, 45.0, 50.0),
        ("dummy", 1, 52.0, 50.0),
        ("dummy", 1, 53.0, 52.0),
        ("dummy", 1, 56.0, 50.0),
    ];
    let mut arena = Arena::new(sapper, &roles);
    let tick = arena.tell(0, Action::Stop).until(|it| it.is_dead(0));
    assert_eq!(
        [1, 2, 3].map(|role| arena.hits(role)),
        [vec![(tick, 70.0)], vec![(tick, 70.0)], vec![]]
    );
    assert!(matches!(arena.events.last(), Some((_, Event::Died { cause: Cause::Suicide, .. }))));
}

#[test]
fn a_unit_targets_only_within_its_sector() {
    // It faces +x. These are 60 and 40 degrees off, and the first is nearer.
    let others = [("dummy", 1, 42.5, 104.33), ("dummy", 1, 47.66, 93.57)];
    let found = [360, 125, 115, 85, 75]
        .map(|angle| struck(&format!("targeting.angle = {angle}"), "", &others));
    assert_eq!(found, [Some(1), Some(1), Some(2), Some(2), None]);
}

#[test]
fn filters_choose_by_type_tag_layer_and_height() {
    let types = "[units.bat]\naltitude = 6\n[units.ghost]\ntags = ['undead']\n[units.lich]\nextends = 'ghost'";
    let others = [
        ("bat", 1, 43.0, 100.0),
        ("dummy", 1, 46.0, 100.0),
        ("lich", 1, 49.0, 100.0),
        ("ghost", 1, 52.0, 100.0),
    ];
    for (keys, expected) in [
        ("", Some(2)),
        ("air = true", Some(1)),
        ("air = true, height = 5.9", Some(2)),
        ("ground = false", None),
        ("only = ['undead']", Some(3)),
        ("only = ['undead'], ignore = ['lich']", Some(4)),
        ("ignore = ['dummy', 'undead']", None),
    ] {
        assert_eq!(
            struck(&format!("targeting = {{ {keys} }}"), types, &others),
            expected,
            "{keys}"
        );
    }
}

#[test]
fn many_ignored_enemies_do_not_hide_a_far_one_that_passes() {
    let mut others: Vec<Role> =
        (0..60).map(|at| ("dummy", 1, 58.0 + (at / 10) as f32, 95.0 + (at % 10) as f32)).collect();
    others.push(("porter", 1, 68.0, 100.0));
    assert_eq!(struck("targeting.only = ['porter']", "", &others), Some(61));
}

#[test]
fn a_wall_hides_enemies_unless_a_unit_needs_no_line_of_sight() {
    let (wall, others) = (
        "[[obstacles]]\narea = [43, 98, 44, 102]",
        [("dummy", 1, 46.0, 100.0), ("dummy", 1, 40.0, 110.0)],
    );
    assert_eq!(struck("", wall, &others), Some(2));
    assert_eq!(struck("targeting.line_of_sight = false", wall, &others), Some(1));
    assert_eq!(struck("height = 40", wall, &others), Some(1), "it sees over the wall");
}

#[test]
fn allies_are_never_targets() {
    let others = [("dummy", 3, 43.0, 100.0), ("dummy", 1, 46.0, 100.0)];
    assert_eq!(
        [struck("", "", &others), struck("", "alliances = [[3, 0]]", &others)],
        [Some(1), Some(2)]
    );
}

#[test]
fn a_unit_looks_for_targets_once_in_its_cooldown() {
    let text =
        "[units.owl]\ntargeting.cooldown = 3\nattack = { range = 5, damage = 1, cooldown = 99 }";
    let mut arena = Arena::new(text, &[("owl", 0, 50.0, 50.0), ("dummy", 1, 58.0, 50.0)]);
    arena.tell(1, Action::Move(vec2(53.0, 50.0), Formation::Loose));
    assert_eq!(arena.until(|it| !it.hits(1).is_empty()), 30);
    assert_near(arena.at(1).x, 53.0, 0.1);
}

#[test]
fn an_attack_that_is_let_go_at_the_edge_of_its_range_lands() {
    for (map, keys, x) in [
        ("", "attack = { range = 20, cooldown = 99, damage = { normal = 1, beam = 20 } }", 70.7),
        (
            "",
            "radius = 4\nattack = { range = 1, cooldown = 0, suicide = true, damage = { normal = 1, radius = 6 } }",
            55.3,
        ),
        // The wall hides the target's middle, but not its head.
        (
            "wall_height = 1.2",
            "attack = { range = 30, cooldown = 99, damage = 1, projectile = 'dart' }\n[[obstacles]]\narea = [68, 0, 69, 99]",
            70.0,
        ),
    ] {
        let text = format!("projectiles.dart.flight = 'curved'\n[units.hunter]\n{keys}");
        let mut arena = Arena::on(
            &format!("size = [99, 99]\n{map}"),
            &text,
            &[("hunter", 0, 50.0, 50.0), ("dummy", 1, x, 50.0)],
        );
        assert_eq!(arena.run(10).hits(1).len(), 1, "{keys}");
    }
}

#[test]
fn a_seeker_with_a_narrow_view_turns_to_find_an_enemy_behind_it() {
    let text =
        "[units.owl]\ntargeting.angle = 60\nattack = { range = 3, damage = 1, cooldown = 9 }";
    let mut arena = Arena::on(
        "size = [20, 20]\ncell = 10",
        text,
        &[("owl", 0, 56.0, 105.0), ("dummy", 1, 53.0, 105.0)],
    );
    assert_eq!(arena.tell(0, Action::Seek).run(60).hits(1).len(), 1);
}
