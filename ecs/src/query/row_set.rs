//! The rows that pass a filter by chunk or by entity, and a cache of them.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use crate::fragment::FragmentId;

/// Some rows of one block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub block: u32,
    pub is_listed: bool,
    /// The rows, or else their positions in the set's `listed`. It is never empty.
    pub start: u32,
    pub end: u32,
}

/// Pieces in iteration order. No row is in two of them.
#[derive(Clone, Debug, Default)]
pub(super) struct RowSet {
    pub pieces: Vec<Piece>,
    pub listed: Vec<u16>,
    /// Whether side tables have cut the pieces, so that two which touch are still not one chunk.
    pub is_joined: bool,
}

impl RowSet {
    /// Appends rows as a piece of their own.
    #[inline]
    pub fn push_piece(&mut self, block: usize, rows: Range<usize>) {
        self.pieces.push(Piece {
            block: block as u32,
            is_listed: false,
            start: rows.start as u32,
            end: rows.end as u32,
        });
    }

    /// Appends rows, as part of the last piece if they follow on from it.
    #[inline]
    pub fn push_range(&mut self, block: usize, rows: Range<usize>) {
        match self.pieces.last_mut() {
            Some(it)
                if !it.is_listed && (it.block as usize, it.end as usize) == (block, rows.start) =>
            {
                it.end = rows.end as u32
            }
            _ => self.push_piece(block, rows),
        }
    }

    /// Appends rising rows, as part of the last piece if that lists rows of the same block.
    #[inline]
    pub fn push_rows(&mut self, block: usize, rows: impl IntoIterator<Item = u16>) {
        let start = self.listed.len() as u32;
        self.listed.extend(rows);
        let end = self.listed.len() as u32;
        match self.pieces.last_mut() {
            Some(it) if it.is_listed && it.block as usize == block => it.end = end,
            _ if start < end => {
                self.pieces.push(Piece { block: block as u32, is_listed: true, start, end })
            }
            _ => {}
        }
    }

    pub fn first_row(&self, piece: &Piece) -> usize {
        if piece.is_listed {
            self.listed[piece.start as usize].into()
        } else {
            piece.start as usize
        }
    }

    pub fn contains(&self, piece: &Piece, row: usize) -> bool {
        let range = piece.start as usize..piece.end as usize;
        if piece.is_listed {
            self.listed[range].binary_search(&(row as u16)).is_ok()
        } else {
            range.contains(&row)
        }
    }
}

/// A filter whose result follows from the plan and the store alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CachedFilter {
    Flag(FragmentId, bool),
    Sides,
}

/// The last result of each such filter on one plan, with the versions of what it was made from.
#[derive(Default)]
pub(super) struct RowCache(Mutex<Vec<CacheEntry>>);

type CacheEntry = (CachedFilter, [u64; 2], Arc<RowSet>);

impl RowCache {
    /// If the result is out of date, `make` gets an empty set to fill. That has the memory of the old one.
    pub fn get(
        &self,
        filter: CachedFilter,
        versions: [u64; 2],
        make: impl FnOnce(&mut RowSet),
    ) -> Arc<RowSet> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let old = match entries.iter().position(|it| it.0 == filter) {
            Some(at) if entries[at].1 == versions => {
                return Arc::clone(&entries[at].2);
            }
            Some(at) => Arc::into_inner(entries.swap_remove(at).2),
            None => None,
        };
        let mut rows = old.unwrap_or_default();
        rows.pieces.clear();
        rows.listed.clear();
        make(&mut rows);
        let rows = Arc::new(rows);
        entries.push((filter, versions, Arc::clone(&rows)));
        rows
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
