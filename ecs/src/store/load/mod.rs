//! Makes the simulation's rows those of a snapshot. It touches only the parts whose versions differ.
//!
//! While [`Store::load`] runs, the store's ids and blocks disagree, so none of the caller's code may run. Values that
//! need such code are made first, by [`Load::new`]. The old values are returned, to be dropped last.
//!
//! An encoded type that needs no such code cannot fail to decode, as an image's bytes fit their description. Where a
//! block keeps its rows, its values are decoded over the old ones, and so keep their strings and lists.

mod ids;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{
    Bits, Block, BlockVersions, Column, Element, Member, Place, SideTable, Store, Values, Versions,
};
use crate::fragment::{FragmentId, Fragments};
use crate::state::{Archetype, ChunkImage, Image, why_refused};

/// The work of one restore.
pub(crate) struct Load<'a> {
    image: &'a Image,
    /// The world's fragment for each of the image's schemas.
    fragments: &'a [FragmentId],
    /// The chunks that differ from the block of their number, in the order of those numbers.
    chunks: Vec<ChangedChunk<'a>>,
    /// The columns and chunk values that were decoded, in the order of their chunks.
    decoded: Vec<Values>,
    /// The columns to decode over their old values: the block, the position in it, the fragment, and the bytes.
    overwritten: Vec<(usize, usize, FragmentId, &'a [u8])>,
}

struct ChangedChunk<'a> {
    image: &'a ChunkImage,
    archetype: &'a Archetype,
    saved: &'a BlockVersions,
    /// Whether its rows differ, and so all its columns.
    is_reshaped: bool,
}

/// What a restore took out of the store.
#[derive(Default)]
pub(crate) struct Unloaded {
    blocks: Vec<Block>,
    pub values: Vec<Values>,
    pub sides: Vec<SideTable>,
}

impl<'a> Load<'a> {
    /// Decodes each differing column, except for the row columns that can be written in place later.
    pub fn new(
        image: &'a Image,
        fragments: &'a [FragmentId],
        types: &Fragments,
        current: &Versions,
    ) -> Result<Self, String> {
        let (mut chunks, mut decoded, absent) = (Vec::new(), Vec::new(), BlockVersions::default());
        let mut overwritten = Vec::new();
        let is_all_plain = fragments.iter().all(|&id| types[id].element.is_plain())
            && image.data().pools.iter().all(|(place, _)| *place != Place::Chunk);
        for &number in &image.versions.used {
            let saved = &image.versions.blocks[number];
            let own = &current.blocks.get(number).unwrap_or(&absent).versions;
            if saved.versions.whole == own.whole {
                continue;
            }
            let archetype = &image.data().archetypes[saved.archetype];
            let chunk = &archetype.chunks[saved.position];
            let columns = if is_all_plain { &[][..] } else { &chunk.columns };
            let is_reshaped = !saved.versions.share(own, 0);
            for (at, (member, bytes)) in archetype.members.iter().zip(columns).enumerate() {
                let (fragment, is_row) = (fragments[member.schema], member.place == Place::Row);
                let element = &types[fragment].element;
                if saved.versions.share(own, 1 + at) || is_row && element.is_plain() {
                    continue;
                }
                if is_row && !is_reshaped && element.decode_over.is_some() {
                    overwritten.push((number, at, fragment, &bytes[..]));
                } else {
                    let len = if is_row { chunk.entities.len() } else { 1 };
                    decoded.push(decode_values(fragment, len, bytes, types)?);
                }
            }
            chunks.push(ChangedChunk { image: chunk, archetype, saved, is_reshaped });
        }
        Ok(Self { image, fragments, chunks, decoded, overwritten })
    }
}

/// `len` values of a fragment, from their encoding.
pub(crate) fn decode_values(
    fragment: FragmentId,
    len: usize,
    bytes: &[u8],
    types: &Fragments,
) -> Result<Values, String> {
    let refusal = || why_refused(types[fragment].schema().expect("it is saved"), bytes);
    Values::try_decode(&types[fragment].element, len, bytes).ok_or_else(refusal)
}

