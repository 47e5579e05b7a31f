//! Iterates over TOML tables and lists, whether inline or not. A value of any other type counts as empty.

use toml_edit::Item;

/// The keys and values of a table.
pub fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

/// The keys of a table.
pub fn keys_in(table: Option<&Item>) -> impl Iterator<Item = &str> {
    entries(table).map(|(key, _)| key)
}

/// The items of a list.
pub fn items(list: Option<&Item>) -> impl Iterator<Item = &Item> {
    (0_usize..).map_while(move |at| list?.get(at))
}
