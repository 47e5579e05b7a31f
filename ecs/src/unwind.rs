//! Finishes a change that the caller's code has interrupted with a panic.
//!
//! These functions catch the panic and raise it again afterwards. A drop guard would do the rest of the work while
//! unwinding, where a second panic aborts the process.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Visits every item, even if some visits panic. The first panic then goes on.
#[inline]
pub(crate) fn visit_all<T>(items: impl IntoIterator<Item = T>, mut visit: impl FnMut(T)) {
    let (mut items, mut first_panic) = (items.into_iter(), None);
    while let Err(panic) = catch_unwind(AssertUnwindSafe(|| (&mut items).for_each(&mut visit))) {
        first_panic.get_or_insert(panic);
    }
    if let Some(panic) = first_panic {
        resume_unwind(panic);
    }
}

/// Runs `work`, and then `finish` even if `work` panics.
#[inline]
pub(crate) fn finally<S, R>(
    state: &mut S,
    work: impl FnOnce(&mut S) -> R,
    finish: impl FnOnce(&mut S),
) -> R {
    let outcome = catch_unwind(AssertUnwindSafe(|| work(state)));
    finish(state);
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}
