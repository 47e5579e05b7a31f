//! A coarse map of all tiers, so that a search skips the tiers that have no body nearby.

use std::ops::Range;

use throng_math::{Vec2, max};

use super::Tier;
use super::sides::{ROWS_IN_BLOCK, is_rival};
use crate::grid::Layout;

/// Tiers from this one on share a bit.
const LAST_BIT: usize = u16::BITS as usize - 1;

/// Empty if the space has one tier, whose own blocks then do this job.
#[derive(Debug, Default)]
pub(super) struct TierMap {
    layout: Option<Layout>,
    across: usize,
    /// By rows.
    squares: Vec<Occupancy>,
}

/// The tiers and sides whose bodies may touch a square of the map.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Occupancy {
    /// A bit for each tier.
    tiers: u16,
    /// The union of their side bits.
    sides: u16,
}

impl Occupancy {
    const ANYTHING: Self = Self { tiers: u16::MAX, sides: u16::MAX };

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self { tiers: self.tiers | other.tiers, sides: self.sides | other.sides }
    }

    #[inline(always)]
    pub fn has_tier(self, tier: usize) -> bool {
        self.tiers >> tier.min(LAST_BIT) & 1 == 1
    }

    #[inline(always)]
    pub fn has_rival(self, side: u8) -> bool {
        is_rival(self.sides, side)
    }
}

impl TierMap {
    pub fn build(&mut self, extent: Vec2, tiers: &[Tier]) {
        self.squares.clear();
        let side_of = |tier: &Tier| tier.grid.cell_size() * ROWS_IN_BLOCK as f32;
        let least = tiers.iter().map(side_of).reduce(throng_math::min).filter(|_| tiers.len() > 1);
        self.layout = least.map(|side| Layout::new(extent, side));
        let Some(layout) = self.layout else { return };
        self.across = layout.cell_column(f32::INFINITY) + 1;
        self.squares.resize(self.across * layout.rows(), Occupancy::default());
        for (number, tier) in tiers.iter().enumerate() {
            // The margin covers rounding at the edges of blocks. The outermost squares extend to infinity.
            let side = side_of(tier);
            let margin = tier.params.greatest_radius + 0.01 * tier.grid.cell_size();
            for (corner, sides) in tier.sides.blocks() {
                let own = Occupancy { tiers: 1 << number.min(LAST_BIT), sides };
                // The outermost blocks extend to infinity too.
                let low = tier.grid.layout.start() + corner * side;
                let high = low + side;
                let high = Vec2::select(high.cmpge(extent), Vec2::INFINITY, high);
                for run in runs(layout, self.across, low - margin, high + margin) {
                    self.squares[run].iter_mut().for_each(|square| *square = square.join(own));
                }
            }
        }
    }

    /// The tiers and sides that may have a body's edge within `gap` of a point.
    #[inline]
    pub fn near(&self, centre: Vec2, gap: f32) -> Occupancy {
        let Some(layout) = self.layout else { return Occupancy::ANYTHING };
        let gap = max(0.0, gap);
        let squares = runs(layout, self.across, centre - gap, centre + gap)
            .flat_map(|run| &self.squares[run]);
        squares.fold(Occupancy::default(), |all, &square| all.join(square))
    }
}

/// The squares that a box touches, one run for each row.
#[inline(always)]
fn runs(
    layout: Layout,
    across: usize,
    low: Vec2,
    high: Vec2,
) -> impl Iterator<Item = Range<usize>> {
    let (left, right) = (layout.cell_column(low.x), layout.cell_column(high.x));
    (layout.row(low.y) as usize..layout.row(high.y) as usize + 1)
        .map(move |row| row * across + left..row * across + right.max(left) + 1)
}
