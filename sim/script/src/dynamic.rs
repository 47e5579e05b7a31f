//! Rhai's own values: their sizes, and conversion to and from a [`Value`].

use rhai::Dynamic;
use throng_ecs::Entity;

use crate::Value;
use crate::meter::{ENTRY_BYTES, MAP_BYTES, MAX_NESTING, VALUE_BYTES};

/// The size that the meter charges, as in [`Value::size`]. Rhai copies and drops values by recursion, so this also
/// refuses a value that is nested too deep.
pub(crate) fn size(value: &Dynamic) -> Result<u64, String> {
    size_within(value, MAX_NESTING).ok_or_else(too_deep)
}

fn size_within(value: &Dynamic, depth: u32) -> Option<u64> {
    let inner = |value: &Dynamic| size_within(value, depth.checked_sub(1)?);
    let contents = if value.is_array() {
        value.as_array_ref().ok()?.iter().map(inner).sum::<Option<u64>>()?
    } else if value.is_map() {
        let map = value.as_map_ref().ok()?;
        let entries = map.iter().map(|(key, it)| Some(ENTRY_BYTES + key.len() as u64 + inner(it)?));
        MAP_BYTES + entries.sum::<Option<u64>>()?
    } else if value.is_string() {
        value.as_immutable_string_ref().ok()?.len() as u64
    } else {
        0
    };
    Some(VALUE_BYTES + contents)
}

/// NaN is refused here, as its bits differ between machines.
pub(crate) fn to_value(value: &Dynamic) -> Result<Value, String> {
    to_value_within(value, Some(MAX_NESTING))
}

fn to_value_within(value: &Dynamic, depth: Option<u32>) -> Result<Value, String> {
    let depth = depth.ok_or_else(too_deep)?;
    let inner = |value: &Dynamic| to_value_within(value, depth.checked_sub(1));
    Ok(if value.is_unit() {
        Value::Nothing
    } else if let Ok(whole) = value.as_int() {
        Value::Whole(whole)
    } else if let Ok(number) = value.as_float() {
        Value::Number(finite(number)?)
    } else if let Ok(text) = value.as_immutable_string_ref() {
        Value::Text(text.as_str().to_owned())
    } else if let Some(entity) = value.read_lock::<Entity>() {
        Value::Entity(*entity)
    } else if let Ok(switch) = value.as_bool() {
        Value::Switch(switch)
    } else if let Ok(symbol) = value.as_char() {
        Value::Text(symbol.to_string())
    } else if let Ok(items) = value.as_array_ref() {
        Value::List(items.iter().map(inner).collect::<Result<_, _>>()?)
    } else if let Ok(map) = value.as_map_ref() {
        let entries = map.iter().map(|(key, it)| Ok((key.as_str().to_owned(), inner(it)?)));
        Value::Map(entries.collect::<Result<_, String>>()?)
    } else {
        return Err("`state` is not a value: name one of its entries".to_owned());
    })
}

pub(crate) fn from_value(value: &Value) -> Dynamic {
    match value {
        Value::Nothing => Dynamic::UNIT,
        Value::Switch(switch) => Dynamic::from_bool(*switch),
        Value::Whole(whole) => Dynamic::from_int(*whole),
        Value::Number(number) => Dynamic::from_float(*number),
        Value::Text(text) => text.as_str().into(),
        Value::Entity(entity) => Dynamic::from(*entity),
        Value::List(items) => Dynamic::from_array(items.iter().map(from_value).collect()),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, it)| (key.as_str().into(), from_value(it)));
            Dynamic::from_map(entries.collect())
        }
    }
}

pub(crate) fn finite(number: f64) -> Result<f64, String> {
    if number.is_finite() { Ok(number) } else { Err(format!("{number} is not a finite number")) }
}

fn too_deep() -> String {
    format!("lists and maps are nested more than {MAX_NESTING} deep")
}
