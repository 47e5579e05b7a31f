//! What a query can ask for, and how that turns into references to a block's values.
#![expect(unsafe_code, reason = "makes references to values whose locks the query holds")]

use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::slice;

use super::condition::{Condition, Term};
use super::source::{Site, Source, Sources};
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
/// | [`Or<(&A, &B)>`] | `(Option<&A>, Option<&B>)` | `(Option<&[A]>, Option<&[B]>)` |
/// | A struct that derives `Fetch` | The struct | A tuple, with a member for each field |
///
/// ```
/// use throng_ecs::{Entity, Fetch, World};
///
/// struct Position(f32);
/// struct Wind(f32);
///
/// #[derive(Fetch)]
/// struct Drifter<'a> { id: Entity, position: &'a mut Position, wind: Option<&'a Wind> }
///
/// let mut world = World::new();
/// let leaf = world.spawn((Position(1.0), Wind(2.0)));
/// for drifter in world.query_mut::<Drifter>() {
///     drifter.position.0 += drifter.wind.map_or(0.0, |wind| wind.0);
///     assert_eq!((drifter.id, drifter.position.0), (leaf, 3.0));
/// }
/// ```
///
/// No field can outlive the query:
///
/// ```compile_fail
/// #[derive(throng_ecs::Fetch)]
/// struct Thief<'a> { lent: &'a u8, kept: &'static mut u32 }
/// ```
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

/// Asks a query for entities that match at least one member of a tuple. Each member comes as an `Option`.
///
/// ```
/// # use throng_ecs::{Or, World};
/// let mut world = World::new();
/// world.spawn((1_u8,));
/// world.spawn((2_u16,));
/// world.spawn((3_u32,));
/// let found: Vec<_> = world.query_mut::<Or<(&u8, &u16)>>().into_iter().collect();
/// assert_eq!(found, [(Some(&1), None), (None, Some(&2))]);
/// ```
#[derive(Debug)]
pub struct Or<T>(PhantomData<T>);

