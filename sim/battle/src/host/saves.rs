//! Resumes a battle from a snapshot, which holds its map and rules too.

use throng_crowd::Simd;
use throng_ecs::World;
use throng_sim::{Runner, Snapshot, SnapshotError, Time};
use throng_state::Migration;

use crate::map::FogOfWar;
use crate::rules::{Area, RulesInForce};
use crate::stages;
use crate::state::{Kind, Loot, Projectile, Roster, Squads, Task, Terrain, parts};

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
    let migrations = snapshot.migrate(runner.world(), &[parts::body()])?;
    runner.restore(&snapshot)?;
    match is_possible(runner.world()) {
        true => Ok(migrations),
        false => Err(mismatch("its rules or its units are impossible")),
    }
}

fn mismatch(cause: &str) -> SnapshotError {
    SnapshotError::Mismatch(cause.to_owned())
}

/// The checksum only detects corruption. This keeps a valid snapshot with impossible values from causing a panic.
fn is_possible(world: &World) -> bool {
    let (roster, squads) = (world.resource::<Roster>(), world.resource::<Squads>());
    let is_place = |point| Area::at(point).is_valid();
    let goals_are_places = squads.0.iter().flatten().all(|squad| {
        squad.camp.is_none_or(|camp| is_place(camp.centre))
            && squad
                .tasks
                .iter()
                .all(|task| !matches!(task, Task::March(march) if !is_place(march.to)))
    });
    goals_are_places
        && roster.rules.tick_rate == world.resource::<Time>().rate()
        && world.resource::<FogOfWar>().fits(&roster, &world.resource())
        && all::<Kind>(world, |kind| kind.index() < roster.kinds.len())
        && all::<Projectile>(world, |it| it.type_index() < roster.projectiles.len())
        && all::<Loot>(world, |it| usize::from(it.item) < roster.items.len())
}

fn all<T: Send + Sync + 'static>(world: &World, test: impl Fn(&T) -> bool) -> bool {
    world.query::<&T>().including_disabled().iter().all(test)
}
