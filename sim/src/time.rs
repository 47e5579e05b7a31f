//! The simulation's own clock.

use throng_ecs::{Encode, Resource};

/// The resource that says which tick it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Resource)]
#[channel(sim, name = "sim::Time")]
pub struct Time {
    pub(crate) tick: u64,
    pub(crate) rate: u32,
}

impl Time {
    /// The usual number of ticks in a second.
    pub const DEFAULT_RATE: u32 = 15;

    /// How many ticks are complete, which is also the number of the one under way.
    pub fn tick(self) -> u64 {
        self.tick
    }

    /// Ticks in a second.
    pub fn rate(self) -> u32 {
        self.rate
    }

    /// The length of a tick.
    pub fn seconds_per_tick(self) -> f32 {
        1.0 / self.rate as f32
    }
}
