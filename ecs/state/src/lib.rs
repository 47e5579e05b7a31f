//! One number for the whole simulation state of a [`World`].
//!
//! The hash follows the channels that types declare, so there is no list of fields to keep up.
//! It covers every `sim` fragment, tag and resource, `content` resources, entity ids with their
//! generations, the free ids, and the order of rows.
//!
//! ```
//! use throng_ecs::{Fragment, World};
//! use throng_state::Hasher;
//!
//! #[derive(Clone, Copy, Fragment)]
//! #[channel(sim)]
//! struct Health(u32);
//!
//! let (mut world, mut hasher) = (World::new(), Hasher::new());
//! let knight = world.spawn((Health(10),));
//! let before = hasher.hash(&world)?;
//!
//! world.spawn_local(("a spark",));
//! assert_eq!(hasher.hash(&world)?, before);
//! world.get_mut::<Health>(knight).unwrap().0 -= 1;
//! assert_ne!(hasher.hash(&world)?, before);
//! # Ok::<(), throng_ecs::StateError>(())
//! ```

use std::fmt;

use rayon::prelude::*;
use throng_ecs::state::{ChunkState, ContentId, ResourceState};
use throng_ecs::{StateError, World};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

#[cfg(target_endian = "big")]
compile_error!("columns are hashed as they lie in memory, which must be little-endian");

/// The hash of a simulation state. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateHash(u64);

impl StateHash {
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

/// Hashes worlds with XXH3. Keep one between ticks: it remembers the hashes of content.
#[derive(Debug, Default)]
pub struct Hasher {
    content: Vec<(ContentId, u64)>,
    encoding: Vec<u8>,
}

impl Hasher {
    /// A hasher that has seen no content.
    pub fn new() -> Self {
        Self::default()
    }

    /// Hashes the world's simulation state, with its chunks spread over the current rayon pool.
    pub fn hash(&mut self, world: &World) -> Result<StateHash, StateError> {
        let state = world.state()?;
        let mut outline = Outline(Xxh3::new());
        outline.number(state.indices().into());
        outline.bytes(bytemuck::cast_slice(state.free_ids()));

        let chunks: Vec<_> = state.archetypes().flat_map(|archetype| archetype.chunks()).collect();
        let digests: Vec<u64> = chunks.into_par_iter().map(hash_chunk).collect();
        outline.bytes(bytemuck::cast_slice(&digests));
        outline.number(state.archetypes().len() as u64);
        for archetype in state.archetypes() {
            outline.number(archetype.chunks().len() as u64);
            outline.number(archetype.fragments().len() as u64);
            archetype.fragments().for_each(|name| outline.bytes(name.as_bytes()));
        }

        let known = std::mem::take(&mut self.content);
        for resource in state.resources() {
            outline.bytes(resource.name().as_bytes());
            outline.number(self.hash_resource(resource, &known));
        }
        Ok(StateHash(outline.0.digest()))
    }

    fn hash_resource(&mut self, resource: &ResourceState<'_>, known: &[(ContentId, u64)]) -> u64 {
        let hash_with = |encoding: &mut Vec<u8>| {
            encoding.clear();
            resource.encode(encoding);
            xxh3_64(encoding)
        };
        let Some(id) = resource.content_id() else { return hash_with(&mut self.encoding) };
        let digest = match known.iter().find(|(seen, _)| *seen == id) {
            Some(&(_, digest)) => digest,
            // Content can be large, so its buffer is not kept.
            None => hash_with(&mut Vec::new()),
        };
        self.content.push((id, digest));
        digest
    }
}

fn hash_chunk(chunk: ChunkState<'_>) -> u64 {
    let entities = xxh3_64(bytemuck::cast_slice(chunk.entities()));
    chunk
        .columns()
        .fold(entities, |digest, column| xxh3_64(bytemuck::cast_slice(&[digest, xxh3_64(column)])))
}

/// The top of the hash tree. Each part carries its length, so no two states share an outline.
struct Outline(Xxh3);

impl Outline {
    fn number(&mut self, number: u64) {
        self.0.update(&number.to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.update(bytes);
    }
}
