//! Groups the gaits in use into tiers of like size and speed, each with a grid that suits it.

use throng_math::{Vec2, max, min};

use super::sides::SideIndex;
use crate::{Gait, Grid};

/// Within a tier, radii differ by no more than this factor, and so do the cells that they need.
const SPREAD: f32 = 2.0;

/// A gait is rare if fewer than one body in this many have it.
const RARE: usize = 32;
/// Rare gaits widen the cells of common gaits by at most this factor, so that one large unit cannot slow an army.
const WIDENING: f32 = 1.1;

/// How many bodies have a gait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    None,
    Rare,
    Common,
}

impl Presence {
    pub fn of(count: usize, bodies: usize) -> Self {
        match count {
            0 => Self::None,
            _ if count < bodies / RARE => Self::Rare,
            _ => Self::Common,
        }
    }
}

/// The bodies of some gaits.
#[derive(Debug)]
pub(crate) struct Tier {
    pub params: TierParams,
    pub grid: Grid,
    pub(super) sides: SideIndex,
}

/// What the gaits of a tier have in common, and their extremes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TierParams {
    pub flies: bool,
    /// The number of contact iterations, which is the same for all of the gaits.
    pub iterations: u32,
    pub least_radius: f32,
    pub greatest_radius: f32,
    pub greatest_speed: f32,
    /// The greatest inverse mass times radius.
    pub lightness: f32,
    least_cell: f32,
    greatest_cell: f32,
    /// The greatest cell that a common gait needs, or 0.
    common_cell: f32,
}

impl TierParams {
    fn of(gait: &Gait, presence: Presence) -> Self {
        // Contacts are solved after a step, so a cell needs room for one step.
        let cell = 2.0 * gait.radius + gait.speed;
        // A longer step makes a deeper overlap, which takes more iterations to undo.
        let needed = (4.0 * gait.speed / gait.radius).round() as u32;
        Self {
            flies: gait.flies,
            iterations: needed.clamp(2, 8).next_power_of_two(),
            least_radius: gait.radius,
            greatest_radius: gait.radius,
            greatest_speed: gait.speed,
            lightness: gait.inverse_mass * gait.radius,
            least_cell: cell,
            greatest_cell: cell,
            common_cell: if presence == Presence::Common { cell } else { 0.0 },
        }
    }

    /// Whether only its speed keeps it out of a slower tier that has a common gait.
    pub fn outruns(&self, other: &Self) -> bool {
        let greatest = max(self.greatest_radius, other.greatest_radius);
        self.flies == other.flies
            && self.iterations > other.iterations
            && other.common_cell > 0.0
            && greatest <= SPREAD * min(self.least_radius, other.least_radius)
    }

    /// The parameters of a tier with the gaits of both; `None` if they differ too much.
    fn join(self, other: Self) -> Option<Self> {
        let both = Self {
            least_radius: min(self.least_radius, other.least_radius),
            greatest_radius: max(self.greatest_radius, other.greatest_radius),
            greatest_speed: max(self.greatest_speed, other.greatest_speed),
            lightness: max(self.lightness, other.lightness),
            least_cell: min(self.least_cell, other.least_cell),
            greatest_cell: max(self.greatest_cell, other.greatest_cell),
            common_cell: max(self.common_cell, other.common_cell),
            ..self
        };
        let is_narrow = both.greatest_radius <= SPREAD * both.least_radius
            && both.greatest_cell <= SPREAD * both.least_cell
            && (both.common_cell == 0.0 || both.greatest_cell <= WIDENING * both.common_cell);
        (is_narrow && (self.flies, self.iterations) == (other.flies, other.iterations))
            .then_some(both)
    }
}

/// Makes empty tiers for the gaits that are `used`. Also returns the tier number of each of those gaits.
pub(super) fn plan(extent: Vec2, gaits: &[Gait], used: &[Presence]) -> (Vec<Tier>, Vec<usize>) {
    let mut by_size: Vec<usize> =
        (0..gaits.len()).filter(|&gait| used[gait] != Presence::None).collect();
    by_size.sort_by(|&a, &b| gaits[a].radius.total_cmp(&gaits[b].radius));
    let (mut tiers, mut tier_of) = (Vec::<TierParams>::new(), vec![0; gaits.len()]);
    for gait in by_size {
        let own = TierParams::of(&gaits[gait], used[gait]);
        let fit = tiers.iter().enumerate().find_map(|(at, params)| Some((at, params.join(own)?)));
        tier_of[gait] = fit.map_or(tiers.len(), |(at, _)| at);
        match fit {
            Some((at, both)) => tiers[at] = both,
            None => tiers.push(own),
        }
    }
    let tier = |params: TierParams| Tier {
        params,
        grid: Grid::new(extent, params.greatest_cell),
        sides: SideIndex::default(),
    };
    (tiers.into_iter().map(tier).collect(), tier_of)
}
