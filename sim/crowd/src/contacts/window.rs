//! Which candidates the SIMD kernel shows to each batch of balls. It is the same in every iteration.

use std::ops::Range;

use super::Balls;
use super::pair::rows_around;
use crate::Grid;
use crate::grid::Row;

pub(super) const LANES: usize = 8;

/// The candidates of a batch in one row. When lane 0 is shown a rank, each other lane is shown the
/// one that many places on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    /// By lane: it is shown its own candidates while lane 0 is shown these ranks.
    pub starts: [i32; LANES],
    pub ends: [i32; LANES],
    /// The span of all those.
    low: i32,
    high: i32,
}

/// The batches of a row.
#[inline]
pub(super) fn batches(row: &Row) -> impl Iterator<Item = Range<usize>> {
    row.ranks.clone().step_by(LANES).map(|first| first..row.ranks.end.min(first + LANES))
}

/// Adds a window for each batch in some rows, and each row around it.
pub(super) fn plan(grid: &Grid, rows: Range<usize>, balls: &Balls, windows: &mut Vec<Window>) {
    for row in rows {
        for ranks in batches(&grid.rows()[row]) {
            let columns = &balls.column[ranks];
            windows.extend(rows_around(grid, row).iter().map(|near| Window::new(near, columns)));
        }
    }
}

impl Window {
    #[inline]
    fn new(row: &Row, columns: &[u32]) -> Self {
        let mut window = Self { starts: [0; LANES], ends: [0; LANES], low: 0, high: 0 };
        if !row.ranks.is_empty() {
            window.low = i32::MAX;
            for (lane, &column) in columns.iter().enumerate().take(LANES) {
                let own = row.ranks_around(column);
                let (start, end) = (own.start as i32 - lane as i32, own.end as i32 - lane as i32);
                (window.starts[lane], window.ends[lane]) = (start, end);
                (window.low, window.high) = (window.low.min(start), window.high.max(end));
            }
        }
        window
    }

    /// The ranks to show lane 0; `None` if they are more than a `pile`, or start before the first.
    #[inline(always)]
    pub fn slide(&self, pile: usize) -> Option<Range<usize>> {
        let slide = usize::try_from(self.low).ok()?..self.high as usize;
        (slide.len() <= pile).then_some(slide)
    }
}
