//! The state as names and bytes, for code that knows none of its types, such as `throng-state`.
//!
//! This is not part of the public API: Throng's other crates depend on this one's exact version.

mod capture;
mod chunk;
mod codec;
mod field;
mod image;
mod restore;
mod tables;
mod validate;
mod view;

use std::any::TypeId;
use std::sync::Arc;

pub use chunk::{ChunkView, ColumnView, Members};
pub use field::EncodedField;
pub use image::{
    Archetype, ChunkImage, Flag, Image, ImageData, MemberImage, ResourceImage, ValueList,
};
pub use restore::{ExpectedResource, expected_resource};
pub use validate::check_schema;
pub use view::{ContentId, ResourceView, State};

pub use crate::commands::Phase;
use crate::declaration::{Declaration, Role};
use crate::encode::take_buffer;
pub use crate::encode::{
    Fault, MAX_DEPTH, Node, Part, SHALLOW_DEPTH, Step, TypeTree, encode_list, within_depth,
};
pub use crate::schema::Form;
use crate::store::Values;
pub use crate::store::{Place, Version};
use crate::{Channel, Schema, Template};

/// The name and a description of the layout of each type in the program that a snapshot can hold, sorted.
pub fn layouts() -> Vec<(&'static str, String)> {
    let mut all: Vec<_> =
        Declaration::all().filter_map(|it| Some((it.name, it.layout()?))).collect();
    all.sort();
    all
}

/// The channel and the fields, with no bytes, of each saved resource in the program that has this name.
pub fn declared_resources(name: &str) -> impl Iterator<Item = (Channel, &'static [EncodedField])> {
    Declaration::named(name, Role::Resource)
        .filter_map(|it| Some((it.channel, it.codec?.blank_fields())))
}

/// The schema of each saved fragment in the program that has this name.
pub fn declared_fragments(name: &str) -> impl Iterator<Item = Schema> {
    Declaration::named(name, Role::Fragment).filter_map(Declaration::schema)
}

/// The bytes of each of the `count` values in a column's encoding, or of as many as it holds.
pub fn values<'a>(
    schema: &Schema,
    mut column: &'a [u8],
    count: usize,
) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let (has_length, size) = (schema.is_buffer() || schema.is_encoded(), schema.size());
    (0..count).map_while(move |_| {
        if has_length { take_buffer(&mut column) } else { column.split_off(..size) }
    })
}

/// Says why this program cannot decode a column of an encoded fragment. `schema` is the program's own.
pub fn why_refused(schema: &Schema, column: &[u8]) -> String {
    let fault = |tree: &Arc<TypeTree>| {
        values(schema, column, usize::MAX).find_map(|bytes| Part::new(tree, bytes).err())
    };
    let name = schema.name();
    schema.tree().and_then(fault).map_or_else(
        || format!("a value of `{name}` is nested too deep, or its type's `decode` refuses it"),
        |fault| fault.about(name),
    )
}

/// The name and bytes of each `sim` or `net` value in a template. A buffer gives its items.
#[expect(unsafe_code, reason = "reads a template's values as bytes")]
pub fn template_values(template: &Template) -> Vec<(&'static str, Vec<u8>)> {
    let read = |(type_id, prototype): (TypeId, &Values)| {
        let declaration = Declaration::find(type_id, Role::Fragment)?;
        // SAFETY: nothing can write a template's values, and the list is not shared.
        unsafe {
            let typed = prototype.clone_one(0, &Arc::new(declaration.element()?));
            Some((declaration.name, typed.column().value_bytes(0).to_vec()))
        }
    };
    template.prototypes().filter_map(read).collect()
}
