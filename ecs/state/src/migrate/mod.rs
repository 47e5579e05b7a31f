//! Rewrites a snapshot's values in the layout that the program has now.

mod convert;
mod resources;

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use throng_ecs::state::{self, Form, ImageData, Part, Place};
use throng_ecs::{Schema, Template, World};

use crate::typed::Typed;
use convert::Converter;

/// One thing that [`Snapshot::migrate`](crate::Snapshot::migrate) did. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Migration(String);

impl Migration {
    /// A migration that a game has made with its own code, described in a sentence.
    pub fn new(what: &str) -> Self {
        Self(what.to_owned())
    }
}

impl fmt::Display for Migration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The stable name and bytes of each value of one template.
type Defaults = Vec<(&'static str, Vec<u8>)>;

#[derive(Default)]
struct Log(BTreeSet<Migration>);

impl Log {
    fn add(&mut self, owner: &str, field: &str, what: &str) {
        let [owner, field] = [owner, field].map(str::escape_debug);
        self.0.insert(Migration(format!("`{owner}.{field}` {what}")));
    }
}

const KEPT: &str = "is described differently now; every value was kept";
const DROPPED: &str = "no longer exists, and its saved values were dropped";

/// Returns what was changed. The list is empty only if the data is unchanged.
pub fn run(
    data: &mut ImageData,
    world: &World,
    templates: &[Template],
) -> Result<Vec<Migration>, String> {
    let templates: Vec<_> = templates.iter().map(state::template_values).collect();
    let mut log = Log::default();
    for position in 0..data.schemas.len() {
        let old = Arc::clone(&data.schemas[position]);
        if let Some(new) = world.schema(old.name()).filter(|new| *new != old) {
            if old.is_encoded() || new.is_encoded() {
                convert_fragment(data, position, &new, &templates, &mut log)?;
            } else {
                Change::new(&old, &new, &mut log)?.apply(data, position, &templates, &mut log)?;
            }
            data.schemas[position] = new;
        }
    }
    resources::run(data, world, &mut log)?;
    Ok(log.0.into_iter().collect())
}

/// Calls `rewrite` with each column of a fragment, the count of its values, and the fragments of its entities.
fn each_column(
    data: &mut ImageData,
    position: usize,
    mut rewrite: impl FnMut(&mut Vec<u8>, usize, &[&str]) -> Result<(), String>,
) -> Result<(), String> {
    for archetype in &mut data.archetypes {
        let names: Vec<_> =
            archetype.members.iter().map(|it| data.schemas[it.schema].name()).collect();
        let members = archetype.members.iter().enumerate();
        for (column, member) in
            members.filter(|(_, it)| it.schema == position && it.place <= Place::Chunk)
        {
            for chunk in &mut archetype.chunks {
                let count = if member.place == Place::Row { chunk.entities.len() } else { 1 };
                rewrite(&mut chunk.columns[column], count, &names)?;
            }
        }
    }
    let pools = data.pools.iter_mut().map(|it| &mut it.1);
    let lists = pools.chain(data.sides.iter_mut().map(|it| &mut it.1));
    lists
        .filter(|list| list.schema == position)
        .try_for_each(|list| rewrite(&mut list.bytes, list.count, &[]))
}

/// A fragment's value, of at least `size` bytes, in the template that is most like an entity with these fragments.
fn nearest<'t>(
    templates: &'t [Defaults],
    fragment: &str,
    size: usize,
    names: &[&str],
) -> Option<&'t [u8]> {
    let value = |template: &'t Defaults| {
        let (_, bytes) = template.iter().find(|it| it.0 == fragment && it.1.len() >= size)?;
        let shared = template.iter().filter(|(name, _)| names.contains(name)).count();
        Some(((std::cmp::Reverse(shared), template.len() - shared), &bytes[..]))
    };
    templates.iter().filter_map(value).min_by_key(|(distance, _)| *distance).map(|(_, bytes)| bytes)
}

