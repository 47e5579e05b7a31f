//! Waves, the ways to win, and statistics.

use throng_battle::{Battle, Event, Outcome, Scenario, Simd, Team};
use throng_math::vec2;
use throng_tests::Survey;

use crate::arena::Arena;
use crate::movement::go;

fn end(arena: &mut Arena) -> (Outcome, u64) {
    let tick = arena.until(|it| it.battle.outcome().is_some());
    (arena.battle.outcome().unwrap(), tick)
}

#[test]
fn waves_come_on_time_grow_and_keep_their_team_in_the_battle() {
    let waves = "[units.mayfly]\nlifespan = 200\n[[armies]]\nunit = 'mayfly'\nteam = 1\ncount = 10\narea = [99, 99, 101, 101]
        waves = { start = 70, every = 5, times = 3, growth = 0.5 }";
    let mut arena = Arena::new(waves, &[("porter", 0, 20.0, 20.0)]);
    assert_eq!(end(&mut arena), (Outcome::Stalemate, 800 + 599));
    let count = |when| {
        arena
            .events
            .iter()
            .filter(|(tick, it)| *tick == when && matches!(it, Event::Spawned { .. }))
            .count()
    };
    assert_eq!(([700, 750, 800].map(count), arena.battle.spawned()), ([10, 15, 20], 46));
    assert_eq!(Survey::of(&arena.battle).worst_overlap, 0.0);
    let wave = |(tick, event): &(u64, Event)| match *event {
        Event::Wave { army, number, .. } => Some((*tick, army, number)),
        _ => None,
    };
    let waves: Vec<_> = arena.events.iter().filter_map(wave).collect();
    assert_eq!(waves, [(700, 0, 0), (750, 0, 1), (800, 0, 2)]);
}

#[test]
fn a_wave_is_cut_down_to_what_fits() {
    let waves = "[[armies]]\nunit = 'porter'\nteam = 1\ncount = 90\narea = [0, 0, 9, 9]\nwaves = { every = 1, times = 0 }";
    let mut arena = Arena::on("size = [10, 10]", waves, &[("porter", 0, 5.0, 5.0)]);
    assert!(
        (91..156).contains(&arena.run(100).battle.alive())
            && Survey::of(&arena.battle).is_orderly()
    );
}

#[test]
fn each_condition_of_victory_ends_the_battle_when_it_is_met() {
    let types = "[items.crown]\nreach = 2\n[units.king]\nhealth = 20\ntags = ['royal']\nloot = [{ item = 'crown', count = 2 }]";
    let roles = [
        ("spearman", 0, 20.0, 50.0),
        ("king", 1, 21.5, 50.0),
        ("porter", 1, 150.0, 150.0),
        ("porter", 2, 40.0, 50.0),
    ];
    // The second blow, in tick 12, kills the king.
    for (keys, team, tick) in [
        ("kills = 1", 0, 12..=12),
        ("kills = 1", 2, 12..=12),
        ("destroy = 'royal'", 0, 12..=12),
        ("collect.crown = 2", 0, 13..=16),
        ("survive = 100", 1, 999..=999),
        ("survive = 3\ndestroy = 'king'", 0, 29..=29),
        // The king is in the area at first. It is next looked at in tick 20.
        ("occupy = { area = [0, 0, 50, 99], count = 2, seconds = 70 }", 0, 720..=720),
    ] {
        let (outcome, when) = end(&mut Arena::new(
            &format!("alliances = [[0, 2]]\n{types}\n[[victories]]\nteam = {team}\n{keys}"),
            &roles,
        ));
        assert!(
            outcome == Outcome::Victory(Team(team)) && tick.contains(&when),
            "{keys}: {outcome:?} at {when}"
        );
    }
    for keys in [
        "kills = 2",
        "destroy = 'porter'",
        "collect.crown = 3",
        "occupy = { area = [0, 0, 50, 99], count = 3 }",
    ] {
        let mut arena = Arena::new(
            &format!("alliances = [[0, 2]]\n{types}\n[[victories]]\nteam = 0\n{keys}"),
            &roles,
        );
        assert_eq!(end(&mut arena).0, Outcome::Stalemate, "{keys}");
    }
}

