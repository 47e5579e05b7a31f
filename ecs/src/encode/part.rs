//! Reads an encoded value by its [`TypeTree`].
//!
//! [`Part::new`] checks the whole value once. Both the tree and the bytes may come from a file, so the check bounds its
//! own depth, and its steps by the number of bytes. Code that walks a `Part` inherits both bounds, and cannot fail.
//! A resource can be deeper than that. It is then no `Part`, and only its type's own code can read it.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use super::{
    Encode, MAX_EMPTY_ITEMS, Node, SHALLOW_DEPTH, TypeTree, decode_count, decode_count_or,
};
use crate::Value;

/// The most nodes on the way from a whole value to one of its parts.
const MAX_NODE_DEPTH: usize = 4 * SHALLOW_DEPTH;
/// A check may visit this many nodes for each byte, and `MAX_NODE_DEPTH` more.
const VISITS_PER_BYTE: usize = 64;
/// The most nodes in an item that takes no bytes.
const MAX_EMPTY_NODES: usize = 4;

const CUT_SHORT: &str = "is cut short";

/// A checked value, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    tree: &'a TypeTree,
    node: usize,
    bytes: &'a [u8],
}

/// The way from a part to one of its members. It prints as a piece of a path, such as `.x`, `.3` or `["wood"]`.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// Into an `Option`, or a struct with one unnamed field. It adds nothing to the path.
    Inside,
    /// A field or a variant.
    Name(&'a str),
    /// An item of a list, an array or a tuple.
    Index(usize),
    /// A key of a set, or the value of a key of a map.
    Key(Part<'a>),
}

/// Why some bytes are not a value of a type.
#[derive(Debug)]
pub struct Fault {
    /// The steps to the part that is wrong. It is empty if they are too many.
    pub path: String,
    /// What is wrong with it, as the end of a sentence.
    pub cause: &'static str,
}

impl<'a> Part<'a> {
    /// The value that has exactly these bytes.
    pub fn new(tree: &'a TypeTree, bytes: &'a [u8]) -> Result<Self, Fault> {
        Self::of_node(tree, tree.root(), bytes)
    }

    /// The same, for the type at one position in the tree.
    pub fn of_node(tree: &'a TypeTree, node: usize, bytes: &'a [u8]) -> Result<Self, Fault> {
        let visits = bytes.len().saturating_mul(VISITS_PER_BYTE).saturating_add(MAX_NODE_DEPTH);
        let (mut rest, mut checker) = (bytes, Checker { tree, visits, checks_order: true });
        let part = checker.take(node, &mut rest, 0).map_err(|fault| *fault)?;
        if rest.is_empty() { Ok(part) } else { Err(*Fault::new("has bytes left over")) }
    }

    /// The description of the whole value.
    pub fn tree(self) -> &'a TypeTree {
        self.tree
    }

    /// Its type.
    pub fn node(self) -> &'a Node {
        &self.tree.nodes()[self.node]
    }

    /// Its encoding.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Its value, if it is a number or an id.
    pub fn number(self) -> Option<Value> {
        let Node::Number(scalar) = self.node() else { return None };
        Some(scalar.read(self.bytes))
    }

    /// Its fields, items, or values of keys; the fields of its variant as one record; or what an `Option` holds. The
    /// members of a set are its keys.
    pub fn members(self) -> impl ExactSizeIterator<Item = (Step<'a>, Self)> + use<'a> {
        let mut rest = self.bytes;
        let mut checker = Checker { tree: self.tree, visits: usize::MAX, checks_order: false };
        let count = open(self.node(), &mut rest).expect("the value was checked");
        (0..count).map(move |at| {
            checker.member(self.node, self.bytes, at, &mut rest, 0).expect("the value was checked")
        })
    }

    /// The part at a path, such as `.items["wood"]`.
    pub fn find(self, path: &str) -> Option<Self> {
        let mut text = String::new();
        let inner = self.members().find_map(|(step, member)| {
            text.clear();
            write!(text, "{step}").ok()?;
            let rest = path.strip_prefix(&text)?;
            (rest.is_empty() || rest.starts_with(['.', '['])).then(|| member.find(rest))?
        });
        inner.or(path.is_empty().then_some(self))
    }
}

