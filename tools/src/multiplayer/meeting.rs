//! A match from one machine's side: its session, and what is said and kept of it as it goes.

use std::path::PathBuf;
use std::time::Duration;

use throng_battle::{Battle, Scenario};
use throng_net::{Event, Report, Session, Slot, StateHash};

use super::game::SharedBattle;
use super::keepsakes::Keepsakes;
use super::pseudonym::Pseudonym;
use super::{SeatArguments, narration};
use crate::clock;

/// A host with no player of its own leaves a match that has had none for this long.
const DESERTED: Duration = Duration::from_secs(60);
/// A guest says so when the host has been silent for this long.
const WORRY: Duration = Duration::from_secs(3);
/// So many reports, and so many differences of each, are kept for the JSON.
pub const MAX_REPORTED: usize = 100;

pub struct Meeting {
    pub session: Session<SharedBattle>,
    /// This machine's copy of the scenario, if it has one.
    pub scenario: Option<Scenario>,
    /// The save and the replay, once [`conclude`](Self::conclude) has written any.
    pub files: Vec<PathBuf>,
    pub(super) is_host: bool,
    pub(super) keepsakes: Keepsakes,
    /// The last hash that the host has sent.
    pub(super) confirmed: Option<StateHash>,
    /// The tick of the last state that the keepsakes have been shown.
    shown: Option<u64>,
    wait_for: Option<u8>,
    /// For a host with no player: when it last had one.
    attended_at: Option<Duration>,
    standing: Option<String>,
    /// The bytes received, and since when there have been no more, unless that has been said.
    heard: (u64, Option<Duration>),
    pub(super) reports: Vec<Report>,
    /// The size of the last snapshot that came, and whether it came over TCP.
    pub(super) snapshot: Option<(usize, bool)>,
    /// While it is held, no other guest of this user takes the same name.
    _pseudonym: Option<Pseudonym>,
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
            is_host: false,
            confirmed: None,
            heard: (0, Some(clock::now())),
            keepsakes,
            shown,
            wait_for,
            attended_at,
            standing,
            reports,
            snapshot,
            _pseudonym: None,
        }
    }

    pub fn hosted(self, wait_for: Option<u8>, is_dedicated: bool) -> Self {
        Self { is_host: true, wait_for, attended_at: is_dedicated.then(clock::now), ..self }
    }

    pub(super) fn holding(self, pseudonym: Option<Pseudonym>) -> Self {
        Self { _pseudonym: pseudonym, ..self }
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
                Event::Turn(turn) => {
                    self.keepsakes.turn(&turn);
                    self.confirmed = Some(turn.hash());
                }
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
        news.lines.extend(self.worry());
        news
    }

    fn worry(&mut self) -> Option<String> {
        let (now, received) = (clock::now(), self.session.traffic().received);
        if received != self.heard.0 {
            self.heard = (received, Some(now));
        }
        self.heard.1.take_if(|since| !self.is_host && now - *since > WORRY)?;
        Some("no word from the host; still trying".to_owned())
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
        let mut look = |game: &mut SharedBattle| {
            game.battle.iter_mut().for_each(|battle| self.keepsakes.look(battle, is_new));
        };
        if is_new {
            self.session.keep_alive_while(look);
        } else if is_changed {
            look(self.session.game_mut());
        }
    }
}
