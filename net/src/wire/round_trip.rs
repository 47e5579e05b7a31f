//! An estimate of the round trip, smoothed as RFC 6298 has it.

use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub struct RoundTrip {
    mean: Option<Duration>,
    deviation: Duration,
}

impl RoundTrip {
    const GUESS: Duration = Duration::from_millis(200);

    pub fn add(&mut self, sample: Duration) {
        (self.mean, self.deviation) = match self.mean {
            None => (Some(sample), sample / 4),
            Some(mean) => {
                (Some((7 * mean + sample) / 8), (3 * self.deviation + mean.abs_diff(sample)) / 4)
            }
        };
    }

    pub fn mean(self) -> Option<Duration> {
        self.mean
    }

    /// How much longer than the mean a round trip may well take.
    pub fn jitter(self) -> Duration {
        4 * self.deviation
    }

    /// Few round trips take longer than this.
    pub fn bound(self) -> Duration {
        self.mean.unwrap_or(Self::GUESS) + self.jitter()
    }
}
