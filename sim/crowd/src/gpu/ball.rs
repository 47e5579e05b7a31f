//! A ball in two or three dimensions. The shaders know only three, and keep flat balls at z = 0.

use std::fmt::{Debug, Display};

use throng_math::{Vec2, Vec3, max};

use super::{Error, MAX_VALUE};

/// A position: [`Vec2`] or [`Vec3`].
pub trait Point: Copy + Debug + Display + sealed::Sealed {}

impl Point for Vec2 {}
impl Point for Vec3 {}

mod sealed {
    use throng_math::{Vec2, Vec3};

    pub trait Sealed {
        const DIMENSIONS: usize;
        fn widen(self) -> Vec3;
        fn narrow(wide: Vec3) -> Self;
    }

    impl Sealed for Vec2 {
        const DIMENSIONS: usize = 2;

        #[inline]
        fn widen(self) -> Vec3 {
            self.extend(0.0)
        }

        #[inline]
        fn narrow(wide: Vec3) -> Self {
            wide.truncate()
        }
    }

    impl Sealed for Vec3 {
        const DIMENSIONS: usize = 3;

        #[inline]
        fn widen(self) -> Vec3 {
            self
        }

        #[inline]
        fn narrow(wide: Vec3) -> Self {
            wide
        }
    }
}

/// What the GPU needs to know of a ball.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ball<P> {
    position: P,
    radius: f32,
    inverse_mass: f32,
}

impl<P: Point> Ball<P> {
    /// A ball. With an inverse mass of 0 it never moves. A negative inverse mass counts as 0.
    #[inline]
    pub fn new(position: P, radius: f32, inverse_mass: f32) -> Self {
        Self { position, radius, inverse_mass: max(0.0, inverse_mass) }
    }

    /// Its centre.
    #[inline]
    pub fn position(&self) -> P {
        self.position
    }

    /// Its radius.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// One over its mass.
    #[inline]
    pub fn inverse_mass(&self) -> f32 {
        self.inverse_mass
    }

    /// What a shader does with a NaN or an infinity is up to the driver, so none may reach one.
    #[inline]
    pub(super) fn is_valid(&self) -> bool {
        is_in_range(self.position)
            && (0.0..=MAX_VALUE).contains(&self.radius)
            && self.inverse_mass <= MAX_VALUE
    }
}

#[inline]
pub(super) fn is_in_range(point: impl Point) -> bool {
    point.widen().abs().cmple(Vec3::splat(MAX_VALUE)).all()
}

/// Refuses the far corner of a box from the origin, unless every side is of a usable length.
pub(super) fn check_extent<P: Point>(extent: P) -> Result<(), Error> {
    extent.widen().to_array()[..P::DIMENSIONS]
        .iter()
        .try_for_each(|&side| check_length(&format!("each side of {extent}"), side))
}

pub(super) fn check_length(name: &str, length: f32) -> Result<(), Error> {
    let least = 1.0 / MAX_VALUE;
    let cause = || format!("{name} must be from {least:e} to {MAX_VALUE:e}, not {length}");
    (least..=MAX_VALUE).contains(&length).then_some(()).ok_or_else(|| Error::Setting(cause()))
}
