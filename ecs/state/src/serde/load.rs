//! Turns a [`Document`] into a snapshot's data, which is not yet known to be consistent.
//!
//! `entities` says what exists, and `order` only where it lies. So an entity or a fragment may be added or deleted by
//! hand: the entity then moves to the archetype that it belongs in, and the free ids follow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use throng_ecs::state::{
    self, Archetype, ChunkImage, Flag, Form, Image, ImageData, MemberImage, Place, ResourceImage,
    ValueList,
};
use throng_ecs::{Channel, Entity, Schema};

use super::data::Data;
use super::document::{self, Map};
use super::{Owner, read};
use crate::typed::Typed;

type Document = document::Document<String, Data>;
type Chunk = document::Chunk<String, Data>;
type Fragments = Map<String, Data>;

/// The index of an entity that was added by hand is at most this far past the last.
const MAX_INDEX_GAP: usize = 4096;

pub fn image_data(document: Document) -> Result<ImageData, String> {
    let (types, unused) = schemas(&document)?;
    let loader = Loader { document: &document, types };
    let (indices, free) = loader.ids()?;
    Ok(ImageData {
        chunk_rows: document.order.chunk_rows,
        indices,
        free,
        schemas: loader.types.iter().map(|typed| Arc::clone(&typed.schema)).collect(),
        unused,
        archetypes: loader.archetypes()?,
        pools: loader.pools()?,
        sides: loader.sides()?,
        flags: loader.flags()?,
        resources: resources(&document)?,
    })
}

/// The fragments in use, by name, and the definitions that are not. One that the document lacks is the program's.
fn schemas(document: &Document) -> Result<(Vec<Typed>, Vec<Arc<Schema>>), String> {
    let mut users: BTreeMap<&str, Option<Entity>> = BTreeMap::new();
    let pools = document.pools.iter().map(|(_, name, _)| name);
    let pooled =
        document.order.chunks.iter().flat_map(|it| it.pools.iter()).map(|(_, name, _)| name);
    users.extend(
        pools.chain(pooled).chain(document.flags.0.iter().map(|it| &it.0)).map(|it| (&**it, None)),
    );
    for (id, fragments) in &document.entities.0 {
        users.extend(fragments.0.iter().map(|(name, _)| (&**name, Some(*id))));
    }
    if users.len().max(document.types.fragments.0.len()) > Image::MAX_FRAGMENTS {
        return Err(format!("it has more than {} sorts of fragment", Image::MAX_FRAGMENTS));
    }
    let typed = |(&name, user): (&&str, &Option<Entity>)| {
        let mut own = state::declared_fragments(name);
        let schema =
            match (document.types.fragments.get(name), own.next().filter(|_| own.next().is_none()))
            {
                (Some(saved), _) => saved.schema(name)?,
                (None, Some(own)) => own,
                (None, None) => {
                    let owner = Owner { entity: *user, name, field: None };
                    return Err(owner
                        .says("", "is not a fragment that the snapshot or the program describes"));
                }
            };
        Ok(Typed::new(&Arc::new(schema)))
    };
    let mut unused = Vec::new();
    for (name, saved) in document.types.fragments.0.iter().filter(|it| !users.contains_key(&*it.0))
    {
        unused.extend(
            Some(saved.schema(name)?)
                .filter(|it| matches!(it.form(), Form::Defined(_)))
                .map(Arc::new),
        );
    }
    Ok((users.iter().map(typed).collect::<Result<_, String>>()?, unused))
}

fn resources(document: &Document) -> Result<Vec<ResourceImage>, String> {
    let resource = |(name, given): &(String, Data)| {
        let (channel, mut fields) = match document.types.resources.get(name) {
            Some(saved) => saved.blank_fields(name)?,
            None => (state::declared_resources(name).next())
                .map(|(channel, fields)| (channel, fields.to_vec()))
                .ok_or_else(|| format!("no resource is named {name:?}"))?,
        };
        read::resource(name, given, &mut fields)?;
        Ok(ResourceImage::new(name.clone(), channel, fields))
    };
    document.resources.0.iter().map(resource).collect()
}

/// One entity, and the position of the chunk that lists it.
#[derive(Clone, Copy)]
struct Row<'a> {
    id: Entity,
    fragments: &'a Fragments,
    chunk: Option<usize>,
}

