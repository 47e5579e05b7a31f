//! Lists what is in use in a store, so that a snapshot or a hash need not visit empty archetypes and spare blocks.

use std::ops::Range;

use super::flags::sorted;
use super::{Store, Version};
use crate::fragment::FragmentId;

/// In one store, all of it follows from its version. The default is that of a new store.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub version: Version,
    /// The archetypes that have entities, in iteration order.
    pub archetypes: Vec<usize>,
    /// The blocks that have rows, in the order of their numbers.
    pub used: Vec<usize>,
    /// The columns that can change, which a tag's cannot: a fragment, and a run of block numbers that all have it.
    pub(super) stamped: Vec<(FragmentId, Range<usize>)>,
    /// The blocks that have chunk values.
    pub(super) with_chunk_values: Vec<usize>,
}

impl Layout {
    /// `fragments` is how many the world has.
    pub(super) fn rebuild(&mut self, version: Version, store: &Store, fragments: usize) {
        self.version = version;
        self.archetypes.clear();
        self.archetypes.extend(store.archetypes.in_use());
        let listed = self
            .archetypes
            .iter()
            .flat_map(|&number| store.archetypes[number].blocks.iter().copied());
        self.used.clear();
        self.used.extend(sorted(listed, store.blocks.len()));
        self.stamped.clear();
        self.with_chunk_values.clear();
        // By fragment: the position of its last run.
        let mut last_runs = vec![usize::MAX; fragments];
        for &number in &self.used {
            let block = &store.blocks[number];
            for &fragment in &store.archetypes[block.archetype].with_values {
                let last = &mut last_runs[fragment.index()];
                match self.stamped.get_mut(*last) {
                    Some((_, run)) if run.end == number => run.end += 1,
                    _ => {
                        *last = self.stamped.len();
                        self.stamped.push((fragment, number..number + 1));
                    }
                }
            }
            if !block.chunk_values.is_empty() {
                self.with_chunk_values.push(number);
            }
        }
    }
}
