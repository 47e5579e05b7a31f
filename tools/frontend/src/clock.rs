//! The wall clock, which the tools read only through this module.

use std::time::Duration;

/// The time since some fixed moment.
#[cfg(not(target_arch = "wasm32"))]
#[expect(clippy::disallowed_methods, reason = "only pacing and timings use it")]
pub fn now() -> Duration {
    use std::time::Instant;
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed()
}

/// The time of day, which a browser may set back.
#[cfg(target_arch = "wasm32")]
pub fn now() -> Duration {
    Duration::from_secs_f64(miniquad::date::now())
}
