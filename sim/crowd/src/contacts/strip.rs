//! Cuts the pairs between two tiers into strips across the map, so that threads can correct them in place.
//!
//! The less numerous tier's rows are shared out among the strips. A strip reaches half way into each of its neighbours
//! for the balls of the other tier. So two strips that are not neighbours share no ball.
//!
//! ```text
//! the fewer    [ 0 ][ 1 ][ 2 ][ 3 ]
//! the others   [  0  ][    2    ]         the even strips run together
//!                 [    1    ][  3  ]      and then the odd ones
//! ```

use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use throng_math::{Vec2, max};

use super::{Ball, Balls, Pressure, Solver};
use crate::Grid;
use crate::lanes::{LANES, Vectors, lanes_of};

/// A strip is at least this many metres high.
const LEAST_HEIGHT: f32 = 24.0;

/// In each array, the first element is for the less numerous tier.
#[derive(Debug, Default)]
pub(super) struct Strip {
    /// The balls that it may move.
    pub ranks: [Range<usize>; 2],
    /// A rank in each tier.
    pub pairs: Vec<[u32; 2]>,
}

/// What a search for pairs reads. In each array, the first element is for the less numerous tier.
pub(super) struct PairSearch<'a> {
    pub grids: [&'a Grid; 2],
    pub balls: [&'a Balls; 2],
    /// The greatest gap between the two of a pair.
    pub margin: f32,
    /// How far past its own edge a ball must look in the other tier's grid.
    pub beyond: f32,
}

impl PairSearch<'_> {
    /// Replaces the ranks of the strips.
    pub fn cut(&self, strips: &mut Vec<Strip>) {
        let [few, many] = self.grids;
        let height = max(LEAST_HEIGHT, 2.0 * (few.cell_size() + many.cell_size() + self.beyond));
        let rows = ((height / few.cell_size()).ceil() as usize).min(few.rows.len());
        let rank_at =
            |grid: &Grid, row: usize| grid.rows.get(row).map_or(grid.len(), |it| it.ranks.start);
        let middle_of = |strip: usize| {
            let y = few.layout.start().y + (strip as f32 + 0.5) * rows as f32 * few.cell_size();
            // The last row holds all that is past the map, so a strip that reaches it takes it.
            let row = many.row_at(y);
            rank_at(many, row + usize::from(row + 1 == many.rows.len()))
        };
        let count = few.rows.len().div_ceil(rows);
        strips.resize_with(count, Strip::default);
        for (number, strip) in strips.iter_mut().enumerate() {
            let end = if number + 1 < count { middle_of(number + 1) } else { many.len() };
            strip.ranks = [
                rank_at(few, number * rows)..rank_at(few, (number + 1) * rows),
                number.checked_sub(1).map_or(0, middle_of)..end,
            ];
            strip.pairs.clear();
        }
    }

    /// Adds a strip's pairs, in the order of their ranks.
    #[inline(always)]
    pub fn find<S: Simd>(&self, simd: S, Strip { ranks: [own, allowed], pairs }: &mut Strip) {
        let ([seekers, others], grid) = (self.balls, self.grids[1]);
        for rank in own.clone() {
            let ball = seekers.get(rank);
            let reach = ball.radius + self.beyond;
            let max_candidates = others.max_candidates as f32 * max(1.0, reach / grid.cell_size());
            for run in grid.runs_in(ball.position - reach, ball.position + reach) {
                let run = run.start.max(allowed.start)..run.end.min(allowed.end);
                let run = seekers.sample(run, max_candidates as usize, rank);
                for first in run.clone().step_by(LANES) {
                    let load = |all: &[f32]| f32x8::from_slice(simd, &all[first..first + LANES]);
                    let centres = Vectors { x: load(&others.x), y: load(&others.y) };
                    let squared = (centres - Vectors::splat(simd, ball.position)).length_squared();
                    let near = load(&others.radius) + ball.radius + self.margin;
                    for lane in lanes_of(squared.simd_lt(near * near).to_bitmask(), run.end - first)
                    {
                        pairs.push([rank as u32, (first + lane) as u32]);
                    }
                }
            }
        }
    }
}

