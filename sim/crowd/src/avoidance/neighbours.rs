//! Finds the neighbours that a unit must mind.
//!
//! It looks at a square ahead of it that grows until it holds a few, so it sees far on open ground,
//! and only those next to it in a crowd. Nothing is sorted.

use throng_math::{Vec2, min};

use super::Lookout;
use super::agent::MOST;
use crate::space::{Label, Tier};

/// A square that holds this many, the unit among them, grows no more.
const ENOUGH: usize = 5;
/// The centre of the square is this share of its half side ahead of the unit.
const LEAD: f32 = 0.8;
/// Its half side starts at the distance at which two units touch, and grows by at most this many
/// ticks' walk.
const GROWTH: f32 = 9.0;
/// Nobody is minded whose edge is more than this many ticks' walk away.
const SIGHT: f32 = 24.0;
/// Those who are farther behind than this share of that distance must look out for themselves.
const BEHIND: f32 = 0.55;

/// A unit in sight.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sighting {
    /// From the centre of the unit that looks.
    pub offset: Vec2,
    pub index: u32,
    pub gait: u32,
}

#[derive(Debug, Default)]
pub(super) struct Sightings {
    list: [Sighting; MOST],
    count: usize,
}

impl Sightings {
    /// Adds those whom a unit sees. Larger ones come first, so they are never crowded out.
    #[inline]
    pub fn gather(&mut self, lookout: &Lookout<'_>) {
        // Of a tier with no edge in sight, none would be minded.
        let near =
            lookout.space.near(lookout.position, lookout.gait.radius + SIGHT * lookout.speed);
        for (number, tier) in lookout.space.tiers().iter().enumerate().rev() {
            if near.has_tier(number) && tier.class.flies == lookout.gait.flies {
                self.gather_in(tier, lookout);
            }
        }
    }

    #[inline]
    pub fn as_slice(&self) -> &[Sighting] {
        &self.list[..self.count]
    }

    #[inline]
    fn gather_in(&mut self, tier: &Tier, lookout: &Lookout<'_>) {
        let &Lookout { index, side, position, charging, ahead, .. } = lookout;
        let reach = lookout.gait.radius + tier.class.greatest_radius;
        let square = |half: f32| {
            let centre = position + ahead * (LEAD * half);
            let runs = tier.grid.cells_in(centre - half, centre + half);
            (runs.clone().map(|run| run.len()).sum::<usize>(), runs)
        };
        let farthest = reach + GROWTH * lookout.speed;
        // Growing by a little is not worth a second count.
        let mut half = if farthest < 1.5 * reach { farthest } else { reach };
        let (mut held, mut runs) = square(half);
        while held < ENOUGH && half < farthest {
            half = min(2.0 * half, farthest);
            (held, runs) = square(half);
        }

        // Of too many it takes an even sample, and leaves some room for the tiers to come.
        let room = (MOST - self.count) * 3 / 4;
        if held == 0 || room == 0 {
            return;
        }
        let stride = if held <= room { 1 } else { held.div_ceil(room) };
        // The cells of a tier of giants reach far beyond the square.
        let sight = reach + SIGHT * lookout.speed;
        let (mut count, mut skip) = (self.count, 0);
        for run in runs {
            while skip < run.len() {
                let (grid, rank) = (&tier.grid, run.start + skip);
                let (offset, other) = (grid.position(rank) - position, grid.index(rank));
                let label = Label(grid.points.labels[rank]);
                let is_quarry = charging & (label.side() != side);
                let is_seen = (offset.dot(ahead) > -BEHIND * reach)
                    & (offset.length_squared() < sight * sight);
                let is_minded = is_seen & (other != index) & !is_quarry;
                // Always written and seldom kept, as a branch here could not be predicted.
                self.list[count] =
                    Sighting { offset, index: other as u32, gait: label.gait() as u32 };
                count += usize::from(is_minded);
                skip += stride;
            }
            skip -= run.len();
        }
        self.count = count;
    }
}
