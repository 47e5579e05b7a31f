//! Finds the values of a query's terms in a block.
#![expect(unsafe_code, reason = "keeps pointers into a store that a query has borrowed")]

use std::ptr::NonNull;
use std::slice;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::condition::Term;
use super::plan::Plan;
use crate::World;
use crate::fragment::{FragmentId, Fragments};
use crate::store::{Block, Entry, Member, Place, SideTable, Store};

/// Where one term's values are, in any block. It has no lifetime, so that the types that hold it stay covariant.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// The fragment's window in the column index.
    entries: NonNull<[Entry]>,
    first_block: usize,
    side: Option<NonNull<SideTable>>,
    fragment: Option<FragmentId>,
}

/// Gives each term of a plan, in turn, the source of its values.
#[derive(Debug)]
pub struct Sources<'w> {
    store: &'w Store,
    fragments: &'w Fragments,
    terms: slice::Iter<'w, Term>,
}

impl<'w> Sources<'w> {
    #[inline]
    pub(super) fn new(world: &'w World, store: &'w Store, plan: &'w Plan) -> Self {
        Self { store, fragments: &world.fragments, terms: plan.terms.iter() }
    }

    #[inline]
    pub(super) fn next(&mut self) -> Source {
        let term = self.terms.next().expect("the plan is of this query type");
        let fragment = term.fragment(self.fragments);
        let window = fragment.and_then(|id| self.store.index.window(id));
        let (entries, first_block) = window.map_or((&[][..], 0), |it| (&it.entries, it.first));
        let side = if term.per_peer { side_table(self.store, fragment) } else { None };
        Source { entries: entries.into(), first_block, side: side.map(NonNull::from), fragment }
    }
}

/// A row of a listed block, at which a query is about to look.
#[derive(Clone, Copy, Debug)]
pub struct Site<'q> {
    pub(super) store: &'q Store,
    pub(super) block: &'q Block,
    pub(super) number: usize,
    pub(super) row: usize,
}

/// Asks the processor to bring a cache line near. The address need not be valid.
#[inline(always)]
pub(super) fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it reads nothing, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

impl Source {
    /// Prefetches the first bytes of its column in a block.
    ///
    /// # Safety
    /// The source's store has been borrowed since it was made.
    #[inline(always)]
    pub(super) unsafe fn prefetch(&self, block: usize, bytes: usize) {
        // SAFETY: the caller's promise.
        let entry = unsafe { self.entries.as_ref() }.get(block.wrapping_sub(self.first_block));
        if let Some(data) = entry.and_then(|entry| entry.data) {
            (0..bytes.min(4096))
                .step_by(64)
                .for_each(|offset| prefetch(data.as_ptr().wrapping_add(offset)));
        }
    }

    /// The address of a pooled value, or of the value of the site's row. The values of the next rows follow it, but in a
    /// side table only as far as a join has found.
    ///
    /// # Safety
    /// The source is from the site's store, which has been borrowed since.
    #[inline(always)]
    pub(super) unsafe fn find<T>(
        &self,
        place: Place,
        write: bool,
        site: Site<'_>,
    ) -> Option<NonNull<T>> {
        let stamp = |changed: &AtomicU64| {
            if write {
                changed.store(site.store.clock.load(Relaxed), Relaxed);
            }
        };
        if place != Place::Row {
            let (values, row) = site
                .store
                .group_value(site.block, Member { fragment: self.fragment?, place, value: 0 })?;
            stamp(&values.changed);
            return NonNull::new(values.column().address(row).cast());
        }
        // SAFETY: the caller's promise.
        let entries = unsafe { self.entries.as_ref() };
        if let Some(Entry { data: Some(data), changed, .. }) =
            entries.get(site.number.wrapping_sub(self.first_block))
        {
            stamp(changed);
            // SAFETY: the index is right for a listed block.
            return Some(unsafe { data.cast::<T>().add(site.row) });
        }
        // SAFETY: the caller's promise.
        let table = unsafe { self.side?.as_ref() };
        side_value(table, site.block, site.row, write.then_some(site.store)).map(NonNull::cast)
    }
}

#[cold]
fn side_table(store: &Store, fragment: Option<FragmentId>) -> Option<&SideTable> {
    store.sides.get(fragment?)
}

/// With `written_in`, it stamps the table by that store's clock.
#[cold]
#[inline(never)]
fn side_value(
    table: &SideTable,
    block: &Block,
    row: usize,
    written_in: Option<&Store>,
) -> Option<NonNull<u8>> {
    let value = NonNull::new(table.address(block.entities()[row])?);
    written_in.inspect(|store| table.stamp(store.clock.load(Relaxed)));
    value
}
