//! What a session tells its owner.

use std::fmt;

use throng_state::{Difference, StateHash};

use crate::Turn;

/// Something that has happened in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The [`Lobby`](crate::Lobby), or this machine's slot in it, has changed.
    Lobby,
    /// The host has run a tick. Turns come in order, with a gap only before a `Restored`.
    Turn(Turn),
    /// From this tick on, a slot has a player. Every machine is told the same tick.
    #[non_exhaustive]
    Joined {
        /// The slot.
        slot: u8,
        /// The first tick with its player.
        tick: u64,
    },
    /// From this tick on, a slot has no player. Every machine is told the same tick.
    #[non_exhaustive]
    Left {
        /// The slot.
        slot: u8,
        /// The first tick without its player.
        tick: u64,
    },
    /// This guest's game has just restored the host's state.
    #[non_exhaustive]
    Restored {
        /// The ticks that are complete in it.
        tick: u64,
        /// Its hash.
        hash: StateHash,
        /// Its size on the network.
        bytes: usize,
        /// Whether it came by [`Transport::fetch`](crate::Transport::fetch), and not in datagrams.
        was_fetched: bool,
    },
    /// A guest's hash is not the host's. That guest and the host are told.
    #[non_exhaustive]
    Mismatch {
        /// The guest's name.
        name: String,
        /// The ticks that were complete in the first state that differed.
        tick: u64,
    },
    /// This guest is back in step after a mismatch.
    Healed(Report),
    /// This guest has lost its link, and is connecting to the host again.
    Reconnecting,
    /// This guest was disconnected, and another player has had its slot since.
    #[non_exhaustive]
    Unseated {
        /// How many of its orders were not yet in a turn that it saw. They are not sent again.
        orders: usize,
    },
    /// The host has lost a guest, or has refused one.
    #[non_exhaustive]
    Parted {
        /// The guest's name, or an empty string if it had not sent one.
        name: String,
        /// Why.
        cause: String,
    },
}

/// What went wrong in a guest's game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The ticks that were complete in the first state that differed.
    pub tick: u64,
    /// The fragments and resources that differed then; none if the host no longer knew.
    pub fragments: Vec<String>,
    /// The tick of the host's snapshot.
    pub compared_at: u64,
    /// Up to 1,000 values that differed at that tick, those of `fragments` first, each as the guest's and the host's.
    pub differences: Vec<Difference>,
    /// How many there were in all.
    pub count: usize,
}

impl fmt::Display for Report {
    /// The precision is the number of differences to list: 10 if there is none.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, compared_at, count, .. } = self;
        write!(out, "the first bad tick was {tick}")?;
        if !self.fragments.is_empty() {
            write!(out, ", in {}", self.fragments.join(", "))?;
        }
        write!(out, "; differences from the host at tick {compared_at}: {count}")?;
        let mut listed = self.differences.iter().take(out.precision().unwrap_or(10));
        listed.try_for_each(|difference| write!(out, "\n  {difference}"))
    }
}

/// Why a session is over.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Ending {
    /// The game is over, and this machine has the host's last hash.
    #[error("the match is over")]
    Finished,
    /// [`Session::leave`](crate::Session::leave) was called.
    #[error("you have left the match")]
    Left,
    /// The host left before the game was over.
    #[error("the host has left the match")]
    HostLeft,
    /// The host has been silent for too long, or now runs another match.
    #[error("the host is gone")]
    HostLost,
    /// No host ever answered.
    #[error("no host answers at that address")]
    Unreachable,
    /// The host refused this guest, for this reason.
    #[error("the host refused: {0}")]
    Refused(String),
    /// The game went out of step again soon after each of three resyncs, the last time at this tick.
    #[error(
        "the game went out of step again at tick {0}, after 3 resyncs in a row: it is not \
        deterministic here, and its sync test may say where"
    )]
    Desynced(u64),
    /// The game, the transport or the host did something wrong.
    #[error("{0}")]
    Failed(String),
}

impl Ending {
    pub(crate) fn failed(doing: &str, cause: impl fmt::Display) -> Self {
        Self::Failed(format!("{doing}: {cause}"))
    }
}
