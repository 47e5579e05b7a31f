//! Which clip a unit plays, and how it keeps time with the battle.

use glam::Vec3;
use throng_battle::{Activity, Event};

use crate::harness::{Harness, RATE};

#[test]
fn the_attack_clip_starts_with_the_wind_up_and_is_at_its_hit_on_the_tick_of_the_blow() {
    let times = [0.0, 0.07, 0.2, 1.0];
    let pairs = times.into_iter().flat_map(|wind_up| times.map(|recover| (wind_up, recover)));
    for (at, (wind_up, recover)) in pairs.enumerate() {
        for (aim, cooldown) in [(0.0, 0.0), (0.0, 0.07), (0.0, 1.0), (0.3, 0.0), (0.3, 0.4)] {
            let hit = [0.5, 0.25, 0.8][at % 3];
            let times = format!(
                "aim = {aim}, wind_up = {wind_up}, recover = {recover}, cooldown = {cooldown}"
            );
            let keys = format!("attack = {{ range = 1, damage = 1, {times} }}\nlook.hit = {hit}");
            let (mut harness, hero, _) = Harness::duel(&keys, 4.0, "");
            let (ticks, share) =
                ((wind_up * RATE as f32).round(), harness.frame_share(hero, "attack"));
            // The phases of the wind-up that is under way. Its length varies by a tick, as fractions carry over.
            let (mut blows, mut wound) = (0, Vec::new());
            for _ in 0..8 * RATE {
                let strikes = harness.step().iter().any(|it| matches!(it, Event::Attacked { .. }));
                let seen = harness.seen(hero);
                match harness.activity(hero) {
                    _ if strikes => {
                        assert_eq!(seen.instance.animation.weights()[1], 0, "{times}");
                        wound.push(seen.phase);
                        for (phase, left) in wound.drain(..).rev().zip(0_u8..) {
                            let expected = hit * (1.0 - f32::from(left) / ticks.max(1.0)).max(0.0);
                            assert!(
                                (phase - expected).abs() < 0.51 * share,
                                "{times}: {phase} for {expected}"
                            );
                        }
                        blows += 1;
                    }
                    Activity::WINDING_UP => wound.push(seen.phase),
                    Activity::RECOVERING => assert!(seen.phase > hit - 0.03, "{times}"),
                    _ => continue,
                }
                assert_eq!(seen.clip, "attack", "{times}");
            }
            assert!(blows >= 2, "{times}");
        }
    }
}

#[test]
fn the_clip_is_that_of_the_weapon_in_use_and_keeps_its_times() {
    let keys = "attacks = [
        { range = 9, ammunition = 2, projectile = 'dart', damage = 1, wind_up = 0.8, recover = 0.4, cooldown = 1 },
        { range = 1, damage = 1, wind_up = 0.4, recover = 0.8, cooldown = 1 },
    ]";
    let (mut harness, hero, _) = Harness::duel(keys, 8.0, "[projectiles.dart]");
    // The weapon of the blow in each tick, and the clip and the phase that were shown.
    let mut ticks = Vec::new();
    for _ in 0..14 * RATE {
        let weapon = harness.step().iter().find_map(|event| match event {
            Event::Attacked { weapon, .. } => Some(*weapon),
            _ => None,
        });
        ticks.push((weapon, harness.seen(hero).clip.to_owned(), harness.seen(hero).phase));
    }
    let blows = Vec::from_iter((0..ticks.len()).filter_map(|at| Some((at, ticks[at].0?))).take(4));
    assert_eq!(Vec::from_iter(blows.iter().map(|blow| blow.1)), [0, 0, 1, 1]);
    for (at, weapon) in blows {
        let (clip, half_before, half_after) =
            [("attack", 6, 3), ("sidearm", 3, 6)][usize::from(weapon)];
        for (tick, phase) in [(at - half_before, 0.25), (at, 0.5), (at + half_after, 0.75)] {
            assert!(
                ticks[tick].1 == clip && (ticks[tick].2 - phase).abs() < 0.07,
                "{:?}",
                ticks[tick]
            );
        }
    }
}

