//! Keeps links open while the session's own thread is busy, as when it loads a large map.
//!
//! Another thread borrows the transport and the links, sends heartbeats and takes in acknowledgements. It drops all
//! messages, which the other end then sends again. The session reads no clock, so that thread counts the time that it
//! sleeps as the time that has passed.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use crate::Address;
use crate::session::Shared;
use crate::transport::Port;
use crate::wire::{Datagram, Link};

/// Work that is done within this time loses no message.
const FIRST_SLEEP: Duration = Duration::from_millis(200);
const SLEEP: Duration = Duration::from_millis(10);
/// Work that takes longer has probably hung. The heartbeats stop, so the others drop this machine.
const MAX_WORK: Duration = Duration::from_secs(300);

/// A link to keep open.
pub struct Peer<'a> {
    pub address: Address,
    pub id: u32,
    pub link: &'a mut Link,
}

impl Peer<'_> {
    /// Sends the link's segments that are due.
    pub fn flush(&mut self, now: Duration, port: &mut Port) {
        let Self { address, id, link } = self;
        link.flush(now, |segment| port.send(*address, &Datagram::Stream { link: *id, segment }));
    }
}

impl<G> Shared<G> {
    /// Does slow work on the game, on this thread. `now` moves on by the time that it took.
    pub fn keep_alive_while<R>(
        &mut self,
        peers: &mut [Peer<'_>],
        work: impl FnOnce(&mut G) -> R,
    ) -> R {
        let Self { game, port, settings, now, .. } = self;
        if !settings.has_threads {
            return work(game);
        }
        thread::scope(|scope| {
            // The channel disconnects when the work returns or panics.
            let (_working, done) = mpsc::channel::<()>();
            let sleep = move |time| done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            let beat = move || port.failure = send_heartbeats(port, peers, now, sleep).err();
            // If no thread can be started, the work is still done.
            _ = thread::Builder::new().name("throng-net".to_owned()).spawn_scoped(scope, beat);
            work(game)
        })
    }
}

/// Serves the links until `sleep` returns `false`, which means that the work is over.
fn send_heartbeats(
    port: &mut Port,
    peers: &mut [Peer<'_>],
    now: &mut Duration,
    mut sleep: impl FnMut(Duration) -> bool,
) -> io::Result<()> {
    if let Some(failure) = port.failure.take() {
        return Err(failure);
    }
    let (limit, mut time) = (*now + MAX_WORK, FIRST_SLEEP);
    while *now < limit && sleep(time) {
        *now += std::mem::replace(&mut time, SLEEP);
        for _ in 0..Port::BATCH {
            let Some((from, bytes)) = port.receive(*now)? else { break };
            if let Ok(Datagram::Stream { link: id, segment }) = Datagram::read(&bytes)
                && let Some(peer) = peers.iter_mut().find(|it| (it.address, it.id) == (from, id))
            {
                // A peer that breaks the protocol is dealt with once the session listens again.
                _ = peer.link.receive(*now, &segment.without_bytes());
            }
        }
        peers.iter_mut().for_each(|peer| peer.flush(*now, port));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Transport;

    struct Silent;

    impl Transport for Silent {
        fn send(&mut self, _: Address, _: &[u8]) {}

        fn receive(&mut self, _: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
            Ok(None)
        }
    }

    #[test]
    fn the_heartbeats_stop_if_the_work_never_ends() {
        let (mut port, mut now) = (Port::new(Box::new(Silent)), Duration::ZERO);
        let peer = Peer { address: Address::HOST, id: 1, link: &mut Link::new(now) };
        let mut waited = Duration::ZERO;
        let sleep = |time| {
            waited += time;
            waited < 2 * MAX_WORK
        };
        send_heartbeats(&mut port, &mut [peer], &mut now, sleep).unwrap();
        assert_eq!([waited, now], [MAX_WORK; 2]);
        assert!(port.traffic.sent > 0);
    }
}
