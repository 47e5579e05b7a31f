//! One number for the whole simulation state.
//!
//! The root hash takes, in this order: the *header*, which has the counts, the free ids, the fragments' names and the
//! archetypes; the hashes of each chunk; the pools; the flags; and the hash of each resource. No value of it may ever
//! change, so this module only chooses what to remember between two hashes.

mod chunks;

use std::fmt;
use std::hash::Hasher as _;
use std::sync::Arc;

use chunks::{ChunkHashes, Stale, VALUES_IN_TASK};
use throng_ecs::state::{ContentId, EncodedField, ResourceView, State, Version};
use throng_ecs::{StateError, World};
use throng_tasks::{FloatMode, for_each_task};
use twox_hash::XxHash3_64;
use twox_hash::xxhash3_64::{DEFAULT_SECRET_LENGTH, RawHasher, SecretBuffer};

use crate::Digest;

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
/// rows. Keep a hasher between ticks: it skips the columns that have not been borrowed mutably or restored since its
/// last hash, and hashes content only once.
#[derive(Debug, Default)]
pub struct Hasher {
    /// The layout that `chunks` has, and how many of `names` are fragments.
    layout: Option<(Version, usize)>,
    chunks: ChunkHashes,
    header: Option<Header>,
    /// The part of the digest and the hash of each pool and flag.
    tables: Vec<(usize, u64)>,
    /// By position in the last state.
    resources: Vec<ResourceHash>,
    /// The name of each part: the world's own bookkeeping, each fragment, and each resource.
    names: Arc<[String]>,
    bytes_read: u64,
    last: Option<StateHash>,
}

/// The root hash after the header.
struct Header {
    /// The rows in a chunk, the count of indices, and the version of the free ids.
    key: (usize, usize, Version),
    root: XxHash3_64,
}

#[derive(Debug, Default)]
struct ResourceHash {
    hash: u64,
    /// The value that has this hash, if it is content.
    content: Option<ContentId>,
    /// Its last encoding, for the memory.
    fields: Vec<EncodedField>,
    error: Option<StateError>,
}

/// Work for one thread.
enum Task<'a, 's> {
    Resource(&'a ResourceView<'s>, &'a mut ResourceHash),
    Columns(&'a mut [Stale<'s>]),
}

impl Hasher {
    /// A hasher that remembers nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Hashes the world's simulation state. If much has changed, the work is spread over the current rayon pool.
    ///
    /// # Panics
    /// If any of that state is borrowed mutably.
    pub fn hash(&mut self, world: &World) -> Result<StateHash, StateError> {
        let state = State::new(world, false)?;
        self.last = None;
        let layout = Some((state.layout(), state.schemas().len()));
        if self.update_names(&state) || self.layout != layout {
            self.chunks.lay_out(&state);
            (self.layout, self.header) = (layout, None);
        }
        self.hash_changes(&state)?;

        let mut root = self.header(&state).clone();
        root.write(bytemuck::cast_slice(&self.chunks.words));
        self.write_tables(&state, &mut root)?;
        for (resource, ResourceHash { hash, .. }) in state.resources().iter().zip(&self.resources) {
            write_bytes(&mut root, resource.name.as_bytes());
            write_bytes(&mut root, &hash.to_le_bytes());
        }
        Ok(*self.last.insert(StateHash(root.finish())))
    }

    /// The last hash, with one for each fragment and resource. It reads no chunk again.
    pub fn digest(&self) -> Option<Digest> {
        let (hash, mut parts) = (self.last?, vec![0; self.names.len() - self.resources.len()]);
        parts[0] = self.header.as_ref()?.root.finish();
        for (part, hash) in self.chunks.by_part().chain(self.tables.iter().copied()) {
            parts[part] = XxHash3_64::oneshot_with_seed(parts[part], &hash.to_le_bytes());
        }
        parts.extend(self.resources.iter().map(|resource| resource.hash));
        Some(Digest { hash, names: Arc::clone(&self.names), parts })
    }

