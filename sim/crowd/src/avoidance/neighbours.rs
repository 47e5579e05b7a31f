//! Finds the neighbours that a unit must avoid.
//!
//! The unit searches a square ahead of it, which grows until it holds a few units. So it sees far on open ground, and
//! only its closest neighbours in a crowd. Nothing is sorted.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use throng_math::{Vec2, min};

use super::Avoider;
use super::agent::MAX_NEIGHBOURS;
use crate::grid::Runs;
use crate::lanes::{LANES, Vectors, lanes_of};
use crate::space::{Label, Tier};

/// The square stops growing when it holds this many units, including the one that searches.
const ENOUGH: usize = 5;
/// The centre of the square is this share of its half side ahead of the unit.
const LEAD: f32 = 0.8;
/// The half side starts at the distance at which two units touch, and grows by at most this many ticks of travel.
const GROWTH_TICKS: f32 = 9.0;
/// A unit whose edge is more than this many ticks of travel away is ignored.
const SIGHT_TICKS: f32 = 24.0;
/// A unit that is behind by more than this fraction of the touching distance is ignored.
const BEHIND: f32 = 0.55;
/// A tier is sparse if it has fewer than one body in this many.
const SPARSE: usize = 4;

/// A unit in sight.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Nearby {
    /// From the centre of the unit that looks.
    pub offset: Vec2,
    pub index: u32,
    pub gait: u32,
}

#[derive(Debug, Default)]
pub(super) struct NearbyUnits {
    list: [Nearby; MAX_NEIGHBOURS],
    count: usize,
    /// Whether a unit of another side was among those searched, even if it is not in the list.
    pub has_rival: bool,
}

impl NearbyUnits {
    /// Replaces the list by the units that the avoider sees. Tiers of larger units come first, so that they always have room in the
    /// list.
    #[inline]
    pub fn gather(&mut self, avoider: &Avoider<'_>) {
        (self.count, self.has_rival) = (0, false);
        // A tier with no edge in sight is skipped.
        let near =
            avoider.space.near(avoider.position, avoider.gait.radius + SIGHT_TICKS * avoider.speed);
        for (number, tier) in avoider.space.tiers.iter().enumerate().rev() {
            if near.has_tier(number) && tier.params.flies == avoider.gait.flies {
                self.gather_in(tier, avoider);
            }
        }
    }

    #[inline]
    pub fn as_slice(&self) -> &[Nearby] {
        &self.list[..self.count]
    }

    #[inline]
    fn gather_in(&mut self, tier: &Tier, avoider: &Avoider<'_>) {
        let reach = avoider.gait.radius + tier.params.greatest_radius;
        let farthest = reach + GROWTH_TICKS * avoider.speed;
        // Growing by a little is not worth a second count. Nor is growing among a few bodies of another size, as the
        // largest square mostly holds too few of those, and then so do the others.
        let is_sparse = SPARSE * tier.grid.len() < avoider.space.labels.len();
        let mut half = if is_sparse || farthest < 1.5 * reach { farthest } else { reach };
        let (mut in_square, mut runs) = square(tier, avoider, half);
        if is_sparse && in_square >= ENOUGH && farthest >= 1.5 * reach {
            half = reach;
            (in_square, runs) = square(tier, avoider, half);
        }
        while in_square < ENOUGH && half < farthest {
            half = min(2.0 * half, farthest);
            (in_square, runs) = square(tier, avoider, half);
        }

        // If there are too many, take an even sample, and leave room for the remaining tiers.
        let room = (MAX_NEIGHBOURS - self.count) * 3 / 4;
        if in_square == 0 || room == 0 {
            return;
        }
        let step = if in_square <= room { 1 } else { in_square.div_ceil(room) };
        dispatch!(avoider.space.simd.level(), simd => {
            let mut skip = 0;
            for run in runs {
                for first in run.clone().step_by(LANES) {
                    let ranks = first..run.end.min(first + LANES);
                    let sampled = every(step, &mut skip, ranks.len());
                    self.add_seen(simd, (tier, ranks), sampled, avoider);
                }
            }
        });
    }

    /// Adds those that the avoider sees, of at most eight ranks. `sampled` has a bit for each that may count.
    #[inline(always)]
    fn add_seen<S: Simd>(
        &mut self,
        simd: S,
        (tier, ranks): (&Tier, Range<usize>),
        sampled: u64,
        avoider: &Avoider<'_>,
    ) {
        let (points, lanes) = (&tier.grid.points, ranks.start..ranks.start + LANES);
        let x = f32x8::from_slice(simd, &points.x[lanes.clone()]);
        let y = f32x8::from_slice(simd, &points.y[lanes.clone()]);
        let offsets = Vectors { x, y } - Vectors::splat(simd, avoider.position);
        let (labels, indices) = (&points.labels[lanes.clone()], &points.indices[lanes]);
        let is_friend =
            (u32x8::from_slice(simd, labels) >> Label::SIDE).simd_eq(u32::from(avoider.side));
        let rivals = !is_friend.to_bitmask() & sampled;
        self.has_rival |= rivals != 0;

        let reach = avoider.gait.radius + tier.params.greatest_radius;
        // The cells of a tier of giants reach far beyond the square.
        let sight = reach + SIGHT_TICKS * avoider.speed;
        let is_seen = offsets.dot(Vectors::splat(simd, avoider.ahead)).simd_gt(-BEHIND * reach)
            & offsets.length_squared().simd_lt(sight * sight)
            & !u32x8::from_slice(simd, indices).simd_eq(avoider.index as u32);
        let targets = if avoider.charging { rivals } else { 0 };
        let mut count = self.count;
        for lane in lanes_of(is_seen.to_bitmask() & sampled & !targets, LANES) {
            let (offset, gait) =
                (Vec2::new(offsets.x[lane], offsets.y[lane]), Label(labels[lane]).gait());
            self.list[count] = Nearby { offset, index: indices[lane], gait: gait as u32 };
            count += 1;
        }
        self.count = count;
    }
}

/// A bit for every `step`th of the next `count` ranks. `skip` is how many come before the next that is taken.
#[inline(always)]
fn every(step: usize, skip: &mut usize, count: usize) -> u64 {
    if step == 1 {
        return (1 << count) - 1;
    }
    let mut bits = 0;
    while *skip < count {
        bits |= 1 << *skip;
        *skip += step;
    }
    *skip -= count;
    bits
}

/// The ranks in the cells of a square ahead of a unit, and how many they are.
#[inline(always)]
fn square<'a>(tier: &'a Tier, avoider: &Avoider<'_>, half: f32) -> (usize, impl Runs + use<'a>) {
    let centre = avoider.position + avoider.ahead * (LEAD * half);
    let runs = tier.grid.cells_in(centre - half, centre + half);
    (runs.clone().map(|run| run.len()).sum(), runs)
}
