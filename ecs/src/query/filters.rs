//! Narrows a query by archetype, by chunk or by entity. Each filter is worked out when it is added.
#![expect(unsafe_code, reason = "reads a chunk's value under its lock")]

use std::any::{TypeId, type_name};

use super::condition::{Condition, Term};
use super::plan::{Describe, Plan, Step};
use super::row_set::{RowSet, Selected};
use super::spans::Span;
use super::{Fetch, Query, RawQuery, check_plan};
use crate::bundle::Members;
use crate::fragment::FragmentId;
use crate::store::{Bits, Member, Place};
use crate::type_info::check_fragment_type;
use crate::{Bundle, Entity, Mark};

/// Which rows a query saw at one moment; see [`Query::as_of`].
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// By block: its first entity, and how many rows it had.
    blocks: Vec<(Entity, u32)>,
}

/// A constant fragment for entities that are updated only once in a number of ticks; see [`Query::due`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "derive", derive(crate::Fragment), channel(sim, name = "ecs::TickPeriod"))]
pub struct TickPeriod(pub u32);

/// Filters.
impl<Q: Fetch, const EXCLUSIVE: bool> Query<'_, Q, EXCLUSIVE> {
    /// Keeps only entities that have a `T`, without borrowing it.
    #[must_use]
    #[track_caller]
    #[inline(always)]
    pub fn with<T: 'static>(mut self) -> Self {
        self.raw.narrow_by_type::<T>(Step::WITH, true);
        self
    }

    /// Keeps only entities that have no `T`.
    #[must_use]
    #[track_caller]
    #[inline(always)]
    pub fn without<T: 'static>(mut self) -> Self {
        self.raw.narrow_by_type::<T>(Step::WITHOUT, false);
        self
    }

    /// Keeps only entities that have at least one of the types in the tuple `B`.
    #[must_use]
    #[track_caller]
    #[inline(always)]
    pub fn with_any<B: Bundle>(mut self) -> Self {
        let describe = |terms: &mut Vec<Term>| {
            let types = B::Members::types().into_iter();
            Condition::Any(types.map(|it| Term::filter(it.id, (it.name)()).add_to(terms)).collect())
        };
        self.raw.narrow(Step::WITH_ANY, TypeId::of::<B>(), &describe);
        self
    }

    /// The same as [`with`](Self::with), by stable name.
    #[must_use]
    #[track_caller]
    pub fn with_named(mut self, name: &str) -> Self {
        self.raw.narrow_by_name(name, true);
        self
    }

    /// The same as [`without`](Self::without), by stable name.
    #[must_use]
    #[track_caller]
    pub fn without_named(mut self, name: &str) -> Self {
        self.raw.narrow_by_name(name, false);
        self
    }

    /// Also visits [`Disabled`] entities.
    #[must_use]
    #[inline]
    pub fn including_disabled(mut self) -> Self {
        self.raw.reopen().shows_disabled = true;
        self
    }

    /// Keeps only chunks that have a chunk, shared or constant fragment `T` that passes `test`.
    ///
    /// # Panics
    /// If `T` is borrowed mutably.
    #[must_use]
    #[track_caller]
    pub fn where_chunk<T: Sync + 'static>(mut self, mut test: impl FnMut(&T) -> bool) -> Self {
        self.raw.retain_by_value(|value, _| value.is_some_and(&mut test));
        self
    }

    /// Keeps the chunks whose turn it is in this tick.
    ///
    /// A chunk with a [`TickPeriod`] of `n` has a turn once in `n` ticks, and the chunks of an
    /// archetype take turns, so that the work is even. One with none has a turn in every tick.
    #[must_use]
    #[track_caller]
    pub fn due(mut self, tick: u64) -> Self {
        self.raw.retain_by_value(|period: Option<&TickPeriod>, position| {
            let period = period.map_or(1, |period| u64::from(period.0.max(1)));
            tick % period == position as u64 % period
        });
        self
    }

    /// Keeps only chunks in which `T` may have changed since the mark was taken.
    ///
    /// It counts as changed when it was borrowed mutably, when a row came, went or moved, and perhaps after a restore.
    /// So use it to skip work that would change nothing, not to decide outcomes. A
    /// [`ChangeTracker`](crate::ChangeTracker) is exact.
    #[must_use]
    #[track_caller]
    pub fn changed_since<T: 'static>(mut self, mark: Mark) -> Self {
        self.raw.retain_changed(TypeId::of::<T>(), type_name::<T>(), mark);
        self
    }

    /// Keeps only entities whose flag `F` is on; see [`World::set_flag`](crate::World::set_flag).
    ///
    /// This and the other filters by entity cut a chunk into runs of rows that pass.
    ///
    /// # Panics
    /// If `Q` has a `PerChunk<&mut T>`, which two runs cannot share.
    #[must_use]
    #[track_caller]
    pub fn flagged<F: 'static>(mut self) -> Self {
        self.raw.retain_by_flag(TypeId::of::<F>(), type_name::<F>(), true);
        self
    }

    /// Keeps only entities whose flag `F` is off.
    #[must_use]
    #[track_caller]
    pub fn unflagged<F: 'static>(mut self) -> Self {
        self.raw.retain_by_flag(TypeId::of::<F>(), type_name::<F>(), false);
        self
    }

    /// Keeps only these entities, such as those that a [signal](crate::Signals) woke.
    #[must_use]
    #[track_caller]
    pub fn only(mut self, entities: &[Entity]) -> Self {
        self.raw.reopen().retain_listed(entities);
        self
    }

    /// Notes which chunks the query sees now, and how many rows they have.
    pub fn census(&self) -> Census {
        self.raw.census()
    }

    /// Keeps only the rows that a census saw.
    ///
    /// Spawns only append rows. So, until a despawn, an archetype move, a sort or a restore, such a
    /// walk meets each entity at the position in [`Chunk::span`](crate::Chunk::span) that it had
    /// then, and arrays indexed by that position stay valid.
    #[must_use]
    pub fn as_of(mut self, census: &Census) -> Self {
        self.raw.retain_counted(census);
        self
    }
}

