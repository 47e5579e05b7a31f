//! One Jacobi iteration, a ball at a time. This is the definition that the SIMD kernel must match.

use std::ops::Range;

use throng_math::{Vec2, max};

use super::{Balls, Pressure};
use crate::Grid;

/// Where one band's results go.
pub(super) struct Output<'a> {
    /// The rank of element 0.
    pub first: usize,
    pub x: &'a mut [f32],
    pub y: &'a mut [f32],
    /// `None` if nothing will read them before the next iteration.
    pub pressures: Option<&'a mut [Pressure]>,
}

pub(super) fn solve_balls(
    grid: &Grid,
    ranks: Range<usize>,
    balls: &Balls,
    output: &mut Output<'_>,
) {
    for rank in ranks {
        let (mut push, mut lengths, mut depth, mut contacts) = (Vec2::ZERO, 0.0, 0.0, 0.0);
        for rows in [-1, 0, 1] {
            for other in balls.candidates(grid, rank, rows) {
                if let Some(contact) = balls.contact(rank, other) {
                    push += contact.offset * contact.scale;
                    lengths += contact.length * contact.scale;
                    depth += contact.depth;
                    contacts += 1.0;
                }
            }
        }
        let (ball, at) = (balls.get(rank), rank - output.first);
        (output.x[at], output.y[at]) =
            (ball.position + push * (ball.inverse_mass / max(contacts, 1.0))).into();
        if let Some(pressures) = &mut output.pressures {
            pressures[at] = Pressure::new(push, lengths, depth);
        }
    }
}
