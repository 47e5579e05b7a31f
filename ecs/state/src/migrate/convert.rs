//! Rewrites an encoded value for a type that has changed. Fields and variants are matched by name, at any depth.
//!
//! A *wrapper* is a struct whose one field is unnamed, or is called `value` as a lone number of plain data is. A type
//! may gain or lose wrappers, and a wrapper may gain more fields.

use std::borrow::Cow;

use throng_ecs::Encode;
use throng_ecs::state::{Node, Part, Step, TypeTree};

use super::{DROPPED, Log};
use crate::Snapshot;
use crate::leaves::text;
use crate::typed::append_entries;

/// Converts values to one type.
pub(super) struct Converter<'a> {
    /// The fragment or resource.
    pub owner: &'a str,
    /// The way from the owner to the part that is being converted, with no indices or keys.
    pub path: Vec<Cow<'a, str>>,
    pub tree: &'a TypeTree,
    /// Where the defaults come from, as in "its template's default".
    pub source: &'a str,
    pub log: &'a mut Log,
}

type Converted = Result<(), String>;
/// A value of the new type, from which new fields are taken.
type Fallback<'d> = Option<Part<'d>>;

impl<'a> Converter<'a> {
    /// Appends `old` as a value of the node `at`.
    pub fn convert(
        &mut self,
        mut old: Part<'_>,
        at: usize,
        fallback: Fallback<'_>,
        output: &mut Vec<u8>,
    ) -> Converted {
        let new = &self.tree.nodes()[at];
        let has_fields =
            |node: &Node| matches!(node, Node::Record(_) | Node::Tuple(_) | Node::Array(..));
        let grew_from_wrapper =
            matches!(new, Node::Record(it) if it.iter().any(|it| is_lone(&it.0)));
        while wrapped(old.node()).is_some() && !grew_from_wrapper {
            old = old.members().next().expect("a wrapper has a field").1;
        }
        match (old.node(), new, wrapped(new)) {
            (was, _, Some(inner)) if wrapped(was).is_none() && !has_field(was, "value") => {
                self.convert(old, inner, first_member(fallback), output)
            }
            (was, ..) if (has_fields(was) && has_fields(new)) || grew_from_wrapper => {
                self.fields(old, new, fallback, output)
            }
            (Node::Enum(was), Node::Enum(now), _) => self.variant(old, was, now, fallback, output),
            (Node::Option(_), &Node::Option(inner), _) => {
                output.push(old.bytes()[0]);
                self.items(old, inner, fallback, output)
            }
            (Node::List(_), &Node::List(item), _) => {
                (old.members().len() as u64).encode(output);
                self.items(old, item, fallback, output)
            }
            (Node::Set(_), &Node::Set(key), _) => self.entries(old, [at, key], None, output),
            (Node::Map(..), &Node::Map(key, value), _) => {
                self.entries(old, [at, key], Some((value, first_member(fallback))), output)
            }
            (was, ..) if was == new => {
                output.extend_from_slice(old.bytes());
                Ok(())
            }
            (was, ..) => {
                Err(self.refusal(&format!("was saved as {}, and is now {}", kind(was), kind(new))))
            }
        }
    }

