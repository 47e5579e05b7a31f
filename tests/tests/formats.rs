//! A file of each format version, as a release wrote it. They must open for good.

use std::fs::File;

use throng_battle::{Battle, Outcome, RULES_VERSION, Scenario, Simd, Team};
use throng_sim::replay::{Ending, Playable, Playback, Replay};
use throng_sim::{Runner, Snapshot, SnapshotError};
use throng_tests::finish;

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

#[test]
fn a_battle_in_the_first_snapshot_format_opens_and_plays() {
    let snapshot = Snapshot::load(format!("{FOLDER}/snapshot-1.battle")).unwrap();
    let (mut battle, _) = Battle::resume(snapshot, Simd::detect(), |_| {}).unwrap();
    assert_eq!(
        (battle.runner().tick(), battle.spawned(), battle.alive() + battle.deaths()),
        (400, 95, 95)
    );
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
    let replay = Replay::open(File::open(format!("{FOLDER}/replay-1.replay")).unwrap()).unwrap();
    assert_eq!((replay.rules_version(), replay.ending()), (4, Ending::Whole));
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
