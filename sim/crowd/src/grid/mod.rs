//! Sorts points into square cells, row by row.
//!
//! The order is by row, then column, then index, so the points of a row that lie between two values
//! of `x` are one run of ranks. A column is a [quarter](COLUMNS_IN_CELL) of a cell.

mod build;
mod layout;
mod row;

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use throng_math::Vec2;

use self::build::Part;
pub(crate) use self::build::part_size;

pub(crate) use self::layout::{COLUMNS_IN_CELL, Key, Layout};
pub(crate) use self::row::{COLUMNS_IN_SECTION, Row};

/// The spare elements at the end of an array by rank, so that a whole vector can be loaded at any rank.
pub(crate) const PADDING: usize = 16;

/// A spatial index of points, built again whenever they have moved.
#[derive(Debug)]
pub struct Grid {
    layout: Layout,
    rows: Vec<Row>,
    /// Runs of rows with a few thousand points each: the units of parallel work.
    bands: Vec<Range<usize>>,
    pub(crate) points: Points,
    /// By index. Atomic only so that threads can each write their own.
    ranks: Vec<AtomicU32>,
    parts: Vec<Part>,
}

/// The points by rank, with [`PADDING`] that is nowhere.
#[derive(Debug, Default)]
pub(crate) struct Points {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    /// The bits of each [`Key`]. They never fall.
    pub keys: Vec<i32>,
    pub indices: Vec<u32>,
    /// A word that the caller gave each.
    pub labels: Vec<u32>,
}

impl Grid {
    /// An empty grid from the origin to `extent`. Points outside count as in the nearest cell.
    ///
    /// # Panics
    /// Unless `cell` and both sides of `extent` are positive and finite.
    pub fn new(extent: Vec2, cell: f32) -> Self {
        let valid = [extent.x, extent.y, cell].iter().all(|&size| size > 0.0 && size.is_finite());
        assert!(valid, "a grid of {extent} with cells of {cell}");
        let (layout, (bands, points, ranks, parts)) =
            (Layout::new(extent, cell), Default::default());
        Self { layout, rows: vec![Row::default(); layout.rows()], bands, points, ranks, parts }
    }

    /// The side of a cell: as asked for, or more if the grid would pass 4096 cells a side.
    #[inline]
    pub fn cell_size(&self) -> f32 {
        self.layout.cell
    }

    /// As [`Space::set_offset`](crate::Space::set_offset). The grid must then be built again.
    pub(crate) fn set_offset(&mut self, offset: Vec2) {
        self.layout.set_offset(offset);
    }

    /// The low corner of its first cell.
    #[inline]
    pub(crate) fn start(&self) -> Vec2 {
        self.layout.start()
    }

    /// How many points it holds.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows[self.rows.len() - 1].ranks.end
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A function that numbers positions in the grid's order. Data sorted by it builds faster.
    pub fn sort_key(&self) -> impl Fn(Vec2) -> u32 + Copy + Send + Sync + use<> {
        let layout = self.layout;
        move |position| layout.key(position).0.cast_unsigned()
    }

    /// Calls `visit` with the index of every point within `radius` of `centre`, in rank order.
    pub fn within(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(usize)) {
        for rank in self.runs_in(centre - radius, centre + radius).flatten() {
            if self.position(rank).distance_squared(centre) <= radius * radius {
                visit(self.index(rank));
            }
        }
    }

    /// The ranks in the columns that a box touches, one run for each row.
    #[inline]
    pub(crate) fn runs_in(&self, low: Vec2, high: Vec2) -> impl Runs {
        self.runs([low.y, high.y], self.layout.column(low.x)..=self.layout.column(high.x))
    }

    /// The same for the whole cells that it touches, so that neither axis is cut more finely.
    #[inline]
    pub(crate) fn cells_in(&self, low: Vec2, high: Vec2) -> impl Runs {
        self.runs([low.y, high.y], self.layout.whole_cells(low.x, high.x))
    }

    #[inline]
    fn runs(&self, [low, high]: [f32; 2], columns: RangeInclusive<u32>) -> impl Runs {
        let rows = self.rows.get(self.row_at(low)..self.row_at(high) + 1).unwrap_or_default();
        rows.iter().map(move |row| row.ranks_in(columns.clone()))
    }

    /// The ranks in the cell at a point.
    #[inline]
    pub(crate) fn ranks_at(&self, point: Vec2) -> Range<usize> {
        self.rows[self.row_at(point.y)].ranks_in(self.layout.whole_cells(point.x, point.x))
    }

    /// The first rank whose key is at least this one, moved by some rows and columns.
    #[inline(always)]
    pub(crate) fn first_from(&self, key: Key, rows: isize, columns: i32) -> usize {
        match key.row().checked_add_signed(rows).map(|row| self.rows.get(row)) {
            Some(Some(row)) => row.first_from(key.column().saturating_add_signed(columns)),
            Some(None) => self.len(),
            None => 0,
        }
    }

    #[inline]
    pub(crate) fn position(&self, rank: usize) -> Vec2 {
        Vec2::new(self.points.x[rank], self.points.y[rank])
    }

    #[inline]
    pub(crate) fn key(&self, rank: usize) -> Key {
        Key(self.points.keys[rank])
    }

    #[inline]
    pub(crate) fn key_at(&self, point: Vec2) -> Key {
        self.layout.key(point)
    }

    #[inline]
    pub(crate) fn index(&self, rank: usize) -> usize {
        self.points.indices[rank] as usize
    }

    #[inline]
    pub(crate) fn rank(&self, index: usize) -> usize {
        self.ranks[index].load(Relaxed) as usize
    }

    #[inline]
    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The rows of each band.
    pub(crate) fn bands(&self) -> &[Range<usize>] {
        &self.bands
    }

    /// The ranks in a band of rows.
    pub(crate) fn span(&self, band: &Range<usize>) -> Range<usize> {
        span(&self.rows, band)
    }

    /// Makes an array fit the ranks and the padding, and cuts it into the part of each band.
    pub(crate) fn split_by_band<'a, T: Copy>(
        &self,
        values: &'a mut Vec<T>,
        padding: T,
    ) -> Vec<&'a mut [T]> {
        split_by_band((&self.rows, &self.bands), values, padding)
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

/// Runs of ranks.
pub(crate) trait Runs: Iterator<Item = Range<usize>> + Clone {}

impl<I: Iterator<Item = Range<usize>> + Clone> Runs for I {}

fn span(rows: &[Row], band: &Range<usize>) -> Range<usize> {
    rows[band.start].ranks.start..rows[band.end - 1].ranks.end
}

fn split_by_band<'a, T: Copy>(
    (rows, bands): (&[Row], &[Range<usize>]),
    values: &'a mut Vec<T>,
    padding: T,
) -> Vec<&'a mut [T]> {
    let count = rows[rows.len() - 1].ranks.end;
    values.resize(count + PADDING, padding);
    values[count..].fill(padding);
    split(values, bands.iter().map(|band| span(rows, band).len()))
}

fn split<T>(mut values: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|length| values.split_off_mut(..length).expect("the parts fit")).collect()
}
