//! A match from one machine's side: its session, what is said of it, and what is left at the end.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use throng_battle::{Battle, Scenario};
use throng_net::{Ending, Event, Report, Session, Slot};

use super::game::SharedBattle;
use super::keepsakes::{Keepsakes, Kept};
use super::{SeatArguments, narration};
use crate::clock;
use crate::commands::diff;
use crate::commands::replay::joined;
use crate::failure::Failure;
use crate::terminal::{count, note, report};

/// A host with no player of its own leaves a match that has had none for this long.
const DESERTED: Duration = Duration::from_secs(60);
/// So many reports, and so many differences of each, are kept for the JSON.
const MAX_REPORTED: usize = 100;

pub struct Meeting {
    pub session: Session<SharedBattle>,
    /// This machine's copy of the scenario, if it has one.
    pub scenario: Option<Scenario>,
    /// The save and the replay, once [`conclude`](Self::conclude) has written any.
    pub files: Vec<PathBuf>,
    keepsakes: Keepsakes,
    /// The tick of the last state that the keepsakes have been shown.
    shown: Option<u64>,
    wait_for: Option<u8>,
    /// For a host with no player: when it last had one.
    attended_at: Option<Duration>,
    standing: Option<String>,
    reports: Vec<Report>,
    /// The size of the last snapshot that came, and whether it came over TCP.
    snapshot: Option<(usize, bool)>,
}

/// What an update has brought.
#[derive(Default)]
pub struct News {
    pub has_ticked: bool,
    /// Whether the battle is another value now, made from the host's snapshot.
    pub is_restored: bool,
    pub is_lobby_changed: bool,
    pub lines: Vec<String>,
}

impl Meeting {
    pub fn new(
        session: Session<SharedBattle>,
        scenario: Option<Scenario>,
        seat: &SeatArguments,
    ) -> Self {
        let keepsakes = Keepsakes::new(seat.record.as_deref());
        let (shown, wait_for, attended_at, standing, reports, snapshot) = Default::default();
        Self {
            session,
            scenario,
            files: Vec::new(),
            keepsakes,
            shown,
            wait_for,
            attended_at,
            standing,
            reports,
            snapshot,
        }
    }

    pub fn hosted(self, wait_for: Option<u8>, is_dedicated: bool) -> Self {
        Self { wait_for, attended_at: is_dedicated.then(clock::now), ..self }
    }

    pub fn battle(&self) -> Option<&Battle> {
        self.session.game().battle.as_ref()
    }

    /// How long there is nothing to do.
    pub fn idle(&self) -> Duration {
        self.session.idle(clock::now())
    }

    /// Runs at most one tick.
    pub fn update(&mut self) -> News {
        self.preside();
        self.show_keepsakes(false);
        let (before, mut news) = (self.session.game().stopwatch.ticks(), News::default());
        for event in self.session.update(clock::now()) {
            news.lines.extend(narration::of_event(&event, self.session.lobby()));
            match event {
                Event::Turn(turn) => self.keepsakes.turn(&turn),
                Event::Lobby => news.is_lobby_changed = true,
                Event::Restored { bytes, was_fetched, .. } => {
                    (self.snapshot, news.is_restored) = (Some((bytes, was_fetched)), true);
                }
                Event::Healed(report) if self.reports.len() < MAX_REPORTED => {
                    self.reports.push(report)
                }
                _ => {}
            }
        }
        news.has_ticked = self.session.game().stopwatch.ticks() > before;
        if news.is_restored {
            self.show_keepsakes(true);
        }
        if news.is_lobby_changed {
            let standing = narration::of_lobby(self.session.lobby(), self.session.slot());
            if standing != self.standing {
                news.lines.extend(standing.clone());
                self.standing = standing;
            }
        }
        news
    }

    /// What a host decides by itself.
    fn preside(&mut self) {
        let (now, lobby) = (clock::now(), self.session.lobby());
        let ready = lobby.slots().iter().filter(|slot| slot.is_ready()).count();
        let is_attended = !lobby.has_started() || lobby.slots().iter().any(Slot::is_present);
        match &mut self.attended_at {
            Some(then) if is_attended => *then = now,
            Some(then) if now - *then > DESERTED => self.session.leave(),
            _ => {}
        }
        if self.wait_for.is_some_and(|enough| ready >= enough.into()) {
            self.session.start();
        }
    }

