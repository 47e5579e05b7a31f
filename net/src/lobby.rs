//! Who is in a match, as every machine sees it.

use serde::{Deserialize, Serialize};

use crate::wire::printable;

/// The most characters in a name.
pub const MAX_NAME: usize = 32;

/// Which slot a player asks for. Until such a slot is free, the player is a spectator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Wish {
    /// Any slot. In a running match: one that nobody has had, or one whose player had the same name
    /// and was gone before this guest came.
    #[default]
    Play,
    /// The same, among the slots of this team.
    Team(u8),
    /// This slot, even if another player has dropped out of it.
    Slot(u8),
    /// None: a spectator, or a host with no player of its own.
    Watch,
}

/// A place for one player.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub(crate) team: u8,
    pub(crate) name: Option<String>,
    pub(crate) is_present: bool,
    pub(crate) is_ready: bool,
    pub(crate) is_awaited: bool,
}

impl Slot {
    /// The team that its orders command.
    pub fn team(&self) -> u8 {
        self.team
    }

    /// The name of its player, or of the one who has dropped out of it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether its player is connected.
    pub fn is_present(&self) -> bool {
        self.is_present
    }

    /// Whether its player has the host's state, and wants to start.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Whether the match has stopped to let its player catch up.
    pub fn is_awaited(&self) -> bool {
        self.is_awaited
    }
}

/// The slots, the spectators and the status of the match. Names hold no control characters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lobby {
    pub(crate) title: String,
    pub(crate) slots: Vec<Slot>,
    pub(crate) spectators: Vec<String>,
    pub(crate) has_started: bool,
    pub(crate) paused_by: Option<String>,
    pub(crate) input_delay: u32,
}

impl Lobby {
    pub(crate) const MAX_TITLE: usize = 200;

    /// What the host calls the match.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The slots, by number. A guest has none until the host has answered.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The names of the guests with no slot.
    pub fn spectators(&self) -> &[String] {
        &self.spectators
    }

    /// Whether the match has begun.
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// The name of whoever has paused the match.
    pub fn paused_by(&self) -> Option<&str> {
        self.paused_by.as_deref()
    }

    /// The ticks from giving an order to carrying it out. It is the same for all, and covers the longest round trip.
    pub fn input_delay(&self) -> u32 {
        self.input_delay
    }

    /// Makes all text safe to print. A guest does not trust the host to have done this.
    pub(crate) fn clean(&mut self) {
        self.title = printable(&self.title, Self::MAX_TITLE);
        let names = self.slots.iter_mut().filter_map(|slot| slot.name.as_mut());
        for name in names.chain(&mut self.spectators).chain(&mut self.paused_by) {
            *name = printable(name, MAX_NAME);
        }
    }
}
