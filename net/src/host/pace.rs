//! When the host runs a tick, and how far ahead orders are given.

use std::time::Duration;

const MAX_DELAY: Duration = Duration::from_secs(2);
/// The delay rises at once, and falls by a step only after this long with no need of it.
const CALM: Duration = Duration::from_secs(2);
/// A player may be this far behind, beyond the delay, before the match waits for it.
const SLACK: Duration = Duration::from_secs(1);
/// A shorter wait is not shown in the lobby.
const NOTICEABLE: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub struct Pace {
    pub period: Duration,
    pub delay: u32,
    needed_at: Duration,
    due: Duration,
    /// How much longer the match may wait. Running earns it back, second for second, so slow players
    /// can halve the speed of a match and can never stop it.
    patience: Duration,
    max_patience: Duration,
    /// Since when it has been waiting, and when that was last counted.
    waiting_since: Option<Duration>,
    counted_at: Duration,
}

impl Pace {
    pub fn new(period: Duration, patience: Duration) -> Self {
        let [needed_at, due, counted_at] = [Duration::ZERO; 3];
        let (max_patience, waiting_since) = (patience, None);
        Self { period, delay: 0, needed_at, due, patience, max_patience, waiting_since, counted_at }
    }

    pub fn max_delay(&self) -> u32 {
        self.ticks(MAX_DELAY)
    }

    /// Follows the longest round trip to a player. It takes all of one for a turn to reach the
    /// player and an order to come back.
    pub fn adapt(&mut self, now: Duration, round_trip: Duration) {
        let needed = self.ticks(round_trip.min(MAX_DELAY)).max(1);
        if needed >= self.delay {
            (self.delay, self.needed_at) = (needed, now);
        } else if now - self.needed_at >= CALM {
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
    pub fn rest(&mut self, now: Duration) {
        (self.due, self.counted_at, self.waiting_since) = (self.due.max(now), now, None);
    }

    /// Whether to run a tick now.
    pub fn advance(&mut self, now: Duration, is_anyone_behind: bool) -> bool {
        let elapsed = now - std::mem::replace(&mut self.counted_at, now);
        self.patience = match self.waiting_since {
            Some(_) => self.patience.saturating_sub(elapsed),
            None => (self.patience + elapsed).min(self.max_patience),
        };
        if now < self.due {
            return false;
        } else if is_anyone_behind && !self.patience.is_zero() {
            self.waiting_since.get_or_insert(now);
            return false;
        }
        // A late tick is made up for, but not a wait or a long hold-up.
        let grace = if self.waiting_since.take().is_some() { 0 } else { 3 };
        self.due = self.due.max(now.saturating_sub(self.period * grace)) + self.period;
        true
    }

    fn ticks(&self, time: Duration) -> u32 {
        time.as_nanos().div_ceil(self.period.as_nanos()) as u32
    }
}
