//! Runs a tick in the smallest steps that leave its result as it is, and reads the state after each.

use std::panic::{AssertUnwindSafe, catch_unwind};

use throng_ecs::StateError;
use throng_ecs::state::Phase;

use super::authors::{AppliedCommands, CommandAuthors};
use super::{Desync, Symptom, SyncError};
use crate::orders::SealedOrder;
use crate::{Digest, FloatMode, Flush, Orders, Runner, Schedule, Stage};

#[derive(Clone, Copy)]
pub(super) enum Step {
    Begin(Stage),
    Run(Stage, &'static str),
    /// The commands that are due are applied.
    End(Stage),
}

impl Step {
    /// The steps of one tick.
    pub fn all(schedule: &Schedule) -> Vec<Self> {
        let steps = |stage| {
            let runs = schedule.names(stage).map(move |name| Self::Run(stage, name));
            [Self::Begin(stage)].into_iter().chain(runs).chain([Self::End(stage)])
        };
        schedule.stages().flat_map(steps).collect()
    }
}

/// The result of a step.
pub(super) struct Checkpoint {
    pub digest: Digest,
    /// Orders are not hashed, but a processor that gives one must give it on every machine.
    pub orders: Vec<SealedOrder>,
    /// The commands that it applied.
    pub commands: Vec<AppliedCommands>,
}

impl Checkpoint {
    pub fn of(runner: &mut Runner) -> Result<Self, StateError> {
        runner.hash()?;
        Ok(Self::of_hashed(runner, Vec::new()))
    }

    fn of_hashed(runner: &Runner, commands: Vec<AppliedCommands>) -> Self {
        let digest = runner.digest().expect("it has been hashed");
        Self { digest, orders: runner.world.resource::<Orders>().0.clone(), commands }
    }

    /// The commands may differ, as long as their results are the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.digest.hash() == other.digest.hash() && self.orders == other.orders
    }
}

/// A runner, for the length of one tick.
pub(super) struct Stepper<'r> {
    pub runner: &'r mut Runner,
    authors: CommandAuthors,
}

impl<'r> Stepper<'r> {
    pub fn new(runner: &'r mut Runner) -> Self {
        Self { runner, authors: CommandAuthors::default() }
    }

    /// A copy is given the lead's checkpoint of this step. It takes its orders from that, and runs no local processor.
    pub fn take(&mut self, step: Step, lead: Option<&Checkpoint>) -> Result<Checkpoint, SyncError> {
        let tick = self.runner.tick();
        // The test ends at a panic, so nothing relies on what that left half done.
        match catch_unwind(AssertUnwindSafe(|| self.perform(step, lead))) {
            Ok(commands) => Ok(Checkpoint::of_hashed(self.runner, commands?)),
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
                Err(SyncError::Desync(Desync::new(tick, step, Symptom::Panic(text.into())).into()))
            }
        }
    }

    /// Leaves the runner's last hash up to date.
    fn perform(
        &mut self,
        step: Step,
        lead: Option<&Checkpoint>,
    ) -> Result<Vec<AppliedCommands>, StateError> {
        let _mode = FloatMode::standard();
        let (runner, mut commands) = (&mut *self.runner, Vec::new());
        match step {
            Step::Begin(stage) => {
                runner.begin_stage(&mut ())?;
                if stage == Stage::Orders {
                    if let Some(lead) = lead {
                        *runner.world.resource_mut() = Orders(lead.orders.clone());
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
                self.authors.attribute(Some(name), runner);
                runner.hash()?;
            }
            Step::End(stage) => {
                let phases: &[Phase] = match runner.schedule.flush(stage) {
                    Some(Flush::All) => &[Phase::Spawns, Phase::Changes],
                    Some(Flush::Spawns) => &[Phase::Spawns],
                    Some(Flush::Nothing) | None => &[],
                };
                for &phase in phases {
                    self.authors.apply(phase, runner, &mut commands)?;
                }
                let has_delivered = runner.end_stage(&mut ());
                self.authors.attribute(None, runner);
                if has_delivered || phases.len() > 1 {
                    runner.hash()?;
                }
            }
        }
        Ok(commands)
    }
}
