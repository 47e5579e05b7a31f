//! The built-in game, played with the orders that the viewer gives.

use throng_battle::orders::{Action, Selection, UnitOrder};
use throng_battle::rules::Formation;
use throng_battle::{Battle, Event, Outcome, Scenario, Simd, Team};
use throng_math::{Vec2, vec2};
use throng_sim::Player;
use throng_tests::{finish, run};

use crate::scripts::state;

fn start() -> Battle {
    Battle::new(&Scenario::load("tower-defence").unwrap(), Simd::detect()).unwrap()
}

/// A right click with some of the player's units selected. Gives the reason if it is refused.
fn send(battle: &mut Battle, label: &str, place: Vec2) -> Option<String> {
    let order =
        UnitOrder::new(Selection::all().only(label), Action::AttackMove(place, Formation::Loose));
    let tick = battle.runner().tick();
    battle.runner_mut().submit(tick, Player(0), &order).unwrap();
    battle.step(&mut ());
    battle.events().all().iter().find_map(|event| match event {
        Event::Refused { reason, .. } => Some(reason.to_string()),
        _ => None,
    })
}

fn is_built(battle: &Battle, place: Vec2) -> bool {
    let mut found = false;
    battle.for_each_unit(|it| found |= it.range.is_some() && it.position.distance(place) < 2.5);
    found
}

#[test]
fn a_player_who_does_nothing_loses() {
    let mut battle = start();
    finish(&mut battle);
    assert_eq!(
        (battle.outcome(), &*state(&battle, "lives")),
        (Some(Outcome::Victory(Team(1))), "0")
    );
}

#[test]
fn a_tower_costs_gold_and_needs_room() {
    let (mut battle, site) = (start(), vec2(44.0, 60.0));
    for (label, place, reason) in [
        ("builder", site, Some("send one builder to one place at a time")),
        ("engineer", vec2(29.0, 30.0), Some("a tower cannot stand on a wall")),
        ("engineer", vec2(20.0, 72.0), Some("that is too near another tower")),
        ("engineer", site, None),
    ] {
        assert_eq!(send(&mut battle, label, place).as_deref(), reason);
    }
    assert!(!is_built(&battle, site));
    run(&mut battle, 60);
    assert!(is_built(&battle, site) && battle.caption().starts_with("Gold: 50 "));
    assert_eq!(send(&mut battle, "engineer", vec2(44.0, 20.0)).unwrap(), "that costs 70 gold");
}

#[test]
fn a_player_who_keeps_building_wins() {
    let mut battle = start();
    let builders =
        ["engineer", "bowyer", "bowyer", "wizard", "engineer", "bowyer"].into_iter().cycle();
    let sites = (0..18).map(|n| vec2([53.0, 65.0, 46.0][n % 3], 24.0 + 7.0 * (n / 3) as f32));
    for (builder, site) in builders.zip(sites) {
        while battle.outcome().is_none() && !is_built(&battle, site) {
            send(&mut battle, builder, site);
            run(&mut battle, 14);
        }
    }
    finish(&mut battle);
    assert_eq!(
        (battle.outcome(), &*state(&battle, "wave")),
        (Some(Outcome::Victory(Team(0))), "8")
    );
}
