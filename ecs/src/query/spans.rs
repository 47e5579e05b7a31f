//! The rows that pass a query's filters, in iteration order.
//!
//! Filters by archetype live in the plan. A filter by chunk or by entity turns the query into a list of [`Piece`]s.

use std::ops::Range;
use std::slice;

use crate::store::{Block, Store};

/// Some rows of one block. Pieces are kept in iteration order, and no row is in two of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub block: u32,
    first: u16,
    last: u16,
    /// A bit for each row from `first` on, or 0 for all rows up to `last`.
    mask: u64,
}

impl Piece {
    /// Appends rows to a list, as part of its last piece if they follow on from it.
    #[inline]
    pub fn push_rows(pieces: &mut Vec<Self>, block: usize, rows: Range<usize>) {
        match pieces.last_mut() {
            Some(it)
                if it.mask == 0 && (it.block as usize, it.rows().end) == (block, rows.start) =>
            {
                it.last = (rows.end - 1) as u16;
            }
            _ => pieces.push(Self::new(block, rows, 0)),
        }
    }

    /// `rows` is not empty.
    #[inline]
    pub fn new(block: usize, rows: Range<usize>, mask: u64) -> Self {
        Self { block: block as u32, first: rows.start as u16, last: (rows.end - 1) as u16, mask }
    }

    #[inline]
    pub fn rows(self) -> Range<usize> {
        usize::from(self.first)..usize::from(self.last) + 1
    }

    pub fn contains(self, row: usize) -> bool {
        self.rows().contains(&row)
            && (self.mask == 0 || self.mask >> (row - self.rows().start) & 1 == 1)
    }
}

/// A [`Piece`] or a whole block, ready to be walked.
#[derive(Clone, Copy)]
pub(super) struct Span<'q> {
    pub number: usize,
    pub block: &'q Block,
    pub first: usize,
    pub end: usize,
    pub mask: u64,
}

impl Span<'_> {
    #[inline]
    pub fn len(self) -> usize {
        if self.mask == 0 { self.end - self.first } else { self.mask.count_ones() as usize }
    }
}

/// Walks either archetypes or pieces; the other list is empty. It is small and all inlined, so that a `for` loop over
/// rows can keep its own state in registers.
#[derive(Clone)]
pub(super) struct Spans<'q> {
    pub store: &'q Store,
    hides_disabled: bool,
    archetypes: slice::Iter<'q, u32>,
    /// What is left of the current archetype.
    blocks: slice::Iter<'q, usize>,
    pieces: slice::Iter<'q, Piece>,
}

impl<'q> Spans<'q> {
    #[inline]
    pub fn new(
        store: &'q Store,
        hides_disabled: bool,
        archetypes: &'q [u32],
        pieces: &'q [Piece],
    ) -> Self {
        let hides_disabled = hides_disabled && store.archetypes.any_disabled;
        let (archetypes, pieces) = (archetypes.iter(), pieces.iter());
        Self { store, hides_disabled, archetypes, blocks: [].iter(), pieces }
    }

    pub fn showing_disabled(self) -> Self {
        Self { hides_disabled: false, ..self }
    }

    /// The same rows, as spans with no mask.
    #[inline]
    pub fn runs(self) -> Runs<'q> {
        Runs { spans: self, masked: None }
    }
}

impl<'q> Iterator for Spans<'q> {
    type Item = Span<'q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Span<'q>> {
        let Store { archetypes, blocks, .. } = self.store;
        loop {
            if let Some(&number) = self.blocks.next() {
                let block = &blocks[number];
                return Some(Span { number, block, first: 0, end: block.len(), mask: 0 });
            }
            let Some(&archetype) = self.archetypes.next() else { break };
            let archetype = &archetypes[archetype as usize];
            if !(self.hides_disabled && archetype.is_disabled) {
                self.blocks = archetype.blocks.iter();
            }
        }
        loop {
            let piece = *self.pieces.next()?;
            let (number, Range { start: first, end }) = (piece.block as usize, piece.rows());
            let block = &blocks[number];
            if !(self.hides_disabled && archetypes[block.archetype].is_disabled) {
                return Some(Span { number, block, first, end, mask: piece.mask });
            }
        }
    }
}

/// See [`Spans::runs`].
#[derive(Clone)]
pub(super) struct Runs<'q> {
    pub spans: Spans<'q>,
    /// What is left of a span that has a mask.
    masked: Option<Span<'q>>,
}

impl<'q> Iterator for Runs<'q> {
    type Item = Span<'q>;

    #[inline]
    fn next(&mut self) -> Option<Span<'q>> {
        let span = self.masked.take().or_else(|| self.spans.next())?;
        if span.mask == 0 {
            return Some(span);
        }
        let skipped = span.mask.trailing_zeros();
        let first = span.first + skipped as usize;
        let end = first + (span.mask >> skipped).trailing_ones() as usize;
        // The carry of this sum runs through the lowest ones, and clears them.
        let mask = span.mask & span.mask.wrapping_add(1 << skipped);
        self.masked = (mask != 0).then_some(Span { mask, ..span });
        Some(Span { first, end, mask: 0, ..span })
    }
}
