//! Builds graphs in Rust. The signatures here are the type rules.

use std::ops::{Add, Div, Mul, Sub};

use glam::Quat;
use throng_math::Vec3;

use super::node::{Conversion, Node, Source};
use super::value::Operator;
use super::{Field, FieldValue, Ramp, Waveform};

impl<T: FieldValue> Field<T> {
    /// The same value everywhere.
    pub fn uniform(value: T) -> Self {
        Self::source(Source::Uniform(value.wrap()))
    }

    /// Itself where the mask is not zero, and no value elsewhere.
    pub fn inside<M: FieldValue>(self, mask: Field<M>) -> Self {
        self.join(mask, Node::Cull { keep_inside: true })
    }

    /// Itself where the mask is zero or culled, and no value elsewhere.
    pub fn outside<M: FieldValue>(self, mask: Field<M>) -> Self {
        self.join(mask, Node::Cull { keep_inside: false })
    }

    /// Itself within `radius` of `centre`, and no value elsewhere.
    pub fn within(self, centre: Vec3, radius: f32) -> Self {
        self.inside(Field::radial_mask(centre, radius, 1, 0))
    }

    fn source(source: Source) -> Self {
        Self::from_nodes(vec![Node::Source(source)])
    }

    fn join<U>(mut self, other: Field<U>, node: Node) -> Self {
        self.nodes.extend(other.nodes.into_iter().chain([node]));
        self
    }

    fn convert<U: FieldValue>(mut self, conversion: Conversion) -> Field<U> {
        self.nodes.push(Node::Convert(conversion));
        Field::from_nodes(self.nodes)
    }
}

impl Field<i32> {
    /// One value within `radius` of `centre`, and another elsewhere.
    pub fn radial_mask(centre: Vec3, radius: f32, inside: i32, outside: i32) -> Self {
        Self::source(Source::RadialMask { centre, radius, inside, outside })
    }

    /// The nearest scalar.
    pub fn to_scalar(self) -> Field<f32> {
        self.convert(Conversion::ToScalar)
    }
}

impl Field<f32> {
    /// Fades from the centre of a ball to its surface.
    pub fn radial_falloff(centre: Vec3, radius: f32, ramp: Ramp) -> Self {
        Self::source(Source::RadialFalloff { centre, radius, ramp })
    }

    /// Fades from a plane to `distance` behind it. The normal points to its front.
    pub fn plane_falloff(point: Vec3, normal: Vec3, distance: f32, ramp: Ramp) -> Self {
        Self::source(Source::PlaneFalloff { point, normal, distance, ramp })
    }

    /// Fades from the centre of a box to its faces.
    pub fn box_falloff(centre: Vec3, rotation: Quat, half_size: Vec3, ramp: Ramp) -> Self {
        Self::source(Source::BoxFalloff { centre, rotation, half_size, ramp })
    }

    /// A wave whose front leaves `centre` as the field begins, and goes a wavelength each period.
    pub fn wave(
        centre: Vec3,
        form: Waveform,
        magnitude: f32,
        wavelength: f32,
        period: f32,
    ) -> Self {
        Self::source(Source::Wave { centre, form, magnitude, wavelength, period })
    }

    /// Smooth noise from `low` to `high`, whose features are `cell` metres apart.
    pub fn noise(low: f32, high: f32, cell: f32, seed: u32) -> Self {
        Self::source(Source::Noise { low, high, cell, seed })
    }

    /// Its whole part.
    pub fn to_integer(self) -> Field<i32> {
        self.convert(Conversion::ToInteger)
    }
}

impl Field<Vec3> {
    /// Points away from `centre`, where it is zero.
    pub fn radial_vector(centre: Vec3, magnitude: f32) -> Self {
        Self::source(Source::RadialVector { centre, magnitude })
    }

    /// Points a different way for each sample's key.
    pub fn random_vector(magnitude: f32, seed: u32) -> Self {
        Self::source(Source::RandomVector { magnitude, seed })
    }

    /// Its length.
    pub fn length(self) -> Field<f32> {
        self.convert(Conversion::Length)
    }
}

macro_rules! arithmetic {
    ($(<$($generic:ident)?> $left:ty, $trait:ident $method:ident $node:ident, $right:ty;)*) => {$(
        impl<$($generic: FieldValue)?> $trait<Field<$right>> for Field<$left> {
            type Output = Self;

            fn $method(self, right: Field<$right>) -> Self {
                self.join(right, Node::Arithmetic(Operator::$node))
            }
        }
    )*};
}
arithmetic! {
    <T> T, Add add Add, T;
    <T> T, Sub sub Subtract, T;
    <T> T, Mul mul Multiply, T;
    <T> T, Div div Divide, T;
    <> Vec3, Mul mul Multiply, f32;
    <> Vec3, Div div Divide, f32;
}
