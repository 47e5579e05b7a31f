//! The inside of a snapshot file, in format version 1.
//!
//! These structs are the format: each is written field by field, as `Encode` derives it. To change
//! one is to make a new version, which needs a new file beside this one.

use std::sync::Arc;

use throng_ecs::state::{self, Form, Parts, Place};
use throng_ecs::{Channel, Encode, Entity, Scalar};

/// A channel or a place is written as its position here.
const CHANNELS: [Channel; 4] = [Channel::Sim, Channel::Net, Channel::Local, Channel::Content];
const PLACES: [Place; 4] = [Place::Row, Place::Chunk, Place::Shared, Place::Constant];

#[derive(Encode)]
struct Body {
    chunk_rows: u32,
    indices: u32,
    free: Vec<Entity>,
    schemas: Vec<Schema>,
    unused: Vec<Schema>,
    archetypes: Vec<Archetype>,
    pools: Vec<Pool>,
    sides: Vec<Side>,
    flags: Vec<Flag>,
    resources: Vec<Resource>,
}

#[derive(Encode)]
struct Schema {
    name: String,
    channel: u8,
    is_buffer: bool,
    /// The bytes of a new value, if it was defined at run time.
    first: Option<Vec<u8>>,
    fields: Vec<Field>,
}

#[derive(Encode)]
struct Field {
    name: String,
    /// Such as `f32` or `Entity`.
    scalar: String,
}

#[derive(Encode)]
struct Archetype {
    members: Vec<Member>,
    chunks: Vec<Chunk>,
}

#[derive(Encode)]
struct Member {
    schema: u32,
    place: u8,
    value: u32,
}

#[derive(Encode)]
struct Chunk {
    entities: Vec<Entity>,
    columns: Vec<Vec<u8>>,
}

#[derive(Encode)]
struct Pool {
    schema: u32,
    place: u8,
    count: u32,
    values: Vec<u8>,
}

#[derive(Encode)]
struct Side {
    schema: u32,
    entities: Vec<Entity>,
    values: Vec<u8>,
}

#[derive(Encode)]
struct Flag {
    schema: u32,
    words: Vec<u64>,
}

#[derive(Encode)]
struct Resource {
    name: String,
    channel: u8,
    parts: Vec<Part>,
}

#[derive(Encode)]
struct Part {
    name: String,
    /// Empty unless it is one number or id.
    scalar: String,
    bytes: Vec<u8>,
}

pub fn write(parts: &Parts) -> Vec<u8> {
    let schema = |it: &Arc<throng_ecs::Schema>| Schema {
        name: it.name().into(),
        channel: code(&CHANNELS, it.channel()),
        is_buffer: it.is_buffer(),
        first: if let Form::Defined(first) = it.form() { Some(first.clone()) } else { None },
        fields: each(it.fields(), |it| Field {
            name: it.name().into(),
            scalar: it.scalar().name().into(),
        }),
    };
    let body = Body {
        chunk_rows: parts.chunk_rows as u32,
        indices: parts.indices as u32,
        free: parts.free.clone(),
        schemas: each(&parts.schemas, schema),
        unused: each(&parts.unused, schema),
        archetypes: each(&parts.archetypes, |it| Archetype {
            members: each(&it.members, |it| Member {
                schema: it.schema as u32,
                place: code(&PLACES, it.place),
                value: it.value,
            }),
            chunks: each(&it.tables, |it| Chunk {
                entities: it.entities.clone(),
                columns: it.columns.clone(),
            }),
        }),
        pools: each(&parts.pools, |(place, it)| Pool {
            schema: it.schema as u32,
            place: code(&PLACES, *place),
            count: it.count as u32,
            values: it.bytes.clone(),
        }),
        sides: each(&parts.sides, |(owners, it)| Side {
            schema: it.schema as u32,
            entities: owners.clone(),
            values: it.bytes.clone(),
        }),
        flags: each(&parts.flags, |it| Flag { schema: it.schema as u32, words: it.words.clone() }),
        resources: each(&parts.resources, |it| Resource {
            name: it.name.clone(),
            channel: code(&CHANNELS, it.channel),
            parts: each(it.parts().into_owned(), |it| Part {
                name: it.name,
                scalar: it.scalar.map_or("", Scalar::name).into(),
                bytes: it.bytes,
            }),
        }),
    };
    let mut bytes = Vec::new();
    body.encode(&mut bytes);
    bytes
}

/// The parts as written, which are not yet known to be consistent.
pub fn read(mut bytes: &[u8]) -> Result<Parts, String> {
    let body = Body::decode(&mut bytes)
        .filter(|_| bytes.is_empty())
        .ok_or("a count or a name in it is wrong")?;
    Ok(convert(body).ok_or("it has an unknown channel, place or type of field")?)
}

fn convert(body: Body) -> Option<Parts> {
    let schema = |it: Schema| {
        let form =
            it.first.map_or(if it.is_buffer { Form::Buffer } else { Form::Plain }, Form::Defined);
        let fields =
            try_each(&it.fields, |field| Some((&*field.name, Scalar::named(&field.scalar)?)))?;
        Some(Arc::new(throng_ecs::Schema::new(
            &it.name,
            *CHANNELS.get(usize::from(it.channel))?,
            form,
            fields,
        )))
    };
    let place = |code: u8| PLACES.get(usize::from(code)).copied();
    Some(Parts {
        chunk_rows: body.chunk_rows as usize,
        indices: body.indices as usize,
        free: body.free,
        schemas: try_each(body.schemas, schema)?,
        unused: try_each(body.unused, schema)?,
        archetypes: try_each(body.archetypes, |it| {
            let member = |it: Member| {
                Some(state::MemberImage {
                    schema: it.schema as usize,
                    place: place(it.place)?,
                    value: it.value,
                })
            };
            let table = |Chunk { entities, columns }| state::Table { number: 0, entities, columns };
            Some(state::Archetype {
                members: try_each(it.members, member)?,
                tables: each(it.chunks, table),
            })
        })?,
        pools: try_each(body.pools, |it| {
            Some((
                place(it.place)?,
                state::List {
                    schema: it.schema as usize,
                    count: it.count as usize,
                    bytes: it.values,
                },
            ))
        })?,
        sides: each(body.sides, |Side { schema, entities, values }| {
            let list =
                state::List { schema: schema as usize, count: entities.len(), bytes: values };
            (entities, list)
        }),
        flags: each(body.flags, |it| state::Flag { schema: it.schema as usize, words: it.words }),
        resources: try_each(body.resources, |it| {
            let part = |Part { name, scalar, bytes }| {
                let scalar = Scalar::named(&scalar).filter(|scalar| scalar.size() == bytes.len());
                state::Part { name, scalar, bytes }
            };
            Some(state::ResourceImage::new(
                it.name,
                *CHANNELS.get(usize::from(it.channel))?,
                each(it.parts, part),
            ))
        })?,
    })
}

fn code<T: PartialEq>(all: &[T], value: T) -> u8 {
    all.iter().position(|known| *known == value).expect("a snapshot holds no other") as u8
}

fn each<A, B>(items: impl IntoIterator<Item = A>, convert: impl FnMut(A) -> B) -> Vec<B> {
    items.into_iter().map(convert).collect()
}

fn try_each<A, B>(
    items: impl IntoIterator<Item = A>,
    convert: impl FnMut(A) -> Option<B>,
) -> Option<Vec<B>> {
    items.into_iter().map(convert).collect()
}
