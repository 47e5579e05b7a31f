//! Seeded matches in which everything goes wrong at once.

use std::collections::BTreeMap;
use std::time::Duration;

use throng_math::Random;
use throng_net::{Address, Event, Transport, Wish};

use crate::harness::{Harness, fixture, named, seconds};
use crate::log_game::LogGame;
use crate::mock::{datagram, wire};
use crate::network::{Conditions, Network, random};

#[test]
fn some_matches_survive_a_storm() {
    run_matches(0..40);
}

#[test]
#[ignore = "takes a while"]
fn a_thousand_matches_survive_a_storm() {
    run_matches(0..1000);
}

/// What happened in all the matches, to show that every kind of fault came up.
type Counts = BTreeMap<&'static str, usize>;

fn run_matches(seeds: std::ops::Range<u64>) {
    let mut counts = Counts::new();
    for seed in seeds {
        let chaos = std::panic::catch_unwind(|| Chaos::new(seed).play());
        let own = chaos.unwrap_or_else(|_| panic!("that was seed {seed}"));
        own.into_iter().for_each(|(what, count)| *counts.entry(what).or_default() += count);
    }
    println!("{counts:#?}");
    assert!(counts.values().all(|&count| count > 0));
}

struct Chaos {
    harness: Harness,
    random: Random,
    /// One for each machine.
    participants: Vec<Participant>,
    counts: Counts,
}

#[derive(Default)]
struct Participant {
    name: String,
    wish: Wish,
    /// The orders that its session has accepted.
    accepted: Vec<Vec<u8>>,
    /// It gets no new fault before this time.
    spared_until: Duration,
}

impl Chaos {
    fn new(seed: u64) -> Self {
        let mut random = random(seed, 1);
        // A third of the matches have the worst of each.
        let mut up_to = |most: u32| random.below(most * 3 / 2).min(most);
        let (loss, duplicates, most) = (up_to(30), up_to(20), up_to(300));
        let conditions = Conditions { loss, duplicates, delay: [up_to(most + 1).min(most), most] };
        let teams = Vec::from_iter((0..2 + random.below(7)).map(|slot| slot as u8 % 3));
        let history = [64, 2048][random.below(2) as usize];
        let wish = if random.below(4) == 0 { Wish::Watch } else { Wish::Play };
        let game = LogGame::with_padding(random.below(40_000));
        let (network, fixture) = (Network::new(seed, conditions), fixture(&teams).history(history));
        let harness = Harness::new(network, game, named("host").wish(wish), fixture);
        let host = Participant { name: "host".into(), wish, ..Participant::default() };
        let mut chaos = Self { harness, random, participants: vec![host], counts: Counts::new() };

        let late = chaos.random.below(2) as usize;
        for player in usize::from(wish == Wish::Play)..teams.len() - late {
            chaos.join(format!("player {player}"), Wish::Play);
        }
        chaos.harness.until_all("the lobby", |it| it.tick().is_some());
        if late > 0 {
            chaos.harness[0].start();
        }
        chaos.harness.until_playing();
        chaos
    }

    fn join(&mut self, name: String, wish: Wish) {
        self.harness.join(LogGame::new(), named(&name).wish(wish));
        self.participants.push(Participant { name, wish, ..Participant::default() });
    }

    fn play(mut self) -> Counts {
        for _ in 0..600 {
            self.harness.run(seconds(0.1));
            let machine = self.random.below(self.participants.len() as u32) as usize;
            if !self.harness.machines[machine].is_dead {
                self.order(machine);
                self.inject_fault(machine);
            }
        }
        let calm =
            self.participants.iter().map(|participant| participant.spared_until).max().unwrap();
        self.harness.run(calm.saturating_sub(self.harness.now));
        self.harness[0].set_paused(false);
        self.harness.until_all("late guests", |it| it.tick().is_some());
        self.harness.finish();
        self.check_orders();
        self.check_alarms();
        self.check_turns();
        self.counts
    }

    fn order(&mut self, machine: usize) {
        for _ in 0..self.random.below(4) {
            let number = self.participants[machine].accepted.len() as u16;
            let mut order = [&[machine as u8][..], &number.to_le_bytes()].concat();
            order.resize(if self.random.below(50) == 0 { 3000 } else { 3 }, 7);
            if self.harness[machine].give(order.clone()).is_ok() {
                self.participants[machine].accepted.push(order);
            }
        }
    }

