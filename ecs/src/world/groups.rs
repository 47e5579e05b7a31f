//! Fragments of which a group of entities has one value: shared, constant and per chunk.
#![expect(unsafe_code, reason = "lends out a pooled value under its lock")]

use std::any::{TypeId, type_name};
use std::sync::atomic::Ordering::Relaxed;

use super::{Watch, World, no_fragment};
use crate::store::{Change, Column, Member, Place};
use crate::{AccessError, Entity, Ref, RefMut};

/// Shared and chunk fragments.
///
/// ```
/// # use throng_ecs::{Shared, World};
/// #[derive(Clone, PartialEq)]
/// struct Breed { top_speed: f32 }
///
/// let mut world = World::new();
/// let horses: Vec<_> = world.spawn_batch([(0.0_f32,); 3]).collect();
/// for &horse in &horses {
///     world.share(horse, Breed { top_speed: 12.0 })?;
/// }
/// world.shared_mut::<Breed>(horses[0])?.top_speed = 14.0;
/// for chunk in world.query::<(&mut f32, Shared<Breed>)>().chunks() {
///     let (speeds, breed) = chunk.slices();
///     speeds.fill(breed.top_speed);
/// }
/// assert_eq!(*world.get::<f32>(horses[2])?, 14.0);
/// # Ok::<(), throng_ecs::AccessError>(())
/// ```
///
/// Each distinct value makes an archetype, and is kept for the life of the world. Values of a `sim` type are the same
/// if their bits are, and are found by a hash. Those of a type with no channel are compared with `==`, one by one.
///
/// A simulation entity cannot have a `net` or `local` one, as that
/// would move its row: to give it one panics.
impl World {
    /// Puts an entity in the group whose shared `T` now equals this, or in a new one. The entities
    /// of a group lie together in chunks.
    pub fn share<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        value: T,
    ) -> Result<(), AccessError> {
        self.join(entity, Place::Shared, &value)
    }

    /// The same as [`share`](Self::share), for a value that can never change.
    pub fn share_constant<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        value: T,
    ) -> Result<(), AccessError> {
        self.join(entity, Place::Constant, &value)
    }

    /// Takes an entity out of the group of its shared or constant `T`.
    pub fn unshare<T: 'static>(&mut self, entity: Entity) -> Result<(), AccessError> {
        self.leave::<T>(entity, Place::Shared)
    }

    /// Moves an entity to a chunk that has one `T` for all its rows. Each such chunk's starts as
    /// `first`, and queries reach it with [`PerChunk`](crate::PerChunk).
    pub fn add_per_chunk<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        first: T,
    ) -> Result<(), AccessError> {
        self.join(entity, Place::Chunk, &first)
    }

    /// Moves an entity to a chunk that has no `T`.
    pub fn remove_per_chunk<T: 'static>(&mut self, entity: Entity) -> Result<(), AccessError> {
        self.leave::<T>(entity, Place::Chunk)
    }

    /// Borrows an entity's shared or constant `T`.
    #[track_caller]
    pub fn shared<T: Sync + 'static>(&self, entity: Entity) -> Result<Ref<'_, T>, AccessError> {
        self.check_access::<T>(entity, false);
        let (member, column) = self.pooled::<T>(entity)?;
        let first = column.first::<T>();
        // SAFETY: the value exists, and the reference lives only as long as the read lock on `T`.
        Ok(Ref::map(self.fragments[member.fragment].read(), |()| unsafe {
            first.add(member.value as usize).as_ref()
        }))
    }

    /// Borrows an entity's shared `T` mutably. A change shows in its whole group.
    ///
    /// # Panics
    /// If the value is a constant.
    #[track_caller]
    pub fn shared_mut<T: Send + Sync + 'static>(
        &self,
        entity: Entity,
    ) -> Result<RefMut<'_, T>, AccessError> {
        self.check_access::<T>(entity, true);
        let (member, column) = self.pooled::<T>(entity)?;
        assert!(member.place == Place::Shared, "`{}` is a constant", type_name::<T>());
        let (first, lock) = (column.first::<T>(), self.fragments[member.fragment].write());
        self.store(entity)
            .pools
            .of(member)
            .changed
            .store(self.store(entity).clock.load(Relaxed), Relaxed);
        self.store(entity).pools.pool(member).note_write(member.value);
        // SAFETY: the value exists, and the reference lives only as long as the write lock on `T`.
        Ok(RefMut::map(lock, |()| unsafe { first.add(member.value as usize).as_mut() }))
    }

    /// The member of a store that stands for this value.
    pub(crate) fn intern<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        local: bool,
        place: Place,
        value: &T,
    ) -> Member {
        let allowed = local || !self.fragments.is_per_peer(TypeId::of::<T>());
        let name = type_name::<T>();
        assert!(allowed, "`{name}` is net or local, so it cannot group simulation entities");
        self.stores[usize::from(local)].pools.intern(place, value, &mut self.fragments)
    }

    fn join<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        place: Place,
        value: &T,
    ) -> Result<(), AccessError> {
        self.check_change::<Entity>(entity);
        self.locate_to_change(entity)?;
        let is_new = self.member::<T>(entity, place).is_err();
        let member = self.intern(entity.is_local(), place, value);
        if !is_new {
            self.notify(Watch::REPLACE, &[entity], Some(member.fragment));
        }
        let (store, fragments) = self.store_mut(entity);
        store.regroup(entity, Change { joined: &[member], ..Change::default() }, fragments);
        self.notify(
            if is_new { Watch::SPAWN } else { Watch::INSERT },
            &[entity],
            Some(member.fragment),
        );
        self.apply_reactions();
        Ok(())
    }

    fn leave<T: 'static>(&mut self, entity: Entity, place: Place) -> Result<(), AccessError> {
        self.check_change::<Entity>(entity);
        let member = self.member::<T>(entity, place)?;
        self.notify(Watch::REMOVE, &[entity], Some(member.fragment));
        let (store, fragments) = self.store_mut(entity);
        store.regroup(entity, Change { left: Some(member), ..Change::default() }, fragments);
        self.apply_reactions();
        Ok(())
    }

    fn pooled<T: 'static>(&self, entity: Entity) -> Result<(Member, &Column), AccessError> {
        let member = self.member::<T>(entity, Place::Shared)?;
        Ok((member, self.store(entity).pools.of(member).column()))
    }

    fn member<T: 'static>(&self, entity: Entity, place: Place) -> Result<Member, AccessError> {
        let store = self.store(entity);
        let archetype = &store.archetypes[store.blocks[store.locate(entity)?.block].archetype];
        (self.fragments.asked::<T>())
            .and_then(|fragment| archetype.position(Member { fragment, place, value: 0 }))
            .map(|position| archetype.members[position])
            .ok_or(no_fragment::<T>(entity))
    }
}
