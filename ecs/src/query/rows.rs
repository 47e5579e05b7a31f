//! Filters by entity: by a list, by a flag, and by what side tables hold.
//!
//! Each works from whichever is shorter. It finds the rows of a few entities and sorts them, or it tests each row.

use std::sync::Arc;

use smallvec::SmallVec;

use super::matched::Matched;
use super::row_set::{CachedFilter, Piece, RowSet};
use super::spans::Spans;
use crate::Entity;
use crate::fragment::FragmentId;
use crate::store::{Bits, Location, SideTable, Store, ones};

/// To find and sort one entity's row takes about as long as to test this many rows.
const ROWS_PER_SORTED: usize = 16;
/// A list this short is always sorted, as even a small world can have many archetypes to step through.
const FEW: usize = 16;

/// The position of a row in the iteration order of its whole store.
#[inline]
fn order_key(store: &Store, Location { block, row }: Location) -> u64 {
    let listing = store.index.listing(block);
    let rank = store.archetypes.ranks[listing.archetype as usize];
    u64::from(rank) << 32 | u64::from(listing.position) << row_bits(store) | row as u64
}

#[inline]
fn row_bits(store: &Store) -> u32 {
    store.chunk_rows.next_power_of_two().ilog2()
}

impl<'w: 'q, 'q> Matched<'w, 'q> {
    /// Whether the entity in this row passes all filters, and has the terms that are in side tables.
    #[inline(never)]
    pub(super) fn admits(self, location: Location) -> bool {
        let block = &self.store.blocks[location.block];
        let archetype = &self.store.archetypes[block.archetype];
        let has = |term: usize| {
            self.plan.has(term, archetype).or_else(|| {
                Some(
                    self.side_table(term)
                        .is_some_and(|it| it.row(block.entities()[location.row]).is_some()),
                )
            })
        };
        (self.shows_disabled || !archetype.is_disabled)
            && self.plan.matches(&self.store.archetypes).contains(block.archetype)
            && self.is_in_rows(location)
            && (!self.plan.has_sides || self.plan.condition.may_hold(&has))
    }

    #[track_caller]
    pub(super) fn listed(self, entities: &[Entity]) -> Arc<RowSet> {
        self.check_cutting();
        let (ids, mut kept) = (&self.store.ids, RowSet::default());
        if entities.len() <= self.most_to_sort() {
            self.add_rows_at(entities.iter().filter_map(|&it| ids.locate(it)), &mut kept);
        } else {
            let mut bits = Bits::default();
            bits.cover(ids.indices());
            let living = entities.iter().filter(|&&entity| ids.locate(entity).is_some());
            living.for_each(|entity| bits.set(entity.index(), true, 0));
            self.add_tested_rows(&bits, true, &mut kept);
        }
        Arc::new(kept)
    }

    /// Keeps the entities whose bit equals `wanted`. The bits are those of `flag`, if the store has it.
    #[track_caller]
    pub(super) fn by_bits(
        self,
        flag: Option<FragmentId>,
        bits: &Bits,
        wanted: bool,
    ) -> Arc<RowSet> {
        self.check_cutting();
        let filter = flag.map(|flag| CachedFilter::Flag(flag, wanted));
        self.cached(filter, bits.version, |kept| {
            // Even an empty flag takes a step for each of its words, which is too much for a small query.
            let mut rows = self
                .all_spans()
                .scan(0, |rows, span| Some(*rows + span.len()).inspect(|&sum| *rows = sum));
            if wanted && rows.any(|rows| rows > self.store.ids.indices() / 64) {
                let mut on = ones(bits.all_words());
                let few: Vec<usize> = on.by_ref().take(self.most_to_sort()).collect();
                if on.next().is_none() {
                    return self.add_rows_at(
                        few.into_iter().filter_map(|it| self.store.ids.locate_index(it)),
                        kept,
                    );
                }
            }
            self.add_tested_rows(bits, wanted, kept);
        })
    }

    /// The rows that pass all filters and match in their side tables too. Within a piece, each table has either none of
    /// the entities, or all of them one after another.
    #[inline(never)]
    #[track_caller]
    pub(super) fn join_sides(self) -> Arc<RowSet> {
        self.check_cutting();
        self.cached(Some(CachedFilter::Sides), 0, |kept| self.add_joined_rows(kept))
    }

    /// What `make` gives. The plan keeps the result of a query's first filter, until the store or `version` changes.
    fn cached(
        &self,
        filter: Option<CachedFilter>,
        version: u64,
        make: impl FnOnce(&mut RowSet),
    ) -> Arc<RowSet> {
        if let Some(filter) = filter.filter(|_| self.rows.is_none()) {
            return self.plan.rows.get(filter, [self.store.shape, version], make);
        }
        let mut rows = RowSet::default();
        make(&mut rows);
        Arc::new(rows)
    }

    fn most_to_sort(&self) -> usize {
        FEW.max(self.store.ids.living() / ROWS_PER_SORTED)
    }

    fn add_joined_rows(&self, kept: &mut RowSet) {
        kept.is_joined = true;
        let plan = self.plan;
        let sides = (0..plan.terms.len()).filter(|&term| plan.is_side(&plan.terms[term]));
        let mut cursors: SmallVec<[Cursor<'_>; 4]> = sides
            .map(|term| Cursor { term, table: self.side_table(term), has: false, end: 0 })
            .collect();
        let is_needed =
            |it: &&Cursor<'_>| !plan.condition.may_hold(&|term| (term == it.term).then_some(false));
        let owners = cursors
            .iter()
            .filter(is_needed)
            .map(|it| it.table.map_or(&[][..], SideTable::entities));
        let mut few = RowSet::default();
        let spans = match owners.min_by_key(|owners| owners.len()) {
            Some(owners) if owners.len() <= self.most_to_sort() => {
                self.add_rows_at(
                    owners.iter().filter_map(|&it| self.store.ids.locate(it)),
                    &mut few,
                );
                Spans::new(self.store, &[], Some(&few), true)
            }
            _ => self.all_spans(),
        };

        // By which of the first two tables have the entity: whether it matches in the current archetype.
        let (mut known, mut known_in) = ([None; 4], usize::MAX);
        for run in spans.runs() {
            let (entities, mut row) = (&run.block.entities()[..run.end], run.first);
            if run.block.archetype != known_in {
                (known, known_in) = ([None; 4], run.block.archetype);
            }
            cursors.iter_mut().for_each(|cursor| cursor.end = row);
            while row < run.end {
                let (mut end, mut case) = (run.end, 0_usize);
                for cursor in &mut cursors {
                    if cursor.end == row {
                        cursor.advance(entities);
                    }
                    (end, case) =
                        (end.min(cursor.end), case.saturating_mul(2) | usize::from(cursor.has));
                }
                let has = |term| {
                    let side = || cursors.iter().find(|it| it.term == term).map(|it| it.has);
                    plan.has(term, &self.store.archetypes[known_in]).or_else(side)
                };
                let test = || plan.condition.may_hold(&has);
                if known.get_mut(case).map_or_else(test, |known| *known.get_or_insert_with(test)) {
                    kept.push_piece(run.number, row..end);
                }
                row = end;
            }
        }
    }

    fn side_table(&self, term: usize) -> Option<&SideTable> {
        self.store.sides.get(self.plan.terms[term].fragment(&self.world.fragments)?)
    }

    /// Adds those of these rows that pass the filters so far.
    fn add_rows_at(&self, locations: impl Iterator<Item = Location>, kept: &mut RowSet) {
        let (store, matches) = (self.store, self.plan.matches(&self.store.archetypes));
        let mut keys = SmallVec::<[u64; 32]>::new();
        for location in locations {
            if matches.contains(store.index.listing(location.block).archetype as usize)
                && self.is_in_rows(location)
            {
                keys.push(order_key(store, location));
            }
        }
        keys.sort_unstable();
        keys.dedup();
        let row_bits = row_bits(store);
        kept.pieces.reserve(keys.len().min(store.blocks.len()));
        kept.listed.reserve(keys.len());
        for keys in keys.chunk_by(|a, b| a >> row_bits == b >> row_bits) {
            let archetype =
                &store.archetypes[store.archetypes.iteration_order()[(keys[0] >> 32) as usize]];
            let rows = keys.iter().map(|key| (key % (1 << row_bits)) as u16);
            kept.push_rows(archetype.blocks[(keys[0] as u32 >> row_bits) as usize], rows);
        }
    }

    #[inline]
    fn is_in_rows(&self, location: Location) -> bool {
        self.rows.is_none_or(|rows| {
            let start = |it: &Piece| Location { block: it.block as usize, row: rows.first_row(it) };
            let key = order_key(self.store, location);
            let earlier = &rows.pieces
                [..rows.pieces.partition_point(|it| order_key(self.store, start(it)) <= key)];
            earlier.last().is_some_and(|it| {
                it.block as usize == location.block && rows.contains(it, location.row)
            })
        })
    }

    /// Adds the rows that pass the filters so far, and whose entity's bit equals `wanted`.
    fn add_tested_rows(&self, bits: &Bits, wanted: bool, kept: &mut RowSet) {
        for span in self.all_spans() {
            let entities = span.block.entities();
            if !span.listed.is_empty() {
                let passes = |row: &u16| bits.get(entities[usize::from(*row)].index()) == wanted;
                kept.push_rows(span.number, span.listed.iter().copied().filter(passes));
                continue;
            }
            for (entities, first) in
                entities[span.first..span.end].chunks(64).zip((span.first..).step_by(64))
            {
                let (all, on) = (u64::MAX >> (64 - entities.len()), bits.gather(entities));
                let mut mask = all & if wanted { on } else { !on };
                if mask == all {
                    kept.push_range(span.number, first..first + entities.len());
                } else if mask != 0 {
                    let count = mask.count_ones();
                    let take_lowest = |_| {
                        let row = first as u32 + mask.trailing_zeros();
                        mask &= mask - 1;
                        row as u16
                    };
                    kept.push_rows(span.number, (0..count).map(take_lowest));
                }
            }
        }
    }

    #[track_caller]
    fn check_cutting(&self) {
        if let Some(name) = self.plan.chunk_writer() {
            panic!("`{name}` cannot be written under a filter by entity");
        }
    }
}

