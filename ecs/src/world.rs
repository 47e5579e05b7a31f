//! The world: sends each operation to the simulation's store, the local store or a side table.

use std::any::{TypeId, type_name};
use std::fmt;

use crate::channel::Scope;
use crate::fragment::Fragments;
use crate::resource::Resources;
use crate::side::SideTables;
use crate::store::Store;
use crate::{AccessError, Bundle, Entity, Fetch, Lookup, Query, Ref, RefMut, SideTable};

/// Entities, their fragments and tags, and resources.
///
/// Any `Send + Sync + 'static` type can be a fragment, and one of no size is a tag. Ids and walk
/// order depend only on the operations done to simulation entities.
///
/// Methods that take `&self` check borrows at run time, type by type, and panic on a conflict.
/// They also panic if the running [`Processor`](crate::Processor) may not touch that channel.
pub struct World {
    pub(crate) fragments: Fragments,
    /// The simulation entities, then the local ones.
    pub(crate) stores: [Store; 2],
    pub(crate) resources: Resources,
    pub(crate) scope: Scope,
    sides: SideTables,
}

impl World {
    /// The rows in a chunk of a world made by [`new`](Self::new).
    pub const DEFAULT_CHUNK_ROWS: usize = 1024;

    /// An empty world.
    pub fn new() -> Self {
        Self::with_chunk_rows(Self::DEFAULT_CHUNK_ROWS)
    }

    /// An empty world with another size of chunk. Peers must agree on it to agree on the hash.
    ///
    /// # Panics
    /// Unless `rows` is from 1 to 2²⁰.
    pub fn with_chunk_rows(rows: usize) -> Self {
        assert!((1..=1 << 20).contains(&rows), "a chunk holds 1 to 2^20 rows, not {rows}");
        Self {
            fragments: Fragments::default(),
            stores: [Store::new(false, rows), Store::new(true, rows)],
            resources: Resources::default(),
            scope: Scope::Owner,
            sides: SideTables::default(),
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
    #[track_caller]
    pub fn contains(&self, entity: Entity) -> bool {
        self.scope.check("a local entity", entity.is_local(), false);
        self.stores[store_of(entity)].locate(entity).is_ok()
    }

    /// Makes an entity.
    ///
    /// # Panics
    /// If the bundle has a type twice.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn_one(false, bundle)
    }

    /// Makes an entity that exists on this machine only, such as a spark or a marker.
    ///
    /// It has its own ids and chunks, and no effect on the hash or on other entities.
    pub fn spawn_local(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn_one(true, bundle)
    }

    /// Makes an entity of each bundle, and returns their ids in the same order.
    pub fn spawn_batch(&mut self, bundles: impl IntoIterator<Item: Bundle>) -> Vec<Entity> {
        let bundles = bundles.into_iter();
        let mut entities = Vec::with_capacity(bundles.size_hint().0);
        let spawned = |entity| entities.push(entity);
        self.stores[0].spawn(bundles, &mut self.fragments, &mut self.sides, spawned);
        entities
    }

    /// Destroys an entity and drops its fragments. Its index will be reused.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), AccessError> {
        self.check_change("despawn", entity.is_local());
        self.sides.discard(entity);
        self.stores[store_of(entity)].despawn(entity)
    }

