//! A host that breaks the protocol gets a guest to end, and to say why.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use throng_net::{Address, Ending, Session, Transport};

use crate::harness::named;
use crate::log_game::LogGame;
use crate::mock::to_guest::*;
use crate::mock::{self, datagram, to_host, wire};
use crate::network::Endpoint;
use crate::protocol::{Pair, first_state};

/// A guest with the first of two slots, and the state of tick 0.
fn playing() -> Pair {
    let (mut pair, (snapshot, hash)) = (Pair::with_real_guest(mock::welcome()), first_state());
    pair.run(0.1);
    pair.mock.say(wire![CLAIM, 1, 0, 1]);
    pair.mock.say(mock::lobby(2));
    pair.hand_over(&snapshot, hash);
    pair.run(0.1);
    assert_eq!((pair.guest().tick(), pair.guest().slot()), (Some(0), Some(0)));
    pair
}

fn ending(mut pair: Pair) -> Option<String> {
    pair.run(2.2);
    pair.guest().ending().map(Ending::to_string)
}

const MALFORMED: Option<&str> = Some("the host sent a malformed message");

#[test]
fn a_bad_welcome_ends_the_session() {
    let welcome = |seconds, nanos| wire![WELCOME, mock::secret(1), seconds, nanos, 0, 1, 0, 0];
    for first in [welcome(0, 0), welcome(11, 0), welcome(u64::MAX, 4_000_000_000), mock::lobby(2)] {
        assert_eq!(ending(Pair::with_real_guest(first)).as_deref(), MALFORMED);
    }
}

#[test]
fn nonsense_in_a_match_ends_the_session() {
    let turn = |tick| wire![TURN, tick, 1, 0];
    let cases = [
        ("an empty message", vec![vec![]]),
        ("an unknown message", vec![wire![END + 1]]),
        ("a second welcome", vec![mock::welcome()]),
        ("a turn from the future", vec![turn(u64::MAX)]),
        ("a turn before the last hash", vec![turn(0), turn(1)]),
        ("more orders than bytes", vec![wire![TURN, 0, 1, u64::MAX]]),
        ("an order from no slot", vec![wire![TURN, 0, 1, 1, 2, 0, "go"]]),
        ("an order for another team", vec![wire![TURN, 0, 1, 1, 1, 5, "go"]]),
        ("a hash with no turn", vec![wire![HASH, 0, 0]]),
        ("a snapshot from the end of time", vec![wire![OFFER, 2, u64::MAX, 0, 0]]),
        ("a snapshot with no offer", vec![wire![PACKED, 2, 10, 0]]),
        ("a snapshot too large", vec![wire![OFFER, 2, 0, 0, 0], wire![PACKED, 2, 1 << 31, 0]]),
        ("no slots", vec![mock::lobby(0)]),
        ("nine slots", vec![mock::lobby(9)]),
        ("a message too large", vec![wire![REFUSED, &[b'a'; 512 << 10][..]]]),
    ];
    for (what, messages) in cases {
        let mut pair = playing();
        messages.into_iter().for_each(|message| pair.mock.say(message));
        assert_eq!(ending(pair).as_deref(), MALFORMED, "{what}");
    }
    for (ack, offset) in [(u64::MAX, 0), (0, u64::MAX)] {
        let mut pair = playing();
        pair.mock.send_on_link(datagram::STREAM, wire![0, 0, ack, offset, "far"]);
        assert_eq!(ending(pair).as_deref(), MALFORMED);
    }
    assert_eq!(ending(playing()), None);
}

#[test]
fn a_bad_snapshot_ends_the_session() {
    let (snapshot, hash) = first_state();
    let cases = [
        (&snapshot[..9], hash, "this is not a state"),
        (&snapshot, !hash, "restored, it does not have the host's hash"),
    ];
    for (snapshot, hash, cause) in cases {
        let mut pair = playing();
        pair.hand_over(snapshot, hash);
        assert_eq!(ending(pair), Some(format!("the host's snapshot cannot be used: {cause}")));
    }
}

#[test]
fn a_refusal_cannot_steer_a_terminal() {
    let pair = Pair::with_real_guest(wire![REFUSED, "no\u{1b}[2J\n"]);
    assert_eq!(ending(pair).as_deref(), Some("the host refused: no [2J "));
}

#[test]
fn a_guests_slot_is_always_one_of_its_lobby() {
    let mut pair = Pair::with_real_guest(mock::welcome());
    pair.run(0.1);
    // Any host's lobby may be a datagram behind its slot claim.
    for (message, slot) in [(wire![CLAIM, 1, 1, 1], None), (mock::lobby(2), Some(1))] {
        pair.mock.say(message);
        pair.run(0.1);
        assert_eq!(pair.guest().slot(), slot);
    }
}

#[test]
fn a_guest_that_comes_back_says_that_it_is_no_longer_ready() {
    let mut pair = playing();
    pair.mock.send_on_link(datagram::CLOSE, vec![]);
    pair.guest().set_ready(false);
    pair.run(0.2);
    // A host that never saw the old link fail still has the slot as ready.
    pair.mock.say(wire![CLAIM, 1, 0, 1]);
    assert_eq!(pair.run(0.1), [wire![to_host::READY, 0]]);
}

/// It counts fetches, each of which would cost a real transport a thread and a connection.
struct Fetcher(Endpoint, Arc<AtomicU32>);

impl Transport for Fetcher {
    fn send(&mut self, to: Address, datagram: &[u8]) {
        self.0.send(to, datagram);
    }

    fn receive(&mut self, now: Duration) -> io::Result<Option<(Address, Vec<u8>)>> {
        self.0.receive(now)
    }

    fn fetch(&mut self, _: &[u8], _: usize) -> Option<Receiver<Vec<u8>>> {
        self.1.fetch_add(1, Ordering::Relaxed);
        None
    }
}

#[test]
fn a_flood_of_offers_starts_few_fetches() {
    let (mut pair, fetches) = (Pair::with_real_guest(mock::welcome()), Arc::default());
    let fetcher = Fetcher(pair.harness.network.plug_at(1), Arc::clone(&fetches));
    pair.harness[0] = Session::join(LogGame::new(), fetcher, named("guest"));
    pair.run(0.1);
    for snapshot_id in 0..500 {
        pair.mock.say(wire![OFFER, snapshot_id, 0, 0, 0]);
        pair.mock.say(wire![PACKED, snapshot_id, 10, 1, "there"]);
    }
    pair.run(0.1);
    assert_eq!((fetches.load(Ordering::Relaxed), pair.guest().ending()), (4, None));
}
