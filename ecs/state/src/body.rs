//! The body of a snapshot file, in format versions 1 and 2. Any change to this layout is a new version.
//!
//! Values are written as `Encode` writes them. `[x]` is a `u64` count and then the items, and a string is a `[u8]`.
//!
//! ```text
//! body      = chunk_rows: u32, indices: u32, free: [Entity], in use: [schema], unused: [schema],
//!             [archetype], [pool], [side], [flag], [resource], field trees
//! schema    = name, channel: u8, form, default: Option<[u8]>, [field name, type name]
//! form      = 0: u8 for plain data | 1 for a buffer | 2, tree
//! archetype = [schema: u32, place: u8, value: u32], [entities: [Entity], columns: [[u8]]]
//! pool      = schema: u32, place: u8, count: u32, values: [u8]
//! side      = schema: u32, entities: [Entity], values: [u8]
//! flag      = schema: u32, words: [u64]
//! resource  = name, channel: u8, [field name, type name or "", bytes: [u8]]
//! tree      = root: u32, [node]
//! node      = 0: u8 for opaque bytes | 1, type name | 2 for bool | 3 for char | 4 for a string
//!           | 5, option of: u32 | 6, array of: u32, length: u32 | 7, list of: u32 | 8, set of: u32
//!           | 9, map from: u32, to: u32 | 10, tuple of: [u32]
//!           | 11, struct of: [field name, u32] | 12, enum of: [variant name, struct: u32]
//! ```
//!
//! Only version 2 has trees. Its `field trees` are an `Option<tree>` for each field of each resource.
//! Only a fragment that was defined at run time has a default. A type name is one such as `f32` or `Entity`.

use std::sync::Arc;

use throng_ecs::state::{
    Archetype, ChunkImage, EncodedField, Flag, Form, ImageData, MemberImage, Node, Place,
    ResourceImage, TypeTree, ValueList,
};
use throng_ecs::{Channel, Encode, Entity, Scalar, Schema};

/// A channel or a place is written as its position here.
const CHANNELS: [Channel; 4] = [Channel::Sim, Channel::Net, Channel::Local, Channel::Content];
const PLACES: [Place; 4] = [Place::Row, Place::Chunk, Place::Shared, Place::Constant];

const MALFORMED: &str = "a count or a name in it is wrong";
const UNKNOWN: &str = "it has an unknown channel, place or type of field";

/// The oldest format version that can describe this data, so that older programs read all that they can.
pub fn version(data: &ImageData) -> u32 {
    let is_new =
        |node: &Node| matches!(node, Node::Char | Node::Set(_) | Node::Map(..) | Node::Tuple(_));
    let has_new_types = |resource: &ResourceImage| {
        let fields = resource.field_types();
        fields.iter().filter_map(|it| it.tree.as_ref()).any(|tree| tree.nodes().iter().any(is_new))
    };
    let has_trees = data.schemas.iter().chain(&data.unused).any(|schema| schema.is_encoded())
        || data.resources.iter().any(has_new_types);
    if has_trees { 2 } else { 1 }
}

pub fn write(data: &ImageData) -> Vec<u8> {
    let mut out = Writer(Vec::new());
    out.number(data.chunk_rows).number(data.indices).value(&data.free);
    out.list(&data.schemas, write_schema).list(&data.unused, write_schema);
    out.list(&data.archetypes, |out, archetype| {
        out.list(&archetype.members, |out, member| {
            out.number(member.schema).code(&PLACES, member.place).value(&member.value)
        })
        .list(&archetype.chunks, |out, chunk| out.value(&chunk.entities).value(&chunk.columns))
    });
    out.list(&data.pools, |out, (place, list)| {
        out.number(list.schema).code(&PLACES, *place).number(list.count).value(&list.bytes)
    });
    out.list(&data.sides, |out, (ids, list)| out.number(list.schema).value(ids).value(&list.bytes));
    out.list(&data.flags, |out, flag| out.number(flag.schema).value(&flag.words));
    out.list(&data.resources, |out, resource| {
        out.text(&resource.name).code(&CHANNELS, resource.channel);
        out.list(&resource.fields(), |out, field| {
            out.text(&field.name).text(field.scalar.map_or("", Scalar::name)).value(&field.bytes)
        })
    });
    if version(data) >= 2 {
        for resource in &data.resources {
            for field in resource.field_types().iter() {
                field
                    .tree
                    .iter()
                    .fold(out.value(&field.tree.is_some()), |out, it| write_tree(out, it));
            }
        }
    }
    out.0
}

