//! Reads any entity's values in one of the two snapshots of a diff. An index is built only once it is needed.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use throng_ecs::state::{self, ChunkImage, Image, ImageData, MemberImage, Place};
use throng_ecs::{Entity, Schema};

use super::join;

/// A position in [`Index::chunks`], and a row of that chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    chunk: u32,
    row: u32,
}

impl Row {
    #[inline]
    pub fn chunk(self) -> usize {
        self.chunk as usize
    }
}

/// How a value is stored. The order is that of the suffixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    Own,
    Constant,
    Flag,
    PerChunk,
    Shared,
}

impl Storage {
    pub fn of(place: Place) -> Self {
        match place {
            Place::Row => Self::Own,
            Place::Chunk => Self::PerChunk,
            Place::Shared => Self::Shared,
            Place::Constant => Self::Constant,
        }
    }

    /// What follows the fragment's name in a difference.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Own => "",
            Self::Constant => " (constant)",
            Self::Flag => " (flag)",
            Self::PerChunk => " (per chunk)",
            Self::Shared => " (shared)",
        }
    }
}

/// The rank of a fragment's name, how it is stored, and its number in a pool or else 0.
pub type Key = (usize, Storage, usize);
/// A position in the snapshot's schemas, and the bytes of a value.
pub type Value<'a> = (usize, &'a [u8]);

/// Values that can be read by position.
pub enum Column<'a> {
    /// The bytes, and the size of one value.
    Plain(&'a [u8], usize),
    Listed(Vec<&'a [u8]>),
}

impl<'a> Column<'a> {
    fn new(schema: &Schema, bytes: &'a [u8]) -> Self {
        match schema.is_buffer() || schema.is_encoded() {
            true => Self::Listed(state::values(schema, bytes, usize::MAX).collect()),
            false => Self::Plain(bytes, schema.size()),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> &'a [u8] {
        match self {
            Self::Plain(bytes, size) => &bytes[row * size..][..*size],
            Self::Listed(values) => values[row],
        }
    }
}

pub struct Chunk<'a> {
    pub archetype: usize,
    pub image: &'a ChunkImage,
    columns: OnceCell<Vec<Column<'a>>>,
}

/// The values of one `net` fragment.
pub struct NetValues<'a> {
    pub schema: usize,
    pub owners: &'a [Entity],
    pub values: Column<'a>,
    /// By entity index: a row, if that row's owner has the index.
    rows: OnceCell<Vec<u32>>,
}

impl<'a> NetValues<'a> {
    fn get(&self, entity: Entity, indices: usize) -> Option<&'a [u8]> {
        let rows = self.rows.get_or_init(|| {
            let mut rows = vec![0; indices];
            self.owners.iter().zip(0..).for_each(|(owner, row)| rows[owner.index() as usize] = row);
            rows
        });
        let row = rows[entity.index() as usize] as usize;
        (self.owners.get(row) == Some(&entity)).then(|| self.values.get(row))
    }
}

/// One of the two snapshots.
pub struct Index<'a> {
    pub image: &'a Image,
    pub data: &'a ImageData,
    /// By schema: the position of its name among the names of both snapshots.
    pub ranks: Vec<usize>,
    /// By schema: whether the other snapshot has an equal one.
    pub is_common: Vec<bool>,
    /// In iteration order.
    pub chunks: Vec<Chunk<'a>>,
    /// By archetype: its first position in `chunks`.
    starts: Vec<usize>,
    /// One for each of the data's.
    pools: Vec<Column<'a>>,
    pub net: Vec<NetValues<'a>>,
}

