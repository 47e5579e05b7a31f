//! Tells observers and relations of a change to some fragments, and lets every other change skip them.
//!
//! Each fragment type has [`Watch`] bits. The archetypes and the transitions keep the union of their fragments' bits,
//! so one test tells whether a change concerns anything.

use std::any::TypeId;
use std::ops::{BitOr, BitOrAssign};

use smallvec::SmallVec;

use super::World;
use crate::Entity;
use crate::channel::Scope;
use crate::fragment::FragmentId;
use crate::relations::Links;
use crate::type_info::TypeInfo;
use crate::unwind::finally;

/// Which changes to a fragment something must hear of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Watch(u8);

impl Watch {
    pub const NONE: Self = Self(0);
    /// An entity that had none has got one.
    pub const ADD: Self = Self(1);
    /// An entity has got a value, whether or not it had one.
    pub const INSERT: Self = Self(2);
    /// A value is about to be overwritten.
    pub const REPLACE: Self = Self(4);
    /// An entity is about to lose it.
    pub const REMOVE: Self = Self(8);
    /// It holds one end of a relation's links.
    pub const LINK: Self = Self(16);

    pub const SPAWN: Self = Self(Self::ADD.0 | Self::INSERT.0);
    pub const DESPAWN: Self = Self(Self::REMOVE.0 | Self::LINK.0);

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Watch {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Watch {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

type FragmentList = SmallVec<[FragmentId; 8]>;

impl World {
    pub(crate) fn watch(&mut self, fragment: FragmentId, watch: Watch) {
        self.fragments.add_watch(fragment, watch);
        self.stores.iter_mut().for_each(|store| store.refresh_watch(&self.fragments));
    }

    /// Whether an entity is alive, and has anything of which one of these changes is watched.
    #[inline]
    pub(super) fn is_watched(&self, entity: Entity, watch: Watch) -> bool {
        let store = self.store(entity);
        let Some(at) = store.ids.locate(entity) else { return false };
        let mut tables = store.sides.0.iter();
        store.archetypes[store.blocks[at.block].archetype].watch.meets(watch)
            || tables.any(|it| {
                self.fragments[it.fragment].watch.meets(watch) && it.row(entity).is_some()
            })
            || (watch.meets(Watch::LINK) && self.local_sources.has_target(entity))
    }

    pub(crate) fn notify_spawned(&mut self, entities: &[Entity]) {
        if self.fragments.watch.meets(Watch::SPAWN)
            && entities.iter().any(|&it| self.is_watched(it, Watch::SPAWN))
        {
            self.notify(Watch::SPAWN, entities, None);
        }
    }

    /// The fragments of a pair of bundles, unless a change to them needs no check and no notice.
    #[inline]
    #[track_caller]
    pub(super) fn lists_to_check(
        &mut self,
        pair: TypeId,
        types: [fn() -> Vec<&'static TypeInfo>; 2],
    ) -> Option<[FragmentList; 2]> {
        let lists = self.fragments.bundle_pair(pair, types).clone();
        let watch = self.fragments.watch_of(lists.iter().flatten().copied());
        (self.scope == Scope::Local || watch != Watch::NONE).then_some(lists)
    }

    /// Each entity, once, that is alive and has all of `removed`. Panics if a local processor may not change one.
    pub(super) fn able_to_change(
        &mut self,
        entities: &[Entity],
        removed: &[FragmentId],
        added: &[FragmentId],
    ) -> SmallVec<[Entity; 8]> {
        for &entity in entities {
            self.check_changes(entity, removed);
            self.check_changes(entity, added);
        }
        let mut able = self.distinct_living(entities);
        able.retain(|entity| {
            removed.iter().all(|&id| self.store(*entity).find(*entity, id).is_some())
        });
        able
    }

    /// Lets `change` take the `removed` fragments from distinct living entities that have them, and give them the `added`
    /// ones. It notifies the observers, and keeps relations whole even if the change panics.
    #[track_caller]
    pub(crate) fn watched(
        &mut self,
        entities: &[Entity],
        removed: &[FragmentId],
        added: &[FragmentId],
        change: &mut dyn FnMut(&mut Self),
    ) {
        let (watch, mut broken) =
            (self.fragments.watch_of(removed.iter().chain(added).copied()), Links::new());
        if watch.meets(Watch::LINK) {
            self.fragments.refuse_links(added);
            self.list_links_held_in(entities, removed, &mut broken);
        }
        for fragment in removed.iter().filter(|it| !added.contains(it)) {
            self.notify(Watch::REMOVE, entities, Some(*fragment));
        }
        // The entities that gain each added fragment, one list after another, and where each list ends.
        let (mut gaining, mut ends) =
            (SmallVec::<[Entity; 4]>::new(), SmallVec::<[usize; 4]>::new());
        for &fragment in added {
            let mut having = SmallVec::<[Entity; 4]>::new();
            if self.fragments[fragment].watch.meets(Watch::ADD | Watch::REPLACE) {
                for &entity in entities {
                    let has = self.store(entity).find(entity, fragment).is_some();
                    if has { &mut having } else { &mut gaining }.push(entity);
                }
            }
            ends.push(gaining.len());
            self.notify(Watch::REPLACE, &having, Some(fragment));
        }
        if broken.is_empty() {
            change(self);
        } else {
            finally(self, change, |world| world.mend_links(broken));
        }
        let mut start = 0;
        for (&fragment, &end) in added.iter().zip(&ends) {
            self.notify(
                Watch::ADD,
                &gaining[std::mem::replace(&mut start, end)..end],
                Some(fragment),
            );
            self.notify(Watch::INSERT, entities, Some(fragment));
        }
    }
}