fn write_tree<'w>(out: &'w mut Writer, tree: &TypeTree) -> &'w mut Writer {
    let named: WriteItem<(String, usize)> = |out, (name, node)| out.text(name).number(*node);
    out.number(tree.root()).value(&(tree.nodes().len() as u64));
    tree.nodes().iter().fold(out, |out, node| match node {
        Node::Opaque => out.value(&0_u8),
        Node::Number(scalar) => out.value(&1_u8).text(scalar.name()),
        Node::Bool => out.value(&2_u8),
        Node::Char => out.value(&3_u8),
        Node::Text => out.value(&4_u8),
        Node::Option(inner) => out.value(&5_u8).number(*inner),
        Node::Array(item, length) => out.value(&6_u8).number(*item).number(*length),
        Node::List(item) => out.value(&7_u8).number(*item),
        Node::Set(key) => out.value(&8_u8).number(*key),
        Node::Map(key, value) => out.value(&9_u8).number(*key).number(*value),
        Node::Tuple(members) => out.value(&10_u8).list(members, |out, node| out.number(*node)),
        Node::Record(fields) => out.value(&11_u8).list(fields, named),
        Node::Enum(variants) => out.value(&12_u8).list(variants, named),
    })
}

fn write_schema<'w>(out: &'w mut Writer, schema: &Arc<Schema>) -> &'w mut Writer {
    let default = if let Form::Defined(bytes) = schema.form() { Some(bytes.clone()) } else { None };
    out.text(schema.name()).code(&CHANNELS, schema.channel());
    match schema.tree() {
        Some(tree) => write_tree(out.value(&2_u8), tree),
        None => out.value(&schema.is_buffer()),
    };
    out.value(&default);
    out.list(schema.fields(), |out, field| out.text(field.name()).text(field.scalar().name()))
}

/// The data as it was written, which is not yet known to be consistent.
pub fn read(bytes: &[u8]) -> Result<ImageData, String> {
    let mut input = Reader(bytes);
    let mut data = ImageData {
        chunk_rows: input.number()?,
        indices: input.number()?,
        free: input.value()?,
        schemas: input.list(read_schema)?,
        unused: input.list(read_schema)?,
        archetypes: input.list(read_archetype)?,
        pools: input.list(|input| {
            let schema = input.number()?;
            let place = input.code(&PLACES)?;
            Ok((place, ValueList { schema, count: input.number()?, bytes: input.value()? }))
        })?,
        sides: input.list(|input| {
            let schema = input.number()?;
            let entities: Vec<Entity> = input.value()?;
            let list = ValueList { schema, count: entities.len(), bytes: input.value()? };
            Ok((entities, list))
        })?,
        flags: input.list(|input| Ok(Flag { schema: input.number()?, words: input.value()? }))?,
        resources: input.list(|input| {
            Ok(ResourceImage::new(input.value()?, input.code(&CHANNELS)?, input.list(read_field)?))
        })?,
    };
    if !input.0.is_empty() {
        for resource in &mut data.resources {
            let mut fields = resource.fields().into_owned();
            for field in &mut fields {
                field.tree = if input.value()? { Some(read_tree(&mut input)?) } else { None };
            }
            *resource = ResourceImage::new(resource.name.clone(), resource.channel, fields);
        }
    }
    if input.0.is_empty() { Ok(data) } else { Err(MALFORMED.to_owned()) }
}

