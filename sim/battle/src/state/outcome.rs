//! What decides the end of a battle.

use throng_ecs::{Encode, Resource};

use crate::state::{BestDistances, Kind, Team};

/// How a battle ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// This team has met a condition of victory, or it is the lowest team of the only alliance that is left.
    Victory(Team),
    /// Nobody is left.
    Annihilation,
    /// The `stalemate` time has passed with no damage done, nobody nearer to a goal, and nothing still to come.
    Stalemate,
    /// The time limit has been reached.
    TimeUp,
    /// A script has called it a draw.
    Draw,
    /// A script has failed, and there is no result. `Battle::script_failure` says why.
    ScriptFailed,
}

/// When the battle last changed. A long time with no change is a stalemate.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Lull")]
pub(crate) struct StalemateClock {
    pub last_damage: Option<u64>,
    /// This tick is in the future while units are appearing, and while scripts have an army to come.
    pub last_progress: u64,
    /// Indexed by squad. The records are cleared when the battle changes, as a route may then be longer than before.
    pub records: Vec<BestDistances>,
    /// A count that rises with each spawn, each death and each cell of fog that is explored.
    pub changes: u64,
}

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Verdict")]
pub(crate) struct Verdict {
    /// The first team to have met a condition of victory.
    pub winner: Option<Team>,
    /// For each entry of `victories`: the tick since which its area has been held.
    pub held_since: Vec<Option<u64>>,
}

/// Units that have yet to join the battle.
#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Reinforcement {
    pub team: Team,
    pub kind: Kind,
    /// The tick in which the last of them joins.
    pub tick: u64,
}
