//! Rewrites a snapshot's values in the layout that the program has now.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use throng_ecs::state::{self, Form, Parts, Place, ResourceImage, State};
use throng_ecs::{Channel, Schema, StateError, Template, World};

/// One thing that [`Snapshot::migrate`](crate::Snapshot::migrate) did. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Migration(String);

impl Migration {
    /// One that a game has made by its own code, described in a sentence.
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
    fn say(&mut self, owner: &str, field: &str, what: &str) {
        self.0.insert(Migration(format!(
            "`{}.{}` {what}",
            owner.escape_debug(),
            field.escape_debug()
        )));
    }
}

const FRESH: &str = "is new since the save, and took the value that a new game has";
const KEPT: &str = "is described differently now; every value was kept";
const DROPPED: &str = "no longer exists, and its saved values were dropped";

/// The list is empty only if the parts are as they were.
pub fn run(
    parts: &mut Parts,
    world: &World,
    templates: &[Template],
) -> Result<Vec<Migration>, String> {
    let (templates, mut log) =
        (templates.iter().map(state::template_values).collect::<Vec<_>>(), Log::default());
    for position in 0..parts.schemas.len() {
        let old = Arc::clone(&parts.schemas[position]);
        if let Some(new) = world.schema(old.name()).filter(|new| *new != old) {
            let change = Change::new(&old, &new, &mut log)?;
            change.apply(parts, position, &templates, &mut log);
            parts.schemas[position] = new;
        }
    }
    for resource in &mut parts.resources {
        migrate_resource(resource, world, &mut log)?;
    }
    add_new_resources(parts, world, &mut log).map_err(|error| error.to_string())?;
    Ok(log.0.into_iter().collect())
}

/// Content is what a game was played on, so another game's cannot stand in for it.
fn add_new_resources(parts: &mut Parts, world: &World, log: &mut Log) -> Result<(), StateError> {
    for resource in
        State::new(world, true)?.resources().iter().filter(|it| it.channel != Channel::Content)
    {
        if let Err(at) = parts.resources.binary_search_by_key(&resource.name, |it| &it.name) {
            let mut value = Vec::new();
            resource.encode(&mut value);
            parts
                .resources
                .insert(at, ResourceImage::new(resource.name.into(), resource.channel, value));
            log.say(resource.name, "*", FRESH);
        }
    }
    Ok(())
}

/// From one layout of a fragment to another.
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
                None => log.say(name, was.name(), DROPPED),
                Some(now) if now.scalar() == was.scalar() => kept.push((was.bytes(), now.bytes())),
                Some(now) => {
                    let (was, is) = (was.scalar().name(), now.scalar().name());
                    return Err(format!(
                        "`{name}.{}` was saved as {was}, and is now {is}",
                        now.name()
                    ));
                }
            }
        }
        if kept.len() == old.fields().len() && kept.len() == new.fields().len() {
            log.say(name, "*", KEPT);
        }
        Ok(Self { old, new, kept })
    }

    fn apply(&self, parts: &mut Parts, position: usize, templates: &[Defaults], log: &mut Log) {
        for archetype in &mut parts.archetypes {
            let names: Vec<_> =
                archetype.members.iter().map(|it| parts.schemas[it.schema].name()).collect();
            let stored = archetype
                .members
                .iter()
                .enumerate()
                .filter(|(_, it)| it.schema == position && it.place <= Place::Chunk);
            for (column, member) in stored {
                let default = self.default(templates, &names, log);
                for table in &mut archetype.tables {
                    let count = if member.place == Place::Row { table.entities.len() } else { 1 };
                    self.rewrite(&mut table.columns[column], count, &default);
                }
            }
        }
        let lists = parts
            .pools
            .iter_mut()
            .map(|it| &mut it.1)
            .chain(parts.sides.iter_mut().map(|it| &mut it.1));
        for list in lists.filter(|list| list.schema == position) {
            self.rewrite(&mut list.bytes, list.count, &self.default(templates, &[], log));
        }
    }

    /// The bytes of one new value or item, for an entity that has these fragments.
    fn default(&self, templates: &[Defaults], names: &[&str], log: &mut Log) -> Vec<u8> {
        let value = |template: &Defaults| {
            let (_, bytes) = template.iter().find(|(name, _)| *name == self.new.name())?;
            let shared = template.iter().filter(|(name, _)| names.contains(name)).count();
            Some((
                std::cmp::Reverse(shared),
                template.len() - shared,
                bytes.get(..self.new.size())?.to_vec(),
            ))
        };
        let nearest =
            templates.iter().filter_map(value).min_by_key(|(shared, others, _)| (*shared, *others));
        let (bytes, source) = match (nearest, self.new.form()) {
            (Some((.., bytes)), _) => (bytes, "its template's default"),
            (None, Form::Defined(first)) => (first.clone(), "its definition's default"),
            (None, _) => (vec![0; self.new.size()], "zero, as no template has it"),
        };
        for added in self.new.fields().iter().filter(|field| self.old.field(field.name()).is_none())
        {
            let what = format!("is new since the save, and took {source}: {}", added.read(&bytes));
            log.say(self.new.name(), added.name(), &what);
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
                state::push_buffer(&mut output, &items);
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
    let (name, saved) = (resource.name.clone(), resource.parts());
    if saved.iter().map(|part| (&*part.name, part.scalar)).eq(expected.parts.iter().copied()) {
        return Ok(());
    }
    let (before, mut parts) = (log.0.len(), Vec::new());
    for (at, &(field, scalar)) in expected.parts.iter().enumerate() {
        parts.push(match (saved.iter().find(|part| part.name == field), &expected.current) {
            (Some(part), _) if part.scalar == scalar => part.clone(),
            (Some(_), _) => return Err(format!("`{name}.{field}` was saved as another type")),
            (None, Some(current)) => {
                log.say(&name, field, FRESH);
                current[at].clone()
            }
            (None, None) => {
                return Err(format!(
                    "`{name}.{field}` is new since the save, and the world has no value for it"
                ));
            }
        });
    }
    saved
        .iter()
        .filter(|part| expected.parts.iter().all(|it| it.0 != part.name))
        .for_each(|part| log.say(&name, &part.name, DROPPED));
    if log.0.len() == before {
        log.say(&name, "*", KEPT);
    }
    *resource = ResourceImage::new(name, resource.channel, parts);
    Ok(())
}
