//! What a query can ask for, and how that turns into references to a block's columns.
#![expect(unsafe_code, reason = "makes references to columns whose locks the query holds")]

use std::any::{TypeId, type_name};
use std::ptr::NonNull;
use std::slice;

use crate::Entity;
use crate::bundle::for_tuples;
use crate::store::Block;

/// What a query asks of each entity: `&T`, `&mut T`, [`Entity`], an `Option` of these, or a tuple.
///
/// | `Fetch` | One entity | One chunk |
/// |---|---|---|
/// | `&T` | `&T` | `&[T]` |
/// | `&mut T` | `&mut T` | `&mut [T]` |
/// | `Entity` | `Entity` | `&[Entity]` |
/// | `Option<&T>` | `Option<&T>` | `Option<&[T]>` |
#[diagnostic::on_unimplemented(note = "ask for `&T`, `&mut T`, `Entity`, an `Option` or a tuple")]
pub trait Fetch: Columns {}

impl<Q: Columns> Fetch for Q {}

/// One fragment that a query names.
#[derive(Debug)]
pub struct Term {
    pub(super) type_id: TypeId,
    pub(super) name: &'static str,
    pub(super) write: bool,
    pub(super) required: bool,
}

/// The working half of [`Fetch`], which other crates cannot name or implement.
pub trait Columns: 'static {
    type Item<'a>;
    type Slices<'a>;
    /// The address of row 0 in each column.
    type Pointers: Copy;

    /// Lists the fragments, in the order in which `pointers` takes their columns.
    fn terms(required: bool, terms: &mut Vec<Term>);

    /// Takes one entry of `columns` for each term. `None` if the block lacks a required one.
    fn pointers(block: &Block, columns: &mut slice::Iter<Option<u32>>) -> Option<Self::Pointers>;

    /// # Safety
    /// The block has `len` rows or more. For `'a`, it does not change shape, and nothing else
    /// uses these rows in a way that conflicts with the terms.
    unsafe fn slices<'a>(pointers: Self::Pointers, len: usize) -> Self::Slices<'a>;

    /// # Safety
    /// As for `slices`, for this one row.
    unsafe fn item<'a>(pointers: Self::Pointers, row: usize) -> Self::Item<'a>;
}

macro_rules! reference {
    ($write:literal, $slice:ident, $item:ident $(, $mut:tt)?) => {
        impl<T: Send + Sync + 'static> Columns for &'static $($mut)? T {
            type Item<'a> = &'a $($mut)? T;
            type Slices<'a> = &'a $($mut)? [T];
            type Pointers = NonNull<T>;

            fn terms(required: bool, terms: &mut Vec<Term>) {
                let (type_id, name) = (TypeId::of::<T>(), type_name::<T>());
                terms.push(Term { type_id, name, write: $write, required });
            }

            #[inline]
            fn pointers(block: &Block, columns: &mut slice::Iter<Option<u32>>) -> Option<NonNull<T>> {
                Some(block.first((*columns.next()?)? as usize))
            }

            #[inline]
            unsafe fn slices<'a>(first: NonNull<T>, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller's promise; `Block::first` checked the type.
                unsafe { slice::$slice(first.as_ptr(), len) }
            }

            #[inline]
            unsafe fn item<'a>(first: NonNull<T>, row: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise; `Block::first` checked the type.
                unsafe { first.add(row).$item() }
            }
        }
    };
}
reference!(false, from_raw_parts, as_ref);
reference!(true, from_raw_parts_mut, as_mut, mut);

impl Columns for Entity {
    type Item<'a> = Self;
    type Slices<'a> = &'a [Self];
    type Pointers = *const Self;

    fn terms(_: bool, _: &mut Vec<Term>) {}

    #[inline]
    fn pointers(block: &Block, _: &mut slice::Iter<Option<u32>>) -> Option<*const Self> {
        Some(block.entities().as_ptr())
    }

    #[inline]
    unsafe fn slices<'a>(first: *const Self, len: usize) -> Self::Slices<'a> {
        // SAFETY: the caller's promise; only a structural change writes the entity list.
        unsafe { slice::from_raw_parts(first, len) }
    }

    #[inline]
    unsafe fn item<'a>(first: *const Self, row: usize) -> Self::Item<'a> {
        // SAFETY: as in `slices`.
        unsafe { first.add(row).read() }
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
    fn pointers(block: &Block, columns: &mut slice::Iter<Option<u32>>) -> Option<Self::Pointers> {
        Some(Q::pointers(block, columns))
    }

    #[inline]
    unsafe fn slices<'a>(pointers: Self::Pointers, len: usize) -> Self::Slices<'a> {
        // SAFETY: the caller's promise.
        pointers.map(|pointers| unsafe { Q::slices(pointers, len) })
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
            fn pointers(
                block: &Block,
                columns: &mut slice::Iter<Option<u32>>,
            ) -> Option<Self::Pointers> {
                // Every member takes its columns, even after one has failed.
                $(let $member = $member::pointers(block, columns);)*
                Some(($($member?,)*))
            }

            #[inline]
            unsafe fn slices<'a>(($($member,)*): Self::Pointers, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller's promise covers every member.
                unsafe { ($($member::slices($member, len),)*) }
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
