//! Runs the tasks of a pass on the current rayon pool.

use std::sync::Mutex;

use rayon::prelude::*;

/// Calls `work` once for each task, in parallel and in the standard floating-point mode.
pub(crate) fn for_each_task<T: Send>(tasks: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    /// Not generic, so that rayon's scheduler is compiled once and not for each pass.
    fn run(count: usize, task: &(dyn Fn(usize) + Sync)) {
        throng_tasks::par_tasks(0..count).for_each(task);
    }
    let slots: Vec<_> = tasks.map(|task| Mutex::new(Some(task))).collect();
    run(slots.len(), &|number| {
        let task = slots[number].lock().ok().and_then(|mut slot| slot.take());
        work(task.expect("each task runs once"));
    });
}

/// Splits the first `count` values off a slice, as one task's share.
pub(crate) fn take<'a, T>(values: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    values.split_off_mut(..count).expect("the shares fit in the slice")
}
