//! Changes to a TOML tree that leave the rest of it as it was typed.

use std::fmt;

use toml_edit::{Array, ArrayOfTables, InlineTable, Item, RawString, Table, Value};

/// The keys and list indices that lead from the root of a file to one value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct KeyPath(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug)]
pub enum Edit {
    /// Sets a value, and creates any missing tables on the way.
    Set(KeyPath, Value),
    /// Appends to a list, and creates the list if it is missing.
    Push(KeyPath, Value),
    Remove(KeyPath),
}

impl KeyPath {
    pub fn of(keys: &[&str]) -> Self {
        Self(keys.iter().map(|&key| Step::Key(key.into())).collect())
    }

    pub fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[Step::Key(key.into())]].concat())
    }

    pub fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }

    /// Whether this path is `other`, or starts with it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    pub fn find<'a>(&self, root: &'a Item) -> Option<&'a Item> {
        self.0.iter().try_fold(root, |item, step| match step {
            Step::Key(key) => item.get(key),
            Step::Index(index) => item.get(*index),
        })
    }
}

/// The keys, and the list indices counted from 1.
impl fmt::Display for KeyPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |step: &Step| match step {
            Step::Key(key) => key.clone(),
            Step::Index(index) => (index + 1).to_string(),
        };
        formatter.write_str(&Vec::from_iter(self.0.iter().map(word)).join(" "))
    }
}

impl Edit {
    /// Applies the edit, or returns `None` if the tree has another shape than the key path needs.
    pub fn apply(self, root: &mut Item) -> Option<()> {
        match self {
            Self::Set(key_path, value) => set(root, &key_path.0, value, true),
            Self::Push(key_path, value) if key_path.find(root).is_some() => {
                push(key_path.0.iter().try_fold(root, child)?, value)
            }
            Self::Push(KeyPath(steps), value) => match (&steps[..], value) {
                ([Step::Key(key)], Value::InlineTable(table)) => {
                    let list = ArrayOfTables::from_iter([table.into_table()]);
                    root.as_table_mut()?.insert(key, Item::ArrayOfTables(list));
                    Some(())
                }
                (_, value) => set(root, &steps, Array::from_iter([value]).into(), true),
            },
            Self::Remove(KeyPath(steps)) => {
                let (last, parents) = steps.split_last()?;
                remove(parents.iter().try_fold(root, child)?, last)
            }
        }
    }
}

/// A number, written with a fraction only if it has one.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { (value as i64).into() } else { value.into() }
}

/// An integer or a float, as a float.
pub fn as_number(item: &Item) -> Option<f64> {
    item.as_value().and_then(value_as_number)
}

fn value_as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

fn child<'a>(item: &'a mut Item, step: &Step) -> Option<&'a mut Item> {
    match step {
        Step::Key(key) => item.as_table_like_mut()?.get_mut(key),
        Step::Index(index) => item.get_mut(*index),
    }
}

fn set(parent: &mut Item, steps: &[Step], value: Value, is_top: bool) -> Option<()> {
    let Some((step, rest)) = steps.split_first() else {
        match (parent, value) {
            (Item::Value(old), value) => replace(old, value),
            // The table keeps its header, without which a list of tables would lose it.
            (Item::Table(old), Value::InlineTable(new)) => {
                old.clear();
                old.extend(new.into_table());
            }
            (other, value) => *other = Item::Value(value),
        }
        return Some(());
    };
    if let Some(item) = child(parent, step) {
        return set(item, rest, value, false);
    }
    let Step::Key(key) = step else { return None };
    // A table gets a header of its own where its neighbours have one.
    let has_headers =
        is_top || parent.as_table().is_some_and(|it| it.is_implicit() && !it.is_dotted());
    let mut item = match (rest.is_empty(), has_headers) {
        (true, true) => Item::Value(value).into_table().map_or_else(|item| item, Item::Table),
        (true, false) => Item::Value(value),
        (false, _) => {
            let mut header = Table::new();
            header.set_implicit(true);
            let mut table =
                if is_top { Item::Table(header) } else { Item::Value(InlineTable::new().into()) };
            set(&mut table, rest, value, false)?;
            table
        }
    };
    tidy(&mut item);
    parent.as_table_like_mut()?.insert(key, item);
    tidy(parent);
    Some(())
}

fn replace(old: &mut Value, mut new: Value) {
    if let (Some(old), Some(new)) = (old.as_array_mut(), new.as_array())
        && old.len() == new.len()
    {
        return old.iter_mut().zip(new.iter()).for_each(|(old, new)| replace(old, new.clone()));
    }
    match value_as_number(&new) {
        same @ Some(_) if same == value_as_number(old) => return,
        Some(number) if old.is_float() => new = number.into(),
        _ => {}
    }
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

fn push(list: &mut Item, value: Value) -> Option<()> {
    if let Item::ArrayOfTables(tables) = list {
        tables.push(Item::Value(value).into_table().ok()?);
        return Some(());
    }
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or("").to_owned();
    let array = list.as_array_mut()?;
    let mut end = text(Some(array.trailing()));
    let mut lead = String::new();
    if let Some(last) = array.iter_mut().last() {
        lead = text(last.decor().prefix());
        end = text(last.decor().suffix()) + &end;
        last.decor_mut().set_suffix("");
    }
    match (lead.rfind('\n'), end.rfind('\n')) {
        // A comment after the last item stays on its line.
        (Some(indent), Some(close)) => {
            array.push_formatted(value.decorated(end[..close].to_owned() + &lead[indent..], ""));
            array.set_trailing(&end[close..]);
        }
        _ => {
            array.push(value);
            array.set_trailing(end);
        }
    }
    Some(())
}

fn remove(parent: &mut Item, step: &Step) -> Option<()> {
    child(parent, step)?;
    match (step, &mut *parent) {
        (Step::Key(key), table) => drop(table.as_table_like_mut()?.remove(key)),
        (Step::Index(index), Item::ArrayOfTables(tables)) => drop(tables.remove(*index)),
        (Step::Index(index), list) => drop(list.as_array_mut()?.remove(*index)),
    }
    // An implicit table would vanish from the text with its last entry.
    if let Some(table) = parent.as_table_mut().filter(|it| it.is_empty()) {
        table.set_implicit(false);
        table.set_dotted(false);
    }
    tidy(parent);
    Some(())
}

/// Spaces a list or a table evenly, if it is on one line.
fn tidy(item: &mut Item) {
    let Some(value) = item.as_value_mut() else { return };
    if !value.clone().decorated("", "").to_string().contains('\n') {
        match value {
            Value::Array(array) => array.fmt(),
            Value::InlineTable(table) => {
                table.fmt();
                table.set_trailing("");
            }
            _ => {}
        }
    }
}
