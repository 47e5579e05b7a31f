//! Mismatches, and what is reported of them.

use throng_ecs::{Entity, Fragment, Processor, World};
use throng_net::{Digest, Ending, Event, Fingerprint, Game, GameError, Order, StateHash};
use throng_sim::{Runner, Stage};
use throng_state::Snapshot;

use crate::harness::{Harness, fixture, named, seconds};
use crate::log_game::LogGame;
use crate::network::Conditions;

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
    let race = Race::new(2000, None);
    let mut harness = Harness::hosting(Conditions::delay(120), race, fixture(&[0, 1]));
    harness.join(Race::new(2000, Some(40)), named("guest"));
    harness.until("a resync", |harness| harness[1].resyncs() == 1);
    harness.run(seconds(2.0));
    harness[0].leave();
    harness.until("the end", |harness| harness[1].ending().is_some());
    assert_eq!(harness[1].game_mut().hash().unwrap(), harness[0].game_mut().hash().unwrap());

    let is_news = |it: &&Event| !matches!(it, Event::Turn(_) | Event::Lobby);
    let news: Vec<_> = harness.machines[1].events.iter().filter(is_news).collect();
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
    assert_eq!((harness.machines[0].count(is_told), harness[0].resyncs()), (1, 1));
    assert!(harness.machines[1].turns().eq(harness.machines[0].turns()));
}

#[test]
fn a_game_that_keeps_going_astray_ends_and_the_others_play_on() {
    let mut harness = Harness::playing(3, Conditions::delay(24));
    harness[2].game_mut().faults = u32::MAX;
    harness.until("the end", |harness| harness[2].ending().is_some());
    assert!(matches!(harness[2].ending(), Some(Ending::Desynced(_))));
    assert_eq!(harness[2].resyncs(), 3);
    harness.machines[2].is_dead = true;
    harness.finish();
}

#[test]
fn rare_faults_are_mended_for_ever() {
    let mut harness = Harness::playing(2, Conditions::delay(24));
    for _ in 0..6 {
        harness[1].game_mut().faults = 1;
        harness.run(seconds(62.0));
    }
    harness.finish();
    assert_eq!(harness[1].resyncs(), 6);
}

#[test]
fn a_fault_in_the_last_tick_is_mended_before_the_end() {
    let mut harness = Harness::playing(2, Conditions::delay(24));
    harness[0].game_mut().last_tick = 30;
    harness.until("the last turn", |harness| harness[1].tick() == Some(29));
    harness[1].game_mut().faults = 1;
    harness.until("the host's end", |harness| harness[0].ending().is_some());
    harness.finish();
    assert_eq!((harness[1].resyncs(), harness[1].tick()), (1, Some(30)));
}

#[test]
fn a_large_snapshot_in_datagrams_holds_up_no_turn() {
    let conditions = Conditions { loss: 10, duplicates: 10, delay: [20, 60] };
    let mut harness = Harness::hosting(conditions, LogGame::with_padding(4 << 20), fixture(&[0]));
    harness.join(LogGame::new(), named("late"));
    harness.until("the state", |harness| harness[1].tick().is_some());
    let newest = harness.machines[1].turns().last().unwrap().tick();
    assert!(newest > 30 && harness[0].tick().unwrap() - newest < 8);
    harness.finish();
}
