//! Applies a command buffer step by step, so that the sync test can tell which processor's commands did what.

use super::Commands;
use crate::{Entity, World};

/// One of the two phases in which a buffer is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The spawns, which go first.
    Spawns,
    /// All other commands.
    Changes,
}

impl Commands {
    pub(crate) fn waiting(&self, phase: Phase) -> usize {
        match phase {
            Phase::Spawns => self.spawns.len(),
            Phase::Changes => self.changes.len(),
        }
    }

    /// Applies commands until `subjects` has `count` entries: the entity that each made or changed, or `Entity::NONE`.
    ///
    /// Returns how many were skipped. It may pass `count`, as splitting a batch would change the order of rows.
    pub(crate) fn apply_until(
        &mut self,
        phase: Phase,
        count: usize,
        subjects: &mut Vec<Entity>,
        world: &mut World,
    ) -> usize {
        world.spawn_reserved();
        let mut skipped = 0;
        while subjects.len() < count {
            match phase {
                Phase::Spawns => {
                    let Some(run) = self.spawns.runs.pop_front() else { break };
                    skipped += self.run_spawns(run, world);
                    subjects.extend(&self.spawned.ids[self.begun - run.count..]);
                }
                Phase::Changes => {
                    let Some(run) = self.changes.runs.pop_front() else { break };
                    subjects.extend(self.changes.subjects(run, &self.spawned.ids));
                    skipped += self.run_changes(run, world);
                }
            }
        }
        skipped
    }
}