impl Store {
    /// Loads the rows and the ids, and makes `versions` those of the image. It must be up to date, and be what `load`
    /// was made from. The caller restores the pools, and the flags and side tables that are saved.
    pub fn load(&mut self, load: Load<'_>, versions: &mut Versions, types: &Fragments) -> Unloaded {
        let (data, saved, mut unloaded) =
            (load.image.data(), &load.image.versions, Unloaded::default());
        for &(block, at, fragment, bytes) in &load.overwritten {
            let now = self.now();
            self.index.stamp(fragment, block, now);
            self.blocks[block].decode_over(at, bytes);
        }
        let is_resized = data.chunk_rows != self.chunk_rows;
        let has_new_layout = is_resized || saved.layout != versions.layout.version;
        let is_gone =
            |&number: &usize| saved.blocks.get(number).is_none_or(BlockVersions::is_empty);
        let candidates = if has_new_layout { &versions.layout.used[..] } else { &[] };
        let gone = Vec::from_iter(candidates.iter().copied().filter(is_gone));
        let count = self.blocks.len().max(saved.blocks.len());
        self.unused_blocks.extend(self.blocks.len()..count);
        self.blocks.resize_with(count, Block::default);
        versions.blocks.resize_with(count, BlockVersions::default);

        let reshaped = load
            .chunks
            .iter()
            .filter(|it| has_new_layout && it.is_reshaped)
            .map(|it| it.image.number);
        let replaced = gone.iter().copied().chain(reshaped).map(|number| &self.blocks[number]);
        let stale = Vec::from_iter(replaced.filter(|it| it.len() > 0).map(|it| it.archetype));

        self.load_ids(&load, &gone, versions, types, &mut unloaded);
        for &number in &gone {
            unloaded.blocks.push(self.release_block(number));
            versions.blocks[number].clear();
        }
        if is_resized {
            // No spare may be larger than a chunk, and no block number may be too large for an id's record.
            self.chunk_rows = data.chunk_rows;
            for spare in self.archetypes.iter_mut().filter_map(|it| it.spare.take()) {
                self.blocks[spare] = Block::default();
                self.unused_blocks.push(spare);
            }
            self.blocks.truncate(saved.blocks.len());
            versions.blocks.truncate(saved.blocks.len());
        }

        // `moved` has the chunks whose columns are at new addresses, and `resized` the archetypes with other lengths.
        let (mut decoded, mut moved, mut resized) =
            (load.decoded.into_iter(), Vec::new(), Vec::new());
        for chunk in &load.chunks {
            let number = chunk.image.number;
            let known = &mut versions.blocks[number];
            let has_moved = if chunk.is_reshaped {
                let archetype = match has_new_layout {
                    true => self.archetype_of(chunk, load.fragments, types),
                    false => self.blocks[number].archetype,
                };
                resized.extend(
                    (self.blocks[number].len() != chunk.image.entities.len()).then_some(archetype),
                );
                self.shape += 1;
                self.load_block(archetype, chunk.image, &mut decoded, types, &mut unloaded)
            } else {
                self.load_columns(chunk, known, &mut decoded, &mut unloaded);
                false
            };
            moved.extend(has_moved.then_some(chunk));
            known.versions.copy_from(&chunk.saved.versions);
        }
        if has_new_layout {
            self.load_layout(&data.archetypes, stale);
            versions.set_layout(saved.layout, self);
        } else {
            // A block that was replaced has lost its link to the next.
            resized.extend(moved.iter().map(|chunk| self.blocks[chunk.image.number].archetype));
            resized.sort_unstable();
            resized.dedup();
            resized.into_iter().for_each(|archetype| self.relink(archetype));
        }
        for chunk in moved {
            self.index_block(self.blocks[chunk.image.number].archetype, chunk.saved.position);
        }
        unloaded
    }

    /// The number of a chunk's archetype, which is made if need be.
    fn archetype_of(
        &mut self,
        chunk: &ChangedChunk<'_>,
        fragments: &[FragmentId],
        types: &Fragments,
    ) -> usize {
        let members = chunk.archetype.members.iter().map(|it| Member {
            fragment: fragments[it.schema],
            place: it.place,
            value: it.value,
        });
        let old = &self.blocks[chunk.image.number];
        if old.capacity > 0
            && self.archetypes[old.archetype].members.iter().copied().eq(members.clone())
        {
            return old.archetype;
        }
        let number = self.archetypes.of(members.clone().collect(), types);
        assert!(self.archetypes[number].members.iter().copied().eq(members));
        number
    }

