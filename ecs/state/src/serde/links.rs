//! Checks that both ends of each link agree, as a person who edits a save can easily miss one.
//!
//! It needs none of the game's types, since the names of a relation's two fragments follow from its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use throng_ecs::state::{self, ImageData, Node, Part, Place, Step};
use throng_ecs::{Entity, Schema};

use super::Owner;

/// The data must be valid in all other ways.
pub fn check(data: &ImageData) -> Result<(), String> {
    let name_inside =
        |name: &str, outer: &str| Some(name.strip_prefix(outer)?.strip_suffix('>')?.to_owned());
    let relations = data.schemas.iter().filter_map(|it| {
        name_inside(it.name(), "Targets<").or_else(|| name_inside(it.name(), "Sources<"))
    });
    let ends = BTreeSet::from_iter(relations)
        .into_iter()
        .map(|name| [format!("Targets<{name}>"), format!("Sources<{name}>")]);
    for [targets, sources] in ends.chain([["ecs::Parent", "ecs::Children"].map(str::to_owned)]) {
        // The targets of a relation whose data is opaque cannot be read.
        let is_opaque = |it: &Arc<Schema>| {
            it.name() == targets && it.tree().is_some_and(|tree| tree.nodes() == [Node::Opaque])
        };
        if data.schemas.iter().any(is_opaque) {
            continue;
        }
        let made = BTreeSet::from_iter(listed(data, &targets));
        let mut found = BTreeSet::new();
        for (target, source) in listed(data, &sources) {
            let owner = Owner { entity: Some(target), name: &sources, field: None };
            if !made.contains(&(source, target)) {
                return Err(owner
                    .says("", &format!("lists {source:?}, which has no `{targets}` link to it")));
            } else if !found.insert((source, target)) {
                return Err(owner.says("", &format!("lists {source:?} twice")));
            }
        }
        if let Some((source, target)) = made.difference(&found).next() {
            let owner = Owner { entity: Some(*source), name: &targets, field: None };
            return Err(owner
                .says("", &format!("links to {target:?}, which does not list it in `{sources}`")));
        }
    }
    Ok(())
}

/// Each entity that has the named fragment, with each id in its value.
fn listed(data: &ImageData, name: &str) -> Vec<(Entity, Entity)> {
    let mut pairs = Vec::new();
    for archetype in &data.archetypes {
        let is_wanted = |it: &state::MemberImage| {
            it.place == Place::Row && data.schemas[it.schema].name() == name
        };
        let Some(column) = archetype.members.iter().position(is_wanted) else { continue };
        let schema = &data.schemas[archetype.members[column].schema];
        for chunk in &archetype.chunks {
            let values = state::values(schema, &chunk.columns[column], chunk.entities.len());
            for (&owner, value) in chunk.entities.iter().zip(values) {
                pairs.extend(ids_in(schema, value).into_iter().map(|other| (owner, other)));
            }
        }
    }
    pairs
}

/// The keys of a map by entity, or else the items of a list of ids.
fn ids_in(schema: &Schema, value: &[u8]) -> Vec<Entity> {
    let id = |bytes: &[u8]| bytemuck::try_pod_read_unaligned(bytes).ok();
    let Some(tree) = schema.tree() else {
        return value.chunks(size_of::<Entity>()).filter_map(id).collect();
    };
    let members = Part::new(tree, value).into_iter().flat_map(Part::members);
    members
        .filter_map(|(step, _)| if let Step::Key(key) = step { id(key.bytes()) } else { None })
        .collect()
}
