//! Carries out any transition, in three steps.
//!
//! [`Store::stage`] makes room, and says where each removed value lies and where each added one must go. The caller
//! then moves the values, with or without their types. [`Store::commit`] moves the row, and drops what was replaced.
#![expect(unsafe_code, reason = "hands out the addresses of values")]

use smallvec::SmallVec;

use super::transition::NONE;
use super::{Change, Location, Store, Values};
use crate::fragment::{FragmentId, Fragments};
use crate::{AccessError, Entity};

pub(super) struct Staging {
    transition: usize,
    /// `None` for a new entity.
    old: Option<(Entity, Location)>,
    /// The block that the row goes to, unless it stays.
    to: Option<usize>,
    pub removed: SmallVec<[*mut u8; 8]>,
    pub added: SmallVec<[*mut u8; 8]>,
    /// The values that the added ones replace.
    replaced: Vec<Values>,
}

impl Store {
    /// Fails if a living entity lacks a fragment that the transition removes.
    pub fn check_removal(
        &self,
        entity: Entity,
        transition: usize,
        fragments: &Fragments,
    ) -> Result<(), AccessError> {
        let removed = &self.transitions.all[transition].removed;
        match removed
            .iter()
            .find(|part| part.from == NONE && self.find(entity, part.fragment).is_none())
        {
            Some(part) => {
                Err(AccessError::NoFragment(entity, fragments[part.fragment].type_name()))
            }
            None => Ok(()),
        }
    }

    /// Gives a living entity a value, from a list of one.
    pub fn add_untyped(
        &mut self,
        entity: Entity,
        fragment: FragmentId,
        mut value: Values,
        fragments: &Fragments,
    ) {
        assert!(value.len() == 1 && value.has_element(&fragments[fragment].element));
        let change = Change { added: &[fragment], ..Change::default() };
        // SAFETY: the value is of this fragment, and the list gives it up.
        unsafe {
            let staging = self.stage_change(entity, change, fragments);
            value.swap_remove_to(0, Some(staging.added[0]));
            self.commit(staging, fragments);
        }
    }

    /// The entity's own value, as a list of one, if it had one.
    pub fn remove_untyped(
        &mut self,
        entity: Entity,
        fragment: FragmentId,
        fragments: &Fragments,
    ) -> Option<Values> {
        self.find(entity, fragment)?;
        let mut value = Values::new(&fragments[fragment].element, 1);
        // SAFETY: the entity has the value, and gives it up to the list.
        unsafe {
            let staging = self.stage_change(
                entity,
                Change { removed: &[fragment], ..Change::default() },
                fragments,
            );
            value.push_from(staging.removed[0]);
            self.commit(staging, fragments);
        }
        Some(value)
    }

    /// Changes a living entity's pooled members.
    pub fn regroup(&mut self, entity: Entity, change: Change<'_>, fragments: &Fragments) {
        assert!(change.added.is_empty() && change.removed.is_empty());
        // SAFETY: there is no value to move.
        unsafe {
            let staging = self.stage_change(entity, change, fragments);
            self.commit(staging, fragments);
        }
    }

    /// # Safety
    /// As for `stage`.
    pub(super) unsafe fn stage_change(
        &mut self,
        entity: Entity,
        change: Change<'_>,
        fragments: &Fragments,
    ) -> Staging {
        let at = self.locate(entity).expect("it is alive");
        let transition = self.transition(Some(self.blocks[at.block].archetype), change, fragments);
        // SAFETY: the caller's promise.
        unsafe { self.stage(Some((entity, at)), transition, fragments) }
    }

    /// It can panic, in a chunk fragment's `Clone`, only before anything has changed.
    ///
    /// # Safety
    /// The transition is from this entity's archetype, or is a spawn if there is none, and `check_removal` passes. The
    /// caller takes each removed value, then writes each added one, and calls `commit` before anything can panic.
    #[inline(never)]
    pub(super) unsafe fn stage(
        &mut self,
        old: Option<(Entity, Location)>,
        transition: usize,
        fragments: &Fragments,
    ) -> Staging {
        let archetype = self.transitions.all[transition].to;
        let stays = old.is_some_and(|(_, at)| self.blocks[at.block].archetype == archetype);
        let (to, now) = ((!stays).then(|| self.make_room(archetype, 1, fragments)), self.now());
        let mut staging = Staging {
            transition,
            old,
            to,
            removed: SmallVec::new(),
            added: SmallVec::new(),
            replaced: Vec::new(),
        };
        let (entity, at) = old.unwrap_or((Entity::NONE, Location { block: 0, row: 0 }));
        let Self { transitions, blocks, sides, index, .. } = self;
        let transition = &transitions.all[transition];
        for part in &transition.removed {
            staging.removed.push(if part.is_side {
                sides.table(part.fragment, fragments, now).address(entity).expect("it was checked")
            } else {
                blocks[at.block].columns[part.from as usize].address(at.row)
            });
        }
        for part in &transition.added {
            let element = &fragments[part.fragment].element;
            let (place, replaced) = if part.is_side {
                let table = sides.table(part.fragment, fragments, now);
                let own = table.address(entity);
                (
                    own.unwrap_or_else(|| table.spare()),
                    own.filter(|_| !part.is_exchanged && element.drop.is_some()),
                )
            } else {
                let (block, row) = to.map_or((at.block, at.row), |to| (to, blocks[to].len()));
                index.stamp(part.fragment, block, now);
                (
                    blocks[block].columns[part.to as usize].address(row),
                    (part.from != NONE)
                        .then(|| blocks[at.block].columns[part.from as usize].address(at.row)),
                )
            };
            staging.added.push(place);
            if let Some(replaced) = replaced {
                let mut value = Values::new(element, 1);
                // SAFETY: the entity has this value, which is overwritten or left behind.
                unsafe { value.push_from(replaced) };
                staging.replaced.push(value);
            }
        }
        staging
    }

    /// Returns the entity.
    ///
    /// # Safety
    /// The values have been moved as `stage` asks, and nothing else has changed since.
    #[inline(never)]
    pub(super) unsafe fn commit(&mut self, staging: Staging, fragments: &Fragments) -> Entity {
        let Staging { transition, old, to, replaced: _dropped_last, .. } = staging;
        let entity = old.map_or_else(
            || self.add_row(to.expect("a new entity has a block")),
            |(entity, _)| entity,
        );
        self.shape += 1;
        let (now, parts) = (self.now(), &self.transitions.all[transition]);
        for part in parts.removed.iter().filter(|it| it.is_side && !it.is_exchanged) {
            self.sides.table(part.fragment, fragments, now).forget(entity);
        }
        for part in parts.added.iter().filter(|it| it.is_side) {
            let table = self.sides.table(part.fragment, fragments, now);
            if table.row(entity).is_none() {
                // SAFETY: the caller has written the table's spare row.
                unsafe { table.adopt_spare(entity) };
            }
        }
        if let Some(((_, at), to)) = old.zip(to) {
            // SAFETY: the caller's promise, and `stage` made room.
            unsafe { self.transfer(entity, at, to, transition) };
        }
        entity
    }
}
