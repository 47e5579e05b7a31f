//! Puts an archetype's rows in the order of a key.
#![expect(unsafe_code, reason = "copies each value to its new row")]

use std::mem::MaybeUninit;
use std::slice;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use smallvec::SmallVec;
use throng_tasks::for_each_task;

use super::radix::Radix;
use super::{Block, Location, Store};
use crate::Entity;
use crate::fragment::FragmentId;

/// A byte of any value, which may be padding or part of a pointer.
type Byte = MaybeUninit<u8>;

/// The memory that sorts reuse, as fresh pages would cost as much as the sort.
#[derive(Default)]
pub(super) struct Sorter {
    radix: Radix,
    /// Its spare capacity holds one column of a whole archetype.
    copy: Vec<u8>,
}

impl Store {
    /// Sorts every archetype that has `fragment`, whose type is `T`. Ties keep their order.
    pub fn sort_rows<T: Sync + 'static>(
        &mut self,
        fragment: FragmentId,
        key: &(impl Fn(&T) -> u32 + Sync),
    ) {
        let now = self.now();
        self.shape += 1;
        let Self { archetypes, blocks, ids, sorter: Sorter { radix, copy }, .. } = self;
        for archetype in archetypes.iteration_order().iter().map(|&number| &archetypes[number]) {
            let numbers = &archetype.blocks;
            let Some(column) = archetype.column(fragment).filter(|_| !numbers.is_empty()) else {
                continue;
            };
            // SAFETY: the column holds a value in each row, and the store is borrowed exclusively.
            let values = |block: &Block| unsafe {
                slice::from_raw_parts(block.columns[column].first::<T>().as_ptr(), block.len())
            };
            let values: SmallVec<[&[T]; 2]> =
                numbers.iter().map(|&number| values(&blocks[number])).collect();
            // All the caller's code runs before anything has moved.
            let origins = radix.order(&values, key);

            let entities = numbers.iter().map(|&number| {
                let Block { entities, reshaped, .. } = &mut blocks[number];
                *reshaped = now;
                // SAFETY: each block comes up once, and `permute` leaves an id in each place.
                unsafe { bytes(entities.as_mut_ptr().cast(), size_of_val(&entities[..])) }
            });
            permute(entities.collect(), size_of::<Entity>(), origins, copy);

            let mut relocate = || {
                for &block in numbers {
                    let rows = blocks[block].entities.iter().enumerate();
                    rows.for_each(|(row, &entity)| ids.relocate(entity, Location { block, row }));
                }
            };
            // One column at a time, so that little memory is held twice.
            let mut move_values = || {
                for at in 0..archetype.columns {
                    let size = blocks[numbers[0]].columns[at].size();
                    if size == 0 {
                        continue;
                    }
                    // SAFETY: each block comes up once, `relocate` reads no column, and `origins`
                    // names each row once, so each value ends with one owner.
                    let values = |block: &Block| unsafe {
                        bytes(block.columns[at].address(0), block.len() * size)
                    };
                    let slices = numbers.iter().map(|&number| values(&blocks[number]));
                    permute(slices.collect(), size, origins, copy);
                }
            };
            let tasks: [&mut (dyn FnMut() + Send); 2] = [&mut relocate, &mut move_values];
            run_all(origins.len(), tasks, |task| task());
        }
    }
}

/// Runs the tasks of a sort of this many rows. To hand a few to other threads would take longer than they do.
fn run_all<T: Send>(rows: usize, tasks: impl IntoIterator<Item = T>, run: impl Fn(T) + Sync) {
    if rows <= 4096 { tasks.into_iter().for_each(run) } else { for_each_task(tasks, run) }
}

/// # Safety
/// Nothing else uses these bytes while the slice lives, and they then hold valid values again.
unsafe fn bytes<'a>(first: *mut u8, len: usize) -> &'a mut [Byte] {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts_mut(first.cast(), len) }
}

/// With the slices taken as one list, value `n` becomes what value `origins[n]` was.
fn permute(
    slices: SmallVec<[&mut [Byte]; 2]>,
    size: usize,
    mut origins: &[AtomicU32],
    copy: &mut Vec<u8>,
) {
    copy.reserve_exact(origins.len() * size);
    let copy = &mut copy.spare_capacity_mut()[..origins.len() * size];
    let mut rest = &mut *copy;
    let copies = slices.iter().filter_map(|slice| rest.split_off_mut(..slice.len()));
    let rows = origins.len();
    run_all(rows, copies.zip(&slices), |(copy, slice)| copy.copy_from_slice(slice));

    let origins: SmallVec<[_; 2]> =
        slices.iter().filter_map(|slice| origins.split_off(..slice.len() / size)).collect();
    // Naming the common sizes turns a call into a move or two.
    run_all(rows, slices.into_iter().zip(origins), |(slice, origins)| match size {
        1 => gather::<1>(copy, origins, slice),
        2 => gather::<2>(copy, origins, slice),
        4 => gather::<4>(copy, origins, slice),
        8 => gather::<8>(copy, origins, slice),
        12 => gather::<12>(copy, origins, slice),
        16 => gather::<16>(copy, origins, slice),
        24 => gather::<24>(copy, origins, slice),
        _ => slice.chunks_exact_mut(size).zip(origins).for_each(|(value, origin)| {
            value.copy_from_slice(&copy[origin.load(Relaxed) as usize * size..][..size]);
        }),
    });
}

fn gather<const SIZE: usize>(from: &[Byte], origins: &[AtomicU32], to: &mut [Byte]) {
    let (from, to) = (from.as_chunks::<SIZE>().0, to.as_chunks_mut::<SIZE>().0);
    to.iter_mut().zip(origins).for_each(|(value, at)| *value = from[at.load(Relaxed) as usize]);
}
