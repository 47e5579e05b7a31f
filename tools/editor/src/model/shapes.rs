//! Generic operations on a value, driven by its key's declared shape.

use throng_battle::{Key, Scenario, Shape};
use throng_frontend::toml_items::{entries, items};
use toml_edit::{Array, InlineTable, Item, Value};

use super::objects::names;
use super::tree::{KeyPath, as_number, number};

/// An initial value of a shape. `root` is the file, which defines the names that a value may refer to.
pub fn initial_value(shape: &Shape, root: &Item) -> Value {
    match shape {
        Shape::Number(limits, _) | Shape::Whole(limits, _) => {
            number(1_f64.clamp(*limits.start(), *limits.end()))
        }
        Shape::Switch => true.into(),
        Shape::Text | Shape::Prose | Shape::Path => "".into(),
        Shape::Choice(words) => words.first().map_or("", |&(word, _)| word).into(),
        Shape::NameIn(table) => names(root, table).first().copied().unwrap_or("").into(),
        Shape::Row(item, labels) => labels.iter().map(|_| initial_value(item, root)).collect(),
        Shape::List(..) => Array::new().into(),
        Shape::Named(_) => InlineTable::new().into(),
        Shape::Table(keys) | Shape::Extensible(keys, _) => {
            let first = |key: Key| {
                let default = key.default.filter(|_| !matches!(key.shape, Shape::NameIn(_)));
                let default = default.and_then(|text| text.parse::<Value>().ok());
                (key.name, default.unwrap_or_else(|| initial_value(&key.shape, root)))
            };
            keys().into_iter().filter(|key| key.is_needed).map(first).collect()
        }
        Shape::Node(kinds) => kinds().first().map_or(0.into(), |kind| initial_node(kind, root)),
        Shape::Optional(inner) => initial_value(inner, root),
        Shape::Either(both) => initial_value(&both[0], root),
        _ => 0.into(),
    }
}

/// The values to try for a new key, best first. A table may need one of several keys that are each optional, so after
/// its initial value comes that value with each other key in turn.
pub(super) fn candidates(shape: &Shape, root: &Item) -> Vec<Value> {
    let initial = initial_value(shape, root);
    let (Shape::Table(keys) | Shape::Extensible(keys, _)) = shape else { return vec![initial] };
    let with_key = |key: Key| {
        let mut table = initial.as_inline_table()?.clone();
        table.insert(key.name, initial_value(&key.shape, root));
        Some(table.into())
    };
    let fuller = keys().into_iter().filter(|key| !key.is_needed).filter_map(with_key);
    [initial.clone()].into_iter().chain(fuller).collect()
}

/// An initial node of one of the kinds in a [`Shape::Node`].
pub fn initial_node(kind: &Key, root: &Item) -> Value {
    let mut node = InlineTable::from_iter([("node", kind.name)]);
    node.extend(initial_value(&kind.shape, root).as_inline_table().cloned().unwrap_or_default());
    node.into()
}

/// Whether a value has the type that a shape needs. Limits are not checked.
pub fn fits(shape: &Shape, item: &Item) -> bool {
    match shape {
        Shape::Number(..) | Shape::Whole(..) => as_number(item).is_some(),
        Shape::Switch => item.is_bool(),
        Shape::Text | Shape::Prose | Shape::Path | Shape::Choice(_) | Shape::NameIn(_) => {
            item.is_str()
        }
        Shape::Row(inner, labels) => {
            item.as_array().is_some_and(|array| array.len() == labels.len())
                && (0..labels.len()).all(|at| fits(inner, &item[at]))
        }
        Shape::List(..) => item.is_array() || item.is_array_of_tables(),
        Shape::Named(_) | Shape::Table(_) | Shape::Extensible(..) => item.is_table_like(),
        Shape::Node(_) => item.is_table_like(),
        Shape::Optional(inner) => fits(inner, item),
        Shape::Either(both) => both.iter().any(|shape| fits(shape, item)),
        _ => true,
    }
}

/// Converts a value between the two shapes of a key. A plain value corresponds to the table's first key.
pub fn convert(item: &Item, [from, to]: [&Shape; 2], root: &Item) -> Value {
    let kept = || match (from, to) {
        (_, Shape::Table(keys)) => {
            let key = keys().into_iter().next().filter(|key| fits(&key.shape, item))?;
            Some(Value::from_iter([(key.name, item.as_value()?.clone().decorated(" ", " "))]))
        }
        (Shape::Table(keys), _) => {
            item.get(keys().first()?.name).filter(|it| fits(to, it))?.as_value().cloned()
        }
        _ => None,
    };
    kept().unwrap_or_else(|| initial_value(to, root))
}

/// Visits each value of a scenario, once for each shape that it may have. It does not go inside nodes.
pub(super) fn walk(root: &Item, visit: &mut dyn FnMut(&Shape, &KeyPath)) {
    descend(&Shape::Table(Scenario::keys), root, KeyPath::default(), visit);
}

fn descend(shape: &Shape, item: &Item, key_path: KeyPath, visit: &mut dyn FnMut(&Shape, &KeyPath)) {
    visit(shape, &key_path);
    match shape {
        Shape::Optional(inner) => descend(inner, item, key_path, visit),
        Shape::Either(both) => {
            both.iter().for_each(|it| descend(it, item, key_path.clone(), visit))
        }
        Shape::Row(inner, _) | Shape::List(inner, _) => {
            for (at, item) in items(Some(item)).enumerate() {
                descend(inner, item, key_path.index(at), visit);
            }
        }
        Shape::Named(inner) => {
            for (name, item) in entries(Some(item)) {
                descend(inner, item, key_path.key(name), visit);
            }
        }
        Shape::Table(keys) | Shape::Extensible(keys, _) => {
            for key in keys() {
                if let Some(item) = item.get(key.name) {
                    descend(&key.shape, item, key_path.key(key.name), visit);
                }
            }
        }
        _ => {}
    }
}
