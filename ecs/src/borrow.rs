//! Borrows that are checked at run time, so that disjoint parts of a shared world can be borrowed.
#![expect(unsafe_code, reason = "a cell and references that a lock guards")]

use std::cell::UnsafeCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use crate::lock::{Claim, Guard, Lock};

/// A value that is borrowed through [`Ref`] and [`RefMut`].
#[derive(Debug, Default)]
pub(crate) struct Locked<T> {
    lock: Lock,
    value: UnsafeCell<T>,
}

// SAFETY: the lock admits one writer or many readers, as that of an `RwLock` does.
unsafe impl<T: Send + Sync> Sync for Locked<T> {}

impl<T> Locked<T> {
    pub fn new(value: T) -> Self {
        Self { lock: Lock::default(), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

/// A shared borrow of something in a [`World`](crate::World).
pub struct Ref<'w, T: ?Sized> {
    /// Not a reference, as it must not be valid for longer than the guard.
    value: NonNull<T>,
    guard: Guard<'w>,
    borrow: PhantomData<&'w T>,
}

/// An exclusive borrow of something in a [`World`](crate::World).
pub struct RefMut<'w, T: ?Sized> {
    value: NonNull<T>,
    guard: Guard<'w>,
    borrow: PhantomData<&'w mut T>,
}

// SAFETY: it stands for a `&T`.
unsafe impl<T: ?Sized + Sync> Send for Ref<'_, T> {}
// SAFETY: it stands for a `&T`.
unsafe impl<T: ?Sized + Sync> Sync for Ref<'_, T> {}
// SAFETY: it stands for a `&mut T`.
unsafe impl<T: ?Sized + Send> Send for RefMut<'_, T> {}
// SAFETY: it stands for a `&mut T`.
unsafe impl<T: ?Sized + Sync> Sync for RefMut<'_, T> {}

impl<'w, T> Ref<'w, T> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(cell: &'w Locked<T>, name: &str) -> Self {
        let guard = cell.lock.guard(Claim::whole(false), name, |_, _| true);
        // SAFETY: the guard keeps writers out.
        Self { value: NonNull::from(unsafe { &*cell.value.get() }), guard, borrow: PhantomData }
    }
}

impl<'w> Ref<'w, ()> {
    /// A borrow of nothing yet, to be [mapped](Self::map) to what the guard covers.
    #[inline]
    pub(crate) fn holding(guard: Guard<'w>) -> Self {
        Self { value: NonNull::dangling(), guard, borrow: PhantomData }
    }
}

impl<T> Ref<'_, [T]> {
    #[inline]
    pub(crate) fn empty() -> Self {
        Self { value: NonNull::from(&[][..]), guard: Guard::unlocked(), borrow: PhantomData }
    }
}

impl<'w, T: ?Sized> Ref<'w, T> {
    /// The borrow of a part of it.
    #[inline]
    pub fn map<U: ?Sized>(this: Self, part: impl FnOnce(&T) -> &U) -> Ref<'w, U> {
        Ref { value: NonNull::from(part(&this)), guard: this.guard, borrow: PhantomData }
    }
}

impl<'w, T> RefMut<'w, T> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(cell: &'w Locked<T>, name: &str) -> Self {
        let guard = cell.lock.guard(Claim::whole(true), name, |_, _| true);
        // SAFETY: the guard keeps all others out.
        Self { value: NonNull::from(unsafe { &mut *cell.value.get() }), guard, borrow: PhantomData }
    }
}

impl<'w> RefMut<'w, ()> {
    /// As [`Ref::holding`].
    #[inline]
    pub(crate) fn holding(guard: Guard<'w>) -> Self {
        Self { value: NonNull::dangling(), guard, borrow: PhantomData }
    }
}

impl<'w, T: ?Sized> RefMut<'w, T> {
    /// The borrow of a part of it.
    #[inline]
    pub fn map<U: ?Sized>(mut this: Self, part: impl FnOnce(&mut T) -> &mut U) -> RefMut<'w, U> {
        RefMut { value: NonNull::from(part(&mut this)), guard: this.guard, borrow: PhantomData }
    }
}

impl<T: ?Sized> Deref for Ref<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the pointer came from a reference that is valid while the guard is held.
        unsafe { self.value.as_ref() }
    }
}

impl<T: ?Sized> Deref for RefMut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: as for `Ref`.
        unsafe { self.value.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for RefMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `Ref`, and that reference was exclusive.
        unsafe { self.value.as_mut() }
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Ref<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for RefMut<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for Ref<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for RefMut<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, formatter)
    }
}
