//! One Jacobi iteration, a ball at a time. This is the definition that the SIMD kernel must match.

use std::ops::Range;

use throng_math::{Vec2, max};

use super::pair::rows_around;
use super::{Balls, Pressure};
use crate::Grid;

/// Where one band's results go.
pub(super) struct Output<'a> {
    /// The rank of element 0.
    pub first: usize,
    pub x: &'a mut [f32],
    pub y: &'a mut [f32],
    pub pressures: &'a mut [Pressure],
}

pub(super) fn solve_rows(grid: &Grid, rows: Range<usize>, balls: &Balls, output: &mut Output<'_>) {
    for row in rows {
        solve_balls(grid, row, grid.rows()[row].ranks.clone(), balls, output);
    }
}

/// Solves some of the balls in one row.
pub(super) fn solve_balls(
    grid: &Grid,
    row: usize,
    ranks: Range<usize>,
    balls: &Balls,
    output: &mut Output<'_>,
) {
    for rank in ranks {
        let (mut push, mut load, mut depth, mut contacts) = (Vec2::ZERO, 0.0, 0.0, 0.0);
        for near in rows_around(grid, row) {
            for other in balls.candidates(near, rank) {
                if let Some(contact) = balls.contact(rank, other) {
                    push += contact.offset * contact.scale;
                    load += contact.length * contact.scale;
                    depth += contact.depth;
                    contacts += 1.0;
                }
            }
        }
        let (inverse_mass, at) = (balls.inverse_mass[rank], rank - output.first);
        output.x[at] = balls.x[rank] + push.x * inverse_mass / max(contacts, 1.0);
        output.y[at] = balls.y[rank] + push.y * inverse_mass / max(contacts, 1.0);
        output.pressures[at] = Pressure::new(push, load, depth);
    }
}
