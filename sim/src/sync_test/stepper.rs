//! Runs a tick in the smallest steps that leave its result as it is, and reads the state after each.

use std::panic::{AssertUnwindSafe, catch_unwind};

use throng_ecs::state::Phase;
use throng_ecs::{StateError, World};

use super::ledger::{Ledger, Portion};
use super::{Desync, Symptom, SyncError};
use crate::{Digest, FloatMode, Orders, Player, Runner, Schedule, Stage};

#[derive(Clone, Copy)]
pub(super) enum Step {
    Begin(Stage),
    Run(Stage, &'static str),
    /// The commands that are due are applied.
    End(Stage),
}

impl Step {
    /// Those of one tick.
    pub fn all(schedule: &Schedule) -> Vec<Self> {
        let steps = |&stage: &Stage| {
            let runs = schedule.names(stage).map(move |name| Self::Run(stage, name));
            [Self::Begin(stage)].into_iter().chain(runs).chain([Self::End(stage)])
        };
        Stage::ALL.iter().flat_map(steps).collect()
    }
}

/// What a step left behind.
pub(super) struct Reading {
    pub digest: Digest,
    /// They are not hashed, but a processor that gives one must give it on every machine.
    pub orders: Vec<(Player, Vec<u8>)>,
    /// The commands that it applied.
    pub portions: Vec<Portion>,
}

impl Reading {
    pub fn of(runner: &mut Runner) -> Result<Self, StateError> {
        runner.hash()?;
        Ok(Self::of_hashed(runner, Vec::new()))
    }

    fn of_hashed(runner: &Runner, portions: Vec<Portion>) -> Self {
        let digest = runner.digest().expect("it has been hashed");
        Self { digest, orders: runner.world.resource::<Orders>().sealed(), portions }
    }

    /// Commands may differ, as long as they come to the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.digest.hash() == other.digest.hash() && self.orders == other.orders
    }
}

/// A runner, for the length of one tick.
pub(super) struct Stepper<'r> {
    runner: &'r mut Runner,
    ledger: Ledger,
}

impl<'r> Stepper<'r> {
    pub fn new(runner: &'r mut Runner) -> Self {
        Self { runner, ledger: Ledger::default() }
    }

    pub fn world(&self) -> &World {
        self.runner.world()
    }

    /// A copy is given the lead's reading of this step. It takes its orders from that, and runs no
    /// local processor.
    pub fn take(&mut self, step: Step, lead: Option<&Reading>) -> Result<Reading, SyncError> {
        let tick = self.runner.tick();
        // The test ends at a panic, so nothing relies on what that left half done.
        match catch_unwind(AssertUnwindSafe(|| self.perform(step, lead))) {
            Ok(portions) => Ok(Reading::of_hashed(self.runner, portions?)),
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
                Err(SyncError::Desync(Desync::new(tick, step, Symptom::Panic(text.into())).into()))
            }
        }
    }

    /// Leaves the runner's last hash up to date.
    fn perform(&mut self, step: Step, lead: Option<&Reading>) -> Result<Vec<Portion>, StateError> {
        let _mode = FloatMode::standard();
        let (runner, mut portions) = (&mut *self.runner, Vec::new());
        match step {
            Step::Begin(stage) => {
                runner.begin_stage(&mut ())?;
                if stage == Stage::Orders {
                    if let Some(lead) = lead {
                        *runner.world.resource_mut() = Orders::from_sealed(&lead.orders);
                    }
                    runner.hash()?;
                }
            }
            Step::Run(stage, name) => {
                let Runner { schedule, world, .. } = runner;
                let found = schedule.view(stage).iter().copied().find(|&id| {
                    let processor = schedule.subsystem.processor(id);
                    processor.name() == name && (lead.is_none() || !processor.is_local())
                });
                schedule.subsystem.run(found.as_slice(), world, &mut ());
                self.ledger.credit(Some(name), runner);
                runner.hash()?;
            }
            Step::End(stage) => {
                self.ledger.apply(Phase::Spawns, runner, &mut portions)?;
                if stage == Stage::PostSim {
                    self.ledger.apply(Phase::Changes, runner, &mut portions)?;
                    runner.end_stage(&mut ());
                    return runner.hash().map(|_| portions);
                }
                runner.end_stage(&mut ());
                self.ledger.credit(None, runner);
            }
        }
        Ok(portions)
    }
}