    /// Gives an entity one fragment or tag, in place of any of the same type.
    pub fn insert<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        value: T,
    ) -> Result<(), AccessError> {
        let beside = self.is_beside::<T>(entity);
        self.check_change(type_name::<T>(), beside || entity.is_local());
        if !beside {
            return self.stores[store_of(entity)].insert(entity, value, &mut self.fragments);
        }
        self.stores[0].locate(entity)?;
        self.sides.table().insert(entity, value);
        Ok(())
    }

    /// Takes a fragment or tag off an entity.
    pub fn remove<T: Send + Sync + 'static>(&mut self, entity: Entity) -> Result<T, AccessError> {
        let beside = self.is_beside::<T>(entity);
        self.check_change(type_name::<T>(), beside || entity.is_local());
        if !beside {
            return self.stores[store_of(entity)].remove(entity, &self.fragments);
        }
        self.stores[0].locate(entity)?;
        self.sides.table().remove(entity).ok_or(no_fragment::<T>(entity))
    }

    /// Borrows one entity's fragment. For many, a [`lookup`](Self::lookup) is faster.
    #[track_caller]
    pub fn get<T: Send + Sync + 'static>(&self, entity: Entity) -> Result<Ref<'_, T>, AccessError> {
        let beside = self.is_beside::<T>(entity);
        self.scope.check(type_name::<T>(), beside || entity.is_local(), false);
        if !beside {
            return crate::query::get(&self.stores[store_of(entity)], &self.fragments, entity);
        }
        self.stores[0].locate(entity)?;
        (self.sides.read::<T>())
            .and_then(|table| Ref::filter_map(table, |table| table.get(entity)))
            .ok_or(no_fragment::<T>(entity))
    }

    /// Borrows one entity's fragment mutably.
    pub fn get_mut<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
    ) -> Result<&mut T, AccessError> {
        if !self.is_beside::<T>(entity) {
            return self.stores[store_of(entity)].get_mut(entity, &self.fragments);
        }
        self.stores[0].locate(entity)?;
        self.sides.table().get_mut(entity).ok_or(no_fragment::<T>(entity))
    }

    /// The simulation entities that have what `Q` asks for.
    ///
    /// # Panics
    /// If `Q` names a `net` or `local` fragment: those are in a [`side`](Self::side) table.
    #[track_caller]
    pub fn query<Q: Fetch>(&self) -> Query<'_, Q> {
        Query::new(self, &self.stores[0])
    }

    /// The local entities that have what `Q` asks for, in any channel.
    #[track_caller]
    pub fn query_local<Q: Fetch>(&self) -> Query<'_, Q> {
        self.scope.check("local entities", true, false);
        Query::new(self, &self.stores[1])
    }

    /// Access by id to one fragment of the simulation entities: `lookup::<&T>()` or
    /// `lookup::<&mut T>()`. It can be used during a walk that does not conflict with it.
    #[track_caller]
    pub fn lookup<Q: Fetch>(&self) -> Lookup<'_, Q> {
        Lookup::new(self.query())
    }

    /// The simulation entities' values of a `net` or `local` fragment; `None` if none ever had one.
    #[track_caller]
    pub fn side<T: 'static>(&self) -> Option<Ref<'_, SideTable<T>>> {
        self.scope.check(type_name::<T>(), true, false);
        self.sides.read()
    }

    /// The same as [`side`](Self::side), mutably.
    #[track_caller]
    pub fn side_mut<T: 'static>(&self) -> Option<RefMut<'_, SideTable<T>>> {
        self.scope.check(type_name::<T>(), true, true);
        self.sides.write()
    }

    /// Sorts the rows of each simulation archetype that has a `T`. Ties keep their order, and ids
    /// do not change. Entities that are used together are faster when they lie together.
    pub fn sort_rows<T: Sync + 'static, K: Ord + Send>(&mut self, key: impl Fn(&T) -> K + Sync) {
        self.check_change("sort_rows", false);
        if let Some(fragment) = self.fragments.id(TypeId::of::<T>()) {
            self.stores[0].sort_rows(fragment, &key);
        }
    }

    fn spawn_one(&mut self, local: bool, bundle: impl Bundle) -> Entity {
        self.check_change("spawn", local);
        let mut entity = Entity::NONE;
        let (store, bundles) = (&mut self.stores[usize::from(local)], std::iter::once(bundle));
        store.spawn(bundles, &mut self.fragments, &mut self.sides, |spawned| entity = spawned);
        entity
    }

    /// Whether this entity's `T` belongs in a side table.
    #[inline]
    fn is_beside<T: 'static>(&self, entity: Entity) -> bool {
        !entity.is_local() && self.fragments.is_per_peer(TypeId::of::<T>())
    }

    /// Guards the commands of local processors. Those of simulation processors may write anywhere,
    /// as nothing that they do can be read back.
    #[inline]
    fn check_change(&self, what: &str, per_peer: bool) {
        if self.scope == Scope::Local {
            self.scope.check(what, per_peer, true);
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

#[inline]
fn store_of(entity: Entity) -> usize {
    usize::from(entity.is_local())
}

fn no_fragment<T>(entity: Entity) -> AccessError {
    AccessError::NoFragment(entity, type_name::<T>())
}
