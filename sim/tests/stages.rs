//! A game's own stages and flush points, and a runner with no hash.

use std::collections::HashSet;
use std::fs::File;
use std::sync::mpsc::channel;
use std::time::Duration;

use throng_ecs::{Entity, Event, Events, Fragment, Probe, Processor, StateError, World};
use throng_sim::replay::{Playback, Recorder, Replay};
use throng_sim::{
    Flush, NoHash, Runner, Schedule, ScheduleError, Stage, SyncError, SyncTest, TickHash, Time,
};

const FIRST: Stage = Stage::Named("First");
const SECOND: Stage = Stage::Named("Second");
const FLUSHES: [Flush; 3] = [Flush::Nothing, Flush::Spawns, Flush::All];

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Count(u64);

fn idle(name: &'static str) -> Processor {
    Processor::new(name, |_, _| {})
}

/// In `FIRST`, replaces each entity by one with the next count.
fn relay(flush: Flush) -> Runner {
    let mut runner = Runner::new(World::new(), 15);
    runner.world_mut().spawn((Count(0),));
    let schedule = runner.schedule_mut();
    schedule.set_stages(&[FIRST, SECOND]).unwrap();
    schedule.set_flush(FIRST, flush).unwrap();
    let replace = Processor::new("replace", |world, commands| {
        for (entity, count) in &mut world.query::<(Entity, &Count)>() {
            commands.despawn(entity);
            commands.spawn((Count(count.0 + 1),));
        }
    });
    schedule.push(FIRST, replace).unwrap();
    runner
}

#[test]
fn a_flush_point_decides_what_the_next_stage_sees() {
    for (flush, expected) in FLUSHES.into_iter().zip([&[0][..], &[0, 1], &[1]]) {
        let (mut runner, (sender, seen)) = (relay(flush), channel::<Vec<u64>>());
        let look = Processor::local("look", move |world, _| {
            sender.send(world.query::<&Count>().iter().map(|it| it.0).collect()).unwrap();
        });
        runner.schedule_mut().push(SECOND, look).unwrap();
        let mut stages = Vec::new();
        while {
            stages.push(runner.next_stage());
            runner.step_stage(&mut ()).unwrap().is_none()
        } {}
        assert_eq!(stages, [Stage::Orders, FIRST, SECOND, Stage::PostSim, Stage::Network]);
        assert_eq!(seen.try_recv().unwrap(), expected, "{flush:?}");
        assert_eq!(runner.world().len(), 1);
    }
}

#[test]
fn a_sync_test_keeps_to_the_flush_points() {
    let game = |flush| {
        let mut runner = relay(flush);
        let grow = Processor::new("grow", |world, _| {
            let entities = world.len() as u64;
            world.query::<&mut Count>().iter().for_each(|count| count.0 += 10 * entities);
        });
        runner.schedule_mut().push(SECOND, grow).unwrap();
        runner
    };
    let mut last_hashes = HashSet::new();
    for flush in FLUSHES {
        let (mut test, mut plain) = (SyncTest::new(|| game(flush)), game(flush));
        for _ in 0..5 {
            assert_eq!(test.step().unwrap(), plain.step(&mut ()).unwrap());
        }
        test.catch_up().unwrap();
        last_hashes.insert(plain.hash().unwrap());
    }
    assert_eq!(last_hashes.len(), 3);
}

#[test]
fn a_sync_test_names_the_stage_that_applied_a_faulty_command() {
    for (flush, stage) in [(Flush::Nothing, SECOND), (Flush::All, FIRST)] {
        let mut copies = 0;
        let mut test = SyncTest::new(|| {
            copies += 1;
            let (mut runner, copy) = (relay(flush), copies);
            let faulty =
                Processor::new("faulty", move |_, commands| _ = commands.spawn((Count(copy),)));
            runner.schedule_mut().push(FIRST, faulty).unwrap();
            runner.schedule_mut().push(SECOND, idle("innocent")).unwrap();
            runner
        });
        let Err(SyncError::Desync(desync)) = test.run(3) else { panic!("it passed") };
        let start =
            format!("in tick 0, stage {}, a command of the processor `faulty`", stage.name());
        assert!(desync.to_string().starts_with(&start), "{desync}");
    }
}