    fn fields(
        &mut self,
        old: Part<'_>,
        new: &'a Node,
        fallback: Fallback<'_>,
        output: &mut Vec<u8>,
    ) -> Converted {
        let mut saved: Vec<_> = match old.node() {
            node @ (Node::Record(_) | Node::Tuple(_) | Node::Array(..)) => {
                let members = old.members().map(|(_, part)| Some(part));
                field_list(node).into_iter().map(|(name, _)| name).zip(members).collect()
            }
            _ => vec![("0".into(), Some(old))],
        };
        let was_wrapper = saved.len() == 1 && is_lone(&saved[0].0);
        let mut fallbacks = fallback.map(Part::members);
        for (position, (name, at)) in field_list(new).into_iter().enumerate() {
            let is_same = |it: &(Cow<'_, str>, _)| it.0 == name || (was_wrapper && is_lone(&name));
            let found = match saved.get(position) {
                Some(in_place) if is_same(in_place) => Some(position),
                _ => saved.iter().position(is_same),
            };
            let fallback = fallbacks.as_mut().and_then(Iterator::next).map(|(_, part)| part);
            let is_named = wrapped(new).is_none();
            self.path.extend(is_named.then_some(name));
            match found.and_then(|it| saved[it].1.take()) {
                Some(old) => self.convert(old, at, fallback, output)?,
                None => self.add(at, fallback, output)?,
            }
            self.path.truncate(self.path.len() - usize::from(is_named));
        }
        for (name, _) in saved.iter().filter(|(_, part)| part.is_some()) {
            self.note(Some(name), DROPPED);
        }
        Ok(())
    }

    /// Appends a field that the old value lacks.
    fn add(&mut self, at: usize, fallback: Fallback<'_>, output: &mut Vec<u8>) -> Converted {
        let start = output.len();
        let source = match fallback {
            Some(value) => {
                output.extend_from_slice(value.bytes());
                self.source
            }
            None if self.tree.write_zero(at, output) => "the empty value of its type",
            None => {
                return Err(self.refusal("is new since the save, and its type has no empty value"));
            }
        };
        let value = Part::of_node(self.tree, at, &output[start..]).map(text).unwrap_or_default();
        self.note(None, &format!("is new since the save, and took {source}: {value}"));
        Ok(())
    }

    fn variant(
        &mut self,
        old: Part<'_>,
        was: &[(String, usize)],
        now: &'a [(String, usize)],
        fallback: Fallback<'_>,
        output: &mut Vec<u8>,
    ) -> Converted {
        let name = &was[usize::from(old.bytes()[0])].0;
        let Some(position) = now.iter().position(|it| it.0 == *name) else {
            return Err(self.refusal(&format!("was saved as the variant {name:?}, which is gone")));
        };
        output.push(position as u8);
        let fallback = fallback.filter(|it| usize::from(it.bytes()[0]) == position);
        let fields = first_member(Some(old)).expect("a variant has a record");
        self.path.push(now[position].0.as_str().into());
        self.convert(fields, now[position].1, first_member(fallback), output)?;
        self.path.pop();
        Ok(())
    }

    /// The first item of the fallback stands for all.
    fn items(
        &mut self,
        old: Part<'_>,
        at: usize,
        fallback: Fallback<'_>,
        output: &mut Vec<u8>,
    ) -> Converted {
        let fallback = first_member(fallback);
        for (_, item) in old.members() {
            self.convert(item, at, fallback, output)?;
            if output.len() > Snapshot::MAX_BYTES {
                return Err(self.refusal("would be larger than a snapshot can be"));
            }
        }
        Ok(())
    }

    /// The keys are sorted again, as a change to their type may change their order.
    fn entries(
        &mut self,
        old: Part<'_>,
        [at, key_node]: [usize; 2],
        values: Option<(usize, Fallback<'_>)>,
        output: &mut Vec<u8>,
    ) -> Converted {
        let mut entries = Vec::new();
        for (step, value) in old.members() {
            let Step::Key(key) = step else { unreachable!("sets and maps have keys") };
            let mut entry = (Vec::new(), Vec::new());
            self.convert(key, key_node, None, &mut entry.0)?;
            if let Some((node, fallback)) = values {
                self.convert(value, node, fallback, &mut entry.1)?;
            }
            entries.push(entry);
        }
        append_entries(self.tree, at, entries, output);
        Ok(())
    }

    fn note(&mut self, last: Option<&str>, what: &str) {
        let path: Vec<&str> = self.path.iter().map(|it| &**it).chain(last).collect();
        self.log.add(self.owner, &path.join("."), what);
    }

    fn refusal(&self, what: &str) -> String {
        let path: Vec<&str> =
            [self.owner].into_iter().chain(self.path.iter().map(|it| &**it)).collect();
        format!("`{}` {what}", path.join("."))
    }
}

fn first_member(part: Option<Part<'_>>) -> Option<Part<'_>> {
    part?.members().next().map(|(_, member)| member)
}

fn is_lone(name: &str) -> bool {
    matches!(name, "0" | "value")
}

/// The type of a wrapper's field.
fn wrapped(node: &Node) -> Option<usize> {
    match node {
        Node::Record(fields) if fields.len() == 1 && is_lone(&fields[0].0) => Some(fields[0].1),
        _ => None,
    }
}

fn has_field(node: &Node, name: &str) -> bool {
    matches!(node, Node::Record(fields) if fields.iter().any(|it| it.0 == name))
}

/// The name and type of each member of a record, a tuple or an array.
fn field_list(node: &Node) -> Vec<(Cow<'_, str>, usize)> {
    let numbered = |(position, at): (usize, usize)| (position.to_string().into(), at);
    match node {
        Node::Record(fields) => fields.iter().map(|(name, at)| (name.into(), *at)).collect(),
        Node::Tuple(members) => members.iter().copied().enumerate().map(numbered).collect(),
        &Node::Array(item, length) => {
            (0..length).map(|position| numbered((position, item))).collect()
        }
        _ => Vec::new(),
    }
}

/// A type, for an error.
fn kind(node: &Node) -> &'static str {
    match node {
        Node::Opaque => "opaque bytes",
        Node::Number(scalar) => scalar.name(),
        Node::Bool => "bool",
        Node::Char => "char",
        Node::Text => "a string",
        Node::Option(_) => "an option",
        Node::Array(..) => "an array",
        Node::List(_) => "a list",
        Node::Set(_) => "a set",
        Node::Map(..) => "a map",
        Node::Tuple(_) => "a tuple",
        Node::Record(_) => "a struct",
        Node::Enum(_) => "an enum",
    }
}
