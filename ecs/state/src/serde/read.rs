//! Encodes one untyped value by its type tree. It takes the forms that [`Written`](super::write::Written) gives.

use std::collections::BTreeMap;
use std::fmt::Display;

use throng_ecs::state::{EncodedField, Node, SHALLOW_DEPTH, TypeTree};
use throng_ecs::{Encode, Scalar};

use super::data::Data;
use super::save::{is_lone, tree_of};
use super::write::{has_no_fields, is_option, is_unnamed, wrapped};
use super::{Owner, numbers};
use crate::typed::append_entries;

const MISSING: &str = "is missing";

/// Why some data is not a value of a type.
struct Misread {
    /// The steps from the whole value, such as `.items["wood"]`.
    path: String,
    cause: String,
}

type Read = Result<(), Box<Misread>>;

impl Misread {
    fn new(cause: String) -> Box<Self> {
        Box::new(Self { path: String::new(), cause })
    }

    fn under(mut self: Box<Self>, step: impl Display) -> Box<Self> {
        self.path.insert_str(0, &step.to_string());
        self
    }
}

/// Appends the encoding of a whole value.
pub fn encode(
    tree: &TypeTree,
    data: &Data,
    owner: Owner<'_>,
    output: &mut Vec<u8>,
) -> Result<(), String> {
    Encoder(tree).value(tree.root(), data, output).map_err(|it| owner.says(&it.path, &it.cause))
}

/// Fills the fields of the named resource.
pub fn resource(name: &str, data: &Data, fields: &mut [EncodedField]) -> Result<(), String> {
    let whole = Owner { entity: None, name, field: None };
    let values = match data {
        _ if is_lone(fields) => vec![Some(data)],
        Data::Object(given) => {
            let names: Vec<_> = fields.iter().map(|field| (field.name.clone(), 0)).collect();
            by_name(&names, given).map_err(|it| whole.says("", &it.cause))?
        }
        _ => return Err(whole.says("", &format!("must be an object, not {data}"))),
    };
    for (field, value) in fields.iter_mut().zip(values) {
        let (tree, owner) = (tree_of(field), Owner { field: Some(&field.name), ..whole });
        let value = value.or(is_option(&tree, tree.root()).then_some(&Data::Null));
        encode(&tree, value.ok_or_else(|| owner.says("", MISSING))?, owner, &mut field.bytes)?;
        field.scalar.take_if(|scalar| scalar.size() != field.bytes.len());
    }
    Ok(())
}

/// Its recursion is as deep as the data, which [`Data`] bounds.
#[derive(Clone, Copy)]
struct Encoder<'a>(&'a TypeTree);

impl Encoder<'_> {
    fn value(self, mut at: usize, data: &Data, output: &mut Vec<u8>) -> Read {
        let (tree, nodes) = (self.0, self.0.nodes());
        // These steps go deeper in the type but not in the data, and a type from a file may hold itself.
        for _ in 0..SHALLOW_DEPTH {
            at = match (&nodes[at], wrapped(&nodes[at])) {
                (_, Some(inner)) => inner,
                (&Node::Option(inner), _)
                    if !matches!(data, Data::Null) && !is_option(tree, inner) =>
                {
                    output.push(1);
                    inner
                }
                _ => break,
            };
        }
        match (&nodes[at], data) {
            (Node::Option(_), Data::Null) => output.push(0),
            (&Node::Option(inner), Data::List(only)) if only.len() == 1 => {
                output.push(1);
                self.items([inner], only, output)?;
            }
            (&Node::Array(item, length), Data::List(items)) if items.len() == length => {
                self.items(std::iter::repeat(item), items, output)?;
            }
            (&Node::List(item), Data::List(items)) => {
                (items.len() as u64).encode(output);
                self.items(std::iter::repeat(item), items, output)?;
            }
            (Node::Tuple(members), Data::List(items)) if items.len() == members.len() => {
                self.items(members.iter().copied(), items, output)?;
            }
            (Node::Record(fields), Data::List(items))
                if is_unnamed(fields) && items.len() == fields.len() =>
            {
                self.items(fields.iter().map(|(_, node)| *node), items, output)?;
            }
            (Node::Record(fields), Data::Object(given)) if !is_unnamed(fields) => {
                self.fields(fields, given, output)?
            }
            (Node::Enum(variants), Data::Text(name)) => {
                self.variant(variants, name, None, output)?
            }
            (Node::Enum(variants), Data::Object(only)) => match &only[..] {
                [(Data::Text(name), fields)] => {
                    self.variant(variants, name, Some(fields), output)?
                }
                _ => return Err(mismatch(&nodes[at], data)),
            },
            (&Node::Set(key), Data::List(keys)) => {
                self.entries([at, key], keys.iter().map(|key| Some((key, None))), output)?;
            }
            (&Node::Map(key, value), Data::Object(given)) => {
                self.entries(
                    [at, key],
                    given.iter().map(|it| Some((&it.0, Some((value, &it.1))))),
                    output,
                )?;
            }
            (&Node::Map(key, value), Data::List(pairs)) => {
                let pairs = pairs.iter().map(|pair| match pair {
                    Data::List(pair) if pair.len() == 2 => {
                        Some((&pair[0], Some((value, &pair[1]))))
                    }
                    _ => None,
                });
                self.entries([at, key], pairs, output)?;
            }
            (node, _) => leaf(node, data, output).ok_or_else(|| mismatch(node, data))?,
        }
        Ok(())
    }

    fn items(
        self,
        nodes: impl IntoIterator<Item = usize>,
        items: &[Data],
        output: &mut Vec<u8>,
    ) -> Read {
        for (position, (node, item)) in nodes.into_iter().zip(items).enumerate() {
            self.value(node, item, output).map_err(|it| it.under(format_args!(".{position}")))?;
        }
        Ok(())
    }

    /// A missing `Option` is `None`, as some formats have no null.
    fn fields(
        self,
        fields: &[(String, usize)],
        given: &[(Data, Data)],
        output: &mut Vec<u8>,
    ) -> Read {
        for ((name, node), value) in fields.iter().zip(by_name(fields, given)?) {
            let value = value.or(is_option(self.0, *node).then_some(&Data::Null));
            let value = value.ok_or_else(|| Misread::new(MISSING.to_owned()));
            (value.and_then(|value| self.value(*node, value, output)))
                .map_err(|it| it.under(format_args!(".{}", name.escape_debug())))?;
        }
        Ok(())
    }

    fn variant(
        self,
        variants: &[(String, usize)],
        name: &str,
        fields: Option<&Data>,
        output: &mut Vec<u8>,
    ) -> Read {
        let Some(position) = variants.iter().position(|it| it.0 == name) else {
            return Err(Misread::new(format!("has no variant {name:?}; {}", choices(variants))));
        };
        output.push(position as u8);
        let node = variants[position].1;
        match fields {
            Some(fields) => {
                self.value(node, fields, output).map_err(|it| it.under(format_args!(".{name}")))
            }
            None if has_no_fields(self.0, node) => Ok(()),
            None => Err(Misread::new(format!(
                "needs the fields of its variant, as in {{{name:?}: ...}}"
            ))),
        }
    }

    /// Each entry is a key and, in a map, the node and data of its value. It is `None` if it is malformed.
    fn entries<'d>(
        self,
        [at, key_node]: [usize; 2],
        given: impl Iterator<Item = Option<(&'d Data, Option<(usize, &'d Data)>)>>,
        output: &mut Vec<u8>,
    ) -> Read {
        let mut entries = Vec::new();
        for entry in given {
            let (key, value) = entry
                .ok_or_else(|| Misread::new("must be a list of [key, value] pairs".to_owned()))?;
            let mut entry = (Vec::new(), Vec::new());
            let read = self.value(key_node, key, &mut entry.0).and_then(|()| {
                value.map_or(Ok(()), |(node, value)| self.value(node, value, &mut entry.1))
            });
            read.map_err(|it| match key {
                Data::List(_) | Data::Object(_) => it.under(format_args!(".{}", entries.len())),
                _ => it.under(format_args!("[{key}]")),
            })?;
            entries.push(entry);
        }
        append_entries(self.0, at, entries, output);
        Ok(())
    }
}

