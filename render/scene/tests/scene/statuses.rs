//! Statuses, and the dead.

use glam::Vec3;
use throng_battle::Event;
use throng_render::{Status, Up};

use crate::harness::{Harness, RATE};

#[test]
fn a_status_comes_with_the_hit_stays_while_it_is_felt_and_then_fades() {
    // Hit, ice, fire and poison: which show at once, and which for two seconds.
    let cases = [
        ("normal = 50", [1, 0, 0, 0], [0, 0, 0, 0]),
        ("ice = 50", [1, 1, 0, 0], [0, 0, 0, 0]),
        ("fire = 50", [1, 0, 1, 0], [0, 0, 0, 0]),
        ("poison = 50", [1, 0, 0, 1], [0, 0, 0, 0]),
        ("normal = 50, slow = { factor = 0.5, seconds = 2 }", [1, 1, 0, 0], [0, 1, 0, 0]),
        ("normal = 50, over_time = { fire = 1, seconds = 2 }", [1, 0, 1, 0], [0, 0, 1, 0]),
        ("ice = 50, over_time = { poison = 1, seconds = 2 }", [1, 1, 0, 1], [0, 0, 0, 1]),
    ];
    for (damage, at_once, lasting) in cases {
        let keys = format!("attack = {{ range = 1, cooldown = 99, damage = {{ {damage} }} }}");
        let (mut harness, hero, dummy) = Harness::duel(&keys, 4.0, "");
        harness.until(|it| matches!(it, Event::Hit { .. }));
        let mut all = Vec::new();
        for _ in 0..4 * RATE {
            let Status { hit, ice, fire, poison } = harness.seen(dummy).instance.status;
            all.push([hit, ice, fire, poison]);
            assert_eq!(harness.seen(hero).instance.status, Status::default());
            harness.step();
        }
        assert_eq!(all[0], at_once.map(|it| it * 255), "{damage}");
        assert!((1..255).contains(&all[1][0]), "the glow of a hit fades");
        // The glow goes by the health that is lost, of which damage over time takes a trace in each tick.
        let mut expected = lasting.map(|it| it * 255);
        expected[0] = damage.contains("over_time").into();
        assert_eq!(all[2 * RATE - 2], expected, "{damage}");
        assert_eq!(all[4 * RATE - 1], [0; 4], "{damage}");
    }
}

#[test]
fn a_scratch_glows_less_than_a_wound() {
    let glows = [1, 10, 50].map(|damage| {
        let keys = format!("attack = {{ range = 1, cooldown = 99, damage = {damage} }}");
        let (mut harness, _, dummy) = Harness::duel(&keys, 4.0, "");
        harness.until(|it| matches!(it, Event::Hit { .. }));
        harness.seen(dummy).instance.status.hit
    });
    assert!(0 < glows[0] && glows[0] < glows[1] && glows[1] < glows[2], "{glows:?}");
}

#[test]
fn a_corpse_takes_the_place_of_the_dead_falls_dissolves_and_goes() {
    for altitude in ["", "altitude = 6"] {
        let keys = "attack = { range = 3, cooldown = 99, damage = 5000 }\ntargeting.air = true";
        let (mut harness, hero, dummy) = Harness::duel(keys, 8.0, altitude);
        let (batch, last) =
            (harness.seen(dummy).batch, Vec3::from(harness.seen(dummy).current.position));
        harness.until(|it| matches!(it, Event::Died { .. }));
        let (&[corpse], true) = (harness.frame.spawns(), harness.frame.deaths() == [dummy]) else {
            panic!("{:?} came and {:?} went", harness.frame.spawns(), harness.frame.deaths());
        };
        assert!(
            corpse.is_local() && last.distance(harness.seen(corpse).current.position.into()) < 0.5
        );

        let mut all = Vec::new();
        while harness.frame.deaths() != [corpse] {
            let seen = harness.seen(corpse);
            assert_eq!((seen.batch, seen.clip, seen.instance.marks.team()), (batch, "die", 1));
            assert!(seen.instance.health <= 0.0 && all.len() < 120 * RATE);
            all.push((seen.phase, seen.current.position[2], seen.instance.marks.dissolve()));
            harness.step();
        }
        assert!(all.is_sorted_by(|a, b| a.0 <= b.0 && a.1 >= b.1 && a.2 <= b.2), "{all:?}");
        let (first, end) = (all[0], all[all.len() - 1]);
        assert!(first.0 < 0.3 && first.2 < 10 && (end.0, end.1) == (1.0, 0.0) && end.2 > 900);
        assert!(harness.frame.plain(Up::Z).map(|it| it.id).eq([hero]));
    }
}

#[test]
fn a_health_bar_is_a_share_of_the_full_health_with_upgrades() {
    let upgrade = "[effects.tough]
        changes = [{ key = 'health', factor = 4 }]
        [[teams]]
        team = 1
        upgrades = [{ effect = 'tough' }]";
    let (mut harness, _, dummy) =
        Harness::duel("attack = { range = 1, cooldown = 99, damage = 1000 }", 4.0, upgrade);
    assert_eq!(harness.seen(dummy).instance.health, 1.0);
    harness.until(|it| matches!(it, Event::Hit { .. }));
    assert!((harness.seen(dummy).instance.health - 0.75).abs() < 1e-6);
}
