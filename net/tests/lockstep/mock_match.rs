//! A match of a host, an honest guest and a mock, and what must hold whatever the mock does.

use throng_net::{Address, Event};

use crate::harness::{Harness, fixture, named};
use crate::log_game::LogGame;
use crate::mock::{self, Mock, to_guest};
use crate::network::{Conditions, Endpoint};

/// 12.8 s, or 200 ticks.
pub const STEPS: u64 = 1600;

/// The host has slot 0, the honest guest slot 1, and the mock slot 2.
pub struct MockMatch {
    pub harness: Harness,
    mock: Mock<Endpoint>,
    pub honest_orders: usize,
    /// Why the host has refused the mock, each time that it has.
    pub refusals: Vec<String>,
    /// The bytes that the host has sent in the last run.
    pub sent: u64,
}

impl MockMatch {
    pub fn new() -> Self {
        let game = LogGame::with_padding(300_000);
        let mut harness = Harness::hosting(Conditions::delay(0), game, fixture(&[10, 11, 12]));
        harness.join(LogGame::new(), named("honest"));
        harness.until("a state", |harness| harness[1].tick().is_some());
        harness[0].start();
        let mock = Mock::new(harness.network.endpoint(), Address::HOST, mock::hello(0));
        let mut mock_match =
            Self { harness, mock, honest_orders: 0, refusals: Vec::new(), sent: 0 };
        mock_match.mock.connect();
        mock_match.run(16, |_, _| {});
        assert!(mock_match.harness[0].lobby().slots()[2].is_present());
        mock_match
    }

    /// Gives the ticks that the host has run. The mock calls again whenever it has no link.
    pub fn run(&mut self, steps: u64, mut act: impl FnMut(&mut Mock<Endpoint>, u64)) -> u64 {
        let (before, sent) = (self.harness[0].tick().unwrap(), self.harness[0].traffic().sent);
        for step in 0..steps {
            self.harness.advance();
            self.mock.poll();
            let messages = self.mock.messages.drain(..);
            let refusals = messages.filter(|it| u64::from(it[0]) == to_guest::REFUSED);
            self.refusals.extend(refusals.map(|it| String::from_utf8_lossy(&it[2..]).into()));
            self.mock.datagrams.clear();
            if self.mock.link.is_none() {
                self.mock.connect();
            }
            act(&mut self.mock, step);
            if step % 100 == 99 {
                self.harness[1].give(b"honest".to_vec()).unwrap();
                self.honest_orders += 1;
            }
        }
        self.sent = self.harness[0].traffic().sent - sent;
        self.harness[0].tick().unwrap() - before
    }

    /// Ends the match, and checks who each order is said to be from.
    pub fn finish(&mut self) {
        self.harness.finish();
        let entries = &self.harness[0].game().state.entries;
        for entry in entries {
            let sender = if entry.bytes == b"honest" { (1, 11) } else { (2, 12) };
            assert_eq!((entry.slot, entry.team), sender);
        }
        assert_eq!(entries.iter().filter(|it| it.slot == 1).count(), self.honest_orders);
        assert_eq!(self.harness.machines[1].count(|it| *it == Event::Reconnecting), 0);
    }

    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert!(self.refusals.iter().any(|it| it == cause), "{:?}", self.refusals);
    }
}

/// Checks all that must hold whatever the mock does in each step.
#[track_caller]
pub fn survive(act: impl FnMut(&mut Mock<Endpoint>, u64)) -> MockMatch {
    let (mut mock_match, mut ticks) = (MockMatch::new(), 0);
    let before = mock_match.harness[1].traffic().received;
    // It counts this thread alone, which runs both machines, the mock and the network.
    let memory = allocation_counter::measure(|| ticks = mock_match.run(STEPS, act)).bytes_max;
    let (sent, honest) = (mock_match.sent, mock_match.harness[1].traffic().received - before);
    let entries = mock_match.harness[0].game().state.entries.iter();
    let orders: u64 = entries.map(|it| it.bytes.len() as u64 + 4).sum();
    let news = mock_match.harness.machines[0].count(|it| !matches!(it, Event::Turn(_)));
    let captures = mock_match.harness[0].game().captures;
    println!("{memory} bytes held, {sent} sent, {honest} to the honest, {news} events");

    assert_eq!(ticks, 200);
    assert!(memory < 4 << 20, "{memory} bytes were held");
    assert!(captures <= 2 + 13, "{captures} snapshots were taken");
    assert!(sent < 13 * 5_000_000, "{sent} bytes were sent");
    assert!(honest < 13 * 2000 + 2 * orders, "the honest guest was sent {honest} bytes");
    assert!(news < 13 * 20, "the host's owner was told of {news} events");
    mock_match.finish();
    mock_match
}
