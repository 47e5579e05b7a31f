//! A walk: chunks, as slices or row by row.
#![expect(unsafe_code, reason = "lends out the rows that a query has locked")]

use std::fmt;
use std::iter::Flatten;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::plan::ColumnFinder;
use super::spans::{Span, Spans};
use super::{Fetch, Lookup, Query};
use crate::store::Store;

/// The most rows in one task of a parallel walk. It is fixed, so that the tasks do not depend on the threads.
const TASK_ROWS: usize = 1024;

/// Walks.
impl<Q: Fetch> Query<'_, Q> {
    /// The matching chunks, in iteration order.
    #[inline]
    pub fn chunks(&mut self) -> Chunks<'_, Q> {
        let store = self.raw.store;
        let now = store.clock.load(Relaxed);
        Chunks { store, spans: self.raw.spans(), now, walked: 0, query: PhantomData }
    }

    /// The chunks, cut into tasks for threads. A chunk stays whole if its pieces would write one chunk fragment.
    pub(super) fn tasks(&mut self) -> Vec<Chunk<'_, Q>> {
        let max_rows = if self.raw.plan.chunk_writer().is_some() { usize::MAX } else { TASK_ROWS };
        let mut chunks = self.chunks();
        let spans = cut(chunks.spans.clone(), max_rows);
        let mut tasks = Vec::with_capacity(spans.len());
        for span in spans {
            tasks.push(chunks.lend(span));
        }
        tasks
    }

    /// The matching entities, in iteration order. `for_each` on this is faster than a `for` loop.
    #[inline]
    pub fn iter(&mut self) -> Iter<'_, Q> {
        Iter(self.chunks().flatten())
    }
}

fn cut(spans: Spans<'_>, max_rows: usize) -> Vec<Span<'_>> {
    let mut pieces = Vec::new();
    for span in spans {
        for first in span.rows.clone().step_by(max_rows) {
            let rows = first..span.rows.end.min(first.saturating_add(max_rows));
            pieces.push(Span { rows, ..span });
        }
    }
    pieces
}

impl<'q, Q: Fetch> IntoIterator for &'q mut Query<'_, Q> {
    type Item = Q::Item<'q>;
    type IntoIter = Iter<'q, Q>;

    #[inline]
    fn into_iter(self) -> Iter<'q, Q> {
        self.iter()
    }
}

/// The chunks of a [`Query`].
///
/// It borrows the query exclusively for `'q`, the query holds the locks of its terms, and each row
/// comes up once. That is what makes every reference in this file sound.
pub struct Chunks<'q, Q: Fetch> {
    store: &'q Store,
    spans: Spans<'q>,
    now: u64,
    walked: usize,
    query: PhantomData<fn() -> Q>,
}

impl<'q, Q: Fetch> Iterator for Chunks<'q, Q> {
    type Item = Chunk<'q, Q>;

    #[inline]
    fn next(&mut self) -> Option<Chunk<'q, Q>> {
        let span = self.spans.next()?;
        Some(self.lend(span))
    }

    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, start: B, mut visit: F) -> B {
        self.spans.clone().fold(start, |result, span| visit(result, self.lend(span)))
    }
}

impl<'q, Q: Fetch> Chunks<'q, Q> {
    #[inline(always)]
    fn lend(&mut self, span: Span<'q>) -> Chunk<'q, Q> {
        let pointers = Q::pointers(&mut ColumnFinder::new(self.store, &span));
        let pointers = pointers.expect("the archetype matches");
        // SAFETY: the store is borrowed, so the block keeps its shape.
        unsafe { Q::touch(pointers, self.now) };
        let start = self.walked;
        self.walked += span.rows.len();
        Chunk { pointers, rows: span.rows, start, query: PhantomData }
    }
}

/// Entities of one archetype that lie side by side, borrowed from a [`Query`].
pub struct Chunk<'q, Q: Fetch> {
    pointers: Q::Pointers,
    /// Within the block.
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
        // SAFETY: see `Chunks`; as this takes `self`, the rows are borrowed only once. A block is cut into several
        // chunks only if no term writes a chunk fragment.
        unsafe { Q::slices(self.pointers, self.rows.start, self.rows.len()) }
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
        // SAFETY: see `Chunks`.
        self.0.rows.next().map(|row| unsafe { Q::item(self.0.pointers, row) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.rows.size_hint()
    }
}

impl<Q: Fetch> ExactSizeIterator for Rows<'_, Q> {}

/// The entities of a [`Query`], one at a time.
pub struct Iter<'q, Q: Fetch>(Flatten<Chunks<'q, Q>>);

impl<'q, Q: Fetch> Iterator for Iter<'q, Q> {
    type Item = Q::Item<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }

    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, combine: F) -> B {
        self.0.fold(start, combine)
    }
}

macro_rules! opaque {
    ($($name:ident)*) => {$(
        impl<Q: Fetch> fmt::Debug for $name<'_, Q> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}<{}>", stringify!($name), std::any::type_name::<Q>())
            }
        }
    )*};
}
opaque!(Query Lookup Chunks Chunk Rows Iter);
