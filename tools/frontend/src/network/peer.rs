//! One machine's side of a match: its session, its replay, and its messages for the player.

use std::path::{Path, PathBuf};
use std::time::Duration;

use throng_battle::{Battle, Scenario};
use throng_net::{Ending, Event, Game, Report, Session, Slot, StateHash};

use super::game::NetworkBattle;
use super::messages;
use super::recorder::MatchRecorder;
use crate::{Failure, clock, note};

/// A dedicated host leaves a match that has had no player for this long.
const EMPTY_MATCH_TIMEOUT: Duration = Duration::from_secs(60);
/// A guest prints a warning when the host has been silent for this long.
const SILENCE_WARNING: Duration = Duration::from_secs(3);
/// The most resync reports, and the most differences in each, that `--json` lists.
pub const MAX_REPORTED: usize = 100;

/// Ends a match: writes its files, and reports on it.
pub type Conclude<'a> = &'a (dyn Fn(&mut Peer) -> Result<(), Failure> + Sync);

/// This machine's part in a match, as its host or as a guest.
#[derive(Debug)]
pub struct Peer {
    /// The lockstep session, which owns the battle.
    pub session: Session<NetworkBattle>,
    /// This machine's copy of the scenario, if it has one.
    pub scenario: Option<Scenario>,
    /// The save and the replay that were written when the match was concluded.
    pub files: Vec<PathBuf>,
    /// Whether this machine is the host.
    pub is_host: bool,
    /// A report on each resync, up to [`MAX_REPORTED`].
    pub reports: Vec<Report>,
    /// The size of the last snapshot received, and whether it came over TCP.
    pub snapshot: Option<(usize, bool)>,
    recorder: MatchRecorder,
    /// The last hash that the host has sent.
    confirmed: Option<StateHash>,
    /// The tick of the last state that the recorder has seen.
    shown: Option<u64>,
    wait_for: Option<u8>,
    /// For a dedicated host: when a player was last present.
    occupied_at: Option<Duration>,
    /// The last description of the lobby that was printed.
    lobby_text: Option<String>,
    bytes_received: u64,
    /// When the last bytes arrived. It is `None` once the user has been warned of the silence.
    silent_since: Option<Duration>,
}

/// The result of one [`Peer::update`].
#[derive(Debug, Default)]
pub struct PeerUpdate {
    /// Whether a tick was run.
    pub has_ticked: bool,
    /// Whether the battle has been replaced by one made from the host's snapshot.
    pub is_restored: bool,
    /// Whether a slot, the pause or the start has changed.
    pub is_lobby_changed: bool,
    /// Messages for the player.
    pub lines: Vec<String>,
}

impl Peer {
    /// Creates a guest. `record` is the path of `--record`.
    pub fn new(
        session: Session<NetworkBattle>,
        scenario: Option<Scenario>,
        record: Option<&Path>,
    ) -> Self {
        Self {
            session,
            scenario,
            files: Vec::new(),
            is_host: false,
            reports: Vec::new(),
            snapshot: None,
            recorder: MatchRecorder::new(record),
            confirmed: None,
            shown: None,
            wait_for: None,
            occupied_at: None,
            lobby_text: None,
            bytes_received: 0,
            silent_since: Some(clock::now()),
        }
    }

    /// Makes this peer the host, which starts the match once `wait_for` players are ready.
    pub fn hosted(self, wait_for: Option<u8>, is_dedicated: bool) -> Self {
        Self { is_host: true, wait_for, occupied_at: is_dedicated.then(clock::now), ..self }
    }

    /// The battle. A guest has none until the host's snapshot arrives.
    pub fn battle(&self) -> Option<&Battle> {
        self.session.game().battle.as_ref()
    }

    /// How long the caller can sleep before the next update.
    pub fn idle(&self) -> Duration {
        self.session.idle(clock::now())
    }

