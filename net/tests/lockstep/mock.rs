//! One end of a link that says whatever a test wants. It spells out protocol 1 and shares no code
//! with the crate, so a change to the bytes on the wire fails the tests.

use std::time::Duration;

use throng_net::{Address, Transport};

/// The second byte of a datagram.
pub mod datagram {
    pub const CONNECT: u64 = 0;
    pub const ACCEPT: u64 = 1;
    pub const CLOSE: u64 = 2;
    pub const STREAM: u64 = 3;
    pub const WANT: u64 = 4;
    pub const PIECE: u64 = 5;
}

/// The first byte of a guest's message.
pub mod to_host {
    pub const HELLO: u64 = 0;
    pub const FOLLOW: u64 = 1;
    pub const NEED_STATE: u64 = 2;
    pub const RESTORED: u64 = 3;
    pub const RAN: u64 = 4;
    pub const ORDER: u64 = 5;
    pub const CHOOSE: u64 = 6;
    pub const READY: u64 = 7;
    pub const PAUSE: u64 = 8;
    pub const LEAVE: u64 = 9;
}

/// The first byte of a host's message.
pub mod to_guest {
    pub const WELCOME: u64 = 0;
    pub const REFUSED: u64 = 1;
    pub const LOBBY: u64 = 2;
    pub const CLAIM: u64 = 3;
    pub const PLACED: u64 = 4;
    pub const TURN: u64 = 5;
    pub const HASH: u64 = 6;
    pub const OFFER: u64 = 7;
    pub const PACKED: u64 = 8;
    pub const END: u64 = 9;
}

/// A number is LEB128. So, in effect, are a flag, a variant and whether an option is there. Text and
/// slices follow their length. A vector is taken to be encoded already.
pub trait Field {
    fn encoded(self) -> Vec<u8>;
}

impl Field for u64 {
    fn encoded(self) -> Vec<u8> {
        match self {
            ..128 => vec![self as u8],
            _ => [vec![self as u8 | 128], (self >> 7).encoded()].concat(),
        }
    }
}

impl Field for &[u8] {
    fn encoded(self) -> Vec<u8> {
        [&(self.len() as u64).encoded(), self].concat()
    }
}

impl Field for &str {
    fn encoded(self) -> Vec<u8> {
        self.as_bytes().encoded()
    }
}

impl Field for Vec<u8> {
    fn encoded(self) -> Vec<u8> {
        self
    }
}

macro_rules! wire {
    ($($field:expr),*) => { [$($crate::mock::Field::encoded($field)),*].concat() };
}
pub(crate) use wire;

pub fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let digits = bytes.split_off(..=bytes.iter().position(|&byte| byte < 128)?)?;
    Some(digits.iter().rfold(0, |number, digit| number << 7 | u64::from(digit & 127)))
}

fn take_slice<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_number(bytes)? as usize;
    bytes.split_off(..length)
}

pub fn secret(number: u64) -> Vec<u8> {
    number.to_le_bytes().repeat(2)
}

/// Those of `Fingerprint::new(1)`.
pub fn fingerprint() -> Vec<u8> {
    let layouts = throng_ecs::state::layouts();
    let types = layouts.iter().flat_map(|(name, layout)| wire![*name, layout.as_str()]);
    wire![1, layouts.len() as u64, Vec::from_iter(types), 0]
}

/// From someone who will take any slot.
pub fn hello(pass: u64) -> Vec<u8> {
    wire![to_host::HELLO, fingerprint(), "mock", secret(pass), 0]
}

/// To a match with a tick in 64 ms, and a history of 2,048.
pub fn welcome() -> Vec<u8> {
    wire![to_guest::WELCOME, secret(1), 0, 64_000_000, 2048, fingerprint()]
}

/// That of a running match with so many empty slots.
pub fn lobby(slots: u64) -> Vec<u8> {
    wire![to_guest::LOBBY, "", slots, wire![0, 0, 0, 0, 0].repeat(slots as usize), 0, 1, 0, 1]
}

