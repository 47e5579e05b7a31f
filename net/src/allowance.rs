//! A limit on how often something may happen.

use std::time::Duration;

/// Allows a burst at once, and after that one for each period that has passed.
#[derive(Debug)]
pub struct Allowance {
    period: Duration,
    burst: u32,
    /// When all that has been taken will have been earned.
    even_at: Duration,
}

impl Allowance {
    pub fn new(period: Duration, burst: u32) -> Self {
        Self { period, burst, even_at: Duration::ZERO }
    }

    pub fn take(&mut self, now: Duration) -> bool {
        let is_allowed = self.has_room(now);
        if is_allowed {
            self.even_at = self.even_at.max(now) + self.period;
        }
        is_allowed
    }

    /// Whether [`take`](Self::take) would succeed.
    pub fn has_room(&self, now: Duration) -> bool {
        self.even_at.max(now) + self.period <= now + self.period * self.burst
    }

    /// Whether it is as good as new.
    pub fn is_full(&self, now: Duration) -> bool {
        self.even_at <= now
    }
}
