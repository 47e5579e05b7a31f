//! Describes an encoding, so that its bytes can be checked and read with none of the type's code.
//!
//! A tree is a list of nodes that name each other by position. A recursive type makes a cycle. Invariants: each
//! position is in range, the names within a node differ, and an enum has at most 256 variants, each a record.

use std::any::TypeId;
use std::cmp::Ordering;

use crate::Scalar;

/// [`Encode::describe_encoding`](super::Encode::describe_encoding) of some type.
pub type Describer = fn(&mut TypeBuilder) -> TypeIndex;

/// Compares the encodings of two keys as their `Ord` does; `None` if one does not decode.
pub type KeyOrder = fn(&[u8], &[u8]) -> Option<Ordering>;

/// One type. Each `usize` is the position of another node, except an array's length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Bytes that only the type's own code can read. They reach to the end of the value.
    Opaque,
    /// A number or an id.
    Number(Scalar),
    /// A `bool`.
    Bool,
    /// A `char`.
    Char,
    /// A string.
    Text,
    /// An `Option` of a type.
    Option(usize),
    /// The item, and the length.
    Array(usize, usize),
    /// Any number of items of a type.
    List(usize),
    /// Keys of a type, in rising order.
    Set(usize),
    /// The key, and the value.
    Map(usize, usize),
    /// The members of a tuple.
    Tuple(Vec<usize>),
    /// A struct, or the fields of a variant. Unnamed fields are called `0`, `1` and so on.
    Record(Vec<(String, usize)>),
    /// The name of each variant, and the record of its fields.
    Enum(Vec<(String, usize)>),
}

/// The description of one type's encoding.
#[derive(Clone, Debug)]
pub struct TypeTree {
    nodes: Vec<Node>,
    root: usize,
    /// For each set and map of a type in this program. A tree from a file has none.
    key_orders: Vec<(usize, KeyOrder)>,
}

impl PartialEq for TypeTree {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.root == other.root && self.nodes == other.nodes)
    }
}

impl Eq for TypeTree {}

impl TypeTree {
    /// The tree of a type in this program.
    pub fn of(describe: Describer) -> Self {
        let mut types =
            TypeBuilder { nodes: Vec::new(), named: Vec::new(), key_orders: Vec::new() };
        let TypeIndex(root) = describe(&mut types);
        // A reader cannot tell where opaque bytes end, and so cannot find what follows them.
        if types.nodes.contains(&Node::Opaque) {
            return Self { nodes: vec![Node::Opaque], root: 0, key_orders: Vec::new() };
        }
        let tree =
            Self::new(types.nodes, root).expect("`describe_encoding` names each member once");
        Self { key_orders: types.key_orders, ..tree }
    }

    /// A tree of these nodes; `None` if they break an invariant.
    pub fn new(nodes: Vec<Node>, root: usize) -> Option<Self> {
        let exists = |at: &usize| *at < nodes.len();
        let are_distinct = |members: &[(String, usize)]| {
            let mut names: Vec<&str> = members.iter().map(|(name, _)| &**name).collect();
            names.sort_unstable();
            names.is_sorted_by(|a, b| a < b)
        };
        let is_valid = |node: &Node| match node {
            Node::Opaque | Node::Number(_) | Node::Bool | Node::Char | Node::Text => true,
            Node::Option(at) | Node::Array(at, _) | Node::List(at) | Node::Set(at) => exists(at),
            Node::Map(key, value) => exists(key) && exists(value),
            Node::Tuple(members) => members.iter().all(exists),
            Node::Record(fields) => fields.iter().all(|it| exists(&it.1)) && are_distinct(fields),
            Node::Enum(variants) => {
                let is_record = |at: usize| matches!(nodes.get(at), Some(Node::Record(_)));
                variants.len() <= 256
                    && variants.iter().all(|it| is_record(it.1))
                    && are_distinct(variants)
            }
        };
        let is_tree = exists(&root) && nodes.iter().all(is_valid);
        is_tree.then_some(Self { nodes, root, key_orders: Vec::new() })
    }

    /// The nodes, by position.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The position of the whole type's node.
    pub fn root(&self) -> usize {
        self.root
    }

    /// The order of the keys of the set or map at this position, if the tree came from this program.
    pub fn key_order(&self, node: usize) -> Option<KeyOrder> {
        self.key_orders.iter().find(|(at, _)| *at == node).map(|(_, order)| *order)
    }

    /// Appends the emptiest value of a node: zero, false, nothing, or the first variant that has an end. Returns
    /// false if the type has no such value.
    pub fn write_zero(&self, node: usize, output: &mut Vec<u8>) -> bool {
        self.write_zero_inside(&mut Vec::new(), node, output)
    }