/// The value that is given for each field.
fn by_name<'d>(
    fields: &[(String, usize)],
    given: &'d [(Data, Data)],
) -> Result<Vec<Option<&'d Data>>, Box<Misread>> {
    let mut unused = BTreeMap::new();
    for (name, value) in given {
        let Data::Text(text) = name else {
            return Err(Misread::new(format!("has no field {name}")));
        };
        if unused.insert(&**text, value).is_some() {
            return Err(Misread::new(format!("has the field {name} twice")));
        }
    }
    let values: Vec<_> = fields.iter().map(|(name, _)| unused.remove(&**name)).collect();
    if let Some((name, _)) = unused.first_key_value() {
        return Err(Misread::new(format!("has no field {name:?}; {}", choices(fields))));
    }
    Ok(values)
}

/// The key of an object is a string whatever its type, so each leaf takes one.
fn leaf(node: &Node, data: &Data, output: &mut Vec<u8>) -> Option<()> {
    match (node, data) {
        (Node::Number(scalar), _) => numbers::read(*scalar, data, output)?,
        (Node::Bool, Data::Bool(value)) => value.encode(output),
        (Node::Bool, Data::Text(text)) => text.parse::<bool>().ok()?.encode(output),
        (Node::Char, Data::Text(text)) => text.parse::<char>().ok()?.encode(output),
        (Node::Text, Data::Text(text)) => text.encode(output),
        (Node::Opaque, Data::Text(text)) => {
            for pair in text.as_bytes().chunks(2) {
                let digit = |at: usize| char::from(*pair.get(at)?).to_digit(16);
                output.push((digit(0)? * 16 + digit(1)?) as u8);
            }
        }
        _ => return None,
    }
    Some(())
}

fn mismatch(node: &Node, data: &Data) -> Box<Misread> {
    let expected = match node {
        Node::Opaque => "a string of hexadecimal bytes".to_owned(),
        Node::Number(Scalar::Entity) => "an entity id such as \"3v1\"".to_owned(),
        Node::Number(scalar) => format!("a number that fits in {}", scalar.name()),
        Node::Bool => "true or false".to_owned(),
        Node::Char => "one character".to_owned(),
        Node::Option(_) => "null or a list of 1".to_owned(),
        Node::Array(_, length) => format!("a list of {length}"),
        Node::List(_) | Node::Set(_) => "a list".to_owned(),
        Node::Tuple(members) => format!("a list of {}", members.len()),
        Node::Record(fields) if is_unnamed(fields) => format!("a list of {}", fields.len()),
        Node::Record(_) | Node::Map(..) => "an object".to_owned(),
        Node::Enum(_) => "a variant's name, or an object with that as its one key".to_owned(),
        Node::Text => "a string".to_owned(),
    };
    Misread::new(format!("must be {expected}, not {data}"))
}

fn choices(members: &[(String, usize)]) -> String {
    format!("it has {:?}", members.iter().map(|(name, _)| name).collect::<Vec<_>>())
}
