//! Aligned memory for values of one type that is known only at run time.
//!
//! A column owns its memory but not the values in it: its block knows which rows hold one.
#![expect(unsafe_code, reason = "untyped storage")]

use std::alloc::{self, Layout};
use std::any::TypeId;
use std::ptr::{self, NonNull};

/// Every column starts on a cache line.
const ALIGNMENT: usize = 64;

/// What a column must know of its type, which is always `Send + Sync`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element {
    type_id: TypeId,
    layout: Layout,
    drop: Option<unsafe fn(*mut u8, usize)>,
}

impl Element {
    pub fn of<T: Send + Sync + 'static>() -> Self {
        /// # Safety
        /// `first` points to `count` values of `T`, which are not used again.
        unsafe fn drop_values<T>(first: *mut u8, count: usize) {
            // SAFETY: the caller's promise.
            unsafe { ptr::slice_from_raw_parts_mut(first.cast::<T>(), count).drop_in_place() }
        }
        let drop = std::mem::needs_drop::<T>().then_some(drop_values::<T> as _);
        Self { type_id: TypeId::of::<T>(), layout: Layout::new::<T>(), drop }
    }

    #[inline]
    pub fn type_id(&self) -> TypeId {
        self.type_id
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.layout.size()
    }
}

#[derive(Debug)]
pub(super) struct Column {
    data: NonNull<u8>,
    allocation: Layout,
    element: Element,
}

// SAFETY: the column owns its memory, and `Element::of` accepts only `Send + Sync` types.
unsafe impl Send for Column {}
// SAFETY: as for `Send`.
unsafe impl Sync for Column {}

impl Column {
    pub fn new(element: Element, capacity: usize) -> Self {
        let align = element.layout.align().max(ALIGNMENT);
        let allocation = (element.size().checked_mul(capacity))
            .and_then(|size| Layout::from_size_align(size, align).ok())
            .expect("a column fits in the address space");
        let data = match allocation.size() {
            0 => ptr::without_provenance_mut(align),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc(allocation) },
        };
        let data = NonNull::new(data).unwrap_or_else(|| alloc::handle_alloc_error(allocation));
        Self { data, allocation, element }
    }

    #[inline]
    pub fn element(&self) -> &Element {
        &self.element
    }

    /// The address of row 0.
    ///
    /// # Panics
    /// If the column holds another type.
    #[inline]
    pub fn first<T: 'static>(&self) -> NonNull<T> {
        assert!(self.element.type_id == TypeId::of::<T>());
        self.data.cast()
    }

    /// The address of a row, which is valid only below the capacity.
    #[inline]
    pub fn address(&self, row: usize) -> *mut u8 {
        self.data.as_ptr().wrapping_add(row * self.element.size())
    }

    /// Copies the bytes of one value into a row.
    ///
    /// # Safety
    /// `from` points to a value of this column's type outside that row, `row` is below the
    /// capacity, and nothing else is using either.
    #[inline]
    pub unsafe fn copy_in(&self, row: usize, from: *const u8) {
        let to = self.address(row);
        // SAFETY: the caller's promise. Naming the common sizes turns a call into one move.
        unsafe {
            match self.element.size() {
                4 => ptr::copy_nonoverlapping(from, to, 4),
                8 => ptr::copy_nonoverlapping(from, to, 8),
                12 => ptr::copy_nonoverlapping(from, to, 12),
                16 => ptr::copy_nonoverlapping(from, to, 16),
                size => ptr::copy_nonoverlapping(from, to, size),
            }
        }
    }

    /// # Safety
    /// The `count` rows from `first` hold values, which are not used again.
    #[inline]
    pub unsafe fn drop_rows(&mut self, first: usize, count: usize) {
        if let Some(drop) = self.element.drop {
            // SAFETY: the caller's promise, and `drop` was made for this column's type.
            unsafe { drop(self.address(first), count) }
        }
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        if self.allocation.size() > 0 {
            // SAFETY: `new` allocated `data` with this layout.
            unsafe { alloc::dealloc(self.data.as_ptr(), self.allocation) }
        }
    }
}
