//! The scenario's `[[fields]]`, which act on structures, and the node graph that defines a field.

use std::collections::BTreeMap;

use throng_math::Vec2;

use super::area::Point;
use super::{SECONDS, check_period};
use throng_schema::text::quote;
use throng_schema::{
    Form, InputError, Manual, Needed, Number, Numbers, Optional, Switch, Text, Value, table,
};

const MAX_DEPTH: usize = 32;
const MAX_KEYS: usize = 16;
const MAX_NUMBER: f32 = 1e12;
const VECTOR: Numbers<Number> = Numbers(Number(-MAX_NUMBER..=MAX_NUMBER, ""), "x, y, z");

table! {
    /// A [field](destruction.md#fields) that acts on every structure.
    pub struct ScriptedField where ScriptedField::check {
        /// What it acts on, such as `"external_strain"`.
        target: String = "external_strain".to_owned() => Needed(Target),
        /// Its graph, which must give the type that the target takes.
        field: Graph = Graph::Number(0.0) => Needed(GraphForm),
        /// Each `centre` and `point` in the graph is measured from the ground at this place.
        at: Vec2 = Vec2::ZERO => Point,
        /// When it acts, or begins to.
        from: f32 = 0.0 => SECONDS,
        /// Whether it acts in every tick from then on, and not just once.
        persistent: bool = false => Switch,
        /// When a persistent one ends.
        until: Option<f32> = None => Optional(SECONDS),
    }
}

impl ScriptedField {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let cannot_end = self.until.is_some() && !self.persistent;
        table.refuse_if(cannot_end, "until", "needs `persistent = true`")?;
        check_period(self.from, self.until, table)?;
        check_graph(&self.target, &self.field, table)
    }
}

table! {
    /// A [field](destruction.md#fields) that acts as a structure is built.
    pub struct FieldEffect where FieldEffect::check {
        /// What it acts on, such as `"internal_strain"`.
        target: String = "external_strain".to_owned() => Needed(Target),
        /// Its graph, which must give the type that the target takes.
        field: Graph = Graph::Number(0.0) => Needed(GraphForm),
    }
}

impl FieldEffect {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        check_graph(&self.target, &self.field, table)
    }
}

/// A field's graph, or the value of one key in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Graph {
    /// A number. If it is whole, it also serves as an integer.
    Number(f64),
    /// Three numbers.
    Vector([f32; 3]),
    /// One of a key's choices.
    Word(String),
    /// A node's name and its other keys.
    Node(String, BTreeMap<String, Graph>),
}

struct GraphForm;

impl GraphForm {
    fn read_at(value: &Value<'_>, depth: usize) -> Result<Graph, InputError> {
        if let Some(number) = value.real() {
            value.number(VECTOR.0.0)?;
            // Adding zero turns -0.0 into 0.0, which would otherwise hash differently.
            Ok(Graph::Number(number + 0.0))
        } else if let Ok(word) = value.name() {
            Ok(Graph::Word(word))
        } else if !value.is_table() {
            VECTOR.read(value, None).map(Graph::Vector)
        } else if depth == MAX_DEPTH {
            Err(value.error(format!("the graph is more than {MAX_DEPTH} nodes deep")))
        } else {
            let mut keys = value.entries(MAX_KEYS)?;
            let node = keys.remove("node").ok_or_else(|| value.missing("node"))?.name()?;
            let read = |(key, value)| Ok((key, Self::read_at(&value, depth + 1)?));
            Ok(Graph::Node(node, keys.into_iter().map(read).collect::<Result<_, InputError>>()?))
        }
    }
}

impl Form<Graph> for GraphForm {
    fn read(&self, value: &Value<'_>, _: Option<&Graph>) -> Result<Graph, InputError> {
        Self::read_at(value, 0)
    }

    fn write(&self, value: &Graph) -> Option<String> {
        match value {
            Graph::Number(number) => Some(number.to_string().to_lowercase()),
            Graph::Vector(vector) => VECTOR.write(vector),
            Graph::Word(word) => Some(quote(word)),
            Graph::Node(node, keys) => {
                let pair = |(key, value): (&String, _)| {
                    Some(format!(", {} = {}", quote(key), self.write(value)?))
                };
                let pairs: String = keys.iter().filter_map(pair).collect();
                Some(format!("{{ node = {}{pairs} }}", quote(node)))
            }
        }
    }

    fn describe(&self, _: &mut Manual) -> String {
        "a number, `[x, y, z]`, or a table with the name of a `node` and that node's keys"
            .to_owned()
    }

    #[cfg(feature = "physics")]
    fn shape(&self) -> throng_schema::Shape {
        throng_physics::fields::graph_shape()
    }
}

/// The form of a field's `target`. It accepts any name, as `check_graph` refuses an unknown target.
struct Target;

impl Form<String> for Target {
    fn read(&self, value: &Value<'_>, inherited: Option<&String>) -> Result<String, InputError> {
        Text.read(value, inherited)
    }

    fn write(&self, value: &String) -> Option<String> {
        Text.write(value)
    }

    fn describe(&self, manual: &mut Manual) -> String {
        Text.describe(manual)
    }

    #[cfg(feature = "physics")]
    fn shape(&self) -> throng_schema::Shape {
        let targets = throng_physics::destruction::Effect::TARGETS;
        throng_schema::Shape::Choice(targets.iter().map(|&name| (name, "")).collect())
    }
}

/// Refuses an invalid graph at the line of the key that is at fault.
#[cfg(feature = "physics")]
fn check_graph(target: &str, graph: &Graph, table: &Value<'_>) -> Result<(), InputError> {
    super::field_effect::effect(target, graph, throng_math::Vec3::ZERO).map(drop).map_err(|error| {
        let mut place = table.clone();
        for key in error.place().split('.') {
            match place.get(key) {
                Some(inner) => place = inner,
                None => return place.fault_in(key, &format!("is refused: {}", error.cause())),
            }
        }
        place.fault(&format!("is refused: {}", error.cause()))
    })
}

/// With no physics, `check_bodies` refuses every field.
#[cfg(not(feature = "physics"))]
fn check_graph(_: &str, _: &Graph, _: &Value<'_>) -> Result<(), InputError> {
    Ok(())
}
