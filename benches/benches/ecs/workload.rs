//! One contender's work for one row, prepared once and sampled many times.

use std::hint::black_box;

use throng_benches::time;

use crate::row::Row;

pub struct Workload(Box<dyn FnMut(&mut Sample)>);

impl Workload {
    /// `run` takes one sample, and leaves things ready for the next.
    pub fn new(run: impl FnMut(&mut Sample) + 'static) -> Self {
        Self(Box::new(run))
    }

    /// Runs once and returns what it checked. Contenders agree only after equally many runs.
    pub fn checks(&mut self, row: Row) -> Vec<u64> {
        self.run(row, Some(Vec::new())).checks.unwrap_or_default()
    }

    /// Runs once and returns the nanoseconds per entity.
    pub fn sample(&mut self, row: Row) -> f64 {
        self.run(row, None).nanoseconds / f64::from(row.passes()) / f64::from(row.entities())
    }

    fn run(&mut self, row: Row, checks: Option<Vec<u64>>) -> Sample {
        let mut sample = Sample { passes: row.passes(), nanoseconds: 0.0, checks };
        (self.0)(&mut sample);
        sample
    }
}

/// The clock and the checks of one run. Whatever happens outside `time` is free.
pub struct Sample {
    passes: u32,
    nanoseconds: f64,
    checks: Option<Vec<u64>>,
}

impl Sample {
    /// Adds the row's passes of `work` to the time.
    pub fn time(&mut self, mut work: impl FnMut()) {
        // An opaque call keeps the compiler from merging passes or dropping their results.
        let work: &mut dyn FnMut() = black_box(&mut work);
        self.nanoseconds += time(|| (0..self.passes).for_each(|_| work()));
    }

    /// Records a value on which all contenders must agree. Only the first run computes it.
    pub fn check(&mut self, value: impl FnOnce() -> u64) {
        if let Some(checks) = &mut self.checks {
            checks.push(value());
        }
    }
}
