//! Sorts points into square cells, row by row.
//!
//! The order is by row, then column, then index, so cells that are side by side hold one run of
//! ranks. Each row keeps a table for only the columns that it uses, so empty ground costs nothing.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use throng_math::{Vec2, max, min};

/// The most cells along a side. On larger ground the cells grow.
const MAX_SIDE: f32 = 4096.0;
/// The points are first sorted by row in at most this many independent parts.
const MAX_PARTS: usize = 16;
/// A task with fewer points than this costs more to hand over than to do.
pub(crate) const MIN_TASK: usize = 2048;

/// A spatial index of points, built again whenever they have moved.
#[derive(Debug)]
pub struct Grid {
    layout: Layout,
    rows: Vec<Row>,
    /// Runs of rows with about [`MIN_TASK`] points each: the units of parallel work.
    bands: Vec<Range<usize>>,
    /// By rank.
    entries: Vec<Entry>,
    /// By index. Atomic only so that threads can each write their own.
    ranks: Vec<AtomicU32>,
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    cell: f32,
    per_metre: f32,
    last_column: u32,
    last_row: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub position: Vec2,
    pub index: u32,
    pub column: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub ranks: Range<usize>,
    first_column: u32,
    /// The first rank of each column from `first_column`, and then the end. Empty if the row is.
    starts: Vec<u32>,
}

/// A run of the caller's points, sorted by row.
#[derive(Clone, Debug, Default)]
struct Part {
    entries: Vec<Entry>,
    /// Where each row starts in `entries`, and then the end.
    starts: Vec<u32>,
}

impl Grid {
    /// The side of a cell.
    pub(crate) fn cell_side(&self) -> f32 {
        self.layout.cell
    }

    /// An empty grid from the origin to `extent`. Points outside count as in the nearest cell.
    ///
    /// # Panics
    /// Unless `cell` and both sides of `extent` are positive and finite.
    pub fn new(extent: Vec2, cell: f32) -> Self {
        let valid = [extent.x, extent.y, cell].iter().all(|&size| size > 0.0 && size.is_finite());
        assert!(valid, "a grid of {extent} with cells of {cell}");
        let cell = max(cell, max(extent.x, extent.y) / MAX_SIDE);
        let (last_column, last_row) = ((extent.x / cell) as u32, (extent.y / cell) as u32);
        Self {
            layout: Layout { cell, per_metre: 1.0 / cell, last_column, last_row },
            rows: vec![Row::default(); last_row as usize + 1],
            bands: Vec::new(),
            entries: Vec::new(),
            ranks: Vec::new(),
            parts: Vec::new(),
        }
    }

    /// The side of a cell: as asked for, or more if the grid would pass 4096 cells a side.
    pub fn cell_size(&self) -> f32 {
        self.layout.cell
    }

    /// How many points it holds.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// A function that numbers positions in the grid's order. Data sorted by it builds faster.
    pub fn sort_key(&self) -> impl Fn(Vec2) -> u32 + Copy + Send + Sync + use<> {
        let layout = self.layout;
        move |position| layout.row(position.y) << 16 | layout.column(position.x)
    }

    /// Replaces the points.
    ///
    /// # Panics
    /// If there are 2³¹ or more.
    pub fn build(&mut self, points: &[Vec2]) {
        self.build_from(points, |&point| Some(point));
    }

    /// Replaces the points by those that `place` finds among some items, whose indices they keep.
    pub(crate) fn build_from<T: Sync>(
        &mut self,
        points: &[T],
        place: impl Fn(&T) -> Option<Vec2> + Sync,
    ) {
        assert!(i32::try_from(points.len()).is_ok(), "too many points");
        let (layout, part_size) = (self.layout, points.len().div_ceil(MAX_PARTS).max(MIN_TASK));
        self.parts.resize_with(points.len().div_ceil(part_size), Part::default);
        (self.parts.par_iter_mut().zip(points.par_chunks(part_size)).enumerate()).for_each(
            |(number, (part, points))| {
                part.fill(layout, points.iter().map(&place), number * part_size)
            },
        );

        self.measure_rows();
        self.entries.resize(self.rows[self.rows.len() - 1].ranks.end, Entry::default());
        self.ranks.resize_with(points.len(), AtomicU32::default);
        let entries =
            split(&mut self.entries, self.bands.iter().map(|band| span(&self.rows, band).len()));
        let rows = split(&mut self.rows, self.bands.iter().map(Range::len));
        (&self.bands, rows, entries).into_par_iter().for_each(|(band, rows, mut entries)| {
            for (number, row) in band.clone().zip(rows) {
                let entries =
                    entries.split_off_mut(..row.ranks.len()).expect("rows fill their band");
                row.fill(self.parts.iter().map(|part| part.row(number)), entries, &self.ranks);
            }
        });
    }

    /// Calls `visit` with the index of every point within `radius` of `centre`, in rank order.
    pub fn within(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        for ranks in self.runs_in(centre - radius, centre + radius) {
            for entry in &self.entries[ranks] {
                if entry.position.distance_squared(centre) <= radius * radius {
                    visit(entry.index as usize);
                }
            }
        }
    }

    /// The ranks in the cells that a box touches, one run for each row.
    #[inline]
    pub(crate) fn runs_in(
        &self,
        low: Vec2,
        high: Vec2,
    ) -> impl Iterator<Item = Range<usize>> + Clone {
        let (first, last) = (self.layout.column(low.x), self.layout.column(high.x));
        let rows = self.rows.get(self.row_at(low.y)..self.row_at(high.y) + 1).unwrap_or_default();
        rows.iter().map(move |row| row.ranks_in(first..=last))
    }

