//! Spawns, inserts and removes, singly and in batches.
//!
//! Each change notifies the observers. The public methods then apply the commands that the observers recorded, and the
//! `pub(crate)` ones leave that to their caller. A change of which nothing is [watched](Watch) skips all that.
#![expect(unsafe_code, reason = "passes a transition on to the store that gave it")]

use super::{Watch, World};
use crate::bundle::Members;
use crate::channel::Scope;
use crate::store::Location;
use crate::{AccessError, Batch, Bundle, Entity};

/// The tag of an entity that queries pass over, unless they name it or ask for
/// [`including_disabled`](crate::Query::including_disabled).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "derive", derive(crate::Tag), channel(sim, name = "ecs::Disabled"))]
pub struct Disabled;

/// Structural changes.
///
/// These panic at a bundle that has a type twice, at a tuple or a reference that is given as one fragment, and at a
/// fragment that only [`link`](Self::link) may add.
impl World {
    /// Makes an entity.
    #[inline]
    #[track_caller]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn_in(false, bundle.into_members(), true)
    }

    /// Makes an entity that exists on this machine only, such as a spark or a marker.
    ///
    /// It has its own ids and chunks, and no effect on the hash or on other entities.
    #[inline]
    #[track_caller]
    pub fn spawn_local(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn_in(true, bundle.into_members(), true)
    }

    /// Makes an entity of each bundle, and returns their ids in the same order.
    #[inline]
    #[track_caller]
    pub fn spawn_batch(&mut self, bundles: impl IntoIterator<Item: Bundle>) -> Batch {
        let batch = self.spawn_batch_deferring(bundles.into_iter().map(Bundle::into_members));
        self.apply_reactions();
        batch
    }

    /// Gives an entity one fragment or tag, in place of any of the same type.
    #[inline]
    #[track_caller]
    pub fn insert<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        value: T,
    ) -> Result<(), AccessError> {
        self.exchange(entity, (value,))
    }

    /// Gives an entity each member of a bundle, in place of any of the same type. Its row moves once.
    #[inline]
    #[track_caller]
    pub fn insert_bundle(
        &mut self,
        entity: Entity,
        bundle: impl Bundle,
    ) -> Result<(), AccessError> {
        self.exchange(entity, bundle)
    }

    /// Gives each entity its value or, if one is dead or is there twice, changes nothing.
    #[track_caller]
    pub fn insert_batch<T: Send + Sync + 'static>(
        &mut self,
        values: impl IntoIterator<Item = (Entity, T)>,
    ) -> Result<(), AccessError> {
        // `unzip` would allocate by the iterator's hint, which may be absurd.
        let (mut entities, mut taken) = (Vec::new(), Vec::new());
        for (entity, value) in values {
            entities.push(entity);
            taken.push((value,));
        }
        self.check_batch(&entities)?;
        self.exchange_each::<(), _>(entities.into_iter().zip(taken));
        self.apply_reactions();
        Ok(())
    }

    /// Takes a fragment or tag off an entity.
    #[inline]
    #[track_caller]
    pub fn remove<T: Send + Sync + 'static>(&mut self, entity: Entity) -> Result<T, AccessError> {
        self.exchange(entity, ()).map(|(value,)| value)
    }

    /// Takes each member of a bundle off an entity or, if it lacks one, none.
    #[inline]
    #[track_caller]
    pub fn remove_bundle<B: Bundle>(&mut self, entity: Entity) -> Result<B, AccessError> {
        self.exchange(entity, ())
    }

    /// Takes one bundle off an entity and gives it another, with one move of its row. If it lacks a member of the
    /// first, nothing changes.
    ///
    /// ```
    /// # let mut world = throng_ecs::World::new();
    /// struct Egg(u32);
    /// struct Chick;
    ///
    /// let bird = world.spawn((Egg(21),));
    /// let (egg,): (Egg,) = world.exchange(bird, (Chick, "Tweety"))?;
    /// assert!(egg.0 == 21 && world.has::<Chick>(bird));
    /// # Ok::<(), throng_ecs::AccessError>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn exchange<Old: Bundle, New: Bundle>(
        &mut self,
        entity: Entity,
        new: New,
    ) -> Result<Old, AccessError> {
        let at = self.locate_to_change(entity)?;
        let (store, fragments) = self.store_mut(entity);
        let transition = store.exchanging::<Old::Members, New::Members>(at.block, fragments);
        if store.transitions.all[transition].watch != Watch::NONE {
            return self
                .exchange_watched(entity, transition, new.into_members())
                .map(Old::from_members);
        }
        // SAFETY: both were just found.
        unsafe { store.exchange_at(entity, at, transition, new.into_members(), fragments) }
            .map(Old::from_members)
    }

    /// Hides an entity from queries, by giving it the tag [`Disabled`]. It keeps all that it has.
    #[inline]
    pub fn disable(&mut self, entity: Entity) -> Result<(), AccessError> {
        self.insert(entity, Disabled)
    }

    /// Shows an entity to queries again, if it was disabled.
    #[inline]
    pub fn enable(&mut self, entity: Entity) -> Result<(), AccessError> {
        self.store(entity).locate(entity)?;
        _ = self.remove::<Disabled>(entity);
        Ok(())
    }

    /// Sorts the rows of each simulation archetype that has a `T`. Ties keep their order, and ids
    /// do not change. Entities that are used together are faster when they lie together.
    ///
    /// The world keeps the memory that a sort takes, until [`shrink_to_fit`](Self::shrink_to_fit):
    /// for each row of the largest archetype, 16 bytes and its widest fragment.
    #[track_caller]
    pub fn sort_rows<T: Sync + 'static, K: Into<u32>>(&mut self, key: impl Fn(&T) -> K + Sync) {
        self.check_change::<Entity>(Entity::NONE);
        if let Some(fragment) = self.fragments.asked::<T>() {
            self.stores[0].sort_rows(fragment, &|value: &T| key(value).into());
        }
    }

    /// Where an entity is. One that is only reserved is spawned first.
    #[inline(always)]
    pub(crate) fn locate_to_change(&mut self, entity: Entity) -> Result<Location, AccessError> {
        match self.store(entity).ids.locate(entity) {
            Some(at) => Ok(at),
            None => self.locate_reserved(entity),
        }
    }

    #[cold]
    fn locate_reserved(&mut self, entity: Entity) -> Result<Location, AccessError> {
        if !entity.is_local() {
            self.spawn_reserved();
        }
        self.store(entity).locate(entity)
    }

    /// With `reacts`, it applies the observers' commands too.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn spawn_in<I: Members>(&mut self, local: bool, bundle: I, reacts: bool) -> Entity {
        let store = &mut self.stores[usize::from(local)];
        let transition = store.spawning::<I>(&mut self.fragments);
        let is_watched = store.transitions.all[transition].watch != Watch::NONE;
        if is_watched {
            self.fragments.refuse_links_in(&store.transitions.all[transition]);
        }
        // SAFETY: the transition was just found.
        let entity = unsafe { store.spawn(transition, bundle, &self.fragments) };
        if is_watched {
            self.notify_spawned(&[entity]);
            if reacts {
                self.apply_reactions();
            }
        }
        entity
    }

    #[inline]
    #[track_caller]
    fn spawn_batch_deferring<I: Members>(&mut self, bundles: impl Iterator<Item = I>) -> Batch {
        let transition = self.stores[0].spawning::<I>(&mut self.fragments);
        let transition = &self.stores[0].transitions.all[transition];
        let is_watched = transition.watch != Watch::NONE;
        self.fragments.refuse_links_in(transition);
        let batch = self.stores[0].spawn_batch(bundles, &mut self.fragments);
        if is_watched {
            self.notify_spawned(&batch.clone().collect::<Vec<_>>());
        }
        batch
    }

    /// Spawns bundles, and appends their ids to `spawned`.
    pub(crate) fn spawn_each<I: Members>(
        &mut self,
        local: bool,
        mut bundles: impl ExactSizeIterator<Item = I>,
        spawned: &mut Vec<Entity>,
    ) {
        self.check_change::<Entity>(Entity::first(0, local));
        let (first, store) = (spawned.len(), &mut self.stores[usize::from(local)]);
        let transition = store.spawning::<I>(&mut self.fragments);
        let is_watched = store.transitions.all[transition].watch != Watch::NONE;
        self.fragments.refuse_links_in(&store.transitions.all[transition]);
        if local || bundles.len() == 1 {
            for bundle in &mut bundles {
                // SAFETY: the transition was just found.
                spawned.push(unsafe { store.spawn(transition, bundle, &self.fragments) });
            }
        } else {
            spawned.extend(store.spawn_batch(bundles, &mut self.fragments));
        }
        if is_watched {
            self.notify_spawned(&spawned[first..]);
        }
    }

    /// Exchanges the bundles of each entity, as one operation. Returns how many were dead or lacked a member.
    #[track_caller]
    pub(crate) fn exchange_each<R: Members, I: Members>(
        &mut self,
        values: impl Iterator<Item = (Entity, I)>,
    ) -> usize {
        let exchange = |world: &mut Self, (entity, new): (Entity, I)| {
            let (store, fragments) = world.store_mut(entity);
            usize::from(store.exchange::<R, I>(entity, new, fragments).is_err())
        };
        let Some([removed, added]) =
            self.lists_to_check(std::any::TypeId::of::<(R, I)>(), [R::types, I::types])
        else {
            return values.map(|value| exchange(self, value)).sum();
        };
        let mut values: Vec<_> = values.collect();
        let (entities, mut skipped) = (Vec::from_iter(values.iter().map(|it| it.0)), 0);
        let changing = self.able_to_change(&entities, &removed, &added);
        self.watched(&changing, &removed, &added, &mut |world| {
            skipped = values.drain(..).map(|value| exchange(world, value)).sum();
        });
        skipped
    }

    #[inline(never)]
    #[track_caller]
    fn exchange_watched<R: Members, I: Members>(
        &mut self,
        entity: Entity,
        transition: usize,
        new: I,
    ) -> Result<R, AccessError> {
        let store = self.store(entity);
        store.check_removal(entity, transition, &self.fragments)?;
        let (fragments, removed) = store.transitions.all[transition].fragments();
        let (removed, added) = fragments.split_at(removed);
        let (mut new, mut old) = (Some(new), None);
        self.watched(&[entity], removed, added, &mut |world| {
            let (store, fragments) = world.store_mut(entity);
            old = new.take().map(|new| store.exchange(entity, new, fragments));
        });
        self.apply_reactions();
        old.expect("the change was made")
    }

    /// Panics if a local processor may not change these fragments of an entity.
    pub(crate) fn check_changes(&self, entity: Entity, fragments: &[crate::fragment::FragmentId]) {
        if self.scope == Scope::Local {
            for fragment in fragments.iter().map(|&id| &self.fragments[id]) {
                self.scope.check(&fragment.name, entity.is_local() || fragment.is_per_peer(), true);
            }
        }
    }
}
