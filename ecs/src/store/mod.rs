//! Entities in archetypes. This file finds values and manages blocks. `spawn`, `compose`, `moves`, `staging`, `bulk`,
//! `sort` and `load` change the rows. A world has two stores: one for simulation entities, and one for local entities.
//!
//! # Layout
//!
//! ```text
//! ids[index] = (generation, block, row)     archetypes[n] = members, and its blocks in iteration order
//! blocks[block] = entities       [e0 e1 e2 ..]     a Block holds one chunk, of up to `chunk_rows` rows
//!                 columns[0]     [a0 a1 a2 ..]     one allocation for each row member
//!                 chunk_values   one value for each chunk member
//! index         each fragment's column in each block, and its stamp
//! transitions   what each change does to each archetype, worked out once
//! pools         shared and constant values; a member names one by its position
//! flags, sides  bits, and `net` and `local` fragments, by entity index; they stay put when a row moves
//! ```
//!
//! # Invariants
//!
//! - `ids` and the blocks' entity lists agree on where each entity is.
//! - A block is in its archetype's list, is its empty spare, or is in `unused_blocks`. In the first two cases it has
//!   the archetype's columns. Only the last block of a list can be less than half full, and none is empty.
//! - A dead entity has no flag and no row in a side table. `check` tests the invariants up to here.
//! - New rows go to the end of their archetype, and its last row fills a hole. So the iteration order follows from the
//!   operations alone, and never from block numbers or capacities.
//! - A column is stamped with `clock` when it is borrowed mutably, and a block when its rows change.
//! - Through `&Store`, values are read or written only under their type's lock in `Fragments`.
//! - All of this holds whenever the caller's code runs, as that code may panic. So a change makes its new values
//!   first, then moves rows, and drops the old values last.

mod archetype;
mod block;
mod bulk;
#[cfg(feature = "derive")]
mod check;
mod column;
mod compose;
mod element;
mod flags;
mod ids;
mod index;
#[cfg(feature = "derive")]
mod layout;
#[cfg(feature = "derive")]
mod load;
mod loose;
mod moves;
mod pools;
mod radix;
mod side;
mod sort;
mod spawn;
mod staging;
mod transition;
mod values;
#[cfg(feature = "derive")]
mod versions;

use std::any::type_name;
use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use archetype::Place;
pub(crate) use archetype::{Archetype, Archetypes, Member, NO_BLOCK};
pub(crate) use block::Block;
pub(crate) use column::Column;
pub(crate) use compose::{Prototypes, Recipes};
pub(crate) use element::Element;
use flags::Flags;
pub(crate) use flags::{Bits, bit_of, ones};
pub use ids::Batch;
pub(crate) use ids::{EntityList, FREE_PAGE, Ids, Location};
use index::ColumnIndex;
pub(crate) use index::Entry;
#[cfg(feature = "derive")]
pub(crate) use load::{Load, Unloaded, decode_values};
pub(crate) use loose::{Loose, Origin};
pub(crate) use pools::Pools;
pub(crate) use side::SideTable;
use side::SideTables;
use sort::Sorter;
use transition::Transitions;
pub(crate) use transition::{Change, Transition};
pub(crate) use values::Values;
#[cfg(feature = "derive")]
pub use versions::Version;
#[cfg(feature = "derive")]
pub(crate) use versions::{
    BlockVersions, PartVersions, SharedVersions, Table, TableVersion, Versions,
};

use crate::fragment::{FragmentId, Fragments};
use crate::{AccessError, Entity};

/// An archetype's first block starts this small and doubles, as many archetypes hold few entities.
const FIRST_CAPACITY: usize = 4;

#[derive(Default)]
pub(crate) struct Store {
    pub ids: Ids,
    pub archetypes: Archetypes,
    pub blocks: Vec<Block>,
    pub pools: Pools,
    pub flags: Flags,
    /// Always empty in the local store, where every fragment has a column.
    pub sides: SideTables,
    pub index: ColumnIndex,
    pub transitions: Transitions,
    pub recipes: Recipes,
    /// Stamps changes. It goes up each time that a mark is taken.
    pub clock: Box<AtomicU64>,
    /// Goes up whenever a row comes, goes or moves, and whenever an entity enters or leaves a side table.
    pub shape: u64,
    pub chunk_rows: usize,
    /// Names the content of each part, for snapshots and hashes.
    #[cfg(feature = "derive")]
    pub versions: SharedVersions,
    unused_blocks: Vec<usize>,
    sorter: Sorter,
}

impl fmt::Debug for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Store")
            .field("entities", &self.ids.living())
            .finish_non_exhaustive()
    }
}

impl Store {
    pub fn new(local: bool, chunk_rows: usize) -> Self {
        let ids = Ids::new(local, chunk_rows);
        Self { ids, clock: Box::new(AtomicU64::new(1)), chunk_rows, ..Self::default() }
    }

    #[inline]
    pub fn locate(&self, entity: Entity) -> Result<Location, AccessError> {
        self.ids.locate(entity).ok_or(AccessError::NoEntity(entity))
    }

