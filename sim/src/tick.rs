//! Runs ticks.
//!
//! A tick takes its orders from the inbox, and then runs each stage: its processors, its flush, and a delivery of
//! events. `PostSim` also counts the tick, which leaves the state final. `Network` starts with the hash.

use std::time::Duration;

use throng_ecs::{Probe, Signals, StateError};
use throng_tasks::OneThread;

use crate::subscription::Message;
use crate::{FloatMode, Flush, Orders, Runner, Stage, Time};

/// A runner whose local observers are muted until this is dropped, which a panic does too.
struct Muted<'r, H>(&'r mut Runner<H>);

impl<'r, H> Muted<'r, H> {
    fn new(runner: &'r mut Runner<H>) -> Self {
        runner.world.mute_local_observers(true);
        Self(runner)
    }
}

impl<H> Drop for Muted<'_, H> {
    fn drop(&mut self) {
        self.0.world.mute_local_observers(false);
    }
}

/// Ticks.
impl<H> Runner<H> {
    /// Runs the ticks that `elapsed` real time makes due, and says how many. Before those it
    /// [catches up](Self::catch_up) after a rollback.
    pub fn advance(&mut self, elapsed: Duration, probe: &mut dyn Probe) -> Result<u32, StateError> {
        self.catch_up(probe)?;
        let due = self.pacer_mut().advance(elapsed);
        for _ in 0..due {
            self.step(probe)?;
        }
        Ok(due)
    }

    /// Runs one tick, or the rest of the one under way, and returns its hash.
    pub fn step(&mut self, probe: &mut dyn Probe) -> Result<H, StateError> {
        loop {
            if let Some(hash) = self.step_stage(probe)? {
                return Ok(hash);
            }
        }
    }

    /// While the world has fewer entities than this, a tick runs on the calling thread alone. That changes no result, and
    /// is faster for a small world. The default is 0.
    pub fn set_parallel_threshold(&mut self, entities: usize) {
        self.parallel_threshold = entities;
    }

    /// Runs one stage, so that a tick can be spread over frames. Returns the tick's hash after its last stage.
    pub fn step_stage(&mut self, probe: &mut dyn Probe) -> Result<Option<H>, StateError> {
        let _mode = FloatMode::standard();
        let _threads = OneThread::when(self.world.len() < self.parallel_threshold);
        if self.is_rerunning() {
            Muted::new(self).0.run_stage(probe)
        } else {
            self.run_stage(probe)
        }
    }

    fn run_stage(&mut self, probe: &mut dyn Probe) -> Result<Option<H>, StateError> {
        let hash = self.begin_stage(probe)?;
        let is_first_run = !self.is_rerunning();
        self.schedule.run(self.next_stage, is_first_run, &mut self.world, probe);
        self.end_stage(probe);
        Ok(hash)
    }

    /// The work before a stage's processors.
    pub(crate) fn begin_stage(&mut self, probe: &mut dyn Probe) -> Result<Option<H>, StateError> {
        match self.next_stage {
            Stage::Orders => self.open_tick(probe).map(|()| None),
            Stage::Network => (self.tick_result)(self, probe).map(Some),
            _ => Ok(None),
        }
    }

    /// The work after a stage's processors. Returns whether the delivery of events changed anything.
    pub(crate) fn end_stage(&mut self, probe: &mut dyn Probe) -> bool {
        let stage = self.next_stage;
        self.flush(self.schedule.flush(stage).unwrap_or(Flush::Nothing), probe);
        // `Network` comes after the hash, so it has no delivery. An event lives until the same point of the next tick.
        let deliveries_in_tick = self.schedule.stages().len() as u32 - 1;
        let is_first_run = !self.is_rerunning();
        let has_delivered = stage != Stage::Network
            && self.world.deliver_some_events(deliveries_in_tick, is_first_run);
        self.next_stage = self.schedule.stage_after(stage);
        if stage == Stage::PostSim {
            self.close_tick();
        }
        has_delivered
    }

    fn open_tick(&mut self, probe: &mut dyn Probe) -> Result<(), StateError> {
        let tick = self.tick();
        if self.ring.is_in_use() {
            let orders = self.inbox.get(&tick).map_or(&[][..], Vec::as_slice);
            probe.begin("capture");
            let recorded = self.ring.record(tick, &self.world, orders, self.skipped_commands);
            probe.end("capture");
            recorded?;
        }
        let mut orders = self.inbox.remove(&tick).unwrap_or_default();
        orders.sort_by_key(|it| it.player);
        *self.world.resource_mut() = Orders(orders);
        Ok(())
    }

    fn flush(&mut self, flush: Flush, probe: &mut dyn Probe) {
        let subsystem = &mut self.schedule.subsystem;
        match flush {
            Flush::Nothing => {}
            Flush::Spawns => {
                self.skipped_commands += subsystem.apply_spawns(&mut self.world) as u64
            }
            Flush::All => {
                probe.begin("flush");
                self.skipped_commands += subsystem.flush(&mut self.world) as u64;
                probe.end("flush");
            }
        }
    }

    fn close_tick(&mut self) {
        let tick = self.tick();
        *self.world.resource_mut() = Orders::default();
        self.world.resource_mut::<Time>().tick += 1;
        self.world.resource_mut::<Signals>().advance();
        let oldest = self.oldest_tick();
        self.subscriptions.tell(Message::TickEnded { world: &self.world, tick, oldest });
    }
}
