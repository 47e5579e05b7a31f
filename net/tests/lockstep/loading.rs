//! A machine whose game is busy for longer than the others bear with silence.
//!
//! The busy game turns the other machine's clock itself, a step for each datagram that arrives. So
//! no result depends on how fast the test runs.

use std::cell::RefCell;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use throng_net::{
    Digest, Event, Fingerprint, Game, GameError, Order, Session, Settings, StateHash,
};

use crate::harness::{Harness, TIME_STEP, fixture, named, seconds};
use crate::log_game::{LogGame, LogState};
use crate::network::{Conditions, Network};

const TIMEOUT: Duration = Duration::from_secs(1);

/// Lets three timeouts pass for machine 0, which must hear from the busy one in each half of one.
fn outlast_timeouts(harness: &mut Harness) {
    for _ in 0..6 {
        let (before, now) = (harness[0].traffic().received, harness.now);
        let is_heard = (0..10_000).any(|_| {
            thread::sleep(Duration::from_millis(2));
            let events = harness[0].update(now);
            harness.machines[0].events.extend(events);
            harness[0].traffic().received > before
        });
        assert!(is_heard, "the busy machine sends nothing");
        harness.run(TIMEOUT / 2);
    }
}

/// A game that is slow to restore, and slow in the first tick after that.
struct SlowLoader {
    inner: LogGame,
    host: Rc<RefCell<Harness>>,
    is_cold: bool,
}

impl Game for SlowLoader {
    type State = LogState;

    fn fingerprint(&self) -> Fingerprint {
        self.inner.fingerprint()
    }

    fn step(&mut self, orders: &[Order]) -> Result<Digest, GameError> {
        if std::mem::take(&mut self.is_cold) {
            outlast_timeouts(&mut self.host.borrow_mut());
        }
        self.inner.step(orders)
    }

    fn hash(&mut self) -> Result<StateHash, GameError> {
        self.inner.hash()
    }

    fn capture(&mut self) -> Result<LogState, GameError> {
        self.inner.capture()
    }

    fn restore(&mut self, state: LogState) -> Result<(), GameError> {
        outlast_timeouts(&mut self.host.borrow_mut());
        self.is_cold = true;
        self.inner.restore(state)
    }
}

fn is_lost_link(event: &Event) -> bool {
    matches!(event, Event::Parted { .. } | Event::Left { .. } | Event::Reconnecting)
}

#[test]
fn a_loading_guest_keeps_its_link_also_at_a_resync_and_a_dead_one_is_dropped() {
    let (network, settings) =
        (Network::new(1, Conditions::delay(0)), named("host").timeout(TIMEOUT));
    let host = Harness::new(network.clone(), LogGame::new(), settings, fixture(&[0, 1]));
    let host = Rc::new(RefCell::new(host));
    let game = SlowLoader { inner: LogGame::new(), host: host.clone(), is_cold: false };
    let mut guest = Session::join(game, network.endpoint(), Settings::new("guest"));
    guest.set_ready(true);
    let play_until = |guest: &mut Session<SlowLoader>, tick: u64| {
        while guest.tick() < Some(tick) {
            // The guest unpacks on a thread, which needs real time.
            thread::sleep(TIME_STEP / 8);
            let now = host.borrow().now;
            assert!(!guest.update(now).iter().any(is_lost_link) && guest.ending().is_none());
            host.borrow_mut().advance();
            assert_eq!(host.borrow().machines[0].count(is_lost_link), 0);
        }
    };
    play_until(&mut guest, 10);
    guest.game_mut().inner.faults = 1;
    while guest.resyncs() == 0 || guest.game().is_cold {
        let next = guest.tick().unwrap() + 1;
        play_until(&mut guest, next);
    }
    assert_eq!(guest.game().inner.state.gold, 0);

    let mut host = host.borrow_mut();
    host.run(TIMEOUT + seconds(0.1));
    let is_dropped =
        |it: &Event| matches!(it, Event::Parted { cause, .. } if cause == "it fell silent");
    assert_eq!(host.machines[0].count(is_dropped), 1);
}

#[test]
fn slow_work_between_updates_keeps_the_link_of_a_host_and_of_a_guest() {
    for busy in [0, 1] {
        let (network, settings) = (Network::new(1, Conditions::delay(0)), Settings::new("player"));
        let settings = settings.timeout(TIMEOUT);
        let of = |machine| {
            if machine == busy { settings.clone() } else { settings.clone().without_threads() }
        };
        let mut harness = Harness::new(network, LogGame::new(), of(0), fixture(&[0, 1]));
        harness.join(LogGame::new(), of(1));
        harness.is_real = true;
        harness.until_playing();
        harness.is_real = false;

        let mut machine = harness.machines.remove(busy);
        machine.session.keep_alive_while(|_| outlast_timeouts(&mut harness));
        harness.machines.insert(busy, machine);
        harness[1].give(vec![7]).unwrap();
        harness.run(seconds(1.0));
        assert!(harness.machines.iter().all(|machine| machine.count(is_lost_link) == 0));
        harness.finish();
        assert_eq!(harness[0].game().state.entries.len(), 1);
    }
}
