//! The input of one tick.

use serde::{Deserialize, Serialize};
use throng_state::StateHash;

use crate::{Event, Lobby};

/// One player's order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub(crate) slot: u8,
    pub(crate) team: u8,
    pub(crate) bytes: Vec<u8>,
}

impl Order {
    /// The slot that it came from. The host fills this in, so it cannot be forged.
    pub fn slot(&self) -> u8 {
        self.slot
    }

    /// That slot's team.
    pub fn team(&self) -> u8 {
        self.team
    }

    /// What was passed to [`Session::give`](crate::Session::give).
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// All that the host decides about a tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnInput {
    /// A bit for each slot whose player is in the match.
    pub present: u8,
    /// By slot, and then as they were given.
    pub orders: Vec<Order>,
}

impl TurnInput {
    /// Whether each order is from a slot of the lobby, and for that slot's team.
    pub fn fits(&self, lobby: &Lobby) -> bool {
        let team_of = |slot: u8| Some(lobby.slots.get(usize::from(slot))?.team);
        self.orders.iter().all(|order| team_of(order.slot) == Some(order.team))
    }

    /// About how many bytes of memory it takes.
    pub fn memory(&self) -> usize {
        self.orders.iter().map(|order| size_of_val(order) + order.bytes.len()).sum()
    }
}

/// A tick as the host ran it, which is what a replay holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    tick: u64,
    orders: Vec<Order>,
    hash: StateHash,
}

impl Turn {
    /// How many ticks were complete before it.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Its orders: by slot, and then as they were given.
    pub fn orders(&self) -> &[Order] {
        &self.orders
    }

    /// The host's hash after it.
    pub fn hash(&self) -> StateHash {
        self.hash
    }
}

/// Makes the events of each turn, in the same way on every machine.
#[derive(Debug, Default)]
pub struct TurnReporter {
    /// The tick after the last reported turn, and the slots that were present in that turn.
    last: Option<(u64, u8)>,
}

impl TurnReporter {
    pub fn report(&mut self, tick: u64, input: &TurnInput, hash: StateHash, to: &mut Vec<Event>) {
        let last = self.last.replace((tick + 1, input.present));
        let changed = last.filter(|last| last.0 == tick).map_or(0, |last| last.1 ^ input.present);
        for slot in (0..crate::Fixture::MAX_SLOTS).filter(|slot| changed >> slot & 1 == 1) {
            to.push(match input.present >> slot & 1 {
                1 => Event::Joined { slot, tick },
                _ => Event::Left { slot, tick },
            });
        }
        to.push(Event::Turn(Turn { tick, orders: input.orders.clone(), hash }));
    }
}
