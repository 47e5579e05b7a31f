//! Finds a fragment's column in any block in one step.
//!
//! # Layout
//!
//! ```text
//! windows[fragment].entries[block - first] = (the column's first value, its position in the block, its stamp)
//! listings[block]                          = (its archetype, its position in that archetype's list)
//! ```
//!
//! A window spans only the blocks that have had the fragment, so a rare fragment costs little. The stamps are here, and
//! not in the columns, as a write has the entry in the cache already, and a snapshot can scan them side by side.
//!
//! # Invariant
//!
//! Both are right for every block that an archetype lists. What they say of other blocks means nothing. So whatever
//! lists a block, or moves its columns in memory, calls [`Store::index_block`] or [`Store::reindex`].
#![expect(unsafe_code, reason = "holds pointers into columns")]

use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{NO_BLOCK, Store};
use crate::fragment::FragmentId;

#[derive(Debug, Default)]
pub(crate) struct Entry {
    /// `None` if the block lacks the fragment.
    pub data: Option<NonNull<u8>>,
    pub column: u32,
    /// The store's clock when the column was last borrowed mutably, if that was after its block's rows last changed.
    pub changed: AtomicU64,
}

// SAFETY: it points into a column of the same store, and stands for no access to it.
unsafe impl Send for Entry {}
// SAFETY: as for `Send`.
unsafe impl Sync for Entry {}

/// The entries of one fragment.
#[derive(Debug, Default)]
pub(crate) struct Window {
    pub first: usize,
    pub entries: Vec<Entry>,
}

impl Window {
    fn entry(&mut self, block: usize) -> &mut Entry {
        if self.entries.is_empty() {
            self.first = block;
        } else if block < self.first {
            // It at least doubles, so that falling block numbers take linear time.
            let first = block.min(self.first.saturating_sub(self.entries.len()));
            self.entries.splice(..0, (first..self.first).map(|_| Entry::default()));
            self.first = first;
        }
        let at = block - self.first;
        self.entries.resize_with(self.entries.len().max(at + 1), Entry::default);
        &mut self.entries[at]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Listing {
    pub archetype: u32,
    pub position: u32,
}

#[derive(Debug, Default)]
pub(crate) struct ColumnIndex {
    windows: Vec<Window>,
    listings: Vec<Option<Listing>>,
}

impl ColumnIndex {
    #[inline]
    pub fn window(&self, fragment: FragmentId) -> Option<&Window> {
        self.windows.get(fragment.index())
    }

    /// The first value and the entry of a listed block's column.
    #[inline]
    pub fn column(&self, fragment: FragmentId, block: usize) -> Option<(NonNull<u8>, &Entry)> {
        let window = self.window(fragment)?;
        let entry = window.entries.get(block.wrapping_sub(window.first))?;
        Some((entry.data?, entry))
    }

    /// Notes a write to a column that a listed block has.
    #[inline]
    pub fn stamp(&self, fragment: FragmentId, block: usize, now: u64) {
        self.column(fragment, block).expect("the block has it").1.changed.store(now, Relaxed);
    }

    #[inline]
    pub fn listing(&self, block: usize) -> Listing {
        self.listings[block].expect("the block is listed")
    }
}

impl Store {
    /// Brings the index and the head up to date for an archetype whose list of blocks has changed.
    pub fn reindex(&mut self, archetype: usize) {
        for position in 0..self.archetypes[archetype].blocks.len() {
            self.index_block(archetype, position);
        }
        self.relink(archetype);
    }

    /// The same, if its blocks have moved only in the lists, and not in memory.
    pub(super) fn reindex_moved(&mut self, archetype: usize) {
        for position in 0..self.archetypes[archetype].blocks.len() {
            self.index_moved_block(archetype, position);
        }
        self.relink(archetype);
    }

    pub(super) fn index_moved_block(&mut self, archetype: usize, position: usize) {
        let listing = Listing { archetype: archetype as u32, position: position as u32 };
        if self.index.listings.get(self.archetypes[archetype].blocks[position])
            != Some(&Some(listing))
        {
            self.index_block(archetype, position);
        }
    }

    /// Makes an archetype's head, and the links between its blocks, those of its list.
    pub(super) fn relink(&mut self, archetype: usize) {
        let (listed, mut first, mut rows) = (&self.archetypes[archetype].blocks, NO_BLOCK, 0);
        for &block in listed.iter().rev() {
            self.blocks[block].next = std::mem::replace(&mut first, block as u32);
            rows += self.blocks[block].len() as u32;
        }
        let (last, head) = (
            listed.last().map_or(NO_BLOCK, |&it| it as u32),
            &mut self.archetypes.heads[archetype],
        );
        (head.last, head.rows) = (last, rows);
        self.archetypes.set_first_block(archetype, first);
        self.shape += 1;
    }

    /// Brings the index up to date for the block at one position in an archetype's list.
    pub(super) fn index_block(&mut self, archetype: usize, position: usize) {
        let ColumnIndex { windows, listings } = &mut self.index;
        let block = self.archetypes[archetype].blocks[position];
        listings.resize(listings.len().max(block + 1), None);
        let listing = Listing { archetype: archetype as u32, position: position as u32 };
        if let Some(old) = listings[block].replace(listing)
            && old.archetype != listing.archetype
        {
            for member in self.archetypes[old.archetype as usize].row_members() {
                *windows[member.fragment.index()].entry(block) = Entry::default();
            }
        }
        let members = self.archetypes[archetype].row_members();
        for ((member, values), column) in members.iter().zip(&self.blocks[block].columns).zip(0..) {
            let fragment = member.fragment.index();
            windows.resize_with(windows.len().max(fragment + 1), Window::default);
            let entry = windows[fragment].entry(block);
            (entry.data, entry.column) = (Some(values.data()), column);
        }
    }
}
