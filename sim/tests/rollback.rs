//! Rollback, against a straight run that has the right orders in time.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use throng_ecs::{Encode, Entity, Event, Events, Fragment, Observer, Processor, StateError, World};
use throng_math::{Purpose, Random};
use throng_sim::EventStatus::{Cancelled, New, Restored};
use throng_sim::{
    Flush, Notice, Order, Orders, Player, RollbackError, Runner, Snapshot, Stage, Time,
};

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Fuse(u32);

/// Lights a fuse of this length.
#[derive(Encode)]
struct Light(u32);

impl Order for Light {
    const NAME: &'static str = "light";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Event)]
#[channel(sim)]
enum Sound {
    Lit(u32),
    Bang,
}

const BURN: Stage = Stage::Named("Burn");

/// Fuses burn down, and each bang lengthens all the others in the next tick.
fn game(depth: usize) -> (Runner, Receiver<Notice<Sound>>) {
    let mut runner = Runner::new(World::new(), 60);
    runner.world_mut().insert_resource(Events::<Sound>::default());
    runner.set_rollback_depth(depth);
    let light = Processor::new("light", |world, commands| {
        let mut sounds = world.resource_mut::<Events<Sound>>();
        let bangs = sounds.read().iter().filter(|&&sound| sound == Sound::Bang).count() as u32;
        world.query::<&mut Fuse>().iter().for_each(|fuse| fuse.0 += bangs % 2);
        for (_, Light(length)) in world.resource::<Orders>().read() {
            commands.spawn((Fuse(length),));
            sounds.send(Sound::Lit(length));
        }
    });
    let burn = Processor::new("burn", |world, commands| {
        for (entity, fuse) in &mut world.query::<(Entity, &mut Fuse)>() {
            fuse.0 -= 1;
            if fuse.0 == 0 {
                // The second is skipped, and counted.
                (0..2).for_each(|_| commands.despawn(entity));
                world.resource_mut::<Events<Sound>>().send(Sound::Bang);
            }
        }
    });
    let schedule = runner.schedule_mut();
    schedule.set_stages(&[BURN]).unwrap();
    schedule.set_flush(BURN, Flush::All).unwrap();
    schedule.push(Stage::Orders, light).unwrap();
    schedule.push(BURN, burn).unwrap();
    let sounds = runner.subscribe(|sound: &Sound| *sound);
    (runner, sounds)
}

fn set_orders(runner: &mut Runner, tick: u64, player: u8, lengths: &[u32]) {
    runner.withdraw(tick, Player(player));
    lengths.iter().for_each(|&length| runner.submit(tick, Player(player), &Light(length)).unwrap());
}

fn run(runner: &mut Runner, ticks: u64) {
    (0..ticks).for_each(|_| _ = runner.step(&mut ()).unwrap());
}

/// For each sound of each tick, how many stand and how many have been cancelled.
#[derive(Default)]
struct Heard(BTreeMap<(u64, Sound), (u32, u32)>);

impl Heard {
    fn listen(&mut self, sounds: &Receiver<Notice<Sound>>) {
        for Notice { tick, status, event } in sounds.try_iter() {
            let (standing, cancelled) = self.0.entry((tick, event)).or_default();
            (*standing, *cancelled) = match status {
                New if *cancelled == 0 => (*standing + 1, 0),
                Cancelled if *standing > 0 => (*standing - 1, *cancelled + 1),
                Restored if *cancelled > 0 => (*standing + 1, *cancelled - 1),
                _ => panic!("{status:?} cannot be said of {event:?} in tick {tick}"),
            };
        }
    }

