//! When the host runs a tick, and how far ahead orders are given.

use std::time::Duration;

const MAX_DELAY: Duration = Duration::from_secs(2);
/// The delay rises at once, and falls by a step only after this long with no need of it.
const DELAY_HOLD: Duration = Duration::from_secs(2);
/// A player may be this far behind, beyond the delay, before the match waits for it.
const SLACK: Duration = Duration::from_secs(1);
/// A shorter wait is not shown in the lobby.
const NOTICEABLE: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub struct Pace {
    pub period: Duration,
    pub delay: u32,
    needed_at: Duration,
    due: Duration,
    /// How much longer the match may wait. Running earns the time back, second for second, so slow players can halve
    /// the speed of a match but never stop it.
    wait_budget: Duration,
    max_wait_budget: Duration,
    /// Since when the match has been waiting for a player.
    waiting_since: Option<Duration>,
    counted_at: Duration,
}

impl Pace {
    pub fn new(period: Duration, wait_budget: Duration) -> Self {
        Self { period, wait_budget, max_wait_budget: wait_budget, ..Self::default() }
    }

    pub fn max_delay(&self) -> u32 {
        self.ticks(MAX_DELAY)
    }

    /// Sets the delay from the longest round trip to a player: a turn must reach the player, and an order come back.
    pub fn adapt(&mut self, now: Duration, round_trip: Duration) {
        let needed = self.ticks(round_trip.min(MAX_DELAY)).max(1);
        if needed >= self.delay {
            (self.delay, self.needed_at) = (needed, now);
        } else if now - self.needed_at >= DELAY_HOLD {
            (self.delay, self.needed_at) = (needed.midpoint(self.delay), now);
        }
    }

    pub fn is_behind(&self, player: u64, host: u64) -> bool {
        host.saturating_sub(player) > u64::from(self.delay + self.ticks(SLACK))
    }

    pub fn is_stalled(&self, now: Duration) -> bool {
        self.waiting_since.is_some_and(|since| now - since >= NOTICEABLE)
    }

    pub fn next_tick_at(&self) -> Option<Duration> {
        self.waiting_since.is_none().then_some(self.due)
    }

    /// Lets time pass in which no tick can run.
    pub fn idle(&mut self, now: Duration) {
        (self.due, self.counted_at, self.waiting_since) = (self.due.max(now), now, None);
    }

    /// Whether to run a tick now.
    pub fn advance(&mut self, now: Duration, is_anyone_behind: bool) -> bool {
        let elapsed = now - std::mem::replace(&mut self.counted_at, now);
        self.wait_budget = match self.waiting_since {
            Some(_) => self.wait_budget.saturating_sub(elapsed),
            None => (self.wait_budget + elapsed).min(self.max_wait_budget),
        };
        if now < self.due {
            return false;
        } else if is_anyone_behind && !self.wait_budget.is_zero() {
            self.waiting_since.get_or_insert(now);
            return false;
        }
        // The host catches up after a late tick, but not after a wait or a long stall.
        let grace = if self.waiting_since.take().is_some() { 0 } else { 3 };
        self.due = self.due.max(now.saturating_sub(self.period * grace)) + self.period;
        true
    }

    fn ticks(&self, time: Duration) -> u32 {
        time.as_nanos().div_ceil(self.period.as_nanos()) as u32
    }
}
