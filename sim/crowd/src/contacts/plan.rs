//! Lists the windows of candidates that the SIMD kernel loads for each batch. They are the same in every iteration.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::Grid;
use crate::grid::{COLUMNS_IN_CELL, Key};
use crate::lanes::native_lanes;

/// The steps of each batch of balls in a band. A *step* is the first rank of a window: lane `n` tests that rank
/// plus `n`. A batch's steps ascend, and skip its own first rank.
#[derive(Debug, Default)]
pub(super) struct Plan {
    /// Relative to each batch's first rank. Entries after the last batch's are stale, and are never read.
    steps: Vec<i16>,
    /// By batch: how many steps it has, or [`IRREGULAR`].
    counts: Vec<u16>,
}

const IRREGULAR: u16 = u16::MAX;
/// Steps are written this many at a time, and the excess is overwritten later.
const WRITE_WIDTH: usize = 16;
/// The most ranks between a batch and a step.
const MAX_DISTANCE: usize = i16::MAX as usize;
const REACH: i32 = COLUMNS_IN_CELL as i32;

impl Plan {
    /// Plans the batches of some ranks. A batch with more than `max_candidates` steps in a row is irregular.
    #[inline(always)]
    pub fn make<S: Simd>(
        &mut self,
        simd: S,
        grid: &Grid,
        ranks: Range<usize>,
        max_candidates: usize,
    ) {
        let (max_candidates, mut end) = (max_candidates.min(usize::from(IRREGULAR) / 4), 0);
        self.counts.clear();
        let mut cursors = [[0; 2]; 3];
        for first in ranks.clone().step_by(native_lanes::<S>()) {
            let batch = first..ranks.end.min(first + native_lanes::<S>());
            let below = window(simd, grid, batch.clone(), -1, &mut cursors[0]);
            let own = window(simd, grid, batch.clone(), 0, &mut cursors[1]);
            let above = window(simd, grid, batch, 1, &mut cursors[2]);
            let (Some(below), Some(own), Some(above)) = (below, own, above) else {
                self.counts.push(IRREGULAR);
                continue;
            };
            let is_far = (first - below.start.min(first)).max(above.end.saturating_sub(first))
                > MAX_DISTANCE;
            if is_far || below.len().max(own.len()).max(above.len()) > max_candidates {
                self.counts.push(IRREGULAR);
                continue;
            }
            // Where rows are short, windows overlap. No step may be taken twice.
            let runs = [
                below.start..below.end.min(own.start),
                own.start..first,
                first + 1..own.end,
                above.start.max(own.end)..above.end,
            ];
            let start = end;
            end = self.add(start, first, runs);
            self.counts.push((end - start) as u16);
        }
    }

    /// The steps of each batch; `None` for a batch that is left to the scalar path.
    #[inline(always)]
    pub fn batches(&self) -> impl Iterator<Item = Option<&[i16]>> {
        let mut steps = &self.steps[..];
        self.counts.iter().map(move |&count| {
            (count != IRREGULAR)
                .then(|| steps.split_off(..usize::from(count)).expect("`make` wrote the steps"))
        })
    }

    /// Writes the steps of the batch at the rank `first`, from `end` on. Returns the new end.
    #[inline(always)]
    fn add(&mut self, mut end: usize, first: usize, runs: [Range<usize>; 4]) -> usize {
        let needed = end + runs.iter().map(Range::len).sum::<usize>() + WRITE_WIDTH;
        if self.steps.len() < needed {
            self.steps.reserve_exact(needed + needed / 8 + 32 * WRITE_WIDTH - self.steps.len());
            self.steps.resize(self.steps.capacity(), 0);
        }
        for run in runs {
            let (start, count) = (run.start.wrapping_sub(first) as i16, run.len());
            write_steps(&mut self.steps[end..][..WRITE_WIDTH], start);
            if count > WRITE_WIDTH {
                write_many_steps(&mut self.steps[end..][..count], start);
            }
            end += count;
        }
        end
    }
}

#[inline(always)]
fn write_steps(steps: &mut [i16], first: i16) {
    for (ahead, step) in steps.iter_mut().enumerate() {
        *step = first.wrapping_add(ahead as i16);
    }
}

#[cold]
#[inline(never)]
fn write_many_steps(steps: &mut [i16], first: i16) {
    write_steps(steps, first);
}

/// The steps at which any ball of a batch meets a candidate in the row that is `rows` from its own; `None` if they
/// could start before rank 0. The two cursors are at the first and past the last candidates of an earlier batch.
#[inline(always)]
fn window<S: Simd>(
    simd: S,
    grid: &Grid,
    batch: Range<usize>,
    rows: isize,
    [start, end]: &mut [usize; 2],
) -> Option<Range<usize>> {
    let lanes = native_lanes::<S>();
    let slack = lanes - 1;
    let start = advance(simd, grid, start, grid.key(batch.start), rows, -REACH);
    let end = advance(simd, grid, end, grid.key(batch.end - 1), rows, REACH + 1);
    if end <= start {
        return Some(batch.start..batch.start);
    }
    // Each lane's candidates lie in `start..end`, but a lane reaches them up to `slack` steps sooner.
    let (earliest, keys) = (start.checked_sub(slack)?, &grid.points.keys);
    let before = &keys[earliest..][..slack + lanes];
    let after = &keys[end - slack..][..slack + lanes];
    let middle =
        S::i32s::from_slice(simd, &keys[batch.start..][..lanes]) + rows as i32 * Key::new(1, 0).0;
    let (mut sooner, mut later) = (S::i32s::splat(simd, 0), S::i32s::splat(simd, 0));
    for step in 0..slack {
        // A true lane is -1.
        sooner -= S::i32s::from_slice(simd, &before[step..][..lanes])
            .simd_gt(middle - (REACH + 1))
            .to_vector();
        later -= S::i32s::from_slice(simd, &after[step..][..lanes])
            .simd_lt(middle + (REACH + 1))
            .to_vector();
    }
    Some(start - sooner.reduce_max() as usize..end - slack + later.reduce_max() as usize)
}

/// [`Grid::first_from`], for a rank that is not before `cursor`, which it moves there. The rank is mostly among the next
/// few keys, which the kernel is about to read in any case. The grid's tables would each be a cache miss.
#[inline(always)]
fn advance<S: Simd>(
    simd: S,
    grid: &Grid,
    cursor: &mut usize,
    key: Key,
    rows: isize,
    columns: i32,
) -> usize {
    let wanted = key.0 + rows as i32 * Key::new(1, 0).0 + columns;
    let (next, mut before) = (&grid.points.keys[*cursor..][..2 * native_lanes::<S>()], 0);
    for keys in next.chunks_exact(native_lanes::<S>()) {
        before +=
            S::i32s::from_slice(simd, keys).simd_lt(wanted).to_bitmask().count_ones() as usize;
    }
    *cursor =
        if before < next.len() { *cursor + before } else { grid.first_from(key, rows, columns) };
    *cursor
}
