//! Encodes any set of a player's units in few bytes, as runs of entity indices.

use std::cmp::Ordering;
use std::ops::Range;

use throng_ecs::{Entity, World};
use throng_sim::{Player, Time};

use super::run_length;
use crate::state::orders::{MAX_LIST_BYTES, Picked, Refusal, Scope, Selection};
use crate::state::{Born, Identity, Kind, Roster, Team};

/// Added to the index of a unit spawned in the tick in which the set was picked. It exceeds every entity index.
const NEWBORN: u64 = 1 << 31;

/// The number that stands for a unit in the runs; `None` if the unit was spawned after `tick`.
fn key(entity: Entity, born: Born, tick: u64) -> Option<u64> {
    match born.0.cmp(&tick) {
        Ordering::Less => Some(entity.index().into()),
        Ordering::Equal => Some(NEWBORN + u64::from(entity.index())),
        Ordering::Greater => None,
    }
}

/// See [`Battle::select`](crate::Battle::select).
pub(crate) fn select(world: &World, player: Player, units: &[Entity]) -> Vec<Selection> {
    let roster = world.resource::<Roster>();
    let mut own: Vec<(Entity, Born)> = (world.query::<(Entity, &Born, &Team)>())
        .including_disabled()
        .iter()
        .filter(|&(.., &team)| roster.player(team) == player)
        .map(|(entity, &born, _)| (entity, born))
        .collect();
    // In mid-tick, some units count as born in the next tick.
    let tick = own.iter().map(|(_, born)| born.0).fold(world.resource::<Time>().tick(), u64::max);
    own.sort_by_key(|&(entity, born)| key(entity, born, tick));
    let mut wanted = units.to_vec();
    wanted.sort_unstable();

    let (mut found, mut is_in_run) = (Vec::<Range<u64>>::new(), false);
    for (entity, born) in own {
        let key = key(entity, born, tick).filter(|_| wanted.binary_search(&entity).is_ok());
        match (key, found.last_mut()) {
            (Some(key), Some(run)) if run.end == key || (is_in_run && key < NEWBORN) => {
                run.end = key + 1;
            }
            (key, _) => found.extend(key.map(|key| key..key + 1)),
        }
        is_in_run = key.is_some();
    }
    let selection =
        |code| Selection { scope: Scope::Picked(Picked { tick, code }), ..Selection::all() };
    run_length::pack(&found, MAX_LIST_BYTES).into_iter().map(selection).collect()
}

impl Picked {
    /// The units in the runs, of any player. The work does not depend on how long the runs are.
    pub fn find(&self, world: &World) -> Result<Vec<Identity>, Refusal> {
        if self.code.len() > MAX_LIST_BYTES {
            return Err(Refusal::TooLong);
        }
        let runs = run_length::unpack(&self.code).ok_or(Refusal::Malformed)?;
        let is_listed = |key: u64| {
            runs.get(runs.partition_point(|run| run.end <= key)).is_some_and(|run| run.start <= key)
        };
        let mut found = Vec::new();
        let units = world.query::<(Entity, &Born, &Kind, &Team)>();
        units.including_disabled().par_emit(&mut found, |chunk, found| {
            for (entity, &born, &kind, &team) in chunk {
                if key(entity, born, self.tick).is_some_and(is_listed) {
                    found.push(Identity::new(entity, kind, team));
                }
            }
        });
        Ok(found)
    }
}
