//! Tests the store's invariants.

use std::sync::Arc;

use super::index::Listing;
use super::{Location, NO_BLOCK, Place, Store};
use crate::fragment::Fragments;

impl Store {
    /// Panics at the first invariant that does not hold.
    pub fn check(&self, fragments: &Fragments) {
        let (mut uses, mut rows) = (vec![0; self.blocks.len()], 0);
        for &number in self.archetypes.iteration_order() {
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
                    assert!(!self.is_side(member.fragment, fragments));
                }
            }
            assert_eq!(
                self.archetypes.iteration_order()[self.archetypes.ranks[number] as usize],
                number
            );
            let head = self.archetypes.heads[number];
            let links = archetype.blocks.iter().map(|&it| self.blocks[it].next);
            let listed = || archetype.blocks.iter().map(|&it| it as u32);
            assert!(
                [head.first].into_iter().chain(links).eq(listed().chain([NO_BLOCK])),
                "the links follow the list"
            );
            assert_eq!(head.last, listed().next_back().unwrap_or(NO_BLOCK));
            assert_eq!(
                head.rows as usize,
                archetype.blocks.iter().map(|&it| self.blocks[it].len()).sum()
            );
            for (&block, position) in archetype.blocks.iter().zip(0..) {
                assert_eq!(
                    self.index.listing(block),
                    Listing { archetype: number as u32, position }
                );
                for fragment in fragments.all() {
                    let column = archetype
                        .column(fragment)
                        .map(|at| (self.blocks[block].columns[at].data(), at));
                    assert_eq!(
                        self.index.column(fragment, block).map(|it| (it.0, it.1.column as usize)),
                        column,
                        "the index is up to date"
                    );
                }
                let chunk_values =
                    archetype.members.iter().filter(|member| member.place == Place::Chunk);
                assert_eq!(self.blocks[block].chunk_values.len(), chunk_values.count());
                let is_last = archetype.blocks.last() == Some(&block);
                assert!(is_last || !self.is_small(block), "only the last chunk can be small");
                for (row, &entity) in self.blocks[block].entities().iter().enumerate() {
                    assert_eq!(self.ids.locate(entity), Some(Location { block, row }));
                    rows += 1;
                }
                for &member in &archetype.members[archetype.columns..] {
                    assert!((member.value as usize) < self.pools.of(member).len());
                }
            }
        }
        let order = self.archetypes.iteration_order().iter().copied();
        assert!(
            self.archetypes.in_use().eq(order.filter(|&it| !self.archetypes[it].blocks.is_empty()))
        );
        self.unused_blocks.iter().for_each(|&block| uses[block] += 1);
        assert!(uses.iter().all(|&uses| uses == 1), "each block has one use");
        assert_eq!(rows, self.ids.living());
        self.check_flags_and_sides();
    }

    fn check_flags_and_sides(&self) {
        let is_free = |index: u32| self.ids.generation(index as usize) == 0;
        let mut free: Vec<u32> = self.ids.free().iter().map(|entity| entity.index()).collect();
        free.sort_unstable();
        assert!(free.is_sorted_by(|a, b| a < b), "no free id is listed twice");
        assert!(free.into_iter().all(is_free), "no free id is in use");
        for (_, bits) in &self.flags.all {
            let bits = crate::Ref::new(bits, "a flag");
            let mut on = (0..64 * bits.words.len() as u32).filter(|&index| bits.get(index));
            assert!(!on.any(is_free), "a dead entity has no flags");
        }
        for table in &self.sides.0 {
            assert_eq!(table.entities().len(), table.values().len());
            for (row, &entity) in table.entities().iter().enumerate() {
                assert!(table.row(entity) == Some(row) && self.ids.locate(entity).is_some());
            }
        }
    }
}
