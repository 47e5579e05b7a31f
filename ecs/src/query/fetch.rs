//! What a query can ask for, and how that turns into references to a block's values.
#![expect(unsafe_code, reason = "makes references to values whose locks the query holds")]

use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::plan::{ColumnFinder, Term};
use crate::Entity;
use crate::bundle::for_tuples;
use crate::store::Place;

/// What a query asks of each entity: any of these, or a tuple of them.
///
/// | `Fetch` | One entity | One chunk |
/// |---|---|---|
/// | `&T` | `&T` | `&[T]` |
/// | `&mut T` | `&mut T` | `&mut [T]` |
/// | [`Entity`] | `Entity` | `&[Entity]` |
/// | [`Shared<T>`] | `&T` | `&T` |
/// | [`PerChunk<&T>`] | `&T` | `&T` |
/// | [`PerChunk<&mut T>`] | `&T` | `&mut T` |
/// | `Option<&T>` | `Option<&T>` | `Option<&[T]>` |
#[diagnostic::on_unimplemented(note = "ask for `&T`, `&mut T`, `Entity`, an `Option` or a tuple")]
pub trait Fetch: Columns {}

impl<Q: Columns> Fetch for Q {}

/// Asks a query for a shared or constant fragment; see [`World::share`](crate::World::share).
#[derive(Debug)]
pub struct Shared<T>(PhantomData<T>);

/// Asks a query for a chunk fragment, as `PerChunk<&T>` or `PerChunk<&mut T>`; see
/// [`World::add_per_chunk`](crate::World::add_per_chunk).
#[derive(Debug)]
pub struct PerChunk<R>(PhantomData<R>);

/// The implementation of [`Fetch`], which other crates cannot name or implement.
pub trait Columns: 'static {
    type Item<'a>;
    type Slices<'a>;
    /// Where each term's values start in one block.
    type Pointers: Copy;

    /// Lists the fragments, in the order in which `pointers` finds them.
    fn terms(required: bool, terms: &mut Vec<Term>);

    /// `None` if the block lacks a required term. The finder must be from a plan for this type.
    fn pointers(finder: &mut ColumnFinder<'_>) -> Option<Self::Pointers>;

    /// Stamps the columns that may be written.
    ///
    /// # Safety
    /// The block has not changed shape since `pointers`.
    #[inline]
    unsafe fn touch(_: Self::Pointers, _now: u64) {}

    /// # Safety
    /// The block has these rows. For `'a`, it does not change shape, and nothing else uses them,
    /// or its chunk fragments, in a way that conflicts with the terms.
    unsafe fn slices<'a>(pointers: Self::Pointers, first: usize, len: usize) -> Self::Slices<'a>;

    /// # Safety
    /// As for `slices`, for this one row.
    unsafe fn item<'a>(pointers: Self::Pointers, row: usize) -> Self::Item<'a>;
}

/// A column's first value, and its stamp.
#[derive(Debug)]
pub struct Start<T>(NonNull<T>, *const AtomicU64);

impl<T> Clone for Start<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Start<T> {}

/// Implements a term. The two bodies make its slices and its item from `$start`.
macro_rules! term {
    ($type:ty, $place:ident, write: $write:literal,
     $slices:ty = |$start:ident, $first:pat_param, $len:pat_param| $make_slices:expr,
     $item:ty = |$row:pat_param| $make_item:expr) => {
        impl<T: Send + Sync + 'static> Columns for $type {
            type Item<'a> = $item;
            type Slices<'a> = $slices;
            type Pointers = Start<T>;

            fn terms(required: bool, terms: &mut Vec<Term>) {
                let (type_id, name) = (TypeId::of::<T>(), type_name::<T>());
                terms.push(Term { type_id, name, place: Place::$place, write: $write, required });
            }

            #[inline]
            fn pointers(finder: &mut ColumnFinder<'_>) -> Option<Start<T>> {
                let (first, stamp) = finder.next(Place::$place)?;
                Some(Start(first.cast(), stamp))
            }

            #[inline]
            unsafe fn touch(Start(_, stamp): Start<T>, now: u64) {
                if $write {
                    // SAFETY: the caller's promise keeps the column alive.
                    unsafe { (*stamp).store(now, Relaxed) }
                }
            }

            #[inline]
            unsafe fn slices<'a>(
                Start($start, _): Start<T>,
                $first: usize,
                $len: usize,
            ) -> $slices {
                // SAFETY: the caller's promise; the plan found the values by this type's id.
                unsafe { $make_slices }
            }

            #[inline]
            unsafe fn item<'a>(Start($start, _): Start<T>, $row: usize) -> $item {
                // SAFETY: as in `slices`.
                unsafe { $make_item }
            }
        }
    };
}

