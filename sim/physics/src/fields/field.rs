//! A graph as a list of nodes in postfix order, so that nothing here recurses.

use std::marker::PhantomData;

use smallvec::SmallVec;
use throng_ecs::Encode;
use throng_math::Vec3;

use super::node::{Conversion, Node};
use super::value::Value;
use super::{FieldError, FieldValue, Kind};

/// The most nodes in a graph.
pub const MAX_NODES: usize = 256;
/// The most nodes on a path from a graph's result to a node with no inputs.
pub const MAX_DEPTH: usize = 32;
/// No number in a graph may be further from 0, and each node's result is clamped to it.
pub const MAX_NUMBER: f32 = 1e12;

/// A graph that gives an `i32`, an `f32` or a `Vec3` at each point.
///
/// ```
/// use throng_math::Vec3;
/// use throng_physics::fields::{Falloff, Field, Ramp, Sample};
///
/// let fade = Field::radial_falloff(Vec3::ZERO, 4.0, Ramp::new(Falloff::Linear, 1.0));
/// let blast = Field::radial_vector(Vec3::ZERO, 8.0) * fade;
/// assert_eq!(blast.at(Sample::new(Vec3::X)), Some(Vec3::X * 6.0));
/// ```
///
/// A graph of the wrong type does not compile:
///
/// ```compile_fail,E0308
/// # use throng_math::Vec3;
/// # use throng_physics::fields::Field;
/// let blast = Field::radial_vector(Vec3::ZERO, 8.0) + Field::noise(0.0, 1.0, 2.0, 7);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Field<T> {
    pub(super) nodes: Vec<Node>,
    gives: PhantomData<T>,
}

/// Where and when a field is asked for its value.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub(super) position: Vec3,
    pub(super) seconds: f32,
    pub(super) key: u64,
}

impl Sample {
    /// At a point, as the field begins.
    pub fn new(position: Vec3) -> Self {
        Self { position, seconds: 0.0, key: 0 }
    }

    /// So long after the field began. Only waves depend on it.
    pub fn after(self, seconds: f32) -> Self {
        Self { seconds, ..self }
    }

    /// With the key for random vectors: each key gets its own.
    pub fn keyed(self, key: u64) -> Self {
        Self { key, ..self }
    }
}

impl<T: FieldValue> Field<T> {
    pub(super) fn from_nodes(nodes: Vec<Node>) -> Self {
        Self { nodes, gives: PhantomData }
    }

    /// Its value, or `None` where it is culled.
    pub fn at(&self, sample: Sample) -> Option<T> {
        T::unwrap(evaluate(&self.nodes, sample)?)
    }

    /// Checks its size, its depth and each number in it. Only a graph that passes can be decoded,
    /// or sent to the simulation.
    pub fn check(&self) -> Result<(), FieldError> {
        check(&self.nodes, T::KIND)
    }
}

fn evaluate(nodes: &[Node], sample: Sample) -> Option<Value> {
    let mut stack = SmallVec::<[Option<Value>; 8]>::new();
    for &node in nodes {
        let value = match node {
            Node::Source(source) => Some(source.at(sample)),
            Node::Convert(_) => stack.pop()?.map(Conversion::apply),
            Node::Arithmetic(operator) => {
                let right = stack.pop()?;
                operator.apply(stack.pop()?, right)
            }
            Node::Cull { keep_inside } => {
                let is_inside = stack.pop()?.is_some_and(|mask| !mask.is_zero());
                stack.pop()?.filter(|_| is_inside == keep_inside)
            }
        };
        stack.push(value.map(Value::bounded));
    }
    stack.pop()?
}

fn check(nodes: &[Node], wanted: Kind) -> Result<(), FieldError> {
    let refuse = |cause: String| Err(FieldError::new("field", cause));
    if nodes.len() > MAX_NODES {
        return refuse(too_large());
    }
    for node in nodes {
        if let Node::Source(source) = node {
            let place = |key| format!("{}.{key}", source.name());
            source.check().map_err(|(key, cause)| FieldError::new(place(key), cause))?;
        }
    }
    match kind_and_depth(nodes) {
        Some((_, depth)) if depth > MAX_DEPTH => refuse(too_deep()),
        Some((kind, _)) if kind == wanted => Ok(()),
        _ => refuse(format!("its nodes do not give {wanted}")),
    }
}

pub(super) fn too_large() -> String {
    format!("a graph can have at most {MAX_NODES} nodes")
}

pub(super) fn too_deep() -> String {
    format!("a graph can be at most {MAX_DEPTH} nodes deep")
}

/// The type and depth of the graph, if the nodes make exactly one.
fn kind_and_depth(nodes: &[Node]) -> Option<(Kind, usize)> {
    let mut stack: Vec<(Kind, usize)> = Vec::new();
    for &node in nodes {
        let (kind, depth) = match node {
            Node::Source(source) => (source.kind(), 0),
            Node::Convert(conversion) => {
                let (takes, gives) = conversion.kinds();
                (gives, stack.pop().filter(|input| input.0 == takes)?.1)
            }
            Node::Arithmetic(operator) => {
                let (right, left) = (stack.pop()?, stack.pop()?);
                (operator.kind(left.0, right.0)?, left.1.max(right.1))
            }
            Node::Cull { .. } => {
                let (mask, input) = (stack.pop()?, stack.pop()?);
                (input.0, input.1.max(mask.1))
            }
        };
        stack.push((kind, depth + 1));
    }
    stack.pop().filter(|_| stack.is_empty())
}

impl<T: FieldValue> Encode for Field<T> {
    fn encode(&self, output: &mut Vec<u8>) {
        self.nodes.encode(output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let count = u64::decode(input).filter(|&count| count <= MAX_NODES as u64)?;
        let nodes = (0..count).map(|_| Node::decode(input)).collect::<Option<_>>()?;
        Some(Self::from_nodes(nodes)).filter(|field| field.check().is_ok())
    }
}
