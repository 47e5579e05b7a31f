//! Resumes a battle from a snapshot, which holds its map and rules too.

mod check;
mod rules_6;
mod rules_6_types;

use throng_crowd::Simd;
use throng_ecs::World;
use throng_sim::{Runner, Snapshot, SnapshotError};
use throng_state::Migration;

use crate::rules::RulesInForce;
use crate::stages;
use crate::state::{Terrain, parts};

/// A world with the snapshot's rules and map, and no units.
pub(super) fn empty_world(snapshot: &Snapshot, simd: Simd) -> Result<World, SnapshotError> {
    let content = snapshot.resource::<RulesInForce>().zip(snapshot.resource::<Terrain>());
    let (RulesInForce(rules), terrain) =
        content.ok_or_else(|| mismatch("it is not that of a battle"))?;
    let mut world = World::new();
    stages::install(&mut world, rules, terrain, simd)
        .map_err(|(kind, cause)| mismatch(&format!("the unit `{kind}` {cause}")))?;
    // The snapshot says where the scripts came from.
    #[cfg(feature = "script")]
    crate::scripting::install(&mut world, Vec::new()).map_err(|it| mismatch(&it.to_string()))?;
    Ok(world)
}

/// Migrates a snapshot to this build's types, restores it, and checks it.
pub(super) fn restore(
    runner: &mut Runner,
    mut snapshot: Snapshot,
) -> Result<Vec<Migration>, SnapshotError> {
    let upgrade = rules_6::prepare(&mut snapshot)?;
    let mut migrations = snapshot.migrate(runner.world(), &[parts::body()])?;
    runner.restore(&snapshot)?;
    if let Some(upgrade) = upgrade {
        upgrade.finish(runner.world_mut(), &mut migrations);
    }
    match check::is_possible(runner.world()) {
        true => Ok(migrations),
        false => Err(mismatch("its rules or its units are impossible")),
    }
}

fn mismatch(cause: &str) -> SnapshotError {
    SnapshotError::Mismatch(cause.to_owned())
}
