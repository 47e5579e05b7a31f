//! Serializes one encoded value by its type tree. `docs/snapshots.md` lists the forms.

use std::fmt::Write;

use serde::ser::Error;
use serde::{Serialize, Serializer};
use throng_ecs::Encode;
use throng_ecs::state::{Node, Part, Step, TypeTree};

use super::{MAX_NESTING, Owner, numbers};

/// A checked value, and where it is.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub part: Part<'a>,
    /// How many lists and objects are open round it.
    pub depth: usize,
    pub owner: Owner<'a>,
}

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (part, tree) = (unwrapped(self.part), self.part.tree());
        let nested = |part, levels| Self { part, depth: self.depth + levels, ..*self };
        let items = || part.members().map(|(_, member)| nested(member, 1));
        match part.node() {
            Node::Number(_) => {
                return numbers::serialize(part.number().expect("it is one"), serializer);
            }
            Node::Bool => return serializer.serialize_bool(part.bytes() == [1]),
            Node::Option(_) if part.bytes() == [0] => return serializer.serialize_none(),
            Node::Option(inner) if !is_option(tree, *inner) => {
                let (_, inner) = part.members().next().expect("it is `Some`");
                return nested(inner, 0).serialize(serializer);
            }
            _ => {}
        }
        if let Some(text) = as_text(part) {
            return serializer.serialize_str(&text);
        }
        let has_pairs = matches!(part.node(), Node::Map(key, _) if !is_text_key(tree, *key));
        if self.depth + usize::from(has_pairs) >= MAX_NESTING {
            let cause = format!("is nested more than {MAX_NESTING} deep");
            return Err(Error::custom(self.owner.says("", &cause)));
        }
        let entries = part.members().map(|(step, member)| match step {
            Step::Key(key) => (as_text(unwrapped(key)).unwrap_or_default(), nested(member, 1)),
            Step::Name(name) => (name.to_owned(), nested(member, 1)),
            Step::Inside | Step::Index(_) => unreachable!("an object's members have names"),
        });
        match part.node() {
            Node::Map(..) if has_pairs => {
                serializer.collect_seq(part.members().map(|(step, value)| {
                    let Step::Key(key) = step else { unreachable!("a map has keys") };
                    vec![nested(key, 2), nested(value, 2)]
                }))
            }
            Node::Record(fields) if is_unnamed(fields) => serializer.collect_seq(items()),
            Node::Map(..) | Node::Record(_) | Node::Enum(_) => serializer.collect_map(entries),
            _ => serializer.collect_seq(items()),
        }
    }
}

/// The part as a string, if it is a leaf or a variant with no fields.
fn as_text(part: Part<'_>) -> Option<String> {
    let mut bytes = part.bytes();
    match part.node() {
        Node::Opaque => Some(bytes.iter().fold(String::new(), |mut text, byte| {
            write!(text, "{byte:02x}").expect("a string takes any text");
            text
        })),
        Node::Number(_) => part.number().map(numbers::text),
        Node::Bool => bool::decode(&mut bytes).map(|it| it.to_string()),
        Node::Char => char::decode(&mut bytes).map(String::from),
        Node::Text => String::decode(&mut bytes),
        Node::Enum(variants) => {
            let (name, fields) = &variants[usize::from(bytes[0])];
            has_no_fields(part.tree(), *fields).then(|| name.clone())
        }
        _ => None,
    }
}

fn unwrapped(mut part: Part<'_>) -> Part<'_> {
    while wrapped(part.node()).is_some() {
        part = part.members().next().expect("it has one field").1;
    }
    part
}

/// The type of the field of a struct that has one unnamed field. Such a struct is written as its field is.
pub fn wrapped(node: &Node) -> Option<usize> {
    match node {
        Node::Record(fields) if fields.len() == 1 && fields[0].0 == "0" => Some(fields[0].1),
        _ => None,
    }
}

/// The type inside all such structs.
fn unwrapped_node(tree: &TypeTree, at: usize) -> &Node {
    let chain = std::iter::successors(Some(at), |&at| wrapped(&tree.nodes()[at]));
    // A tree from a file may have a struct that holds itself.
    &tree.nodes()[chain.take(tree.nodes().len()).last().unwrap_or(at)]
}

/// Whether a value of this type may be written as null. `Some` of it is then a list of one.
pub fn is_option(tree: &TypeTree, at: usize) -> bool {
    matches!(unwrapped_node(tree, at), Node::Option(_))
}

/// Whether every value of this type has a string, so that a map with such keys is an object.
fn is_text_key(tree: &TypeTree, at: usize) -> bool {
    match unwrapped_node(tree, at) {
        Node::Number(_) | Node::Bool | Node::Char | Node::Text => true,
        Node::Enum(variants) => variants.iter().all(|(_, fields)| has_no_fields(tree, *fields)),
        _ => false,
    }
}

pub fn has_no_fields(tree: &TypeTree, at: usize) -> bool {
    matches!(&tree.nodes()[at], Node::Record(fields) if fields.is_empty())
}

/// Whether these are the fields of a tuple struct, or the items of a plain array. They are written as a list.
pub fn is_unnamed(fields: &[(String, usize)]) -> bool {
    !fields.is_empty() && fields.iter().enumerate().all(|(at, (name, _))| name.parse() == Ok(at))
}
