//! What can go wrong with a replay.

use throng_ecs::StateError;
use throng_state::{SnapshotError, StateHash};

use super::frame::VERSION;

/// A replay could not be written, read or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The world has no well-defined state.
    #[error(transparent)]
    State(#[from] StateError),
    /// The bytes do not start as a replay's do.
    #[error("this is not a Throng replay")]
    NotAReplay,
    /// A later release wrote it, in this format version.
    #[error("the replay has format version {0}; this program reads up to {VERSION}")]
    Newer(u32),
    /// It is past a limit.
    #[error(
        "the replay is past the limits of 16,777,216 records, 16 MiB of orders in a tick and 1 GiB in all"
    )]
    TooLarge,
    /// It has no state to start from.
    #[error("the replay ends before its first whole snapshot, so there is nothing to play")]
    NoSnapshot,
    /// Its bytes have been altered.
    #[error(transparent)]
    Damaged(#[from] Damage),
    /// The snapshot of this tick could not be read or restored.
    #[error("at tick {0}: {1}")]
    Snapshot(u64, SnapshotError),
    /// This tick was given to a recorder after itself or a later one, or is past any game's last.
    #[error("tick {0} cannot be recorded: ticks must rise, and stay below 2^62")]
    OutOfOrder(u64),
    /// Playing gave another state than the recorded one.
    #[error("the hash at tick {tick} is {played}, but the replay has {recorded}")]
    #[non_exhaustive]
    Differs {
        /// How many ticks were complete.
        tick: u64,
        /// The hash in the replay.
        recorded: StateHash,
        /// The hash of the game.
        played: StateHash,
    },
}

/// Where a replay's bytes have been altered, and which check found it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the replay is damaged at byte {offset}: {cause}")]
pub struct Damage {
    pub(super) offset: u64,
    pub(super) cause: &'static str,
}

impl Damage {
    /// Where the first bad record starts.
    pub fn offset(self) -> u64 {
        self.offset
    }
}