    /// Exchanges packets, and runs at most one tick.
    pub fn update(&mut self) -> PeerUpdate {
        self.run_host_duties();
        self.show_recorder(false);
        let (before, mut update) = (self.session.game().stopwatch.ticks(), PeerUpdate::default());
        for event in self.session.update(clock::now()) {
            update.lines.extend(messages::describe_event(&event, self.session.lobby()));
            match event {
                Event::Turn(turn) => {
                    self.recorder.turn(&turn);
                    self.confirmed = Some(turn.hash());
                }
                Event::Lobby => update.is_lobby_changed = true,
                Event::Restored { bytes, was_fetched, .. } => {
                    (self.snapshot, update.is_restored) = (Some((bytes, was_fetched)), true);
                }
                Event::Healed(report) if self.reports.len() < MAX_REPORTED => {
                    self.reports.push(report)
                }
                _ => {}
            }
        }
        update.has_ticked = self.session.game().stopwatch.ticks() > before;
        if update.is_restored {
            self.show_recorder(true);
        }
        if update.is_lobby_changed {
            let lobby_text = messages::describe_lobby(self.session.lobby(), self.session.slot());
            if lobby_text != self.lobby_text {
                update.lines.extend(lobby_text.clone());
                self.lobby_text = lobby_text;
            }
        }
        update.lines.extend(self.warn_of_silence());
        update
    }

    /// Leaves the match unless it is over, and waits for the session to end.
    pub fn leave(&mut self) -> Ending {
        self.session.leave();
        loop {
            match self.session.ending() {
                Some(ending) => return ending.clone(),
                None => self.update().lines.iter().for_each(|line| note(line)),
            }
            std::thread::sleep(self.idle());
        }
    }

    /// Closes the replay, and returns its path if it is kept. If the match `broke_off`, the replay is
    /// kept even without `--record`, and the battle goes back to the last confirmed tick.
    pub fn close_replay(&mut self, broke_off: bool) -> Result<Option<PathBuf>, Failure> {
        let closed = std::mem::take(&mut self.recorder).close(broke_off);
        if broke_off {
            self.return_to_confirmed(closed.as_ref().ok().and_then(Option::as_deref));
        }
        closed
    }

    /// Drops the replay of a match that never started.
    pub fn discard_replay(&mut self) {
        std::mem::take(&mut self.recorder).discard();
    }

    /// A guest may have run a turn whose hash never arrived, or may have desynced. The replay has only the turns that
    /// the host confirmed, so the battle is rebuilt from it.
    fn return_to_confirmed(&mut self, replay: Option<&Path>) {
        let game = self.session.game_mut();
        if self.confirmed.is_none_or(|confirmed| game.hash().is_ok_and(|own| own == confirmed)) {
            return;
        }
        note("going back to the last tick that the host confirmed");
        let replay = replay.ok_or(Failure::Match("there is no replay".to_owned()));
        if let Err(failure) = replay.and_then(|replay| game.seek_to_end(replay)) {
            note(&format!(
                "that failed, so this machine's own state stands, unconfirmed: {failure}"
            ));
        }
    }

    fn warn_of_silence(&mut self) -> Option<String> {
        let (now, received) = (clock::now(), self.session.traffic().received);
        if std::mem::replace(&mut self.bytes_received, received) != received {
            self.silent_since = Some(now);
        }
        self.silent_since.take_if(|since| !self.is_host && now - *since > SILENCE_WARNING)?;
        Some("no word from the host; still trying".to_owned())
    }

    /// On a host: starts the match once enough players are ready, and leaves a match that stays empty.
    fn run_host_duties(&mut self) {
        let (now, lobby) = (clock::now(), self.session.lobby());
        let ready = lobby.slots().iter().filter(|slot| slot.is_ready()).count();
        let is_occupied = !lobby.has_started() || lobby.slots().iter().any(Slot::is_present);
        match &mut self.occupied_at {
            Some(then) if is_occupied => *then = now,
            Some(then) if now - *then > EMPTY_MATCH_TIMEOUT => self.session.leave(),
            _ => {}
        }
        if self.wait_for.is_some_and(|enough| ready >= enough.into()) {
            self.session.start();
        }
    }

    fn show_recorder(&mut self, is_new: bool) {
        let tick = self.session.tick();
        let is_changed = std::mem::replace(&mut self.shown, tick) != tick && tick.is_some();
        let mut observe = |game: &mut NetworkBattle| {
            game.battle.iter_mut().for_each(|battle| self.recorder.observe(battle, is_new));
        };
        if is_new {
            self.session.keep_alive_while(observe);
        } else if is_changed {
            observe(self.session.game_mut());
        }
    }
}
