//! One entity's fragments, outside any world.

use std::cell::Cell;
use std::fmt;

use smallvec::SmallVec;

use crate::store::{Loose, Origin};
use crate::world::Watch;
use crate::{AccessError, Bundle, Entity, World};

/// One entity's fragments, gathered one by one or [taken](World::take) from a world. They need not be `Clone`.
///
/// A builder keeps its memory, so use one for many entities.
///
/// ```
/// # use throng_ecs::{Builder, World};
/// let mut builder = Builder::new();
/// builder.with(String::from("Bucephalus"));
/// if !builder.has::<u8>() {
///     builder.with(4_u8);
/// }
/// let mut world = World::new();
/// let horse = builder.spawn(&mut world);
/// assert_eq!(*world.get::<u8>(horse).unwrap(), 4);
/// ```
pub struct Builder(pub(crate) Loose);

thread_local! {
    /// The empty memory of the builder that was dropped last, so that one made for each entity allocates nothing.
    static SPARE: Cell<Option<Loose>> = const { Cell::new(None) };
}

impl Builder {
    /// A builder with no fragments.
    #[inline]
    pub fn new() -> Self {
        Self(SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default())
    }

    /// Adds a fragment or tag, in place of any of the same type.
    #[inline]
    pub fn with<T: Send + Sync + 'static>(&mut self, value: T) -> &mut Self {
        self.0.put(value);
        self
    }

    /// Adds each member of a bundle, in place of any of the same type.
    pub fn with_bundle(&mut self, bundle: impl Bundle) -> &mut Self {
        self.0.put_all(bundle.into_members());
        self
    }

    /// Whether it has a `T`.
    pub fn has<T: 'static>(&self) -> bool {
        self.get::<T>().is_some()
    }

    /// Its `T`.
    #[track_caller]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        crate::type_info::check_fragment_name(std::any::type_name::<T>());
        self.0.get()
    }

    /// Its `T`, mutably.
    #[track_caller]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        crate::type_info::check_fragment_name(std::any::type_name::<T>());
        self.0.get_mut()
    }

    /// Takes its `T` out.
    #[track_caller]
    pub fn remove<T: 'static>(&mut self) -> Option<T> {
        crate::type_info::check_fragment_name(std::any::type_name::<T>());
        self.0.take()
    }

    /// The name of each fragment: the compiler's, or the stable name of one that a world knew only by that.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.origins().map(|origin| match origin {
            Origin::Type(info) => (info.name)(),
            Origin::Name(schema) => schema.name(),
        })
    }

    /// Drops all its fragments.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Makes the entity, and leaves the builder empty.
    #[track_caller]
    pub fn spawn(&mut self, world: &mut World) -> Entity {
        let entity = self.spawn_silently(world);
        world.notify_spawned(&[entity]);
        world.apply_reactions();
        entity
    }

    /// Gives an entity these fragments, in place of any of the same types, and leaves the builder empty.
    #[track_caller]
    pub fn insert(&mut self, world: &mut World, entity: Entity) -> Result<(), AccessError> {
        self.insert_deferring(world, entity)?;
        world.apply_reactions();
        Ok(())
    }

    #[track_caller]
    pub(crate) fn spawn_silently(&mut self, world: &mut World) -> Entity {
        world.check_change::<Entity>(Entity::NONE);
        let mut added = SmallVec::new();
        self.0.register(&mut world.fragments, &mut added);
        world.fragments.refuse_links(&added);
        world.stores[0].put_loose(None, &mut self.0, &added, &world.fragments)
    }

    /// Leaves the observers' commands to the caller.
    #[track_caller]
    pub(crate) fn insert_deferring(
        &mut self,
        world: &mut World,
        entity: Entity,
    ) -> Result<(), AccessError> {
        world.locate_to_change(entity)?;
        let mut added = SmallVec::new();
        self.0.register(&mut world.fragments, &mut added);
        world.check_changes(entity, &added);
        let mut insert = |world: &mut World| {
            let (store, fragments) = world.store_mut(entity);
            store.put_loose(Some(entity), &mut self.0, &added, fragments);
        };
        if world.fragments.watch == Watch::NONE {
            insert(world);
        } else {
            world.watched(&[entity], &[], &added, &mut insert);
        }
        Ok(())
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Builder {
    #[inline]
    fn drop(&mut self) {
        const MOST_SPARE_BYTES: usize = 4096;
        self.0.clear();
        if self.0.capacity() <= MOST_SPARE_BYTES {
            _ = SPARE.try_with(|spare| spare.set(Some(std::mem::take(&mut self.0))));
        }
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.names()).finish()
    }
}
