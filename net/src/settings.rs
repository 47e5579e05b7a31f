//! The settings of one machine, and those that the host chooses for the match.

use std::ops::RangeInclusive;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

use crate::lobby::MAX_NAME;
use crate::wire::printable;
use crate::{Lobby, Wish};

/// How one machine takes part.
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) name: String,
    pub(crate) wish: Wish,
    pub(crate) timeout: Duration,
    pub(crate) has_threads: bool,
}

impl Settings {
    /// A player with this name, of which 32 characters are kept, who will take any slot.
    pub fn new(name: &str) -> Self {
        // A name wins its slot back, so it must not depend on how a keyboard composes accents.
        let name = printable(&name.nfc().collect::<String>(), MAX_NAME);
        Self { name, wish: Wish::Play, timeout: Duration::from_secs(10), has_threads: true }
    }

    /// Asks for a certain slot or team, or for none.
    pub fn wish(self, wish: Wish) -> Self {
        Self { wish, ..self }
    }

    /// Sets how long a host waits for a silent guest: 10 s by default, and from 1 s to an hour. A guest waits twice as
    /// long for a silent host, so that it can reconnect.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.clamp(Duration::from_secs(1), Duration::from_secs(3600)), ..self }
    }

    /// Packs and unpacks states inside `update`, and not on other threads, and sends nothing while
    /// the game is busy. The session then depends only on what it is given, as a seeded test needs.
    pub fn without_threads(self) -> Self {
        Self { has_threads: false, ..self }
    }

    /// Starts slow work. The channel disconnects if the work panics, or if no thread can be started.
    pub(crate) fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Receiver<T> {
        let (sender, receiver) = mpsc::channel();
        let work = move || _ = sender.send(work());
        if self.has_threads {
            _ = std::thread::Builder::new().name("throng-net".to_owned()).spawn(work);
        } else {
            work();
        }
        receiver
    }
}

/// The match that a host offers.
#[derive(Clone, Debug)]
pub struct Fixture {
    pub(crate) teams: Vec<u8>,
    pub(crate) period: Duration,
    pub(crate) title: String,
    pub(crate) first_tick: u64,
    pub(crate) history: usize,
}

/// A [`Fixture`] would have no slots or more than 8, or ticks under 1 ms or over 10 s apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a match has 1 to 8 slots, and its ticks are 1 ms to 10 s apart")]
#[non_exhaustive]
pub struct FixtureError;

impl Fixture {
    /// The most slots in a match.
    pub const MAX_SLOTS: u8 = 8;
    pub(crate) const SLOTS: RangeInclusive<usize> = 1..=Self::MAX_SLOTS as usize;
    pub(crate) const PERIODS: RangeInclusive<Duration> =
        Duration::from_millis(1)..=Duration::from_secs(10);
    /// No game gets this far, so sums of ticks cannot overflow.
    pub(crate) const LAST_TICK: u64 = 1 << 62;

    /// A slot for each of these teams, and a tick in each `period`. Slots may share a team.
    pub fn new(teams: &[u8], period: Duration) -> Result<Self, FixtureError> {
        if !Self::SLOTS.contains(&teams.len()) || !Self::PERIODS.contains(&period) {
            return Err(FixtureError);
        }
        let teams = teams.to_vec();
        Ok(Self { teams, period, title: String::new(), first_tick: 0, history: 2048 })
    }

    /// Names the match, in up to 200 characters.
    pub fn title(self, title: &str) -> Self {
        Self { title: printable(title, Lobby::MAX_TITLE), ..self }
    }

    /// Says how many ticks the game has already run, as when it comes from a save.
    pub fn first_tick(self, tick: u64) -> Self {
        Self { first_tick: tick.min(Self::LAST_TICK), ..self }
    }

    /// Sets how many turns the host keeps: 2,048 by default, and at least 32. A guest that is further behind gets a
    /// snapshot.
    pub fn history(self, ticks: usize) -> Self {
        Self { history: ticks.max(32), ..self }
    }
}
