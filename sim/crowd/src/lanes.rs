//! Eight units at a time, one in each SIMD lane. No lane's result depends on another's.
//!
//! All of this, and all that uses it, must be inlined, to be compiled for the chosen instructions.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use throng_math::Vec2;

pub(crate) const LANES: usize = 8;

/// The lanes in the processor's own vectors, for a kernel whose result does not depend on their number.
#[inline(always)]
pub(crate) const fn native_lanes<S: Simd>() -> usize {
    S::f32s::LEN
}

/// Eight elements of a slice from `first` on. Near the end they are copied to `spare`, with the last one repeated.
#[inline(always)]
pub(crate) fn load_eight<'a, T: Copy>(
    values: &'a [T],
    first: usize,
    spare: &'a mut Option<[T; LANES]>,
) -> &'a [T; LANES] {
    #[cold]
    fn pad<T: Copy>(rest: &[T]) -> [T; LANES] {
        std::array::from_fn(|lane| rest[lane.min(rest.len() - 1)])
    }
    let rest = &values[first..];
    rest.first_chunk().unwrap_or_else(|| spare.insert(pad(rest)))
}

/// Calls `write` for each lane that has an element, from `first` on.
#[inline(always)]
pub(crate) fn store<T>(values: &mut [T], first: usize, write: impl Fn(usize, &mut T)) {
    let rest = &mut values[first..];
    if let Some(whole) = rest.first_chunk_mut::<LANES>() {
        for (lane, value) in whole.iter_mut().enumerate() {
            write(lane, value);
        }
    } else {
        for (lane, value) in (0..LANES).zip(rest) {
            write(lane, value);
        }
    }
}

/// `throng_math::min` in each lane. An instruction's own minimum differs between platforms.
#[inline(always)]
pub(crate) fn min<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    b.simd_lt(a).select(b, a)
}

/// `throng_math::max` in each lane.
#[inline(always)]
pub(crate) fn max<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    b.simd_gt(a).select(b, a)
}

/// A `Vec2` in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, Vec2 { x, y }: Vec2) -> Self {
        Self { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y) }
    }

    #[inline(always)]
    pub fn from_array(simd: S, vectors: &[Vec2; LANES]) -> Self {
        let (low, high) = bytemuck::cast_slice(vectors).split_at(LANES);
        let (x, y) = f32x8::from_slice(simd, low).deinterleave(f32x8::from_slice(simd, high));
        Self { x, y }
    }

    /// One field of eight values.
    #[inline(always)]
    pub fn of<T>(simd: S, values: &[T; LANES], field: impl Fn(&T) -> Vec2) -> Self {
        let mut vectors = [Vec2::ZERO; LANES];
        for lane in 0..LANES {
            vectors[lane] = field(&values[lane]);
        }
        Self::from_array(simd, &vectors)
    }

    #[inline(always)]
    pub fn to_array(self) -> [Vec2; LANES] {
        let (low, high) = self.x.interleave(self.y);
        bytemuck::cast([<[f32; LANES]>::from(low), high.into()])
    }

    #[inline(always)]
    pub fn pick(condition: mask32x8<S>, yes: Self, no: Self) -> Self {
        Self { x: condition.select(yes.x, no.x), y: condition.select(yes.y, no.y) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> f32x8<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn length_squared(self) -> f32x8<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn is_between(self, low: Self, high: Self) -> mask32x8<S> {
        self.x.simd_gt(low.x)
            & self.y.simd_gt(low.y)
            & self.x.simd_lt(high.x)
            & self.y.simd_lt(high.y)
    }

    /// The product of two complex numbers.
    #[inline(always)]
    pub fn rotate(self, by: Self) -> Self {
        Self { x: self.x * by.x - self.y * by.y, y: self.y * by.x + self.x * by.y }
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// The lanes whose bits are set, among the first `left` lanes.
#[inline(always)]
pub(crate) fn lanes_of(bits: u64, left: usize) -> impl Iterator<Item = usize> {
    let mut bits = bits & ((1 << left.min(LANES)) - 1);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
