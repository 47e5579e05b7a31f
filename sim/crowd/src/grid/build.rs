//! Builds a grid with two stable counting sorts, both parallel: chunks of the input by row, then each row by column.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use throng_math::Vec2;
use throng_tasks::{Scratch, for_each_task};

use super::row::{Item, prefix_sum};
use super::{Grid, Key, Points, Ranks, ranks_of, resize_padded};
use crate::take;

/// The input is cut into at most this many chunks.
const MAX_CHUNKS: usize = 16;
/// A task with fewer points than this costs more to schedule than to run.
const MIN_TASK: usize = 2048;

/// The length of each chunk of an input of `count` points.
pub(crate) fn chunk_size(count: usize) -> usize {
    count.div_ceil(MAX_CHUNKS).max(MIN_TASK)
}

/// Given the indices of a band's points, writes their `x`, `y` and labels.
type Gather<'a> = dyn Fn(&[u32], [&mut [f32]; 2], &mut [u32]) + Sync + 'a;

/// A run of the caller's points, sorted by row.
#[derive(Clone, Debug, Default)]
pub(super) struct InputChunk {
    items: Vec<Item>,
    /// Where each row starts in `items`, and then the end.
    starts: Vec<u32>,
}

impl Grid {
    /// Replaces the points.
    ///
    /// # Panics
    /// If there are 2³¹ or more.
    pub fn build(&mut self, points: &[Vec2]) {
        let mut ranks = std::mem::take(&mut self.ranks);
        ranks.resize(points.len());
        self.build_from(points, &ranks, |_, indices| indices, |&point| (point, 0));
        self.ranks = ranks;
    }

    /// Replaces the points by a subset of `all`, which keep their indices. `choose` gets a chunk's number and indices,
    /// and returns those to include, in ascending order. `describe` gives a position and a label.
    pub(crate) fn build_from<T: Sync, I: ExactSizeIterator<Item = usize> + Clone>(
        &mut self,
        all: &[T],
        ranks: &Ranks,
        choose: impl Fn(usize, Range<usize>) -> I + Sync,
        describe: impl Fn(&T) -> (Vec2, u32) + Sync,
    ) {
        let (layout, size) = (self.layout, chunk_size(all.len()));
        self.chunks.resize_with(all.len().div_ceil(size), InputChunk::default);
        for_each_task(self.chunks.iter_mut().enumerate(), |(number, chunk)| {
            let chosen = choose(number, number * size..all.len().min((number + 1) * size));
            let scratch = Scratch::new();
            let points = scratch.slice(chosen.clone().map(|index| describe(&all[index]).0));
            // With no look-up in it, this loop is vectorised.
            let keys = scratch.filled(points.len(), Key::default());
            keys.iter_mut().zip(points).for_each(|(key, point)| *key = layout.key(*point));
            chunk.fill(layout.rows(), keys, chosen);
        });
        self.assign_ranks();
        self.fill_rows(ranks, &|indices, [x, y], labels| {
            for (((&index, x), y), label) in indices.iter().zip(x).zip(y).zip(labels) {
                (Vec2 { x: *x, y: *y }, *label) = describe(&all[index as usize]);
            }
        });
    }

    /// Gives each row its ranks, and groups the rows into bands.
    fn assign_ranks(&mut self) {
        self.bands.clear();
        let (mut band_start, mut band_rank, mut rank, last) = (0, 0, 0, self.rows.len() - 1);
        for (number, row) in self.rows.iter_mut().enumerate() {
            let end = self.chunks.iter().map(|chunk| chunk.starts[number + 1] as usize).sum();
            row.ranks = std::mem::replace(&mut rank, end)..end;
            if end - band_rank >= MIN_TASK || number == last {
                self.bands.push(band_start..number + 1);
                (band_start, band_rank) = (number + 1, end);
            }
        }
    }

    fn fill_rows(&mut self, ranks: &Ranks, gather: &Gather<'_>) {
        let (count, Points { x, y, keys, indices, labels }) = (self.len(), &mut self.points);
        let mut axes = [x, y].map(|axis| resize_padded(axis, count, f32::NAN));
        let mut words = [indices, labels].map(|words| resize_padded(words, count, 0));
        let mut keys = resize_padded(keys, count, Key::NOWHERE.0);
        let (mut rows, ranks, chunks) = (&mut self.rows[..], &ranks.0[..], &self.chunks[..]);
        let tasks = self.bands.iter().map(|band| {
            let rows = take(&mut rows, band.len());
            let count = ranks_of(rows).len();
            let axes = axes.each_mut().map(|axis| take(axis, count));
            let words = words.each_mut().map(|words| take(words, count));
            (band, rows, take(&mut keys, count), axes, words)
        });
        for_each_task(tasks, |(band, rows, keys, axes, [indices, labels])| {
            let first = rows[0].ranks.start;
            let scratch = Scratch::new();
            let mut items = scratch.vec();
            for (number, row) in band.clone().zip(rows) {
                let start = row.ranks.start;
                let own = row.ranks.start - first..row.ranks.end - first;
                items.clear();
                for chunk in if own.is_empty() { &[] } else { chunks } {
                    items.extend_from_slice_copy(chunk.row(number));
                }
                let (keys, indices) = (&mut keys[own.clone()], &mut indices[own]);
                row.fill(&items, |at, item| {
                    (keys[at], indices[at]) = (item.key.0, item.index);
                    ranks[item.index as usize].store((start + at) as u32, Relaxed);
                });
            }
            gather(indices, axes, labels);
        });
    }
}

impl InputChunk {
    #[inline]
    fn fill(&mut self, rows: usize, keys: &[Key], indices: impl Iterator<Item = usize>) {
        // Each count is stored two slots ahead. Slot `row + 1` is then the row's cursor, and ends as the next row's
        // start.
        self.starts.clear();
        self.starts.resize(rows + 2, 0);
        let starts = &mut self.starts[..];
        keys.iter().for_each(|key| starts[key.row() + 2] += 1);
        prefix_sum(starts);
        self.items.resize(keys.len(), Item::default());
        let sorted = &mut self.items[..];
        keys.iter().zip(indices).for_each(|(&key, index)| {
            let cursor = &mut starts[key.row() + 1];
            sorted[std::mem::replace(cursor, *cursor + 1) as usize] =
                Item { key, index: index as u32 };
        });
    }

    #[inline]
    fn row(&self, number: usize) -> &[Item] {
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}
