//! Turns the time between frames into whole ticks.

use std::time::Duration;

/// A tick, in the units of [`Pacer::owed`]: nanoseconds times ticks a second times thousandths of
/// normal speed. Whole numbers keep a long game from drifting.
const TICK: u128 = 1_000_000_000 * 1000;

/// An accumulator of real time, with pause, single step and speed. It never affects a hash.
///
/// ```
/// use std::time::Duration;
/// use throng_sim::Pacer;
///
/// let mut pacer = Pacer::new(10);
/// assert_eq!(pacer.advance(Duration::from_millis(250)), 2);
/// assert_eq!(pacer.fraction(), 0.5);
/// ```
#[derive(Clone, Debug)]
pub struct Pacer {
    pub(crate) rate: u32,
    speed_in_thousandths: u32,
    max_catch_up: u32,
    paused: bool,
    steps: u32,
    /// Time that has passed and is not yet a whole tick.
    owed: u128,
}

impl Pacer {
    /// A running pacer at normal speed, for `rate` ticks a second.
    pub fn new(rate: u32) -> Self {
        Self { rate, speed_in_thousandths: 1000, max_catch_up: 4, paused: false, steps: 0, owed: 0 }
    }

    /// Takes the time since the last call, and says how many ticks to run now.
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        if self.paused {
            let due = self.steps.min(self.max_catch_up);
            self.steps -= due;
            return due;
        }
        let pace = u128::from(self.rate) * u128::from(self.speed_in_thousandths);
        let owed = elapsed.as_nanos().saturating_mul(pace).saturating_add(self.owed);
        self.owed = owed % TICK;
        (owed / TICK).min(self.max_catch_up.into()) as u32
    }

    /// How far real time has got into the next tick, from 0 to 1. Renderers interpolate by it.
    pub fn fraction(&self) -> f32 {
        self.owed as f32 / TICK as f32
    }

    /// Sets the most ticks that one [`advance`](Self::advance) asks for: at least 1, and 4 by default. Time beyond that
    /// is dropped, so a slow machine runs slowly and does not freeze.
    pub fn set_max_catch_up(&mut self, ticks: u32) {
        self.max_catch_up = ticks.max(1);
    }

    /// Game seconds per real second.
    pub fn speed(&self) -> f32 {
        self.speed_in_thousandths as f32 / 1000.0
    }

    /// Sets the speed, to the nearest thousandth. A negative speed, or NaN, counts as 0.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed_in_thousandths = (speed * 1000.0).round() as u32;
    }

    /// Whether real time is being ignored.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses or resumes. Single steps that have not run are forgotten.
    pub fn set_paused(&mut self, paused: bool) {
        (self.paused, self.steps) = (paused, 0);
    }

    /// Pauses, and asks for exactly one more tick.
    pub fn single_step(&mut self) {
        (self.paused, self.steps) = (true, self.steps.saturating_add(1));
    }
}
