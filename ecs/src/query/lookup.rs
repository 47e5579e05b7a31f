//! Fragments by entity id.
#![expect(unsafe_code, reason = "lends out single rows of locked columns")]

use std::any::type_name;

use super::chunk::Lender;
use super::claims::{self, Slots};
use super::matched::Matched;
use super::plan::Plan;
use super::source::Sources;
use super::spans::Span;
use super::{Fetch, Query, RawQuery, plan_of};
use crate::lock::{Claim, Region};
use crate::store::{Location, Store};
use crate::{AccessError, Entity, World};

/// Access by id to the fragments that `Q` asks for; see [`World::lookup`] and [`Query::into_lookup`].
///
/// ```
/// # use throng_ecs::{Entity, World};
/// struct Position(f32);
/// struct Follows { leader: Entity, seen_at: f32 }
///
/// let mut world = World::new();
/// let leader = world.spawn((Position(5.0),));
/// let follower = world.spawn((Follows { leader, seen_at: 0.0 },));
///
/// let positions = world.lookup::<&Position>();
/// for follows in &mut world.query::<&mut Follows>() {
///     follows.seen_at = positions.get(follows.leader).map_or(0.0, |position| position.0);
/// }
/// assert_eq!(world.get::<Follows>(follower).unwrap().seen_at, 5.0);
/// ```
pub struct Lookup<'w, Q: Fetch> {
    lender: Lender<Q>,
    /// Whether the query can refuse an entity that has all its terms.
    is_filtered: bool,
    raw: RawQuery<'w>,
}

impl<'w, Q: Fetch, const EXCLUSIVE: bool> Query<'w, Q, EXCLUSIVE> {
    /// Access by id to the entities that pass the query's filters.
    ///
    /// ```
    /// # use throng_ecs::{Entity, World};
    /// struct Position(f32);
    /// struct Follows(Entity);
    ///
    /// let mut world = World::new();
    /// let leader = world.spawn((Position(5.0),));
    /// world.spawn((Position(0.0), Follows(leader)));
    ///
    /// // No entity is in both queries, so one can write `Position` while the other reads it.
    /// let leaders = world.query::<&Position>().without::<Follows>().into_lookup();
    /// for (position, follows) in &mut world.query::<(&mut Position, &Follows)>() {
    ///     position.0 = leaders.get(follows.0).unwrap().0 - 1.0;
    /// }
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn into_lookup(mut self) -> Lookup<'w, Q> {
        let Matched { store, rows, shows_disabled, .. } = self.raw.matched();
        let is_filtered = rows.is_some()
            || self.raw.is_narrowed
            || (!shows_disabled && store.archetypes.any_disabled);
        Lookup { lender: self.lender(), is_filtered, raw: self.raw }
    }
}

impl<Q: Fetch> Lookup<'_, Q> {
    /// The entity's fragments; `None` if it is dead or does not match. It does not compile if `Q` writes.
    ///
    /// ```compile_fail,E0080
    /// # let world = throng_ecs::World::new();
    /// world.lookup::<&mut u32>().get(throng_ecs::Entity::NONE);
    /// ```
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Q::Item<'_>> {
        const { assert!(!Q::WRITES, "this lookup can write: use `get_mut`") };
        // SAFETY: the query holds the locks, and only reads.
        unsafe { self.item(entity) }
    }

    /// The entity's fragments; `None` if it is dead or does not match.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        // SAFETY: the query holds the locks, and `self` is borrowed exclusively.
        unsafe { self.item(entity) }
    }

    /// The fragments of several entities at once. It fails if one is dead, does not match, or is there twice.
    #[inline]
    pub fn get_many_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'_>; N], AccessError> {
        let store = self.raw.store;
        each_distinct(entities, |it| {
            // SAFETY: as in `get_mut`, and `each_distinct` passes no entity twice.
            unsafe { self.item(it) }.ok_or_else(|| mismatch::<Q>(store, it))
        })
    }

    /// # Safety
    /// Nothing else that this lookup has lent conflicts with the item.
    #[inline(always)]
    unsafe fn item<'a>(&self, entity: Entity) -> Option<Q::Item<'a>> {
        let (store, location) = (self.raw.store, self.raw.store.ids.locate(entity)?);
        if self.is_filtered && !self.raw.matched().admits(location) {
            return None;
        }
        // SAFETY: the store is borrowed, the row exists, and the caller's promise.
        unsafe { Some(Q::item(self.lender.try_pointers(store, row_span(store, location))?, 0)) }
    }
}

/// A borrow of the fragments that `Q` names, on one entity; see [`World::query_one`].
pub struct QueryOne<'w, Q: Fetch> {
    pointers: Q::Pointers,
    _locks: Locks<'w>,
}

/// The locks of a plan's terms in one archetype.
struct Locks<'w> {
    world: &'w World,
    plan: &'w Plan,
    claim: Claim,
    slots: Slots,
}

impl Drop for Locks<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        claims::release(self.world, self.plan, self.claim, self.slots);
    }
}

// SAFETY: it stands for references to fragments, and those are all `Send + Sync`.
unsafe impl<Q: Fetch> Send for QueryOne<'_, Q> {}

