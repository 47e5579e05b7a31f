//! What several suites need.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message with which some work panics.
#[track_caller]
pub fn refusal(work: impl FnOnce()) -> String {
    let Err(panic) = catch_unwind(AssertUnwindSafe(work)) else { panic!("it was not refused") };
    let constant = panic.downcast_ref::<&str>().map(|&message| message.to_owned());
    constant.or_else(|| panic.downcast_ref::<String>().cloned()).expect("it has a message")
}
