//! How a node of a trigger is read, written and described, whichever it is.

use super::events::Timer;
use throng_schema::text::quote;
use throng_schema::{Form, InputError, Key, Manual, Nested, Shape, Table, Value};

/// Keys that say when a scenario's own table acts. A node acts at once, and so has none of them.
const TIMING: [&str; 5] = ["tick", "waves", "from", "until", "persistent"];
/// The deepest nesting of conditions.
const MAX_DEPTH: usize = 8;

/// An event, a condition or an action that has been checked. It is read from a scenario's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The node as TOML, with every default written out.
    pub(super) written: String,
    pub(super) code: Code,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Code {
    /// A statement in Rhai for an action, and otherwise a test.
    pub text: String,
    /// For an event, whether it has a unit. For a condition or an action, whether it needs the event's unit.
    pub has_unit: bool,
    /// For an event, whether it is a hit that has not landed. For an action, whether it needs one.
    pub has_pending_hit: bool,
    /// The fragments, tags and flags that it asks about.
    pub fragment_names: Vec<String>,
    /// Whether it acts on structures.
    pub needs_structures: bool,
    /// For an event, the name and the parameters of its handler.
    pub handler: &'static str,
    /// For an event that comes at set times.
    pub timer: Option<Timer>,
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Code {
    pub fn of_unit(text: String) -> Self {
        Self { has_unit: true, ..text.into() }
    }
}

type Reader = dyn Fn(&Value<'_>) -> Result<Node, InputError>;

/// A type of node: one of the names that can follow `node =`.
pub(super) struct NodeType {
    key: Key,
    read: Box<Reader>,
    describe: fn(&mut Manual) -> String,
}

impl NodeType {
    /// A type whose other keys are those of a table.
    pub fn new<T: Table + 'static>(
        name: &'static str,
        about: &'static str,
        code: impl Fn(&T) -> Code + 'static,
    ) -> Self {
        let read = move |value: &Value<'_>| {
            let keys = keys_of::<T>();
            value.check_keys(&Vec::from_iter(keys.iter().map(|key| key.name).chain(["node"])))?;
            if let Some(key) =
                keys.iter().find(|key| key.is_needed && value.get(key.name).is_none())
            {
                return Err(value.missing(key.name));
            }
            let table = T::read_keys(value, Some(&T::default()))?;
            let pairs = [format!("node = {}", quote(name))].into_iter().chain(pairs_of(&table));
            Ok(Node { written: inline(pairs), code: code(&table) })
        };
        let describe =
            |manual: &mut Manual| format!(" See {}.", Form::<T>::describe(&Nested, manual));
        Self {
            key: Key::new(name, about, Shape::Table(keys_of::<T>)),
            read: Box::new(read),
            describe,
        }
    }

    /// A type with no other keys.
    pub fn bare(name: &'static str, about: &'static str, code: Code) -> Self {
        let node = Node { written: format!("{{ node = {} }}", quote(name)), code };
        let read = move |value: &Value<'_>| value.check_keys(&["node"]).map(|()| node.clone());
        Self {
            key: Key::new(name, about, Shape::Table(Vec::new)),
            read: Box::new(read),
            describe: |_| String::new(),
        }
    }
}

/// The form of an event, a condition or an action. It lists the types of node, and their keys for an editor.
pub(super) struct NodeForm(pub fn() -> Vec<NodeType>, pub fn() -> Vec<Key>);

impl NodeForm {
    pub fn keys(node_types: Vec<NodeType>) -> Vec<Key> {
        node_types.into_iter().map(|node_type| node_type.key).collect()
    }
}

impl Form<Node> for NodeForm {
    fn read(&self, value: &Value<'_>, _: Option<&Node>) -> Result<Node, InputError> {
        if !value.is_table() {
            return Err(value.expected("a table with the name of a `node`"));
        } else if value.depth() > MAX_DEPTH {
            return Err(value.fault("is within too many other conditions"));
        }
        let (node_types, name) =
            (self.0(), value.get("node").ok_or_else(|| value.missing("node"))?);
        let at =
            name.choice(&Vec::from_iter(node_types.iter().map(|node_type| node_type.key.name)))?;
        (node_types[at].read)(value)
    }

    fn write(&self, value: &Node) -> Option<String> {
        Some(value.written.clone())
    }

    fn describe(&self, manual: &mut Manual) -> String {
        let line = |node_type: NodeType| {
            format!(
                "`\"{}\"`: {}{}",
                node_type.key.name,
                node_type.key.about,
                (node_type.describe)(manual)
            )
        };
        let lines = Vec::from_iter(self.0().into_iter().map(line));
        format!("a table whose `node` is<br>{}", lines.join("<br>"))
    }

    fn shape(&self) -> Shape {
        Shape::Node(self.1)
    }
}

fn keys_of<T: Table>() -> Vec<Key> {
    T::keys().into_iter().filter(|key| !TIMING.contains(&key.name)).collect()
}

fn pairs_of(table: &impl Table) -> impl Iterator<Item = String> {
    let is_kept = |pair: &String| pair.split(' ').next().is_some_and(|key| !TIMING.contains(&key));
    table.pairs().into_iter().filter(is_kept)
}

fn inline(pairs: impl Iterator<Item = String>) -> String {
    format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
}

/// A table as a map in Rhai.
pub(super) fn map(table: &impl Table) -> String {
    // `quote` leaves no quotation mark within a string, so every other part is outside them all.
    let convert = |(at, part): (usize, &str)| match at % 2 {
        0 => part.replace('{', "#{").replace(" =", ":"),
        _ => part.to_owned(),
    };
    Vec::from_iter(inline(pairs_of(table)).split('"').enumerate().map(convert)).join("\"")
}

/// The value of a counter, which is an entry of `state`.
pub(super) fn counter(name: &str) -> String {
    format!("(state[{}] ?? 0)", quote(name))
}

pub(super) fn add(name: &str, amount: i32) -> String {
    format!("state[{}] = {} + {amount}", quote(name), counter(name))
}

/// Whether all, or any, of some tests hold. They are paired off, to keep the nesting shallow.
pub(super) fn joined(tests: &[String], operator: &str) -> String {
    match tests {
        [] => (operator == "&&").to_string(),
        [test] => format!("({test})"),
        _ => {
            let (left, right) = tests.split_at(tests.len() / 2);
            format!("({} {operator} {})", joined(left, operator), joined(right, operator))
        }
    }
}
