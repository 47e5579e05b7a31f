//! Makes, reads and cuts single links.

use std::any::type_name;

use super::{Relation, RelationType, Shape, Sources, TargetList};
use crate::plain::Buffer;
use crate::unwind::finally;
use crate::world::Watch;
use crate::{AccessError, Entity, Ref, World};

/// Links; see [`Relation`].
impl World {
    /// Links `source` to `target`. The link takes the place of an earlier one to the same target, or to any target unless
    /// the relation's shape is [`Many`](Shape::Many).
    ///
    /// # Errors
    /// If either is dead, if only the target is local, or if the link would close a loop in a [`Tree`](Shape::Tree).
    #[track_caller]
    pub fn link<R: Relation>(
        &mut self,
        source: Entity,
        target: Entity,
        data: R,
    ) -> Result<(), AccessError> {
        self.check_change::<Entity>(source);
        self.locate_to_change(source)?;
        self.locate_to_change(target)?;
        if (target.is_local() && !source.is_local())
            || (R::SHAPE == Shape::Tree && self.would_loop::<R>(source, target))
        {
            return Err(AccessError::BadParent(source, target));
        }
        let relation = const { &RelationType::of::<R>() };
        let [own, reverse] =
            [self.fragments.register::<R::Targets>(), self.fragments.register::<Sources<R>>()];
        if self.fragments[own].relation.is_none() {
            self.add_relation(relation, [own, reverse]);
        }

        let is_new_target = source.is_local() == target.is_local()
            && self.store(target).find(target, reverse).is_none();
        if is_new_target {
            let (store, fragments) = self.store_mut(target);
            store.exchange::<(), _>(target, (Sources::<R>::from_items(Vec::new()),), fragments)?;
        }
        let is_new_source = self.store(source).find(source, own).is_none();
        if is_new_source {
            // The row moves, so a chunk fragment's `Clone` may panic before the link is there, or its `Drop` after.
            let add = |world: &mut Self| {
                let (store, fragments) = world.store_mut(source);
                store.exchange::<(), _>(source, (R::Targets::new(target, data),), fragments)
            };
            finally(self, add, |world| {
                if world.store(source).find(source, own).is_some() {
                    world.list_source(relation, source, target);
                }
            })?;
        } else {
            self.notify(Watch::REPLACE, &[source], Some(own));
            self.relink(relation, source, target, data);
        }
        if is_new_target {
            self.notify(Watch::SPAWN, &[target], Some(reverse));
        }
        self.notify(if is_new_source { Watch::SPAWN } else { Watch::INSERT }, &[source], Some(own));
        self.apply_reactions();
        Ok(())
    }

    /// Cuts the link from `source` to `target`, and returns its data.
    pub fn unlink<R: Relation>(
        &mut self,
        source: Entity,
        target: Entity,
    ) -> Result<R, AccessError> {
        self.check_change::<Entity>(source);
        self.store(source).locate(source)?;
        let relation = const { &RelationType::of::<R>() };
        if !(relation.is_linked)(self, source, target) {
            return Err(AccessError::NoLink(source, target, type_name::<R>()));
        }
        let data = finally(
            self,
            |world| world.cut_link(source, target, true),
            |world| world.unlist_source(relation, source, target),
        );
        self.apply_reactions();
        Ok(data)
    }

    /// An entity's target, or the first of its [`Targets`](crate::Targets).
    #[inline]
    #[track_caller]
    pub fn target<R: Relation>(&self, source: Entity) -> Option<Entity> {
        Some(self.get::<R::Targets>(source).ok()?.first())
    }

    /// The entities that link to this one, as its [`Sources`] lists them. A dead entity has none.
    #[inline]
    #[track_caller]
    pub fn sources<R: Relation>(&self, target: Entity) -> Ref<'_, [Entity]> {
        self.get::<Sources<R>>(target)
            .map_or_else(|_| Ref::empty(), |sources| Ref::map(sources, Sources::get))
    }

    /// Takes the link to a dead target from its source, even if an observer panics.
    pub(super) fn cut_dead_link<R: Relation>(&mut self, source: Entity, target: Entity) {
        finally(
            self,
            |world| drop(world.cut_link::<R>(source, target, true)),
            |world| {
                if world.peek::<R::Targets>(source).is_some_and(|it| it.has(target)) {
                    world.cut_link::<R>(source, target, false);
                }
            },
        );
    }

    /// Takes a link that exists from its source, but not from its target.
    fn cut_link<R: Relation>(&mut self, source: Entity, target: Entity, notifies: bool) -> R {
        let (own, told) = (self.fragments.of::<R::Targets>(), &[source][..usize::from(notifies)]);
        if self.peek::<R::Targets>(source).is_some_and(TargetList::has_several) {
            self.notify(Watch::REPLACE, told, own);
            let data = self.targets_mut::<R>(source).take(target).expect("it has other links");
            self.notify(Watch::INSERT, told, own);
            return data;
        }
        self.notify(Watch::REMOVE, told, own);
        let (store, fragments) = self.store_mut(source);
        store
            .exchange::<(R::Targets,), _>(source, (), fragments)
            .expect("it has the link")
            .0
            .into_data()
    }

    /// Links a source that has links already.
    fn relink<R: Relation>(
        &mut self,
        relation: &'static RelationType,
        source: Entity,
        target: Entity,
        data: R,
    ) {
        let targets = self.targets_mut::<R>(source);
        let (mut _old_data, mut _old_links) = (None, None);
        let old_target = if R::SHAPE == Shape::Many {
            _old_data = targets.put(target, data);
            _old_data.as_ref().map(|_| target)
        } else {
            Some(
                _old_links
                    .insert(std::mem::replace(targets, R::Targets::new(target, data)))
                    .first(),
            )
        };
        if let Some(old_target) = old_target {
            self.remove_from_list(relation, source, old_target);
        }
        self.list_source(relation, source, target);
    }

    fn targets_mut<R: Relation>(&mut self, source: Entity) -> &mut R::Targets {
        let (store, fragments) = self.store_mut(source);
        store.get_mut(source, fragments).expect("it has links")
    }

    /// Whether `target` is `source` or one of its descendants.
    ///
    /// The search goes up from the target, and counts the source's descendants at the same pace. A target among them is
    /// no deeper than their count. So it ends with the smaller of the two, and a chain grows in linear time at either end.
    fn would_loop<R: Relation>(&mut self, source: Entity, target: Entity) -> bool {
        let (mut ancestor, mut path) = (target, smallvec::SmallVec::<[(Entity, usize); 8]>::new());
        path.push((source, 0));
        // The count ends the search even if the links are broken and form a loop.
        for _ in 0..=self.stores[0].ids.living() + self.stores[1].ids.living() {
            if ancestor == source {
                return true;
            }
            let Some(next) = self.peek::<R::Targets>(ancestor).map(TargetList::first) else {
                return false;
            };
            ancestor = next;
            loop {
                let Some((parent, visited)) = path.last_mut() else { return false };
                match self.peek::<Sources<R>>(*parent).and_then(|it| it.list.next_from(visited)) {
                    Some(child) => break path.push((child, 0)),
                    None => _ = path.pop(),
                }
            }
        }
        true
    }
}
