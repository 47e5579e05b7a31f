//! Selects a ball's candidates, and computes the contact of one pair. Both methods use this.

use std::ops::Range;

use throng_math::{Purpose, Random, Vec2};

use super::{Ball, Balls};
use crate::Grid;
use crate::grid::COLUMNS_IN_CELL;

/// A pair whose inverse masses add up to less than this cannot move, and is skipped.
pub(super) const MIN_INVERSE_MASS: f32 = 1e-8;

/// An overlap. Each ball's correction is `offset * scale` times its own inverse mass.
pub(super) struct Contact {
    /// From the other ball toward this one.
    pub offset: Vec2,
    /// The length of `offset`.
    pub length: f32,
    pub depth: f32,
    pub scale: f32,
}

impl Balls {
    /// The candidates of a ball in the row that is `rows` from its own.
    #[inline]
    pub(super) fn candidates(&self, grid: &Grid, rank: usize, rows: isize) -> Range<usize> {
        let (key, reach) = (grid.key(rank), COLUMNS_IN_CELL as i32);
        let all = grid.first_from(key, rows, -reach)..grid.first_from(key, rows, reach + 1);
        self.sample(all, self.max_candidates, rank)
    }

    /// At most `limit` of some ranks. Each ball of a pile samples a different range, so that the whole pile has an
    /// effect.
    #[inline]
    pub(super) fn sample(&self, all: Range<usize>, limit: usize, rank: usize) -> Range<usize> {
        if all.len() <= limit {
            return all;
        }
        const SAMPLE: Purpose = Purpose::new("crowd::sample");
        let mut random = Random::new(0, self.x[rank].to_bits().into(), rank as u64, SAMPLE);
        let start = all.start + random.below((all.len() - limit + 1) as u32) as usize;
        start..start + limit
    }

    #[inline]
    pub(super) fn contact(&self, rank: usize, other: usize) -> Option<Contact> {
        Contact::between(self.get(rank), self.get(other), [rank, other])
    }
}

impl Contact {
    /// The SIMD kernel does this arithmetic in this order. Change both or neither.
    ///
    /// The two numbers identify the balls, and seed the direction in which to separate them if they coincide.
    #[inline]
    pub fn between(one: Ball, another: Ball, [rank, other]: [usize; 2]) -> Option<Self> {
        let offset = one.position - another.position;
        let squared = offset.x * offset.x + offset.y * offset.y;
        let reach = one.radius + another.radius;
        let inverse_masses = one.inverse_mass + another.inverse_mass;
        if !(squared < reach * reach && inverse_masses >= MIN_INVERSE_MASS && rank != other) {
            return None;
        }
        let length = squared.sqrt();
        let scale = (reach - length) / (length * inverse_masses);
        Some(if scale.is_finite() {
            Contact { offset, length, depth: reach - length, scale }
        } else {
            let offset = separation_direction(rank, other);
            Contact { offset, length: 1.0, depth: reach, scale: reach / inverse_masses }
        })
    }
}

/// A unit vector along which to separate two balls on one point. The other ball gets the opposite vector.
#[cold]
fn separation_direction(rank: usize, other: usize) -> Vec2 {
    const PARTING: Purpose = Purpose::new("crowd::parting");
    let (low, high) = (rank.min(other) as u64, rank.max(other) as u64);
    let direction = Random::new(0, low, high, PARTING).direction();
    if rank < other { direction } else { -direction }
}
