//! Fields: typed graphs that give a value at each point in space.
//!
//! Build a [`Field`] in Rust, where a graph of the wrong type does not compile, or from an untyped
//! [`Description`], which is checked.

mod curves;
mod description;
mod error;
mod field;
mod node;
mod noise;
mod operators;
mod reach;
mod reader;
mod schema;
mod value;

pub use curves::{Falloff, Ramp, Waveform};
pub use description::{Argument, Description};
pub use error::FieldError;
pub use field::{Field, MAX_DEPTH, MAX_NODES, MAX_NUMBER, Sample};
pub use schema::graph_shape;
pub use value::FieldValue;
use value::Kind;