    fn show_keepsakes(&mut self, is_new: bool) {
        let tick = self.session.tick();
        let is_changed = std::mem::replace(&mut self.shown, tick) != tick && tick.is_some();
        if let Some(battle) =
            self.session.game_mut().battle.as_mut().filter(|_| is_new || is_changed)
        {
            self.keepsakes.look(battle, is_new);
        }
    }

    /// Leaves the match unless it is over, writes what is to be kept, and reports. Call it once.
    pub fn conclude(&mut self, seat: &SeatArguments, as_json: bool) -> Result<(), Failure> {
        self.session.leave();
        let ending = loop {
            match self.session.ending() {
                Some(ending) => break ending.clone(),
                None => self.update().lines.iter().for_each(|line| note(line)),
            }
            std::thread::sleep(self.idle());
        };
        let (mut text, mut json) = (self.to_text(), self.to_json(&ending));
        let has_started = self.session.lobby().has_started();
        let is_host_leaving = ending == Ending::Left && self.snapshot.is_none();
        let broke_off =
            has_started && (is_host_leaving || !matches!(ending, Ending::Finished | Ending::Left));
        let keepsakes = std::mem::replace(&mut self.keepsakes, Keepsakes::new(None));
        let SharedBattle { battle, stopwatch, .. } = self.session.game_mut();
        if let Some(battle) = battle.as_mut().filter(|_| has_started) {
            // A failure of either leaves the other's files whole.
            let kept = keepsakes.close(broke_off, seat.run.save.is_none().then_some(battle));
            let summary = seat.run.conclude(battle, stopwatch)?;
            let Kept { replay, save } = kept?;
            let save = save.or(seat.run.save.clone());
            self.files.extend(save.iter().chain(&replay).cloned());
            if let Some(path) = &replay {
                text += &format!("The replay is in {}.\n", path.display());
            }
            if let Some(path) = save.as_ref().filter(|_| broke_off) {
                text += &format!("To carry on: throng host {} --key TEXT\n", path.display());
            }
            [json["replay"], json["save"]] =
                [replay, save].map(|it| json!(it.map(|it| it.display().to_string())));
            report(&format!("{summary}\n{text}"), as_json.then(|| joined(summary.json(), json)))?;
        }
        match ending {
            Ending::Finished | Ending::Left => Ok(()),
            Ending::Refused(_) | Ending::Unreachable => Err(Failure::Match(ending.to_string())),
            _ => Err(Failure::Difference(ending.to_string())),
        }
    }

    fn to_text(&self) -> String {
        let (session, traffic) = (&self.session, self.session.traffic());
        let (resyncs, delay) = (session.resyncs(), session.lobby().input_delay());
        let [sent, received] = [traffic.sent, traffic.received].map(count);
        format!(
            "Resyncs: {resyncs}. Ticks of input delay: {delay}. UDP bytes: {sent} out, {received} in.\n"
        )
    }

    fn to_json(&self, ending: &Ending) -> Value {
        let session = &self.session;
        let ending = match ending {
            Ending::Finished => "finished",
            Ending::Left => "left",
            Ending::HostLeft | Ending::HostLost => "host_gone",
            Ending::Desynced(_) => "desynced",
            _ => "failed",
        };
        let report = |report: &Report| {
            let differences: Value =
                report.differences.iter().take(MAX_REPORTED).map(diff::json).collect();
            json!({
                "tick": report.tick, "fragments": report.fragments, "compared_at": report.compared_at,
                "count": report.count, "differences": differences,
            })
        };
        let snapshot = self.snapshot.map(|(bytes, tcp)| json!({ "bytes": bytes, "over_tcp": tcp }));
        json!({
            "resyncs": session.resyncs(),
            "ending": ending,
            "slot": session.slot(),
            "input_delay": session.lobby().input_delay(),
            "bytes_sent": session.traffic().sent,
            "bytes_received": session.traffic().received,
            "snapshot": snapshot,
            "reports": self.reports.iter().map(report).collect::<Value>(),
        })
    }
}
