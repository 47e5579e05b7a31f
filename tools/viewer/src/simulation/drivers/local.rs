//! Runs a battle on this machine alone, and may record it.

use std::time::Duration;

use throng_battle::orders::Action;
use throng_battle::{Battle, ContactSolver};
use throng_frontend::{Failure, Recording, clock, note};
use throng_sim::replay::{Recorder, ReplayError};
use throng_sim::{Runner, Stage};

use super::pace::Pace;
use super::{Driver, OfflineDriver};
use crate::messages::{Control, Report};
use crate::simulation::presenter::Presenter;
use crate::simulation::quick_save::QuickSave;

pub struct LocalDriver {
    battle: Battle,
    pace: Pace,
    saves: QuickSave,
    /// The tick of the last order.
    ordered_for: Option<u64>,
    recording: Option<Recording>,
    /// A write error ends the recording, but not the game. It is reported at the end.
    failure: Option<Failure>,
    /// The solver that the player was last told of.
    contact_solver: ContactSolver,
}

impl LocalDriver {
    pub fn new(
        battle: Battle,
        saves: QuickSave,
        recording: Option<Recording>,
        is_paused: bool,
    ) -> Self {
        let pace = Pace::new(battle.rules().tick_rate, is_paused);
        let contact_solver = battle.contact_solver();
        Self { battle, pace, saves, ordered_for: None, recording, failure: None, contact_solver }
    }

    /// Requests must wait until the tick has ended.
    pub fn is_in_mid_tick(&self) -> bool {
        self.battle.runner().next_stage() != Stage::Orders
    }

    /// Runs the stages of a tick, until it ends or `deadline` has passed. Returns whether it ended.
    fn run(&mut self, presenter: &mut Presenter, deadline: Duration) -> Result<bool, Failure> {
        if !self.is_in_mid_tick() {
            self.record(presenter, Recorder::before_tick);
        }
        loop {
            if let Some(hash) = self.battle.runner_mut().step_stage(&mut presenter.stopwatch)? {
                self.record(presenter, |recorder, _| recorder.after_tick(hash));
                self.follow_contacts(presenter);
                return Ok(true);
            } else if clock::now() > deadline {
                return Ok(false);
            }
        }
    }

    /// Tells the player if the GPU has failed, or is in use again after a load.
    fn follow_contacts(&mut self, presenter: &mut Presenter) {
        let solver = self.battle.contact_solver();
        if solver != self.contact_solver {
            let text = format!("Contacts are now solved {solver}");
            note(&text);
            presenter.notify(&text);
            self.contact_solver = solver;
        }
    }

    fn record(
        &mut self,
        presenter: &mut Presenter,
        write: impl FnOnce(&mut Recorder, &mut Runner) -> Result<(), ReplayError>,
    ) {
        let Some(recording) = &mut self.recording else { return };
        if let Err(failure) = recording.with(|it| write(it, self.battle.runner_mut())) {
            presenter.notify(&format!("The recording has ended: {failure}"));
            (self.recording, self.failure) = (None, Some(failure));
        }
    }

    fn end_recording(&mut self) -> Result<(), Failure> {
        let Some(mut recording) = self.recording.take() else { return Ok(()) };
        // This gives a game of no ticks a snapshot too.
        recording.with(|recorder| recorder.before_tick(self.battle.runner_mut()))?;
        recording.finish()
    }

    /// Loads the quick save. That ends the recording, as a replay's ticks can only increase.
    fn load(&mut self, presenter: &mut Presenter) {
        let battle = match self.saves.load(&self.battle) {
            Ok(battle) => battle,
            Err(failure) => return presenter.notify(&failure.to_string()),
        };
        let (was_recorded, tick) = (self.recording.is_some(), self.battle.runner().tick());
        self.failure = self.end_recording().err().or(self.failure.take());
        self.pace.set_rate(battle.rules().tick_rate);
        (self.battle, self.ordered_for) = (battle, None);
        presenter.reset(&self.battle);
        presenter.notify("Loaded");
        presenter.warn_if_controlled(&self.battle);
        if was_recorded {
            note(&format!("a quick load has ended the recording, at tick {tick}"));
            presenter.notify("Loaded. The recording ends before the load");
        }
    }
}

impl Driver for LocalDriver {
    fn battle(&self) -> &Battle {
        &self.battle
    }

    fn describe(&self, report: Report) -> Report {
        self.pace.describe(report)
    }

    fn is_stopped(&self) -> bool {
        self.pace.is_stopped()
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn idle_time(&self) -> Duration {
        self.pace.idle_time()
    }

    fn work(&mut self, presenter: &mut Presenter, deadline: Duration) -> Result<bool, Failure> {
        let is_due = self.is_in_mid_tick() || self.pace.begin_tick();
        let has_ticked = is_due && self.run(presenter, deadline)?;
        if has_ticked {
            presenter.after_tick(&self.battle, self.pace.is_paused());
            self.pace.end_tick();
        }
        Ok(has_ticked)
    }

    fn order(&mut self, action: Action, queued: bool, presenter: &mut Presenter) {
        for (player, order) in presenter.orders(&self.battle, action, queued) {
            let runner = self.battle.runner_mut();
            runner.submit(runner.tick(), player, &order).expect("no tick is under way");
            self.ordered_for = Some(runner.tick());
        }
    }

    fn control(&mut self, control: Control, presenter: &mut Presenter) -> Result<(), Failure> {
        match control {
            Control::Save => {
                // A snapshot does not hold pending orders, so run their tick first.
                if let Some(tick) = self.ordered_for.filter(|&it| it == self.battle.runner().tick())
                {
                    self.run_to(tick + 1, presenter)?;
                }
                presenter.notify_saved(self.saves.save(&self.battle));
            }
            Control::Load => self.load(presenter),
            _ => self.pace.control(control),
        }
        Ok(())
    }
}

impl OfflineDriver for LocalDriver {
    fn battle_mut(&mut self) -> &mut Battle {
        &mut self.battle
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn last_tick(&self) -> u64 {
        u64::MAX
    }

    fn run_to(&mut self, tick: u64, presenter: &mut Presenter) -> Result<(), Failure> {
        for left in (0..tick.saturating_sub(self.battle.runner().tick())).rev() {
            self.run(presenter, Duration::MAX)?;
            presenter.after_skipped_tick(&self.battle, left);
        }
        presenter.refresh(&self.battle);
        Ok(())
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn close(mut self) -> Result<(), Failure> {
        self.end_recording()?;
        self.failure.or(self.battle.script_failure().map(Failure::from)).map_or(Ok(()), Err)
    }
}
