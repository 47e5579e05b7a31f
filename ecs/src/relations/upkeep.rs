//! Keeps both ends of every link in step, when entities or their fragments go.
//!
//! The links that a change may break are listed before it, and mended after it, even if it panics. Each is mended only
//! if it did break.

use smallvec::SmallVec;

use super::{OnDespawn, RelationType};
use crate::fragment::FragmentId;
use crate::unwind::visit_all;
use crate::world::Watch;
use crate::{Entity, World};

#[derive(Clone, Copy)]
pub(crate) struct Link {
    relation: &'static RelationType,
    source: Entity,
    target: Entity,
}

pub(crate) type Links = SmallVec<[Link; 4]>;

impl World {
    /// Lists the links that these entities hold in these fragments. Panics if one is a list of sources, which cannot go.
    #[track_caller]
    pub(crate) fn list_links_held_in(
        &mut self,
        entities: &[Entity],
        fragments: &[FragmentId],
        links: &mut Links,
    ) {
        for &id in fragments {
            let fragment = &self.fragments[id];
            let Some(relation) = fragment.relation else { continue };
            let name = &fragment.name;
            assert!(
                fragment.holds_targets(),
                "`{name}` cannot be removed: unlink or despawn the entities in it"
            );
            for &source in entities {
                (relation.visit_targets)(self, source, &mut |target| {
                    links.push(Link { relation, source, target })
                });
            }
        }
    }

    /// Appends the descendants of these distinct entities, nearest first. Returns the links that their despawn breaks.
    pub(crate) fn follow_links(&mut self, dying: &mut SmallVec<[Entity; 8]>) -> Links {
        let (mut broken, mut incoming, mut next) = (Links::new(), Links::new(), 0);
        dying.iter().for_each(|&entity| _ = self.seen.insert(entity));
        while let Some(&entity) = dying.get(next) {
            next += 1;
            self.links_of(entity, &mut broken, &mut incoming);
            for link @ Link { relation, source, target } in incoming.drain(..) {
                if relation.on_despawn == OnDespawn::DespawnSources
                    && (relation.is_linked)(self, source, target)
                    && source.is_local() >= target.is_local()
                    && self.seen.insert(source)
                {
                    dying.push(source);
                } else {
                    broken.push(link);
                }
            }
        }
        self.seen.remove_all(dying);
        broken
    }

    /// Removes the half of each link whose other half is gone.
    pub(crate) fn mend_links(&mut self, links: Links) {
        visit_all(links, |Link { relation, source, target }| {
            let is_target_dead = self.store(target).locate(target).is_err();
            if is_target_dead && source.is_local() {
                self.local_sources.remove(relation, source, target);
            }
            if !is_target_dead {
                self.unlist_source(relation, source, target);
            } else if (relation.is_linked)(self, source, target) {
                (relation.cut)(self, source, target);
            }
        });
    }

    /// Applies each relation's rule to the local sources whose targets a restore has taken away. No observer is called.
    #[cfg(feature = "derive")]
    pub(crate) fn mend_local_links(&mut self) {
        let mut lost = self.local_sources.targets();
        lost.retain(|&target| self.stores[0].ids.locate(target).is_none());
        let mut links = Links::new();
        lost.into_iter().for_each(|target| self.local_links_to(target, &mut links));
        let is_orphan = |it: &&Link| it.relation.on_despawn == OnDespawn::DespawnSources;
        let orphans: Vec<Entity> = links.iter().filter(is_orphan).map(|it| it.source).collect();
        self.without_local_observers(|world| {
            crate::unwind::finally(
                world,
                |world| _ = world.despawn_each(&orphans),
                |world| world.mend_links(links),
            );
        });
    }

    /// Adds a relation that no derive has listed.
    pub(super) fn add_relation(
        &mut self,
        relation: &'static RelationType,
        fragments: [FragmentId; 2],
    ) {
        for fragment in fragments {
            self.fragments.set_relation(fragment, relation);
            self.watch(fragment, Watch::LINK);
        }
    }

    pub(super) fn list_source(
        &mut self,
        relation: &'static RelationType,
        source: Entity,
        target: Entity,
    ) {
        if source.is_local() != target.is_local() {
            self.local_sources.add(relation, source, target);
        } else if let Some(list) = (relation.source_list)(self, target) {
            list.push(source);
        }
    }

    /// Takes a source off a target's list, unless it still links to it.
    pub(super) fn unlist_source(
        &mut self,
        relation: &RelationType,
        source: Entity,
        target: Entity,
    ) {
        if !(relation.is_linked)(self, source, target) {
            self.remove_from_list(relation, source, target);
        }
    }

    pub(super) fn remove_from_list(
        &mut self,
        relation: &RelationType,
        source: Entity,
        target: Entity,
    ) {
        if source.is_local() != target.is_local() {
            self.local_sources.remove(relation, source, target);
        } else if let Some(list) = (relation.source_list)(self, target) {
            list.remove(source);
        }
    }

    /// Lists a living entity's links in each direction. Relations come in the order of its columns, which all peers share.
    fn links_of(&mut self, entity: Entity, outgoing: &mut Links, incoming: &mut Links) {
        let store = self.store(entity);
        let number = store.blocks[store.locate(entity).expect("it is alive").block].archetype;
        for column in 0..store.archetypes[number].columns {
            let fragment =
                &self.fragments[self.store(entity).archetypes[number].members[column].fragment];
            let Some(relation) = fragment.relation else { continue };
            if fragment.holds_targets() {
                (relation.visit_targets)(self, entity, &mut |target| {
                    outgoing.push(Link { relation, source: entity, target })
                });
            } else if let Some(list) = (relation.source_list)(self, entity) {
                incoming.extend(list.get().iter().map(|&source| Link {
                    relation,
                    source,
                    target: entity,
                }));
            }
        }
        if self.local_sources.has_target(entity) {
            self.local_links_to(entity, incoming);
        }
    }

    fn local_links_to(&self, target: Entity, links: &mut Links) {
        for &(relation, ref list) in self.local_sources.of(target) {
            links.extend(list.get().iter().map(|&source| Link { relation, source, target }));
        }
    }
}
