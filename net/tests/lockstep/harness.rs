//! A host and its guests, updated in turn. Machine 0 is the host.

use std::ops::{Index, IndexMut};
use std::time::Duration;

use throng_net::{Ending, Event, Fixture, Game, Session, Settings, Turn};

use crate::log_game::LogGame;
use crate::network::{Conditions, Network};

pub const PERIOD: Duration = Duration::from_millis(64);
pub const TIME_STEP: Duration = Duration::from_millis(8);

pub struct Machine<G: Game> {
    pub session: Session<G>,
    pub events: Vec<Event>,
    /// A machine that has been killed is no longer updated.
    pub is_dead: bool,
    /// A slow machine rests this long after each tick.
    pub tick_cost: Duration,
    busy_until: Duration,
}

pub struct Harness<G: Game = LogGame> {
    pub network: Network,
    pub machines: Vec<Machine<G>>,
    pub now: Duration,
    /// Real sockets and threads need real time to pass in each step.
    pub is_real: bool,
}

pub fn named(name: &str) -> Settings {
    Settings::new(name).without_threads()
}

pub fn fixture(teams: &[u8]) -> Fixture {
    Fixture::new(teams, PERIOD).unwrap()
}

pub fn seconds(seconds: f32) -> Duration {
    Duration::from_secs_f32(seconds)
}

impl Harness {
    /// A running match of so many players, the host among them.
    pub fn playing(players: u8, conditions: Conditions) -> Self {
        let (network, teams) = (Network::new(1, conditions), Vec::from_iter(0..players));
        let mut harness = Self::new(network, LogGame::new(), named("0"), fixture(&teams));
        for player in 1..players {
            let machine = harness.join(LogGame::new(), named(&player.to_string()));
            harness.until("a slot", |harness| harness[machine].slot().is_some());
        }
        harness.until_playing();
        harness
    }

    /// Ends the game, and checks that all who are alive finish with the host's state.
    pub fn finish(&mut self) {
        self.until_all("the last orders", |it| it.orders_waiting() == 0);
        self[0].game_mut().last_tick = 0;
        self.until_all("the end", |it| it.ending().is_some());
        for machine in self.living() {
            assert_eq!(machine.session.ending(), Some(&Ending::Finished));
            assert!(machine.session.game().state == self[0].game().state);
        }
    }
}

impl<G: Game> Harness<G> {
    pub fn new(network: Network, game: G, settings: Settings, fixture: Fixture) -> Self {
        let session = Session::host(game, network.endpoint(), settings, fixture).unwrap();
        let mut harness = Self::empty(network);
        harness.add(session);
        harness
    }

    /// A match whose host is named "host".
    pub fn hosting(conditions: Conditions, game: G, fixture: Fixture) -> Self {
        Self::new(Network::new(1, conditions), game, named("host"), fixture)
    }

    pub fn empty(network: Network) -> Self {
        Self { network, machines: Vec::new(), now: Duration::ZERO, is_real: false }
    }

    /// Adds a guest who is ready, and gives its number.
    pub fn join(&mut self, game: G, settings: Settings) -> usize {
        self.add(Session::join(game, self.network.endpoint(), settings))
    }

    pub fn add(&mut self, mut session: Session<G>) -> usize {
        session.set_ready(true);
        self.machines.push(Machine {
            session,
            events: Vec::new(),
            is_dead: false,
            tick_cost: Duration::ZERO,
            busy_until: Duration::ZERO,
        });
        self.machines.len() - 1
    }

    pub fn living(&self) -> impl Iterator<Item = &Machine<G>> {
        self.machines.iter().filter(|it| !it.is_dead)
    }

    /// Lets nothing in or out of a machine for a while.
    pub fn cut(&mut self, machine: usize, time: Duration) {
        self.network.wires().cuts[machine] = [self.now + time; 2];
    }

    pub fn advance(&mut self) {
        if self.is_real {
            std::thread::sleep(TIME_STEP);
        }
        self.now += TIME_STEP;
        self.network.wires().now = self.now;
        for machine in self.machines.iter_mut().filter(|it| !it.is_dead) {
            // A machine gets through only so many ticks in a step.
            for _ in 0..4 {
                let before = machine.session.tick();
                if self.now < machine.busy_until {
                    break;
                }
                machine.events.extend(machine.session.update(self.now));
                if machine.session.tick() != before {
                    machine.busy_until = self.now + machine.tick_cost;
                }
                if !machine.session.idle(self.now).is_zero() {
                    break;
                }
            }
        }
    }

    pub fn run(&mut self, time: Duration) {
        let until = self.now + time;
        while self.now < until {
            self.advance();
        }
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        let limit = self.now + seconds(180.0);
        while !is_done(self) {
            let sessions = || Vec::from_iter(self.living().map(|it| &it.session));
            assert!(self.now < limit, "waited in vain for {what}: {:#?}", sessions());
            self.advance();
        }
    }

    #[track_caller]
    pub fn until_all(&mut self, what: &str, is_done: impl Fn(&Session<G>) -> bool) {
        self.until(what, |harness| harness.living().all(|it| is_done(&it.session)));
    }

    #[track_caller]
    pub fn until_playing(&mut self) {
        self.until_all("the start", |it| it.lobby().has_started() && it.tick().is_some());
    }
}

impl<G: Game> Machine<G> {
    pub fn count(&self, test: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| test(event)).count()
    }

    pub fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.events
            .iter()
            .filter_map(|it| if let Event::Turn(turn) = it { Some(turn) } else { None })
    }
}

impl<G: Game> Index<usize> for Harness<G> {
    type Output = Session<G>;

    fn index(&self, machine: usize) -> &Session<G> {
        &self.machines[machine].session
    }
}

impl<G: Game> IndexMut<usize> for Harness<G> {
    fn index_mut(&mut self, machine: usize) -> &mut Session<G> {
        &mut self.machines[machine].session
    }
}
