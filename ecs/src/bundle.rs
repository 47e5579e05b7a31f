//! Several fragments that are added or removed together.
#![expect(unsafe_code, reason = "moves a bundle's members to and from their columns")]

use crate::type_info::TypeInfo;

/// Fragments and tags, each of a different type: a tuple of up to 16, or a struct that derives `Bundle`. A bundle of
/// one is `(value,)`.
///
/// A tuple's members are always fragments. To nest bundles, join them with [`and`](Self::and), or mark a field
/// `#[bundle]`:
///
/// ```
/// use throng_ecs::{Bundle, World};
///
/// struct Position(f32);
/// struct Health(u32);
/// struct Mounted;
///
/// #[derive(Bundle)]
/// struct Body { position: Position, health: Health }
///
/// #[derive(Bundle)]
/// struct Knight { #[bundle] body: Body, mounted: Mounted }
///
/// let mut world = World::new();
/// let rider = world.spawn(Body { position: Position(0.0), health: Health(9) }.and((Mounted, "Bors")));
/// let knight: Knight = world.remove_bundle(rider)?;
/// assert_eq!((knight.body.health.0, *world.get::<&str>(rider)?), (9, "Bors"));
/// # Ok::<(), throng_ecs::AccessError>(())
/// ```
#[diagnostic::on_unimplemented(note = "a bundle is a tuple; write `(value,)` for one fragment")]
pub trait Bundle: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    type Members: Members;

    #[doc(hidden)]
    fn into_members(self) -> Self::Members;

    #[doc(hidden)]
    fn from_members(members: Self::Members) -> Self;

    /// One bundle with the members of both.
    fn and<B: Bundle>(self, other: B) -> And<Self, B> {
        And(self, other)
    }
}

/// Two bundles as one; see [`Bundle::and`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct And<A, B>(pub A, pub B);

/// A bundle as tuples, perhaps joined by [`And`]. Other crates cannot name or implement it.
pub trait Members: Sized + Send + Sync + 'static {
    /// An address for each member.
    type Starts: Copy;

    /// How many members it has.
    const LEN: usize;

    /// The type of each member, in order.
    fn types() -> Vec<&'static TypeInfo>;

    /// Asks `start` for the address of each member by its position, counted from `first`.
    fn starts(first: usize, start: &impl Fn(usize) -> *mut u8) -> Self::Starts;

    /// # Safety
    /// Each start is that of an array of its member's type, which has room in this row.
    unsafe fn write(self, starts: Self::Starts, row: usize);

    /// # Safety
    /// As for `write`, and the row has values, which it gives up.
    unsafe fn read(starts: Self::Starts, row: usize) -> Self;
}

/// Calls a macro with every tuple length from 16 down to 0.
macro_rules! for_tuples {
    ($each:ident) => { for_tuples!($each: A B C D E F G H I J K L M N O P); };
    ($each:ident:) => { $each!(); };
    ($each:ident: $first:ident $($rest:ident)*) => {
        $each!($first $($rest)*);
        for_tuples!($each: $($rest)*);
    };
}
pub(crate) use for_tuples;

macro_rules! bundle {
    ($($member:ident)*) => {
        impl<$($member: Send + Sync + 'static),*> Bundle for ($($member,)*) {
            type Members = Self;

            #[inline(always)]
            fn into_members(self) -> Self {
                self
            }

            #[inline(always)]
            fn from_members(members: Self) -> Self {
                members
            }
        }

        #[allow(non_snake_case, unused, clippy::unused_unit, reason = "one body serves every length")]
        impl<$($member: Send + Sync + 'static),*> Members for ($($member,)*) {
            type Starts = ($(*mut $member,)*);

            const LEN: usize = <[&str]>::len(&[$(stringify!($member)),*]);

            fn types() -> Vec<&'static TypeInfo> {
                Vec::from([$(TypeInfo::of::<$member>()),*])
            }

            #[inline(always)]
            fn starts(mut first: usize, start: &impl Fn(usize) -> *mut u8) -> Self::Starts {
                ($({ first += 1; start(first - 1).cast::<$member>() },)*)
            }

            #[inline(always)]
            unsafe fn write(self, starts: Self::Starts, row: usize) {
                // SAFETY: the caller's promise.
                unsafe { write_members!(self, starts, row; $($member)*) }
            }

            #[inline(always)]
            unsafe fn read(($($member,)*): Self::Starts, row: usize) -> Self {
                // SAFETY: the caller's promise.
                unsafe { ($($member.add(row).read(),)*) }
            }
        }
    };
}

/// Writes each member of one tuple through the same member of another. Each step makes a new name for a pointer.
macro_rules! write_members {
    ($values:expr, $starts:expr, $row:expr; $($member:ident)*) => {
        write_members!(@ $values, $starts, $row; [] $($member)*)
    };
    (@ $values:expr, $starts:expr, $row:expr; [$($value:ident $start:ident)*]) => {{
        let (($($value,)*), ($($start,)*)) = ($values, $starts);
        $($start.add($row).write($value);)*
    }};
    (@ $values:expr, $starts:expr, $row:expr; [$($named:ident)*] $next:ident $($rest:ident)*) => {
        write_members!(@ $values, $starts, $row; [$($named)* $next start] $($rest)*)
    };
}
for_tuples!(bundle);

impl<A: Bundle, B: Bundle> Bundle for And<A, B> {
    type Members = And<A::Members, B::Members>;

    #[inline(always)]
    fn into_members(self) -> Self::Members {
        And(self.0.into_members(), self.1.into_members())
    }

    #[inline(always)]
    fn from_members(And(first, second): Self::Members) -> Self {
        Self(A::from_members(first), B::from_members(second))
    }
}

impl<A: Members, B: Members> Members for And<A, B> {
    type Starts = (A::Starts, B::Starts);

    const LEN: usize = A::LEN + B::LEN;

    fn types() -> Vec<&'static TypeInfo> {
        [A::types(), B::types()].concat()
    }

    #[inline(always)]
    fn starts(first: usize, start: &impl Fn(usize) -> *mut u8) -> Self::Starts {
        (A::starts(first, start), B::starts(first + A::LEN, start))
    }

    #[inline(always)]
    unsafe fn write(self, starts: Self::Starts, row: usize) {
        // SAFETY: the caller's promise covers both.
        unsafe {
            self.0.write(starts.0, row);
            self.1.write(starts.1, row);
        }
    }

    #[inline(always)]
    unsafe fn read(starts: Self::Starts, row: usize) -> Self {
        // SAFETY: the caller's promise covers both.
        unsafe { Self(A::read(starts.0, row), B::read(starts.1, row)) }
    }
}