struct Loader<'a> {
    document: &'a Document,
    /// Each fragment that the document uses, by name.
    types: Vec<Typed>,
}

impl<'a> Loader<'a> {
    fn position(&self, name: &str) -> usize {
        self.types.binary_search_by_key(&name, |it| it.schema.name()).expect("it is in use")
    }

    fn is_net(&self, schema: usize) -> bool {
        self.types[schema].schema.channel() == Channel::Net
    }

    fn fragments(&self, id: Entity) -> Option<&'a Fragments> {
        let entities = &self.document.entities.0;
        entities.binary_search_by_key(&id, |(id, _)| *id).ok().map(|at| &entities[at].1)
    }

    fn column<'d>(
        &self,
        schema: usize,
        values: impl Iterator<Item = (Option<Entity>, &'d Data)>,
    ) -> Result<Vec<u8>, String> {
        let (typed, mut column, mut encoding) = (&self.types[schema], Vec::new(), Vec::new());
        for (entity, value) in values {
            encoding.clear();
            let owner = Owner { entity, name: typed.schema.name(), field: None };
            read::encode(&typed.tree, value, owner, &mut encoding)?;
            typed.append(&encoding, &mut column);
        }
        Ok(column)
    }

    /// The ids in the chunks, sorted.
    fn listed(&self) -> Vec<Entity> {
        let mut ids: Vec<_> =
            self.document.order.chunks.iter().flat_map(|it| &it.entities).copied().collect();
        ids.sort_unstable();
        ids
    }

    /// The entities that no chunk lists.
    fn added(&self) -> impl Iterator<Item = &'a (Entity, Fragments)> {
        let listed = self.listed();
        self.document.entities.0.iter().filter(move |(id, _)| listed.binary_search(id).is_err())
    }

    /// The count of indices, and the free ids.
    fn ids(&self) -> Result<(usize, Vec<Entity>), String> {
        let order = &self.document.order;
        let (mut indices, mut free) = (order.indices, order.free_ids.clone());
        let deleted = self.listed().into_iter().filter(|&id| self.fragments(id).is_none());
        free.extend(
            deleted.filter_map(|id| id.to_bits().checked_add(1 << 32)).map(Entity::from_bits),
        );
        let mut taken = BTreeSet::new();
        for (id, _) in self.added() {
            let index = id.index() as usize;
            if index > order.indices.saturating_add(taken.len() + MAX_INDEX_GAP) {
                return Err(format!("entity {id:?} is far past the last index; use {indices}v1"));
            }
            free.extend((indices..index).map(|gap| Entity::from_bits(1 << 32 | gap as u64)));
            indices = indices.max(index + 1);
            taken.insert(id.index());
        }
        free.retain(|id| !taken.contains(&id.index()));
        let ids = &self.document.entities.0;
        // This bounds the memory of the flags, which are made before validation.
        let most = ids.len() + free.len() + MAX_INDEX_GAP;
        if let Some((id, _)) =
            ids.iter().find(|(id, _)| id.is_local() || id.index() as usize >= most)
        {
            return Err(format!("the id {id:?} is out of range"));
        }
        match ids.windows(2).find(|pair| pair[0].0.index() == pair[1].0.index()) {
            Some(pair) => {
                Err(format!("entities {:?} and {:?} have one index", pair[0].0, pair[1].0))
            }
            None => Ok((indices, free)),
        }
    }

    fn archetypes(&self) -> Result<Vec<Archetype>, String> {
        let chunks = &self.document.order.chunks;
        let listed = chunks.iter().enumerate().flat_map(|(at, chunk)| {
            let row = move |&id| Some(Row { id, fragments: self.fragments(id)?, chunk: Some(at) });
            chunk.entities.iter().filter_map(row)
        });
        let added = self.added().map(|(id, fragments)| Row { id: *id, fragments, chunk: None });
        let mut archetypes: BTreeMap<Vec<MemberImage>, Vec<Row<'_>>> = BTreeMap::new();
        for row in listed.chain(added) {
            let own = row.fragments.0.iter().map(|(name, _)| (Place::Row, name, &0));
            let pooled = row.chunk.into_iter().flat_map(|at| chunks[at].pools.iter());
            let members = (own.chain(pooled))
                .map(|(place, name, &value)| MemberImage {
                    place,
                    schema: self.position(name),
                    value,
                })
                .filter(|it| it.place != Place::Row || !self.is_net(it.schema));
            archetypes.entry(members.collect()).or_default().push(row);
        }
        let most = self.document.order.chunk_rows.max(1);
        let archetype = |(members, rows): (Vec<MemberImage>, Vec<Row<'_>>)| {
            let mut groups: Vec<_> = rows.chunk_by(|a, b| a.chunk == b.chunk).collect();
            let is_sparse = groups.iter().rev().skip(1).any(|it| it.len() < most.div_ceil(2));
            if is_sparse || groups.iter().any(|it| it.len() > most) {
                groups = rows.chunks(most).collect();
            }
            let chunks = groups.into_iter().map(|rows| self.chunk(&members, rows));
            Ok(Archetype { chunks: chunks.collect::<Result<_, String>>()?, members })
        };
        archetypes.into_iter().map(archetype).collect()
    }

    fn chunk(&self, members: &[MemberImage], rows: &[Row<'_>]) -> Result<ChunkImage, String> {
        let listed: Option<&Chunk> = rows[0].chunk.map(|at| &self.document.order.chunks[at]);
        let column = |member: &MemberImage| {
            let name = self.types[member.schema].schema.name();
            if member.place == Place::Row {
                let values =
                    rows.iter().filter_map(|row| Some((Some(row.id), row.fragments.get(name)?)));
                return self.column(member.schema, values);
            }
            let value = listed.and_then(|chunk| chunk.values.get(name));
            let missing =
                || format!("the chunk of entity {:?} has no value of `{name}`", rows[0].id);
            self.column(member.schema, [(Some(rows[0].id), value.ok_or_else(missing)?)].into_iter())
        };
        let columns = members.iter().filter(|it| it.place <= Place::Chunk).map(column);
        let entities = rows.iter().map(|row| row.id).collect();
        Ok(ChunkImage { number: 0, entities, columns: columns.collect::<Result<_, _>>()? })
    }

    fn pools(&self) -> Result<Vec<(Place, ValueList)>, String> {
        let mut pools = Vec::new();
        for (place, name, values) in self.document.pools.iter() {
            let schema = self.position(name);
            let bytes = self.column(schema, values.iter().map(|value| (None, value)))?;
            pools.push((place, ValueList { schema, count: values.len(), bytes }));
        }
        pools.sort_by_key(|(place, list)| (list.schema, *place));
        Ok(pools)
    }

    fn sides(&self) -> Result<Vec<(Vec<Entity>, ValueList)>, String> {
        let mut tables: BTreeMap<usize, BTreeMap<Entity, &Data>> = BTreeMap::new();
        for (id, fragments) in &self.document.entities.0 {
            let own = fragments.0.iter().map(|(name, value)| (self.position(name), value));
            for (schema, value) in own.filter(|(schema, _)| self.is_net(*schema)) {
                tables.entry(schema).or_default().insert(*id, value);
            }
        }
        let side = |(schema, mut table): (usize, BTreeMap<Entity, &Data>)| {
            let listed = self.document.order.net.get(self.types[schema].schema.name());
            let mut rows: Vec<_> =
                listed.into_iter().flatten().filter_map(|id| table.remove_entry(id)).collect();
            rows.extend(table);
            let bytes = self.column(schema, rows.iter().map(|&(id, value)| (Some(id), value)))?;
            let list = ValueList { schema, count: rows.len(), bytes };
            Ok((rows.into_iter().map(|(id, _)| id).collect(), list))
        };
        tables.into_iter().map(side).collect()
    }

    /// A deleted entity takes its flags with it.
    fn flags(&self) -> Result<Vec<Flag>, String> {
        let listed = self.listed();
        let flag = |(name, on): &(String, Vec<Entity>)| {
            let mut words = Vec::new();
            for &id in on {
                let index = id.index() as usize;
                match (self.fragments(id), listed.binary_search(&id)) {
                    (Some(_), _) => {}
                    (None, Ok(_)) => continue,
                    (None, Err(_)) => {
                        return Err(format!(
                            "the flag `{name}` is on for {id:?}, which does not exist"
                        ));
                    }
                }
                words.resize(words.len().max(index / 64 + 1), 0);
                words[index / 64] |= 1 << (index % 64);
            }
            Ok(Flag { schema: self.position(name), words })
        };
        self.document.flags.0.iter().map(flag).collect()
    }
}
