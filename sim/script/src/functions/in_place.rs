//! Functions that work on Rhai's own lists and maps, with no copy.

use rhai::{Array, Dynamic, Engine, FuncRegistration, ImmutableString, Map};

use crate::context::RhaiResult;

/// The functions below, and `type_of`, which is part of the language.
pub(crate) const SIGNATURES: &[(&str, usize)] =
    &[("len", 1), ("push", 2), ("pop", 1), ("remove", 2), ("type_of", 1)];

pub(crate) fn register(engine: &mut Engine) {
    engine.register_fn("len", |list: &mut Array| list.len() as i64);
    engine.register_fn("len", |map: &mut Map| map.len() as i64);
    engine.register_fn("len", |text: ImmutableString| text.chars().count() as i64);

    // Rhai refuses to call these on a constant.
    let changing = |name: &str| FuncRegistration::new(name).with_purity(false);
    // A clone of a constant is not constant.
    changing("push").register_into_engine(engine, |list: &mut Array, item: Dynamic| {
        list.push(item.flatten_clone());
    });
    changing("pop").register_into_engine(engine, |list: &mut Array| list.pop().unwrap_or_default());
    changing("remove").register_into_engine(engine, remove_item);
    changing("remove").register_into_engine(engine, |map: &mut Map, key: ImmutableString| {
        map.remove(key.as_str()).unwrap_or_default()
    });
}

fn remove_item(list: &mut Array, at: i64) -> RhaiResult<Dynamic> {
    if !(0..list.len() as i64).contains(&at) {
        return Err(format!("a list of {} has no item {at}", list.len()).into());
    }
    Ok(list.remove(at as usize))
}
