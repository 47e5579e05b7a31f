//! Narrows a query by archetype, by chunk or by entity. Each filter is worked out when it is added.

use std::any::{TypeId, type_name};

use super::condition::{Condition, Term};
use super::plan::Step;
use super::{Fetch, Query, RawQuery};
use crate::bundle::Members;
use crate::{Bundle, Entity, Mark, World};

/// Which rows a query saw at one moment; see [`Query::as_of`].
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// By block: its first entity, and how many rows it had.
    pub(super) blocks: Vec<(Entity, u32)>,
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
        self.raw.narrow(Step::WITH, TypeId::of::<T>(), &having::<T, true>);
        self
    }

    /// Keeps only entities that have no `T`.
    #[must_use]
    #[track_caller]
    #[inline(always)]
    pub fn without<T: 'static>(mut self) -> Self {
        self.raw.narrow(Step::WITHOUT, TypeId::of::<T>(), &having::<T, false>);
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
    #[cfg(feature = "derive")]
    pub fn with_named(mut self, name: &str) -> Self {
        self.raw.narrow_by_name(name, true);
        self
    }

    /// The same as [`without`](Self::without), by stable name.
    #[must_use]
    #[track_caller]
    #[cfg(feature = "derive")]
    pub fn without_named(mut self, name: &str) -> Self {
        self.raw.narrow_by_name(name, false);
        self
    }

    /// Also visits [`Disabled`](crate::Disabled) entities.
    #[must_use]
    #[inline(always)]
    pub fn including_disabled(mut self) -> Self {
        self.raw.unlock();
        self.raw.shows_disabled = true;
        self
    }

    /// Keeps only chunks that have a chunk, shared or constant fragment `T` that passes `test`.
    ///
    /// # Panics
    /// If `T` is borrowed mutably.
    #[must_use]
    #[track_caller]
    pub fn where_chunk<T: Sync + 'static>(mut self, mut test: impl FnMut(&T) -> bool) -> Self {
        self.raw.set_rows(self.raw.matched().by_value(|value, _| value.is_some_and(&mut test)));
        self
    }

    /// Keeps the chunks whose turn it is in this tick.
    ///
    /// A chunk with a [`TickPeriod`] of `n` has a turn once in `n` ticks, and the chunks of an
    /// archetype take turns, so that the work is even. One with none has a turn in every tick.
    #[must_use]
    #[track_caller]
    pub fn due(mut self, tick: u64) -> Self {
        self.raw.set_rows(self.raw.matched().by_value(|period: Option<&TickPeriod>, position| {
            let period = period.map_or(1, |period| u64::from(period.0.max(1)));
            tick % period == position as u64 % period
        }));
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
        self.raw.set_rows(self.raw.matched().changed(TypeId::of::<T>(), type_name::<T>(), mark));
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
    #[inline]
    pub fn flagged<F: 'static>(mut self) -> Self {
        self.raw.set_rows(self.raw.matched().by_flag(TypeId::of::<F>(), type_name::<F>(), true));
        self
    }

    /// Keeps only entities whose flag `F` is off.
    #[must_use]
    #[track_caller]
    #[inline]
    pub fn unflagged<F: 'static>(mut self) -> Self {
        self.raw.set_rows(self.raw.matched().by_flag(TypeId::of::<F>(), type_name::<F>(), false));
        self
    }

    /// Keeps only these entities, such as those that a [signal](crate::Signals) woke.
    #[must_use]
    #[track_caller]
    #[inline]
    pub fn only(mut self, entities: &[Entity]) -> Self {
        self.raw.set_rows(self.raw.matched().listed(entities));
        self
    }

    /// Notes which chunks the query sees now, and how many rows they have.
    pub fn census(&self) -> Census {
        self.raw.matched().census()
    }

    /// Keeps only the rows that a census saw.
    ///
    /// Spawns only append rows. So, until a despawn, an archetype move, a sort or a restore, such a
    /// walk meets each entity at the position in [`Chunk::span`](crate::Chunk::span) that it had
    /// then, and arrays indexed by that position stay valid.
    #[must_use]
    pub fn as_of(mut self, census: &Census) -> Self {
        self.raw.set_rows(self.raw.matched().counted(census));
        self
    }
}

fn having<T: 'static, const WANTED: bool>(terms: &mut Vec<Term>) -> Condition {
    Term::filter(TypeId::of::<T>(), type_name::<T>()).require(WANTED, terms)
}

#[cfg(feature = "derive")]
impl RawQuery<'_> {
    #[track_caller]
    fn narrow_by_name(&mut self, name: &str, wanted: bool) {
        let World { fragments, scope, .. } = self.held.world;
        let fragment = fragments.named(name);
        let per_peer = fragment.is_some_and(|id| fragments[id].is_per_peer());
        scope.check(name, per_peer, false);
        let term = Term { type_id: None, name: "", place: None, write: false, fragment, per_peer };
        let describe = |terms: &mut Vec<Term>| term.clone().require(wanted, terms);
        self.narrow(Step::named(wanted, fragment), TypeId::of::<()>(), &describe);
    }
}
