//! The sort: parts of the input by row, and then each row by column. Both steps are parallel.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use throng_math::Vec2;
use throng_tasks::par_tasks;

use super::row::{Item, accumulate};
use super::{Grid, Key, Points, span, split, split_by_band};

/// The points are first sorted by row in at most this many independent parts.
const MAX_PARTS: usize = 16;
/// A task with fewer points than this costs more to hand over than to do.
const MIN_TASK: usize = 2048;

/// How many of so many points are in each part.
pub(crate) fn part_size(count: usize) -> usize {
    count.div_ceil(MAX_PARTS).max(MIN_TASK)
}

/// A run of the caller's points, sorted by row.
#[derive(Clone, Debug, Default)]
pub(super) struct Part {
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
        self.build_from(points, |_, indices| indices, |&point| (point, 0));
    }

    /// Replaces the points by some of `all`, whose indices they keep. `choose` picks from each part, given
    /// its number and its indices. `describe` gives a position and a label.
    pub(crate) fn build_from<T: Sync, I: Iterator<Item = usize> + Clone>(
        &mut self,
        all: &[T],
        choose: impl Fn(usize, Range<usize>) -> I + Sync,
        describe: impl Fn(&T) -> (Vec2, u32) + Sync,
    ) {
        assert!(i32::try_from(all.len()).is_ok(), "too many points");
        let (layout, size) = (self.layout, part_size(all.len()));
        self.parts.resize_with(all.len().div_ceil(size), Part::default);
        par_tasks(&mut self.parts).enumerate().for_each(|(number, part)| {
            let item = |index: usize| Item {
                key: layout.key(describe(&all[index]).0),
                index: index as u32,
            };
            let chosen = choose(number, number * size..all.len().min((number + 1) * size));
            let row = |index: usize| layout.row(describe(&all[index]).0.y) as usize;
            part.fill(layout.rows(), chosen.clone().map(row), chosen.map(item));
        });
        self.measure_rows();
        self.ranks.resize_with(all.len(), AtomicU32::default);
        self.fill_rows(|index| describe(&all[index]));
    }

    /// Gives each row its ranks, and groups the rows into bands.
    fn measure_rows(&mut self) {
        self.bands.clear();
        let (mut band_start, mut band_rank, mut rank, last) = (0, 0, 0, self.rows.len() - 1);
        for (number, row) in self.rows.iter_mut().enumerate() {
            let end = self.parts.iter().map(|part| part.starts[number + 1] as usize).sum();
            row.ranks = std::mem::replace(&mut rank, end)..end;
            if end - band_rank >= MIN_TASK || number == last {
                self.bands.push(band_start..number + 1);
                (band_start, band_rank) = (number + 1, end);
            }
        }
    }

    fn fill_rows(&mut self, describe: impl Fn(usize) -> (Vec2, u32) + Sync) {
        let Self {
            rows, bands, points: Points { x, y, keys, indices, labels }, ranks, parts, ..
        } = self;
        let (shape, ranks) = ((&rows[..], &bands[..]), &ranks[..]);
        let [x, y] = [x, y].map(|axis| split_by_band(shape, axis, f32::NAN));
        let [indices, labels] = [indices, labels].map(|words| split_by_band(shape, words, 0));
        let keys = split_by_band(shape, keys, Key::NOWHERE.0);
        let rows = split(rows, bands.iter().map(Range::len));
        let tasks = par_tasks((&bands[..], rows, x, y, keys, indices, labels));
        tasks.for_each(|(band, rows, x, y, keys, indices, labels)| {
            let first = span(rows, &(0..band.len())).start;
            for (number, row) in band.clone().zip(rows) {
                let (start, own) =
                    (row.ranks.start, row.ranks.start - first..row.ranks.end - first);
                let parts = if own.is_empty() { &[] } else { &parts[..] };
                let (keys, indices) = (&mut keys[own.clone()], &mut indices[own]);
                row.fill(parts.iter().flat_map(|part| part.row(number)), |at, item| {
                    (keys[at], indices[at]) = (item.key.0, item.index);
                    ranks[item.index as usize].store((start + at) as u32, Relaxed);
                });
            }
            for (((&index, x), y), label) in indices.iter().zip(x).zip(y).zip(labels) {
                (Vec2 { x: *x, y: *y }, *label) = describe(index as usize);
            }
        });
    }
}

impl Part {
    /// `rows` has the row of each item.
    #[inline]
    fn fill(
        &mut self,
        count: usize,
        rows: impl Iterator<Item = usize>,
        items: impl Iterator<Item = Item>,
    ) {
        // Counts go two places on, so that moving each cursor along leaves the starts behind.
        self.starts.clear();
        self.starts.resize(count + 2, 0);
        let starts = &mut self.starts[..];
        rows.for_each(|row| starts[row + 2] += 1);
        accumulate(starts);
        self.items.resize(starts[count + 1] as usize, Item::default());
        let sorted = &mut self.items[..];
        items.for_each(|item| {
            let cursor = &mut starts[item.key.row() + 1];
            sorted[std::mem::replace(cursor, *cursor + 1) as usize] = item;
        });
    }

    #[inline]
    fn row(&self, number: usize) -> &[Item] {
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}
