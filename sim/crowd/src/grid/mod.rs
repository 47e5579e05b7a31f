//! A uniform grid: the broad phase of contacts, avoidance and searches.
//!
//! # Layout
//!
//! Each cell is cut into [four](COLUMNS_IN_CELL) columns. A point's [`Key`] is its row and column. The points are
//! sorted by key, and a point's place in that order is its *rank*. [`Points`] has one array by rank for each property.
//!
//! ```text
//!         cell 0    cell 1
//! row 1  | . d . . | e . . . |    rank   0  1  2 | 3  4 | padding
//! row 0  | b . . a | . c . . |    point  b  a  c | d  e |
//!                                        row 0     row 1
//! ```
//!
//! So the points of a row between two values of `x` are one run of ranks, which the [`Row`] finds with two table
//! look-ups. A *band* is a run of whole rows with at least 2,048 points, or all that remain. It is one parallel task.
//!
//! # Invariants
//!
//! - Points with equal keys are in the order of their indices. Ranks and bands follow from the input alone, whatever
//!   the number of threads and whatever was built before.
//! - Every point has a key. A point outside the grid goes to the nearest cell.
//! - After a build, each array by rank ends in [`PADDING`] elements. Their positions are NaN and their key is
//!   [`Key::NOWHERE`], so a SIMD load can start at any rank and a scan by key always ends.

mod build;
mod layout;
mod row;

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use throng_math::Vec2;

use self::build::InputChunk;
pub(crate) use self::build::chunk_size;
pub(crate) use self::layout::{COLUMNS_IN_CELL, Key, Layout};
pub(crate) use self::row::{COLUMNS_IN_SECTION, Row};

/// The spare elements at the end of an array by rank, so that two of the widest vectors can be loaded at any rank.
pub(crate) const PADDING: usize = 32;

/// A spatial index of points, built again whenever they have moved.
#[derive(Debug)]
pub struct Grid {
    pub(crate) layout: Layout,
    pub(crate) rows: Vec<Row>,
    /// The rows of each band.
    pub(crate) bands: Vec<Range<usize>>,
    pub(crate) points: Points,
    /// Empty in a [`Space`](crate::Space), whose grids share one list.
    ranks: Ranks,
    chunks: Vec<InputChunk>,
}

/// The rank of each index. Atomic only so that tasks can write their own elements in parallel.
#[derive(Debug, Default)]
pub(crate) struct Ranks(Vec<AtomicU32>);

impl Ranks {
    pub fn resize(&mut self, count: usize) {
        assert!(i32::try_from(count).is_ok(), "too many points");
        self.0.resize_with(count, AtomicU32::default);
    }

    #[inline]
    pub fn of(&self, index: usize) -> usize {
        self.0[index].load(Relaxed) as usize
    }
}

/// The points by rank, followed by [`PADDING`].
#[derive(Debug, Default)]
pub(crate) struct Points {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    /// The bits of each [`Key`], in ascending order.
    pub keys: Vec<i32>,
    pub indices: Vec<u32>,
    /// A word of the caller's for each point.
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
        let layout = Layout::new(extent, cell);
        Self {
            layout,
            rows: vec![Row::default(); layout.rows()],
            bands: Vec::new(),
            points: Points::default(),
            ranks: Ranks::default(),
            chunks: Vec::new(),
        }
    }

    /// The side of a cell: as asked for, or more if the grid would pass 4096 cells a side.
    #[inline]
    pub fn cell_size(&self) -> f32 {
        self.layout.cell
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

    /// The ranks in the whole cells that a box touches, so that both axes have the same resolution.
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

    /// The first rank at or after a key that is offset by some rows and columns.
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
    pub(crate) fn index(&self, rank: usize) -> usize {
        self.points.indices[rank] as usize
    }

    #[inline]
    pub(crate) fn rank(&self, index: usize) -> usize {
        self.ranks.of(index)
    }

    /// The ranks of each band.
    pub(crate) fn band_ranks(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.bands.iter().map(|band| ranks_of(&self.rows[band.clone()]))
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

/// The ranks in one or more adjacent rows.
fn ranks_of(rows: &[Row]) -> Range<usize> {
    rows[0].ranks.start..rows[rows.len() - 1].ranks.end
}

/// Resizes an array to `count` ranks and the padding. The caller must write every rank.
pub(crate) fn resize_padded<T: Copy>(values: &mut Vec<T>, count: usize, padding: T) -> &mut [T] {
    values.resize(count + PADDING, padding);
    values[count..].fill(padding);
    values
}
