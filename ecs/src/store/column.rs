//! Aligned memory for values of one type that is known only at run time.
//!
//! A column owns its memory but not the values in it: its owner knows which rows hold one.
#![expect(unsafe_code, reason = "untyped storage")]

use std::alloc::{self, Layout};
use std::any::TypeId;
use std::borrow::Cow;
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::Arc;

use super::element::{Element, Encoding};
use crate::encode::{encode_fragments, encode_list};

/// Every column starts on a cache line.
const ALIGNMENT: usize = 64;

#[derive(Debug)]
pub(crate) struct Column {
    data: NonNull<u8>,
    /// The size of one value.
    size: usize,
    capacity: usize,
    element: Arc<Element>,
}

// SAFETY: the column owns its memory, and an `Element` is always of a `Send + Sync` type.
unsafe impl Send for Column {}
// SAFETY: as for `Send`.
unsafe impl Sync for Column {}

impl Column {
    pub(super) fn new(element: &Arc<Element>, capacity: usize) -> Self {
        let layout = allocation(element, capacity);
        let data = match layout.size() {
            0 => ptr::without_provenance_mut(layout.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc(layout) },
        };
        let data = NonNull::new(data).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        Self { data, size: element.layout.size(), capacity, element: Arc::clone(element) }
    }

    #[inline]
    pub(super) fn element(&self) -> &Arc<Element> {
        &self.element
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// The address of row 0. Panics if the column holds another type.
    #[inline]
    pub fn first<T: 'static>(&self) -> NonNull<T> {
        assert!(self.element.type_id == Some(TypeId::of::<T>()));
        self.data.cast()
    }

    /// The address of a row, which is valid only below the capacity.
    #[inline]
    pub fn address(&self, row: usize) -> *mut u8 {
        self.data.as_ptr().wrapping_add(row * self.size)
    }

    #[inline]
    pub(super) fn data(&self) -> NonNull<u8> {
        self.data
    }

    /// Changes the capacity, keeping the first `len` rows.
    pub(super) fn resize(&mut self, capacity: usize, len: usize) {
        assert!(len <= capacity && len <= self.capacity);
        let resized = Self::new(&self.element, capacity);
        // A copy of no bytes from a dangling address is slow on some processors.
        if len * self.size > 0 {
            // SAFETY: both have room for `len` rows. The old column frees only its memory.
            unsafe {
                ptr::copy_nonoverlapping(self.address(0), resized.address(0), len * self.size)
            };
        }
        *self = resized;
    }

    /// # Safety
    /// The `count` rows from `first` hold values, which are not used again.
    #[inline]
    pub(super) unsafe fn drop_rows(&self, first: usize, count: usize) {
        if let Some(drop) = self.element.drop {
            // SAFETY: the caller's promise, and `drop` was made for this column's type.
            unsafe { drop(self.address(first), count) }
        }
    }

    /// The bytes of one plain value, of one buffer's items, or of one value's encoding. Panics for any other type.
    ///
    /// # Safety
    /// The row holds a value, which does not change while the bytes are borrowed.
    pub unsafe fn value_bytes(&self, row: usize) -> Cow<'_, [u8]> {
        // SAFETY: the caller's promise, and what `Encoding` says of the type.
        unsafe {
            match self.element.encoding {
                Encoding::Plain => slice::from_raw_parts(self.address(row), self.size).into(),
                Encoding::Buffer { items, .. } => Cow::Borrowed(&*items(self.address(row))),
                Encoding::Encoded { encode, .. } => {
                    let mut bytes = Vec::new();
                    encode_fragments(|| encode(self.address(row), &mut bytes));
                    bytes.into()
                }
                Encoding::None => panic!("the type has no encoding"),
            }
        }
    }

    /// Replaces a value with that of these bytes, as `value_bytes` gives them. Returns false if no value has them.
    ///
    /// # Safety
    /// The row holds a value, which nothing else is using.
    pub unsafe fn set_value_bytes(&self, row: usize, bytes: &[u8]) -> bool {
        let mut encoding = Vec::new();
        match self.element.encoding {
            Encoding::Plain => encoding.extend_from_slice(bytes),
            _ => encode_list(bytes, &mut encoding),
        }
        let Some(new) = super::Values::try_decode(&self.element, 1, &encoding) else {
            return false;
        };
        // SAFETY: the caller's promise. Each place has one value, and `new` drops the old one.
        unsafe { ptr::swap_nonoverlapping(self.address(row), new.column().address(0), self.size) };
        true
    }

    /// The bytes of the first `len` values. Plain ones are borrowed in place. Others are written to `scratch`, each
    /// after its length.
    ///
    /// # Safety
    /// As for `value_bytes`, for each of those rows.
    pub unsafe fn encode<'a>(&'a self, len: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if let Encoding::Plain = self.element.encoding {
            // SAFETY: the caller's promise, and plain data has no padding.
            return unsafe { slice::from_raw_parts(self.address(0), len * self.size) };
        }
        scratch.clear();
        encode_fragments(|| {
            for row in 0..len {
                scratch.extend_from_slice(&0_u64.to_le_bytes());
                let start = scratch.len();
                // SAFETY: the caller's promise, and what `Encoding` says of the type.
                unsafe {
                    match self.element.encoding {
                        Encoding::Buffer { items, .. } => {
                            scratch.extend_from_slice(&*items(self.address(row)));
                        }
                        Encoding::Encoded { encode, .. } => encode(self.address(row), scratch),
                        Encoding::Plain | Encoding::None => panic!("the type has no encoding"),
                    }
                }
                let length = (scratch.len() - start) as u64;
                scratch[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
            }
        });
        scratch
    }

    /// Fills the first `len` rows from what `encode` gave. Panics unless the bytes are `len` plain values.
    pub(super) fn decode_plain(&mut self, len: usize, bytes: &[u8]) {
        assert!(self.element.is_plain() && len <= self.capacity && bytes.len() == len * self.size);
        // SAFETY: there is room, and any bytes are plain values.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.address(0), bytes.len()) }
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        let layout = allocation(&self.element, self.capacity);
        if layout.size() > 0 {
            // SAFETY: `new` allocated `data` with this layout.
            unsafe { alloc::dealloc(self.data.as_ptr(), layout) }
        }
    }
}

fn allocation(element: &Element, capacity: usize) -> Layout {
    (element.layout.size().checked_mul(capacity))
        .and_then(|size| Layout::from_size_align(size, element.layout.align().max(ALIGNMENT)).ok())
        .expect("a column fits in the address space")
}

/// Copies one value of `size` bytes along each pair of addresses, in turn.
///
/// # Safety
/// As for `ptr::copy`.
#[inline(always)]
pub(super) unsafe fn copy_values<const N: usize>(size: usize, pairs: [(*mut u8, *mut u8); N]) {
    #[inline(always)]
    unsafe fn all<const N: usize>(size: usize, pairs: [(*mut u8, *mut u8); N]) {
        for (from, to) in pairs {
            // SAFETY: the caller's promise.
            unsafe { ptr::copy(from, to, size) }
        }
    }
    // SAFETY: the caller's promise. Naming the common sizes turns a call into a move or two.
    unsafe {
        match size {
            0 => {}
            4 => all(4, pairs),
            8 => all(8, pairs),
            12 => all(12, pairs),
            16 => all(16, pairs),
            _ => all(size, pairs),
        }
    }
}
