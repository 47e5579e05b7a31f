//! The world. This file reads it; the others here each add one way to change it.
#![expect(unsafe_code, reason = "lends out one value under its lock")]

mod bulk;
mod changes;
mod despawn;
mod flags;
mod groups;
mod ids;
mod observers;
#[cfg(feature = "derive")]
mod reflect;
mod side;
mod view;
mod watch;

use std::any::{TypeId, type_name};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use changes::Disabled;
pub use flags::FlagMut;
pub use observers::Observer;
use observers::Observers;
pub use side::{Side, SideMut};
pub use view::EntityView;
pub(crate) use watch::Watch;

use crate::access::Access;
use crate::channel::Scope;
use crate::fragment::{FragmentId, Fragments};
use crate::relations::LocalSources;
use crate::resource::Resources;
use crate::store::Store;
use crate::unwind::finally;
use crate::{AccessError, Entity, Fetch, Lookup, Parent, Query, Ref};

/// Entities, their fragments and tags, and resources.
///
/// Any `Send + Sync + 'static` type can be a fragment, and one of no size is a tag. Ids and iteration order depend only
/// on the operations done to simulation entities.
///
/// Methods that take `&self` check borrows at run time, by type and archetype, and panic on a conflict.
/// They also panic if the running [`Processor`](crate::Processor) may not touch that channel.
pub struct World {
    pub(crate) fragments: Fragments,
    /// The simulation entities, then the local ones.
    pub(crate) stores: [Store; 2],
    pub(crate) resources: Resources,
    pub(crate) scope: Scope,
    /// What the running processor has declared, if it has.
    pub(crate) access: Option<Arc<Access>>,
    /// When the running processors that declare what they touch began.
    pub(crate) group_start: Mark,
    observers: Observers,
    pub(crate) local_sources: LocalSources,
    pub(crate) seen: despawn::Seen,
    pub(crate) restore_hooks: Vec<fn(&World)>,
    /// No other world in the process has this number.
    serial: u64,
}

/// A moment in one world's history; see [`Query::changed_since`].
///
/// The default is before all history, as is a mark from another world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    world: u64,
    /// One for each store.
    clocks: [u64; 2],
}

impl Mark {
    /// Anything stamped later than this has changed since.
    pub(crate) fn clock(self, world: &World, store: &Store) -> u64 {
        if self.world == world.serial { self.clocks[usize::from(store.ids.is_local())] } else { 0 }
    }
}

impl World {
    /// The rows in a chunk of a world made by [`new`](Self::new).
    pub(crate) const DEFAULT_CHUNK_ROWS: usize = 8192;

    pub(crate) const MAX_CHUNK_ROWS: usize = 1 << 16;

    /// An empty world, whose chunks have 8,192 rows.
    pub fn new() -> Self {
        Self::with_chunk_rows(Self::DEFAULT_CHUNK_ROWS)
    }

