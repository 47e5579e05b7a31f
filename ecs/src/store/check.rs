//! Tests the store's invariants.

use std::sync::Arc;

use super::{Location, Place, Store};
use crate::fragment::Fragments;

impl Store {
    /// Panics at the first invariant that does not hold.
    pub fn check(&self, fragments: &Fragments) {
        let (mut uses, mut rows) = (vec![0; self.blocks.len()], 0);
        for &number in self.archetypes.walk_order() {
            let archetype = &self.archetypes[number];
            for &at in archetype.blocks.iter().chain(&archetype.spare) {
                let block = &self.blocks[at];
                uses[at] += 1;
                assert_eq!(block.archetype, number, "block {at} is in another's list");
                assert_eq!(block.len() == 0, archetype.spare == Some(at), "only a spare is empty");
                assert!(block.len() <= block.capacity && block.capacity <= self.chunk_rows);
                assert_eq!(block.columns.len(), archetype.columns);
                for (column, member) in block.columns.iter().zip(&archetype.members) {
                    assert!(Arc::ptr_eq(column.element(), &fragments[member.fragment].element));
                    assert_eq!(column.capacity(), block.capacity);
                    assert!(!self.is_beside(member.fragment, fragments));
                }
            }
            for &block in &archetype.blocks {
                let singles =
                    archetype.members.iter().filter(|member| member.place == Place::Chunk);
                assert_eq!(self.blocks[block].singles.len(), singles.count());
                assert!(
                    !self.is_small(block) || archetype.blocks.last() == Some(&block),
                    "a small chunk is last"
                );
                for (row, &entity) in self.blocks[block].entities().iter().enumerate() {
                    assert_eq!(self.ids.locate(entity), Some(Location { block, row }));
                    rows += 1;
                }
                for &member in &archetype.members[archetype.columns..] {
                    assert!((member.value as usize) < self.pools.of(member).len());
                }
            }
        }
        self.unused_blocks.iter().for_each(|&block| uses[block] += 1);
        assert!(uses.iter().all(|&uses| uses == 1), "each block has one use");
        assert_eq!(rows, self.ids.living());
        self.check_what_is_kept_by_id();
    }

    fn check_what_is_kept_by_id(&self) {
        let is_free = |index: u32| self.ids.generation(index as usize) == 0;
        let mut free: Vec<u32> = self.ids.free().iter().map(|entity| entity.index()).collect();
        free.sort_unstable();
        assert!(
            free.is_sorted_by(|a, b| a < b) && free.into_iter().all(is_free),
            "free ids are free"
        );
        for (_, bits) in &self.flags.all {
            let bits = bits.borrow();
            assert!(
                (0..64 * bits.0.len() as u32).all(|at| !(bits.get(at) && is_free(at))),
                "the dead have no flags"
            );
        }
        for table in &self.sides.0 {
            assert_eq!(table.entities().len(), table.values().len());
            for (row, &entity) in table.entities().iter().enumerate() {
                assert!(table.row(entity) == Some(row) && self.ids.locate(entity).is_some());
            }
        }
    }
}
