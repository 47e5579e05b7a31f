//! The ticks at which a repeating event, such as a wave, happens.

use super::Rules;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timetable {
    pub first: u64,
    /// At least 1.
    pub period: u64,
    /// `u64::MAX` if there is no end.
    pub last: u64,
}

impl Timetable {
    /// `start` and `every` are in seconds. If `times` is 0, there is no end.
    pub fn new(rules: &Rules, start: f32, every: f32, times: u32) -> Self {
        let (first, period) = (rules.ticks(start).into(), rules.ticks(every).max(1).into());
        let last = u64::from(times).checked_sub(1).map_or(u64::MAX, |more| first + more * period);
        Self { first, period, last }
    }

    /// How many times the event has happened before, if it happens in this tick.
    pub fn number_at(self, tick: u64) -> Option<u64> {
        (self.next_from(tick) == Some(tick)).then(|| (tick - self.first) / self.period)
    }

    /// The first tick, from this one on, in which the event happens.
    pub fn next_from(self, tick: u64) -> Option<u64> {
        let next = self.first + tick.saturating_sub(self.first).next_multiple_of(self.period);
        (next <= self.last).then_some(next)
    }
}
