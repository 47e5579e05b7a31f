//! Keeps regiments that close on an enemy from walking into each other. One that finds a friend in its way edges round it.

use throng_math::{Vec2, max, min};

use crate::state::{KindRules, LEAST_REGIMENT, Regiment, RegimentId, Roster};

/// Regiments leave this many metres between them.
const INTERVAL: f32 = 0.5;
/// The shares of its pace at which a regiment moves out of a friend, and round one that blocks it.
const PARTING: f32 = 0.3;
const EDGING: f32 = 0.5;
/// It looks at no more than this many regiments on each side of it in x.
const MAX_NEIGHBOURS: usize = 64;

/// The box round a regiment's slots.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    id: RegimentId,
    side: u8,
    shoots: bool,
    centre: Vec2,
    facing: Vec2,
    half: Vec2,
    /// In metres a tick.
    velocity: Vec2,
}

/// In order of x.
pub(crate) struct Traffic(Vec<Footprint>);

impl Footprint {
    /// `None` for one that others need not mind: it flies, or is small.
    pub fn of(
        id: RegimentId,
        regiment: &Regiment,
        kind: &KindRules,
        roster: &Roster,
    ) -> Option<Self> {
        let anchor =
            regiment.anchor.filter(|_| !kind.gait.flies && regiment.members >= LEAST_REGIMENT)?;
        let (centre, half) =
            (anchor.place(0.5 * (anchor.low + anchor.high)), 0.5 * (anchor.high - anchor.low));
        Some(Self {
            id,
            side: roster.side(regiment.team),
            shoots: kind.is_shooter,
            centre,
            facing: anchor.facing,
            half,
            velocity: anchor.velocity,
        })
    }

    fn reach_along(&self, axis: Vec2) -> f32 {
        self.half.x * self.facing.dot(axis).abs() + self.half.y * self.facing.perp_dot(axis).abs()
    }

    /// The shortest way out of another box after a step, and its length. By the separating axis test.
    fn overlap(&self, step: Vec2, other: &Self) -> Option<(Vec2, f32)> {
        let offset = self.centre + step - other.centre;
        let depth = |axis: Vec2| {
            let depth = self.reach_along(axis) + other.reach_along(axis) + INTERVAL
                - offset.dot(axis).abs();
            (axis * offset.dot(axis).signum(), depth)
        };
        let axes = [other.facing, other.facing.perp(), self.facing, self.facing.perp()];
        axes.into_iter().map(depth).min_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 > 0.0)
    }
}

impl Traffic {
    pub fn new(mut all: Vec<Footprint>) -> Self {
        all.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
        Self(all)
    }

    /// Visits each regiment that touches another, or will in this many ticks. It may visit one several times.
    pub fn for_each_meeting(&self, ticks: f32, mut visit: impl FnMut(RegimentId)) {
        let reach =
            |it: &Footprint| it.reach_along(Vec2::X) + it.velocity.x.abs() * ticks + INTERVAL;
        let greatest = self.0.iter().map(reach).fold(0.0, max);
        for (at, own) in self.0.iter().enumerate() {
            let end = own.centre.x + reach(own) + greatest;
            for other in self.0[at + 1..].iter().take_while(|it| it.centre.x < end) {
                let steps = [Vec2::ZERO, (own.velocity - other.velocity) * ticks];
                if steps.into_iter().any(|step| own.overlap(step, other).is_some()) {
                    visit(own.id);
                    visit(other.id);
                }
            }
        }
    }

    /// A regiment's velocity, in metres a second, once it has given way. Those who fight hand to hand go through shooters.
    pub fn give_way(&self, own: &Footprint, wanted: Vec2, pace: f32) -> Vec2 {
        let at = self.0.partition_point(|it| it.centre.x < own.centre.x);
        let near =
            &self.0[at.saturating_sub(MAX_NEIGHBOURS)..self.0.len().min(at + MAX_NEIGHBOURS)];
        let mut velocity = wanted;
        for other in near
            .iter()
            .filter(|it| it.id != own.id && it.side == own.side && (own.shoots || !it.shoots))
        {
            let Some((out, depth)) = own.overlap(wanted, other) else { continue };
            let into = max(0.0, -velocity.dot(out));
            velocity += out * min(depth, into + PARTING * pace);
            if into > 0.7 * wanted.length() && !own.shoots {
                velocity += out.perp()
                    * (out.perp().dot(own.centre - other.centre).signum() * EDGING * pace);
            }
        }
        velocity.clamp_length_max(pace)
    }
}
