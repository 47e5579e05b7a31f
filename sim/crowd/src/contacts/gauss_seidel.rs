//! One Gauss-Seidel iteration: each pair is corrected in place, so later pairs see the result.

use super::{Balls, Pressure};
use crate::Grid;

pub(super) fn forward(grid: &Grid, balls: &mut Balls, pressures: &mut [Pressure]) {
    pressures.fill(Pressure::default());
    for rank in 0..grid.len() {
        // Each pair is visited once, from its lower rank (index in the grid's order), which is never in a later row.
        for rows in [0, 1] {
            let candidates = balls.candidates(grid, rank, rows);
            for other in candidates.start.max(rank + 1)..candidates.end {
                separate(balls, pressures, rank, other);
            }
        }
    }
}

/// The same as [`forward`] on the map rotated by 180°.
pub(super) fn backward(grid: &Grid, balls: &mut Balls, pressures: &mut [Pressure]) {
    pressures.fill(Pressure::default());
    for rank in (0..grid.len()).rev() {
        for rows in [0, -1] {
            let candidates = balls.candidates(grid, rank, rows);
            for other in (candidates.start..candidates.end.min(rank)).rev() {
                separate(balls, pressures, rank, other);
            }
        }
    }
}

#[inline]
fn separate(balls: &mut Balls, pressures: &mut [Pressure], rank: usize, other: usize) {
    let Some(contact) = balls.contact(rank, other) else { return };
    for (rank, sign) in [(rank, 1.0), (other, -1.0)] {
        balls.shift(rank, contact.offset * (contact.scale * balls.inverse_mass[rank] * sign));
        pressures[rank].push += contact.offset * (0.5 * contact.depth / contact.length * sign);
        pressures[rank].load += 0.5 * contact.depth;
    }
}