#[test]
fn a_replay_plays_with_the_stages_that_recorded_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("relay.replay");
    let mut recorder = Recorder::new(File::create(&path).unwrap(), 1).unwrap();
    let (mut recorded, mut played) = (relay(Flush::All), relay(Flush::All));
    (0..10).for_each(|_| _ = recorder.step(&mut recorded, &mut ()).unwrap());
    recorder.finish().unwrap();

    let mut playback = Playback::new(Replay::open(File::open(&path).unwrap()).unwrap(), 1);
    playback.seek(&mut played, 4, &mut ()).unwrap();
    while playback.step(&mut played, &mut ()).unwrap() {}
    assert_eq!((played.tick(), played.hash()), (10, recorded.hash()));
}

#[test]
fn stages_that_stay_keep_their_processors_and_a_refusal_changes_nothing() {
    let mut schedule = Schedule::default();
    assert!(schedule.stages().eq(Stage::ALL.iter().copied()));
    schedule.push(Stage::Move, idle("walk")).unwrap();
    schedule.set_flush(Stage::Move, Flush::Nothing).unwrap();
    schedule.set_stages(&[Stage::Move, FIRST]).unwrap();

    let other_move = Stage::Named("Move");
    let refusals = [
        (schedule.set_stages(&[FIRST]), ScheduleError::StageInUse(Stage::Move, "walk")),
        (schedule.set_stages(&[Stage::Move, other_move]), ScheduleError::StageTwice(other_move)),
        (schedule.set_stages(&[Stage::Orders]), ScheduleError::StageTwice(Stage::Orders)),
        (schedule.push(Stage::Grid, idle("lost")), ScheduleError::UnknownStage(Stage::Grid)),
        (schedule.set_flush(SECOND, Flush::All), ScheduleError::UnknownStage(SECOND)),
        (
            schedule.set_flush(Stage::PostSim, Flush::Spawns),
            ScheduleError::FixedFlush(Stage::PostSim),
        ),
        (schedule.set_flush(Stage::Network, Flush::All), ScheduleError::FixedFlush(Stage::Network)),
    ];
    for (result, error) in refusals {
        assert_eq!(result, Err(error));
    }
    let names: Vec<_> = schedule.stages().map(Stage::name).collect();
    assert_eq!(names, ["Orders", "Move", "First", "PostSim", "Network"]);
    assert!(schedule.names(Stage::Move).eq(["walk"]));
    let flushes = [Stage::Move, FIRST, SECOND].map(|stage| schedule.flush(stage));
    assert_eq!(flushes, [Some(Flush::Nothing), Some(Flush::Spawns), None]);
}

#[test]
fn a_tick_ends_even_if_its_next_stage_is_left_out() {
    let mut runner = Runner::new(World::new(), 15);
    runner.step_stage(&mut ()).unwrap();
    runner.schedule_mut().set_stages(&[]).unwrap();
    runner.step(&mut ()).unwrap();
    assert_eq!(runner.tick(), 1);
}

#[test]
fn with_no_hash_no_type_needs_a_channel() {
    struct NoHashing;

    impl Probe for NoHashing {
        fn begin(&mut self, name: &'static str) {
            assert_ne!(name, "hash");
        }

        fn end(&mut self, _: &'static str) {}
    }

    #[derive(Clone, Event)]
    struct Grew(usize);

    let mut runner = Runner::without_hash(World::new(), 10);
    let set = runner.world_mut().spawn((HashSet::<u64>::new(),));
    runner.world_mut().insert_resource(Events::<Grew>::default());
    let fill = Processor::new("fill", |world, _| {
        for set in &mut world.query::<&mut HashSet<u64>>() {
            set.insert(world.resource::<Time>().tick());
            world.resource_mut::<Events<Grew>>().send(Grew(set.len()));
        }
    });
    runner.schedule_mut().push(Stage::Move, fill).unwrap();
    let growth = runner.subscribe(|_: &Grew| ());

    assert_eq!(runner.step(&mut NoHashing), Ok(NoHash));
    assert_eq!(runner.advance(Duration::from_millis(200), &mut NoHashing), Ok(2));
    assert_eq!(runner.world().get::<HashSet<u64>>(set).unwrap().len(), 3);
    assert!(growth.try_iter().map(|notice| notice.event.0).eq([1, 2, 3]));
    assert!(!runner.world().has_resource::<TickHash>());
    assert!(matches!(runner.hash(), Err(StateError::NoChannel(_))));
}
