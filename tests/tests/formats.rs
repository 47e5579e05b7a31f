//! A file of each format version, as a release wrote it. They must open for good.

use std::fs::{self, File};

use throng_battle::{Battle, Outcome, RULES_VERSION, Scenario, Simd, Tally, Team, UnitReport};
use throng_physics::destruction::{PieceState, read_leaves};
use throng_sim::replay::{Ending, Playable, Playback, Replay};
use throng_sim::{Runner, Snapshot, SnapshotError};
use throng_tests::{finish, run};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/formats");

#[test]
fn the_first_scenario_format_opens_and_plays() {
    let scenario = Scenario::load(format!("{FOLDER}/scenario-1.toml")).unwrap();
    let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
    let mut swordsmen = 0;
    battle.for_each_unit(|unit| {
        swordsmen += u32::from(unit.kind == "épéiste" && unit.health == 80.0)
    });
    assert_eq!((battle.alive(), swordsmen), (95, 90));
    finish(&mut battle);
    assert_eq!(battle.outcome(), Some(Outcome::Victory(Team(0))));
}

/// It is `scripts-1.toml` after 10 ticks. The script checks its own state, and then wins.
#[test]
fn the_first_script_formats_open_and_play() {
    let scenario = Scenario::load(format!("{FOLDER}/scripts-1.toml")).unwrap();
    let snapshot = Snapshot::load(format!("{FOLDER}/scripts-1.battle")).unwrap();
    let (saved, _) = Battle::resume(snapshot, Simd::detect(), |_| {}).unwrap();
    assert_eq!((saved.runner().tick(), &*saved.caption()), (10, "kept"));
    for mut battle in [Battle::new(&scenario, Simd::detect()).unwrap(), saved] {
        finish(&mut battle);
        assert_eq!((battle.script_failure(), battle.runner().tick()), (None, 21));
        assert_eq!(battle.outcome(), Some(Outcome::Victory(Team(7))));
    }
}

struct Resumed(Option<Battle>);

impl Playable for Resumed {
    fn load(&mut self, snapshot: Snapshot) -> Result<(), SnapshotError> {
        self.0 = Some(Battle::resume(snapshot, Simd::detect(), |_| {})?.0);
        Ok(())
    }

    fn runner(&mut self) -> &mut Runner {
        self.0.as_mut().unwrap().runner_mut()
    }
}

/// It is `scenario-1.toml` with three orders. The last, after the last snapshot, moves the oxen
/// towards greater x; without it they would stand still.
#[test]
fn the_first_replay_format_opens_and_its_orders_are_obeyed() {
    let replay =
        Replay::open(File::open(format!("{FOLDER}/rules-6/orders.replay")).unwrap()).unwrap();
    assert_eq!((replay.rules_version(), replay.ending()), (6, Ending::Whole));
    assert!(replay.snapshot_ticks().eq([0, 100]) && replay.last_tick() == 200);
    let orders = |tick| replay.tick(tick).unwrap().orders().map(move |(it, _)| (tick, it.0));
    assert!((0..200).flat_map(orders).eq([(3, 1), (3, 0), (120, 1)]));

    let (mut game, mut playback) = (Resumed(None), Playback::new(replay, RULES_VERSION));
    let sum_of_oxen = |game: &Resumed| {
        let mut sum = 0.0;
        game.0
            .as_ref()
            .unwrap()
            .for_each_unit(|it| sum += if it.kind == "ox" { it.position.x } else { 0.0 });
        sum
    };
    (0..120).for_each(|_| assert!(playback.step(&mut game, &mut ()).unwrap()));
    let before = sum_of_oxen(&game);
    while playback.step(&mut game, &mut ()).unwrap() {}
    assert_eq!(game.runner().tick(), 200);
    assert!(sum_of_oxen(&game) > before + 10.0);
}