/// Reads a node's own bytes: all of a leaf, or else its count or variant. Returns how many members follow.
fn open(node: &Node, input: &mut &[u8]) -> Result<usize, &'static str> {
    const WRONG_COUNT: &str = "has a count that is larger than its bytes";
    match node {
        Node::Opaque => {
            *input = &[];
            Ok(0)
        }
        Node::Number(scalar) => input.split_off(..scalar.size()).map(|_| 0).ok_or(CUT_SHORT),
        Node::Bool => bool::decode(input).map(|_| 0).ok_or("is neither true nor false"),
        Node::Char => char::decode(input).map(|_| 0).ok_or("is not a character"),
        Node::Text => {
            let length = decode_count(input).ok_or(WRONG_COUNT)?;
            let text = input.split_off(..length).ok_or(CUT_SHORT)?;
            str::from_utf8(text).map(|_| 0).or(Err("is not UTF-8"))
        }
        Node::Option(_) => {
            bool::decode(input).map(usize::from).ok_or("is neither `Some` nor `None`")
        }
        Node::Array(_, length) => Ok(*length),
        Node::List(_) | Node::Set(_) | Node::Map(..) => {
            decode_count_or(MAX_EMPTY_ITEMS, input).ok_or(WRONG_COUNT)
        }
        Node::Tuple(members) => Ok(members.len()),
        Node::Record(fields) => Ok(fields.len()),
        Node::Enum(variants) => match u8::decode(input) {
            Some(position) if usize::from(position) < variants.len() => Ok(1),
            _ => Err("is no variant of its enum"),
        },
    }
}

struct Checker<'a> {
    tree: &'a TypeTree,
    /// How many more nodes it may visit.
    visits: usize,
    checks_order: bool,
}

impl<'a> Checker<'a> {
    /// Takes one value of a node off the front of `input`.
    fn take(&mut self, at: usize, input: &mut &'a [u8], depth: usize) -> Checked<Part<'a>> {
        if depth >= MAX_NODE_DEPTH {
            return Err(Fault::new(Fault::TOO_DEEP));
        }
        self.visits = self.visits.checked_sub(1).ok_or_else(|| Fault::new(Fault::TOO_EMPTY))?;
        let (start, nodes) = (*input, self.tree.nodes());
        let mut count = open(&nodes[at], input).map_err(Fault::new)?;
        if let Node::List(item) | Node::Array(item, _) = nodes[at]
            && let Node::Number(scalar) = nodes[item]
        {
            let size = std::mem::take(&mut count).saturating_mul(scalar.size());
            input.split_off(..size).ok_or_else(|| Fault::new(CUT_SHORT))?;
        }
        let mut last_key = None;
        for position in 0..count {
            let (bytes_before, visits_before) = (input.len(), self.visits);
            let (step, _) = self.member(at, start, position, input, depth + 1)?;
            if let Step::Key(key) = step {
                self.check_order(at, last_key.replace(key.bytes), key)?;
            } else if matches!(nodes[at], Node::List(_))
                && input.len() == bytes_before
                && visits_before - self.visits <= MAX_EMPTY_NODES
            {
                // The items take no bytes, so all are alike.
                break;
            }
        }
        Ok(Part { tree: self.tree, node: at, bytes: &start[..start.len() - input.len()] })
    }

    /// Takes one member of the value that begins at `start`.
    fn member(
        &mut self,
        at: usize,
        start: &[u8],
        position: usize,
        input: &mut &'a [u8],
        depth: usize,
    ) -> Checked<(Step<'a>, Part<'a>)> {
        let named = |(name, node): &'a (String, usize)| (Step::Name(name), *node);
        let (step, node) = match &self.tree.nodes()[at] {
            Node::Option(inner) => (Step::Inside, *inner),
            Node::Array(item, _) | Node::List(item) => (Step::Index(position), *item),
            Node::Set(key) => return self.take(*key, input, depth).map(|it| (Step::Key(it), it)),
            Node::Map(key, value) => (Step::Key(self.take(*key, input, depth)?), *value),
            Node::Tuple(members) => (Step::Index(position), members[position]),
            Node::Record(only) if only.len() == 1 && only[0].0 == "0" => (Step::Inside, only[0].1),
            Node::Record(fields) => named(&fields[position]),
            Node::Enum(variants) => named(&variants[usize::from(start[0])]),
            _ => unreachable!("a leaf has no members"),
        };
        self.take(node, input, depth).map(|member| (step, member)).map_err(|it| it.under(step))
    }

    fn check_order(&self, at: usize, last: Option<&[u8]>, key: Part<'_>) -> Checked<()> {
        let Some(last) = last.filter(|_| self.checks_order) else { return Ok(()) };
        let cause = match self.tree.key_order(at).and_then(|order| order(last, key.bytes)) {
            order if last == key.bytes || order == Some(Ordering::Equal) => "is there twice",
            Some(Ordering::Greater) => "is out of order",
            _ => return Ok(()),
        };
        Err(Fault::new(cause).under(Step::Key(key)))
    }
}

/// The fault is boxed to keep the frames of the recursion small.
type Checked<T> = Result<T, Box<Fault>>;

impl Fault {
    const TOO_DEEP: &str = "is nested too deep";
    const TOO_EMPTY: &str = "has too many parts that take no bytes";

