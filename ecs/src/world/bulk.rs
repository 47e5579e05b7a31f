//! Changes to all that a query matched, a chunk at a time.

use std::any::TypeId;

use super::World;
use crate::unwind::finally;
use crate::{Entity, Selection};

/// Bulk changes.
///
/// ```
/// # use throng_ecs::World;
/// #[derive(Clone)]
/// struct Wet(f32);
/// struct Indoors;
///
/// let mut world = World::new();
/// world.spawn_batch((0..5000_u32).map(|id| (id,)));
/// world.spawn((5000_u32, Indoors));
/// let outdoors = world.query::<&u32>().without::<Indoors>().select();
/// world.insert_all(outdoors, Wet(1.0));
/// assert_eq!(world.query::<&Wet>().count(), 5000);
/// ```
///
/// Each of these panics if the selection is from another world, or if the rows of its chunks have changed since.
impl World {
    /// Gives every selected entity a clone of `value`, in place of any that it has.
    pub fn insert_all<T: Clone + Send + Sync + 'static>(&mut self, selection: Selection, value: T) {
        let sample = self.check_selection::<T>(&selection);
        let mut added = if self.is_observed() { self.selected(&selection) } else { Vec::new() };
        let fragment = self.fragments.register::<T>();
        added.retain(|&entity| self.store(entity).find(entity, fragment).is_none());

        let side_values = self.selected_side::<T>(&selection);
        let (store, fragments) = self.store_mut(sample);
        let one_by_one = side_values.unwrap_or_else(|| {
            [store.insert_in_blocks(&selection.blocks, &value, fragments), selection.others]
                .concat()
        });
        one_by_one.iter().for_each(|&entity| _ = store.insert(entity, value.clone(), fragments));
        self.notify_added(&added, Some(fragment));
    }

    /// Drops the `T` of every selected entity that has one.
    pub fn remove_all<T: Send + Sync + 'static>(&mut self, selection: Selection) {
        let sample = self.check_selection::<T>(&selection);
        if self.is_observed() {
            self.notify_removal::<T>(&self.selected(&selection));
        }
        let (fragment, side_values) =
            (self.fragments.register::<T>(), self.selected_side::<T>(&selection));
        let (store, fragments) = self.store_mut(sample);
        let one_by_one = side_values.unwrap_or_else(|| {
            [store.remove_in_blocks(&selection.blocks, fragment, fragments), selection.others]
                .concat()
        });
        one_by_one.iter().for_each(|&entity| _ = store.remove::<T>(entity, fragments));
        self.apply_reactions();
    }

    /// Despawns every selected entity, and its descendants.
    pub fn despawn_all(&mut self, selection: Selection) {
        let sample = self.check_selection::<Entity>(&selection);
        let mut descendants = Vec::new();
        if self.is_observed() || self.fragments.has_links {
            let mut targets = self.selected(&selection);
            let selected = targets.len();
            self.prepare_despawn(&mut targets);
            descendants = targets.split_off(selected);
        }
        let values = self.store_mut(sample).0.despawn_blocks(&selection.blocks);
        let one_by_one = selection.others.into_iter().chain(descendants);
        finally(self, |_| drop(values), |world| _ = world.despawn_rows(one_by_one));
        self.apply_reactions();
    }

    /// Panics if the selection is out of date. Returns a dummy id that selects the same store.
    fn check_selection<T: 'static>(&self, selection: &Selection) -> Entity {
        let sample = Entity::first(0, selection.local);
        self.check_change::<T>(sample);
        let store = self.store(sample);
        let then = selection.mark.clock(self, store);
        let is_intact = |&at: &usize| {
            store.blocks.get(at).is_some_and(|it| it.len() > 0 && it.reshaped <= then)
        };
        assert!(then > 0 && selection.blocks.iter().all(is_intact), "the selection is out of date");
        sample
    }

    /// The selected entities that are alive.
    fn selected(&self, selection: &Selection) -> Vec<Entity> {
        let store = &self.stores[usize::from(selection.local)];
        let whole = selection.blocks.iter().flat_map(|&block| store.blocks[block].entities());
        let others = selection.others.iter().filter(|&&it| store.locate(it).is_ok());
        whole.chain(others).copied().collect()
    }

    /// The same, if `T` is in a side table, which has no chunks.
    fn selected_side<T: 'static>(&self, selection: &Selection) -> Option<Vec<Entity>> {
        (!selection.local && self.fragments.is_per_peer(TypeId::of::<T>()))
            .then(|| self.selected(selection))
    }
}
