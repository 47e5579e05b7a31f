//! Short-lived memory from arenas that each thread keeps.
//!
//! A thread has a stack of arenas, as it may take up another task while it waits inside one. An arena keeps its memory
//! when it goes back, so work that repeats soon stops calling the allocator.

use std::cell::RefCell;

use bumpalo::Bump;

/// An arena that has grown past this many bytes is freed, so that one burst of work does not hold memory for ever.
const MAX_KEPT: usize = 4 << 20;

thread_local! {
    static ARENAS: RefCell<Vec<Bump>> = const { RefCell::new(Vec::new()) };
}

/// A list that grows in a [`Scratch`].
pub type ScratchVec<'s, T> = bumpalo::collections::Vec<'s, T>;

/// An empty arena of this thread. All that is in it is freed at once when it is dropped.
///
/// ```
/// let scratch = throng_tasks::Scratch::new();
/// let squares = scratch.slice((1..4).map(|number| number * number));
/// let odd = scratch.list(squares.iter().filter(|&&square| square % 2 == 1));
/// assert_eq!(odd, [&1, &9]);
/// ```
#[derive(Debug)]
pub struct Scratch(Bump);

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    /// Borrows one of this thread's arenas.
    pub fn new() -> Self {
        Self(ARENAS.try_with(|arenas| arenas.borrow_mut().pop()).ok().flatten().unwrap_or_default())
    }

    /// An empty list.
    #[inline]
    pub fn vec<T>(&self) -> ScratchVec<'_, T> {
        ScratchVec::new_in(&self.0)
    }

    /// A list of these items.
    #[inline]
    pub fn list<T>(&self, items: impl IntoIterator<Item = T>) -> ScratchVec<'_, T> {
        ScratchVec::from_iter_in(items, &self.0)
    }

    /// A slice of these items. It is quicker to fill than a [`list`](Self::list).
    #[inline]
    pub fn slice<T: Copy>(&self, items: impl ExactSizeIterator<Item = T>) -> &mut [T] {
        self.0.alloc_slice_fill_iter(items)
    }

    /// A slice of one value.
    #[inline]
    pub fn filled<T: Copy>(&self, length: usize, value: T) -> &mut [T] {
        self.0.alloc_slice_fill_copy(length, value)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.0.allocated_bytes() <= MAX_KEPT {
            self.0.reset();
            // A thread that is ending has no stack to give it back to.
            _ = ARENAS.try_with(|arenas| arenas.borrow_mut().push(std::mem::take(&mut self.0)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arena_is_used_again_unless_it_is_in_use_or_has_grown_large() {
        let place = |length: usize| Scratch::new().filled(length, 1_u8).as_ptr();
        let first = place(100);
        assert_eq!(place(100), first);

        let outer = Scratch::new();
        let held = outer.filled(100, 7_u8);
        assert_ne!(place(100), first);
        assert_eq!(held, [7; 100]);

        place(MAX_KEPT + 1);
        assert_eq!(Scratch::new().0.allocated_bytes(), 0);
    }
}
