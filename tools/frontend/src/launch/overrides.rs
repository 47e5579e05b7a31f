//! `--set KEY=VALUE`: changes a scenario's text before it is read.
//!
//! So a value has the same limits as in a file, and is inherited by the types that extend its type.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use throng_battle::Scenario;
use toml_edit::{DocumentMut, Item, Key, Value};

use crate::Failure;
use crate::toml_items::{entries, keys_in};

/// A limit on the parts of a dotted key. No real key comes near it.
const MAX_PARTS: usize = 64;

/// A key of a scenario, and its new value.
#[derive(Clone, Debug)]
pub struct Override {
    /// The key as it was typed.
    key: String,
    path: Vec<String>,
    value: Value,
}

impl Override {
    /// Reads `KEY=VALUE`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (key, path, rest) = split(text)?;
        Ok(Self { key, path, value: value(rest)? })
    }

    /// Reads `KEY=A,B,C`.
    pub fn parse_each(text: &str) -> Result<Vec<Self>, String> {
        let (key, path, rest) = split(text)?;
        let values = match format!("[{rest}]").parse() {
            Ok(Value::Array(list)) if !list.is_empty() => list.into_iter().collect(),
            _ => rest.split(',').map(value).collect::<Result<Vec<_>, _>>()?,
        };
        let each = |value: Value| Self {
            key: key.clone(),
            path: path.clone(),
            value: value.decorated("", ""),
        };
        Ok(values.into_iter().map(each).collect())
    }

    /// The key as it was typed.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The value as one line of TOML. A string of one line has no quotes.
    pub fn value(&self) -> String {
        let line = self.value.as_str().filter(|text| !text.contains(['\n', '\r']));
        line.map_or_else(|| self.value.to_string(), str::to_owned)
    }

    /// Whether the key is `seed`.
    pub fn is_seed(&self) -> bool {
        self.path == ["seed"]
    }

    fn apply(&self, root: &mut Item) -> Result<(), String> {
        self.check_names(root)?;
        let mut item = root;
        for (depth, part) in self.path.iter().enumerate() {
            // A list of `[[tables]]` cannot hold a value.
            if depth + 1 == self.path.len() && item.is_array_of_tables() {
                item.make_value();
            }
            let place = self.path[..depth].join(".");
            item = child(item, part).map_err(|cause| format!("`{place}` {cause}"))?;
        }
        *item = Item::Value(self.value.clone());
        Ok(())
    }

    /// Refuses an unknown type name. A typo would add a type that nothing uses, and so would change nothing.
    fn check_names(&self, root: &Item) -> Result<(), String> {
        let check = |table: &str, name: &str, known: BTreeSet<&str>| {
            let to_failure = || format!("`{name}` is not among the {table}: {known:?}");
            known.contains(name).then_some(()).ok_or_else(to_failure)
        };
        let path = Vec::from_iter(self.path.iter().map(String::as_str));
        if let [
            table @ ("units" | "projectiles" | "items" | "structures" | "fragments" | "flags"),
            name,
            _,
            ..,
        ] = path[..]
        {
            check(table, name, keys_in(root.get(table)).collect())?;
        }
        if let ["units", _, "fragments", name, _] = path[..] {
            let given = entries(root.get("units")).flat_map(|it| keys_in(it.1.get("fragments")));
            check("fragments", name, given.chain(keys_in(root.get("fragments"))).collect())?;
        }
        Ok(())
    }
}

impl fmt::Display for Override {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}={}", self.key, self.value)
    }
}

/// The built-in scenario or the file at `path`, with these changes made in order.
pub fn load(path: &Path, overrides: &[Override]) -> Result<Scenario, Failure> {
    let text = Scenario::source(path)?;
    // Report the file's own errors first, as their line numbers match the user's file.
    let written = Scenario::parse(&text, path)?;
    if overrides.is_empty() {
        return Ok(written);
    }
    let to_failure = |blamed: &[Override], cause: &str| {
        let flags = Vec::from_iter(blamed.iter().map(|it| format!("`{it}`"))).join(", ");
        Failure::Unsuitable(path.into(), format!("with {flags}: {cause}"))
    };
    let document = text.trim_start_matches('\u{feff}').parse::<DocumentMut>();
    let mut document = document.map_err(|error| to_failure(overrides, error.message()))?;
    for one in overrides {
        let applied = one.apply(document.as_item_mut());
        applied.map_err(|cause| to_failure(std::slice::from_ref(one), &cause))?;
    }
    // Later errors have line numbers of the changed text, so they must not carry the file's name.
    let mut name = path.as_os_str().to_owned();
    name.push(" as changed");
    Scenario::parse(&document.to_string(), name)
        .map_err(|error| to_failure(overrides, error.cause()))
}

/// An item of a list, or a value of a table. A missing key is added.
fn child<'i>(item: &'i mut Item, part: &str) -> Result<&'i mut Item, String> {
    let tables = item.as_array_of_tables().map(|list| list.len());
    match tables.or(item.as_array().map(|list| list.len())) {
        Some(length) => (part.parse::<usize>().ok())
            .and_then(|index| item.get_mut(index))
            .ok_or(format!("is a list of {length}, counted from 0, and has no item `{part}`")),
        None => item.get_mut(part).ok_or("is not a table in the scenario; set it whole".into()),
    }
}

/// Splits `KEY=REST` into the key, the key's parts, and the rest.
fn split(text: &str) -> Result<(String, Vec<String>, &str), String> {
    if text.contains(['\n', '\r']) {
        return Err("it must be on one line".into());
    }
    // A name in quotes may have an `=` of its own.
    let found = text.match_indices('=').find_map(|(at, _)| {
        let parts = Key::parse(text[..at].trim()).ok().filter(|it| it.len() <= MAX_PARTS)?;
        let path = parts.iter().map(|part| part.get().to_owned()).collect();
        Some((text[..at].trim().to_owned(), path, &text[at + 1..]))
    });
    found.ok_or_else(|| {
        "write it like units.knight.health=300, armies.0.count=50 or 'units.\"old guard\".speed=2'"
            .into()
    })
}

/// A TOML value, or else a bare word as text.
fn value(text: &str) -> Result<Value, String> {
    let text = text.trim();
    match text.parse::<Value>() {
        Ok(value) => Ok(value),
        Err(_) if text.is_empty() => Err("a value is missing".into()),
        Err(error) if text.starts_with(['[', '{', '"', '\'']) => {
            Err(format!("`{text}` is not valid TOML: {}", error.message()))
        }
        Err(_) => Ok(text.into()),
    }
}
