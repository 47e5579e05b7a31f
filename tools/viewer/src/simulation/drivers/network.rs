//! Runs a battle in lockstep with other machines, from the lobby to the end of the match.

use std::sync::Arc;
use std::time::Duration;

use throng_battle::orders::Action;
use throng_battle::{Battle, Outcome, Team};
use throng_frontend::network::{Conclude, Peer};
use throng_frontend::teams::player_of;
use throng_frontend::{Failure, clock, note};
use throng_net::{Slot, Wish};
use throng_sim::Order;

use super::Driver;
use crate::messages::{Control, LobbyAction, MatchStatus, Report, SlotStatus, Source};
use crate::simulation::presenter::{Presenter, REFRESH};
use crate::simulation::quick_save::QuickSave;

/// A guest is told when a tick is this late, long before the connection times out.
const LATE: Duration = Duration::from_secs(1);

pub struct NetworkDriver<'a> {
    /// The peer always has a battle.
    peer: &'a mut Peer,
    conclude: Conclude<'a>,
    is_ready: bool,
    saves: QuickSave,
    /// The totals of the match's stopwatch that have already been passed to the presenter.
    timed: Vec<Duration>,
    reported_at: Duration,
    /// When a tick last ran, or when none was last expected.
    on_time_at: Duration,
    /// The mean time from tick to tick, which the slowest machine decides.
    cost: Duration,
    /// The match is concluded as soon as it ends, so that no file waits for the window to close.
    conclusion: Option<Result<(), Failure>>,
}

impl<'a> NetworkDriver<'a> {
    pub fn new(peer: &'a mut Peer, conclude: Conclude<'a>, saves: QuickSave) -> Self {
        Self {
            peer,
            conclude,
            is_ready: false,
            saves,
            timed: Vec::new(),
            reported_at: Duration::ZERO,
            on_time_at: clock::now(),
            cost: Duration::ZERO,
            conclusion: None,
        }
    }

    /// The result of concluding the match, if it is over.
    pub fn into_conclusion(self) -> Option<Result<(), Failure>> {
        self.conclusion
    }

    /// The team whose fog this machine sees through.
    pub fn viewer(&self) -> Option<Team> {
        let session = &self.peer.session;
        self.team_of(session.lobby().slots().get(usize::from(session.slot()?))?)
    }

    /// Does slow work with the battle, while packets still go to the other machines.
    pub fn keep_alive_while<R>(&mut self, work: impl FnOnce(&Battle) -> R) -> R {
        self.peer.session.keep_alive_while(|game| {
            work(game.battle.as_ref().expect("a window opens only once there is a battle"))
        })
    }

    /// The first of the teams that obey a slot.
    fn team_of(&self, slot: &Slot) -> Option<Team> {
        let (teams, rules) = (self.battle().teams(), self.battle().rules());
        let mut teams = teams.into_iter().chain([Team(slot.team())]);
        teams.find(|team| player_of(&rules, team.0) == slot.team())
    }

    fn match_status(&self) -> MatchStatus {
        let (session, lobby) = (&self.peer.session, self.peer.session.lobby());
        let slot_status = |(slot, number): (&Slot, u8)| SlotStatus {
            team: self.team_of(slot).unwrap_or(Team(slot.team())),
            name: slot.name().map(str::to_owned),
            is_own: session.slot() == Some(number),
            is_present: slot.is_present(),
            is_ready: slot.is_ready(),
            is_awaited: slot.is_awaited(),
        };
        let files = self.peer.files.iter().map(|path| format!("Kept: {}", path.display()));
        let failure_text = match &self.conclusion {
            None | Some(Ok(()) | Err(Failure::Difference(_) | Failure::Match(_))) => None,
            Some(Err(failure)) => Some(failure.to_string()),
        };
        let ending = session.ending().map(|ending| sentence(&ending.to_string()));
        let late_after = session.period().unwrap_or_default() + LATE;
        MatchStatus {
            title: lobby.title().to_owned(),
            slots: lobby.slots().iter().zip(0..).map(slot_status).collect(),
            spectators: lobby.spectators().to_vec(),
            is_host: self.peer.is_host,
            has_started: lobby.has_started(),
            paused_by: lobby.paused_by().map(str::to_owned),
            round_trip: session.round_trip(),
            is_host_late: !self.peer.is_host && clock::now() - self.on_time_at > late_after,
            input_delay: lobby.input_delay(),
            resyncs: session.resyncs(),
            ending: ending.into_iter().chain(files).chain(failure_text).collect(),
        }
    }

    fn time_tick(&mut self, presenter: &mut Presenter) {
        self.cost = (7 * self.cost + (clock::now() - self.on_time_at).min(LATE)) / 8;
        let work = &self.peer.session.game().stopwatch.totals;
        self.timed.resize(work.len(), Duration::ZERO);
        for (&(name, total), timed) in work.iter().zip(&mut self.timed) {
            presenter.stopwatch.add(name, total - std::mem::replace(timed, total));
        }
    }
}