fn read_tree(input: &mut Reader<'_>) -> Read<Arc<TypeTree>> {
    let root = input.number()?;
    let nodes = input.list(|input| {
        let named = |input: &mut Reader<'_>| Ok((input.value()?, input.number()?));
        Ok(match input.value::<u8>()? {
            0 => Node::Opaque,
            1 => Node::Number(input.scalar()?.ok_or(UNKNOWN)?),
            2 => Node::Bool,
            3 => Node::Char,
            4 => Node::Text,
            5 => Node::Option(input.number()?),
            6 => Node::Array(input.number()?, input.number()?),
            7 => Node::List(input.number()?),
            8 => Node::Set(input.number()?),
            9 => Node::Map(input.number()?, input.number()?),
            10 => Node::Tuple(input.list(|input| input.number())?),
            11 => Node::Record(input.list(named)?),
            12 => Node::Enum(input.list(named)?),
            _ => return Err(UNKNOWN),
        })
    })?;
    TypeTree::new(nodes, root).map(Arc::new).ok_or("the description of a type is impossible")
}

fn read_schema(input: &mut Reader<'_>) -> Read<Arc<Schema>> {
    let name: String = input.value()?;
    let channel = input.code(&CHANNELS)?;
    let declared_form = match input.value::<u8>()? {
        0 => Form::Plain,
        1 => Form::Buffer,
        2 => Form::Encoded(read_tree(input)?),
        _ => return Err(MALFORMED),
    };
    let form = input.value::<Option<_>>()?.map_or(declared_form, Form::Defined);
    let fields = input.list(|it| Ok((it.value::<String>()?, it.scalar()?.ok_or(UNKNOWN)?)))?;
    Ok(Arc::new(Schema::new(&name, channel, form, fields.iter().map(|it| (&*it.0, it.1)))))
}

fn read_archetype(input: &mut Reader<'_>) -> Read<Archetype> {
    let members = input.list(|it| {
        Ok(MemberImage { schema: it.number()?, place: it.code(&PLACES)?, value: it.value()? })
    })?;
    let chunk = |it: &mut Reader<'_>| {
        Ok(ChunkImage { number: 0, entities: it.value()?, columns: it.value()? })
    };
    Ok(Archetype { members, chunks: input.list(chunk)? })
}

fn read_field(input: &mut Reader<'_>) -> Read<EncodedField> {
    let (name, scalar) = (input.value()?, input.scalar()?);
    let mut field = EncodedField { name, scalar, tree: None, bytes: input.value()? };
    field.scalar.take_if(|scalar| scalar.size() != field.bytes.len());
    Ok(field)
}

struct Writer(Vec<u8>);

type WriteItem<T> = for<'w> fn(&'w mut Writer, &T) -> &'w mut Writer;

impl Writer {
    fn value(&mut self, value: &impl Encode) -> &mut Self {
        value.encode(&mut self.0);
        self
    }

    fn number(&mut self, number: usize) -> &mut Self {
        self.value(&(number as u32))
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.value(&text.to_owned())
    }

    fn code<T: PartialEq>(&mut self, all: &[T], value: T) -> &mut Self {
        let position = all.iter().position(|known| *known == value);
        self.value(&(position.expect("a snapshot holds no other") as u8))
    }

    fn list<T>(&mut self, items: &[T], write: WriteItem<T>) -> &mut Self {
        items.iter().fold(self.value(&(items.len() as u64)), write)
    }
}

struct Reader<'a>(&'a [u8]);

type Read<T> = Result<T, &'static str>;

impl Reader<'_> {
    fn value<T: Encode>(&mut self) -> Read<T> {
        T::decode(&mut self.0).ok_or(MALFORMED)
    }

    fn number(&mut self) -> Read<usize> {
        Ok(self.value::<u32>()? as usize)
    }

    fn code<T: Copy>(&mut self, all: &[T]) -> Read<T> {
        all.get(usize::from(self.value::<u8>()?)).copied().ok_or(UNKNOWN)
    }

    fn scalar(&mut self) -> Read<Option<Scalar>> {
        Ok(Scalar::named(&self.value::<String>()?))
    }

    /// Each item takes at least one byte, so a false count is refused before any item is read.
    fn list<T>(&mut self, read: fn(&mut Reader<'_>) -> Read<T>) -> Read<Vec<T>> {
        match self.value::<u64>()? {
            count if count > self.0.len() as u64 => Err(MALFORMED),
            count => (0..count).map(|_| read(self)).collect(),
        }
    }
}
