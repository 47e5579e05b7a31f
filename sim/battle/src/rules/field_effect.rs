//! Turns a scenario's graph into a typed field.

use throng_math::Vec3;
use throng_physics::destruction::Effect;
use throng_physics::fields::{Argument, Description, FieldError};

use crate::rules::Graph;

/// The keys that hold a place, and not a direction or a size.
const PLACES: [&str; 2] = ["centre", "point"];

/// The effect of a graph whose places are measured from `origin`.
pub(crate) fn effect(target: &str, graph: &Graph, origin: Vec3) -> Result<Effect, FieldError> {
    let description = match argument("field", graph, origin) {
        Argument::Node(description) => description,
        bare => Description::new("uniform").with("value", bare),
    };
    Effect::described(target, &description)
}

fn argument(key: &str, graph: &Graph, origin: Vec3) -> Argument {
    match *graph {
        Graph::Number(number) if number.fract() == 0.0 => Argument::Integer(number as i64),
        Graph::Number(number) => Argument::Number(number),
        Graph::Vector(place) if PLACES.contains(&key) => (origin + Vec3::from(place)).into(),
        Graph::Vector(vector) => Vec3::from(vector).into(),
        Graph::Word(ref word) => word.as_str().into(),
        Graph::Node(ref name, ref keys) => {
            let add = |node: Description, (key, value): (&String, _)| {
                node.with(key, argument(key, value, origin))
            };
            keys.iter().fold(Description::new(name), add).into()
        }
    }
}
