//! Entities in archetypes. This file finds values and manages blocks. `spawn`, `moves`, `bulk`, `sort` and `load`
//! change the rows. A world has two stores: one for simulation entities, and one for local entities.
//!
//! # Layout
//!
//! ```text
//! ids[index] = (generation, block, row)     archetypes[n] = members, and its blocks in iteration order
//! blocks[block] = entities       [e0 e1 e2 ..]     a Block holds one chunk, of up to `chunk_rows` rows
//!                 columns[0]     [a0 a1 a2 ..]     one allocation for each row member
//!                 chunk_values   one value for each chunk member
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
mod check;
mod column;
mod element;
mod flags;
mod ids;
mod load;
mod moves;
mod pools;
mod radix;
mod side;
mod sort;
mod spawn;
mod values;
mod versions;

use std::any::type_name;
use std::sync::atomic::AtomicU64;

pub use archetype::Place;
pub(crate) use archetype::{Archetypes, Member};
pub(crate) use block::Block;
pub(crate) use column::Column;
pub(crate) use element::Element;
use flags::Flags;
pub(crate) use flags::{Bits, bit_of};
pub use ids::Batch;
pub(crate) use ids::{FREE_PAGE, Ids, Location};
pub(crate) use load::{Load, Unloaded, decode_values};
pub(crate) use pools::Pools;
pub(crate) use side::SideTable;
use side::SideTables;
use sort::Sorter;
use spawn::BundleLayouts;
pub(crate) use spawn::Source;
pub(crate) use values::Values;
pub use versions::Version;
pub(crate) use versions::{
    BlockVersions, PartVersions, SharedVersions, Table, TableVersion, Versions,
};

use crate::fragment::{FragmentId, Fragments};
use crate::query::Plans;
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
    pub plans: Plans,
    /// Stamps changes. It goes up each time that a mark is taken.
    pub clock: AtomicU64,
    pub chunk_rows: usize,
    /// Names the content of each part, for snapshots and hashes.
    pub versions: SharedVersions,
    unused_blocks: Vec<usize>,
    layouts: BundleLayouts,
    sorter: Sorter,
}

impl Store {
    pub fn new(local: bool, chunk_rows: usize) -> Self {
        let ids = Ids::new(local, chunk_rows);
        Self { ids, clock: AtomicU64::new(1), chunk_rows, ..Self::default() }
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
        let block = &self.blocks[block];
        match self.archetypes[block.archetype].column(fragment) {
            Some(column) => Some((&block.columns[column], row)),
            None => {
                let table = self.sides.get(fragment)?;
                Some((table.values().column(), table.row(entity)?))
            }
        }
    }

    /// Whether an entity has the fragment in any place.
    pub fn has(&self, entity: Entity, fragment: FragmentId) -> bool {
        let in_archetype =
            |at: Location| self.archetypes[self.blocks[at.block].archetype].has(fragment);
        self.ids.locate(entity).is_some_and(in_archetype) || self.find(entity, fragment).is_some()
    }

    #[inline]
    pub fn get_mut<T: 'static>(
        &mut self,
        entity: Entity,
        fragments: &Fragments,
    ) -> Result<&mut T, AccessError> {
        let (Location { block, row }, now) = (self.locate(entity)?, self.now());
        let missing = AccessError::NoFragment(entity, type_name::<T>());
        let (fragment, block) = (fragments.of::<T>().ok_or(missing)?, &mut self.blocks[block]);
        match self.archetypes[block.archetype].column(fragment) {
            Some(column) => Ok(&mut block.values_mut(column, now)[row]),
            None => (self.sides.0.iter_mut().find(|table| table.fragment == fragment))
                .and_then(|table| table.get_mut(entity))
                .ok_or(missing),
        }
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
        match self.archetypes[archetype].blocks.last() {
            Some(&last) if self.blocks[last].len() < self.blocks[last].capacity => last,
            _ => self.extend(archetype, wanted, fragments),
        }
    }

    /// `wanted` is a guess at how many rows are coming. It affects only capacity.
    #[cold]
    fn extend(&mut self, number: usize, wanted: usize, fragments: &Fragments) -> usize {
        let capacity = match self.archetypes[number].blocks.last() {
            Some(&last) if self.blocks[last].len() < self.chunk_rows => {
                let len = self.blocks[last].len();
                self.blocks[last].resize(len.saturating_add(len.max(wanted)).min(self.chunk_rows));
                return last;
            }
            Some(_) => self.chunk_rows,
            None => FIRST_CAPACITY.max(wanted).min(self.chunk_rows),
        };
        let chunk_values = self.new_chunk_values(number, fragments);
        let block = self.archetypes[number].spare.take().unwrap_or_else(|| {
            let block = self.unused_blocks.pop().unwrap_or_else(|| {
                assert!(self.blocks.len() < self.ids.max_blocks(), "too many chunks");
                self.blocks.push(Block::default());
                self.blocks.len() - 1
            });
            self.blocks[block] = self.new_block(number, capacity, fragments);
            block
        });
        self.blocks[block].chunk_values = chunk_values;
        self.archetypes[number].blocks.push(block);
        block
    }

    fn new_block(&self, number: usize, capacity: usize, fragments: &Fragments) -> Block {
        let archetype = &self.archetypes[number];
        let columns = archetype.members[..archetype.columns].iter();
        Block::new(number, columns.map(|member| &fragments[member.fragment].element), capacity)
    }

    #[expect(unsafe_code, reason = "clones pooled values")]
    fn new_chunk_values(&mut self, archetype: usize, fragments: &Fragments) -> Vec<Values> {
        let members =
            self.archetypes[archetype].members.iter().filter(|it| it.place == Place::Chunk);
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

    #[cold]
    fn retire(&mut self, block: usize) -> Vec<Values> {
        let archetype = &mut self.archetypes[self.blocks[block].archetype];
        archetype.blocks.pop();
        if let Some(earlier) = archetype.spare.replace(block) {
            self.release_block(earlier);
        }
        std::mem::take(&mut self.blocks[block].chunk_values)
    }

    /// Takes out a block that no archetype lists.
    fn release_block(&mut self, block: usize) -> Block {
        self.unused_blocks.push(block);
        std::mem::take(&mut self.blocks[block])
    }
}