    /// Replaces a whole block, after `load_ids`. It keeps its memory if its columns are plain and stay the same.
    /// Returns whether it must be indexed again.
    fn load_block(
        &mut self,
        archetype: usize,
        chunk: &ChunkImage,
        decoded: &mut impl Iterator<Item = Values>,
        types: &Fragments,
        unloaded: &mut Unloaded,
    ) -> bool {
        let (now, len, block) = (self.now(), chunk.entities.len(), &mut self.blocks[chunk.number]);
        if block.len() == 0 && block.capacity > 0 {
            self.archetypes[block.archetype].spare = None;
        }
        let own = &self.archetypes[archetype];
        let is_kept = block.archetype == archetype
            && (1..=self.chunk_rows).contains(&block.capacity)
            && block.columns.iter().all(Column::is_plain);
        let has_moved = !is_kept || block.len() == 0 || block.capacity < len;
        if is_kept {
            if block.capacity < len {
                block.resize(len);
            }
            let columns = block.columns.iter_mut().zip(&chunk.columns);
            columns
                .filter(|(column, _)| !column.is_tag())
                .for_each(|(column, bytes)| column.decode_plain(len, bytes));
            block.entities.truncate(len);
            block.entities.extend_from_slice(&chunk.entities[block.entities.len()..]);
        } else {
            let elements = own.members[..own.columns].iter().map(|it| &types[it.fragment].element);
            let bytes = chunk.columns.iter().map(Vec::as_slice);
            let column = |(element, bytes): (&Arc<Element>, _)| match element.is_plain() {
                true => Values::decode(element, len, bytes),
                false => decoded.next().expect("it was decoded"),
            };
            let new = Block::of_columns(&chunk.entities, elements.zip(bytes).map(column));
            unloaded.blocks.push(std::mem::replace(block, new));
        }
        unloaded.values.append(&mut block.chunk_values);
        block.chunk_values.extend(decoded.take(chunk.columns.len() - own.columns));
        (block.archetype, block.reshaped) = (archetype, now);
        has_moved
    }

    /// Replaces the columns that differ, in a block whose rows stay. No row column moves in memory.
    fn load_columns(
        &mut self,
        chunk: &ChangedChunk<'_>,
        known: &BlockVersions,
        decoded: &mut impl Iterator<Item = Values>,
        unloaded: &mut Unloaded,
    ) {
        let (now, block) = (self.now(), &mut self.blocks[chunk.image.number]);
        let (len, mut next) = (block.len(), || decoded.next().expect("it was decoded"));
        let versions = chunk.saved.versions.parts[1..].iter().zip(&known.versions.parts[1..]);
        for (at, _) in versions.enumerate().filter(|(_, (saved, own))| saved != own) {
            let bytes = &chunk.image.columns[at];
            if let Some(at) = at.checked_sub(block.columns.len()) {
                unloaded.values.push(std::mem::replace(&mut block.chunk_values[at], next()));
                block.chunk_values[at].changed.store(now, Relaxed);
                continue;
            }
            if block.columns[at].is_plain() {
                block.columns[at].decode_plain(len, bytes);
            } else if block.columns[at].element().decode_over.is_none() {
                let mut values = next();
                swap_values(block, at, &mut values);
                unloaded.values.push(values);
            }
            let fragment = self.archetypes[block.archetype].members[at].fragment;
            self.index.stamp(fragment, chunk.image.number, now);
        }
    }

    /// Lists the blocks, which are all loaded, in their archetypes. `stale` has the archetypes that have lost or
    /// replaced a block. The others are touched only if their lists differ.
    fn load_layout(&mut self, archetypes: &[Archetype], mut stale: Vec<usize>) {
        stale.iter().for_each(|&number| self.archetypes[number].blocks.clear());
        for archetype in archetypes {
            let number = self.blocks[archetype.chunks[0].number].archetype;
            let (listed, saved) =
                (&mut self.archetypes[number].blocks, archetype.chunks.iter().map(|it| it.number));
            if !listed.iter().copied().eq(saved.clone()) {
                listed.clear();
                listed.extend(saved);
                stale.push(number);
            }
        }
        stale.sort_unstable();
        stale.dedup();
        stale.into_iter().for_each(|number| self.reindex_moved(number));
        self.unused_blocks
            .retain(|&number| self.blocks.get(number).is_some_and(|it| it.capacity == 0));
        self.shape += 1;
    }

    /// Replaces a flag's bits.
    pub fn load_flag(&mut self, flag: FragmentId, words: &[u64]) -> &Bits {
        let (now, bits) = (self.now(), self.flags.bits(flag));
        bits.words.clear();
        bits.words.extend(words.iter().copied().map(AtomicU64::new));
        bits.changed = now;
        bits
    }

    /// Stamps a pool or a side table that a restore has replaced.
    pub fn stamp_loaded(&mut self, values: &Values) {
        values.changed.store(self.now(), Relaxed);
    }
}

/// Exchanges the values of a block's column with those of a list.
#[expect(unsafe_code, reason = "swaps untyped values")]
fn swap_values(block: &mut Block, at: usize, values: &mut Values) {
    let (ours, theirs) = (&block.columns[at], values.column());
    assert!(Arc::ptr_eq(ours.element(), theirs.element()) && block.len() == values.len());
    // SAFETY: both are borrowed exclusively, and hold this many values of one type. Each value keeps one owner.
    unsafe {
        std::ptr::swap_nonoverlapping(ours.address(0), theirs.address(0), block.len() * ours.size())
    }
}
