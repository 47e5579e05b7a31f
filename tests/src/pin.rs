//! The runs whose hashes `pins/` holds: `skirmish` to its end, and each other built-in scenario,
//! scaled down, part of the way through.

use throng_battle::{Battle, Simd};
use throng_sim::Snapshot;

use crate::built_in;

/// A snapshot is at most this many ticks from the end of its run, so it is cheap to play on.
const SNAPSHOT_PERIOD: u64 = 100;

/// Plays a scenario's run. Gives its last hash, and the file form of a snapshot from late in it.
pub fn play(name: &str, simd: Simd) -> (u64, Vec<u8>) {
    let mut battle = built_in(name, if name == "skirmish" { 2000 } else { 500 }, simd);
    let mut snapshot = None;
    while !is_over(name, &battle) {
        if battle.runner().tick().is_multiple_of(SNAPSHOT_PERIOD) {
            snapshot = Snapshot::of(battle.runner().world()).ok();
        }
        battle.step(&mut ());
    }
    let snapshot = snapshot.expect("the battle's types have channels");
    (hash(&mut battle), snapshot.to_bytes().expect("the battle is within the limits"))
}

/// Plays the rest of a run from a snapshot that [`play`] gave, and gives its last hash.
pub fn play_on(name: &str, snapshot: &[u8], simd: Simd) -> u64 {
    let (mut battle, migrations) = Snapshot::from_bytes(snapshot)
        .and_then(|snapshot| Battle::resume(snapshot, simd, |_| {}))
        .unwrap_or_else(|error| panic!("the snapshot of {name}: {error}"));
    assert!(migrations.is_empty(), "the snapshot of {name} needed {migrations:?}");
    assert!(!is_over(name, &battle), "the snapshot of {name} leaves nothing to play");
    while !is_over(name, &battle) {
        battle.step(&mut ());
    }
    hash(&mut battle)
}

fn is_over(name: &str, battle: &Battle) -> bool {
    if name == "skirmish" { battle.outcome().is_some() } else { battle.runner().tick() >= 1400 }
}

fn hash(battle: &mut Battle) -> u64 {
    battle.runner_mut().hash().expect("the battle's types have channels").to_bits()
}