/// Each save has the release's own `--dump` and `--stats` beside it.
#[test]
fn a_save_of_each_built_in_scenario_under_rules_6_opens_with_each_unit_as_it_was_and_plays_on() {
    for name in throng_tests::RULES_6_SAVES {
        let snapshot = Snapshot::load(format!("{FOLDER}/rules-6/{name}.battle")).unwrap();
        let (mut battle, _) = Battle::resume(snapshot, Simd::detect(), |_| {}).unwrap();
        assert_as_it_was(&battle, name);
        assert_eq!(battle.outcome(), None, "{name}");
        let before = units(&battle);
        run(&mut battle, 100);
        assert!(units(&battle) != before && battle.script_failure().is_none(), "{name}");
    }
}

#[test]
fn the_save_of_a_falling_tower_opens_with_each_piece_and_comes_to_rest() {
    let snapshot = Snapshot::load(format!("{FOLDER}/rules-6/siege.battle")).unwrap();
    let (mut battle, _) = Battle::resume(snapshot, Simd::detect(), |_| {}).unwrap();
    let count = |battle: &Battle, state| {
        let mut count = 0;
        read_leaves(battle.runner().world(), |leaf| count += u32::from(leaf.state() == state));
        count
    };
    let states = [PieceState::Static, PieceState::Dynamic, PieceState::Sleeping];
    assert_eq!(states.map(|state| count(&battle, state)), [21, 98, 17]);
    assert!((0..600).any(|_| {
        battle.step(&mut ());
        count(&battle, PieceState::Dynamic) == 0
    }));
}

/// It is `combined-arms`. The files beside it are of tick 900, which has a snapshot.
#[test]
fn a_replay_under_rules_6_plays_to_its_end_with_each_unit_as_it_was_at_its_snapshot() {
    let replay =
        Replay::open(File::open(format!("{FOLDER}/rules-6/replay.replay")).unwrap()).unwrap();
    assert_eq!((replay.rules_version(), replay.ending()), (6, Ending::Whole));
    let (mut game, mut playback) = (Resumed(None), Playback::new(replay, RULES_VERSION));
    (0..900).for_each(|_| assert!(playback.step(&mut game, &mut ()).unwrap()));
    assert_as_it_was(game.0.as_ref().unwrap(), "replay");
    while playback.step(&mut game, &mut ()).unwrap() {}
    assert_eq!(game.runner().tick(), 920);
}

fn assert_as_it_was(battle: &Battle, name: &str) {
    let rows = |table: &str| {
        let text = fs::read_to_string(format!("{FOLDER}/rules-6/{name}.{table}.csv")).unwrap();
        text.lines().skip(1).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(units(battle), rows("units"), "{name}");
    let tallies = battle.tallies().into_iter().map(|it| {
        let Tally { spawned, deaths, kills, attacks, damage_dealt, damage_taken, .. } = it;
        let (team, kind, alive) = (it.team.0, battle.name_of(it.kind), spawned - deaths);
        format!("{team},{kind},{spawned},{alive},{deaths},{kills},{attacks},{damage_dealt:?},{damage_taken:?}")
    });
    // Two printers may spell one number with different last digits.
    let cells = |row: String| {
        Vec::from_iter(row.split(',').map(|it| it.parse::<f64>().map_err(|_| it.to_owned())))
    };
    assert_eq!(
        Vec::from_iter(tallies.map(cells)),
        Vec::from_iter(rows("stats").into_iter().map(cells)),
        "{name}"
    );
}

/// As the rows of a dump.
fn units(battle: &Battle) -> Vec<String> {
    let mut rows = Vec::new();
    battle.for_each_unit(|UnitReport { id, team, kind, position, z, radius, health, .. }| {
        let (id, team, [x, y]) = (id.to_bits(), team.0, position.to_array());
        rows.push((id, format!("{id},{team},{kind},{x},{y},{z},{radius},{health}")));
    });
    rows.sort();
    rows.into_iter().map(|(_, row)| row).collect()
}
