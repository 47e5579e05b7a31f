//! One entity, as a value that can be passed around.

use std::fmt;

use super::World;
use crate::channel::Scope;
use crate::fragment::FragmentId;
use crate::{AccessError, Entity, Fetch, QueryOne, Ref, ReflectError};

/// A living entity and its world; see [`World::entity`]. It borrows no fragment until it is asked for one.
#[derive(Clone, Copy)]
pub struct EntityView<'w> {
    world: &'w World,
    id: Entity,
}

impl World {
    /// A view of one entity, for code such as an inspector that does not know what the entity has.
    ///
    /// ```
    /// # let mut world = throng_ecs::World::new();
    /// let lamp = world.spawn((3_u8, true));
    /// let view = world.entity(lamp)?;
    /// assert_eq!((view.get::<u8>().as_deref(), view.has::<f32>()), (Some(&3), false));
    /// assert_eq!(view.fragment_names(), ["bool", "u8"]);
    /// # Ok::<(), throng_ecs::AccessError>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn entity(&self, id: Entity) -> Result<EntityView<'_>, AccessError> {
        self.contains(id).then_some(EntityView { world: self, id }).ok_or(AccessError::NoEntity(id))
    }

    /// The names of the fragments and tags that an entity has of its own, sorted. A type with no
    /// channel goes by the compiler's name for it. A simulation processor is not shown `net` or
    /// `local` ones.
    #[inline]
    #[track_caller]
    pub fn fragment_names(&self, entity: Entity) -> Result<Vec<&str>, ReflectError> {
        self.scope.check("a local entity", entity.is_local(), false);
        self.store(entity).locate(entity)?;
        let is_shown = |&id: &FragmentId| {
            self.store(entity).find(entity, id).is_some()
                && !(self.scope == Scope::Simulation && self.fragments[id].is_per_peer())
        };
        let mut names: Vec<&str> =
            self.fragments.all().filter(is_shown).map(|id| &*self.fragments[id].name).collect();
        names.sort_unstable();
        Ok(names)
    }
}

impl<'w> EntityView<'w> {
    /// The entity.
    pub fn id(self) -> Entity {
        self.id
    }

    /// As [`World::has`].
    #[inline]
    #[track_caller]
    pub fn has<T: 'static>(self) -> bool {
        self.world.has::<T>(self.id)
    }

    /// As [`World::get`].
    #[inline]
    #[track_caller]
    pub fn get<T: Send + Sync + 'static>(self) -> Option<Ref<'w, T>> {
        self.world.get(self.id).ok()
    }

    /// As [`World::query_one`].
    #[inline]
    #[track_caller]
    pub fn query<Q: Fetch>(self) -> Option<QueryOne<'w, Q>> {
        self.world.query_one(self.id).ok()
    }

    /// As [`World::fragment_names`].
    #[inline]
    pub fn fragment_names(self) -> Vec<&'w str> {
        self.world.fragment_names(self.id).unwrap_or_default()
    }
}

impl fmt::Debug for EntityView<'_> {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} {:?}", self.id, self.fragment_names())
    }
}
