//! The three types that flow through a graph, and their arithmetic.

use std::fmt;

use throng_ecs::Encode;
use throng_math::Vec3;

use super::MAX_NUMBER;

/// The type of a graph or of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Scalar,
    Vector,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Integer => "an integer",
            Self::Scalar => "a scalar",
            Self::Vector => "a vector",
        })
    }
}

/// What a field can give: `i32`, `f32` or `Vec3`.
pub trait FieldValue: Sealed + Copy + 'static {}

/// Converts to and from [`Value`]. Other crates cannot name it, so the three types are all.
pub trait Sealed: Sized {
    const KIND: Kind;

    fn wrap(self) -> Value;
    fn unwrap(value: Value) -> Option<Self>;
}

macro_rules! field_values {
    ($($type:ty: $kind:ident),*) => {$(
        impl FieldValue for $type {}

        impl Sealed for $type {
            const KIND: Kind = Kind::$kind;

            fn wrap(self) -> Value {
                Value::$kind(self)
            }

            fn unwrap(value: Value) -> Option<Self> {
                if let Value::$kind(value) = value { Some(value) } else { None }
            }
        }
    )*};
}
field_values!(i32: Integer, f32: Scalar, Vec3: Vector);

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub enum Value {
    Integer(i32),
    Scalar(f32),
    Vector(Vec3),
}

impl Value {
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Integer(_) => Kind::Integer,
            Self::Scalar(_) => Kind::Scalar,
            Self::Vector(_) => Kind::Vector,
        }
    }

    pub(super) fn is_zero(self) -> bool {
        self == self.zero()
    }

    /// Every node's result goes through this, so no graph gives a NaN or an infinity.
    pub(super) fn bounded(self) -> Self {
        let bound = |x: f32| if x.is_nan() { 0.0 } else { x.clamp(-MAX_NUMBER, MAX_NUMBER) };
        match self {
            Self::Integer(_) => self,
            Self::Scalar(x) => Self::Scalar(bound(x)),
            Self::Vector(vector) => Self::Vector(vector.map(bound)),
        }
    }

    fn zero(self) -> Self {
        match self {
            Self::Integer(_) => Self::Integer(0),
            Self::Scalar(_) => Self::Scalar(0.0),
            Self::Vector(_) => Self::Vector(Vec3::ZERO),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    /// The type of the result, if the operator takes these.
    pub fn kind(self, left: Kind, right: Kind) -> Option<Kind> {
        let scales = !self.is_additive() && (left, right) == (Kind::Vector, Kind::Scalar);
        (left == right || scales).then_some(left)
    }

    /// `None` is a culled value. A sum takes it as zero, so that two culled blasts add up to both.
    pub fn apply(self, left: Option<Value>, right: Option<Value>) -> Option<Value> {
        let zero = left.or(right).filter(|_| self.is_additive()).map(Value::zero);
        let on_vectors = |a: Vec3, b: Vec3| {
            Value::Vector(Vec3::from([0, 1, 2].map(|axis| self.on_scalars(a[axis], b[axis]))))
        };
        Some(match (left.or(zero)?, right.or(zero)?) {
            (Value::Integer(a), Value::Integer(b)) => Value::Integer(self.on_integers(a, b)),
            (Value::Scalar(a), Value::Scalar(b)) => Value::Scalar(self.on_scalars(a, b)),
            (Value::Vector(a), Value::Vector(b)) => on_vectors(a, b),
            (Value::Vector(a), Value::Scalar(b)) => on_vectors(a, Vec3::splat(b)),
            _ => return None,
        })
    }

    pub fn is_additive(self) -> bool {
        matches!(self, Self::Add | Self::Subtract)
    }

    fn on_integers(self, a: i32, b: i32) -> i32 {
        match self {
            Self::Add => a.saturating_add(b),
            Self::Subtract => a.saturating_sub(b),
            Self::Multiply => a.saturating_mul(b),
            Self::Divide if b == 0 => 0,
            Self::Divide => a.saturating_div(b),
        }
    }

    fn on_scalars(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide if b == 0.0 => 0.0,
            Self::Divide => a / b,
        }
    }
}
