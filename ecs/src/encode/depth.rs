//! Bounds the nesting of containers, so that neither a value nor a file can overflow the stack.
//!
//! The count is kept for each thread and not passed down, so it also sees recursion through a hand-written `Encode`.
//! Encoding and decoding count alike: whatever can be written can be read.

use std::cell::Cell;

use crate::StateError;

/// How deep lists, sets, maps and boxes can be nested. A list of plain data does not count.
pub const MAX_DEPTH: usize = 256;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Inside [`within_depth`], whether a value was too deep. `None` outside it.
    static OVERFLOWED: Cell<Option<bool>> = const { Cell::new(None) };
}

/// One open container.
pub(super) struct Level(());

impl Level {
    #[inline]
    pub fn to_decode() -> Option<Self> {
        let depth = DEPTH.get();
        (depth < MAX_DEPTH).then(|| {
            DEPTH.set(depth + 1);
            Self(())
        })
    }

    /// `None` if the contents, of the named type, must be left out. [`within_depth`] then fails.
    #[inline]
    pub fn to_encode(contents: &str) -> Option<Self> {
        let level = Self::to_decode();
        if level.is_none() {
            overflow(contents);
        }
        level
    }
}

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

#[cold]
fn overflow(name: &str) {
    assert!(OVERFLOWED.get().is_some(), "{}", StateError::TooDeep(name.to_owned()));
    OVERFLOWED.set(Some(true));
}

/// Runs code that encodes values of the named type. A value that is too deep gives an error, and not a panic. What
/// the code wrote is then incomplete.
#[inline]
pub fn within_depth<R>(name: &str, encode: impl FnOnce() -> R) -> Result<R, StateError> {
    struct Outer(Option<bool>);

    impl Drop for Outer {
        fn drop(&mut self) {
            OVERFLOWED.set(self.0);
        }
    }

    let _outer = Outer(OVERFLOWED.replace(Some(false)));
    let result = encode();
    match OVERFLOWED.get() {
        Some(true) => Err(StateError::TooDeep(name.to_owned())),
        _ => Ok(result),
    }
}
