//! Lets generic code copy plain data in one piece.
#![expect(unsafe_code, reason = "views plain data as bytes")]

use std::marker::PhantomData;
use std::{ptr, slice};

/// Proof that `T` is `Pod`: all its bytes are initialised, and any bytes are a value.
#[derive(Debug)]
pub struct Bytewise<T>(PhantomData<fn(T) -> T>);

impl<T: bytemuck::Pod> Bytewise<T> {
    /// The proof for a type that is known to be `Pod`.
    pub const PROOF: Self = Self(PhantomData);
}

impl<T> Bytewise<T> {
    /// An array of `Pod` items is `Pod`.
    pub(super) const fn array<const N: usize>(self) -> Bytewise<[T; N]> {
        Bytewise(PhantomData)
    }

    #[inline]
    pub(super) fn bytes(self, values: &[T]) -> &[u8] {
        // SAFETY: all the bytes of a `T` are initialised.
        unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
    }

    /// Takes one value off the front of `input`.
    #[inline]
    pub fn take(self, input: &mut &[u8]) -> Option<T> {
        let bytes = input.split_off(..size_of::<T>())?;
        // SAFETY: there are enough bytes, and any bytes are a `T`.
        Some(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
    }

    pub(super) fn take_all(self, count: usize, input: &mut &[u8]) -> Option<Vec<T>> {
        let mut values = Vec::new();
        self.take_into(&mut values, count, input).map(|()| values)
    }

    /// Replaces the items of a list.
    #[inline]
    pub(super) fn take_into(
        self,
        values: &mut Vec<T>,
        count: usize,
        input: &mut &[u8],
    ) -> Option<()> {
        let bytes = input.split_off(..count.checked_mul(size_of::<T>())?)?;
        if values.capacity() < count {
            *values = Vec::with_capacity(count);
        }
        // SAFETY: the list has room for the bytes of `count` values, any bytes are a `T`, and none needs dropping.
        unsafe {
            ptr::copy_nonoverlapping(bytes.as_ptr(), values.as_mut_ptr().cast(), bytes.len());
            values.set_len(count);
        }
        Some(())
    }
}
