//! How datagrams get from one machine to another.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use crate::wire::Datagram;

/// The transport's name for another machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address(pub u64);

impl Address {
    /// The address that a guest uses for the host.
    pub const HOST: Self = Self(0);
}

/// Carries datagrams of up to 1,200 bytes. It may lose, delay, reorder and repeat them, but must not
/// alter them, and it must keep strangers out. No method may block.
pub trait Transport: Send {
    /// Sends a datagram, or loses it.
    fn send(&mut self, to: Address, datagram: &[u8]);

    /// The next datagram that has arrived. An error ends the session: as a refusal if it is
    /// `PermissionDenied`, and otherwise as a failure.
    fn receive(&mut self, now: Duration) -> io::Result<Option<(Address, Vec<u8>)>>;

    /// The bytes that it adds to each datagram on the wire.
    fn overhead(&self) -> usize {
        0
    }

    /// If the transport has a faster way to send a snapshot, offers it there while the `Arc` is alive. Returns the
    /// directions that a guest's transport needs to [`fetch`](Self::fetch) it.
    fn publish(&mut self, _snapshot: &Arc<Vec<u8>>) -> Option<Vec<u8>> {
        None
    }

    /// Starts to fetch a snapshot of this length. If the channel disconnects, the snapshot comes in datagrams.
    fn fetch(&mut self, _directions: &[u8], _length: usize) -> Option<Receiver<Vec<u8>>> {
        None
    }
}

/// The bytes of all datagrams so far, with the transport's overhead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The bytes sent.
    pub sent: u64,
    /// The bytes received.
    pub received: u64,
}

/// A transport, and a count of what passes through it.
pub struct Port {
    pub transport: Box<dyn Transport>,
    pub traffic: Traffic,
    /// An error that came while the session was busy. The next `receive` gives it.
    pub failure: Option<io::Error>,
}

impl Port {
    /// At most this many datagrams are read in one update, so that a flood cannot keep a tick from running.
    pub const BATCH: usize = 1024;

    pub fn new(transport: Box<dyn Transport>) -> Self {
        Self { transport, traffic: Traffic::default(), failure: None }
    }

    pub fn send(&mut self, to: Address, datagram: &Datagram<'_>) {
        self.send_bytes(to, &datagram.write());
    }

    pub fn send_bytes(&mut self, to: Address, bytes: &[u8]) {
        self.traffic.sent += (bytes.len() + self.transport.overhead()) as u64;
        self.transport.send(to, bytes);
    }

    pub fn receive(&mut self, now: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
        let received = self.failure.take().map_or_else(|| self.transport.receive(now), Err)?;
        if let Some((_, bytes)) = &received {
            self.traffic.received += (bytes.len() + self.transport.overhead()) as u64;
        }
        Ok(received)
    }
}
