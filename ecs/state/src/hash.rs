//! One number for the whole simulation state.

use std::fmt;
use std::hash::Hasher as _;
use std::sync::Arc;

use throng_ecs::state::{ChunkView, ColumnView, ContentId, EncodedField, ResourceView, State};
use throng_ecs::{Mark, StateError, World};
use throng_tasks::for_each_task;
use twox_hash::XxHash3_64;
use twox_hash::xxhash3_64::{DEFAULT_SECRET_LENGTH, RawHasher, SecretBuffer};

use crate::Digest;

const COLUMNS_IN_TASK: usize = 4;

/// The hash of a simulation state. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateHash(u64);

impl StateHash {
    /// The hash that [`to_bits`](Self::to_bits) turned into this number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The hash as a number.
    pub fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl fmt::Debug for StateHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Hashes worlds with XXH3.
///
/// The hash covers the `sim` and `content` channels, entity ids with their generations, the free ids, and the order of
/// rows. Keep a hasher between ticks: it skips the columns that have not been borrowed mutably since its last hash, and
/// hashes content only once.
#[derive(Debug, Default)]
pub struct Hasher {
    /// When `chunks` was brought up to date.
    mark: Mark,
    /// By chunk number: the hash of its entities, and then of each column.
    chunks: Vec<Vec<u64>>,
    content: Vec<(ContentId, u64)>,
    /// By resource: the buffers for its encoded fields.
    fields: Vec<Vec<EncodedField>>,
    bytes_read: u64,
    /// The last hash, and the name and the hash of each of its parts.
    last: Option<StateHash>,
    names: Arc<[String]>,
    sums: Vec<u64>,
}

impl Hasher {
    /// A hasher that remembers nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Hashes the world's simulation state, with its chunks spread over the current rayon pool.
    ///
    /// # Panics
    /// If any of that state is borrowed mutably.
    pub fn hash(&mut self, world: &World) -> Result<StateHash, StateError> {
        let state = State::new(world, false)?;
        let mut root = RootHash::new();
        root.numbers([state.chunk_rows(), state.indices(), state.schemas().len()]);
        root.bytes(bytemuck::cast_slice(state.free_ids()));
        state.schemas().for_each(|schema| root.bytes(schema.name().as_bytes()));

        let (mut chunks, mut layouts) = (Vec::new(), Vec::new());
        root.numbers([state.archetypes().len()]);
        for (members, own) in state.archetypes() {
            root.numbers([members.len(), own.len()]);
            for member in &members {
                root.numbers([member.schema, member.place as usize, member.value as usize]);
            }
            layouts.push((members, chunks.len()..chunks.len() + own.len()));
            chunks.extend(own);
        }
        // If an `encode` panics, `chunks` is left half updated. The mark is taken away first, so none of it is trusted.
        let (resources, then) = (state.resources(), state.clock(std::mem::take(&mut self.mark)));
        self.last = None;
        self.fields.resize_with(resources.len(), Vec::new);
        // One thread encodes a whole resource, so those start first, and the chunks fill in.
        let mut resource_hashes = vec![0; resources.len()];
        let tasks = resources.iter().zip(&mut self.fields).zip(&mut resource_hashes);
        let hash_resources = || {
            for_each_task(tasks, |((resource, fields), hash)| {
                *hash = hash_resource(resource, fields, &self.content);
            });
        };
        let ((), bytes_read) =
            rayon::join(hash_resources, || hash_chunks(&mut self.chunks, &chunks, then));
        self.bytes_read = bytes_read;
        self.mark = world.mark();

        // The parts are the world's own bookkeeping, each fragment, and each resource.
        self.sums.clear();
        self.sums.push(root.0.finish());
        self.sums.resize(1 + state.schemas().len(), 0);
        for (members, own) in layouts {
            for chunk in &chunks[own] {
                let hashes = &self.chunks[chunk.number];
                root.bytes(bytemuck::cast_slice(hashes));
                let sums = [0].into_iter().chain(members.iter().map(|it| 1 + it.schema));
                sums.zip(hashes).for_each(|(at, &hash)| fold(&mut self.sums[at], hash));
            }
        }

        let pools = state.pools();
        root.numbers([pools.len(), state.flags().len()]);
        let mut add = |root: &mut RootHash, schema: usize, bytes: &[u8]| {
            root.bytes(bytes);
            fold(&mut self.sums[1 + schema], XxHash3_64::oneshot(bytes));
        };
        for (schema, place, values) in pools {
            root.numbers([schema, place as usize, values.count()]);
            add(&mut root, schema, values.bytes(&mut Vec::new()));
        }
        for (schema, words) in state.flags() {
            root.numbers([schema]);
            add(&mut root, schema, bytemuck::cast_slice(&words.collect::<Vec<u64>>()));
        }

        self.content.clear();
        for (resource, hash) in resources.iter().zip(resource_hashes) {
            self.content.extend(resource.content_id().map(|id| (id, hash)));
            root.bytes(resource.name.as_bytes());
            root.bytes(&hash.to_le_bytes());
            self.sums.push(hash);
        }
        self.update_names(&state);
        Ok(*self.last.insert(StateHash(root.0.finish())))
    }

