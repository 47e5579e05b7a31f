//! Changes to all that a query matched, a chunk at a time.

use std::any::TypeId;

use super::{Watch, World};
use crate::fragment::FragmentId;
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
        let (sample, fragment) =
            (self.check_selection::<T>(&selection), self.fragments.register::<T>());
        let change = &mut |world: &mut Self| {
            let side_values = world.selected_side::<T>(&selection);
            let (store, fragments) = world.store_mut(sample);
            let one_by_one = side_values
                .unwrap_or_else(|| store.insert_in_blocks(&selection.blocks, &value, fragments));
            for &entity in one_by_one.iter().chain(&selection.others) {
                _ = store.exchange::<(), _>(entity, (value.clone(),), fragments);
            }
        };
        self.change_selected(&selection, &[], &[fragment], change);
    }

    /// Drops the `T` of every selected entity that has one.
    pub fn remove_all<T: Send + Sync + 'static>(&mut self, selection: Selection) {
        let (sample, fragment) =
            (self.check_selection::<T>(&selection), self.fragments.register::<T>());
        let change = &mut |world: &mut Self| {
            let side_values = world.selected_side::<T>(&selection);
            let (store, fragments) = world.store_mut(sample);
            let one_by_one = side_values
                .unwrap_or_else(|| store.remove_in_blocks(&selection.blocks, fragment, fragments));
            for &entity in one_by_one.iter().chain(&selection.others) {
                _ = store.exchange::<(T,), _>(entity, (), fragments);
            }
        };
        self.change_selected(&selection, &[fragment], &[], change);
    }

    /// Despawns every selected entity, and its descendants.
    pub fn despawn_all(&mut self, selection: Selection) {
        let sample = self.check_selection::<Entity>(&selection);
        let despawn = &mut |world: &mut Self| {
            let values = world.store_mut(sample).0.despawn_blocks(&selection.blocks);
            finally(world, |_| drop(values), |world| _ = world.despawn_rows(&selection.others));
        };
        let selected = if self.fragments.watch.meets(Watch::DESPAWN) {
            self.selected(&selection)
        } else {
            Vec::new()
        };
        if selected.iter().any(|&entity| self.is_despawn_watched(entity)) {
            self.despawn_watched(&selected, despawn);
            self.apply_reactions();
        } else {
            despawn(self);
        }
    }

    fn change_selected(
        &mut self,
        selection: &Selection,
        removed: &[FragmentId],
        added: &[FragmentId],
        change: &mut dyn FnMut(&mut Self),
    ) {
        if self.fragments.watch_of(removed.iter().chain(added).copied()) == Watch::NONE {
            return change(self);
        }
        let changing = self.able_to_change(&self.selected(selection), removed, added);
        self.watched(&changing, removed, added, change);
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

    /// The entities of the selected blocks, if `T` is in a side table, which has no chunks.
    fn selected_side<T: 'static>(&self, selection: &Selection) -> Option<Vec<Entity>> {
        let whole =
            selection.blocks.iter().flat_map(|&block| self.stores[0].blocks[block].entities());
        (!selection.local && self.fragments.is_per_peer(TypeId::of::<T>()))
            .then(|| whole.copied().collect())
    }
}
