//! A walk by entity. [`Lender`] says why its references are sound.
#![expect(unsafe_code, reason = "lends out the rows that a query has locked")]

use super::chunk::Lender;
use super::spans::{Piece, Spans};
use super::{Fetch, Query};

impl<Q: Fetch, const EXCLUSIVE: bool> Query<'_, Q, EXCLUSIVE> {
    /// The matching entities, in iteration order.
    #[inline(always)]
    #[track_caller]
    pub fn iter(&mut self) -> Iter<'_, Q> {
        let lender = self.begin_walk();
        Iter::new(self.raw.spans(), lender)
    }
}

impl<'q, Q: Fetch, const EXCLUSIVE: bool> IntoIterator for &'q mut Query<'_, Q, EXCLUSIVE> {
    type Item = Q::Item<'q>;
    type IntoIter = Iter<'q, Q>;

    #[inline(always)]
    #[track_caller]
    fn into_iter(self) -> Iter<'q, Q> {
        self.iter()
    }
}

/// What [`World::query_mut`](crate::World::query_mut) gives holds no lock, so its references can outlive it.
impl<'w, Q: Fetch> IntoIterator for Query<'w, Q, true> {
    type Item = Q::Item<'w>;
    type IntoIter = IntoIter<'w, Q>;

    #[inline(always)]
    #[track_caller]
    fn into_iter(mut self) -> IntoIter<'w, Q> {
        let lender = self.begin_walk();
        let pieces = self.raw.pieces.take();
        // SAFETY: the iterator owns the list, never changes it, and lends nothing from it.
        let listed = pieces.as_deref().map(|pieces| unsafe { &*std::ptr::from_ref(pieces) });
        IntoIter { iter: Iter::new(self.raw.spans_of(listed), lender), _pieces: pieces }
    }
}

/// The entities of a [`Query`], one at a time.
pub struct Iter<'q, Q: Fetch> {
    spans: Spans<'q>,
    lender: Lender<Q>,
    /// Those of the current span.
    pointers: Q::Pointers,
    /// The rows that come next.
    row: usize,
    end: usize,
    /// What is left of the current span's mask, and the row of its bit 0.
    mask: u64,
    mask_start: usize,
}

// SAFETY: it stands for references to fragments, and those are all `Send + Sync`.
unsafe impl<Q: Fetch> Send for Iter<'_, Q> {}

impl<'q, Q: Fetch> Iter<'q, Q> {
    #[inline(always)]
    fn new(spans: Spans<'q>, lender: Lender<Q>) -> Self {
        Self { spans, lender, pointers: Q::DANGLING, row: 0, end: 0, mask: 0, mask_start: 0 }
    }

    /// Goes on to the next span, and says whether there is one.
    #[inline(always)]
    fn next_span(&mut self) -> bool {
        let Some(span) = self.spans.next() else { return false };
        // SAFETY: both are from one query, which is borrowed.
        self.pointers = unsafe { self.lender.pointers(self.spans.store, span) };
        (self.mask, self.mask_start) = (span.mask, span.first);
        (self.row, self.end) = (span.first, if span.mask == 0 { span.end } else { span.first });
        true
    }

    /// Takes the lowest row from a mask that is not empty.
    #[inline(always)]
    fn next_masked(&mut self) -> usize {
        let row = self.mask_start + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        row
    }
}

impl<'q, Q: Fetch> Iterator for Iter<'q, Q> {
    type Item = Q::Item<'q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.row == self.end {
            if self.mask == 0 && !self.next_span() {
                return None;
            }
            if self.mask != 0 {
                self.row = self.next_masked();
                self.end = self.row + 1;
            }
        }
        self.row += 1;
        // SAFETY: see `Lender`. No span is empty.
        Some(unsafe { Q::item(self.pointers, self.row - 1) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let current = self.end - self.row + self.mask.count_ones() as usize;
        let left = current + self.spans.clone().map(|span| span.len()).sum::<usize>();
        (left, Some(left))
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut result: B, mut combine: F) -> B {
        loop {
            for row in self.row..self.end {
                // SAFETY: see `Lender`.
                result = combine(result, unsafe { Q::item(self.pointers, row) });
            }
            while self.mask != 0 {
                // SAFETY: see `Lender`.
                result = combine(result, unsafe { Q::item(self.pointers, self.next_masked()) });
            }
            if !self.next_span() {
                return result;
            }
        }
    }
}

/// Its length takes a step for each chunk that is left.
impl<Q: Fetch> ExactSizeIterator for Iter<'_, Q> {}

/// The entities of a [`Query`] from [`World::query_mut`](crate::World::query_mut), one at a time.
pub struct IntoIter<'w, Q: Fetch> {
    iter: Iter<'w, Q>,
    _pieces: Option<Vec<Piece>>,
}

impl<'w, Q: Fetch> Iterator for IntoIter<'w, Q> {
    type Item = Q::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.iter.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iter.size_hint()
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, combine: F) -> B {
        self.iter.fold(start, combine)
    }
}

impl<Q: Fetch> ExactSizeIterator for IntoIter<'_, Q> {}
