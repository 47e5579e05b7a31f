//! Reads a fuzzer's input as the moves of a mock, and of the owner of the session that it talks to.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use throng_net::{Address, Session, Transport, Wish};

use crate::log_game::LogGame;
use crate::mock::{Mock, wire};

type Datagram = (Address, Vec<u8>);

/// One machine's end of a network that loses nothing.
pub struct Pipe {
    own: Address,
    inbox: Receiver<Datagram>,
    all: Vec<Sender<Datagram>>,
}

/// The first is the host's.
pub fn pipes<const N: usize>() -> [Pipe; N] {
    let (all, inboxes): (Vec<_>, Vec<_>) = (0..N).map(|_| mpsc::channel()).unzip();
    let mut inboxes = inboxes.into_iter();
    std::array::from_fn(|at| Pipe {
        own: Address(at as u64),
        inbox: inboxes.next().unwrap(),
        all: all.clone(),
    })
}

impl Transport for Pipe {
    fn send(&mut self, to: Address, datagram: &[u8]) {
        assert!(datagram.len() <= 1200);
        self.all[to.0 as usize].send((self.own, datagram.to_vec())).unwrap();
    }

    fn receive(&mut self, _: Duration) -> io::Result<Option<Datagram>> {
        Ok(self.inbox.try_recv().ok())
    }
}

/// Once the input has run out, it gives zeros.
pub struct Script<'a> {
    input: &'a [u8],
    now: Duration,
}

impl<'a> Script<'a> {
    /// The moves that [`act`](Self::act) knows. Those after them are a target's own.
    pub const MOVES: u8 = 8;

    pub fn new(input: &'a [u8]) -> Self {
        Self { input, now: Duration::ZERO }
    }

    pub fn is_over(&self) -> bool {
        self.input.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.input.split_off_first().copied().unwrap_or(0)
    }

    fn bytes(&mut self) -> &'a [u8] {
        let length = usize::from(self.byte() % 64).min(self.input.len());
        self.input.split_off(..length).unwrap()
    }

    /// A few numbers, each small or next to a power of two.
    fn numbers(&mut self) -> Vec<u8> {
        let number = |byte: u8| match byte {
            ..128 => u64::from(byte % 32),
            _ => (u64::MAX >> (byte % 64)).saturating_add(u64::from(byte >= 192)),
        };
        (0..self.byte() % 8).flat_map(|_| wire![number(self.byte())]).collect()
    }

    pub fn wish(&mut self) -> Wish {
        let byte = self.byte();
        [Wish::Play, Wish::Team(byte / 4), Wish::Slot(byte / 4), Wish::Watch][usize::from(byte % 4)]
    }

    pub fn act(&mut self, choice: u8, mock: &mut Mock<Pipe>, session: &mut Session<LogGame>) {
        match choice {
            0 => self.wait(),
            1 => mock.say(wire![u64::from(self.byte() % 10), self.numbers()]),
            2 => mock.say(self.bytes().to_vec()),
            3 => mock.send_raw(self.bytes()),
            4 => mock.send_on_link((self.byte() % 6).into(), self.numbers()),
            5 => mock.send_on_link((self.byte() % 6).into(), self.bytes().to_vec()),
            6 => mock.send(self.bytes()),
            _ => match self.byte() % 10 {
                0 => _ = session.give(self.bytes().to_vec()),
                1 => session.choose(self.wish()),
                2 => session.set_ready(self.byte() % 2 == 1),
                3 => session.set_paused(self.byte() % 2 == 1),
                4 => session.start(),
                5 => session.leave(),
                6 => session.game_mut().last_tick = 0,
                7 => session.game_mut().faults = self.byte().into(),
                8 => mock.acknowledges ^= true,
                _ => (0..self.byte() % 64).for_each(|_| self.update(session)),
            },
        }
    }

    fn wait(&mut self) {
        let time = Duration::from_millis(8) * self.byte().into();
        self.now += time;
    }

    pub fn update(&mut self, session: &mut Session<LogGame>) {
        self.now += Duration::from_millis(32);
        session.update(self.now);
        session.idle(self.now);
    }
}

/// Checks what a game and its owner rely on.
pub fn check(session: &Session<LogGame>) {
    let slots = session.lobby().slots();
    assert!(slots.len() <= 8 && session.slot().is_none_or(|slot| usize::from(slot) < slots.len()));
    assert!(session.orders_waiting() <= 256);
}
