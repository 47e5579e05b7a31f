//! Gives every form of fragment a type tree, so that one reader serves plain data, buffers and encoded values.

use std::borrow::Cow;
use std::sync::Arc;

use throng_ecs::state::{self, Form, Node, TypeTree};
use throng_ecs::{Encode, Scalar, Schema};

/// Fields whose names have more dots than this are not nested.
const MAX_DOTS: usize = 16;

/// A fragment's schema and its tree. The tree of a buffer is a list.
#[derive(Clone, Debug)]
pub struct Typed {
    pub schema: Arc<Schema>,
    pub tree: Arc<TypeTree>,
}

impl Typed {
    /// The fields of the schema must have distinct names.
    pub fn new(schema: &Arc<Schema>) -> Self {
        let tree = schema.tree().cloned().unwrap_or_else(|| {
            // A run-time definition is flat, whatever its fields are called.
            let is_nested = !matches!(schema.form(), Form::Defined(_))
                && schema.fields().iter().all(|it| it.name().matches('.').count() <= MAX_DOTS);
            let tree = tree_of_fields(schema, is_nested).or_else(|| tree_of_fields(schema, false));
            Arc::new(tree.expect("the names of the fields differ"))
        });
        Self { schema: Arc::clone(schema), tree }
    }

    /// One value, as `state::values` gives it, in the encoding that the tree describes.
    pub fn encoding<'a>(&self, value: &'a [u8]) -> Cow<'a, [u8]> {
        if !self.schema.is_buffer() {
            return value.into();
        }
        let mut list = Vec::with_capacity(size_of::<u64>() + value.len());
        ((value.len() / self.schema.size()) as u64).encode(&mut list);
        list.extend_from_slice(value);
        list.into()
    }

    /// Appends to a column a value that is in the tree's encoding.
    pub fn append(&self, encoding: &[u8], column: &mut Vec<u8>) {
        match self.schema.form() {
            Form::Plain | Form::Defined(_) => column.extend_from_slice(encoding),
            Form::Buffer => state::encode_list(&encoding[size_of::<u64>()..], column),
            Form::Encoded(_) => state::encode_list(encoding, column),
        }
    }
}

fn tree_of_fields(schema: &Schema, is_nested: bool) -> Option<TypeTree> {
    let fields: Vec<_> = schema.fields().iter().map(|it| (it.name(), it.scalar())).collect();
    let mut nodes = Vec::new();
    match fields[..] {
        [("value", scalar)] if is_nested => nodes.push(Node::Number(scalar)),
        _ => add_record(&fields, is_nested, &mut nodes),
    }
    if schema.is_buffer() {
        nodes.push(Node::List(nodes.len() - 1));
    }
    let root = nodes.len() - 1;
    TypeTree::new(nodes, root)
}

/// Adds a record as the last node. Neighbours such as `place.x` and `place.y` become a record of their own.
fn add_record(fields: &[(&str, Scalar)], is_nested: bool, nodes: &mut Vec<Node>) {
    let split = |name| str::split_once(name, '.').filter(|_| is_nested);
    let outer = |name| split(name).map(|(outer, _)| outer);
    let mut members = Vec::new();
    for group in fields.chunk_by(|a, b| outer(a.0).is_some() && outer(a.0) == outer(b.0)) {
        let (name, scalar) = group[0];
        let inner: Vec<_> = group.iter().filter_map(|it| Some((split(it.0)?.1, it.1))).collect();
        if inner.is_empty() {
            nodes.push(Node::Number(scalar));
        } else {
            add_record(&inner, true, nodes);
        }
        members.push((outer(name).unwrap_or(name).to_owned(), nodes.len() - 1));
    }
    nodes.push(Node::Record(members));
}

/// The encoding of each key of a set or map, and of its value.
pub type Entries = Vec<(Vec<u8>, Vec<u8>)>;

/// Appends a set or a map. Its keys are sorted if the tree knows their order, and otherwise stay as they are.
pub fn append_entries(tree: &TypeTree, node: usize, mut entries: Entries, output: &mut Vec<u8>) {
    // A key that does not decode has no order. A restore refuses it.
    if let Some(order) = tree.key_order(node)
        && entries.iter().all(|(key, _)| order(key, key).is_some())
    {
        entries.sort_by(|a, b| order(&a.0, &b.0).expect("each key decodes"));
    }
    (entries.len() as u64).encode(output);
    for (key, value) in entries {
        output.extend(key);
        output.extend(value);
    }
}
