//! Parallel tasks that compute in the standard floating-point mode, whatever the host has set.
//!
//! The mode belongs to a thread, and the pool's threads belong to the host. So each task sets the mode for
//! itself. To set it once a tick on every thread would make the tick wait for any that is busy with a job of
//! the host's.
//!
//! A task takes its temporary memory from a [`Scratch`]. [`OneThread`] keeps small work off the pool.

mod float_mode;
mod one_thread;
mod scratch;

use std::sync::Mutex;

pub use float_mode::FloatMode;
pub use one_thread::OneThread;
#[cfg(feature = "rayon")]
use rayon::prelude::*;
pub use scratch::{Scratch, ScratchVec};

/// Makes each item a task of its own on the current pool. All that is chained to the result runs in the
/// [standard mode](FloatMode::standard).
///
/// Any thread can take any task that has not begun. Left alone, rayon hands a thread a quarter of all items
/// for good, and the others wait for its end.
///
/// ```
/// use rayon::prelude::*;
///
/// let halves: Vec<f32> = throng_tasks::par_tasks(&[1.0, 3.0]).map(|x| x / 2.0).collect();
/// assert_eq!(halves, [0.5, 1.5]);
/// ```
#[cfg(feature = "rayon")]
pub fn par_tasks<I>(tasks: I) -> impl IndexedParallelIterator<Item = I::Item>
where
    I: IntoParallelIterator<Iter: IndexedParallelIterator>,
{
    let least = if OneThread::is_on() { usize::MAX } else { 1 };
    let tasks = tasks.into_par_iter().with_max_len(1).with_min_len(least);
    tasks.map_init(FloatMode::standard, |_, task| task)
}

/// Does what `par_tasks(tasks).for_each(run)` does, for any iterator.
///
/// It compiles much faster, as all callers share one copy of rayon's generic code. Each task costs one more
/// indirect call and one uncontended lock.
///
/// ```
/// let mut numbers = [1.0, 3.0];
/// throng_tasks::for_each_task(&mut numbers, |x| *x /= 2.0);
/// assert_eq!(numbers, [0.5, 1.5]);
/// ```
pub fn for_each_task<T: Send>(tasks: impl IntoIterator<Item = T>, run: impl Fn(T) + Sync) {
    let scratch = Scratch::new();
    let waiting = scratch.list(tasks.into_iter().map(|task| Mutex::new(Some(task))));
    let waiting = &waiting[..];
    for_each_index(waiting.len(), &|at| {
        let task = waiting[at].lock().ok().and_then(|mut task| task.take());
        run(task.expect("each index comes up once"));
    });
}

fn for_each_index(count: usize, run: &(dyn Fn(usize) + Sync)) {
    #[cfg(feature = "rayon")]
    if count > 1 && !OneThread::is_on() {
        return par_tasks(0..count).for_each(run);
    }
    let _mode = FloatMode::standard();
    (0..count).for_each(run);
}