term!(&'static T, Row, write: false,
    &'a [T] = |start, first, len| slice::from_raw_parts(start.add(first).as_ptr(), len),
    &'a T = |row| start.add(row).as_ref());
term!(&'static mut T, Row, write: true,
    &'a mut [T] = |start, first, len| slice::from_raw_parts_mut(start.add(first).as_ptr(), len),
    &'a mut T = |row| start.add(row).as_mut());
term!(Shared<T>, Shared, write: false,
    &'a T = |start, _, _| start.as_ref(),
    &'a T = |_| start.as_ref());
term!(PerChunk<&'static T>, Chunk, write: false,
    &'a T = |start, _, _| start.as_ref(),
    &'a T = |_| start.as_ref());
term!(PerChunk<&'static mut T>, Chunk, write: true,
    &'a mut T = |start, _, _| &mut *start.as_ptr(),
    &'a T = |_| start.as_ref());

impl Columns for Entity {
    type Item<'a> = Self;
    type Slices<'a> = &'a [Self];
    type Pointers = *const Self;

    fn terms(_: bool, _: &mut Vec<Term>) {}

    #[inline]
    fn pointers(finder: &mut ColumnFinder<'_>) -> Option<*const Self> {
        Some(finder.entities().as_ptr())
    }

    #[inline]
    unsafe fn slices<'a>(start: *const Self, first: usize, len: usize) -> Self::Slices<'a> {
        // SAFETY: the caller's promise; only a structural change writes the entity list.
        unsafe { slice::from_raw_parts(start.add(first), len) }
    }

    #[inline]
    unsafe fn item<'a>(start: *const Self, row: usize) -> Self::Item<'a> {
        // SAFETY: as in `slices`.
        unsafe { start.add(row).read() }
    }
}

impl<Q: Columns> Columns for Option<Q> {
    type Item<'a> = Option<Q::Item<'a>>;
    type Slices<'a> = Option<Q::Slices<'a>>;
    type Pointers = Option<Q::Pointers>;

    fn terms(_: bool, terms: &mut Vec<Term>) {
        Q::terms(false, terms);
    }

    #[inline]
    fn pointers(finder: &mut ColumnFinder<'_>) -> Option<Self::Pointers> {
        Some(Q::pointers(finder))
    }

    #[inline]
    unsafe fn touch(pointers: Self::Pointers, now: u64) {
        if let Some(pointers) = pointers {
            // SAFETY: the caller's promise.
            unsafe { Q::touch(pointers, now) }
        }
    }

    #[inline]
    unsafe fn slices<'a>(pointers: Self::Pointers, first: usize, len: usize) -> Self::Slices<'a> {
        // SAFETY: the caller's promise.
        pointers.map(|pointers| unsafe { Q::slices(pointers, first, len) })
    }

    #[inline]
    unsafe fn item<'a>(pointers: Self::Pointers, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller's promise.
        pointers.map(|pointers| unsafe { Q::item(pointers, row) })
    }
}

macro_rules! tuple {
    ($($member:ident)*) => {
        #[allow(non_snake_case, unused, clippy::unused_unit, reason = "one body serves every length")]
        impl<$($member: Columns),*> Columns for ($($member,)*) {
            type Item<'a> = ($($member::Item<'a>,)*);
            type Slices<'a> = ($($member::Slices<'a>,)*);
            type Pointers = ($($member::Pointers,)*);

            fn terms(required: bool, terms: &mut Vec<Term>) {
                $($member::terms(required, terms);)*
            }

            #[inline]
            fn pointers(finder: &mut ColumnFinder<'_>) -> Option<Self::Pointers> {
                // Every member must advance the finder, even after one has failed.
                $(let $member = $member::pointers(finder);)*
                Some(($($member?,)*))
            }

            #[inline]
            unsafe fn touch(($($member,)*): Self::Pointers, now: u64) {
                // SAFETY: the caller's promise covers every member.
                unsafe { $($member::touch($member, now);)* }
            }

            #[inline]
            unsafe fn slices<'a>(($($member,)*): Self::Pointers, first: usize, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller's promise covers every member.
                unsafe { ($($member::slices($member, first, len),)*) }
            }

            #[inline]
            unsafe fn item<'a>(($($member,)*): Self::Pointers, row: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise covers every member.
                unsafe { ($($member::item($member, row),)*) }
            }
        }
    };
}
for_tuples!(tuple);