/// It needs a transport that neither loses nor reorders.
pub struct Mock<T> {
    transport: T,
    peer: Address,
    pub link: Option<u64>,
    /// It is the first message on each link.
    pub greeting: Vec<u8>,
    pub acknowledges: bool,
    /// The messages, and the datagrams that are not part of a link's upkeep.
    pub messages: Vec<Vec<u8>>,
    pub datagrams: Vec<Vec<u8>>,
    calls: u64,
    sent: u64,
    received: u64,
    incoming: Vec<u8>,
}

impl<T: Transport> Mock<T> {
    pub fn new(transport: T, peer: Address, greeting: Vec<u8>) -> Self {
        Self {
            transport,
            peer,
            link: None,
            greeting,
            acknowledges: true,
            messages: Vec::new(),
            datagrams: Vec::new(),
            calls: 0,
            sent: 0,
            received: 0,
            incoming: Vec::new(),
        }
    }

    pub fn send(&mut self, datagram: &[u8]) {
        self.transport.send(self.peer, datagram);
    }

    pub fn send_on_link(&mut self, kind: u64, body: Vec<u8>) {
        if let Some(link) = self.link {
            self.send(&wire![1, kind, link, body]);
        }
    }

    pub fn connect(&mut self) {
        self.calls += 1;
        self.send(&wire![1, datagram::CONNECT, secret(self.calls)]);
    }

    pub fn say(&mut self, message: Vec<u8>) {
        self.send_raw(&wire![&message[..]]);
    }

    /// Adds bytes to the stream, whether or not they are messages.
    pub fn send_raw(&mut self, bytes: &[u8]) {
        bytes.chunks(1100).for_each(|chunk| self.send_segment(chunk));
    }

    /// Reads all that has come, and gives a sign of life.
    pub fn poll(&mut self) {
        while let Some((_, bytes)) = self.transport.receive(Duration::ZERO).unwrap() {
            self.read(&bytes).expect("the other end keeps to protocol 1");
        }
        self.send_segment(&[]);
    }

    fn send_segment(&mut self, bytes: &[u8]) {
        let ack = if self.acknowledges { self.received } else { 0 };
        self.send_on_link(datagram::STREAM, wire![0, 0, ack, self.sent, bytes]);
        self.sent += bytes.len() as u64;
    }

    fn read(&mut self, whole: &[u8]) -> Option<()> {
        let rest = &mut whole.strip_prefix(&[1])?;
        match take_number(rest) {
            Some(datagram::CONNECT) => {
                self.calls += 1;
                self.send(&wire![1, datagram::ACCEPT, rest.to_vec(), self.calls]);
                self.open(self.calls);
            }
            Some(datagram::ACCEPT) => self.open(take_number(&mut rest.get(16..)?)?),
            Some(datagram::CLOSE) => _ = self.link.take_if(|it| Some(*it) == take_number(rest)),
            Some(datagram::STREAM) if take_number(rest) == self.link => self.read_segment(rest)?,
            Some(datagram::STREAM) => {}
            _ => self.datagrams.push(whole.to_vec()),
        }
        Some(())
    }

    fn open(&mut self, link: u64) {
        (self.link, self.sent, self.received, self.incoming) = (Some(link), 0, 0, Vec::new());
        if !self.greeting.is_empty() {
            self.say(self.greeting.clone());
        }
    }

    fn read_segment(&mut self, rest: &mut &[u8]) -> Option<()> {
        let (_stamp, has_echo) = (take_number(rest)?, take_number(rest)? == 1);
        let (_echo, _ack) = (has_echo.then(|| take_number(rest)), take_number(rest)?);
        // A false acknowledgement leaves a gap, and nothing past that is read.
        let (known, bytes) = (self.received.checked_sub(take_number(rest)?), take_slice(rest)?);
        let new = known.and_then(|known| bytes.get(known as usize..)).unwrap_or_default();
        self.received += new.len() as u64;
        self.incoming.extend(new);
        let mut unread = &self.incoming[..];
        while let mut rest = unread
            && let Some(message) = take_slice(&mut rest)
        {
            self.messages.push(message.to_vec());
            unread = rest;
        }
        self.incoming = unread.to_vec();
        Some(())
    }
}
