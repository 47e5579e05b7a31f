//! Data whose bytes mean the same on every machine.

/// Data with no padding, pointers or `usize`, so that its bytes can be hashed as they lie.
///
/// Deriving `Fragment` in the `sim` or `net` channel implements it. Derive `Plain` itself for a
/// struct that is only a field of such fragments.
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
/// ```compile_fail
/// # use throng_ecs::{Entity, Fragment};
/// #[derive(Clone, Copy, Fragment)]
/// #[channel(sim)]
/// struct Leash { owner: Entity, length: u32 }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data",
    note = "use fixed-size numbers, `Entity`, arrays, and structs that derive `Plain`"
)]
pub trait Plain: bytemuck::Pod + Send + Sync {}

macro_rules! plain {
    ($($type:ty),*) => { $(impl Plain for $type {})* };
}

plain!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64);
#[cfg(feature = "glam")]
plain!(glam::Vec2, glam::Vec3, glam::Vec4, glam::Quat);

impl<T: Plain, const N: usize> Plain for [T; N] {}

/// The size of `T`, which must be plain for the call to compile.
pub const fn plain_size<T: Plain>() -> usize {
    size_of::<T>()
}