    /// Whether this store keeps the fragment in a side table.
    #[inline]
    pub fn is_side(&self, fragment: FragmentId, fragments: &Fragments) -> bool {
        !self.ids.is_local() && fragments[fragment].is_per_peer()
    }

    /// The column and row that hold an entity's own value of a fragment, if it has one.
    #[inline]
    pub fn find(&self, entity: Entity, fragment: FragmentId) -> Option<(&Column, usize)> {
        let Location { block, row } = self.ids.locate(entity)?;
        match self.index.column(fragment, block) {
            Some((_, entry)) => Some((&self.blocks[block].columns[entry.column as usize], row)),
            None => {
                let table = self.sides.get(fragment)?;
                Some((table.values().column(), table.row(entity)?))
            }
        }
    }

    /// Notes a write to the value that `find` has found.
    #[cfg(feature = "derive")]
    pub fn stamp(&self, entity: Entity, fragment: FragmentId) {
        let now = self.clock.load(Relaxed);
        match self.sides.get(fragment) {
            Some(table) => table.stamp(now),
            None => {
                self.index.stamp(fragment, self.locate(entity).expect("it is alive").block, now)
            }
        }
    }

    /// The address of the own value of the entity at a location, if it has one.
    #[inline(always)]
    pub fn address<T>(&self, entity: Entity, at: Location, fragment: FragmentId) -> Option<*mut T> {
        match self.index.column(fragment, at.block) {
            Some((first, _)) => Some(first.as_ptr().cast::<T>().wrapping_add(at.row)),
            None => Some(self.sides.get(fragment)?.address(entity)?.cast()),
        }
    }

