//! Ids that are known before their entities exist: those that the caller chooses, and those that it reserves.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::{FREE_PAGE, Ids, Record};
use crate::{AccessError, Entity};

/// A new index may pass the number of living entities by less than this. Each skipped index takes 16 bytes.
const MAX_GAP: usize = 1 << 24;

/// A snapshot may have only a few retired indices, so a chosen id must be far from retirement.
const MAX_GENERATION: u32 = u32::MAX - (1 << 28) + 1;

/// While this exists, no id can be reserved.
pub(crate) struct ParallelSection<'a>(&'a AtomicUsize);

impl Drop for ParallelSection<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Ids {
    /// Makes `entity` the id that `allocate` gives next. No id may be reserved or claimed.
    pub fn choose_next(&mut self, entity: Entity) -> Result<(), AccessError> {
        let (index, known) = (entity.index() as usize, self.records.len());
        let is_too_far = index >= known && index >= self.living() + MAX_GAP;
        if is_too_far || !(1..=MAX_GENERATION).contains(&entity.generation()) {
            return Err(AccessError::IdOutOfRange(entity));
        }
        match self.records.get(index) {
            None => {
                self.records.resize(index + 1, Record { generation: 0, place: 0 });
                for skipped in (known..index).rev() {
                    self.push_free(Entity::first(skipped as u32, self.local));
                }
            }
            Some(&Record { generation: 0, place }) => self.take_unused(index, place as usize),
            Some(&Record { generation, .. }) => {
                let holder = u64::from(generation) << 32 | u64::from(entity.to_bits() as u32);
                return Err(AccessError::IndexInUse(entity, Entity::from_bits(holder)));
            }
        }
        self.push_free(entity);
        Ok(())
    }

    /// Takes an index out of the free list, whose last id fills the hole, or else out of retirement.
    fn take_unused(&mut self, index: usize, position: usize) {
        if self.free.get(position).is_none_or(|free| free.index() as usize != index) {
            self.retired -= 1;
            return;
        }
        self.free.swap_remove(position);
        if let Some(moved) = self.free.get(position) {
            self.records[moved.index() as usize].place = position as u32;
            let (page, pages) = (position / FREE_PAGE, &mut self.swapped_pages);
            pages.resize_with(pages.len().max(page + 1), AtomicBool::default);
            *pages[page].get_mut() = true;
        }
    }

    /// Promises the first id that `allocate` would give, of those that are not yet promised.
    #[track_caller]
    pub fn reserve_next(&self) -> Entity {
        assert!(
            self.counters.parallel_sections.load(Relaxed) == 0,
            "`reserve_entity` cannot be called from a parallel walk, or from processors that run side by side, \
             as the ids would depend on timing: use `Commands::spawn`, or reserve the ids first"
        );
        let earlier = self.counters.reserved.fetch_add(1, Relaxed);
        match earlier.checked_sub(self.free.len()) {
            None => self.free[self.free.len() - 1 - earlier],
            Some(fresh) => Entity::first(self.fresh(fresh + 1).end - 1, self.local),
        }
    }

    pub fn parallel_section(&self) -> ParallelSection<'_> {
        self.counters.parallel_sections.fetch_add(1, Relaxed);
        ParallelSection(&self.counters.parallel_sections)
    }

    /// Whether any reserved id waits to be spawned.
    #[inline]
    pub fn has_reserved(&mut self) -> bool {
        *self.counters.reserved.get_mut() > 0 || !self.claimed.is_empty()
    }

    pub fn first_claimed(&self) -> Option<Entity> {
        self.claimed.first().copied()
    }

    /// Makes the reserved ids the next that `allocate` gives, in their order. Returns how many there are.
    pub fn unreserve(&mut self) -> usize {
        self.claim_reserved();
        let claimed = std::mem::take(&mut self.claimed);
        claimed.iter().rev().for_each(|&entity| self.push_free(entity));
        claimed.len()
    }

    /// Keeps the reserved ids from being handed out again.
    #[inline(always)]
    pub(super) fn claim_reserved(&mut self) {
        if *self.counters.reserved.get_mut() > 0 {
            self.claim();
        }
    }

    #[cold]
    fn claim(&mut self) {
        let count = std::mem::take(self.counters.reserved.get_mut());
        let reused = count.min(self.free.len());
        let (fresh, local) = (self.fresh(count - reused), self.local);
        self.claimed.extend(self.free.drain(self.free.len() - reused..).rev());
        self.records.resize(fresh.end as usize, Record { generation: 0, place: 0 });
        self.claimed.extend(fresh.map(|index| Entity::first(index, local)));
    }
}
