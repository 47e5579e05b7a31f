//! What snapshots need of the ids. A snapshot lists no records, as they follow from its chunks and its free list.

use std::sync::atomic::Ordering::Relaxed;

use super::{FREE_PAGE, Ids, Location, Record};
use crate::Entity;
use crate::state::ImageData;

impl Ids {
    /// Rebuilds the simulation's ids from what a snapshot lists: the count of indices, the free ids, and the entities
    /// of each block. The error says what is inconsistent.
    pub fn rebuild<'a>(
        chunk_rows: usize,
        indices: usize,
        free: &[Entity],
        blocks: impl Iterator<Item = &'a [Entity]> + Clone,
    ) -> Result<Self, String> {
        /// To retire an index takes at least 2²⁸ despawns, so a larger count than this is false.
        const MAX_RETIRED: usize = 4096;
        let mut ids = Self::new(false, chunk_rows);
        let listed = free.len() + blocks.clone().map(<[Entity]>::len).sum::<usize>();
        ids.retired = (indices.checked_sub(listed).filter(|&retired| retired <= MAX_RETIRED))
            .ok_or_else(|| format!("it counts {indices} ids but lists {listed}"))?;
        if blocks.clone().count() > ids.max_blocks() || indices > Entity::MAX_INDICES {
            return Err("it has more chunks or ids than a world can".to_owned());
        }
        ids.records.resize(indices, Record { generation: 0, place: 0 });
        let rows = blocks.enumerate().flat_map(|(block, entities)| {
            entities.iter().enumerate().map(move |(row, &entity)| (entity, Location { block, row }))
        });
        let nowhere = free.iter().map(|&entity| (entity, Location { block: 0, row: 0 }));
        for (entity, location) in rows.chain(nowhere) {
            let place = ids.pack(location);
            match ids.records.get_mut(entity.index() as usize) {
                Some(record) if record.generation != 0 => {
                    return Err(format!("it has the id {entity:?} twice"));
                }
                Some(record) if entity.generation() != 0 && !entity.is_local() => {
                    *record = Record { generation: entity.generation(), place };
                }
                _ => return Err(format!("the id {entity:?} is out of range")),
            }
        }
        free.iter().for_each(|&entity| ids.push_free(entity));
        Ok(ids)
    }

    /// How the free list has changed since the last call, apart from getting shorter: the lowest position that was
    /// pushed, and the pages in which an id was replaced.
    pub fn take_free_changes(&self) -> (Option<usize>, impl Iterator<Item = usize>) {
        let lowest = self.counters.lowest_pushed.swap(usize::MAX, Relaxed);
        let is_swapped = |&page: &usize| {
            self.swapped_pages[page].load(Relaxed) && self.swapped_pages[page].swap(false, Relaxed)
        };
        ((lowest != usize::MAX).then_some(lowest), (0..self.swapped_pages.len()).filter(is_swapped))
    }

    /// The first step of a restore: sets the counts, and cancels reservations. `old` has the entities of the blocks
    /// that will change. Returns whether it forgot those, so that all rows of those blocks must be loaded.
    pub fn load_counts(
        &mut self,
        data: &ImageData,
        living: usize,
        old: impl Iterator<Item = Entity>,
    ) -> bool {
        self.retired = data.indices - living - data.free.len();
        // The later steps rewrite each index that is living or free, so only a retired one needs this.
        if self.retired > 0 {
            old.for_each(|entity| self.records[entity.index() as usize].generation = 0);
        }
        self.row_bits = Self::row_bits(data.chunk_rows);
        self.records.resize(data.indices, Record { generation: 0, place: 0 });
        self.free.resize(data.free.len(), Entity::NONE);
        self.claimed.clear();
        *self.counters.reserved.get_mut() = 0;
        self.retired > 0
    }

    /// The second step: gives consecutive rows their entities.
    #[inline]
    pub fn load_rows(&mut self, first: Location, entities: &[Entity]) {
        let first = self.pack(first);
        for (row, entity) in entities.iter().enumerate() {
            let record = Record { generation: entity.generation(), place: first + row as u32 };
            self.records[entity.index() as usize] = record;
        }
    }

    /// The last step: copies a page of a snapshot's free list.
    pub fn load_free_page(&mut self, page: usize, free: &[Entity]) {
        for (position, &entity) in free.iter().enumerate().skip(page * FREE_PAGE).take(FREE_PAGE) {
            self.free[position] = entity;
            self.records[entity.index() as usize] =
                Record { generation: 0, place: position as u32 };
        }
    }
}