    /// An empty world with another size of chunk. Peers must agree on it to agree on the hash.
    ///
    /// # Panics
    /// Unless `rows` is from 1 to 65,536.
    pub fn with_chunk_rows(rows: usize) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        assert!((1..=Self::MAX_CHUNK_ROWS).contains(&rows), "a chunk cannot have {rows} rows");
        Self {
            fragments: Fragments::default(),
            stores: [Store::new(false, rows), Store::new(true, rows)],
            resources: Resources::default(),
            scope: Scope::Owner,
            access: None,
            group_start: Mark::default(),
            observers: Observers::default(),
            local_sources: LocalSources::default(),
            seen: despawn::Seen::default(),
            restore_hooks: Vec::new(),
            serial: SERIAL.fetch_add(1, Relaxed),
        }
    }

    /// How many simulation entities there are.
    pub fn len(&self) -> usize {
        self.stores[0].ids.living()
    }

    /// Whether there are no simulation entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the entity is alive.
    #[inline]
    #[track_caller]
    pub fn contains(&self, entity: Entity) -> bool {
        self.scope.check("a local entity", entity.is_local(), false);
        self.store(entity).locate(entity).is_ok()
    }

    /// Whether the entity is alive and has a `T`: its own, shared, or in its chunk.
    #[inline]
    #[track_caller]
    pub fn has<T: 'static>(&self, entity: Entity) -> bool {
        self.check_channel::<T>(entity, false);
        self.fragments.asked::<T>().is_some_and(|fragment| self.store(entity).has(entity, fragment))
    }

    /// Borrows one entity's fragment. For many, a [`lookup`](Self::lookup) is faster.
    #[inline]
    #[track_caller]
    pub fn get<T: Send + Sync + 'static>(&self, entity: Entity) -> Result<Ref<'_, T>, AccessError> {
        self.check_access::<T>(entity, false);
        let store = self.store(entity);
        let (fragment, at) = (self.fragments.asked::<T>(), store.locate(entity)?);
        let (fragment, value) = (fragment
            .and_then(|id| Some((id, store.address::<T>(entity, at, id)?))))
        .ok_or(no_fragment::<T>(entity))?;
        let guard = self.read_in(fragment, entity.is_local(), store.blocks[at.block].archetype);
        // SAFETY: the value exists, and the reference lives only as long as the read lock on it.
        Ok(Ref::map(Ref::holding(guard), |()| unsafe { &*value }))
    }

    /// Borrows one entity's fragment mutably. Through `&World`, use [`query_one`](Self::query_one).
    #[inline]
    #[track_caller]
    pub fn get_mut<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
    ) -> Result<&mut T, AccessError> {
        Parent::check_write(Some(TypeId::of::<T>()));
        self.stores[usize::from(entity.is_local())].get_mut(entity, &self.fragments)
    }

    /// The simulation entities that have what `Q` asks for.
    #[inline(always)]
    #[track_caller]
    pub fn query<Q: Fetch>(&self) -> Query<'_, Q> {
        Query::new(self, &self.stores[0])
    }

    /// The same as [`query`](Self::query), with no locks. It can be looped over by value.
    #[inline(always)]
    #[track_caller]
    pub fn query_mut<Q: Fetch>(&mut self) -> Query<'_, Q, true> {
        Query::new(self, &self.stores[0])
    }

    /// The local entities that have what `Q` asks for, in any channel.
    #[track_caller]
    pub fn query_local<Q: Fetch>(&self) -> Query<'_, Q> {
        Query::new(self, &self.stores[1])
    }

    /// Access by id to fragments of the simulation entities, disabled ones too. It can be used
    /// during a walk that does not conflict with it.
    #[inline]
    #[track_caller]
    pub fn lookup<Q: Fetch>(&self) -> Lookup<'_, Q> {
        self.query().including_disabled().into_lookup()
    }

    /// The present moment, for [`Query::changed_since`].
    ///
    /// A processor that [declares](crate::Processor::reads) what it touches gets the moment at which it and its
    /// neighbours began, as a later one may already be running.
    pub fn mark(&self) -> Mark {
        if self.access.is_some() { self.group_start } else { self.fresh_mark() }
    }

    pub(crate) fn fresh_mark(&self) -> Mark {
        let clocks = self.stores.each_ref().map(|store| store.clock.fetch_add(1, Relaxed));
        Mark { world: self.serial, clocks }
    }

    /// Gives back the memory that holds nothing. Ids, iteration order and the hash stay as they are.
    ///
    /// An index that has been used keeps 16 bytes, so that its old ids stay dead.
    pub fn shrink_to_fit(&mut self) {
        self.stores.iter_mut().for_each(Store::shrink_to_fit);
        self.seen = despawn::Seen::default();
    }

    /// Panics if the store's own bookkeeping is wrong. It is slow, and meant for tests.
    #[doc(hidden)]
    #[cfg(feature = "derive")]
    pub fn check_invariants(&self) {
        self.stores.iter().for_each(|store| store.check(&self.fragments));
    }

    /// An entity's own value, with no lock and no stamp.
    #[inline]
    pub(crate) fn peek<T: 'static>(&mut self, entity: Entity) -> Option<&T> {
        let store = self.store(entity);
        let value =
            store.address::<T>(entity, store.ids.locate(entity)?, self.fragments.of::<T>()?)?;
        // SAFETY: the value exists, and the world is borrowed exclusively.
        Some(unsafe { &*value })
    }

    /// Brings what is not in a snapshot into line with a state that has just been restored.
    #[cfg(feature = "derive")]
    pub(crate) fn after_restore(&mut self) {
        self.mend_local_links();
    }

    /// Does some work under the rules of a scope, which end with it even if it panics.
    pub(crate) fn in_scope<R>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.scope, scope);
        finally(self, work, |world| world.scope = outer)
    }

    #[inline]
    pub(crate) fn store(&self, entity: Entity) -> &Store {
        &self.stores[usize::from(entity.is_local())]
    }

    #[inline]
    pub(crate) fn store_mut(&mut self, entity: Entity) -> (&mut Store, &mut Fragments) {
        (&mut self.stores[usize::from(entity.is_local())], &mut self.fragments)
    }

    #[inline]
    #[track_caller]
    fn check_access<T: 'static>(&self, entity: Entity, write: bool) {
        self.check_channel::<T>(entity, write);
        self.check_declared(TypeId::of::<T>(), type_name::<T>(), write);
    }

    #[inline]
    #[track_caller]
    fn check_channel<T: 'static>(&self, entity: Entity, write: bool) {
        if self.scope != Scope::Owner {
            let per_peer = entity.is_local() || self.fragments.is_per_peer(TypeId::of::<T>());
            self.scope.check(type_name::<T>(), per_peer, write);
        }
    }

    /// The same as `check_access`, for a fragment that may have no type.
    #[track_caller]
    fn check_by_id(&self, entity: Entity, fragment: FragmentId, write: bool) {
        let fragment = &self.fragments[fragment];
        self.scope.check(&fragment.name, entity.is_local() || fragment.is_per_peer(), write);
        match fragment.element.type_id() {
            Some(type_id) => self.check_declared(type_id, &fragment.name, write),
            None => self.check_undeclared("a fragment that was defined at run time"),
        }
    }

    /// Guards the commands of local processors. The commands of simulation processors may write any channel, as the
    /// simulation cannot read the result back.
    #[inline]
    pub(crate) fn check_change<T: 'static>(&self, entity: Entity) {
        if self.scope == Scope::Local {
            self.check_channel::<T>(entity, true);
        }
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("World").field("entities", &self.len()).finish_non_exhaustive()
    }
}

fn no_fragment<T>(entity: Entity) -> AccessError {
    AccessError::NoFragment(entity, type_name::<T>())
}
