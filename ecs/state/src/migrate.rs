//! Rewrites a snapshot's values in the layout that the program has now.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use throng_ecs::state::{self, Form, ImageData, Place, ResourceImage, State};
use throng_ecs::{Channel, Schema, StateError, Template, World};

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

const ADDED: &str = "is new since the save, and took the value that a new game has";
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
            let change = Change::new(&old, &new, &mut log)?;
            change.apply(data, position, &templates, &mut log);
            data.schemas[position] = new;
        }
    }
    for resource in &mut data.resources {
        migrate_resource(resource, world, &mut log)?;
    }
    add_new_resources(data, world, &mut log).map_err(|error| error.to_string())?;
    Ok(log.0.into_iter().collect())
}

/// Content is left out: it is the map that a game was played on, and another game's cannot replace it.
fn add_new_resources(data: &mut ImageData, world: &World, log: &mut Log) -> Result<(), StateError> {
    let state = State::new(world, true)?;
    for resource in state.resources().iter().filter(|it| it.channel != Channel::Content) {
        if let Err(at) = data.resources.binary_search_by_key(&resource.name, |it| &it.name) {
            let mut fields = Vec::new();
            resource.encode(&mut fields, |_| true);
            let image = ResourceImage::new(resource.name.into(), resource.channel, fields);
            data.resources.insert(at, image);
            log.add(resource.name, "*", ADDED);
        }
    }
    Ok(())
}

/// The conversion from one layout of a fragment to another.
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

    fn apply(&self, data: &mut ImageData, position: usize, templates: &[Defaults], log: &mut Log) {
        for archetype in &mut data.archetypes {
            let names: Vec<_> =
                archetype.members.iter().map(|it| data.schemas[it.schema].name()).collect();
            let members = archetype.members.iter().enumerate();
            let stored =
                members.filter(|(_, it)| it.schema == position && it.place <= Place::Chunk);
            for (column, member) in stored {
                let default = self.default(templates, &names, log);
                for chunk in &mut archetype.chunks {
                    let count = if member.place == Place::Row { chunk.entities.len() } else { 1 };
                    self.rewrite(&mut chunk.columns[column], count, &default);
                }
            }
        }
        let pools = data.pools.iter_mut().map(|it| &mut it.1);
        let lists = pools.chain(data.sides.iter_mut().map(|it| &mut it.1));
        for list in lists.filter(|list| list.schema == position) {
            self.rewrite(&mut list.bytes, list.count, &self.default(templates, &[], log));
        }
    }

    /// The bytes of one new value or item, for an entity that has these fragments.
    fn default(&self, templates: &[Defaults], names: &[&str], log: &mut Log) -> Vec<u8> {
        let value = |template: &Defaults| {
            let (_, bytes) = template.iter().find(|(name, _)| *name == self.new.name())?;
            let shared = template.iter().filter(|(name, _)| names.contains(name)).count();
            let distance = (std::cmp::Reverse(shared), template.len() - shared);
            Some((distance, bytes.get(..self.new.size())?.to_vec()))
        };
        let nearest = templates.iter().filter_map(value).min_by_key(|(distance, _)| *distance);
        let (bytes, source) = match (nearest, self.new.form()) {
            (Some((_, bytes)), _) => (bytes, "its template's default"),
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

fn migrate_resource(
    resource: &mut ResourceImage,
    world: &World,
    log: &mut Log,
) -> Result<(), String> {
    let Some(expected) = state::expected_resource(world, &resource.name) else { return Ok(()) };
    let (name, saved) = (resource.name.clone(), resource.fields());
    if saved.iter().map(|it| (&*it.name, it.scalar)).eq(expected.fields.iter().copied()) {
        return Ok(());
    }
    let (before, mut fields) = (log.0.len(), Vec::new());
    for (at, &(field, scalar)) in expected.fields.iter().enumerate() {
        fields.push(match (saved.iter().find(|it| it.name == field), &expected.current) {
            (Some(it), _) if it.scalar == scalar => it.clone(),
            (Some(_), _) => return Err(format!("`{name}.{field}` was saved as another type")),
            (None, Some(current)) => {
                log.add(&name, field, ADDED);
                current[at].clone()
            }
            (None, None) => {
                return Err(format!(
                    "`{name}.{field}` is new since the save, and the world has no value for it"
                ));
            }
        });
    }
    for field in saved.iter().filter(|saved| expected.fields.iter().all(|it| it.0 != saved.name)) {
        log.add(&name, &field.name, DROPPED);
    }
    if log.0.len() == before {
        log.add(&name, "*", KEPT);
    }
    *resource = ResourceImage::new(name, resource.channel, fields);
    Ok(())
}