    /// The last hash, with one for each fragment and resource. It costs no more reading.
    pub fn digest(&self) -> Option<Digest> {
        Some(Digest { hash: self.last?, names: self.names.clone(), parts: self.sums.clone() })
    }

    /// How many bytes of chunks the last hash had to read.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    fn update_names(&mut self, state: &State<'_>) {
        let names = || {
            let fragments = state.schemas().map(|schema| schema.name());
            let resources = state.resources().iter().map(|resource| resource.name);
            [Digest::WORLD].into_iter().chain(fragments).chain(resources)
        };
        if !self.names.iter().eq(names()) {
            self.names = names().map(str::to_owned).collect();
        }
    }
}

/// Brings the hashes of the chunks up to date. Returns how many bytes that read.
fn hash_chunks(known: &mut Vec<Vec<u64>>, chunks: &[ChunkView<'_>], then: u64) -> u64 {
    let count = chunks.iter().map(|chunk| chunk.number + 1).max().unwrap_or(0);
    known.resize_with(count, Vec::new);
    // The chunk, the position among its hashes, and the column; `None` for its entities.
    let mut stale = Vec::new();
    for &chunk in chunks {
        known[chunk.number].resize(1 + chunk.columns(then).count(), 0);
        stale.extend(chunk.was_reshaped(then).then_some((chunk, 0, None)));
        let changed = chunk.columns(then).zip(1..).filter(|((_, changed), _)| *changed);
        stale.extend(changed.map(|((column, _), position)| (chunk, position, Some(column))));
    }
    let hash = |(chunk, _, column): &(ChunkView<'_>, usize, Option<ColumnView<'_>>)| {
        let mut scratch = Vec::new();
        let entities = bytemuck::cast_slice(chunk.entities());
        let bytes = column.as_ref().map_or(entities, |it| it.bytes(&mut scratch));
        (XxHash3_64::oneshot(bytes), bytes.len() as u64)
    };
    let mut hashes = vec![(0, 0); stale.len()];
    let tasks = stale.chunks(COLUMNS_IN_TASK).zip(hashes.chunks_mut(COLUMNS_IN_TASK));
    for_each_task(tasks, |(columns, hashes)| {
        columns.iter().zip(hashes).for_each(|(column, result)| *result = hash(column));
    });
    for ((chunk, position, _), &(hash, _)) in stale.into_iter().zip(&hashes) {
        known[chunk.number][position] = hash;
    }
    hashes.iter().map(|(_, length)| length).sum()
}

fn hash_resource(
    resource: &ResourceView<'_>,
    fields: &mut Vec<EncodedField>,
    known: &[(ContentId, u64)],
) -> u64 {
    let hash_with = |fields: &mut Vec<EncodedField>| {
        resource.encode(fields, EncodedField::is_hashed);
        let mut root = RootHash::new();
        fields.iter().for_each(|field| root.bytes(&field.bytes));
        root.0.finish()
    };
    let Some(id) = resource.content_id() else { return hash_with(fields) };
    match known.iter().find(|(seen, _)| *seen == id) {
        Some(&(_, hash)) => hash,
        // Content can be large, so its buffers are not kept.
        None => hash_with(&mut Vec::new()),
    }
}

fn fold(sum: &mut u64, hash: u64) {
    *sum = XxHash3_64::oneshot_with_seed(*sum, &hash.to_le_bytes());
}

/// The root of the hash tree. Each piece is written with its length, so no two states give the same input.
struct RootHash(RawHasher<&'static [u8; DEFAULT_SECRET_LENGTH]>);

impl RootHash {
    fn new() -> Self {
        Self(RawHasher::new(SecretBuffer::default()))
    }

    fn numbers<const N: usize>(&mut self, numbers: [usize; N]) {
        self.0.write(bytemuck::cast_slice(&numbers.map(|number| number as u64)));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.numbers([bytes.len()]);
        self.0.write(bytes);
    }
}
