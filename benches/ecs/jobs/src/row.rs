//! The rows of the table, and the sizes at which each is run.

use std::fmt;
use std::ops::Range;

/// A world of units. Each has a position, a velocity and a health, and the tags of its archetype.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// How many units there are.
    pub entities: u32,
    /// How many archetypes they are spread over. With too few units, the other archetypes exist but are empty.
    pub archetypes: u32,
}

impl Size {
    /// The sizes at which most rows are run.
    pub const GRID: [Self; 6] = [
        Self::new(100, 5),
        Self::new(100, 5_000),
        Self::new(100_000, 5),
        Self::new(100_000, 5_000),
        Self::new(1_000_000, 5),
        Self::new(1_000_000, 5_000),
    ];

    /// So many entities in so many archetypes.
    pub const fn new(entities: u32, archetypes: u32) -> Self {
        Self { entities, archetypes }
    }

    /// The indices of the units in one archetype.
    pub fn members(self, archetype: u32) -> Range<u32> {
        let start = |at: u32| u64::from(at) * u64::from(self.entities) / u64::from(self.archetypes);
        start(archetype) as u32..start(archetype + 1) as u32
    }

    /// How many entities a job changes one by one. The limit keeps a sample of a large world short.
    pub fn batch(self) -> u32 {
        if self.archetypes == 1 { self.entities } else { self.entities.min(10_000) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |count: u32| match count {
            _ if count.is_multiple_of(1_000_000) => format!("{}M", count / 1_000_000),
            _ if count.is_multiple_of(1_000) => format!("{}k", count / 1_000),
            _ => count.to_string(),
        };
        formatter.pad(&format!("{}/{}", short(self.entities), short(self.archetypes)))
    }
}

/// Where a row is run.
enum Sizes {
    Grid,
    /// Also with this many entities in one archetype, where it may have stricter targets.
    GridAnd(u32),
    /// With these entities and archetypes.
    Only(u32, u32),
    /// The same, beside Throng itself at a tenth of both.
    Growth(u32, u32),
}

macro_rules! rows {
    ($($(#[$doc:meta])* $row:ident $name:literal $sizes:expr,)*) => {
        /// A job. "The batch" is [`Size::batch`] units, spread evenly over the world.
        ///
        /// A *kept* query is made before the clock starts, in a library that has a type for that. Throng has none: its
        /// queries are always made on the clock.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Row {
            $($(#[$doc])* $row,)*
        }

        impl Row {
            /// Every row, in the order of the table.
            pub const ALL: &[Self] = &[$(Self::$row,)*];

            fn entry(self) -> (&'static str, Sizes) {
                use Sizes::*;
                match self {
                    $(Self::$row => ($name, $sizes),)*
                }
            }
        }
    };
}

rows! {
    /// Calls `advance` on every unit, through a kept query.
    Iterate "iteration" GridAnd(1_000_000),
    /// The same, in a world that fits in the cache.
    IterateSmall "iteration, 10,000" Only(10_000, 1),
    /// Calls `heal` on every unit of a few short archetypes, through a kept query.
    IterateFragmented "fragmented iteration" Only(520, 26),
    /// Calls `steer` on every unit, on every core.
    IterateParallel "parallel iteration" GridAnd(1_000_000),
    /// Calls `advance` on every unit, in a `for` loop over a new query.
    ForLoop "for loop, new query" Grid,
    /// The same, through a shared borrow of the world.
    ForLoopShared "for loop through &World" Grid,
    /// Calls `heal` on the units with `Kind0` and without `Kind1`, through a new query.
    Filters "filters, new query" Grid,
    /// Calls `heal` on the units with `Kind0` or `Kind1`, through a new query.
    Either "either of two tags" Grid,
    /// Adds to each health the extra fragment, which every other unit has, through a new query.
    Optional "optional fragment" Grid,
    /// Counts the units with `Kind0`, through a new query.
    Count "count" Grid,
    /// Calls `heal` on the ten units that have a tag, through a new query.
    RareNew "rare tag, new query" Grid,
    /// The same, through a kept query.
    RareKept "rare tag, kept query" Grid,
    /// Calls `heal` on the units with a marker that is outside the archetype, through a new query. The stand-in has a
    /// tag in hecs.
    FlaggedFew "flagged, 1 in 1,000" Grid,
    /// The same, with more markers.
    FlaggedHalf "flagged, 1 in 2" Grid,
    /// Adds to each health a value that is kept outside the archetype, through a new query. The stand-in has an
    /// ordinary component in hecs.
    SideJoin "join with a local fragment" Grid,
    /// Calls `heal` on ten listed units, through a query that takes them in iteration order. The stand-in is hecs by
    /// id.
    OnlyTen "only ten entities" Grid,

    /// Reads up to 100,000 positions by id in random order, through the library's fastest view.
    RandomAccess "random access" GridAnd(100_000),
    /// Reads the batch's positions in random order, with one call of the world for each.
    Get "get one" Grid,
    /// Asks in the same way whether each has `Kind0`.
    Has "has a tag" Grid,
    /// Calls `heal` on the batch in the same way.
    GetMut "write one" Grid,
    /// The same, through a shared borrow of the world.
    WriteShared "write one through &World" Grid,
    /// Swaps the healths of pairs of the batch, with both borrowed at once.
    GetPair "write two at once" Grid,
    /// Adds one to a counter in one unit in a hundred, and then finds the counters that have changed.
    Changed "find changes, 1 in 100" Grid,
    /// Adds one to a resource.
    Resource "write a resource" Only(100, 5),

    /// Spawns a batch of units in one call.
    BatchSpawn "batch spawn" GridAnd(100_000),
    /// Spawns them one by one.
    SingleSpawn "single spawn" GridAnd(100_000),
    /// Puts each together fragment by fragment.
    BuilderSpawn "spawn by builder" Grid,
    /// Spawns each as a copy of one prototype.
    TemplateSpawn "spawn by template" Grid,
    /// Despawns the batch in random order.
    Despawn "despawn" Grid,
    /// The same, in one call if there is one.
    DespawnList "despawn a list" Grid,
    /// Despawns the units of a new batch, which have a tag, by a query.
    DespawnTagged "despawn by query" Grid,
    /// Despawns every unit, so that old ids stay dead. The stand-in is `clear` in hecs, which lets them live again.
    Clear "clear" Grid,
    /// Moves each of the batch to another world and back, without naming its types.
    Take "move to another world" Grid,
    /// Despawns a random unit and spawns one without tags, for each of a batch.
    Churn "churn" GridAnd(100_000),
    /// Despawns each of the batch, and spawns a unit with the same id.
    SpawnAt "despawn, and spawn at that id" Grid,
    /// Spawns a batch one by one, and despawns it, while a type that they lack is observed. hecs observes nothing.
    OthersObserved "spawn, despawn: others observed" Grid,
    /// The same, while two other entities are parent and child. In hecs they are not.
    OthersLinked "spawn, despawn: others linked" Grid,
    /// The same, while observers count the healths that are added and removed.
    Observed "spawn, despawn: observed" Grid,

    /// Adds a fragment to each of the batch by id, then removes it in the same order.
    AddRemoveFragment "add and remove a fragment" GridAnd(100_000),
    /// The same with a tag, which moves the entity to another archetype.
    AddRemoveTag "add and remove a tag" GridAnd(100_000),
    /// The same with the fragment, which is added in one call if there is one.
    InsertList "add to a list, and remove" Grid,
    /// The same with both the fragment and the tag, as a bundle.
    AddRemoveBundle "add and remove a bundle" Grid,
    /// Gives each of the batch the tag in exchange for the fragment, and then the reverse.
    Exchange "exchange" Grid,
    /// Adds a fragment to every unit in any order, then removes it. Finding the units is timed.
    BulkFragment "add and remove a fragment, bulk" GridAnd(100_000),
    /// The same with a tag.
    BulkTag "add and remove a tag, bulk" GridAnd(100_000),
    /// Sets and clears, on each of the batch, a marker that leaves the entity where it is.
    Toggle "toggle on and off" GridAnd(100_000),
    /// Inserts a health in each of the batch, which has one already.
    Overwrite "insert over a value" Grid,
    /// The same, while an observer counts the replaced values.
    OverwriteObserved "insert over a value: observed" Grid,
    /// Records the spawn of a batch of units, and applies the commands.
    DeferredSpawn "commands: spawn" Grid,
    /// Records and applies `Despawn`.
    DeferredDespawn "commands: despawn" Grid,
    /// Records and applies each half of `AddRemoveFragment`.
    DeferredAddRemove "commands: add and remove" Grid,

    /// Links the batch into families of ten, then unlinks it.
    SetParent "set and remove a parent" Grid,
    /// Reads the position of each child of each such family.
    Children "visit children" Grid,
    /// Despawns the parents of new such families, and so their children.
    DespawnFamilies "despawn families" Grid,
    /// `SetParent` with a game's relation.
    Link "link and unlink" Grid,
    /// The same, with a relation that allows many targets.
    LinkMany "link and unlink, many to many" Grid,
    /// Despawns the targets of new such families. The sources lose their links.
    DespawnTargets "despawn targets" Grid,

    /// Sends a batch of events, and reads them.
    Events "send and read events" Only(10_000, 5),
    /// Runs a tick of 50 processors on one thread. Each does `RareKept`.
    Processors "tick of 50 small processors" Grid,
    /// Runs a tick of two processors side by side. One calls `steer` on each position, and one on each velocity.
    SideBySide "tick of 2 processors side by side" Grid,
    /// Sorts the rows of each archetype by `sort_key`. The stand-in sorts indices, and gathers each vector.
    Sort "sort rows" Grid,

    /// Copies all ids and fragments to reused memory. Two worlds take turns, so nothing can be skipped.
    Snapshot "snapshot" GridAnd(100_000),
    /// Brings back a snapshot after every position has changed, and one unit in a hundred has been replaced.
    Restore "restore" GridAnd(100_000),
    /// Brings a snapshot up to date after one health has changed. The stand-in copies everything.
    SnapshotOne "snapshot, one change" Grid,
    /// Brings back a snapshot after one health has changed. The stand-in copies everything.
    RestoreOne "restore, one change" Grid,
    /// Lists the one difference between two snapshots. The stand-in copies one of them.
    DiffOne "diff, one change" Grid,
    /// Hashes the world with a new hasher. The stand-in runs XXH3 over each vector.
    Hash "hash" Grid,
    /// Hashes it again after one health has changed. The stand-in hashes everything.
    HashOne "hash, one change" Grid,
    /// Copies a world whose units also have a `text`, after an item of each has changed.
    TextSnapshot "text: snapshot" Grid,
    /// Brings back a copy after the same change.
    TextRestore "text: restore" Grid,
    /// Hashes such a world with a new hasher.
    TextHash "text: hash" Grid,

    /// Gives each unit a shared value of its own.
    GrowShared "growth: shared values" Growth(20_000, 10),
    /// Hashes such a world with a new hasher.
    GrowSharedHash "growth: shared values to hash" Growth(10_000, 10),
    /// Despawns all units, and spawns them with the same ids in random order.
    GrowSpawnAt "growth: spawns at given ids" Growth(20_000, 10),
    /// Despawns the children of one parent singly, in random order.
    GrowChildren "growth: children despawned singly" Growth(20_000, 10),
    /// Links one unit to all others, and despawns those singly, in random order.
    GrowTargets "growth: targets of one source" Growth(20_000, 10),
    /// Links all units into one chain, from the root down.
    GrowChainDown "growth: chain from the root" Growth(10_000, 10),
    /// The same, from the leaf up.
    GrowChainUp "growth: chain from the leaf" Growth(10_000, 10),
    /// The same, by joining pairs to its end, so that each new child has a child already.
    GrowChainPairs "growth: chain from pairs" Growth(10_000, 10),
    /// Despawns the root of such a chain.
    GrowChainDespawn "growth: chain despawned" Growth(10_000, 10),
    /// Spawns each unit in a new archetype.
    GrowArchetypes "growth: archetypes to create" Growth(5_000, 5_000),
    /// The same, with a query after each.
    GrowQueried "growth: archetypes between queries" Growth(5_000, 5_000),
    /// Hashes such a world with a new hasher.
    GrowHash "growth: archetypes to hash" Growth(5_000, 5_000),
    /// The same, where each archetype has a type of its own, defined at run time.
    GrowTypesHash "growth: types to hash" Growth(5_000, 10),
    /// Restores a world with one unit in each archetype into a new one.
    GrowRestore "growth: archetypes to restore" Growth(5_000, 5_000),
}

impl Row {
    /// Its name in the table.
    pub fn name(self) -> &'static str {
        self.entry().0
    }

    /// The sizes at which it is run.
    pub fn sizes(self) -> Vec<Size> {
        match self.entry().1 {
            Sizes::Grid => Size::GRID.to_vec(),
            Sizes::GridAnd(entities) => [&Size::GRID[..], &[Size::new(entities, 1)]].concat(),
            Sizes::Only(entities, archetypes) | Sizes::Growth(entities, archetypes) => {
                vec![Size::new(entities, archetypes)]
            }
        }
    }

    /// Whether it compares Throng with itself at a tenth of the size.
    pub fn is_growth(self) -> bool {
        matches!(self.entry().1, Sizes::Growth(..))
    }
}
