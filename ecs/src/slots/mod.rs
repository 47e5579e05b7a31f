//! Arrays in which each entity owns one element, so that threads write them with no lock.
//!
//! ```text
//! hints, by entity index      owners, by group and slot      the caller's arrays, by group and slot
//!   7 -> (group 1, slot 2)      group 0: [3v1, NONE, 9v2]      [a, a, a]  [b, b, b]
//!   9 -> (group 0, slot 2)      group 1: [4v1, 5v3,  7v1]      [a, a, a]  [b, b, b]
//! ```
//!
//! The owners alone say who has a slot. A hint may be stale or unset, so it counts only if the slot's owner agrees. A
//! slot has one owner, and a walk meets each entity once, so no two tasks can reach one element, whatever calls came
//! before.

mod arrays;
mod walk;

pub use arrays::SlotArrays;
pub use walk::{SlotMut, SlotRows};

use crate::Entity;

/// Gives entities slots: small numbers that stay theirs until released, and are then reused.
///
/// ```
/// # use throng_ecs::{Slots, World};
/// let mut world = World::new();
/// let mut slots = Slots::new();
/// for entity in world.spawn_batch([(1.5_f32,), (2.5,)]) {
///     slots.assign(entity);
/// }
/// let (mut heights, mut tall) = (vec![0.0; slots.len()], vec![false; slots.len()]);
/// world.query::<&f32>().par_slots(&slots, (&mut heights[..], &mut tall[..]), |own, (height, tall)| {
///     (*height, *tall) = (*own, *own > 2.0);
/// });
/// assert_eq!((heights, tall), (vec![1.5, 2.5], vec![false, true]));
/// ```
///
/// A slot cannot be kept beyond its visit:
///
/// ```compile_fail,E0521
/// # let (world, slots) = (throng_ecs::World::new(), throng_ecs::Slots::new());
/// let kept = std::sync::Mutex::new(Vec::<&mut u8>::new());
/// world.query::<()>().par_slots(&slots, &mut [0_u8][..], |(), slot| kept.lock().unwrap().push(slot));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Slots(SlotGroups);

impl Slots {
    /// No slots.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long an array must be: one more than the highest slot ever given.
    pub fn len(&self) -> usize {
        self.owners().len()
    }

    /// Whether no slot was ever given.
    pub fn is_empty(&self) -> bool {
        self.owners().is_empty()
    }

    /// The entity that has each slot, or [`Entity::NONE`].
    pub fn owners(&self) -> &[Entity] {
        self.0.owners(0)
    }

    /// The entity's slot, if it has one.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<usize> {
        Some(self.0.get(entity)?.index)
    }

    /// The entity's slot, which is assigned now if it has none. It takes over the slot of an earlier entity with the
    /// same index, if that was not released.
    ///
    /// # Panics
    /// For [`Entity::NONE`].
    pub fn assign(&mut self, entity: Entity) -> usize {
        assert!(entity != Entity::NONE, "`Entity::NONE` cannot have a slot");
        let key = |entity: Entity| (entity.is_local(), entity.index());
        let has_same_index = |slot: &SlotId| key(self.owners()[slot.index]) == key(entity);
        if let Some(slot) = self.0.hint(entity).filter(has_same_index) {
            self.0.release(slot);
        }
        self.0.assign(0, entity)
    }

    /// Frees the entity's slot and returns it, if it has one.
    pub fn release(&mut self, entity: Entity) -> Option<usize> {
        let slot = self.0.get(entity)?;
        self.0.release(slot);
        Some(slot.index)
    }
}

/// Like [`Slots`], but in numbered groups that each have their own arrays, such as a renderer's batches.
/// [`Query::par_slot_groups`](crate::Query::par_slot_groups) writes the arrays.
///
/// Groups are numbered from 0, and a group that was never used has no slots.
#[derive(Clone, Debug, Default)]
pub struct SlotGroups {
    groups: Vec<Group>,
    /// For simulation and then local entities, by index: the group and the slot last assigned to that index.
    hints: [Vec<[u32; 2]>; 2],
}

/// The place of a slot in [`SlotGroups`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SlotId {
    /// The number of its group.
    pub group: usize,
    /// Its position in the group's arrays.
    pub index: usize,
}

#[derive(Clone, Debug, Default)]
struct Group {
    owners: Vec<Entity>,
    /// The slots whose owner is `Entity::NONE`, in the order of their release.
    free: Vec<usize>,
}

impl SlotGroups {
    /// No slots.
    pub fn new() -> Self {
        Self::default()
    }

    /// The entity that has each slot of a group, or [`Entity::NONE`]. The group's arrays must be as long.
    #[inline]
    pub fn owners(&self, group: usize) -> &[Entity] {
        self.groups.get(group).map_or(&[], |group| &group.owners)
    }

    /// How many of a group's slots are free.
    pub fn free_count(&self, group: usize) -> usize {
        self.groups.get(group).map_or(0, |group| group.free.len())
    }

    /// The slot last assigned to the entity, unless it was released. An entity is also forgotten here once
    /// another with the same index is assigned a slot.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<SlotId> {
        let is_owner = |slot: &SlotId| self.owners(slot.group).get(slot.index) == Some(&entity);
        self.hint(entity).filter(|_| entity != Entity::NONE).filter(is_owner)
    }

    /// Assigns the entity a slot in a group, and returns its index: the slot last freed, or else a new one at the
    /// end. A slot that the entity had before stays its own until it is released.
    ///
    /// # Panics
    /// For [`Entity::NONE`].
    pub fn assign(&mut self, group: usize, entity: Entity) -> usize {
        assert!(entity != Entity::NONE, "`Entity::NONE` cannot have a slot");
        self.groups.resize_with(self.groups.len().max(group + 1), Group::default);
        let Group { owners, free } = &mut self.groups[group];
        let index = free.pop().unwrap_or(owners.len());
        match owners.get_mut(index) {
            Some(owner) => *owner = entity,
            None => owners.push(entity),
        }
        let hints = &mut self.hints[usize::from(entity.is_local())];
        hints.resize(hints.len().max(entity.index() as usize + 1), [0; 2]);
        hints[entity.index() as usize] = [group as u32, index as u32];
        index
    }

    /// Frees a slot, and returns its owner if it had one.
    pub fn release(&mut self, slot: SlotId) -> Option<Entity> {
        let Group { owners, free } = self.groups.get_mut(slot.group)?;
        let owner = owners.get_mut(slot.index).filter(|owner| **owner != Entity::NONE)?;
        free.push(slot.index);
        Some(std::mem::replace(owner, Entity::NONE))
    }

    /// Removes all of a group's slots, so that the next ones are assigned in order from 0.
    pub fn clear(&mut self, group: usize) {
        if let Some(Group { owners, free }) = self.groups.get_mut(group) {
            owners.clear();
            free.clear();
        }
    }

    #[inline]
    fn hint(&self, entity: Entity) -> Option<SlotId> {
        let [group, index] =
            *self.hints[usize::from(entity.is_local())].get(entity.index() as usize)?;
        Some(SlotId { group: group as usize, index: index as usize })
    }
}
