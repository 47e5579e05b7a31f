//! The handshake, a packet at a time. The test stands between a guest and the host.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::thread;
use std::time::Duration;

use throng_net::{GuestSocket, HostSocket, Key, Transport};

use super::{KEY, WRONG_KEY, bind, pair, play};
use crate::harness::{TIME_STEP, seconds};

const REFUSAL: &[u8] = b"\0wrong key";
/// Netcode's connection request, and where its nonce is.
const REQUEST_LENGTH: usize = 1078;
const NONCE: std::ops::Range<usize> = 30..54;
/// The first bytes of netcode's packets, less the length of their numbers.
const CHALLENGE: u8 = 2;
const RESPONSE: u8 = 3;
const KEEP_ALIVE: u8 = 4;

fn sort(packet: &[u8]) -> u8 {
    packet[0] & 0xF
}

/// A guest whose packets the test carries, from an address of the test's choice.
struct Caller {
    guest: GuestSocket,
    middle: UdpSocket,
    guest_address: Option<SocketAddr>,
    now: Duration,
}

impl Caller {
    fn new(key: &Key) -> Self {
        Self::at(Ipv4Addr::LOCALHOST, key).unwrap()
    }

    fn at(ip: Ipv4Addr, key: &Key) -> io::Result<Self> {
        let middle = UdpSocket::bind((ip, 0))?;
        middle.set_nonblocking(true)?;
        let guest = GuestSocket::connect(middle.local_addr()?, key)?;
        Ok(Self { guest, middle, guest_address: None, now: Duration::ZERO })
    }

    /// The next packet that the guest sends.
    fn next_packet(&mut self) -> Vec<u8> {
        let mut packet = [0; 1500];
        loop {
            assert!(self.now < seconds(60.0), "the guest sends nothing");
            self.guest.receive(self.now).unwrap();
            if let Ok((length, from)) = self.middle.recv_from(&mut packet) {
                self.guest_address = Some(from);
                return packet[..length].to_vec();
            }
            thread::sleep(TIME_STEP);
            self.now += TIME_STEP;
        }
    }

    fn tell_guest(&mut self, packet: &[u8]) -> io::Result<()> {
        self.middle.send_to(packet, self.guest_address.unwrap())?;
        self.guest.receive(self.now).map(drop)
    }

    /// The host's answer to a packet that it gets at this time. On loopback a packet is there as
    /// soon as it is sent.
    fn ask(&self, host: &mut HostSocket, at: f32, packet: &[u8]) -> Option<Vec<u8>> {
        self.middle.send_to(packet, host.address()).unwrap();
        assert_eq!(host.receive(seconds(at)).unwrap(), None);
        let mut answer = [0; 1500];
        self.middle.recv(&mut answer).ok().map(|length| answer[..length].to_vec())
    }

    /// Carries the guest's next packet and the host's answer, and gives the packet after those.
    fn exchange(&mut self, host: &mut HostSocket, at: f32) -> Vec<u8> {
        let packet = self.next_packet();
        let answer = self.ask(host, at, &packet).unwrap();
        assert!(answer.len() <= packet.len());
        self.tell_guest(&answer).unwrap();
        self.next_packet()
    }
}

#[test]
fn each_host_has_a_salt_of_its_own() {
    let mut caller = Caller::new(&KEY);
    let query = caller.next_packet();
    // The salt, and then a byte of time and the cookie, end an invitation.
    let salt = |host: &mut HostSocket| {
        let invitation = caller.ask(host, 0.0, &query).unwrap();
        invitation[invitation.len() - 33..][..16].to_vec()
    };
    let (mut first, mut second) = (bind(), bind());
    assert_eq!(salt(&mut first), salt(&mut first));
    assert_ne!(salt(&mut first), salt(&mut second));

    // With the other host's salt, the right phrase gives a wrong key.
    let foreign = salt(&mut second);
    let mut invitation = caller.ask(&mut first, 0.0, &query).unwrap();
    let start = invitation.len() - 33;
    invitation[start..][..16].copy_from_slice(&foreign);
    caller.tell_guest(&invitation).unwrap();
    let request = caller.next_packet();
    assert!(caller.ask(&mut first, 0.0, &request).unwrap().starts_with(REFUSAL));
}

