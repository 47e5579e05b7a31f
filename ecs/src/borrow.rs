//! Borrows that are checked at run time, so that disjoint parts of a shared world can be borrowed.

use std::ops::{Deref, DerefMut};

use atomic_refcell::{AtomicRef, AtomicRefCell, AtomicRefMut};

/// A shared borrow of something in a [`World`](crate::World).
#[derive(Debug)]
pub struct Ref<'w, T: ?Sized>(AtomicRef<'w, T>);

/// An exclusive borrow of something in a [`World`](crate::World).
#[derive(Debug)]
pub struct RefMut<'w, T: ?Sized>(AtomicRefMut<'w, T>);

impl<'w, T: ?Sized> Ref<'w, T> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(cell: &'w AtomicRefCell<T>, name: &str) -> Self {
        let Ok(borrow) = cell.try_borrow() else { conflict(name, " mutably") };
        Self(borrow)
    }

    /// The borrow of a part of it.
    #[inline]
    pub fn map<U: ?Sized>(this: Self, part: impl FnOnce(&T) -> &U) -> Ref<'w, U> {
        Ref(AtomicRef::map(this.0, part))
    }
}

impl<'w, T: ?Sized> RefMut<'w, T> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(cell: &'w AtomicRefCell<T>, name: &str) -> Self {
        let Ok(borrow) = cell.try_borrow_mut() else { conflict(name, "") };
        Self(borrow)
    }

    #[inline]
    pub(crate) fn map<U: ?Sized>(this: Self, part: impl FnOnce(&mut T) -> &mut U) -> RefMut<'w, U> {
        RefMut(AtomicRefMut::map(this.0, part))
    }
}

#[cold]
#[track_caller]
fn conflict(name: &str, how: &str) -> ! {
    panic!("`{name}` is already borrowed{how}")
}

impl<T: ?Sized> Deref for Ref<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> Deref for RefMut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> DerefMut for RefMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
