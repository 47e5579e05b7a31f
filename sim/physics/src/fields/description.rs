//! A graph with no types, as a file or an editor holds it.

use throng_math::Vec3;

use super::reader::Reader;
use super::{Field, FieldError, FieldValue};

/// A node's name and its arguments by key. The manual lists them.
///
/// ```
/// use throng_math::Vec3;
/// use throng_physics::fields::Description;
///
/// let blast = Description::new("radial_vector").with("centre", Vec3::ZERO).with("magnitude", 9.0);
/// let sum = Description::new("add").with("left", blast).with("right", 2.0);
/// assert_eq!(
///     sum.build::<Vec3>().unwrap_err().to_string(),
///     "field: `add` cannot take a vector on the left and a scalar on the right",
/// );
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub(super) node: String,
    pub(super) arguments: Vec<(String, Argument)>,
}

/// The value of one key of a [`Description`].
///
/// Where a node is wanted, an integer, a number or a vector stands for a uniform one. An integer
/// also serves wherever a scalar does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Argument {
    /// A whole number.
    Integer(i64),
    /// Any number.
    Number(f64),
    /// Three numbers.
    Vector(Vec3),
    /// One of a key's choices.
    Word(String),
    /// An input.
    Node(Description),
}

impl Description {
    /// A node with no arguments yet.
    pub fn new(node: impl Into<String>) -> Self {
        Self { node: node.into(), arguments: Vec::new() }
    }

    /// Adds an argument.
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Argument>) -> Self {
        self.arguments.push((key.into(), value.into()));
        self
    }

    /// The graph, if it is sound, within the limits, and gives a `T`.
    pub fn build<T: FieldValue>(&self) -> Result<Field<T>, FieldError> {
        let mut reader = Reader::default();
        match reader.node(self, "field", 1, Some(T::KIND))? {
            kind if kind == T::KIND => Ok(Field::from_nodes(reader.nodes)),
            kind => Err(FieldError::new(
                "field",
                format!("`{}` gives {kind}, but {} is needed", self.node, T::KIND),
            )),
        }
    }
}

macro_rules! arguments {
    ($($type:ty: $variant:ident),*) => {$(
        impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
arguments!(i32: Integer, i64: Integer, f64: Number, Vec3: Vector, &str: Word, Description: Node);
