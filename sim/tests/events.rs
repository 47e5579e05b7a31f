//! Event queues: who reads what and when, and their hashes and snapshots.

use std::sync::mpsc::{Receiver, channel};

use throng_ecs::{Encode, Event, Events, Processor, World};
use throng_sim::{Runner, Snapshot, Stage, SyncTest, Time};
use throng_state::{Hasher, clone_world};

#[derive(Clone, Copy, Debug, PartialEq, Encode, Event)]
#[channel(sim)]
struct Note {
    tick: u64,
    stage: u8,
}

#[derive(Debug, PartialEq, Encode, Event)]
#[channel(sim)]
struct Ping;

#[derive(Event)]
#[channel(local)]
struct Click(u64);

const NAMES: [&str; 27] = [
    "a0", "a1", "a2", "b0", "b1", "b2", "c0", "c1", "c2", "d0", "d1", "d2", "e0", "e1", "e2", "f0",
    "f1", "f2", "g0", "g1", "g2", "h0", "h1", "h2", "i0", "i1", "i2",
];

/// The reader's stage, and each note with the number of ticks that were complete when it was read.
type Reader = (usize, Receiver<(u64, Note)>);

/// Each stage has a reader, a sender and another reader. The last, which is after the hash, has no sender.
fn chatter(stages: &[Stage]) -> (Runner, Vec<Reader>) {
    let mut runner = Runner::new(World::new(), 15);
    runner.world_mut().insert_resource(Events::<Note>::default());
    let schedule = runner.schedule_mut();
    schedule.set_stages(stages).unwrap();
    let mut readers = Vec::new();
    for (at, stage) in Vec::from_iter(schedule.stages()).into_iter().enumerate() {
        for name in [NAMES[3 * at], NAMES[3 * at + 2]] {
            let (sender, receiver) = channel();
            readers.push((at, receiver));
            let read = Processor::local(name, move |world, _| {
                let tick = world.resource::<Time>().tick();
                for &note in world.resource::<Events<Note>>().read() {
                    _ = sender.send((tick, note));
                }
            });
            schedule.push(stage, read).unwrap();
        }
        let send = Processor::new(NAMES[3 * at + 1], move |world, _| {
            let tick = world.resource::<Time>().tick();
            world.resource_mut::<Events<Note>>().send(Note { tick, stage: at as u8 });
        });
        if stage != Stage::Network {
            schedule.insert_after(NAMES[3 * at], send).unwrap();
        }
    }
    (runner, readers)
}

#[test]
fn each_reader_sees_each_event_once_as_soon_as_its_stage_comes_round() {
    const TICKS: u64 = 4;
    for stages in [&[][..], &[Stage::Named("Own")], &Stage::ALL[1..7]] {
        let (mut runner, readers) = chatter(stages);
        let senders = stages.len() + 2;
        for _ in 0..TICKS {
            runner.step(&mut ()).unwrap();
            assert_eq!(runner.world().resource::<Events<Note>>().read().len(), senders);
        }
        for (reader, seen) in readers {
            let mut expected = Vec::new();
            for (tick, sender) in (0..TICKS).flat_map(|tick| (0..senders).map(move |at| (tick, at)))
            {
                let read_in = tick + u64::from(reader <= sender);
                if read_in < TICKS {
                    let complete = read_in + u64::from(reader == senders);
                    expected.push((complete, Note { tick, stage: sender as u8 }));
                }
            }
            assert_eq!(Vec::from_iter(seen.try_iter()), expected, "the reader in stage {reader}");
        }
    }
}

#[test]
fn a_save_in_mid_stream_changes_nothing() {
    let stages = [Stage::Named("Own")];
    let ((mut first, first_readers), (mut second, second_readers)) =
        (chatter(&stages), chatter(&stages));
    first.step(&mut ()).unwrap();
    first.world().resource_mut::<Events<Note>>().send(Note { tick: 99, stage: 99 });
    first_readers.iter().for_each(|(_, seen)| seen.try_iter().for_each(drop));
    let file = Snapshot::of(first.world()).unwrap().to_bytes().unwrap();
    second.restore(&Snapshot::from_bytes(&file).unwrap()).unwrap();
    for _ in 0..3 {
        assert_eq!(first.step(&mut ()), second.step(&mut ()));
    }
    for ((_, ours), (_, theirs)) in first_readers.iter().zip(&second_readers) {
        let seen = Vec::from_iter(theirs.try_iter());
        assert_eq!(seen.iter().filter(|(_, note)| note.tick == 99).count(), 1);
        assert_eq!(Vec::from_iter(ours.try_iter()), seen);
    }
}

