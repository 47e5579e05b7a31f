//! Plays a battle from a replay, and seeks back and forth in it.

use std::sync::Arc;
use std::time::Duration;

use throng_battle::Battle;
use throng_battle::orders::Action;
use throng_frontend::{BattlePlayback, Failure, clock, note};
use throng_sim::replay::ReplayError;

use super::pace::Pace;
use super::{Driver, OfflineDriver};
use crate::messages::{Control, Report, Seek, Source, Timeline};
use crate::simulation::presenter::Presenter;
use crate::simulation::quick_save::QuickSave;

/// A seek stops this often to handle requests, which may change its target.
const SLICE: Duration = Duration::from_millis(50);

pub struct ReplayDriver {
    playback: BattlePlayback,
    pace: Pace,
    saves: QuickSave,
    notes: Arc<[String]>,
    /// The target tick of a seek, and the report that stays on the screen until the seek ends.
    seek: Option<(u64, Report)>,
    /// The playback's count of loads when the presenter was last reset.
    loads: u64,
    /// The first hash that differed from the replay's.
    difference: Option<Failure>,
}

impl ReplayDriver {
    pub fn new(playback: BattlePlayback, saves: QuickSave, is_paused: bool) -> Self {
        let pace = Pace::new(playback.battle().rules().tick_rate, is_paused);
        let loads = playback.loads();
        let damage = playback.check_intact().err().map(|it| it.to_string());
        let notes = playback.notes().into_iter().chain(damage).collect();
        Self { playback, pace, saves, notes, seek: None, loads, difference: None }
    }

    fn tick(&self) -> u64 {
        self.battle().runner().tick()
    }

    fn start_seek(&mut self, seek: Seek, presenter: &Presenter) {
        let (replay, rate) = (self.playback.replay(), self.battle().rules().tick_rate);
        let (first, last) = (replay.first_tick(), replay.last_tick());
        let from = self.seek.as_ref().map_or(self.tick(), |&(goal, _)| goal);
        let goal = match seek {
            Seek::Ticks(ticks) => from.saturating_add_signed(ticks),
            Seek::Seconds(seconds) => from.saturating_add_signed(seconds * i64::from(rate)),
            Seek::Fraction(fraction) => {
                first + ((last - first) as f64 * f64::from(fraction)).round() as u64
            }
        };
        let goal = match replay.gaps().find(|gap| gap.start < goal && goal < gap.end) {
            Some(gap) if goal < from => gap.start,
            Some(gap) => gap.end,
            None => goal.clamp(first, last),
        };
        let shown = self.seek.take().map_or_else(|| presenter.report(), |(_, shown)| shown);
        self.seek = Some((goal, shown));
    }

    /// Plays toward a tick until `deadline` has passed, and returns whether it has arrived.
    fn play_toward(
        &mut self,
        goal: u64,
        presenter: &mut Presenter,
        deadline: Duration,
    ) -> Result<bool, Failure> {
        // Play the ticks just before the target even if a snapshot is nearer, so that their corpses are shown.
        let (replay, early) =
            (self.playback.replay(), goal.saturating_sub(presenter.history_ticks()));
        let nearest = replay.snapshot_ticks().take_while(|&tick| tick <= early).last();
        let nearest = nearest.unwrap_or(replay.first_tick());
        if !(nearest..=goal).contains(&self.tick()) {
            let sought = self.playback.seek(nearest);
            self.handle_result(sought.map(|_| true), presenter)?;
        }
        while self.tick() < goal && self.step(presenter)? {
            presenter.after_skipped_tick(self.battle(), goal.saturating_sub(self.tick()));
            if clock::now() > deadline && self.tick() < goal {
                return Ok(false);
            }
        }
        presenter.refresh(self.battle());
        Ok(true)
    }

    /// Continues the seek, if there is one.
    fn continue_seek(
        &mut self,
        presenter: &mut Presenter,
        deadline: Duration,
    ) -> Result<(), Failure> {
        if let Some((goal, _)) = self.seek
            && self.play_toward(goal, presenter, deadline)?
        {
            self.seek = None;
        }
        Ok(())
    }

