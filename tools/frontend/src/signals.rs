//! Lets a command finish its outputs when it is interrupted.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::Failure;

/// Signals that are closer together than this count as one. For example, `timeout` sends each signal twice.
const GRACE: Duration = Duration::from_millis(500);

/// Catches Ctrl-C, on Windows too, and a request to terminate. A second signal ends the program at once.
#[derive(Debug)]
pub struct Interrupt {
    /// The number of the signal, or 0.
    signal: Arc<AtomicUsize>,
}

impl Interrupt {
    /// Installs the handlers.
    pub fn listen() -> Self {
        Self::listen_for(&[SIGINT, SIGTERM])
    }

    /// The same, and on Unix it also catches the closing of the terminal.
    pub fn listen_with_hangup() -> Self {
        Self::listen_for(&[
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
        ])
    }

    fn listen_for(signals: &[c_int]) -> Self {
        let signal = Arc::new(AtomicUsize::new(0));
        let is_fatal = Arc::new(AtomicBool::new(false));
        for &number in signals {
            // Without a handler the signal still ends the program.
            _ = flag::register_conditional_default(number, is_fatal.clone())
                .and_then(|_| flag::register_usize(number, signal.clone(), number as usize));
        }
        let watched = Self { signal: signal.clone() };
        _ = thread::Builder::new().name("signals".into()).spawn(move || {
            while !watched.has_arrived() {
                thread::sleep(GRACE);
            }
            thread::sleep(GRACE);
            is_fatal.store(true, Ordering::Relaxed);
        });
        Self { signal }
    }

    /// Whether a signal has arrived.
    pub fn has_arrived(&self) -> bool {
        self.signal.load(Ordering::Relaxed) != 0
    }

    /// Fails if a signal has arrived. `tick` is the tick that the battle has reached.
    pub fn check(&self, tick: u64) -> Result<(), Failure> {
        match self.signal.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Failure::Interrupted { signal: signal as u8, tick }),
        }
    }
}
