//! The hash of each chunk's entities and columns, kept from one hash of a world to the next.
//!
//! # Layout
//!
//! ```text
//! words      [24, entities, column, column][16, entities, column] ..      one group for each chunk
//! ```
//!
//! The groups are in iteration order, and each starts with the length of its hashes in bytes. So `words` is the very
//! input of the root hash. `versions` and `parts` have an entry for each word. A word's version is recorded only once
//! the word is right, so an `encode` that fails or panics leaves nothing false behind.

use throng_ecs::StateError;
use throng_ecs::state::{ChunkView, State, Version};
use twox_hash::XxHash3_64;

/// A task hashes about this many values. Less work than one task is not worth another thread.
pub const VALUES_IN_TASK: usize = 1 << 15;
/// To start on a column costs as much as this many values.
const COLUMN_COST: usize = 16;
/// The part of a word that is a length.
const NO_PART: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct ChunkHashes {
    /// The archetypes and their members, as the root hash takes them.
    pub archetypes: Vec<u64>,
    pub words: Vec<u64>,
    /// The version that was hashed. Beside a length, that of the whole chunk.
    versions: Vec<Version>,
    /// The part of a digest that the word counts for: 0 for entities, and then each fragment.
    parts: Vec<u32>,
    /// By part: whether it is a tag, whose hash never changes.
    tags: Vec<bool>,
    /// By chunk number: where its group starts.
    starts: Vec<Option<usize>>,
}

/// A list of entities or a column that must be hashed again.
pub struct Stale<'s> {
    chunk: ChunkView<'s>,
    /// 0 for the entities, and then each column.
    position: u32,
    part: u32,
    hash: u64,
    /// In bytes. `None` until it is hashed, and if a value is too deep.
    length: Option<usize>,
}

impl ChunkHashes {
    /// Makes a group for each chunk of a state. A chunk keeps the hashes of its number, if its rows are the same.
    pub fn lay_out(&mut self, state: &State<'_>) {
        let (count, members) =
            state.archetypes().fold((0, 1), |(words, numbers), (members, chunks)| {
                (words + chunks.len() * (2 + members.len()), numbers + 2 + 3 * members.len())
            });
        let old_words = std::mem::replace(&mut self.words, Vec::with_capacity(count));
        let old_versions = std::mem::replace(&mut self.versions, Vec::with_capacity(count));
        let old_starts = std::mem::take(&mut self.starts);
        self.starts.resize(state.chunks().next_back().map_or(0, |last| last.number + 1), None);
        self.parts.clear();
        self.parts.reserve(count);
        self.archetypes.clear();
        self.archetypes.reserve(members);
        self.tags.clear();
        self.tags.extend([false].into_iter().chain(state.schemas().map(|schema| schema.is_tag())));
        let of_nothing = XxHash3_64::oneshot(&[]);
        self.archetypes.push(state.archetypes().len() as u64);
        for (members, chunks) in state.archetypes() {
            self.archetypes.extend([members.len() as u64, chunks.len() as u64]);
            for member in &members {
                self.archetypes.extend([
                    member.schema as u64,
                    member.place as u64,
                    member.value.into(),
                ]);
            }
            for chunk in chunks {
                let (start, own) = (self.words.len(), chunk.part_versions());
                self.starts[chunk.number] = Some(start);
                self.parts.extend([NO_PART, 0]);
                self.parts
                    .extend(members.iter().take(own.len() - 1).map(|it| 1 + it.schema as u32));
                let old = old_starts.get(chunk.number).copied().flatten();
                if let Some(old) = old.filter(|old| old_versions[old + 1] == own[0]) {
                    self.words.extend_from_slice(&old_words[old..=old + own.len()]);
                    self.versions.extend_from_slice(&old_versions[old..=old + own.len()]);
                } else {
                    self.words.push((size_of::<u64>() * own.len()) as u64);
                    self.words.resize(self.parts.len(), of_nothing);
                    self.versions.resize(self.parts.len(), Version::default());
                }
            }
        }
    }

    /// What has changed, in a state that has the layout of the last `lay_out`.
    pub fn stale<'s>(&self, state: &'s State<'_>) -> Vec<Stale<'s>> {
        let mut stale = Vec::new();
        for chunk in state.chunks() {
            let start = self.start(chunk);
            if self.versions[start] == chunk.version() {
                continue;
            }
            for (position, version) in chunk.part_versions().iter().enumerate() {
                let word = start + 1 + position;
                let part = self.parts[word];
                if !self.tags[part as usize] && self.versions[word] != *version {
                    stale.push(Stale {
                        chunk,
                        position: position as u32,
                        part,
                        hash: 0,
                        length: None,
                    });
                }
            }
        }
        stale
    }

    /// Takes in all that `stale` gave, once it is hashed. Returns how many bytes that read.
    pub fn record(&mut self, stale: &[Stale<'_>], names: &[String]) -> Result<u64, StateError> {
        let mut bytes_read = 0;
        for group in stale.chunk_by(|a, b| a.chunk.number == b.chunk.number) {
            let (chunk, start) = (group[0].chunk, self.start(group[0].chunk));
            self.versions[start] = Version::default();
            for &Stale { position, part, hash, length, .. } in group {
                let length =
                    length.ok_or_else(|| StateError::TooDeep(names[part as usize].clone()))?;
                self.words[start + 1 + position as usize] = hash;
                self.versions[start + 1 + position as usize] =
                    chunk.part_versions()[position as usize];
                bytes_read += length as u64;
            }
            self.versions[start] = chunk.version();
        }
        Ok(bytes_read)
    }

    /// Each hash in iteration order, with the part of a digest that it counts for.
    pub fn by_part(&self) -> impl Iterator<Item = (usize, u64)> {
        let words = self.parts.iter().zip(&self.words).filter(|(part, _)| **part != NO_PART);
        words.map(|(&part, &hash)| (part as usize, hash))
    }

    #[inline]
    fn start(&self, chunk: ChunkView<'_>) -> usize {
        self.starts[chunk.number].expect("it was laid out")
    }
}

impl Stale<'_> {
    /// About how many values it has.
    pub fn cost(&self) -> usize {
        COLUMN_COST + self.chunk.entities().len()
    }

    /// `names` has the name of each part of a digest.
    pub fn hash(&mut self, names: &[String], scratch: &mut Vec<u8>) {
        let column = self.position.checked_sub(1).map(|at| self.chunk.column(at as usize));
        let bytes = match &column {
            Some(column) => column.try_bytes(&names[self.part as usize], scratch),
            None => Ok(bytemuck::cast_slice(self.chunk.entities())),
        };
        if let Ok(bytes) = bytes {
            (self.hash, self.length) = (XxHash3_64::oneshot(bytes), Some(bytes.len()));
        }
    }
}
