//! The commands that wait for the next run of the processor.

use throng_ecs::{Encode, Entity, Plain, Resource};

use super::Effect;
use crate::error::{Result, invalid, require};

/// The name of a persistent field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
pub struct FieldId(u64);

/// The resource through which fields and forced releases are sent. It is hashed and saved.
///
/// Fields act on every instance: the persistent ones first, and each sort in the order sent.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "physics::DestructionQueue")]
pub struct DestructionQueue {
    transient: Vec<Effect>,
    persistent: Vec<Persistent>,
    releases: Vec<Release>,
    next_id: u64,
}

#[derive(Debug, Encode)]
struct Persistent {
    id: FieldId,
    /// How many times it has been applied.
    age: u32,
    effect: Effect,
}

#[derive(Clone, Copy, Debug, Encode)]
pub(super) struct Release {
    pub instance: Entity,
    pub piece: u32,
}

impl DestructionQueue {
    /// The most transient fields that can wait, and the most persistent ones.
    const MAX_FIELDS: usize = 1_024;

    /// Applies a field once.
    pub fn apply(&mut self, effect: Effect) -> Result<()> {
        check_new_field(&effect, self.transient.len(), "transient")?;
        self.transient.push(effect);
        Ok(())
    }

    /// Applies a field in every tick, until it is removed.
    pub fn add_persistent(&mut self, effect: Effect) -> Result<FieldId> {
        check_new_field(&effect, self.persistent.len(), "persistent")?;
        let id = FieldId(self.next_id);
        self.next_id = self.next_id.wrapping_add(1);
        self.persistent.push(Persistent { id, age: 0, effect });
        Ok(id)
    }

    /// Removes a persistent field, and says whether it was there. What it has set stays set.
    pub fn remove_persistent(&mut self, id: FieldId) -> bool {
        self.persistent.extract_if(.., |field| field.id == id).count() > 0
    }

    /// Breaks a piece off, whatever the strain on it, and frees it from anchors. It does nothing to
    /// a piece that is not there, or is below the maximum level.
    pub fn release(&mut self, instance: Entity, piece: u32) {
        self.releases.push(Release { instance, piece });
    }

    /// This tick's fields, each with its age in ticks.
    pub(super) fn fields(&self) -> impl Iterator<Item = (&Effect, u32)> {
        let persistent = self.persistent.iter().map(|field| (&field.effect, field.age));
        persistent.chain(self.transient.iter().map(|effect| (effect, 0)))
    }

    pub(super) fn releases(&self) -> &[Release] {
        &self.releases
    }

    pub(super) fn end_tick(&mut self) {
        self.transient.clear();
        self.releases.clear();
        self.persistent.iter_mut().for_each(|field| field.age = field.age.saturating_add(1));
    }
}

fn check_new_field(effect: &Effect, count: usize, kind: &str) -> Result<()> {
    require!(count < DestructionQueue::MAX_FIELDS, "there are already {count} {kind} fields");
    effect.check().map_err(invalid)
}