impl<'w> RawQuery<'w> {
    #[inline(always)]
    #[track_caller]
    fn narrow_by_type<T: 'static>(&mut self, step: Step, wanted: bool) {
        let describe = |terms: &mut Vec<Term>| {
            having(Term::filter(TypeId::of::<T>(), type_name::<T>()), wanted, terms)
        };
        self.narrow(step, TypeId::of::<T>(), &describe);
    }

    #[track_caller]
    fn narrow_by_name(&mut self, name: &str, wanted: bool) {
        let fragments = &self.world.fragments;
        let fragment = fragments.named(name);
        let per_peer = fragment.is_some_and(|id| fragments[id].is_per_peer());
        self.world.scope.check(name, per_peer, false);
        let term = Term { type_id: None, name: "", place: None, write: false, fragment, per_peer };
        let describe = |terms: &mut Vec<Term>| having(term.clone(), wanted, terms);
        self.narrow(Step::named(wanted, fragment), TypeId::of::<()>(), &describe);
    }

    /// Goes on to the plan that has one more filter.
    #[inline(always)]
    #[track_caller]
    fn narrow(&mut self, step: Step, type_id: TypeId, describe: Describe<'_>) {
        let Self { world, store, base, .. } = *self;
        self.reopen();
        self.base = Plan::of(store, &world.fragments, Some(base), step, type_id, describe);
        self.plan = self.base.plan;
        check_plan(world, store, self.plan);
        self.shows_disabled |= self.plan.names_disabled;
        self.is_narrowed = true;
        if let Some(rows) = self.rows.take() {
            self.rows = Some(retain_matching(rows, self.plan, store));
        }
    }

    /// Undoes what an earlier walk has prepared, as the rows are about to change.
    #[inline(always)]
    fn reopen(&mut self) -> &mut Self {
        self.claims = None;
        self
    }

    /// The id of a type that the world has met. Panics if the running processor may not read the type.
    #[track_caller]
    fn readable(&self, type_id: TypeId, name: &str) -> Option<FragmentId> {
        let fragments = &self.world.fragments;
        self.world.scope.check(
            name,
            self.store.ids.is_local() || fragments.is_per_peer(type_id),
            false,
        );
        self.world.check_declared(type_id, name, false);
        fragments.id(type_id).or_else(|| {
            check_fragment_type(type_id, name);
            None
        })
    }

    /// `keep` gets each chunk's value of `T`, and the chunk's position in its archetype.
    #[track_caller]
    fn retain_by_value<T: Sync + 'static>(
        &mut self,
        mut keep: impl FnMut(Option<&T>, usize) -> bool,
    ) {
        let store = self.reopen().store;
        let fragment = self.readable(TypeId::of::<T>(), type_name::<T>());
        let _lock = fragment.map(|id| self.world.fragments[id].read());
        self.limit(&mut |span| {
            let value = [Place::Chunk, Place::Shared].into_iter().find_map(|place| {
                let (column, row) = store
                    .group_value(span.block, Member { fragment: fragment?, place, value: 0 })?;
                // SAFETY: the value exists, `first` checks its type, and `_lock` keeps writers out.
                Some(unsafe { column.first::<T>().add(row).as_ref() })
            });
            if keep(value, store.index.listing(span.number).position as usize) {
                usize::MAX
            } else {
                0
            }
        });
    }

    #[track_caller]
    fn retain_changed(&mut self, type_id: TypeId, name: &str, mark: Mark) {
        let store = self.reopen().store;
        let Some(fragment) = self.readable(type_id, name) else {
            return self.rows = Some(Selected::Own(RowSet::default()));
        };
        let then = mark.clock(self.world, store);
        let side = store.sides.get(fragment).map(|table| table.values().column());
        self.limit(&mut |Span { block, number, .. }| {
            let own = store.index.column(fragment, number).map(|(_, at)| &block.columns()[at]);
            let group =
                |place| Some(store.group_value(block, Member { fragment, place, value: 0 })?.0);
            let columns = [own, side, group(Place::Chunk), group(Place::Shared)];
            if columns.into_iter().flatten().any(|it| block.has_changed(it, then)) {
                usize::MAX
            } else {
                0
            }
        });
    }

    #[track_caller]
    fn retain_by_flag(&mut self, type_id: TypeId, name: &str, wanted: bool) {
        let store = self.reopen().store;
        let flag =
            self.readable(type_id, name).and_then(|flag| Some((flag, store.flags.get(flag)?)));
        match flag {
            Some((flag, bits)) => {
                self.retain_flagged(Some(flag), &crate::Ref::new(bits, name), wanted)
            }
            None => self.retain_flagged(None, &Bits::default(), wanted),
        }
    }

    fn census(&self) -> Census {
        let mut blocks = vec![(Entity::NONE, 0); self.store.blocks.len()];
        for span in self.spans() {
            blocks[span.number] = (span.block.entities()[0], span.end as u32);
        }
        Census { blocks }
    }

    fn retain_counted(&mut self, census: &Census) {
        self.reopen().limit(&mut |span| match census.blocks.get(span.number) {
            Some(&(first, rows)) if first == span.block.entities()[0] => rows as usize,
            _ => 0,
        });
    }

    /// Keeps as many of each block's first rows as `rows` says. It is asked once for each block.
    fn limit(&mut self, rows: &mut dyn FnMut(Span<'_>) -> usize) {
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
        self.rows = Some(Selected::Own(kept));
    }
}

fn having(term: Term, wanted: bool, terms: &mut Vec<Term>) -> Condition {
    let has = term.add_to(terms);
    if wanted { has } else { Condition::Lacks(terms.len() - 1) }
}

#[inline(never)]
fn retain_matching(mut rows: Selected, plan: &Plan, store: &crate::store::Store) -> Selected {
    let matches = plan.matches(&store.archetypes);
    rows.to_mut().is_joined = false;
    rows.to_mut()
        .pieces
        .retain(|piece| matches.contains(store.blocks[piece.block as usize].archetype));
    rows
}