    fn write_zero_inside(&self, outer: &mut Vec<usize>, node: usize, output: &mut Vec<u8>) -> bool {
        if outer.contains(&node) {
            return false;
        }
        outer.push(node);
        let start = output.len();
        let mut inner = |at: usize, output: &mut Vec<u8>| self.write_zero_inside(outer, at, output);
        let zeroes = |count: usize, output: &mut Vec<u8>| {
            output.resize(start + count, 0);
            true
        };
        let exists = match &self.nodes[node] {
            Node::Opaque => false,
            Node::Number(scalar) => zeroes(scalar.size(), output),
            Node::Bool | Node::Option(_) => zeroes(1, output),
            Node::Char => zeroes(4, output),
            Node::Text | Node::List(_) | Node::Set(_) | Node::Map(..) => zeroes(8, output),
            Node::Array(item, length) => (0..*length).all(|_| inner(*item, output)),
            Node::Tuple(members) => members.iter().all(|&at| inner(at, output)),
            Node::Record(fields) => fields.iter().all(|it| inner(it.1, output)),
            Node::Enum(variants) => variants.iter().zip(0..=u8::MAX).any(|(it, position)| {
                output.truncate(start);
                output.push(position);
                inner(it.1, output)
            }),
        };
        outer.pop();
        exists
    }
}

/// Collects the description of an encoding, for a hand-written [`Encode`](super::Encode).
///
/// A type that is written as another type is returns that type's description.
///
/// ```
/// use throng_ecs::{Encode, TypeBuilder, TypeIndex};
///
/// /// The length is not saved.
/// struct Route { stops: Vec<u16>, length: usize }
///
/// impl Encode for Route {
///     fn encode(&self, output: &mut Vec<u8>) {
///         self.stops.encode(output);
///     }
///
///     fn decode(input: &mut &[u8]) -> Option<Self> {
///         Vec::decode(input).map(|stops| Self { length: stops.len(), stops })
///     }
///
///     fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
///         types.fields::<Self>(&[("stops", Vec::<u16>::describe_encoding)])
///     }
/// }
/// ```
#[derive(Debug)]
pub struct TypeBuilder {
    nodes: Vec<Node>,
    /// The structs and enums that have a node, though it may still be under construction.
    named: Vec<(TypeId, usize)>,
    key_orders: Vec<(usize, KeyOrder)>,
}

/// A type that a [`TypeBuilder`] has described.
#[derive(Clone, Copy, Debug)]
pub struct TypeIndex(pub(super) usize);

/// The name of each field, and the `describe_encoding` of its type.
type Fields<'a> = &'a [(&'a str, Describer)];

impl TypeBuilder {
    /// Describes `T` as these fields, one after another. Unnamed fields are called `0`, `1` and so on.
    pub fn fields<T: 'static>(&mut self, fields: Fields<'_>) -> TypeIndex {
        self.named(TypeId::of::<T>(), &|types| types.record(fields))
    }

    /// Describes `T` as a byte, which is a position in this list, and then the fields of that variant.
    pub fn variants<T: 'static>(&mut self, variants: &[(&str, Fields<'_>)]) -> TypeIndex {
        self.named(TypeId::of::<T>(), &|types| types.enumeration(variants))
    }

    pub(crate) fn add(&mut self, node: Node) -> TypeIndex {
        let is_same =
            |at: &usize| self.nodes[*at] == node && self.named.iter().all(|it| it.1 != *at);
        TypeIndex((0..self.nodes.len()).find(is_same).unwrap_or_else(|| self.push(node)))
    }

    /// Two sets or maps never share a node, as their keys may have one encoding and two orders.
    pub(super) fn add_sorted(&mut self, node: Node, order: KeyOrder) -> TypeIndex {
        let at = self.push(node);
        self.key_orders.push((at, order));
        TypeIndex(at)
    }

    pub(super) fn around(&mut self, inner: Describer, outer: fn(usize) -> Node) -> TypeIndex {
        let TypeIndex(inner) = inner(self);
        self.add(outer(inner))
    }

    pub(super) fn tuple(&mut self, members: &[Describer]) -> TypeIndex {
        let members = members.iter().map(|describe| describe(self).0).collect();
        self.add(Node::Tuple(members))
    }

    fn named(&mut self, type_id: TypeId, make: &dyn Fn(&mut Self) -> Node) -> TypeIndex {
        if let Some(&(_, at)) = self.named.iter().find(|it| it.0 == type_id) {
            return TypeIndex(at);
        }
        // The node gets its position first, so that its own fields can name it.
        let at = self.push(Node::Opaque);
        self.named.push((type_id, at));
        self.nodes[at] = make(self);
        TypeIndex(at)
    }

    fn record(&mut self, fields: Fields<'_>) -> Node {
        Node::Record(fields.iter().map(|&(name, it)| (name.to_owned(), it(self).0)).collect())
    }

    fn enumeration(&mut self, variants: &[(&str, Fields<'_>)]) -> Node {
        let variant = |&(name, fields): &(&str, Fields<'_>)| {
            let record = self.record(fields);
            (name.to_owned(), self.add(record).0)
        };
        Node::Enum(variants.iter().map(variant).collect())
    }

    fn push(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}
