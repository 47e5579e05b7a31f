//! What happens in a minute does not depend on the tick rate.

use throng_battle::{Event, Health};

use crate::arena::{Arena, Role};

const RATES: [u32; 8] = [1, 4, 7, 10, 15, 24, 60, 144];

/// Runs a minute in which each of these types has an enemy of its own, 2 m away. Role `2 * n + 1` faces the type `n`.
fn minute(rate: u32, more: &str, types: &[String], prepare: impl Fn(&mut Arena)) -> Arena {
    let names = Vec::from_iter((0..types.len()).map(|at| format!("type{at}")));
    let (mut text, mut roles) =
        (format!("{more}\n[units.post]\nhealth = 10000\n"), Vec::<Role>::new());
    for (at, (name, keys)) in names.iter().zip(types).enumerate() {
        text += &format!("[units.{name}]\n{keys}\n");
        let x = 5.0 + 12.0 * at as f32;
        roles.extend([(&**name, 0, x, 4.0), ("post", 1, x, 6.0)]);
    }
    let mut arena = Arena::at_rate(rate, "size = [60, 5]\ncell = 2", &text, &roles);
    prepare(&mut arena);
    arena.run(60 * u64::from(rate));
    arena
}

/// Checks the count of something that happens at `first`, and then once in each `period`. Each time falls in the
/// nearest tick, so the ticks of a minute end half a tick early.
#[track_caller]
fn assert_count(found: f32, [first, period]: [f32; 2], rate: u32) {
    let periods = (60.0 - 0.5 / rate as f32 - first) / period;
    let [least, most] = [-0.05, 0.05].map(|rounding| (periods + rounding).ceil());
    assert!((least..=most).contains(&found), "{found} of {period} s at {rate}, not {least}");
}

#[test]
fn a_weapon_hits_as_often() {
    let times: [[f32; 4]; 6] = [
        [0.0, 0.0, 0.0, 0.1],
        [0.0, 0.0, 0.0, 0.023],
        [0.1, 0.1, 0.1, 0.7],
        [0.33, 0.21, 0.17, 0.06],
        [0.0, 0.04, 0.03, 0.0],
        [0.0, 1.3, 0.0, 2.45],
    ];
    let types = times.map(|[aim, wind_up, recover, cooldown]| {
        format!(
            "attack = {{ range = 2, damage = 1, aim = {aim}, wind_up = {wind_up}, recover = {recover}, cooldown = {cooldown} }}"
        )
    });
    for rate in RATES {
        let arena = minute(rate, "", &types, |_| {});
        for (at, times) in times.iter().enumerate() {
            assert_count(arena.lost(2 * at + 1), [times[0] + times[1], times.iter().sum()], rate);
        }
    }
}

#[test]
fn a_turret_a_bow_and_a_weapon_with_no_times_hit_as_often() {
    let types = [
        "attack = { range = 2, damage = 1, cooldown = 0.27, turret.turn_rate = 1e5 }",
        "attack = { range = 2, damage = 1, cooldown = 0.27, projectile = 'dart' }",
        "attack = { range = 2, damage = 1, cooldown = 0 }",
    ];
    for rate in RATES {
        let dart = "projectiles.dart = { flight = 'curved', speed = 1000 }";
        let arena = minute(rate, dart, &types.map(str::to_owned), |_| {});
        for (at, period) in [0.27, 0.27, 1.0 / 15.0].into_iter().enumerate() {
            assert_count(arena.lost(2 * at + 1), [0.0, period], rate);
        }
    }
}

#[test]
fn damage_over_time_deals_its_whole_dose() {
    let doses = [(5.0, 2.0), (40.0, 0.03), (3.0, 1.37)];
    let types = doses.map(|(fire, seconds)| {
        format!("attack = {{ range = 2, cooldown = 4, damage.over_time = {{ fire = {fire}, seconds = {seconds} }} }}")
    });
    for rate in RATES {
        let arena = minute(rate, "", &types, |arena| {
            // Small sums keep the rounding of each tick's share small.
            for role in [1, 3, 5] {
                arena
                    .battle
                    .runner_mut()
                    .world_mut()
                    .insert(arena.ids[role], Health(200.0))
                    .unwrap();
            }
        });
        for (at, (fire, seconds)) in doses.into_iter().enumerate() {
            let lost = 200.0 - arena.unit(2 * at + 1).health;
            assert!((lost - 15.0 * fire * seconds).abs() < 0.05, "{lost} at {rate}");
        }
    }
}

#[test]
fn regeneration_gives_as_much() {
    for rate in RATES {
        let arena = minute(rate, "", &["regeneration = 1.3".to_owned()], |arena| {
            arena.battle.runner_mut().world_mut().insert(arena.ids[0], Health(2.0)).unwrap();
        });
        let health = arena.unit(0).health;
        assert!((health - 2.0 - 60.0 * 1.3).abs() < 0.05, "{health} at {rate}");
    }
}

#[test]
fn an_ability_is_used_as_often_by_its_cooldown_or_its_cost() {
    let ability = |keys: &str| {
        format!("abilities.zap = {{ range = 2, damage = 1, automatic = true, {keys} }}")
    };
    let types = [
        ability("cooldown = 1.13"),
        ability("cooldown = 2.6"),
        ability("cooldown = 0, cost = 7") + "\nenergy = { most = 50, start = 0, regeneration = 5 }",
    ];
    for rate in RATES {
        let arena = minute(rate, "", &types, |_| {});
        for (at, period) in [1.13, 2.6].into_iter().enumerate() {
            let is_own = |event: &Event| matches!(event, Event::Used { unit, .. } if unit.entity == arena.ids[2 * at]);
            let first = arena.events.iter().find(|(_, event)| is_own(event)).unwrap().0;
            assert_count(arena.lost(2 * at + 1), [first as f32 / rate as f32, period], rate);
        }
        assert_eq!(arena.lost(5), (60.0_f32 * 5.0 / 7.0).floor(), "at {rate}");
    }
}
