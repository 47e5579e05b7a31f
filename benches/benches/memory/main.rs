//! The memory that a battle takes at its peak, what a tick allocates, and whether any is lost.
//!
//! `cargo bench -p throng-benches --bench memory [-- PART... UNITS]`. The status is 1 if a target is
//! missed. Counting slows the allocator, so nothing here is timed. Every battle has two threads.
//!
//! | Part | What it measures |
//! |---|---|
//! | `waves` | The heap over 100,000 ticks of `waves.toml`, with about 10,000 units alive |
//! | `peak` | `clash` to tick 400 with UNITS, 100,000 by default, and with ten times as many |

mod peak;
mod waves;

use std::alloc::System;
use std::process::ExitCode;

use cap::Cap;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use throng_benches::{Targets, Words};
use throng_tests::on_threads;

/// The outer layer knows the peak, and the inner one the number of calls.
#[global_allocator]
static HEAP: Cap<&StatsAlloc<System>> = Cap::new(&INSTRUMENTED_SYSTEM, usize::MAX);

fn main() -> ExitCode {
    let (words, mut targets) = (Words::read(&["waves", "peak"]), Targets::default());
    if let Some(bytes) = resident("VmRSS") {
        println!("Each resident set includes the program's own, of {:.0} kB or more", bytes / 1e3);
    }
    // A peak is that of the whole process so far, so the smaller battles come first.
    on_threads(2, || {
        if words.want("waves") {
            waves::judge(&mut targets);
        }
        if words.want("peak") {
            peak::judge(words.units, &mut targets);
            peak::judge(10 * words.units, &mut targets);
        }
    });
    targets.status()
}

/// A line of Linux's `/proc/self/status`, in bytes. Other systems have none.
fn resident(key: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    Some(1024.0 * value.trim().strip_suffix(" kB")?.parse::<f64>().ok()?)
}
