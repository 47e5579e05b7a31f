//! What Throng must reach.

use crate::{Row, Size};

/// What Throng is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rival {
    /// The fastest of the other libraries at the same job.
    Peer,
    /// A plainer way to do a similar job.
    StandIn,
    /// Throng itself, at a tenth of the size.
    Tenth,
}

/// Throng's time for an operation over a rival's, and the most that this may be.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(crate) rival: Rival,
    pub(crate) ratio: f64,
    pub(crate) limit: f64,
}

impl Target {
    pub(crate) fn new(row: Row, size: Size, rival: Rival, ratio: f64) -> Self {
        use Row::*;
        let strict = size.archetypes == 1;
        let limit = match (rival, row) {
            (Rival::Peer, AddRemoveFragment | AddRemoveTag | Toggle | Churn) if strict => 1.0 / 1.5,
            (Rival::Peer, BulkFragment | BulkTag) if strict => 0.1,
            (Rival::Peer, _) => 1.1,
            (Rival::StandIn, Iterate | IterateSmall) if strict => 1.1,
            (Rival::StandIn, BatchSpawn | Snapshot | Restore) if strict => 1.5,
            (Rival::StandIn, SnapshotOne | RestoreOne) if size.entities >= 100_000 => 0.1,
            (Rival::StandIn, _) => 10.0,
            // A quadratic job gives 10. A linear one gives more than 1 when it outgrows a cache.
            (Rival::Tenth, _) => 2.0,
        };
        Self { rival, ratio, limit }
    }

    pub(crate) fn is_missed(self) -> bool {
        self.ratio > self.limit
    }
}
