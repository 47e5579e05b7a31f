//! The bytes of protocol 1, and what happens between versions.

use throng_net::{Address, Ending, Event, Game, Session, State, Wish};

use crate::harness::{Harness, TIME_STEP, fixture, named, seconds};
use crate::log_game::LogGame;
use crate::mock::{self, Mock, datagram, to_guest, to_host, wire};
use crate::network::{Conditions, Endpoint, Network};

/// One real machine, and a mock at the other end.
pub struct Pair {
    pub harness: Harness,
    pub mock: Mock<Endpoint>,
}

impl Pair {
    fn with_real_host() -> Self {
        let (network, settings) = (Network::new(1, Conditions::delay(0)), named("host"));
        let fixture = fixture(&[7]).title("Fields");
        let harness = Harness::new(network, LogGame::new(), settings.wish(Wish::Watch), fixture);
        let mock = Mock::new(harness.network.endpoint(), Address::HOST, mock::hello(1));
        Self { harness, mock }
    }

    pub fn with_real_guest(greeting: Vec<u8>) -> Self {
        let mut harness = Harness::empty(Network::new(1, Conditions::delay(0)));
        let mock = Mock::new(harness.network.endpoint(), Address(1), greeting);
        harness.join(LogGame::new(), named("guest"));
        Self { harness, mock }
    }

    /// Lets time pass, and gives the messages that came in it.
    pub fn run(&mut self, time: f32) -> Vec<Vec<u8>> {
        for _ in 0..seconds(time).div_duration_f32(TIME_STEP) as u32 {
            self.harness.advance();
            self.mock.poll();
        }
        std::mem::take(&mut self.mock.messages)
    }

    /// Gives a real guest a snapshot of tick 0 that is said to have this hash.
    pub fn hand_over(&mut self, snapshot: &[u8], hash: u64) {
        self.mock.say(wire![to_guest::OFFER, 1, 0, hash, 0]);
        self.mock.say(wire![to_guest::PACKED, 1, snapshot.len() as u64, 0]);
        self.run(0.05);
        self.mock.send_on_link(datagram::PIECE, wire![1, 0, snapshot]);
    }

    pub fn guest(&mut self) -> &mut Session<LogGame> {
        &mut self.harness[0]
    }
}

/// The snapshot and the hash of a game that has not begun.
pub fn first_state() -> (Vec<u8>, u64) {
    (LogGame::new().state.pack().unwrap(), LogGame::new().hash().unwrap().to_bits())
}

#[test]
fn a_host_speaks_protocol_1() {
    let (mut pair, (snapshot, hash)) = (Pair::with_real_host(), first_state());
    pair.mock.connect();
    let mut said = pair.run(0.2);
    said[0].splice(1..17, mock::secret(1));
    let lobby = wire![to_guest::LOBBY, "Fields", 1, 7, 1, "mock", 1, 0, 0, 0, 0, 0, 1];
    assert_eq!(said, [mock::welcome(), wire![to_guest::CLAIM, 1, 0, 1], lobby]);

    pair.mock.say(wire![to_host::NEED_STATE, 0]);
    let packed = wire![to_guest::PACKED, 1, snapshot.len() as u64, 0];
    assert_eq!(pair.run(0.2), [wire![to_guest::OFFER, 1, 0, hash, 0], packed]);
    pair.mock.send_on_link(datagram::WANT, wire![1, 1, 0]);
    pair.run(0.2);
    assert_eq!(pair.mock.datagrams, [wire![1, datagram::PIECE, 1, 1, 0, &snapshot[..]]]);

    pair.harness[0].game_mut().last_tick = 1;
    pair.harness[0].start();
    pair.mock.say(wire![to_host::ORDER, 0, 0, "go"]);
    let said = pair.run(0.2);
    let hash = pair.harness[0].game_mut().hash().unwrap().to_bits();
    let expected = [
        wire![to_guest::PLACED, 1],
        wire![to_guest::TURN, 0, 1, 1, 0, 7, "go"],
        wire![to_guest::HASH, 0, hash],
        wire![to_guest::END, 0],
    ];
    assert_eq!(said[1..], expected);
    pair.mock.say(mock::hello(1));
    assert_eq!(pair.run(0.2), [wire![to_guest::REFUSED, "it sent a malformed message"]]);
}

#[test]
fn a_guest_speaks_protocol_1() {
    let (mut pair, (snapshot, hash)) = (Pair::with_real_guest(mock::welcome()), first_state());
    let mut said = pair.run(0.2);
    let hello = wire![to_host::HELLO, mock::fingerprint(), "guest"];
    said[0].splice(hello.len()..hello.len() + 16, []);
    assert_eq!(said, [wire![hello, 0], wire![to_host::NEED_STATE, 0]]);

    pair.mock.say(wire![to_guest::CLAIM, 1, 0, 1]);
    pair.mock.say(mock::lobby(1));
    pair.hand_over(&snapshot, hash);
    assert_eq!(pair.mock.datagrams, [wire![1, datagram::WANT, 1, 1, 1, 0]]);
    let ready = wire![to_host::READY, 1];
    assert_eq!(pair.run(0.2), [wire![to_host::RESTORED, 1], wire![to_host::RAN, 0, hash], ready]);

    pair.guest().choose(Wish::Slot(3));
    pair.guest().set_paused(true);
    pair.guest().give(b"go".to_vec()).unwrap();
    let order = wire![to_host::ORDER, 0, 1, "go"];
    assert_eq!(pair.run(0.2), [wire![to_host::CHOOSE, 2, 3], wire![to_host::PAUSE, 1], order]);
    pair.mock.send_on_link(datagram::CLOSE, vec![]);
    assert_eq!(pair.run(0.2)[1], wire![to_host::FOLLOW, 0]);
    pair.guest().leave();
    assert_eq!(pair.run(0.2), [wire![to_host::LEAVE]]);
}

#[test]
fn a_host_names_both_protocols_and_tells_the_guest_its_own() {
    let mut pair = Pair::with_real_host();
    pair.mock.send(&[2, 9, 9]);
    pair.run(0.1);
    assert_eq!(pair.mock.datagrams, [[1]]);
    let expected = "the protocol is 1 on the host and 2 on the guest";
    let is_told = |it: &Event| matches!(it, Event::Parted { cause, .. } if cause == expected);
    assert_eq!(pair.harness.machines[0].count(is_told), 1);
}

#[test]
fn a_guest_names_both_protocols() {
    let mut pair = Pair::with_real_guest(mock::welcome());
    pair.mock.send(&[2]);
    pair.harness.advance();
    let expected = "the protocol is 2 on the host and 1 on the guest";
    assert_eq!(pair.guest().ending(), Some(&Ending::Refused(expected.into())));
}
