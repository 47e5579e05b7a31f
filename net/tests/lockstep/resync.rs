//! Mismatches, and what is reported of them.

use throng_ecs::{Entity, Fragment, Processor, World};
use throng_net::{Digest, Ending, Event, Fingerprint, Game, GameError, Order, StateHash};
use throng_sim::{Runner, Stage};
use throng_state::Snapshot;

use crate::ledger::Ledger;
use crate::network::{Network, Weather};
use crate::table::{Table, fixture, named, seconds};

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Distance(u32);

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Speed {
    metres: u32,
}

/// Each runner's distance follows the sum of all speeds, so a wrong speed spreads a tick later.
struct Race {
    runner: Runner,
    runners: Vec<Entity>,
    fault_at: Option<u64>,
}

impl Race {
    fn new(runners: usize, fault_at: Option<u64>) -> Self {
        let mut world = World::new();
        let runners =
            world.spawn_batch(vec![(Distance(0), Speed { metres: 1 }); runners]).collect();
        let mut runner = Runner::new(world, 15);
        let run = Processor::new("run", |world, _| {
            let sum: u32 = world.query::<&Speed>().iter().map(|it| it.metres).sum();
            world.query::<&mut Distance>().iter().for_each(|it| it.0 += sum);
        });
        runner.schedule_mut().push(Stage::Move, run).unwrap();
        Self { runner, runners, fault_at }
    }
}

impl Game for Race {
    type State = Snapshot;

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::new(1)
    }

    fn step(&mut self, _: &[Order]) -> Result<Digest, GameError> {
        self.runner.step(&mut ())?;
        if self.fault_at.take_if(|tick| *tick == self.runner.tick()).is_some() {
            self.runner.world_mut().get_mut::<Speed>(self.runners[1500])?.metres = 9;
            self.runner.hash()?;
        }
        Ok(self.runner.digest().unwrap())
    }

    fn hash(&mut self) -> Result<StateHash, GameError> {
        Ok(self.runner.hash()?)
    }

    fn capture(&mut self) -> Result<Snapshot, GameError> {
        Ok(Snapshot::of(self.runner.world())?)
    }

    fn restore(&mut self, state: Snapshot) -> Result<(), GameError> {
        Ok(self.runner.restore(&state)?)
    }
}

#[test]
fn the_report_names_the_first_bad_tick_and_puts_its_fragment_first() {
    let network = Network::new(1, Weather::delay(120));
    let mut table = Table::new(network, Race::new(2000, None), named("host"), fixture(&[0, 1]));
    table.join(Race::new(2000, Some(40)), named("guest"));
    table.until("a resync", |table| table[1].resyncs() == 1);
    table.run(seconds(2.0));
    table[0].leave();
    table.until("the end", |table| table[1].ending().is_some());
    assert_eq!(table[1].game_mut().hash().unwrap(), table[0].game_mut().hash().unwrap());

    let is_news = |it: &&Event| !matches!(it, Event::Turn(_) | Event::Lobby);
    let news: Vec<_> = table.machines[1].events.iter().filter(is_news).collect();
    let [_, Event::Mismatch { tick: 40, .. }, Event::Restored { tick, .. }, Event::Healed(report)] =
        news[..]
    else {
        panic!("{news:?}")
    };
    assert_eq!((report.tick, report.compared_at, report.count), (40, *tick, 2001));
    assert_eq!((&report.fragments[..], report.differences.len()), (&["Speed".into()][..], 1000));
    assert_eq!(
        format!("{report:.1}"),
        format!(
            "the first bad tick was 40, in Speed; differences from the host at tick {tick}: 2001\n  \
            entity 1500v1: Speed.metres: 9 != 1"
        )
    );
    let is_told =
        |it: &Event| matches!(it, Event::Mismatch { name, tick: 40, .. } if name == "guest");
    assert_eq!((table.machines[0].count(is_told), table[0].resyncs()), (1, 1));
    assert!(table.machines[1].turns().eq(table.machines[0].turns()));
}

#[test]
fn a_game_that_keeps_going_astray_ends_and_the_others_play_on() {
    let mut table = Table::playing(3, Weather::delay(24));
    table[2].game_mut().faults = u32::MAX;
    table.until("the end", |table| table[2].ending().is_some());
    assert!(matches!(table[2].ending(), Some(Ending::Desynced(_))));
    assert_eq!(table[2].resyncs(), 3);
    table.machines[2].is_dead = true;
    table.finish();
}

#[test]
fn rare_faults_are_mended_for_ever() {
    let mut table = Table::playing(2, Weather::delay(24));
    for _ in 0..6 {
        table[1].game_mut().faults = 1;
        table.run(seconds(62.0));
    }
    table.finish();
    assert_eq!(table[1].resyncs(), 6);
}

#[test]
fn a_fault_in_the_last_tick_is_mended_before_the_end() {
    let mut table = Table::playing(2, Weather::delay(24));
    table[0].game_mut().last_tick = 30;
    table.until("the last turn", |table| table[1].tick() == Some(29));
    table[1].game_mut().faults = 1;
    table.until("the host's end", |table| table[0].ending().is_some());
    table.finish();
    assert_eq!((table[1].resyncs(), table[1].tick()), (1, Some(30)));
}

#[test]
fn a_large_snapshot_in_datagrams_holds_up_no_turn() {
    let network = Network::new(1, Weather { loss: 10, duplicates: 10, delay: [20, 60] });
    let game = Ledger::with_ballast(4 << 20);
    let mut table = Table::new(network, game, named("host"), fixture(&[0]));
    table.join(Ledger::new(), named("late"));
    table.until("the state", |table| table[1].tick().is_some());
    let newest = table.machines[1].turns().last().unwrap().tick();
    assert!(newest > 30 && table[0].tick().unwrap() - newest < 8);
    table.finish();
}
