//! Parents and children.

use super::{Trigger, World};
use crate::fragment::Fragments;
use crate::store::Store;
use crate::unwind::finally;
use crate::{AccessError, Entity, Map};

/// The fragment of an entity that has a parent. Change it with [`World::set_parent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "derive", derive(crate::Fragment), channel(sim, name = "ecs::Parent"))]
pub struct Parent(Entity);

impl Parent {
    /// The parent.
    pub fn get(self) -> Entity {
        self.0
    }
}

/// The fragment of an entity that has, or once had, children.
#[derive(Debug, PartialEq, Eq)]
#[cfg_attr(feature = "derive", derive(crate::Fragment), channel(sim, name = "ecs::Children"))]
pub struct Children(Vec<Entity>);

impl Children {
    /// The children, oldest link first. A simulation entity's local children are not among them.
    pub fn get(&self) -> &[Entity] {
        &self.0
    }
}

/// The local children of a simulation entity, which must leave no trace in its state.
#[cfg_attr(
    feature = "derive",
    derive(crate::Fragment),
    channel(local, name = "ecs::LocalChildren")
)]
struct LocalChildren(Vec<Entity>);

/// Links.
impl World {
    /// Makes `child` a child of `parent` and of no other, so that it is despawned with it.
    ///
    /// A local entity can be the child of any entity, but the parent of only local ones.
    ///
    /// ```
    /// # let mut world = throng_ecs::World::new();
    /// let (horse, rider) = (world.spawn(()), world.spawn(()));
    /// world.set_parent(rider, horse)?;
    /// world.despawn(horse)?;
    /// assert!(!world.contains(rider));
    /// # Ok::<(), throng_ecs::AccessError>(())
    /// ```
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), AccessError> {
        self.check_change::<Parent>(child);
        self.store(child).locate(child)?;
        self.store(parent).locate(parent)?;
        // Only an entity with children can be an ancestor. This check lets a long chain be built in linear time.
        let may_loop = child == parent || self.get_mut::<Children>(child).is_ok();
        if (parent.is_local() && !child.is_local())
            || (may_loop && self.descends_from(parent, child))
        {
            return Err(AccessError::BadParent(child, parent));
        }
        let mut new_list = None;
        if self.siblings(child, parent).is_none() {
            let (store, fragments) = self.store_mut(parent);
            new_list = if child.is_local() == parent.is_local() {
                store.insert(parent, Children(Vec::new()), fragments)?;
                fragments.of::<Children>()
            } else {
                store.insert(parent, LocalChildren(Vec::new()), fragments)?;
                fragments.of::<LocalChildren>()
            };
        }
        let is_new =
            self.relink(child, |store, fragments| store.insert(child, Parent(parent), fragments))?;
        if new_list.is_some() {
            self.notify(Trigger::Add, &[parent], new_list);
        }
        if is_new {
            self.notify(Trigger::Add, &[child], self.fragments.of::<Parent>());
        }
        self.apply_reactions();
        Ok(())
    }

    /// Unlinks an entity from its parent, and returns the parent.
    pub fn remove_parent(&mut self, child: Entity) -> Result<Entity, AccessError> {
        self.check_change::<Parent>(child);
        self.notify_removal::<Parent>(&[child]);
        let removed = self.relink(child, |store, fragments| store.remove(child, fragments));
        self.apply_reactions();
        removed.map(Parent::get)
    }

    /// Lets `change` set or remove a child's [`Parent`], and makes the lists of children agree.
    /// That moves a row, so a chunk fragment's `Clone` may panic before it, or its `Drop` after it.
    fn relink<R>(
        &mut self,
        child: Entity,
        change: impl FnOnce(&mut Store, &mut Fragments) -> R,
    ) -> R {
        self.leave_parents(&[child]);
        let change = |world: &mut Self| {
            let (store, fragments) = world.store_mut(child);
            change(store, fragments)
        };
        finally(self, change, |world| {
            if let Some(siblings) = world.parent(child).and_then(|it| world.siblings(child, it)) {
                siblings.push(child);
            }
        })
    }

    /// Appends the descendants of these distinct entities, nearest first.
    pub(super) fn add_descendants(&mut self, entities: &mut Vec<Entity>) {
        if !self.fragments.has_links {
            return;
        }
        let mut seen: Map<Entity, ()> = entities.iter().map(|&entity| (entity, ())).collect();
        let mut next = 0;
        while let Some(&parent) = entities.get(next) {
            let mut children =
                self.get_mut::<Children>(parent).map_or(Vec::new(), |it| it.0.clone());
            children.extend(self.get_mut::<LocalChildren>(parent).iter().flat_map(|it| &it.0));
            // A child whose `Parent` was removed as a plain fragment is still listed.
            children.retain(|&child| {
                self.parent(child) == Some(parent) && seen.insert(child, ()).is_none()
            });
            entities.append(&mut children);
            next += 1;
        }
    }

    /// Takes entities off their parents' lists.
    pub(super) fn leave_parents(&mut self, children: &[Entity]) {
        let link = |&child: &Entity| Some((self.parent(child)?, child.is_local(), child));
        let mut links: Vec<_> = children.iter().filter_map(link).collect();
        links.sort_unstable();
        for family in links.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            if let Some(siblings) = self.siblings(family[0].2, family[0].0) {
                siblings
                    .retain(|sibling| family.binary_search_by_key(sibling, |link| link.2).is_err());
            }
        }
    }

    fn descends_from(&mut self, mut entity: Entity, ancestor: Entity) -> bool {
        // The count ends the search even in a loop that was made by copying `Parent` fragments.
        for _ in 0..=self.stores[0].ids.living() + self.stores[1].ids.living() {
            match self.parent(entity) {
                _ if entity == ancestor => return true,
                Some(parent) => entity = parent,
                None => return false,
            }
        }
        true
    }

    /// The list that `child` belongs in.
    fn siblings(&mut self, child: Entity, parent: Entity) -> Option<&mut Vec<Entity>> {
        if child.is_local() == parent.is_local() {
            self.get_mut::<Children>(parent).ok().map(|children| &mut children.0)
        } else {
            self.get_mut::<LocalChildren>(parent).ok().map(|children| &mut children.0)
        }
    }

    fn parent(&mut self, child: Entity) -> Option<Entity> {
        self.get_mut::<Parent>(child).ok().map(|parent| parent.0)
    }
}
