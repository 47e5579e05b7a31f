//! Data whose bytes mean the same on every machine.

use std::fmt::Display;

use crate::encode::Describer;
use crate::{Encode, Field, Scalar};

/// [`Plain::describe`] of some type. The helpers below take this, so that they are compiled only once.
pub(crate) type Describe = fn(&str, usize, &mut Vec<Field>);

/// Data with no padding, pointers or `usize`, so that its bytes can be hashed as they lie.
///
/// Deriving `Fragment` in the `sim` or `net` channel implements it, if every field is plain. Derive `Plain` itself
/// for a struct that is only a field of such fragments. Only the derives may implement it.
///
/// ```
/// # use throng_ecs::{Entity, Fragment};
/// #[derive(Clone, Copy, Fragment)]
/// #[channel(sim)]
/// #[repr(C)]
/// struct Leash { owner: Entity, length: u32 }
/// ```
///
/// Padding does not compile:
///
/// ```compile_fail,E0080
/// # use throng_ecs::{Entity, Fragment};
/// #[derive(Clone, Copy, Fragment)]
/// #[channel(sim)]
/// #[repr(C)]
/// struct Leash { owner: Entity, length: u8 }
/// ```
///
/// Nor does a field whose size depends on the platform:
///
/// ```compile_fail,E0277
/// # use throng_ecs::{Entity, Fragment};
/// #[derive(Clone, Copy, Fragment)]
/// #[channel(sim)]
/// #[repr(C)]
/// struct Leash { owner: Entity, length: usize }
/// ```
///
/// Nor a field order that is left to the compiler:
///
/// ```compile_fail,E0080
/// # use throng_ecs::{Entity, Fragment};
/// #[derive(Clone, Copy, Fragment)]
/// #[channel(sim)]
/// struct Leash { owner: Entity, length: u32 }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data",
    note = "use fixed-size numbers, `Entity`, arrays, and structs that derive `Plain`"
)]
pub trait Plain: bytemuck::Pod + Encode + Send + Sync {
    /// Lists the fields of a value that is called `name` and starts at `offset`.
    #[doc(hidden)]
    fn describe(name: &str, offset: usize, fields: &mut Vec<Field>);
}

/// A list of plain data. Deriving `Fragment` on a struct whose one field is a `Vec` of it implements this.
pub trait Buffer: Send + Sync + 'static {
    /// The type of the items.
    type Item: Plain;

    /// The list.
    fn items(&self) -> &[Self::Item];

    /// The fragment that is this list.
    fn from_items(items: Vec<Self::Item>) -> Self;
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    fn describe(name: &str, offset: usize, fields: &mut Vec<Field>) {
        for at in 0..N {
            describe_member(T::describe, name, &at, offset + at * size_of::<T>(), fields);
        }
    }
}

/// The items of `Encode` that are the same for all plain data.
#[doc(hidden)]
#[macro_export]
macro_rules! __encode_plain {
    () => {
        const BYTEWISE: ::core::option::Option<$crate::__derive::Bytewise<Self>> =
            ::core::option::Option::Some($crate::__derive::Bytewise::PROOF);

        #[inline]
        fn encode(&self, output: &mut ::std::vec::Vec<u8>) {
            output.extend_from_slice($crate::__derive::bytes_of(self));
        }

        #[inline]
        fn decode(input: &mut &[u8]) -> ::core::option::Option<Self> {
            $crate::__derive::Bytewise::PROOF.take(input)
        }

        #[inline]
        fn scalar() -> ::core::option::Option<$crate::Scalar> {
            $crate::__derive::only_scalar(<Self as $crate::Plain>::describe)
        }
    };
}

#[cfg(feature = "glam")]
macro_rules! vectors {
    ($($type:ident: $($axis:literal)*;)*) => {$(
        impl Encode for glam::$type {
            __encode_plain!();

            fn describe_encoding(types: &mut crate::TypeBuilder) -> crate::TypeIndex {
                types.fields::<Self>(&[$(($axis, f32::describe_encoding)),*])
            }
        }

        impl Plain for glam::$type {
            fn describe(name: &str, offset: usize, fields: &mut Vec<Field>) {
                for (at, axis) in [$($axis),*].into_iter().enumerate() {
                    describe_member(f32::describe, name, &axis, offset + at * size_of::<f32>(), fields);
                }
            }
        }
    )*};
}
#[cfg(feature = "glam")]
vectors! { Vec2: "x" "y"; Vec3: "x" "y" "z"; Vec4: "x" "y" "z" "w"; Quat: "x" "y" "z" "w"; }

/// Lists the fields of the member `inner` of a value that is called `outer`.
pub fn describe_member(
    describe: Describe,
    outer: &str,
    inner: &dyn Display,
    offset: usize,
    fields: &mut Vec<Field>,
) {
    let inner = inner.to_string();
    let dot = if outer.is_empty() || inner.is_empty() { "" } else { "." };
    describe(&format!("{outer}{dot}{inner}"), offset, fields);
}

/// The type of the only field, if there is exactly one.
pub fn only_scalar(describe: Describe) -> Option<Scalar> {
    let mut fields = Vec::new();
    describe("", 0, &mut fields);
    if let [only] = &fields[..] { Some(only.scalar()) } else { None }
}

/// What a derive needs of a plain field.
#[derive(Debug)]
pub struct PlainField {
    /// Its size in bytes.
    pub size: usize,
    /// Its [`Plain::describe`].
    pub describe: Describe,
    /// Its [`Encode::describe_encoding`].
    pub describe_encoding: Describer,
}

/// A derive reaches a field's type only through this, so a type that is not plain gives one error.
pub const fn plain_field<T: Plain>() -> PlainField {
    PlainField {
        size: size_of::<T>(),
        describe: T::describe,
        describe_encoding: T::describe_encoding,
    }
}
