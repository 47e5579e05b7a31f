//! A walk by chunk: as slices, or row by row.
#![expect(unsafe_code, reason = "lends out the rows that a query has locked")]

use std::marker::PhantomData;
use std::ops::Range;

use super::source::Site;
use super::spans::{Runs, Span, Spans};
use super::{Fetch, Query};
use crate::store::Store;

/// Turns spans into pointers.
///
/// A walk borrows its query exclusively for `'q`. The query holds the locks of its terms, or the whole world, and each
/// row comes up once. That is what makes every reference in this file and in `iter` sound.
pub(super) struct Lender<Q: Fetch> {
    sources: Q::Sources,
}

// SAFETY: its pointers stand for shared references into a store, which is `Sync`.
unsafe impl<Q: Fetch> Send for Lender<Q> {}
// SAFETY: as for `Send`.
unsafe impl<Q: Fetch> Sync for Lender<Q> {}

impl<Q: Fetch> Lender<Q> {
    #[inline(always)]
    pub fn new(sources: Q::Sources) -> Self {
        Self { sources }
    }

    /// `None` if the entity in the span's first row does not match.
    ///
    /// # Safety
    /// The sources are from this store, which has been borrowed since.
    #[inline(always)]
    pub unsafe fn try_pointers(&self, store: &Store, span: Span<'_>) -> Option<Q::Pointers> {
        let site = Site { store, block: span.block, number: span.number, row: span.first };
        // SAFETY: the caller's promise.
        unsafe { Q::pointers(&self.sources, site) }
    }

    /// # Safety
    /// The sources are from the store of these spans, which has been borrowed since.
    #[inline(always)]
    pub unsafe fn prefetch(&self, spans: &Spans<'_>) {
        if let Some((block, rows)) = spans.upcoming() {
            // SAFETY: the caller's promise.
            unsafe { Q::prefetch(&self.sources, block, rows) };
        }
    }

    /// # Safety
    /// As for `try_pointers`.
    #[inline(always)]
    pub unsafe fn pointers(&self, store: &Store, span: Span<'_>) -> Q::Pointers {
        // SAFETY: the caller's promise.
        unsafe { self.try_pointers(store, span) }.expect("the rows match")
    }
}

impl<Q: Fetch, const EXCLUSIVE: bool> Query<'_, Q, EXCLUSIVE> {
    /// The matching chunks, in iteration order.
    #[inline]
    #[track_caller]
    pub fn chunks(&mut self) -> Chunks<'_, Q> {
        let lender = self.begin_walk();
        Chunks { runs: self.raw.matched().spans().runs(), lender, walked: 0 }
    }
}

/// The chunks of a [`Query`].
pub struct Chunks<'q, Q: Fetch> {
    runs: Runs<'q>,
    lender: Lender<Q>,
    walked: usize,
}

impl<'q, Q: Fetch> Iterator for Chunks<'q, Q> {
    type Item = Chunk<'q, Q>;

    #[inline]
    fn next(&mut self) -> Option<Chunk<'q, Q>> {
        self.next_numbered().map(|(_, chunk)| chunk)
    }
}

impl<'q, Q: Fetch> Chunks<'q, Q> {
    /// The next chunk, and the number of its block.
    #[inline]
    pub(super) fn next_numbered(&mut self) -> Option<(usize, Chunk<'q, Q>)> {
        let span = self.runs.next()?;
        // SAFETY: both are from one query, which is borrowed.
        let pointers = unsafe { self.lender.pointers(self.runs.spans.store, span) };
        let start = self.walked;
        self.walked += span.end - span.first;
        let rows = 0..span.end - span.first;
        Some((span.number, Chunk { pointers, rows, start, query: PhantomData }))
    }
}

/// Entities of one archetype that lie side by side, borrowed from a [`Query`].
pub struct Chunk<'q, Q: Fetch> {
    pointers: Q::Pointers,
    /// Counted from the pointers.
    rows: Range<usize>,
    /// The position of the first in the walk.
    start: usize,
    query: PhantomData<&'q mut ()>,
}

// SAFETY: it stands for references to fragments, and those are all `Send + Sync`.
unsafe impl<Q: Fetch> Send for Chunk<'_, Q> {}

impl<'q, Q: Fetch> Chunk<'q, Q> {
    /// The positions of its rows in the whole walk, counted from 0.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.rows.len()
    }

    /// A slice for each member of `Q`, all of one length.
    #[inline]
    pub fn slices(self) -> Q::Slices<'q> {
        // SAFETY: see `Lender`; as this takes `self`, the rows are borrowed only once. A block is cut into several
        // chunks only if no term writes a chunk fragment.
        unsafe { Q::slices(self.pointers, self.rows.start, self.rows.len()) }
    }

    /// Splits off its first rows, if it has more than `rows`.
    ///
    /// # Safety
    /// No term writes a chunk fragment, or it has no more than `rows`.
    #[inline]
    pub(super) unsafe fn split_off_front(&mut self, rows: usize) -> Option<Self> {
        (self.rows.len() > rows).then(|| {
            let front = Self { rows: self.rows.start..self.rows.start + rows, ..*self };
            (self.rows.start, self.start) = (self.rows.start + rows, self.start + rows);
            front
        })
    }
}

impl<'q, Q: Fetch> IntoIterator for Chunk<'q, Q> {
    type Item = Q::Item<'q>;
    type IntoIter = Rows<'q, Q>;

    #[inline]
    fn into_iter(self) -> Rows<'q, Q> {
        Rows(self)
    }
}

/// The entities of a [`Chunk`], one at a time.
pub struct Rows<'q, Q: Fetch>(Chunk<'q, Q>);

impl<'q, Q: Fetch> Iterator for Rows<'q, Q> {
    type Item = Q::Item<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: see `Lender`.
        self.0.rows.next().map(|row| unsafe { Q::item(self.0.pointers, row) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.rows.size_hint()
    }
}

impl<Q: Fetch> ExactSizeIterator for Rows<'_, Q> {}
