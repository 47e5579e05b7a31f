//! Writes a replay.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use throng_ecs::Probe;
use throng_state::{Snapshot, StateHash};

use super::ReplayError;
use super::frame::FrameWriter;
use super::packer::{Job, Packer, SharedWriter};
use super::record::{Record, each_order, push_order};
use crate::{Player, Runner};

/// Appends ticks and snapshots to a replay.
///
/// Once a write has failed, nothing more is written and every call gives that error. Dropping a
/// recorder waits for its snapshots, but leaves the replay cut short.
pub struct Recorder {
    writer: SharedWriter,
    packer: Packer,
    period: u64,
    /// The ticks since the last gap.
    stretch: Option<Range<u64>>,
    /// The ticks of the snapshots that were given, from the start of that stretch on.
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
            packer: Packer::new(writer.clone()),
            writer,
            period: Self::DEFAULT_PERIOD,
            stretch: None,
            snapshots: BTreeSet::new(),
            has_snapshot: false,
            under_way: None,
        })
    }

    /// Sets the ticks between snapshots: 900 at first. Fewer make seeking quicker, and the file
    /// larger.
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
        let record = Record::Tick { hash, orders: &pack(orders) };
        match &mut self.stretch {
            Some(stretch) if stretch.end == tick => {
                self.writer.lock().put(&[record])?;
                stretch.end += 1;
            }
            _ => {
                self.writer.lock().put(&[Record::Jump(tick), record])?;
                self.stretch = Some(tick..tick + 1);
                self.snapshots = self.snapshots.split_off(&tick);
            }
        }
        Ok(())
    }

    /// Whether to take a snapshot of this state: at first, after a gap, and once in a period.
    pub fn wants_snapshot(&self, tick: u64) -> bool {
        self.snapshots.last().is_none_or(|&last| tick.saturating_sub(last) >= self.period)
    }

    /// Takes a state and its hash, before or after the ticks round it. Another thread compresses and
    /// writes it, where there are threads.
    ///
    /// If two are waiting already, one that the recorded ticks lead to is skipped. If there is none
    /// such, this blocks: the first snapshot and one after a gap are never lost.
    pub fn snapshot(
        &mut self,
        tick: u64,
        hash: StateHash,
        snapshot: Snapshot,
    ) -> Result<(), ReplayError> {
        if tick >= Runner::LAST_TICK {
            return Err(ReplayError::OutOfOrder(tick));
        }
        let stretch = self.stretch.as_ref();
        if stretch.is_none_or(|stretch| tick >= stretch.start) {
            self.snapshots.insert(tick);
        }
        let playable = stretch.filter(|stretch| self.snapshots.contains(&stretch.start));
        let is_spare = |tick| playable.is_some_and(|it| it.start < tick && tick <= it.end);
        self.packer.add(Job { tick, hash, snapshot }, is_spare);
        self.has_snapshot = true;
        Ok(self.writer.lock().check()?)
    }

    /// Waits until the snapshots that were given are written, and says whether there is one. If so,
    /// the replay can be played from now on, whatever becomes of this program.
    pub fn flush(&mut self) -> Result<bool, ReplayError> {
        self.packer.close();
        self.packer = Packer::new(self.writer.clone());
        self.writer.lock().check()?;
        Ok(self.has_snapshot)
    }

    /// Waits for the snapshots, marks the replay as whole, and reports any write that failed.
    pub fn finish(mut self) -> Result<(), ReplayError> {
        self.packer.close();
        self.writer.lock().put(&[Record::End])
    }

    fn check_order(&self, tick: u64) -> Result<(), ReplayError> {
        let open = self.stretch.as_ref().map_or(0, |stretch| stretch.end)..Runner::LAST_TICK;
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
        let is_start = self.stretch.as_ref().is_none_or(|stretch| stretch.end != tick);
        if self.wants_snapshot(tick) || (is_start && !self.snapshots.contains(&tick)) {
            let mut snapshot = Snapshot::default();
            runner.capture(&mut snapshot)?;
            self.snapshot(tick, runner.hash()?, snapshot)?;
        }
        self.under_way = Some((tick, pack(runner.waiting(tick))));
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
        formatter.debug_struct("Recorder").field("stretch", &self.stretch).finish_non_exhaustive()
    }
}

fn pack<'a>(orders: impl IntoIterator<Item = (Player, &'a [u8])>) -> Vec<u8> {
    let mut packed = Vec::new();
    orders.into_iter().for_each(|(player, sealed)| push_order(&mut packed, player, sealed));
    packed
}
