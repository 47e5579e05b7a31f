//! Hands out entity ids and knows where each living entity's row is.
//!
//! # Invariants
//!
//! Each index in `records` is in exactly one of four states:
//!
//! - *living*: its record has its generation and its row;
//! - *free*: its next id is in `free`, and its record has that position;
//! - *claimed*: its next id was reserved, and waits in `claimed` to be spawned;
//! - *retired*: its generations are used up.
//!
//! A reservation has only `&Ids`, so it just counts how many of the next ids are promised. Whatever changes the free
//! list first moves those ids to `claimed`. The module `chosen` has that code.

mod chosen;
#[cfg(feature = "derive")]
mod saved;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::Entity;

/// The free list is copied in pages of this many ids.
pub(crate) const FREE_PAGE: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub block: usize,
    pub row: usize,
}

#[derive(Clone, Copy, Debug)]
struct Record {
    /// 0 while the index is free.
    generation: u32,
    /// The block number in the high bits, and the row in the low `row_bits` bits. For a free index, its
    /// position in the free list.
    place: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Ids {
    local: bool,
    row_bits: u32,
    /// By entity index.
    records: Vec<Record>,
    /// The ids to hand out next, from the back, with their generations already advanced.
    free: Vec<Entity>,
    /// By page of `free`: whether an id in it was replaced since `take_free_changes`.
    swapped_pages: Vec<AtomicBool>,
    /// Indices whose generations are used up.
    retired: usize,
    /// Reserved ids that have left the free list, in the order of their reservation.
    claimed: Vec<Entity>,
    counters: Box<Counters>,
}

/// What changes through `&Ids`. It is boxed, as a world has no inline atomics.
#[derive(Debug, Default)]
struct Counters {
    /// How many of the next ids have been reserved.
    reserved: AtomicUsize,
    /// How many parallel walks or groups of processors are running.
    parallel_sections: AtomicUsize,
    /// The lowest position of `free` that was pushed since `take_free_changes`.
    lowest_pushed: AtomicUsize,
}

impl Ids {
    pub fn new(local: bool, chunk_rows: usize) -> Self {
        Self { local, row_bits: Self::row_bits(chunk_rows), ..Self::default() }
    }

    fn row_bits(chunk_rows: usize) -> u32 {
        chunk_rows.next_power_of_two().ilog2()
    }

    #[inline]
    pub fn is_local(&self) -> bool {
        self.local
    }

    pub fn living(&self) -> usize {
        self.records.len() - self.free.len() - self.claimed.len() - self.retired
    }

    /// How many indices have ever been handed out.
    pub fn indices(&self) -> usize {
        self.records.len()
    }

    pub fn free(&self) -> &[Entity] {
        &self.free
    }

    /// How many blocks a location can tell apart.
    pub fn max_blocks(&self) -> usize {
        (u32::MAX >> self.row_bits) as usize
    }

    /// The generation at an index, or 0 if it is not in use.
    pub fn generation(&self, index: usize) -> u32 {
        self.records.get(index).map_or(0, |record| record.generation)
    }

    pub fn reserve(&mut self, more: usize) {
        // An iterator's hint may be absurd, and then the records just grow as they are needed.
        _ = self.records.try_reserve(more.saturating_sub(self.free.len()));
    }

    pub fn shrink_to_fit(&mut self) {
        self.records.shrink_to_fit();
        self.free.shrink_to_fit();
    }

    #[inline(always)]
    pub fn allocate(&mut self, location: Location) -> Entity {
        self.claim_reserved();
        let place = self.pack(location);
        if let Some(entity) = self.free.pop() {
            self.records[entity.index() as usize] =
                Record { generation: entity.generation(), place };
            return entity;
        }
        let index = self.fresh(1).start;
        self.records.push(Record { generation: 1, place });
        Entity::first(index, self.local)
    }

