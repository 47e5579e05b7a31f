//! Contacts between the balls of two tiers.
//!
//! Once a tick, each ball of the less numerous tier looks for its pairs in the other tier's grid. So a few giants cost
//! the crowd around them only the contacts themselves.

use throng_math::{Vec2, max, min};
use throng_tasks::for_each_task;

use super::pair::Contact;
use super::{Ball, Pressure, Solver};
use crate::space::Tier;

/// Two balls are a pair if their gap is less than this fraction of the larger radius. That is the depth of a bow wave,
/// and covers the gaps that corrections may still close.
const MARGIN: f32 = 0.4;
/// A light ball starts to resist a heavy ball when its load is this fraction of its radius.
const JAM_START: f32 = 0.3;
/// At this fraction the light ball is jammed: neither a heavy ball nor its bow wave moves it.
const JAM_FULL: f32 = 0.5;

/// The pairs that may touch, between two tiers.
#[derive(Debug)]
pub(super) struct CrossTierPairs {
    /// The numbers of the tier with the larger balls, and of the other.
    pub tiers: [usize; 2],
    /// A rank in each of the two tiers.
    pairs: Vec<[u32; 2]>,
}

impl CrossTierPairs {
    pub fn find(tiers: &[Tier], solvers: &[Solver], [large, small]: [usize; 2]) -> Self {
        let is_large_fewer = tiers[large].grid.len() <= tiers[small].grid.len();
        let numbers = if is_large_fewer { [large, small] } else { [small, large] };
        let [few, many] = numbers.map(|number| &tiers[number]);
        let [seekers, others] = numbers.map(|number| &solvers[number].balls);
        let margin = MARGIN * tiers[large].params.least_radius;
        // The grid has the others where they were before their step.
        let beyond = many.params.greatest_radius + many.params.greatest_speed + margin;
        let mut by_band = vec![Vec::new(); few.grid.bands.len()];
        for_each_task(few.grid.band_ranks().zip(&mut by_band), |(ranks, found)| {
            let mut pairs = Vec::new();
            for rank in ranks {
                let ball = seekers.get(rank);
                let reach = ball.radius + beyond;
                let max_candidates =
                    others.max_candidates as f32 * max(1.0, reach / many.grid.cell_size());
                let is_near = |&other: &usize| {
                    let other = others.get(other);
                    let near = ball.radius + other.radius + margin;
                    ball.position.distance_squared(other.position) < near * near
                };
                let pair = |other| if is_large_fewer { [rank, other] } else { [other, rank] };
                for run in many.grid.runs_in(ball.position - reach, ball.position + reach) {
                    let near = seekers.sample(run, max_candidates as usize, rank).filter(is_near);
                    pairs.extend(near.map(|other| pair(other).map(|rank| rank as u32)));
                }
            }
            *found = pairs;
        });
        Self { tiers: [large, small], pairs: by_band.concat() }
    }

    /// Moves the packed balls in front of each heavy ball around it, like the bow wave of a ship.
    ///
    /// A push crosses one contact in an iteration, so without this a giant could walk only as fast as the crowd in
    /// front of it disperses. Balls that touch nothing are not moved.
    pub fn make_bow_waves(&self, [large, small]: [&mut Solver; 2], tier: &Tier) {
        for [a, b] in self.ranks() {
            let (heavy, light, load) =
                (large.balls.get(a), small.balls.get(b), small.pressures[b].load);
            let slack = 1.0 - load / (JAM_FULL * light.radius);
            if load == 0.0 || slack <= 0.0 || light.inverse_mass <= heavy.inverse_mass {
                continue;
            }
            let step = heavy.position - tier.grid.position(a);
            let step = step.clamp_length_max(tier.params.greatest_speed);
            let (out, distance) = (light.position - heavy.position).normalize_and_length();
            if step.dot(out) > 0.0 {
                let gap = max(0.0, distance - heavy.radius - light.radius);
                let nearness = max(0.0, 1.0 - gap / (2.0 * MARGIN * heavy.radius));
                let lightness = 1.0 - 2.0 * share_by_mass(heavy, light);
                let flow = out * (2.0 * step.dot(out)) - step;
                small.balls.shift(b, flow * (nearness * lightness * slack));
            }
        }
    }

    /// Corrects each pair in turn, and adds to their pressures. A mean, as in a Jacobi iteration,
    /// would let a giant sink into the crowd that it pushes.
    pub fn correct(&self, [large, small]: [&mut Solver; 2]) {
        for [a, b] in self.ranks() {
            let (one, other) = (large.balls.get(a), small.balls.get(b));
            let Some(contact) = Contact::between(one, other, [2 * a, 2 * b + 1]) else { continue };
            let share = if one.inverse_mass <= other.inverse_mass {
                share_of_heavy(one, other, small.pressures[b])
            } else {
                1.0 - share_of_heavy(other, one, large.pressures[a])
            };
            let away = contact.offset / contact.length;
            apply_correction(large, a, away, contact.depth, share);
            apply_correction(small, b, -away, contact.depth, 1.0 - share);
        }
    }

    fn ranks(&self) -> impl Iterator<Item = [usize; 2]> {
        self.pairs.iter().map(|&[a, b]| [a as usize, b as usize])
    }
}

#[inline]
fn share_by_mass(ball: Ball, other: Ball) -> f32 {
    ball.inverse_mass / (ball.inverse_mass + other.inverse_mass)
}

/// The heavier ball's share of a correction. A light ball that is jammed against others counts as heavier. Otherwise a
/// giant would crush every ball that cannot get out of its way in time.
#[inline]
fn share_of_heavy(heavy: Ball, light: Ball, on_light: Pressure) -> f32 {
    let jam = (on_light.load / light.radius - JAM_START) / (JAM_FULL - JAM_START);
    if heavy.inverse_mass > 0.0 { max(share_by_mass(heavy, light), min(jam, 1.0)) } else { 0.0 }
}

/// Moves a ball by its share of an overlap. Its pressure rises by that share too, so light balls do not slow it.
#[inline]
fn apply_correction(solver: &mut Solver, rank: usize, away: Vec2, depth: f32, share: f32) {
    solver.balls.shift(rank, away * (depth * share));
    let load = depth * min(share, 0.5);
    solver.pressures[rank].push += away * load;
    solver.pressures[rank].load += load;
}
