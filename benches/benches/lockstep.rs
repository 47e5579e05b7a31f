//! What lockstep costs: the hash's share of a tick, steady traffic, and a snapshot's size.
//!
//! `cargo bench -p throng-benches --bench lockstep`. The status is 1 if a target is missed.

#[path = "../../tools/tests/fight/mod.rs"]
mod fight;

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::process::ExitCode;
use std::time::Duration;

use fight::LockstepBattle;
use throng_battle::Simd;
use throng_battle::orders::{Action, Selection, UnitOrder};
use throng_battle::rules::Formation;
use throng_benches::{Targets, time};
use throng_math::vec2;
use throng_net::{Event, Fixture, GuestSocket, HostSocket, Key, Session, Settings, State};
use throng_sim::{Order, Snapshot, Stage};
use throng_tests::{built_in, on_threads, run};

const RATE: u32 = 15;
/// The seconds of a match over which traffic is counted.
const SECONDS: u64 = 20;
/// IPv4 and UDP.
const HEADERS: usize = 28;
/// Noise's tag and the length, in each frame of 65,519 bytes.
const FRAMING: f64 = 1.0 + 18.0 / 65_519.0;

fn main() -> ExitCode {
    let mut targets = Targets::default();
    for name in ["clash", "combined-arms"] {
        let (share, bytes) = on_threads(1, || costs(name));
        targets.at_most(&format!("{name}, 100,000 units: the hash, in % of a tick"), share, 10.0);
        targets.at_most(&format!("{name}, 100,000 units: a snapshot, bytes a unit"), bytes, 64.0);
    }
    for (units, players, round_trip) in
        [(1000, 2, 0), (100_000, 2, 0), (1000, 8, 0), (1000, 2, 100)]
    {
        let [down, up] = traffic(units, players, Duration::from_millis(round_trip));
        println!("to the guest {down:.2} kB/s, from it {up:.2} kB/s");
        let name = format!("{units} units, {players} players, {round_trip} ms: kB/s, both ways");
        targets.at_most(&name, down + up, 4.0);
    }
    targets.status()
}

/// Over ticks 100 to 400: the share of the time that hashes take, with those of each fragment, and
/// the largest size of a snapshot.
fn costs(name: &str) -> (f64, f64) {
    let mut battle = built_in(name, 100_000, Simd::detect());
    run(&mut battle, 100);
    let (mut times, mut largest) = ([0.0; 2], 0.0);
    for tick in 100..=400 {
        if tick % 50 == 0 {
            let state = Snapshot::of(battle.runner().world()).expect("a battle can be saved");
            let bytes = state.pack().expect("it is small").len() as f64 * FRAMING;
            let each = bytes / battle.alive() as f64;
            largest = if each > largest { each } else { largest };
        }
        let runner = battle.runner_mut();
        for &stage in Stage::ALL {
            times[usize::from(stage == Stage::Network)] += time(|| {
                let hash = runner.step_stage(&mut ()).expect("a battle can be hashed");
                std::hint::black_box(hash.and_then(|_| runner.digest()));
            });
        }
    }
    (100.0 * times[1] / (times[0] + times[1]), largest)
}

/// The kilobytes a second to and from one guest, as a relay counts them, while every player gives an
/// order each second. The sockets are real, and the clock is not.
fn traffic(units: u32, players: u8, round_trip: Duration) -> [f64; 2] {
    let (key, settings) = (Key::new("bench"), Settings::new("player"));
    let socket = HostSocket::bind(loopback(), &key).expect("a port is free");
    let (address, teams) = (socket.address(), Vec::from_iter((0..players).map(|slot| slot % 2)));
    let mut relay = Relay::new(address, round_trip / 2);
    let fixture = Fixture::new(&teams, Duration::from_secs(1) / RATE).expect("it is within limits");
    let game = LockstepBattle(Some(built_in("clash", units, Simd::detect())));
    let mut all =
        vec![Session::host(game, socket, settings.clone(), fixture).expect("it can be hashed")];
    for guest in 1..players {
        let address = if guest == 1 { relay.address() } else { address };
        let socket = GuestSocket::connect(address, &key).expect("a port is free");
        all.push(Session::join(LockstepBattle(None), socket, settings.clone()));
    }
    let (mut now, first) = (Duration::ZERO, 2 * u64::from(RATE));
    while all[0].tick() < Some(first + SECONDS * u64::from(RATE)) {
        now += Duration::from_millis(1);
        for session in &mut all {
            session.set_ready(true);
            for event in session.update(now) {
                if let (Event::Turn(turn), Some(slot)) = (&event, session.slot())
                    && turn.tick() % u64::from(RATE) == u64::from(slot)
                {
                    let action = Action::AttackMove(vec2(50.0, 50.0), Formation::Loose);
                    let order = UnitOrder::new(Selection::all(), action);
                    session.give(order.seal()).expect("it is playing");
                }
            }
            assert_eq!((session.ending(), session.resyncs()), (None, 0));
            relay.pass(now);
        }
        if all[0].tick() < Some(first) {
            // Snapshots travel in real time.
            std::thread::sleep(Duration::from_micros(500));
            relay.bytes = [0; 2];
        }
    }
    relay.bytes.map(|bytes| bytes as f64 / 1000.0 / SECONDS as f64)
}

fn loopback() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

/// Passes packets between a guest and the host after a delay, and counts their bytes.
struct Relay {
    socket: UdpSocket,
    host: SocketAddr,
    guest: SocketAddr,
    delay: Duration,
    held: VecDeque<(Duration, SocketAddr, Vec<u8>)>,
    bytes: [usize; 2],
}

impl Relay {
    fn new(host: SocketAddr, delay: Duration) -> Self {
        let socket = UdpSocket::bind(loopback()).expect("a port is free");
        socket.set_nonblocking(true).expect("it is a socket");
        Self { socket, host, guest: host, delay, held: VecDeque::new(), bytes: [0; 2] }
    }

    fn address(&self) -> SocketAddr {
        self.socket.local_addr().expect("it is bound")
    }

    fn pass(&mut self, now: Duration) {
        let mut packet = [0; 1500];
        while let Ok((length, from)) = self.socket.recv_from(&mut packet) {
            let is_up = from != self.host;
            self.guest = if is_up { from } else { self.guest };
            self.bytes[usize::from(is_up)] += length + HEADERS;
            let to = if is_up { self.host } else { self.guest };
            self.held.push_back((now + self.delay, to, packet[..length].to_vec()));
        }
        while let Some((_, to, packet)) = self.held.pop_front_if(|it| it.0 <= now) {
            self.socket.send_to(&packet, to).expect("loopback takes it");
        }
    }
}
