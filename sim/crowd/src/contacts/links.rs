//! Contacts between the balls of two tiers.
//!
//! The tier with fewer balls looks them up in the other's grid, once a tick. So a few giants cost
//! the crowd round them nothing but the contacts themselves.

use rayon::prelude::*;
use throng_math::{Vec2, max, min};
use throng_tasks::par_tasks;

use super::pair::Contact;
use super::{Ball, Pressure, Solver};

use crate::space::Tier;

/// Balls are linked if the gap between them is less than this share of the larger radius. That is
/// the depth of a bow wave, and covers the gaps that corrections may yet close.
const MARGIN: f32 = 0.4;
/// A light ball starts to resist a heavy one when its load is the first of these shares of its
/// radius, and cannot be moved at the second. A bow wave lets go of it by then.
const JAMMED: (f32, f32) = (0.3, 0.5);

/// The pairs that may touch, between two tiers.
#[derive(Debug)]
pub(super) struct Links {
    /// The numbers of the tier with the larger balls, and of the other.
    pub tiers: [usize; 2],
    /// A rank in each.
    pairs: Vec<[u32; 2]>,
}

impl Links {
    pub fn find(tiers: &[Tier], solvers: &[Solver], [large, small]: [usize; 2]) -> Self {
        let large_seek = tiers[large].grid.len() <= tiers[small].grid.len();
        let numbers = if large_seek { [large, small] } else { [small, large] };
        let [few, many] = numbers.map(|number| &tiers[number]);
        let [seekers, others] = numbers.map(|number| &solvers[number].balls);
        let margin = MARGIN * tiers[large].class.least_radius;
        // The grid has the others where they were before their step.
        let beyond = many.class.greatest_radius + many.class.greatest_speed + margin;
        let in_band = |band| {
            let mut pairs = Vec::new();
            for rank in few.grid.span(band) {
                let ball = seekers.get(rank);
                let reach = ball.radius + beyond;
                let pile = others.pile as f32 * max(1.0, reach / many.grid.cell_size());
                let is_near = |&other: &usize| {
                    let other = others.get(other);
                    let near = ball.radius + other.radius + margin;
                    ball.position.distance_squared(other.position) < near * near
                };
                let pair = |other| if large_seek { [rank, other] } else { [other, rank] };
                for run in many.grid.runs_in(ball.position - reach, ball.position + reach) {
                    let near = seekers.sample(run, pile as usize, rank).filter(is_near);
                    pairs.extend(near.map(|other| pair(other).map(|rank| rank as u32)));
                }
            }
            pairs
        };
        let parts: Vec<Vec<[u32; 2]>> = par_tasks(few.grid.bands()).map(in_band).collect();
        Self { tiers: [large, small], pairs: parts.concat() }
    }

    /// Carries the packed balls ahead of each heavy one round it, as water goes round a post.
    ///
    /// A push crosses one contact in an iteration, so without this a giant could walk no faster than
    /// the heap in front of it drains. Balls that touch nothing are left for the giant to reach.
    pub fn make_bow_waves(&self, [large, small]: [&mut Solver; 2], tier: &Tier) {
        for [a, b] in self.ranks() {
            let (heavy, light, load) =
                (large.balls.get(a), small.balls.get(b), small.pressures[b].load);
            let slack = 1.0 - load / (JAMMED.1 * light.radius);
            if load == 0.0 || slack <= 0.0 || light.inverse_mass <= heavy.inverse_mass {
                continue;
            }
            let step = heavy.position - tier.grid.position(a);
            let step = step.clamp_length_max(tier.class.greatest_speed);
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
            give_way(large, a, away, contact.depth, share);
            give_way(small, b, -away, contact.depth, 1.0 - share);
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

/// The heavier ball's share of a correction. A light ball that is jammed against others has their
/// weight behind it, or a giant would crush all that cannot get out of its way in time.
#[inline]
fn share_of_heavy(heavy: Ball, light: Ball, on_light: Pressure) -> f32 {
    let jam = (on_light.load / light.radius - JAMMED.0) / (JAMMED.1 - JAMMED.0);
    if heavy.inverse_mass > 0.0 { max(share_by_mass(heavy, light), min(jam, 1.0)) } else { 0.0 }
}

/// A ball feels an overlap only as far as it gives way to it, so what is light does not slow it.
#[inline]
fn give_way(solver: &mut Solver, rank: usize, away: Vec2, depth: f32, share: f32) {
    solver.balls.shift(rank, away * (depth * share));
    let felt = depth * min(share, 0.5);
    solver.pressures[rank].push += away * felt;
    solver.pressures[rank].load += felt;
}
