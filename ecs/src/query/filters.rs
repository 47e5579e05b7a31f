//! Narrows a query by archetype, by chunk or by entity. Each filter is worked out when it is added.
#![expect(unsafe_code, reason = "reads a chunk's value under its lock")]

use std::any::{TypeId, type_name};

use super::plan::Address;
use super::{Fetch, Query, RawQuery, check_term};
use crate::fragment::FragmentId;
use crate::store::{Block, Place, Store, bit_of};
use crate::{Bundle, Disabled, Entity, Mark};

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
impl<Q: Fetch> Query<'_, Q> {
    /// Keeps only entities that have a `T`, without borrowing it.
    #[must_use]
    #[track_caller]
    pub fn with<T: 'static>(mut self) -> Self {
        self.raw.retain_by_type(TypeId::of::<T>(), type_name::<T>(), true);
        self
    }

    /// Keeps only entities that have no `T`.
    #[must_use]
    #[track_caller]
    pub fn without<T: 'static>(mut self) -> Self {
        self.raw.retain_by_type(TypeId::of::<T>(), type_name::<T>(), false);
        self
    }

    /// Keeps only entities that have at least one of the types in the tuple `B`.
    #[must_use]
    #[track_caller]
    pub fn with_any<B: Bundle>(mut self) -> Self {
        let raw = &mut self.raw;
        let known = B::types().into_iter().filter_map(|(id, name)| raw.checked_id(id, name));
        raw.retain_having(&Vec::from_iter(known), true);
        self
    }

    /// The same as [`with`](Self::with), by stable name.
    #[must_use]
    #[track_caller]
    pub fn with_named(mut self, name: &str) -> Self {
        self.raw.retain_by_name(name, true);
        self
    }

    /// The same as [`without`](Self::without), by stable name.
    #[must_use]
    #[track_caller]
    pub fn without_named(mut self, name: &str) -> Self {
        self.raw.retain_by_name(name, false);
        self
    }

    /// Also visits [`Disabled`] entities.
    #[must_use]
    pub fn including_disabled(mut self) -> Self {
        self.raw.filter.show_disabled = true;
        self
    }

    /// Keeps only chunks that have a chunk, shared or constant fragment `T` that passes `test`.
    ///
    /// # Panics
    /// If `T` is borrowed mutably, even by this query.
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
    /// It counts as changed when it was borrowed mutably, when a row came, went or moved, and after a restore. So use
    /// it to skip work that would change nothing, not to decide outcomes.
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
        self.raw.retain_entities(&self.raw.world.flag_words::<F>(self.raw.store), true);
        self
    }

    /// Keeps only entities whose flag `F` is off.
    #[must_use]
    #[track_caller]
    pub fn unflagged<F: 'static>(mut self) -> Self {
        self.raw.retain_entities(&self.raw.world.flag_words::<F>(self.raw.store), false);
        self
    }

    /// Keeps only these entities, such as those that a [signal](crate::Signals) woke.
    #[must_use]
    #[track_caller]
    pub fn only(mut self, entities: &[Entity]) -> Self {
        self.raw.retain_listed(entities);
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

impl RawQuery<'_> {
    /// The id of a type that the world has met. Panics if the running processor may not filter on the type.
    #[track_caller]
    fn checked_id(&self, type_id: TypeId, name: &str) -> Option<FragmentId> {
        let fragments = &self.world.fragments;
        check_term(self.world, self.store, name, fragments.is_per_peer(type_id), false);
        fragments.id(type_id)
    }

    #[track_caller]
    fn retain_by_type(&mut self, type_id: TypeId, name: &str, wanted: bool) {
        self.retain_having(self.checked_id(type_id, name).as_slice(), wanted);
    }

    #[track_caller]
    fn retain_by_name(&mut self, name: &str, wanted: bool) {
        let fragments = &self.world.fragments;
        let fragment = fragments.named(name);
        if let Some(id) = fragment {
            check_term(self.world, self.store, name, fragments[id].is_per_peer(), false);
        }
        self.retain_having(fragment.as_slice(), wanted);
    }

    fn retain_having(&mut self, any: &[FragmentId], wanted: bool) {
        let disabled = self.world.fragments.of::<Disabled>();
        self.filter.show_disabled |= wanted && disabled.is_some_and(|id| any.contains(&id));
        let archetypes = &self.store.archetypes;
        self.retain(|block, _| any.iter().any(|&id| archetypes[block.archetype].has(id)) == wanted);
    }

    /// `keep` gets each chunk's value of `T`, and the chunk's position in its archetype.
    #[track_caller]
    fn retain_by_value<T: Sync + 'static>(
        &mut self,
        mut keep: impl FnMut(Option<&T>, usize) -> bool,
    ) {
        let store = self.store;
        let fragment = self.checked_id(TypeId::of::<T>(), type_name::<T>());
        let _lock = fragment.map(|id| self.world.fragments[id].read());
        self.retain(|block, position| {
            let value = [Place::Chunk, Place::Shared].into_iter().find_map(|place| {
                let address = Address::of(store, block.archetype, fragment?, place)?;
                let (column, row) = address.resolve(place, block, &store.pools);
                // SAFETY: the value exists, `first` checks its type, and `_lock` keeps writers out.
                Some(unsafe { column.first::<T>().add(row).as_ref() })
            });
            keep(value, position)
        });
    }

    #[track_caller]
    fn retain_changed(&mut self, type_id: TypeId, name: &str, mark: Mark) {
        let store = self.store;
        let fragment = self.checked_id(type_id, name);
        let then = mark.clock(self.world, store);
        self.retain(|block, _| {
            let column = |place| {
                let address = Address::of(store, block.archetype, fragment?, place)?;
                Some(address.resolve(place, block, &store.pools).0)
            };
            let places = [Place::Row, Place::Chunk, Place::Shared];
            places.into_iter().filter_map(column).any(|column| block.has_changed(column, then))
        });
    }

    #[track_caller]
    fn retain_listed(&mut self, entities: &[Entity]) {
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
        self.retain_entities(&words, true);
    }

    fn census(&self) -> Census {
        let mut blocks = vec![(Entity::NONE, 0); self.store.blocks.len()];
        let mut spans = self.spans();
        while let Some(span) = spans.next_block() {
            blocks[span.number] = (span.block.entities()[0], span.rows.len() as u32);
        }
        Census { blocks }
    }

    fn retain_counted(&mut self, census: &Census) {
        let seen = |(block, &(first, rows)): (&Block, _)| {
            if block.entities().first() == Some(&first) { rows } else { 0 }
        };
        self.limit(&self.store.blocks.iter().zip(&census.blocks).map(seen).collect::<Vec<_>>());
    }

    fn retain(&mut self, mut keep: impl FnMut(&Block, usize) -> bool) {
        let Store { archetypes, blocks, .. } = self.store;
        let limits = self.filter.limits.get_or_insert_with(|| vec![u32::MAX; blocks.len()]);
        for matched in &self.plan.matches {
            for (position, &block) in archetypes[matched.archetype].blocks.iter().enumerate() {
                if limits[block] > 0 && !keep(&blocks[block], position) {
                    limits[block] = 0;
                }
            }
        }
    }

    fn limit(&mut self, rows: &[u32]) {
        let limits =
            self.filter.limits.get_or_insert_with(|| vec![u32::MAX; self.store.blocks.len()]);
        let rows = rows.iter().chain(std::iter::repeat(&0));
        limits.iter_mut().zip(rows).for_each(|(limit, &rows)| *limit = rows.min(*limit));
    }

    /// Keeps the entities whose bit in `words` equals `wanted`. Bits past the end are zero.
    #[track_caller]
    fn retain_entities(&mut self, words: &[u64], wanted: bool) {
        if let Some(name) = self.plan.chunk_writer() {
            panic!("`{name}` cannot be written under a filter by entity");
        }
        let all = || vec![u64::MAX; self.store.ids.indices().div_ceil(64)];
        for (at, kept) in self.filter.entities.get_or_insert_with(all).iter_mut().enumerate() {
            let word = words.get(at).copied().unwrap_or(0);
            *kept &= if wanted { word } else { !word };
        }
    }
}
