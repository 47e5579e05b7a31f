//! What can be worked out from a query's plan and rows: its spans, its filters by chunk, and its totals.
#![expect(unsafe_code, reason = "reads a chunk's value under its lock")]

use std::any::{TypeId, type_name};
use std::sync::Arc;

use super::plan::Plan;
use super::row_set::RowSet;
use super::spans::{Span, Spans};
use super::{Census, Selection};
use crate::fragment::FragmentId;
use crate::store::{Bits, Member, Place, Store};
use crate::type_info::check_fragment_type;
use crate::{Entity, Mark, World};

/// A copy of a query's state. Each filter returns the rows that pass it and all earlier ones.
#[derive(Clone, Copy)]
pub(super) struct Matched<'w, 'q> {
    pub world: &'w World,
    pub store: &'w Store,
    pub plan: &'w Plan,
    pub rows: Option<&'q RowSet>,
    pub shows_disabled: bool,
}

impl<'w: 'q, 'q> Matched<'w, 'q> {
    /// Whether side tables may still leave out some of the spans' rows.
    #[inline(always)]
    pub fn needs_join(self) -> bool {
        self.plan.has_sides && !self.rows.is_some_and(|rows| rows.is_joined)
    }

    #[inline(always)]
    pub fn spans(self) -> Spans<'q> {
        let Self { store, plan, rows, shows_disabled, .. } = self;
        let archetypes = if rows.is_some() {
            &[][..]
        } else {
            plan.matches(&store.archetypes).order(shows_disabled)
        };
        Spans::new(store, archetypes, rows, shows_disabled)
    }

    /// What the next filter must look at. It has disabled entities too, as a later filter may show them.
    pub fn all_spans(self) -> Spans<'q> {
        Self { shows_disabled: true, ..self }.spans()
    }

    /// Visits just the rows that match, with no lock.
    pub fn with_spans<R>(self, visit: impl FnOnce(Spans<'_>) -> R) -> R {
        let joined = self.needs_join().then(|| self.join_sides());
        visit(Matched { rows: joined.as_deref().or(self.rows), ..self }.spans())
    }

    pub fn is_empty(self) -> bool {
        self.with_spans(|mut spans| spans.next().is_none())
    }

    pub fn entities(self) -> Vec<&'w [Entity]> {
        let blocks = &self.store.blocks;
        self.with_spans(|spans| {
            spans.runs().map(|it| &blocks[it.number].entities()[it.first..it.end]).collect()
        })
    }

    pub fn select(self) -> Selection {
        let (mut blocks, mut others) = (Vec::new(), Vec::new());
        self.with_spans(|spans| {
            for run in spans.runs() {
                if run.len() == run.block.len() {
                    blocks.push(run.number);
                } else {
                    others.extend_from_slice(&run.block.entities()[run.first..run.end]);
                }
            }
        });
        Selection { mark: self.world.fresh_mark(), local: self.plan.is_local, blocks, others }
    }

    /// The rows that are still in the plan, which has just been narrowed.
    #[inline(never)]
    pub fn rows_in_plan(self) -> Arc<RowSet> {
        let (matches, mut rows) =
            (self.plan.matches(&self.store.archetypes), self.rows.cloned().unwrap_or_default());
        rows.pieces
            .retain(|piece| matches.contains(self.store.blocks[piece.block as usize].archetype));
        Arc::new(RowSet { is_joined: false, ..rows })
    }

    /// The id of a type that the world has met. Panics if the running processor may not read the type.
    #[track_caller]
    fn readable(self, type_id: TypeId, name: &str) -> Option<FragmentId> {
        let fragments = &self.world.fragments;
        self.world.scope.check(name, self.plan.is_local || fragments.is_per_peer(type_id), false);
        self.world.check_declared(type_id, name, false);
        fragments.id(type_id).or_else(|| {
            check_fragment_type(type_id, name);
            None
        })
    }

    /// `keep` gets each chunk's value of `T`, and the chunk's position in its archetype.
    #[track_caller]
    pub fn by_value<T: Sync + 'static>(
        self,
        mut keep: impl FnMut(Option<&T>, usize) -> bool,
    ) -> Arc<RowSet> {
        let store = self.store;
        let fragment = self.readable(TypeId::of::<T>(), type_name::<T>());
        let _lock = fragment.map(|id| self.world.fragments[id].read());
        self.limit(&mut |span| {
            let value = [Place::Chunk, Place::Shared].into_iter().find_map(|place| {
                let (values, row) = store
                    .group_value(span.block, Member { fragment: fragment?, place, value: 0 })?;
                // SAFETY: the value exists, `first` checks its type, and `_lock` keeps writers out.
                Some(unsafe { values.column().first::<T>().add(row).as_ref() })
            });
            if keep(value, store.index.listing(span.number).position as usize) {
                usize::MAX
            } else {
                0
            }
        })
    }

    #[track_caller]
    pub fn changed(self, type_id: TypeId, name: &str, mark: Mark) -> Arc<RowSet> {
        let store = self.store;
        let Some(fragment) = self.readable(type_id, name) else {
            return Arc::default();
        };
        let then = mark.clock(self.world, store);
        let side = store.sides.get(fragment).map(|table| &table.values().changed);
        self.limit(&mut |Span { block, number, .. }| {
            let own = store.index.column(fragment, number).map(|(_, entry)| &entry.changed);
            let group = |place| {
                Some(&store.group_value(block, Member { fragment, place, value: 0 })?.0.changed)
            };
            let stamps = [own, side, group(Place::Chunk), group(Place::Shared)];
            if stamps.into_iter().flatten().any(|it| block.has_changed(it, then)) {
                usize::MAX
            } else {
                0
            }
        })
    }

    #[track_caller]
    pub fn by_flag(self, type_id: TypeId, name: &str, wanted: bool) -> Arc<RowSet> {
        let store = self.store;
        let flag =
            self.readable(type_id, name).and_then(|flag| Some((flag, store.flags.get(flag)?)));
        match flag {
            Some((flag, bits)) => self.by_bits(Some(flag), &crate::Ref::new(bits, name), wanted),
            None => self.by_bits(None, &Bits::default(), wanted),
        }
    }

    pub fn census(self) -> Census {
        let mut blocks = vec![(Entity::NONE, 0); self.store.blocks.len()];
        for span in self.spans() {
            blocks[span.number] = (span.block.entities()[0], span.end as u32);
        }
        Census { blocks }
    }

    pub fn counted(self, census: &Census) -> Arc<RowSet> {
        self.limit(&mut |span| match census.blocks.get(span.number) {
            Some(&(first, rows)) if first == span.block.entities()[0] => rows as usize,
            _ => 0,
        })
    }

    /// Keeps as many of each block's first rows as `rows` says. It is asked once for each block.
    fn limit(self, rows: &mut dyn FnMut(Span<'_>) -> usize) -> Arc<RowSet> {
        let (mut kept, mut block, mut limit) = (RowSet::default(), usize::MAX, 0);
        for span in self.all_spans() {
            if span.number != block {
                (block, limit) = (span.number, rows(span));
            }
            if !span.listed.is_empty() {
                kept.push_rows(
                    block,
                    span.listed.iter().copied().take_while(|&row| usize::from(row) < limit),
                );
            } else if span.first < limit {
                kept.push_piece(block, span.first..span.end.min(limit));
            }
        }
        Arc::new(kept)
    }
}