#[test]
fn the_last_alliance_wins_unless_that_is_off_and_a_time_limit_draws() {
    let roles = [("spearman", 5, 20.0, 50.0), ("porter", 1, 21.5, 50.0), ("porter", 3, 90.0, 50.0)];
    assert_eq!(
        end(&mut Arena::new("alliances = [[5, 3]]", &roles)),
        (Outcome::Victory(Team(3)), 96)
    );
    let mut arena =
        Arena::new("alliances = [[5, 3]]\nlast_standing = false\ntime_limit = 20", &roles);
    assert_eq!(end(arena.tell(2, go(vec2(190.0, 190.0)))), (Outcome::TimeUp, 199));
}

#[test]
fn the_statistics_add_up_to_what_the_events_and_the_units_show() {
    // With no healing and no upgrades, the damage that a unit has taken is the health that it lacks.
    let mut rules = Scenario::load("combined-arms").unwrap().rules().clone();
    rules.effects.values_mut().for_each(|effect| *effect = Default::default());
    rules.units.values_mut().for_each(|unit| unit.regeneration = 0.0);
    let mut scenario = Scenario::new(rules).unwrap();
    scenario.scale_to(600).unwrap();
    let mut arena = Arena {
        battle: Battle::new(&scenario, Simd::detect()).unwrap(),
        ids: Vec::new(),
        events: Vec::new(),
    };
    end(&mut arena);
    let (battle, tallies) = (&arena.battle, arena.battle.tallies());
    assert!(battle.deaths() > 200);
    for tally in &tallies {
        let is_its =
            |unit: throng_battle::Identity| (unit.team, unit.kind) == (tally.team, tally.kind);
        let count = |test: &dyn Fn(&Event) -> bool| {
            arena.events.iter().filter(|(_, it)| test(it)).count() as u64
        };
        assert_eq!(
            tally.deaths,
            count(&|it| matches!(it, Event::Died { unit, .. } if is_its(*unit)))
        );
        assert_eq!(
            tally.attacks,
            count(&|it| matches!(it, Event::Attacked { unit, .. } if is_its(*unit)))
        );

        let (name, mut alive, mut health) = (battle.name_of(tally.kind), 0, 0.0);
        battle.for_each_unit(|unit| {
            if (unit.team, unit.kind) == (tally.team, &name) {
                (alive, health) = (alive + 1, health + f64::from(unit.health));
            }
        });
        let full = f64::from(scenario.rules().units[&name].health) * tally.spawned as f64;
        assert!(
            alive == tally.spawned - tally.deaths
                && (full - health - tally.damage_taken).abs() < 0.01,
            "{tally:?}"
        );
    }
    assert!(tallies.iter().map(|it| it.damage_dealt - it.damage_taken).sum::<f64>().abs() < 0.01);
}

#[test]
fn a_battle_waits_for_what_is_still_to_hatch_or_appear_and_no_longer() {
    let types = "[units.hen]\nlifespan = 1\nloot = [{ projectile = 'egg' }]\n[units.chick]\nappear.seconds = 70
        [projectiles.egg]\nflight = 'static'\nlifespan = 2\non_removal = [{ unit = 'chick' }]";
    let roles = [("hen", 0, 20.0, 20.0), ("porter", 1, 90.0, 90.0)];
    assert_eq!(end(&mut Arena::new(types, &roles)), (Outcome::Stalemate, 30 + 700 + 599));
    assert_eq!(
        end(&mut Arena::new(&format!("stalemate = 0\ntime_limit = 200\n{types}"), &roles)).0,
        Outcome::TimeUp
    );

    let mut arena = Arena::on(
        "size = [60, 60]",
        "fog = {}\n[units.crow]\naltitude = 9",
        &[("spearman", 0, 5.0, 5.0), ("crow", 1, 50.0, 50.0)],
    );
    assert_eq!(end(arena.tell(0, throng_battle::orders::Action::Seek)).0, Outcome::Stalemate);
}