#[test]
fn after_eight_wrong_keys_an_address_gets_one_try_in_four_seconds() {
    let mut host = bind();
    let (mut guesser, mut neighbour) = (Caller::new(&WRONG_KEY), Caller::new(&KEY));
    let (wrong, right) = (guesser.exchange(&mut host, 0.0), neighbour.exchange(&mut host, 0.0));
    let answers = |host: &mut HostSocket, at| {
        let answers = (0..100).filter_map(|_| guesser.ask(host, at, &wrong));
        answers.inspect(|answer| assert!(answer.starts_with(REFUSAL))).count()
    };
    assert_eq!(answers(&mut host, 0.0), 8);

    // The right key is not tried either, in any form that netcode would take.
    let padded = [&right[..], &[0]].concat();
    let renumbered = [&[0x10], &right[1..]].concat();
    for request in [&right[..], &padded, &renumbered, &right[..REQUEST_LENGTH]] {
        let answer = neighbour.ask(&mut host, 0.0, request);
        assert!(answer.is_none_or(|it| it.starts_with(REFUSAL)));
    }
    // Not every system has a second address on loopback.
    if let Ok(mut other) = Caller::at(Ipv4Addr::new(127, 0, 0, 2), &KEY) {
        let request = other.exchange(&mut host, 0.0);
        assert_eq!(sort(&other.ask(&mut host, 0.0, &request).unwrap()), CHALLENGE);
    }
    assert_eq!([3.9, 4.0].map(|at| answers(&mut host, at)), [0, 1]);
    assert_eq!(sort(&neighbour.ask(&mut host, 8.0, &right).unwrap()), CHALLENGE);
}

#[test]
fn wrong_keys_from_a_players_own_address_do_not_disturb_its_match() {
    let (mut socket, mut guesser) = (bind(), Caller::new(&WRONG_KEY));
    let (wrong, address) = (guesser.exchange(&mut socket, 0.0), socket.address());
    let mut harness = pair(socket);
    harness.until_playing();
    let first_tick = harness[1].tick().unwrap();
    for _ in 0..100 {
        (0..20).for_each(|_| _ = guesser.middle.send_to(&wrong, address).unwrap());
        harness.advance();
    }
    let answers = std::iter::from_fn(|| guesser.middle.recv(&mut [0; 1500]).ok()).count();
    assert!(answers <= 8 && harness[1].tick().unwrap() >= first_tick + 10, "{answers}");
    play(harness);
}

#[test]
fn an_abandoned_handshake_expires() {
    for (late, is_answered) in [(14.0, true), (17.0, false)] {
        let (mut host, mut caller) = (bind(), Caller::new(&KEY));
        let request = caller.exchange(&mut host, 0.0);
        let challenge = caller.ask(&mut host, 0.0, &request).unwrap();
        caller.tell_guest(&challenge).unwrap();
        let response = caller.next_packet();
        assert_eq!(sort(&response), RESPONSE);
        let challenge = caller.ask(&mut host, late, &request);
        // The host holds back the keep-alives whose numbers its challenges had, so it is given time.
        let keep_alive =
            [0.0, 0.3, 0.6].into_iter().find_map(|it| caller.ask(&mut host, late + it, &response));
        let answers = [challenge, keep_alive].map(|answer| answer.map(|it| sort(&it)));
        assert_eq!(answers, [CHALLENGE, KEEP_ALIVE].map(|it| is_answered.then_some(it)));
    }
}

#[test]
fn a_host_that_takes_no_queries_is_named_as_older() {
    let mut caller = Caller::new(&KEY);
    let query = caller.next_packet();
    // Such a host refuses every packet of this form that netcode does not accept.
    assert_eq!((query.len(), query[0]), (REQUEST_LENGTH, 0));
    caller.tell_guest(&[REFUSAL, &[0; 24]].concat()).unwrap();
    let error = caller.tell_guest(&[REFUSAL, &query[NONCE]].concat()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::PermissionDenied);
    assert!(error.to_string().contains("an older release"), "{error}");
}

#[test]
fn a_guest_that_sends_no_query_is_refused_but_not_without_limit() {
    let (mut host, mut caller) = (bind(), Caller::new(&KEY));
    let request = &caller.exchange(&mut host, 0.0)[..REQUEST_LENGTH];
    let answers = Vec::from_iter((0..100).filter_map(|_| caller.ask(&mut host, 0.0, request)));
    assert_eq!(answers, vec![[REFUSAL, &request[NONCE]].concat(); 4]);
}
