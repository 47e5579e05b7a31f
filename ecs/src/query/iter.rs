//! A walk by entity. [`Lender`] says why its references are sound.
#![expect(unsafe_code, reason = "lends out the rows that a query has locked")]

use super::chunk::Lender;
use super::raw::Held;
use super::spans::Spans;
use super::{Fetch, Query};

impl<Q: Fetch, const EXCLUSIVE: bool> Query<'_, Q, EXCLUSIVE> {
    /// The matching entities, in iteration order.
    #[inline(always)]
    #[track_caller]
    pub fn iter(&mut self) -> Iter<'_, Q> {
        let lender = self.begin_walk();
        Iter::new(self.raw.matched().spans(), lender)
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
        // SAFETY: the spans borrow only the world, and the rows that `held` owns. The iterator keeps that, and lends
        // nothing from it.
        let spans =
            unsafe { std::mem::transmute::<Spans<'_>, Spans<'w>>(self.raw.matched().spans()) };
        IntoIter { iter: Iter::new(spans, lender), _held: self.raw.held }
    }
}

/// The entities of a [`Query`], one at a time.
pub struct Iter<'q, Q: Fetch> {
    spans: Spans<'q>,
    lender: Lender<Q>,
    /// Those of the current span.
    pointers: Q::Pointers,
    /// The rows that come next, counted from the pointers.
    row: usize,
    end: usize,
    /// The rows that are left, if the current span lists them.
    listed: std::slice::Iter<'q, u16>,
    /// The row of the pointers.
    first: usize,
}

// SAFETY: it stands for references to fragments, and those are all `Send + Sync`.
unsafe impl<Q: Fetch> Send for Iter<'_, Q> {}

impl<'q, Q: Fetch> Iter<'q, Q> {
    #[inline(always)]
    fn new(spans: Spans<'q>, lender: Lender<Q>) -> Self {
        Self { spans, lender, pointers: Q::DANGLING, row: 0, end: 0, listed: [].iter(), first: 0 }
    }

    /// Goes on to the next whole block, and says whether there is one.
    #[inline(always)]
    fn next_block(&mut self) -> bool {
        let Some(span) = self.spans.next_block() else { return false };
        // SAFETY: both are from one query, which is borrowed.
        unsafe {
            self.lender.prefetch(&self.spans);
            self.pointers = self.lender.pointers(self.spans.store, span);
        }
        (self.row, self.end) = (0, span.end);
        true
    }

    /// Goes on to the next piece of a set of rows, and says whether there is one.
    #[inline(always)]
    fn next_piece(&mut self) -> bool {
        let Some(span) = self.spans.next_piece() else { return false };
        // SAFETY: both are from one query, which is borrowed.
        self.pointers = unsafe { self.lender.pointers(self.spans.store, span) };
        (self.listed, self.first) = (span.listed.iter(), span.first);
        (self.row, self.end) = (0, if span.listed.is_empty() { span.end - span.first } else { 0 });
        true
    }
}

impl<'q, Q: Fetch> Iterator for Iter<'q, Q> {
    type Item = Q::Item<'q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if rarely(self.row == self.end) && !self.next_block() {
            if self.listed.len() == 0 && !self.next_piece() {
                return None;
            }
            if let Some(&row) = self.listed.next() {
                self.row = usize::from(row) - self.first;
                self.end = self.row + 1;
            }
        }
        self.row += 1;
        // SAFETY: see `Lender`. No span is empty.
        Some(unsafe { Q::item(self.pointers, self.row - 1) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.end - self.row + self.listed.len() + self.spans.clone().rows();
        (left, Some(left))
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut result: B, mut combine: F) -> B {
        loop {
            for row in self.row..self.end {
                // SAFETY: see `Lender`.
                result = combine(result, unsafe { Q::item(self.pointers, row) });
            }
            if self.next_block() {
                continue;
            }
            for &row in self.listed.as_slice() {
                // SAFETY: see `Lender`.
                result = combine(result, unsafe {
                    Q::item(self.pointers, usize::from(row) - self.first)
                });
            }
            if !self.next_piece() {
                return result;
            }
        }
    }
}

/// Its length takes a step for each archetype that is left.
impl<Q: Fetch> ExactSizeIterator for Iter<'_, Q> {}

/// The entities of a [`Query`] from [`World::query_mut`](crate::World::query_mut), one at a time.
pub struct IntoIter<'w, Q: Fetch> {
    iter: Iter<'w, Q>,
    _held: Held<'w>,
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

/// Tells the compiler to give its registers to the other branch.
#[inline(always)]
fn rarely(condition: bool) -> bool {
    #[cold]
    #[inline(always)]
    fn cold() {}

    if condition {
        cold();
    }
    condition
}
