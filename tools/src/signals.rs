//! Lets a command end in good order when it is interrupted.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::failure::Failure;

/// Signals that are nearer than this count as one. `timeout`, for one, sends each signal twice.
const GRACE: Duration = Duration::from_millis(500);

/// A flag that any of these signals sets. A later one ends the program at once.
pub fn listen(signals: &[c_int]) -> Arc<AtomicBool> {
    let is_heard = Arc::new(AtomicBool::new(false));
    let is_fatal = Arc::new(AtomicBool::new(false));
    for &signal in signals {
        // Without a handler the signal still ends the program.
        _ = flag::register_conditional_default(signal, is_fatal.clone())
            .and_then(|_| flag::register(signal, is_heard.clone()));
    }
    let watched = is_heard.clone();
    _ = thread::Builder::new().name("signals".into()).spawn(move || {
        while !watched.load(Ordering::Relaxed) {
            thread::sleep(GRACE);
        }
        thread::sleep(GRACE);
        is_fatal.store(true, Ordering::Relaxed);
    });
    is_heard
}

/// Notes Ctrl-C, on Windows too, and a request to terminate.
pub struct Interrupt {
    /// The number of the signal, or 0.
    signal: Arc<AtomicUsize>,
}

impl Interrupt {
    pub fn listen() -> Self {
        const SIGNALS: [c_int; 2] = [SIGINT, SIGTERM];
        let signal = Arc::new(AtomicUsize::new(0));
        for number in SIGNALS {
            _ = flag::register_usize(number, signal.clone(), number as usize);
        }
        listen(&SIGNALS);
        Self { signal }
    }

    pub fn has_come(&self) -> bool {
        self.signal.load(Ordering::Relaxed) != 0
    }

    /// Fails if it has come. `tick` is the one that the battle has reached.
    pub fn check(&self, tick: u64) -> Result<(), Failure> {
        match self.signal.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Failure::Interrupted { signal: signal as u8, tick }),
        }
    }
}
