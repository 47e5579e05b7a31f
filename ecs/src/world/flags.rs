//! Bits that toggle with no archetype move.

use std::any::type_name;
use std::sync::atomic::Ordering::Relaxed;

use super::World;
use crate::borrow::Locked;
use crate::fragment::FragmentId;
use crate::store::{Bits, Ids, Store, bit_of};
use crate::{AccessError, Entity, Ref, RefMut, ReflectError};

/// Flags.
///
/// Any type can name a flag; in a world that is hashed, use one that derives `Tag`. The flag has
/// nothing to do with whether the entity has that type as a tag. An entity can have any number of
/// flags, and each one in use costs a bit for each entity index.
///
/// ```
/// # let mut world = throng_ecs::World::new();
/// struct Stunned;
///
/// let guards: Vec<_> = world.spawn_batch([(1_u32,); 3]).collect();
/// world.set_flag::<Stunned>(guards[1], true)?;
/// assert_eq!(world.query::<&u32>().unflagged::<Stunned>().count(), 2);
/// # Ok::<(), throng_ecs::AccessError>(())
/// ```
impl World {
    /// Turns an entity's flag on or off. No row moves, and no observer is told.
    #[inline]
    pub fn set_flag<F: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        on: bool,
    ) -> Result<(), AccessError> {
        self.check_change::<F>(entity);
        let (store, fragments) = self.store_mut(entity);
        store.locate(entity)?;
        let bits = store.flags.bits(fragments.register::<F>());
        bits.cover(store.ids.indices());
        bits.set(entity.index(), on, *store.clock.get_mut());
        Ok(())
    }

    /// Whether the entity is alive and its flag is on.
    #[inline]
    #[track_caller]
    pub fn flag<F: 'static>(&self, entity: Entity) -> bool {
        self.check_access::<F>(entity, false);
        let store = self.store(entity);
        store.locate(entity).is_ok()
            && self.bits::<F>(store).is_some_and(|bits| bits.get(entity.index()))
    }

    /// Makes a flag ready for [`flag_mut`](Self::flag_mut).
    pub fn add_flag<F: Send + Sync + 'static>(&mut self) {
        self.stores[0].flags.bits(self.fragments.register::<F>());
    }

    /// Borrows one flag of all simulation entities, to set it during a walk.
    ///
    /// # Panics
    /// If it is borrowed, or if [`add_flag`](Self::add_flag) was not called for it.
    #[track_caller]
    pub fn flag_mut<F: 'static>(&self) -> FlagMut<'_> {
        self.check_access::<F>(Entity::NONE, true);
        let (name, Store { flags, ids, .. }) = (type_name::<F>(), &self.stores[0]);
        let Some(cell) = self.fragments.of::<F>().and_then(|flag| flags.get(flag)) else {
            panic!("call `add_flag` for `{name}` first");
        };
        let mut bits = RefMut::new(cell, name);
        bits.version += 1;
        bits.cover(ids.indices());
        bits.changed = self.stores[0].clock.load(Relaxed);
        FlagMut { bits, ids }
    }

    #[inline]
    #[track_caller]
    fn bits<'w, F: 'static>(&self, store: &'w Store) -> Option<Ref<'w, Bits>> {
        Some(Ref::new(store.flags.get(self.fragments.asked::<F>()?)?, type_name::<F>()))
    }
}

/// Flags of simulation entities, by the name of a tag. The tag may have been [defined](World::define) at run time.
///
/// ```
/// # use throng_ecs::{Channel, World};
/// let mut world = World::new();
/// world.define("Wet", Channel::Sim, &[])?;
/// world.add_flag_named("Wet")?;
/// let cat = world.spawn(());
/// world.set_flag_named(cat, "Wet", true)?;
/// assert!(world.flag_named(cat, "Wet")?);
/// # Ok::<(), throng_ecs::ReflectError>(())
/// ```
impl World {
    /// Makes a flag known by its name.
    #[cfg(feature = "derive")]
    pub fn add_flag_named(&mut self, name: &str) -> Result<(), ReflectError> {
        let unknown = || ReflectError::UnknownFragment(name.to_owned());
        self.stores[0].flags.bits(self.fragments.register_named(name).ok_or_else(unknown)?);
        Ok(())
    }

    /// Whether the entity is alive and its flag is on.
    #[track_caller]
    #[cfg(feature = "derive")]
    pub fn flag_named(&self, entity: Entity, name: &str) -> Result<bool, ReflectError> {
        let (flag, bits) = self.find_flag(name)?;
        self.check_by_id(Entity::NONE, flag, false);
        Ok(self.stores[0].ids.locate(entity).is_some() && Ref::new(bits, name).get(entity.index()))
    }

    /// Turns an entity's flag on or off.
    #[track_caller]
    #[cfg(feature = "derive")]
    pub fn set_flag_named(&self, entity: Entity, name: &str, on: bool) -> Result<(), ReflectError> {
        let ((flag, bits), ids) = (self.find_flag(name)?, &self.stores[0].ids);
        self.check_by_id(Entity::NONE, flag, true);
        ids.locate(entity).ok_or(AccessError::NoEntity(entity))?;
        let mut bits = RefMut::new(bits, name);
        bits.version += 1;
        bits.cover(ids.indices());
        bits.set(entity.index(), on, self.stores[0].clock.load(Relaxed));
        Ok(())
    }

    /// Turns a flag on for entities that have just been made, in whatever channel it is.
    pub(crate) fn turn_on(&mut self, flag: FragmentId, entities: &[Entity]) {
        let Store { flags, ids, clock, .. } = &mut self.stores[0];
        let bits = flags.bits(flag);
        bits.cover(ids.indices());
        entities.iter().for_each(|entity| bits.set(entity.index(), true, *clock.get_mut()));
    }

    pub(crate) fn find_flag(
        &self,
        name: &str,
    ) -> Result<(FragmentId, &Locked<Bits>), ReflectError> {
        let found = |flag| Some((flag, self.stores[0].flags.get(flag)?));
        let unknown = || ReflectError::UnknownFlag(name.to_owned());
        self.fragments.named(name).and_then(found).ok_or_else(unknown)
    }
}

/// One flag of all simulation entities; see [`World::flag_mut`].
///
/// The tasks of a parallel walk can share it. The result is repeatable if each touches only its own entities.
#[derive(Debug)]
pub struct FlagMut<'w> {
    bits: RefMut<'w, Bits>,
    ids: &'w Ids,
}

impl FlagMut<'_> {
    /// Whether the entity is alive and its flag is on.
    #[inline]
    pub fn get(&self, entity: Entity) -> bool {
        self.ids.locate(entity).is_some() && self.bits.get(entity.index())
    }

    /// Turns the flag on or off, if the entity is alive.
    #[inline]
    pub fn set(&self, entity: Entity, on: bool) {
        if self.ids.locate(entity).is_some() && self.bits.get(entity.index()) != on {
            let (word, bit) = bit_of(entity.index());
            let word = &self.bits.words[word];
            _ = if on { word.fetch_or(bit, Relaxed) } else { word.fetch_and(!bit, Relaxed) };
        }
    }
}
