//! A trigger or a field as a graph of blocks and sockets, and the edits that rewire it. The code knows no node by name,
//! only by its declared shape.

use throng_battle::{Key, Shape};
use throng_frontend::toml_items::items;
use toml_edit::{Item, Value};

use super::shapes::{blank_node, fits, walk};
use super::tree::{Edit, Place};

type Sorts = fn() -> Vec<Key>;

/// A node, or the table at the root of a graph.
#[derive(Debug)]
pub struct Block {
    pub place: Place,
    pub title: String,
    /// The kinds of node that could replace this one. A root has none.
    pub sorts: Vec<Key>,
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
    place: Place,
    pub is_spare: bool,
    pub sorts: Sorts,
    pub input: Option<Block>,
}

/// Each table of a scenario that holds nodes, in the order of the declared keys.
pub fn graphs(root: &Item) -> Vec<Block> {
    let mut found = Vec::new();
    walk(root, &mut |shape, place| {
        if let (Shape::Table(keys), Some(item)) = (shape, place.find(root))
            && keys().iter().any(|key| sorts_in(&key.shape).is_some())
            && item.is_table_like()
        {
            let name = item.get("name").and_then(Item::as_str);
            let title = name.map_or_else(|| place.to_string(), str::to_owned);
            found.push(Block::new(place.clone(), title, Vec::new(), keys(), item));
        }
    });
    found
}

impl Block {
    fn new(place: Place, title: String, sorts: Vec<Key>, all: Vec<Key>, item: &Item) -> Self {
        let (keys, lines, sockets) = Default::default();
        let mut block = Self { place, title, sorts, keys, lines, sockets };
        for key in all {
            let (place, written) = (block.place.key(key.name), item.get(key.name));
            let Some(sorts) = sorts_in(&key.shape) else {
                block
                    .lines
                    .extend(written.and_then(value).map(|it| format!("{} = {it}", key.name)));
                block.keys.push(key);
                continue;
            };
            let socket = |place: Place, item: Option<&Item>, is_spare: bool| {
                let input = item.and_then(|item| Self::node(place.clone(), sorts, item));
                Socket { key: key.name, place, is_spare, sorts, input }
            };
            if let Shape::List(_, most) = key.shape {
                let items = Vec::from_iter(items(written));
                let filled = items.iter().enumerate();
                block
                    .sockets
                    .extend(filled.map(|(at, it)| socket(place.index(at), Some(it), false)));
                block.sockets.extend((items.len() < most).then(|| socket(place, None, true)));
                continue;
            }
            let socket = socket(place, written, false);
            if socket.input.is_none() && matches!(key.shape, Shape::Either(_)) {
                block
                    .lines
                    .extend(written.and_then(value).map(|it| format!("{} = {it}", key.name)));
                block.keys.push(key);
            }
            block.sockets.push(socket);
        }
        block
    }

    /// The block of a node. A node of an unknown kind has no keys, but can still be changed to another kind.
    fn node(place: Place, sorts: Sorts, item: &Item) -> Option<Self> {
        let name = item.as_table_like()?.get("node").and_then(Item::as_str).unwrap_or("?");
        let keys = sorts().iter().find(|sort| sort.name == name).map_or(Vec::new(), keys_of);
        Some(Self::new(place, name.to_owned(), sorts(), keys, item))
    }

    /// The block with this key path: this block, or any block below it.
    pub fn find(&self, place: &Place) -> Option<&Self> {
        let mut inputs = self.sockets.iter().filter_map(|socket| socket.input.as_ref());
        if self.place == *place { Some(self) } else { inputs.find_map(|it| it.find(place)) }
    }

    /// The edit that changes this node to another kind. It keeps the values that fit the new kind.
    pub fn changed_to(&self, sort: &Key, root: &Item) -> Option<Edit> {
        let (old, mut new) = (self.place.find(root)?, blank_node(sort, root));
        for key in keys_of(sort) {
            if let Some(kept) = old.get(key.name).filter(|it| fits(&key.shape, it)).and_then(value)
            {
                new.as_inline_table_mut()?.insert(key.name, kept);
            }
        }
        Some(Edit::Set(self.place.clone(), new))
    }

    /// The edit that replaces this node with a new one, and plugs this node into the first socket that takes it.
    pub fn wrapped_in(&self, sort: &Key, root: &Item) -> Option<Edit> {
        let takes_it = |key: &Key| sorts_in(&key.shape).is_some_and(|it| self.is_among(it));
        let (key, old) =
            (keys_of(sort).into_iter().find(takes_it)?, value(self.place.find(root)?)?);
        let inner =
            if matches!(key.shape, Shape::List(..)) { Value::from_iter([old]) } else { old };
        let mut new = blank_node(sort, root);
        new.as_inline_table_mut()?.insert(key.name, inner);
        Some(Edit::Set(self.place.clone(), new))
    }

    /// The edits that move this node to a socket. A node in that socket swaps with this one, unless it contains it.
    pub fn moved_to(&self, socket: &Socket, root: &Item) -> Option<Vec<Edit>> {
        if !self.is_among(socket.sorts) || socket.place.is_within(&self.place) {
            return None;
        }
        let put = socket.put(value(self.place.find(root)?)?);
        Some(match socket.place.find(root).filter(|_| !socket.is_spare) {
            Some(_) if self.place.is_within(&socket.place) => vec![put],
            Some(other) => vec![put, Edit::Set(self.place.clone(), value(other)?)],
            None => vec![put, Edit::Remove(self.place.clone())],
        })
    }

    fn is_among(&self, sorts: Sorts) -> bool {
        self.sorts.iter().map(|it| it.name).eq(sorts().iter().map(|it| it.name))
    }
}

impl Socket {
    /// The edit that puts a new node in this socket, and the new node's key path.
    pub fn filled_with(&self, sort: &Key, root: &Item) -> (Edit, Place) {
        let end = || self.place.index(items(self.place.find(root)).count());
        (self.put(blank_node(sort, root)), if self.is_spare { end() } else { self.place.clone() })
    }

    fn put(&self, node: Value) -> Edit {
        (if self.is_spare { Edit::Push } else { Edit::Set })(self.place.clone(), node)
    }
}

/// The kinds of node that a key can hold, alone or in a list.
fn sorts_in(shape: &Shape) -> Option<Sorts> {
    match shape {
        Shape::Node(sorts) => Some(*sorts),
        Shape::List(inner, _) => sorts_in(inner),
        Shape::Either(both) => both.iter().find_map(sorts_in),
        _ => None,
    }
}

fn keys_of(sort: &Key) -> Vec<Key> {
    if let Shape::Table(keys) = sort.shape { keys() } else { Vec::new() }
}

/// An item as a value, with no space or comment around it.
fn value(item: &Item) -> Option<Value> {
    let mut value = item.clone().into_value().ok()?;
    value.decor_mut().clear();
    Some(value)
}