impl Driver for NetworkDriver<'_> {
    fn battle(&self) -> &Battle {
        self.peer.battle().expect("a window opens only once there is a battle")
    }

    fn describe(&self, report: Report) -> Report {
        let usual = Duration::from_secs(1) / report.rate;
        let period = self.peer.session.period().unwrap_or(usual);
        let is_over = self.conclusion.is_some();
        Report {
            speed: (1000.0 * usual.div_duration_f32(period)).round() / 1000.0,
            is_paused: self.is_stopped(),
            interval: period.max(self.cost),
            outcome: report.outcome.filter(|&it| it != Outcome::Stalemate || is_over),
            source: Source::Match(Arc::new(self.match_status())),
            ..report
        }
    }

    fn is_stopped(&self) -> bool {
        let lobby = self.peer.session.lobby();
        let is_held = lobby.paused_by().is_some() || lobby.slots().iter().any(Slot::is_awaited);
        is_held || !lobby.has_started() || self.conclusion.is_some()
    }

    fn idle_time(&self) -> Duration {
        if self.conclusion.is_some() { REFRESH } else { self.peer.idle() }
    }

    fn work(&mut self, presenter: &mut Presenter, _: Duration) -> Result<bool, Failure> {
        if self.conclusion.is_some() {
            return Ok(false);
        }
        let update = self.peer.update();
        for line in &update.lines {
            note(line);
            // The lobby's panel already shows the list of slots.
            if self.peer.session.lobby().has_started() || !line.contains('\n') {
                presenter.notify(line.lines().next().unwrap_or_default());
            }
        }
        if update.is_restored {
            self.keep_alive_while(|battle| presenter.reset(battle));
        }
        if (update.is_lobby_changed || update.is_restored) && self.viewer() != presenter.viewer() {
            let viewer = self.viewer();
            self.keep_alive_while(|battle| {
                presenter.set_viewer(battle, viewer);
                presenter.reset_view(battle);
            });
            presenter.warn_if_controlled(self.battle());
        }
        let has_ended = self.peer.session.ending().is_some();
        if update.has_ticked {
            self.time_tick(presenter);
            presenter.after_tick(self.battle(), self.is_stopped());
        }
        if update.is_lobby_changed || has_ended {
            presenter.refresh(self.battle());
        }
        if has_ended {
            self.conclusion = Some((self.conclude)(self.peer));
        }
        if update.has_ticked || self.is_stopped() {
            self.on_time_at = clock::now();
        }
        // Report at intervals too, as the round trip time changes with no event.
        let is_due = clock::now() - self.reported_at >= REFRESH || !update.lines.is_empty();
        let has_changed = is_due || has_ended || update.has_ticked || update.is_lobby_changed;
        if has_changed {
            self.reported_at = clock::now();
        }
        Ok(has_changed)
    }

    fn order(&mut self, action: Action, queued: bool, presenter: &mut Presenter) {
        let orders = presenter.orders(self.battle(), action, queued);
        let given = orders.iter().try_for_each(|(_, it)| self.peer.session.give(it.seal()));
        if let Err(refusal) = given {
            presenter.notify(&format!("Refused: {refusal}"));
        }
    }

    fn control(&mut self, control: Control, presenter: &mut Presenter) -> Result<(), Failure> {
        let session = &mut self.peer.session;
        let is_running = session.lobby().has_started() && session.ending().is_none();
        match control {
            Control::TogglePause
                if is_running && (self.peer.is_host || session.slot().is_some()) =>
            {
                session.set_paused(session.lobby().paused_by().is_none());
            }
            Control::TogglePause => {
                presenter.notify("Only the host or a player can pause, and only a running match");
            }
            Control::Step => presenter.notify("A match has no single step"),
            Control::ScaleSpeed(_) => presenter.notify("A match has no change of speed"),
            Control::Load => presenter.notify("A match has no quick load"),
            Control::Seek(_) => {}
            Control::Save => {
                let battle = self.peer.battle().expect("it has had one since the window opened");
                presenter.notify_saved(self.saves.save(battle));
            }
            Control::Lobby(LobbyAction::TakeSlot(number)) => {
                match session.lobby().slots().get(usize::from(number)) {
                    None => presenter.notify(&format!("There is no slot {number}")),
                    Some(_) if session.slot() == Some(number) => {}
                    Some(slot) if slot.is_present() => {
                        presenter.notify(&format!("Slot {number} is taken"));
                    }
                    Some(_) => session.choose(Wish::Slot(number)),
                }
            }
            Control::Lobby(_) if session.lobby().has_started() => {}
            Control::Lobby(LobbyAction::Watch) => session.choose(Wish::Watch),
            Control::Lobby(LobbyAction::ToggleReady) => {
                self.is_ready = !self.is_ready;
                session.set_ready(self.is_ready);
            }
            Control::Lobby(LobbyAction::Begin) => session.start(),
        }
        Ok(())
    }
}

fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