#[test]
fn the_hit_shows_on_the_tick_of_the_blow_when_an_effect_has_changed_the_times() {
    let keys = "attack = { range = 1, damage = 1, wind_up = 0.4, recover = 0.4, cooldown = 2 }
        auras = [{ effect = 'haste', radius = 1 }]";
    let haste = "[effects.haste]
        changes = [{ key = 'attack.cooldown', factor = 0.2 }, { key = 'attack.recover', factor = 0.5 }]";
    let (mut harness, hero, _) = Harness::duel(keys, 8.0, haste);
    let blows = [(); 4].map(|()| {
        harness.until(|it| matches!(it, Event::Attacked { .. }));
        assert_eq!((harness.seen(hero).clip, harness.seen(hero).phase), ("attack", 0.5));
        harness.frame.tick()
    });
    assert_eq!(blows[3] - blows[2], RATE as u64);
}

#[test]
fn the_walk_clip_makes_one_cycle_for_each_stride_of_ground() {
    for (speed, stride) in [(0.5, 2.0), (3.0, 2.0), (3.0, 5.0), (6.0, 1.5)] {
        let keys = format!("speed = {speed}\nlook.stride = {stride}");
        let (mut harness, hero, _) = Harness::duel(&keys, 65.0, "");
        (0..RATE).for_each(|_| _ = harness.step());
        let (first, mut cycles) = (Vec3::from(harness.seen(hero).current.position), 0.0);
        for _ in 0..8 * RATE {
            let before = harness.seen(hero).phase;
            harness.step();
            assert_eq!(harness.seen(hero).clip, "walk");
            cycles += (harness.seen(hero).phase - before).rem_euclid(1.0);
        }
        let metres = first.distance(harness.seen(hero).current.position.into());
        assert!((cycles * stride / metres - 1.0).abs() < 0.05, "{cycles} cycles in {metres} m");
    }
}

#[test]
fn sleeping_appearing_and_falling_play_their_clips_for_just_as_long_as_they_last() {
    let cases = [
        ("sleep", "sleep.wake = 2", Activity::ASLEEP),
        ("appear", "appear.seconds = 2", Activity::APPEARING),
        ("fall", "", Activity::AIRBORNE),
    ];
    for (state, keys, activity) in cases {
        let keys = format!("{keys}\nlook.clips.{state} = 'die'");
        let thrower = "attack = { range = 1, cooldown = 99, damage = { normal = 1, launch = 12 } }";
        let hero = if state == "fall" { thrower } else { "" };
        let (mut harness, _, dummy) = Harness::duel(hero, 10.0, &keys);
        let mut phases = Vec::new();
        for _ in 0..8 * RATE {
            harness.step();
            let (seen, is_in_state) = (harness.seen(dummy), harness.activity(dummy) == activity);
            assert_eq!(seen.clip == "die", is_in_state, "{state}");
            phases.extend(is_in_state.then_some(seen.phase));
        }
        assert!(phases.len() > RATE && harness.activity(dummy) != activity, "{state}: {phases:?}");
        assert!(phases.iter().any(|&it| it < 0.15) && phases.iter().any(|&it| it > 0.85));
        assert_eq!(phases.is_sorted(), state == "appear", "only the others loop");
    }
}

#[test]
fn with_no_clip_for_it_a_unit_appears_by_dissolving_in() {
    let (mut harness, _, dummy) = Harness::duel("", 30.0, "appear.seconds = 2");
    let mut dissolve = || {
        harness.step();
        harness.seen(dummy).instance.marks.dissolve()
    };
    let all: Vec<u16> = (0..3 * RATE).map(|_| dissolve()).collect();
    assert!(all.is_sorted_by(|a, b| a >= b) && all[0] > 900 && all[2 * RATE + 1] == 0, "{all:?}");
    assert!(all[RATE].abs_diff(512) < 80);
}

#[test]
fn a_unit_that_is_dropped_in_plays_its_fall_until_it_lands() {
    let (mut harness, _, dummy) =
        Harness::duel("", 30.0, "appear.drop = 20\nlook.clips.fall = 'die'");
    while harness.seen(dummy).current.position[2] > 1.5 {
        harness.step();
        assert_eq!(harness.seen(dummy).clip, "die");
    }
    (0..5).for_each(|_| _ = harness.step());
    assert!(harness.frame.tick() > RATE as u64 && harness.seen(dummy).clip == "idle");
}
