//! Snapshots over TCP, each on a thread of its own.

use std::io;
use std::net::{IpAddr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use super::noise::{Channel, ChannelKey, MAX_FRAME};

const MAX_CALLS: usize = 32;
/// How long a caller has to show that it has the key, and then to take its snapshot.
const TO_PROVE: Duration = Duration::from_secs(3);
const TO_FINISH: Duration = Duration::from_secs(300);
/// How long a guest waits for a connection, or for the next bytes, before it turns to datagrams.
const TO_CONNECT: Duration = Duration::from_secs(2);
const TO_READ: Duration = Duration::from_secs(5);

/// The port, the number of a snapshot, and the key. The machine is always the one that the guest has
/// called.
type Directions = (u16, u64, ChannelKey);
type Shelf = Vec<(u64, Weak<Vec<u8>>)>;

/// The host's end.
pub struct Courier {
    listener: TcpListener,
    pub port: u16,
    key: ChannelKey,
    shelf: Shelf,
    published: u64,
    calls: Vec<Call>,
}

/// A connection that a thread is serving. Dropping it ends that thread.
#[derive(Debug)]
struct Call {
    stream: TcpStream,
    since: Duration,
    /// The thread holds the other reference.
    is_proven: Arc<AtomicBool>,
}

impl Courier {
    /// Listens at an address, or on another port if that one is taken.
    pub fn listen(address: SocketAddr) -> io::Result<Self> {
        let listener =
            TcpListener::bind(address).or_else(|_| TcpListener::bind((address.ip(), 0)))?;
        listener.set_nonblocking(true)?;
        let (port, key) = (listener.local_addr()?.port(), renetcode::generate_random_bytes());
        Ok(Self { listener, port, key, shelf: Shelf::new(), published: 0, calls: Vec::new() })
    }

    pub fn publish(&mut self, snapshot: &Arc<Vec<u8>>) -> Option<Vec<u8>> {
        self.published += 1;
        self.shelf.retain(|(_, bytes)| bytes.strong_count() > 0);
        self.shelf.push((self.published, Arc::downgrade(snapshot)));
        postcard::to_allocvec::<Directions>(&(self.port, self.published, self.key)).ok()
    }

    /// Hangs up on those who have taken too long, and answers those who wait.
    pub fn tend(&mut self, now: Duration) {
        self.calls.retain(|call| {
            let limit = if call.is_proven.load(Ordering::Relaxed) { TO_FINISH } else { TO_PROVE };
            Arc::strong_count(&call.is_proven) > 1 && now - call.since < limit
        });
        for _ in 0..4 {
            let Ok((stream, _)) = self.listener.accept() else { break };
            if self.calls.len() < MAX_CALLS {
                self.calls.extend(self.answer(stream, now));
            }
        }
    }

    fn answer(&self, stream: TcpStream, since: Duration) -> io::Result<Call> {
        // Some platforms hand the listener's mode down.
        stream.set_nonblocking(false)?;
        let call = Call { stream: stream.try_clone()?, since, is_proven: Arc::default() };
        let (key, shelf, is_proven) = (self.key, self.shelf.clone(), call.is_proven.clone());
        thread::Builder::new().name("throng-courier".to_owned()).spawn(
            move || -> io::Result<()> {
                let mut channel = Channel::open(stream, &key, false)?;
                // Anyone could repeat the handshake's first message, but not this one.
                let wanted = channel.receive()?;
                is_proven.store(true, Ordering::Relaxed);
                let found = shelf.iter().find(|(number, _)| number.to_le_bytes() == wanted[..]);
                let bytes = found.and_then(|(_, bytes)| bytes.upgrade()).unwrap_or_default();
                bytes.chunks(MAX_FRAME).try_for_each(|frame| channel.send(frame))
            },
        )?;
        Ok(call)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        _ = self.stream.shutdown(Shutdown::Both);
    }
}

/// The guest's end.
pub fn fetch(host: IpAddr, directions: &[u8], length: usize) -> Option<Receiver<Vec<u8>>> {
    let (port, number, key): Directions = postcard::from_bytes(directions).ok()?;
    let (sender, receiver) = mpsc::channel();
    let work = move || -> io::Result<()> {
        let stream = TcpStream::connect_timeout(&(host, port).into(), TO_CONNECT)?;
        stream.set_read_timeout(Some(TO_READ))?;
        let (mut channel, mut bytes) = (Channel::open(stream, &key, true)?, Vec::new());
        channel.send(&number.to_le_bytes())?;
        while bytes.len() < length {
            bytes.extend(channel.receive()?);
        }
        sender.send(bytes).map_err(io::Error::other)
    };
    thread::Builder::new().name("throng-courier".to_owned()).spawn(work).ok()?;
    Some(receiver)
}
