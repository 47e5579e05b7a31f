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

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::ids::FREE_PAGE;
use super::layout::Layout;
use super::{Archetypes, Bits, Block, Column, Ids, Place, SideTable, Store, Values, ones};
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
    pub layout: Layout,
    /// A rollback often returns to it.
    previous_layout: Layout,
    /// By block number.
    pub blocks: Vec<BlockVersions>,
    /// The store's `shape` at the last update of the structure.
    pub shape: Option<u64>,
    /// By fragment: how many members it is of the archetypes in use.
    pub member_counts: Vec<u32>,
    /// A bit for each of those archetypes.
    counted: Vec<u64>,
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
        // Most blocks can be empty spares, so this visits only those that had rows. If they do not hold every entity,
        // then another has gained rows.
        let (version, mut has_new_layout, mut rows) = (Version::unique(), false, 0);
        let parts = |block: &Block| 1 + block.columns.len() + block.chunk_values.len();
        for &number in &self.layout.used {
            let known = &mut self.blocks[number];
            let Some(block) = store.blocks.get(number).filter(|block| block.len() > 0) else {
                has_new_layout = true;
                known.clear();
                continue;
            };
            rows += block.len();
            if block.reshaped > self.seen {
                // The other blocks keep their order, so the layout is the same if each of these is where it was.
                has_new_layout |= known.archetype != block.archetype
                    || store.archetypes[block.archetype].blocks.get(known.position)
                        != Some(&number);
                known.versions.fill(version, parts(block));
            }
        }
        self.blocks.resize_with(store.blocks.len(), BlockVersions::default);
        if has_new_layout || rows != store.ids.living() {
            self.set_layout(version, store);
            for &number in &self.layout.used {
                if self.blocks[number].is_empty() {
                    self.blocks[number].versions.fill(version, parts(&store.blocks[number]));
                }
            }
        }
    }

    /// Gives the store's present layout this version, and notes where each block is.
    pub fn set_layout(&mut self, version: Version, store: &Store) {
        std::mem::swap(&mut self.layout, &mut self.previous_layout);
        if self.layout.version != version {
            self.layout.rebuild(version, store, self.member_counts.len());
        }
        self.count_members(&store.archetypes);
        for &number in &self.layout.used {
            let (known, listing) = (&mut self.blocks[number], store.index.listing(number));
            (known.archetype, known.position) =
                (listing.archetype as usize, listing.position as usize);
        }
    }

    /// Visits only the archetypes that have come into use, or gone out of it.
    fn count_members(&mut self, archetypes: &Archetypes) {
        let now = &archetypes.has_blocks;
        self.counted.resize(now.len(), 0);
        for number in ones(self.counted.iter().zip(now).map(|(old, new)| old ^ new)) {
            let step = if archetypes[number].blocks.is_empty() { -1 } else { 1 };
            for member in &archetypes[number].members {
                let count = &mut self.member_counts[member.fragment.index()];
                *count = count.wrapping_add_signed(step);
            }
        }
        self.counted.copy_from_slice(now);
    }

    /// Updates the blocks' columns and chunk values, and the pools.
    pub fn update_columns(&mut self, store: &Store, now: u64) {
        let (version, seen) = (Version::unique(), self.seen);
        let mut renew = |number: usize, at: usize| {
            let versions = &mut self.blocks[number].versions;
            (versions.whole, versions.parts[1 + at]) = (version, version);
        };
        for (fragment, run) in &self.layout.stamped {
            let window = store.index.window(*fragment).expect("a block has it");
            let entries = &window.entries[run.start - window.first..run.end - window.first];
            for (entry, number) in entries.iter().zip(run.start..) {
                if entry.changed.load(Relaxed) > seen {
                    renew(number, entry.column as usize);
                }
            }
        }
        for &number in &self.layout.with_chunk_values {
            let block = &store.blocks[number];
            for (values, at) in block.chunk_values.iter().zip(block.columns.len()..) {
                if !values.column().is_tag() && values.changed.load(Relaxed) > seen {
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
        if values.changed.load(Relaxed) > known.seen || values.len() != known.len {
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
            self.member_counts.resize(count, 0);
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