    /// Appends `count` new ids to a block's `entities`, and notes them in `batch`.
    #[inline]
    pub fn allocate_many(
        &mut self,
        block: usize,
        count: usize,
        entities: &mut Vec<Entity>,
        batch: &mut Batch,
    ) {
        self.claim_reserved();
        let reused = count.min(self.free.len());
        for _ in 0..reused {
            entities.push(self.allocate(Location { block, row: entities.len() }));
        }
        batch.reused.extend_from_slice(&entities[entities.len() - reused..]);
        let (fresh, local) = (self.fresh(count - reused), self.local);
        let first = self.pack(Location { block, row: entities.len() });
        let places = first..first + fresh.len() as u32;
        self.records.extend(places.map(|place| Record { generation: 1, place }));
        entities.extend(fresh.clone().map(|index| Entity::first(index, local)));
        batch.fresh = fresh.start - batch.fresh.len() as u32..fresh.end;
    }

    /// Frees a living entity's index. An index whose generations are used up is never reused.
    #[inline]
    pub fn release(&mut self, entity: Entity) {
        self.claim_reserved();
        match entity.successor() {
            Some(next) => self.push_free(next),
            None => {
                self.records[entity.index() as usize].generation = 0;
                self.retired += 1;
            }
        }
    }

    #[inline]
    fn push_free(&mut self, next: Entity) {
        let (position, lowest) = (self.free.len(), self.counters.lowest_pushed.get_mut());
        *lowest = position.min(*lowest);
        self.records[next.index() as usize] = Record { generation: 0, place: position as u32 };
        self.free.push(next);
    }

    #[inline]
    pub fn relocate(&mut self, entity: Entity, location: Location) {
        self.records[entity.index() as usize].place = self.pack(location);
    }

    #[inline]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        let Record { generation, place } = *self.records.get(entity.index_as(self.local))?;
        let alive = generation == entity.generation() && generation != 0;
        let (block, row) = (place >> self.row_bits, place & ((1 << self.row_bits) - 1));
        alive.then_some(Location { block: block as usize, row: row as usize })
    }

    /// Where the entity that has this index is.
    #[inline]
    pub fn locate_index(&self, index: usize) -> Option<Location> {
        let first = Entity::first(index as u32, self.local).to_bits() as u32;
        self.locate(Entity::from_bits(u64::from(self.generation(index)) << 32 | u64::from(first)))
    }

    #[inline]
    fn pack(&self, location: Location) -> u32 {
        (location.block as u32) << self.row_bits | location.row as u32
    }

    #[inline]
    fn fresh(&self, count: usize) -> Range<u32> {
        let end = self.records.len() + count;
        assert!(end <= Entity::MAX_INDICES, "a world holds at most 2^31 entities");
        self.records.len() as u32..end as u32
    }
}

/// A list that needs no allocation for one or two entities.
pub(crate) type EntityList = smallvec::SmallVec<[Entity; 2]>;

/// The ids of a batch of new entities, in the order of their bundles.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    reused: EntityList,
    /// How many of `reused` have been taken.
    taken: usize,
    /// The indices that came after those, and had never been used.
    fresh: Range<u32>,
}

impl Batch {
    pub(crate) fn listing(entities: EntityList) -> Self {
        Self { reused: entities, ..Self::default() }
    }
}

impl Iterator for Batch {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let reused = self.reused.get(self.taken).inspect(|_| self.taken += 1);
        reused.copied().or_else(|| Some(Entity::first(self.fresh.next()?, false)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.reused.len() - self.taken + self.fresh.len();
        (left, Some(left))
    }
}

impl ExactSizeIterator for Batch {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_retires_when_its_generations_run_out() {
        let last = Entity::from_bits(u64::from(u32::MAX) << 32);
        let mut ids = Ids::rebuild(4, 1, &[], [&[last][..]].into_iter()).unwrap();
        ids.release(last);
        assert_eq!(ids.allocate(Location { block: 0, row: 0 }).index(), 1);
        assert_eq!((ids.locate(last), ids.living()), (None, 1));
    }
}
