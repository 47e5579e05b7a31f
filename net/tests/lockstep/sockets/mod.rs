//! The real transport, on loopback.

mod handshake;
mod proxy;

use std::io::{Read, Write};
use std::net::{Ipv6Addr, TcpListener, TcpStream, UdpSocket};
use std::sync::{Arc, LazyLock};
use std::thread;

use proxy::{LOOPBACK, Relay};
use throng_net::{
    Address, Ending, Event, GuestSocket, HostSocket, Key, Session, Settings, Transport,
};

use crate::harness::{Harness, TIME_STEP, fixture};
use crate::log_game::LogGame;
use crate::network::{Conditions, Network};

static KEY: LazyLock<Key> = LazyLock::new(|| Key::new("open sesame"));
static WRONG_KEY: LazyLock<Key> = LazyLock::new(|| Key::new("open barley"));

/// More than two of Noise's frames.
const PADDING: u32 = 150_000;
const ORDER: &[u8] = b"take the mill at dawn";

fn bind() -> HostSocket {
    HostSocket::bind(LOOPBACK.into(), &KEY).unwrap()
}

fn host(socket: HostSocket) -> Harness {
    let mut harness =
        Harness { is_real: true, ..Harness::empty(Network::new(1, Conditions::default())) };
    let game = LogGame::with_padding(PADDING);
    harness.add(Session::host(game, socket, Settings::new("host"), fixture(&[0, 1])).unwrap());
    harness
}

fn join(harness: &mut Harness, transport: impl Transport + 'static) -> usize {
    harness.add(Session::join(LogGame::new(), transport, Settings::new("guest")))
}

/// Plays to the end, and says whether machine 1 had its snapshot by TCP.
fn play(mut harness: Harness) -> bool {
    harness.until_playing();
    harness[1].give(ORDER.to_vec()).unwrap();
    harness.finish();
    assert_eq!(harness[1].game().state.entries[0].bytes, ORDER);
    harness.machines[1].count(|it| matches!(it, Event::Restored { was_fetched: true, .. })) == 1
}

fn pair(socket: HostSocket) -> Harness {
    let guest = GuestSocket::connect(socket.address(), &KEY).unwrap();
    let mut harness = host(socket);
    join(&mut harness, guest);
    harness
}

/// A match through a relay. Unless TCP `is_open`, the guest is sent to a port where nobody listens.
fn relayed(is_open: bool, meddle: impl FnOnce(&mut Harness, &Relay)) -> (bool, Vec<u8>) {
    // The calling end of a connection holds a port that nothing else can take.
    let listener = TcpListener::bind(LOOPBACK).unwrap();
    let deaf = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let socket = bind();
    let relay = Relay::new(socket.address());
    let port = match is_open {
        true => relay.forward(socket.snapshot_port().unwrap()),
        false => deaf.local_addr().unwrap().port(),
    };
    let mut harness = host(socket);
    join(&mut harness, relay.proxy(port));
    harness.until_playing();
    meddle(&mut harness, &relay);
    (play(harness), relay.seen.lock().unwrap().clone())
}

#[test]
fn a_snapshot_comes_by_tcp() {
    assert!(play(pair(bind())));
}

#[test]
fn a_match_runs_over_ipv6_where_there_is_any() {
    if UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_ok() {
        assert!(play(pair(HostSocket::bind((Ipv6Addr::LOCALHOST, 0).into(), &KEY).unwrap())));
    }
}

#[test]
fn if_the_tcp_port_is_taken_the_snapshot_comes_on_another() {
    // The UDP port of the same number may happen to be taken as well.
    let found = (0..20).find_map(|_| {
        let taken = TcpListener::bind(LOOPBACK).unwrap();
        Some((HostSocket::bind(taken.local_addr().unwrap(), &KEY).ok()?, taken))
    });
    let (socket, _taken) = found.unwrap();
    assert_ne!(socket.snapshot_port().unwrap(), socket.address().port());
    assert!(play(pair(socket)));
}

#[test]
fn a_snapshot_comes_in_datagrams_if_tcp_cannot_connect_and_nothing_is_ever_in_clear() {
    let padding = LogGame::with_padding(16).state.padding;
    for is_open in [true, false] {
        let (was_fetched, seen) = relayed(is_open, |_, _| {});
        assert_eq!(was_fetched, is_open);
        assert!(seen.len() > PADDING as usize);
        let shows = |secret: &[u8]| seen.windows(secret.len()).any(|it| it == secret);
        assert!(shows(b"NETCODE") && !shows(ORDER) && !shows(&padding));
    }
}

