//! Reads a script's map as a table of the scenario, so that it has the same keys, limits and messages.

use std::collections::BTreeMap;
use std::path::Path;

use throng_script::{Call, Value};

use throng_schema::text::quote;
use throng_schema::{Document, Form, Nested, Table};

use crate::rules::Rules;

/// Reading this many bytes of TOML takes about as long as a step.
const BYTES_IN_STEP: u64 = 2;

pub(super) type Entries = BTreeMap<String, Value>;

/// An argument that must be a map, with none of the keys that are for the scenario alone.
pub(super) fn entries(call: &Call<'_>, at: usize, banned: &[&str]) -> Result<Entries, String> {
    let Value::Map(entries) = call.value(at) else { return Err(call.expected(at, "a map")) };
    match banned.iter().find(|&&key| entries.contains_key(key)) {
        Some(key) => Err(format!("`{key}` has no meaning in a script, which acts at once")),
        None => Ok(entries.clone()),
    }
}

/// `name` starts each key in a message. A key that is `()` counts as left out.
pub(super) fn read<T: Table>(
    name: &str,
    entries: &Entries,
    rules: &Rules,
    call: &Call<'_>,
) -> Result<T, String> {
    let text = format!("{name} = {}\n{}", write_table(entries)?, known_names(entries, rules));
    call.spend(text.len() as u64 / BYTES_IN_STEP)?;
    let read = Document::parse(&text, Path::new("")).and_then(|document| {
        Nested.read(&document.root().get(name).expect("it was written above"), None)
    });
    read.map_err(|error| error.cause().to_owned())
}

/// As much of the scenario as the reader needs to check the names in these entries.
fn known_names(entries: &Entries, rules: &Rules) -> String {
    let mut text = String::new();
    if entries.contains_key("unit") || entries.contains_key("only") {
        for (unit, spec) in &rules.units {
            let tags = Vec::from_iter(spec.tags.iter().map(|tag| quote(tag)));
            text += &format!("units.{}.tags = [{}]\n", quote(unit), tags.join(", "));
        }
    }
    if entries.contains_key("ability") {
        for (unit, spec) in &rules.units {
            for ability in spec.abilities.keys() {
                text += &format!("units.{}.abilities.{} = {{}}\n", quote(unit), quote(ability));
            }
        }
    }
    if entries.contains_key("effect") {
        for effect in rules.effects.keys() {
            text += &format!("effects.{} = {{}}\n", quote(effect));
        }
    }
    text
}

fn write_table(entries: &Entries) -> Result<String, String> {
    let given = entries.iter().filter(|(_, value)| **value != Value::Nothing);
    let pairs = given.map(|(key, value)| Ok(format!("{} = {}", quote(key), write(value)?)));
    Ok(format!("{{ {} }}", pairs.collect::<Result<Vec<_>, String>>()?.join(", ")))
}

fn write(value: &Value) -> Result<String, String> {
    Ok(match value {
        Value::Switch(_) | Value::Whole(_) => value.to_string(),
        Value::Number(number) => format!("{number:?}"),
        Value::Text(text) => quote(text),
        Value::List(items) => {
            format!("[{}]", items.iter().map(write).collect::<Result<Vec<_>, _>>()?.join(", "))
        }
        Value::Map(entries) => write_table(entries)?,
        other => return Err(format!("a number, text, a list or a map is needed, not {other}")),
    })
}