impl<Q: Fetch> QueryOne<'_, Q> {
    /// The fragments.
    #[inline]
    pub fn get(&mut self) -> Q::Item<'_> {
        // SAFETY: the row exists, the locks cover it, and `self` is borrowed exclusively.
        unsafe { Q::item(self.pointers, 0) }
    }
}

/// Queries of single entities, which may be local or disabled. Each takes constant time.
impl World {
    /// Borrows what `Q` asks for from one entity. This is how a processor writes one.
    ///
    /// ```
    /// # let mut world = throng_ecs::World::new();
    /// let (well, bucket) = (world.spawn((9_u32,)), world.spawn((0_u32, true)));
    /// let world = &world;
    /// let mut bucket = world.query_one::<(&mut u32, &bool)>(bucket)?;
    /// *bucket.get().0 = *world.get::<u32>(well)?;
    /// # Ok::<(), throng_ecs::AccessError>(())
    /// ```
    ///
    /// # Panics
    /// If a borrow that covers the entity's archetype conflicts with `Q`. For two entities of one archetype, use
    /// [`Lookup::get_many_mut`].
    #[inline]
    #[track_caller]
    pub fn query_one<Q: Fetch>(&self, entity: Entity) -> Result<QueryOne<'_, Q>, AccessError> {
        let store = self.store(entity);
        let (plan, location) = (plan_of::<Q>(self, store).plan, store.locate(entity)?);
        let number = store.blocks[location.block].archetype;
        let claim = Claim::new(Region::Archetype { local: entity.is_local(), number }, false);
        let locks = Locks { world: self, plan, claim, slots: claims::take(self, plan, claim) };
        Ok(QueryOne { pointers: self.pointers_of::<Q>(plan, entity, location)?, _locks: locks })
    }

    /// The same as [`query_one`](Self::query_one), with no lock.
    #[inline]
    #[track_caller]
    pub fn query_one_mut<Q: Fetch>(&mut self, entity: Entity) -> Result<Q::Item<'_>, AccessError> {
        // SAFETY: the world is borrowed exclusively.
        unsafe { self.item_of::<Q>(entity) }
    }

    /// The same, for several entities at once. It fails if one is dead, does not match, or is there twice.
    ///
    /// ```
    /// # let mut world = throng_ecs::World::new();
    /// let purses = [world.spawn((10_u32,)), world.spawn((0_u32,))];
    /// let [giver, taker] = world.get_many_mut::<&mut u32, 2>(purses)?;
    /// std::mem::swap(giver, taker);
    /// # Ok::<(), throng_ecs::AccessError>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn get_many_mut<Q: Fetch, const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'_>; N], AccessError> {
        // SAFETY: the world is borrowed exclusively, and `each_distinct` passes no entity twice.
        each_distinct(entities, |entity| unsafe { self.item_of::<Q>(entity) })
    }

    /// # Safety
    /// The caller has the world to itself for `'a`, and lends nothing else of this entity.
    #[inline(always)]
    #[track_caller]
    unsafe fn item_of<'a, Q: Fetch>(&self, entity: Entity) -> Result<Q::Item<'a>, AccessError> {
        let store = self.store(entity);
        let (plan, location) = (plan_of::<Q>(self, store).plan, store.locate(entity)?);
        // SAFETY: the row exists, and the caller's promise.
        Ok(unsafe { Q::item(self.pointers_of::<Q>(plan, entity, location)?, 0) })
    }

    /// The plan is that of `Q`, and the location is the entity's.
    #[inline(always)]
    fn pointers_of<Q: Fetch>(
        &self,
        plan: &Plan,
        entity: Entity,
        location: Location,
    ) -> Result<Q::Pointers, AccessError> {
        let store = self.store(entity);
        let lender = Lender::<Q>::new(Q::sources(&mut Sources::new(self, store, plan)));
        // SAFETY: the sources were just made, and the entity is alive.
        let pointers = unsafe { lender.try_pointers(store, row_span(store, location)) };
        pointers.ok_or(AccessError::NoFragment(entity, type_name::<Q>()))
    }
}

/// # Safety
/// The location is that of a living entity in this store.
#[inline(always)]
unsafe fn row_span(store: &Store, Location { block, row }: Location) -> Span<'_> {
    Span {
        number: block,
        // SAFETY: the caller's promise.
        block: unsafe { store.blocks.get_unchecked(block) },
        first: row,
        end: row + 1,
        listed: &[],
    }
}

fn mismatch<Q>(store: &Store, entity: Entity) -> AccessError {
    store.locate(entity).err().unwrap_or(AccessError::NoFragment(entity, type_name::<Q>()))
}

#[inline(always)]
fn each_distinct<T, const N: usize>(
    entities: [Entity; N],
    find: impl Fn(Entity) -> Result<T, AccessError>,
) -> Result<[T; N], AccessError> {
    let mut found = [const { None }; N];
    for (at, &entity) in entities.iter().enumerate() {
        if entities[..at].contains(&entity) {
            return Err(AccessError::Repeated(entity));
        }
        found[at] = Some(find(entity)?);
    }
    Ok(found.map(|item| item.expect("each was found")))
}
