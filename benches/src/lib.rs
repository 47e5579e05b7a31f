//! What the benchmarks share: a clock, the baseline, a camera, their arguments, and a table of targets.

mod floor;
mod flyover;
mod words;

use std::process::ExitCode;
use std::time::Instant;

pub use floor::floor;
pub use flyover::Flyover;
pub use words::Words;

/// The nanoseconds that some work takes.
#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
#[inline]
pub fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64
}

/// The middle value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The value at a percentile, by nearest rank.
pub fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

/// Prints each ratio beside its target, and remembers whether all were met.
#[derive(Debug, Default)]
pub struct Targets {
    missed: u32,
}

impl Targets {
    /// A figure that must not pass `limit`.
    pub fn at_most(&mut self, name: &str, ratio: f64, limit: f64) {
        self.judge(name, ratio, &format!("at most {limit}"), ratio <= limit);
    }

    /// A ratio that must reach `limit`.
    pub fn at_least(&mut self, name: &str, ratio: f64, limit: f64) {
        self.judge(name, ratio, &format!("at least {limit}"), ratio >= limit);
    }

    /// Failure if any target was missed.
    pub fn status(&self) -> ExitCode {
        ExitCode::from(u8::from(self.missed > 0))
    }

    fn judge(&mut self, name: &str, ratio: f64, target: &str, met: bool) {
        println!("{name:<58} {ratio:>7.2}  {target:<13} {}", if met { "met" } else { "MISSED" });
        self.missed += u32::from(!met);
    }
}
