//! The compile errors for types that cannot be the same on every machine.
//!
//! Each such type has an `Encode` whose one condition never holds. The compiler then reports that condition, with
//! its own advice, however deep in a field the type is.

use std::cell::{Cell, RefCell};
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::{Mutex, RwLock};
use std::time::{Instant, SystemTime};

use super::Encode;

/// Implements none of the conditions.
///
/// This compiles. Each of the examples after it differs only in the type of the field, and must not.
///
/// ```
/// #[derive(throng_ecs::Fragment)]
/// #[channel(sim)]
/// struct Stock(String, std::collections::BTreeMap<u8, Option<u8>>);
/// ```
///
/// ```compile_fail,E0277
/// #[derive(throng_ecs::Fragment)]
/// #[channel(sim)]
/// struct Stock(String, Option<usize>);
/// ```
///
/// ```compile_fail,E0277
/// #[derive(throng_ecs::Fragment)]
/// #[channel(sim)]
/// struct Stock(String, std::collections::HashMap<u8, u8>);
/// ```
///
/// ```compile_fail,E0277
/// #[derive(throng_ecs::Fragment)]
/// #[channel(sim)]
/// struct Stock(String, Vec<std::collections::HashSet<u8>>);
/// ```
///
/// ```compile_fail,E0277
/// #[derive(throng_ecs::Fragment)]
/// #[channel(sim)]
/// struct Stock(String, &'static str);
/// ```
///
/// ```compile_fail,E0277
/// #[derive(throng_ecs::Fragment)]
/// #[channel(sim)]
/// struct Stock(String, std::sync::Mutex<u8>);
/// ```
///
/// ```compile_fail,E0277
/// #[derive(throng_ecs::Fragment)]
/// #[channel(sim)]
/// struct Stock(String, std::time::Instant);
/// ```
#[derive(Debug)]
pub enum Refused {}

macro_rules! refuse {
    ($($condition:ident $message:literal $advice:literal { $([$($generics:tt)*] $type:ty,)* })*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = $advice)]
        pub trait $condition<T> {}

        $(
            #[doc(hidden)]
            impl<$($generics)*> Encode for $type where for<'a> Refused: $condition<$type> {
                #[inline]
                fn encode(&self, _: &mut Vec<u8>) {}

                #[inline]
                fn decode(_: &mut &[u8]) -> Option<Self> {
                    None
                }
            }
        )*
    )*};
}

refuse! {
    FixedSize "`{T}` cannot be hashed and saved, as its size differs between machines"
    "use a number of fixed size, such as `u32`, `u64` or `i64`" {
        [] usize,
        [] isize,
    }
    OrderedMap "a `HashMap` cannot be hashed and saved, as its order differs between runs"
    "use a `BTreeMap`" {
        [K: 'static, V: 'static, S: 'static] HashMap<K, V, S>,
    }
    OrderedSet "`{T}` cannot be hashed and saved, as its order is not specified"
    "use a `BTreeSet`, or a sorted `Vec`" {
        [K: 'static, S: 'static] HashSet<K, S>,
        [K: 'static] BinaryHeap<K>,
    }
    Owned "`{T}` cannot be hashed and saved, as it points to a value that it does not own"
    "use the value itself, a `Box` or a `String`, or the `Entity` that has the value" {
        [V: ?Sized + 'static] Rc<V>,
        [V: ?Sized + 'static] *const V,
        [V: ?Sized + 'static] *mut V,
        [] &'static str,
    }
    Unshared "`{T}` cannot be hashed and saved, as it can change without a mutable borrow"
    "use the value itself" {
        [V: 'static] Cell<V>,
        [V: 'static] RefCell<V>,
        [V: 'static] Mutex<V>,
        [V: 'static] RwLock<V>,
    }
    GameTime "`{T}` cannot be hashed and saved, as each machine has its own clock"
    "use a count of ticks, such as a `u64`" {
        [] Instant,
        [] SystemTime,
    }
}
