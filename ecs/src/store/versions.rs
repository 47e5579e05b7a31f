//! Names the content of each part of the store, so that a copy or a hash can skip what it already has.
//!
//! # Layout
//!
//! ```text
//! layout       which blocks have rows, and the archetype and the order of those
//! blocks[n]    whole: the block           parts: its entities, each column, and each chunk value
//! free         whole: the free list       pages: each `FREE_PAGE` ids of it
//! tables[f]    each pool, the side table and the flag of fragment f
//! ```
//!
//! A write only stamps its column with the clock. Versions are worked out later: an *update* gives a new version to
//! all that was stamped since the last update. A restore copies the snapshot's versions along with its content. So
//! any snapshot can be compared with any world, whatever either has been through.
//!
//! # Invariants
//!
//! - In the whole process, one part with one version has one content. A table's version is also no other table's.
//! - When a block's rows change, all its parts get a new version. So equal entities imply an equal archetype.
//! - [`Version::EMPTY`] is the version of a block with no rows, and of the layout of a new store.
//! - The `now` of an update is from a mark that was taken while nothing could write those parts.
//! - The default table is valid for any store: it only makes everything look new.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::ids::FREE_PAGE;
use super::{Bits, Column, Ids, Place, SideTable, Store, Values};
use crate::fragment::{FragmentId, Fragments};

/// Names one content of one part of a world. It means nothing in another process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version(u64);

impl Version {
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// The versions of something that has parts, and of each part.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartVersions {
    pub whole: Version,
    pub parts: Vec<Version>,
}

impl PartVersions {
    pub fn copy_from(&mut self, other: &Self) {
        self.whole = other.whole;
        other.parts.clone_into(&mut self.parts);
    }

    /// Gives one version to the whole, and to each of `count` parts.
    pub fn fill(&mut self, version: Version, count: usize) {
        self.whole = version;
        self.parts.clear();
        self.parts.resize(count, version);
    }

    /// Whether both have this part, with the same content.
    #[inline]
    pub fn share(&self, other: &Self, part: usize) -> bool {
        self.parts.get(part).is_some_and(|version| other.parts.get(part) == Some(version))
    }
}

/// One block of a store, or one chunk of an image.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockVersions {
    pub versions: PartVersions,
    /// Its archetype's number in the store, or position in the image.
    pub archetype: usize,
    /// Its position in the archetype's list.
    pub position: usize,
}

impl BlockVersions {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.versions.whole == Version::EMPTY
    }

    pub fn clear(&mut self) {
        self.versions.fill(Version::EMPTY, 0);
    }
}

/// Where a fragment's values are, if they are not in blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Table {
    Pool(Place),
    Side,
    Flag,
}

impl Table {
    pub const COUNT: usize = 5;

