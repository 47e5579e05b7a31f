//! The built-in relation: parents and children.

use std::any::TypeId;

use super::{OnDespawn, Relation, Shape, Sources, TargetList};
use crate::{AccessError, Entity, World};

/// The [`Relation`] of a child to its parent, with which it is despawned. Its fragments are [`Parent`] and [`Children`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChildOf;

impl Relation for ChildOf {
    const SHAPE: Shape = Shape::Tree;
    const ON_DESPAWN: OnDespawn = OnDespawn::DespawnSources;

    type Targets = Parent;
}

/// The fragment of an entity that has a parent. Change it with [`World::set_parent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "derive", derive(crate::Fragment), channel(sim, name = "ecs::Parent"))]
pub struct Parent(Entity);

/// The fragment of an entity that has, or once had, children.
pub type Children = Sources<ChildOf>;

#[cfg(feature = "derive")]
inventory::submit!(crate::declaration::Declaration::buffer::<Children>(
    "ecs::Children",
    crate::Channel::Sim
));

impl Parent {
    /// The parent.
    pub fn get(self) -> Entity {
        self.0
    }

    /// Panics if this is the type that is about to be written, as a copy of another's would break the link.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn check_write(written: Option<TypeId>) {
        assert!(
            written != Some(TypeId::of::<Self>()),
            "`Parent` cannot be written: use `set_parent`"
        );
    }
}

impl TargetList<ChildOf> for Parent {
    fn new(parent: Entity, ChildOf: ChildOf) -> Self {
        Self(parent)
    }

    fn first(&self) -> Entity {
        self.0
    }

    fn has(&self, target: Entity) -> bool {
        self.0 == target
    }

    fn has_several(&self) -> bool {
        false
    }

    fn visit(&self, visit: &mut dyn FnMut(Entity)) {
        visit(self.0);
    }

    fn put(&mut self, parent: Entity, data: ChildOf) -> Option<ChildOf> {
        (std::mem::replace(&mut self.0, parent) == parent).then_some(data)
    }

    fn take(&mut self, _: Entity) -> Option<ChildOf> {
        None
    }

    fn into_data(self) -> ChildOf {
        ChildOf
    }
}

/// Parents.
impl World {
    /// Makes `child` a child of `parent` and of no other, so that it is despawned with it. This is a
    /// [`link`](Self::link) of [`ChildOf`].
    ///
    /// ```
    /// # let mut world = throng_ecs::World::new();
    /// let (horse, rider) = (world.spawn(()), world.spawn(()));
    /// world.set_parent(rider, horse)?;
    /// world.despawn(horse)?;
    /// assert!(!world.contains(rider));
    /// # Ok::<(), throng_ecs::AccessError>(())
    /// ```
    #[inline]
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), AccessError> {
        self.link(child, parent, ChildOf)
    }

    /// Unlinks an entity from its parent, and returns the parent.
    #[inline]
    pub fn remove_parent(&mut self, child: Entity) -> Result<Entity, AccessError> {
        self.check_change::<Parent>(child);
        self.remove(child).map(Parent::get)
    }
}
