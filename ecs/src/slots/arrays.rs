//! Mutable slices as raw pointers, so that many threads can each borrow different elements.
#![expect(unsafe_code, reason = "borrows single elements of an array that threads share")]

use std::marker::PhantomData;
use std::ptr::NonNull;

/// The arrays that [`Query::par_slots`](crate::Query::par_slots) writes: a `&mut [T]`, an `Option` of arrays, or a
/// tuple of up to six of any of these.
pub trait SlotArrays: Arrays {}

impl<A: Arrays> SlotArrays for A {}

/// The implementation of [`SlotArrays`], which other crates cannot name or implement.
pub trait Arrays {
    type Raw: Sync;
    type Slot<'s>;

    /// Panics if an array has fewer than `slots` elements.
    fn into_raw(self, slots: usize) -> Self::Raw;

    /// # Safety
    /// The slot is below the count given to `into_raw`, and nothing else uses it for `'s`.
    unsafe fn slot<'s>(raw: &Self::Raw, slot: usize) -> Self::Slot<'s>;
}

#[derive(Debug)]
pub struct RawArray<'a, T>(NonNull<T>, PhantomData<&'a mut [T]>);

// SAFETY: no two threads reach the same element through it, so sharing it only sends elements.
unsafe impl<T: Send> Sync for RawArray<'_, T> {}

impl<'a, T: Send + 'static> Arrays for &'a mut [T] {
    type Raw = RawArray<'a, T>;
    type Slot<'s> = &'s mut T;

    fn into_raw(self, slots: usize) -> Self::Raw {
        assert!(self.len() >= slots, "an array of {} for {slots} slots", self.len());
        RawArray(NonNull::from(self).cast(), PhantomData)
    }

    #[inline(always)]
    unsafe fn slot<'s>(raw: &Self::Raw, slot: usize) -> Self::Slot<'s> {
        // SAFETY: the caller promises that the element is in the array, and is not borrowed elsewhere.
        unsafe { raw.0.add(slot).as_mut() }
    }
}

impl<A: Arrays> Arrays for Option<A> {
    type Raw = Option<A::Raw>;
    type Slot<'s> = Option<A::Slot<'s>>;

    fn into_raw(self, slots: usize) -> Self::Raw {
        self.map(|arrays| arrays.into_raw(slots))
    }

    #[inline(always)]
    unsafe fn slot<'s>(raw: &Self::Raw, slot: usize) -> Self::Slot<'s> {
        // SAFETY: the caller's promise covers the inner arrays.
        raw.as_ref().map(|raw| unsafe { A::slot(raw, slot) })
    }
}

macro_rules! tuples {
    ($(($($member:ident $at:tt)*))*) => {$(
        impl<$($member: Arrays),*> Arrays for ($($member,)*) {
            type Raw = ($($member::Raw,)*);
            type Slot<'s> = ($($member::Slot<'s>,)*);

            fn into_raw(self, slots: usize) -> Self::Raw {
                ($(self.$at.into_raw(slots),)*)
            }

            #[inline(always)]
            unsafe fn slot<'s>(raw: &Self::Raw, slot: usize) -> Self::Slot<'s> {
                // SAFETY: the caller's promise covers every member.
                unsafe { ($($member::slot(&raw.$at, slot),)*) }
            }
        }
    )*};
}
tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));
