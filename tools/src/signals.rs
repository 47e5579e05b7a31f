//! Lets a command end in good order when it is interrupted.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::flag;

/// A flag that any of these signals sets. A second one ends the program at once.
pub fn listen(signals: &[c_int]) -> Arc<AtomicBool> {
    let is_heard = Arc::new(AtomicBool::new(false));
    for &signal in signals {
        // Without a handler the signal still ends the program.
        _ = flag::register_conditional_default(signal, is_heard.clone())
            .and_then(|_| flag::register(signal, is_heard.clone()));
    }
    is_heard
}
