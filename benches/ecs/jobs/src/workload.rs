//! One contender's work for one row and size, prepared once and run many times.

use std::fmt;
use std::hint::black_box;
use std::time::Instant;

/// A job that can be run again and again.
pub struct Workload {
    operations: u32,
    run: Box<dyn FnMut(&mut Sample)>,
}

impl Workload {
    /// `run` takes one sample, and leaves things ready for the next. Its time is divided by `operations`.
    pub fn new(operations: u32, run: impl FnMut(&mut Sample) + 'static) -> Self {
        Self { operations, run: Box::new(run) }
    }

    /// Runs once, and returns what it checked. Contenders agree only on their first run.
    pub(crate) fn checks(&mut self) -> Vec<u64> {
        let mut sample = Sample { passes: 1, nanoseconds: 0.0, checks: Some(Vec::new()) };
        (self.run)(&mut sample);
        sample.checks.unwrap_or_default()
    }

    /// Runs once, and returns the nanoseconds of one pass.
    pub(crate) fn sample(&mut self, passes: u32) -> f64 {
        let mut sample = Sample { passes, nanoseconds: 0.0, checks: None };
        (self.run)(&mut sample);
        sample.nanoseconds
    }

    pub(crate) fn operations(&self) -> u32 {
        self.operations
    }
}

impl fmt::Debug for Workload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Workload").finish_non_exhaustive()
    }
}

/// The clock and the checks of one run. Whatever happens outside `time` and `repeat` is free.
#[derive(Debug)]
pub struct Sample {
    passes: u32,
    nanoseconds: f64,
    checks: Option<Vec<u64>>,
}

impl Sample {
    /// Times work that can be done only once in a run.
    pub fn time(&mut self, mut work: impl FnMut()) {
        self.nanoseconds += clock(1, &mut work);
    }

    /// Times work that can be repeated, as often as it takes to outlast a reading of the clock.
    pub fn repeat(&mut self, mut work: impl FnMut()) {
        self.nanoseconds += clock(self.passes, &mut work) / f64::from(self.passes);
    }

    /// Records a value on which all contenders must agree. Only the first run computes it.
    pub fn check(&mut self, value: impl FnOnce() -> u64) {
        if let Some(checks) = &mut self.checks {
            checks.push(value());
        }
    }

    /// Checks a fact that needs no other contender.
    #[track_caller]
    pub fn require(&mut self, holds: impl FnOnce() -> bool) {
        if let Some(checks) = &mut self.checks {
            assert!(holds(), "the job was not done");
            checks.push(1);
        }
    }
}

/// The nanoseconds that some passes take. The opaque call keeps the compiler from merging them or dropping results.
#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
pub(crate) fn clock(passes: u32, work: &mut dyn FnMut()) -> f64 {
    let work = black_box(work);
    let start = Instant::now();
    (0..passes).for_each(|_| work());
    start.elapsed().as_nanos() as f64
}