    /// Plays a tick. Returns `false` at the end of the replay.
    fn step(&mut self, presenter: &mut Presenter) -> Result<bool, Failure> {
        let played =
            self.playback.step(|battle| Ok(battle.runner_mut().step(&mut presenter.stopwatch)?));
        self.handle_result(played, presenter)
    }

    /// Handles the result of a step or a seek. The first hash that differs pauses the replay, which can then go on.
    fn handle_result(
        &mut self,
        played: Result<bool, Failure>,
        presenter: &mut Presenter,
    ) -> Result<bool, Failure> {
        if std::mem::replace(&mut self.loads, self.playback.loads()) != self.loads {
            presenter.reset(self.battle());
        }
        let Err(failure @ Failure::Replay(_, ReplayError::Differs { .. })) = played else {
            return played;
        };
        if self.difference.is_none() {
            note(&failure.to_string());
            self.pace.set_paused(true);
            self.difference = Some(failure);
        }
        Ok(true)
    }
}

impl Driver for ReplayDriver {
    fn battle(&self) -> &Battle {
        self.playback.battle()
    }

    fn describe(&self, report: Report) -> Report {
        let (replay, seek) = (self.playback.replay(), self.seek.as_ref());
        let timeline = Timeline {
            ticks: replay.first_tick()..=replay.last_tick(),
            at: self.tick(),
            goal: seek.map(|&(goal, _)| goal),
            notes: self.notes.clone(),
            difference: self.difference.as_ref().map(ToString::to_string),
        };
        let report = self.pace.describe(seek.map_or(report, |(_, shown)| shown.clone()));
        Report { source: Source::Replay(Arc::new(timeline)), ..report }
    }

    fn is_stopped(&self) -> bool {
        self.pace.is_stopped()
    }

    fn idle_time(&self) -> Duration {
        if self.seek.is_some() { Duration::ZERO } else { self.pace.idle_time() }
    }

    fn work(&mut self, presenter: &mut Presenter, _: Duration) -> Result<bool, Failure> {
        if self.seek.is_some() {
            self.continue_seek(presenter, clock::now() + SLICE)?;
        } else if !self.pace.begin_tick() {
            return Ok(false);
        } else if self.step(presenter)? {
            presenter.after_tick(self.battle(), self.pace.is_paused());
            self.pace.end_tick();
        } else {
            self.pace.set_paused(true);
            presenter.refresh(self.battle());
            presenter.notify("The replay ends here");
        }
        Ok(true)
    }

    fn order(&mut self, _: Action, _: bool, presenter: &mut Presenter) {
        presenter.notify("A replay takes no orders");
    }

    fn control(&mut self, control: Control, presenter: &mut Presenter) -> Result<(), Failure> {
        match control {
            Control::Seek(seek) => {
                if matches!(seek, Seek::Ticks(_)) {
                    self.pace.set_paused(true);
                }
                self.start_seek(seek, presenter);
            }
            Control::Save => {
                self.continue_seek(presenter, Duration::MAX)?;
                presenter.notify_saved(self.saves.save(self.playback.battle()));
            }
            Control::Load => presenter.notify("A replay has no quick load"),
            _ => self.pace.control(control),
        }
        Ok(())
    }
}

impl OfflineDriver for ReplayDriver {
    fn battle_mut(&mut self) -> &mut Battle {
        self.playback.battle_mut()
    }

    fn last_tick(&self) -> u64 {
        self.playback.replay().last_tick()
    }

    fn run_to(&mut self, tick: u64, presenter: &mut Presenter) -> Result<(), Failure> {
        self.play_toward(tick.max(self.tick()), presenter, Duration::MAX).map(drop)
    }

    fn close(self) -> Result<(), Failure> {
        self.difference.map_or_else(|| self.playback.check_intact(), Err)?;
        Ok(self.playback.battle().script_failure().map_or(Ok(()), Err)?)
    }
}