impl<'a> Index<'a> {
    pub fn pair(images: [&'a Image; 2]) -> [Self; 2] {
        let mut sides = images.map(Self::new);
        let [a, b] =
            images.map(|it| Vec::from_iter(it.data().schemas.iter().map(|it| (it.name(), it))));
        for (rank, (_, pair)) in join(&a, &b).enumerate() {
            for (side, _) in sides.iter_mut().zip(pair).filter(|(_, schema)| schema.is_some()) {
                side.ranks.push(rank);
                side.is_common.push(pair[0] == pair[1]);
            }
        }
        sides
    }

    fn new(image: &'a Image) -> Self {
        let (data, mut chunks, mut starts) = (image.data(), Vec::new(), Vec::new());
        for (archetype, own) in data.archetypes.iter().enumerate() {
            starts.push(chunks.len());
            chunks.extend(own.chunks.iter().map(|image| Chunk {
                archetype,
                image,
                columns: OnceCell::new(),
            }));
        }
        let column =
            |list: &'a state::ValueList| Column::new(&data.schemas[list.schema], &list.bytes);
        let pools = data.pools.iter().map(|(_, list)| column(list)).collect();
        let net = data.sides.iter().map(|(owners, list)| NetValues {
            schema: list.schema,
            owners,
            values: column(list),
            rows: OnceCell::new(),
        });
        let net = net.collect();
        Self { image, data, ranks: Vec::new(), is_common: Vec::new(), chunks, starts, pools, net }
    }

    pub fn schema(&self, position: usize) -> &'a Arc<Schema> {
        &self.data.schemas[position]
    }

    /// The positions in `chunks` of an archetype's.
    pub fn chunks_of(&self, archetype: usize) -> Range<usize> {
        self.starts[archetype]
            ..self.starts[archetype] + self.data.archetypes[archetype].chunks.len()
    }

    #[inline]
    pub fn chunk(&self, row: Row) -> &Chunk<'a> {
        &self.chunks[row.chunk()]
    }

    /// The rows of a chunk, from `first` on.
    pub fn rows(&self, chunk: usize, first: usize) -> impl Iterator<Item = (Entity, Row)> {
        let entities = self.chunks[chunk].image.entities[first..].iter().zip(first as u32..);
        entities.map(move |(&entity, row)| (entity, Row { chunk: chunk as u32, row }))
    }

    #[inline]
    pub fn columns(&self, chunk: usize) -> &[Column<'a>] {
        let Chunk { archetype, image, columns } = &self.chunks[chunk];
        columns.get_or_init(|| {
            let members = self.data.archetypes[*archetype].members.iter().zip(&image.columns);
            members.map(|(member, bytes)| Column::new(self.schema(member.schema), bytes)).collect()
        })
    }

    /// A row's value of the member of its archetype that is at this position.
    #[inline]
    pub fn value(&self, row: Row, at: usize) -> &'a [u8] {
        let member = &self.data.archetypes[self.chunk(row).archetype].members[at];
        match member.place {
            Place::Row => self.columns(row.chunk())[at].get(row.row as usize),
            Place::Chunk => self.columns(row.chunk())[at].get(0),
            Place::Shared | Place::Constant => self.pooled(member),
        }
    }

    pub fn pooled(&self, member: &MemberImage) -> &'a [u8] {
        let key = (member.schema, member.place);
        let pool =
            self.data.pools.binary_search_by_key(&key, |(place, list)| (list.schema, *place));
        self.pools[pool.expect("an image is consistent")].get(member.value as usize)
    }

    /// Replaces `found` with all that the entity in a row has, sorted by key.
    pub fn values_of(&self, entity: Entity, row: Row, found: &mut Vec<(Key, Value<'a>)>) {
        found.clear();
        let mut add = |schema: usize, storage, bytes| {
            found.push(((self.ranks[schema], storage, 0), (schema, bytes)))
        };
        for (at, member) in
            self.data.archetypes[self.chunk(row).archetype].members.iter().enumerate()
        {
            add(member.schema, Storage::of(member.place), self.value(row, at));
        }
        for table in &self.net {
            let value = table.get(entity, self.data.indices);
            value.into_iter().for_each(|bytes| add(table.schema, Storage::Own, bytes));
        }
        let flags = self.data.flags.iter().filter(|flag| flag.is_on(entity.index() as usize));
        flags.for_each(|flag| add(flag.schema, Storage::Flag, &[]));
        found.sort_by_key(|(key, _)| *key);
    }

    /// Every pooled value, including those that no entity uses any more, sorted by key.
    pub fn all_pooled(&self) -> Vec<(Key, Value<'a>)> {
        let mut all = Vec::new();
        for ((place, list), values) in self.data.pools.iter().zip(&self.pools) {
            let key = |at: usize| (self.ranks[list.schema], Storage::of(*place), at + 1);
            all.extend((0..list.count).map(|at| (key(at), (list.schema, values.get(at)))));
        }
        all.sort_by_key(|(key, _)| *key);
        all
    }
}
