//! Who has which slot, and the orders that wait in each.

use std::time::Duration;

use crate::orders::{self, Queue};
use crate::turn::Input;
use crate::wire::{Secret, Tenure};
use crate::{Slot, Wish};

/// A slot gets so many orders into a turn, and on average so many bytes. The rest wait, so one
/// player cannot make a tick slow or a turn large.
const ORDERS_PER_TURN: usize = 8;
const BYTES_PER_TURN: usize = 1024;
/// A datagram of a process that has died may arrive this long after the first of its successor.
const OVERLAP: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct Seat {
    pub slot: Slot,
    /// That of its player, or of the one who has dropped out of a running match.
    pass: Option<Secret>,
    serial: u32,
    /// When that player was last heard.
    pub heard_at: Duration,
    pub orders: Queue,
    credit: usize,
    /// How much longer its player may keep the match paused.
    pub pause_left: Duration,
}

#[derive(Debug)]
pub struct Seats {
    pub all: Vec<Seat>,
    /// From then on a player stays where it is, and its slot is kept for it.
    pub has_started: bool,
}

impl Seats {
    pub fn new(teams: &[u8]) -> Self {
        let seat = |&team: &u8| Seat {
            slot: Slot { team, ..Slot::default() },
            pass: None,
            serial: 0,
            heard_at: Duration::ZERO,
            orders: Queue::default(),
            credit: orders::MAX_BYTES,
            pause_left: PAUSE,
        };
        Self { all: teams.iter().map(seat).collect(), has_started: false }
    }

    pub fn tenure(&self, pass: Secret) -> Option<Tenure> {
        let slot = self.all.iter().position(|seat| seat.pass == Some(pass))?;
        Some(Tenure { slot: slot as u8, serial: self.all[slot].serial })
    }

    pub fn of(&self, pass: Secret) -> Option<&Seat> {
        self.all.iter().find(|seat| seat.pass == Some(pass))
    }

    pub fn of_mut(&mut self, pass: Secret) -> Option<&mut Seat> {
        self.all.iter_mut().find(|seat| seat.pass == Some(pass))
    }

    /// Gives someone who has been connected `since` then the slot that they wish for, if it can be had.
    pub fn seat(&mut self, pass: Secret, name: &str, wish: Wish, since: Duration) {
        let own = self.tenure(pass).map(|it| usize::from(it.slot));
        if let Some(own) = own.filter(|&own| self.has_started || self.suits(own, wish)) {
            self.all[own].slot.is_present = true;
            return;
        }
        // One who was here alongside a player is not that player come back, whatever its name.
        let is_namesake = |at: usize| {
            self.all[at].slot.name() == Some(name) && self.all[at].heard_at <= since + OVERLAP
        };
        let is_free = |&at: &usize| {
            let seat = &self.all[at];
            let is_open = seat.pass.is_none() || is_namesake(at) || matches!(wish, Wish::Slot(_));
            self.suits(at, wish) && !seat.slot.is_present && seat.orders.len() == 0 && is_open
        };
        let new = (0..self.all.len()).filter(is_free).min_by_key(|&at| !is_namesake(at));
        if new.is_some() || wish == Wish::Watch {
            self.vacate(pass);
        }
        if let Some(seat) = new.map(|at| &mut self.all[at]) {
            (seat.pass, seat.serial) = (Some(pass), seat.serial.wrapping_add(1));
            (seat.slot.name, seat.slot.is_present) = (Some(name.to_owned()), true);
            seat.orders = Queue::default();
        }
    }

    /// Orders that the host already has are still carried out.
    pub fn vacate(&mut self, pass: Secret) {
        let has_started = self.has_started;
        let Some(seat) = self.of_mut(pass) else { return };
        (seat.slot.is_present, seat.slot.is_ready) = (false, false);
        if !has_started {
            (seat.pass, seat.slot.name) = (None, None);
        }
    }

    /// Takes the orders that are due in a tick.
    pub fn collect(&mut self, tick: u64) -> Input {
        let mut input = Input::default();
        for (seat, number) in self.all.iter_mut().zip(0_u8..) {
            input.present |= u8::from(seat.slot.is_present || seat.orders.len() > 0) << number;
            seat.credit = (seat.credit + BYTES_PER_TURN).min(orders::MAX_BYTES);
            for _ in 0..ORDERS_PER_TURN {
                let due = seat.orders.pop_if(|it| it.tick <= tick && it.bytes.len() <= seat.credit);
                let Some(order) = due else { break };
                seat.credit -= order.bytes.len();
                input.orders.push((number, seat.slot.team, order.bytes));
            }
        }
        input
    }

    fn suits(&self, at: usize, wish: Wish) -> bool {
        match wish {
            Wish::Play => true,
            Wish::Team(team) => self.all[at].slot.team == team,
            Wish::Slot(slot) => usize::from(slot) == at,
            Wish::Watch => false,
        }
    }
}
