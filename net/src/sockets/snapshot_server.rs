//! Snapshots over TCP, each on a thread of its own.

use std::io;
use std::net::{IpAddr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use super::noise::{Channel, ChannelKey, MAX_FRAME};

const MAX_CLIENTS: usize = 32;
/// How long a client has to prove that it has the key, and then to download its snapshot.
const PROOF_TIMEOUT: Duration = Duration::from_secs(3);
const SEND_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a guest waits for a connection, or for the next bytes, before it turns to datagrams.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const READ_TIMEOUT: Duration = Duration::from_secs(5);

/// The port, the number of a snapshot, and the key. The address is always that of the guest's own host.
type Directions = (u16, u64, ChannelKey);

/// The host's end.
pub struct SnapshotServer {
    listener: TcpListener,
    pub port: u16,
    key: ChannelKey,
    offered: Vec<(u64, Weak<Vec<u8>>)>,
    published: u64,
    clients: Vec<Client>,
}

/// A connection that a thread is serving. Dropping it ends that thread.
#[derive(Debug)]
struct Client {
    stream: TcpStream,
    since: Duration,
    /// The thread holds the other reference.
    is_proven: Arc<AtomicBool>,
}

impl SnapshotServer {
    /// Listens at an address, or on another port if that one is taken.
    pub fn listen(address: SocketAddr) -> io::Result<Self> {
        let listener =
            TcpListener::bind(address).or_else(|_| TcpListener::bind((address.ip(), 0)))?;
        listener.set_nonblocking(true)?;
        let (port, key) = (listener.local_addr()?.port(), renetcode::generate_random_bytes());
        Ok(Self { listener, port, key, offered: Vec::new(), published: 0, clients: Vec::new() })
    }

    pub fn publish(&mut self, snapshot: &Arc<Vec<u8>>) -> Option<Vec<u8>> {
        self.published += 1;
        self.offered.retain(|(_, bytes)| bytes.strong_count() > 0);
        self.offered.push((self.published, Arc::downgrade(snapshot)));
        postcard::to_allocvec::<Directions>(&(self.port, self.published, self.key)).ok()
    }

    /// Closes the connections that have taken too long, and accepts new ones.
    pub fn update(&mut self, now: Duration) {
        self.clients.retain(|client| {
            let limit =
                if client.is_proven.load(Ordering::Relaxed) { SEND_TIMEOUT } else { PROOF_TIMEOUT };
            Arc::strong_count(&client.is_proven) > 1 && now - client.since < limit
        });
        for _ in 0..4 {
            let Ok((stream, _)) = self.listener.accept() else { break };
            if self.clients.len() < MAX_CLIENTS {
                self.clients.extend(self.answer(stream, now));
            }
        }
    }

    fn answer(&self, stream: TcpStream, since: Duration) -> io::Result<Client> {
        // On some platforms the stream inherits the listener's mode.
        stream.set_nonblocking(false)?;
        let client = Client { stream: stream.try_clone()?, since, is_proven: Arc::default() };
        let (key, offered, is_proven) = (self.key, self.offered.clone(), client.is_proven.clone());
        let serve = move || -> io::Result<()> {
            let mut channel = Channel::open(stream, &key, false)?;
            // Anyone could repeat the handshake's first message, but not this one.
            let wanted = channel.receive()?;
            is_proven.store(true, Ordering::Relaxed);
            let found = offered.iter().find(|(number, _)| number.to_le_bytes() == wanted[..]);
            let bytes = found.and_then(|(_, bytes)| bytes.upgrade()).unwrap_or_default();
            bytes.chunks(MAX_FRAME).try_for_each(|frame| channel.send(frame))
        };
        thread::Builder::new().name("throng-snapshot".to_owned()).spawn(serve)?;
        Ok(client)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.stream.shutdown(Shutdown::Both);
    }
}

/// The guest's end.
pub fn fetch(host: IpAddr, directions: &[u8], length: usize) -> Option<Receiver<Vec<u8>>> {
    let (port, number, key): Directions = postcard::from_bytes(directions).ok()?;
    let (sender, receiver) = mpsc::channel();
    let work = move || -> io::Result<()> {
        let stream = TcpStream::connect_timeout(&(host, port).into(), CONNECT_TIMEOUT)?;
        stream.set_read_timeout(Some(READ_TIMEOUT))?;
        let (mut channel, mut bytes) = (Channel::open(stream, &key, true)?, Vec::new());
        channel.send(&number.to_le_bytes())?;
        while bytes.len() < length {
            bytes.extend(channel.receive()?);
        }
        sender.send(bytes).map_err(io::Error::other)
    };
    thread::Builder::new().name("throng-snapshot".to_owned()).spawn(work).ok()?;
    Some(receiver)
}