#[test]
fn a_wrong_key_is_refused_and_the_match_never_hears_of_it() {
    let socket = bind();
    let stranger = GuestSocket::connect(socket.address(), &WRONG_KEY).unwrap();
    let mut harness = pair(socket);
    harness.until_playing();
    let stranger = join(&mut harness, stranger);
    harness.until("a refusal", |harness| harness[stranger].ending().is_some());
    assert_eq!(harness[stranger].ending(), Some(&Ending::Refused("the key is wrong".into())));
    assert_eq!(harness.machines[0].count(|it| matches!(it, Event::Parted { .. })), 0);
    assert!(harness[0].lobby().spectators().is_empty());
    harness.machines.pop();
    play(harness);
}

#[test]
fn a_phrase_is_the_same_key_however_its_accents_are_composed() {
    let socket = HostSocket::bind(LOOPBACK.into(), &Key::new("cr\u{e8}me")).unwrap();
    let guest = GuestSocket::connect(socket.address(), &Key::new("cre\u{300}me")).unwrap();
    let mut harness = host(socket);
    let guest = join(&mut harness, guest);
    harness.until("an answer", |it| it[guest].slot().is_some() || it[guest].ending().is_some());
    assert_eq!(harness[guest].ending(), None);
}

#[test]
fn only_a_tcp_caller_with_the_key_from_the_directions_gets_a_snapshot() {
    let (mut socket, snapshot) = (bind(), Arc::new(vec![7; 1000]));
    let (directions, address) = (socket.publish(&snapshot).unwrap(), socket.address());
    let port = socket.snapshot_port().unwrap();
    let callers = thread::spawn(move || {
        for garbage in [&[0; 50][..], &[0, 48].repeat(25), &[0xff; 70_000], b"GET /", b""] {
            let mut stream = TcpStream::connect((address.ip(), port)).unwrap();
            let mut answer = Vec::new();
            // The host may hang up at any point, and does if the caller takes too long.
            _ = stream.write_all(garbage).and_then(|()| stream.read_to_end(&mut answer));
            assert_eq!(answer, []);
        }
        // The pass phrase opens nothing here, so it cannot be guessed here.
        let mut forged = directions.clone();
        *forged.last_mut().unwrap() ^= 1;
        [forged, directions].map(|directions| {
            let mut guest = GuestSocket::connect(address, &KEY).unwrap();
            guest.fetch(&directions, 1000).unwrap().recv().ok()
        })
    });
    for step in (0..20_000).take_while(|_| !callers.is_finished()) {
        assert!(socket.receive(TIME_STEP * step).unwrap().is_none());
        thread::sleep(TIME_STEP / 4);
    }
    assert!(callers.is_finished());
    assert_eq!(callers.join().unwrap(), [None, Some(snapshot.to_vec())]);
}

#[test]
fn garbage_packets_disturb_neither_end() {
    relayed(true, |harness, relay| {
        // On loopback a packet is there as soon as it is sent.
        harness.is_real = false;
        for first in 0..=255 {
            for length in (0..36).chain([1077, 1078, 1094, 1400, 1500]) {
                let packet = Vec::from_iter([first].into_iter().chain([0xff; 1500]).take(length));
                relay.inject(&packet);
            }
            harness.advance();
        }
        harness.is_real = true;
    });
}

#[test]
fn no_two_packets_to_a_guest_share_a_nonce() {
    let (mut host, middle) = (bind(), UdpSocket::bind(LOOPBACK).unwrap());
    middle.set_nonblocking(true).unwrap();
    let mut guest = GuestSocket::connect(middle.local_addr().unwrap(), &KEY).unwrap();
    let (mut packet, mut caller, mut numbers, mut heard) = ([0; 1500], None, Vec::new(), 0);
    for now in (0..2000).map(|step| TIME_STEP * step) {
        if numbers.is_empty() {
            // The guest derives its key on a thread, which needs real time.
            thread::sleep(TIME_STEP);
        }
        guest.send(Address::HOST, b"ping");
        heard += usize::from(guest.receive(now).unwrap().is_some());
        while let Ok((length, from)) = middle.recv_from(&mut packet) {
            let to = if from == host.address() {
                let mut number = packet[1..][..usize::from(packet[0] >> 4)].to_vec();
                number.resize(8, 0);
                // An invitation is not sealed, and has no number.
                numbers.extend((packet[0] != 0).then_some(number));
                caller.unwrap()
            } else {
                caller = Some(from);
                host.address()
            };
            middle.send_to(&packet[..length], to).unwrap();
        }
        while let Some((from, _)) = host.receive(now).unwrap() {
            host.send(from, b"pong");
        }
    }
    let sent = numbers.len();
    numbers.sort();
    numbers.dedup();
    assert!(heard > 100 && numbers.len() == sent, "{heard} heard, {} of {sent}", numbers.len());
}
