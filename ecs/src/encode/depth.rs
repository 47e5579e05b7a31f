//! Bounds the nesting of containers, so that neither a value nor a file can overflow the stack.
//!
//! A value is encoded or decoded in a *pass*, which has room for some number of levels. The first pass runs on the
//! caller's stack, with [`SHALLOW_DEPTH`] levels. If they run out, a second starts again on a large stack. So a
//! deep value is made, compared and, after an error, dropped wholly on the large stack.
//!
//! A `Drop` recurses too, so the levels of the second pass depend on who will drop the value:
//!
//! | Value | Levels | Dropped |
//! |---|---|---|
//! | A fragment | No second pass | In the middle of a change to the world, on any thread |
//! | A resource | [`MAX_DEPTH`] | On a large stack, if it needed the second pass |
//! | Any other. Each outermost container starts its own passes | [`CALLER_DEPTH`] | By the caller of `decode` |
//!
//! The count is kept for each thread and not passed down, so it also sees recursion through a hand-written `Encode`.
//! Encoding and decoding count alike: whatever can be written can be read.

use std::cell::Cell;

use super::stack::{self, Room};
use crate::StateError;

/// How deep lists, sets, maps and boxes can be nested in a resource. A list of plain data does not count. It is more
/// than a plain recursion can reach on a stack of 8 MiB.
pub const MAX_DEPTH: usize = 1 << 18;
/// How deep they can be nested on the caller's stack, and so in a fragment.
pub const SHALLOW_DEPTH: usize = 256;
/// How deep they can be nested in a value that an ordinary thread must be able to drop.
const CALLER_DEPTH: usize = 4096;

const SHALLOW: Room = Room { levels: SHALLOW_DEPTH, floor: 0 };
/// The value of `LEVELS` outside any pass.
const NO_PASS: usize = usize::MAX;

thread_local! {
    /// The [`Room`] that is left in the current pass.
    static LEVELS: Cell<usize> = const { Cell::new(NO_PASS) };
    static FLOOR: Cell<usize> = const { Cell::new(0) };
    /// The type of the contents that the current pass has had no room for.
    static LEFT_OUT: Cell<Option<&'static str>> = const { Cell::new(None) };
    /// Inside [`within_depth`], whether a value was too deep. `None` outside it.
    static OVERFLOWED: Cell<Option<bool>> = const { Cell::new(None) };
}

/// One open container.
struct Level(());

impl Level {
    /// `None` if the contents, of the named type, must be left out.
    #[inline]
    fn open(contents: &'static str) -> Option<Self> {
        let levels = LEVELS.get();
        if levels == 0 || stack::position() < FLOOR.get() {
            LEFT_OUT.set(Some(contents));
            return None;
        }
        LEVELS.set(levels - 1);
        Some(Self(()))
    }
}

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        LEVELS.set(LEVELS.get() + 1);
    }
}

/// Runs a pass. Also returns the type of the contents that it had no room for.
#[inline]
fn pass<R>(room: Room, work: impl FnOnce() -> R) -> (R, Option<&'static str>) {
    struct Outer(Room, Option<&'static str>);

    impl Drop for Outer {
        #[inline]
        fn drop(&mut self) {
            LEVELS.set(self.0.levels);
            FLOOR.set(self.0.floor);
            LEFT_OUT.set(self.1);
        }
    }

    let outer = Room { levels: LEVELS.replace(room.levels), floor: FLOOR.replace(room.floor) };
    let _outer = Outer(outer, LEFT_OUT.take());
    (work(), LEFT_OUT.get())
}

/// How much room a value needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    Shallow,
    Deep,
    /// More than there is, for contents of this type.
    TooDeep(&'static str),
}

/// Runs the first pass, and the second if need be. So `work` must start afresh each time.
fn passes(levels: usize, work: &mut dyn FnMut()) -> Depth {
    let mut depth = Depth::Shallow;
    if pass(SHALLOW, &mut *work).1.is_some() {
        stack::with_room(levels, &mut |room| {
            depth = pass(room, &mut *work).1.map_or(Depth::Deep, Depth::TooDeep);
        });
    }
    depth
}

/// Appends the contents of a container, which are of the named type.
#[inline]
pub(super) fn encode_level(
    contents: &'static str,
    output: &mut Vec<u8>,
    encode: impl Fn(&mut Vec<u8>),
) {
    if LEVELS.get() == NO_PASS {
        encode_outermost(contents, output, &encode);
    } else if let Some(_level) = Level::open(contents) {
        encode(output);
    }
}

fn encode_outermost(contents: &'static str, output: &mut Vec<u8>, encode: &dyn Fn(&mut Vec<u8>)) {
    encode_whole(CALLER_DEPTH, output, &|output| {
        let _level = Level::open(contents);
        encode(output);
    });
}

/// Appends a value that may have this many levels.
pub(crate) fn encode_whole(levels: usize, output: &mut Vec<u8>, encode: &dyn Fn(&mut Vec<u8>)) {
    let start = output.len();
    let depth = passes(levels, &mut || {
        output.truncate(start);
        encode(output);
    });
    if let Depth::TooDeep(contents) = depth {
        overflow(contents);
    }
}

/// Takes the contents of a container off the front of `input`.
#[inline]
pub(super) fn decode_level<T>(
    input: &mut &[u8],
    decode: impl Fn(&mut &[u8]) -> Option<T>,
) -> Option<T> {
    if LEVELS.get() == NO_PASS {
        return decode_outermost(input, &decode);
    }
    let _level = Level::open("")?;
    decode(input)
}

#[inline(never)]
fn decode_outermost<T>(input: &mut &[u8], decode: &dyn Fn(&mut &[u8]) -> Option<T>) -> Option<T> {
    decode_whole(CALLER_DEPTH, input, &|input| Level::open("").and_then(|_level| decode(input))).0
}

/// Takes a value that may have this many levels off the front of `input`.
#[inline]
pub(crate) fn decode_whole<T>(
    levels: usize,
    input: &mut &[u8],
    decode: &dyn Fn(&mut &[u8]) -> Option<T>,
) -> (Option<T>, Depth) {
    let (start, mut value) = (*input, None);
    let depth = passes(levels, &mut || {
        *input = start;
        // A hand-written `decode` may go on without the part that was left out.
        value = decode(input).filter(|_| LEFT_OUT.get().is_none());
    });
    (value, depth)
}

/// Drops a value that was [`Depth::Deep`].
pub(crate) fn drop_deep<T>(value: T) {
    let mut value = Some(value);
    stack::with_room(0, &mut |_| value = None);
}

/// Runs code that encodes fragments.
#[inline]
pub(crate) fn encode_fragments(encode: impl FnOnce()) {
    if let ((), Some(contents)) = pass(SHALLOW, encode) {
        overflow(contents);
    }
}

/// Runs code that decodes fragments.
#[inline]
pub(crate) fn decode_fragments<R>(decode: impl FnOnce() -> R) -> R {
    pass(SHALLOW, decode).0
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
