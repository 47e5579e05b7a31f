//! The runs of rows that pass a query's filters, in iteration order.

use std::ops::Range;
use std::slice;

use super::plan::{Address, Match};
use crate::Entity;
use crate::store::{Block, Store, bit_of};

/// The combined result of a query's filters.
#[derive(Default)]
pub(super) struct Filter {
    pub show_disabled: bool,
    /// By block: how many of its rows to visit. `None` lets all through.
    pub limits: Option<Vec<u32>>,
    /// By entity index: a bit for each entity to visit. `None` lets all through.
    pub entities: Option<Vec<u64>>,
}

#[derive(Clone)]
pub(super) struct Span<'q> {
    pub number: usize,
    pub block: &'q Block,
    pub addresses: &'q [Option<Address>],
    pub rows: Range<usize>,
}

#[derive(Clone)]
pub(super) struct Spans<'q> {
    store: &'q Store,
    filter: &'q Filter,
    matches: slice::Iter<'q, Match>,
    /// The addresses of the current match.
    addresses: &'q [Option<Address>],
    blocks: slice::Iter<'q, usize>,
    /// What is left of a block that the entity filter cuts up.
    rest: Option<Span<'q>>,
}

impl<'q> Spans<'q> {
    #[inline]
    pub fn new(store: &'q Store, matches: &'q [Match], filter: &'q Filter) -> Self {
        Self {
            store,
            filter,
            matches: matches.iter(),
            addresses: &[],
            blocks: [].iter(),
            rest: None,
        }
    }

    /// The next block, whole or cut off at its limit, whatever the entity filter says.
    #[inline]
    pub fn next_block(&mut self) -> Option<Span<'q>> {
        loop {
            let Some(&number) = self.blocks.next() else {
                let next = self.matches.find(|it| !it.hidden || self.filter.show_disabled)?;
                self.blocks = self.store.archetypes[next.archetype].blocks.iter();
                self.addresses = &next.addresses;
                continue;
            };
            let block = &self.store.blocks[number];
            let len = match &self.filter.limits {
                None => block.len(),
                Some(limits) if limits[number] == 0 => continue,
                Some(limits) => block.len().min(limits[number] as usize),
            };
            return Some(Span { number, block, addresses: self.addresses, rows: 0..len });
        }
    }

    #[inline(never)]
    fn next_run(&mut self, words: &[u64]) -> Option<Span<'q>> {
        let passes = |entity: &Entity| {
            let (word, bit) = bit_of(entity.index());
            words.get(word).is_some_and(|word| word & bit != 0)
        };
        loop {
            let span = self.rest.take().or_else(|| self.next_block())?;
            let entities = &span.block.entities()[span.rows.clone()];
            if let Some(skipped) = entities.iter().position(passes) {
                let start = span.rows.start + skipped;
                let end = start + entities[skipped..].iter().take_while(|it| passes(it)).count();
                self.rest = Some(Span { rows: end..span.rows.end, ..span });
                return Some(Span { rows: start..end, ..span });
            }
        }
    }
}

impl<'q> Iterator for Spans<'q> {
    type Item = Span<'q>;

    #[inline]
    fn next(&mut self) -> Option<Span<'q>> {
        match &self.filter.entities {
            None => self.next_block(),
            Some(words) => self.next_run(words),
        }
    }

    /// With no filter this is two plain loops, which matters when archetypes are small.
    #[inline]
    fn fold<B, F: FnMut(B, Span<'q>) -> B>(mut self, mut result: B, mut visit: F) -> B {
        let Filter { show_disabled, limits, entities } = self.filter;
        if limits.is_some() || entities.is_some() || self.blocks.len() > 0 {
            return std::iter::from_fn(|| self.next()).fold(result, visit);
        }
        let (archetypes, blocks) = (&self.store.archetypes, &self.store.blocks[..]);
        for Match { archetype, addresses, .. } in
            self.matches.filter(|it| !it.hidden || *show_disabled)
        {
            for &number in &archetypes[*archetype].blocks {
                let block = &blocks[number];
                result = visit(result, Span { number, block, addresses, rows: 0..block.len() });
            }
        }
        result
    }
}
