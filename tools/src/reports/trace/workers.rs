//! Times the jobs that a pool's other threads take, with no hook in the code that makes the jobs.
//!
//! Rayon does not report when a thread is busy. So each thread is given one long job: a loop that asks rayon for other
//! jobs, and reads the clock around each.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Barrier, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use rayon::Yield;
use throng_frontend::clock;

/// As in rayon's own loop, a thread that finds no job this many times in a row goes to sleep.
const TRIES_BEFORE_SLEEP: u32 = 32;
/// About the time that rayon takes to wake a thread.
const SLEEP: Duration = Duration::from_micros(30);

/// The threads of a pool. Clones share one list of jobs.
#[derive(Clone, Debug)]
pub struct Workers {
    pub count: usize,
    /// The index of the thread that runs the ticks. Its jobs are not listed.
    pub leader: usize,
    jobs: Arc<Mutex<Vec<Job>>>,
    released: Arc<AtomicBool>,
}

#[derive(Debug)]
pub struct Job {
    pub thread: usize,
    pub time: Range<Duration>,
}

impl Workers {
    pub fn of_this_pool() -> Self {
        let leader = rayon::current_thread_index().expect("battles are fought in a pool");
        let count = rayon::current_num_threads();
        Self { count, leader, jobs: Arc::default(), released: Arc::default() }
    }

    /// Runs `work` on this thread, and records the jobs that the other threads run meanwhile.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> T {
        // Wait until all loops have begun. A thread that began its loop inside another job would never finish that job.
        let in_place = Barrier::new(self.count);
        rayon::in_place_scope(|scope| {
            scope.spawn_broadcast(|_, context| {
                if context.index() != self.leader {
                    in_place.wait();
                    self.serve(context.index());
                }
            });
            in_place.wait();
            let _release = Release(self);
            work()
        })
    }

    /// Gives the threads back to rayon.
    pub fn release(&self) {
        self.released.store(true, Relaxed);
    }

    pub fn jobs(&self) -> MutexGuard<'_, Vec<Job>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, thread: usize) {
        let mut tries = 0;
        while !self.released.load(Relaxed) {
            let started = clock::now();
            if rayon::yield_now() == Some(Yield::Executed) {
                let time = started..clock::now();
                self.jobs().push(Job { thread, time });
                tries = 0;
            } else if tries < TRIES_BEFORE_SLEEP {
                tries += 1;
                thread::yield_now();
            } else {
                thread::sleep(SLEEP);
            }
        }
    }
}

/// Ends the loops even if the work panics, as the scope waits for them.
struct Release<'a>(&'a Workers);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        self.0.release();
    }
}