    pub fn index(self) -> usize {
        match self {
            Self::Side => 0,
            Self::Flag => 4,
            // No pool is of `Place::Row`.
            Self::Pool(place) => place as usize,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TableVersion {
    pub version: Version,
    /// How many values it has, or a flag's words up to the last that is not zero.
    pub len: usize,
    /// The `now` of its last update.
    pub seen: u64,
}

/// A store's versions. A reader keeps the `Arc`, so the lock is never held while the caller's code runs.
#[derive(Debug, Default)]
pub(crate) struct SharedVersions(Box<Mutex<Arc<Versions>>>);

impl SharedVersions {
    pub fn lock(&self) -> MutexGuard<'_, Arc<Versions>> {
        // A borrow conflict can panic between two updates, and leaves the table valid.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Versions {
    /// The `now` of the last update of the blocks.
    pub seen: u64,
    pub layout: Version,
    /// By block number.
    pub blocks: Vec<BlockVersions>,
    /// The store's `shape` at the last update of the structure.
    pub shape: Option<u64>,
    /// The blocks that have rows, in the order of their numbers.
    pub used: Vec<usize>,
    /// The columns that can change, which a tag's cannot: a fragment, and a run of block numbers that all have it.
    stamped: Vec<(FragmentId, Range<usize>)>,
    /// The blocks that have chunk values.
    with_chunk_values: Vec<usize>,
    /// The archetypes that have entities, in iteration order.
    pub archetypes: Vec<usize>,
    /// By fragment: whether any of those archetypes has it.
    pub is_member: Vec<bool>,
    /// All the fragments, in the order of `Fragments::sort_key`.
    pub by_name: Vec<FragmentId>,
    pub free: PartVersions,
    pub free_len: usize,
    tables: Vec<[TableVersion; Table::COUNT]>,
}

impl Versions {
    /// Updates all that only a structural change can alter. It needs no lock. `update_columns` completes it.
    pub fn update_structure(&mut self, store: &Store, fragments: &Fragments) {
        self.add_fragments(fragments);
        self.update_free(&store.ids);
        if self.shape.replace(store.shape) == Some(store.shape) {
            return;
        }
        let lost = self.blocks.get(store.blocks.len()..).unwrap_or_default();
        let mut has_new_layout = !lost.iter().all(BlockVersions::is_empty);
        self.blocks.resize_with(store.blocks.len(), BlockVersions::default);
        let version = Version::unique();
        for (number, (known, block)) in self.blocks.iter_mut().zip(&store.blocks).enumerate() {
            if block.len() == 0 {
                if !known.is_empty() {
                    has_new_layout = true;
                    known.clear();
                }
            } else if block.reshaped > self.seen || known.is_empty() {
                // The other blocks keep their order, so the layout is the same if each of these is where it was.
                has_new_layout |= known.is_empty()
                    || known.archetype != block.archetype
                    || store.archetypes[block.archetype].blocks.get(known.position)
                        != Some(&number);
                known.versions.fill(version, 1 + block.columns.len() + block.chunk_values.len());
            }
        }
        if has_new_layout {
            let order = store.archetypes.iteration_order().iter().copied();
            let has_rows = |&number: &usize| store.archetypes.heads[number].rows > 0;
            self.set_layout(version, order.filter(has_rows), store);
        }
    }

    /// Lists the archetypes, blocks and columns in use, and where each block is. `in_use` is in iteration order.
    pub fn set_layout(
        &mut self,
        version: Version,
        in_use: impl Iterator<Item = usize>,
        store: &Store,
    ) {
        self.layout = version;
        self.archetypes.clear();
        self.is_member.fill(false);
        self.used.clear();
        for number in in_use {
            let archetype = &store.archetypes[number];
            self.used.extend_from_slice(&archetype.blocks);
            self.archetypes.push(number);
            archetype.members.iter().for_each(|it| self.is_member[it.fragment.index()] = true);
            for (position, &block) in archetype.blocks.iter().enumerate() {
                (self.blocks[block].archetype, self.blocks[block].position) = (number, position);
            }
        }
        self.used.sort_unstable();
        self.stamped.clear();
        self.with_chunk_values.clear();
        // By fragment: the position of its last run.
        let mut last_runs = vec![usize::MAX; self.is_member.len()];
        for &number in &self.used {
            let block = &store.blocks[number];
            let columns = store.archetypes[block.archetype].members.iter().zip(&block.columns);
            for (member, _) in columns.filter(|(_, column)| !column.is_tag()) {
                let last = &mut last_runs[member.fragment.index()];
                match self.stamped.get_mut(*last) {
                    Some((_, run)) if run.end == number => run.end += 1,
                    _ => {
                        *last = self.stamped.len();
                        self.stamped.push((member.fragment, number..number + 1));
                    }
                }
            }
            self.with_chunk_values.extend((!block.chunk_values.is_empty()).then_some(number));
        }
    }

    /// Updates the blocks' columns and chunk values, and the pools.
    pub fn update_columns(&mut self, store: &Store, now: u64) {
        let (version, seen) = (Version::unique(), self.seen);
        let mut renew = |number: usize, at: usize| {
            let versions = &mut self.blocks[number].versions;
            (versions.whole, versions.parts[1 + at]) = (version, version);
        };
        for (fragment, run) in &self.stamped {
            let window = store.index.window(*fragment).expect("a block has it");
            let entries = &window.entries[run.start - window.first..run.end - window.first];
            for (entry, number) in entries.iter().zip(run.start..) {
                if entry.changed.load(Relaxed) > seen {
                    renew(number, entry.column as usize);
                }
            }
        }
        for &number in &self.with_chunk_values {
            let block = &store.blocks[number];
            for (values, at) in block.chunk_values.iter().zip(block.columns.len()..) {
                if !values.column().is_tag() && values.column().changed.load(Relaxed) > seen {
                    renew(number, at);
                }
            }
        }
        self.seen = now;
        for pool in &store.pools.0 {
            self.update_values(pool.fragment, Table::Pool(pool.place), &pool.values, now);
        }
    }

    pub fn update_side(&mut self, table: &SideTable, now: u64) {
        self.update_values(table.fragment, Table::Side, table.values(), now);
    }

    pub fn update_flag(&mut self, flag: FragmentId, bits: &Bits, now: u64) {
        let known = self.table_mut(flag, Table::Flag);
        if bits.changed > known.seen || known.version == Version::EMPTY {
            (known.version, known.len) = (Version::unique(), bits.words().len());
        }
        known.seen = now;
    }

    pub fn table(&self, fragment: FragmentId, table: Table) -> TableVersion {
        self.tables[fragment.index()][table.index()]
    }

    pub fn table_mut(&mut self, fragment: FragmentId, table: Table) -> &mut TableVersion {
        &mut self.tables[fragment.index()][table.index()]
    }

    fn update_values(&mut self, fragment: FragmentId, table: Table, values: &Values, now: u64) {
        let known = self.table_mut(fragment, table);
        if values.column().changed.load(Relaxed) > known.seen || values.len() != known.len {
            (known.version, known.len) = (Version::unique(), values.len());
        }
        known.seen = now;
    }

    fn add_fragments(&mut self, fragments: &Fragments) {
        let known = self.by_name.len();
        self.by_name.extend(fragments.all().skip(known));
        let count = self.by_name.len();
        if count > known {
            self.by_name.sort_by_key(|&id| fragments.sort_key(id));
            self.is_member.resize(count, false);
            self.tables.resize(count, Default::default());
        }
    }

    fn update_free(&mut self, ids: &Ids) {
        let (len, mut version) = (ids.free().len(), None);
        let mut new_version = || *version.get_or_insert_with(Version::unique);
        let (pushed_from, swapped_pages) = ids.take_free_changes();
        let resized_from = (len != self.free_len).then(|| len.min(self.free_len));
        if let Some(first) = pushed_from.into_iter().chain(resized_from).min() {
            self.free.parts.truncate(first.min(len) / FREE_PAGE);
            self.free.parts.resize(len.div_ceil(FREE_PAGE), new_version());
        }
        for page in swapped_pages {
            self.free.parts.get_mut(page).into_iter().for_each(|part| *part = new_version());
        }
        (self.free.whole, self.free_len) = (version.unwrap_or(self.free.whole), len);
    }
}

impl Column {
    /// Whether its values are their own encoding.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.element().is_plain()
    }

    /// Whether its encoding is always empty. It is well worth skipping: on some processors, to copy or compare no
    /// bytes at a dangling address takes a hundred nanoseconds.
    #[inline]
    pub(crate) fn is_tag(&self) -> bool {
        self.size() == 0 && self.is_plain()
    }
}