    /// One thing at a time happens to a machine, and it is given time to get over it.
    fn inject_fault(&mut self, machine: usize) {
        let (now, roll) = (self.harness.now, self.random.below(200));
        if now < self.participants[machine].spared_until || self.harness[machine].tick().is_none() {
            return;
        }
        let is_guest = machine > 0;
        let (what, rest) = match roll {
            0..3 if is_guest && self.harness[machine].game().corrupted.len() < 3 => {
                self.harness[machine].game_mut().faults = 1;
                // It may also be cut off or killed while it is being mended.
                ("corruptions", 0.0)
            }
            3..6 if is_guest => {
                // The longer ones outlast the host's timeout. Some go only one way.
                let (time, ways) = (self.random.between(0.2, 14.0), self.random.below(4) as usize);
                let cut = |way: usize| if ways == way { now } else { now + seconds(time) };
                self.harness.network.wires().cuts[machine] = [cut(0), cut(1)];
                ("partitions", time + 8.0)
            }
            6 if is_guest => {
                self.harness.machines[machine].is_dead = true;
                if self.random.below(3) > 0 {
                    let Participant { name, wish, .. } = &self.participants[machine];
                    self.join(name.clone(), *wish);
                }
                ("kills", 0.0)
            }
            7 if self.participants.len() < 14 => {
                let wish = [Wish::Play, Wish::Watch][self.random.below(2) as usize];
                self.join(format!("latecomer {}", self.participants.len()), wish);
                ("late joins", 0.0)
            }
            8 => {
                self.harness[machine].set_paused(true);
                self.harness.run(seconds(1.0));
                self.harness[0].set_paused(false);
                ("pauses", 0.0)
            }
            9 if is_guest => {
                // Its link is closed while the host still holds orders, which it then sends again.
                (0..100).for_each(|_| self.order(machine));
                self.harness.run(seconds(0.3));
                let mut host = self.harness.network.plug_at(0);
                for link in 0..64 {
                    host.send(Address(machine as u64), &wire![1, datagram::CLOSE, link]);
                }
                ("closed links", 8.0)
            }
            _ => return,
        };
        *self.counts.entry(what).or_default() += 1;
        self.participants[machine].spared_until = now + seconds(rest);
    }

    /// What a machine accepted is in the log once and in order. One that was killed can have taken
    /// its last orders with it.
    fn check_orders(&mut self) {
        for (number, machine) in self.harness.machines.iter().enumerate() {
            let Participant { name, accepted, .. } = &self.participants[number];
            let entries = self.harness[0].game().state.entries.iter();
            let own: Vec<_> = entries.filter(|it| it.bytes[0] == number as u8).collect();
            let expected = if machine.is_dead { &accepted[..own.len()] } else { accepted };
            assert!(own.iter().map(|it| &it.bytes).eq(expected), "the orders of {name}");
            assert!(own.iter().all(|it| Some(it.slot) == machine.session.slot()));
            assert!(own.iter().all(|it| it.team == it.slot % 3));
            *self.counts.entry("orders").or_default() += own.len();
        }
    }

    /// Each alarm names a state that was corrupted on that machine, and what was corrupted.
    fn check_alarms(&mut self) {
        for machine in &self.harness.machines[1..] {
            for event in &machine.events {
                let corrupted = &machine.session.game().corrupted;
                match event {
                    Event::Mismatch { tick, .. } => {
                        assert!(corrupted.contains(tick), "false alarm")
                    }
                    Event::Healed(report) => {
                        assert!(corrupted.contains(&report.tick));
                        assert!(report.fragments.is_empty() || report.fragments == ["gold"]);
                    }
                    _ => {}
                }
            }
            let mut count = |what, test: fn(&Event) -> bool| {
                *self.counts.entry(what).or_default() += machine.count(test);
            };
            count(
                "resyncs",
                |it| matches!(it, Event::Healed(report) if !report.fragments.is_empty()),
            );
            count("reconnections", |it| *it == Event::Reconnecting);
            count("snapshots", |it| matches!(it, Event::Restored { .. }));
        }
    }

    /// Each guest was told of the host's turns, comings and goings, and of none twice.
    fn check_turns(&self) {
        let host = &self.harness.machines[0];
        let turns: Vec<_> = host.turns().collect();
        for guest in &self.harness.machines[1..] {
            assert!(guest.turns().all(|turn| turn == turns[turn.tick() as usize]));
            assert!(guest.turns().map(|turn| turn.tick()).is_sorted_by(|a, b| a < b));
            let is_move = |it: &&Event| matches!(it, Event::Left { .. } | Event::Joined { .. });
            assert!(guest.events.iter().filter(is_move).all(|it| host.events.contains(it)));
        }
    }
}
