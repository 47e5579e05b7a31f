//! The pages of archetypes and chunks.

use throng_ecs::Value;
use throng_frontend::count;

use super::catalogue::{Archetype, Catalogue};
use super::entity::{entry, rows};
use super::{Page, Row, link, text};

/// The rows of a chunk on one page.
const PAGE: usize = 32;

pub fn archetypes(catalogue: &Catalogue<'_>) -> Page {
    let all = &catalogue.archetypes;
    let row = |archetype: &Archetype<'_>| {
        // Most archetypes have much in common, so describe each by its rarest members.
        let mut names = archetype.columns.clone();
        names.sort_by_key(|name| all.iter().filter(|it| it.columns.contains(name)).count());
        let shared = archetype.shared.iter().map(|(name, fields)| match fields.first() {
            Some((_, value)) => format!("{} {value}", short(name)),
            None => short(name).to_owned(),
        });
        let words: Vec<_> = shared.chain(names.iter().map(|it| short(it).into())).take(3).collect();
        let title = link(&archetype.title, archetype.focus());
        vec![title, text(count(archetype.entities())), text(words.join(", "))]
    };
    let entities = count(all.iter().map(Archetype::entities).sum::<usize>());
    Page::titled(format!("{entities} entities"))
        .with("Archetypes, in iteration order", all.iter().map(row))
}

pub fn archetype(catalogue: &Catalogue<'_>, key: &str) -> Option<Page> {
    let archetype = catalogue.archetypes.iter().find(|it| it.key == key)?;
    let chunks = archetype.chunks.iter().enumerate().map(|(number, chunk)| {
        let title = link(format!("Chunk {number}"), archetype.chunk_focus(number, None, 0));
        vec![title, text(fill(catalogue, chunk.entities.len()))]
    });
    let columns =
        archetype.columns.iter().map(|&name| vec![text(name), text(size(catalogue, name))]);
    let page =
        Page::titled(format!("{}: {} entities", archetype.title, count(archetype.entities())));
    let page = page.with("Chunks", chunks).with("Shared", rows(&archetype.shared));
    Some(page.with("Columns", columns))
}

pub fn chunk(
    catalogue: &Catalogue<'_>,
    key: &str,
    number: usize,
    column: Option<&str>,
    first: usize,
) -> Option<Page> {
    let archetype = catalogue.archetypes.iter().find(|it| it.key == key)?;
    let chunk = archetype.chunks.get(number)?;
    let (entities, focus) =
        (&chunk.entities, |column, first| archetype.chunk_focus(number, column, first));
    let last = entities.len().saturating_sub(1);
    let first = first.min(last) / PAGE * PAGE;
    let turn = |by: isize| match first.checked_add_signed(by).filter(|&row| row <= last) {
        Some(row) => link(format!("{by:+}"), focus(column, row)),
        None => text(format!("{by:+}")),
    };
    let turns = [-16, -1, 1, 16].map(|pages| turn(pages * PAGE as isize));
    let listed = entities.iter().enumerate().skip(first).take(PAGE).map(|(row, &id)| -> Row {
        let values = column.into_iter().flat_map(|name| catalogue.fields(id, name));
        let start = [text(row), entry(Value::Entity(id))];
        start.into_iter().chain(values.map(|(_, value)| entry(value))).collect()
    });
    let fields = column.map(|name| catalogue.fields(entities[first], name)).unwrap_or_default();
    let heads = ["row", "entity"].into_iter().chain(fields.iter().map(|(name, _)| &**name));
    let columns = archetype.columns.chunks(3).map(|names| {
        names.iter().map(|&name| link(short(name), focus(Some(name), first))).collect()
    });
    let page = Page::titled(format!("Chunk {number}: {}", fill(catalogue, entities.len())))
        .with("", [vec![link(&archetype.title, archetype.focus())]])
        .with("Chunk fragments", rows(&chunk.own))
        .with("Columns", columns)
        .with("Go by so many rows", (last >= PAGE).then(|| turns.into()));
    Some(page.with(column.unwrap_or("Rows"), [heads.map(text).collect()].into_iter().chain(listed)))
}

fn fill(catalogue: &Catalogue<'_>, rows: usize) -> String {
    format!("{} of {} rows", count(rows), count(catalogue.state.chunk_rows()))
}

fn size(catalogue: &Catalogue<'_>, fragment: &str) -> String {
    match catalogue.world.schema(fragment) {
        Some(schema) if schema.is_buffer() => format!("a buffer, {} B an item", schema.size()),
        Some(schema) if schema.is_tag() => "a tag".to_owned(),
        Some(schema) if schema.is_encoded() => "of any length".to_owned(),
        Some(schema) => format!("{} B", schema.size()),
        None => "local".to_owned(),
    }
}

/// A name with no path before it.
fn short(name: &str) -> &str {
    name.rsplit("::").next().filter(|_| !name.contains('<')).unwrap_or(name)
}