/// The implementation of [`Fetch`]. Only the derive may implement it in other crates.
///
/// # Safety
/// `describe` and `WRITES` tell of every access that the other functions make.
pub unsafe trait Columns: 'static {
    /// What one entity gives.
    type Item<'a>;
    /// What one chunk gives.
    type Slices<'a>;
    /// Where each term's values are, in any block.
    type Sources: Copy;
    /// Where each term's values are for one row of a block. Other rows are counted from that.
    type Pointers: Copy;

    /// Whether any term is written.
    const WRITES: bool;
    /// Pointers that are never followed.
    const DANGLING: Self::Pointers;

    /// Lists the terms, and returns which of them an entity must have.
    fn describe(terms: &mut Vec<Term>) -> Condition;

    /// Takes a source for each term, in the order of `describe`.
    fn sources(sources: &mut Sources<'_>) -> Self::Sources;

    /// Stamps the columns that may be written. `None` if the site's entity does not match.
    ///
    /// # Safety
    /// The sources are from this type's plan in the site's store, which has been borrowed since.
    unsafe fn pointers(sources: &Self::Sources, site: Site<'_>) -> Option<Self::Pointers>;

    /// Hints that the first rows of a block will be needed soon.
    ///
    /// # Safety
    /// The sources' store has been borrowed since they were made.
    #[inline(always)]
    unsafe fn prefetch(_: &Self::Sources, _block: usize, _rows: usize) {}

    /// # Safety
    /// The pointers are good for these rows. For `'a`, the block does not change shape, and nothing else uses the rows,
    /// or its chunk fragments, in a way that conflicts with the terms.
    unsafe fn slices<'a>(pointers: Self::Pointers, first: usize, len: usize) -> Self::Slices<'a>;

    /// # Safety
    /// As for `slices`, for this one row.
    unsafe fn item<'a>(pointers: Self::Pointers, row: usize) -> Self::Item<'a>;
}

/// Implements a term. The two bodies make its slices and its item from `$start`.
macro_rules! term {
    ($type:ty, $place:ident, write: $write:literal,
     $slices:ty = |$start:ident, $first:pat_param, $len:pat_param| $make_slices:expr,
     $item:ty = |$row:pat_param| $make_item:expr) => {
        // SAFETY: it reaches only values of `T`, and writes them only if `$write`.
        unsafe impl<T: Send + Sync + 'static> Columns for $type {
            type Item<'a> = $item;
            type Slices<'a> = $slices;
            type Sources = Source;
            type Pointers = NonNull<T>;

            const WRITES: bool = $write;
            const DANGLING: NonNull<T> = NonNull::dangling();

            fn describe(terms: &mut Vec<Term>) -> Condition {
                Term::borrowing::<T>(Place::$place, $write).add_to(terms)
            }

            #[inline(always)]
            fn sources(sources: &mut Sources<'_>) -> Source {
                sources.next()
            }

            #[inline(always)]
            unsafe fn pointers(source: &Source, site: Site<'_>) -> Option<NonNull<T>> {
                // SAFETY: the caller's promise.
                unsafe { source.find(Place::$place, $write, site) }
            }

            #[inline(always)]
            unsafe fn prefetch(source: &Source, block: usize, rows: usize) {
                // SAFETY: the caller's promise.
                unsafe { source.prefetch(block, rows * size_of::<T>()) }
            }

            #[inline]
            unsafe fn slices<'a>($start: NonNull<T>, $first: usize, $len: usize) -> $slices {
                // SAFETY: the caller's promise; the plan found the values by this type's id.
                unsafe { $make_slices }
            }

            #[inline]
            unsafe fn item<'a>($start: NonNull<T>, $row: usize) -> $item {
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

// SAFETY: it reads only the entity list, which only a structural change writes.
unsafe impl Columns for Entity {
    type Item<'a> = Self;
    type Slices<'a> = &'a [Self];
    type Sources = ();
    type Pointers = *const Self;

    const WRITES: bool = false;
    const DANGLING: *const Self = ptr::dangling();

    fn describe(_: &mut Vec<Term>) -> Condition {
        Condition::All(Vec::new())
    }

    #[inline(always)]
    fn sources(_: &mut Sources<'_>) {}

    #[inline(always)]
    unsafe fn pointers((): &(), site: Site<'_>) -> Option<*const Self> {
        // SAFETY: the site is a row of its block.
        Some(unsafe { site.block.entities().as_ptr().add(site.row) })
    }

    #[inline]
    unsafe fn slices<'a>(start: *const Self, first: usize, len: usize) -> Self::Slices<'a> {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(start.add(first), len) }
    }

    #[inline]
    unsafe fn item<'a>(start: *const Self, row: usize) -> Self::Item<'a> {
        // SAFETY: the caller's promise.
        unsafe { start.add(row).read() }
    }
}

// SAFETY: it passes everything on to `Q`.
unsafe impl<Q: Columns> Columns for Option<Q> {
    type Item<'a> = Option<Q::Item<'a>>;
    type Slices<'a> = Option<Q::Slices<'a>>;
    type Sources = Q::Sources;
    type Pointers = Option<Q::Pointers>;

    const WRITES: bool = Q::WRITES;
    const DANGLING: Self::Pointers = None;

    fn describe(terms: &mut Vec<Term>) -> Condition {
        Q::describe(terms);
        Condition::All(Vec::new())
    }

    #[inline(always)]
    fn sources(sources: &mut Sources<'_>) -> Q::Sources {
        Q::sources(sources)
    }

    #[inline(always)]
    unsafe fn pointers(sources: &Q::Sources, site: Site<'_>) -> Option<Self::Pointers> {
        // SAFETY: the caller's promise.
        Some(unsafe { Q::pointers(sources, site) })
    }

    #[inline(always)]
    unsafe fn prefetch(sources: &Q::Sources, block: usize, rows: usize) {
        // SAFETY: the caller's promise.
        unsafe { Q::prefetch(sources, block, rows) }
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

/// Implements a tuple, whose members are `$wrapped`. `$all` combines their conditions, and `$found` their pointers.
macro_rules! group {
    ($type:ty, $($member:ident as $wrapped:ty),*; $all:ident, $found:expr) => {
        #[allow(non_snake_case, unused, clippy::unused_unit, reason = "one body serves every length")]
        // SAFETY: it passes everything on to its members.
        unsafe impl<$($member: Columns),*> Columns for $type {
            type Item<'a> = ($(<$wrapped as Columns>::Item<'a>,)*);
            type Slices<'a> = ($(<$wrapped as Columns>::Slices<'a>,)*);
            type Sources = ($($member::Sources,)*);
            type Pointers = ($(<$wrapped as Columns>::Pointers,)*);

            const WRITES: bool = false $(|| $member::WRITES)*;
            const DANGLING: Self::Pointers = ($(<$wrapped>::DANGLING,)*);

            fn describe(terms: &mut Vec<Term>) -> Condition {
                Condition::$all(Vec::from([$($member::describe(terms)),*]))
            }

            #[inline(always)]
            fn sources(sources: &mut Sources<'_>) -> Self::Sources {
                ($($member::sources(sources),)*)
            }

            #[inline(always)]
            unsafe fn pointers(($($member,)*): &Self::Sources, site: Site<'_>) -> Option<Self::Pointers> {
                // SAFETY: the caller's promise covers every member.
                $(let $member = unsafe { <$wrapped>::pointers($member, site) }?;)*
                if $found { Some(($($member,)*)) } else { None }
            }

            #[inline(always)]
            unsafe fn prefetch(($($member,)*): &Self::Sources, block: usize, rows: usize) {
                // SAFETY: the caller's promise.
                unsafe { $($member::prefetch($member, block, rows);)* }
            }

            #[inline]
            unsafe fn slices<'a>(($($member,)*): Self::Pointers, first: usize, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller's promise covers every member.
                unsafe { ($(<$wrapped>::slices($member, first, len),)*) }
            }

            #[inline]
            unsafe fn item<'a>(($($member,)*): Self::Pointers, row: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise covers every member.
                unsafe { ($(<$wrapped>::item($member, row),)*) }
            }
        }
    };
}

macro_rules! tuple {
    ($($member:ident)*) => { group!(($($member,)*), $($member as $member),*; All, true); };
}
for_tuples!(tuple);

macro_rules! or {
    () => {};
    ($($member:ident)*) => {
        group!(Or<($($member,)*)>, $($member as Option<$member>),*; Any, $($member.is_some())||*);
    };
}
for_tuples!(or: A B C D E F G H);