/// The balls of a tier that one task may change. Its methods take ranks in the whole tier.
pub(super) struct BallRun<'a> {
    first: usize,
    x: &'a mut [f32],
    y: &'a mut [f32],
    pressures: &'a mut [Pressure],
    /// These two are for the whole tier.
    radius: &'a [f32],
    inverse_mass: &'a [f32],
}

impl<'a> BallRun<'a> {
    pub fn all(Solver { balls, pressures, .. }: &'a mut Solver) -> Self {
        let Balls { x, y, radius, inverse_mass, .. } = balls;
        Self { first: 0, x, y, pressures, radius, inverse_mass }
    }

    /// Splits some ranks off, and drops those before them.
    pub fn take(&mut self, ranks: Range<usize>) -> Self {
        fn cut<'a, T>(values: &mut &'a mut [T], part: Range<usize>) -> &'a mut [T] {
            &mut crate::take(values, part.end)[part.start..]
        }
        let part = ranks.start - self.first..ranks.end - self.first;
        self.first = ranks.end;
        Self {
            first: ranks.start,
            x: cut(&mut self.x, part.clone()),
            y: cut(&mut self.y, part.clone()),
            pressures: cut(&mut self.pressures, part),
            ..*self
        }
    }

    #[inline]
    pub fn get(&self, rank: usize) -> Ball {
        let position = Vec2::new(self.x[rank - self.first], self.y[rank - self.first]);
        Ball { position, radius: self.radius[rank], inverse_mass: self.inverse_mass[rank] }
    }

    #[inline]
    pub fn shift(&mut self, rank: usize, by: Vec2) {
        self.x[rank - self.first] += by.x;
        self.y[rank - self.first] += by.y;
    }

    #[inline]
    pub fn pressure(&mut self, rank: usize) -> &mut Pressure {
        &mut self.pressures[rank - self.first]
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use throng_math::{Purpose, Random, vec2};

    use super::*;
    use crate::{Method, Simd};

    #[test]
    fn the_strips_have_every_pair_and_those_that_run_together_share_no_ball() {
        const MARGIN: f32 = 0.3;
        for seed in 0..40 {
            let mut random = Random::new(seed, 0, 0, Purpose::new("test"));
            let extent = vec2(20.0, random.between(10.0, 300.0));
            let radii = [[0.7, 0.5], [9.0, 0.4], [0.3, 4.0]][seed as usize % 3];
            let [(few, seekers), (many, others)] =
                [(60, radii[0]), (900, radii[1])].map(|(count, radius)| {
                    // Some are off the map.
                    let mut place =
                        |_| vec2(random.between(0.0, 20.0), random.between(-30.0, extent.y + 30.0));
                    let points = Vec::from_iter((0..count).map(&mut place));
                    let (mut grid, mut solver) = (
                        Grid::new(extent, 2.0 * radius),
                        Solver::new(Method::Jacobi, 0, Simd::OFF),
                    );
                    grid.layout.set_offset(Vec2::splat(random.fraction()));
                    grid.build(&points);
                    solver.solve(&grid, |index| Ball::new(points[index], radius, 1.0));
                    solver.balls.max_candidates = count;
                    (grid, solver.balls)
                });
            let (grids, balls) = ([&few, &many], [&seekers, &others]);
            let (search, mut strips) = (
                PairSearch { grids, balls, margin: MARGIN, beyond: radii[1] + MARGIN },
                Vec::new(),
            );
            search.cut(&mut strips);
            strips
                .iter_mut()
                .for_each(|strip| dispatch!(Level::new(), simd => search.find(simd, strip)));

            let near = radii[1] + radii[0] + MARGIN;
            let is_pair = |&[a, b]: &[u32; 2]| {
                few.position(a as usize).distance_squared(many.position(b as usize)) < near * near
            };
            let expected = (0..60).flat_map(|a| (0..900).map(move |b| [a, b])).filter(is_pair);
            assert!(
                strips.iter().flat_map(|strip| strip.pairs.iter().copied()).eq(expected),
                "{seed}"
            );
            assert!(
                strips.windows(3).all(|it| it[0].ranks[1].end <= it[2].ranks[1].start),
                "{seed}"
            );
        }
    }
}
