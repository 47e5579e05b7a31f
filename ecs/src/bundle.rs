//! The fragments of a new entity, as a tuple.

use std::any::{TypeId, type_name};

use crate::fragment::{FragmentId, Fragments};

/// A tuple of up to 16 fragments and tags, each of a different type. A bundle of one is `(value,)`.
#[diagnostic::on_unimplemented(note = "a bundle is a tuple; write `(value,)` for one fragment")]
pub trait Bundle: Unpack + Send + Sync + 'static {}

/// The implementation of [`Bundle`], which other crates cannot name or implement.
pub trait Unpack {
    /// How many fragments and tags (*members*) the bundle has.
    const LEN: usize;

    /// The id of each member's type.
    fn register(fragments: &mut Fragments) -> Vec<FragmentId>;

    /// Each member's type and its name.
    fn types() -> Vec<(TypeId, &'static str)>;

    /// Passes each member to `receiver`, once, in order.
    fn unpack(self, receiver: &mut impl Receiver);
}

/// The most members in a bundle.
pub(crate) const MAX_MEMBERS: usize = 16;

pub trait Receiver {
    fn receive<T: Send + Sync + 'static>(&mut self, value: T);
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
        impl<$($member: Send + Sync + 'static),*> Bundle for ($($member,)*) {}

        #[allow(non_snake_case, unused_variables, reason = "one body serves every length")]
        impl<$($member: Send + Sync + 'static),*> Unpack for ($($member,)*) {
            const LEN: usize = <[&str]>::len(&[$(stringify!($member)),*]);

            fn register(fragments: &mut Fragments) -> Vec<FragmentId> {
                vec![$(fragments.register::<$member>()),*]
            }

            fn types() -> Vec<(TypeId, &'static str)> {
                vec![$((TypeId::of::<$member>(), type_name::<$member>())),*]
            }

            #[inline]
            fn unpack(self, receiver: &mut impl Receiver) {
                let ($($member,)*) = self;
                $(receiver.receive($member);)*
            }
        }
    };
}
for_tuples!(bundle);
