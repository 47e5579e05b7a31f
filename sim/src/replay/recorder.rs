//! Writes a replay.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use throng_ecs::Probe;
use throng_state::{Snapshot, StateHash};

use super::frame::FrameWriter;
use super::record::{Record, each_order, pack_orders};
use super::snapshot_writer::{SharedWriter, SnapshotWriter};
use super::{RecordedSnapshot, ReplayError};
use crate::{Player, Runner};

/// Appends ticks and snapshots to a replay.
///
/// Once a write has failed, nothing more is written and every call gives that error. Dropping a
/// recorder waits for its snapshots, but leaves the replay cut short.
pub struct Recorder {
    writer: SharedWriter,
    snapshot_writer: SnapshotWriter,
    period: u64,
    /// The ticks since the last gap.
    current_run: Option<Range<u64>>,
    /// The ticks of the snapshots that were given, from the start of `current_run` on.
    snapshots: BTreeSet<u64>,
    /// Whether any snapshot has been given.
    has_snapshot: bool,
    /// The number and the orders of the tick between `before_tick` and `after_tick`.
    under_way: Option<(u64, Vec<u8>)>,
}

impl Recorder {
    /// The usual number of ticks between snapshots: a minute at the usual rate.
    const DEFAULT_PERIOD: u64 = 900;

    /// Writes the header. `rules_version` should change whenever the game's hashes do.
    pub fn new(writer: impl Write + Send + 'static, rules_version: u32) -> io::Result<Self> {
        let writer = Arc::new(Mutex::new(FrameWriter::new(Box::new(writer), rules_version)?));
        Ok(Self {
            snapshot_writer: SnapshotWriter::new(writer.clone()),
            writer,
            period: Self::DEFAULT_PERIOD,
            current_run: None,
            snapshots: BTreeSet::new(),
            has_snapshot: false,
            under_way: None,
        })
    }

    /// Sets the ticks between snapshots: 900 by default. Fewer make seeking quicker, and the file larger.
    pub fn set_period(&mut self, ticks: u64) {
        self.period = ticks.max(1);
    }

    /// Writes and flushes the orders of tick number `tick`, and the hash after it.
    ///
    /// Ticks must rise. The first, and each one after a gap, can be played only if its
    /// [`snapshot`](Self::snapshot) is given too, sooner or later.
    pub fn tick<'a>(
        &mut self,
        tick: u64,
        orders: impl IntoIterator<Item = (Player, &'a [u8])>,
        hash: StateHash,
    ) -> Result<(), ReplayError> {
        self.check_order(tick)?;
        let record = Record::Tick { hash, orders: &pack_orders(orders) };
        match &mut self.current_run {
            Some(run) if run.end == tick => {
                self.writer.lock().put(&[record])?;
                run.end += 1;
            }
            _ => {
                self.writer.lock().put(&[Record::Jump(tick), record])?;
                self.current_run = Some(tick..tick + 1);
                self.snapshots = self.snapshots.split_off(&tick);
            }
        }
        Ok(())
    }

    /// Whether to take a snapshot of this state: at first, after a gap, and once in a period.
    pub fn wants_snapshot(&self, tick: u64) -> bool {
        self.snapshots.last().is_none_or(|&last| tick.saturating_sub(last) >= self.period)
    }

    /// Adds a state and its hash, before or after the ticks near it. Another thread writes it, if there are threads.
    ///
    /// If two snapshots are waiting already, one that can be reached by playing the recorded ticks is skipped. If there
    /// is no such snapshot, this blocks: the first snapshot and one after a gap are never lost.
    pub fn snapshot(
        &mut self,
        tick: u64,
        hash: StateHash,
        snapshot: Snapshot,
    ) -> Result<(), ReplayError> {
        if tick >= Runner::LAST_TICK {
            return Err(ReplayError::OutOfOrder(tick));
        }
        let run = self.current_run.as_ref();
        if run.is_none_or(|run| tick >= run.start) {
            self.snapshots.insert(tick);
        }
        let playable = run.filter(|run| self.snapshots.contains(&run.start));
        let is_optional = |tick| playable.is_some_and(|it| it.start < tick && tick <= it.end);
        self.snapshot_writer.add(RecordedSnapshot { tick, hash, snapshot }, is_optional);
        self.has_snapshot = true;
        Ok(self.writer.lock().check()?)
    }

    /// Waits until the snapshots that were given are written, and returns whether there is one. If so, the replay can
    /// be played from now on, even if this program crashes.
    pub fn flush(&mut self) -> Result<bool, ReplayError> {
        self.snapshot_writer.close();
        self.snapshot_writer = SnapshotWriter::new(self.writer.clone());
        self.writer.lock().check()?;
        Ok(self.has_snapshot)
    }

    /// Waits for the snapshots, marks the replay as whole, and reports any write that failed.
    pub fn finish(mut self) -> Result<(), ReplayError> {
        self.snapshot_writer.close();
        self.writer.lock().put(&[Record::End])
    }

    fn check_order(&self, tick: u64) -> Result<(), ReplayError> {
        let open = self.current_run.as_ref().map_or(0, |run| run.end)..Runner::LAST_TICK;
        if open.contains(&tick) { Ok(()) } else { Err(ReplayError::OutOfOrder(tick)) }
    }
}

/// A game on one machine.
impl Recorder {
    /// Runs one tick and records it.
    pub fn step(
        &mut self,
        runner: &mut Runner,
        probe: &mut dyn Probe,
    ) -> Result<StateHash, ReplayError> {
        self.before_tick(runner)?;
        let hash = runner.step(probe)?;
        self.after_tick(hash)?;
        Ok(hash)
    }

    /// Notes the orders that wait for the next tick, and takes a snapshot if one is due. Call it just
    /// before the tick's first stage.
    ///
    /// # Panics
    /// In mid-tick.
    pub fn before_tick(&mut self, runner: &mut Runner) -> Result<(), ReplayError> {
        assert!(!runner.is_in_mid_tick(), "a tick is under way");
        let tick = runner.tick();
        self.check_order(tick)?;
        let is_start = self.current_run.as_ref().is_none_or(|run| run.end != tick);
        if self.wants_snapshot(tick) || (is_start && !self.snapshots.contains(&tick)) {
            let mut snapshot = Snapshot::default();
            runner.capture(&mut snapshot)?;
            self.snapshot(tick, runner.hash()?, snapshot)?;
        }
        self.under_way = Some((tick, pack_orders(runner.waiting(tick))));
        Ok(())
    }

    /// Records the tick that has just ended with this hash.
    ///
    /// # Panics
    /// If [`before_tick`](Self::before_tick) was not called for it.
    pub fn after_tick(&mut self, hash: StateHash) -> Result<(), ReplayError> {
        let (tick, orders) = self.under_way.take().expect("`before_tick` comes first");
        self.tick(tick, each_order(&orders), hash)
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Recorder").field("ticks", &self.current_run).finish_non_exhaustive()
    }
}
