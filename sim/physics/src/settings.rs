//! The settings that apply to every body.

use glam::Vec3;
use throng_ecs::{Encode, Resource};

use crate::error::Result;
use crate::limits;

/// The resource that sets gravity and the length of a step.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Resource)]
#[channel(sim, name = "physics::Settings")]
#[non_exhaustive]
pub struct PhysicsSettings {
    /// An acceleration; 9.81 down by default. A change wakes no body.
    pub gravity: Vec3,
    /// The solver's steps in a tick, from 1 to 64; 4 by default.
    pub substeps: u32,
    /// The seconds for which a body must stay under its sleep thresholds; 0.5 by default.
    pub sleep_delay: f32,
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self { gravity: Vec3::new(0.0, 0.0, -9.81), substeps: 4, sleep_delay: 0.5 }
    }
}

impl PhysicsSettings {
    pub(crate) fn check(&self) -> Result<()> {
        limits::vector("gravity", self.gravity, 1e3)?;
        limits::count("substeps", self.substeps as usize, [1, 64])?;
        limits::number("the sleep delay", self.sleep_delay, [0.0, f32::INFINITY])
    }
}
