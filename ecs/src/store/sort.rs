//! Puts an archetype's rows in the order of a key.

use rayon::prelude::*;

use super::{Block, Location, Store};
use crate::fragment::FragmentId;

impl Store {
    /// Sorts every archetype that has `fragment`, whose type is `T`. Ties keep their order.
    pub fn sort_rows<T: Sync + 'static, K: Ord + Send>(
        &mut self,
        fragment: FragmentId,
        key: &(impl Fn(&T) -> K + Sync),
    ) {
        for archetype in self.archetypes.walk_order().to_vec() {
            if let Some(column) = self.archetypes[archetype].column(fragment) {
                // All the caller's code runs here, before anything has moved.
                let sources = self.sorted_rows(archetype, column, key);
                self.permute(archetype, &sources);
            }
        }
    }

    /// The archetype's rows in key order, with blocks counted from its first.
    fn sorted_rows<T: Sync + 'static, K: Ord + Send>(
        &mut self,
        archetype: usize,
        column: usize,
        key: &(impl Fn(&T) -> K + Sync),
    ) -> Vec<Location> {
        let mut rows = Vec::new();
        for (position, &block) in self.archetypes[archetype].blocks.iter().enumerate() {
            let values = self.blocks[block].values_mut::<T>(column).iter().enumerate();
            rows.extend(values.map(|(row, value)| (key(value), Location::new(position, row))));
        }
        rows.par_sort_by(|a, b| a.0.cmp(&b.0));
        rows.into_iter().map(|(_, location)| location).collect()
    }

    fn permute(&mut self, archetype: usize, sources: &[Location]) {
        let numbers = &self.archetypes[archetype].blocks;
        let mut blocks: Vec<Block> =
            numbers.iter().map(|&number| std::mem::take(&mut self.blocks[number])).collect();
        Block::permute(&mut blocks, sources);
        for (&number, block) in numbers.iter().zip(blocks) {
            for (row, &entity) in block.entities().iter().enumerate() {
                self.ids.relocate(entity, Location::new(number, row));
            }
            self.blocks[number] = block;
        }
    }
}
