//! Which candidates the SIMD kernel shows to each batch of balls. It is the same in every iteration.

use std::ops::Range;

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use crate::Grid;
use crate::grid::{COLUMNS_IN_CELL, Key};
use crate::lanes::LANES;

/// The steps of each batch in a band. A step is the rank that lane 0 is shown, and each other lane is
/// shown the one that many places on. A batch's steps rise, and leave out its own first rank.
#[derive(Debug, Default)]
pub(super) struct Plan {
    /// Each is counted from its batch's first rank. Those past the last batch's are left from earlier
    /// ticks, and are never read.
    steps: Vec<i16>,
    /// By batch: how many steps it has, or [`IRREGULAR`].
    counts: Vec<u16>,
}

const IRREGULAR: u16 = u16::MAX;
/// Steps are written this many at a time, and those too many are written over.
const STRIDE: usize = 16;
/// The most ranks between a batch and a step.
const FARTHEST: usize = i16::MAX as usize;
const REACH: i32 = COLUMNS_IN_CELL as i32;

impl Plan {
    /// Plans the batches of some ranks. One that would see more than a `pile` in a row is irregular.
    #[inline(always)]
    pub fn make<S: Simd>(&mut self, simd: S, grid: &Grid, ranks: Range<usize>, pile: usize) {
        let (pile, mut end) = (pile.min(usize::from(IRREGULAR) / 4), 0);
        self.counts.clear();
        for first in ranks.clone().step_by(LANES) {
            let batch = first..ranks.end.min(first + LANES);
            let below = window(simd, grid, batch.clone(), -1);
            let own = window(simd, grid, batch.clone(), 0);
            let above = window(simd, grid, batch, 1);
            let (Some(below), Some(own), Some(above)) = (below, own, above) else {
                self.counts.push(IRREGULAR);
                continue;
            };
            let is_far =
                (first - below.start.min(first)).max(above.end.saturating_sub(first)) > FARTHEST;
            if is_far || below.len().max(own.len()).max(above.len()) > pile {
                self.counts.push(IRREGULAR);
                continue;
            }
            // Where rows are short, windows overlap. No step may be taken twice.
            let start = end;
            self.add(&mut end, first, below.start..below.end.min(own.start));
            self.add(&mut end, first, own.start..first);
            self.add(&mut end, first, first + 1..own.end);
            self.add(&mut end, first, above.start.max(own.end)..above.end);
            self.counts.push((end - start) as u16);
        }
    }

    /// The steps of each batch; `None` for one that is left to the scalar path.
    #[inline(always)]
    pub fn batches(&self) -> impl Iterator<Item = Option<&[i16]>> {
        let mut steps = &self.steps[..];
        self.counts.iter().map(move |&count| {
            (count != IRREGULAR)
                .then(|| steps.split_off(..usize::from(count)).expect("`make` wrote the steps"))
        })
    }

    #[inline(always)]
    fn add(&mut self, end: &mut usize, first: usize, steps: Range<usize>) {
        let count = steps.len();
        if self.steps.len() < *end + count + STRIDE {
            let length = *end + count + 32 * STRIDE;
            self.steps.reserve_exact(length - self.steps.len());
            self.steps.resize(length, 0);
        }
        let mut done = 0;
        loop {
            for (step, ahead) in self.steps[*end + done..][..STRIDE].iter_mut().zip(0..) {
                *step = ((steps.start + done).wrapping_sub(first) as i16).wrapping_add(ahead);
            }
            done += STRIDE;
            if done >= count {
                break;
            }
        }
        *end += count;
    }
}

/// The steps at which any ball of a batch is shown a candidate so many rows away; `None` if those
/// could start before the first rank.
#[inline(always)]
fn window<S: Simd>(simd: S, grid: &Grid, batch: Range<usize>, rows: isize) -> Option<Range<usize>> {
    const SLACK: usize = LANES - 1;
    let start = grid.first_from(grid.key(batch.start), rows, -REACH);
    let end = grid.first_from(grid.key(batch.end - 1), rows, REACH + 1);
    if end <= start {
        return Some(batch.start..batch.start);
    }
    // The candidates of each lane lie between those two, but it is shown them up to `SLACK` steps sooner.
    let (earliest, keys) = (start.checked_sub(SLACK)?, &grid.points.keys);
    let (before, after) =
        (&keys[earliest..][..SLACK + LANES], &keys[end - SLACK..][..SLACK + LANES]);
    let middle =
        i32x8::from_slice(simd, &keys[batch.start..][..LANES]) + rows as i32 * Key::new(1, 0).0;
    let (mut sooner, mut later) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
    for step in 0..SLACK {
        // A true lane is -1.
        sooner -= i32x8::from_slice(simd, &before[step..][..LANES])
            .simd_gt(middle - (REACH + 1))
            .to_vector();
        later -= i32x8::from_slice(simd, &after[step..][..LANES])
            .simd_lt(middle + (REACH + 1))
            .to_vector();
    }
    Some(start - sooner.reduce_max() as usize..end - SLACK + later.reduce_max() as usize)
}
