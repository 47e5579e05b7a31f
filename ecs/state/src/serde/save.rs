//! Turns a snapshot into a [`Document`].

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::ser::Error;
use serde::{Serialize, Serializer};
use throng_ecs::state::{
    self, EncodedField, ImageData, Node, Part, Place, ResourceImage, TypeTree,
};
use throng_ecs::{Entity, StateError};

use super::Owner;
use super::description::{FragmentType, ResourceType, Types};
use super::document::{Chunk, Document, Map, Order, Places, VERSION};
use super::write::Written;
use crate::typed::Typed;

pub fn serialize<S: Serializer>(data: &ImageData, serializer: S) -> Result<S::Ok, S::Error> {
    let types: Vec<_> = data.schemas.iter().map(Typed::new).collect();
    let name = |schema: usize| data.schemas[schema].name();
    let values = |schema: usize, column, count| {
        let typed = &types[schema];
        state::values(&typed.schema, column, count)
            .map(move |bytes| Saved::Fragment(typed, bytes, None))
    };

    let mut entities: BTreeMap<Entity, Map<&str, Saved<'_>>> =
        data.chunks().flat_map(|chunk| &chunk.entities).map(|&id| (id, Map::default())).collect();
    let mut add_column = |schema: usize, column, owners: &[Entity]| {
        for (&id, bytes) in
            owners.iter().zip(state::values(&data.schemas[schema], column, owners.len()))
        {
            let value = Saved::Fragment(&types[schema], bytes, Some(id));
            entities.entry(id).or_default().0.push((name(schema), value));
        }
    };
    let mut chunks = Vec::new();
    for archetype in &data.archetypes {
        for chunk in &archetype.chunks {
            let mut own = Map::default();
            for (member, column) in archetype.members.iter().zip(&chunk.columns) {
                match member.place {
                    Place::Row => add_column(member.schema, column, &chunk.entities),
                    _ => own.0.extend(
                        values(member.schema, column, 1).map(|it| (name(member.schema), it)),
                    ),
                }
            }
            let pools = archetype.members.iter().map(|it| (it.place, name(it.schema), it.value));
            chunks.push(Chunk {
                entities: chunk.entities.clone(),
                pools: Places::new(pools),
                values: own,
            });
        }
    }
    data.sides.iter().for_each(|(owners, list)| add_column(list.schema, &list.bytes, owners));

    let flags = data.flags.iter().map(|flag| {
        let on = entities.keys().copied().filter(|id| flag.is_on(id.index() as usize));
        (name(flag.schema), on.collect())
    });
    let pools = data.pools.iter().map(|(place, list)| {
        (*place, name(list.schema), values(list.schema, &list.bytes, list.count).collect())
    });
    let resources = data.resources.iter().map(|it| Ok((it, described_fields(it)?)));
    let resources: Vec<_> = resources.collect::<Result<_, StateError>>().map_err(Error::custom)?;
    let resource_values =
        resources.iter().map(|(it, fields)| (&*it.name, Saved::Resource(&it.name, fields)));
    let resource_types = resources
        .iter()
        .map(|(it, fields)| (it.name.clone(), ResourceType::of(it.channel, fields)));
    let schemas = data.schemas.iter().chain(&data.unused);
    let fragment_types = schemas.map(|it| (it.name().to_owned(), FragmentType::of(it)));
    let document = Document {
        throng_snapshot: VERSION,
        flags: flags.collect(),
        entities: entities.into_iter().collect(),
        resources: resource_values.collect(),
        pools: Places::new(pools),
        order: Order {
            chunk_rows: data.chunk_rows,
            indices: data.indices,
            free_ids: data.free.clone(),
            chunks,
            net: data
                .sides
                .iter()
                .map(|(owners, list)| (name(list.schema), owners.clone()))
                .collect(),
        },
        types: Types { fragments: fragment_types.collect(), resources: resource_types.collect() },
    };
    document.serialize(serializer)
}

/// A resource's fields. One from a version 1 file has no tree, and takes this program's if its bytes fit that.
fn described_fields(resource: &ResourceImage) -> Result<Vec<EncodedField>, StateError> {
    let mut fields = resource.try_fields()?.into_owned();
    for field in fields.iter_mut().filter(|field| field.tree.is_none()) {
        let own = state::declared_resources(&resource.name).flat_map(|(_, fields)| fields);
        let mut trees = own.filter(|own| field.fits(own)).filter_map(|own| own.tree.as_ref());
        field.tree = trees.find(|tree| Part::new(tree, &field.bytes).is_ok()).cloned();
    }
    Ok(fields)
}

/// The type by which a resource's field is written and read.
pub fn tree_of(field: &EncodedField) -> Arc<TypeTree> {
    static OPAQUE: LazyLock<Arc<TypeTree>> =
        LazyLock::new(|| Arc::new(TypeTree::new(vec![Node::Opaque], 0).expect("it names no node")));
    field.description().unwrap_or_else(|| Arc::clone(&OPAQUE))
}

/// A value that is checked as it is written.
enum Saved<'a> {
    /// The entity is the value's owner, if it has one.
    Fragment(&'a Typed, &'a [u8], Option<Entity>),
    Resource(&'a str, &'a [EncodedField]),
    /// A field of the named resource.
    Field(&'a str, &'a EncodedField),
}

impl Serialize for Saved<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Fragment(typed, bytes, id) => {
                let owner = Owner { entity: id, name: typed.schema.name(), field: None };
                write(&typed.tree, &typed.encoding(bytes), owner, serializer)
            }
            Self::Resource(name, fields) if is_lone(fields) => {
                Self::Field(name, &fields[0]).serialize(serializer)
            }
            Self::Resource(name, fields) => serializer
                .collect_map(fields.iter().map(|field| (&field.name, Self::Field(name, field)))),
            Self::Field(name, field) => {
                let owner = Owner { entity: None, name, field: Some(&field.name) };
                write(&tree_of(field), &field.bytes, owner, serializer)
            }
        }
    }
}

fn write<S: Serializer>(
    tree: &TypeTree,
    bytes: &[u8],
    owner: Owner<'_>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let part =
        Part::new(tree, bytes).map_err(|it| Error::custom(owner.says(&it.path, it.cause)))?;
    // A resource's own fields are in an object.
    Written { part, depth: usize::from(owner.field.is_some()), owner }.serialize(serializer)
}

/// Whether a resource has one field with no name of its own. It is then written as that field is.
pub fn is_lone(fields: &[EncodedField]) -> bool {
    matches!(fields, [only] if only.name == "0" || only.name == "value")
}
