//! The examples in `docs/scripts.md`. Each in Rhai is added to the scenario at the top.

use throng_battle::orders::{Action, Refusal, Selection, UnitOrder};
use throng_battle::{Battle, Event, Outcome, Scenario, Simd, Team};
use throng_sim::{Player, Time};

const PAGE: &str = include_str!("../../../docs/scripts.md");

fn blocks(language: &str) -> Vec<&str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| Some(block.strip_prefix(language)?.trim_start())).collect()
}

/// Plays to the end, with an order for the guards in tick 0. Gives the events too.
fn play(example: &str) -> (Battle, Vec<Event>) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rules.rhai"), example).unwrap();
    let text = format!("{}[[scripts]]\nfile = 'rules.rhai'", blocks("toml")[0]);
    let scenario = Scenario::parse(&text, folder.path().join("game.toml")).unwrap();
    let (mut battle, mut events) = (Battle::new(&scenario, Simd::detect()).unwrap(), Vec::new());
    let order = UnitOrder::new(Selection::all(), Action::Seek);
    battle.runner_mut().submit(0, Player(0), &order).unwrap();
    while battle.outcome().is_none() {
        battle.step(&mut ());
        events.extend_from_slice(battle.events().all());
    }
    (battle, events)
}

#[test]
fn each_example_does_what_the_page_says() {
    let ([_], [refuses, remembers, acts, triples, sends_scouts, loops]) =
        (&blocks("toml")[..], &blocks("rhai")[..])
    else {
        panic!("the page has an example that is not tested");
    };
    let (battle, _) = play("");
    assert_eq!((battle.outcome(), battle.deaths()), (Some(Outcome::Victory(Team(0))), 4));
    assert_eq!(battle.caption(), "20 of 20 coins");

    let reason = Refusal::Game("the hunt has not begun".into());
    assert!(
        matches!(&play(refuses).1[0], Event::Refused { reason: given, .. } if *given == reason)
    );

    let said = |event| if let Event::Said { text, .. } = event { Some(text) } else { None };
    assert!(play(remembers).1.into_iter().filter_map(said).eq(["2 have fallen", "4 have fallen"]));

    let (battle, events) = play(acts);
    let hurt = events.iter().filter(|it| matches!(it, Event::Hit { by: None, damage: 10.0, .. }));
    assert_eq!((hurt.count(), battle.script_failure()), (9, None));
    assert!((15..=17).contains(&battle.spawned()));

    let (battle, events) = play(triples);
    let hits = events.iter().filter(|it| matches!(it, Event::Hit { damage: 1.0.., .. }));
    assert_eq!(hits.count() as u64, battle.deaths());

    let (battle, events) = play(sends_scouts);
    let scouts = events.iter().filter(|it| matches!(it, Event::Deployed { deployment: 1, .. }));
    assert_eq!((scouts.count(), battle.outcome()), (2, Some(Outcome::Victory(Team(0)))));
    assert!(battle.runner().tick() > u64::from(20 * Time::DEFAULT_RATE));
    let mut in_corner = 0;
    battle.for_each_unit(|unit| in_corner += u32::from(unit.position.length() < 6.0));
    assert_eq!(in_corner, 2);

    let message = blocks("text")[0].trim().strip_prefix("error: ").unwrap();
    assert!(play(loops).0.script_failure().unwrap().to_string().ends_with(message));
}
