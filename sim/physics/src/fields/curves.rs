//! The curves of falloffs and waves.

use std::f32::consts::{LN_2, TAU};

use throng_ecs::Encode;
use throng_math::{cos, exp, ln};

/// How a value fades over a region. Each is a curve of `t`, which is 1 at the centre of the region
/// and 0 at its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
#[non_exhaustive]
pub enum Falloff {
    /// `1`
    None,
    /// `t`
    Linear,
    /// `t²`
    Squared,
    /// `2t / (1 + t)`
    Inverse,
    /// `log₂(1 + t)`
    Logarithmic,
}

/// The values that a falloff node gives.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub struct Ramp {
    pub(super) falloff: Falloff,
    pub(super) magnitude: f32,
    pub(super) low: f32,
    pub(super) high: f32,
    pub(super) outside: f32,
}

impl Ramp {
    /// From `magnitude` at the centre of the region to 0 at its edge, and 0 outside it.
    pub fn new(falloff: Falloff, magnitude: f32) -> Self {
        Self { falloff, magnitude, low: 0.0, high: 1.0, outside: 0.0 }
    }

    /// Makes it run from `high` times the magnitude at the centre to `low` times it at the edge.
    pub fn between(self, low: f32, high: f32) -> Self {
        Self { low, high, ..self }
    }

    /// Sets the value outside the region.
    pub fn outside(self, outside: f32) -> Self {
        Self { outside, ..self }
    }

    /// The value at a point that is this share of the way from the centre to the edge.
    pub(super) fn at(self, share: f32) -> f32 {
        if !(0.0..1.0).contains(&share) {
            return self.outside;
        }
        let t = 1.0 - share;
        let curve = match self.falloff {
            Falloff::None => 1.0,
            Falloff::Linear => t,
            Falloff::Squared => t * t,
            Falloff::Inverse => 2.0 * t / (1.0 + t),
            Falloff::Logarithmic => ln(1.0 + t) / LN_2,
        };
        self.magnitude * (self.low + (self.high - self.low) * curve)
    }
}

/// The shape of a wave. Each is a curve of `u`: how many wavelengths a point is ahead of the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
#[non_exhaustive]
pub enum Waveform {
    /// `cos 2πu`: endless ripples.
    Cosine,
    /// `exp(−u²)`: one smooth ring.
    Gaussian,
    /// `max(0, 1 − |u|)`: one ring with sharp limits.
    Falloff,
    /// `exp(u)` behind the front and 0 ahead of it: a shock that dies away.
    Decay,
}

impl Waveform {
    pub(super) fn at(self, u: f32) -> f32 {
        match self {
            Self::Cosine => cos(TAU * u),
            Self::Gaussian => exp(-u * u),
            Self::Falloff => throng_math::max(0.0, 1.0 - u.abs()),
            Self::Decay if u > 0.0 => 0.0,
            Self::Decay => exp(u),
        }
    }
}
