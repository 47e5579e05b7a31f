//! Narrows a query by archetype, by chunk or by entity. Each filter is worked out when it is added.
#![expect(unsafe_code, reason = "reads a chunk's value under its lock")]

use std::any::{TypeId, type_name};

use super::plan::Address;
use super::{Fetch, Query, check_term};
use crate::fragment::FragmentId;
use crate::store::{Block, Place, bit_of};
use crate::{Bundle, Disabled, Entity, Fragment, Mark};

/// Which rows a query saw at one moment; see [`Query::as_of`].
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// By block: its first entity, and how many rows it had.
    blocks: Vec<(Entity, u32)>,
}

/// A constant fragment for entities that need a turn only once in so many ticks; see
/// [`Query::due`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "ecs::TickPeriod")]
pub struct TickPeriod(pub u32);

/// Filters.
impl<Q: Fetch> Query<'_, Q> {
    /// Keeps only entities that have a `T`, without borrowing it.
    #[must_use]
    #[track_caller]
    pub fn with<T: 'static>(self) -> Self {
        let fragment = self.filter_on(TypeId::of::<T>(), type_name::<T>());
        self.having(fragment.as_slice(), true)
    }

    /// Keeps only entities that have no `T`.
    #[must_use]
    #[track_caller]
    pub fn without<T: 'static>(self) -> Self {
        let fragment = self.filter_on(TypeId::of::<T>(), type_name::<T>());
        self.having(fragment.as_slice(), false)
    }

    /// Keeps only entities that have at least one of the types in the tuple `B`.
    #[must_use]
    #[track_caller]
    pub fn with_any<B: Bundle>(self) -> Self {
        let known =
            B::types().into_iter().filter_map(|(type_id, name)| self.filter_on(type_id, name));
        let fragments: Vec<_> = known.collect();
        self.having(&fragments, true)
    }

    /// The same as [`with`](Self::with), by stable name.
    #[must_use]
    #[track_caller]
    pub fn with_named(self, name: &str) -> Self {
        let fragment = self.filter_on_named(name);
        self.having(fragment.as_slice(), true)
    }

    /// The same as [`without`](Self::without), by stable name.
    #[must_use]
    #[track_caller]
    pub fn without_named(self, name: &str) -> Self {
        let fragment = self.filter_on_named(name);
        self.having(fragment.as_slice(), false)
    }

    /// Also visits [`Disabled`] entities.
    #[must_use]
    pub fn including_disabled(mut self) -> Self {
        self.filter.show_disabled = true;
        self
    }

    /// Keeps only chunks that have a chunk, shared or constant fragment `T` that passes `test`.
    ///
    /// # Panics
    /// If `T` is borrowed mutably, even by this query.
    #[must_use]
    #[track_caller]
    pub fn where_chunk<T: Sync + 'static>(self, mut test: impl FnMut(&T) -> bool) -> Self {
        self.retain_by_value(|value, _| value.is_some_and(&mut test))
    }

    /// Keeps the chunks whose turn it is in this tick.
    ///
    /// A chunk with a [`TickPeriod`] of `n` has a turn once in `n` ticks, and the chunks of an
    /// archetype take turns, so that the work is even. One with none has a turn in every tick.
    #[must_use]
    #[track_caller]
    pub fn due(self, tick: u64) -> Self {
        self.retain_by_value(|period: Option<&TickPeriod>, position| {
            let period = period.map_or(1, |period| u64::from(period.0.max(1)));
            tick % period == position as u64 % period
        })
    }

    /// Keeps only chunks in which `T` may have changed since the mark was taken.
    ///
    /// It counts as changed when it was lent out mutably, when a row came, went or moved, and
    /// after a restore. So use it to skip work that would change nothing, not to decide outcomes.
    #[must_use]
    #[track_caller]
    pub fn changed_since<T: 'static>(self, mark: Mark) -> Self {
        let (store, fragment) = (self.store, self.filter_on(TypeId::of::<T>(), type_name::<T>()));
        let then = mark.clock(self.world, store);
        self.retain(|block, _| {
            [Place::Row, Place::Chunk, Place::Shared].into_iter().any(|place| {
                let address =
                    fragment.and_then(|id| Address::of(store, block.archetype, id, place));
                address.is_some_and(|it| {
                    block.has_changed(it.resolve(place, block, &store.pools).0, then)
                })
            })
        })
    }

    /// Keeps only entities whose flag `F` is on; see [`World::set_flag`](crate::World::set_flag).
    ///
    /// This and the other filters by entity cut a chunk into runs of rows that pass.
    ///
    /// # Panics
    /// If `Q` has a `PerChunk<&mut T>`, which two runs cannot share.
    #[must_use]
    #[track_caller]
    pub fn flagged<F: 'static>(self) -> Self {
        let words = self.world.flag_words::<F>(self.store);
        self.retain_entities(|at| words.get(at).copied().unwrap_or(0))
    }

    /// Keeps only entities whose flag `F` is off.
    #[must_use]
    #[track_caller]
    pub fn unflagged<F: 'static>(self) -> Self {
        let words = self.world.flag_words::<F>(self.store);
        self.retain_entities(|at| !words.get(at).copied().unwrap_or(0))
    }

    /// Keeps only these entities, such as those that a [signal](crate::Signals) woke.
    #[must_use]
    #[track_caller]
    pub fn only(mut self, entities: &[Entity]) -> Self {
        let mut words = vec![0; self.store.ids.indices().div_ceil(64)];
        let mut limits = vec![0; self.store.blocks.len()];
        for entity in entities {
            if let Some(location) = self.store.ids.locate(*entity) {
                let (word, bit) = bit_of(entity.index());
                words[word] |= bit;
                limits[location.block] = u32::MAX;
            }
        }
        self.limit(&limits);
        self.retain_entities(|at| words[at])
    }

    /// Notes which chunks the query sees now, and how many rows they have.
    pub fn census(&self) -> Census {
        let (mut blocks, mut spans) =
            (vec![(Entity::NONE, 0); self.store.blocks.len()], self.spans());
        while let Some(span) = spans.next_block() {
            blocks[span.number] = (span.block.entities()[0], span.rows.len() as u32);
        }
        Census { blocks }
    }

    /// Keeps only the rows that a census saw.
    ///
    /// Spawns only append rows. So, until a despawn, an archetype move, a sort or a restore, such a
    /// walk meets each entity at the position in [`Chunk::span`](crate::Chunk::span) that it had
    /// then, and arrays indexed by that position stay valid.
    #[must_use]
    pub fn as_of(mut self, census: &Census) -> Self {
        let seen = |(block, &(first, rows)): (&Block, _)| {
            if block.entities().first() == Some(&first) { rows } else { 0 }
        };
        self.limit(&self.store.blocks.iter().zip(&census.blocks).map(seen).collect::<Vec<_>>());
        self
    }

    #[track_caller]
    fn filter_on(&self, type_id: TypeId, name: &str) -> Option<FragmentId> {
        let fragments = &self.world.fragments;
        check_term(self.world, self.store, name, fragments.is_per_peer(type_id), false);
        fragments.id(type_id)
    }

    #[track_caller]
    fn filter_on_named(&self, name: &str) -> Option<FragmentId> {
        let fragment = self.world.fragments.named(name)?;
        check_term(
            self.world,
            self.store,
            name,
            self.world.fragments[fragment].is_per_peer(),
            false,
        );
        Some(fragment)
    }

    fn having(mut self, any: &[FragmentId], wanted: bool) -> Self {
        let disabled = self.world.fragments.of::<Disabled>();
        self.filter.show_disabled |= wanted && disabled.is_some_and(|id| any.contains(&id));
        let archetypes = &self.store.archetypes;
        self.retain(|block, _| any.iter().any(|&id| archetypes[block.archetype].has(id)) == wanted)
    }

    /// `keep` gets each chunk's value of `T`, and its position in its archetype.
    #[track_caller]
    fn retain_by_value<T: Sync + 'static>(
        self,
        mut keep: impl FnMut(Option<&T>, usize) -> bool,
    ) -> Self {
        let (store, fragment) = (self.store, self.filter_on(TypeId::of::<T>(), type_name::<T>()));
        let _lock = fragment.map(|id| self.world.fragments[id].read());
        self.retain(|block, position| {
            let value =
                [Place::Chunk, Place::Shared].into_iter().find_map(|place| {
                    let (column, row) = Address::of(store, block.archetype, fragment?, place)?
                        .resolve(place, block, &store.pools);
                    // SAFETY: the value exists, `first` checks its type, and `_lock` keeps writers out.
                    Some(unsafe { column.first::<T>().add(row).as_ref() })
                });
            keep(value, position)
        })
    }

    fn retain(mut self, mut keep: impl FnMut(&Block, usize) -> bool) -> Self {
        let limits =
            self.filter.limits.get_or_insert_with(|| vec![u32::MAX; self.store.blocks.len()]);
        for matched in &self.plan.matches {
            for (position, &block) in
                self.store.archetypes[matched.archetype].blocks.iter().enumerate()
            {
                if limits[block] > 0 && !keep(&self.store.blocks[block], position) {
                    limits[block] = 0;
                }
            }
        }
        self
    }

    fn limit(&mut self, rows: &[u32]) {
        let limits =
            self.filter.limits.get_or_insert_with(|| vec![u32::MAX; self.store.blocks.len()]);
        let rows = rows.iter().chain(std::iter::repeat(&0));
        limits.iter_mut().zip(rows).for_each(|(limit, &rows)| *limit = rows.min(*limit));
    }

    #[track_caller]
    fn retain_entities(mut self, word: impl Fn(usize) -> u64) -> Self {
        if let Some(name) = self.plan.chunk_writer() {
            panic!("`{name}` cannot be written under a filter by entity");
        }
        let all = || vec![u64::MAX; self.store.ids.indices().div_ceil(64)];
        let words = self.filter.entities.get_or_insert_with(all);
        words.iter_mut().enumerate().for_each(|(at, kept)| *kept &= word(at));
        self
    }
}
