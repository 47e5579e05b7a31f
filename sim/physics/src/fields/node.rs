//! The nodes of a graph: what each takes, allows and gives.

use glam::Quat;
use throng_ecs::Encode;
use throng_math::Vec3;

use super::value::{Operator, Value};
use super::{Kind, MAX_NUMBER, Ramp, Sample, Waveform, noise};

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(super) enum Node {
    Source(Source),
    Convert(Conversion),
    Arithmetic(Operator),
    /// Takes a field and then a mask.
    Cull {
        keep_inside: bool,
    },
}

/// A node with no inputs.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub(super) enum Source {
    Uniform(Value),
    RadialMask { centre: Vec3, radius: f32, inside: i32, outside: i32 },
    RadialFalloff { centre: Vec3, radius: f32, ramp: Ramp },
    PlaneFalloff { point: Vec3, normal: Vec3, distance: f32, ramp: Ramp },
    BoxFalloff { centre: Vec3, rotation: Quat, half_size: Vec3, ramp: Ramp },
    Wave { centre: Vec3, form: Waveform, magnitude: f32, wavelength: f32, period: f32 },
    Noise { low: f32, high: f32, cell: f32, seed: u32 },
    RadialVector { centre: Vec3, magnitude: f32 },
    RandomVector { magnitude: f32, seed: u32 },
}

/// A key whose value is not allowed, and why.
pub(super) type Fault = (&'static str, String);

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform(_) => "uniform",
            Self::RadialMask { .. } => "radial_mask",
            Self::RadialFalloff { .. } => "radial_falloff",
            Self::PlaneFalloff { .. } => "plane_falloff",
            Self::BoxFalloff { .. } => "box_falloff",
            Self::Wave { .. } => "wave",
            Self::Noise { .. } => "noise",
            Self::RadialVector { .. } => "radial_vector",
            Self::RandomVector { .. } => "random_vector",
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Uniform(value) => value.kind(),
            Self::RadialMask { .. } => Kind::Integer,
            Self::RadialVector { .. } | Self::RandomVector { .. } => Kind::Vector,
            _ => Kind::Scalar,
        }
    }

    pub fn check(self) -> Result<(), Fault> {
        match self {
            Self::Uniform(Value::Integer(_)) => Ok(()),
            Self::Uniform(Value::Scalar(value)) => number("value", value),
            Self::Uniform(Value::Vector(value)) => vector("value", value),
            Self::RadialMask { centre, radius, .. } => {
                vector("centre", centre).and(positive("radius", radius))
            }
            Self::RadialFalloff { centre, radius, ramp } => {
                vector("centre", centre).and(positive("radius", radius)).and(check_ramp(ramp))
            }
            Self::PlaneFalloff { point, normal, distance, ramp } => {
                vector("point", point).and(vector("normal", normal))?;
                normal.try_normalize().ok_or(("normal", "it must have a length".to_owned()))?;
                positive("distance", distance).and(check_ramp(ramp))
            }
            Self::BoxFalloff { centre, rotation, half_size, ramp } => {
                if !rotation.is_normalized() {
                    return Err(("rotation", "it is not a rotation".to_owned()));
                }
                half_size.to_array().into_iter().try_for_each(|it| positive("half_size", it))?;
                vector("centre", centre).and(check_ramp(ramp))
            }
            Self::Wave { centre, magnitude, wavelength, period, .. } => {
                vector("centre", centre).and(number("magnitude", magnitude))?;
                positive("wavelength", wavelength).and(positive("period", period))
            }
            Self::Noise { low, high, cell, .. } => {
                number("low", low).and(number("high", high)).and(positive("cell", cell))
            }
            Self::RadialVector { centre, magnitude } => {
                vector("centre", centre).and(number("magnitude", magnitude))
            }
            Self::RandomVector { magnitude, .. } => number("magnitude", magnitude),
        }
    }

    pub fn at(self, sample: Sample) -> Value {
        let position = sample.position;
        match self {
            Self::Uniform(value) => value,
            Self::RadialMask { centre, radius, inside, outside } => {
                Value::Integer(if position.distance(centre) < radius { inside } else { outside })
            }
            Self::RadialFalloff { centre, radius, ramp } => {
                Value::Scalar(ramp.at(position.distance(centre) / radius))
            }
            Self::PlaneFalloff { point, normal, distance, ramp } => Value::Scalar(
                ramp.at((point - position).dot(normal.normalize_or_zero()) / distance),
            ),
            Self::BoxFalloff { centre, rotation, half_size, ramp } => {
                let local = rotation.conjugate() * (position - centre);
                Value::Scalar(ramp.at((local.abs() / half_size).max_element()))
            }
            Self::Wave { centre, form, magnitude, wavelength, period } => {
                let ahead = position.distance(centre) / wavelength - sample.seconds / period;
                Value::Scalar(magnitude * form.at(ahead))
            }
            Self::Noise { low, high, cell, seed } => {
                Value::Scalar(low + (high - low) * noise::noise(seed, position / cell))
            }
            Self::RadialVector { centre, magnitude } => {
                Value::Vector((position - centre).normalize_or_zero() * magnitude)
            }
            Self::RandomVector { magnitude, seed } => {
                Value::Vector(noise::direction(seed, sample.key) * magnitude)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
pub(super) enum Conversion {
    ToInteger,
    ToScalar,
    Length,
}

impl Conversion {
    /// What it takes and what it gives.
    pub fn kinds(self) -> (Kind, Kind) {
        match self {
            Self::ToInteger => (Kind::Scalar, Kind::Integer),
            Self::ToScalar => (Kind::Integer, Kind::Scalar),
            Self::Length => (Kind::Vector, Kind::Scalar),
        }
    }

    /// The type of the input is enough to say which conversion it is.
    pub fn apply(input: Value) -> Value {
        match input {
            Value::Scalar(value) => Value::Integer(value as i32),
            Value::Integer(value) => Value::Scalar(value as f32),
            Value::Vector(value) => Value::Scalar(value.length()),
        }
    }
}

fn number(key: &'static str, value: f32) -> Result<(), Fault> {
    match value.abs() <= MAX_NUMBER {
        true => Ok(()),
        false => Err((key, format!("{value:?} is not within {MAX_NUMBER:e} of 0"))),
    }
}

fn positive(key: &'static str, value: f32) -> Result<(), Fault> {
    number(key, value)?;
    if value > 0.0 { Ok(()) } else { Err((key, format!("{value:?} is not above 0"))) }
}

fn vector(key: &'static str, value: Vec3) -> Result<(), Fault> {
    value.to_array().into_iter().try_for_each(|part| number(key, part))
}

fn check_ramp(Ramp { magnitude, low, high, outside, .. }: Ramp) -> Result<(), Fault> {
    number("magnitude", magnitude).and(number("outside", outside))?;
    number("low", low).and(number("high", high))
}
