//! Software prefetch for searches.
//!
//! A search reads a little of many arrays, and each address depends on the last read, so it waits for every cache miss
//! in full. Reading the same memory in order beforehand costs a fraction of that.

use std::hint::black_box;
use std::ops::Range;

use super::Space;

const CACHE_LINE: usize = 64;

impl Space {
    /// Speeds up a loop that searches within about `cells` cells of each body in turn, if the bodies are nearly in the
    /// order of [`sort_key`](Self::sort_key). Call it for each run of indices, before its searches. It changes no
    /// result.
    ///
    /// `own` is an array by index that the caller will read for the bodies that it finds.
    pub fn read_ahead<T: Copy>(&self, indices: Range<usize>, cells: usize, own: &[T]) {
        let middle = indices.start + indices.len() / 2;
        let Some(tier) = self.labels.get(middle).and_then(|label| self.tier_of(label.gait()))
        else {
            return;
        };
        let (grid, sides) = (&self.tiers[tier].grid, &self.tiers[tier].sides);
        let rank = self.ranks.of(middle);
        let lead = cells * grid.rows[grid.key(rank).row()].ranks.len();
        let ahead = |middle: usize, end: usize| {
            let start = (middle + lead).saturating_sub(indices.len() / 2).min(end);
            start..end.min(start + indices.len())
        };
        prefetch(&own[ahead(middle, own.len())]);
        let (ranks, points) = (ahead(rank, grid.len()), &grid.points);
        for floats in [&points.x, &points.y, &sides.radii] {
            prefetch(&floats[ranks.clone()]);
        }
        for words in [&points.labels, &points.indices, &sides.run_ends] {
            prefetch(&words[ranks.clone()]);
        }
        prefetch(&points.keys[ranks.clone()]);
        let [first, end] =
            [ranks.start, ranks.end].map(|rank| grid.key(rank).row().min(grid.rows.len()));
        grid.rows[first..end].iter().for_each(|row| prefetch(row.table()));
    }
}

#[inline]
fn prefetch<T: Copy>(values: &[T]) {
    for value in values.iter().step_by((CACHE_LINE / size_of::<T>().max(1)).max(1)) {
        black_box(*value);
    }
}