/// How far one side table goes on as it does at the current row.
struct Cursor<'q> {
    term: usize,
    table: Option<&'q SideTable>,
    has: bool,
    end: usize,
}

impl Cursor<'_> {
    #[inline]
    fn advance(&mut self, entities: &[Entity]) {
        let rest = &entities[self.end..];
        let found = self.table.map(|table| (table, table.row(rest[0])));
        self.has = matches!(found, Some((_, Some(_))));
        self.end += match found {
            Some((table, Some(row))) => common_prefix(rest, &table.entities()[row..]),
            Some((table, None)) => rest.iter().take_while(|&&it| table.row(it).is_none()).count(),
            None => rest.len(),
        };
    }
}

/// How many entities at the start of two lists are the same. The first are.
#[inline]
fn common_prefix(a: &[Entity], b: &[Entity]) -> usize {
    const GROUP: usize = 256;
    let count = |from: usize, most: usize| {
        a[from..].iter().zip(&b[from..]).take(most).take_while(|(a, b)| a == b).count()
    };
    let mut same = count(0, 8);
    if same == 8 {
        // Bytes are compared with vector instructions.
        let groups = a[same..].chunks(GROUP).zip(b[same..].chunks(GROUP));
        let is_same = |(a, b): &(&[Entity], &[Entity])| {
            bytemuck::cast_slice::<_, u8>(a) == bytemuck::cast_slice(b)
        };
        same += groups.take_while(is_same).map(|(a, _)| a.len()).sum::<usize>();
        same += count(same, GROUP);
    }
    same
}
