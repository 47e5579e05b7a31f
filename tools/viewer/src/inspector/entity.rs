//! The page of one entity.

use throng_battle::{Battle, Kind};
use throng_ecs::{Entity, Value};

use super::catalogue::{Catalogue, Fields};
use super::{Entry, Focus, Page, Row, link, text};

pub fn page(battle: &Battle, catalogue: &Catalogue<'_>, id: Entity) -> Option<Page> {
    let (world, state) = (catalogue.world, catalogue.state);
    let mut chunks = (catalogue.archetypes.iter())
        .flat_map(|archetype| archetype.chunks.iter().enumerate().map(move |it| (archetype, it)));
    let (archetype, number, chunk, row) = chunks.find_map(|(archetype, (number, chunk))| {
        Some((archetype, number, chunk, chunk.entities.iter().position(|&it| it == id)?))
    })?;
    let place = vec![
        link(&archetype.title, archetype.focus()),
        link(format!("Chunk {number}, row {row}"), archetype.chunk_focus(number, None, row)),
    ];
    let names = world.fragment_names(id).ok()?;
    let own: Vec<_> = names.into_iter().map(|name| (name, catalogue.fields(id, name))).collect();

    let (schemas, index) = (Vec::from_iter(state.schemas()), id.index() as usize);
    let flags = state.flags().filter_map(|(schema, mut words)| {
        let is_on = !id.is_local() && (words.nth(index / 64)? >> (index % 64)) & 1 == 1;
        is_on.then(|| vec![text(schemas[schema].name())])
    });
    let kind = world.get::<Kind>(id).map(|kind| format!(": {}", battle.name_of(*kind)));
    let page = Page::titled(format!("Entity {id:?}{}", kind.unwrap_or_default()))
        .with("", [place])
        .with("Fragments and tags", rows(&own))
        .with("Flags that are on", flags)
        .with("Shared", rows(&archetype.shared));
    Some(page.with("In its chunk", rows(&chunk.own)))
}

/// A row for each field, under the name of its fragment.
pub(super) fn rows(fragments: &[(&str, Fields)]) -> Vec<Row> {
    let mut rows = Vec::new();
    for (name, fields) in fragments {
        rows.extend(fields.is_empty().then(|| vec![text(name)]));
        for (at, (field, value)) in fields.iter().enumerate() {
            rows.push(vec![text(if at == 0 { name } else { "" }), text(field), entry(*value)]);
        }
    }
    rows
}

pub(super) fn entry(value: Value) -> Entry {
    match value {
        Value::Entity(Entity::NONE) => text("none"),
        Value::Entity(id) => link(value, Focus::Entity(id)),
        _ => text(value),
    }
}
