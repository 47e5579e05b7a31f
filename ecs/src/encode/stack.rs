//! Runs code on a stack that has room for a deeply nested value.
//!
//! The thread stays the same, so the code need not be `Send`. The stack is only address space until it is used, and
//! is freed on return. Where there is no second stack, the code gets a small share of the thread's own.

/// How far a recursion may go.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// How many more containers it may open.
    pub levels: usize,
    /// It may open none while the stack is below this address.
    pub floor: usize,
}

impl Room {
    /// The room that starts at the caller's frame.
    fn from_here(levels: usize, bytes: usize) -> Self {
        Self { levels, floor: position().saturating_sub(bytes) }
    }
}

/// An address in the caller's frame.
#[inline(always)]
pub(super) fn position() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}

/// Calls `work` once, on the largest stack that there is, with room for at most this many levels.
#[cold]
pub(super) fn with_room(levels: usize, work: &mut dyn FnMut(Room)) {
    // `Cargo.toml` has the same condition.
    #[cfg(all(
        feature = "derive",
        any(all(unix, target_arch = "aarch64"), all(any(unix, windows), target_arch = "x86_64"))
    ))]
    {
        const BYTES: usize = 512 << 20;
        if let Ok(stack) = corosensei::stack::DefaultStack::new(BYTES) {
            // The last quarter is for the recursions that open no level: to compare keys, and to drop a part.
            let run = || work(Room::from_here(levels, BYTES / 4 * 3));
            return corosensei::on_stack(stack, run);
        }
    }
    // A thread of wasm32 or of Windows may have as little as 1 MiB.
    work(Room::from_here(levels.min(2048), 512 << 10));
}
