//! Keeps small work away from the pool.

use std::cell::Cell;
use std::marker::PhantomData;

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

/// While this exists, the tasks that this thread starts run on it, one after another. That changes no result.
///
/// To wake another thread and fill its caches takes longer than a small task does.
#[derive(Debug)]
#[must_use = "tasks are shared again when this is dropped"]
pub struct OneThread {
    was_on: bool,
    /// It must be dropped on the thread that made it.
    thread: PhantomData<*const ()>,
}

impl OneThread {
    /// A guard that has an effect only if `is_small`.
    pub fn when(is_small: bool) -> Self {
        Self { was_on: IS_ON.replace(IS_ON.get() | is_small), thread: PhantomData }
    }

    #[cfg(feature = "rayon")]
    pub(crate) fn is_on() -> bool {
        IS_ON.get()
    }
}

impl Drop for OneThread {
    fn drop(&mut self) {
        IS_ON.set(self.was_on);
    }
}

#[cfg(all(test, feature = "rayon"))]
mod tests {
    use rayon::prelude::*;

    use super::*;

    /// For a thread outside the pool: whether any task of either kind ran inside it.
    fn uses_the_pool() -> [bool; 2] {
        let mut workers = [None; 50];
        crate::for_each_task(&mut workers, |it| *it = rayon::current_thread_index());
        let chained = crate::par_tasks(0..50).map(|_| rayon::current_thread_index());
        [workers.to_vec(), chained.collect()].map(|all| all.iter().any(Option::is_some))
    }

    #[test]
    fn tasks_stay_on_the_thread_for_as_long_as_any_guard_says_so() {
        let small = OneThread::when(true);
        assert_eq!(uses_the_pool(), [false; 2]);
        drop(OneThread::when(false));
        assert_eq!(uses_the_pool(), [false; 2]);
        drop(small);
        let _large = OneThread::when(false);
        assert_eq!(uses_the_pool(), [true; 2]);
    }
}
