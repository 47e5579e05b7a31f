//! Finds the neighbours that a unit must avoid.
//!
//! The unit searches a square ahead of it, which grows until it holds a few units. So it sees far on open ground, and
//! only its closest neighbours in a crowd. Nothing is sorted.

use throng_math::{Vec2, min};

use super::Avoider;
use super::agent::MAX_NEIGHBOURS;
use crate::grid::Runs;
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
    /// Adds the units that the avoider sees. Tiers of larger units come first, so that they always have room in the
    /// list.
    #[inline]
    pub fn gather(&mut self, avoider: &Avoider<'_>) {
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
        let &Avoider { index, side, position, charging, ahead, .. } = avoider;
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
        // The cells of a tier of giants reach far beyond the square.
        let sight = reach + SIGHT_TICKS * avoider.speed;
        let (mut count, mut skip) = (self.count, 0);
        for run in runs {
            while skip < run.len() {
                let (grid, rank) = (&tier.grid, run.start + skip);
                let (offset, other) = (grid.position(rank) - position, grid.index(rank));
                let label = Label(grid.points.labels[rank]);
                let is_target = charging & (label.side() != side);
                self.has_rival |= label.side() != side;
                let is_seen = (offset.dot(ahead) > -BEHIND * reach)
                    & (offset.length_squared() < sight * sight);
                let is_kept = is_seen & (other != index) & !is_target;
                // Always written and seldom kept, as a branch here could not be predicted.
                self.list[count] =
                    Nearby { offset, index: other as u32, gait: label.gait() as u32 };
                count += usize::from(is_kept);
                skip += step;
            }
            skip -= run.len();
        }
        self.count = count;
    }
}

/// The ranks in the cells of a square ahead of a unit, and how many they are.
#[inline(always)]
fn square<'a>(tier: &'a Tier, avoider: &Avoider<'_>, half: f32) -> (usize, impl Runs + use<'a>) {
    let centre = avoider.position + avoider.ahead * (LEAD * half);
    let runs = tier.grid.cells_in(centre - half, centre + half);
    (runs.clone().map(|run| run.len()).sum(), runs)
}
