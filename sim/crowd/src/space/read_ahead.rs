//! Brings memory into the cache before searches need it.
//!
//! A search reads a little of many arrays, each place known only from the last, so it waits out every
//! miss in full. The same memory read in order costs a fraction of that.

use std::hint::black_box;
use std::ops::Range;

use super::Space;

const CACHE_LINE: usize = 64;

impl Space {
    /// Speeds up a walk that searches round each body in turn, within about so many `cells`, when the
    /// bodies are nearly in the order of [`sort_key`](Self::sort_key). Call it with each run of indices,
    /// before its searches. It changes no result.
    ///
    /// `own` is an array of the caller's, by index, that it reads for the bodies that are found.
    pub fn read_ahead<T: Copy>(&self, indices: Range<usize>, cells: usize, own: &[T]) {
        let middle = indices.start + indices.len() / 2;
        let Some(tier) = self.labels.get(middle).and_then(|label| self.tier_of(label.gait()))
        else {
            return;
        };
        let (grid, rivals) = (&self.tiers[tier].grid, &self.tiers[tier].rivals);
        let rank = grid.rank(middle);
        let lead = cells * grid.rows()[grid.key(rank).row()].ranks.len();
        let ahead = |middle: usize, end: usize| {
            let start = (middle + lead).saturating_sub(indices.len() / 2).min(end);
            start..end.min(start + indices.len())
        };
        touch(&own[ahead(middle, own.len())]);
        let (ranks, points) = (ahead(rank, grid.len()), &grid.points);
        [&points.x, &points.y, &rivals.radii]
            .into_iter()
            .for_each(|all| touch(&all[ranks.clone()]));
        [&points.labels, &points.indices, &rivals.ends]
            .into_iter()
            .for_each(|all| touch(&all[ranks.clone()]));
        touch(&points.keys[ranks.clone()]);
        let [first, end] =
            [ranks.start, ranks.end].map(|rank| grid.key(rank).row().min(grid.rows().len()));
        grid.rows()[first..end].iter().for_each(|row| touch(row.table()));
    }
}

#[inline]
fn touch<T: Copy>(values: &[T]) {
    for value in values.iter().step_by((CACHE_LINE / size_of::<T>().max(1)).max(1)) {
        black_box(*value);
    }
}
