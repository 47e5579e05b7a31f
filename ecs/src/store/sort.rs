//! Puts an archetype's rows in the order of a key.
#![expect(unsafe_code, reason = "copies each value to its new row")]

use rayon::prelude::*;

use super::column::{Column, copy_values};
use super::{Block, Location, Store};
use crate::fragment::FragmentId;

/// A block and a row.
type Origin = (u32, u32);

impl Store {
    /// Sorts every archetype that has `fragment`, whose type is `T`. Ties keep their order.
    pub fn sort_rows<T: Sync + 'static, K: Ord + Send>(
        &mut self,
        fragment: FragmentId,
        key: &(impl Fn(&T) -> K + Sync),
    ) {
        let now = self.now();
        for archetype in self.archetypes.walk_order().to_vec() {
            let Some(column) = self.archetypes[archetype].column(fragment) else { continue };
            // All the caller's code runs before anything has moved.
            let mut rows = Vec::new();
            for &block in &self.archetypes[archetype].blocks {
                let values = self.blocks[block].values_mut::<T>(column, now).iter().zip(0..);
                rows.extend(values.map(|(value, row)| (key(value), (block as u32, row))));
            }
            rows.par_sort_by(|a, b| a.0.cmp(&b.0));
            let origins: Vec<Origin> = rows.into_iter().map(|(_, origin)| origin).collect();
            // SAFETY: the list was made with each row once, and only sorted since.
            unsafe { self.permute(archetype, &origins) };
        }
    }

    /// Counting through the archetype's blocks, row `n` gets the values at `origins[n]`.
    ///
    /// # Safety
    /// `origins` names each of the archetype's rows once.
    unsafe fn permute(&mut self, archetype: usize, mut origins: &[Origin]) {
        let now = self.now();
        let Self { archetypes, blocks, ids, .. } = self;
        let numbers = &archetypes[archetype].blocks;
        let part = |&number: &usize| {
            (number, origins.split_off(..blocks[number].len()).expect("an origin for each row"))
        };
        let parts: Vec<(usize, &[Origin])> = numbers.iter().map(part).collect();

        // One column at a time, so that little memory is held twice.
        for at in 0..archetypes[archetype].columns {
            let gather = |&(number, part): &(usize, &[Origin])| {
                let column =
                    Column::new(blocks[number].columns[at].element(), blocks[number].capacity);
                for (row, &(block, from)) in part.iter().enumerate() {
                    let from = blocks[block as usize].columns[at].address(from as usize);
                    // SAFETY: each value is copied once, and the old columns free only their memory.
                    unsafe { copy_values(column.size(), [(from, column.address(row))]) };
                }
                column
            };
            let sorted: Vec<_> = parts.par_iter().map(gather).collect();
            numbers
                .iter()
                .zip(sorted)
                .for_each(|(&number, column)| blocks[number].columns[at] = column);
        }

        let gather = |&(number, part): &(usize, &[Origin])| {
            let mut entities = Vec::with_capacity(blocks[number].capacity);
            entities.extend(
                part.iter().map(|&(block, row)| blocks[block as usize].entities[row as usize]),
            );
            entities
        };
        for (&block, sorted) in numbers.iter().zip(parts.par_iter().map(gather).collect::<Vec<_>>())
        {
            sorted
                .iter()
                .enumerate()
                .for_each(|(row, &entity)| ids.relocate(entity, Location { block, row }));
            let Block { entities, reshaped, .. } = &mut blocks[block];
            (*entities, *reshaped) = (sorted, now);
        }
    }
}
