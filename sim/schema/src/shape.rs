//! The declared keys as data, from which an editor builds its forms.

use std::ops::RangeInclusive;

/// One key of a table. [`Table::keys`](crate::Table::keys) lists them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Key {
    /// The key's name, as a file spells it.
    pub name: &'static str,
    /// Its meaning, as Markdown.
    pub about: &'static str,
    /// What it can hold.
    pub shape: Shape,
    /// Its default as TOML, unless that is no value. For a needed key, it is only a suggestion.
    pub default: Option<String>,
    /// Whether it must be written, or inherited.
    pub is_needed: bool,
}

/// What a [`Key`] can hold. A table may also check its keys against each other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// A number within these limits, in this unit.
    Number(RangeInclusive<f64>, &'static str),
    /// A whole number within these limits, in this unit.
    Whole(RangeInclusive<f64>, &'static str),
    /// `true` or `false`.
    Switch,
    /// Text that the user makes up.
    Text,
    /// Text that may have many lines.
    Prose,
    /// Text that may be a path, relative to the file.
    Path,
    /// One of these words, each with its meaning.
    Choice(Vec<(&'static str, &'static str)>),
    /// The name of an entry in this top-level table.
    NameIn(&'static str),
    /// A list with an item for each of these labels.
    Row(Box<Shape>, Vec<&'static str>),
    /// A list of at most this many items.
    List(Box<Shape>, usize),
    /// A table whose keys the user names.
    Named(Box<Shape>),
    /// A table with the keys that this function returns. A function is needed, as a table may hold its own type.
    Table(fn() -> Vec<Key>),
    /// As `Table`, but with `extends` it starts as a copy of an entry in this top-level table.
    Extensible(fn() -> Vec<Key>, &'static str),
    /// A node of a graph: a table whose `node` names a key from this function. That key's shape lists the node's other
    /// keys.
    Node(fn() -> Vec<Key>),
    /// This shape, or no value. `false` takes away an inherited one.
    Optional(Box<Shape>),
    /// Either of two shapes.
    Either(Box<[Shape; 2]>),
    /// A value that only its reader can check.
    Any,
}

impl Shape {
    /// The path of keys to each number within it, as [`Table::change`](crate::Table::change) takes them, with the
    /// meaning of the last key. It must not hold a table that holds its own type.
    pub fn number_paths(&self) -> Vec<(Vec<&'static str>, &'static str)> {
        let within = |key: Key| {
            key.shape.number_paths().into_iter().map(move |(path, about)| {
                let about = if path.is_empty() { key.about } else { about };
                ([key.name].into_iter().chain(path).collect(), about)
            })
        };
        match self {
            Self::Number(..) | Self::Whole(..) => vec![(Vec::new(), "")],
            Self::List(inner, _) | Self::Named(inner) | Self::Optional(inner) => {
                inner.number_paths()
            }
            Self::Table(keys) => keys().into_iter().flat_map(within).collect(),
            Self::Either(shapes) => shapes.iter().flat_map(Self::number_paths).collect(),
            _ => Vec::new(),
        }
    }
}

impl Key {
    /// A key that may be left out, and then has no value.
    pub fn new(name: &'static str, about: &'static str, shape: Shape) -> Self {
        Self { name, about, shape, default: None, is_needed: false }
    }
}
