//! A trigger or a field as a graph of blocks and sockets, and the edits that rewire it. The code knows no node by name,
//! only by its declared shape.

use throng_battle::{Key, Shape};
use throng_frontend::toml_items::items;
use toml_edit::{Item, Value};

use super::shapes::{fits, initial_node, walk};
use super::tree::{Edit, KeyPath};

type NodeKinds = fn() -> Vec<Key>;

/// A node, or the table at the root of a graph.
#[derive(Debug, Default)]
pub struct Block {
    pub key_path: KeyPath,
    pub title: String,
    /// The kinds of node that could replace this one. A root has none.
    pub kinds: Vec<Key>,
    /// The keys that do not hold a node at present.
    pub keys: Vec<Key>,
    /// `key = value` for each of `keys` that the file sets.
    pub lines: Vec<String>,
    pub sockets: Vec<Socket>,
}

/// A key or a list item that holds a node, or can be given one.
#[derive(Debug)]
pub struct Socket {
    pub key: &'static str,
    /// For the spare socket at the end of a list, this is the path of the list.
    key_path: KeyPath,
    pub is_spare: bool,
    pub kinds: NodeKinds,
    pub input: Option<Block>,
}

/// Each table of a scenario that holds nodes, in the order of the declared keys.
pub fn graphs(root: &Item) -> Vec<Block> {
    let mut found = Vec::new();
    walk(root, &mut |shape, key_path| {
        if let (Shape::Table(keys), Some(item)) = (shape, key_path.find(root))
            && keys().iter().any(|key| kinds_in(&key.shape).is_some())
            && item.is_table_like()
        {
            let name = item.get("name").and_then(Item::as_str);
            let title = name.map_or_else(|| key_path.to_string(), str::to_owned);
            found.push(Block::new(key_path.clone(), title, Vec::new(), keys(), item));
        }
    });
    found
}

impl Block {
    fn new(key_path: KeyPath, title: String, kinds: Vec<Key>, all: Vec<Key>, item: &Item) -> Self {
        let mut block = Self { key_path, title, kinds, ..Self::default() };
        for key in all {
            let (key_path, written) = (block.key_path.key(key.name), item.get(key.name));
            let Some(kinds) = kinds_in(&key.shape) else {
                block.add_plain_key(key, written);
                continue;
            };
            let socket = |key_path: KeyPath, item: Option<&Item>, is_spare: bool| {
                let input = item.and_then(|item| Self::node(key_path.clone(), kinds, item));
                Socket { key: key.name, key_path, is_spare, kinds, input }
            };
            if let Shape::List(_, most) = key.shape {
                let items = Vec::from_iter(items(written));
                for (at, item) in items.iter().enumerate() {
                    block.sockets.push(socket(key_path.index(at), Some(item), false));
                }
                block.sockets.extend((items.len() < most).then(|| socket(key_path, None, true)));
                continue;
            }
            let socket = socket(key_path, written, false);
            if socket.input.is_none() && matches!(key.shape, Shape::Either(_)) {
                block.add_plain_key(key, written);
            }
            block.sockets.push(socket);
        }
        block
    }

    fn add_plain_key(&mut self, key: Key, written: Option<&Item>) {
        self.lines.extend(written.and_then(value).map(|it| format!("{} = {it}", key.name)));
        self.keys.push(key);
    }

    /// The block of a node. A node of an unknown kind has no keys, but can still be changed to another kind.
    fn node(key_path: KeyPath, kinds: NodeKinds, item: &Item) -> Option<Self> {
        let name = item.as_table_like()?.get("node").and_then(Item::as_str).unwrap_or("?");
        let keys = kinds().iter().find(|kind| kind.name == name).map_or(Vec::new(), keys_of);
        Some(Self::new(key_path, name.to_owned(), kinds(), keys, item))
    }

    /// The block with this key path: this block, or any block below it.
    pub fn find(&self, key_path: &KeyPath) -> Option<&Self> {
        let mut inputs = self.sockets.iter().filter_map(|socket| socket.input.as_ref());
        (self.key_path == *key_path)
            .then_some(self)
            .or_else(|| inputs.find_map(|it| it.find(key_path)))
    }

    /// The edit that changes this node to another kind. It keeps the values that fit the new kind.
    pub fn changed_to(&self, kind: &Key, root: &Item) -> Option<Edit> {
        let (old, mut new) = (self.key_path.find(root)?, initial_node(kind, root));
        for key in keys_of(kind) {
            if let Some(kept) = old.get(key.name).filter(|it| fits(&key.shape, it)).and_then(value)
            {
                new.as_inline_table_mut()?.insert(key.name, kept);
            }
        }
        Some(Edit::Set(self.key_path.clone(), new))
    }

    /// The edit that replaces this node with a new one, and plugs this node into the first socket that takes it.
    pub fn wrapped_in(&self, kind: &Key, root: &Item) -> Option<Edit> {
        let takes_it = |key: &Key| kinds_in(&key.shape).is_some_and(|it| self.is_among(it));
        let key = keys_of(kind).into_iter().find(takes_it)?;
        let old = value(self.key_path.find(root)?)?;
        let inner =
            if matches!(key.shape, Shape::List(..)) { Value::from_iter([old]) } else { old };
        let mut new = initial_node(kind, root);
        new.as_inline_table_mut()?.insert(key.name, inner);
        Some(Edit::Set(self.key_path.clone(), new))
    }

    /// The edits that move this node to a socket. A node in that socket swaps with this one, unless it contains it.
    pub fn moved_to(&self, socket: &Socket, root: &Item) -> Option<Vec<Edit>> {
        if !self.is_among(socket.kinds) || socket.key_path.is_within(&self.key_path) {
            return None;
        }
        let put = socket.put(value(self.key_path.find(root)?)?);
        Some(match socket.key_path.find(root).filter(|_| !socket.is_spare) {
            Some(_) if self.key_path.is_within(&socket.key_path) => vec![put],
            Some(other) => vec![put, Edit::Set(self.key_path.clone(), value(other)?)],
            None => vec![put, Edit::Remove(self.key_path.clone())],
        })
    }

    fn is_among(&self, kinds: NodeKinds) -> bool {
        self.kinds.iter().map(|it| it.name).eq(kinds().iter().map(|it| it.name))
    }
}

impl Socket {
    /// The edit that puts a new node in this socket, and the new node's key path.
    pub fn filled_with(&self, kind: &Key, root: &Item) -> (Edit, KeyPath) {
        let end = || self.key_path.index(items(self.key_path.find(root)).count());
        let key_path = if self.is_spare { end() } else { self.key_path.clone() };
        (self.put(initial_node(kind, root)), key_path)
    }

    fn put(&self, node: Value) -> Edit {
        (if self.is_spare { Edit::Push } else { Edit::Set })(self.key_path.clone(), node)
    }
}

/// The kinds of node that a key can hold, alone or in a list.
fn kinds_in(shape: &Shape) -> Option<NodeKinds> {
    match shape {
        Shape::Node(kinds) => Some(*kinds),
        Shape::List(inner, _) => kinds_in(inner),
        Shape::Either(both) => both.iter().find_map(kinds_in),
        _ => None,
    }
}

fn keys_of(kind: &Key) -> Vec<Key> {
    if let Shape::Table(keys) = kind.shape { keys() } else { Vec::new() }
}

/// An item as a value, with no space or comment around it.
fn value(item: &Item) -> Option<Value> {
    let mut value = item.clone().into_value().ok()?;
    value.decor_mut().clear();
    Some(value)
}
