//! A limit on how often something may happen.

use std::time::Duration;

/// A token bucket. It allows a burst at once, and after that one event for each period that has passed.
#[derive(Debug)]
pub struct RateLimit {
    period: Duration,
    burst: u32,
    /// The time at which the bucket is full again.
    full_at: Duration,
}

impl RateLimit {
    pub fn new(period: Duration, burst: u32) -> Self {
        Self { period, burst, full_at: Duration::ZERO }
    }

    pub fn take(&mut self, now: Duration) -> bool {
        let is_allowed = self.has_room(now);
        if is_allowed {
            self.full_at = self.full_at.max(now) + self.period;
        }
        is_allowed
    }

    /// Whether [`take`](Self::take) would succeed.
    pub fn has_room(&self, now: Duration) -> bool {
        self.full_at.max(now) + self.period <= now + self.period * self.burst
    }

    /// Whether a whole burst is allowed, as it is for a new limit.
    pub fn is_full(&self, now: Duration) -> bool {
        self.full_at <= now
    }
}
