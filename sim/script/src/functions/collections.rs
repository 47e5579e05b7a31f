//! Functions that read text, lists and maps.

use std::cmp::Ordering;

use crate::{Call, Library, Value};

pub(super) fn add(library: &mut Library) {
    // Rhai calls these three only for types that have no built-in operator.
    library.pure("==", 2, |call| Ok((call.value(0) == call.value(1)).into()));
    library.pure("!=", 2, |call| Ok((call.value(0) != call.value(1)).into()));
    library.pure("+", 2, |call| match (call.value(0), call.value(1)) {
        (Value::List(a), Value::List(b)) => Ok(Value::List([&a[..], b].concat())),
        (a @ Value::Text(_), b) | (a, b @ Value::Text(_)) => Ok(format!("{a}{b}").into()),
        (a, b) => Err(format!("cannot add {a} and {b}")),
    });
    library.pure("to_string", 1, |call| Ok(call.value(0).to_string().into()));
    library.pure("contains", 2, |call| match call.value(0) {
        Value::List(items) => Ok(items.contains(call.value(1)).into()),
        Value::Map(entries) => Ok(entries.contains_key(call.text(1)?).into()),
        Value::Text(text) => Ok(text.contains(call.text(1)?).into()),
        _ => Err(call.expected(0, "a list, a map or text")),
    });
    library.pure("keys", 1, |call| match call.value(0) {
        Value::Map(entries) => Ok(entries.keys().map(String::as_str).collect()),
        _ => Err(call.expected(0, "a map")),
    });
    library.pure("sorted", 1, |call| sorted(call, None));
    library.pure("sorted", 2, |call| sorted(call, Some(call.text(1)?)));
}

/// The sort is stable and its order is total, so only one result is possible.
fn sorted(call: &Call<'_>, key: Option<&str>) -> Result<Value, String> {
    let Value::List(items) = call.value(0) else { return Err(call.expected(0, "a list")) };
    call.spend(items.len() as u64)?;
    let mut ranked = Vec::new();
    for item in items {
        let rank = match (item, key) {
            (_, None) => Some(item),
            (Value::Map(entries), Some(key)) => entries.get(key),
            _ => None,
        };
        let rank = rank.filter(|it| matches!(it, Value::Text(_)) || it.number().is_some());
        ranked.push((rank.ok_or_else(|| format!("`sorted` cannot rank {}", item.quoted()))?, item));
    }
    ranked.sort_by(|a, b| compare(a.0, b.0));
    Ok(ranked.into_iter().map(|(_, item)| item.clone()).collect())
}

/// Text comes before numbers.
fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        _ => a.number().partial_cmp(&b.number()).unwrap_or(Ordering::Equal),
    }
}