    /// The list and row of the chunk, shared or constant value that a block has in place of `like`.
    pub fn group_value<'a>(
        &'a self,
        block: &'a Block,
        like: Member,
    ) -> Option<(&'a Values, usize)> {
        let archetype = &self.archetypes[block.archetype];
        let pooled = &archetype.members[archetype.columns..];
        let at = pooled.iter().position(|member| member.clashes(like))?;
        Some(match like.place {
            Place::Chunk => (&block.chunk_values[at], 0),
            _ => (self.pools.of(pooled[at]), pooled[at].value as usize),
        })
    }

    /// Whether an entity has the fragment in any place.
    #[inline]
    pub fn has(&self, entity: Entity, fragment: FragmentId) -> bool {
        self.ids.locate(entity).is_some_and(|at| {
            let is_pooled = || {
                let archetype = &self.archetypes[self.blocks[at.block].archetype];
                archetype.members[archetype.columns..].iter().any(|it| it.fragment == fragment)
            };
            self.address::<u8>(entity, at, fragment).is_some()
                || (!self.pools.0.is_empty() && is_pooled())
        })
    }

    #[inline]
    #[track_caller]
    #[expect(unsafe_code, reason = "lends out one value")]
    pub fn get_mut<T: 'static>(
        &mut self,
        entity: Entity,
        fragments: &Fragments,
    ) -> Result<&mut T, AccessError> {
        let (Location { block, row }, now) = (self.locate(entity)?, self.now());
        let missing = AccessError::NoFragment(entity, type_name::<T>());
        let fragment = fragments.asked::<T>().ok_or(missing)?;
        if let Some((first, entry)) = self.index.column(fragment, block) {
            entry.changed.store(now, Relaxed);
            // SAFETY: the index is right for the entity's block, the fragment is `T`, and `self` is borrowed exclusively.
            return Ok(unsafe { first.cast::<T>().add(row).as_mut() });
        }
        let table =
            self.sides.0.iter_mut().find(|table| table.fragment == fragment).ok_or(missing)?;
        table.stamp(now);
        table.get_mut(entity).ok_or(missing)
    }

    /// Frees all memory that holds no state. Nothing that a hash or a walk sees changes.
    pub fn shrink_to_fit(&mut self) {
        let spares: Vec<_> = self.archetypes.iter_mut().filter_map(|it| it.spare.take()).collect();
        spares.into_iter().for_each(|spare| drop(self.release_block(spare)));
        let last_used = self.blocks.iter().rposition(|block| block.len() > 0);
        self.blocks.truncate(last_used.map_or(0, |last| last + 1));
        self.blocks.shrink_to_fit();
        for block in self.blocks.iter_mut().filter(|it| it.len() < it.capacity) {
            block.resize(block.len());
        }
        self.unused_blocks.retain(|&number| number < self.blocks.len());
        self.unused_blocks.shrink_to_fit();
        self.archetypes.iter_mut().for_each(|archetype| archetype.blocks.shrink_to_fit());
        self.sides.0.iter_mut().for_each(SideTable::shrink_to_fit);
        for (_, bits) in &mut self.flags.all {
            bits.get_mut().shrink_to_fit();
        }
        (0..self.archetypes.iteration_order().len()).for_each(|archetype| self.reindex(archetype));
        self.archetypes.plans.forget_rows();
        self.ids.shrink_to_fit();
        self.sorter = Sorter::default();
    }

    #[inline]
    fn now(&mut self) -> u64 {
        *self.clock.get_mut()
    }

    /// The block at the end of an archetype, with room for a row. It may be new and empty, so the
    /// caller must add a row, or call `retire_if_empty`.
    #[inline]
    fn make_room(&mut self, archetype: usize, wanted: usize, fragments: &Fragments) -> usize {
        let last = self.archetypes.heads[archetype].last as usize;
        match self.blocks.get(last) {
            Some(block) if block.len() < block.capacity => last,
            _ => self.extend(archetype, wanted, fragments),
        }
    }

    /// `wanted` is a guess at how many rows are coming. It affects only capacity.
    #[inline(never)]
    fn extend(&mut self, number: usize, wanted: usize, fragments: &Fragments) -> usize {
        let capacity = match self.archetypes[number].blocks.last() {
            Some(&last) if self.blocks[last].len() < self.chunk_rows => {
                let len = self.blocks[last].len();
                self.blocks[last].resize(len.saturating_add(len.max(wanted)).min(self.chunk_rows));
                self.index_block(number, self.archetypes[number].blocks.len() - 1);
                return last;
            }
            Some(_) => self.chunk_rows,
            None => FIRST_CAPACITY.max(wanted).min(self.chunk_rows),
        };
        let chunk_values = self.new_chunk_values(number, fragments);
        let spare = self.archetypes[number].spare.take();
        let block = spare.unwrap_or_else(|| {
            let block = self.unused_blocks.pop().unwrap_or_else(|| {
                assert!(self.blocks.len() < self.ids.max_blocks(), "too many chunks");
                self.blocks.push(Block::default());
                self.blocks.len() - 1
            });
            self.blocks[block] = self.new_block(number, capacity, fragments);
            block
        });
        self.blocks[block].chunk_values = chunk_values;
        self.blocks[block].next = NO_BLOCK;
        let position = self.archetypes[number].blocks.len();
        self.archetypes[number].blocks.push(block);
        self.set_last_link(number, block as u32);
        self.archetypes.heads[number].last = block as u32;
        match spare {
            Some(_) => self.index_moved_block(number, position),
            None => self.index_block(number, position),
        }
        block
    }

    fn new_block(&self, number: usize, capacity: usize, fragments: &Fragments) -> Block {
        let archetype = &self.archetypes[number];
        let columns = archetype.members[..archetype.columns].iter();
        Block::new(number, columns.map(|member| &fragments[member.fragment].element), capacity)
    }

    #[expect(unsafe_code, reason = "clones pooled values")]
    fn new_chunk_values(&mut self, archetype: usize, fragments: &Fragments) -> Vec<Values> {
        let Archetype { members, columns, .. } = &self.archetypes[archetype];
        if members.len() == *columns {
            return Vec::new();
        }
        let members = members.iter().filter(|it| it.place == Place::Chunk);
        // SAFETY: the store is borrowed exclusively, so nothing is writing a pool.
        let clone = |&it: &Member| unsafe {
            self.pools.of(it).clone_one(it.value as usize, &fragments[it.fragment].element)
        };
        members.map(clone).collect()
    }

    /// If an archetype's last block has no rows, makes it the spare. Returns its chunk values, for the caller to drop.
    #[inline]
    fn retire_if_empty(&mut self, block: usize) -> Option<Vec<Values>> {
        (self.blocks[block].len() == 0).then(|| self.retire(block))
    }

    #[inline(never)]
    fn retire(&mut self, block: usize) -> Vec<Values> {
        let number = self.blocks[block].archetype;
        let listed = &mut self.archetypes[number].blocks;
        listed.pop();
        self.archetypes.heads[number].last = listed.last().map_or(NO_BLOCK, |&last| last as u32);
        self.set_last_link(number, NO_BLOCK);
        if let Some(earlier) = self.archetypes[number].spare.replace(block) {
            self.release_block(earlier);
        }
        std::mem::take(&mut self.blocks[block].chunk_values)
    }

    /// Sets the link that follows an archetype's last block, which is its head's if it has none.
    #[inline]
    fn set_last_link(&mut self, archetype: usize, next: u32) {
        match self.blocks.get_mut(self.archetypes.heads[archetype].last as usize) {
            Some(last) => last.next = next,
            None => self.archetypes.set_first_block(archetype, next),
        }
    }

    /// Notes that a block has just gained rows, or lost them if `added` is negative.
    #[inline(always)]
    fn note_rows(&mut self, block: usize, added: i32) {
        let block = &mut self.blocks[block];
        let head = &mut self.archetypes.heads[block.archetype];
        (block.reshaped, head.rows) = (*self.clock.get_mut(), head.rows.wrapping_add_signed(added));
        self.shape += 1;
    }

    /// Takes out a block that no archetype lists.
    fn release_block(&mut self, block: usize) -> Block {
        self.unused_blocks.push(block);
        std::mem::take(&mut self.blocks[block])
    }
}
