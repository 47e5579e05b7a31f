//! Who has which slot, and the orders that wait in each.

use std::time::Duration;

use crate::orders::{self, OrderQueue};
use crate::turn::TurnInput;
use crate::wire::{Secret, SlotClaim};
use crate::{Order, Slot, Wish};

/// A slot gets this many orders into a turn, and on average this many bytes. The rest wait, so one player cannot make a
/// tick slow or a turn large.
const ORDERS_PER_TURN: usize = 8;
const BYTES_PER_TURN: usize = 1024;
/// A datagram of a process that has died may arrive this long after the first of its successor.
const OVERLAP: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_secs(120);

#[derive(Debug, Default)]
pub struct SlotState {
    /// What the lobby shows.
    pub info: Slot,
    /// The token of its player, even one who has dropped out of a running match.
    token: Option<Secret>,
    serial: u32,
    /// When that player was last heard.
    pub heard_at: Duration,
    pub orders: OrderQueue,
    credit: usize,
    /// How much longer its player may keep the match paused.
    pub pause_left: Duration,
}

#[derive(Debug)]
pub struct SlotTable {
    pub all: Vec<SlotState>,
    /// Once the match has started a player cannot move, and its slot is kept while it is away.
    pub has_started: bool,
}

impl SlotTable {
    pub fn new(teams: &[u8]) -> Self {
        let slot = |&team: &u8| SlotState {
            info: Slot { team, ..Slot::default() },
            credit: orders::MAX_BYTES,
            pause_left: PAUSE,
            ..SlotState::default()
        };
        Self { all: teams.iter().map(slot).collect(), has_started: false }
    }

    pub fn claim(&self, token: Secret) -> Option<SlotClaim> {
        let slot = self.all.iter().position(|slot| slot.token == Some(token))?;
        Some(SlotClaim { slot: slot as u8, serial: self.all[slot].serial })
    }

    pub fn of(&self, token: Secret) -> Option<&SlotState> {
        self.all.iter().find(|slot| slot.token == Some(token))
    }

    pub fn of_mut(&mut self, token: Secret) -> Option<&mut SlotState> {
        self.all.iter_mut().find(|slot| slot.token == Some(token))
    }

    /// Gives a player the slot that it wishes for, if that is free. The player has been connected `since` then.
    pub fn assign(&mut self, token: Secret, name: &str, wish: Wish, since: Duration) {
        let own = self.claim(token).map(|it| usize::from(it.slot));
        if let Some(own) = own.filter(|&own| self.has_started || self.matches_wish(own, wish)) {
            self.all[own].info.is_present = true;
            return;
        }
        // A guest that was connected at the same time as a player is not that player, whatever its name.
        let has_same_name = |at: usize| {
            self.all[at].info.name() == Some(name) && self.all[at].heard_at <= since + OVERLAP
        };
        let is_free = |&at: &usize| {
            let slot = &self.all[at];
            let is_open =
                slot.token.is_none() || has_same_name(at) || matches!(wish, Wish::Slot(_));
            self.matches_wish(at, wish)
                && !slot.info.is_present
                && slot.orders.len() == 0
                && is_open
        };
        let new = (0..self.all.len()).filter(is_free).min_by_key(|&at| !has_same_name(at));
        if new.is_some() || wish == Wish::Watch {
            self.vacate(token);
        }
        if let Some(slot) = new.map(|at| &mut self.all[at]) {
            (slot.token, slot.serial) = (Some(token), slot.serial.wrapping_add(1));
            (slot.info.name, slot.info.is_present) = (Some(name.to_owned()), true);
            slot.orders = OrderQueue::default();
        }
    }

    /// Orders that the host already has are still carried out.
    pub fn vacate(&mut self, token: Secret) {
        let has_started = self.has_started;
        let Some(slot) = self.of_mut(token) else { return };
        (slot.info.is_present, slot.info.is_ready) = (false, false);
        if !has_started {
            (slot.token, slot.info.name) = (None, None);
        }
    }

    /// Takes the orders that are due in a tick.
    pub fn collect(&mut self, tick: u64) -> TurnInput {
        let mut input = TurnInput::default();
        for (slot, number) in self.all.iter_mut().zip(0_u8..) {
            input.present |= u8::from(slot.info.is_present || slot.orders.len() > 0) << number;
            slot.credit = (slot.credit + BYTES_PER_TURN).min(orders::MAX_BYTES);
            for _ in 0..ORDERS_PER_TURN {
                let due = slot.orders.pop_if(|it| it.tick <= tick && it.bytes.len() <= slot.credit);
                let Some(order) = due else { break };
                slot.credit -= order.bytes.len();
                input.orders.push(Order { slot: number, team: slot.info.team, bytes: order.bytes });
            }
        }
        input
    }

    fn matches_wish(&self, at: usize, wish: Wish) -> bool {
        match wish {
            Wish::Play => true,
            Wish::Team(team) => self.all[at].info.team == team,
            Wish::Slot(slot) => usize::from(slot) == at,
            Wish::Watch => false,
        }
    }
}