    fn new(cause: &'static str) -> Box<Self> {
        Box::new(Self { path: String::new(), cause })
    }

    fn under(mut self: Box<Self>, step: Step<'_>) -> Box<Self> {
        if !self.is_too_deep() {
            self.path.insert_str(0, &step.to_string());
        }
        self
    }

    /// Whether the check stopped for its own limit. The bytes may still be a value.
    pub fn is_too_deep(&self) -> bool {
        self.cause == Self::TOO_DEEP
    }

    /// A sentence about the named fragment or field.
    pub fn about(&self, name: &str) -> String {
        format!("`{}{}` {}", name.escape_debug(), self.path, self.cause)
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inside => Ok(()),
            Self::Name(name) => write!(out, ".{}", name.escape_debug()),
            Self::Index(index) => write!(out, ".{index}"),
            Self::Key(key) => write!(out, "[{key}]"),
        }
    }
}

/// Much as `Debug` prints the value, but with no names of types.
impl fmt::Display for Part<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_unnamed = |fields: &[(String, usize)]| fields.first().is_none_or(|it| it.0 == "0");
        let (mut part, bytes) = (*self, self.bytes);
        if let Node::Enum(_) = self.node()
            && let Some((Step::Name(name), fields)) = self.members().next()
        {
            write!(out, "{}", name.escape_debug())?;
            if fields.members().len() == 0 {
                return Ok(());
            }
            part = fields;
        }
        let (open, close) = match part.node() {
            Node::Opaque => return write!(out, "{bytes:02x?}"),
            Node::Number(_) => return self.number().ok_or(fmt::Error)?.fmt(out),
            Node::Bool => return (bytes == [1]).fmt(out),
            Node::Char => {
                return write!(out, "{:?}", char::decode(&mut &*bytes).ok_or(fmt::Error)?);
            }
            Node::Text => return write!(out, "{:?}", String::from_utf8_lossy(&bytes[8..])),
            Node::Option(_) if bytes == [0] => return out.write_str("None"),
            Node::Option(_) => ("Some(", ")"),
            Node::Array(..) | Node::List(_) => ("[", "]"),
            Node::Record(only) if part.node == self.node && only.len() == 1 && is_unnamed(only) => {
                ("", "")
            }
            Node::Record(fields) if !is_unnamed(fields) => ("{", "}"),
            Node::Set(_) | Node::Map(..) => ("{", "}"),
            Node::Tuple(_) | Node::Record(_) | Node::Enum(_) => ("(", ")"),
        };
        out.write_str(open)?;
        for (at, (step, member)) in part.members().enumerate() {
            out.write_str(if at == 0 { "" } else { ", " })?;
            match step {
                Step::Name(name) if open == "{" => write!(out, "{}: ", name.escape_debug())?,
                Step::Key(key) if matches!(part.node(), Node::Map(..)) => write!(out, "{key}: ")?,
                _ => {}
            }
            member.fmt(out)?;
        }
        out.write_str(close)
    }
}