    fn standing(&self) -> Vec<((u64, Sound), u32)> {
        self.0.iter().map(|(&sound, counts)| (sound, counts.0)).filter(|it| it.1 > 0).collect()
    }
}

#[test]
fn corrected_ticks_end_as_a_straight_run_does() {
    const TICKS: u64 = 60;
    for seed in 0..40 {
        let mut random = Random::new(seed, 0, 0, Purpose::new("rollback"));
        let depth = 1 + random.below(8) as usize;
        let (mut runner, sounds) = game(depth);
        let (sender, local_runs) = channel();
        for (stage, name) in [(Stage::Orders, "early"), (Stage::Network, "late")] {
            let sender = sender.clone();
            let note = Processor::local(name, move |world, _| {
                sender.send(world.resource::<Time>().tick()).unwrap();
            });
            runner.schedule_mut().push(stage, note).unwrap();
        }

        // The last orders that were given for each tick and player are the right ones.
        let mut orders = BTreeMap::new();
        let mut give = |runner: &mut Runner, random: &mut Random, tick: u64| {
            let player = random.below(2) as u8;
            let lengths = Vec::from_iter((0..random.below(3)).map(|_| 1 + random.below(3)));
            set_orders(runner, tick, player, &lengths);
            orders.insert((tick, player), lengths);
        };
        let (mut hashes, mut heard) = (Vec::new(), Heard::default());
        while runner.tick() < TICKS {
            let now = runner.tick();
            give(&mut runner, &mut random, now);
            hashes.push(runner.step(&mut ()).unwrap());
            // This also rolls back from a tick that is itself being run again.
            if random.below(6) == 0 {
                let reach = (runner.tick() - runner.oldest_tick()) as u32;
                let tick = runner.tick() - u64::from(random.below(reach + 1));
                runner.roll_back(tick).unwrap();
                hashes.truncate(tick as usize);
            }
            heard.listen(&sounds);
        }

        let (mut straight, straight_sounds) = game(0);
        for (&(tick, player), lengths) in &orders {
            set_orders(&mut straight, tick, player, lengths);
        }
        let expected = Vec::from_iter((0..TICKS).map(|_| straight.step(&mut ()).unwrap()));
        assert_eq!(hashes, expected, "seed {seed}");
        assert_eq!(runner.skipped_commands(), straight.skipped_commands());
        let mut straight_heard = Heard::default();
        straight_heard.listen(&straight_sounds);
        assert_eq!(heard.standing(), straight_heard.standing(), "seed {seed}");
        assert!(local_runs.try_iter().eq((0..TICKS).flat_map(|tick| [tick, tick + 1])));
    }
}

#[test]
fn a_subscriber_hears_only_what_a_correction_changed() {
    let (mut runner, sounds) = game(4);
    let mut correct = |lengths: &[u32]| {
        runner.roll_back(0).unwrap();
        set_orders(&mut runner, 0, 0, lengths);
        run(&mut runner, 2);
        Vec::from_iter(sounds.try_iter().map(|it| (it.tick, it.status, it.event)))
    };
    let (short, long) = (Sound::Lit(2), Sound::Lit(9));
    assert_eq!(correct(&[2, 9]), [(0, New, short), (0, New, long), (1, New, Sound::Bang)]);
    assert_eq!(correct(&[9, 2]), []);
    assert_eq!(
        correct(&[9, 9]),
        [(0, Cancelled, short), (0, New, long), (1, Cancelled, Sound::Bang)]
    );
    assert_eq!(
        correct(&[2, 9]),
        [(0, Cancelled, long), (0, Restored, short), (1, Restored, Sound::Bang)]
    );
}

#[test]
fn events_with_one_key_are_the_same_event() {
    let (mut runner, _) = game(4);
    let sounds = runner.subscribe(|sound: &Sound| matches!(sound, Sound::Lit(_)));
    for length in [8, 9] {
        runner.roll_back(0).unwrap();
        set_orders(&mut runner, 0, 0, &[length]);
        run(&mut runner, 1);
    }
    assert!(sounds.try_iter().eq([Notice { tick: 0, status: New, event: Sound::Lit(8) }]));
}

#[test]
fn local_observers_are_muted_only_while_a_tick_runs_again() {
    let (mut runner, _) = game(4);
    let (sender, told) = channel();
    let observer = Observer::local(move |_, lit, _| sender.send(lit.len()).unwrap());
    runner.world_mut().on_add::<Fuse>(observer);
    let mut runs = 0;
    let fail_once = Processor::new("fail_once", move |_, _| {
        runs += 1;
        assert_ne!(runs, 2);
    });
    runner.schedule_mut().push(BURN, fail_once).unwrap();
    set_orders(&mut runner, 0, 0, &[9]);
    set_orders(&mut runner, 1, 0, &[9; 3]);
    run(&mut runner, 1);
    runner.roll_back(0).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| runner.catch_up(&mut ()))).is_err());
    runner.world_mut().spawn_batch([(Fuse(9),); 2]);
    run(&mut runner, 2);
    assert_eq!(Vec::from_iter(told.try_iter()), [1, 2, 3]);
}

#[test]
fn a_tick_out_of_reach_is_refused() {
    let (mut runner, _) = game(3);
    run(&mut runner, 10);
    let hash = runner.hash();
    let mut refusal = |tick| runner.roll_back(tick).unwrap_err().to_string();
    assert_eq!(
        refusal(6),
        "cannot roll back to tick 6: the oldest that is kept is 7, at a rollback depth of 3"
    );
    assert_eq!(refusal(11), "cannot roll back to tick 11: the runner is only at tick 10");
    assert_eq!((runner.hash(), runner.is_rerunning()), (hash, false));

    while runner.step_stage(&mut ()).unwrap().is_none() {
        assert!(matches!(runner.roll_back(9), Err(RollbackError::MidTick)));
    }
    runner.set_rollback_depth(1);
    assert!(matches!(runner.roll_back(9), Err(RollbackError::TooOld { oldest: 10, .. })));
    runner.roll_back(10).unwrap();
}

#[test]
fn a_restore_forgets_the_past() {
    let ((mut runner, sounds), mut snapshot) = (game(8), Snapshot::default());
    run(&mut runner, 2);
    runner.capture(&mut snapshot).unwrap();
    for _ in 0..2 {
        set_orders(&mut runner, 2, 0, &[9]);
        run(&mut runner, 3);
        runner.roll_back(3).unwrap();
        runner.restore(&snapshot).unwrap();
        assert_eq!((runner.oldest_tick(), runner.is_rerunning()), (2, false));
        assert!(sounds.try_iter().map(|notice| notice.status).eq([New]));
    }
}

#[test]
fn ticks_that_run_again_take_no_time_from_the_pacer() {
    let mut runner = Runner::without_hash(World::new(), 10);
    runner.set_rollback_depth(8);
    runner.advance(Duration::from_millis(400), &mut ()).unwrap();
    runner.roll_back(0).unwrap();
    assert_eq!(runner.advance(Duration::from_millis(100), &mut ()), Ok(1));
    assert_eq!(runner.tick(), 5);
}

#[test]
fn a_tick_whose_state_cannot_be_kept_does_not_begin() {
    let (mut runner, sounds) = game(2);
    set_orders(&mut runner, 0, 0, &[9]);
    let stray = runner.world_mut().spawn((7_u8,));
    assert_eq!(runner.step(&mut ()), Err(StateError::NoChannel("u8".into())));
    assert_eq!((runner.tick(), runner.next_stage()), (0, Stage::Orders));
    runner.world_mut().despawn(stray).unwrap();
    run(&mut runner, 1);
    assert_eq!(sounds.try_iter().count(), 1);
}
