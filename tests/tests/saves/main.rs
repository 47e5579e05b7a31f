//! Saves that need more than a plain restore: those of rules 6, and those with impossible values.
//!
//! The tests read and edit a save as JSON, which names its fragments and needs none of their types.

#[path = "../field/mod.rs"]
mod field;
mod impossible;
mod rules_6;

use serde_json::Value;
use throng_battle::{Battle, Simd};
use throng_sim::{Snapshot, SnapshotError};

fn to_json(snapshot: &Snapshot) -> Value {
    serde_json::to_value(snapshot).unwrap()
}

fn json_of(battle: &Battle) -> Value {
    to_json(&Snapshot::of(battle.runner().world()).unwrap())
}

fn resume(save: &Value) -> Result<Battle, SnapshotError> {
    let snapshot = serde_json::from_value(save.clone()).unwrap();
    Ok(Battle::resume(snapshot, Simd::detect(), |_| {})?.0)
}
