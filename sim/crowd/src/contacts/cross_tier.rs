//! Contacts between the balls of two tiers.
//!
//! Once a tick, each ball of the less numerous tier looks for its pairs in the other tier's grid. So a few giants cost
//! the crowd around them only the contacts themselves.

use fearless_simd::dispatch;
use throng_math::{Vec2, max, min};
use throng_tasks::{OneThread, for_each_task};

use super::pair::Contact;
use super::strip::{BallRun, PairSearch, Strip};
use super::{Ball, Pressure, Solver};
use crate::space::Tier;

/// Two balls are a pair if their gap is less than this fraction of the larger radius. That is the depth of a bow wave,
/// and covers the gaps that corrections may still close.
const MARGIN: f32 = 0.4;
/// A light ball starts to resist a heavy ball when its load is this fraction of its radius.
const JAM_START: f32 = 0.3;
/// At this fraction the light ball is jammed: neither a heavy ball nor its bow wave moves it.
const JAM_FULL: f32 = 0.5;
/// Fewer pairs than this are not worth a second thread.
const FEW_PAIRS: usize = 2048;

/// The pairs that may touch, between two tiers.
#[derive(Debug, Default)]
pub(super) struct CrossTierPairs {
    /// The numbers of the tier with the larger balls, and of the other.
    pub tiers: [usize; 2],
    is_large_fewer: bool,
    strips: Vec<Strip>,
}

impl CrossTierPairs {
    /// Replaces the pairs.
    pub fn find(&mut self, tiers: &[Tier], solvers: &[Solver], [large, small]: [usize; 2]) {
        self.tiers = [large, small];
        self.is_large_fewer = tiers[large].grid.len() <= tiers[small].grid.len();
        let numbers = swapped_unless(self.is_large_fewer, self.tiers);
        let (many, margin) = (&tiers[numbers[1]].params, MARGIN * tiers[large].params.least_radius);
        let search = PairSearch {
            grids: numbers.map(|number| &tiers[number].grid),
            balls: numbers.map(|number| &solvers[number].balls),
            margin,
            // The grid has the others where they were before their step.
            beyond: many.greatest_radius + many.greatest_speed + margin,
        };
        search.cut(&mut self.strips);
        let level = solvers[large].simd.level();
        for_each_task(self.strips.iter_mut().filter(|it| !it.ranks[0].is_empty()), |strip| {
            // Strips share cache lines, so a task writes there only once.
            let mut own = std::mem::take(strip);
            dispatch!(level, simd => search.find(simd, &mut own));
            *strip = own;
        });
    }

    /// Corrects each pair of a strip in turn. A mean, as in a Jacobi iteration, would let a giant sink into the crowd
    /// that it pushes. With `bow_waves`, the tier of the larger balls, those make their waves first.
    pub fn correct(&self, solvers: [&mut Solver; 2], bow_waves: Option<&Tier>) {
        let count: usize = self.strips.iter().map(|strip| strip.pairs.len()).sum();
        let _threads = OneThread::when(count < FEW_PAIRS);
        let mut solvers = swapped_unless(self.is_large_fewer, solvers);
        for parity in 0..2 {
            let [mut few, mut many] = solvers.each_mut().map(|solver| BallRun::all(solver));
            let strips = self.strips.iter().skip(parity).step_by(2);
            let tasks = strips.filter(|it| !it.pairs.is_empty()).map(|Strip { ranks, pairs }| {
                (pairs, [few.take(ranks[0].clone()), many.take(ranks[1].clone())])
            });
            for_each_task(tasks, |(pairs, runs)| {
                let [mut large, mut small] = swapped_unless(self.is_large_fewer, runs);
                let ranks = |&[a, b]: &[u32; 2]| {
                    swapped_unless(self.is_large_fewer, [a as usize, b as usize])
                };
                if let Some(tier) = bow_waves {
                    for pair in pairs {
                        make_bow_wave(&large, &mut small, ranks(pair), tier);
                    }
                }
                pairs.iter().for_each(|pair| correct(&mut large, &mut small, ranks(pair)));
            });
        }
    }
}

#[inline]
fn swapped_unless<T>(is_kept: bool, [a, b]: [T; 2]) -> [T; 2] {
    if is_kept { [a, b] } else { [b, a] }
}

/// Moves a packed ball in front of a heavy ball around it, like the bow wave of a ship.
///
/// A push crosses one contact in an iteration, so without this a giant could walk only as fast as the crowd in
/// front of it disperses. Balls that touch nothing are not moved.
#[inline]
fn make_bow_wave(large: &BallRun<'_>, small: &mut BallRun<'_>, [a, b]: [usize; 2], tier: &Tier) {
    let (heavy, light, load) = (large.get(a), small.get(b), small.pressure(b).load);
    let slack = 1.0 - load / (JAM_FULL * light.radius);
    if load == 0.0 || slack <= 0.0 || light.inverse_mass <= heavy.inverse_mass {
        return;
    }
    let step = heavy.position - tier.grid.position(a);
    let step = step.clamp_length_max(tier.params.greatest_speed);
    let (out, distance) = (light.position - heavy.position).normalize_and_length();
    if step.dot(out) > 0.0 {
        let gap = max(0.0, distance - heavy.radius - light.radius);
        let nearness = max(0.0, 1.0 - gap / (2.0 * MARGIN * heavy.radius));
        let lightness = 1.0 - 2.0 * share_by_mass(heavy, light);
        let flow = out * (2.0 * step.dot(out)) - step;
        small.shift(b, flow * (nearness * lightness * slack));
    }
}

/// Parts a pair, and adds to their pressures.
#[inline]
fn correct(large: &mut BallRun<'_>, small: &mut BallRun<'_>, [a, b]: [usize; 2]) {
    let (one, other) = (large.get(a), small.get(b));
    let Some(contact) = Contact::between(one, other, [2 * a, 2 * b + 1]) else { return };
    let share = if one.inverse_mass <= other.inverse_mass {
        share_of_heavy(one, other, *small.pressure(b))
    } else {
        1.0 - share_of_heavy(other, one, *large.pressure(a))
    };
    let away = contact.offset / contact.length;
    apply_correction(large, a, away, contact.depth, share);
    apply_correction(small, b, -away, contact.depth, 1.0 - share);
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
fn apply_correction(balls: &mut BallRun<'_>, rank: usize, away: Vec2, depth: f32, share: f32) {
    balls.shift(rank, away * (depth * share));
    let (pressure, load) = (balls.pressure(rank), depth * min(share, 0.5));
    pressure.push += away * load;
    pressure.load += load;
}