    /// How many bytes of chunks the last hash had to read.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// Returns whether they were others before.
    fn update_names(&mut self, state: &State<'_>) -> bool {
        let names = || {
            let fragments = state.schemas().map(|schema| schema.name());
            let resources = state.resources().iter().map(|resource| resource.name);
            [Digest::WORLD].into_iter().chain(fragments).chain(resources)
        };
        let are_new = !self.names.iter().eq(names());
        if are_new {
            // A resource that stays keeps what is known of it, wherever it now is in the list.
            let old_names = &self.names[self.names.len() - self.resources.len()..];
            let mut old = std::mem::take(&mut self.resources);
            let kept = |resource: &ResourceView<'_>| {
                let position = old_names.binary_search_by_key(&resource.name, String::as_str);
                position.map(|at| std::mem::take(&mut old[at])).unwrap_or_default()
            };
            self.resources = state.resources().iter().map(kept).collect();
            self.names = names().map(str::to_owned).collect();
        }
        are_new
    }

    /// Hashes the columns that have changed, and the resources that may have.
    fn hash_changes(&mut self, state: &State<'_>) -> Result<(), StateError> {
        let (mut stale, names) = (self.chunks.stale(state), &self.names);
        let run = |task: Task<'_, '_>| match task {
            Task::Resource(resource, known) => known.update(resource),
            Task::Columns(columns) => {
                let mut scratch = Vec::new();
                columns.iter_mut().for_each(|column| column.hash(names, &mut scratch));
            }
        };
        let cost =
            stale.iter().map(Stale::cost).chain(self.resources.iter().map(ResourceHash::cost));
        let is_small = cost.sum::<usize>() <= 2 * VALUES_IN_TASK;
        // One thread encodes a whole resource, so those start first, and the chunks fill in.
        let resources = (state.resources().iter().zip(&mut self.resources))
            .filter(|(resource, known)| {
                known.content.is_none() || known.content != resource.content_id()
            })
            .map(|(resource, known)| Task::Resource(resource, known));
        let mut rest = &mut stale[..];
        let columns = std::iter::from_fn(|| {
            let mut cost = 0;
            let last = rest.iter().position(|column| {
                cost += column.cost();
                cost >= VALUES_IN_TASK
            });
            let task = rest.split_off_mut(..last.map_or(rest.len(), |last| last + 1));
            task.filter(|task| !task.is_empty()).map(Task::Columns)
        });
        if is_small {
            let _mode = FloatMode::standard();
            resources.chain(columns).for_each(run);
        } else {
            for_each_task(resources.chain(columns), run);
        }
        self.bytes_read = self.chunks.record(&stale, names)?;
        self.resources.iter().find_map(|resource| resource.error.clone()).map_or(Ok(()), Err)
    }

    fn header(&mut self, state: &State<'_>) -> &XxHash3_64 {
        let key = (state.chunk_rows(), state.indices(), state.free_version());
        self.header.take_if(|header| header.key != key);
        let header = self.header.get_or_insert_with(|| {
            let mut root = XxHash3_64::new();
            write_numbers(&mut root, [state.chunk_rows(), state.indices(), state.schemas().len()]);
            write_bytes(&mut root, bytemuck::cast_slice(state.free_ids()));
            state.schemas().for_each(|schema| write_bytes(&mut root, schema.name().as_bytes()));
            root.write(bytemuck::cast_slice(&self.chunks.archetypes));
            Header { key, root }
        });
        &header.root
    }

    /// The root takes the pools and the flags whole, and not their hashes.
    fn write_tables(&mut self, state: &State<'_>, root: &mut XxHash3_64) -> Result<(), StateError> {
        let (pools, mut scratch, mut words) = (state.pools(), Vec::new(), Vec::new());
        write_numbers(root, [pools.len(), state.flags().len()]);
        self.tables.clear();
        let mut write = |root: &mut XxHash3_64, schema: usize, bytes: &[u8]| {
            write_bytes(root, bytes);
            self.tables.push((1 + schema, XxHash3_64::oneshot(bytes)));
        };
        for (schema, place, values) in pools {
            write_numbers(root, [schema, place as usize, values.count()]);
            write(root, schema, values.try_bytes(&self.names[1 + schema], &mut scratch)?);
        }
        for (schema, bits) in state.flags() {
            words.clear();
            words.extend(bits);
            write_numbers(root, [schema]);
            write(root, schema, bytemuck::cast_slice(&words));
        }
        Ok(())
    }
}

impl ResourceHash {
    /// About how many values it had the last time.
    fn cost(&self) -> usize {
        self.fields.iter().map(|field| field.bytes.len() / size_of::<u32>()).sum()
    }

    fn update(&mut self, resource: &ResourceView<'_>) {
        self.content = None;
        self.error = resource.try_encode(&mut self.fields, EncodedField::is_hashed).err();
        let mut root = RawHasher::<&[u8; DEFAULT_SECRET_LENGTH]>::new(SecretBuffer::default());
        self.fields.iter().for_each(|field| write_bytes(&mut root, &field.bytes));
        self.hash = root.finish();
        self.content = resource.content_id().filter(|_| self.error.is_none());
        if self.content.is_some() {
            // Content can be large, and is not encoded again.
            self.fields = Vec::new();
        }
    }
}

impl fmt::Debug for Header {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Header").field(&self.key).finish()
    }
}

fn write_numbers<const N: usize>(root: &mut impl std::hash::Hasher, numbers: [usize; N]) {
    root.write(bytemuck::cast_slice(&numbers.map(|number| number as u64)));
}

/// Each piece is written with its length, so no two states give the same input.
fn write_bytes(root: &mut impl std::hash::Hasher, bytes: &[u8]) {
    write_numbers(root, [bytes.len()]);
    root.write(bytes);
}
