//! A file of each format version, as a release wrote it. They must open for good.

use throng_battle::{Battle, Outcome, Scenario, Simd, Team};
use throng_sim::Snapshot;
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
