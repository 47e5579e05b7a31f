//! Measures the time for which a second thread has no job that it could run.
//!
//! The thread never sleeps: it asks rayon for a job over and over, and adds up the time of the
//! tries that found none. So the figure has neither the cost of waking it nor that of sharing memory.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::Yield;
use throng_tests::on_threads;

/// The nanoseconds for which the second thread has been idle. It has a cache line to itself, as
/// that thread keeps writing to it.
#[derive(Default)]
#[repr(align(128))]
pub struct IdleClock(AtomicU64);

impl IdleClock {
    /// Does some work on a pool of two threads, and lends it the clock.
    pub fn lend<T: Send>(work: impl FnOnce(&Self) -> T + Send) -> T {
        let (clock, done, begun) = (Self::default(), AtomicBool::new(false), Barrier::new(2));
        on_threads(2, || {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    begun.wait();
                    clock.tick_until(&done);
                });
                // While this thread waits here, only the other can take that job.
                begun.wait();
                let _done = SetOnDrop(&done);
                work(&clock)
            })
        })
    }

    pub fn now(&self) -> f64 {
        self.0.load(Relaxed) as f64
    }

    #[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
    fn tick_until(&self, done: &AtomicBool) {
        let mut last = std::time::Instant::now();
        while !done.load(Relaxed) {
            let (outcome, now) = (rayon::yield_now(), std::time::Instant::now());
            if outcome == Some(Yield::Idle) {
                self.0.fetch_add((now - last).as_nanos() as u64, Relaxed);
            }
            last = now;
        }
    }
}

/// The scope waits for the second thread, even if the work panics.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
