//! Takes a game through a replay.

use std::io::{Read, Seek};

use throng_ecs::Probe;
use throng_state::{Snapshot, SnapshotError, StateHash};

use super::{RecordedSnapshot, Replay, ReplayError};
use crate::{Runner, Time};

/// A game that a [`Playback`] can drive. A [`Runner`] is one, if its snapshots need no migration.
pub trait Playable {
    /// Takes the state in a snapshot, which an earlier build may have written.
    fn load(&mut self, snapshot: Snapshot) -> Result<(), SnapshotError>;

    /// The runner. It is not asked for until a snapshot has been loaded.
    fn runner(&mut self) -> &mut Runner;
}

impl Playable for Runner {
    fn load(&mut self, snapshot: Snapshot) -> Result<(), SnapshotError> {
        self.restore(&snapshot)
    }

    fn runner(&mut self) -> &mut Runner {
        self
    }
}

/// A position in a replay. Give it the same game at every call, and give that game no other orders.
///
/// Under the rules that recorded the replay, it checks every hash. Under other rules no hash can match: the game may
/// drift, and is corrected at each snapshot.
#[derive(Debug)]
pub struct Playback<R> {
    replay: Replay<R>,
    checks_hashes: bool,
    /// The game's last whole state, once it has had one from the replay.
    at: Option<u64>,
    /// Whether a seek can go on from there: not in mid-tick, nor after a difference.
    can_go_on: bool,
}

impl<R: Read + Seek> Playback<R> {
    /// A playback at the start, for a game with these rules.
    pub fn new(replay: Replay<R>, rules_version: u32) -> Self {
        let checks_hashes = replay.rules_version() == rules_version;
        Self { replay, checks_hashes, at: None, can_go_on: false }
    }

    /// The replay.
    pub fn replay(&self) -> &Replay<R> {
        &self.replay
    }

    /// Whether the game has the rules that recorded the replay.
    pub fn checks_hashes(&self) -> bool {
        self.checks_hashes
    }

    /// Plays the next tick, across a gap if need be; `false` if there is none.
    pub fn step(
        &mut self,
        game: &mut impl Playable,
        probe: &mut dyn Probe,
    ) -> Result<bool, ReplayError> {
        let has_tick = self.before_tick(game)?;
        if has_tick {
            let hash = game.runner().step(probe)?;
            self.after_tick(game, hash)?;
        }
        Ok(has_tick)
    }

    /// Goes to a state, forwards or backwards, and says which: in a gap it is the one after, and
    /// outside the replay the first or the last. A tick that is under way is abandoned.
    pub fn seek(
        &mut self,
        game: &mut impl Playable,
        tick: u64,
        probe: &mut dyn Probe,
    ) -> Result<u64, ReplayError> {
        let goal = self.replay.state_from(tick);
        let nearest = self.replay.snapshot_tick(goal);
        if !(self.can_go_on && self.at.is_some_and(|at| (nearest..=goal).contains(&at))) {
            self.load(game, nearest)?;
        }
        while self.at < Some(goal) && self.step(game, probe)? {}
        Ok(goal)
    }

    /// Prepares the game for the next tick, so that it can be run by stages; `false` if there is none.
    ///
    /// # Panics
    /// In mid-tick.
    pub fn before_tick(&mut self, game: &mut impl Playable) -> Result<bool, ReplayError> {
        let tick = match self.at {
            Some(at) if self.replay.tick(at).is_some() => at,
            Some(at) => self.replay.state_from(at + 1),
            None => self.replay.first_tick(),
        };
        if self.at != Some(tick) {
            self.load(game, tick)?;
        }
        let Some(recorded) = self.replay.tick(tick) else { return Ok(false) };
        let runner = game.runner();
        assert!(!runner.is_in_mid_tick(), "a tick is under way");
        // A restore keeps waiting orders, so a tick that was prepared but not run has its orders already.
        if runner.waiting(tick).next().is_none() {
            for (player, sealed) in recorded.orders() {
                let submitted = runner.submit_sealed(tick, player, sealed.to_vec());
                submitted.expect("only the playback steps the game");
            }
        }
        self.can_go_on = false;
        Ok(true)
    }

    /// Checks the tick that has just ended with this hash.
    ///
    /// # Panics
    /// If [`before_tick`](Self::before_tick) was not called for it.
    pub fn after_tick(
        &mut self,
        game: &mut impl Playable,
        hash: StateHash,
    ) -> Result<(), ReplayError> {
        let prepared = self.at.and_then(|at| Some((at + 1, self.replay.tick(at)?.hash())));
        let (tick, recorded) = prepared.expect("`before_tick` comes first");
        if !self.checks_hashes && self.replay.snapshot_tick(tick) == tick {
            self.at = Some(tick);
            return self.load(game, tick);
        }
        self.check_hash(tick, recorded, hash)
    }

    fn load(&mut self, game: &mut impl Playable, tick: u64) -> Result<(), ReplayError> {
        let RecordedSnapshot { tick, hash, snapshot } = self.replay.snapshot(tick)?;
        let load_error = |error| ReplayError::Snapshot(tick, error);
        if snapshot.resource::<Time>().is_some_and(|time| time.tick() != tick) {
            return Err(load_error(SnapshotError::Mismatch("it is that of another tick".into())));
        }
        game.load(snapshot).map_err(load_error)?;
        self.check_hash(tick, hash, game.runner().hash()?)
    }

    fn check_hash(
        &mut self,
        tick: u64,
        recorded: StateHash,
        played: StateHash,
    ) -> Result<(), ReplayError> {
        self.at = Some(tick);
        self.can_go_on = !self.checks_hashes || played == recorded;
        if self.can_go_on { Ok(()) } else { Err(ReplayError::Differs { tick, recorded, played }) }
    }
}
