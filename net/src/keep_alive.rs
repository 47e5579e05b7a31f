//! Keeps links open while the session's own thread is busy, as when it loads a large map.
//!
//! Another thread borrows the transport and the links. It sends their heartbeats and takes in
//! acknowledgements. It drops all messages, which the other end then sends again. The session reads
//! no clock, so that thread counts its own rests as the time that has passed.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use crate::Address;
use crate::session::Shared;
use crate::transport::Port;
use crate::wire::{Datagram, Link};

/// Work that is done within this time loses no message.
const FIRST_REST: Duration = Duration::from_millis(200);
const REST: Duration = Duration::from_millis(10);
/// Work that takes longer has probably hung. The heartbeats stop, so the others drop this machine.
const MAX_WORK: Duration = Duration::from_secs(300);

/// A link to keep open.
pub struct Peer<'a> {
    pub address: Address,
    pub id: u32,
    pub link: &'a mut Link,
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
            // The channel hangs up when the work returns or panics.
            let (_working, done) = mpsc::channel::<()>();
            let rest = move |time| done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            let beat = move || port.failure = send_heartbeats(port, peers, now, rest).err();
            // With no thread to be had, the work is still done.
            _ = thread::Builder::new().name("throng-net".to_owned()).spawn_scoped(scope, beat);
            work(game)
        })
    }
}

/// Serves the links until `rest`, which waits for a time, says that the work is over.
fn send_heartbeats(
    port: &mut Port,
    peers: &mut [Peer<'_>],
    now: &mut Duration,
    mut rest: impl FnMut(Duration) -> bool,
) -> io::Result<()> {
    if let Some(failure) = port.failure.take() {
        return Err(failure);
    }
    let (limit, mut time) = (*now + MAX_WORK, FIRST_REST);
    while *now < limit && rest(time) {
        *now += std::mem::replace(&mut time, REST);
        for _ in 0..Port::BATCH {
            let Some((from, bytes)) = port.receive(*now)? else { break };
            if let Ok(Datagram::Stream { link: id, segment }) = Datagram::read(&bytes)
                && let Some(peer) = peers.iter_mut().find(|it| (it.address, it.id) == (from, id))
            {
                // A peer that breaks the protocol is dealt with once the session listens again.
                _ = peer.link.hear(*now, &segment.without_bytes());
            }
        }
        for Peer { address, id, link } in &mut *peers {
            link.flush(*now, |segment| {
                port.send(*address, &Datagram::Stream { link: *id, segment })
            });
        }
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
        let rest = |time| {
            waited += time;
            waited < 2 * MAX_WORK
        };
        send_heartbeats(&mut port, &mut [peer], &mut now, rest).unwrap();
        assert_eq!([waited, now], [MAX_WORK; 2]);
        assert!(port.traffic.sent > 0);
    }
}
