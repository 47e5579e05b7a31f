//! The rows of the table: what each one times, and what it checks.
//!
//! Names in backticks are from `scene.rs`. "The checksum" is the `checksum` of the `digest` of
//! every entity. A row's checks are made in the order given here.

use crate::scene::{ENTITIES, KINDS, LARGE, PER_KIND, SMALL};

/// Unless a row says otherwise, its world starts with `ENTITIES` entities, each with the
/// `position`, `velocity` and `health` of its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    /// Fills a fresh world in one call. Checks the checksum.
    BatchSpawn,
    /// Fills a fresh world, one call for each entity. Checks the checksum.
    SingleSpawn,
    /// Calls `advance` on `SMALL` entities. Checks the checksum.
    IterateSmall,
    /// Calls `advance` on `LARGE` entities. Checks the checksum.
    IterateLarge,
    /// Negates the one fragment that `KINDS` archetypes of `PER_KIND` entities share. It starts as
    /// the `health` of the index within the archetype. Checks the `checksum` of its bits.
    IterateFragmented,
    /// Calls `steer` on `LARGE` entities, on every core. Checks the checksum.
    IterateParallel,
    /// Adds a fragment holding `EXTRA` to each entity by id, in spawn order, then removes it in the
    /// same order. After each half, checks how many entities hold `EXTRA`, then the checksum.
    AddRemoveFragment,
    /// As `AddRemoveFragment`, with a tag that moves the entity to another archetype.
    AddRemoveTag,
    /// As `AddRemoveFragment`, on all that match a query, in any order. Finding them is timed.
    BulkFragment,
    /// As `AddRemoveTag`, on all that match a query, in any order. Finding them is timed.
    BulkTag,
    /// As `AddRemoveTag`, with a marker that leaves the entity where it is.
    Toggle,
    /// Reads each position by id, in `shuffled` order. Checks the `checksum` of each `glance`.
    RandomAccess,
    /// Takes the next `ENTITIES` of `replacements`, despawning and spawning one entity for each.
    /// Checks the checksum.
    Churn,
    /// Copies ids and fragments to reused memory. Checks the count of ids, then the checksum.
    Snapshot,
    /// Untimed, calls `advance` on every entity and makes the first `REPLACED` of `replacements`.
    /// Timed, brings back the snapshot. Checks the checksum before and after that, then the
    /// `sequence` of the positions that the original ids lead to.
    Restore,
}

impl Row {
    const NAMES: [(Self, &str); 15] = [
        (Self::BatchSpawn, "batch spawn"),
        (Self::SingleSpawn, "single spawn"),
        (Self::IterateSmall, "iteration, 10,000"),
        (Self::IterateLarge, "iteration, 1,000,000"),
        (Self::IterateFragmented, "fragmented iteration"),
        (Self::IterateParallel, "parallel iteration"),
        (Self::AddRemoveFragment, "add and remove a fragment"),
        (Self::AddRemoveTag, "add and remove a tag"),
        (Self::BulkFragment, "add and remove a fragment, bulk"),
        (Self::BulkTag, "add and remove a tag, bulk"),
        (Self::Toggle, "toggle on and off"),
        (Self::RandomAccess, "random access"),
        (Self::Churn, "churn"),
        (Self::Snapshot, "snapshot"),
        (Self::Restore, "restore"),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|(row, _)| row)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(row, _)| *row == self).expect("every row is listed").1
    }

    /// The size of the world, which is also what one pass is divided by.
    pub fn entities(self) -> u32 {
        match self {
            Self::IterateSmall => SMALL,
            Self::IterateLarge | Self::IterateParallel => LARGE,
            Self::IterateFragmented => KINDS * PER_KIND,
            _ => ENTITIES,
        }
    }

    /// How often a sample repeats its work, so that it outlasts the cold cache that the contender
    /// before it left.
    pub fn passes(self) -> u32 {
        match self {
            Self::IterateSmall => 500,
            // Odd, or the negations would cancel and the check would pass without them.
            Self::IterateFragmented => 10_001,
            Self::IterateLarge | Self::RandomAccess | Self::Snapshot => 10,
            _ => 1,
        }
    }
}
