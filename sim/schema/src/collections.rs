//! The forms of keys that may be left out, hold several things, or refer to other keys.

use std::collections::BTreeMap;

use crate::text::quote;
use crate::{Change, Form, InputError, Manual, Nested, Shape, Table, Text, Value};

/// The most entries in a table whose keys the user names.
const MAX_NAMES: usize = 1024;
/// The longest chain of `extends`.
const MAX_ANCESTORS: usize = 16;

/// A key that must be given, or inherited. Its default is only what an editor suggests.
#[derive(Debug)]
pub struct Needed<F>(pub F);

impl<T, F: Form<T>> Form<T> for Needed<F> {
    fn read(&self, value: &Value<'_>, inherited: Option<&T>) -> Result<T, InputError> {
        self.0.read(value, inherited)
    }

    fn write(&self, value: &T) -> Option<String> {
        self.0.write(value)
    }

    fn describe(&self, manual: &mut Manual) -> String {
        self.0.describe(manual)
    }

    fn is_needed(&self) -> bool {
        true
    }

    fn shape(&self) -> Shape {
        self.0.shape()
    }

    fn change(&self, value: &mut T, path: &[&str], change: Change<'_>) {
        self.0.change(value, path, change);
    }
}

/// A key that may have no value. `false` takes away an inherited one.
#[derive(Debug)]
pub struct Optional<F>(pub F);

impl<T, F: Form<T>> Form<Option<T>> for Optional<F> {
    fn read(&self, value: &Value<'_>, old: Option<&Option<T>>) -> Result<Option<T>, InputError> {
        match self.0.read(value, old.and_then(Option::as_ref)) {
            Err(_) if value.switch() == Ok(false) => Ok(None),
            read => read.map(Some),
        }
    }

    fn write(&self, value: &Option<T>) -> Option<String> {
        self.0.write(value.as_ref()?)
    }

    fn describe(&self, manual: &mut Manual) -> String {
        self.0.describe(manual)
    }

    fn shape(&self) -> Shape {
        Shape::Optional(Box::new(self.0.shape()))
    }

    fn change(&self, value: &mut Option<T>, path: &[&str], change: Change<'_>) {
        value.iter_mut().for_each(|inner| self.0.change(inner, path, change));
    }
}

/// A key that is not written while it is empty or zero. If a game hashes what it writes, it can add such a key
/// and change no hash of a file that does not use it.
#[derive(Debug)]
pub struct OmitEmpty<F>(pub F);

impl<T: Default + PartialEq, F: Form<T>> Form<T> for OmitEmpty<F> {
    fn read(&self, value: &Value<'_>, inherited: Option<&T>) -> Result<T, InputError> {
        self.0.read(value, inherited)
    }

    fn write(&self, value: &T) -> Option<String> {
        self.0.write(value).filter(|_| *value != T::default())
    }

    fn write_always(&self, value: &T) -> Option<String> {
        self.0.write(value)
    }

    fn describe(&self, manual: &mut Manual) -> String {
        self.0.describe(manual)
    }

    fn shape(&self) -> Shape {
        self.0.shape()
    }

    fn change(&self, value: &mut T, path: &[&str], change: Change<'_>) {
        self.0.change(value, path, change);
    }
}

/// A list: the form of an item, and the most items.
#[derive(Debug)]
pub struct List<F>(pub F, pub usize);

impl<T, F: Form<T>> Form<Vec<T>> for List<F> {
    fn read(&self, value: &Value<'_>, _: Option<&Vec<T>>) -> Result<Vec<T>, InputError> {
        value.items(self.1)?.iter().map(|item| self.0.read(item, None)).collect()
    }

    fn write(&self, value: &Vec<T>) -> Option<String> {
        let items: Vec<_> = value.iter().filter_map(|item| self.0.write(item)).collect();
        Some(format!("[{}]", items.join(", ")))
    }

    fn describe(&self, manual: &mut Manual) -> String {
        format!("a list of up to {}: {}", self.1, self.0.describe(manual))
    }

    fn shape(&self) -> Shape {
        Shape::List(Box::new(self.0.shape()), self.1)
    }

    fn change(&self, value: &mut Vec<T>, path: &[&str], change: Change<'_>) {
        value.iter_mut().for_each(|inner| self.0.change(inner, path, change));
    }
}

