//! One chunk of a walk, as slices or row by row.
#![expect(unsafe_code, reason = "lends out the rows that a query has locked")]

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::Fetch;
use crate::store::Block;

/// Entities of one archetype that lie side by side, lent by a [`Query`](crate::Query).
pub struct Chunk<'q, Q: Fetch> {
    pointers: Q::Pointers,
    span: Range<usize>,
    query: PhantomData<&'q mut ()>,
}

// SAFETY: it stands for references to fragments, and those are all `Send + Sync`.
unsafe impl<Q: Fetch> Send for Chunk<'_, Q> {}

impl<'q, Q: Fetch> Chunk<'q, Q> {
    /// The block's first `span.len()` rows.
    ///
    /// # Safety
    /// For `'q`, the caller holds the locks of `Q`'s terms and lends this block to nothing else.
    pub(super) unsafe fn new(
        block: &'q Block,
        columns: &[Option<u32>],
        span: Range<usize>,
    ) -> Self {
        assert!(span.len() <= block.len());
        let pointers = Q::pointers(block, &mut columns.iter()).expect("the archetype matches");
        Self { pointers, span, query: PhantomData }
    }

    /// The positions of its rows in the whole walk, counted from 0.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// A slice for each member of `Q`, all of one length.
    #[inline]
    pub fn slices(self) -> Q::Slices<'q> {
        // SAFETY: the promise made to `new`; taking `self` lends the rows only once.
        unsafe { Q::slices(self.pointers, self.span.len()) }
    }
}

impl<'q, Q: Fetch> IntoIterator for Chunk<'q, Q> {
    type Item = Q::Item<'q>;
    type IntoIter = Rows<'q, Q>;

    #[inline]
    fn into_iter(self) -> Rows<'q, Q> {
        Rows { rows: 0..self.span.len(), chunk: self }
    }
}

/// The entities of a [`Chunk`], one at a time.
pub struct Rows<'q, Q: Fetch> {
    chunk: Chunk<'q, Q>,
    rows: Range<usize>,
}

impl<'q, Q: Fetch> Iterator for Rows<'q, Q> {
    type Item = Q::Item<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the promise made to `Chunk::new`; each row comes up once.
        self.rows.next().map(|row| unsafe { Q::item(self.chunk.pointers, row) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl<Q: Fetch> ExactSizeIterator for Rows<'_, Q> {}

impl<Q: Fetch> fmt::Debug for Chunk<'_, Q> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Chunk").field(&self.span).finish()
    }
}

impl<Q: Fetch> fmt::Debug for Rows<'_, Q> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Rows").field(&self.rows).finish()
    }
}
