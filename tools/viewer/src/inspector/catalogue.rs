//! The archetypes and chunks of a world, for simulation and local entities alike.

use std::borrow::Cow;

use throng_ecs::state::{self, ColumnView, Place, State};
use throng_ecs::{Entity, Schema, Value, World};

use super::Focus;

/// The most items of a buffer that are read.
const MAX_ITEMS: usize = 64;

/// The name and value of each field of one fragment.
pub type Fields = Vec<(String, Value)>;

pub struct Catalogue<'s> {
    pub world: &'s World,
    pub state: &'s State<'s>,
    /// In iteration order, with the local archetypes last.
    pub archetypes: Vec<Archetype<'s>>,
}

#[derive(Default)]
pub struct Archetype<'s> {
    /// The key by which a [`Focus`] names the archetype.
    pub key: String,
    pub title: String,
    /// The fragments and tags that each row has.
    pub columns: Vec<&'s str>,
    pub shared: Vec<(&'s str, Fields)>,
    pub chunks: Vec<Chunk<'s>>,
}

pub struct Chunk<'s> {
    pub entities: Cow<'s, [Entity]>,
    /// The chunk's own fragments.
    pub own: Vec<(&'s str, Fields)>,
}

impl<'s> Catalogue<'s> {
    pub fn new(world: &'s World, state: &'s State<'s>) -> Self {
        let (schemas, pools) = (Vec::from_iter(state.schemas()), state.pools());
        let mut archetypes = Vec::new();
        for (members, chunks) in state.archetypes() {
            let (mut key, mut columns, mut shared) = (String::new(), Vec::new(), Vec::new());
            for member in &members {
                let schema: &'s Schema = schemas[member.schema];
                key += &format!("{} {:?} {}\n", schema.name(), member.place, member.value);
                let pool = pools.iter().find(|it| (it.0, it.1) == (member.schema, member.place));
                match (member.place, pool) {
                    (Place::Row, _) => columns.push(schema.name()),
                    (Place::Shared | Place::Constant, Some((.., pool))) => {
                        shared.push((schema.name(), read(schema, pool, member.value as usize)))
                    }
                    _ => {}
                }
            }
            let chunks = chunks.map(|chunk| {
                let singles = members.iter().zip(chunk.columns(0)).skip(columns.len());
                let own = singles.map(|(member, (column, _))| {
                    (schemas[member.schema].name(), read(schemas[member.schema], &column, 0))
                });
                Chunk { entities: chunk.entities().into(), own: own.collect() }
            });
            let (chunks, title) = (chunks.collect(), format!("Archetype {}", archetypes.len()));
            archetypes.push(Archetype { key, title, columns, shared, chunks });
        }
        let mut catalogue = Self { world, state, archetypes };
        catalogue.add_local();
        catalogue
    }

    /// The fields of an entity's own fragment. A fragment with no reflection has none.
    pub fn fields(&self, entity: Entity, fragment: &str) -> Fields {
        let Some(schema) = self.world.schema(fragment) else { return Vec::new() };
        let items = if schema.is_buffer() { MAX_ITEMS } else { 1 };
        let names = (0..items).flat_map(|item| field_names(&schema, item));
        let read = |name: String| {
            let value = self.world.field(entity, fragment, &name).ok()?;
            Some((name, value))
        };
        names.map_while(read).collect()
    }

    fn add_local(&mut self) {
        let (world, first) = (self.world, self.archetypes.len());
        for chunk in world.query_local::<Entity>().including_disabled().chunks() {
            let entities = chunk.slices().to_vec();
            let columns = entities.first().and_then(|&it| world.fragment_names(it).ok());
            let columns = columns.unwrap_or_default();
            let key = format!("local\n{}", columns.join("\n"));
            let at = self.archetypes.iter().position(|it| it.key == key).unwrap_or_else(|| {
                let title = format!("Local archetype {}", self.archetypes.len() - first);
                self.archetypes.push(Archetype { key, title, columns, ..Archetype::default() });
                self.archetypes.len() - 1
            });
            self.archetypes[at].chunks.push(Chunk { entities: entities.into(), own: Vec::new() });
        }
    }
}

impl Archetype<'_> {
    pub fn entities(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.entities.len()).sum()
    }

    pub fn focus(&self) -> Focus {
        Focus::Archetype(self.key.clone())
    }

    pub fn chunk_focus(&self, number: usize, column: Option<&str>, first: usize) -> Focus {
        Focus::Chunk { archetype: self.key.clone(), number, column: column.map(Into::into), first }
    }
}

/// The fields of one value in a column.
fn read(schema: &Schema, column: &ColumnView<'_>, position: usize) -> Fields {
    let mut scratch = Vec::new();
    let bytes = state::values(schema, column.bytes(&mut scratch), column.count()).nth(position);
    let items = bytes.unwrap_or_default().chunks(schema.size().max(1)).take(MAX_ITEMS).enumerate();
    let fields = items.flat_map(|(item, bytes)| {
        field_names(schema, item).zip(schema.fields().iter().map(move |field| field.read(bytes)))
    });
    fields.collect()
}

fn field_names(schema: &Schema, item: usize) -> impl Iterator<Item = String> {
    schema.fields().iter().map(move |field| match schema.is_buffer() {
        true => format!("{item}.{}", field.name()),
        false => field.name().to_owned(),
    })
}