/// Migrates a fragment that was encoded, or is now.
fn convert_fragment(
    data: &mut ImageData,
    position: usize,
    new: &Arc<Schema>,
    templates: &[Defaults],
    log: &mut Log,
) -> Result<(), String> {
    let [old, new] = [&data.schemas[position], new].map(Typed::new);
    let (owner, tree, before) = (new.schema.name(), &*new.tree, log.0.len());
    if old.schema.channel() != new.schema.channel() {
        return Err(format!("`{owner}` has changed its channel"));
    }
    each_column(data, position, |column, count, names| {
        let fallback = nearest(templates, owner, 0, names).map(|bytes| new.encoding(bytes));
        let fallback = fallback.as_ref().and_then(|bytes| Part::new(tree, bytes).ok());
        let source = "its template's default";
        let mut converter = Converter { owner, path: Vec::new(), tree, source, log };
        let (mut output, mut converted) = (Vec::new(), Vec::new());
        for value in state::values(&old.schema, column, count) {
            let encoding = old.encoding(value);
            let value = Part::new(&old.tree, &encoding).map_err(|fault| fault.about(owner))?;
            converted.clear();
            converter.convert(value, tree.root(), fallback, &mut converted)?;
            new.append(&converted, &mut output);
        }
        *column = output;
        Ok(())
    })?;
    if log.0.len() == before {
        log.add(owner, "*", KEPT);
    }
    Ok(())
}

/// The conversion from one layout of plain data to another.
struct Change<'a> {
    old: &'a Schema,
    new: &'a Schema,
    /// The bytes of each field that both have, in the old and in the new.
    kept: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Change<'a> {
    fn new(old: &'a Schema, new: &'a Schema, log: &mut Log) -> Result<Self, String> {
        let name = new.name();
        if (old.channel(), old.is_buffer()) != (new.channel(), new.is_buffer()) {
            return Err(format!("`{name}` has changed its channel, or whether it is a buffer"));
        }
        let mut kept = Vec::new();
        for was in old.fields() {
            match new.field(was.name()) {
                None => log.add(name, was.name(), DROPPED),
                Some(now) if now.scalar() == was.scalar() => kept.push((was.bytes(), now.bytes())),
                Some(now) => {
                    let field = now.name();
                    let [was, is] = [was, now].map(|it| it.scalar().name());
                    return Err(format!("`{name}.{field}` was saved as {was}, and is now {is}"));
                }
            }
        }
        if kept.len() == old.fields().len() && kept.len() == new.fields().len() {
            log.add(name, "*", KEPT);
        }
        Ok(Self { old, new, kept })
    }

    fn apply(
        &self,
        data: &mut ImageData,
        position: usize,
        templates: &[Defaults],
        log: &mut Log,
    ) -> Result<(), String> {
        each_column(data, position, |column, count, names| {
            self.rewrite(column, count, &self.default(templates, names, log));
            Ok(())
        })
    }

    /// The bytes of one new value or item, for an entity that has these fragments.
    fn default(&self, templates: &[Defaults], names: &[&str], log: &mut Log) -> Vec<u8> {
        let size = self.new.size();
        let (bytes, source) =
            match (nearest(templates, self.new.name(), size, names), self.new.form()) {
                (Some(bytes), _) => (bytes[..size].to_vec(), "its template's default"),
                (None, Form::Defined(first)) => (first.clone(), "its definition's default"),
                (None, _) => (vec![0; self.new.size()], "zero, as no template has it"),
            };
        for added in self.new.fields().iter().filter(|field| self.old.field(field.name()).is_none())
        {
            let what = format!("is new since the save, and took {source}: {}", added.read(&bytes));
            log.add(self.new.name(), added.name(), &what);
        }
        bytes
    }

    fn rewrite(&self, column: &mut Vec<u8>, count: usize, default: &[u8]) {
        let append = |output: &mut Vec<u8>, old: &[u8]| {
            let start = output.len();
            output.extend_from_slice(default);
            self.kept.iter().for_each(|(from, to)| {
                output[start..][to.clone()].copy_from_slice(&old[from.clone()])
            });
        };
        let mut output = Vec::new();
        for value in state::values(self.old, column, count) {
            if self.old.is_buffer() {
                let mut items = Vec::new();
                value.chunks(self.old.size()).for_each(|item| append(&mut items, item));
                state::encode_list(&items, &mut output);
            } else {
                append(&mut output, value);
            }
        }
        *column = output;
    }
}