/// A table whose keys the user names. Its entries are added to the inherited ones.
#[derive(Debug)]
pub struct Named<F>(pub F);

impl<T: Clone, F: Form<T>> Form<BTreeMap<String, T>> for Named<F> {
    fn read(
        &self,
        value: &Value<'_>,
        inherited: Option<&BTreeMap<String, T>>,
    ) -> Result<BTreeMap<String, T>, InputError> {
        let mut all = inherited.cloned().unwrap_or_default();
        for (name, entry) in value.entries(MAX_NAMES)? {
            let read = self.0.read(&entry, all.get(&name))?;
            all.insert(name, read);
        }
        match all.len() > MAX_NAMES {
            true => Err(value.fault(&format!("has more than {MAX_NAMES} entries"))),
            false => Ok(all),
        }
    }

    fn write(&self, value: &BTreeMap<String, T>) -> Option<String> {
        let pair = |(name, entry): (&String, &T)| {
            Some(format!("{} = {}", quote(name), self.0.write(entry)?))
        };
        Some(format!("{{ {} }}", value.iter().filter_map(pair).collect::<Vec<_>>().join(", ")))
    }

    fn describe(&self, manual: &mut Manual) -> String {
        format!("by name: {}", self.0.describe(manual))
    }

    fn shape(&self) -> Shape {
        Shape::Named(Box::new(self.0.shape()))
    }

    fn change(&self, value: &mut BTreeMap<String, T>, path: &[&str], change: Change<'_>) {
        value.values_mut().for_each(|inner| self.0.change(inner, path, change));
    }
}

/// The name of an entry in the top-level table with this name, such as `"units"`.
#[derive(Debug)]
pub struct NameIn(pub &'static str);

impl NameIn {
    fn entry<'d>(&self, name: &Value<'d>) -> Result<Value<'d>, InputError> {
        let table = name.root().get(self.0);
        if let Some(entry) = table.as_ref().and_then(|table| table.get(name.text().ok()?)) {
            return Ok(entry);
        }
        let entries = table.map(|table| table.entries(MAX_NAMES)).transpose()?.unwrap_or_default();
        let (wanted, known) = (name.name()?, entries.keys().map(String::as_str));
        let unknown =
            || name.unknown(self.0.trim_end_matches('s'), &wanted, &Vec::from_iter(known));
        entries.get(&wanted).cloned().ok_or_else(unknown)
    }
}

impl Form<String> for NameIn {
    fn read(&self, value: &Value<'_>, _: Option<&String>) -> Result<String, InputError> {
        self.entry(value).and_then(|_| value.name())
    }

    fn write(&self, value: &String) -> Option<String> {
        Text.write(value)
    }

    fn describe(&self, _: &mut Manual) -> String {
        format!("a name in `{}`", self.0)
    }

    fn shape(&self) -> Shape {
        Shape::NameIn(self.0)
    }
}

/// An entry of the top-level table with this name. With `extends`, it starts as a copy of another.
#[derive(Debug)]
pub struct Extensible(pub &'static str);

impl<T: Table> Form<T> for Extensible {
    fn read(&self, value: &Value<'_>, _: Option<&T>) -> Result<T, InputError> {
        let mut ancestors = Vec::new();
        while let Some(parent) = ancestors.last().unwrap_or(value).get("extends") {
            if ancestors.len() == MAX_ANCESTORS {
                let cause =
                    format!("leads in a circle, or through more than {MAX_ANCESTORS} types");
                return Err(value.fault_in("extends", &cause));
            }
            ancestors.push(NameIn(self.0).entry(&parent)?);
        }
        let read = |table: &Value<'_>, base: Option<T>| {
            table.check_keys(&[T::KEYS, &["extends"]].concat())?;
            T::read_keys(table, base.as_ref())
        };
        let base =
            ancestors.iter().rev().try_fold(None, |base, table| read(table, base).map(Some))?;
        read(value, base)
    }

    fn write(&self, value: &T) -> Option<String> {
        Nested.write(value)
    }

    fn describe(&self, manual: &mut Manual) -> String {
        Form::<T>::describe(&Nested, manual)
    }

    fn shape(&self) -> Shape {
        Shape::Extensible(T::keys, self.0)
    }
}
