//! The rows that pass a query's filters, in iteration order.
//!
//! Filters by archetype live in the plan. A filter by chunk or by entity turns the query into a [`RowSet`].
#![expect(unsafe_code, reason = "follows the store's own numbers with no bounds checks")]

use std::slice;

use super::row_set::{Piece, RowSet};
use super::source::prefetch;
use crate::store::{Block, NO_BLOCK, Store};

/// A whole block, or a piece of one, ready to be walked. It is never empty.
#[derive(Clone, Copy)]
pub(super) struct Span<'q> {
    pub number: usize,
    pub block: &'q Block,
    pub first: usize,
    pub end: usize,
    /// Its rows, unless it has all from `first` to `end`.
    pub listed: &'q [u16],
}

impl Span<'_> {
    #[inline]
    pub fn len(self) -> usize {
        if self.listed.is_empty() { self.end - self.first } else { self.listed.len() }
    }
}

/// Walks either archetypes or a set of rows. It is small and all inlined, so that a `for` loop over
/// rows can keep its own state in registers.
#[derive(Clone)]
pub(super) struct Spans<'q> {
    pub store: &'q Store,
    /// The next block of the current archetype.
    next: u32,
    archetypes: slice::Iter<'q, u32>,
    rows: Option<&'q RowSet>,
    /// The position of the next piece in `rows`.
    piece: u32,
    /// Whether to pass over the pieces of disabled entities.
    hides_disabled: bool,
}

impl<'q> Spans<'q> {
    /// The archetypes and the rows must be this store's.
    #[inline(always)]
    pub fn new(
        store: &'q Store,
        archetypes: &'q [u32],
        rows: Option<&'q RowSet>,
        shows_disabled: bool,
    ) -> Self {
        let hides_disabled = rows.is_some() && !shows_disabled && store.archetypes.any_disabled;
        Self {
            store,
            next: NO_BLOCK,
            archetypes: archetypes.iter(),
            rows,
            piece: 0,
            hides_disabled,
        }
    }

    /// The same rows, as spans that list none. Each is as long as it can be, however the set was made.
    #[inline]
    pub fn runs(self) -> Runs<'q> {
        Runs { spans: self, listing: None }
    }

    /// How many rows are left. It takes a step for each archetype or piece.
    #[inline]
    pub fn rows(mut self) -> usize {
        let heads = &self.store.archetypes.heads;
        let in_archetype = |&number: &u32| heads[number as usize].rows as usize;
        let later: usize = std::mem::take(&mut self.archetypes).map(in_archetype).sum();
        later + self.map(Span::len).sum::<usize>()
    }

    /// Whether the next piece starts where a run ends.
    #[inline]
    fn goes_on(&self, run: Span<'_>) -> bool {
        self.rows.filter(|rows| !rows.is_joined).is_some_and(|rows| {
            let next = rows.pieces.get(self.piece as usize);
            next.is_some_and(|next| {
                (next.block as usize, rows.first_row(next)) == (run.number, run.end)
            })
        })
    }

    /// `None` at the end, and always for a set of rows.
    #[inline(always)]
    pub fn next_block(&mut self) -> Option<Span<'q>> {
        while self.next == NO_BLOCK {
            let archetype = *self.archetypes.next()?;
            // SAFETY: the archetype is this store's.
            self.next =
                unsafe { self.store.archetypes.heads.get_unchecked(archetype as usize) }.first;
        }
        let number = self.next as usize;
        // SAFETY: a head and a listed block lead only to listed blocks.
        let block = unsafe { self.store.blocks.get_unchecked(number) };
        self.next = block.next;
        Some(Span { number, block, first: 0, end: block.len(), listed: &[] })
    }

    /// A block that comes soon, and how many of its first rows to fetch into the cache. The iteration order is not that
    /// of memory, so the processor cannot guess it. A short walk is taken to be in the cache.
    #[inline(always)]
    pub fn upcoming(&self) -> Option<(usize, usize)> {
        const MANY: usize = 64;
        const AHEAD: usize = 2;
        if self.next != NO_BLOCK {
            return Some((self.next as usize, 256.min(self.store.chunk_rows)));
        }
        let later = self.archetypes.as_slice();
        let head =
            self.store.archetypes.heads.get(*later.get(MANY).and(later.get(AHEAD))? as usize)?;
        let block = self.store.blocks.get(head.first as usize)?;
        prefetch(std::ptr::from_ref(block).cast());
        Some((head.first as usize, 32.min(head.rows as usize)))
    }

    #[inline(always)]
    pub fn next_piece(&mut self) -> Option<Span<'q>> {
        let rows = self.rows?;
        loop {
            let &Piece { block: number, is_listed, start, end } =
                rows.pieces.get(self.piece as usize)?;
            self.piece += 1;
            let (number, start, end) = (number as usize, start as usize, end as usize);
            let block = &self.store.blocks[number];
            if self.hides_disabled && self.store.archetypes[block.archetype].is_disabled {
                continue;
            }
            let listed = if is_listed { &rows.listed[start..end] } else { &[] };
            return Some(match (listed.first(), listed.last()) {
                (Some(&first), Some(&last)) => {
                    Span { number, block, first: first.into(), end: usize::from(last) + 1, listed }
                }
                _ => Span { number, block, first: start, end, listed },
            });
        }
    }
}

impl<'q> Iterator for Spans<'q> {
    type Item = Span<'q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Span<'q>> {
        match self.next_block() {
            None => self.next_piece(),
            block => block,
        }
    }
}

/// See [`Spans::runs`].
#[derive(Clone)]
pub(super) struct Runs<'q> {
    pub spans: Spans<'q>,
    /// What is left of a span that lists its rows.
    listing: Option<Span<'q>>,
}

impl<'q> Iterator for Runs<'q> {
    type Item = Span<'q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Span<'q>> {
        if self.spans.rows.is_none() { self.spans.next_block() } else { self.next_in_set() }
    }
}

impl<'q> Runs<'q> {
    #[inline]
    fn next_in_set(&mut self) -> Option<Span<'q>> {
        let mut run = self.next_in_piece()?;
        while self.listing.is_none() && self.spans.goes_on(run) {
            run.end = self.next_in_piece()?.end;
        }
        Some(run)
    }

    #[inline]
    fn next_in_piece(&mut self) -> Option<Span<'q>> {
        let span = self.listing.take().or_else(|| self.spans.next())?;
        let Some(&first) = span.listed.first() else { return Some(span) };
        let first = usize::from(first);
        let len = span
            .listed
            .iter()
            .zip(first..)
            .take_while(|&(&row, next)| usize::from(row) == next)
            .count();
        self.listing =
            (len < span.listed.len()).then(|| Span { listed: &span.listed[len..], ..span });
        Some(Span { first, end: first + len, listed: &[], ..span })
    }
}