    /// The ranks in the cell at a point.
    #[inline]
    pub(crate) fn ranks_at(&self, point: Vec2) -> Range<usize> {
        let column = self.layout.column(point.x);
        self.rows[self.row_at(point.y)].ranks_in(column..=column)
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

    #[inline]
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    #[inline]
    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The rows of each band.
    pub(crate) fn bands(&self) -> &[Range<usize>] {
        &self.bands
    }

    /// Cuts an array that is in rank order into the part of each band.
    pub(crate) fn split_by_band<'a, T>(&self, values: &'a mut [T]) -> Vec<&'a mut [T]> {
        split(values, self.bands.iter().map(|band| span(&self.rows, band).len()))
    }

    #[inline]
    pub(crate) fn rank(&self, index: usize) -> usize {
        self.ranks[index].load(Relaxed) as usize
    }

    #[inline]
    pub(crate) fn row_at(&self, y: f32) -> usize {
        self.layout.row(y) as usize
    }

    #[inline]
    pub(crate) fn columns_near(&self, x: f32, radius: f32) -> RangeInclusive<u32> {
        self.layout.column(x - radius)..=self.layout.column(x + radius)
    }
}

impl Layout {
    #[inline]
    fn column(self, x: f32) -> u32 {
        cell_number(x * self.per_metre, self.last_column)
    }

    #[inline]
    fn row(self, y: f32) -> u32 {
        cell_number(y * self.per_metre, self.last_row)
    }
}

/// The cell, from 0 to `last`, at a distance in cells. One on a border may go either way.
#[inline]
fn cell_number(cells: f32, last: u32) -> u32 {
    // Adding 2²³ rounds to a whole number, in the low bits. That is far quicker than `as u32`.
    const WHOLE: f32 = (1 << 23) as f32;
    (min(max(0.0, cells - 0.5), last as i32 as f32) + WHOLE).to_bits() - WHOLE.to_bits()
}

impl Part {
    fn fill(
        &mut self,
        layout: Layout,
        points: impl Iterator<Item = Option<Vec2>> + Clone,
        first_index: usize,
    ) {
        // Counts go two places on, so that moving each cursor along leaves the starts behind.
        self.starts.clear();
        self.starts.resize(layout.last_row as usize + 3, 0);
        points
            .clone()
            .flatten()
            .for_each(|point| self.starts[layout.row(point.y) as usize + 2] += 1);
        accumulate(&mut self.starts, 0);
        self.entries.resize(self.starts[self.starts.len() - 1] as usize, Entry::default());
        for (position, index) in points.zip(first_index as u32..) {
            let Some(position) = position else { continue };
            let cursor = &mut self.starts[layout.row(position.y) as usize + 1];
            self.entries[*cursor as usize] =
                Entry { position, index, column: layout.column(position.x) };
            *cursor += 1;
        }
    }

    fn row(&self, number: usize) -> &[Entry] {
        &self.entries[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}

impl Row {
    /// The ranks of the points in these columns.
    #[inline]
    pub fn ranks_in(&self, columns: RangeInclusive<u32>) -> Range<usize> {
        let Some(last) = self.starts.len().checked_sub(1) else { return 0..0 };
        let start = |column: u32| {
            self.starts[(column.saturating_sub(self.first_column) as usize).min(last)] as usize
        };
        let first = start(*columns.start());
        first..start(columns.end() + 1).max(first)
    }

    /// The ranks of the points in a column and those on either side.
    #[inline(always)]
    pub fn ranks_around(&self, column: u32) -> Range<usize> {
        let Some(last) = self.starts.len().checked_sub(1) else { return 0..0 };
        let at = column as isize - self.first_column as isize;
        let start = |at: isize| self.starts[(at.max(0) as usize).min(last)] as usize;
        start(at - 1)..start(at + 2)
    }

    fn fill<'a>(
        &mut self,
        unsorted: impl Iterator<Item = &'a [Entry]> + Clone,
        sorted: &mut [Entry],
        ranks: &[AtomicU32],
    ) {
        self.starts.clear();
        if sorted.is_empty() {
            return;
        }
        let unsorted = unsorted.flatten();
        let widen = |(low, high): (u32, u32), entry: &Entry| {
            (low.min(entry.column), high.max(entry.column))
        };
        let (first, last) = unsorted.clone().fold((u32::MAX, 0), widen);
        self.first_column = first;
        self.starts.resize((last - first) as usize + 3, 0);
        let starts = &mut self.starts[..];
        unsorted.clone().for_each(|entry| starts[(entry.column - first) as usize + 2] += 1);
        accumulate(starts, self.ranks.start as u32);
        unsorted.for_each(|entry| {
            let cursor = &mut starts[(entry.column - first) as usize + 1];
            sorted[*cursor as usize - self.ranks.start] = *entry;
            ranks[entry.index as usize].store(*cursor, Relaxed);
            *cursor += 1;
        });
    }
}

fn accumulate(counts: &mut [u32], mut sum: u32) {
    for count in counts {
        sum += *count;
        *count = sum;
    }
}

/// The ranks in a band of rows.
pub(crate) fn span(rows: &[Row], band: &Range<usize>) -> Range<usize> {
    rows[band.start].ranks.start..rows[band.end - 1].ranks.end
}

fn split<T>(mut values: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|length| values.split_off_mut(..length).expect("the parts fit")).collect()
}
