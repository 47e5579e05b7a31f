//! Spawns, despawns, inserts and removes, singly and in batches.
//!
//! Each change notifies the observers. The public methods then apply the commands that the observers recorded, and the
//! `pub(crate)` ones leave that to their caller.

use super::{Trigger, World};
use crate::unwind::visit_all;
use crate::{AccessError, Batch, Bundle, Entity, Map};

/// The tag of an entity that queries pass over, unless they name it or ask for
/// [`including_disabled`](crate::Query::including_disabled).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "derive", derive(crate::Tag), channel(sim, name = "ecs::Disabled"))]
pub struct Disabled;

/// Structural changes.
impl World {
    /// Makes an entity.
    ///
    /// # Panics
    /// If the bundle has a type twice.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.stores[0].spawn(bundle, &mut self.fragments);
        self.notify_added(&[entity], None);
        entity
    }

    /// Makes an entity that exists on this machine only, such as a spark or a marker.
    ///
    /// It has its own ids and chunks, and no effect on the hash or on other entities.
    pub fn spawn_local(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.stores[1].spawn(bundle, &mut self.fragments);
        self.notify_added(&[entity], None);
        entity
    }

    /// Makes an entity of each bundle, and returns their ids in the same order.
    #[inline]
    pub fn spawn_batch(&mut self, bundles: impl IntoIterator<Item: Bundle>) -> Batch {
        let batch = self.stores[0].spawn_batch(bundles.into_iter(), &mut self.fragments);
        if self.is_observed() {
            self.notify_added(&batch.clone().collect::<Vec<_>>(), None);
        }
        batch
    }

    /// Destroys an entity and its descendants, and drops their fragments.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), AccessError> {
        if self.is_observed() || self.fragments.has_links {
            return self.despawn_batch(&[entity]);
        }
        self.store_mut(entity).0.despawn(entity)
    }

    /// Despawns all of these or, if one is dead or is there twice, none.
    pub fn despawn_batch(&mut self, entities: &[Entity]) -> Result<(), AccessError> {
        self.check_batch(entities)?;
        self.despawn_each(entities);
        self.apply_reactions();
        Ok(())
    }

    /// Gives an entity one fragment or tag, in place of any of the same type.
    #[inline]
    pub fn insert<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        value: T,
    ) -> Result<(), AccessError> {
        let (store, fragments) = self.store_mut(entity);
        if store.insert(entity, value, fragments)? && self.is_observed() {
            self.notify_added(&[entity], self.fragments.of::<T>());
        }
        Ok(())
    }

    /// Gives each entity its value or, if one is dead or is there twice, changes nothing.
    pub fn insert_batch<T: Send + Sync + 'static>(
        &mut self,
        values: impl IntoIterator<Item = (Entity, T)>,
    ) -> Result<(), AccessError> {
        // `unzip` would allocate by the iterator's hint, which may be absurd.
        let (mut entities, mut taken) = (Vec::new(), Vec::new());
        for (entity, value) in values {
            entities.push(entity);
            taken.push(value);
        }
        self.check_batch(&entities)?;
        self.insert_each(entities.into_iter().zip(taken));
        self.apply_reactions();
        Ok(())
    }

    /// Takes a fragment or tag off an entity.
    #[inline]
    pub fn remove<T: Send + Sync + 'static>(&mut self, entity: Entity) -> Result<T, AccessError> {
        if self.is_observed() {
            return self.remove_observed(entity);
        }
        let (store, fragments) = self.store_mut(entity);
        store.remove(entity, fragments)
    }

    /// Hides an entity from queries, by giving it the tag [`Disabled`]. It keeps all that it has.
    pub fn disable(&mut self, entity: Entity) -> Result<(), AccessError> {
        self.insert(entity, Disabled)
    }

    /// Shows an entity to queries again, if it was disabled.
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
    pub fn sort_rows<T: Sync + 'static, K: Into<u32>>(&mut self, key: impl Fn(&T) -> K + Sync) {
        self.check_change::<Entity>(Entity::NONE);
        if let Some(fragment) = self.fragments.of::<T>() {
            self.stores[0].sort_rows(fragment, &|value: &T| key(value).into());
        }
    }

    /// Spawns bundles, and appends their ids to `spawned`.
    pub(crate) fn spawn_each(
        &mut self,
        local: bool,
        bundles: impl Iterator<Item: Bundle>,
        spawned: &mut Vec<Entity>,
    ) {
        self.check_change::<Entity>(Entity::first(0, local));
        let (first, [store, local_store]) = (spawned.len(), &mut self.stores);
        if local {
            spawned.extend(bundles.map(|bundle| local_store.spawn(bundle, &mut self.fragments)));
        } else {
            spawned.extend(store.spawn_batch(bundles, &mut self.fragments));
        }
        self.notify(Trigger::Add, &spawned[first..], None);
    }

    /// Returns how many were dead, or were there twice.
    pub(crate) fn despawn_each(&mut self, entities: &[Entity]) -> usize {
        entities.iter().for_each(|&entity| self.check_change::<Entity>(entity));
        if !self.is_observed() && !self.fragments.has_links {
            return self.despawn_rows(entities.iter().copied());
        }
        let mut targets = self.distinct_living(entities);
        let skipped = entities.len() - targets.len();
        self.prepare_despawn(&mut targets);
        self.despawn_rows(targets.into_iter());
        skipped
    }

    /// Takes entities out of their stores, and returns how many were dead. It takes out all even if
    /// a `Drop` panics, so that no child outlives its parent.
    pub(super) fn despawn_rows(&mut self, entities: impl Iterator<Item = Entity>) -> usize {
        let mut dead = 0;
        visit_all(entities, |entity| {
            dead += usize::from(self.store_mut(entity).0.despawn(entity).is_err());
        });
        dead
    }

    /// Returns how many were dead.
    pub(crate) fn insert_each<T: Send + Sync + 'static>(
        &mut self,
        values: impl Iterator<Item = (Entity, T)>,
    ) -> usize {
        let (mut added, mut skipped) = (Vec::new(), 0);
        for (entity, value) in values {
            self.check_change::<T>(entity);
            let (store, fragments) = self.store_mut(entity);
            match store.insert(entity, value, fragments) {
                Ok(is_new) => added.extend((is_new && self.is_observed()).then_some(entity)),
                Err(_) => skipped += 1,
            }
        }
        self.notify(Trigger::Add, &added, self.fragments.of::<T>());
        skipped
    }

    /// Returns how many were dead, or had none.
    pub(crate) fn remove_each<T: Send + Sync + 'static>(&mut self, entities: &[Entity]) -> usize {
        entities.iter().for_each(|&entity| self.check_change::<T>(entity));
        self.notify_removal::<T>(entities);
        let fails = |&&entity: &&Entity| {
            let (store, fragments) = self.store_mut(entity);
            store.remove::<T>(entity, fragments).is_err()
        };
        entities.iter().filter(fails).count()
    }

    /// Adds the descendants to a list of living entities, notifies the observers, and unlinks them from their parents.
    pub(super) fn prepare_despawn(&mut self, targets: &mut Vec<Entity>) {
        let roots = targets.len();
        self.add_descendants(targets);
        self.notify(Trigger::Remove, targets, None);
        self.leave_parents(&targets[..roots]);
    }

    /// Notifies the observers of `T` about those entities that have a `T` of their own.
    pub(super) fn notify_removal<T: 'static>(&mut self, entities: &[Entity]) {
        if let Some(fragment) = self.fragments.of::<T>().filter(|_| self.is_observed()) {
            let mut losing = self.distinct_living(entities);
            losing.retain(|&entity| self.store(entity).find(entity, fragment).is_some());
            self.notify(Trigger::Remove, &losing, Some(fragment));
        }
    }

    #[inline(never)]
    fn remove_observed<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
    ) -> Result<T, AccessError> {
        self.notify_removal::<T>(&[entity]);
        let (store, fragments) = self.store_mut(entity);
        let removed = store.remove(entity, fragments);
        self.apply_reactions();
        removed
    }

    fn distinct_living(&self, entities: &[Entity]) -> Vec<Entity> {
        let mut seen = Map::default();
        let is_new = |&entity: &Entity| {
            self.store(entity).locate(entity).is_ok() && seen.insert(entity, ()).is_none()
        };
        entities.iter().copied().filter(is_new).collect()
    }

    fn check_batch(&self, entities: &[Entity]) -> Result<(), AccessError> {
        let mut seen = Map::default();
        entities.iter().try_for_each(|&entity| {
            self.store(entity).locate(entity)?;
            seen.insert(entity, ()).map_or(Ok(()), |()| Err(AccessError::Repeated(entity)))
        })
    }
}
