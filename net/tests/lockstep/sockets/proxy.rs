//! Puts a test between a guest's socket and the host's.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use throng_net::{Address, GuestSocket, Transport};

use super::KEY;
use crate::mock::{take_number, wire};

pub const LOOPBACK: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 0);

/// A guest's socket whose datagrams go through a relay, and which fetches from another TCP port.
pub struct Proxy {
    socket: GuestSocket,
    relay: Arc<Relay>,
    snapshot_port: u16,
}

/// Passes packets on, and keeps a copy.
pub struct Relay {
    socket: UdpSocket,
    host: SocketAddr,
    guest: OnceLock<SocketAddr>,
    pub seen: Mutex<Vec<u8>>,
}

impl Relay {
    pub fn new(host: SocketAddr) -> Arc<Self> {
        let socket = UdpSocket::bind(LOOPBACK).unwrap();
        socket.set_nonblocking(true).unwrap();
        Arc::new(Self { socket, host, guest: OnceLock::new(), seen: Mutex::default() })
    }

    pub fn proxy(self: &Arc<Self>, snapshot_port: u16) -> Proxy {
        let socket = GuestSocket::connect(self.socket.local_addr().unwrap(), &KEY).unwrap();
        Proxy { socket, relay: self.clone(), snapshot_port }
    }

    /// Sends a packet to each end, from the address at which it knows the other.
    pub fn inject(&self, packet: &[u8]) {
        for to in [self.host, *self.guest.get().unwrap()] {
            self.socket.send_to(packet, to).unwrap();
        }
    }

    /// Passes one TCP connection on to a port of the host, and gives its own port for it.
    pub fn forward(self: &Arc<Self>, port: u16) -> u16 {
        let (relay, listener) = (self.clone(), TcpListener::bind(LOOPBACK).unwrap());
        let own = listener.local_addr().unwrap().port();
        thread::spawn(move || {
            let guest = listener.accept().unwrap().0;
            let host = TcpStream::connect((relay.host.ip(), port)).unwrap();
            thread::scope(|scope| {
                scope.spawn(|| relay.copy(&guest, &host));
                scope.spawn(|| relay.copy(&host, &guest));
            });
        });
        own
    }

    fn copy(&self, mut from: &TcpStream, mut to: &TcpStream) -> io::Result<()> {
        let mut buffer = [0; 4096];
        while let length @ 1.. = from.read(&mut buffer)? {
            self.seen.lock().unwrap().extend(&buffer[..length]);
            to.write_all(&buffer[..length])?;
        }
        to.shutdown(Shutdown::Write)
    }

    fn pump(&self) {
        let mut buffer = [0; 2000];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            // The guest speaks first.
            let guest = *self.guest.get_or_init(|| from);
            self.seen.lock().unwrap().extend(&buffer[..length]);
            let to = if from == self.host { guest } else { self.host };
            self.socket.send_to(&buffer[..length], to).unwrap();
        }
    }
}

impl Transport for Proxy {
    fn send(&mut self, to: Address, datagram: &[u8]) {
        self.socket.send(to, datagram);
    }

    fn receive(&mut self, now: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
        self.relay.pump();
        self.socket.receive(now)
    }

    fn fetch(&mut self, mut directions: &[u8], length: usize) -> Option<Receiver<Vec<u8>>> {
        let _port = take_number(&mut directions);
        self.socket.fetch(&wire![u64::from(self.snapshot_port), directions.to_vec()], length)
    }
}
