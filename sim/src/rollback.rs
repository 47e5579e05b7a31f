//! Goes back to a recent tick, so that it can be run again with other orders.
//!
//! The ring has a record of each of the last ticks, oldest first and with no gap: the state before the tick, and the
//! orders that it took from the inbox. A rollback restores one record, and moves the orders of that record and of all
//! later ones back to the inbox. Those records become spares, whose memory the ticks use again.

use std::collections::VecDeque;

use throng_ecs::{Probe, StateError, World};

use crate::orders::SealedOrder;
use crate::{Runner, Snapshot, SnapshotError, Stage};

/// A [rollback](Runner::roll_back) was refused, and the runner is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RollbackError {
    /// The ring does not reach back so far.
    #[error(
        "cannot roll back to tick {tick}: the oldest that is kept is {oldest}, at a rollback depth of {depth}"
    )]
    TooOld {
        /// The tick that was asked for.
        tick: u64,
        /// See [`Runner::oldest_tick`].
        oldest: u64,
        /// See [`Runner::set_rollback_depth`].
        depth: usize,
    },
    /// The tick is still to come.
    #[error("cannot roll back to tick {tick}: the runner is only at tick {now}")]
    Ahead {
        /// The tick that was asked for.
        tick: u64,
        /// See [`Runner::tick`].
        now: u64,
    },
    /// Some stages of a tick have yet to run.
    #[error("cannot roll back while a tick is under way")]
    MidTick,
    /// The snapshot could not be restored.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

#[derive(Debug, Default)]
struct TickRecord {
    tick: u64,
    before: Snapshot,
    orders: Vec<SealedOrder>,
    skipped_commands: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Ring {
    depth: usize,
    records: VecDeque<TickRecord>,
    /// The last is the first to be used.
    spares: Vec<TickRecord>,
    /// Every tick before this one has run, and is run again if the runner is at it.
    rerun_until: u64,
}

impl Ring {
    /// Records a tick that is about to begin, in place of the oldest if the ring is full.
    pub fn record(
        &mut self,
        tick: u64,
        world: &World,
        orders: &[SealedOrder],
        skipped_commands: u64,
    ) -> Result<(), StateError> {
        // A tick begins twice after a panic in its first stage.
        self.forget_from(tick);
        if self.records.back().is_some_and(|last| last.tick + 1 != tick) {
            self.forget_from(0);
        }
        let is_full = self.records.len() == self.depth;
        let reused = if is_full { self.records.pop_front() } else { self.spares.pop() };
        let mut record = reused.unwrap_or_default();
        record.before.capture(world)?;
        record.tick = tick;
        record.skipped_commands = skipped_commands;
        orders.clone_into(&mut record.orders);
        self.records.push_back(record);
        Ok(())
    }

    pub fn is_in_use(&self) -> bool {
        self.depth > 0
    }

    /// Forgets the past, as the runner has left it for an unrelated state.
    pub fn clear(&mut self) {
        self.forget_from(0);
        self.rerun_until = 0;
    }

    fn forget_from(&mut self, tick: u64) {
        let kept = self.records.partition_point(|record| record.tick < tick);
        self.spares.extend(self.records.drain(kept..).rev());
    }
}

/// Rollback.
impl<H> Runner<H> {
    /// Sets how many ticks [`roll_back`](Self::roll_back) can undo. From now on the runner keeps the state before each
    /// of that many ticks, and their orders. The default is 0. With any other depth, every type needs a channel.
    pub fn set_rollback_depth(&mut self, ticks: usize) {
        let ring = &mut self.ring;
        ring.depth = ticks;
        ring.records.drain(..ring.records.len().saturating_sub(ticks));
        ring.spares.clear();
    }

    /// The first tick that [`roll_back`](Self::roll_back) can reach. The ticks before it are final.
    pub fn oldest_tick(&self) -> u64 {
        self.ring.records.front().map_or_else(|| self.tick(), |record| record.tick)
    }

    /// Goes back to the start of a tick. The orders of the ticks that it undoes wait again: correct them with
    /// [`withdraw`](Self::withdraw) and [`submit`](Self::submit).
    ///
    /// The next steps run those ticks again, with no local processor and no local observer. A
    /// [subscriber](Self::subscribe) hears only of the events that differ. Local data is treated as by
    /// [`Snapshot::restore`].
    ///
    /// ```
    /// use throng_ecs::{Encode, Processor, Resource, World};
    /// use throng_sim::{Order, Orders, Player, Runner, Stage};
    ///
    /// #[derive(Encode, Resource)]
    /// #[channel(sim)]
    /// struct Gold(u32);
    ///
    /// #[derive(Encode)]
    /// struct Mine(u32);
    ///
    /// impl Order for Mine {
    ///     const NAME: &'static str = "mine";
    /// }
    ///
    /// let mut runner = Runner::new(World::new(), 60);
    /// runner.world_mut().insert_resource(Gold(0));
    /// runner.schedule_mut().push(Stage::Orders, Processor::new("mine", |world, _| {
    ///     for (_, Mine(amount)) in world.resource::<Orders>().read() {
    ///         world.resource_mut::<Gold>().0 += amount;
    ///     }
    /// }))?;
    /// runner.set_rollback_depth(8);
    /// for tick in 0..5 {
    ///     runner.submit(tick, Player(1), &Mine(1))?; // A guess.
    ///     runner.step(&mut ())?;
    /// }
    ///
    /// runner.roll_back(2)?;
    /// runner.withdraw(2, Player(1));
    /// runner.submit(2, Player(1), &Mine(100))?;
    /// runner.catch_up(&mut ())?;
    /// assert_eq!((runner.tick(), runner.world().resource::<Gold>().0), (5, 104));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn roll_back(&mut self, tick: u64) -> Result<(), RollbackError> {
        let now = self.tick();
        if self.next_stage() != Stage::Orders {
            return Err(RollbackError::MidTick);
        } else if tick > now {
            return Err(RollbackError::Ahead { tick, now });
        } else if tick == now {
            return Ok(());
        }
        let Ok(at) = self.ring.records.binary_search_by_key(&tick, |record| record.tick) else {
            let (oldest, depth) = (self.oldest_tick(), self.ring.depth);
            return Err(RollbackError::TooOld { tick, oldest, depth });
        };
        self.ring.records[at].before.restore(&mut self.world)?;
        self.abandon_tick();
        self.skipped_commands = self.ring.records[at].skipped_commands;
        for record in self.ring.records.range_mut(at..) {
            self.inbox.entry(record.tick).or_default().splice(..0, record.orders.drain(..));
        }
        self.ring.forget_from(tick);
        self.ring.rerun_until = self.ring.rerun_until.max(now);
        Ok(())
    }

    /// Whether the next stage is part of a tick that a rollback undid.
    pub fn is_rerunning(&self) -> bool {
        // In the last stage, the tick under way is already counted as complete.
        self.tick() < self.ring.rerun_until + u64::from(self.next_stage() == Stage::Network)
    }

    /// Runs all the ticks that rollbacks have undone.
    pub fn catch_up(&mut self, probe: &mut dyn Probe) -> Result<(), StateError> {
        while self.is_rerunning() {
            self.step(probe)?;
        }
        Ok(())
    }
}