#[test]
fn a_sync_test_has_the_hashes_of_an_ordinary_run() {
    let game = || chatter(&[Stage::Move]).0;
    let (mut test, mut plain) = (SyncTest::new(game), game());
    for _ in 0..4 {
        assert_eq!(test.step().unwrap(), plain.step(&mut ()).unwrap());
    }
    test.catch_up().unwrap();
}

#[test]
fn with_no_runner_an_event_with_no_fields_is_hashed_saved_and_dropped() {
    let (mut world, mut hasher) = (World::new(), Hasher::new());
    world.insert_resource(Events::<Ping>::default());
    let empty = hasher.hash(&world).unwrap();
    world.resource_mut::<Events<Ping>>().extend((0..100).map(|_| Ping));
    let mut hashes = vec![empty];
    for readable in [0, 100, 100] {
        world = clone_world(&world).unwrap();
        assert_eq!(world.resource::<Events<Ping>>().read().len(), readable);
        let hash = hasher.hash(&world).unwrap();
        assert!(!hashes.contains(&hash));
        hashes.push(hash);
        world.deliver_events(2);
    }
    assert_eq!(hasher.hash(&world).unwrap(), empty);
}

#[test]
fn a_shorter_lifetime_also_cuts_those_of_earlier_events() {
    let mut world = World::new();
    world.insert_resource(Events::<Ping>::default());
    let readable = [u32::MAX, 1, 1].map(|lifetime| {
        world.resource_mut::<Events<Ping>>().send(Ping);
        world.deliver_events(lifetime);
        world.resource::<Events<Ping>>().read().len()
    });
    assert_eq!(readable, [1, 2, 1]);
}

#[test]
fn bytes_that_are_no_queue_are_refused() {
    let readable = |count: u64, deliveries_left: &[u32]| {
        let mut bytes = count.to_le_bytes().to_vec();
        bytes.extend(deliveries_left.iter().flat_map(|left| left.to_le_bytes()));
        Events::<Ping>::decode(&mut &bytes[..]).map(|queue| queue.read().len())
    };
    assert_eq!(readable(4, &[1, 1, 3, 0]), Some(3));
    assert_eq!(readable(2, &[3, 1]), None);
    assert_eq!(readable(2, &[0, 1]), None);
    assert_eq!(readable(u64::MAX, &[1]), None);
}

#[test]
fn a_parallel_walk_sends_in_iteration_order() {
    let mut world = World::new();
    world.insert_resource(Events::<Click>::default());
    world.spawn_batch((0..20_000_u64).map(|number| (number,)));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.install(|| {
        let mut clicks = world.resource_mut::<Events<Click>>();
        world.query::<&u64>().par_emit(&mut *clicks, |chunk, clicks| {
            chunk.into_iter().for_each(|&number| clicks.send(Click(number)));
        });
    });
    world.deliver_events(1);
    assert!(world.resource::<Events<Click>>().read().iter().map(|click| click.0).eq(0..20_000));
}

#[test]
fn local_events_are_not_hashed_and_outlast_a_rollback() {
    let (mut runner, mut bare) = (Runner::new(World::new(), 15), Runner::new(World::new(), 15));
    runner.world_mut().insert_resource(Events::<Click>::default());
    runner.set_rollback_depth(4);
    let (sender, seen) = channel();
    let read = Processor::local("read", move |world, _| {
        world.resource::<Events<Click>>().read().iter().for_each(|it| sender.send(it.0).unwrap());
    });
    runner.schedule_mut().push(Stage::Orders, read).unwrap();
    for tick in 0..6_u64 {
        runner.world().resource_mut::<Events<Click>>().send(Click(tick));
        runner.roll_back(tick.saturating_sub(3)).unwrap();
        runner.catch_up(&mut ()).unwrap();
        assert_eq!(runner.step(&mut ()), bare.step(&mut ()));
    }
    assert!(seen.try_iter().eq(0..5));
}
